//! The types of the `time` crate, which take a sequence of fields whatever its features are.

use std::any::type_name;

use serde::de::value::SeqDeserializer;
use serde::de::{Deserializer, Visitor};

use crate::error::{Error, ErrorKind, Result};
use crate::value::{Date, Time, Value};

/// The fields of `value` for the type that `V` makes, if that is the crate's type for such a value.
pub(super) fn fields<'de, V: Visitor<'de>>(value: Value<'_>) -> Option<Result<Vec<i64>>> {
    // The type's own visitor is `Visitor<Type>`. One for a format, such as `Visitor<Rfc3339>`, takes only text.
    let path = type_name::<V::Value>();
    let is_own = type_name::<V>().strip_suffix('>')?.ends_with(path);
    let name = path.rsplit("::").next().filter(|_| is_own)?;
    let date = |date: Date| {
        let new_year = Date::from_ymd(date.year(), 1, 1)?;
        Some(vec![date.year().into(), date.days_since_epoch()? - new_year.days_since_epoch()? + 1])
    };
    let time = |time: Time| {
        vec![time.hour().into(), time.minute().into(), time.second().into(), i64::from(time.microsecond()) * 1000]
    };
    let both = |datetime: crate::DateTime| Some([date(datetime.date())?, time(datetime.time())].concat());
    let fields = match (value, name) {
        (Value::Date(value), "Date") => date(value),
        (Value::Time(value), "Time") => (value.as_micros() >= 0 && value.hour() < 24).then(|| time(value)),
        (Value::Time(value), "Duration" | "SignedDuration") => {
            Some(vec![value.as_micros() / 1_000_000, value.as_micros() % 1_000_000 * 1000])
        }
        (Value::DateTime(value), "PrimitiveDateTime" | "PlainDateTime") => both(value),
        (Value::Timestamp(value), "UtcDateTime") => both(value.to_utc()),
        (Value::Timestamp(value), "OffsetDateTime") => both(value.to_utc()).map(|utc| [utc, vec![0; 3]].concat()),
        _ => return None,
    };
    Some(fields.ok_or_else(|| Error::new(ErrorKind::Conversion, format!("time's `{name}` cannot hold this value"))))
}

pub(super) fn visit<'de, V: Visitor<'de>>(fields: Vec<i64>, visitor: V) -> Result<V::Value> {
    SeqDeserializer::new(fields.into_iter()).deserialize_any(visitor)
}
