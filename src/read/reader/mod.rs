//! The easy way in: an iterator of events.

mod fork;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Cursor, Read, Take};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, mem};

use bytes::Bytes;

use self::fork::Fork;
use super::chunks::Buffers;
use super::compression::{Stream, is_compressed, peek};
use super::content::{Content, recognise};
use super::index;
use super::inputs::{Input, expand};
#[cfg(feature = "base64")]
use super::pasted::Pasted;
use super::progress::Progress;
use super::sequence::Sequence;
use super::tail::Tail;
use crate::decoder::{Decoder, is_log};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Event;
use crate::options::Options;
use crate::scan::{self, Fetch};
use crate::schema::Schema;

enum Source {
    Unread(Stream),
    Memory(Bytes),
    Reading(Stream),
    /// A fork's bytes. Their end is not that of the log.
    Range(Take<File>),
    #[cfg(feature = "base64")]
    Pasted(Box<Pasted>),
    Drained,
    /// Between two inputs, or before the first.
    Finished,
    Done,
}

/// The events of binlogs, relay logs or pasted `BINLOG '...'` text, plain or compressed with gzip or zstd.
///
/// An error is the last item, except that after [`Unfinished`](ErrorKind::Unfinished) the next file is read, and
/// after [`Skipped`](ErrorKind::Skipped) the next event.
///
/// ```
/// use binlogue::{Body, Reader};
///
/// for event in Reader::open("testdata/mysql84-shop/mysql-bin.000001")? {
///     let event = event?;
///     let Body::Rows(rows) = event.body()? else { continue };
///     for change in rows {
///         println!("{}: {:?}", rows.table(), change?);
///     }
/// }
/// # Ok::<(), binlogue::Error>(())
/// ```
pub struct Reader {
    decoder: Decoder,
    source: Source,
    buffers: Buffers,
    /// `None` if the bytes do not come from a path.
    input: Option<Input>,
    /// What the source reads, if that is a regular file which is not followed.
    file: Option<Arc<File>>,
    fork: Option<Fork>,
    /// The inputs after this one.
    inputs: VecDeque<Input>,
    sequence: Sequence,
    following: bool,
    /// Set while a regular file is followed.
    tail: Option<Tail>,
    /// Whether `None` has been given since the last read of a pipe.
    has_paused: bool,
    pub(crate) has_begun: bool,
    progress: Option<Arc<Progress>>,
}

