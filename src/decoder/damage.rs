//! Getting past bytes that are not an event: to the next valid one, or through the zeros that a crash leaves.

use super::buffer::Buffer;
use super::checksum::Checksum;
use super::magic;
use crate::error::{Error, ErrorKind};
use crate::event::{CRC_LEN, Header};

/// How much is made contiguous for one stretch of the search.
const STRETCH: usize = 64 << 10;
/// An event that is not where its `log_pos` says is believed only up to this size, so that little is waited for.
const LARGEST_MOVED_EVENT: usize = 1 << 20;
/// Bytes that may be checked in vain for each byte skipped, which keeps the search linear.
const EFFORT: u64 = 64;
const FIRST_EFFORT: u64 = 16 << 20;
/// No server sets a higher flag.
const KNOWN_FLAGS: u16 = 0x83ff;

/// What tells a real event from bytes that look like one.
pub(super) struct Signs<'a> {
    /// `None` if events have no CRC, so that only a matching `log_pos` shows one.
    pub(super) checksum: Option<&'a Checksum>,
    /// What `log_pos` is ahead of the offset by; `None` in a relay log.
    pub(super) shift: Option<u32>,
    pub(super) largest_event: usize,
    /// Whether no more bytes will come.
    pub(super) at_end: bool,
}

#[derive(Debug)]
pub(super) struct Damage {
    pub(super) cause: Error,
    start: u64,
    /// Bytes to drop without looking at them.
    known_bad: usize,
    checked_in_vain: u64,
}

impl Damage {
    pub(super) fn new(cause: Error, start: u64, known_bad: usize) -> Self {
        Self { cause, start, known_bad, checked_in_vain: 0 }
    }

    /// Drops zeros, and says whether there has been nothing else.
    pub(super) fn skip_zeros(&mut self, buffer: &mut Buffer, offset: &mut u64) -> bool {
        while self.next_stretch(buffer, offset, 1) {
            if buffer.front().iter().any(|&byte| byte != 0) {
                return false;
            }
            self.known_bad = buffer.front().len();
        }
        true
    }

    /// Drops bytes up to the next valid event or the end of the input, and says whether it got there.
    pub(super) fn skip_to_event(&mut self, buffer: &mut Buffer, offset: &mut u64, signs: &Signs<'_>) -> bool {
        if *offset == self.start && self.known_bad > 1 && self.cause.kind() == ErrorKind::Checksum {
            // If bytes were lost from the event, the next one starts inside what its header claims.
            let with_next = self.known_bad + Header::LEN;
            if buffer.len() >= with_next && buffer.fill(with_next) {
                let next = buffer.front().get(self.known_bad..).and_then(<[u8]>::first_chunk).map(Header::new);
                if next.map(|next| shift_of(next, *offset + self.known_bad as u64)) != signs.shift {
                    self.known_bad = 1;
                }
            } else if !signs.at_end {
                return false;
            } else if buffer.len() > self.known_bad {
                self.known_bad = 1;
            }
        }
        while self.next_stretch(buffer, offset, Header::LEN) {
            let front = buffer.front();
            let candidate = front.windows(Header::LEN).zip(*offset..).position(|(bytes, offset)| {
                magic::starts_file(bytes)
                    || bytes.first_chunk().is_some_and(|it| self.is_likely(Header::new(it), offset, signs))
            });
            self.known_bad = candidate.unwrap_or(front.len() + 1 - Header::LEN);
            if self.known_bad > 0 {
                continue;
            }
            let size = front.first_chunk().map_or(0, |bytes| Header::new(bytes).size() as usize);
            if magic::starts_file(front) {
                return true;
            }
            if buffer.len() >= size && buffer.fill(size) {
                let event = buffer.front().get(..size).unwrap_or_default();
                if signs.checksum.is_none_or(|checksum| checksum.holds(event)) {
                    return true;
                }
                self.checked_in_vain += size as u64;
            } else if !signs.at_end {
                return false;
            }
            self.known_bad = 1;
        }
        if signs.at_end {
            *offset += buffer.len() as u64;
            buffer.clear();
        }
        signs.at_end
    }

    /// Drops what is known to be bad, and says whether `least` contiguous bytes follow.
    fn next_stretch(&mut self, buffer: &mut Buffer, offset: &mut u64, least: usize) -> bool {
        loop {
            let dropped = self.known_bad.min(buffer.front().len());
            buffer.advance(dropped);
            (self.known_bad, *offset) = (self.known_bad - dropped, *offset + dropped as u64);
            if self.known_bad == 0 && buffer.front().len() >= least {
                return true;
            }
            if buffer.len() < least || !buffer.fill(buffer.len().min(STRETCH)) {
                return false;
            }
        }
    }

    fn is_likely(&self, header: Header, offset: u64, signs: &Signs<'_>) -> bool {
        let size = header.size() as usize;
        let crc_len = if signs.checksum.is_some() { CRC_LEN } else { 0 };
        if !(Header::LEN + crc_len..=signs.largest_event).contains(&size)
            || header.flags() & !KNOWN_FLAGS != 0
            || header.event_type().name().is_none()
            || self.checked_in_vain > FIRST_EFFORT + (offset - self.start).saturating_mul(EFFORT)
        {
            return false;
        }
        // Bytes may have been lost or added. But an earlier position is that of a binlog stored in a BLOB.
        let is_later = |shift: u32| header.log_pos().wrapping_sub((self.start as u32).wrapping_add(shift)) as i32 > 0;
        let may_have_moved = size <= LARGEST_MOVED_EVENT && (header.log_pos() == 0 || signs.shift.is_none_or(is_later));
        signs.shift == Some(shift_of(header, offset)) || signs.checksum.is_some() && may_have_moved
    }

    /// The report of the bytes skipped before `end`.
    pub(super) fn report(&self, end: u64) -> Error {
        skipped(&self.cause, self.start, end)
    }
}

/// What an event's `log_pos` is ahead of its end by: 0 where the server wrote it.
#[inline]
pub(super) fn shift_of(header: Header, offset: u64) -> u32 {
    header.log_pos().wrapping_sub(header.size()).wrapping_sub(offset as u32)
}

pub(super) fn skipped(cause: &Error, start: u64, end: u64) -> Error {
    let message = format!("skipped bytes {start} to {end}: {}", cause.message());
    Error::new(ErrorKind::Skipped, message).in_file(cause.file()).at(start)
}
