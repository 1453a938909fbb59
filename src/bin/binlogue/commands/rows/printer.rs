//! Encoding batches, and printing them in order.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Seek, Write};

use binlogue::Result;
use binlogue::format::{Encoder, Output, State};
use tempfile::SpooledTempFile;

use super::batch::{AfterBatch, Batch, Note};
use super::checkpoint::CheckpointFile;
use super::format::FormatArguments;
use crate::output::report::Report;
use crate::output::stdout;
use crate::parallel::Worker;

/// A row's text can be a thousand times its size, so past this the rest of a batch waits for its turn.
const MAX_ENCODED_AHEAD: usize = 4 << 20;
/// A thread lets go of a larger output buffer than this.
const MAX_KEPT: usize = 2 * MAX_ENCODED_AHEAD;

/// What the threads take turns at.
pub struct Printer {
    /// For what a thread has not encoded ahead of its turn.
    pub encoder: Box<dyn Encoder>,
    pub format: &'static FormatArguments,
    pub checkpoint: Option<CheckpointFile>,
    pub report: &'static Report,
    /// Where a script waits until it is known to be whole.
    pub held: Option<SpooledTempFile>,
    /// The warnings that are given only once, and have been.
    pub said: HashSet<String>,
}

impl Printer {
    /// Prints what has been encoded of `batch`.
    fn print(&mut self, batch: &mut Batch, out: &mut Output) -> Result<()> {
        for note in batch.notes.drain(..) {
            match note {
                Note::Warning(warning) => self.report.warn(warning),
                Note::Assumption(warning) if self.said.insert(warning.clone()) => self.report.warn(warning),
                Note::OfTable(warning) if self.said.insert(format!("{:?} {}", warning.table(), warning.message())) => {
                    self.report.warn(warning);
                }
                Note::Assumption(_) | Note::OfTable(_) => {}
                Note::Fault(error) => self.report.fault(&error),
            }
        }
        // What was not written must never be covered by a checkpoint.
        match &mut self.held {
            Some(held) => held.write_all(out.as_bytes())?,
            None => stdout::write(&self.format.printed(out, self.encoder.medium()))?,
        }
        if out.as_bytes().len() > MAX_KEPT {
            *out = self.format.output();
        }
        out.clear();
        if let Some((file, checkpoint)) = self.checkpoint.as_mut().zip(batch.checkpoint.take()) {
            file.advance(*checkpoint);
        }
        Ok(())
    }

    fn release(&mut self) -> Result<()> {
        let Some(mut held) = self.held.take() else { return Ok(()) };
        held.rewind()?;
        let (mut held, mut lines) = (BufReader::new(held), Vec::new());
        // Whole lines, since a terminal is sent whole characters.
        while held.by_ref().take(stdout::BATCH_SIZE as u64).read_to_end(&mut lines)? > 0 {
            held.read_until(b'\n', &mut lines)?;
            stdout::write(&lines)?;
            lines.clear();
        }
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        self.checkpoint.as_mut().map_or(Ok(()), CheckpointFile::save)
    }
}

pub struct BatchEncoder {
    /// `None` on one thread, where working ahead would only cost a copy.
    pub encoder: Option<Box<dyn Encoder>>,
    pub out: Output,
}

impl Worker for BatchEncoder {
    type Batch = Batch;
    type Sink = Printer;

    fn prepare(&mut self, batch: &mut Batch) {
        // Nothing runs beside a huge batch, and each thread's encoder would keep buffers of its size.
        let Some(encoder) = self.encoder.as_deref_mut().filter(|_| !batch.is_huge) else { return };
        match encoder.state() {
            State::None => batch.encode(encoder, &mut self.out, MAX_ENCODED_AHEAD),
            _ => batch.draft(encoder, MAX_ENCODED_AHEAD),
        }
    }

    fn deliver(&mut self, mut batch: Batch, printer: &mut Printer) -> Result<()> {
        loop {
            batch.encode(printer.encoder.as_mut(), &mut self.out, stdout::BATCH_SIZE);
            printer.print(&mut batch, &mut self.out)?;
            if batch.is_encoded() {
                break;
            }
        }
        match std::mem::take(&mut batch.after) {
            AfterBatch::More if !printer.checkpoint.as_ref().is_some_and(CheckpointFile::is_due) => Ok(()),
            AfterBatch::More | AfterBatch::Idle => printer.save(),
            AfterBatch::End(outcome) => {
                let finished = printer.encoder.finish(&mut self.out);
                printer.print(&mut batch, &mut self.out)?;
                printer.save().and(outcome).and(finished)?;
                printer.release()
            }
        }
    }
}
