//! The committed changes of files.

use std::ops::Range;
use std::task::Poll;

use super::driver::{Driver, Fill};
use super::reread::LogPaths;
use crate::change::{Change, Checkpoint};
use crate::error::{Error, ErrorKind, Result};
use crate::read::{Ranges, Reader};
use crate::select::Selection;
use crate::split::{Sealed, Split};

/// The committed changes of a [`Reader`]'s input, in commit order. An error is the last item, unless it is
/// [`Skipped`](ErrorKind::Skipped).
///
/// Each transaction is `Begin`, its rows and statements, and `Commit`. What a rollback took back is left out, and the
/// rows of an XA transaction come as part of its `XA COMMIT`. A large transaction is read twice, or if its input
/// does not allow that, waits in a temporary file.
///
/// # Stopping and resuming
///
/// ```
/// use binlogue::{ChangeKind, Reader};
///
/// let mut changes = Reader::open("testdata/mysql84-shop")?.changes();
/// while changes.next().transpose()?.is_some_and(|change| change.kind() != ChangeKind::Commit) {}
/// let checkpoint = changes.checkpoint()?.expect("there is one after each commit");
///
/// for change in Reader::open("testdata/mysql84-shop")?.changes().resume(checkpoint)? {
///     if let Some(rows) = change?.rows()? {
///         println!("{rows:?}");
///     }
/// }
/// # Ok::<(), binlogue::Error>(())
/// ```
#[derive(Debug)]
pub struct Changes {
    driver: Driver<Reader>,
}

impl Reader {
    /// The committed changes in the input. Call this before the first event is read, or there is a warning.
    pub fn changes(self) -> Changes {
        let (has_begun, is_endless, logs) = (self.has_begun, self.is_following(), LogPaths::of(&self));
        let mut driver = Driver::new(self, is_endless, logs);
        if has_begun {
            let message = "events were read before `Reader::changes`, so the first transaction may lack its start";
            driver.scanner.diagnostics.warn(Error::new(ErrorKind::BadPosition, message));
        }
        Changes { driver }
    }
}

impl Changes {
    /// Gives only the selected changes, in place of any earlier selection. The DDL before a start position is still
    /// applied to the schema.
    ///
    /// A transaction with no selected table or row still gives its `Begin` and `Commit`, so checkpoints move on.
    #[must_use]
    pub fn select(mut self, selection: Selection) -> Self {
        self.driver.scanner.select(selection);
        self
    }

    /// Gives every logged change in log order, as a [`Tracker`](crate::Tracker) does. There are no checkpoints,
    /// and only a `Commit` has its transaction's [`xid`](crate::Transaction::xid).
    #[must_use]
    pub fn uncommitted(mut self) -> Self {
        self.driver.uncommitted = true;
        self
    }

    /// Also gives the events that are no change, as [`ChangeKind::Other`](crate::ChangeKind::Other). One inside a
    /// transaction shares its fate.
    #[must_use]
    pub fn with_other_events(mut self) -> Self {
        self.driver.detail.other_events = true;
        self
    }

    /// Says that a later run will go on from a [`checkpoint`](Self::checkpoint), which must never lie beyond changes
    /// that were not given.
    ///
    /// The first transaction past a stop time then ends the changes. A file that is proved to be cut short, and GTIDs
    /// that jump or go back between two files, are errors instead of warnings.
    #[must_use]
    pub fn keep_checkpoints(mut self) -> Self {
        self.driver.scanner.keep_checkpoints();
        self
    }

    /// Gives exactly the changes after `checkpoint`. It overrides a start position, and the schema in the options.
    ///
    /// It goes by the checkpoint's file and offset, so the input must be the same server's log.
    ///
    /// # Errors
    ///
    /// If the checkpoint is damaged, or reading has begun. The iterator gives [`BadPosition`](ErrorKind::BadPosition)
    /// if the position is not in the input, or the input proves to be another log.
    pub fn resume(mut self, checkpoint: Checkpoint) -> Result<Self> {
        if self.driver.source.has_begun {
            return Err(Error::new(ErrorKind::InvalidArgument, "call `resume` before the first change is read"));
        }
        self.driver.resume(&checkpoint)?;
        self.driver.source.skip_to_file(checkpoint.position().file());
        Ok(self)
    }

