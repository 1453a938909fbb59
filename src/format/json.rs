//! The native JSON format: one object a line.

use std::borrow::Cow;

use super::json_text::{close, put_base64, put_key, put_optional_string, put_quoted, put_string};
use super::shown::{Shown, start_of, thread_id};
use super::snippet::{FileName, Snippet};
use super::{Encoder, Output, State};
use crate::change::Change;
use crate::digits::Sink;
use crate::error::{Error, Fault, Result};
use crate::event::{Image, Operation, Query, RowVisitor, Rows};
use crate::per_table::PerTable;
use crate::table::{Column, Table};
use crate::utf8::utf8;
use crate::value::{Json, JsonDiffs, Label, Set, Value, diff_verb, put_double, put_float};

/// Of the SQL behind a row.
const LONGEST_SQL: usize = 16 << 10;

/// Writes the native JSON format, which is lossless: an object a line for each row change and statement.
#[derive(Clone, Debug, Default)]
pub struct JsonEncoder {
    shown: Shown,
    tables: PerTable<Template>,
    /// What the lines of one event start with.
    head: Vec<u8>,
    file: FileName,
}

#[derive(Clone, Debug)]
struct Template {
    /// `"database":"d","table":"t"`
    names: Vec<u8>,
    /// Those of the columns that are shown.
    keys: Vec<Option<Snippet>>,
}

impl Template {
    fn new(table: &Table, shown: &Shown) -> Self {
        let mut names = b"\"database\":".to_vec();
        put_string(table.database(), &mut names);
        names.put(*b",\"table\":");
        put_string(table.name(), &mut names);
        Self { names, keys: shown.keys(table, put_key) }
    }
}

impl JsonEncoder {
    /// An encoder of every column.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes only these columns, in table order. [`Table::column_or_position`] finds each, and a row is written
    /// even if its table has none of them.
    #[must_use]
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.shown.columns = Some(names.into_iter().map(Into::into).collect());
        Self { tables: PerTable::default(), ..self }
    }

    /// Adds `server_id`, `thread_id`, `commit_time`, and the `sql` behind a row. That is cut at 16 KiB, and then
    /// `sql_bytes` has its whole length.
    #[must_use]
    pub fn with_origin(mut self) -> Self {
        self.shown.origin = true;
        self
    }

    fn rows(&mut self, change: &Change, rows: Rows<'_>, out: &mut Output) -> Result<()> {
        let Template { names, keys } = self.tables.for_rows(&rows, |table| Ok(Template::new(table, &self.shown)))?;
        let head = &mut self.head;
        head.clear();
        head.put(*b"{\"op\":\"");
        head.extend_from_slice(rows.operation().name().as_bytes());
        head.put(*b"\",");
        head.extend_from_slice(names);
        put_position(change, &mut self.file, head);
        if self.shown.origin {
            put_origin(change, None, head);
            put_sql_behind_rows(change.sql(), head);
        }
        rows.apply_json_diffs()?.visit(&mut Lines { rows, head, keys, out, image_start: 0 })
    }

    fn put_statement(&mut self, change: &Change, query: &Query<'_>, out: &mut Vec<u8>) {
        put!(out, "{\"op\":\"statement\",\"database\":");
        put_optional_string(query.database().as_deref(), out);
        put_position(change, &mut self.file, out);
        if self.shown.origin {
            put_origin(change, Some(query), out);
        }
        put_sql(query.sql(), query.sql_text().ok(), out);
        if query.error_code() != 0 {
            put!(out, ",\"error_code\":", query.error_code());
        }
        out.push(b'}');
    }
}

impl Encoder for JsonEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| match (change.rows()?, change.statement()?) {
            (Some(rows), _) => self.rows(change, rows, out),
            (_, Some(query)) => {
                self.put_statement(change, &query, &mut out.bytes);
                out.end_line();
                Ok(())
            }
            _ => Ok(()),
        })
    }

    fn state(&self) -> State {
        State::None
    }
}

