//! The text format: a line a change, for people.

use std::io::Write;

use super::{Encoder, Output, State};
use crate::change::Change;
use crate::error::Result;
use crate::event::{Cell, Event, Query, Row, RowChange, Rows};
use crate::value::Value;

/// Writes a line for each change, with no control character in it. It is for people, and its layout may change.
///
/// ```text
/// mysql-bin.000002:917 2026-12-20T06:30:00Z update shop.orders id=42, price=10.00 -> 12.50
/// ```
#[derive(Clone, Debug, Default)]
pub struct TextEncoder {
    /// A value's text before it is escaped.
    raw: Vec<u8>,
}

impl Encoder for TextEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| match (change.rows()?, change.statement()?) {
            (Some(rows), _) => self.put_rows(rows.apply_json_diffs()?, out),
            (_, Some(query)) => put_statement(change.event(), &query, out),
            _ => Ok(()),
        })
    }

    fn state(&self) -> State {
        State::None
    }
}

impl TextEncoder {
    /// An encoder. The format has no settings.
    pub fn new() -> Self {
        Self::default()
    }

    fn put_rows(&mut self, rows: Rows<'_>, out: &mut Output) -> Result<()> {
        let mut head = Vec::new();
        put_head(rows.event(), rows.operation().name(), &rows.table().to_string(), &mut head)?;
        for change in rows {
            out.put(&head);
            match change? {
                RowChange::Insert { after: row } | RowChange::Delete { before: row } => self.put_cells(row, None, out),
                RowChange::Update { before, after } => self.put_cells(before, Some(after), out),
            }
            out.end_line();
        }
        Ok(())
    }

    fn put_cells(&mut self, old: Row<'_>, new: Option<Row<'_>>, out: &mut Output) {
        let (mut old_cells, mut new_cells) = (old.iter().peekable(), new.iter().flatten().peekable());
        let mut separator = " ";
        for column in old.table().columns() {
            let is_this = |cell: &Cell<'_>| cell.column().index() == column.index();
            let (old, new) = (old_cells.next_if(is_this), new_cells.next_if(is_this));
            if old.is_none() && new.is_none() {
                continue;
            }
            out.put(std::mem::replace(&mut separator, ", "));
            put_printable(&column.to_string(), None, &mut out.bytes);
            out.put("=");
            match old {
                Some(old) => self.put_cell(old, out),
                None => out.put("?"),
            }
            if let Some(new) = new.filter(|new| old.is_none_or(|old| old.as_bytes() != new.as_bytes())) {
                out.put(" -> ");
                self.put_cell(new, out);
            }
        }
    }

    fn put_cell(&mut self, cell: Cell<'_>, out: &mut Output) {
        self.raw.clear();
        match cell.value().and_then(|value| value.write_text(&mut self.raw).map(|()| value)) {
            Ok(value) => {
                put_printable(&String::from_utf8_lossy(&self.raw), is_quoted(value).then_some('\''), &mut out.bytes)
            }
            Err(error) => {
                out.put(format!("<{}>", error.message()));
                out.invalid_values.push(cell.pinpoint(error));
            }
        }
    }
}

fn is_quoted(value: Value<'_>) -> bool {
    match value {
        Value::Str(string) => matches!(string.as_text(), Ok(Some(_))),
        Value::Enum(value) => value.label().is_some(),
        Value::Set(set) => set.to_text().is_some(),
        Value::Date(_) | Value::Time(_) | Value::DateTime(_) | Value::Timestamp(_) => true,
        _ => false,
    }
}

fn put_head(event: &Event, verb: &str, subject: &str, out: &mut Vec<u8>) -> Result<()> {
    put_printable(event.file().unwrap_or("-"), None, out);
    write!(out, ":{} {:#} {verb} ", event.offset(), event.header().time())?;
    put_printable(subject, None, out);
    Ok(())
}

fn put_statement(event: &Event, query: &Query<'_>, out: &mut Output) -> Result<()> {
    put_head(event, "statement", query.database().as_deref().unwrap_or("-"), &mut out.bytes)?;
    out.put(" ");
    if query.error_code() != 0 {
        write!(out.bytes, "/* failed with error {} */ ", query.error_code())?;
    }
    put_printable(&query.sql_text().unwrap_or_else(|_| String::from_utf8_lossy(query.sql())), None, &mut out.bytes);
    out.end_line();
    Ok(())
}

/// Escapes what could end the line or steer a terminal, and in quotes also the quote and the backslash.
fn put_printable(text: &str, quote: Option<char>, out: &mut Vec<u8>) {
    let mut put = |c: char| out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
    quote.into_iter().for_each(&mut put);
    for c in text.chars() {
        let reorders_text = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || reorders_text || quote.is_some_and(|quote| c == quote || c == '\\') {
            c.escape_default().for_each(&mut put);
        } else {
            put(c);
        }
    }
    quote.into_iter().for_each(put);
}
