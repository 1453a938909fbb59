//! The events in a selected part of the log.

use std::ops::Range;

use super::{Scan, Scanner};
#[cfg(feature = "mysqlbinlog")]
use crate::change::Step;
use crate::change::{Role, Stage, Transaction};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::read::{Ranges, Reader};
use crate::select::Selection;
use crate::split::{Sealed, Split};

/// The selected events of a [`Reader`]'s input, checked to form whole transactions.
///
/// An error that ends the reader is the last item. One that a [`Tracker`](crate::Tracker) gives comes after its event,
/// and reading goes on.
#[derive(Debug)]
pub struct SelectedEvents {
    reader: Reader,
    scanner: Scanner,
    is_in_transaction: bool,
}

impl Reader {
    /// The events that `selection` covers. Those that frame a transaction are kept even if none of its tables is.
    pub fn select(self, selection: Selection) -> SelectedEvents {
        let mut scanner = Scanner::new(self.is_following()).surviving_faults();
        scanner.select(selection);
        SelectedEvents { reader: self, scanner, is_in_transaction: false }
    }
}

impl SelectedEvents {
    /// The warnings since the last call, such as that a definition became unknown. At most 1,000 wait.
    #[inline]
    pub fn take_warnings(&mut self) -> Vec<Error> {
        self.scanner.diagnostics.take_warnings()
    }

    /// Whether no more events will come. If not, `None` only means that a followed file has no more for now.
    pub fn is_done(&self) -> bool {
        self.scanner.is_done()
    }

    /// The transaction of the last event given, unless that is between two. Its [`xid`](Transaction::xid) is known
    /// only at its `Xid` event.
    #[inline]
    pub fn transaction(&self) -> Option<&Transaction> {
        self.is_in_transaction.then(|| self.scanner.grammar.transaction())
    }

    /// As `next`, but lends the event. That saves counting references, which shows in a log of small transactions.
    #[inline(always)]
    pub fn next_ref(&mut self) -> Option<Result<&Event>> {
        self.advance().map(|has_event| has_event.then_some(&self.scanner.event)).transpose()
    }

    /// Moves to the next step, even one that is not selected, and says whether it is in the selected stretch.
    #[cfg(feature = "mysqlbinlog")]
    pub(crate) fn next_step(&mut self) -> Result<Option<(Step, bool)>> {
        let scanner = &mut self.scanner;
        loop {
            match scanner.scan(&mut self.reader)? {
                Scan::Step(Step::NOTHING) | Scan::Paused => {}
                Scan::Step(mut step) => {
                    if step.role != Role::Absent && scanner.is_wanted() && !scanner.filter.narrow(&mut scanner.event) {
                        step.role = Role::Unselected;
                    }
                    return Ok(Some((step, scanner.is_wanted())));
                }
                Scan::Waiting | Scan::End => return Ok(None),
            }
        }
    }

    /// The warnings that the end of the input would bring, for a caller that stops before it.
    #[cfg(feature = "mysqlbinlog")]
    pub(crate) fn final_warnings(&self) -> Vec<Error> {
        self.scanner.filter.final_warnings().into_iter().chain(self.scanner.filter.unmatched_names()).collect()
    }

    /// The warnings about GTID sets that the caller has applied itself.
    #[cfg(feature = "mysqlbinlog")]
    pub(crate) fn gtid_warnings(&self, selection: &Selection) -> Vec<Error> {
        let (reach, is_whole) = self.scanner.reach();
        reach.warnings(selection.include_gtids.as_ref(), selection.exclude_gtids.as_ref(), is_whole)
    }

    /// The event of that step, and the latest transaction.
    #[cfg(feature = "mysqlbinlog")]
    pub(crate) fn current(&self) -> (&Event, &Transaction) {
        (&self.scanner.event, self.scanner.grammar.transaction())
    }

    #[inline(always)]
    fn advance(&mut self) -> Result<bool> {
        let scanner = &mut self.scanner;
        loop {
            match scanner.scan(&mut self.reader)? {
                Scan::Step(step) if matches!(step.role, Role::Absent | Role::Unselected) => {}
                Scan::Step(step) if scanner.is_wanted() && scanner.filter.narrow(&mut scanner.event) => {
                    self.is_in_transaction = step.stage != Stage::Between;
                    return Ok(true);
                }
                Scan::Step(_) | Scan::Paused => {}
                Scan::Waiting | Scan::End => return Ok(false),
            }
        }
    }
}

impl Iterator for SelectedEvents {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Result<Event>> {
        self.next_ref().map(Result::<&Event>::cloned)
    }
}

impl Sealed for SelectedEvents {}

impl Split for SelectedEvents {
    fn ranges(&mut self, size: u64) -> Option<Ranges> {
        self.scanner.ranges(&mut self.reader, size)
    }

    fn fork(&self) -> Self {
        Self { reader: self.reader.fork(), scanner: self.scanner.fork(false), is_in_transaction: false }
    }

    fn seek(&mut self, range: Range<u64>) {
        self.reader.seek(range);
    }

    fn join(&mut self, fork: &mut Self) -> bool {
        self.scanner.join(&mut self.reader, &mut fork.scanner, &mut fork.reader)
    }
}