fn put_position(change: &Change, file: &mut FileName, out: &mut Vec<u8>) {
    let event = change.event();
    put!(out, ",\"file\":", file.of(event, put_string).unwrap_or(b"null"), ",\"pos\":", event.offset(), ",\"gtid\":");
    match change.transaction().gtid() {
        Some(gtid) => put_quoted(out, |out| gtid.put_text(out)),
        None => out.put(*b"null"),
    }
    out.put(*b",\"time\":");
    put_quoted(out, |out| event.header().time().put_rfc3339(out));
}

fn put_origin(change: &Change, query: Option<&Query<'_>>, out: &mut Vec<u8>) {
    put!(out, ",\"server_id\":", change.transaction().server_id(), ",\"thread_id\":");
    match thread_id(change, query) {
        Some(id) => put!(out, id),
        None => put!(out, "null"),
    }
    put!(out, ",\"commit_time\":");
    put_quoted(out, |out| change.transaction().commit_time().put_rfc3339(out));
}

fn put_sql_behind_rows(sql: Option<&[u8]>, out: &mut Vec<u8>) {
    let Some(sql) = sql else { return put!(out, ",\"sql\":null") };
    let start = start_of(sql, LONGEST_SQL);
    // Its event names no character set.
    put_sql(start, utf8(start).map(Cow::Borrowed), out);
    if start.len() < sql.len() {
        put!(out, ",\"sql_bytes\":", sql.len() as u64);
    }
}

fn put_sql(sql: &[u8], text: Option<Cow<'_, str>>, out: &mut Vec<u8>) {
    put!(out, ",\"sql\":");
    match text {
        Some(text) => put_string(&text, out),
        // A binary literal is sent as raw bytes. `sql` stays a string, and the exact bytes go beside it.
        None => {
            put_string(&String::from_utf8_lossy(sql), out);
            put!(out, ",\"sql_base64\":");
            put_base64(sql, out);
        }
    }
}

struct Lines<'a, 'o> {
    rows: Rows<'a>,
    head: &'o [u8],
    keys: &'o [Option<Snippet>],
    out: &'o mut Output,
    image_start: usize,
}

impl Lines<'_, '_> {
    #[cold]
    fn put_invalid(&mut self, column: &Column, bytes: &[u8], error: Error) {
        self.out.put("{\"error\":");
        put_string(error.message(), &mut self.out.bytes);
        self.out.put(",\"base64\":");
        put_base64(bytes, &mut self.out.bytes);
        self.out.put("}");
        self.out.invalid_values.push(self.rows.pinpoint(column, error));
    }
}

impl<'a> RowVisitor<'a> for Lines<'a, '_> {
    #[inline(always)]
    fn begin_image(&mut self, image: Image) -> Result<()> {
        let out = &mut self.out.bytes;
        if (image, self.rows.operation()) == (Image::After, Operation::Update) {
            close(self.image_start, *b"{}", out);
            out.put(*b",\"after\":");
        } else {
            out.extend_from_slice(self.head);
            match image {
                Image::Before => out.put(*b",\"before\":"),
                Image::After => out.put(*b",\"before\":null,\"after\":"),
            }
        }
        self.image_start = out.len();
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, column: &'a Column, value: Value<'a>) -> Result<()> {
        let Some(Some(key)) = self.keys.get(column.index()) else { return Ok(()) };
        key.put(&mut self.out.bytes);
        let start = self.out.bytes.len();
        let written = match value {
            Value::Json(json) if self.rows.event().format().server.is_mysql_before_8() => {
                put_json_as_mysql_5(json, &mut self.out.bytes).map_err(|error| (json.as_bytes(), error))
            }
            value => put_value(value, &mut self.out.bytes),
        };
        if let Err((bytes, error)) = written {
            self.out.bytes.truncate(start);
            self.put_invalid(column, bytes, error);
        }
        Ok(())
    }

    fn invalid(&mut self, column: &'a Column, bytes: &'a [u8], error: Error) -> Result<()> {
        let Some(Some(key)) = self.keys.get(column.index()) else { return Ok(()) };
        key.put(&mut self.out.bytes);
        self.put_invalid(column, bytes, error);
        Ok(())
    }

    #[inline(always)]
    fn end_row(&mut self) -> Result<()> {
        let out = &mut self.out.bytes;
        close(self.image_start, *b"{}", out);
        if self.rows.operation() == Operation::Delete {
            out.put(*b",\"after\":null");
        }
        out.push(b'}');
        self.out.end_line();
        Ok(())
    }
}

