//! A value of any type, and its text.

use std::fmt;

use super::float::{put_double, put_float};
use super::string::put_hex;
use super::{Bit, Date, DateTime, Decimal, Enum, Geometry, Int, Json, JsonDiffOperation, JsonDiffs};
use super::{Set, Str, Time, Timestamp, Vector};
use crate::digits::Sink;
use crate::error::Result;

/// A column's value, borrowed from its event.
///
/// The variant depends only on how the column is stored, so a schema does not move a value to another match arm.
/// The one exception is MariaDB's VECTOR, which is logged as a VARBINARY and is a `Str` until its definition is known.
///
/// ```
/// use binlogue::{Body, Reader, Value};
///
/// let mut prices = Vec::new();
/// for event in Reader::open("testdata/mysql84-shop/mysql-bin.000001")? {
///     let event = event?;
///     let Body::Rows(rows) = event.body()? else { continue };
///     for change in rows {
///         let Some(cell) = change?.after().and_then(|row| row.get("price")) else { continue };
///         if let Value::Decimal(price) = cell.value()? {
///             prices.push(price.to_string());
///         }
///     }
/// }
/// assert_eq!(prices, ["24.90", "10.00", "12.50"]);
/// # Ok::<(), binlogue::Error>(())
/// ```
///
/// # Converting
///
/// `TryFrom<Value>` fails instead of rounding or guessing. An `Option` of any of these types also takes NULL.
/// [`Cell::convert`](crate::Cell::convert) does the same, and names the column in an error.
///
/// | Column | Converts to |
/// |---|---|
/// | Any | `String` and `Cow<str>`, for the text that `SELECT` gives; `Vec<u8>` and `Cow<[u8]>`, likewise, and for a BIT its bytes |
/// | Integers, BIT, YEAR, DECIMAL | Any number that keeps every digit; `rust_decimal::Decimal` |
/// | Integers, BIT | `bool`, for 0 and 1 |
/// | FLOAT, DOUBLE | `f32`, `f64` |
/// | DATE, DATETIME, TIMESTAMP | chrono's `NaiveDate`, `NaiveDateTime`, `DateTime<Utc>`, in that order |
/// | TIME | chrono's `TimeDelta`; `NaiveTime`, for a time of day |
/// | Text, binary | `&str` if it is stored as UTF-8; `&[u8]` unless it is padded or compressed |
/// | ENUM, SET | An integer, for the index from 1 or the bits; `&str`, for an ENUM's label |
///
/// The bytes of a string, a GEOMETRY or a VECTOR are those that are stored, so text is in its column's character set.
/// Binary data is a string only if it is valid UTF-8.
///
/// # Making one
///
/// Integers, `&str` and `&[u8]` have `From`, and [`Int`], [`Decimal`] and the dates and times have `FromStr`.
/// [`OwnedValue::parse`](crate::OwnedValue::parse) makes a value of any type from what `SELECT` gave.
///
/// # Comparing
///
/// Values of one variant compare and hash by what they mean, not by their column's width, scale, precision or
/// character set. Each type says how. Values of different variants are never equal, and NULL equals NULL and comes
/// first.
///
/// ```
/// use binlogue::Value;
///
/// assert_eq!(Value::from(1i8), Value::from(1u64));
/// assert_eq!(Value::Time("06:30:00".parse()?), Value::Time("06:30:00.000".parse()?));
/// assert!(Value::Decimal("9.5".parse()?) < Value::Decimal("10".parse()?));
/// assert_ne!(Value::from(1), Value::Double(1.0));
/// # Ok::<(), binlogue::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Value<'a> {
    /// SQL NULL. A column that was not logged has no value at all.
    Null,
    /// TINYINT to BIGINT.
    Int(Int),
    /// FLOAT.
    Float(f32),
    /// DOUBLE.
    Double(f64),
    /// DECIMAL.
    Decimal(Decimal<'a>),
    /// BIT.
    Bit(Bit),
    /// YEAR: 0, or 1901 to 2155.
    Year(u16),
    /// DATE.
    Date(Date),
    /// TIME.
    Time(Time),
    /// DATETIME.
    DateTime(DateTime),
    /// TIMESTAMP.
    Timestamp(Timestamp),
    /// Text or bytes.
    Str(Str<'a>),
    /// ENUM.
    Enum(Enum<'a>),
    /// SET.
    Set(Set<'a>),
    /// MySQL's JSON. MariaDB's is a [`Str`](Self::Str).
    Json(Json<'a>),
    /// The changes to a JSON document, in a partial update. See [`Rows::apply_json_diffs`](crate::Rows::apply_json_diffs).
    JsonDiffs(JsonDiffs<'a>),
    /// GEOMETRY.
    Geometry(Geometry<'a>),
    /// VECTOR.
    Vector(Vector<'a>),
}

impl Value<'_> {
    /// Checks what is otherwise left until it is asked for: text against its character set, and all of a JSON document.
    ///
    /// # Errors
    ///
    /// If the text is not valid, or a JSON document or a compressed value is damaged.
    #[inline(always)]
    pub fn validate(&self) -> Result<()> {
        match *self {
            Self::Str(string) => string.validate(),
            Self::Json(json) => json.validate(),
            Self::JsonDiffs(diffs) => validate_diffs(diffs),
            _ => Ok(()),
        }
    }

    /// Appends what `SELECT` prints, in UTF-8. `Display` gives the same, more slowly.
    ///
    /// Binary data is in hexadecimal, a BIT is a number, a TIMESTAMP is in UTC, and a FLOAT has all its digits.
    /// With no metadata, an integer is read as signed, and a string as UTF-8 if it is valid.
    ///
    /// # Errors
    ///
    /// If a JSON document or a compressed value is damaged. Nothing is appended.
    pub fn write_text(&self, out: &mut Vec<u8>) -> Result<()> {
        match *self {
            Self::Null => out.put(*b"NULL"),
            Self::Int(int) => int.put_text(out),
            Self::Float(float) => put_float(float, out),
            Self::Double(double) => put_double(double, out),
            Self::Decimal(decimal) => decimal.put_text(out),
            Self::Bit(bit) => bit.put_text(out),
            Self::Year(year) => out.put_padded(year.into(), 4),
            Self::Date(date) => date.put_text(out),
            Self::Time(time) => time.put_text(out),
            Self::DateTime(datetime) => datetime.put_text(out),
            Self::Timestamp(timestamp) => timestamp.put_text(out),
            Self::Str(string) => string.put_text(out)?,
            Self::Enum(value) => value.put_text(out),
            Self::Set(set) => set.put_text(out),
            Self::Json(json) => json.write_text(out)?,
            Self::JsonDiffs(diffs) => {
                let start = out.len();
                put_diffs(diffs, out).inspect_err(|_| out.truncate(start))?;
            }
            Self::Geometry(geometry) => put_hex(geometry.as_bytes(), out),
            Self::Vector(vector) => vector.put_text(out),
        }
        Ok(())
    }
}

fn validate_diffs(diffs: JsonDiffs<'_>) -> Result<()> {
    diffs.iter().try_for_each(|diff| diff?.value().map_or(Ok(()), |json| json.validate()))
}

/// `replace $.a 1, remove $.b`
fn put_diffs(diffs: JsonDiffs<'_>, out: &mut Vec<u8>) -> Result<()> {
    for (index, diff) in diffs.iter().enumerate() {
        let diff = diff?;
        for part in [if index > 0 { ", " } else { "" }, diff_verb(diff.operation()), " ", diff.path()] {
            out.extend_from_slice(part.as_bytes());
        }
        if let Some(value) = diff.value() {
            out.push(b' ');
            value.write_text(out)?;
        }
    }
    Ok(())
}

pub(crate) fn diff_verb(operation: JsonDiffOperation) -> &'static str {
    match operation {
        JsonDiffOperation::Replace => "replace",
        JsonDiffOperation::Insert => "insert",
        JsonDiffOperation::Remove => "remove",
    }
}

/// A value that [`write_text`](Value::write_text) refuses displays as the cause in angle brackets.
impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        match self.write_text(&mut text) {
            Ok(()) => f.pad(&String::from_utf8_lossy(&text)),
            Err(error) => write!(f, "<{error}>"),
        }
    }
}

macro_rules! display_as_value {
    ($($type:ident),*) => {$(
        impl fmt::Display for $type<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                Value::$type(*self).fmt(f)
            }
        }
    )*};
}
display_as_value!(Str, Enum, Set, Geometry, Vector);
