//! How far the log has been read, in whole transactions: what a checkpoint is made of.
//!
//! The boundary is a place between two transactions, and the GTIDs are exactly those before it. The two move together:
//! at the end of a transaction, at a `Rotate`, and at the top of a file. A fault that ends reading moves neither.

use std::cmp::Ordering;
use std::sync::Arc;

use super::bounds::Bounds;
use super::reach::Reach;
use super::top_set::{Before, Coverage};
use crate::change::{Checkpoint, Diagnostics, End, Grammar, Transaction};
use crate::codes::EventType;
use crate::error::Result;
use crate::event::{Body, Event, LogKind, set_file};
use crate::position::{Gtid, GtidSet, Position, log_order};

#[derive(Debug, Default)]
pub(super) struct Cursor {
    gtids: GtidSet,
    coverage: Coverage,
    /// The boundary. It has no offset before the start is reached.
    file: Option<Arc<str>>,
    offset: Option<u64>,
    /// Whether the boundary has passed a transaction that the stop time left out.
    is_beyond_stop: bool,
    /// Whether DDL has changed the schema since the boundary.
    schema_is_ahead: bool,
    /// The file that the boundary is in, unless a `Rotate` has moved it on.
    current: Option<FileStart>,
    /// A file whose GTID set has yet to come.
    next: Option<FileStart>,
    /// The sets at the top of the first binlog and of the last.
    first_top: Option<GtidSet>,
    top: Option<GtidSet>,
    /// Whether the latest transaction came after that set, and was not given up.
    has_passed_latest: bool,
    /// The last transaction after that set, of those before the checkpoint that was resumed from.
    passed_over: Option<Gtid>,
    /// Whether a file has started, and no `Rotate` or `Stop` has ended it.
    is_in_file: bool,
    /// Whether the input may go back over what has been passed, which must not take the boundary with it.
    pub(super) holds_ground: bool,
}

#[derive(Debug)]
struct FileStart {
    name: Option<Arc<str>>,
    created: u32,
    follows_closed_file: bool,
}

impl Cursor {
    pub(super) fn resume(&mut self, checkpoint: &Checkpoint) {
        self.gtids = checkpoint.gtids().clone();
        self.coverage = if self.gtids.is_empty() { Coverage::Unknown } else { Coverage::Partial };
        (self.file, self.offset) = (Some(checkpoint.position().file().into()), Some(checkpoint.position().offset()));
    }

    pub(super) fn gtids(&self) -> &GtidSet {
        &self.gtids
    }