    /// A checkpoint after the last `Commit` that was given, or else the one that was resumed from. It is the place
    /// to restart after an error too.
    ///
    /// `None` while a transaction is part given, before the start is reached, past a stop time, and for uncommitted
    /// changes. Keep the last one that was given.
    ///
    /// From the first call on, and after `resume`, it is as if [`keep_checkpoints`](Self::keep_checkpoints) had been called.
    ///
    /// # Errors
    ///
    /// If a prepared XA transaction cannot be read back from its temporary file.
    pub fn checkpoint(&mut self) -> Result<Option<Checkpoint>> {
        self.driver.checkpoint()
    }

    /// The warnings since the last call, such as that a definition became unknown. At most 1,000 wait.
    #[inline]
    pub fn take_warnings(&mut self) -> Vec<Error> {
        self.driver.scanner.diagnostics.take_warnings()
    }

    /// Whether no more changes will come. If not, `None` only means that a followed file has no more for now.
    pub fn is_done(&self) -> bool {
        self.driver.scanner.is_done() && !self.driver.has_changes()
    }

    /// As `next`, but `Pending` after each read that brings no change. Call it again at once, or first look for a
    /// signal or take a checkpoint: a selection can pass over gigabytes between two changes.
    #[inline(always)]
    pub fn poll(&mut self) -> Poll<Option<Result<Change>>> {
        loop {
            if let Some(item) = self.driver.pop().transpose() {
                return Poll::Ready(Some(item));
            }
            match self.fill() {
                Ok(Fill::Ready) => {}
                Ok(Fill::Paused) => return Poll::Pending,
                Ok(Fill::Empty) => return Poll::Ready(None),
                Err(error) => return Poll::Ready(Some(Err(error))),
            }
        }
    }

    #[inline(never)]
    fn fill(&mut self) -> Result<Fill> {
        self.driver.fill()
    }
}

impl Changes {
    #[cfg(feature = "write")]
    pub(crate) fn is_uncommitted(&self) -> bool {
        self.driver.uncommitted
    }

    pub(crate) fn salvages(&self) -> bool {
        crate::scan::Source::decoder(&self.driver.source).options().salvage
    }

    /// The last event that was read, selected or not.
    #[cfg(feature = "write")]
    pub(crate) fn last_event(&self) -> &crate::Event {
        &self.driver.scanner.event
    }
}

impl Iterator for Changes {
    type Item = Result<Change>;

    #[inline(always)]
    fn next(&mut self) -> Option<Result<Change>> {
        loop {
            if let Poll::Ready(item) = self.poll() {
                return item;
            }
        }
    }
}

impl Sealed for Changes {}

impl Split for Changes {
    fn ranges(&mut self, size: u64) -> Option<Ranges> {
        (!self.driver.has_changes()).then(|| self.driver.scanner.ranges(&mut self.driver.source, size))?
    }

    fn fork(&self) -> Self {
        let mut driver = Driver::new(self.driver.source.fork(), false, LogPaths::default());
        driver.scanner = self.driver.scanner.fork(self.salvages());
        (driver.uncommitted, driver.detail) = (self.driver.uncommitted, self.driver.detail);
        Self { driver }
    }

    fn seek(&mut self, range: Range<u64>) {
        self.driver.source.seek(range);
    }

    fn join(&mut self, Self { driver: fork }: &mut Self) -> bool {
        let ours = &mut self.driver;
        let is_given = !ours.has_changes() && !fork.has_changes();
        is_given && ours.scanner.join(&mut ours.source, &mut fork.scanner, &mut fork.source)
    }
}
