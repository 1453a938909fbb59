//! Dropping the events of a compressed transaction that a client library has unpacked as well.
//!
//! mysql_async gives the `Transaction_payload`, and then each event inside it. Those have no `log_pos`, and if CRCs
//! are on it writes one after each, which the event's size does not count.

use super::Framer;
use crate::codes::EventType;
use crate::event::{CRC_LEN, Header};

#[derive(Debug, Default)]
pub(super) struct Echo {
    /// The bytes of the last payload's events that may yet come again.
    awaited: u64,
    /// That of the event just dropped.
    crc: Option<[u8; CRC_LEN]>,
}

impl Echo {
    #[inline]
    pub(super) fn is_over(&self) -> bool {
        self.awaited == 0 && self.crc.is_none()
    }
}

impl Framer {
    /// Says that the last event was a payload that holds `len` bytes of events.
    pub(in crate::decoder) fn expect_echo(&mut self, len: u64) {
        (self.echo, self.intact_ahead) = (Echo { awaited: len, crc: None }, 0);
    }

    /// False if more bytes are needed to tell whether the echo is over.
    pub(super) fn drop_echo(&mut self) -> bool {
        while !self.echo.is_over() {
            if let Some(crc) = self.echo.crc {
                if !self.buffer.fill(CRC_LEN) {
                    return false;
                }
                self.buffer.advance(if self.buffer.front().starts_with(&crc) { CRC_LEN } else { 0 });
                self.echo.crc = None;
                continue;
            }
            let Some(header) = self.buffer.header() else { return false };
            let size = header.size() as usize;
            if !could_be_inside(header) || size as u64 > self.echo.awaited {
                self.echo.awaited = 0;
            } else if self.buffer.fill(size) {
                let event = self.buffer.front().get(..size).filter(|_| self.buffer.origin().crc_len > 0);
                self.echo.crc = event.map(|event| crc32fast::hash(event).to_le_bytes());
                self.echo.awaited -= size as u64;
                self.buffer.advance(size);
            } else {
                return false;
            }
        }
        true
    }
}

/// What a server sends after a transaction has a `log_pos`, or is of a type that it makes up or that starts the next.
fn could_be_inside(header: Header) -> bool {
    use EventType as T;
    let is_between = matches!(
        header.event_type(),
        T::ROTATE
            | T::FORMAT_DESCRIPTION
            | T::HEARTBEAT
            | T::HEARTBEAT_V2
            | T::GTID
            | T::ANONYMOUS_GTID
            | T::GTID_TAGGED
    );
    header.log_pos() == 0 && header.size() as usize >= Header::LEN && !is_between
}
