//! The fields that every message has. A `FlatMessage` sorts its keys, so these are written in parts.

use crate::digits::Sink;
use crate::event::Event;
use crate::format::json_text::put_string;
use crate::format::kafka::clock::wall_clock;

pub(super) struct Envelope<'a> {
    pub(super) event: &'a Event,
    pub(super) database: &'a str,
    pub(super) table: &'a str,
    pub(super) kind: &'static str,
    id: u64,
    pub(super) gtid: &'a str,
}

impl<'a> Envelope<'a> {
    pub(super) fn new(event: &'a Event, names: [&'a str; 2], kind: &'static str, id: u64, gtid: &'a str) -> Self {
        let [database, table] = names;
        Self { event, database, table, kind, id, gtid }
    }

    pub(super) fn event_millis(&self) -> u64 {
        u64::from(self.event.header().time().seconds()) * 1000
    }

    /// From `database` to `isDdl`.
    pub(super) fn put_middle(&self, is_ddl: bool, out: &mut Vec<u8>) {
        out.put(*b",\"database\":");
        put_string(self.database, out);
        out.put(*b",\"es\":");
        out.put_number(self.event_millis());
        out.put(*b",\"gtid\":");
        put_string(self.gtid, out);
        out.put(*b",\"id\":");
        out.put_number(self.id);
        out.extend_from_slice(if is_ddl { b",\"isDdl\":true" } else { b",\"isDdl\":false" });
    }

    /// From `table` to the closing brace.
    pub(super) fn put_end(&self, out: &mut Vec<u8>) {
        out.put(*b",\"table\":");
        put_string(self.table, out);
        out.put(*b",\"ts\":");
        out.put_number(wall_clock() / 1_000_000);
        out.put(*b",\"type\":");
        put_string(self.kind, out);
        out.push(b'}');
    }
}
