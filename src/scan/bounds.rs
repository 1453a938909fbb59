//! The stretch of the log that a selection covers: by position, time, GTID and server.

use super::cursor::Cursor;
use super::position_watch::{PositionWatch, Side};
use crate::change::Transaction;
use crate::codes::{EventType, Flavor};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Event;
use crate::position::{Gtid, GtidSet};
use crate::select::{Selection, Span};
use crate::value::Timestamp;

#[derive(Debug, Default)]
pub(super) struct Bounds {
    /// `None` once it has been reached.
    start: Option<PositionWatch>,
    stop: Option<PositionWatch>,
    start_time: Option<Timestamp>,
    stop_time: Option<Timestamp>,
    include_gtids: Option<GtidSet>,
    exclude_gtids: Option<GtidSet>,
    server_ids: Vec<u32>,
    /// Whether any of those five is given.
    has_rules: bool,
    /// Whether the input has no end of its own, so that the stop time has to end it.
    pub(super) is_endless: bool,
    /// Whether a later run goes on from here, so that the first transaction past the stop time has to end this one.
    pub(super) keeps_checkpoints: bool,
    /// Whether a rule leaves out the current transaction, or the current event between two.
    is_left_out: bool,
    /// Whether it is not left out, and the start has been reached.
    is_wanted: bool,
    has_passed_stop_time: bool,
    /// Whether a file after the stop position's came before that position did.
    has_missed_stop: bool,
    is_stopped: bool,
}

impl Bounds {
    pub(super) fn select(&mut self, selection: &Selection) {
        self.start = selection.start_position.clone().map(PositionWatch::new);
        self.stop = selection.stop_position.clone().map(PositionWatch::new);
        (self.start_time, self.stop_time) = (selection.start_time, selection.stop_time);
        (self.include_gtids, self.exclude_gtids) = (selection.include_gtids.clone(), selection.exclude_gtids.clone());
        self.server_ids.clone_from(&selection.server_ids);
        self.has_rules = self.start_time.or(self.stop_time).is_some()
            || self.include_gtids.is_some()
            || self.exclude_gtids.is_some()
            || !self.server_ids.is_empty();
    }

    /// Without the positions: a fork is given only ranges between them.
    pub(super) fn fork(&self) -> Self {
        let (include_gtids, exclude_gtids) = (self.include_gtids.clone(), self.exclude_gtids.clone());
        let server_ids = self.server_ids.clone();
        Self { start: None, stop: None, include_gtids, exclude_gtids, server_ids, has_passed_stop_time: false, ..*self }
    }

    /// `last` is the fork's last event.
    pub(super) fn join(&mut self, fork: &Self, last: &Event) {
        self.has_passed_stop_time |= fork.has_passed_stop_time;
        self.stop.iter_mut().for_each(|stop| _ = stop.see(last));
    }

    /// The stop position, if it is in the current file.
    pub(super) fn stop_offset(&self) -> u64 {
        self.stop.as_ref().filter(|stop| stop.read_to().is_some()).map_or(u64::MAX, |stop| stop.target().offset())
    }

    pub(super) fn forget_start(&mut self) {
        self.start = None;
    }

    /// Whether [`enter`](Self::enter) and [`leave`](Self::leave) have to see each event.
    pub(super) fn has_position_ahead(&self) -> bool {
        self.start.is_some() || self.stop.is_some()
    }

    /// Whether a transaction can end the reading.
    pub(super) fn has_stop_time(&self) -> bool {
        self.stop_time.is_some()
    }

    #[inline]
    pub(super) fn is_started(&self) -> bool {
        self.start.is_none()
    }

    #[inline]
    pub(super) fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Whether the stop time has left out a transaction.
    #[inline]
    pub(super) fn has_passed_stop_time(&self) -> bool {
        self.has_passed_stop_time
    }

    /// Whether the current event is in the selected stretch.
    #[inline]
    pub(super) fn is_wanted(&self) -> bool {
        self.is_wanted
    }

    /// Moves to the start of `event`, and says whether it is the first from the start position on.
    pub(super) fn enter(&mut self, event: &Event, open: Option<&Transaction>) -> Result<bool> {
        let starts = match self.start.as_mut().map(|start| (start.see(event), &*start)) {
            None | Some((Side::Before, _)) => false,
            Some((Side::Passed, _)) => true,
            Some((Side::Inside, start)) => return Err(inside(start, event, open)),
            Some((Side::Missed, start)) => return Err(not_found(start)),
        };
        if starts {
            (self.start, self.is_wanted) = (None, !self.is_left_out);
        }
        let side = self.stop.as_mut().map(|stop| stop.see(event));
        self.has_missed_stop = side == Some(Side::Missed);
        self.is_stopped |= matches!(side, Some(Side::Passed | Side::Missed));
        Ok(starts)
    }

    /// Moves past an event that leaves no transaction open. Waiting for the one after the stop could take for ever.
    pub(super) fn leave(&mut self) {
        self.is_stopped |= self.stop.as_ref().is_some_and(PositionWatch::is_reached);
    }

    /// Decides on a transaction that starts.
    #[inline(always)]
    pub(super) fn judge(&mut self, transaction: &Transaction, span: &mut Span) {
        self.is_left_out = self.has_rules && !self.passes_rules(transaction, span);
        self.is_wanted = !self.is_left_out && self.is_started();
    }

