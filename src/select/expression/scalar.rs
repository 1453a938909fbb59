//! Values in the few forms in which SQL compares them.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::error::Result;
use crate::schema::DataType;
use crate::select::{Zone, number};
use crate::table::Column;
use crate::value::{Date, DateTime, Storage, Str, Time, Timestamp, Value};

#[derive(Clone, Debug)]
pub(super) enum Scalar<'a> {
    Integer(i128),
    /// With no exponent.
    Decimal(String),
    Real(f64),
    /// UTF-8, or else the stored bytes. A string column's value comes with it, as hexadecimal goes by what is stored.
    Text(Cow<'a, [u8]>, Option<Str<'a>>),
    /// The bytes of a UUID, an INET4 or an INET6.
    Address(Cow<'a, [u8]>),
    /// An ENUM or a SET: its text if that is known, and its number.
    Member(Option<Cow<'a, [u8]>>, u64),
    DateTime(DateTime),
    /// Microseconds since the epoch, and the same in the selection's zone.
    Timestamp(i64, DateTime),
    /// Microseconds.
    Time(i64),
}

impl<'a> Scalar<'a> {
    /// `value` is not NULL. An integer of unknown signedness is read as signed.
    #[inline]
    pub(super) fn of(value: Value<'a>, column: &Column, zone: &Zone) -> Result<Self> {
        Ok(match value {
            Value::Int(int) => Self::Integer(int.get().unwrap_or(int.as_signed().into())),
            Value::Bit(bit) => Self::Integer(bit.get().into()),
            Value::Year(year) => Self::Integer(year.into()),
            Value::Decimal(decimal) => Self::Decimal(decimal.to_string()),
            Value::Float(float) => Self::Real(float.into()),
            Value::Double(double) => Self::Real(double),
            Value::Date(date) => Self::DateTime(midnight(date)),
            Value::DateTime(datetime) => Self::DateTime(datetime),
            Value::Timestamp(timestamp) => Self::Timestamp(timestamp.as_micros(), zone.local(timestamp)),
            Value::Time(time) => Self::Time(time.as_micros()),
            Value::Str(string) if address_len(column).is_some() => Self::Address(string.to_bytes()?),
            Value::Str(string) => {
                Self::Text(string.as_text()?.map_or_else(|| string.to_bytes(), |text| Ok(bytes(text)))?, Some(string))
            }
            Value::Enum(member) => Self::Member(member.label().map(|it| it.as_bytes().into()), member.index().into()),
            Value::Set(set) => Self::Member(set.to_text().map(bytes), set.bits()),
            Value::Geometry(geometry) => Self::Text(geometry.as_bytes().into(), None),
            _ => {
                let mut text = Vec::new();
                value.write_text(&mut text)?;
                Self::Text(text.into(), None)
            }
        })
    }

    /// A value of the column's type, to see what it can be compared with.
    pub(super) fn sample(column: &Column) -> Option<Self> {
        use DataType as T;
        let zero = Timestamp::from_seconds(0).to_utc();
        Some(match column.logged_type()? {
            T::TinyInt | T::SmallInt | T::MediumInt | T::Int | T::BigInt | T::Bit | T::Year => Self::Integer(0),
            T::Decimal | T::Float | T::Double => Self::Real(0.0),
            T::Date | T::DateTime => Self::DateTime(zero),
            T::Timestamp => Self::Timestamp(0, zero),
            T::Time => Self::Time(0),
            T::Enum | T::Set => Self::Member(column.labels().map(|_| Cow::default()), 0),
            _ => address_len(column).map_or(Self::Text(Cow::default(), None), |len| Self::Address(vec![0; len].into())),
        })
    }

    /// `None` if the types cannot be compared.
    #[inline]
    pub(super) fn compare(&self, other: &Scalar<'_>) -> Option<Ordering> {
        use Scalar::*;
        Some(match (self, other) {
            (Integer(a), Integer(b)) => a.cmp(b),
            (Time(a), Time(b)) | (Timestamp(a, _), Timestamp(b, _)) => a.cmp(b),
            (DateTime(a) | Timestamp(_, a), DateTime(b) | Timestamp(_, b)) => a.cmp(b),
            (Text(a, _) | Member(Some(a), _), Text(b, _) | Member(Some(b), _)) | (Address(a), Address(b)) => {
                (**a).cmp(b)
            }
            (Member(None, _), Text(..)) | (Text(..), Member(None, _)) => return None,
            _ => match (self.exact(), other.exact()) {
                (Some(a), Some(b)) => number::compare(&a, &b),
                _ => self.real()?.partial_cmp(&other.real()?)?,
            },
        })
    }

    fn exact(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Integer(integer) => Some(integer.to_string().into()),
            Self::Member(_, number) => Some(number.to_string().into()),
            Self::Decimal(digits) => Some(digits.into()),
            _ => None,
        }
    }

    pub(super) fn real(&self) -> Option<f64> {
        match self {
            Self::Real(real) => Some(*real),
            Self::Integer(integer) => Some(*integer as f64),
            Self::Text(text, _) => Some(number::leading(text)),
            _ => self.exact()?.parse().ok(),
        }
    }
}

fn midnight(date: Date) -> DateTime {
    let zero = Timestamp::from_seconds(0).to_utc();
    Time::from_micros(0).and_then(|time| DateTime::from_parts(date, time)).unwrap_or(zero)
}

fn bytes(text: Cow<'_, str>) -> Cow<'_, [u8]> {
    match text {
        Cow::Borrowed(text) => text.as_bytes().into(),
        Cow::Owned(text) => text.into_bytes().into(),
    }
}

fn address_len(column: &Column) -> Option<usize> {
    match column.style.storage {
        Storage::Uuid | Storage::Inet6 => Some(16),
        Storage::Inet4 => Some(4),
        _ => None,
    }
}
