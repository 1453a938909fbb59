//! The sans-IO core: bytes in, events out.

mod buffer;
mod checksum;
mod damage;
mod evidence;
mod fork;
mod framer;
mod history;
mod locator;
mod magic;
#[cfg(feature = "base64")]
mod pasted;
mod payload;
mod survey;
mod tables;
mod zstd;

use std::sync::Arc;

use bytes::Bytes;

pub(crate) use self::checksum::{check_crc, check_format};
use self::framer::Framer;
pub(crate) use self::framer::too_small;
use self::history::History;
pub(crate) use self::magic::{MAGIC, is_log, verify as check_magic};
#[cfg(feature = "base64")]
pub(crate) use self::pasted::shows_checksums;
use self::payload::Unpacker;
pub(crate) use self::survey::Survey;
use self::tables::Tables;
use self::zstd::Zstd;
use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Event, EventParts, Extras, LogKind, Query};
use crate::options::Options;
use crate::salvage::Loss;
use crate::schema::Schema;

/// Turns bytes into [`Event`]s, doing no I/O of its own. Use a [`Reader`](crate::Reader) for files.
///
/// Bytes may arrive in chunks of any size. Only an event that straddles two chunks is copied.
///
/// ```
/// use binlogue::{Decoder, Options};
///
/// let log = std::fs::read("testdata/mysql84-shop/mysql-bin.000001")?;
/// let mut decoder = Decoder::for_file(Options::new());
/// for chunk in log.chunks(1000) {
///     decoder.push(chunk.to_vec());
///     while let Some(event) = decoder.next_event()? {
///         println!("{} at {}", event.event_type(), event.offset());
///     }
/// }
/// decoder.finish()?;
/// # Ok::<(), binlogue::Error>(())
/// ```
#[derive(Debug)]
pub struct Decoder {
    options: Options,
    framer: Framer,
    is_stream: bool,
    unpacker: Option<Box<Unpacker>>,
    /// The most bytes that a compressed transaction may hold. Only a fork has a limit.
    max_payload: u64,
    zstd: Zstd,
    tables: Tables,
    history: Box<History>,
    /// The error that ended the input.
    failure: Option<Error>,
}

impl Decoder {
    /// A decoder for the bytes of a binlog or relay log, from its first. Offsets are counted.
    pub fn for_file(options: Options) -> Self {
        Self::new(options, false)
    }

    /// A decoder for the events of a replication stream, without the protocol's packet headers and status bytes.
    ///
    /// The file name comes from `Rotate` events and offsets from the headers, since a server leaves some events out.
    /// A client library may give the events inside a compressed transaction after it, as mysql_async does. They come once.
    pub fn for_stream(options: Options) -> Self {
        Self::new(options, true)
    }

    fn new(options: Options, is_stream: bool) -> Self {
        let framer = Framer::new(is_stream, &options);
        Self {
            options,
            framer,
            is_stream,
            unpacker: None,
            max_payload: u64::MAX,
            zstd: Zstd::default(),
            tables: Tables::default(),
            history: Box::default(),
            failure: None,
        }
    }

    /// Starts on another file, or a new connection's stream, dropping any bytes left of the last one.
    pub fn start_file(&mut self, name: &str) {
        self.start(Some(name.into()), self.is_stream);
    }

    pub(crate) fn start(&mut self, name: Option<Arc<str>>, is_stream: bool) {
        self.framer.start_file(name, is_stream, &self.options);
        (self.unpacker, self.failure) = (None, None);
    }

    /// Says that the file just started is compressed as a whole.
    pub(crate) fn mark_inflated(&mut self) {
        self.framer.is_inflated = true;
    }

    /// Adds the next bytes. A `Vec<u8>` or a `Bytes` is taken without copying.
    #[inline]
    pub fn push(&mut self, bytes: impl Into<Bytes>) {
        if self.failure.is_none() {
            self.framer.push(bytes.into());
        }
    }

    /// The next event, or `None` if more bytes are needed. The events inside a `Transaction_payload` follow it.
    ///
    /// # Errors
    ///
    /// If the input is not a binlog, is encrypted or is damaged. Nothing after that point can be trusted, so each
    /// later call gives the same error, unless it is [`Skipped`](crate::ErrorKind::Skipped).
    #[inline]
    pub fn next_event(&mut self) -> Result<Option<Event>> {
        match self.next_fast() {
            Some(parts) => Ok(Some(parts.to_event())),
            None => self.next_slow(),
        }
    }

    /// As [`next_event`](Self::next_event), but over the last event, which spares its reference counts.
    #[inline(always)]
    pub(crate) fn next_into(&mut self, event: &mut Event) -> Result<bool> {
        if self.is_drained() {
            return Ok(false);
        }
        if let Some(parts) = self.next_fast() {
            event.overwrite(parts);
            return Ok(true);
        }
        event.release_if_large();
        Ok(self.next_slow()?.map(|next| *event = next).is_some())
    }

    /// Whether nothing can come before more bytes do.
    #[inline(always)]
    fn is_drained(&self) -> bool {
        self.framer.is_drained() && self.unpacker.is_none() && self.failure.is_none()
    }