    pub(super) fn reach(&self) -> Reach<'_> {
        Reach { earlier: self.first_top.as_ref(), passed: &self.gtids }
    }

    pub(super) fn has_boundary(&self) -> bool {
        self.offset.is_some()
    }

    pub(super) fn is_in(&self, file: Option<&str>) -> bool {
        self.file.as_deref().unwrap_or_default() == file.unwrap_or_default()
    }

    /// How a place lies to the boundary, if the names tell.
    pub(super) fn order_of(&self, file: &str, offset: u64) -> Option<Ordering> {
        if self.is_in(Some(file)) { Some(offset.cmp(&self.offset?)) } else { log_order(file, self.file.as_deref()?) }
    }

    /// Says that the schema has been put back to that of the boundary.
    pub(super) fn forget_ddl(&mut self) {
        self.schema_is_ahead = false;
    }

    /// The boundary and the time that its file was created, if reading can go on from there with today's schema.
    pub(super) fn place(&self) -> Option<(Position, Option<u32>)> {
        let offset = self.offset.filter(|_| !self.schema_is_ahead && !self.is_beyond_stop)?;
        let file = self.file.as_deref().unwrap_or_default();
        let start = self.current.as_ref().filter(|start| start.name.as_deref().unwrap_or_default() == file);
        Some((Position::new(file, offset), start.map(|start| start.created)))
    }

    /// Puts the first boundary before `event`.
    pub(super) fn begin_at(&mut self, event: &Event) {
        (self.file, self.offset) = (event.origin().file.clone(), Some(event.offset()));
    }

    /// Says that the decoder has applied `event` to the schema.
    pub(super) fn see_ddl(&mut self, event: &Event) {
        self.schema_is_ahead |= !event.schema_changes().is_empty();
    }

    /// Says that transactions may have gone by unseen.
    pub(super) fn lose_track(&mut self) {
        self.coverage = Coverage::Unknown;
    }

    /// Moves past a transaction whose last event is `last`, unless it was given up.
    #[inline(always)]
    pub(super) fn pass(&mut self, transaction: &Transaction, end: End, last: &Event, bounds: &Bounds) {
        self.has_passed_latest = end != End::GivenUp;
        if self.has_passed_latest {
            if let Some(gtid) = transaction.gtid() {
                self.gtids.insert(gtid);
            }
            self.move_to(&last.origin().file, last.end_offset(), bounds);
        }
    }

    /// Moves past the transactions that a fork has passed. `file` is the one that both are in.
    pub(super) fn join(&mut self, fork: Self, file: &Option<Arc<str>>, bounds: &Bounds) {
        self.gtids = self.gtids.union(&fork.gtids);
        self.has_passed_latest = true;
        fork.offset.into_iter().for_each(|offset| self.move_to(file, offset, bounds));
    }

    pub(super) fn has_passed_latest(&self) -> bool {
        self.has_passed_latest
    }

    /// Takes an event from before the checkpoint that was resumed from.
    pub(super) fn pass_over(&mut self, event: &Event, gtid: Option<Gtid>) {
        self.passed_over = gtid.filter(|gtid| self.gtids.contains(gtid)).or(self.passed_over);
        self.gtids.extend(gtid);
        if let Some(Ok(top)) = event.top_set() {
            self.take_top(top);
        }
        self.is_in_file &= !matches!(event.event_type(), EventType::ROTATE | EventType::STOP);
        // If the checkpoint is at the top of this file, its set is still to be judged.
        self.next = None;
        if event.starts_file() {
            self.current = Some(FileStart::of(event));
            self.start_file(event);
        }
    }

    /// Takes a [landmark](crate::change::Role::Landmark). With `goes_on`, reading does not end at a fault.
    #[cold]
    pub(super) fn see_landmark(
        &mut self,
        event: &Event,
        grammar: &Grammar,
        goes_on: bool,
        bounds: &Bounds,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        let is_between = grammar.current().is_none();
        diagnostics.is_eventful = true;
        match event.body()? {
            Body::Rotate(rotate) => {
                self.is_in_file = false;
                // Moving on lets this file be purged. A relay log also holds its source's `Rotate`, which does not count.
                if is_between
                    && (diagnostics.fault.is_none() || goes_on)
                    && !event.header().is_artificial()
                    && event.file().and_then(|file| log_order(file, &rotate.file())) == Some(Ordering::Less)
                    && event.header().is_from_replica() == (event.origin().kind == LogKind::RelayLog)
                {
                    self.move_on_to(&Some(rotate.file().into()), rotate.offset(), bounds);
                }
                return Ok(());
            }
            Body::Stop => {
                self.is_in_file = false;
                return Ok(());
            }
            _ if event.starts_file() => self.start_file(event),
            _ => {}
        }
        let top = event.top_set().transpose()?;
        let before = match event.origin().kind {
            LogKind::Binlog => Some(self.before(grammar.transaction())),
            // A stream is checked only against a checkpoint: the server may have been asked to skip any GTIDs.
            LogKind::Stream if self.holds_ground => {
                Some(Before { top: None, last: None, is_closed: true, ..self.before(grammar.transaction()) })
            }
            _ => None,
        };
        if let Some(finding) = before.zip(top.as_ref()).and_then(|(before, top)| before.judge(top)) {
            finding.report(event, bounds.keeps_checkpoints, diagnostics);
        }
        if diagnostics.fault.is_some() && !goes_on {
            // Forget the file's time: on resuming, it would imply that the checkpoint has the file's GTID set.
            self.current.take_if(|current| current.name.as_deref() == event.file());
            return Ok(());
        }
        top.into_iter().for_each(|top| self.take_top(top));
        self.enter_file(event, is_between, bounds);
        Ok(())
    }

    fn before(&self, latest: &Transaction) -> Before<'_> {
        let start = self.next.as_ref().or(self.current.as_ref());
        let is_closed = start.is_none_or(|start| start.follows_closed_file);
        let last = latest.gtid().filter(|_| self.has_passed_latest).or(self.passed_over);
        Before {
            gtids: &self.gtids,
            coverage: self.coverage,
            top: self.top.as_ref(),
            last,
            is_closed,
            may_repeat: self.holds_ground,
        }
    }

    fn start_file(&mut self, format: &Event) {
        self.next = Some(FileStart { follows_closed_file: !self.is_in_file, ..FileStart::of(format) });
        self.is_in_file = true;
    }

    fn take_top(&mut self, top: GtidSet) {
        if self.gtids.is_empty() {
            self.first_top.get_or_insert_with(|| top.clone());
        }
        self.gtids = self.gtids.union(&top);
        (self.coverage, self.top, self.has_passed_latest) = (Coverage::Whole, Some(top), false);
        self.passed_over = None;
    }

    /// Moves the boundary to a new file, as no `Rotate` does after a restart.
    fn enter_file(&mut self, event: &Event, is_between: bool, bounds: &Bounds) {
        let is_new_file = match event.event_type() {
            // With no GTIDs so far, no set need follow.
            EventType::FORMAT_DESCRIPTION => event.starts_file() && self.gtids.is_empty(),
            // Salvaging can lose the `Format_desc`.
            _ => self.next.is_some() || self.has_boundary() && !self.is_in(event.file()),
        };
        match event.origin().kind {
            // It can go back to the start of an earlier file.
            LogKind::Stream => {}
            LogKind::RelayLog => self.current = self.next.take().or(self.current.take()),
            LogKind::Binlog | LogKind::Pasted if is_new_file && is_between => {
                self.current = self.next.take();
                self.move_on_to(&event.origin().file, Event::FIRST_OFFSET, bounds);
            }
            LogKind::Binlog | LogKind::Pasted => {}
        }
    }

    fn move_on_to(&mut self, file: &Option<Arc<str>>, offset: u64, bounds: &Bounds) {
        if !self.holds_ground || self.order_of(file.as_deref().unwrap_or_default(), offset) != Some(Ordering::Less) {
            self.move_to(file, offset, bounds);
        }
    }

    #[inline(always)]
    fn move_to(&mut self, file: &Option<Arc<str>>, offset: u64, bounds: &Bounds) {
        set_file(&mut self.file, file);
        self.offset = bounds.is_started().then_some(offset);
        (self.schema_is_ahead, self.is_beyond_stop) = (false, bounds.has_passed_stop_time());
    }
}

impl FileStart {
    fn of(format: &Event) -> Self {
        let (name, created) = (format.origin().file.clone(), format.header().time().seconds());
        Self { name, created, follows_closed_file: true }
    }
}
