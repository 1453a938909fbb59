//! Releasing changes once their transaction has committed.
//!
//! | Delivery | The next change |
//! |---|---|
//! | `Idle` | none: steps go into the buffer |
//! | `Begin` | the `Begin` of the transaction that has just committed |
//! | `Body` | the buffer's next event, or once it is empty the `Commit` |
//!
//! No step may be pushed during a delivery, which takes the first and the last event from the scanner.

use std::sync::Arc;

use super::buffer::{Held, TransactionBuffer};
use super::reread::LogPaths;
use super::xa::{Prepare, PreparedSet};
use crate::change::{Change, ChangeKind, Detail, End, HeldAs, Role, Stage, Step, Transaction};
use crate::error::{ErrorKind, Result};
use crate::event::Event;
use crate::limits::Limits;
use crate::scan::Scanner;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Delivery {
    Idle,
    /// Each has the step that committed.
    Begin(Step),
    Body(Step),
}

#[derive(Debug)]
pub(super) struct CommitQueue {
    buffer: TransactionBuffer,
    pub(super) prepared: PreparedSet,
    /// How often salvage has skipped something.
    pub(super) skips: u64,
    delivery: Delivery,
    /// That of the last delivery. It is used again once its changes are gone.
    transaction: Arc<Transaction>,
    /// The text of the rows that are being delivered, likewise.
    sql: Arc<Event>,
}

impl CommitQueue {
    pub(super) fn new(logs: LogPaths) -> Self {
        Self {
            buffer: TransactionBuffer::new(logs),
            prepared: PreparedSet::default(),
            skips: 0,
            delivery: Delivery::Idle,
            transaction: Arc::new(Transaction::around(&Event::placeholder())),
            sql: Arc::new(Event::placeholder()),
        }
    }

    #[inline]
    pub(super) fn is_delivering(&self) -> bool {
        !matches!(self.delivery, Delivery::Idle)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, step: Step, scanner: &mut Scanner, detail: Detail, limits: &Limits) -> Result<()> {
        // The rows of an XA transaction are wanted if its commit is.
        let is_kept = |scanner: &Scanner| scanner.is_wanted() || scanner.grammar.transaction().xa_id().is_some();
        match step.role {
            Role::Rows if is_kept(scanner) => self.buffer.push_rows(&scanner.event, None, limits)?,
            Role::RowsWithSql if is_kept(scanner) => {
                self.buffer.push_rows(&scanner.event, Some(scanner.grammar.sql()), limits)?;
            }
            Role::Statement if is_kept(scanner) => self.buffer.push_statement(&scanner.event, limits)?,
            Role::Savepoint | Role::RollbackTo => {
                let diagnostics = is_kept(scanner).then_some(&mut scanner.diagnostics);
                self.buffer.apply_savepoint(&scanner.event, limits, diagnostics)?;
            }
            Role::Sql => self.buffer.forget_sql(),
            _ => {}
        }
        if detail.other_events && step.is_other() && step.stage != Stage::Between && is_kept(scanner) {
            self.buffer.push_other(&scanner.event, step.role == Role::Begin, limits)?;
        }
        match step.end {
            None => Ok(()),
            Some(End::Commit) if scanner.is_wanted() && !scanner.grammar.transaction().completes_xa => {
                self.deliver(step, scanner)
            }
            Some(end) => self.end(end, step, scanner, limits),
        }
    }

