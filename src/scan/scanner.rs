//! The loop under every way to read. It takes one event through the bounds, the grammar, the cursor and the filter.
//!
//! | Phase | The next scan |
//! |---|---|
//! | `Reading` | fetches an event |
//! | `Again` | shows the same event again, as its last step only ended an earlier transaction |
//! | `Fault` | gives up what the fault has spoilt, and then gives the fault |
//! | `Ending` | ends the open transaction, and then gives the last warnings and errors |
//! | `Done` | gives `End` |
//!
//! - A fault comes after the steps of its event, so nothing valid before it is lost.
//! - The event, the transaction and the cursor describe the last step until the next scan.

use super::bounds::Bounds;
use super::cursor::Cursor;
use super::overlap::Overlap;
use super::resumption::Resumption;
use super::{Fetch, Source};
use crate::change::{Checkpoint, Diagnostics, Grammar, Role, Stage, Step};
use crate::codes::Flavor;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Body, Event, LogKind};
use crate::options::Options;
use crate::position::{GtidSet, Position};
use crate::read::{Ranges, Reader};
use crate::salvage::Loss;
use crate::schema::Schema;
use crate::select::{Filter, Selection};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scan {
    Step(Step),
    /// Scan again. This is the time to look for a signal.
    Paused,
    /// There is nothing more for now.
    Waiting,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Reading,
    Again,
    Fault,
    Ending,
    Done,
}

#[derive(Debug)]
pub(crate) struct Scanner {
    pub(crate) event: Event,
    pub(crate) grammar: Grammar,
    pub(crate) diagnostics: Diagnostics,
    pub(crate) filter: Filter,
    bounds: Bounds,
    cursor: Cursor,
    /// Set on resuming: `resumption` for files, and `overlap` for pushed bytes.
    resumption: Option<Box<Resumption>>,
    overlap: Option<Box<Overlap>>,
    phase: Phase,
    /// Whether a position or a checkpoint lies ahead, or the cursor has yet to start, so that each event is looked at.
    is_near_position: bool,
    /// Whether every step has to be followed up: near a position, before a fault, with a stop time, a filter or
    /// salvage, and in a relay log.
    follows_all: bool,
    is_resumed: bool,
    /// Whether reading goes on after a fault, for a caller that looks at events and not at their outcome.
    survives_faults: bool,
    /// Whether this is a fork, which does not salvage, and has to stop at the damage that its parent would skip.
    parent_salvages: bool,
    /// The error that ended reading.
    failure: Option<Error>,
}

impl Scanner {
    /// `is_endless` is whether the input has no end of its own.
    pub(crate) fn new(is_endless: bool) -> Self {
        let mut bounds = Bounds::default();
        bounds.is_endless = is_endless;
        Self {
            event: Event::placeholder(),
            grammar: Grammar::default(),
            diagnostics: Diagnostics::default(),
            filter: Filter::default(),
            bounds,
            cursor: Cursor::default(),
            resumption: None,
            overlap: None,
            phase: Phase::Reading,
            is_near_position: true,
            follows_all: true,
            is_resumed: false,
            survives_faults: false,
            parent_salvages: false,
            failure: None,
        }
    }

    pub(crate) fn surviving_faults(self) -> Self {
        Self { survives_faults: true, ..self }
    }

    pub(crate) fn select(&mut self, selection: Selection) {
        self.bounds.select(&selection);
        if self.is_resumed {
            self.bounds.forget_start();
        }
        (self.filter, self.is_near_position) = (Filter::new(selection), true);
    }

    pub(crate) fn keep_checkpoints(&mut self) {
        self.bounds.keeps_checkpoints = true;
    }

    /// Goes on from a checkpoint. Files are passed over up to it; pushed bytes should start there.
    pub(crate) fn resume(&mut self, checkpoint: &Checkpoint, has_files: bool) {
        self.keep_checkpoints();
        self.bounds.forget_start();
        self.cursor.resume(checkpoint);
        (self.is_resumed, self.is_near_position, self.cursor.holds_ground) = (true, true, !has_files);
        if has_files {
            self.resumption = Some(Box::new(Resumption::new(checkpoint.clone())));
        } else {
            self.overlap = Some(Box::new(Overlap::new(checkpoint.schema.clone())));
        }
    }

