//! Verifying CRCs.

use crc32fast::Hasher;

use crate::error::{Error, ErrorKind, Result};
use crate::event::{CRC_LEN, FormatDescription, Header};

/// The CRC of any bytes that end in the CRC of the rest of them.
const RESIDUE: u32 = 0x2144_df1c;
/// Small enough to stay in the first-level cache.
const RUN_LEN: usize = 4096;
/// From this size on, setting up a CRC costs less than a copy.
const LARGE_EVENT: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct Checksum {
    /// To clone, so that the processor's features are detected once and not for each event.
    hasher: Hasher,
    run: Vec<u8>,
}

impl Checksum {
    /// Whether `event` ends in the CRC of the rest of it.
    #[inline(never)]
    pub(super) fn holds(&self, event: &[u8]) -> bool {
        event.split_last_chunk::<CRC_LEN>().is_some_and(|(covered, stored)| {
            let mut hasher = self.hasher.clone();
            hasher.update(covered);
            hasher.finalize() == u32::from_le_bytes(*stored)
        })
    }

    /// How many of the events that `bytes` start with are known to be intact. `first` is the first of them.
    ///
    /// An intact event leaves a CRC in a known state. Flipping the next four bytes by `RESIDUE` turns that into the
    /// starting state, so a run of intact events ends in `RESIDUE` too. Damage to one event shows exactly when it would
    /// alone; damage to several cancels out once in 2^32 times, as it does within one event.
    #[inline(always)]
    pub(super) fn count_intact(&mut self, first: &[u8], bytes: &[u8]) -> usize {
        let is_alone = first.len() == bytes.len() || first.len() >= LARGE_EVENT;
        if is_alone { self.holds(first).into() } else { self.count_in_run(first, bytes) }
    }

    #[inline(never)]
    fn count_in_run(&mut self, first: &[u8], bytes: &[u8]) -> usize {
        let size_at = |bytes: &[u8], at: usize| Some(Header::new(bytes.get(at..)?.first_chunk()?).size() as usize);
        self.run.clear();
        self.run.extend_from_slice(bytes.get(..RUN_LEN).unwrap_or(bytes));
        let (mut count, mut end) = (0, 0);
        while let Some(size) = size_at(&self.run, end).filter(|&size| size >= Header::LEN + CRC_LEN)
            && let Some(event) = self.run.get_mut(end..).and_then(|rest| rest.get_mut(..size))
        {
            if let Some(start) = event.first_chunk_mut().filter(|_| count > 0) {
                *start = (u32::from_le_bytes(*start) ^ RESIDUE).to_le_bytes();
            }
            (count, end) = (count + 1, end + size);
        }
        let mut hasher = self.hasher.clone();
        hasher.update(self.run.get(..end).unwrap_or_default());
        if hasher.finalize() == RESIDUE { count } else { self.holds(first).into() }
    }

    /// `pristine` is whether the event is where its server wrote it. On its way to a replica it is edited, and its
    /// CRC is brought up to date only if CRCs are on.
    pub(super) fn verify_format(&self, event: &[u8], format: &FormatDescription, pristine: bool) -> Result<()> {
        let Some(algorithm) = format.algorithm else { return Ok(()) };
        // The server clears the in-use flag on close without rewriting the CRC, so the CRC is computed with it cleared.
        let holds_with = |algorithm: u8| {
            let mut event = event.to_vec();
            if let Some(flags) = event.get_mut(Header::FLAGS_AT) {
                *flags &= !(Header::IN_USE as u8);
            }
            if let Some([stored, ..]) = event.last_chunk_mut::<{ CRC_LEN + 1 }>() {
                *stored = algorithm;
            }
            self.holds(&event)
        };
        let may_be_stale = !pristine && !format.has_checksums() && !holds_with(FormatDescription::CRC32);
        if may_be_stale || holds_with(algorithm) { Ok(()) } else { Err(mismatch()) }
    }
}

pub(crate) fn check_crc(event: &[u8]) -> Result<()> {
    if Checksum::default().holds(event) { Ok(()) } else { Err(mismatch()) }
}

/// For a `Format_desc` that may have come from anywhere.
pub(crate) fn check_format(event: &[u8], format: &FormatDescription) -> Result<()> {
    Checksum::default().verify_format(event, format, false).and_then(|()| check_algorithm(format))
}

pub(super) fn check_algorithm(format: &FormatDescription) -> Result<()> {
    let Some(algorithm @ 2..=254) = format.algorithm else { return Ok(()) };
    Err(Error::new(ErrorKind::Unsupported, format!("checksum algorithm {algorithm} is not supported")))
}

#[cold]
pub(super) fn mismatch() -> Error {
    Error::new(ErrorKind::Checksum, "the event does not match its CRC32, so it is damaged")
}

#[cfg(test)]
mod tests {
    use super::{Checksum, Header};

    #[test]
    fn one_crc_covers_a_run_of_real_events() {
        let log = std::fs::read("testdata/mysql84-shop/mysql-bin.000001").unwrap();
        let listed = std::fs::read_to_string("testdata/mysql84-shop/events.tsv").unwrap();
        let first = &log[4..][..Header::new(log[4..].first_chunk().unwrap()).size() as usize];
        assert_eq!(Checksum::default().count_intact(first, &log[4..]), listed.matches("mysql-bin.000001\t").count());
    }
}
