//! Cutting bytes into events: where each starts, whether it is intact, and which format it is in.

#[cfg(feature = "encryption")]
mod decryption;
mod echo;
mod fork;
mod recovery;

use std::mem;
use std::sync::Arc;

use bytes::Bytes;

use self::echo::Echo;
use super::buffer::Buffer;
use super::checksum::{Checksum, check_algorithm, mismatch};
use super::damage::{Damage, shift_of};
use super::magic::{self, MAGIC};
use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Body, CRC_LEN, Event, EventParts, Extras, FormatDescription, Header, LogKind, Origin};
use crate::options::Options;

const PERCONA_START_ENCRYPTION: EventType = EventType(159);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    BeforeMagic,
    BeforeFormat,
    InFile,
    /// A replication stream: no magic bytes, and positions come from the headers.
    InStream,
    /// The rest of the file is encrypted, and [`Framer::lock`] says why it cannot be read.
    Encrypted,
    /// Getting past [`Framer::damage`].
    Damaged,
}

#[derive(Debug)]
pub(super) struct Framer {
    buffer: Buffer,
    state: State,
    /// Where the next event starts.
    offset: u64,
    checksum: Checksum,
    /// How many of the events at the front of the buffer are known to be intact and within the limits.
    intact_ahead: usize,
    /// The largest event that [`peek`](Self::peek) shows.
    fast_size: usize,
    /// Where the last `Rotate` said that the log goes on.
    next_file: Option<Arc<str>>,
    /// Whether the bytes come out of a compressed file, so that a large event can cost its sender nothing.
    pub(super) is_inflated: bool,
    damage: Option<Box<Damage>>,
    echo: Echo,
    #[cfg(feature = "encryption")]
    cipher: Option<Box<decryption::Cipher>>,
    /// The offset from which the buffer holds encrypted events.
    plain_until: u64,
    lock: Option<Error>,
    /// That of the last event taken.
    log_pos: u32,
    /// What `log_pos` is ahead of the offset by, after bytes were lost or added.
    shift: u32,
    at_end: bool,
}

impl Framer {
    pub(super) fn new(is_stream: bool, options: &Options) -> Self {
        let kind = if is_stream { LogKind::Stream } else { LogKind::Binlog };
        Self {
            buffer: Buffer::new(Arc::new(Origin::assumed(kind, options.limits.inflated_size))),
            state: if is_stream { State::InStream } else { State::BeforeMagic },
            offset: 0,
            checksum: Checksum::default(),
            intact_ahead: 0,
            fast_size: fast_size(options),
            next_file: None,
            is_inflated: false,
            damage: None,
            echo: Echo::default(),
            #[cfg(feature = "encryption")]
            cipher: None,
            plain_until: u64::MAX,
            lock: None,
            log_pos: 0,
            shift: 0,
            at_end: false,
        }
    }

    #[inline]
    pub(super) fn push(&mut self, chunk: Bytes) {
        #[cfg(feature = "encryption")]
        let chunk = self.decrypt_chunk(chunk);
        self.buffer.push(chunk);
    }

    pub(super) fn start_file(&mut self, name: Option<Arc<str>>, is_stream: bool, options: &Options) {
        *self = Self::new(is_stream, options);
        self.change_origin(|origin| origin.file = name);
    }

    #[cfg(feature = "base64")]
    pub(super) fn start_pasted(&mut self, has_crc: bool) {
        self.state = State::InStream;
        self.change_origin(|origin| origin.kind = LogKind::Pasted);
        self.set_format(FormatDescription::assumed(has_crc));
    }

    pub(super) fn set_limits(&mut self, options: &Options) {
        (self.fast_size, self.intact_ahead) = (fast_size(options), 0);
        if self.buffer.origin().inflated_size != options.limits.inflated_size {
            self.change_origin(|origin| origin.inflated_size = options.limits.inflated_size);
        }
    }

    pub(super) fn pinpoint(&self, error: Error) -> Error {
        error.in_file(self.buffer.origin().file.as_deref()).at(self.offset)
    }

    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    pub(super) fn discard(&mut self) {
        self.buffer.clear();
    }

    /// Whether nothing can come before more bytes do.
    #[inline]
    pub(super) fn is_drained(&self) -> bool {
        self.buffer.is_empty() && matches!(self.state, State::InFile | State::InStream)
    }

