//! What one event does to its transaction.

use super::ChangeKind;

/// What the [`Grammar`](super::Grammar) makes of an event. A DDL statement can start, begin and end its transaction
/// in one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    /// Whether the event is its transaction's first.
    pub(crate) starts: bool,
    pub(crate) stage: Stage,
    pub(crate) role: Role,
    pub(crate) end: Option<End>,
}

impl Step {
    /// For an event that is passed over.
    pub(crate) const NOTHING: Self = Self { starts: false, stage: Stage::Between, role: Role::Unselected, end: None };

    /// Whether the event is neither a change nor the one that a `Begin` or an end is given with.
    #[inline]
    pub(crate) fn is_other(self) -> bool {
        matches!(self.role, Role::Other | Role::Begin | Role::Sql | Role::Landmark | Role::Fault)
            && !self.starts
            && self.end.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    /// The event is part of no transaction.
    Between,
    /// No event has shown yet whether the transaction is more than one statement.
    Announced,
    /// This event shows it, so the transaction's description is complete.
    Begins,
    Inside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// `BEGIN` or `XA START`.
    Begin,
    /// The text of the statement whose rows follow.
    Sql,
    Rows,
    /// Rows whose text is [`Grammar::sql`](super::Grammar::sql).
    RowsWithSql,
    Other,
    Statement,
    Savepoint,
    RollbackTo,
    /// It tells where in the log this is: the top of a file, or its end.
    Landmark,
    /// It cannot be understood, or says that changes are missing.
    Fault,
    /// The transaction ends before the event, which has not been taken and must be shown again.
    Absent,
    /// Left out by the selection. The grammar never gives this.
    Unselected,
}

impl Role {
    /// The change that the event is, if it is one.
    #[inline]
    pub(crate) fn kind(self) -> Option<ChangeKind> {
        match self {
            Self::Rows | Self::RowsWithSql => Some(ChangeKind::Rows),
            Self::Statement => Some(ChangeKind::Statement),
            Self::Savepoint => Some(ChangeKind::Savepoint),
            Self::RollbackTo => Some(ChangeKind::RollbackToSavepoint),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Commit,
    Prepare,
    /// The log says so.
    Rollback,
    /// The log breaks off or is damaged, so the outcome is not known.
    GivenUp,
}
