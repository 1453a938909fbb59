//! One event, which owns a share of its read buffer.

use std::sync::{Arc, LazyLock};
use std::{array, fmt, ptr};

use bytes::Bytes;

use super::block::{Block, Extras, LogKind, Origin};
use super::{Body, FormatDescription, Frame, Header, Query, Rows};
use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Result};
use crate::inflate::inflate;
use crate::position::GtidSet;
use crate::schema::SchemaChange;
use crate::table::Table;

/// An event whose framing and CRC have been checked.
///
/// It shares the buffer that it was read into, so it is cheap to clone and can be sent to another thread.
/// Nothing more is decoded until [`body`](Self::body) is called.
#[derive(Clone)]
pub struct Event {
    pub(crate) block: Arc<Block>,
    pub(crate) table: Option<Arc<Table>>,
    pub(crate) offset: u64,
    /// Where the event is in the block.
    pub(crate) start: usize,
    pub(crate) size: u32,
    pub(crate) event_type: EventType,
}

/// An event that holds no reference count yet.
#[derive(Clone, Copy)]
pub(crate) struct EventParts<'a> {
    pub(crate) block: &'a Arc<Block>,
    pub(crate) table: Option<&'a Arc<Table>>,
    pub(crate) offset: u64,
    pub(crate) start: usize,
    pub(crate) size: u32,
    pub(crate) event_type: EventType,
}

impl EventParts<'_> {
    #[inline(always)]
    pub(crate) fn to_event(self) -> Event {
        let Self { block, table, offset, start, size, event_type } = self;
        Event { block: Arc::clone(block), table: table.cloned(), offset, start, size, event_type }
    }
}

impl Event {
    /// Where a file's first event is, after the magic bytes.
    pub(crate) const FIRST_OFFSET: u64 = 4;

    /// The header.
    #[inline]
    pub fn header(&self) -> Header {
        Header::new(self.block.bytes.get(self.start..).and_then(<[u8]>::first_chunk).unwrap_or(&[0; Header::LEN]))
    }

    /// The type of event.
    #[inline]
    pub fn event_type(&self) -> EventType {
        self.event_type
    }

    /// The name of the event's file, without its folder, if it is known.
    #[inline]
    pub fn file(&self) -> Option<&str> {
        self.origin().file.as_deref()
    }

    /// Where the event starts in its file. Inside a compressed transaction, where that starts.
    #[inline]
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Where the event ends in its file. Inside a compressed transaction, where that ends.
    #[inline]
    pub fn end_offset(&self) -> u64 {
        self.origin().span.as_ref().map_or(self.offset.saturating_add(self.size.into()), |span| span.end)
    }

    /// Whether the event was unpacked from a `Transaction_payload`.
    #[inline]
    pub fn is_in_payload(&self) -> bool {
        self.origin().in_payload
    }

    /// The `Format_desc` in force.
    #[inline]
    pub fn format(&self) -> &FormatDescription {
        &self.origin().format
    }

    /// The table of a `Table_map` or a rows event.
    #[inline]
    pub fn table(&self) -> Option<&Arc<Table>> {
        self.table.as_ref()
    }

    /// What a DDL statement did to databases and tables.
    #[inline]
    pub fn schema_changes(&self) -> &[SchemaChange] {
        self.block.extras.as_ref().map_or(&[], |extras| &extras.schema_changes)
    }

    /// What the decoder went on past at this event, such as a definition that became unknown.
    #[inline]
    pub fn warnings(&self) -> &[Error] {
        self.block.extras.as_ref().map_or(&[], |extras| &extras.warnings)
    }

