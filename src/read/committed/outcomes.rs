//! Releasing changes once their transaction has committed.

use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::sync::Arc;

use super::hold::{Held, Hold, Replay};
use super::places::LogPaths;
use crate::change::{Change, ChangeKind, PreparedXa, Transaction, Warnings};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::options::Options;
use crate::shared_map::SharedMap;

#[derive(Debug)]
enum Ready {
    One(Change),
    Many(Replay),
}

#[derive(Debug)]
struct Prepared {
    hold: Hold,
    position: (Option<String>, u64),
    /// Made for the first checkpoint that needs it.
    saved: Option<Arc<PreparedXa>>,
}

#[derive(Debug, Default)]
pub(super) struct Outcomes {
    /// Whether to pass every change on at once.
    pub(super) uncommitted: bool,
    pub(super) logs: LogPaths,
    /// Kept back until it is known that the transaction is wanted.
    begin: Option<Change>,
    open: Hold,
    prepared: BTreeMap<String, Prepared>,
    ready: VecDeque<Ready>,
}

/// A change whose transaction gains no `xid` later, so that it says the same however far reading has run ahead.
fn frozen(change: Change) -> Change {
    Change { transaction: Arc::new(Transaction::clone(&change.transaction)), ..change }
}

impl Outcomes {
    /// `wanted` is whether the change is in the selected part of the log.
    #[inline]
    pub(super) fn push(
        &mut self,
        change: Change,
        wanted: bool,
        limits: &Limits,
        warnings: &mut Warnings,
    ) -> Result<()> {
        match change.kind {
            ChangeKind::Begin => self.begin = Some(change),
            // Between transactions there is nothing to wait for.
            ChangeKind::Other if change.is_between_transactions() => {
                self.ready.extend(wanted.then(|| Ready::One(change)))
            }
            _ if self.uncommitted => {
                if wanted {
                    self.ready.extend(self.begin.take().into_iter().chain([change]).map(frozen).map(Ready::One));
                }
            }
            // The rows of an XA transaction are wanted if its commit is.
            ChangeKind::Rows | ChangeKind::Statement | ChangeKind::Other
                if wanted || change.transaction.xa_id().is_some() =>
            {
                self.open.push(change, limits)?;
                self.open.try_places(&self.logs, limits);
            }
            ChangeKind::Rows | ChangeKind::Statement | ChangeKind::Other => {}
            ChangeKind::Savepoint | ChangeKind::RollbackToSavepoint => self.open.apply_savepoint(&change, limits)?,
            ChangeKind::Prepare => self.prepare(&change, limits).map_err(|error| change.event.pinpoint(error))?,
            ChangeKind::Commit | ChangeKind::Rollback => self.end(change, wanted, warnings)?,
        }
        Ok(())
    }

    #[inline]
    fn end(&mut self, end: Change, wanted: bool, warnings: &mut Warnings) -> Result<()> {
        let (begin, mut hold) = (self.begin.take(), mem::take(&mut self.open));
        let delivers = wanted && end.kind == ChangeKind::Commit;
        if let Some(id) = end.transaction.xa_id().filter(|_| end.transaction.completes_xa) {
            match self.prepared.remove(id) {
                Some(prepared) => hold = prepared.hold,
                None if delivers => {
                    let message =
                        format!("XA transaction {id} was prepared before the input starts, so its changes are missing");
                    warnings.add(end.event.pinpoint(Error::new(ErrorKind::PreparedXa, message)));
                }
                None => {}
            }
        }
        if delivers {
            let replay = hold.replay(Arc::clone(&end.transaction)).map_err(|error| end.event.pinpoint(error))?;
            self.ready.extend(begin.map(Ready::One));
            self.ready.push_back(Ready::Many(replay));
            self.ready.push_back(Ready::One(end));
        }
        Ok(())
    }

    fn prepare(&mut self, change: &Change, limits: &Limits) -> Result<()> {
        if self.prepared.len() >= limits.prepared_xa {
            return Err(Error::limit("the number of prepared XA transactions", "prepared_xa", limits.prepared_xa));
        }
        let (transaction, mut hold) = (&change.transaction, mem::take(&mut self.open));
        hold.compact(limits)?;
        self.begin = None;
        let id =
            transaction.xa_id().ok_or_else(|| Error::new(ErrorKind::Malformed, "the transaction has no XA START"))?;
        let position = (transaction.file().map(Into::into), transaction.offset());
        self.prepared.insert(id.to_owned(), Prepared { hold, position, saved: None });
        Ok(())
    }

    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<Change>> {
        loop {
            if let Some(Ready::Many(replay)) = self.ready.front_mut()
                && let Some(change) = replay.next()?
            {
                return Ok(Some(change));
            }
            match self.ready.pop_front() {
                Some(Ready::One(change)) => return Ok(Some(change)),
                Some(Ready::Many(_)) => {}
                None => return Ok(None),
            }
        }
    }

    #[inline]
    pub(super) fn is_drained(&self) -> bool {
        self.ready.is_empty()
    }

    pub(super) fn warn_of_prepared(&self, warnings: &mut Warnings) {
        for (id, Prepared { position: (file, offset), .. }) in &self.prepared {
            let message = format!("XA transaction {id} is still prepared, so its changes are held back");
            warnings.add(Error::new(ErrorKind::PreparedXa, message).in_file(file.as_deref()).at(*offset));
        }
    }

    pub(super) fn save_prepared(&mut self) -> Result<SharedMap<String, Arc<PreparedXa>>> {
        let save = |(id, Prepared { hold, position, saved }): (&String, &mut Prepared)| match saved {
            Some(saved) => Ok(Arc::clone(saved)),
            None => {
                let xa = PreparedXa { id: id.clone(), position: position.clone(), events: hold.save()? };
                Ok(Arc::clone(saved.insert(Arc::new(xa))))
            }
        };
        self.prepared.iter_mut().map(save).map(|xa| xa.map(|xa| (xa.id.clone(), xa))).collect()
    }

    pub(super) fn restore_prepared(
        &mut self,
        saved: &SharedMap<String, Arc<PreparedXa>>,
        mut options: Options,
    ) -> Result<()> {
        for xa in saved.values() {
            let mut hold = Hold::default();
            for event in &xa.events {
                hold.add(Held { event: event.restore(&mut options)?, role: event.role }, &options.limits)?;
            }
            let prepared = Prepared { hold, position: xa.position.clone(), saved: Some(Arc::clone(xa)) };
            self.prepared.insert(xa.id.clone(), prepared);
        }
        Ok(())
    }
}
