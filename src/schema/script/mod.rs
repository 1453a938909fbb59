//! Sans-IO reading of many statements: a dump, pasted client output or typed SQL.

mod clash;
mod origin;
mod pasted;
mod recorded;
mod runner;
mod scanner;
mod settings;

use self::pasted::Line;
pub(crate) use self::recorded::Recorded;
pub(crate) use self::runner::{Loaded, no_definition};
use self::runner::{Runner, on_line};
use self::scanner::{LOOKAHEAD, Scanner, Step, Within, comment_at, starts_with_no_break_space};
use super::Schema;
use crate::error::{Error, ErrorKind, Result};
use crate::sql::{Kind, tokens};

/// A longer line is scanned in pieces.
const MAX_PIECE: usize = 4 << 20;
/// Only statements that can change the schema are held, so this does not bound an `INSERT`.
const MAX_STATEMENT: usize = 16 << 20;
/// A statement's first words are within so many bytes.
const HEAD: usize = 512;

const HELD_VERBS: &str = "CREATE|ALTER|DROP|RENAME|SET|USE|SHOW|CHANGE|PREPARE";
const SKIPPED_VERBS: &str = "INSERT|REPLACE|LOCK|UNLOCK|COMMIT|BEGIN|START|STOP|ROLLBACK|SAVEPOINT|RELEASE|XA|UPDATE|\
    DELETE|TRUNCATE|SELECT|WITH|LOAD|CALL|DO|GRANT|REVOKE|FLUSH|RESET|PURGE|BINLOG|ANALYZE|OPTIMIZE|REPAIR|CHECK|DESC|\
    DESCRIBE|EXPLAIN|EXECUTE|DEALLOCATE|INSTALL|UNINSTALL|END";

#[derive(Debug)]
struct Statement {
    /// `None` if it cannot change the schema.
    text: Option<Vec<u8>>,
    ends_with_line: bool,
}

/// Splits text into statements, and runs those that matter.
#[derive(Debug)]
pub(crate) struct Script {
    runner: Runner,
    scanner: Scanner,
    /// The part of the current line that is not scanned yet.
    pending: Vec<u8>,
    line: u64,
    /// The line on which the current statement or comment began.
    first_line: u64,
    at_line_start: bool,
    statement: Option<Statement>,
    /// The comment between statements that is being scanned.
    comment: Option<Vec<u8>>,
    /// Whether the last statement was typed at a prompt, so that its further lines have prompts too.
    prompted: bool,
    /// Whether a line was skipped since the last statement. One warning covers them all.
    skipping: bool,
    has_data: bool,
}

impl Script {
    /// With `is_unicode`, the text is UTF-8 whatever it says of itself.
    pub(crate) fn new(schema: Schema, database: Option<&str>, is_unicode: bool) -> Self {
        Self {
            runner: Runner::new(schema, database, is_unicode),
            scanner: Scanner::new(),
            pending: Vec::new(),
            line: 1,
            first_line: 1,
            at_line_start: true,
            statement: None,
            comment: None,
            prompted: false,
            skipping: false,
            has_data: false,
        }
    }

    /// Says that the file's name gives `database` for `table`.
    pub(crate) fn named_after(&mut self, database: &str, table: Option<&str>) {
        self.runner.origin.file = Some((database.to_owned(), table.map(str::to_owned)));
    }

    /// Takes the next bytes, cut anywhere.
    pub(crate) fn push(&mut self, bytes: &[u8]) -> Result<()> {
        for part in bytes.split_inclusive(|&byte| byte == b'\n' || byte == b'\r') {
            self.pending.extend_from_slice(part);
            let is_whole = matches!(part.last(), Some(b'\n' | b'\r'));
            if is_whole || self.pending.len() >= MAX_PIECE {
                self.scan_pending(is_whole)?;
            }
            self.line += u64::from(part.ends_with(b"\n"));
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<Loaded> {
        self.scan_pending(true)?;
        if matches!(self.scanner.within, Within::Quotes(_) | Within::BlockComment) {
            self.runner
                .warn(self.first_line, &Error::new(ErrorKind::Truncated, "a quote or a comment is never closed"));
        }
        self.end_statement();
        self.end_comment();
        Ok(self.runner.finish(self.has_data))
    }

    fn scan_pending(&mut self, is_whole: bool) -> Result<()> {
        let mut pending = std::mem::take(&mut self.pending);
        let text = if self.at_line_start { self.start_line(&pending) } else { &pending };
        let left = self.scan(text, if is_whole { 0 } else { LOOKAHEAD })?;
        if is_whole && self.statement.as_ref().is_some_and(|statement| statement.ends_with_line) {
            self.end_statement();
        }
        pending.drain(..pending.len() - left);
        (self.pending, self.at_line_start) = (pending, is_whole);
        Ok(())
    }

    /// Deals with what a client printed on this line, and returns what is left to scan.
    fn start_line<'a>(&mut self, mut line: &'a [u8]) -> &'a [u8] {
        if let Some(Statement { text: Some(text), .. }) = &mut self.statement
            && line == b"\n"
        {
            // The client reads CRLF as LF, even in a string.
            text.pop_if(|last| *last == b'\r');
        }
        if self.prompted {
            line = pasted::continued(line);
        }
        if self.scanner.within != Within::Code || self.is_in_routine() {
            return line;
        }
        let recognized = pasted::recognize(line);
        if recognized.is_some() || starts_definition(line) {
            self.end_statement();
            self.prompted = matches!(recognized, Some(Line::Prompt { .. }));
        }
        match recognized {
            None => return line,
            Some(Line::Shown(sql)) => return sql,
            Some(Line::Prompt { database, typed }) => {
                if let Some(database) = database {
                    self.runner.use_database(Some(String::from_utf8_lossy(database).into_owned()));
                }
                return typed;
            }
            Some(Line::Escaped(sql)) => self.runner.run(&sql, self.line),
            Some(Line::Message) => {}
        }
        self.scanner.within = Within::LineComment;
        line
    }

