//! Checking on several threads: rows events in batches, and the others as they are read.

use std::{iter, mem};

use binlogue::{Event, Result, SelectedEvents};

use super::{Findings, report_warnings};
use crate::parallel::{self, Worker};
use crate::report::Report;
use crate::source::Source;

#[derive(Default)]
struct Batch {
    /// Rows events, and the problems that were found between them.
    items: Vec<Result<Event>>,
    findings: Findings,
    is_huge: bool,
}

pub(super) fn check(mut events: SelectedEvents, source: &'static Source, report: &'static Report) -> Result<Findings> {
    let (mut of_other_events, mut size, mut is_done) = (Findings::default(), source.batch_size(), false);
    let batches = iter::from_fn(move || {
        if is_done {
            return None;
        }
        let mut batch = Batch::default();
        while !size.is_full() && !is_done {
            match events.next_ref() {
                Some(Ok(event)) if event.event_type().is_rows() => {
                    size.add_event(event);
                    batch.items.push(Ok(event.clone()));
                }
                Some(item) => match item.and_then(|event| of_other_events.check(event)) {
                    Ok(true) => of_other_events.add_gtid(&events),
                    Ok(false) => {}
                    Err(problem) => {
                        size.add_note();
                        batch.items.push(Err(problem));
                    }
                },
                None => {
                    batch.items.extend(report_warnings(&mut events, report).map(Err));
                    is_done = events.is_done();
                    if is_done {
                        batch.findings = mem::take(&mut of_other_events);
                    } else {
                        source.wait();
                    }
                }
            }
        }
        Some(Batch { is_huge: size.end_batch(), ..batch })
    });
    parallel::in_order(source.threads(), batches, || Checker, Findings::default())
}

struct Checker;

impl Worker for Checker {
    type Batch = Batch;
    type Sink = Findings;

    fn is_barrier(batch: &Batch) -> bool {
        batch.is_huge
    }

    fn prepare(&mut self, Batch { items, findings, .. }: &mut Batch) {
        for item in items.drain(..) {
            if let Err(problem) = item.and_then(|event| findings.check(&event)) {
                findings.add(problem);
            }
        }
    }

    fn deliver(&mut self, Batch { findings: later, .. }: Batch, all: &mut Findings) -> Result<()> {
        // Only the last batch has these.
        (all.versions, all.gtid_span, all.gtids) = (later.versions, later.gtid_span, later.gtids);
        all.times = [all.times, later.times].into_iter().flatten().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        all.events += later.events;
        all.events_without_crc += later.events_without_crc;
        all.rows += later.rows;
        all.problem_count += later.problem_count - later.problems.len() as u64;
        later.problems.into_iter().for_each(|problem| all.add(problem));
        all.last_problem = later.last_problem.or(all.last_problem.take());
        Ok(())
    }
}
