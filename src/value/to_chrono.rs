//! Conversions to and from chrono's types. They fail where the other side has no such value.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};

use super::convert::{from_value, mismatch};
use super::{Date, DateTime, Time, Timestamp, Value};
use crate::error::{Error, ErrorKind, Result};

/// Fails if the month or the day is zero, or the month has no such day.
impl TryFrom<Date> for NaiveDate {
    type Error = Error;

    #[inline(always)]
    fn try_from(date: Date) -> Result<Self> {
        Self::from_ymd_opt(date.year().into(), date.month().into(), date.day().into())
            .ok_or_else(|| Error::new(ErrorKind::Conversion, "the date has a zero field or is not in the calendar"))
    }
}

/// Fails if the time is negative, or 24 hours or more.
impl TryFrom<Time> for NaiveTime {
    type Error = Error;

    #[inline]
    fn try_from(time: Time) -> Result<Self> {
        Self::from_hms_micro_opt(time.hour().into(), time.minute().into(), time.second().into(), time.microsecond())
            .filter(|_| time.as_micros() >= 0)
            .ok_or_else(|| Error::new(ErrorKind::Conversion, "the TIME is not a time of day; use `TimeDelta`"))
    }
}

/// Every TIME fits.
impl From<Time> for TimeDelta {
    fn from(time: Time) -> Self {
        Self::microseconds(time.as_micros())
    }
}

/// Fails if its date does.
impl TryFrom<DateTime> for NaiveDateTime {
    type Error = Error;

    #[inline(always)]
    fn try_from(datetime: DateTime) -> Result<Self> {
        Ok(Self::new(datetime.date().try_into()?, datetime.time().try_into()?))
    }
}

/// Fails for `0000-00-00 00:00:00`, which is not the epoch.
impl TryFrom<Timestamp> for chrono::DateTime<Utc> {
    type Error = Error;

    #[inline]
    fn try_from(timestamp: Timestamp) -> Result<Self> {
        Self::from_timestamp_micros(timestamp.as_micros())
            .filter(|_| !timestamp.is_zero())
            .ok_or_else(|| Error::new(ErrorKind::Conversion, "the zero TIMESTAMP is not an instant"))
    }
}

/// Fails outside 1970 to 2106, and for a fraction of a microsecond.
impl TryFrom<chrono::DateTime<Utc>> for Timestamp {
    type Error = Error;

    #[inline]
    fn try_from(instant: chrono::DateTime<Utc>) -> Result<Self> {
        Self::from_micros(instant.timestamp_micros())
            .filter(|_| instant.timestamp_subsec_nanos().is_multiple_of(1000))
            .ok_or_else(|| Error::new(ErrorKind::Conversion, "a binlog holds whole microseconds from 1970 to 2106"))
    }
}

macro_rules! from_variant {
    ($($variant:ident => $type:ty,)*) => {$(
        from_value!($type, |value| match value {
            Value::$variant(inner) => inner.try_into(),
            _ => Err(mismatch(value, stringify!($type))),
        });
    )*};
}
from_variant! {
    Date => NaiveDate,
    Time => NaiveTime,
    DateTime => NaiveDateTime,
    Timestamp => chrono::DateTime<Utc>,
}

from_value!(TimeDelta, |value| match value {
    Value::Time(time) => Ok(time.into()),
    _ => Err(mismatch(value, "TimeDelta")),
});