    /// The header and data of the next event, if like nearly all it is intact and lies whole in one chunk.
    #[inline(always)]
    pub(super) fn peek(&mut self, options: &Options) -> Option<(Header, &[u8], &FormatDescription)> {
        let origin = self.buffer.origin();
        let front = self.buffer.front();
        let header = Header::new(front.first_chunk()?);
        let bytes = front.get(..header.size() as usize)?;
        let data = bytes.get(Header::LEN..bytes.len().wrapping_sub(origin.crc_len))?;
        if self.intact_ahead == 0 {
            let is_framed = self.state == State::InFile && self.offset < self.plain_until
                || origin.kind == LogKind::Stream && !lacks_format(origin) && self.echo.is_over();
            if !is_framed || bytes.starts_with(&MAGIC) || bytes.len() > self.fast_size {
                return None;
            }
            self.intact_ahead = match origin.crc_len > 0 && options.verify_checksums {
                true => self.checksum.count_intact(bytes, front.get(..options.limits.event_size).unwrap_or(front)),
                false => 1,
            };
            (self.intact_ahead > 0).then_some(())?;
        }
        (!header.is_artificial()).then_some((header, data, &origin.format))
    }

    /// Takes the event that [`peek`](Self::peek) has shown, unless its type changes the framing.
    #[inline(always)]
    pub(super) fn take(&mut self, header: Header) -> EventParts<'_> {
        let offset = if self.state == State::InStream { stream_offset(header, self.offset) } else { self.offset };
        (self.offset, self.log_pos) = (offset.saturating_add(header.size().into()), header.log_pos());
        self.intact_ahead -= 1;
        self.buffer.take_event(header, offset)
    }

    pub(super) fn next_event(&mut self, options: &Options) -> Result<Option<Event>> {
        // Any other outcome may move to a place or a state where the count does not hold.
        let intact_ahead = mem::take(&mut self.intact_ahead);
        if self.state != State::Damaged {
            match self.frame(intact_ahead > 0, options) {
                Ok(Some(event)) if !changes_framing(event.event_type()) => {
                    self.intact_ahead = intact_ahead.saturating_sub(1);
                    return Ok(Some(event));
                }
                Err(error) => self.begin_recovery(self.pinpoint(error), options)?,
                // Salvaging goes on after the end has been told, so it can meet another event that runs past it.
                Ok(None) if self.at_end && options.salvage => self.finish_damaged(options).unwrap_or(Ok(()))?,
                framed => return framed,
            }
        }
        self.recover(options).map(|()| None)
    }

    fn frame(&mut self, is_intact: bool, options: &Options) -> Result<Option<Event>> {
        if !self.drop_echo() {
            return Ok(None);
        }
        let Some(header) = self.next_header(options)? else { return Ok(None) };
        let size = header.size() as usize;
        self.check_header(header, options)?;
        if self.has_damaged_size(header, options) {
            return Err(damaged_size());
        }
        if !self.buffer.fill(size) {
            return Ok(None);
        }
        let span_of = if self.buffer.origin().kind == LogKind::Pasted { pasted_span } else { stream_span };
        let span = (self.state == State::InStream).then(|| span_of(header, self.offset));
        self.offset = span.as_ref().map_or(self.offset, |span| span.start);
        self.verify(header, is_intact, options).map_err(|error| error.in_event(header.event_type()))?;

        let mut event = self.buffer.take_event(header, self.offset).to_event();
        if let Some(span) = span.filter(|span| span.is_empty()) {
            event.detach(Arc::new(Origin { span: Some(span), ..event.origin().clone() }), Extras::default());
        }
        (self.offset, self.log_pos) = (event.end_offset(), header.log_pos());
        match header.event_type() {
            // In a file nothing depends on it yet, and `Event::body` gives the error.
            EventType::ROTATE => {
                self.rotate(&event).or_else(|error| if self.state == State::InFile { Ok(()) } else { Err(error) })?
            }
            // A server decrypts what it sends to a replica, and marks this event as one to ignore.
            EventType::START_ENCRYPTION if self.state == State::InFile && !header.is_ignorable() => {
                #[cfg(feature = "encryption")]
                self.start_encryption(&event, options);
                #[cfg(not(feature = "encryption"))]
                {
                    self.state = State::Encrypted;
                }
            }
            PERCONA_START_ENCRYPTION if self.state == State::InFile && !header.is_ignorable() => {
                let message = "the log is encrypted by Percona Server 5.7, whose format is not supported; fetch it \
                               decrypted with `mysqlbinlog --read-from-remote-server --raw`";
                return Err(event.pinpoint(Error::new(ErrorKind::Encrypted, message)));
            }
            _ => {}
        }
        Ok(Some(event))
    }

    #[cfg_attr(not(feature = "encryption"), expect(unused_variables, reason = "only keys are needed"))]
    fn next_header(&mut self, options: &Options) -> Result<Option<Header>> {
        if self.state == State::InFile && self.buffer.fill(Header::LEN) && magic::starts_file(self.buffer.front()) {
            let name = self.next_file.take();
            self.change_origin(|origin| origin.file = name);
            (self.state, self.offset, self.shift, self.plain_until) = (State::BeforeMagic, 0, 0, u64::MAX);
        }
        match self.state {
            State::Encrypted => return Err(self.why_locked()),
            State::BeforeMagic if !self.buffer.fill(MAGIC.len()) => return Ok(None),
            State::BeforeMagic => {
                #[cfg(feature = "encryption")]
                if !self.open_encrypted_file(options)? {
                    return Ok(None);
                }
                magic::verify(self.buffer.front())?;
                self.buffer.advance(MAGIC.len());
                (self.state, self.offset) = (State::BeforeFormat, MAGIC.len() as u64);
            }
            _ => {}
        }
        #[cfg(feature = "encryption")]
        if self.state == State::InFile && !self.decrypt_events(options)? {
            return Ok(None);
        }
        Ok(self.buffer.header())
    }

    fn why_locked(&self) -> Error {
        self.lock.clone().unwrap_or_else(magic::encrypted)
    }

    fn check_header(&self, header: Header, options: &Options) -> Result<()> {
        let (size, event_type) = (header.size() as usize, header.event_type());
        let malformed = |message: String| Err(Error::new(ErrorKind::Malformed, message));
        let crc_len = if self.state == State::InFile { self.buffer.origin().crc_len } else { 0 };
        if header == Header::new(&[0; Header::LEN]) {
            malformed("there are zeros in place of an event, as a crash can leave at the end of a file".to_owned())
        } else if self.state == State::BeforeFormat && event_type == EventType::START_V3 {
            Err(Error::new(ErrorKind::Unsupported, "binlogs from before MySQL 5.0 are not supported"))
        } else if self.state == State::BeforeFormat && event_type != EventType::FORMAT_DESCRIPTION {
            malformed(format!("the file starts with {event_type} in place of Format_desc"))
        } else if size < Header::LEN + crc_len {
            Err(too_small(header))
        } else if size > options.limits.event_size {
            Err(Error::limit(format_args!("an event of {size} bytes"), "event_size", options.limits.event_size))
        } else if self.is_inflated && size > options.limits.inflated_size {
            let what = format!("an event of {size} bytes in a compressed file");
            Err(Error::limit(what, "inflated_size", options.limits.inflated_size))
        } else {
            Ok(())
        }
    }

    /// Checks the CRC of the event at the front, first working out whether it has one.
    fn verify(&mut self, header: Header, is_intact: bool, options: &Options) -> Result<()> {
        let bytes = self.buffer.front().get(..header.size() as usize).unwrap_or_default();
        let origin = self.buffer.origin();
        if header.event_type() == EventType::FORMAT_DESCRIPTION {
            let format = FormatDescription::parse(header, bytes.get(Header::LEN..).unwrap_or_default())?;
            let is_first = self.state == State::BeforeFormat;
            if options.verify_checksums {
                self.checksum.verify_format(bytes, &format, is_first && header.log_pos() != 0)?;
            }
            check_algorithm(&format)?;
            if is_first {
                let kind = if header.is_from_replica() { LogKind::RelayLog } else { LogKind::Binlog };
                self.change_origin(|origin| (origin.kind, origin.in_use) = (kind, format.is_in_use()));
                self.state = State::InFile;
            }
            self.set_format(format);
        } else if self.state == State::InStream && is_unannounced(header, origin) {
            let has_crc = bytes.len() >= Header::LEN + CRC_LEN && self.checksum.holds(bytes);
            if has_crc != (origin.crc_len > 0) {
                self.set_format(FormatDescription::assumed(has_crc));
            }
        } else if origin.crc_len > 0 && options.verify_checksums && !is_intact && !self.checksum.holds(bytes) {
            return Err(mismatch());
        }
        Ok(())
    }

    fn set_format(&mut self, format: FormatDescription) {
        self.change_origin(|origin| {
            origin.crc_len = if format.has_checksums() { CRC_LEN } else { 0 };
            origin.format = Arc::new(format);
        });
    }

    fn change_origin(&mut self, change: impl FnOnce(&mut Origin)) {
        let mut origin = Origin::clone(self.buffer.origin());
        change(&mut origin);
        self.buffer.set_origin(origin);
    }

    fn rotate(&mut self, event: &Event) -> Result<()> {
        let Body::Rotate(rotate) = event.body()? else { return Ok(()) };
        let name = Some(rotate.file().into());
        if self.state == State::InStream {
            self.offset = rotate.offset();
            self.change_origin(|origin| origin.file = name);
        } else {
            self.next_file = name;
        }
        Ok(())
    }

    /// Says whether the input ended between events.
    pub(super) fn finish(&mut self, options: &Options) -> Result<()> {
        if let Some(outcome) = self.finish_damaged(options) {
            return outcome;
        }
        let left = self.buffer.leftover();
        let header = left.first_chunk().map(Header::new);
        let cut = if self.buffer.origin().in_use { ErrorKind::Unfinished } else { ErrorKind::Truncated };
        let error = match (self.state, header) {
            (State::Encrypted, _) => self.why_locked(),
            (State::BeforeMagic, _) if left.is_empty() => Error::new(ErrorKind::NotBinlog, "the input is empty"),
            (State::BeforeMagic, _) if left.starts_with(magic::ENCRYPTED_MAGIC) => {
                Error::new(ErrorKind::Truncated, "the input ends inside its encryption header")
            }
            (State::BeforeMagic, _) if !MAGIC.starts_with(left) => {
                return magic::verify(left).map_err(|e| self.pinpoint(e));
            }
            (State::InFile | State::InStream, _) if left.is_empty() => return Ok(()),
            (State::InFile, Some(header)) if self.contradicts_size(header) => {
                let message =
                    "the header is damaged: its size runs past the end of the input, and its log_pos disagrees";
                Error::new(ErrorKind::Malformed, message)
            }
            (_, Some(header)) => {
                let message = format!("the input ends after {} of the event's {} bytes", left.len(), header.size());
                let error = Error::new(cut, message);
                if self.offset < self.plain_until { error.in_event(header.event_type()) } else { error }
            }
            (_, None) => Error::new(cut, "the input ends inside an event's header"),
        };
        Err(self.pinpoint(error))
    }
}

