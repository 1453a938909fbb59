//! Turning steps into changes in log order.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Change, ChangeKind, End, Grammar, Role, Stage, Step, Transaction};
use crate::event::Event;

/// A statement with no `BEGIN` has a few `Table_map` or `User var` events before it.
const MAX_EARLY_OTHERS: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct ChangeQueue {
    changes: VecDeque<Change>,
    /// The transaction whose `Begin` has been queued, until its end.
    transaction: Option<Arc<Transaction>>,
    /// The other events that wait for that `Begin`.
    early_others: Vec<Event>,
    /// The text of the current statement, once its rows have needed it.
    sql: Option<Arc<Event>>,
}

/// What a [`ChangeQueue`] gives besides the changes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Detail {
    /// The events that are no change.
    pub(crate) other_events: bool,
    /// The `xid`, to changes that were given before it was read. What they say then depends on when they are asked.
    pub(crate) late_xid: bool,
}

impl ChangeQueue {
    /// Takes a step. The steps of a transaction can be left out up to any point.
    pub(crate) fn push(&mut self, step: Step, event: &Event, grammar: &Grammar, detail: Detail) {
        let is_other = detail.other_events && step.is_other();
        match step.stage {
            Stage::Announced if is_other && self.early_others.len() < MAX_EARLY_OTHERS => {
                self.early_others.push(event.clone());
            }
            Stage::Between | Stage::Announced => {}
            Stage::Begins | Stage::Inside => {
                let transaction = self.transaction.take().unwrap_or_else(|| self.begin(grammar));
                if let Some(kind) = step.role.kind().or(is_other.then_some(ChangeKind::Other)) {
                    let sql = (step.role == Role::RowsWithSql)
                        .then(|| Arc::clone(self.sql.get_or_insert_with(|| Arc::new(grammar.sql().clone()))));
                    self.changes.push_back(Change { sql, ..Change::new(kind, event.clone(), &transaction) });
                }
                match step.end {
                    Some(end) => self.end(end, grammar.last(step, event), transaction, grammar, detail),
                    None => self.transaction = Some(transaction),
                }
            }
        }
        if step.role == Role::Sql || step.end.is_some() {
            self.sql = None;
        }
        if step.end.is_some() {
            self.early_others.clear();
        }
        if detail.other_events {
            self.push_stray(step, event);
        }
    }

    /// Queues the event if it is part of no transaction. It gets one of its own, which never begins.
    pub(crate) fn push_stray(&mut self, step: Step, event: &Event) {
        let is_stray = match step.end {
            Some(end) => end == End::GivenUp && matches!(step.role, Role::Other | Role::Fault),
            None => step.stage == Stage::Between && step.is_other(),
        };
        if is_stray {
            let transaction = Arc::new(Transaction::around(event));
            self.changes.push_back(Change::new(ChangeKind::Other, event.clone(), &transaction));
        }
    }

    fn begin(&mut self, grammar: &Grammar) -> Arc<Transaction> {
        let transaction = Arc::new(grammar.transaction().without_xid());
        self.changes.push_back(Change::new(ChangeKind::Begin, grammar.first().clone(), &transaction));
        let others = self.early_others.drain(..).map(|other| Change::new(ChangeKind::Other, other, &transaction));
        self.changes.extend(others);
        transaction
    }

    fn end(&mut self, end: End, last: &Event, mut transaction: Arc<Transaction>, grammar: &Grammar, detail: Detail) {
        match grammar.transaction().xid() {
            Some(xid) if detail.late_xid => transaction.share_xid(xid),
            None if end != End::Prepare => {}
            _ => transaction = Arc::new(grammar.transaction().clone()),
        }
        let kind = match end {
            End::Commit => ChangeKind::Commit,
            End::Prepare => ChangeKind::Prepare,
            End::Rollback | End::GivenUp => ChangeKind::Rollback,
        };
        let is_given_up = end == End::GivenUp;
        self.changes.push_back(Change { is_given_up, ..Change::new(kind, last.clone(), &transaction) });
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<Change> {
        self.changes.pop_front()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }
}
