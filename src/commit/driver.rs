//! A source, a scanner and the queues after it: what files and streams share on the way to changes.

use super::queue::CommitQueue;
use super::reread::LogPaths;
use crate::change::{Change, ChangeQueue, Checkpoint, Detail, Progress, Step};
use crate::error::{Error, ErrorKind, Result};
use crate::scan::{Scan, Scanner, Source};

/// What came of filling the queues.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fill {
    Ready,
    Paused,
    /// There is nothing more, for now or for good.
    Empty,
}

#[derive(Debug)]
pub(super) struct Driver<S> {
    pub(super) source: S,
    pub(super) scanner: Scanner,
    /// Whether to give every logged change at once.
    pub(super) uncommitted: bool,
    pub(super) detail: Detail,
    committed: CommitQueue,
    /// What waits for no commit.
    in_order: ChangeQueue,
    /// Whether the cursor has passed changes that could not be given.
    has_lost_place: bool,
}

impl<S: Source> Driver<S> {
    pub(super) fn new(source: S, is_endless: bool, logs: LogPaths) -> Self {
        Self {
            source,
            scanner: Scanner::new(is_endless),
            uncommitted: false,
            detail: Detail::default(),
            committed: CommitQueue::new(logs),
            in_order: ChangeQueue::default(),
            has_lost_place: false,
        }
    }

    pub(super) fn resume(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.source.decoder_mut().resume_with(&checkpoint.schema);
        self.scanner.resume(checkpoint, S::HAS_FILES);
        self.committed.prepared.restore(&checkpoint.progress.prepared, self.source.decoder().options())
    }

    #[inline]
    pub(super) fn has_changes(&self) -> bool {
        self.committed.is_delivering() || !self.in_order.is_empty()
    }

    /// The next change that is ready.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Result<Option<Change>> {
        if self.committed.is_delivering() {
            return self.committed.pop(&mut self.scanner).map(Some).map_err(|error| self.lose_place(error));
        }
        Ok(if self.in_order.is_empty() { None } else { self.pop_in_order() })
    }

    fn pop_in_order(&mut self) -> Option<Change> {
        loop {
            let mut change = self.in_order.pop()?;
            if self.scanner.filter.narrow(&mut change.event) {
                return Some(change);
            }
        }
    }

    /// Scans until a change is ready. None may be ready already.
    #[inline(always)]
    pub(super) fn fill(&mut self) -> Result<Fill> {
        loop {
            match self.scan()? {
                Scan::Step(_) if self.has_changes() => return Ok(Fill::Ready),
                Scan::Step(_) => {}
                Scan::Paused => return Ok(Fill::Paused),
                Scan::Waiting | Scan::End => return Ok(Fill::Empty),
            }
        }
    }

    #[inline(always)]
    pub(super) fn scan(&mut self) -> Result<Scan> {
        let was_done = self.scanner.is_done();
        match self.scanner.scan(&mut self.source) {
            Ok(Scan::Step(step)) => self.take(step).map(|()| Scan::Step(step)),
            scanned => {
                self.committed.skips += u64::from(scanned.as_ref().is_err_and(|it| it.kind() == ErrorKind::Skipped));
                if self.scanner.is_done() && !was_done && !self.uncommitted {
                    self.committed.prepared.warn_of_all(&mut self.scanner.diagnostics);
                }
                scanned
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, step: Step) -> Result<()> {
        if self.uncommitted || self.detail.other_events {
            self.take_in_order(step);
            if self.uncommitted {
                return Ok(());
            }
        }
        let limits = &self.source.decoder().options().limits;
        match self.committed.push(step, &mut self.scanner, self.detail, limits) {
            Ok(()) => {}
            Err(error) if step.end.is_some() => return Err(self.lose_place(error)),
            Err(error) => self.scanner.reject(self.scanner.event.pinpoint(error)),
        }
        Ok(())
    }

    #[inline(never)]
    fn take_in_order(&mut self, step: Step) {
        let Scanner { event, grammar, .. } = &self.scanner;
        match self.scanner.is_wanted() {
            true if self.uncommitted => self.in_order.push(step, event, grammar, self.detail),
            true => self.in_order.push_stray(step, event),
            false => {}
        }
    }

    #[cold]
    fn lose_place(&mut self, error: Error) -> Error {
        self.has_lost_place = true;
        self.committed.abandon();
        self.scanner.fail(self.scanner.event.pinpoint(error))
    }

    pub(super) fn checkpoint(&mut self) -> Result<Option<Checkpoint>> {
        self.scanner.keep_checkpoints();
        if self.uncommitted || self.has_changes() || self.has_lost_place {
            return Ok(None);
        }
        if let Some(checkpoint) = self.scanner.checkpoint_ahead() {
            return Ok(Some(checkpoint.clone()));
        }
        let Some((position, file_created)) = self.scanner.place() else { return Ok(None) };
        let (gtids, prepared) = (self.scanner.gtids().clone(), self.committed.prepared.save()?);
        let schema = self.scanner.schema_before_repeat().unwrap_or(self.source.decoder().schema()).clone();
        Ok(Some(Checkpoint::from_parts(Progress { position, file_created, gtids, prepared }, schema)))
    }
}
