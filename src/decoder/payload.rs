//! Unpacking a compressed transaction, a piece at a time.

use std::sync::Arc;

use bytes::Bytes;

use super::buffer::Buffer;
use super::zstd::Zstd;
use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Event, EventParts, FormatDescription, Header, Origin, TransactionPayload};
use crate::limits::Limits;

const PIECE_SIZE: u64 = 128 << 10;

#[derive(Debug)]
pub(super) struct Unpacker {
    /// The part of the data that is still packed.
    packed: Bytes,
    compressed: bool,
    /// How many more bytes the payload says that it holds.
    promised: u64,
    buffer: Buffer,
    offset: u64,
    /// What was found wrong with its end before that was asked for.
    failure: Option<Error>,
}

impl Unpacker {
    pub(super) fn new(event: &Event, zstd: &mut Zstd) -> Result<Self> {
        let payload = TransactionPayload::parse(event.data())?;
        let span = Some(event.offset()..event.end_offset());
        zstd.reset();
        Ok(Self {
            packed: event.block.bytes.slice_ref(payload.data()),
            compressed: payload.is_compressed(),
            promised: payload.uncompressed_size(),
            buffer: Buffer::new(Arc::new(Origin { crc_len: 0, span, in_payload: true, ..event.origin().clone() })),
            offset: event.offset(),
            failure: None,
        })
    }

    pub(super) fn promised(&self) -> u64 {
        self.promised
    }

    /// The header and data of the next event, if it lies whole in what has been unpacked.
    #[inline(always)]
    pub(super) fn peek(&self, limits: &Limits) -> Option<(Header, &[u8], &FormatDescription)> {
        let front = self.buffer.front();
        let header = Header::new(front.first_chunk()?);
        let size = Some(header.size() as usize).filter(|&size| size <= limits.inflated_size)?;
        Some((header, front.get(Header::LEN..size)?, &self.buffer.origin().format))
    }

    #[inline(always)]
    pub(super) fn take(&mut self, header: Header) -> EventParts<'_> {
        self.buffer.take_event(header, self.offset)
    }

    /// The next event inside, or `None` after the last.
    pub(super) fn next_event(&mut self, zstd: &mut Zstd, limits: &Limits) -> Result<Option<Event>> {
        self.unpack(zstd, limits).map_err(|error| {
            error.in_file(self.buffer.origin().file.as_deref()).at(self.offset).in_event(EventType::TRANSACTION_PAYLOAD)
        })
    }

    /// Whether the last event has been taken, and nothing is wrong after it.
    pub(super) fn has_ended(&mut self, zstd: &mut Zstd, limits: &Limits) -> bool {
        let is_empty = self.promised == 0 && self.buffer.is_empty();
        is_empty && self.unpack(zstd, limits).map_err(|error| self.failure = Some(error)).is_ok()
    }

    fn unpack(&mut self, zstd: &mut Zstd, limits: &Limits) -> Result<Option<Event>> {
        self.failure.take().map_or(Ok(()), Err)?;
        let damaged = |what| Error::new(ErrorKind::Malformed, format!("the compressed transaction {what}"));
        loop {
            if let Some(header) = self.buffer.header() {
                let size = header.size() as usize;
                let nested =
                    matches!(header.event_type(), EventType::TRANSACTION_PAYLOAD | EventType::FORMAT_DESCRIPTION);
                if size < Header::LEN || nested {
                    return Err(damaged("holds an event that is not valid there"));
                }
                if size > limits.inflated_size {
                    let what = format!("an inflated event of {size} bytes");
                    return Err(Error::limit(what, "inflated_size", limits.inflated_size));
                }
                if self.buffer.fill(size) {
                    return Ok(Some(self.take(header).to_event()));
                }
            }
            let piece = if self.compressed {
                // One byte more than promised shows up a payload that holds too much.
                let most = self.promised.saturating_add(1).min(PIECE_SIZE) as usize;
                zstd.unpack(&mut self.packed, most, limits.zstd_window)?
            } else {
                std::mem::take(&mut self.packed)
            };
            if piece.is_empty() {
                let whole = self.promised == 0 && self.buffer.is_empty();
                return if whole { Ok(None) } else { Err(damaged("ends early")) };
            }
            self.promised =
                self.promised.checked_sub(piece.len() as u64).ok_or_else(|| damaged("is longer than it says"))?;
            self.buffer.push(piece);
        }
    }
}
