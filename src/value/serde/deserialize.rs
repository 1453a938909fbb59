//! A value into the type that the user asks for.

use std::any::type_name;
use std::borrow::Cow;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};

use super::parts::{Part, visit_as_numbers, visit_each_byte};
use super::serialize::Resolved;
use super::time_crate;
use crate::digits::{Sink, StackText};
use crate::error::{Error, ErrorKind, Result};
use crate::value::convert::{UNKNOWN_LABELS, UNRESOLVED_DIFFS, refuse, signed};
use crate::value::number_text::{RUST_DECIMAL_DIGITS, fit_rust_decimal, same_digits, same_integer, with_text};
use crate::value::{DateTime, Int, Timestamp, Value};

/// Whether a visitor makes a type under `path`.
///
/// chrono, jiff and rust_decimal ask for a plain string, yet refuse the text of `SELECT` or drop a part of it.
/// serde has no other way to tell them from `String`, and a name does not depend on this crate's features.
#[inline]
pub(super) fn makes<'de, V: Visitor<'de>>(path: &str) -> bool {
    type_name::<V::Value>().starts_with(path)
}

#[inline(always)]
fn visit_written<'de, V: Visitor<'de>>(visitor: V, write: impl FnOnce(&mut StackText)) -> Result<V::Value> {
    let mut text = StackText::new();
    write(&mut text);
    visitor.visit_str(text.as_str())
}

fn visit_datetime<'de, V: Visitor<'de>>(datetime: DateTime, visitor: V) -> Result<V::Value> {
    visit_written(visitor, |text| {
        datetime.date().put_text(text);
        text.put(if makes::<V>("chrono::") { *b"T" } else { *b" " });
        datetime.time().put_text(text);
    })
}

fn visit_timestamp<'de, V: Visitor<'de>>(timestamp: Timestamp, visitor: V) -> Result<V::Value> {
    visit_written(visitor, |text| {
        timestamp.put_rfc3339(text);
        if makes::<V>("jiff::zoned::") {
            text.put(*b"[UTC]");
        }
    })
}

/// time's type asks for a string only through `time::serde::rfc3339` and its like.
#[inline]
fn makes_instant<'de, V: Visitor<'de>>() -> bool {
    makes::<V>("chrono::datetime::")
        || makes::<V>("jiff::timestamp::")
        || makes::<V>("jiff::zoned::")
        || makes::<V>("time::offset_date_time::") && type_name::<V>().starts_with("time::")
}

#[inline(always)]
fn visit_cow<'de, V: Visitor<'de>>(text: Cow<'de, str>, visitor: V) -> Result<V::Value> {
    match text {
        Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
        Cow::Owned(text) => visitor.visit_string(text),
    }
}

#[inline(always)]
fn visit_int<'de, V: Visitor<'de>>(int: Int, visitor: V) -> Result<V::Value> {
    match int.is_unsigned() {
        Some(true) => visitor.visit_u64(int.as_unsigned()),
        _ => visitor.visit_i64(signed(int)?),
    }
}

fn visit_rust_decimal<'de, V: Visitor<'de>>(value: Value<'de>, visitor: V) -> Result<V::Value> {
    let visit = |visitor: V, text: &str| visitor.visit_str(fit_rust_decimal(text)?);
    match value {
        Value::Decimal(decimal) if decimal.precision() <= RUST_DECIMAL_DIGITS => {
            visit_written(visitor, |text| decimal.put_text(text))
        }
        Value::Decimal(decimal) => with_text(decimal, |text| visit(visitor, text)),
        Value::Float(float) => with_text(float, |text| visit(visitor, text)),
        Value::Double(double) => with_text(double, |text| visit(visitor, text)),
        _ => match Resolved::new(value)? {
            Resolved::Text(text) => visit(visitor, &text),
            other => other.visit(visitor),
        },
    }
}

