//! Finding where a statement ends, as the `mysql` client does.

use crate::schema::Session;
use crate::sql::mode::{ANSI_QUOTES, NO_BACKSLASH_ESCAPES};
use crate::sql::{self, Comment};
use crate::value::Charset;

/// The most bytes that a step looks at past where it starts or stops. Also the longest delimiter.
pub(super) const LOOKAHEAD: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Within {
    Code,
    Quotes(u8),
    LineComment,
    BlockComment,
}

pub(super) enum Step {
    /// So many bytes of a statement or a comment.
    Text(usize),
    /// So many bytes that stand for one space.
    Space(usize),
    /// So many bytes that end a statement.
    Delimiter(usize),
}

#[derive(Debug)]
pub(super) struct Scanner {
    pub(super) within: Within,
    /// Never empty.
    pub(super) delimiter: Vec<u8>,
}

impl Scanner {
    pub(super) fn new() -> Self {
        Self { within: Within::Code, delimiter: b";".to_vec() }
    }

    /// Takes at least one byte of `text`, which is not empty and holds at most one line.
    pub(super) fn step(&mut self, text: &[u8], session: &Session) -> Step {
        if let (Within::Code, Some(length)) = (self.within, self.delimiter_at(text)) {
            return Step::Delimiter(length);
        }
        // In GBK, Shift JIS and Big5, a character's second byte can look like a backslash or a backtick.
        let wide = session.client_charset.filter(|charset| charset.max_bytes_per_char() > 1);
        let (length, within) = match (self.within, text) {
            (Within::Code, _) if starts_with_no_break_space(text, session) => return Step::Space(2),
            (Within::Code, [quote @ (b'\'' | b'"' | b'`'), ..]) => (1, Within::Quotes(*quote)),
            (Within::Code, _) => match comment_at(text) {
                Some(comment) => comment,
                None => {
                    let first = self.delimiter.first().copied();
                    let stops = |byte| matches!(byte, b'\'' | b'"' | b'`' | b'#' | b'-' | b'/' | b'\\' | 0xC2);
                    (run(text, wide, |byte| stops(byte) || Some(byte) == first), Within::Code)
                }
            },
            (Within::Quotes(quote), [first, ..]) if *first == quote => (1, Within::Code),
            (Within::Quotes(quote), [b'\\', _, ..]) if has_escapes(quote, session.sql_mode) => (2, self.within),
            (Within::Quotes(quote), _) => (run(text, wide, |byte| byte == quote || byte == b'\\'), self.within),
            (Within::LineComment, [.., b'\n' | b'\r']) => (text.len(), Within::Code),
            (Within::LineComment, _) => (text.len(), self.within),
            (Within::BlockComment, [b'*', b'/', ..]) => (2, Within::Code),
            (Within::BlockComment, _) => (run(text, None, |byte| byte == b'*'), self.within),
        };
        self.within = within;
        Step::Text(length)
    }

    pub(super) fn delimiter_at(&self, text: &[u8]) -> Option<usize> {
        match text {
            [b'\\', b'G' | b'g', ..] => Some(2),
            _ => text.starts_with(&self.delimiter).then_some(self.delimiter.len()),
        }
    }
}

/// The length and kind of the mark that opens a comment. A version comment is code.
pub(super) fn comment_at(text: &[u8]) -> Option<(usize, Within)> {
    match sql::comment_at(text)? {
        (Comment::Line, mark) => Some((mark, Within::LineComment)),
        (Comment::Block, mark) => Some((mark, Within::BlockComment)),
        // mariadb-dump's first line is a command to its client, with no delimiter.
        (_, mark) => text.get(mark..)?.starts_with(b"999999").then_some((mark, Within::BlockComment)),
    }
}

/// Text copied from a web page has these for spaces. The server would take them for part of a name.
pub(super) fn starts_with_no_break_space(text: &[u8], session: &Session) -> bool {
    session.client_charset.is_none() && text.starts_with("\u{a0}".as_bytes())
}

fn has_escapes(quote: u8, sql_mode: u64) -> bool {
    let is_string = quote == b'\'' || (quote == b'"' && sql_mode & ANSI_QUOTES == 0);
    is_string && sql_mode & NO_BACKSLASH_ESCAPES == 0
}

/// The length of the first character, and of what follows up to a byte that needs a closer look.
#[inline]
fn run(text: &[u8], wide: Option<Charset>, stops: impl Fn(u8) -> bool) -> usize {
    let first = wide.map_or(1, |charset| charset.char_len(text));
    let rest = text.get(first..).unwrap_or_default();
    first + rest.iter().position(|&byte| stops(byte) || (wide.is_some() && byte >= 0x80)).unwrap_or(rest.len())
}
