//! Every logged change, from events that the caller brings.

use super::{Change, ChangeQueue, Detail, Diagnostics, Grammar, Role, Step};
use crate::error::{Error, Result};
use crate::event::Event;

/// Turns events into [`Change`]s, in log order and in constant memory, doing no I/O.
///
/// It gives every logged row, even one that a later `Rollback` takes back. For committed changes alone, use
/// [`Reader::changes`](crate::Reader::changes) or a [`ChangeDecoder`](crate::ChangeDecoder).
#[derive(Debug, Default)]
pub struct Tracker {
    grammar: Grammar,
    queue: ChangeQueue,
    diagnostics: Diagnostics,
}

impl Tracker {
    /// A tracker that is between transactions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next event. Call [`next_change`](Self::next_change) until it gives `None` before the one after.
    ///
    /// When a stream starts again after a reconnection, the open transaction is given up with a warning.
    ///
    /// # Errors
    ///
    /// If changes may have been lost here: at an Incident, an unknown event that is not flagged ignorable, rows
    /// with no `Table_map`, or a transaction that stops short.
    pub fn push(&mut self, event: Event) -> Result<()> {
        self.diagnostics.pass_on(&event);
        loop {
            let step = self.grammar.step(&event, &mut self.diagnostics);
            self.queue(step, &event);
            if step.role != Role::Absent {
                return self.diagnostics.fault.take().map_or(Ok(()), Err);
            }
        }
    }

    /// The next change, or `None` if another event is needed.
    #[inline]
    pub fn next_change(&mut self) -> Option<Change> {
        self.queue.pop()
    }

    /// Says that events were lost here, as after [`Skipped`](crate::ErrorKind::Skipped). The open transaction, and
    /// any whose start was lost, ends in `Rollback`.
    pub fn skip(&mut self) {
        if let Some(step) = self.grammar.skip(&mut self.diagnostics) {
            self.queue(step, &Event::placeholder());
        }
    }

    /// Says that the input has ended, which can complete one more change.
    ///
    /// # Errors
    ///
    /// [`Truncated`](crate::ErrorKind::Truncated) if it ended inside a transaction. In a file with the in-use flag
    /// that is only a warning.
    pub fn finish(&mut self) -> Result<()> {
        if let Some(step) = self.grammar.finish(&mut self.diagnostics) {
            self.queue(step, &Event::placeholder());
        }
        self.diagnostics.fault.take().map_or(Ok(()), Err)
    }

    /// The warnings since the last call: those of the events, and of statement-logged DML.
    #[inline]
    pub fn take_warnings(&mut self) -> Vec<Error> {
        self.diagnostics.take_warnings()
    }

    fn queue(&mut self, step: Step, event: &Event) {
        if step.role == Role::Statement {
            self.diagnostics.check_statement(event, None);
        }
        self.queue.push(step, event, &self.grammar, Detail { other_events: false, late_xid: true });
    }
}
