//! Values in serde's data model, shaped like the command line's JSON.

use std::borrow::Cow;

use serde::ser::{Error as _, Serialize, SerializeStruct, Serializer};

use crate::error::Result;
use crate::value::convert::{printed, signed};
use crate::value::value::diff_verb;
use crate::value::{Bit, Date, DateTime, Decimal, Enum, Geometry, Int, JsonDiffs};
use crate::value::{Set, Str, Time, Timestamp, Value, Vector};

/// A value on which everything that can fail has been done, so that a row can add its position to the error.
pub(crate) enum Resolved<'a> {
    Null,
    Signed(i64),
    Unsigned(u64),
    Float(f32),
    Double(f64),
    Decimal(Decimal<'a>),
    Date(Date),
    Time(Time),
    DateTime(DateTime),
    Timestamp(Timestamp),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
    Diffs(Vec<Diff<'a>>),
    Geometry(Geometry<'a>),
    Vector(Vector<'a>),
}

#[derive(serde::Serialize)]
pub(crate) struct Diff<'a> {
    op: &'static str,
    path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Resolved<'a>>,
}

impl<'a> Resolved<'a> {
    #[inline]
    pub(crate) fn new(value: Value<'a>) -> Result<Self> {
        Ok(match value {
            Value::Null => Self::Null,
            Value::Int(int) if int.is_unsigned() == Some(true) => Self::Unsigned(int.as_unsigned()),
            Value::Int(int) => Self::Signed(signed(int)?),
            Value::Float(float) => Self::Float(float),
            Value::Double(double) => Self::Double(double),
            Value::Decimal(decimal) => Self::Decimal(decimal),
            Value::Bit(bit) => Self::Unsigned(bit.get()),
            Value::Year(year) => Self::Unsigned(year.into()),
            Value::Date(date) => Self::Date(date),
            Value::Time(time) => Self::Time(time),
            Value::DateTime(datetime) => Self::DateTime(datetime),
            Value::Timestamp(timestamp) => Self::Timestamp(timestamp),
            Value::Str(string) if string.charset().is_none() => Self::Text(string.to_str()?),
            Value::Str(string) => match string.as_text()? {
                Some(text) => Self::Text(text),
                None => Self::Bytes(string.to_bytes()?),
            },
            Value::Enum(value) => match (value.label(), value.member()) {
                (Some(text), _) => Self::Text(text.into()),
                (None, Some(member)) => Self::Bytes(member.as_bytes().into()),
                (None, None) => Self::Unsigned(value.index().into()),
            },
            Value::Set(set) => match set.labels() {
                None => Self::Unsigned(set.bits()),
                Some(labels) if labels.clone().all(|label| label.as_str().is_some()) => Self::text_of(value)?,
                Some(_) => Self::Bytes(set.to_bytes().unwrap_or_default().into()),
            },
            Value::Json(_) => Self::text_of(value)?,
            Value::JsonDiffs(diffs) => Self::diffs(diffs)?,
            Value::Geometry(geometry) => Self::Geometry(geometry),
            Value::Vector(vector) => Self::Vector(vector),
        })
    }

    /// What `SELECT` prints.
    pub(super) fn text_of(value: Value<'_>) -> Result<Self> {
        Ok(Self::Text(printed(value)?.into()))
    }

    fn diffs(diffs: JsonDiffs<'a>) -> Result<Self> {
        let diffs = diffs.iter().map(|diff| {
            let diff = diff?;
            let value = diff.value().map(|json| Self::text_of(Value::Json(json))).transpose()?;
            Ok(Diff { op: diff_verb(diff.operation()), path: diff.path(), value })
        });
        diffs.collect::<Result<_>>().map(Self::Diffs)
    }
}

impl Serialize for Resolved<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Signed(number) => serializer.serialize_i64(*number),
            Self::Unsigned(number) => serializer.serialize_u64(*number),
            Self::Float(float) => serializer.serialize_f32(*float),
            Self::Double(double) => serializer.serialize_f64(*double),
            Self::Decimal(decimal) => serializer.collect_str(decimal),
            Self::Date(date) => serializer.collect_str(date),
            Self::Time(time) => serializer.collect_str(time),
            Self::DateTime(datetime) => serializer.collect_str(datetime),
            Self::Timestamp(timestamp) => serializer.collect_str(&format_args!("{timestamp:#}")),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Bytes(bytes) => serializer.serialize_bytes(bytes),
            Self::Diffs(diffs) => {
                let mut fields = serializer.serialize_struct("JsonDiffs", 1)?;
                fields.serialize_field("json_diff", diffs)?;
                fields.end()
            }
            Self::Geometry(geometry) => {
                let mut fields = serializer.serialize_struct("Geometry", 2)?;
                fields.serialize_field("srid", &geometry.srid())?;
                fields.serialize_field("wkb", &Self::Bytes(geometry.wkb().into()))?;
                fields.end()
            }
            Self::Vector(vector) => serializer.collect_seq(vector.iter()),
        }
    }
}

/// | Column | Becomes |
/// |---|---|
/// | Integers, BIT, YEAR, FLOAT, DOUBLE | A number |
/// | DECIMAL, DATE, TIME, DATETIME, text, ENUM, SET | The string that `SELECT` gives |
/// | TIMESTAMP | A string in RFC 3339, in UTC |
/// | JSON | A string of its text, so that JSON `null` is not NULL. Serialize the [`Json`](crate::Json) for a structure |
/// | Binary, and text not valid in its character set | Bytes |
/// | ENUM or SET with no known labels | A number |
/// | GEOMETRY | `srid` and `wkb` |
/// | VECTOR | A sequence of `f32` |
/// | JSON diffs | `json_diff`: a sequence of `op`, `path` and `value` |
///
/// Nothing is guessed: a value that depends on an unknown signedness or character set is an error.
impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Resolved::new(*self).map_err(S::Error::custom)?.serialize(serializer)
    }
}

macro_rules! serialize_as_value {
    ($($type:ident $(<$lifetime:lifetime>)?),*) => {$(
        /// The same as its [`Value`].
        impl Serialize for $type$(<$lifetime>)? {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Value::$type(*self).serialize(serializer)
            }
        }
    )*};
}
serialize_as_value!(Int, Bit, Date, Time, DateTime, Timestamp);
serialize_as_value!(Decimal<'_>, Str<'_>, Enum<'_>, Set<'_>, JsonDiffs<'_>, Geometry<'_>, Vector<'_>);
