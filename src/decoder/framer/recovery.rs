//! What the framer does about damage: salvage, and the zeros at the end of a crashed server's file.

use super::{Framer, State};
use crate::decoder::damage::{Damage, Signs, shift_of};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{FormatDescription, Header, LogKind};
use crate::options::Options;
use crate::salvage::Loss;

/// The bytes of a doubtful size are waited for only up to this.
pub(super) const MAX_AWAITED: usize = 1 << 20;

impl Framer {
    /// Starts to get past the event that gave `cause`, or gives that back.
    #[cold]
    pub(super) fn begin_recovery(&mut self, cause: Error, options: &Options) -> Result<()> {
        let is_damage = Loss::Bytes.covers(cause.kind());
        self.buffer.cancel_fill();
        let header = self.buffer.front().first_chunk().map(Header::new);
        let size = header.map_or(0, |header| header.size() as usize);
        let known_bad = match self.state {
            State::InFile | State::BeforeFormat if options.salvage && is_damage => {
                // If the size agrees with `log_pos`, trust it: searching could stop at an event inside a BLOB.
                let is_borne_out = header.is_some_and(|header| shift_of(header, self.offset) == self.shift);
                let is_all_there = size <= self.buffer.len() || cause.kind() == ErrorKind::LimitExceeded;
                if is_borne_out && is_all_there { size.max(1) } else { 1 }
            }
            // A crash can leave the file longer than what reached the disk, from any byte of an event on.
            State::InFile if self.buffer.origin().in_use && is_damage => {
                let len = if cause.kind() == ErrorKind::Checksum { size } else { Header::LEN };
                self.buffer
                    .front()
                    .get(..len)
                    .filter(|torn| torn.ends_with(&[0; 4]))
                    .ok_or_else(|| cause.clone())?
                    .len()
            }
            _ => return Err(cause),
        };
        if self.state == State::BeforeFormat {
            self.set_format(FormatDescription::assumed(true));
        }
        (self.state, self.damage) = (State::Damaged, Some(Box::new(Damage::new(cause, self.offset, known_bad))));
        Ok(())
    }

    /// Goes on past the damage. `Ok` means that more bytes are needed.
    pub(super) fn recover(&mut self, options: &Options) -> Result<()> {
        let Some(damage) = &mut self.damage else { return Ok(()) };
        if !options.salvage {
            return if damage.skip_zeros(&mut self.buffer, &mut self.offset) {
                Ok(())
            } else {
                Err(damage.cause.clone())
            };
        }
        let signs = Signs {
            checksum: (self.buffer.origin().crc_len > 0).then_some(&self.checksum),
            shift: (self.buffer.origin().kind == LogKind::Binlog).then_some(self.shift),
            largest_event: options.limits.event_size,
            at_end: self.at_end,
        };
        if !damage.skip_to_event(&mut self.buffer, &mut self.offset, &signs) {
            return Ok(());
        }
        let report = damage.report(self.offset);
        let next = self.buffer.front().first_chunk().map(Header::new).filter(|header| header.log_pos() != 0);
        self.shift = next.map_or(self.shift, |header| shift_of(header, self.offset));
        (self.state, self.damage) = (State::InFile, None);
        Err(report)
    }

    /// The outcome of the input's end, if damage decides it.
    pub(super) fn finish_damaged(&mut self, options: &Options) -> Option<Result<()>> {
        self.at_end = true;
        match &self.damage {
            Some(damage) if !options.salvage => {
                let error = Error::new(ErrorKind::Unfinished, "the file ends in zeros, as a crash can leave it");
                Some(Err(self.pinpoint(error.at(damage.cause.offset()?))))
            }
            // What is left is searched by the next call for an event.
            Some(_) => Some(Ok(())),
            None if options.salvage
                && matches!(self.state, State::InFile | State::BeforeFormat)
                && !self.buffer.is_empty() =>
            {
                let header = self.buffer.leftover().first_chunk().map(Header::new);
                let is_only_unfinished =
                    self.buffer.origin().in_use && !header.is_some_and(|header| self.contradicts_size(header));
                let cause = self.pinpoint(Error::new(ErrorKind::Malformed, "the event runs past the end of the file"));
                (!is_only_unfinished).then(|| self.begin_recovery(cause, options))
            }
            None => None,
        }
    }

    /// Whether a header's `log_pos` shows its size to be wrong.
    pub(super) fn contradicts_size(&self, header: Header) -> bool {
        self.buffer.origin().kind == LogKind::Binlog
            && self.offset < self.plain_until
            && header.log_pos() != 0
            && shift_of(header, self.offset) != self.shift
    }

    /// Whether to take an event for damaged at once, in place of gathering as much as its header claims.
    ///
    /// Tools splice logs without mending `log_pos`, so unless salvaging the event before must have been in its place.
    pub(super) fn has_damaged_size(&self, header: Header, options: &Options) -> bool {
        let is_in_place = options.salvage || self.log_pos == self.offset as u32;
        header.size() as usize > self.buffer.len().max(MAX_AWAITED) && is_in_place && self.contradicts_size(header)
    }
}
