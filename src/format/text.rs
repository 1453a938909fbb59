//! The text format: a line a change, for people.

use super::plain::{in_quotes, put_plain};
use super::shown::{Shown, start_of, thread_id};
use super::snippet::{FileName, Snippet};
use super::{Encoder, Output, State, TimeZone};
use crate::change::Change;
use crate::digits::{Sink, pair};
use crate::error::{Error, Result};
use crate::event::{Cell, Operation, Query, Row, RowChange, Rows};
use crate::per_table::PerTable;
use crate::value::{Timestamp, Value, put_hex};

/// Of the SQL behind a row.
const LONGEST_SQL: usize = 1000;

const RED: &str = "\x1b[31m";
const GREEN: &str = "\x1b[32m";
const YELLOW: &str = "\x1b[33m";
const CYAN: &str = "\x1b[36m";
const BOLD: &str = "\x1b[1m";
const BOLD_RED: &str = "\x1b[1;31m";
const BOLD_GREEN: &str = "\x1b[1;32m";
const RESET: &str = "\x1b[0m";

/// Writes a line for each change, with the log's control characters escaped. It is for people, and its layout may
/// change.
///
/// ```text
/// mysql-bin.000002:917 2026-12-20T06:30:00Z update shop.orders id=42, price=10.00 -> 12.50
/// ```
///
/// Times and TIMESTAMP values are in the zone of [`set_time_zone`](Encoder::set_time_zone), and end in its offset.
#[derive(Clone, Debug, Default)]
pub struct TextEncoder {
    shown: Shown,
    tables: PerTable<Template>,
    file: FileName,
    /// What the lines of one event start and end with.
    head: Vec<u8>,
    tail: Vec<u8>,
    pen: Pen,
}

#[derive(Clone, Debug)]
struct Template {
    name: Vec<u8>,
    /// ` name=` for each column that is shown.
    keys: Vec<Option<Snippet>>,
}

impl Encoder for TextEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| match (change.rows()?, change.statement()?) {
            (Some(rows), _) => self.put_rows(change, rows.apply_json_diffs()?, out),
            (_, Some(query)) => {
                self.put_statement(change, &query, &mut out.bytes);
                out.end_line();
                Ok(())
            }
            _ => Ok(()),
        })
    }

    fn set_time_zone(&mut self, zone: TimeZone) {
        self.pen.zone = zone;
    }

    fn state(&self) -> State {
        State::None
    }
}

impl TextEncoder {
    /// An encoder of every column, with no colour.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shows only these columns, in table order. [`Table::column_or_position`](crate::Table::column_or_position)
    /// finds each, and a row is printed even if its table has none of them.
    #[must_use]
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.shown.columns = Some(names.into_iter().map(Into::into).collect());
        Self { tables: PerTable::default(), ..self }
    }

    /// Adds the server, the connection, the commit time, and the first 1,000 bytes of the SQL behind a row.
    #[must_use]
    pub fn with_origin(mut self) -> Self {
        self.shown.origin = true;
        self
    }

    /// Colours the operation and what an update changed, with ANSI escapes.
    #[must_use]
    pub fn with_colour(mut self) -> Self {
        self.pen.has_colour = true;
        self
    }

    fn put_rows(&mut self, change: &Change, rows: Rows<'_>, out: &mut Output) -> Result<()> {
        let Self { shown, tables, file, head, tail, pen } = self;
        let Template { name, keys } = tables.for_rows(&rows, |table| {
            let mut name = Vec::new();
            put_printable(&table.to_string(), &mut name);
            let put_key = |name: &str, out: &mut Vec<u8>| {
                out.push(b' ');
                put_printable(name, out);
                out.push(b'=');
            };
            Ok(Template { name, keys: shown.keys(table, put_key) })
        })?;
        let (verb, colour) = match rows.operation() {
            Operation::Insert => (" insert ", GREEN),
            Operation::Update => (" update ", YELLOW),
            Operation::Delete => (" delete ", RED),
        };
        head.clear();
        tail.clear();
        pen.put_head(change, file, verb, colour, head);
        head.extend_from_slice(name);
        if shown.origin {
            pen.put_origin(change, None, head);
            change.sql().into_iter().for_each(|sql| put_sql_behind_rows(sql, tail));
        }
        for row in rows {
            out.put(&*head);
            let values_at = out.bytes.len();
            match row? {
                RowChange::Insert { after: row } | RowChange::Delete { before: row } => pen.put_image(row, keys, out),
                RowChange::Update { before, after } => pen.put_update(before, after, keys, out),
            }
            // A comma follows each value, and the last is taken back.
            out.bytes.truncate(values_at.max(out.bytes.len() - 1));
            out.put(&*tail);
            out.end_line();
        }
        Ok(())
    }

    fn put_statement(&mut self, change: &Change, query: &Query<'_>, out: &mut Vec<u8>) {
        self.pen.put_head(change, &mut self.file, " statement ", CYAN, out);
        put_printable(query.database().as_deref().unwrap_or("-"), out);
        if self.shown.origin {
            self.pen.put_origin(change, Some(query), out);
        }
        out.push(b' ');
        if query.error_code() != 0 {
            put!(out, "/* failed with error ", query.error_code(), " */ ");
        }
        put_printable(&query.sql_text().unwrap_or_else(|_| String::from_utf8_lossy(query.sql())), out);
    }
}

