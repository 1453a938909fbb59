//! Held events, in a temporary file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

use super::buffer::Held;
use super::file_window::FileWindow;
use crate::change::HeldAs;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Event, Origin};
use crate::limits::Limits;
use crate::table::Table;

/// A record is an event's offset, size, context and role, and then its bytes.
const HEAD_LEN: usize = 17;
const BUFFER_SIZE: usize = 128 << 10;

#[inline]
pub(super) fn record_len(event_size: u32) -> u64 {
    u64::from(event_size) + HEAD_LEN as u64
}

/// What stays in memory, shared by many records.
#[derive(Debug)]
enum Context {
    Shared(Arc<Origin>, Option<Arc<Table>>),
    /// DDL, or an event with a warning.
    Whole(Event),
}

#[derive(Debug)]
pub(super) struct Spill {
    file: File,
    /// The records are `written` bytes of the file, and then `unwritten`.
    written: u64,
    unwritten: Vec<u8>,
    window: FileWindow,
    contexts: Vec<Context>,
    /// By the addresses of the origin and the table, which `contexts` keeps from being reused.
    indexes: BTreeMap<(usize, usize), u32>,
    /// By id. A table that has left the decoder's cache comes back as a copy, which must not count again.
    tables: BTreeMap<u64, Arc<Table>>,
    /// About how many bytes `contexts` keeps alive, and the most that it may.
    memory: usize,
    max_memory: usize,
}

#[cfg(feature = "tempfile")]
fn create() -> Result<File> {
    tempfile::tempfile().map_err(failed)
}

#[cfg(not(feature = "tempfile"))]
fn create() -> Result<File> {
    Err(Error::missing_feature("holding a large transaction until it commits", "tempfile"))
}

fn failed(error: io::Error) -> Error {
    let folder = std::env::temp_dir();
    let message =
        format!("cannot hold a large transaction in {}: {error}; set TMPDIR to a folder with room", folder.display());
    Error::new(ErrorKind::Io, message)
}

impl Spill {
    pub(super) fn new(limits: &Limits) -> Result<Self> {
        Ok(Self {
            file: create()?,
            written: 0,
            unwritten: Vec::with_capacity(BUFFER_SIZE),
            window: FileWindow::default(),
            contexts: Vec::new(),
            indexes: BTreeMap::new(),
            tables: BTreeMap::new(),
            memory: 0,
            max_memory: limits.table_memory,
        })
    }

    pub(super) fn len(&self) -> u64 {
        self.written + self.unwritten.len() as u64
    }

    pub(super) fn memory(&self) -> usize {
        self.memory
    }

    pub(super) fn push(&mut self, event: &Event, held_as: HeldAs) -> Result<()> {
        let context = self.context_of(event).to_le_bytes();
        if self.memory > self.max_memory {
            return Err(Error::limit("the memory for the transaction's tables", "table_memory", self.max_memory));
        }
        let head = [&event.offset().to_le_bytes()[..], &event.size.to_le_bytes(), &context, &[held_as as u8]];
        head.into_iter().for_each(|part| self.unwritten.extend_from_slice(part));
        if self.unwritten.len() + event.as_bytes().len() + HEAD_LEN > BUFFER_SIZE {
            return self.write(event.as_bytes()).map_err(failed);
        }
        self.unwritten.extend_from_slice(event.as_bytes());
        Ok(())
    }

    fn context_of(&mut self, event: &Event) -> u32 {
        let next = self.contexts.len() as u32;
        if !event.warnings().is_empty() || !event.schema_changes().is_empty() {
            self.memory += size_of::<Context>() + event.size as usize + event.table().map_or(0, |table| table.memory);
            self.contexts.push(Context::Whole(event.compacted()));
            return next;
        }
        let origin = &event.block.origin;
        let table = event.table().map(|table| {
            let known = self.tables.entry(table.id()).or_insert_with(|| {
                self.memory += table.memory;
                Arc::clone(table)
            });
            if !Arc::ptr_eq(known, table) && !known.is_copy_of(table) {
                self.memory += table.memory;
                *known = Arc::clone(table);
            }
            &*known
        });
        let key = (Arc::as_ptr(origin).addr(), table.map_or(0, |table| Arc::as_ptr(table).addr()));
        *self.indexes.entry(key).or_insert_with(|| {
            self.memory += size_of::<Context>() + size_of::<Origin>();
            self.contexts.push(Context::Shared(Arc::clone(origin), table.cloned()));
            next
        })
    }

    fn write(&mut self, more: &[u8]) -> io::Result<()> {
        self.window.forget();
        self.file.seek(SeekFrom::Start(self.written))?;
        self.file.write_all(&self.unwritten)?;
        self.file.write_all(more)?;
        self.written += (self.unwritten.len() + more.len()) as u64;
        self.unwritten.clear();
        Ok(())
    }

    /// Makes every record readable, and gives their length.
    pub(super) fn flush(&mut self) -> Result<u64> {
        self.write(&[]).map_err(failed)?;
        Ok(self.written)
    }

    /// Drops `len` bytes of records from the end, or all if there are fewer. Gives how many went.
    pub(super) fn shorten(&mut self, len: u64) -> u64 {
        let dropped = len.min(self.len());
        let left = self.len() - dropped;
        self.unwritten.truncate(left.saturating_sub(self.written) as usize);
        self.written = self.written.min(left);
        dropped
    }

    /// Takes the first record of `unread`.
    pub(super) fn next(&mut self, unread: &mut Range<u64>) -> Result<Option<Held>> {
        if unread.is_empty() {
            return Ok(None);
        }
        let held =
            self.read(unread.start).and_then(|held| held.ok_or(io::ErrorKind::InvalidData.into())).map_err(failed)?;
        unread.start += record_len(held.event.size);
        Ok(Some(held))
    }

    fn read(&mut self, at: u64) -> io::Result<Option<Held>> {
        let Some(&head) = self.window.read(&self.file, at, HEAD_LEN)?.first_chunk::<HEAD_LEN>() else {
            return Ok(None);
        };
        let [offset @ .., s0, s1, s2, s3, c0, c1, c2, c3, held_as] = head;
        let size = u32::from_le_bytes([s0, s1, s2, s3]) as usize;
        let event = match self.contexts.get(u32::from_le_bytes([c0, c1, c2, c3]) as usize) {
            Some(Context::Shared(origin, table)) => {
                let (block, start) = self.window.block(&self.file, at + HEAD_LEN as u64, size, origin)?;
                Event::in_block(block, start, table.clone(), u64::from_le_bytes(offset))
            }
            Some(Context::Whole(event)) => Some(event.clone()),
            None => None,
        };
        let held_as = [HeldAs::Rows, HeldAs::RowsWithSql, HeldAs::Sql, HeldAs::Statement, HeldAs::Other]
            .into_iter()
            .find(|it| *it as u8 == held_as);
        Ok(event.zip(held_as).map(|(event, held_as)| Held { event, held_as }))
    }
}
