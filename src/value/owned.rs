//! A value that owns its bytes.

use std::fmt;

use super::decimal::OwnedDecimal;
use super::{Enum, Geometry, JsonBuf, JsonDiffs, Labels, Set, Str, StrStyle, Value, Vector};

/// A [`Value`] that borrows nothing, from [`Value::into_owned`] or [`parse`](Self::parse).
///
/// It compares, hashes, displays and serializes as its value does.
#[derive(Clone)]
pub struct OwnedValue(pub(super) Owned);

#[derive(Clone)]
pub(super) enum Owned {
    Static(Value<'static>),
    Decimal(OwnedDecimal),
    Str(Box<[u8]>, StrStyle),
    Enum(u16, Labels),
    Set(u64, Labels),
    Json(JsonBuf),
    JsonDiffs(JsonBuf),
    Geometry(Box<[u8]>),
    Vector(Box<[u8]>),
}

impl Value<'_> {
    /// A copy that outlives the event. Only a string, a document, a shape, a vector or a DECIMAL of over 19 digits
    /// allocates.
    pub fn into_owned(self) -> OwnedValue {
        OwnedValue(match self {
            Self::Null => Owned::Static(Value::Null),
            Self::Int(int) => Owned::Static(Value::Int(int)),
            Self::Float(float) => Owned::Static(Value::Float(float)),
            Self::Double(double) => Owned::Static(Value::Double(double)),
            Self::Bit(bit) => Owned::Static(Value::Bit(bit)),
            Self::Year(year) => Owned::Static(Value::Year(year)),
            Self::Date(date) => Owned::Static(Value::Date(date)),
            Self::Time(time) => Owned::Static(Value::Time(time)),
            Self::DateTime(datetime) => Owned::Static(Value::DateTime(datetime)),
            Self::Timestamp(timestamp) => Owned::Static(Value::Timestamp(timestamp)),
            Self::Decimal(decimal) => Owned::Decimal(decimal.into()),
            Self::Str(string) => Owned::Str(string.logged_bytes().into(), *string.style),
            Self::Enum(value) => Owned::Enum(value.index(), value.labels.clone()),
            Self::Set(set) => Owned::Set(set.bits(), set.labels.clone()),
            Self::Json(json) => Owned::Json(json.into()),
            Self::JsonDiffs(diffs) => Owned::JsonDiffs(diffs.to_buffer()),
            Self::Geometry(geometry) => Owned::Geometry(geometry.as_bytes().into()),
            Self::Vector(vector) => Owned::Vector(vector.as_bytes().into()),
        })
    }
}

impl OwnedValue {
    /// The value, to match on or to convert.
    pub fn as_value(&self) -> Value<'_> {
        // Each of these constructors has accepted the same parts before.
        let value = match &self.0 {
            Owned::Static(value) => Some(*value),
            Owned::Decimal(decimal) => Some(Value::Decimal(decimal.as_decimal())),
            Owned::Str(bytes, style) => Some(Value::Str(Str::new(bytes, style))),
            Owned::Enum(index, labels) => Enum::new(*index, labels).map(Value::Enum),
            Owned::Set(bits, labels) => Set::new(*bits, labels).map(Value::Set),
            Owned::Json(json) => Some(Value::Json(json.as_json())),
            Owned::JsonDiffs(diffs) => Some(Value::JsonDiffs(JsonDiffs::in_buffer(diffs))),
            Owned::Geometry(bytes) => Geometry::new(bytes).map(Value::Geometry),
            Owned::Vector(bytes) => Vector::new(bytes).map(Value::Vector),
        };
        value.unwrap_or(Value::Null)
    }
}

impl fmt::Display for OwnedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.as_value(), f)
    }
}

impl fmt::Debug for OwnedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.as_value(), f)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for OwnedValue {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_value().serialize(serializer)
    }
}