    /// That checkpoint, until the files have been found to hold it.
    pub(crate) fn checkpoint_ahead(&self) -> Option<&Checkpoint> {
        self.resumption.as_deref().filter(|resumption| !resumption.is_past).map(|resumption| &resumption.checkpoint)
    }

    /// The schema for a checkpoint, while a repeated transaction may have changed the decoder's.
    pub(crate) fn schema_before_repeat(&self) -> Option<&Schema> {
        let overlap = self.overlap.as_deref().filter(|overlap| overlap.is_repeating);
        overlap.filter(|_| self.grammar.current().is_some()).map(|overlap| &overlap.schema)
    }

    /// Where a checkpoint can be taken, and when that file was created.
    pub(crate) fn place(&self) -> Option<(Position, Option<u32>)> {
        self.cursor.place()
    }

    /// The transactions that have ended.
    pub(crate) fn gtids(&self) -> &GtidSet {
        self.cursor.gtids()
    }

    /// The GTIDs that the input has spanned, and whether that is all of it.
    #[cfg(feature = "mysqlbinlog")]
    pub(super) fn reach(&self) -> (super::reach::Reach<'_>, bool) {
        (self.cursor.reach(), self.is_done() && !self.bounds.is_stopped())
    }

    /// Whether the last step is in the selected stretch of the log.
    #[inline]
    pub(crate) fn is_wanted(&self) -> bool {
        self.bounds.is_wanted()
    }

    #[inline]
    pub(crate) fn is_done(&self) -> bool {
        self.phase == Phase::Done
    }

    pub(crate) fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    /// Says that more input has come, even if its end was told before. False if it will never be read.
    #[inline]
    pub(crate) fn reopen(&mut self) -> bool {
        let is_open = self.failure.is_none() && !self.bounds.is_stopped();
        if is_open && self.phase == Phase::Done {
            self.phase = Phase::Reading;
        }
        is_open
    }

    /// Makes `fault` one of the last step's event.
    #[cold]
    pub(crate) fn reject(&mut self, fault: Error) {
        self.diagnostics.raise(fault);
        self.phase = Phase::Fault;
    }

    /// Ends reading, with an error that the caller gives.
    #[cold]
    pub(crate) fn fail(&mut self, error: Error) -> Error {
        self.phase = Phase::Done;
        self.failure.insert(error).clone()
    }

    #[inline(always)]
    pub(crate) fn scan<S: Source>(&mut self, source: &mut S) -> Result<Scan> {
        if self.phase == Phase::Reading {
            match source.next_into(&mut self.event, self.bounds.keeps_checkpoints) {
                Ok(Fetch::Event) => {}
                Ok(Fetch::Waiting) => return Ok(Scan::Waiting),
                fetched => {
                    if matches!(fetched, Ok(Fetch::End)) {
                        source.decoder_mut().take_warnings().into_iter().for_each(|it| self.diagnostics.warn(it));
                    }
                    let is_waiting = self.without_event(fetched, S::HAS_FILES)?;
                    return Ok(if is_waiting { Scan::Waiting } else { Scan::Paused });
                }
            }
            if (self.is_near_position || self.event.has_extras()) && !self.arrive(source)? {
                return Ok(Scan::Step(Step::NOTHING));
            }
        } else if self.phase == Phase::Again {
            self.phase = Phase::Reading;
        } else if self.phase == Phase::Done {
            return Ok(Scan::End);
        } else {
            return Ok(self.wind_up(source.decoder().options().salvage)?.map_or(Scan::Paused, Scan::Step));
        }
        let mut step = self.grammar.step(&self.event, &mut self.diagnostics);
        if !S::HAS_FILES && self.overlap.is_some() && self.is_repeated(step, source) {
            return Ok(Scan::Step(Step::NOTHING));
        }
        if step.starts {
            self.bounds.judge(self.grammar.transaction(), &mut self.filter.seen.span);
        }
        self.move_cursor(step);
        let is_plain = matches!(step.role, Role::Rows | Role::RowsWithSql | Role::Other | Role::Begin | Role::Sql);
        if !is_plain || step.stage == Stage::Between || self.follows_all {
            step.role = self.follow_up(step.role, step.stage, source.decoder().options());
        }
        Ok(Scan::Step(step))
    }

    #[inline(always)]
    fn move_cursor(&mut self, step: Step) {
        if let Some(end) = step.end {
            self.cursor.pass(self.grammar.transaction(), end, self.grammar.last(step, &self.event), &self.bounds);
        }
    }

