//! A column's value, as Debezium and Kafka Connect's JSON converter write it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;

use super::envelope::NULL;
use super::layout::Kind;
use super::number::{put_big_integer, put_decimal, put_signed};
use super::settings::{BinaryMode, Settings};
use super::time::{put_date, put_datetime, put_time};
use crate::digits::{Sink, hex_pair};
use crate::error::{Error, ErrorKind, Fault, Result};
use crate::format::json_text::{close, put_base64, put_quoted, put_string};
use crate::format::kafka::java_json::{put_compact_json, put_jackson_string, put_java_vector};
use crate::table::Column;
use crate::value::java::put_java_float;
use crate::value::{Geometry, Json, Value};

#[inline(always)]
pub(super) fn put_value(
    value: Value<'_>,
    column: &Column,
    kind: Kind,
    settings: &Settings,
    out: &mut Vec<u8>,
) -> Result<()> {
    match value {
        Value::Null => out.extend_from_slice(NULL),
        Value::Int(int) => match kind {
            Kind::Boolean => put_boolean(int.as_unsigned() != 0, out),
            Kind::UnsignedBigInt if settings.precise_unsigned => {
                put_big_integer(&i128::from(int.as_unsigned()).to_be_bytes(), out);
            }
            Kind::UnsignedBigInt => put_signed(int.as_signed(), out),
            _ => int.put_text(out),
        },
        Value::Float(float) if kind == Kind::WidenedFloat => put_java_float(f64::from(float), out),
        Value::Float(float) => put_java_float(float, out),
        Value::Double(double) => put_java_float(double, out),
        Value::Decimal(decimal) => put_decimal(decimal, settings.decimal, out)?,
        Value::Bit(bit) if bit.width() == 1 => put_boolean(bit.get() != 0, out),
        Value::Bit(bit) => {
            put_base64(bit.get().to_le_bytes().get(..bit.width().div_ceil(8).into()).ok_or(Fault::Metadata)?, out);
        }
        Value::Year(year) => out.put_number(year.into()),
        Value::Date(date) => put_date(date, column.is_nullable(), settings.time, out)?,
        Value::Time(time) => put_time(time, settings.time, out)?,
        Value::DateTime(datetime) => put_datetime(datetime, column.is_nullable(), settings.time, out)?,
        Value::Timestamp(timestamp) if timestamp.is_zero() && column.is_nullable() => out.extend_from_slice(NULL),
        Value::Timestamp(timestamp) if timestamp.is_zero() => put_string("1970-01-01T00:00:00Z", out),
        Value::Timestamp(timestamp) => put_quoted(out, |out| timestamp.put_rfc3339(out)),
        Value::Str(string) if string.is_binary() => put_binary(&string.to_bytes()?, settings.binary, out),
        Value::Str(string) => put_jackson_string(&string.to_str()?, out),
        Value::Enum(member) => put_jackson_string(member.label().ok_or_else(no_labels)?, out),
        Value::Set(set) => put_jackson_string(&set.to_text().ok_or_else(no_labels)?, out),
        Value::Json(json) => put_document(json, out)?,
        Value::JsonDiffs(_) => {
            let message = "the Debezium format needs whole documents, and the changes to this one cannot be applied; \
                           run the server with binlog_row_image=FULL";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Value::Geometry(geometry) => put_geometry(geometry, kind, settings, out)?,
        Value::Vector(vector) => put_java_vector(vector, out)?,
    }
    Ok(())
}

fn no_labels() -> Error {
    Error::new(ErrorKind::InvalidText, "the column's labels are not known, or are not text")
}

fn put_boolean(truth: bool, out: &mut Vec<u8>) {
    out.extend_from_slice(if truth { b"true" } else { b"false" });
}

fn put_binary(bytes: &[u8], mode: BinaryMode, out: &mut Vec<u8>) {
    match mode {
        BinaryMode::Bytes | BinaryMode::Base64 => put_base64(bytes, out),
        BinaryMode::UrlSafe => put_string(&URL_SAFE.encode(bytes), out),
        BinaryMode::Hex => put_quoted(out, |out| out.extend(bytes.iter().flat_map(|&byte| hex_pair(byte, b'a')))),
    }
}

fn put_document(json: Json<'_>, out: &mut Vec<u8>) -> Result<()> {
    let mut text = Vec::with_capacity(json.as_bytes().len());
    put_compact_json(json, &mut text)?;
    put_jackson_string(&String::from_utf8_lossy(&text), out);
    Ok(())
}

fn put_geometry(geometry: Geometry<'_>, kind: Kind, settings: &Settings, out: &mut Vec<u8>) -> Result<()> {
    let start = out.len();
    // An empty value, as ALTER TABLE leaves in a new NOT NULL column, has no coordinates.
    if kind == Kind::Point && !geometry.wkb().is_empty() {
        let [x, y] = coordinates(geometry.wkb()).ok_or(Fault::Geometry)?;
        out.put(*b",\"x\":");
        put_java_float(x, out);
        out.put(*b",\"y\":");
        put_java_float(y, out);
    } else if kind == Kind::Point && settings.value_schemas {
        let message = "the POINT is empty, and its schema in the Debezium format needs coordinates";
        return Err(Error::new(ErrorKind::Conversion, message));
    }
    out.put(*b",\"wkb\":");
    put_base64(geometry.wkb(), out);
    out.put(*b",\"srid\":");
    match geometry.srid() {
        0 => out.extend_from_slice(NULL),
        srid => out.put_number(srid.into()),
    }
    close(start, *b"{}", out);
    Ok(())
}

/// A point's WKB is its byte order, its type, and two doubles.
fn coordinates(wkb: &[u8]) -> Option<[f64; 2]> {
    let ([order, ..], rest) = wkb.split_first_chunk::<5>()?;
    let (&[x, y], []) = rest.as_chunks() else { return None };
    let point = [x, y].map(if *order == 0 { f64::from_be_bytes } else { f64::from_le_bytes });
    point.iter().all(|it| it.is_finite()).then_some(point)
}