impl Reader {
    /// Reads one input of any kind that [`open_all`](Self::open_all) takes.
    ///
    /// # Errors
    ///
    /// If it cannot be opened. What is wrong with its content comes from the iterator.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_all([path])
    }

    /// Reads inputs one after another, as one log. Each is recognised by its content: a binlog or relay log, several
    /// joined by `cat`, a folder, an index file or pasted text. `-` is standard input. No file is read twice.
    ///
    /// Where a file is missing or out of order, the iterator gives [`MissingFile`](ErrorKind::MissingFile), and
    /// where one has lost its end, [`Truncated`](ErrorKind::Truncated) or a [warning](Event::warnings).
    ///
    /// # Errors
    ///
    /// If the first cannot be opened, or is a folder with no logs or with several families of them. For a later
    /// input, that error comes from the iterator.
    pub fn open_all(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let inputs = expand(paths.into_iter().map(|path| path.as_ref().to_owned()))?.into();
        Ok(Self { inputs, ..Self::new(Source::Finished) })
    }

    /// Reads from any source of bytes, which needs no buffering.
    pub fn from_read(read: impl Read + Send + 'static) -> Self {
        Self::new(Source::Unread(Box::new(read)))
    }

    /// Reads bytes that are already in memory, such as a `Vec<u8>` or a memory map, without copying them.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        let bytes = Bytes::from_owner(bytes);
        if is_log(&bytes) { Self::new(Source::Memory(bytes)) } else { Self::from_read(Cursor::new(bytes)) }
    }

    fn new(source: Source) -> Self {
        Self {
            decoder: Decoder::for_file(Options::new()),
            source,
            buffers: Buffers::default(),
            input: None,
            file: None,
            fork: None,
            inputs: VecDeque::new(),
            sequence: Sequence::default(),
            following: false,
            tail: None,
            has_paused: false,
            has_begun: false,
            progress: None,
        }
    }

    /// Sets the options. Call it before the first event is read.
    #[must_use]
    pub fn with_options(mut self, options: Options) -> Self {
        self.decoder.set_options(options);
        self
    }

    /// Calls `report` after each read of an input that was given by its path, with the bytes read so far and the size
    /// of all the inputs, unless one is a pipe. A compressed file counts as it is stored, and one that grows can pass
    /// the total. Call this before the first event is read.
    #[must_use]
    pub fn with_progress(mut self, report: impl Fn(u64, Option<u64>) + Send + Sync + 'static) -> Self {
        self.progress = Some(Progress::new(report));
        self
    }

    /// The names of the inputs still to be read, the current one first. Standard input is `""`.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let is_open = !matches!(self.source, Source::Finished | Source::Done);
        let current = is_open.then(|| self.input.as_ref().map_or("", |input| &input.name));
        current.into_iter().chain(self.inputs.iter().map(|input| &*input.name))
    }

    /// The names and paths of the inputs that have not been opened.
    pub(crate) fn unopened(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.inputs.iter().map(|input| (&*input.name, input.path.as_path()))
    }

    /// Before reading starts, drops the inputs before the one of that name, if there is one.
    pub(crate) fn skip_to_file(&mut self, name: &str) {
        let index = self.files().position(|file| file == name).unwrap_or(0);
        self.inputs.drain(..index.min(self.inputs.len()));
    }

    /// Keeps reading as a server writes. `None` then means that there is nothing more for now: wait a little, and
    /// ask again. The reader itself never sleeps.
    ///
    /// After the last input it goes on to the next file in the same folder, be it after a rotation, a restart or a
    /// crash. A file that shrinks or is replaced is an error. On a pipe, `None` comes once before each read that
    /// may block, which is the time to flush. Call this before the first event is read.
    #[must_use]
    pub fn follow(mut self) -> Self {
        self.following = true;
        self
    }

    /// Whether more events may come after a `None`.
    pub(crate) fn is_following(&self) -> bool {
        self.following && !matches!(self.source, Source::Done) || self.is_fork()
    }

    #[inline]
    fn options(&self) -> &Options {
        self.decoder.options()
    }

    /// The definitions as of the last event given.
    pub fn schema(&self) -> &Schema {
        self.decoder.schema()
    }

    /// The definitions, to change. A change holds from the next event.
    pub fn schema_mut(&mut self) -> &mut Schema {
        self.decoder.schema_mut()
    }

    /// Takes a step towards more bytes for the decoder. False if there are none, or none for now.
    #[inline(never)]
    fn refill(&mut self) -> Result<bool> {
        if !mem::replace(&mut self.has_begun, true) {
            self.survey()?;
        }
        if self.following && self.must_pause()? {
            return Ok(false);
        }
        match mem::replace(&mut self.source, Source::Done) {
            Source::Unread(stream) => self.source = self.begin(stream)?,
            Source::Memory(bytes) => {
                self.decoder.push(bytes);
                self.source = Source::Drained;
            }
            Source::Reading(stream) => return self.read(stream),
            Source::Range(mut range) => {
                let chunk = self.buffers.read(&mut range)?;
                if chunk.is_empty() {
                    return Ok(false);
                }
                self.decoder.push(chunk);
                self.source = Source::Range(range);
            }
            #[cfg(feature = "base64")]
            Source::Pasted(mut text) => {
                let name = self.name();
                let more =
                    text.feed(&mut self.decoder, name.as_deref()).map_err(|error| error.in_file(name.as_deref()))?;
                self.source = if more { Source::Pasted(text) } else { Source::Drained };
            }
            Source::Drained => {
                self.source = Source::Finished;
                self.decoder.finish().map_err(|error| self.decoder.pinpoint(error))?;
            }
            Source::Finished => return self.open_next(),
            Source::Done => return Ok(false),
        }
        Ok(true)
    }

    /// Reads ahead to where the schema holds, if that is not the start and the input can be read twice.
    #[cold]
    fn survey(&mut self) -> Result<()> {
        let Some(mut survey) = self.decoder.survey() else { return Ok(()) };
        let mut first = match &self.source {
            Source::Memory(bytes) => Self::new(Source::Memory(bytes.clone())),
            Source::Finished if self.inputs.iter().all(|input| !input.is_pipe) => {
                Self { inputs: self.inputs.clone(), following: self.following, ..Self::new(Source::Finished) }
            }
            _ => return Ok(()),
        };
        first.decoder.set_options(self.options().clone().schema(Schema::new()));
        for event in &mut first {
            match event {
                Ok(event) if !survey.see(&event) => break,
                Err(error) if error.kind() != ErrorKind::Unfinished => survey.see_error(error),
                _ => {}
            }
        }
        survey.see_schema(first.schema());
        self.decoder.rewind(survey)
    }

    fn name(&self) -> Option<Arc<str>> {
        self.input.as_ref().map(|input| Arc::clone(&input.name)).filter(|name| !name.is_empty())
    }

    fn must_pause(&mut self) -> Result<bool> {
        let may_block = match (&self.source, &self.tail) {
            (Source::Unread(_), Some(tail)) => return Ok(!tail.has_begun()?),
            (Source::Finished, _) => self.inputs.front().is_some_and(|input| input.is_pipe && !input.is_stdin()),
            (Source::Memory(_) | Source::Drained | Source::Done, _) => false,
            _ => self.input.as_ref().is_none_or(|input| input.is_pipe),
        };
        self.has_paused = may_block && !self.has_paused;
        Ok(self.has_paused)
    }

    fn open_next(&mut self) -> Result<bool> {
        let Some(mut input) = self.inputs.pop_front() else { return Ok(false) };
        input.failure.take().map_or(Ok(()), Err)?;
        let gap = match self.sequence.enter(&input.name) {
            Err(error) if !self.options().salvage => return Err(error),
            entered => entered.map_err(Error::into_skipped),
        };
        (self.tail, self.file) = (None, None);
        let stream: Stream = if input.is_stdin() {
            Box::new(io::stdin())
        } else {
            let file = File::open(&input.path).map_err(|error| input.pinpoint(error))?;
            if self.following && !input.is_pipe && self.inputs.is_empty() {
                self.tail = Some(Tail::new(&file, input.path.clone()).map_err(|error| input.pinpoint(error))?);
            }
            let file = Arc::new(file);
            self.file = (self.tail.is_none() && !input.is_pipe).then(|| Arc::clone(&file));
            Box::new(file)
        };
        self.source = Source::Unread(match &self.progress {
            Some(progress) => progress.count(stream, self.inputs.iter().chain([&input])),
            None => stream,
        });
        self.input = Some(input);
        gap.map(|()| true)
    }

    fn begin(&mut self, stream: Stream) -> Result<Source> {
        self.decoder.start(self.name(), false);
        // The bytes that are looked at here are those of the first read.
        self.has_paused = true;
        self.source_for(stream).map_err(|error| self.decoder.pinpoint(error))
    }

    fn source_for(&mut self, stream: Stream) -> Result<Source> {
        let (start, stream) = peek(stream)?;
        if is_compressed(&start) {
            self.decoder.mark_inflated();
        }
        Ok(match (recognise(stream, &self.options().limits)?, &self.input) {
            // An index in a regular file was expanded at the start. Bytes from the caller never lead to other files.
            ((Content::Index, text), Some(input)) if input.is_pipe => {
                let logs = index::listed(text, if input.name.is_empty() { Path::new("") } else { input.folder() })?;
                self.inputs = logs.into_iter().chain(mem::take(&mut self.inputs)).collect();
                Source::Finished
            }
            #[cfg(feature = "base64")]
            ((Content::Text, text), _) => Source::Pasted(Box::new(Pasted::new(text, &self.decoder)?)),
            #[cfg(not(feature = "base64"))]
            ((Content::Text, _), _) => return Err(Error::missing_feature("text in place of a binlog", "base64")),
            ((_, stream), _) => Source::Reading(stream),
        })
    }

    fn read(&mut self, mut stream: Stream) -> Result<bool> {
        let mut read = || self.buffers.read(&mut stream).map_err(|error| self.decoder.pinpoint(read_error(error)));
        let mut chunk = read()?;
        let mut is_over = chunk.is_empty();
        if is_over && let Some(tail) = &mut self.tail {
            let next = tail.successor(self.sequence.expected()).map_err(|error| self.decoder.pinpoint(error))?;
            // The server may have finished this file since the last read.
            if next.is_some() {
                chunk = read()?;
            }
            is_over = next.is_some() && chunk.is_empty();
            self.inputs.extend(next.filter(|_| is_over));
        }
        self.source = if is_over { Source::Drained } else { Source::Reading(stream) };
        let has_advanced = is_over || !chunk.is_empty();
        self.decoder.push(chunk);
        Ok(has_advanced)
    }
}

