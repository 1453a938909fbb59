//! What follows `@1=`.

use std::io::Write;

use super::float::{put_exact, put_general};
use crate::codes::ColumnType;
use crate::digits::{Sink, pair, power_of_ten};
use crate::error::Result;
use crate::event::Cell;
use crate::format::plain::{in_quotes, put_plain};
use crate::value::{Json, JsonDiff, JsonDiffOperation, JsonDiffs, JsonValue, Value};

const NEXT_LINE: &[u8] = b"\n###      ";

#[inline(always)]
pub(super) fn put_value(cell: Cell<'_>, out: &mut Vec<u8>) -> Result<()> {
    let column_type = cell.column().column_type();
    match cell.value()? {
        Value::Int(int) if int.as_signed() < 0 => {
            put!(out, "-", int.as_signed().unsigned_abs(), " (", int.as_unsigned(), ")");
        }
        Value::Int(int) => int.put_text(out),
        Value::Decimal(decimal) => decimal.put_text(out),
        Value::Float(number) => {
            let padded_end = out.len() + 20;
            put_exact(number, 6, out);
            out.resize(out.len().max(padded_end), b' ');
        }
        Value::Double(number) => put_general(number, 20, out),
        Value::Bit(bit) => {
            let width = u32::from(bit.width()).max(bit.get().checked_ilog2().unwrap_or(0) + 1);
            out.push(b'b');
            in_quotes(out, |out| put_bits(bit.get(), width, out));
        }
        Value::Date(date) => {
            let fields = [(date.year() / 100) as u8, (date.year() % 100) as u8, date.month(), date.day()];
            let [[y0, y1], [y2, y3], [m0, m1], [d0, d1]] = fields.map(pair);
            out.put([b'\'', y0, y1, y2, y3, b':', m0, m1, b':', d0, d1, b'\'']);
        }
        Value::DateTime(datetime) if column_type == ColumnType::DATETIME => datetime.put_text(out),
        Value::Time(time) => in_quotes(out, |out| time.put_text(out)),
        Value::DateTime(datetime) => in_quotes(out, |out| datetime.put_text(out)),
        Value::Timestamp(time) => {
            put!(out, time.seconds());
            if time.precision() > 0 {
                out.push(b'.');
                out.put_padded(
                    time.microsecond() / power_of_ten(6u8.saturating_sub(time.precision())),
                    time.precision(),
                );
            }
        }
        Value::Str(string) if matches!(column_type, ColumnType::VARCHAR_COMPRESSED | ColumnType::BLOB_COMPRESSED) => {
            put_quoted(&string.to_bytes()?, out);
        }
        Value::Str(string) => put_quoted(string.logged_bytes(), out),
        Value::Enum(value) => put!(out, value.index()),
        Value::Set(_) => {
            out.push(b'b');
            in_quotes(out, |out| cell.as_bytes().into_iter().flatten().for_each(|&byte| put_bits(byte.into(), 8, out)));
        }
        Value::Json(json) => put_json(json, false, out)?,
        Value::JsonDiffs(diffs) => put_diffs(diffs, cell.column().index() + 1, out)?,
        Value::Geometry(geometry) => put_quoted(geometry.as_bytes(), out),
        Value::Vector(vector) if column_type == ColumnType::VECTOR => write!(out, "'{vector}'")?,
        Value::Vector(vector) => put_quoted(vector.as_bytes(), out),
        value @ (Value::Null | Value::Year(_)) => value.write_text(out)?,
    }
    Ok(())
}

fn put_bits(bits: u64, width: u32, out: &mut Vec<u8>) {
    out.extend((0..width).rev().map(|place| b'0' + (bits.unbounded_shr(place) & 1) as u8));
}

fn put_quoted(mut bytes: &[u8], out: &mut Vec<u8>) {
    let hex = |digit: u8| if digit < 10 { b'0' + digit } else { b'a' + digit - 10 };
    out.push(b'\'');
    while let [byte, rest @ ..] = put_plain(bytes, *br"'\", out) {
        out.push(b'\\');
        match *byte {
            0x08 => out.push(b'b'),
            b'\t' => out.push(b't'),
            b'\n' => out.push(b'n'),
            0x0c => out.push(b'f'),
            b'\r' => out.push(b'r'),
            byte @ (b'\'' | b'\\') => out.push(byte),
            byte => out.extend_from_slice(&[b'x', hex(byte >> 4), hex(byte & 15)]),
        }
        bytes = rest;
    }
    out.push(b'\'');
}

/// Each run of diffs of one kind is a call, whose first argument is the call before.
fn put_diffs(diffs: JsonDiffs<'_>, column: usize, out: &mut Vec<u8>) -> Result<()> {
    let diffs = diffs.iter().collect::<Result<Vec<_>>>()?;
    let calls = || diffs.chunk_by(|a, b| function(a) == function(b));
    for (index, first) in calls().rev().filter_map(<[_]>::first).enumerate() {
        out.extend_from_slice(if index > 0 { NEXT_LINE } else { b"" });
        write!(out, "{}(", function(first))?;
    }
    write!(out, "@{column}")?;
    let mut gap: &[u8] = b" ";
    for call in calls() {
        for diff in call {
            out.push(b',');
            out.extend_from_slice(std::mem::replace(&mut gap, NEXT_LINE));
            put_quoted(diff.path().as_bytes(), out);
            if let Some(value) = diff.value() {
                out.extend_from_slice(b", ");
                put_json(value, true, out)?;
            }
        }
        out.push(b')');
    }
    Ok(())
}

fn function(diff: &JsonDiff<'_>) -> &'static str {
    match diff.operation() {
        JsonDiffOperation::Replace => "JSON_REPLACE",
        JsonDiffOperation::Insert if diff.path().ends_with(']') => "JSON_ARRAY_INSERT",
        JsonDiffOperation::Insert => "JSON_INSERT",
        JsonDiffOperation::Remove => "JSON_REMOVE",
    }
}

/// A document that is only a string has no double quotes.
fn put_json(value: Json<'_>, is_argument: bool, out: &mut Vec<u8>) -> Result<()> {
    if let JsonValue::String(string) = value.root()? {
        put_quoted(string.as_bytes(), out);
        return Ok(());
    }
    let mut text = Vec::with_capacity(2 * value.as_bytes().len());
    value.write_text(&mut text)?;
    match text.as_slice() {
        [b'"', inside @ .., b'"'] => put_quoted(inside, out),
        document if !is_argument => put_quoted(document, out),
        container @ [b'{' | b'[', ..] => {
            out.extend_from_slice(b"CAST(");
            put_quoted(container, out);
            out.extend_from_slice(b" AS JSON)");
        }
        literal => out.extend_from_slice(literal),
    }
    Ok(())
}
