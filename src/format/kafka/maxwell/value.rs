//! A column's value in Maxwell's JSON.

use super::wkt::put_wkt;
use crate::digits::Sink;
use crate::error::{Error, ErrorKind, Result};
use crate::format::json_text::{close, put_base64, put_quoted};
use crate::format::kafka::java::put_java_float;
use crate::format::kafka::java_json::{put_compact_json, put_jackson_string, put_java_vector};
use crate::schema::ColumnDefinition;
use crate::select::maxwell::java_text;
use crate::server::Server;
use crate::value::java::put_big_decimal;
use crate::value::{Label, Value};

#[inline(always)]
pub(super) fn put_value(value: Value<'_>, null_zerodates: bool, out: &mut Vec<u8>) -> Result<()> {
    match value {
        Value::Null => out.put(*b"null"),
        Value::Int(int) => int.put_text(out),
        Value::Float(float) => put_java_float(float, out),
        Value::Double(double) => put_java_float(double, out),
        Value::Bit(bit) => bit.put_text(out),
        Value::Year(year) => out.put_number(year.into()),
        Value::Decimal(decimal) => put_big_decimal(decimal, out),
        Value::Date(date) if null_zerodates && date.is_zero() => out.put(*b"null"),
        Value::DateTime(it) if null_zerodates && it.date().is_zero() && it.time().as_micros() == 0 => out.put(*b"null"),
        Value::Timestamp(timestamp) if null_zerodates && timestamp.is_zero() => out.put(*b"null"),
        Value::Date(date) => put_quoted(out, |out| date.put_text(out)),
        Value::Time(time) => put_quoted(out, |out| time.put_text(out)),
        Value::DateTime(datetime) => put_quoted(out, |out| datetime.put_text(out)),
        Value::Timestamp(timestamp) => put_quoted(out, |out| timestamp.put_text(out)),
        Value::Str(string) => match string.as_text()? {
            Some(text) => put_jackson_string(&text, out),
            None if string.is_binary() => put_base64(&string.to_bytes()?, out),
            // Base64 would pass for the text itself. This gives the reason why there is none.
            None => put_jackson_string(&string.to_str()?, out),
        },
        Value::Enum(value) if value.index() == 0 => out.put(*b"null"),
        Value::Enum(value) => put_jackson_string(value.label().ok_or_else(no_label)?, out),
        Value::Set(set) => {
            let labels = set.labels().filter(|labels| labels.clone().all(|label| label.as_str().is_some()));
            put_strings(labels.ok_or_else(no_label)?.filter_map(Label::as_str), out);
        }
        Value::Json(json) => put_compact_json(json, out)?,
        Value::JsonDiffs(_) => return Err(no_document()),
        Value::Geometry(geometry) => {
            out.push(b'"');
            put_wkt(geometry.wkb(), out)?;
            out.push(b'"');
        }
        Value::Vector(vector) => put_java_vector(vector, out)?,
    }
    Ok(())
}

/// In MySQL, a check that text is valid JSON does not make its column JSON.
pub(super) fn is_json(column: &ColumnDefinition, server: Server) -> bool {
    server.is_mariadb() && column.is_json()
}

/// Embeds one of MariaDB's documents as it is, but on one line, and says whether it is one. Its check can be turned
/// off, so other text becomes a string, which cannot pass for further fields.
pub(super) fn put_json_text(text: &str, out: &mut Vec<u8>) -> bool {
    let is_document = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    if is_document {
        out.extend(text.bytes().map(|byte| if matches!(byte, b'\n' | b'\r') { b' ' } else { byte }));
    } else {
        put_jackson_string(text, out);
    }
    is_document
}

/// The text that Maxwell hashes for a value that is written as `json`.
pub(super) fn hashed_text(value: Value<'_>, json: &[u8]) -> Result<String> {
    Ok(match value {
        Value::Geometry(_) => String::from_utf8_lossy(json).trim_matches('"').to_owned(),
        _ => java_text(value)?.unwrap_or_default(),
    })
}

pub(super) fn put_strings<'a>(texts: impl IntoIterator<Item = &'a str>, out: &mut Vec<u8>) {
    let start = out.len();
    for text in texts {
        out.push(b',');
        put_jackson_string(text, out);
    }
    close(start, *b"[]", out);
}

#[cold]
fn no_label() -> Error {
    let message = "the maxwell format needs the column's labels as text; give the table's DDL (`--schema FILE` or \
                   `Options::schema`), or set `exclude_columns`";
    Error::new(ErrorKind::UnknownDefinition, message)
}

#[cold]
fn no_document() -> Error {
    let message = "the maxwell format needs the whole JSON document, and the log has only a change to it; run the \
                   server with binlog_row_image=FULL or without PARTIAL_JSON, or set `exclude_columns`";
    Error::new(ErrorKind::Unsupported, message)
}