    /// Whether the step is one of a transaction that the cursor has passed.
    #[inline]
    fn is_repeated(&mut self, step: Step, source: &mut impl Source) -> bool {
        let is_repeating = self.overlap.as_ref().is_some_and(|overlap| overlap.is_repeating);
        (step.starts
            || step.stage == Stage::Between
            || step.role == Role::Landmark
            || is_repeating
            || self.event.has_extras())
            && self.watch_overlap(step, source)
    }

    #[inline(never)]
    fn watch_overlap(&mut self, step: Step, source: &mut impl Source) -> bool {
        let Some(overlap) = self.overlap.as_deref_mut() else { return false };
        let finding = match step.stage {
            Stage::Between => overlap.judge_stray(&self.event, &self.cursor),
            // A reconnection.
            _ if step.role == Role::Landmark => overlap.judge_stray(&self.event, &self.cursor),
            _ if step.starts => overlap.judge(self.grammar.transaction(), &self.cursor),
            _ => None,
        };
        finding.into_iter().for_each(|finding| finding.report(&self.event, true, &mut self.diagnostics));
        if step.stage == Stage::Between {
            return false;
        }
        let has_ddl = !self.event.schema_changes().is_empty();
        let is_unspoilt = if overlap.is_repeating { step.starts && !has_ddl } else { has_ddl };
        if is_unspoilt {
            overlap.schema = source.decoder().schema().clone();
        }
        if !overlap.is_repeating {
            return false;
        }
        // The event of an `Absent` step is not part of this transaction.
        if step.end.is_some() && !(step.role == Role::Absent && has_ddl) {
            if *source.decoder().schema() != overlap.schema {
                source.decoder_mut().resume_with(&overlap.schema);
            }
            self.cursor.forget_ddl();
        }
        self.diagnostics.fault.take_if(|fault| fault.kind() == ErrorKind::Incident);
        self.follows_all = true;
        self.phase = match step.role {
            Role::Absent => Phase::Again,
            _ if self.diagnostics.fault.is_some() => Phase::Fault,
            _ => Phase::Reading,
        };
        true
    }

    /// Looks at an event before the grammar does. False if it is passed over.
    #[inline(never)]
    fn arrive(&mut self, source: &mut impl Source) -> Result<bool> {
        if self.resumption.is_some() && !self.pass_checkpoint(source).map_err(|error| self.fail(error))? {
            return Ok(false);
        }
        if self.grammar.current().is_some() && self.overlap.as_ref().is_some_and(|overlap| overlap.is_repeating) {
            return Ok(true);
        }
        self.cursor.see_ddl(&self.event);
        if self.bounds.enter(&self.event, self.grammar.current()).map_err(|error| self.fail(error))? {
            self.filter.seen.span.any_selected |= self.grammar.current().is_some() && self.is_wanted();
            self.warn_if_inside("start", "its changes before that position are left out");
        }
        if self.bounds.is_stopped() {
            self.phase = Phase::Ending;
            return Ok(false);
        }
        self.diagnostics.pass_on(&self.event);
        let is_between = self.grammar.current().is_none();
        if !self.cursor.has_boundary() && self.bounds.is_started() && is_between && self.event.offset() > 0 {
            self.cursor.begin_at(&self.event);
        }
        self.is_near_position =
            self.resumption.is_some() || self.bounds.has_position_ahead() || !self.cursor.has_boundary();
        self.follows_all = true;
        Ok(true)
    }

    /// Whether the event is past the checkpoint that was resumed from.
    fn pass_checkpoint(&mut self, source: &mut impl Source) -> Result<bool> {
        let Some(resumption) = self.resumption.as_deref_mut() else { return Ok(true) };
        let body = self.event.body().ok();
        resumption.enter(&self.event, body.as_ref())?;
        if resumption.is_past {
            self.resumption.take_if(|resumption| resumption.is_over);
            return Ok(true);
        }
        if resumption.is_reached() {
            // The DDL that was passed over has been applied once more.
            source.decoder_mut().resume_with(&resumption.checkpoint.schema);
        }
        let start = if let Some(Body::Gtid(start)) = body { Some(start) } else { None };
        self.grammar.pass_over(&self.event, start.is_some());
        self.cursor.pass_over(&self.event, start.and_then(|start| start.gtid()));
        Ok(false)
    }

