//! Finding a checkpoint in the input, and noticing one that is from another log.

use super::position_watch::{PositionWatch, Side};
use super::top_set::{self, Coverage};
use crate::change::{Checkpoint, Progress};
use crate::codes::{EventType, Flavor};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Body, Event, LogKind};
use crate::position::{Gtid, Position};

/// Where a file's first event ends at the earliest. That event is never a change, so a resumption can skip it.
const INSIDE_FIRST_EVENT: u64 = Event::FIRST_OFFSET + 1;

/// Events before the checkpoint are only framed, which shows that it is between two of them. Its file's time and the
/// GTIDs on either side of it show whether the offset fits only by chance.
#[derive(Debug)]
pub(super) struct Resumption {
    pub(super) checkpoint: Checkpoint,
    watch: PositionWatch,
    pub(super) is_past: bool,
    /// Whether the first transaction after the checkpoint has been seen.
    pub(super) is_over: bool,
    last_before: Option<Gtid>,
    /// Whether the last event was a `Rotate` to the checkpoint, whose file need not be in the input yet.
    is_next: bool,
    /// Whether the current file was not created when the checkpoint's was.
    has_other_time: bool,
}

impl Resumption {
    pub(super) fn new(checkpoint: Checkpoint) -> Self {
        let position = checkpoint.position();
        let watch = PositionWatch::new(Position::new(position.file(), position.offset().max(INSIDE_FIRST_EVENT)));
        Self {
            checkpoint,
            watch,
            is_past: false,
            is_over: false,
            last_before: None,
            is_next: false,
            has_other_time: false,
        }
    }

    /// Moves to `event`. `body` is `None` if it cannot be parsed.
    pub(super) fn enter(&mut self, event: &Event, body: Option<&Body<'_>>) -> Result<()> {
        self.check(event, body).inspect_err(|_| self.is_past = false)
    }

    fn check(&mut self, event: &Event, body: Option<&Body<'_>>) -> Result<()> {
        if !self.is_past {
            self.draw_near(event, body)?;
        }
        // A transaction can be in a relay log twice.
        if event.origin().kind == LogKind::RelayLog || self.checkpoint.gtids().is_empty() {
            self.is_over = self.is_past;
            return Ok(());
        }
        let cause = body.and_then(|body| self.contradiction(event, body));
        cause.map_or(Ok(()), |cause| Err(event.pinpoint(self.foreign(&cause))))
    }

    fn has_entered_file(&self) -> bool {
        self.watch.read_to().is_some()
    }

    /// Whether the events so far reach up to the checkpoint, or beyond.
    pub(super) fn is_reached(&self) -> bool {
        self.watch.is_reached()
    }

    /// Says that the input has ended for now, which it may do inside the checkpoint's file.
    pub(super) fn pause(&self) -> Result<()> {
        if self.watch.is_still_ahead() { self.finish() } else { Ok(()) }
    }

    /// Says that the input has ended.
    pub(super) fn finish(&self) -> Result<()> {
        if self.is_reached() || self.is_next { Ok(()) } else { Err(self.absent()) }
    }

    fn draw_near(&mut self, event: &Event, body: Option<&Body<'_>>) -> Result<()> {
        let position = self.checkpoint.position();
        self.is_next =
            matches!(body, Some(Body::Rotate(next)) if Position::new(next.file(), next.offset()) == *position);
        if event.starts_file() && !self.has_entered_file() {
            let time = event.header().time().seconds();
            self.has_other_time = self.checkpoint.progress.file_created.is_some_and(|created| created != time);
        }
        // Of the files that `cat` has joined, several can have no name.
        if self.has_other_time && position.file().is_empty() {
            return Ok(());
        }
        let place = self.watch.see(event);
        self.is_past = place == Side::Passed;
        let cause = match place {
            Side::Passed => return Ok(()),
            Side::Missed => return Err(self.absent()),
            _ if !self.has_entered_file() => return Ok(()),
            _ if self.has_other_time => "its file was created at another time, so the log may have been reset",
            _ if event.event_type() == EventType::FORMAT_DESCRIPTION && position.offset() < INSIDE_FIRST_EVENT => {
                return Ok(());
            }
            Side::Inside => "its offset is inside this event",
            Side::Before => return Ok(()),
        };
        Err(event.pinpoint(self.foreign(cause)))
    }

    fn foreign(&self, cause: &str) -> Error {
        let message = format!("the checkpoint at {} is from another log: {cause}", self.checkpoint.position());
        Error::new(ErrorKind::BadPosition, message)
    }

    fn absent(&self) -> Error {
        let cause = match self.has_entered_file() {
            true => "its file is shorter, so it may be a partial copy, or the log may have been reset",
            false => "its file may have been purged, or the log reset",
        };
        let message = format!("the checkpoint at {} is not in the input: {cause}", self.checkpoint.position());
        Error::new(ErrorKind::BadPosition, message)
    }

    fn contradiction(&mut self, event: &Event, body: &Body<'_>) -> Option<String> {
        let covered = self.checkpoint.gtids();
        let lacking = |last: Option<Gtid>| {
            last.filter(|last| !covered.contains(last)).map(|last| format!("it lacks {last}, which comes before it"))
        };
        match body {
            Body::Gtid(start) if !self.is_past => self.last_before = start.gtid(),
            Body::Gtid(start) => {
                self.is_over = true;
                // MariaDB's numbers need not rise, so there a set can seem to hold a later transaction.
                let repeated = start.gtid().filter(|next| next.flavor() == Flavor::MySql && covered.contains(next));
                return lacking(self.last_before)
                    .or(repeated.map(|next| format!("it has {next}, which comes after it")));
            }
            Body::Rotate(_) | Body::Stop if self.is_past => return lacking(self.last_before),
            Body::PreviousGtids(_) | Body::GtidList(_) if self.is_past => {
                let Progress { position, file_created, .. } = self.checkpoint.progress();
                // The run that saw the file's time saw its set too.
                let knows_all = file_created.is_some() && event.file() == Some(position.file());
                let coverage = if knows_all { Coverage::Whole } else { Coverage::Partial };
                return top_set::contradiction(covered, coverage, &event.top_set()?.ok()?);
            }
            // An Incident's GTID is in no checkpoint, nor is that of a transaction that a position is inside.
            Body::Incident(_) => self.last_before = None,
            Body::Query(_) | Body::TableMap(_) | Body::Rows(_) | Body::Xid(_) => self.is_over = self.is_past,
            _ => {}
        }
        None
    }
}
