//! Writing batches in order, one at a time, and perhaps on a second thread.

use std::mem;
use std::panic::resume_unwind;
use std::thread::{self, JoinHandle};

use super::batch::Batch;
use super::part::Part;
use crate::error::Result;

#[derive(Default)]
pub(super) struct Writer {
    pub(super) in_background: bool,
    running: Option<JoinHandle<Result<Batch>>>,
    /// The last full batch, emptied. Filling it again saves the page faults of a new one.
    spare: Batch,
}

impl Writer {
    /// Writes a full batch, and leaves the spare one in its place. It does so on one thread too, so that memory
    /// use and row groups do not depend on the number of threads.
    pub(super) fn write_full(&mut self, part: &mut Part, batch: &mut Batch) -> Result<()> {
        self.wait()?;
        let write = part.writing(mem::replace(batch, mem::take(&mut self.spare)));
        if self.in_background {
            self.running = Some(thread::Builder::new().spawn(write)?);
        } else {
            self.spare = write()?;
        }
        Ok(())
    }

    pub(super) fn write(&mut self, part: &mut Part, batch: &mut Batch) -> Result<()> {
        self.wait()?;
        let batch = mem::take(batch);
        if batch.rows() == 0 { Ok(()) } else { part.writing(batch)().map(drop) }
    }

    pub(super) fn wait(&mut self) -> Result<()> {
        if let Some(running) = self.running.take() {
            self.spare = running.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        }
        Ok(())
    }
}

impl Drop for Writer {
    /// The thread can hold the last reference to an incomplete part, which must be gone before the program is.
    fn drop(&mut self) {
        self.running.take().map(JoinHandle::join);
    }
}
