//! The XA transactions whose `XA PREPARE` the script has passed, and not yet their outcome.

use std::collections::BTreeMap;

use crate::error::{Error, ErrorKind, Result};

const MAX_PREPARED: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Branch {
    Prepared,
    /// MariaDB fails at the outcome of one that has no change, so the script has rolled it back instead.
    Dropped,
}

#[derive(Debug, Default)]
pub(super) struct Branches(BTreeMap<String, Branch>);

impl Branches {
    pub(super) fn add(&mut self, id: String, branch: Branch) -> Result<()> {
        if self.0.len() >= MAX_PREPARED {
            return Err(Error::new(ErrorKind::Unsupported, "too many XA transactions are prepared at once"));
        }
        self.0.insert(id, branch);
        Ok(())
    }

    pub(super) fn take(&mut self, id: &[u8]) -> Option<Branch> {
        self.0.remove(&*String::from_utf8_lossy(id))
    }

    pub(super) fn warning(&self) -> Option<Error> {
        let mut ids = self.0.iter().filter(|(_, branch)| **branch == Branch::Prepared);
        let ((first, _), count) = (ids.next()?, ids.count() + 1);
        let message = format!("the script leaves {count} XA transactions prepared and holding locks, such as {first}");
        Some(Error::new(ErrorKind::PreparedXa, message))
    }
}
