//! Telling the caller how much of the input has been read.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::compression::Stream;
use super::inputs::Input;

pub(super) struct Progress {
    read: AtomicU64,
    total: OnceLock<Option<u64>>,
    report: Box<dyn Fn(u64, Option<u64>) + Send + Sync>,
}

impl Progress {
    pub(super) fn new(report: impl Fn(u64, Option<u64>) + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { read: AtomicU64::new(0), total: OnceLock::new(), report: Box::new(report) })
    }

    /// Counts what is read from `stream`. The first call takes the total from `inputs`, so skipped files are not in it.
    pub(super) fn count<'a>(self: &Arc<Self>, stream: Stream, inputs: impl Iterator<Item = &'a Input>) -> Stream {
        let size = |input: &Input| input.path.metadata().ok().filter(|_| !input.is_pipe).map(|file| file.len());
        self.total.get_or_init(|| inputs.map(size).sum());
        Box::new(Counted { stream, progress: Arc::clone(self) })
    }

    pub(super) fn advance(&self, len: u64) {
        (self.report)(self.read.fetch_add(len, Relaxed).wrapping_add(len), self.total.get().copied().flatten());
    }
}

struct Counted {
    stream: Stream,
    progress: Arc<Progress>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer).inspect(|&len| self.progress.advance(len as u64))
    }
}
