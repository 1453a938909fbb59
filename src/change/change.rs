//! One step of a transaction.

use std::sync::Arc;

use super::Transaction;
use crate::error::Result;
use crate::event::{Body, Event, Query, Rows};
use crate::schema::SchemaChange;

/// What a [`Change`] is. A transaction is `Begin`, any steps, and then one of the last three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChangeKind {
    /// The transaction starts.
    Begin,
    /// Rows of one table change.
    Rows,
    /// DDL, or DML that was logged as its text.
    Statement,
    /// `SAVEPOINT`. Never among committed changes.
    Savepoint,
    /// `ROLLBACK TO`: what followed that savepoint is taken back. Never among committed changes.
    RollbackToSavepoint,
    /// Any other event, such as a `Table_map`. Only with [`Changes::with_other_events`](crate::Changes::with_other_events).
    Other,
    /// The transaction commits.
    Commit,
    /// `XA PREPARE`: a later transaction with the same XA id gives the outcome. Never among committed changes.
    Prepare,
    /// The transaction is taken back, or is [given up](Change::is_given_up) unfinished. Never among committed changes.
    Rollback,
}

/// One step of a transaction. Like an [`Event`], it is cheap to clone and can be sent to another thread.
///
/// It keeps the whole buffer that it was read into alive, which for a file is 128 KiB or more. So 200 small changes
/// from all over a log can hold over 20 MB. To keep rows for long, use
/// [`RowChange::into_owned`](crate::RowChange::into_owned).
#[derive(Clone, Debug)]
pub struct Change {
    pub(crate) kind: ChangeKind,
    pub(crate) event: Event,
    pub(crate) transaction: Arc<Transaction>,
    /// The `Rows_query` of rows.
    pub(crate) sql: Option<Arc<Event>>,
    pub(crate) is_given_up: bool,
}

impl Change {
    #[inline]
    pub(crate) fn new(kind: ChangeKind, event: Event, transaction: &Arc<Transaction>) -> Self {
        Self { kind, event, transaction: Arc::clone(transaction), sql: None, is_given_up: false }
    }

    /// What kind of step this is.
    #[inline]
    pub fn kind(&self) -> ChangeKind {
        self.kind
    }

    /// The event, which has the position. For `Begin` it is the transaction's first, and for its end its last.
    #[inline]
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// The transaction, which has the GTID and the commit time.
    #[inline]
    pub fn transaction(&self) -> &Transaction {
        &self.transaction
    }

    /// The rows, if this is [`ChangeKind::Rows`].
    ///
    /// # Errors
    ///
    /// If the event does not follow its layout.
    #[inline]
    pub fn rows(&self) -> Result<Option<Rows<'_>>> {
        if self.kind != ChangeKind::Rows {
            return Ok(None);
        }
        Rows::parse(&self.event).map(Some).map_err(|error| self.event.pinpoint(error))
    }

    /// The statement, if this is one, a savepoint or a rollback to one.
    ///
    /// # Errors
    ///
    /// If the event does not follow its layout.
    #[inline]
    pub fn query(&self) -> Result<Option<Query<'_>>> {
        if !matches!(self.kind, ChangeKind::Statement | ChangeKind::Savepoint | ChangeKind::RollbackToSavepoint) {
            return Ok(None);
        }
        self.event.query()
    }

    /// What a statement did to databases and tables. Empty for its `Begin` and `Commit`, which can have the same event.
    #[inline]
    pub fn schema_changes(&self) -> &[SchemaChange] {
        if self.kind == ChangeKind::Statement { self.event.schema_changes() } else { &[] }
    }

    /// Whether this is a `Rollback` that the log does not hold: the transaction breaks off or is damaged, so its
    /// outcome is not known.
    #[inline]
    pub fn is_given_up(&self) -> bool {
        self.is_given_up
    }

    /// The statement, if this is [`ChangeKind::Statement`].
    #[inline]
    pub(crate) fn statement(&self) -> Result<Option<Query<'_>>> {
        if self.kind == ChangeKind::Statement { self.query() } else { Ok(None) }
    }

    /// A statement's text, or the text behind rows if the server logged it, in the client's character set.
    pub fn sql(&self) -> Option<&[u8]> {
        match self.sql.as_deref().map(Event::body) {
            Some(Ok(Body::RowsQuery(query))) => Some(query.sql()),
            _ => self.query().ok()?.map(|query| query.sql()),
        }
    }
}
