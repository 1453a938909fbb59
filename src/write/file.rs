//! Drafts, one after another, as a file.

use std::io::{Seek, SeekFrom, Write};

use super::Draft;
use super::gtid::{LARGE_TRANSACTION, renumbered};
use crate::decoder::MAGIC;
use crate::error::{Fault, Result};
use crate::event::{CRC_LEN, Header};

const LOG_POS_AT: usize = 13;
const BUFFER_SIZE: usize = 256 << 10;

/// Gives events their positions and CRCs, and MySQL's GTID events their transaction's length and place.
///
/// The length changes the GTID event's size, and so every later position. So a transaction is held until it ends, or
/// is so large that the size is settled; then the length is filled in afterwards.
#[derive(Debug)]
pub(super) struct LogFile<W> {
    out: W,
    /// Finished bytes that `out` has yet to get.
    buffer: Vec<u8>,
    /// Where the next finished byte goes.
    offset: u64,
    has_crc: bool,
    transactions: u64,
    /// The events after a GTID event that waits. They lack their positions and CRCs.
    held: Vec<u8>,
    gtid: Gtid,
}

#[derive(Debug)]
enum Gtid {
    None,
    Waiting(Draft<'static>),
    /// With the offsets of its start and its end.
    Written(Draft<'static>, u64, u64),
}

impl<W: Write + Seek> LogFile<W> {
    pub(super) fn new(out: W) -> Self {
        let (buffer, offset) = (MAGIC.to_vec(), MAGIC.len() as u64);
        Self { out, buffer, offset, has_crc: false, transactions: 0, held: Vec::new(), gtid: Gtid::None }
    }

    pub(super) fn transactions(&self) -> u64 {
        self.transactions
    }

    /// Writes a `Format_desc`, between transactions. `has_crc` is what it says of the events after it.
    pub(super) fn format(&mut self, format: &Draft<'_>, has_crc: bool) -> Result<()> {
        self.has_crc = has_crc;
        self.place(format.borrowed())
    }

    /// Starts a transaction, with its GTID event if it has one.
    pub(super) fn begin(&mut self, gtid: Option<Draft<'_>>) {
        self.transactions += 1;
        self.gtid = gtid.map_or(Gtid::None, |gtid| Gtid::Waiting(Draft { has_crc: self.has_crc, ..gtid.into_owned() }));
    }

    pub(super) fn write(&mut self, draft: &Draft<'_>) -> Result<()> {
        let draft = Draft { has_crc: self.has_crc, ..draft.borrowed() };
        match &self.gtid {
            Gtid::Waiting(_) if self.held.len() + draft.size() < LARGE_TRANSACTION => {
                self.held.extend_from_slice(&draft.header()?);
                self.held.extend_from_slice(&draft.data);
                self.held.extend(std::iter::repeat_n(0, if self.has_crc { CRC_LEN } else { 0 }));
                return Ok(());
            }
            Gtid::Waiting(gtid) => {
                let (gtid, start) = (gtid.clone(), self.offset);
                let end = self.release(&gtid, LARGE_TRANSACTION as u64)?;
                self.gtid = Gtid::Written(gtid, start, end);
            }
            Gtid::None | Gtid::Written(..) => {}
        }
        self.place(draft)
    }

    /// Says that the transaction's last event has been written.
    pub(super) fn end(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.gtid, Gtid::None) {
            Gtid::None => {}
            Gtid::Waiting(gtid) => _ = self.release(&gtid, self.held.len() as u64)?,
            Gtid::Written(gtid, start, end) => {
                self.flush()?;
                let gtid = Draft { log_pos: end as u32, ..renumbered(&gtid, self.transactions, self.offset - end)? };
                gtid.write_to(&mut self.buffer)?;
                self.out.seek(SeekFrom::Current(start.wrapping_sub(self.offset) as i64))?;
                self.flush()?;
                self.out.seek(SeekFrom::Current((self.offset - end) as i64))?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<W> {
        self.flush()?;
        self.out.flush()?;
        Ok(self.out)
    }

    /// Writes the GTID event and what is held. Gives the offset between the two.
    fn release(&mut self, gtid: &Draft<'_>, rest_len: u64) -> Result<u64> {
        self.place(renumbered(gtid, self.transactions, rest_len)?)?;
        let (gtid_end, mut rest) = (self.offset, self.held.as_mut_slice());
        while let Some(size) = rest.first_chunk().map(|header| Header::new(header).size()) {
            let event = rest.split_off_mut(..size as usize).ok_or(Fault::Short)?;
            self.offset += u64::from(size);
            let log_pos = event.get_mut(LOG_POS_AT..).and_then(<[u8]>::first_chunk_mut).ok_or(Fault::Short)?;
            *log_pos = (self.offset as u32).to_le_bytes();
            if let Some((covered, crc)) = event.split_last_chunk_mut().filter(|_| self.has_crc) {
                *crc = crc32fast::hash(covered).to_le_bytes();
            }
        }
        if self.held.len() < BUFFER_SIZE {
            self.buffer.append(&mut self.held);
        } else {
            self.flush()?;
            self.out.write_all(&self.held)?;
            self.held.clear();
        }
        Ok(gtid_end)
    }

    fn place(&mut self, draft: Draft<'_>) -> Result<()> {
        self.offset += draft.size() as u64;
        // It wraps at 4 GiB, as a server's does.
        Draft { log_pos: self.offset as u32, ..draft }.write_to(&mut self.buffer)?;
        if self.buffer.len() >= BUFFER_SIZE { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        self.out.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}
