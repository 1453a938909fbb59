//! Equality, order and hashing by what a value means. Each type has one key, so that the three always agree.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::{Bit, Date, DateTime, Decimal, Enum, Geometry, Int, Json, JsonDiffs, Label, OwnedValue};
use super::{Set, Str, Time, Timestamp, Value, Vector};

macro_rules! compare_by {
    ($($(<$life:lifetime>)? for $type:ty => $key:expr,)*) => {$(
        impl$(<$life>)? PartialEq for $type {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                $key(self) == $key(other)
            }
        }

        impl$(<$life>)? Eq for $type {}

        impl$(<$life>)? PartialOrd for $type {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl$(<$life>)? Ord for $type {
            #[inline]
            fn cmp(&self, other: &Self) -> Ordering {
                $key(self).cmp(&$key(other))
            }
        }

        impl$(<$life>)? Hash for $type {
            #[inline]
            fn hash<H: Hasher>(&self, state: &mut H) {
                $key(self).hash(state);
            }
        }
    )*};
}

// Each lifetime is spelt as in the released API listing.
compare_by! {
    for Int => int_key,
    for Bit => |bit: &Bit| bit.get(),
    <'a> for Decimal<'a> => decimal_key,
    for Time => |time: &Time| time.as_micros(),
    for Timestamp => |timestamp: &Timestamp| timestamp.as_micros(),
    <'a> for Str<'a> => str_key,
    <'a> for Enum<'a> => enum_key,
    <'a> for Set<'a> => set_key,
    for Json<'_> => json_key,
    for JsonDiffs<'_> => JsonDiffs::as_bytes,
    <'a> for Vector<'a> => |vector: &Vector<'_>| Vec::from_iter(vector.iter().map(|element| float_key(element.into()))),
    <'a> for Value<'a> => value_key,
    for OwnedValue => OwnedValue::as_value,
}

/// A value with two readings equals only another with the same two.
#[inline]
fn int_key(int: &Int) -> (i128, u64) {
    int.get().map_or((int.as_signed().into(), int.as_unsigned()), |number| (number, 0))
}

/// The order of `total_cmp`, with one zero and one NaN.
fn float_key(float: f64) -> i64 {
    let magnitude = float.abs().to_bits() as i64;
    match float {
        _ if float.is_nan() => i64::MAX,
        ..0.0 => -magnitude,
        _ => magnitude,
    }
}

/// Groups of nine digits on each side of the point, each with the number's sign.
fn decimal_key(decimal: &Decimal<'_>) -> [[i32; 9]; 2] {
    decimal.aligned_groups()
}

/// The bytes, and what they are: 0 for UTF-8 or mere bytes, 1 for invalid text, 2 for a damaged compressed value.
fn str_key<'a>(string: &Str<'a>) -> (Cow<'a, [u8]>, u8) {
    let is_text = string.charset().is_some() && !string.is_binary();
    match is_text.then(|| string.to_str()) {
        Some(Ok(Cow::Borrowed(text))) => (text.as_bytes().into(), 0),
        Some(Ok(Cow::Owned(text))) => (text.into_bytes().into(), 0),
        _ => string.to_bytes().map_or((string.logged_bytes().into(), 2), |bytes| (bytes, is_text.into())),
    }
}

fn label_key(label: &Label) -> (&[u8], bool) {
    label.as_str().map_or((label.as_bytes(), true), |text| (text.as_bytes(), false))
}

/// The number stands in where there is no label.
fn enum_key<'a>(value: &Enum<'a>) -> (Option<(&'a [u8], bool)>, u16) {
    value.member().map_or((None, value.index()), |label| (Some(label_key(label)), 0))
}

fn set_key<'a>(set: &Set<'a>) -> (Vec<(&'a [u8], bool)>, u64) {
    let Some(labels) = set.labels() else { return (Vec::new(), set.bits()) };
    let mut labels = Vec::from_iter(labels.map(label_key));
    labels.sort_unstable();
    (labels, 0)
}

/// A partial update leaves gaps in a document, so its bytes count only if it has no text.
fn json_key<'a>(json: &Json<'a>) -> Result<Vec<u8>, &'a [u8]> {
    let mut text = Vec::new();
    json.write_text(&mut text).map(|()| text).map_err(|_| json.as_bytes())
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum ValueKey<'a> {
    Null,
    Int(Int),
    Float(i64),
    Double(i64),
    Decimal(Decimal<'a>),
    Bit(Bit),
    Year(u16),
    Date(Date),
    Time(Time),
    DateTime(DateTime),
    Timestamp(Timestamp),
    Str(Str<'a>),
    Enum(Enum<'a>),
    Set(Set<'a>),
    Json(Json<'a>),
    JsonDiffs(JsonDiffs<'a>),
    Geometry(Geometry<'a>),
    Vector(Vector<'a>),
}

fn value_key<'a>(value: &Value<'a>) -> ValueKey<'a> {
    macro_rules! key {
        ($($variant:ident)*) => {
            match *value {
                Value::Null => ValueKey::Null,
                Value::Float(float) => ValueKey::Float(float_key(float.into())),
                Value::Double(double) => ValueKey::Double(float_key(double)),
                $(Value::$variant(inner) => ValueKey::$variant(inner),)*
            }
        };
    }
    key!(Int Decimal Bit Year Date Time DateTime Timestamp Str Enum Set Json JsonDiffs Geometry Vector)
}