fn visit_text<'de, V: Visitor<'de>>(value: Value<'de>, visitor: V) -> Result<V::Value> {
    match value {
        _ if makes::<V>("rust_decimal::") => visit_rust_decimal(value, visitor),
        // These would take their own part of the text, and drop the rest.
        Value::DateTime(_) | Value::Timestamp(_)
            if makes::<V>("jiff::civil::date::") || makes::<V>("jiff::civil::time::") =>
        {
            refuse("the value has both a date and a time")
        }
        Value::Timestamp(timestamp) if !makes_instant::<V>() => visit_datetime(timestamp.to_utc(), visitor),
        Value::Timestamp(timestamp) => visit_timestamp(timestamp, visitor),
        Value::DateTime(datetime) => visit_datetime(datetime, visitor),
        Value::Date(date) => visit_written(visitor, |text| date.put_text(text)),
        Value::Time(time) => visit_written(visitor, |text| time.put_text(text)),
        Value::Str(string) if !string.is_binary() => visit_cow(string.to_str()?, visitor),
        Value::Json(_)
        | Value::Float(_)
        | Value::Double(_)
        | Value::Year(_)
        | Value::Geometry(_)
        | Value::Vector(_) => Resolved::text_of(value)?.visit(visitor),
        _ => match (value, Resolved::new(value)?) {
            (Value::Enum(_) | Value::Set(_), Resolved::Unsigned(_)) => refuse(UNKNOWN_LABELS),
            (Value::Int(int), _) => visit_written(visitor, |text| int.put_text(text)),
            (_, Resolved::Unsigned(number)) => visit_written(visitor, |text| text.put_number(number)),
            (_, other) => other.visit(visitor),
        },
    }
}

/// chrono's own words, such as "premature end of input", read like damage to the log, and jiff's quote the cell.
#[cold]
fn reword(value: Value<'_>, is_jiff: bool, error: Error) -> Error {
    let (column_type, chrono, jiff) = match value {
        Value::Date(_) => ("DATE", "`NaiveDate`", "`civil::Date`"),
        Value::Time(_) => ("TIME", "`NaiveTime`", "`civil::Time` or `SignedDuration`"),
        Value::DateTime(_) => ("DATETIME", "`NaiveDateTime`", "`civil::DateTime`"),
        Value::Timestamp(_) => ("TIMESTAMP", "`DateTime<Utc>`", "`Timestamp` or `ZonedDateTime`"),
        _ if is_jiff && error.kind() == ErrorKind::Conversion => {
            return Error::custom("the value is not text that this type of jiff's can read");
        }
        _ => return error,
    };
    let (library, field) = if is_jiff { ("jiff", jiff) } else { ("chrono", chrono) };
    Error::custom(format_args!("a {column_type} needs {library}'s {field}, and must be a value that this can hold"))
}

impl<'de> Resolved<'de> {
    fn visit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Null => visitor.visit_unit(),
            Self::Signed(number) => visitor.visit_i64(number),
            Self::Unsigned(number) => visitor.visit_u64(number),
            Self::Float(float) => visitor.visit_f32(float),
            Self::Double(double) => visitor.visit_f64(double),
            Self::Decimal(decimal) => visit_written(visitor, |text| decimal.put_text(text)),
            Self::Date(date) => visit_written(visitor, |text| date.put_text(text)),
            Self::Time(time) => visit_written(visitor, |text| time.put_text(text)),
            Self::DateTime(datetime) => visit_datetime(datetime, visitor),
            Self::Timestamp(timestamp) => visit_timestamp(timestamp, visitor),
            Self::Text(text) => visit_cow(text, visitor),
            Self::Bytes(bytes) if makes::<V>("serde_json::") => visit_as_numbers(&bytes, visitor),
            Self::Bytes(Cow::Borrowed(bytes)) => visitor.visit_borrowed_bytes(bytes),
            Self::Bytes(Cow::Owned(bytes)) => visitor.visit_byte_buf(bytes),
            Self::Diffs(_) => refuse(UNRESOLVED_DIFFS),
            Self::Geometry(geometry) => {
                let fields = [("srid", Part::Srid(geometry.srid())), ("wkb", Part::Wkb(geometry.wkb()))];
                MapDeserializer::new(fields.into_iter()).deserialize_any(visitor)
            }
            Self::Vector(vector) => SeqDeserializer::new(vector.iter()).deserialize_any(visitor),
        }
    }
}

