//! A value's string, its hash and its JDBC type.

use crate::digits::Sink;
use crate::error::{Error, ErrorKind, Result};
use crate::format::TimeZone;
use crate::format::json_text::{put_quoted, put_string};
use crate::format::kafka::java::{java_hash, put_java_float};
use crate::format::kafka::java_json::put_canal_json;
use crate::schema::DataType;
use crate::value::{Decimal, Value};

/// As a JSON string, or `null`.
pub(super) const JSON: bool = true;
/// As it is, with nothing for NULL.
pub(super) const PLAIN: bool = false;

#[inline(always)]
fn put_bare<const QUOTED: bool>(out: &mut Vec<u8>, put: impl FnOnce(&mut Vec<u8>)) {
    if QUOTED { put_quoted(out, put) } else { put(out) }
}

#[inline(always)]
fn put_text<const QUOTED: bool>(text: &str, out: &mut Vec<u8>) {
    if QUOTED { put_string(text, out) } else { out.extend_from_slice(text.as_bytes()) }
}

/// Appends the value's string.
#[inline(always)]
pub(super) fn put_value<const QUOTED: bool>(value: Value<'_>, zone: &TimeZone, out: &mut Vec<u8>) -> Result<()> {
    match value {
        Value::Null if QUOTED => out.put(*b"null"),
        Value::Null => {}
        Value::Int(int) => put_bare::<QUOTED>(out, |out| int.put_text(out)),
        Value::Float(float) => put_bare::<QUOTED>(out, |out| put_java_float(float, out)),
        Value::Double(double) => put_bare::<QUOTED>(out, |out| put_java_float(double, out)),
        Value::Decimal(decimal) => put_bare::<QUOTED>(out, |out| put_decimal(decimal, out)),
        Value::Bit(bit) => put_bare::<QUOTED>(out, |out| bit.put_text(out)),
        Value::Year(year) => put_bare::<QUOTED>(out, |out| out.put_padded(year.into(), 4)),
        Value::Date(date) => put_bare::<QUOTED>(out, |out| date.put_text(out)),
        Value::Time(time) => put_bare::<QUOTED>(out, |out| time.put_text(out)),
        Value::DateTime(datetime) => put_bare::<QUOTED>(out, |out| datetime.put_text(out)),
        Value::Timestamp(timestamp) => put_bare::<QUOTED>(out, |out| zone.local(timestamp).put_text(out)),
        Value::Enum(value) => put_bare::<QUOTED>(out, |out| out.put_number(value.index().into())),
        Value::Set(set) => put_bare::<QUOTED>(out, |out| out.put_number(set.bits())),
        Value::Str(string) if string.is_binary() => put_bytes::<QUOTED>(&string.to_bytes()?, out),
        Value::Str(string) => put_text::<QUOTED>(&string.as_text()?.map_or_else(|| string.to_str(), Ok)?, out),
        Value::Geometry(geometry) => put_bytes::<QUOTED>(geometry.as_bytes(), out),
        Value::Vector(vector) => put_bytes::<QUOTED>(vector.as_bytes(), out),
        Value::Json(json) => {
            let mut text = Vec::new();
            put_canal_json(json, &mut text)?;
            put_text::<QUOTED>(&String::from_utf8_lossy(&text), out);
        }
        Value::JsonDiffs(_) => {
            let message = "a partial JSON update has no document to apply to; run the server with \
                           binlog_row_image=FULL or binlog_row_value_options=''";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
    }
    Ok(())
}

/// Canal reads a fraction nine digits at a time, and leaves out a shorter last group that is zero: `1000.0`, `0.50`.
fn put_decimal(decimal: Decimal<'_>, out: &mut Vec<u8>) {
    decimal.put_text(out);
    let last_group = out.len().saturating_sub((decimal.scale() % 9).into());
    if out.iter().skip(last_group).all(|&digit| digit == b'0') {
        out.truncate(last_group + usize::from(decimal.scale() < 9));
    }
}

/// Each byte becomes the character with its number.
fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

fn put_bytes<const QUOTED: bool>(bytes: &[u8], out: &mut Vec<u8>) {
    put_text::<QUOTED>(&latin1(bytes), out);
}

/// The hash of the string that Canal has for `value`, even where that is not the right one, so that a key keeps its
/// partition. `written` is what `put_value` gave.
pub(super) fn hash<const QUOTED: bool>(value: Value<'_>, written: &[u8]) -> i32 {
    match value {
        Value::Null => 0,
        Value::Str(string) if string.is_binary() => java_hash(&latin1(string.logged_bytes())),
        Value::Str(string) => java_hash(&String::from_utf8_lossy(string.logged_bytes())),
        _ if QUOTED => serde_json::from_slice::<String>(written).map_or(0, |text| java_hash(&text)),
        _ => java_hash(&String::from_utf8_lossy(written)),
    }
}

/// The code in `java.sql.Types`. Canal picks it for each value.
#[inline(always)]
pub(super) fn sql_type(data_type: DataType, value: Value<'_>) -> i16 {
    use DataType::*;
    let needs_wider = matches!(value, Value::Int(int) if int.is_unsigned() == Some(true) && int.as_signed() < 0);
    let is_null = matches!(value, Value::Null);
    match (data_type, needs_wider) {
        (TinyInt, false) => -6,
        (TinyInt, true) | (SmallInt, false) => 5,
        (SmallInt, true) | (MediumInt | Enum, _) | (Int, false) => 4,
        (Int, true) | (BigInt, false) => -5,
        (BigInt, true) | (Decimal, _) => 3,
        (Float, _) => 7,
        (Double, _) => 8,
        (Set, _) if is_null => 2004,
        (Bit | Set, _) => -7,
        (Json, _) if is_null => 1111,
        (Year | VarChar | Json, _) => 12,
        (Date, _) => 91,
        (Time, _) => 92,
        (DateTime | Timestamp, _) => 93,
        (Char | Uuid | Inet4 | Inet6, _) => 1,
        (TinyText | Text | MediumText | LongText, _) => 2005,
        _ => 2004,
    }
}
