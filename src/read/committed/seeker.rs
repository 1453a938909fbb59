//! Finding the checkpoint before a target, in a replication stream.

use bytes::Bytes;

use super::pipeline::Pipeline;
use crate::change::{Checkpoint, Search, Target};
use crate::decoder::Decoder;
use crate::error::{Error, ErrorKind, Result};
use crate::position::GtidSet;
use crate::select::Selection;

/// Moves a [`Checkpoint`] forward to just before a [`Target`], so that a stream can be resumed from there with the
/// schema, the GTIDs and the prepared XA transactions of that moment.
///
/// It finds the transaction that [`Reader::locate`](crate::Reader::locate) finds in files.
///
/// ```
/// use binlogue::{Checkpoint, Decoder, GtidSet, Options, Schema, Seeker, Target};
///
/// let from = Checkpoint::new("mysql-bin.000002:4".parse()?, GtidSet::new(), Schema::new());
/// let mut decoder = Decoder::for_file(Options::new());
/// decoder.start_file("mysql-bin.000002");
/// let mut seeker = Seeker::new(decoder, from, Target::Position("mysql-bin.000002:1100".parse()?))?;
/// let found = seeker.push(std::fs::read("testdata/mysql84-shop/mysql-bin.000002")?)?;
/// assert_eq!(found.unwrap().position().offset(), 677);
/// # Ok::<(), binlogue::Error>(())
/// ```
#[derive(Debug)]
pub struct Seeker {
    decoder: Decoder,
    pipeline: Pipeline,
    search: Search,
    /// Taken ahead of need, since DDL has changed the schema by the time that it is known to be the target.
    latest: Checkpoint,
    outcome: Option<Result<()>>,
}

impl Seeker {
    /// Takes its events from `decoder`. Ask the server for the stream from the position of `from`.
    ///
    /// # Errors
    ///
    /// If the checkpoint is damaged, or is past the target's position.
    pub fn new(mut decoder: Decoder, from: Checkpoint, target: Target) -> Result<Self> {
        if let Some(position) = target.position().filter(|_| !from.precedes(&target)) {
            let message = format!("{position} does not follow {}, where the search starts", from.position());
            return Err(Error::new(ErrorKind::BadPosition, message));
        }
        *decoder.schema_mut() = from.schema.clone();
        let mut pipeline = Pipeline::default();
        pipeline.tracker.may_restart = decoder.is_stream();
        // With no transaction selected, only the rows of XA transactions are kept.
        pipeline.select(Selection::new().include_gtids(GtidSet::new()));
        pipeline.resume(&from, decoder.options())?;
        Ok(Self { decoder, pipeline, search: Search::new(target), latest: from, outcome: None })
    }

    /// Adds the next bytes, and gives the checkpoint once they have reached the target.
    ///
    /// # Errors
    ///
    /// If the input is damaged, or shows that it does not hold the target. Each later call gives the same error.
    pub fn push(&mut self, bytes: impl Into<Bytes>) -> Result<Option<Checkpoint>> {
        if self.outcome.is_none() {
            self.decoder.push(bytes);
            self.outcome = self.advance().transpose();
        }
        Ok(self.outcome.clone().transpose()?.map(|()| self.latest.clone()))
    }

    /// Says that the log has ended. Gives its end, if that is where a position or a Canal cursor points.
    ///
    /// # Errors
    ///
    /// Otherwise [`ErrorKind::BadPosition`]; the message says what the input did hold.
    pub fn finish(mut self) -> Result<Checkpoint> {
        match self.outcome {
            Some(outcome) => outcome?,
            None => {
                self.decoder.finish()?;
                if !self.search.is_at_end(self.latest.gtids()) {
                    return Err(self.search.finish());
                }
            }
        }
        Ok(self.latest)
    }

    fn advance(&mut self) -> Result<Option<()>> {
        while let Some(event) = self.decoder.next_event()? {
            if self.search.push(event.clone())?.is_some() {
                return Ok(Some(()));
            }
            self.pipeline.push(event, self.decoder.options())?;
            if self.pipeline.tracker.current().is_none()
                && let Some(checkpoint) = self.pipeline.checkpoint(self.decoder.options())?
            {
                self.latest = checkpoint;
            }
        }
        Ok(None)
    }
}