    /// The whole event, with its header and CRC.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        self.block.bytes.get(self.start..self.start + self.size as usize).unwrap_or_default()
    }

    /// Decodes what follows the header. Rows are left to be decoded as they are asked for.
    ///
    /// # Errors
    ///
    /// If the event does not follow its layout. Later events are not affected.
    #[inline(always)]
    pub fn body(&self) -> Result<Body<'_>> {
        Body::parse(Frame::of(self))
    }

    /// The rows, if this is a rows event. That is a little quicker than to match on [`body`](Self::body).
    ///
    /// # Errors
    ///
    /// If the event does not follow its layout.
    #[inline(always)]
    pub fn rows(&self) -> Result<Option<Rows<'_>>> {
        if !self.event_type.is_rows() {
            return Ok(None);
        }
        Rows::parse(self).map(Some).map_err(|error| self.pinpoint(error))
    }

    /// The statement of a `Query` or a `LOAD DATA`.
    #[inline]
    pub(crate) fn query(&self) -> Result<Option<Query<'_>>> {
        Ok(match self.body()? {
            Body::Query(query) => Some(query),
            Body::ExecuteLoadQuery(load) => Some(load.query()),
            _ => None,
        })
    }

    /// The GTID set at the top of a file, if this is the event that has it.
    pub(crate) fn top_set(&self) -> Option<Result<GtidSet>> {
        if !matches!(self.event_type, EventType::PREVIOUS_GTIDS | EventType::GTID_LIST) {
            return None;
        }
        match self.body() {
            Ok(Body::PreviousGtids(previous)) => Some(previous.to_set()),
            Ok(Body::GtidList(list)) => Some(list.to_set()),
            body => body.err().map(Err),
        }
    }

    /// Whether this is a file's own `Format_desc`.
    pub(crate) fn starts_file(&self) -> bool {
        self.event_type == EventType::FORMAT_DESCRIPTION
            && self.offset == Self::FIRST_OFFSET
            && self.origin().kind != LogKind::Pasted
    }

    /// Adds this event's file, offset, type and table to an error that has none.
    #[cold]
    pub fn pinpoint(&self, error: Error) -> Error {
        let error = error.in_file(self.file()).in_event(self.event_type);
        let error = if self.size == 0 { error } else { error.at(self.offset) };
        match &self.table {
            Some(table) => error.in_table(table),
            None => error,
        }
    }

    #[inline]
    pub(crate) fn origin(&self) -> &Origin {
        &self.block.origin
    }

    /// The bytes between the header and the CRC.
    #[inline]
    pub(crate) fn data(&self) -> &[u8] {
        let end = (self.start + self.size as usize).wrapping_sub(self.origin().crc_len);
        self.block.bytes.get(self.start + Header::LEN..end).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn post_header_len(&self) -> u8 {
        self.format().post_header_len(self.event_type)
    }

    pub(crate) fn inflate(&self, deflated: &[u8]) -> Result<Vec<u8>> {
        inflate(deflated, self.origin().inflated_size, ErrorKind::Malformed)
    }

    /// Keeps what `expand` makes for as long as the event lives. See [`can_expand`](Self::can_expand).
    pub(crate) fn expanded(&self, expand: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
        self.block.extras.as_ref().ok_or_else(Self::cannot_expand)?.expanded(expand)
    }

    #[cold]
    pub(crate) fn cannot_expand() -> Error {
        Error::new(ErrorKind::Unsupported, "what has to be inflated or rewritten cannot be borrowed; use a Decoder")
    }

    /// Whether the event needs [`Extras`] to be decoded.
    #[inline]
    pub(crate) fn can_expand(&self) -> bool {
        self.event_type.is_deflated() || self.event_type == EventType::PARTIAL_UPDATE_ROWS
    }

    /// The event at `start` in a block, if all of it is there.
    pub(crate) fn in_block(block: Arc<Block>, start: usize, table: Option<Arc<Table>>, offset: u64) -> Option<Self> {
        let bytes = block.bytes.get(start..)?;
        let header = bytes.first_chunk().map(Header::new).filter(|header| header.size() as usize <= bytes.len())?;
        let mut event = Self { block, table, offset, start, size: header.size(), event_type: header.event_type() };
        if event.can_expand() {
            event.attach(Extras::default());
        }
        Some(event)
    }

    /// An empty event to [`overwrite`](Self::overwrite).
    pub(crate) fn placeholder() -> Self {
        static EMPTY: LazyLock<Arc<Block>> = LazyLock::new(|| {
            let origin = Arc::new(Origin::assumed(LogKind::Stream, 0));
            Arc::new(Block { bytes: Bytes::new(), origin, extras: None })
        });
        Self { block: Arc::clone(&EMPTY), table: None, offset: 0, start: 0, size: 0, event_type: EventType(0) }
    }

    /// A placeholder with a type, for what is parsed from borrowed bytes.
    pub(crate) fn stand_in(event_type: EventType) -> &'static Self {
        static ALL: LazyLock<[Event; 256]> = LazyLock::new(|| {
            array::from_fn(|code| Event { event_type: EventType(code as u8), ..Event::placeholder() })
        });
        let [first, ..] = &*ALL;
        ALL.get(usize::from(event_type.0)).unwrap_or(first)
    }

    /// Becomes a placeholder if it is large, so that it and the next need not both be in memory.
    pub(crate) fn release_if_large(&mut self) {
        if self.size > 1 << 20 {
            *self = Self::placeholder();
        }
    }

    /// Whether the event can have warnings or schema changes.
    #[inline]
    pub(crate) fn has_extras(&self) -> bool {
        self.block.extras.is_some()
    }

    /// Becomes `other`. Atomic operations are slow, so an `Arc` is cloned only if it differs.
    #[inline(always)]
    pub(crate) fn overwrite(&mut self, other: EventParts<'_>) {
        if !Arc::ptr_eq(&self.block, other.block) {
            self.block = Arc::clone(other.block);
        }
        if self.table.as_ref().map_or(ptr::null(), Arc::as_ptr) != other.table.map_or(ptr::null(), Arc::as_ptr) {
            self.table = other.table.cloned();
        }
        (self.offset, self.start, self.size, self.event_type) =
            (other.offset, other.start, other.size, other.event_type);
    }

    #[inline(always)]
    pub(crate) fn parts(&self) -> EventParts<'_> {
        let Self { ref block, ref table, offset, start, size, event_type } = *self;
        EventParts { block, table: table.as_ref(), offset, start, size, event_type }
    }

    /// A copy that does not keep a read buffer alive.
    pub(crate) fn compacted(&self) -> Self {
        let mut event = self.clone();
        event.attach(Extras::with(self.schema_changes().to_vec(), self.warnings().to_vec()));
        event
    }

    /// What [`pinpoint`](Self::pinpoint) needs, and no more. It is never given out, as it has no header or body.
    pub(crate) fn without_bytes(&self) -> Self {
        let block = Block { bytes: Bytes::new(), origin: Arc::clone(&self.block.origin), extras: None };
        Self { block: Arc::new(block), table: self.table.clone(), start: 0, ..*self }
    }

    /// Moves the event to a block of its own. A small one is copied, so that it does not keep a whole buffer alive.
    #[cold]
    pub(crate) fn detach(&mut self, origin: Arc<Origin>, extras: Extras) {
        let own = self.as_bytes();
        let bytes = if own.len() < 32 << 10 { Bytes::copy_from_slice(own) } else { self.block.bytes.slice_ref(own) };
        self.block = Arc::new(Block { bytes, origin, extras: Some(Box::new(extras)) });
        self.start = 0;
    }

    pub(crate) fn attach(&mut self, extras: Extras) {
        self.detach(Arc::clone(&self.block.origin), extras);
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event")
            .field("file", &self.file())
            .field("offset", &self.offset)
            .field("header", &self.header())
            .finish_non_exhaustive()
    }
}
