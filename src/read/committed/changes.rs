//! The committed changes of files.

use super::pipeline::Pipeline;
use super::places::LogPaths;
use super::resumption::Resumption;
use crate::change::{Change, Checkpoint};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Event;
use crate::read::Reader;
use crate::select::Selection;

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
    reader: Reader,
    pipeline: Pipeline,
    resuming: Option<Box<Resumption>>,
    /// Given once the changes before it have been.
    failure: Option<Error>,
    is_done: bool,
}

impl Reader {
    /// The committed changes in the input. Call this before the first event is read, or there is a warning.
    pub fn changes(self) -> Changes {
        let mut pipeline = Pipeline::default();
        pipeline.window.is_endless = self.is_following();
        if self.has_begun {
            let message = "events were read before `Reader::changes`, so the first transaction may lack its start";
            pipeline.tracker.warnings.add(Error::new(ErrorKind::BadPosition, message));
        }
        pipeline.outcomes.logs = LogPaths::of(&self);
        Changes { reader: self, pipeline, resuming: None, failure: None, is_done: false }
    }
}

impl Changes {
    /// Gives only the selected changes, in place of any earlier selection. The DDL before a start position is still
    /// applied to the schema.
    ///
    /// A transaction with no selected table or row still gives its `Begin` and `Commit`, so checkpoints move on.
    #[must_use]
    pub fn select(mut self, selection: Selection) -> Self {
        self.pipeline.select(selection);
        self
    }

    /// Gives every logged change in log order, as a [`Tracker`](crate::Tracker) does. There are no checkpoints,
    /// and only a `Commit` has its transaction's [`xid`](crate::Transaction::xid).
    #[must_use]
    pub fn uncommitted(mut self) -> Self {
        self.pipeline.outcomes.uncommitted = true;
        self
    }

    /// Also gives the events that are no change, as [`ChangeKind::Other`](crate::ChangeKind::Other). One inside a
    /// transaction shares its fate.
    #[must_use]
    pub fn with_other_events(mut self) -> Self {
        self.pipeline.tracker.gives_others = true;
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
        if self.reader.has_begun {
            return Err(Error::new(ErrorKind::InvalidArgument, "call `resume` before the first change is read"));
        }
        *self.reader.schema_mut() = checkpoint.schema.clone();
        self.pipeline.resume(&checkpoint, self.reader.options())?;
        self.reader.refuse_stale_copies();
        self.reader.skip_to_file(checkpoint.position().file());
        self.resuming = Some(Box::new(Resumption::new(checkpoint)));
        Ok(self)
    }

    /// A checkpoint after the last `Commit` that was given, or else the one that was resumed from. It is the place
    /// to restart after an error too.
    ///
    /// `None` while a transaction is part given, before the start is reached, past a stop time, and for uncommitted
    /// changes. Keep the last one that was given.
    ///
    /// From the first call on, the first transaction past a stop time ends the changes, and a file that lacks its end
    /// is an error instead of a warning if the next file proves that it was cut.
    ///
    /// # Errors
    ///
    /// If a prepared XA transaction cannot be read back from its temporary file.
    pub fn checkpoint(&mut self) -> Result<Option<Checkpoint>> {
        self.reader.refuse_stale_copies();
        match self.resuming.as_deref() {
            // The DDL that is being skipped has been applied to the reader's schema once more.
            Some(resumption) if !resumption.is_past && !self.pipeline.outcomes.uncommitted => {
                Ok(Some(resumption.checkpoint.clone()))
            }
            _ => self.pipeline.checkpoint(self.reader.options()),
        }
    }

    /// The warnings since the last call, such as that a definition became unknown. At most 1,000 wait.
    #[inline]
    pub fn take_warnings(&mut self) -> Vec<Error> {
        self.pipeline.tracker.take_warnings()
    }

    /// Whether no more changes will come. If not, `None` only means that a followed file has no more for now.
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// Reads events until a change is ready, and says whether there may be more to read now.
    #[inline]
    fn read(&mut self) -> Result<bool> {
        while self.pipeline.outcomes.is_drained() {
            match if self.pipeline.is_stopped() { None } else { self.reader.next() } {
                Some(Ok(event)) if self.resuming.is_none() => self.pipeline.push(event, self.reader.options())?,
                Some(Ok(event)) => self.push_near_checkpoint(event)?,
                Some(Err(error)) if error.kind() == ErrorKind::Unfinished => self.pipeline.tracker.warnings.add(error),
                Some(Err(error)) => return Err(error),
                None if self.reader.is_following() && !self.pipeline.is_stopped() => {
                    let resuming = self.resuming.as_deref().filter(|_| self.reader.follows_file());
                    return resuming.map_or(Ok(()), Resumption::pause).map(|()| false);
                }
                None => return self.finish().map(|()| true),
            }
        }
        Ok(true)
    }

    #[inline(never)]
    fn push_near_checkpoint(&mut self, event: Event) -> Result<()> {
        let Some(resumption) = self.resuming.as_deref_mut() else { return Ok(()) };
        resumption.enter(&event, self.pipeline.tracker.is_relay_log())?;
        if resumption.is_past {
            self.resuming.take_if(|resumption| resumption.is_over);
            return self.pipeline.push(event, self.reader.options());
        }
        if resumption.is_reached() {
            *self.reader.schema_mut() = resumption.checkpoint.schema.clone();
        }
        self.pipeline.pass_over(&event)
    }

    fn finish(&mut self) -> Result<()> {
        self.is_done = true;
        self.resuming.as_deref().map_or(Ok(()), Resumption::finish)?;
        self.pipeline.finish(self.reader.options())
    }
}

impl Iterator for Changes {
    type Item = Result<Change>;

    #[inline]
    fn next(&mut self) -> Option<Result<Change>> {
        loop {
            match self.pipeline.next() {
                Ok(Some(change)) => return Some(Ok(change)),
                Ok(None) if self.is_done || self.failure.is_some() => return self.failure.take().map(Err),
                Ok(None) => {}
                Err(error) => {
                    (self.pipeline, self.is_done) = (Pipeline::default(), true);
                    return Some(Err(error));
                }
            }
            match self.read() {
                Ok(true) => {}
                Ok(false) => return None,
                Err(error) => {
                    let error = self.pipeline.after_error(error, self.reader.options());
                    self.is_done |= error.kind() != ErrorKind::Skipped;
                    self.failure = Some(error);
                }
            }
        }
    }
}
