//! A value as a `Column` message.

use crate::error::{Error, ErrorKind, Result};
use crate::format::TimeZone;
use crate::format::kafka::protobuf::{self, DOUBLE_LEN, nested_len, number_len, put_nested, put_number, start_nested};
use crate::value::Value;

/// The one field of `Row`.
const COLUMNS: u8 = 1;

const IS_NULL: u8 = 1;
const INT64: u8 = 2;
const UINT64: u8 = 3;
const DOUBLE: u8 = 4;
const BYTES: u8 = 5;
const STRING: u8 = 6;

/// Appends a column to a `Row`. `text` is scratch space.
#[inline(always)]
pub(super) fn put_column(value: Value<'_>, zone: &TimeZone, text: &mut Vec<u8>, row: &mut Vec<u8>) -> Result<()> {
    match value {
        Value::Null => put_integer(IS_NULL, 1, row),
        Value::Int(int) if int.is_unsigned() == Some(true) => put_integer(UINT64, int.as_unsigned(), row),
        Value::Int(int) => put_integer(INT64, int.as_signed() as u64, row),
        Value::Enum(value) => put_integer(UINT64, value.index().into(), row),
        Value::Set(set) => put_integer(UINT64, set.bits(), row),
        Value::Float(float) => put_double(float.into(), row),
        Value::Double(double) => put_double(double, row),
        Value::Bit(bit) => {
            let unused = 8usize.saturating_sub(bit.width().div_ceil(8).into());
            put_bytes(BYTES, bit.get().to_be_bytes().get(unused..).unwrap_or_default(), row);
        }
        Value::Str(string) if string.is_binary() => put_bytes(BYTES, &string.to_bytes()?, row),
        Value::Str(string) => {
            // `to_str` says why it is not text.
            put_bytes(STRING, string.as_text()?.map_or_else(|| string.to_str(), Ok)?.as_bytes(), row);
        }
        Value::Geometry(geometry) => put_bytes(BYTES, geometry.as_bytes(), row),
        Value::Vector(vector) => put_bytes(BYTES, vector.as_bytes(), row),
        Value::Json(_) => put_text(BYTES, value, text, row)?,
        Value::Timestamp(timestamp) => put_text(STRING, Value::DateTime(zone.local(timestamp)), text, row)?,
        Value::Decimal(_) | Value::Year(_) | Value::Date(_) | Value::Time(_) | Value::DateTime(_) => {
            put_text(STRING, value, text, row)?;
        }
        Value::JsonDiffs(_) => return Err(partial_image()),
    }
    Ok(())
}

#[cold]
pub(super) fn partial_image() -> Error {
    let message = "the tidb format needs whole rows, and the log has only part of this one; run the server with \
                   binlog_row_image=FULL";
    Error::new(ErrorKind::Unsupported, message)
}

fn put_integer(field: u8, number: u64, row: &mut Vec<u8>) {
    start_nested(COLUMNS, number_len(number), row);
    put_number(field, number, row);
}

fn put_double(number: f64, row: &mut Vec<u8>) {
    start_nested(COLUMNS, DOUBLE_LEN, row);
    protobuf::put_double(DOUBLE, number, row);
}

fn put_bytes(field: u8, bytes: &[u8], row: &mut Vec<u8>) {
    start_nested(COLUMNS, nested_len(bytes.len()), row);
    put_nested(field, bytes, row);
}

fn put_text(field: u8, value: Value<'_>, text: &mut Vec<u8>, row: &mut Vec<u8>) -> Result<()> {
    text.clear();
    value.write_text(text)?;
    put_bytes(field, text, row);
    Ok(())
}
