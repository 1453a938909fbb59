//! Values from Rust's types, and from what `SELECT` gives.

use std::str::FromStr;

use super::decimal::OwnedDecimal;
use super::owned::Owned;
use super::{Bit, Charset, Date, DateTime, Decimal, Geometry, Int, Label, OwnedValue, Str, StrStyle};
use super::{Time, Timestamp, Value, Vector};
use crate::digits::power_of_ten;
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{ColumnDefinition, DataType};

macro_rules! from_integers {
    ($($type:ident as $unsigned:ident),*) => {$(
        impl From<$type> for Int {
            fn from(number: $type) -> Self {
                Self::new((number as $unsigned).into(), size_of::<$type>() as u8, Some($type::MIN == 0))
            }
        }

        impl From<$type> for Value<'_> {
            fn from(number: $type) -> Self {
                Self::Int(number.into())
            }
        }
    )*};
}
from_integers!(i8 as u8, i16 as u16, i32 as u32, i64 as u64, u8 as u8, u16 as u16, u32 as u32, u64 as u64);

/// A BIT(64).
impl From<u64> for Bit {
    fn from(bits: u64) -> Self {
        Self::new(bits, 64)
    }
}

/// Text in `utf8mb4`.
impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Str(Str::new(text.as_bytes(), &StrStyle::TEXT))
    }
}

/// A binary string.
impl<'a> From<&'a [u8]> for Value<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::Str(Str::new(bytes, &StrStyle::BINARY))
    }
}

impl Date {
    /// `None` if a field is out of its range. As in the server, any field can be zero, and any month has 31 days.
    pub fn from_ymd(year: u16, month: u8, day: u8) -> Option<Self> {
        Self::new(year.into(), month.into(), day.into())
    }
}

impl Time {
    /// A TIME(6) of this many microseconds; `None` from 839 hours on.
    pub fn from_micros(micros: i64) -> Option<Self> {
        let (seconds, fraction) = (micros.unsigned_abs() / 1_000_000, micros.unsigned_abs() % 1_000_000);
        Self::new(micros < 0, [seconds / 3600, seconds / 60 % 60, seconds % 60, fraction], 6)
    }
}

fn invalid(expected: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::InvalidArgument, format!("the text is not {expected}"))
}

/// The number that `text` is, if it has an allowed count of digits and nothing else.
fn number(text: &str, digits: std::ops::RangeInclusive<usize>) -> Option<u64> {
    text.parse().ok().filter(|_| digits.contains(&text.len()) && !text.starts_with('+'))
}

fn three_fields(text: &str, separator: char, first_digits: std::ops::RangeInclusive<usize>) -> Option<[u64; 3]> {
    let (first, rest) = text.split_once(separator)?;
    let (second, third) = rest.split_once(separator)?;
    Some([number(first, first_digits)?, number(second, 2..=2)?, number(third, 2..=2)?])
}

fn date(text: &str) -> Option<Date> {
    let [year, month, day] = three_fields(text, '-', 4..=4)?;
    Date::new(year, month, day)
}

fn time(text: &str) -> Option<Time> {
    let magnitude = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction, precision) = match magnitude.split_once('.') {
        Some((whole, fraction)) => (whole, number(fraction, 1..=6)?, fraction.len() as u8),
        None => (magnitude, 0, 0),
    };
    let [hour, minute, second] = three_fields(whole, ':', 2..=3)?;
    let fields = [hour, minute, second, fraction * u64::from(power_of_ten(6 - precision))];
    Time::new(text.starts_with('-') && fields != [0; 4], fields, precision)
}

fn datetime(text: &str) -> Option<DateTime> {
    let (day, clock) = text.split_once([' ', 'T'])?;
    DateTime::from_parts(date(day)?, time(clock)?)
}

fn timestamp(text: &str) -> Option<Timestamp> {
    let utc = datetime(text.strip_suffix('Z').unwrap_or(text))?;
    let (date, time) = (utc.date(), utc.time());
    let days = if date.is_zero() { 0 } else { u64::try_from(date.days_since_epoch()?).ok()? };
    let seconds = days * 86_400 + time.as_micros().unsigned_abs() / 1_000_000;
    // Converting back rejects the epoch itself, which stands for zero, and a zero date with a time.
    Timestamp::new(seconds, time.microsecond().into(), time.precision()).filter(|instant| instant.to_utc() == utc)
}

fn int(text: &str) -> Option<Int> {
    text.parse::<i64>().map(Int::from).or_else(|_| text.parse::<u64>().map(Int::from)).ok()
}

fn short_decimal(text: &str) -> Option<Decimal<'static>> {
    OwnedDecimal::parse(text)?.to_static()
}

macro_rules! from_str {
    ($($(#[$doc:meta])* $type:ty: $parse:ident, $expected:literal;)*) => {$(
        $(#[$doc])*
        impl FromStr for $type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                $parse(text).ok_or_else(|| invalid($expected))
            }
        }
    )*};
}
from_str! {
    /// Any `i64` or `u64`.
    Int: int, "an integer of 64 bits";
    /// Up to 19 digits, with the scale that is written. [`OwnedValue::parse`] takes longer ones.
    Decimal<'_>: short_decimal, "a DECIMAL of up to 19 digits; `OwnedValue::parse` takes longer ones";
    /// `2026-12-20`
    Date: date, "a DATE";
    /// `-838:59:59` or `06:30:00.500`, with the precision that is written.
    Time: time, "a TIME";
    /// `2026-12-20 06:30:00.500`, with a space or a `T`.
    DateTime: datetime, "a DATETIME";
    /// A DATETIME's text in UTC, with or without a closing `Z`. No other offset is accepted.
    Timestamp: timestamp, "a TIMESTAMP in UTC from 1970 to 2106";
}

