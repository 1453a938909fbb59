//! `TryFrom<Value>` for Rust's own types. The usual column for each type is inlined, and the rest is out of line.
//!
//! No function here takes a reference to the value, as that would keep it out of registers.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;

#[cfg(feature = "serde")]
use super::Int;
use super::Value;
use super::number_text::{same_digits, same_integer};
use crate::error::{Error, ErrorKind, Result};

pub(super) const UNKNOWN_LABELS: &str = "the column's labels are not known; supply a schema, or read it as an integer";
pub(super) const UNRESOLVED_DIFFS: &str = "the log holds only changes to the JSON document; \
    call `Rows::apply_json_diffs`, which needs the column in the before image";

/// Implements `TryFrom<Value<'a>>` for a type, and for an `Option` of it. Coherence forbids one impl for all options.
macro_rules! from_value {
    ($type:ty, |$value:ident| $convert:expr) => {
        impl<'a> TryFrom<Value<'a>> for $type {
            type Error = Error;

            #[inline(always)]
            fn try_from($value: Value<'a>) -> Result<Self> {
                $convert
            }
        }

        impl<'a> TryFrom<Value<'a>> for Option<$type> {
            type Error = Error;

            #[inline(always)]
            fn try_from(value: Value<'a>) -> Result<Self> {
                if matches!(value, Value::Null) { Ok(None) } else { value.try_into().map(Some) }
            }
        }
    };
}
#[cfg(any(feature = "chrono", feature = "rust_decimal"))]
pub(super) use from_value;

pub(super) fn refuse<T>(message: &'static str) -> Result<T> {
    Err(Error::new(ErrorKind::Conversion, message))
}

#[cold]
pub(super) fn mismatch(value: Value<'_>, target: &str) -> Error {
    let kind = match value {
        Value::Null => return Error::new(ErrorKind::Conversion, format!("the value is NULL; use `Option<{target}>`")),
        Value::Int(_) => "an integer",
        Value::Float(_) => "a FLOAT",
        Value::Double(_) => "a DOUBLE",
        Value::Decimal(_) => "a DECIMAL",
        Value::Bit(_) => "a BIT",
        Value::Year(_) => "a YEAR",
        Value::Date(_) => "a DATE",
        Value::Time(_) => "a TIME",
        Value::DateTime(_) => "a DATETIME",
        Value::Timestamp(_) => "a TIMESTAMP",
        Value::Str(_) => "a string",
        Value::Enum(_) => "an ENUM",
        Value::Set(_) => "a SET",
        Value::Json(_) | Value::JsonDiffs(_) => "JSON",
        Value::Geometry(_) => "a GEOMETRY",
        Value::Vector(_) => "a VECTOR",
    };
    Error::new(ErrorKind::Conversion, format!("{kind} does not convert to `{target}`"))
}

/// The value of an integer that is not known to be unsigned.
#[inline(always)]
#[cfg(feature = "serde")]
pub(super) fn signed(int: Int) -> Result<i64> {
    int.get().map(|_| int.as_signed()).ok_or_else(unknown_sign)
}

#[cold]
fn unknown_sign() -> Error {
    let message = "the value depends on whether the column is unsigned, which is not known; \
                   supply a schema, or `Options::assume_signed`";
    Error::new(ErrorKind::Conversion, message)
}

/// The number in an integer, a BIT or a YEAR.
#[inline(always)]
pub(super) fn integer(value: Value<'_>, target: &str) -> Result<i128> {
    match value {
        Value::Int(int) => int.get().ok_or_else(unknown_sign),
        Value::Bit(bit) => Ok(bit.get().into()),
        Value::Year(year) => Ok(year.into()),
        _ => Err(mismatch(value, target)),
    }
}

#[inline(never)]
fn exactly<T: FromStr + Display>(value: Value<'_>, target: &str) -> Result<T> {
    match value {
        Value::Decimal(decimal) => same_digits(decimal),
        _ => same_integer(integer(value, target)?),
    }
}

macro_rules! integers {
    ($($type:ident)*) => {$(
        from_value!($type, |value| {
            let number = match value {
                Value::Decimal(_) => return exactly(value, stringify!($type)),
                Value::Enum(member) => member.index().into(),
                Value::Set(set) => set.bits().into(),
                _ => integer(value, stringify!($type))?,
            };
            Self::try_from(number).or_else(|_| refuse(concat!("the value does not fit ", stringify!($type))))
        });
    )*};
}
integers!(i8 i16 i32 i64 i128 u8 u16 u32 u64 u128);

