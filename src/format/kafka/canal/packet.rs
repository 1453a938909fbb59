//! Gathering entries into the protobuf `Packet` that is a Kafka record's value.

use super::routing::route;
use crate::error::Result;
use crate::format::Output;
use crate::format::kafka::protobuf::{nested_len, number_len, put_number, put_varint, start_nested};

/// Entries are gathered up to this size, which is well within Kafka's default limit.
const GATHERED_BYTES: usize = 256 << 10;
/// The value of `PacketType`.
const MESSAGES: u64 = 7;

#[derive(Clone, Copy, Debug)]
pub(super) struct Route<'a> {
    pub(super) topic: &'a str,
    pub(super) partition: u32,
    /// `batch_id`. Where Canal sorts entries into topics or partitions, it writes `version` in its place.
    pub(super) id: Option<u64>,
}

impl Route<'_> {
    fn body_len(self, entries_len: usize) -> usize {
        self.id.map_or(0, number_len) + entries_len
    }

    pub(super) fn packet_len(self, entries_len: usize) -> usize {
        self.id.map_or(number_len(1), |_| 0) + number_len(MESSAGES) + nested_len(self.body_len(entries_len))
    }
}

/// The entries that wait, which all go to one place.
#[derive(Clone, Debug, Default)]
pub(super) struct Packet {
    topic: String,
    partition: u32,
    id: Option<u64>,
    /// Each as a field of `Messages`.
    entries: Vec<u8>,
}

impl Packet {
    /// `put` appends an `Entry` of `len` bytes.
    pub(super) fn add(
        &mut self,
        to: Route<'_>,
        len: usize,
        put: impl FnOnce(&mut Vec<u8>),
        out: &mut Output,
    ) -> Result<()> {
        let room = out.limit().min(GATHERED_BYTES);
        let is_elsewhere = (to.topic, to.partition, to.id) != (&self.topic, self.partition, self.id);
        if is_elsewhere || to.packet_len(self.entries.len() + nested_len(len)) > room {
            self.flush(out)?;
            to.topic.clone_into(&mut self.topic);
            (self.partition, self.id) = (to.partition, to.id);
        }
        start_nested(2, len, &mut self.entries);
        put(&mut self.entries);
        // An entry that is too large alone is refused now, while its position is known.
        if to.packet_len(self.entries.len()) > room { self.flush(out) } else { Ok(()) }
    }

    pub(super) fn flush(&mut self, out: &mut Output) -> Result<()> {
        if self.entries.is_empty() {
            return Ok(());
        }
        let to = Route { topic: &self.topic, partition: self.partition, id: self.id };
        let (len, bytes) = (to.packet_len(self.entries.len()), &mut out.bytes);
        put_varint(len as u64, bytes);
        if to.id.is_none() {
            put_number(2, 1, bytes);
        }
        put_number(3, MESSAGES, bytes);
        start_nested(5, to.body_len(self.entries.len()), bytes);
        to.id.into_iter().for_each(|id| put_number(1, id, bytes));
        bytes.append(&mut self.entries);
        out.end_delimited(route(to.topic, to.partition), len)
    }
}
