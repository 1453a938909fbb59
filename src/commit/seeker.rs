//! Finding the checkpoint before a target, in a replication stream.

use bytes::Bytes;

use super::driver::Driver;
use super::reread::LogPaths;
use crate::change::{Checkpoint, Target};
use crate::decoder::Decoder;
use crate::error::{Error, ErrorKind, Result};
use crate::scan::{Pushed, Scan, Search, Source};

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
    driver: Driver<Pushed>,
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
    pub fn new(decoder: Decoder, from: Checkpoint, target: Target) -> Result<Self> {
        if let Some(position) = target.position().filter(|_| !from.precedes(&target)) {
            let message = format!("{position} does not follow {}, where the search starts", from.position());
            return Err(Error::new(ErrorKind::BadPosition, message));
        }
        let mut driver = Driver::new(Pushed::new(decoder), false, LogPaths::default());
        let search = Search::new(target, &mut driver.scanner);
        driver.resume(&from)?;
        Ok(Self { driver, search, latest: from, outcome: None })
    }

    /// Adds the next bytes, and gives the checkpoint once they have reached the target.
    ///
    /// # Errors
    ///
    /// If the input is damaged, or shows that it does not hold the target. Each later call gives the same error.
    pub fn push(&mut self, bytes: impl Into<Bytes>) -> Result<Option<Checkpoint>> {
        if self.outcome.is_none() {
            self.driver.source.push(bytes.into());
            self.outcome = self.advance().transpose();
        }
        Ok(self.outcome.clone().transpose()?.map(|()| self.latest.clone()))
    }

    /// The warnings since the last call, such as that the stream may lack changes, or a definition became unknown.
    pub fn take_warnings(&mut self) -> Vec<Error> {
        self.driver.scanner.diagnostics.take_warnings()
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
                self.driver.source.decoder_mut().finish()?;
                if !self.search.is_at_end(self.latest.gtids()) {
                    self.driver.source.close();
                    return Err(self.advance().err().unwrap_or_else(|| self.search.not_found()));
                }
            }
        }
        Ok(self.latest)
    }

    fn advance(&mut self) -> Result<Option<()>> {
        loop {
            match self.driver.scan()? {
                Scan::Step(step) if self.search.is_found(step, &self.driver.scanner)? => return Ok(Some(())),
                Scan::Step(_) if self.driver.scanner.grammar.current().is_none() => {
                    self.driver.checkpoint()?.into_iter().for_each(|checkpoint| self.latest = checkpoint);
                }
                Scan::Step(_) | Scan::Paused => {}
                Scan::Waiting | Scan::End => return Ok(None),
            }
        }
    }
}
