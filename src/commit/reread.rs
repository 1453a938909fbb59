//! The events of a large transaction, left in their file to be read again at the commit.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use super::buffer::{Held, RECENT};
use super::file_window::FileWindow;
use crate::change::HeldAs;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Event, Origin};
use crate::read::{PAGE_SIZE, Reader};
use crate::scan::Source;
use crate::table::Table;

/// Where the files that events name may be found.
#[derive(Debug, Default)]
pub(super) struct LogPaths {
    paths: BTreeMap<String, PathBuf>,
    crcs_are_verified: bool,
}

impl LogPaths {
    pub(super) fn of(reader: &Reader) -> Self {
        let paths = reader.unopened().map(|(name, path)| (name.to_owned(), path.to_owned())).collect();
        Self { paths, crcs_are_verified: reader.decoder().options().verify_checksums }
    }
}

#[derive(Debug)]
struct Extent {
    offset: u64,
    size: u32,
    /// Shows that the second reading gives the bytes of the first.
    crc: u32,
    table: Option<Arc<Table>>,
    held_as: HeldAs,
}

/// The places of events that have one origin, in log order.
#[derive(Debug)]
pub(super) struct Reread {
    places: VecDeque<Extent>,
    /// About how many bytes `places` keeps alive.
    memory: usize,
    origin: Arc<Origin>,
    has_verified_crcs: bool,
    file: File,
    file_len: u64,
    window: FileWindow,
}

impl Reread {
    /// `None` unless a file has `sample` at its offset. That rules out pipes, compression and pasted text.
    #[cold]
    pub(super) fn like(sample: &Event, logs: &LogPaths) -> Option<Self> {
        let path = logs.paths.get(sample.file()?).filter(|path| path.is_file() && !sample.is_in_payload())?;
        let mut reread = Self {
            places: VecDeque::new(),
            memory: 0,
            origin: Arc::clone(&sample.block.origin),
            has_verified_crcs: logs.crcs_are_verified && sample.origin().crc_len > 0,
            file: File::open(path).ok()?,
            file_len: 0,
            window: FileWindow::default(),
        };
        let start = sample.as_bytes().chunks(PAGE_SIZE).next()?;
        (reread.window.read(&reread.file, sample.offset(), start.len()).ok()? == start).then_some(reread)
    }

    /// False if reading the event again would not give all of it, or the places have outgrown `max_memory`.
    pub(super) fn push(&mut self, event: &Event, held_as: HeldAs, max_memory: usize) -> bool {
        if event.end_offset() > self.file_len {
            self.file_len = self.file.metadata().map_or(0, |metadata| metadata.len());
        }
        self.memory += size_of::<Extent>();
        if let Some(table) = event.table() {
            let mut recent = self.places.iter().rev().take(RECENT).filter_map(|earlier| earlier.table.as_ref());
            self.memory += if recent.any(|earlier| Arc::ptr_eq(earlier, table)) { 0 } else { table.memory };
        }
        let fits = self.memory <= max_memory
            && Arc::ptr_eq(&event.block.origin, &self.origin)
            && event.end_offset() <= self.file_len
            && event.warnings().is_empty()
            && event.schema_changes().is_empty();
        if fits {
            let crc = match event.as_bytes().last_chunk() {
                Some(stored) if self.has_verified_crcs => u32::from_le_bytes(*stored),
                _ => self.crc(event.as_bytes()),
            };
            let table = event.table().cloned();
            self.places.push_back(Extent { offset: event.offset(), size: event.size, crc, table, held_as });
        }
        fits
    }

    /// Forgets the last event, and gives its size.
    pub(super) fn pop(&mut self) -> Option<u32> {
        self.places.pop_back().map(|place| place.size)
    }

    /// Takes the first event.
    pub(super) fn next(&mut self) -> Result<Option<Held>> {
        let Some(Extent { offset, size, crc, table, held_as }) = self.places.pop_front() else { return Ok(None) };
        let read = self.window.block(&self.file, offset, size as usize, &self.origin);
        let (block, start) = read.map_err(|error| self.failed(offset, error))?;
        let event = Event::in_block(block, start, table, offset);
        let intact = event.filter(|event| event.size == size && self.crc(event.as_bytes()) == crc);
        Ok(Some(Held { event: intact.ok_or_else(|| self.failed(offset, "the file has changed"))?, held_as }))
    }

    fn crc(&self, event: &[u8]) -> u32 {
        crc32fast::hash(event.get(..event.len().saturating_sub(self.origin.crc_len)).unwrap_or_default())
    }

    #[cold]
    fn failed(&self, offset: u64, cause: impl std::fmt::Display) -> Error {
        let message = format!("cannot read a large transaction again at its commit: {cause}");
        Error::new(ErrorKind::Io, message).in_file(self.origin.file.as_deref()).at(offset)
    }
}