from_value!(f32, |value| match value {
    Value::Float(float) => Ok(float),
    Value::Double(double) if f64::from(double as f32) == double => Ok(double as f32),
    Value::Double(_) => refuse("the DOUBLE does not fit f32 exactly"),
    _ => exactly(value, "f32"),
});

from_value!(f64, |value| match value {
    Value::Float(float) => Ok(float.into()),
    Value::Double(double) => Ok(double),
    _ => exactly(value, "f64"),
});

from_value!(bool, |value| {
    let bits = match value {
        Value::Int(int) => int.as_unsigned(),
        Value::Bit(bit) => bit.get(),
        _ => return Err(mismatch(value, "bool")),
    };
    if bits > 1 { refuse("the value is neither 0 nor 1") } else { Ok(bits == 1) }
});

/// What `SELECT` prints.
pub(super) fn printed(value: Value<'_>) -> Result<String> {
    let mut text = Vec::new();
    value.write_text(&mut text)?;
    String::from_utf8(text).map_err(|_| Error::new(ErrorKind::InvalidText, "the text is not UTF-8"))
}

/// The same, unless it would rest on an assumption.
#[inline(never)]
fn text<'a>(value: Value<'a>) -> Result<Cow<'a, str>> {
    let not_text = || Error::new(ErrorKind::InvalidText, "a label is not valid in its character set");
    match value {
        Value::Null => Err(mismatch(value, "String")),
        Value::Int(int) if int.get().is_none() => Err(unknown_sign()),
        Value::Enum(member) if member.label().is_none() && member.member().is_none() => refuse(UNKNOWN_LABELS),
        Value::Enum(member) => member.label().map(Cow::Borrowed).ok_or_else(not_text),
        Value::Set(set) if set.labels().is_none() => refuse(UNKNOWN_LABELS),
        Value::Set(set) => set.to_text().ok_or_else(not_text),
        Value::JsonDiffs(_) => refuse(UNRESOLVED_DIFFS),
        other => printed(other).map(Cow::Owned),
    }
}

from_value!(Cow<'a, str>, |value| match value {
    Value::Str(string) => string.to_str(),
    _ => text(value),
});

from_value!(String, |value| Cow::<str>::try_from(value).map(Cow::into_owned));

from_value!(&'a str, |value| match Cow::<str>::try_from(value)? {
    Cow::Borrowed(text) => Ok(text),
    Cow::Owned(_) => refuse("the value is not stored as UTF-8, so it cannot be borrowed; use `Cow<str>` or `String`"),
});

from_value!(Cow<'a, [u8]>, |value| match value {
    Value::Str(string) => string.to_bytes(),
    Value::Geometry(geometry) => Ok(geometry.as_bytes().into()),
    Value::Vector(vector) => Ok(vector.as_bytes().into()),
    Value::Bit(bit) =>
        Ok(Vec::from_iter(bit.get().to_be_bytes().into_iter().skip((64 - usize::from(bit.width().min(64))) / 8)).into()),
    _ => bytes_of_text(value),
});

fn bytes_of_text<'a>(value: Value<'a>) -> Result<Cow<'a, [u8]>> {
    match (value, text(value)) {
        (Value::Null, _) => Err(mismatch(value, "Vec<u8>")),
        (_, Ok(Cow::Borrowed(text))) => Ok(text.as_bytes().into()),
        (_, Ok(Cow::Owned(text))) => Ok(text.into_bytes().into()),
        // Labels that are not text still have bytes.
        (Value::Enum(member), Err(error)) => member.member().map(|label| label.as_bytes().into()).ok_or(error),
        (Value::Set(set), Err(error)) => set.to_bytes().map(Cow::Owned).ok_or(error),
        (_, Err(error)) => Err(error),
    }
}

from_value!(Vec<u8>, |value| Cow::<[u8]>::try_from(value).map(Cow::into_owned));

from_value!(&'a [u8], |value| match Cow::<[u8]>::try_from(value)? {
    Cow::Borrowed(bytes) => Ok(bytes),
    Cow::Owned(_) =>
        refuse("the bytes are not stored as they are, so they cannot be borrowed; use `Cow<[u8]>` or `Vec<u8>`"),
});