pub(crate) fn too_small(header: Header) -> Error {
    let message = format!("the header gives a size of {} bytes, which is too small for an event", header.size());
    Error::new(ErrorKind::Malformed, message)
}

fn damaged_size() -> Error {
    Error::new(ErrorKind::Malformed, "the header is damaged: its size and its log_pos disagree")
}

fn changes_framing(event_type: EventType) -> bool {
    matches!(event_type, EventType::FORMAT_DESCRIPTION | EventType::ROTATE | EventType::START_ENCRYPTION)
}

/// Whether only the event's last bytes can show if it has a CRC: no `Format_desc` covers it, or none has come.
#[inline]
fn is_unannounced(header: Header, origin: &Origin) -> bool {
    header.event_type() == EventType::ROTATE && header.is_artificial() || lacks_format(origin)
}

#[inline]
fn lacks_format(origin: &Origin) -> bool {
    origin.crc_len == 0 && origin.format.server_version().is_empty()
}

/// Where a streamed event is in the source's file. The source leaves some events out, and makes some up.
fn stream_span(header: Header, expected: u64) -> std::ops::Range<u64> {
    let made_up = match header.event_type() {
        EventType::HEARTBEAT | EventType::HEARTBEAT_V2 => true,
        EventType::FORMAT_DESCRIPTION => header.log_pos() == 0 || expected > MAGIC.len() as u64,
        _ => header.is_artificial(),
    };
    if made_up {
        return expected..expected;
    }
    let start = stream_offset(header, expected);
    start..start.saturating_add(header.size().into())
}

/// `log_pos` has only the low 32 bits, so this is the position nearest to the expected one.
#[inline(always)]
fn stream_offset(header: Header, expected: u64) -> u64 {
    match shift_of(header, expected) {
        distance if distance == 0 || header.log_pos() == 0 => expected,
        distance => {
            expected.checked_add_signed((distance as i32).into()).unwrap_or(expected.saturating_add(distance.into()))
        }
    }
}

/// Pasted blocks can come from any files in any order, so only an event with no `log_pos` goes by the one before.
fn pasted_span(header: Header, expected: u64) -> std::ops::Range<u64> {
    let start = match header.log_pos() {
        0 => expected,
        end => end.wrapping_sub(header.size()).into(),
    };
    start..start.saturating_add(header.size().into())
}

/// While the schema's position is looked for, every event has to take the slow path.
fn fast_size(options: &Options) -> usize {
    let is_watched = options.schema.ahead.goal.as_ref().is_some_and(|goal| !goal.is_found);
    if is_watched { 0 } else { options.limits.event_size }
}
