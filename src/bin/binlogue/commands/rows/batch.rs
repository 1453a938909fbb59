//! Changes in batches, with the warnings and checkpoints between them.

use std::collections::VecDeque;
use std::ops::Range;
use std::task::Poll;

use binlogue::format::{Draft, Encoder, Output};
use binlogue::{Change, ChangeKind, Changes, Checkpoint, Error, ErrorKind, Ranges, Result, Split};

use super::interrupt::Interrupt;
use crate::options::source::Source;
use crate::output::assumptions::Assumptions;
use crate::parallel;
use crate::parallel::batch_size::{BatchSize, Weight};

/// Reading runs ahead of printing, so nothing may be said or saved until the changes before it are encoded.
enum Step {
    Change(Change, Option<Draft>),
    Note(Note),
    Checkpoint(Option<Box<Checkpoint>>),
}

#[derive(Clone)]
pub enum Note {
    Warning(String),
    /// Each thread finds a table's assumptions, and they are said once.
    Assumption(String),
    /// An encoder's warning, such as of rows that it leaves out. It is said once for each table.
    OfTable(Error),
    Fault(Error),
}

/// What follows a batch.
#[derive(Default)]
pub enum AfterBatch {
    #[default]
    More,
    /// A followed file has no more for now.
    Idle,
    End(Result<()>),
}

#[derive(Default)]
pub struct Batch {
    /// Those that are still to be encoded.
    steps: VecDeque<Step>,
    /// The notes and the last checkpoint that encoding has passed.
    pub notes: Vec<Note>,
    pub checkpoint: Option<Box<Checkpoint>>,
    pub after: AfterBatch,
    pub is_huge: bool,
}

impl Batch {
    pub fn is_encoded(&self) -> bool {
        self.steps.is_empty()
    }

    /// Drafts changes until the drafts have `enough` bytes, for a format whose one encoder must see them all.
    pub fn draft(&mut self, encoder: &mut dyn Encoder, enough: usize) {
        let mut size = 0;
        for step in &mut self.steps {
            if let (Step::Change(change, draft), true) = (step, size < enough) {
                *draft = encoder.draft(change);
                size += draft.as_ref().map_or(0, Draft::size);
            }
        }
    }

    /// Encodes changes until `out` has `enough` bytes. An error ends the batch, and is what comes after it.
    pub fn encode(&mut self, encoder: &mut dyn Encoder, out: &mut Output, enough: usize) {
        let mut passed = 0;
        for step in &mut self.steps {
            if out.as_bytes().len() >= enough {
                break;
            }
            passed += 1;
            match step {
                Step::Change(change, draft) => {
                    let (faults, warnings) = (out.invalid_values().len(), out.warnings().len());
                    let encoded = match draft.take() {
                        Some(draft) => encoder.encode_draft(change, draft, out),
                        None => encoder.encode(change, out),
                    };
                    self.notes.extend(out.invalid_values()[faults..].iter().cloned().map(Note::Fault));
                    self.notes.extend(out.warnings()[warnings..].iter().cloned().map(Note::OfTable));
                    if encoded.is_err() {
                        (passed, self.after) = (self.steps.len(), AfterBatch::End(encoded));
                        break;
                    }
                }
                Step::Note(note) => self.notes.push(note.clone()),
                Step::Checkpoint(checkpoint) => self.checkpoint = checkpoint.take(),
            }
        }
        // Dropped one by one, the changes would keep taking their tables' reference counts from the reading core.
        self.steps.drain(..passed);
    }
}

pub struct Batches {
    changes: Changes,
    source: &'static Source,
    /// `None` if no checkpoints are kept.
    interrupt: Option<Interrupt>,
    /// Whether the format needs more than rows and statements.
    needs_all: bool,
    assumptions: Assumptions,
    size: BatchSize,
    steps: Vec<Step>,
    is_idle: bool,
    is_done: bool,
}

impl Batches {
    pub fn new(changes: Changes, source: &'static Source, interrupt: Option<Interrupt>, needs_all: bool) -> Self {
        let (assumptions, size, steps) = (Assumptions::default(), source.batch_size(), Vec::new());
        Self { changes, source, interrupt, needs_all, assumptions, size, steps, is_idle: false, is_done: false }
    }

