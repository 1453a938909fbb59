//! Finding `BINLOG '...'` blocks in text, and undoing their base64.

use std::collections::VecDeque;
use std::mem;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;

use crate::error::{Error, ErrorKind, Result};
use crate::event::Header;

/// What `mysqlbinlog` prints after a block. It ends one whose closing quote was not copied.
const AFTER_BLOCK: [&str; 12] =
    ["# ", "###", "```", "/*!", ";", "BINLOG ", "BINLOG'", "COMMIT/*", "COMMIT;", "ROLLBACK ", "SET ", "DELIMITER "];
/// Enough for the longest statement that opens a block.
const HEAD_LEN: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Text,
    Comment,
    Block,
    /// MariaDB cuts a large block in two at any character.
    FirstFragment,
}

pub(super) struct Blocks {
    state: State,
    line: u64,
    /// The start of the statement or comment, in upper case and without blanks.
    head: Vec<u8>,
    /// Base64 that does not make a group of four yet.
    symbols: Vec<u8>,
    /// The start of an event.
    bytes: Vec<u8>,
    largest_event: usize,
    has_event: bool,
    is_mysqlbinlog_output: bool,
    /// The line of the first statement that takes back changes after a block.
    rollback: Option<u64>,
}

impl Blocks {
    pub(super) fn new(largest_event: usize) -> Self {
        Self {
            state: State::Text,
            line: 1,
            head: Vec::new(),
            symbols: Vec::new(),
            bytes: Vec::new(),
            largest_event,
            has_event: false,
            is_mysqlbinlog_output: false,
            rollback: None,
        }
    }

    /// Adds the events that end in a line, or in a piece of a long one.
    pub(super) fn scan(&mut self, line: &[u8], events: &mut VecDeque<Bytes>) -> Result<()> {
        let mut rest = line;
        while let Some((&byte, after)) = rest.split_first() {
            rest = match self.state {
                State::Text | State::Comment => {
                    self.scan_text(byte);
                    after
                }
                State::Block | State::FirstFragment => self.scan_block(rest, events)?,
            };
        }
        self.line += u64::from(line.ends_with(b"\n"));
        Ok(())
    }

    fn scan_text(&mut self, byte: u8) {
        match (self.state, byte) {
            (State::Text, b'\n' | b'\r') if self.head == b"BINLOG" => {}
            // A statement also starts after another, after a prompt and in Markdown.
            (_, b'\n' | b'\r') | (State::Text, b';' | b'>' | b'`') => {
                self.is_mysqlbinlog_output |= self.head.starts_with(b"###") || self.head.starts_with(b"#AT");
                // The tools' own `ROLLBACK` has a comment after it, and a routine's has a semicolon.
                let is_logged = self.head == b"ROLLBACK" && byte != b';';
                let starts = |start: &[u8]| self.head.starts_with(start);
                if self.has_event && (is_logged || starts(b"ROLLBACKTO") || starts(b"XAROLLBACK")) {
                    self.rollback.get_or_insert(self.line);
                }
                self.head.clear();
                self.state = State::Text;
            }
            (State::Text, b'\'') if self.head == b"BINLOG" || self.head.starts_with(b"SET@BINLOG_FRAGMENT_") => {
                self.state = if self.head.ends_with(b"_0=") { State::FirstFragment } else { State::Block };
                self.head.clear();
            }
            _ if !byte.is_ascii_graphic() || self.head.len() == HEAD_LEN => {}
            _ => {
                if byte == b'#' && self.head.is_empty() {
                    self.state = State::Comment;
                }
                self.head.push(byte.to_ascii_uppercase());
            }
        }
    }

    /// Takes one blank, quote or run of base64, and returns the rest.
    fn scan_block<'a>(&mut self, text: &'a [u8], events: &mut VecDeque<Bytes>) -> Result<&'a [u8]> {
        match text {
            // Web pages indent with no-break spaces.
            [b' ' | b'\t' | b'\r' | b'\n', rest @ ..] | [0xc2, 0xa0, rest @ ..] => Ok(rest),
            [b'\'', rest @ ..] => self.close().map(|()| rest),
            _ if AFTER_BLOCK.iter().any(|start| text.starts_with(start.as_bytes())) => self.close().map(|()| text),
            _ => {
                let is_digit = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
                let digits = text.iter().take_while(is_digit).count();
                let padding = text.iter().skip(digits).take_while(|&&byte| byte == b'=').count();
                let (run, rest) = text.split_at(digits + padding);
                if run.is_empty() {
                    return Err(self.error(ErrorKind::Malformed, "the block holds a character that is not base64"));
                }
                self.decode(run, events).map(|()| rest)
            }
        }
    }

    fn decode(&mut self, run: &[u8], events: &mut VecDeque<Bytes>) -> Result<()> {
        self.symbols.extend_from_slice(run);
        let whole = self.symbols.len() / 4 * 4;
        let groups = self.symbols.get(..whole).unwrap_or_default();
        let is_padded = groups.ends_with(b"=");
        if STANDARD.decode_vec(groups, &mut self.bytes).is_err() {
            return Err(self.error(ErrorKind::Malformed, "the base64 is not valid: a character is lost or wrong"));
        }
        self.symbols.drain(..whole);
        while let Some(header) = self.bytes.first_chunk().map(Header::new) {
            let size = header.size() as usize;
            if size < Header::LEN {
                return Err(self.error(ErrorKind::Malformed, "the base64 does not hold the start of an event"));
            } else if size > self.largest_event {
                return Err(Error::limit(format_args!("an event of {size} bytes"), "event_size", self.largest_event));
            } else if size > self.bytes.len() {
                break;
            }
            let rest = self.bytes.split_off(size);
            events.push_back(mem::replace(&mut self.bytes, rest).into());
            self.has_event = true;
        }
        // Each event is encoded on its own, so padding comes only at the end of one.
        if is_padded && !self.bytes.is_empty() {
            return Err(
                self.error(ErrorKind::Malformed, "the base64 ends inside an event: some of it is lost or wrong")
            );
        }
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        match mem::replace(&mut self.state, State::Text) {
            State::FirstFragment => Ok(()),
            _ => self.expect_whole("the block ends inside an event"),
        }
    }

    pub(super) fn rollback_warning(&self) -> Option<Error> {
        let message = "rows in pasted text count as committed, even those that this rolls back; give the binlog itself";
        Some(Error::new(ErrorKind::Ambiguous, format!("line {}: {message}", self.rollback?)))
    }

    pub(super) fn finish(&self) -> Result<()> {
        self.expect_whole("the text ends inside an event")?;
        let message = match self.is_mysqlbinlog_output {
            _ if self.has_event => return Ok(()),
            true => {
                "this is mysqlbinlog's output with no BINLOG '...' block, as --base64-output=decode-rows makes it; \
                 give the binlog itself, or output made without that option"
            }
            false => "this is not a binlog, an index file or text with a BINLOG '...' block",
        };
        Err(Error::new(ErrorKind::NotBinlog, message).at(0))
    }

    fn expect_whole(&self, otherwise: &str) -> Result<()> {
        let is_whole = self.symbols.is_empty() && self.bytes.is_empty();
        if is_whole { Ok(()) } else { Err(self.error(ErrorKind::Truncated, otherwise)) }
    }

    fn error(&self, kind: ErrorKind, message: &str) -> Error {
        Error::new(kind, format!("line {}: {message}", self.line))
    }
}