/// Writes the parts of a line.
#[derive(Clone, Debug, Default)]
struct Pen {
    zone: TimeZone,
    has_colour: bool,
    /// A value's text before it is escaped.
    raw: Vec<u8>,
}

impl Pen {
    #[inline(always)]
    fn put_style(&self, style: &str, out: &mut Vec<u8>) {
        if self.has_colour {
            put!(out, style);
        }
    }

    fn put_head(&self, change: &Change, file: &mut FileName, verb: &str, colour: &str, out: &mut Vec<u8>) {
        let event = change.event();
        put!(out, file.of(event, put_printable).unwrap_or(b"-"), ":", event.offset(), " ");
        self.put_instant(event.header().time(), b'T', out);
        self.put_style(colour, out);
        put!(out, verb);
        self.put_style(RESET, out);
    }

    fn put_origin(&self, change: &Change, query: Option<&Query<'_>>, out: &mut Vec<u8>) {
        put!(out, " (server_id=", change.transaction().server_id());
        thread_id(change, query).into_iter().for_each(|id| put!(out, ", thread_id=", id));
        put!(out, ", commit_time=");
        self.put_instant(change.transaction().commit_time(), b'T', out);
        out.push(b')');
    }

    /// The local date and time, and then `Z` or an offset such as `+08:00`.
    #[inline(never)]
    fn put_instant(&self, instant: Timestamp, separator: u8, out: &mut Vec<u8>) {
        let offset = if instant.is_zero() { 0 } else { self.zone.offset_at(instant.seconds().into()) };
        let local = if instant.is_zero() { instant.to_utc() } else { instant.at_offset(offset) };
        local.date().put_text(out);
        out.push(separator);
        local.time().put_text(out);
        if offset == 0 {
            return out.push(b'Z');
        }
        let seconds = offset.unsigned_abs().min(86_400);
        let [[h0, h1], [m0, m1], [s0, s1]] = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(|n| pair(n as u8));
        let text = [if offset < 0 { b'-' } else { b'+' }, h0, h1, b':', m0, m1, b':', s0, s1];
        out.put_first(text, if seconds.is_multiple_of(60) { 6 } else { 9 });
    }

    fn put_image(&mut self, row: Row<'_>, keys: &[Option<Snippet>], out: &mut Output) {
        for cell in row {
            if let Some(Some(key)) = keys.get(cell.column().index()) {
                self.put_column(key, &cell, out);
            }
        }
    }

    fn put_update(&mut self, before: Row<'_>, after: Row<'_>, keys: &[Option<Snippet>], out: &mut Output) {
        let (mut old_cells, mut new_cells) = (before.iter(), after.iter());
        let (mut next_old, mut next_new) = (old_cells.next(), new_cells.next());
        for (index, key) in keys.iter().enumerate() {
            let is_this = |cell: &Cell<'_>| cell.column().index() == index;
            let (old, new) = (next_old.filter(is_this), next_new.filter(is_this));
            if old.is_some() {
                next_old = old_cells.next();
            }
            if new.is_some() {
                next_new = new_cells.next();
            }
            let Some(key) = key else { continue };
            match (old, new) {
                (old, Some(new)) if old.is_none_or(|old| old.as_bytes() != new.as_bytes()) => {
                    self.put_changed(key, old, &new, out);
                }
                (Some(old), _) => self.put_column(key, &old, out),
                (None, _) => {}
            }
        }
    }

    #[inline(always)]
    fn put_column(&mut self, key: &Snippet, cell: &Cell<'_>, out: &mut Output) {
        key.put(&mut out.bytes);
        self.put_cell(cell, out);
        out.bytes.push(b',');
    }

    /// ` name=old -> new,`, with `?` for an old value that was not logged.
    fn put_changed(&mut self, key: &Snippet, old: Option<Cell<'_>>, new: &Cell<'_>, out: &mut Output) {
        self.put_style(BOLD, &mut out.bytes);
        key.put(&mut out.bytes);
        self.put_style(BOLD_RED, &mut out.bytes);
        match old {
            Some(old) => self.put_cell(&old, out),
            None => out.put("?"),
        }
        self.put_style(RESET, &mut out.bytes);
        out.put(" -> ");
        self.put_style(BOLD_GREEN, &mut out.bytes);
        self.put_cell(new, out);
        self.put_style(RESET, &mut out.bytes);
        out.bytes.push(b',');
    }

    #[inline(never)]
    fn put_cell(&mut self, cell: &Cell<'_>, out: &mut Output) {
        let written = match cell.value() {
            Ok(value) => self.put_value(value, &mut out.bytes),
            Err(error) => Err(error),
        };
        if let Err(error) = written {
            put_invalid(cell, error, out);
        }
    }

