//! What the events of one read buffer share, so that making an event costs one reference count.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use super::FormatDescription;
use crate::error::{Error, Result};
use crate::schema::SchemaChange;

pub(crate) const CRC_LEN: usize = 4;

/// Where events come from.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(crate) file: Option<Arc<str>>,
    pub(crate) format: Arc<FormatDescription>,
    /// The bytes after an event's data: 4 or 0.
    pub(crate) crc_len: usize,
    pub(crate) inflated_size: usize,
    /// The offsets of events that have no bytes of their own in the file.
    pub(crate) span: Option<Range<u64>>,
    pub(crate) in_payload: bool,
    pub(crate) kind: LogKind,
    /// Whether the file's own `Format_desc` has the in-use flag. A relay log holds the source's too.
    pub(crate) in_use: bool,
}

impl Origin {
    /// What to go by until a `Format_desc` has come.
    pub(crate) fn assumed(kind: LogKind, inflated_size: usize) -> Self {
        let format = Arc::new(FormatDescription::assumed(false));
        Self { file: None, format, crc_len: 0, inflated_size, span: None, in_payload: false, kind, in_use: false }
    }
}

/// Whether two names are one allocation. That is how a name is compared for each event.
#[inline(always)]
pub(crate) fn is_same_file(one: &Option<Arc<str>>, other: &Option<Arc<str>>) -> bool {
    let address = |file: &Option<Arc<str>>| file.as_ref().map_or(0, |name| Arc::as_ptr(name).addr());
    address(one) == address(other)
}

#[inline(always)]
pub(crate) fn set_file(file: &mut Option<Arc<str>>, to: &Option<Arc<str>>) {
    if !is_same_file(file, to) {
        file.clone_from(to);
    }
}

/// What the events are read from. The framer decides it, at a file's first event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LogKind {
    Binlog,
    /// A transaction can go on in the next file, and `log_pos` is the source's.
    RelayLog,
    Stream,
    /// `BINLOG '...'` text, which holds only some of a transaction's events.
    Pasted,
}

#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) bytes: Bytes,
    pub(crate) origin: Arc<Origin>,
    /// Only in a block that holds a single event.
    pub(crate) extras: Option<Box<Extras>>,
}

/// What a rare event has besides its bytes.
#[derive(Debug, Default)]
pub(crate) struct Extras {
    /// Its data inflated, or with JSON diffs applied, once someone has asked.
    expanded: OnceLock<Vec<u8>>,
    /// The row images that a selection kept, which stand in for those in its bytes.
    pub(super) retained: Option<Vec<u8>>,
    pub(super) schema_changes: Vec<SchemaChange>,
    pub(super) warnings: Vec<Error>,
}

impl Extras {
    pub(crate) fn with(schema_changes: Vec<SchemaChange>, warnings: Vec<Error>) -> Self {
        Self { schema_changes, warnings, ..Self::default() }
    }

    pub(super) fn retaining(images: Vec<u8>, warnings: Vec<Error>) -> Self {
        Self { retained: Some(images), warnings, ..Self::default() }
    }

    pub(crate) fn expanded(&self, expand: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
        match self.expanded.get() {
            Some(bytes) => Ok(bytes),
            None => expand().map(|bytes| self.expanded.get_or_init(|| bytes).as_slice()),
        }
    }
}
