//! Cutting a file at the starts of transactions, without reading what lies between.
//!
//! A start is guessed from a GTID event's header whose `log_pos` is its own end. A BLOB can hold such bytes. The range
//! before then ends inside an event, so it is never joined.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use super::PAGE_SIZE;
use crate::codes::EventType;
use crate::event::Header;

/// A fork takes no larger transaction than this, so that many threads need little memory.
pub(super) const MAX_TRANSACTION: u64 = 4 << 20;

/// Ranges of a file that follow one another, from [`Split::ranges`](crate::Split::ranges).
#[derive(Debug)]
pub struct Ranges {
    file: File,
    size: u64,
    /// No range ends at this offset or after.
    limit: u64,
    next: Option<Range<u64>>,
}

impl Ranges {
    pub(super) fn new(file: File, start: u64, size: u64, limit: u64) -> Option<Self> {
        let mut ranges = Self { file, size: size.max(1), limit, next: None };
        ranges.first_start_in(start..start + 1)?;
        ranges.next = Some(ranges.range_from(start)?);
        Some(ranges)
    }

    fn range_from(&mut self, start: u64) -> Option<Range<u64>> {
        let earliest = start.checked_add(self.size)?;
        Some(start..self.first_start_in(earliest..earliest.saturating_add(MAX_TRANSACTION).min(self.limit))?)
    }

    /// An error ends the ranges, and the reader then meets it.
    fn first_start_in(&mut self, mut within: Range<u64>) -> Option<u64> {
        let (mut bytes, mut step) = (Vec::new(), PAGE_SIZE as u64);
        while !within.is_empty() {
            step = step.min(within.end - within.start);
            let len = step + Header::LEN as u64 - 1;
            bytes.clear();
            bytes.reserve(len as usize);
            self.file.seek(SeekFrom::Start(within.start)).ok()?;
            self.file.by_ref().take(len).read_to_end(&mut bytes).ok()?;
            let found = bytes.windows(Header::LEN).zip(within.clone()).find(|&(header, at)| is_start(header, at));
            if found.is_some() || (bytes.len() as u64) < len {
                return found.map(|(_, at)| at);
            }
            (within.start, step) = (within.start + step, (2 * step).min(64 << 10));
        }
        None
    }
}

#[inline(always)]
fn is_start(header: &[u8], offset: u64) -> bool {
    header.first_chunk().map(Header::new).is_some_and(|header| {
        // `log_pos` has only the low 32 bits.
        header.log_pos() == (offset as u32).wrapping_add(header.size())
            && matches!(
                header.event_type(),
                EventType::GTID | EventType::ANONYMOUS_GTID | EventType::GTID_TAGGED | EventType::MARIADB_GTID
            )
    })
}

impl Iterator for Ranges {
    type Item = Range<u64>;

    fn next(&mut self) -> Option<Range<u64>> {
        let range = self.next.take()?;
        self.next = self.range_from(range.end);
        Some(range)
    }
}
