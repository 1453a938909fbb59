//! The 19 bytes that start every event.

use crate::codes::EventType;
use crate::value::Timestamp;

/// An event's header.
///
/// | Bytes | Field                         |
/// |-------|-------------------------------|
/// | 4     | time                          |
/// | 1     | type                          |
/// | 4     | server id                     |
/// | 4     | size, with header and CRC     |
/// | 4     | `log_pos`                     |
/// | 2     | flags                         |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub(crate) seconds: u32,
    event_type: EventType,
    server_id: u32,
    size: u32,
    log_pos: u32,
    flags: u16,
}

impl Header {
    pub(crate) const LEN: usize = 19;
    pub(crate) const FLAGS_AT: usize = 17;
    pub(crate) const IN_USE: u16 = 0x01;
    /// The statement's database need not exist.
    pub(crate) const SUPPRESS_USE: u16 = 0x08;
    const ARTIFICIAL: u16 = 0x20;
    const RELAY_LOG: u16 = 0x40;
    pub(crate) const IGNORABLE: u16 = 0x80;

    #[inline(always)]
    pub(crate) fn new(bytes: &[u8; Self::LEN]) -> Self {
        let [t0, t1, t2, t3, code, i0, i1, i2, i3, s0, s1, s2, s3, p0, p1, p2, p3, f0, f1] = *bytes;
        Self {
            seconds: u32::from_le_bytes([t0, t1, t2, t3]),
            event_type: EventType(code),
            server_id: u32::from_le_bytes([i0, i1, i2, i3]),
            size: u32::from_le_bytes([s0, s1, s2, s3]),
            log_pos: u32::from_le_bytes([p0, p1, p2, p3]),
            flags: u16::from_le_bytes([f0, f1]),
        }
    }

    /// When the event's statement started, in whole seconds. These times are not in order.
    #[inline]
    pub fn time(self) -> Timestamp {
        Timestamp::from_seconds(self.seconds)
    }

    /// The type of event.
    #[inline]
    pub fn event_type(self) -> EventType {
        self.event_type
    }

    /// The server where the event began.
    #[inline]
    pub fn server_id(self) -> u32 {
        self.server_id
    }

    /// The event's size in bytes, with its header and CRC.
    #[inline]
    pub fn size(self) -> u32 {
        self.size
    }

    /// The end position as logged. It wraps at 4 GiB, can be 0, and in a relay log refers to the source's file,
    /// so use [`Event::end_offset`](crate::Event::end_offset) to seek.
    #[inline]
    pub fn log_pos(self) -> u32 {
        self.log_pos
    }

    /// The raw flags.
    #[inline]
    pub fn flags(self) -> u16 {
        self.flags
    }

    /// Whether a reader that does not know the event's type may skip it.
    #[inline]
    pub fn is_ignorable(self) -> bool {
        self.flags & Self::IGNORABLE != 0
    }

    /// Whether the source made the event up for a replica.
    #[inline]
    pub fn is_artificial(self) -> bool {
        self.flags & Self::ARTIFICIAL != 0
    }

    /// Whether a replica wrote the event into its relay log.
    #[inline]
    pub(crate) fn is_from_replica(self) -> bool {
        self.flags & Self::RELAY_LOG != 0
    }
}
