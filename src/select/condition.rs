//! `COLUMN=VALUE`.

use super::expression::{doubt_about_text, type_in_words};
use super::moment::Moment;
use super::number;
use crate::error::Result;
use crate::schema::DataType;
use crate::table::Column;
use crate::value::{Date, DateTime, Time, Value};

/// The value, in each of the forms that a column may ask for.
#[derive(Clone, Debug)]
pub(super) struct Condition {
    text: String,
    number: Option<String>,
    integer: Option<i128>,
    /// The text as a date or time is compared.
    time: String,
    /// In microseconds, if the text has an offset.
    instant: Option<i64>,
}

impl Condition {
    pub(super) fn new(text: String) -> Self {
        let number = number::plain(&text);
        let time = without_trailing_zeros(text.strip_suffix('Z').unwrap_or(&text)).replacen('T', " ", 1);
        let instant = if let Some(Moment::Instant(micros)) = Moment::parse(&text) { Some(micros) } else { None };
        Self { integer: number.as_ref().and_then(|number| number.parse().ok()), number, time, instant, text }
    }

    pub(super) fn equals(&self, value: Value<'_>, buffer: &mut Vec<u8>) -> Result<bool> {
        let integer = |own: i128| self.integer == Some(own);
        Ok(match value {
            Value::Null => self.is_null(),
            Value::Int(int) => match int.get() {
                Some(own) => integer(own),
                None => integer(int.as_signed().into()) || integer(int.as_unsigned().into()),
            },
            Value::Bit(bit) => integer(bit.get().into()),
            Value::Year(year) => integer(year.into()),
            Value::Float(float) => self.text.parse() == Ok(float),
            Value::Double(double) => self.text.parse() == Ok(double),
            Value::Decimal(_) => match &self.number {
                Some(number) => number::compare(text_of(value, buffer)?, number).is_eq(),
                None => false,
            },
            Value::Timestamp(own) if self.instant.is_some() => self.instant == Some(own.as_micros()),
            Value::Time(_) | Value::DateTime(_) | Value::Timestamp(_) => {
                without_trailing_zeros(text_of(value, buffer)?) == self.time
            }
            Value::Str(string) => match string.as_text()? {
                Some(text) => text == self.text,
                None => {
                    *string.to_bytes()? == *self.text.as_bytes()
                        || text_of(value, buffer)?.eq_ignore_ascii_case(&self.text)
                }
            },
            Value::Geometry(_) => text_of(value, buffer)?.eq_ignore_ascii_case(&self.text),
            _ => text_of(value, buffer)? == self.text,
        })
    }

    fn is_null(&self) -> bool {
        self.text.eq_ignore_ascii_case("NULL")
    }

    /// Why no value of the column can equal this one, or may be missed.
    pub(super) fn misfit(&self, column: &Column) -> Option<String> {
        use DataType as T;
        let fits = match column.logged_type().filter(|_| !self.is_null())? {
            T::TinyInt | T::SmallInt | T::MediumInt | T::Int | T::BigInt | T::Bit | T::Year => self.integer.is_some(),
            T::Decimal | T::Float | T::Double => self.number.is_some(),
            T::Date => self.text.parse::<Date>().is_ok(),
            T::Time => self.time.parse::<Time>().is_ok(),
            T::DateTime => self.time.parse::<DateTime>().is_ok(),
            T::Timestamp => self.instant.is_some() || self.time.parse::<DateTime>().is_ok(),
            T::Enum | T::Set if column.labels().is_none() => self.integer.is_some(),
            _ => return doubt_about_text(column, &self.text),
        };
        let (kind, text) = (type_in_words(column), &self.text);
        (!fits).then(|| format!("{kind} cannot equal {text:?}; for a list, a range or OR, use --filter"))
    }
}

/// What `SELECT` prints.
pub(super) fn text_of<'b>(value: Value<'_>, buffer: &'b mut Vec<u8>) -> Result<&'b str> {
    buffer.clear();
    value.write_text(buffer)?;
    Ok(str::from_utf8(buffer).unwrap_or_default())
}

fn without_trailing_zeros(time: &str) -> &str {
    if time.contains('.') { time.trim_end_matches('0').trim_end_matches('.') } else { time }
}