    /// Whether the open statement can have others inside it.
    fn is_in_routine(&self) -> bool {
        let Some(statement) = &self.statement else { return false };
        let is_routine = |text: &[u8]| {
            let mut kinds = tokens(head(text)).onwards().take_while(|word| !word.at("TABLE|DATABASE|SHOW"));
            kinds.any(|word| word.at("PROCEDURE|FUNCTION|TRIGGER|EVENT|PACKAGE"))
        };
        statement.text.as_deref().is_some_and(is_routine)
    }

    /// Scans until at most `reserve` bytes are left, and returns how many are.
    fn scan(&mut self, mut text: &[u8], reserve: usize) -> Result<usize> {
        while text.len() > reserve {
            if self.statement.is_none() && self.scanner.within == Within::Code {
                if text.first().is_some_and(u8::is_ascii_whitespace) {
                    text = text.trim_ascii_start();
                    continue;
                }
                self.begin(text)?;
            }
            let step = self.scanner.step(text, &self.runner.session);
            let (Step::Text(length) | Step::Space(length) | Step::Delimiter(length)) = step;
            let (taken, rest) = text.split_at(length.min(text.len()));
            match (step, &mut self.statement) {
                (Step::Delimiter(_), _) => self.end_statement(),
                (step, Some(Statement { text: Some(held), .. })) => {
                    let taken = if matches!(step, Step::Space(_)) { b" " } else { taken };
                    if held.len() + taken.len() > MAX_STATEMENT {
                        let error = Error::new(ErrorKind::LimitExceeded, "the statement is longer than 16 MiB");
                        return Err(on_line(self.first_line, &error));
                    }
                    held.extend_from_slice(taken);
                }
                _ => {}
            }
            if let Some(comment) = &mut self.comment {
                comment.extend(taken.iter().take(MAX_STATEMENT.saturating_sub(comment.len())));
                if self.scanner.within == Within::Code {
                    self.end_comment();
                }
            }
            text = rest;
        }
        Ok(text.len())
    }

    /// Decides what `text` starts, between statements.
    fn begin(&mut self, text: &[u8]) -> Result<()> {
        self.first_line = self.line;
        if self.scanner.delimiter_at(text).is_some() || starts_with_no_break_space(text, &self.runner.session) {
            return Ok(());
        }
        if comment_at(text).is_some() {
            self.comment = Some(Vec::new());
            return Ok(());
        }
        let verb = tokens(text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_').next().unwrap_or(text));
        let is_held = verb.at(HELD_VERBS) || text.starts_with(b"/*");
        if is_held || verb.at(SKIPPED_VERBS) {
            self.statement = Some(Statement { text: is_held.then(Vec::new), ends_with_line: verb.at("USE") });
            self.has_data |= verb.at("INSERT|REPLACE");
            self.skipping = false;
            return Ok(());
        }
        self.scanner.within = Within::LineComment;
        let argument = text.split(u8::is_ascii_whitespace).filter(|part| !part.is_empty()).nth(1);
        if let Some(delimiter) = argument.filter(|argument| verb.at("DELIMITER") && argument.len() <= LOOKAHEAD) {
            self.scanner.delimiter = match delimiter {
                [b'\'' | b'"', inside @ .., b'\'' | b'"'] if !inside.is_empty() => inside.to_vec(),
                _ => delimiter.to_vec(),
            };
        } else if text.contains(&0) {
            return Err(on_line(self.line, &Error::new(ErrorKind::InvalidArgument, "this is binary data, not SQL")));
        } else if !(self.skipping || matches!(text, [b'|', ..] | [b'-', b'-', ..]) || verb.at("EXIT|QUIT")) {
            self.skipping = true;
            let message = "this is not an SQL statement, and is skipped up to the next one";
            self.runner.warn(self.line, &Error::new(ErrorKind::Unsupported, message));
        }
        Ok(())
    }

    fn end_comment(&mut self) {
        if let Some(comment) = self.comment.take() {
            self.runner.comment(&comment, self.first_line);
        }
    }

    fn end_statement(&mut self) {
        if let Some(Statement { text: Some(text), .. }) = self.statement.take() {
            // The right edge of a box.
            let sql = text.trim_ascii_end();
            self.runner.run(sql.strip_suffix(b" |").unwrap_or(sql), self.first_line);
        }
    }
}

fn head(text: &[u8]) -> &[u8] {
    text.get(..HEAD).unwrap_or(text)
}

/// Whether a line can only be the start of a statement, so that the one before it lacks its semicolon.
fn starts_definition(line: &[u8]) -> bool {
    let line = line.trim_ascii_start();
    if !line.first().is_some_and(u8::is_ascii_alphabetic) {
        return false;
    }
    let start = tokens(head(line));
    start.after("USE").is_some_and(|name| name.kind != Kind::End && name.advance().at_end())
        || start.after("CREATE|ALTER|DROP|RENAME").is_some_and(|kind| kind.at("TABLE|DATABASE|SCHEMA"))
}