impl OwnedValue {
    /// The value that a log would hold for what `SELECT` gave, so that a snapshot and a log can share a converter.
    ///
    /// `selected` is a cell that is not NULL, as the text protocol sends it in a session with `SET NAMES utf8mb4` and
    /// `time_zone='+00:00'`. So a BIT, a GEOMETRY, a VECTOR and binary data are raw bytes. Of `column`, only the type,
    /// the labels, the sign of an integer and the length of a BIT count. The value is not checked against its size.
    ///
    /// JSON becomes a [`Value::Str`] of its text, as on MariaDB. Other text, a UUID and an INET too, is kept as UTF-8,
    /// so it equals the log's value, but its bytes can differ. `SELECT` rounds a FLOAT and a DOUBLE(M,D), so select
    /// `column + 0e0` instead. A FLOAT takes the nearest value that it can hold.
    ///
    /// ```
    /// use binlogue::{ColumnDefinition, DataType, OwnedValue, Value};
    ///
    /// let price = OwnedValue::parse(&ColumnDefinition::new("price", DataType::Decimal), b"12.50")?;
    /// assert_eq!(price.as_value(), Value::Decimal("12.5".parse()?));
    /// assert_eq!(price.to_string(), "12.50");
    /// # Ok::<(), binlogue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidArgument`] if it is not a value of that type, or not among the labels.
    pub fn parse(column: &ColumnDefinition, selected: &[u8]) -> Result<Self> {
        let owned = from_bytes(column, selected).or_else(|| from_text(column, str::from_utf8(selected).ok()?));
        owned.ok_or_else(|| invalid(format_args!("a value of this {}", column.data_type)).in_column(&column.name))
    }
}

/// The types that `SELECT` gives as raw bytes.
fn from_bytes(column: &ColumnDefinition, bytes: &[u8]) -> Option<OwnedValue> {
    use DataType as T;
    let value = match column.data_type {
        T::Bit if (1..=8).contains(&bytes.len()) => {
            let bits = bytes.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            Value::Bit(Bit::new(bits, column.length.unwrap_or(bytes.len() as u32 * 8).min(64) as u8))
        }
        T::Geometry | T::Point | T::LineString | T::Polygon | T::GeometryCollection => {
            Value::Geometry(Geometry::new(bytes)?)
        }
        T::MultiPoint | T::MultiLineString | T::MultiPolygon => Value::Geometry(Geometry::new(bytes)?),
        T::Vector => Value::Vector(Vector::new(bytes)?),
        data_type if data_type.is_binary() => bytes.into(),
        _ => return None,
    };
    Some(value.into_owned())
}

fn from_text(column: &ColumnDefinition, text: &str) -> Option<OwnedValue> {
    use DataType as T;
    let position = |text: &str| column.labels.iter().position(|label| label == text);
    let labels = || {
        let labels = column.labels.iter().map(|label| match label.as_str() {
            ColumnDefinition::UNKNOWN_LABEL => Label::unknown(),
            label => Label::from_bytes(label.as_bytes(), Some(Charset::UTF8MB4)),
        });
        (!column.labels.is_empty()).then(|| labels.collect())
    };
    let value = match column.data_type {
        T::TinyInt | T::SmallInt | T::MediumInt | T::Int | T::BigInt => match column.unsigned {
            true => text.parse::<u64>().ok()?.into(),
            false => text.parse::<i64>().ok()?.into(),
        },
        T::Float => Value::Float(text.parse().ok().filter(|float: &f32| float.is_finite())?),
        T::Double => Value::Double(text.parse().ok().filter(|double: &f64| double.is_finite())?),
        T::Decimal => return Some(OwnedValue(Owned::Decimal(OwnedDecimal::parse(text)?))),
        T::Year => Value::Year(number(text, 4..=4).filter(|year| matches!(year, 0 | 1901..=2155))? as u16),
        T::Date => Value::Date(date(text)?),
        T::Time => Value::Time(time(text)?),
        T::DateTime => Value::DateTime(datetime(text)?),
        T::Timestamp => Value::Timestamp(timestamp(text)?),
        T::Char | T::VarChar | T::TinyText | T::Text | T::MediumText | T::LongText => text.into(),
        T::Json | T::Uuid | T::Inet4 | T::Inet6 => text.into(),
        T::Enum => {
            // The invalid value, 0, is empty too.
            let index = position(text).map(|at| at + 1).or(text.is_empty().then_some(0))?;
            return Some(OwnedValue(Owned::Enum(index.try_into().ok()?, labels())));
        }
        T::Set => {
            let mut members = text.split(',').filter(|_| !text.is_empty());
            let bits = members.try_fold(0, |bits, member| Some(bits | 1u64.checked_shl(position(member)? as u32)?))?;
            return Some(OwnedValue(Owned::Set(bits, labels())));
        }
        _ => return None,
    };
    Some(value.into_owned())
}