fn read_error(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::new(ErrorKind::Truncated, "the compressed file is cut short"),
        _ => error.into(),
    }
}

impl Iterator for Reader {
    type Item = Result<Event>;

    #[inline(always)]
    fn next(&mut self) -> Option<Result<Event>> {
        // The event is built last and whole, as moving one that has just been written stalls the processor.
        let Event { block, table, offset, start, size, event_type } = match self.decoder.next_fast() {
            Some(parts) => parts.to_event(),
            None => match self.next_slow()? {
                Ok(event) => event,
                Err(error) => return Some(Err(error)),
            },
        };
        Some(Ok(Event { block, table, offset, start, size, event_type }))
    }
}

impl scan::Source for Reader {
    const HAS_FILES: bool = true;

    #[inline(always)]
    fn next_into(&mut self, event: &mut Event, keeps_checkpoints: bool) -> Result<Fetch> {
        let Some(parts) = self.decoder.next_fast() else { return self.next_slow_into(event, keeps_checkpoints) };
        event.overwrite(parts);
        Ok(Fetch::Event)
    }

    #[inline]
    fn decoder(&self) -> &Decoder {
        &self.decoder
    }

    fn decoder_mut(&mut self) -> &mut Decoder {
        &mut self.decoder
    }
}

impl Reader {
    #[inline(never)]
    fn next_slow(&mut self) -> Option<Result<Event>> {
        loop {
            match self.fetch(false) {
                Ok(Err(Fetch::Paused)) => {}
                fetched => return fetched.map(Result::ok).transpose(),
            }
        }
    }

