//! Every way to take a value.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;
use std::str::FromStr;

use binlogue::{Date, DateTime, Decimal, Int, Time, Value};
use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};
use serde::Deserialize;

use super::{assert_json, debug, json};

pub fn text(value: Value<'_>) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    let written = value.write_text(&mut text);
    assert!(written.is_ok() || text.is_empty(), "a failure left text behind");
    written.ok().map(|()| text)
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    New,
    #[serde(other)]
    Other,
}

#[derive(Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wrapper<T>(T);

pub fn value(value: &Value<'_>) {
    debug(value);
    let displayed = value.to_string();
    if let Some(text) = text(*value) {
        assert_eq!(String::from_utf8(text).expect("text is UTF-8"), displayed);
    }
    if let Ok(serialized) = serde_json::to_vec(value) {
        assert_json(&serialized);
    }
    black_box(postcard::to_allocvec(value).is_ok());
    let (owned, hasher) = (value.into_owned(), RandomState::new());
    assert!(owned.as_value() == *value && hasher.hash_one(owned.as_value()) == hasher.hash_one(value));
    assert_eq!(value.cmp(&Value::from(7)), Value::from(7).cmp(value).reverse());
    debug((owned.to_string(), &owned));
    convert(*value);
    match *value {
        Value::Int(int) => debug((read_back::<Int>(&displayed), u8::try_from(int), int.as_signed(), int.as_unsigned())),
        Value::Date(date) => assert!(read_back::<Date>(&displayed).is_none_or(|read| read == date)),
        Value::Time(time) if is_all_shown(time) => assert_eq!(read_back(&displayed), Some(time)),
        Value::DateTime(time) if is_all_shown(time.time()) => {
            assert!(read_back::<DateTime>(&displayed).is_none_or(|read| read == time));
        }
        Value::Timestamp(time) if is_all_shown(time.to_utc().time()) => {
            assert_eq!(read_back(&displayed), Some(time));
        }
        Value::Decimal(decimal) => {
            assert!(read_back::<Decimal<'_>>(&displayed).is_none_or(|read| read == decimal));
            debug(decimal.unscaled());
        }
        Value::Str(string) => debug((string.to_str().is_ok(), string.to_bytes().is_ok(), string.collation())),
        Value::Geometry(geometry) => debug((geometry.srid(), geometry.wkb())),
        Value::Json(document) => json(document),
        Value::JsonDiffs(diffs) => diffs.iter().flatten().filter_map(|diff| diff.value()).for_each(json),
        _ => {}
    }
}

/// A damaged time can have a digit beyond its precision.
fn is_all_shown(time: Time) -> bool {
    time.microsecond().is_multiple_of(10u32.pow(6 - u32::from(time.precision())))
}

fn read_back<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

fn convert(value: Value<'_>) {
    macro_rules! both_ways {
        ($($type:ty),*) => {$(
            black_box((<$type>::try_from(value).is_ok(), Option::<$type>::try_from(value).is_ok()));
            deserialize::<$type>(value);
        )*};
    }
    both_ways!(bool, u8, i32, u64, i128, f32, f64, String, Vec<u8>, &str, &[u8], Cow<'_, str>, Cow<'_, [u8]>);
    both_ways!(NaiveDate, NaiveTime, NaiveDateTime, TimeDelta, chrono::DateTime<Utc>, rust_decimal::Decimal);
    deserialize::<serde_json::Value>(value);
    deserialize::<(time::Date, char)>(value);
    deserialize::<time::OffsetDateTime>(value);
    deserialize::<time::PrimitiveDateTime>(value);
    deserialize::<time::Date>(value);
    deserialize::<time::Time>(value);
    deserialize::<Option<Wrapper<Status>>>(value);
    deserialize::<Vec<Option<Wrapper<Status>>>>(value);
    deserialize::<BTreeMap<String, Option<f64>>>(value);
    deserialize::<Vec<Status>>(value);
    deserialize::<Vec<Wrapper<Vec<u8>>>>(value);
    deserialize::<BTreeMap<Wrapper<String>, serde::de::IgnoredAny>>(value);
    deserialize::<Vec<f32>>(value);
    deserialize::<()>(value);
}

fn deserialize<'a, T: Deserialize<'a> + Debug>(value: Value<'a>) {
    black_box(T::deserialize(value).is_ok());
}