    /// What only some steps need. Gives the role as the selection leaves it.
    #[inline(never)]
    fn follow_up(&mut self, mut role: Role, stage: Stage, options: &Options) -> Role {
        let checks_framing = options.salvage || self.parent_salvages;
        if stage == Stage::Between {
            self.bounds.judge_stray(&self.event, self.cursor.gtids());
        }
        match role {
            Role::Absent => {
                self.cursor.see_ddl(&self.event);
                (self.phase, self.follows_all) = (Phase::Again, true);
                return role;
            }
            Role::Landmark => {
                let goes_on = options.salvage || self.survives_faults;
                let Self { cursor, event, grammar, bounds, diagnostics, .. } = self;
                if let Err(fault) = cursor.see_landmark(event, grammar, goes_on, bounds, diagnostics) {
                    diagnostics.raise(event.pinpoint(fault));
                }
            }
            _ if self.filter.has_rules() && !self.is_admitted(role) => role = Role::Unselected,
            Role::Statement if self.is_wanted() => self.diagnostics.check_statement(&self.event, Some(&options.schema)),
            // Whoever decodes the rows would find the damage only after the transaction's earlier changes were given.
            Role::Rows | Role::RowsWithSql if checks_framing && self.is_wanted() && !self.survives_faults => {
                role = self.check_framing(role);
            }
            _ => {}
        }
        let is_relay_log = self.event.origin().kind == LogKind::RelayLog;
        if is_relay_log && stage == Stage::Begins {
            self.warn_if_repeated();
        }
        if self.grammar.current().is_none() {
            self.bounds.leave();
        }
        if let Some(fault) = &self.diagnostics.fault {
            self.cursor.lose_track();
            // One outside the selected stretch lost nothing that was asked for.
            if fault.kind() == ErrorKind::Incident && !self.is_wanted() {
                self.diagnostics.fault = None;
            }
        }
        self.phase = if self.diagnostics.fault.is_some() { Phase::Fault } else { self.next_phase() };
        self.follows_all = self.is_near_position
            || self.bounds.has_stop_time()
            || self.filter.has_rules()
            || checks_framing
            || is_relay_log;
        role
    }

    #[inline(never)]
    fn check_framing(&mut self, role: Role) -> Role {
        let framing = self.event.rows().and_then(|rows| rows.iter().flatten().try_for_each(|row| row.map(drop)));
        let Some(fault) = framing.err().filter(|fault| fault.kind() == ErrorKind::Malformed) else { return role };
        self.diagnostics.raise(fault);
        Role::Fault
    }

    /// A replica that has lost its place fetches transactions again.
    #[inline(never)]
    fn warn_if_repeated(&mut self) {
        let Some(open) = self.grammar.current().filter(|_| self.is_wanted()) else { return };
        if let Some(gtid) = open.gtid().filter(|gtid| self.cursor.gtids().contains(gtid)) {
            let or_later = if gtid.flavor() == Flavor::MariaDb { " or a later number" } else { "" };
            let message = format!("the relay log has had {gtid}{or_later}, so these changes may be given twice");
            self.diagnostics.warn(open.error(ErrorKind::BadPosition, message));
        }
    }

    fn is_admitted(&mut self, role: Role) -> bool {
        let diagnostics = self.is_wanted().then_some(&mut self.diagnostics);
        self.filter.admits(role, &self.event, &self.grammar, diagnostics)
    }

    fn next_phase(&self) -> Phase {
        if self.bounds.is_stopped() { Phase::Ending } else { Phase::Reading }
    }

    /// Whether there is nothing more for now.
    #[inline(never)]
    fn without_event(&mut self, fetched: Result<Fetch>, has_files: bool) -> Result<bool> {
        match fetched {
            Ok(Fetch::Event | Fetch::Paused) => {}
            Ok(Fetch::Waiting | Fetch::CaughtUp) => {
                self.resumption.as_deref().map_or(Ok(()), Resumption::pause).map_err(|error| self.fail(error))?;
                self.filter.tell_mistakes(&mut self.diagnostics);
                return Ok(true);
            }
            Ok(Fetch::End) => self.phase = Phase::Ending,
            Err(error) => match error.kind() {
                ErrorKind::Skipped => self.reject(error),
                ErrorKind::Unfinished if has_files => self.diagnostics.warn(error),
                ErrorKind::Unfinished | ErrorKind::Truncated => {
                    (self.failure, self.phase) = (Some(error), Phase::Ending)
                }
                _ => return Err(self.fail(error)),
            },
        }
        Ok(false)
    }