    #[inline(never)]
    fn end(&mut self, end: End, step: Step, scanner: &mut Scanner, limits: &Limits) -> Result<()> {
        let (transaction, is_wanted) = (scanner.grammar.transaction(), scanner.is_wanted());
        let completed = transaction.xa_id().filter(|_| transaction.completes_xa);
        scanner.diagnostics.is_eventful |= end == End::Prepare || completed.is_some();
        match (end, completed) {
            (End::Prepare, _) => {
                let prepare = Prepare { is_wanted: is_wanted && self.buffer.len() > 0, skips: self.skips };
                self.prepared.add(transaction, prepare, &mut self.buffer, limits)?;
            }
            (End::Commit, Some(id)) => {
                self.buffer.clear();
                let prepare = self.prepared.take(id, is_wanted.then_some(&mut self.buffer), limits)?;
                if let Some((kind, doubt)) = self.doubt_about_commit(prepare, is_wanted) {
                    scanner.diagnostics.warn_at(&scanner.event, kind, format!("XA transaction {id} {doubt}"));
                }
                if is_wanted {
                    return self.deliver(step, scanner);
                }
            }
            (_, Some(id)) => _ = self.prepared.take(id, None, limits)?,
            (End::Rollback, None) if is_wanted => self.buffer.roll_back(&scanner.event, &mut scanner.diagnostics),
            (_, None) => {}
        }
        self.buffer.clear();
        Ok(())
    }

    fn doubt_about_commit(&self, prepare: Option<Prepare>, is_wanted: bool) -> Option<(ErrorKind, &'static str)> {
        use ErrorKind::{Ambiguous, InvalidArgument, PreparedXa};
        Some(match prepare {
            Some(prepare) if prepare.is_wanted && !is_wanted => {
                (InvalidArgument, "is left out, as its changes go with this commit, and only its prepare is selected")
            }
            _ if !is_wanted => return None,
            None if self.skips == 0 => (PreparedXa, "was prepared before the input starts, so its changes are missing"),
            None => {
                (PreparedXa, "was prepared before the input starts or in a skipped part, so its changes are missing")
            }
            Some(prepare) if prepare.skips < self.skips => (
                Ambiguous,
                "was prepared before a skipped part; if its id was used again there, these are not its changes",
            ),
            Some(_) => return None,
        })
    }

    #[inline(always)]
    fn deliver(&mut self, step: Step, scanner: &Scanner) -> Result<()> {
        let committed = scanner.grammar.transaction();
        match Arc::get_mut(&mut self.transaction) {
            Some(transaction) => transaction.overwrite(committed),
            None => self.transaction = Arc::new(committed.clone()),
        }
        self.buffer.seal()?;
        self.delivery = Delivery::Begin(step);
        Ok(())
    }

    /// Only during a delivery.
    #[inline(always)]
    pub(super) fn pop(&mut self, scanner: &mut Scanner) -> Result<Change> {
        let step = match self.delivery {
            Delivery::Begin(step) => {
                self.delivery = Delivery::Body(step);
                return Ok(Change::new(ChangeKind::Begin, scanner.grammar.first().clone(), &self.transaction));
            }
            Delivery::Body(step) => step,
            Delivery::Idle => Step::NOTHING,
        };
        while let Some(Held { mut event, held_as }) = self.buffer.pop()? {
            let (kind, sql) = match held_as {
                HeldAs::Sql => {
                    match Arc::get_mut(&mut self.sql) {
                        Some(sql) => *sql = event,
                        None => self.sql = Arc::new(event),
                    }
                    continue;
                }
                HeldAs::Rows | HeldAs::RowsWithSql if !scanner.filter.narrow(&mut event) => continue,
                HeldAs::Rows => (ChangeKind::Rows, None),
                HeldAs::RowsWithSql => (ChangeKind::Rows, Some(Arc::clone(&self.sql))),
                HeldAs::Statement => (ChangeKind::Statement, None),
                HeldAs::Other => (ChangeKind::Other, None),
            };
            return Ok(Change { kind, event, transaction: Arc::clone(&self.transaction), sql, is_given_up: false });
        }
        self.abandon();
        Ok(Change::new(ChangeKind::Commit, scanner.grammar.last(step, &scanner.event).clone(), &self.transaction))
    }

    /// Drops what is held or being delivered.
    #[inline]
    pub(super) fn abandon(&mut self) {
        self.delivery = Delivery::Idle;
        self.buffer.clear();
    }
}