    #[inline(never)]
    fn next_slow_into(&mut self, event: &mut Event, keeps_checkpoints: bool) -> Result<Fetch> {
        event.release_if_large();
        Ok(self.fetch(keeps_checkpoints)?.map(|next| *event = next).err().unwrap_or(Fetch::Event))
    }

    /// The next event if the decoder has one, or else what came of one step towards more bytes.
    fn fetch(&mut self, keeps_checkpoints: bool) -> Result<Result<Event, Fetch>> {
        let error = match self.decoder.next_slow() {
            Ok(Some(mut event)) => match self.sequence.observe(&mut event, keeps_checkpoints) {
                Ok(()) => return Ok(Ok(event)),
                Err(error) if self.options().salvage => event.pinpoint(error).into_skipped(),
                Err(error) => {
                    // Drops the events that follow it.
                    self.decoder.start(None, false);
                    event.pinpoint(error)
                }
            },
            Ok(None) => match self.refill() {
                Ok(true) => return Ok(Err(Fetch::Paused)),
                Ok(false) if !self.is_following() => return Ok(Err(Fetch::End)),
                Ok(false) => return Ok(Err(if self.tail.is_some() { Fetch::CaughtUp } else { Fetch::Waiting })),
                Err(error) => error,
            },
            Err(_) if matches!(self.source, Source::Done) => return Ok(Err(Fetch::End)),
            Err(error) => error,
        };
        // A server that crashed leaves a file cut short, and goes on in the next.
        if !matches!(error.kind(), ErrorKind::Unfinished | ErrorKind::Skipped) {
            self.source = Source::Done;
        }
        Err(error)
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("name", &self.name()).finish_non_exhaustive()
    }
}
