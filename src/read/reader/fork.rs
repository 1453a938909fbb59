//! A reader of ranges of another's file, and how that other moves past them.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;

use super::{Reader, Source};
use crate::read::ranges::{MAX_TRANSACTION, Ranges};

#[derive(Debug)]
pub(super) struct Fork {
    path: PathBuf,
    /// `None` until one is given.
    range: Option<Range<u64>>,
}

impl Reader {
    pub(crate) fn is_fork(&self) -> bool {
        self.fork.is_some()
    }

    /// The ranges from the next event on that end before `limit`.
    pub(crate) fn ranges(&mut self, size: u64, limit: u64) -> Option<Ranges> {
        let (start, _) = self.place_in_file()?;
        Ranges::new(File::open(&self.input.as_ref()?.path).ok()?, start, size, limit)
    }

    /// Where the next event starts and how far the file has been read, if the decoder is given the file's own bytes.
    fn place_in_file(&mut self) -> Option<(u64, u64)> {
        let file = self.file.as_mut().filter(|_| matches!(self.source, Source::Reading(_)))?;
        let (offset, buffered) = self.decoder.place_in_file()?;
        let read = file.stream_position().ok()?;
        // They differ in the later files of those that `cat` has joined.
        (offset + buffered == read).then_some((offset, read))
    }

    pub(crate) fn fork(&self) -> Self {
        let path = self.input.as_ref().filter(|_| self.file.is_some()).map(|input| input.path.clone());
        let fork = Some(Fork { path: path.unwrap_or_default(), range: None });
        Self { decoder: self.decoder.fork(MAX_TRANSACTION), has_begun: true, fork, ..Self::new(Source::Done) }
    }

    /// If the file cannot be opened, nothing is read, and the range is refused.
    pub(crate) fn seek(&mut self, range: Range<u64>) {
        let Some(fork) = &mut self.fork else { return };
        let open = || File::open(&fork.path).and_then(|mut file| file.seek(SeekFrom::Start(range.start)).map(|_| file));
        let len = range.end.saturating_sub(range.start);
        self.source = open().map_or(Source::Done, |file| Source::Range(file.take(len)));
        self.decoder.jump_to(range.start);
        fork.range = Some(range);
    }

    /// Moves past the fork's range, if that starts here and was read whole with the same schema.
    pub(crate) fn join(&mut self, fork: &mut Self) -> Option<()> {
        let range = fork.fork.as_mut()?.range.take()?;
        let (offset, read) = self.place_in_file()?;
        let is_whole = fork.decoder.place_in_file() == Some((range.end, 0));
        (offset == range.start && is_whole && self.decoder.agrees_with(&fork.decoder)).then_some(())?;
        self.file.as_mut()?.seek(SeekFrom::Start(range.end)).ok()?;
        self.decoder.catch_up_with(&fork.decoder);
        // It wraps if more had been read ahead than the range holds.
        self.progress.iter().for_each(|progress| progress.advance(range.end.wrapping_sub(read)));
        Some(())
    }
}