/// An error comes with the bytes at fault.
#[inline(always)]
fn put_value<'a>(value: Value<'a>, out: &mut Vec<u8>) -> Result<(), (&'a [u8], Error)> {
    match value {
        Value::Null => out.put(*b"null"),
        Value::Int(int) => int.put_text(out),
        Value::Float(float) => put_float(float, out),
        Value::Double(double) => put_double(double, out),
        Value::Bit(bit) => bit.put_text(out),
        Value::Year(year) => out.put_number(year.into()),
        Value::Decimal(decimal) => put_quoted(out, |out| decimal.put_text(out)),
        Value::Date(date) => put_quoted(out, |out| date.put_text(out)),
        Value::Time(time) => put_quoted(out, |out| time.put_text(out)),
        Value::DateTime(datetime) => put_quoted(out, |out| datetime.put_text(out)),
        Value::Timestamp(timestamp) => put_quoted(out, |out| timestamp.put_rfc3339(out)),
        Value::Str(string) => match string.as_text().map_err(|error| (string.logged_bytes(), error))? {
            Some(text) => put_string(&text, out),
            None => put_binary(&string.to_bytes().map_err(|error| (string.logged_bytes(), error))?, out),
        },
        Value::Enum(value) => match (value.label(), value.member()) {
            (Some(label), _) => put_string(label, out),
            (None, Some(member)) => put_binary(member.as_bytes(), out),
            (None, None) => out.put_number(value.index().into()),
        },
        Value::Set(set) => put_set(set, out),
        Value::Json(json) => json.write_quoted_text(out).map_err(|error| (json.as_bytes(), error))?,
        Value::JsonDiffs(diffs) => put_diffs(diffs, out).map_err(|error| (diffs.as_bytes(), error))?,
        Value::Geometry(geometry) => {
            out.put(*b"{\"srid\":");
            out.put_number(geometry.srid().into());
            out.put(*b",\"wkb\":");
            put_base64(geometry.wkb(), out);
            out.push(b'}');
        }
        Value::Vector(vector) if vector.iter().all(f32::is_finite) => vector.put_text(out),
        Value::Vector(vector) => return Err((vector.as_bytes(), Fault::Float.into())),
    }
    Ok(())
}

/// MySQL 5.7 leaves U+001F in a document's text as it is, where later servers escape it.
#[inline(never)]
fn put_json_as_mysql_5(json: Json<'_>, out: &mut Vec<u8>) -> Result<()> {
    if !json.as_bytes().contains(&0x1f) {
        return json.write_quoted_text(out);
    }
    let mut text = Vec::new();
    json.write_text(&mut text)?;
    let pieces: Vec<_> =
        String::from_utf8_lossy(&text).split(r"\\").map(|piece| piece.replace(r"\u001f", "\x1f")).collect();
    put_string(&pieces.join(r"\\"), out);
    Ok(())
}

fn put_binary(bytes: &[u8], out: &mut Vec<u8>) {
    out.put(*b"{\"base64\":");
    put_base64(bytes, out);
    out.push(b'}');
}

fn put_set(set: Set<'_>, out: &mut Vec<u8>) {
    match (set.to_text(), set.labels()) {
        (Some(text), _) => put_string(&text, out),
        (None, Some(labels)) => put_binary(&labels.map(Label::as_bytes).collect::<Vec<_>>().join(&b','), out),
        (None, None) => out.put_number(set.bits()),
    }
}

fn put_diffs(diffs: JsonDiffs<'_>, out: &mut Vec<u8>) -> Result<()> {
    out.put(*b"{\"json_diff\":");
    let start = out.len();
    for diff in diffs {
        let diff = diff?;
        out.put(*b",{\"op\":");
        put_string(diff_verb(diff.operation()), out);
        out.put(*b",\"path\":");
        put_string(diff.path(), out);
        if let Some(value) = diff.value() {
            out.put(*b",\"value\":");
            value.write_quoted_text(out)?;
        }
        out.push(b'}');
    }
    close(start, *b"[]", out);
    out.push(b'}');
    Ok(())
}