    fn fill(&mut self, to_commit: bool) -> Result<AfterBatch> {
        while !self.size.is_full() {
            let next = self.changes.poll();
            for warning in self.changes.take_warnings() {
                self.note(Note::Warning(warning.to_string()));
            }
            let Poll::Ready(next) = next else {
                if self.reach_checkpoint()? {
                    return Ok(AfterBatch::End(Ok(())));
                }
                // While a selection passes over the log, the checkpoint has to be saved, and the reader may split.
                if matches!(self.steps.as_slice(), [] | [Step::Checkpoint(_)]) {
                    break;
                }
                continue;
            };
            match next {
                Some(Ok(change)) => {
                    let is_commit = change.kind() == ChangeKind::Commit;
                    self.push(change);
                    if is_commit && self.reach_checkpoint()? {
                        return Ok(AfterBatch::End(Ok(())));
                    }
                    if is_commit && to_commit {
                        break;
                    }
                }
                Some(Err(error)) if error.kind() == ErrorKind::Skipped => self.note(Note::Fault(error)),
                Some(Err(error)) => return Err(error),
                None if self.reach_checkpoint()? || self.changes.is_done() => return Ok(AfterBatch::End(Ok(()))),
                None => return Ok(AfterBatch::Idle),
            }
        }
        Ok(AfterBatch::More)
    }

    #[inline]
    fn push(&mut self, change: Change) {
        if let Some(warning) = change.event().table().and_then(|table| self.assumptions.warning(table)) {
            self.note(Note::Assumption(warning));
        }
        self.size.add_event(change.event());
        match change.kind() {
            ChangeKind::Rows => {}
            // MariaDB can log it compressed.
            ChangeKind::Statement => self.size.add(change.sql().map_or(0, <[u8]>::len)),
            _ if self.needs_all => {}
            _ => return,
        }
        self.steps.push(Step::Change(change, None));
    }

    fn note(&mut self, note: Note) {
        self.size.add_note();
        self.steps.push(Step::Note(note));
    }

    /// Says whether a signal has asked to stop here.
    #[inline]
    fn reach_checkpoint(&mut self) -> Result<bool> {
        let Some(interrupt) = &self.interrupt else { return Ok(false) };
        if let Some(checkpoint) = self.changes.checkpoint()? {
            self.size.add_note();
            self.steps.push(Step::Checkpoint(Some(Box::new(checkpoint))));
        }
        Ok(interrupt.has_come())
    }

    fn take_batch(&mut self, after: AfterBatch) -> Batch {
        let next_steps = Vec::with_capacity(self.steps.len());
        let steps = std::mem::replace(&mut self.steps, next_steps).into();
        Batch { steps, after, is_huge: self.size.is_huge(), ..Batch::default() }
    }
}

impl parallel::Batches for Batches {
    type Batch = Batch;

    fn next(&mut self, to_commit: bool) -> Option<(Batch, Weight)> {
        if self.is_done {
            return None;
        }
        if self.is_idle {
            self.source.wait();
        }
        let after = self.fill(to_commit).unwrap_or_else(|error| AfterBatch::End(Err(error)));
        (self.is_idle, self.is_done) = (matches!(after, AfterBatch::Idle), matches!(after, AfterBatch::End(_)));
        let (batch, weight) = (self.take_batch(after), self.size.end_batch());
        Some((batch, if self.is_idle && weight == Weight::Ordinary { Weight::Barrier } else { weight }))
    }

    fn ranges(&mut self) -> Option<Ranges> {
        (!self.is_done).then(|| self.changes.ranges(self.size.full_at()))?
    }

    fn fork(&self) -> Self {
        Self::new(self.changes.fork(), self.source, None, self.needs_all)
    }

    fn read(&mut self, range: Range<u64>) -> Option<Batch> {
        self.size.start_at(range.start);
        self.changes.seek(range);
        while let Some(change) = self.changes.next() {
            self.push(change.ok()?);
            // Compressed transactions can hold any amount.
            (!self.size.is_huge()).then_some(())?;
        }
        Some(self.take_batch(AfterBatch::More))
    }

    fn join(&mut self, fork: &mut Self, batch: &mut Batch) -> bool {
        // A range that could not be encoded is read again, as its checkpoint would pass the rows after the error.
        if self.is_done || matches!(batch.after, AfterBatch::End(_)) || !self.changes.join(&mut fork.changes) {
            return false;
        }
        let stops = self.reach_checkpoint();
        batch.steps.extend(self.steps.drain(..));
        self.is_done = !matches!(stops, Ok(false));
        if self.is_done {
            batch.after = AfterBatch::End(stops.map(drop));
        }
        true
    }
}
