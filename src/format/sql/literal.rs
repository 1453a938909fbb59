//! Names and values as SQL, for a session that has the [settings](super::row::SETTINGS).

use super::json::{put_diffs, put_json};
use super::layout::Field;
use crate::digits::{Sink, hex_pair};
use crate::error::{Error, ErrorKind, Result};
use crate::utf8::is_hidden;
use crate::value::{Charset, Str, Value, put_double};

pub(crate) fn quoted_name(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

#[inline(always)]
pub(super) fn put_literal(value: Value<'_>, field: &Field, is_compared: bool, out: &mut Vec<u8>) -> Result<()> {
    let Field { name, uses_labels, .. } = field;
    match value {
        Value::Null => out.put(*b"NULL"),
        Value::Int(int) if int.get().is_none() => {
            let message = "it is not known whether the column is unsigned; supply a schema";
            return Err(Error::new(ErrorKind::UnknownDefinition, message));
        }
        Value::Int(int) => int.put_text(out),
        // The server compares a FLOAT as a DOUBLE, so its own shortest digits would match no row.
        Value::Float(float) => put_real(float.into(), out),
        Value::Double(double) => put_real(double, out),
        Value::Decimal(decimal) => decimal.put_text(out),
        Value::Bit(bit) => bit.put_text(out),
        Value::Year(year) => out.put_number(year.into()),
        Value::Date(date) => put_quoted(out, |out| date.put_text(out)),
        Value::Time(time) => put_quoted(out, |out| time.put_text(out)),
        Value::DateTime(datetime) => put_quoted(out, |out| datetime.put_text(out)),
        Value::Timestamp(timestamp) => put_quoted(out, |out| timestamp.put_text(out)),
        Value::Str(string) => put_string(string, out)?,
        Value::Enum(member) if *uses_labels && member.index() > 0 => put_quoted(out, |out| member.put_text(out)),
        Value::Enum(member) => out.put_number(member.index().into()),
        Value::Set(set) if *uses_labels => put_quoted(out, |out| set.put_text(out)),
        Value::Set(set) => out.put_number(set.bits()),
        Value::Json(json) => put_json(json, is_compared, out)?,
        Value::JsonDiffs(diffs) => put_diffs(diffs, name, out)?,
        Value::Geometry(geometry) => put_hex(geometry.as_bytes(), out),
        Value::Vector(vector) => put_hex(vector.as_bytes(), out),
    }
    Ok(())
}

#[inline(always)]
pub(super) fn put_quoted(out: &mut Vec<u8>, put: impl FnOnce(&mut Vec<u8>)) {
    out.push(b'\'');
    put(out);
    out.push(b'\'');
}

/// With no exponent it would be a DECIMAL.
pub(super) fn put_real(number: f64, out: &mut Vec<u8>) {
    let start = out.len();
    put_double(number, out);
    if !out.iter().skip(start).any(|&byte| byte == b'e') {
        out.put(*b"e0");
    }
}

pub(super) fn put_hex(bytes: &[u8], out: &mut Vec<u8>) {
    out.reserve(2 * bytes.len() + 3);
    out.put(*b"X'");
    out.extend(bytes.iter().flat_map(|&byte| hex_pair(byte, b'A')));
    out.push(b'\'');
}

/// Whether the bytes can stand between quotes as they are. With no early exit, the loop is vectorised.
#[inline]
pub(super) fn is_plain(bytes: &[u8]) -> bool {
    bytes.iter().fold(true, |plain, &byte| plain & (b' '..=b'~').contains(&byte) & (byte != b'\'') & (byte != b'\\'))
}

/// A literal whose bytes are those that the column stores, so that it can also be compared as bytes.
fn put_string(string: Str<'_>, out: &mut Vec<u8>) -> Result<()> {
    let bytes = string.to_bytes()?;
    let put_plain = |out: &mut Vec<u8>| put_quoted(out, |out| out.extend_from_slice(&bytes));
    match string.charset() {
        Some(Charset::UTF8MB4 | Charset::UTF8MB3 | Charset::LATIN1) if is_plain(&bytes) => put_plain(out),
        Some(Charset::UTF8MB4 | Charset::UTF8MB3) => match str::from_utf8(&bytes) {
            Ok(text) => put_text(text, out),
            Err(_) => put_hex(&bytes, out),
        },
        // MariaDB's UUID and addresses.
        Some(Charset::BINARY) if !string.is_binary() => put_text(&string.to_str()?, out),
        Some(Charset::BINARY) | None if is_plain(&bytes) => {
            out.put(*b"_binary");
            put_plain(out);
        }
        Some(Charset::BINARY) | None => put_hex(&bytes, out),
        Some(charset) if is_plain(&bytes) && charset.decode(&bytes).is_ok_and(|text| text.as_bytes() == &*bytes) => {
            put_plain(out);
        }
        Some(charset) => {
            out.push(b'_');
            out.extend_from_slice(charset.name().as_bytes());
            out.push(b' ');
            put_hex(&bytes, out);
        }
    }
    Ok(())
}

/// 0xC2 and 0xE2 are the first bytes of the [hidden](is_hidden) characters beyond ASCII.
#[inline(always)]
fn may_be_special(byte: &u8) -> bool {
    (*byte < b' ') | (*byte == b'\'') | (*byte == b'\\') | (*byte == 0x7f) | (*byte == 0xc2) | (*byte == 0xe2)
}

#[inline]
pub(super) fn needs_no_escape(text: &[u8]) -> bool {
    !text.iter().fold(false, |found, byte| found | may_be_special(byte))
}

/// Text on one line. A quote is doubled, so the literal ends in the same place under every `sql_mode`.
pub(super) fn put_text(text: &str, out: &mut Vec<u8>) {
    let (start, mut rest) = (out.len(), text.as_bytes());
    if needs_no_escape(rest) {
        return put_quoted(out, |out| out.extend_from_slice(rest));
    }
    out.push(b'\'');
    while let Some((plain, [byte, after @ ..])) =
        rest.iter().position(may_be_special).and_then(|at| rest.split_at_checked(at))
    {
        out.extend_from_slice(plain);
        match byte {
            b'\'' => out.put(*b"''"),
            b'\\' => out.put(*br"\\"),
            b'\n' => out.put(*br"\n"),
            b'\r' => out.put(*br"\r"),
            b'\t' => out.put(*br"\t"),
            _ if text.get(text.len() - after.len() - 1..).is_some_and(|tail| tail.starts_with(is_hidden)) => {
                out.truncate(start);
                out.put(*b"_utf8mb4 ");
                return put_hex(text.as_bytes(), out);
            }
            _ => out.push(*byte),
        }
        rest = after;
    }
    out.extend_from_slice(rest);
    out.push(b'\'');
}