    /// Takes the phase `Fault` or `Ending` further.
    #[cold]
    fn wind_up(&mut self, salvage: bool) -> Result<Option<Step>> {
        let spoils = |fault: &Error| salvage && Loss::Transaction.covers(fault.kind());
        let last_step = match self.phase {
            Phase::Fault if self.diagnostics.fault.as_ref().is_some_and(spoils) => {
                self.cursor.lose_track();
                self.grammar.skip(&mut self.diagnostics)
            }
            Phase::Ending if self.bounds.is_stopped() => self.grammar.commit_if_ended(&mut self.diagnostics),
            Phase::Ending => self.grammar.finish(&mut self.diagnostics),
            _ => None,
        };
        if self.overlap.as_ref().is_some_and(|overlap| overlap.is_repeating) && last_step.is_some() {
            return Ok(None);
        }
        if let Some(step) = last_step {
            self.move_cursor(step);
            self.cursor.see_ddl(&self.event);
            return Ok(Some(step));
        }
        let fault = self.diagnostics.fault.take();
        if self.phase == Phase::Ending {
            self.finish().map_err(|error| self.fail(error))?;
        } else {
            self.phase = self.next_phase();
        }
        match fault {
            None => Ok(None),
            Some(fault) if spoils(&fault) || salvage && Loss::Gap.covers(fault.kind()) => Err(fault.into_skipped()),
            Some(fault) if self.survives_faults => Err(fault),
            Some(fault) => Err(self.fail(fault)),
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.phase = Phase::Done;
        self.failure.take().map_or(Ok(()), Err)?;
        self.resumption.as_deref().map_or(Ok(()), Resumption::finish)?;
        if self.is_wanted() {
            self.warn_if_inside("stop", "it is left out of the committed changes");
        }
        let mut warnings = self.filter.final_warnings();
        warnings.extend(self.bounds.warnings(&self.cursor, self.is_resumed));
        // Between two checkpoints, a table may well be quiet.
        warnings.extend(self.filter.unmatched_names().filter(|_| !self.is_resumed));
        warnings.into_iter().for_each(|warning| self.diagnostics.warn(warning));
        self.bounds.finish()
    }

    fn warn_if_inside(&mut self, which: &str, consequence: &str) {
        if let Some(open) = self.grammar.current() {
            let message = format!("the {which} position is inside the transaction that starts here, so {consequence}");
            self.diagnostics.warn(open.error(ErrorKind::BadPosition, message));
        }
    }
}

/// What [`Split`](crate::Split) needs.
impl Scanner {
    /// Whether the next event can be taken as the first of a transaction, with nothing left over from those before.
    fn is_between_transactions(&self) -> bool {
        self.phase == Phase::Reading
            && self.grammar.awaits_gtid()
            && self.bounds.is_started()
            && !self.bounds.is_stopped()
            && self.resumption.is_none()
    }

    pub(crate) fn ranges(&self, reader: &mut Reader, size: u64) -> Option<Ranges> {
        self.is_between_transactions().then(|| reader.ranges(size, self.bounds.stop_offset()))?
    }

    /// `salvages` is whether this scanner gives up a transaction whose rows are damaged.
    pub(crate) fn fork(&self, salvages: bool) -> Self {
        let (diagnostics, filter, bounds) = (self.diagnostics.fork(), self.filter.fork(), self.bounds.fork());
        let parent_salvages = salvages || self.parent_salvages;
        Self { diagnostics, filter, bounds, parent_salvages, ..Self::new(false) }
    }

    pub(crate) fn join(&mut self, reader: &mut Reader, fork: &mut Self, fork_reader: &mut Reader) -> bool {
        let cursor = std::mem::take(&mut fork.cursor);
        let is_plain = fork.is_between_transactions() && cursor.has_passed_latest() && !fork.diagnostics.is_eventful;
        if !is_plain || !self.is_between_transactions() || reader.join(fork_reader).is_none() {
            // Its filter may have met what the parent never will.
            fork.diagnostics.is_eventful = true;
            return false;
        }
        self.grammar.join(&fork.grammar);
        self.filter.join(&fork.filter);
        self.bounds.join(&fork.bounds, &fork.event);
        self.cursor.join(cursor, &self.event.origin().file, &self.bounds);
        true
    }
}