    #[inline(never)]
    fn passes_rules(&mut self, transaction: &Transaction, span: &mut Span) -> bool {
        let is_in = |gtids: &GtidSet| transaction.gtid().is_some_and(|gtid| gtids.contains(&gtid));
        let has_gtid = self.include_gtids.as_ref().is_none_or(is_in) && !self.exclude_gtids.as_ref().is_some_and(is_in);
        let has_time =
            self.start_time.or(self.stop_time).is_none() || self.wants_commit_time(transaction.commit_time());
        let has_server = self.server_ids.is_empty() || self.server_ids.contains(&transaction.server_id());
        let passes = has_time && has_gtid && has_server;
        if self.is_started() {
            span.any_selected |= passes;
            span.add(transaction, transaction.commit_time());
        }
        passes
    }

    fn wants_commit_time(&mut self, time: Timestamp) -> bool {
        if self.is_late(time) && self.is_started() {
            self.has_passed_stop_time = true;
            self.is_stopped |= self.keeps_checkpoints;
        }
        self.wants_time(time)
    }

    /// Decides on an event that is part of no transaction. `passed` has the transactions before it.
    pub(super) fn judge_stray(&mut self, event: &Event, passed: &GtidSet) {
        // An Incident stands for changes that have no GTID, so it counts between two that are selected.
        let is_among = |gtids: &GtidSet| event.event_type() == EventType::INCIDENT && self.is_amid(gtids, passed);
        self.is_left_out = !self.is_started()
            || !self.include_gtids.as_ref().is_none_or(is_among)
            || !self.wants_time(event.header().time());
        self.is_wanted = !self.is_left_out;
    }

    /// Whether some run of the included GTIDs has started, and not ended.
    #[cold]
    fn is_amid(&self, included: &GtidSet, passed: &GtidSet) -> bool {
        // A MariaDB run starts where the excluded part of its domain ends.
        let has_started = |last: &Gtid| {
            let mut excluded = self.exclude_gtids.iter().flat_map(GtidSet::intervals);
            excluded.all(|run| !run.end().is_of_source(last) || passed.contains(run.end()))
        };
        let is_open = |last: &Gtid| last.flavor() != Flavor::MySql && has_started(last) && !passed.contains(last);
        included.goes_on_after(&included.intersection(passed)) || included.intervals().any(|run| is_open(run.end()))
    }

    #[inline]
    fn is_late(&self, time: Timestamp) -> bool {
        self.stop_time.is_some_and(|stop| time >= stop)
    }

    #[inline]
    fn wants_time(&mut self, time: Timestamp) -> bool {
        if self.is_late(time) {
            self.is_stopped |= self.is_endless && self.is_started();
            return false;
        }
        self.start_time.is_none_or(|start| time >= start)
    }

    /// What shows, once reading has ended, that the stop position or the GTIDs may be meant for another input.
    /// After a checkpoint, an earlier run may have read what this one has not seen.
    pub(super) fn warnings(&self, cursor: &Cursor, is_resumed: bool) -> Vec<Error> {
        let (include, exclude) = (self.include_gtids.as_ref(), self.exclude_gtids.as_ref());
        let mut warnings =
            if is_resumed { Vec::new() } else { cursor.reach().warnings(include, exclude, !self.is_stopped) };
        let Some(stop) = self.stop.as_ref().filter(|stop| !is_resumed || stop.read_to().is_some()) else {
            return warnings;
        };
        if !stop.is_reached() && (self.has_missed_stop || !self.is_stopped) {
            let cause = not_found(stop);
            let message = format!("the stop is not reached: {}", cause.message());
            warnings.push(cause.reworded(ErrorKind::BadPosition, message));
        } else if let Some(start) = self.start.as_ref().filter(|_| stop.is_reached()) {
            let (start, stop) = (start.target(), stop.target());
            let message = format!("nothing is selected, since the start, {start}, is not before the stop, {stop}");
            warnings.push(Error::new(ErrorKind::BadPosition, message));
        }
        warnings
    }

    /// Says that the input has ended, which it must not have done before the start position.
    pub(super) fn finish(&self) -> Result<()> {
        let missed = self.start.as_ref().filter(|start| !start.is_reached() && !self.is_stopped);
        missed.map_or(Ok(()), |start| Err(not_found(start)))
    }
}

fn inside(start: &PositionWatch, event: &Event, open: Option<&Transaction>) -> Error {
    let safe = match open {
        Some(open) if open.file() != event.file() => format!("{}:{}", open.file().unwrap_or_default(), open.offset()),
        _ => open.map_or(event.offset(), Transaction::offset).to_string(),
    };
    let position = start.target().offset();
    let message = format!("position {position} is inside this event; its transaction starts at {safe}");
    event.pinpoint(Error::new(ErrorKind::BadPosition, message))
}

fn not_found(start: &PositionWatch) -> Error {
    let target = start.target();
    let message = match start.read_to() {
        Some(end) => format!("position {} is past the end of the file, which is at {end}", target.offset()),
        None => format!("the file of position {target} is not in the input"),
    };
    Error::new(ErrorKind::BadPosition, message).in_file(Some(target.file()).filter(|file| !file.is_empty()))
}
