//! The committed changes of bytes that the caller brings.

use bytes::Bytes;

use super::driver::{Driver, Fill};
use super::reread::LogPaths;
use crate::change::{Change, Checkpoint};
use crate::decoder::Decoder;
use crate::error::{Error, Result};
use crate::scan::{Pushed, Source};
use crate::schema::Schema;
use crate::select::Selection;

/// Turns bytes into committed changes, as [`Changes`](crate::Changes) does for files. Use it for a replication stream.
///
/// Its only I/O is a temporary file for a transaction above [`Limits::held_in_memory`](crate::Limits::held_in_memory).
///
/// ```
/// use binlogue::{ChangeDecoder, Decoder, Options};
///
/// let mut changes = ChangeDecoder::new(Decoder::for_file(Options::new()));
/// changes.push(std::fs::read("testdata/mysql84-shop/mysql-bin.000001")?);
/// while let Some(change) = changes.next_change()? {
///     println!("{:?} at {}", change.kind(), change.event().offset());
/// }
/// let checkpoint = changes.checkpoint()?;
/// # assert_eq!(checkpoint.unwrap().schema().tables().count(), 2);
/// # Ok::<(), binlogue::Error>(())
/// ```
#[derive(Debug)]
pub struct ChangeDecoder {
    driver: Driver<Pushed>,
    /// The error that [`finish`](Self::finish) came to.
    waiting: Option<Error>,
}

impl ChangeDecoder {
    /// Takes its events from `decoder`. Unless it is [resumed](Self::resume), it takes the stream as it comes, and gives
    /// a transaction that is sent twice twice.
    pub fn new(decoder: Decoder) -> Self {
        let is_endless = decoder.is_stream();
        Self { driver: Driver::new(Pushed::new(decoder), is_endless, LogPaths::default()), waiting: None }
    }

    /// Gives only the selected changes.
    #[must_use]
    pub fn select(mut self, selection: Selection) -> Self {
        self.driver.scanner.select(selection);
        self
    }

    /// As [`Changes::uncommitted`](crate::Changes::uncommitted).
    #[must_use]
    pub fn uncommitted(mut self) -> Self {
        self.driver.uncommitted = true;
        self
    }

    /// As [`Changes::with_other_events`](crate::Changes::with_other_events). A heartbeat is one of them, and comes at
    /// once unless a transaction is open.
    #[must_use]
    pub fn with_other_events(mut self) -> Self {
        self.driver.detail.other_events = true;
        self
    }

    /// As [`Changes::keep_checkpoints`](crate::Changes::keep_checkpoints).
    #[must_use]
    pub fn keep_checkpoints(mut self) -> Self {
        self.driver.scanner.keep_checkpoints();
        self
    }

    /// Takes the schema, GTIDs and prepared XA transactions of `checkpoint`. Ask the server for the stream from its
    /// [`position`](Checkpoint::position), or after its [`gtids`](Checkpoint::gtids).
    ///
    /// If the stream starts earlier, now or after a reconnection, what has been read is passed over with a warning.
    /// If it starts later, that is a [`BadPosition`](crate::ErrorKind::BadPosition) or
    /// [`MissingFile`](crate::ErrorKind::MissingFile): an error where the gap is certain, and otherwise a warning.
    ///
    /// # Errors
    ///
    /// If the checkpoint is damaged.
    pub fn resume(mut self, checkpoint: Checkpoint) -> Result<Self> {
        self.driver.resume(&checkpoint)?;
        Ok(self)
    }

    /// Adds the next bytes. A `Vec<u8>` or a `Bytes` is taken without copying.
    #[inline]
    pub fn push(&mut self, bytes: impl Into<Bytes>) {
        if self.driver.scanner.reopen() {
            self.driver.source.push(bytes.into());
        }
    }

    /// The next committed change, or `None` if more bytes are needed.
    ///
    /// # Errors
    ///
    /// If the input is damaged, or changes may have been lost. Each later call gives the same error, unless it
    /// is [`Skipped`](crate::ErrorKind::Skipped).
    #[inline(always)]
    pub fn next_change(&mut self) -> Result<Option<Change>> {
        loop {
            match self.driver.pop() {
                Ok(None) => {}
                popped => return popped,
            }
            if !self.fill()? {
                return Ok(None);
            }
        }
    }

    /// Whether a change is ready.
    #[inline(never)]
    fn fill(&mut self) -> Result<bool> {
        self.waiting.take().map_or(Ok(()), Err)?;
        loop {
            match self.driver.fill()? {
                Fill::Ready => return Ok(true),
                Fill::Paused => {}
                Fill::Empty => return self.driver.scanner.failure().map_or(Ok(false), |failure| Err(failure.clone())),
            }
        }
    }

    /// Says that the input has ended. [`next_change`](Self::next_change) then gives what that completes, and an
    /// error if it ended inside an event or a transaction.
    pub fn finish(&mut self) {
        self.driver.source.close();
        // The last warnings are there at once, for a caller that has taken every change.
        if !self.driver.has_changes() {
            self.waiting = self.fill().err();
        }
    }

    /// A checkpoint after the last `Commit` that was given; `None` while a transaction is part given, and past a
    /// stop time.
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

    /// Whether no more changes will come: after an error, a stop, or [`finish`](Self::finish).
    pub fn is_done(&self) -> bool {
        self.driver.scanner.is_done() && !self.driver.has_changes() && self.waiting.is_none()
    }

    /// The definitions as of the last event decoded.
    pub fn schema(&self) -> &Schema {
        self.driver.source.decoder().schema()
    }

    /// The definitions, to change. A change holds for the bytes that have not been decoded yet.
    pub fn schema_mut(&mut self) -> &mut Schema {
        self.driver.source.decoder_mut().schema_mut()
    }
}
