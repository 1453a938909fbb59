//! Checking on several threads: ranges of a file, and where it cannot be split, batches of rows events.

use std::ops::Range;

use binlogue::{Event, EventType, Ranges, Result, SelectedEvents, Split};

use super::{Findings, report_warnings};
use crate::options::source::Source;
use crate::output::report::Report;
use crate::parallel::batch_size::{BatchSize, Weight};
use crate::parallel::{self, Batches, Worker};

/// A range is checked as it is read, so it need not fit in a core's cache.
const BATCHES_IN_RANGE: u64 = 4;

#[derive(Default)]
struct Batch {
    /// Rows events, and the problems that were found between them.
    items: Vec<Result<Event>>,
    findings: Findings,
}

pub(super) fn check(events: SelectedEvents, source: &'static Source, report: &'static Report) -> Result<Findings> {
    let batches = Events { events, source, report, size: source.batch_size(), is_done: false };
    parallel::in_order(source.threads(), batches, || Checker, Findings::default())
}

struct Events {
    events: SelectedEvents,
    source: &'static Source,
    report: &'static Report,
    size: BatchSize,
    is_done: bool,
}

impl Batches for Events {
    type Batch = Batch;

    fn next(&mut self, to_commit: bool) -> Option<(Batch, Weight)> {
        if self.is_done {
            return None;
        }
        let (mut batch, mut ends) = (Batch::default(), false);
        while !(self.size.is_full() || self.is_done || ends) {
            match self.events.next_ref() {
                Some(Ok(event)) if event.event_type().is_rows() => {
                    self.size.add_event(event);
                    batch.items.push(Ok(event.clone()));
                }
                Some(item) => {
                    ends = to_commit && item.as_ref().is_ok_and(|event| event.event_type() == EventType::XID);
                    match item.and_then(|event| batch.findings.check(event)) {
                        Ok(true) => batch.findings.add_gtid(&self.events),
                        Ok(false) => {}
                        Err(problem) => {
                            self.size.add_note();
                            batch.items.push(Err(problem));
                        }
                    }
                }
                None => {
                    batch.items.extend(report_warnings(&mut self.events, self.report).map(Err));
                    self.is_done = self.events.is_done();
                    if !self.is_done {
                        self.source.wait();
                    }
                }
            }
        }
        Some((batch, self.size.end_batch()))
    }

    fn ranges(&mut self) -> Option<Ranges> {
        self.events.ranges(BATCHES_IN_RANGE * self.size.full_at())
    }

    fn fork(&self) -> Self {
        Self { events: self.events.fork(), size: self.source.batch_size(), ..*self }
    }

    fn read(&mut self, range: Range<u64>) -> Option<Batch> {
        let mut batch = Batch::default();
        self.events.seek(range);
        batch.findings.check_all(&mut self.events);
        Some(batch)
    }

    fn join(&mut self, fork: &mut Self, _: &mut Batch) -> bool {
        self.events.join(&mut fork.events)
    }
}

struct Checker;

impl Worker for Checker {
    type Batch = Batch;
    type Sink = Findings;

    fn prepare(&mut self, Batch { items, findings }: &mut Batch) {
        for item in items.drain(..) {
            if let Err(problem) = item.and_then(|event| findings.check(&event)) {
                findings.add(problem);
            }
        }
    }

    fn deliver(&mut self, batch: Batch, all: &mut Findings) -> Result<()> {
        all.merge(batch.findings);
        Ok(())
    }
}
