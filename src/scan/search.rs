//! Recognising the transaction that a time, a GTID or a position names.

use std::fmt::Write;

use super::Scanner;
use super::position_watch::{PositionWatch, Side};
use crate::change::{End, Role, Stage, Step, Target, Transaction, incident_error};
use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Body, Event};
use crate::position::GtidSet;
use crate::select::Selection;

/// A test of a scanner's steps.
#[derive(Debug)]
pub(crate) struct Search {
    target: Target,
    /// Only if the target goes by a position.
    watch: Option<PositionWatch>,
    is_past_position: bool,
    /// The GTIDs before the input, once its top has been read.
    earlier: Option<GtidSet>,
    /// The first and the last transaction that have gone by.
    first: Option<Transaction>,
    last: Option<Transaction>,
}

impl Search {
    /// Makes `scanner` select no transaction, which spares holding any. It then passes over each Incident, too.
    pub(crate) fn new(target: Target, scanner: &mut Scanner) -> Self {
        scanner.select(Selection::new().include_gtids(GtidSet::new()));
        scanner.keep_checkpoints();
        // `not_found` says what the input spans, so the scanner need not gather that too.
        scanner.filter.seen.span.any_selected = true;
        let watch = target.position().cloned().map(PositionWatch::new);
        Self { target, watch, is_past_position: false, earlier: None, first: None, last: None }
    }

    /// Whether the scanner's transaction is the target. Every step must be shown to this in turn.
    pub(crate) fn is_found(&mut self, step: Step, scanner: &Scanner) -> Result<bool> {
        let (event, transaction) = (&scanner.event, scanner.grammar.transaction());
        if step.role != Role::Absent {
            self.watch_position(event)?;
            self.watch_top(event)?;
            self.watch_incident(event, (step.stage != Stage::Between).then_some(transaction))?;
        }
        let begins = step.stage == Stage::Begins;
        let ends_here = step.role != Role::Absent && step.end.is_some_and(|end| end != End::GivenUp);
        let is_it = match (&self.target, self.target.sent()) {
            (Target::Time(time), _) => begins && transaction.commit_time() >= *time,
            (Target::Gtid(gtid), _) => begins && transaction.gtid() == Some(*gtid),
            (_, Some(sent)) => begins && transaction.gtid().is_some_and(|gtid| !sent.contains(&gtid)),
            // From a transaction's last event, Canal sends nothing of it.
            _ => {
                self.is_past_position && (begins || step.role.kind().is_some() || ends_here && !self.target.is_cursor())
            }
        };
        if !is_it && step.end.is_some() && step.stage != Stage::Announced {
            self.first.get_or_insert_with(|| transaction.clone());
            self.last.get_or_insert_with(|| transaction.clone()).overwrite(transaction);
        }
        // A fault comes with the next scan.
        Ok(is_it && scanner.diagnostics.fault.is_none())
    }

    /// To restart after lost changes is fine. To step over them unawares is not.
    fn watch_incident(&self, event: &Event, transaction: Option<&Transaction>) -> Result<()> {
        if event.event_type() != EventType::INCIDENT {
            return Ok(());
        }
        let is_reached = match &self.target {
            Target::Time(time) => event.header().time().seconds() >= time.seconds(),
            target => {
                self.is_past_position || target.is_among(&transaction.and_then(Transaction::gtid).into_iter().collect())
            }
        };
        match event.body() {
            Ok(Body::Incident(incident)) if is_reached => Err(incident_error(event, &incident)),
            _ => Ok(()),
        }
    }

    fn watch_position(&mut self, event: &Event) -> Result<()> {
        let Some(watch) = self.watch.as_mut().filter(|_| !self.is_past_position) else { return Ok(()) };
        match watch.see(event) {
            Side::Inside if self.target.is_cursor() && event.event_type() != EventType::TRANSACTION_PAYLOAD => {
                let message =
                    format!("the cursor at {} is inside this event; is it from another server?", watch.target());
                return Err(event.pinpoint(Error::new(ErrorKind::BadPosition, message)));
            }
            Side::Inside | Side::Passed => self.is_past_position = true,
            Side::Missed if watch.read_to().is_some() => return Err(self.not_found()),
            // Reading on lets the error say what the input does hold.
            Side::Before | Side::Missed => {}
        }
        Ok(())
    }

    fn watch_top(&mut self, event: &Event) -> Result<()> {
        if self.earlier.is_none()
            && let Some(Ok(top)) = event.top_set()
            && self.target.is_among(self.earlier.insert(top))
            // MariaDB gives only each domain's last number, and numbers can be set out of order.
            && (self.target.sent().is_some() || event.event_type() == EventType::PREVIOUS_GTIDS)
        {
            return Err(self.not_found());
        }
        Ok(())
    }

    /// Whether the target is whichever transaction comes after the input, which has reached `gtids`.
    pub(crate) fn is_at_end(&self, gtids: &GtidSet) -> bool {
        match &self.watch {
            Some(watch) => watch.is_reached(),
            None => self.target.sent().is_some_and(|sent| sent.is_subset(gtids)),
        }
    }

    /// Why nothing was found.
    pub(crate) fn not_found(&self) -> Error {
        let earlier = self.earlier.as_ref().filter(|earlier| self.target.is_among(earlier));
        let mut message = match (&self.target, self.target.position(), earlier) {
            (Target::Gtid(gtid), _, Some(earlier)) => {
                format!("{gtid} is in an earlier file than those given, which come after {}", one_line(earlier))
            }
            (_, _, Some(earlier)) => {
                format!("Canal needs an earlier file than those given, which come after {}", one_line(earlier))
            }
            (Target::Gtid(gtid), ..) => format!("no transaction has the GTID {gtid}"),
            (Target::Time(time), ..) => format!("no transaction commits at or after {time:#}"),
            (_, Some(position), _) => match self.watch.as_ref().and_then(PositionWatch::read_to) {
                None => format!("{} is not among the inputs", position.file()),
                Some(end) if end < position.offset() => format!("{position} is past the end of its file, at {end}"),
                Some(_) => format!("no transaction follows {position}"),
            },
            _ => "no transaction has a GTID that the cursor lacks".to_owned(),
        };
        if let Some((first, last)) = self.first.as_ref().zip(self.last.as_ref()) {
            let _ = write!(message, "; the transactions read run from {} to {}", describe(first), describe(last));
        } else if earlier.is_none() {
            message.push_str("; no whole transaction was read");
        }
        Error::new(ErrorKind::BadPosition, message)
    }
}

fn one_line(gtids: &GtidSet) -> String {
    gtids.to_string().replace('\n', "")
}

fn describe(transaction: &Transaction) -> String {
    let gtid = transaction.gtid().map(|gtid| format!(", {gtid}")).unwrap_or_default();
    let (file, time) = (transaction.file().unwrap_or("-"), transaction.commit_time());
    format!("{file}:{} ({time:#}{gtid})", transaction.offset())
}
