//! The savepoints of the open transaction.

use std::collections::BTreeMap;

use crate::change::Control;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;

/// How much of a transaction is held, at some moment.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    /// The size that the events have in a spill, wherever they are now.
    pub(super) len: u64,
    /// The rows events and statements among them.
    pub(super) changes: u64,
    /// The statements that are DML.
    pub(super) dml: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Savepoint {
    pub(super) mark: Mark,
    /// Whether its name was set before, with changes in between. A trigger or a stored function has savepoints of
    /// its own, and the log does not show whose a name is.
    pub(super) is_ambiguous: bool,
}

#[derive(Debug, Default)]
pub(super) struct Savepoints {
    by_name: BTreeMap<Vec<u8>, Savepoint>,
    /// After `BEGIN`, where that is held: no rollback to a savepoint goes back further.
    pub(super) begin: Mark,
}

impl Savepoints {
    pub(super) fn set(&mut self, name: &[u8], mark: Mark, limits: &Limits) -> Result<()> {
        if self.by_name.len() >= limits.savepoints {
            return Err(Error::limit("the number of savepoints in the transaction", "savepoints", limits.savepoints));
        }
        let savepoint =
            self.by_name.entry(Control::savepoint_key(name)).or_insert(Savepoint { mark, is_ambiguous: false });
        *savepoint = Savepoint { mark, is_ambiguous: savepoint.is_ambiguous || savepoint.mark.changes != mark.changes };
        Ok(())
    }

    pub(super) fn find(&self, name: &[u8]) -> Result<Savepoint> {
        match self.by_name.get(&Control::savepoint_key(name)) {
            Some(savepoint) => Ok(*savepoint),
            // A savepoint set before the transaction's first change is not logged. If no other was set, that one is meant.
            None if self.by_name.is_empty() => Ok(Savepoint { mark: self.begin, is_ambiguous: false }),
            None => Err(Error::new(ErrorKind::Malformed, "the savepoint to roll back to is not in the log")),
        }
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.begin = Mark::default();
        if !self.by_name.is_empty() {
            self.by_name.clear();
        }
    }
}