    /// The next event, if it is one of the many that need nothing but a cached table. A `Query` is a `BEGIN`.
    #[inline(always)]
    pub(crate) fn next_fast(&mut self) -> Option<EventParts<'_>> {
        let (header, data, format) = match &self.unpacker {
            None => self.framer.peek(&self.options)?,
            Some(unpacker) => unpacker.peek(&self.options.limits)?,
        };
        let post_header_len = || format.post_header_len(header.event_type());
        let table = match header.event_type() {
            EventType::GTID | EventType::ANONYMOUS_GTID | EventType::MARIADB_GTID | EventType::XID => None,
            EventType::ROWS_QUERY | EventType::ANNOTATE_ROWS => None,
            EventType::QUERY if Query::is_begin(data) => None,
            EventType::TABLE_MAP => Some(self.tables.map_cached(data, post_header_len())?),
            event_type if event_type.is_plain_rows() => Some(self.tables.find_cached(data, post_header_len())?),
            _ => return None,
        };
        let parts = match &mut self.unpacker {
            None => self.framer.take(header),
            Some(unpacker) => unpacker.take(header),
        };
        Some(EventParts { table, ..parts })
    }

    #[inline(never)]
    pub(crate) fn next_slow(&mut self) -> Result<Option<Event>> {
        let Some(mut event) = self.next_framed().map_err(|error| self.fail(error))? else { return Ok(None) };
        self.interpret(&mut event)
            .map_err(|error| self.fail(self.in_sound_frame(event.pinpoint(error), event.end_offset())))?;
        Ok(Some(event))
    }

    /// Says that the input has ended. Call it once [`next_event`](Self::next_event) has given `None`, and when
    /// salvaging call that again afterwards, as only now can the last bytes be searched.
    ///
    /// # Errors
    ///
    /// [`Truncated`](crate::ErrorKind::Truncated) or [`Unfinished`](crate::ErrorKind::Unfinished) if it ended inside
    /// an event.
    pub fn finish(&mut self) -> Result<()> {
        self.failure.clone().map_or_else(|| self.framer.finish(&self.options), Err)
    }

    /// The definitions as of the last event given.
    pub fn schema(&self) -> &Schema {
        &self.options.schema
    }

    /// The definitions, to change. A change holds from the next event, so one can be looked up at a `Table_map`.
    pub fn schema_mut(&mut self) -> &mut Schema {
        self.tables.invalidate();
        &mut self.options.schema
    }

    #[inline]
    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn set_options(&mut self, options: Options) {
        self.options = options;
        self.tables.invalidate();
        self.framer.set_limits(&self.options);
    }

    /// Takes the schema that holds where reading goes on, whatever position it once had.
    pub(crate) fn resume_with(&mut self, schema: &Schema) {
        self.schema_mut().clone_from(schema);
        self.options.schema.set_position(None);
        *self.history = History::resumed();
        self.framer.set_limits(&self.options);
    }

    /// The first pass over the input that the schema needs, if it holds later than the start.
    pub(crate) fn survey(&self) -> Option<Survey> {
        self.history.survey(&self.options)
    }

    /// Takes the schema back through the DDL that the first pass found.
    pub(crate) fn rewind(&mut self, survey: Survey) -> Result<()> {
        self.history.rewind(survey, &mut self.options)
    }

    /// The warnings that still wait for an event to go with.
    pub(crate) fn take_warnings(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.history.warnings)
    }

    pub(crate) fn is_stream(&self) -> bool {
        self.is_stream
    }

    /// Adds the position that the input has reached to an error.
    pub(crate) fn pinpoint(&self, error: Error) -> Error {
        self.framer.pinpoint(error)
    }

    fn next_framed(&mut self) -> Result<Option<Event>> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        if let Some(unpacker) = &mut self.unpacker {
            match unpacker.next_event(&mut self.zstd, &self.options.limits) {
                Ok(None) => {}
                unpacked => return unpacked.map_err(|error| self.in_sound_frame(error, self.framer.offset())),
            }
        }
        self.unpacker = None;
        self.framer.next_event(&self.options)
    }

    /// Gives the event what it needs from those before it, and keeps what those after it will need.
    fn interpret(&mut self, event: &mut Event) -> Result<()> {
        if event.can_expand() {
            event.attach(Extras::default());
        }
        if self.history.see(event, &mut self.options)? {
            self.tables.invalidate();
            self.framer.set_limits(&self.options);
        }
        match event.event_type() {
            EventType::TABLE_MAP => self.tables.map(event, &mut self.options)?,
            event_type if event_type.is_rows() => self.tables.find(event, &mut self.options)?,
            EventType::QUERY if Query::is_begin(event.data()) => {}
            EventType::QUERY | EventType::QUERY_COMPRESSED => {
                if let Some(extras) = self.history.apply(event, &mut self.options) {
                    event.attach(extras);
                    self.tables.invalidate();
                }
            }
            EventType::FORMAT_DESCRIPTION => {
                if event.format().startup_time().is_some() && !event.header().is_from_replica() {
                    self.options.schema.forget_temporary_tables();
                }
                self.tables.invalidate();
            }
            EventType::TRANSACTION_PAYLOAD => {
                let unpacker = self.unpacker.insert(Box::new(Unpacker::new(event, &mut self.zstd)?));
                if unpacker.promised() > self.max_payload {
                    return Err(Error::new(ErrorKind::LimitExceeded, "the transaction is too large for a fork"));
                }
                if event.origin().kind == LogKind::Stream {
                    self.framer.expect_echo(unpacker.promised());
                }
            }
            _ => {}
        }
        self.history.pass_on(event, &self.options);
        Ok(())
    }

    /// When salvaging, an error inside an event that ends at `end` costs only that event.
    #[cold]
    fn in_sound_frame(&self, error: Error, end: u64) -> Error {
        let is_skipped = self.options.salvage && Loss::Event.covers(error.kind());
        if is_skipped { damage::skipped(&error, error.offset().unwrap_or(end), end) } else { error }
    }

    #[cold]
    fn fail(&mut self, error: Error) -> Error {
        self.unpacker = None;
        if error.kind() == ErrorKind::Skipped {
            return error;
        }
        self.framer.discard();
        self.failure.insert(error).clone()
    }
}