    /// After an error, nothing has been appended.
    #[inline(always)]
    fn put_value(&mut self, value: Value<'_>, out: &mut Vec<u8>) -> Result<()> {
        match value {
            Value::Int(int) => int.put_text(out),
            Value::Decimal(decimal) => decimal.put_text(out),
            Value::Date(date) => in_quotes(out, |out| date.put_text(out)),
            Value::Time(time) => in_quotes(out, |out| time.put_text(out)),
            Value::DateTime(datetime) => in_quotes(out, |out| datetime.put_text(out)),
            // Zero is no instant, so it has no zone.
            Value::Timestamp(zero) if zero.is_zero() => in_quotes(out, |out| zero.put_text(out)),
            Value::Timestamp(instant) => in_quotes(out, |out| self.put_instant(instant, b' ', out)),
            Value::Str(string) => match string.as_text()? {
                Some(text) => put_quoted(&text, out),
                None => put_hex(&string.to_bytes()?, out),
            },
            Value::Enum(value) => match value.label() {
                Some(label) => put_quoted(label, out),
                None => value.put_text(out),
            },
            Value::Set(set) => match set.to_text() {
                Some(text) => put_quoted(&text, out),
                None => out.put_number(set.bits()),
            },
            Value::Json(_) | Value::JsonDiffs(_) => {
                self.raw.clear();
                value.write_text(&mut self.raw)?;
                escape(&self.raw, OUTSIDE_QUOTES, out);
            }
            Value::Null
            | Value::Float(_)
            | Value::Double(_)
            | Value::Bit(_)
            | Value::Year(_)
            | Value::Geometry(_)
            | Value::Vector(_) => value.write_text(out)?,
        }
        Ok(())
    }
}

#[cold]
fn put_invalid(cell: &Cell<'_>, error: Error, out: &mut Output) {
    put_printable(&format!("<{}>", error.message()), &mut out.bytes);
    out.invalid_values.push(cell.pinpoint(error));
}

fn put_sql_behind_rows(sql: &[u8], out: &mut Vec<u8>) {
    let start = start_of(sql, LONGEST_SQL);
    put!(out, " -- ");
    put_printable(&String::from_utf8_lossy(start), out);
    put!(out, if start.len() < sql.len() { "..." } else { "" });
}

/// Besides those below a space, the first bytes of the characters that may need an escape.
const OUTSIDE_QUOTES: [u8; 3] = [0x7f, 0xc2, 0xe2];
const INSIDE_QUOTES: [u8; 5] = [0x7f, 0xc2, 0xe2, b'\'', b'\\'];

fn put_printable(text: &str, out: &mut Vec<u8>) {
    escape(text.as_bytes(), OUTSIDE_QUOTES, out);
}

fn put_quoted(text: &str, out: &mut Vec<u8>) {
    in_quotes(out, |out| escape(text.as_bytes(), INSIDE_QUOTES, out));
}

/// Escapes what could end the line or steer a terminal, and the ASCII among `special`. `text` is UTF-8.
#[inline(always)]
fn escape<const N: usize>(mut text: &[u8], special: [u8; N], out: &mut Vec<u8>) {
    while !text.is_empty() {
        let (code, rest): (u32, _) = match *put_plain(text, special, out) {
            [] => return,
            [byte @ ..0x80, ref rest @ ..] | [0xc2, byte @ 0x80..=0x9f, ref rest @ ..] => (byte.into(), rest),
            // These break a line, or change the order in which it is shown.
            [0xe2, 0x80, low @ 0xa8..=0xae, ref rest @ ..] => (0x2000 | u32::from(low & 0x3f), rest),
            [0xe2, 0x81, low @ 0xa6..=0xa9, ref rest @ ..] => (0x2040 | u32::from(low & 0x3f), rest),
            [byte, ref rest @ ..] => {
                out.push(byte);
                text = rest;
                continue;
            }
        };
        put_escape(code, out);
        text = rest;
    }
}

#[inline(never)]
fn put_escape(code: u32, out: &mut Vec<u8>) {
    out.extend(char::from_u32(code).into_iter().flat_map(char::escape_default).map(|ascii| ascii as u8));
}

#[cfg(test)]
mod tests {
    use super::{put_printable, put_quoted};

    #[test]
    fn exactly_the_characters_that_steer_a_terminal_are_escaped() {
        for c in ('\0'..'\u{3100}').chain(['😀']) {
            let steers = c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            let shown = |is_escaped| if is_escaped { c.escape_default().to_string() } else { c.to_string() };
            let (text, mut bare, mut quoted) = (format!("{c}column {c}"), Vec::new(), Vec::new());
            put_printable(&text, &mut bare);
            put_quoted(&text, &mut quoted);
            assert_eq!(bare, format!("{0}column {0}", shown(steers)).as_bytes());
            assert_eq!(quoted, format!("'{0}column {0}'", shown(steers || c == '\'' || c == '\\')).as_bytes());
        }
    }
}