/// A JSON column answers for itself.
macro_rules! unless_json {
    ($value:ident.$method:ident($($argument:expr),*)) => {
        if let Value::Json(json) = $value {
            return json.root()?.$method($($argument),*);
        }
    };
}

macro_rules! integers {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            unless_json!(self.$method(visitor));
            match self {
                Self::Int(int) => visit_int(int, visitor),
                Self::Enum(value) => visitor.visit_u64(value.index().into()),
                Self::Set(set) => visitor.visit_u64(set.bits()),
                Self::Decimal(decimal) => visitor.$visit(same_digits(decimal)?),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

macro_rules! floats {
    ($($method:ident $visit:ident $type:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            if makes::<V>("rust_decimal::") {
                return visit_rust_decimal(self, visitor);
            }
            unless_json!(self.$method(visitor));
            match self {
                Self::Float(float) => visitor.visit_f32(float),
                Self::Double(double) if f64::from(double as $type) == double => visitor.visit_f64(double),
                Self::Double(_) => refuse("the DOUBLE does not fit f32 exactly"),
                Self::Decimal(decimal) => visitor.$visit(same_digits(decimal)?),
                _ => match Resolved::new(self)? {
                    Resolved::Signed(number) => visitor.$visit(same_integer(number)?),
                    Resolved::Unsigned(number) => visitor.$visit(same_integer(number)?),
                    other => other.visit(visitor),
                },
            }
        }
    )*};
}

/// [`Row::deserialize`](crate::Row::deserialize) lists what each type of column can become.
impl<'de> Deserializer<'de> for Value<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if makes::<V>("rust_decimal::") {
            return visit_rust_decimal(self, visitor);
        }
        if makes::<V>("time::")
            && let Some(fields) = time_crate::fields::<V>(self)
        {
            return time_crate::visit(fields?, visitor);
        }
        unless_json!(self.deserialize_any(visitor));
        Resolved::new(self)?.visit(visitor)
    }

    integers! {
        deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32 deserialize_i64 visit_i64
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32 deserialize_u64 visit_u64
        deserialize_i128 visit_i128 deserialize_u128 visit_u128
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let bits = match self {
            Self::Int(int) => int.as_unsigned(),
            Self::Bit(bit) => bit.get(),
            _ => return self.deserialize_any(visitor),
        };
        if bits > 1 { refuse("the value is neither 0 nor 1") } else { visitor.visit_bool(bits == 1) }
    }

    floats! { deserialize_f32 visit_f32 f32 deserialize_f64 visit_f64 f64 }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visit_text(self, visitor).map_err(|error| match makes::<V>("jiff::") {
            is_jiff if is_jiff || makes::<V>("chrono::") => reword(self, is_jiff, error),
            _ => error,
        })
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Str(string) => Resolved::Bytes(string.to_bytes()?).visit(visitor),
            Self::Geometry(geometry) => visitor.visit_borrowed_bytes(geometry.as_bytes()),
            Self::Vector(vector) => visitor.visit_borrowed_bytes(vector.as_bytes()),
            _ => self.deserialize_str(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Self::Str(string) => visit_each_byte(&string.to_bytes()?, visitor),
            Self::Geometry(geometry) => visit_each_byte(geometry.as_bytes(), visitor),
            Self::Set(set) => match set.labels() {
                Some(labels) => SeqDeserializer::new(labels.map(Part::Label)).deserialize_any(visitor),
                None => refuse(UNKNOWN_LABELS),
            },
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if matches!(self, Self::Null) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        unless_json!(self.deserialize_enum(name, variants, visitor));
        match (self, Resolved::new(self)?) {
            (_, Resolved::Text(text)) => visitor.visit_enum(text.into_deserializer()),
            (Self::Enum(_), Resolved::Unsigned(_)) => refuse(UNKNOWN_LABELS),
            (_, other) => other.visit(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! { char unit unit_struct tuple_struct map struct identifier }
}

impl<'de> IntoDeserializer<'de, Error> for Value<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
