//! The inputs and the selection of a command, and its loop.

use std::num::NonZeroUsize;
use std::thread;
use std::time::Duration;

use binlogue::{Change, Changes, ErrorKind, Reader, Result, SelectedEvents, Selection};

use crate::options::input::Input;
use crate::options::selection::SelectionArguments;
use crate::options::time::Zone;
use crate::output::report::Report;
use crate::parallel::batch_size::{BATCH_BYTES, BatchSize};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Only one thread at a time writes, or reads a large transaction, which seldom keeps more than this many busy.
const MAX_THREADS_BY_DEFAULT: usize = 8;
const MAX_THREADS: usize = 64;

#[derive(clap::Args)]
pub struct Source {
    #[command(flatten)]
    input: Input,
    /// Wait for more at the end, and go on to each new file
    #[arg(long)]
    follow: bool,
    /// Use at most this many threads; the output is the same [default: the cores, up to 8]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Lets tests share a small file between threads
    #[arg(long, hide = true)]
    batch_bytes: Option<NonZeroUsize>,
    #[command(flatten)]
    selection: SelectionArguments,
}

impl Source {
    pub fn changes(&self, report: &Report) -> Result<Changes> {
        self.open(report).map(|(reader, selection)| reader.changes().select(selection))
    }

    pub fn events(&self, report: &Report) -> Result<SelectedEvents> {
        self.open(report).map(|(reader, selection)| reader.select(selection))
    }

    /// What opens the input, as often as it is called, and the selection.
    pub fn reopenable(&self, report: &Report) -> Result<(impl FnMut() -> Result<Reader>, Selection)> {
        let mut open = self.input.reopenable(report)?;
        self.selection.warn_of_whole_domains(report);
        let selection = self.selection.selection(&Vec::from_iter(open()?.files()), report)?;
        Ok((open, selection))
    }

    fn open(&self, report: &Report) -> Result<(Reader, Selection)> {
        let reader = self.input.events(self.follow, report)?;
        let selection = self.selection.selection(&Vec::from_iter(reader.files()), report)?;
        Ok((reader, selection))
    }

    /// The zone to print times in: UTC, unless another is given.
    pub fn output_zone(&self) -> Result<Zone> {
        self.selection.time_zone.for_output()
    }

    /// The local zone, unless another is given.
    pub fn local_zone(&self) -> Result<Zone> {
        self.selection.time_zone.for_arguments()
    }

    pub fn selects_content(&self) -> bool {
        self.selection.selects_content()
    }

    pub fn stops_at_gtids(&self) -> bool {
        self.selection.stops_at_gtids()
    }

    /// Waits for a followed file to grow. A read from a pipe does its own waiting.
    pub fn wait(&self) {
        if !self.input.ends_in_pipe() {
            thread::sleep(POLL_INTERVAL);
        }
    }

    pub fn threads(&self) -> usize {
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.threads.map_or_else(|| cores().min(MAX_THREADS_BY_DEFAULT), NonZeroUsize::get).min(MAX_THREADS)
    }

    /// What decides when a batch is full.
    pub fn batch_size(&self) -> BatchSize {
        BatchSize::new(self.batch_bytes.map_or(BATCH_BYTES, NonZeroUsize::get))
    }

    pub fn follows(&self) -> bool {
        self.follow
    }
}

pub enum Next {
    Change(Change),
    /// A followed file has no more for now. Flush, then [`Source::wait`].
    Idle,
    End,
}

/// The next change, once the warnings before it have been printed.
#[inline]
pub fn next(changes: &mut Changes, report: &Report) -> Result<Next> {
    loop {
        let change = changes.next();
        changes.take_warnings().into_iter().for_each(|warning| report.warn(warning));
        match change {
            Some(Ok(change)) => return Ok(Next::Change(change)),
            Some(Err(error)) if error.kind() == ErrorKind::Skipped => report.fault(&error),
            Some(Err(error)) => return Err(error),
            None => return Ok(if changes.is_done() { Next::End } else { Next::Idle }),
        }
    }
}
