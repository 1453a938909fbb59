//! `COLUMN=VALUE`.

use crate::error::Result;
use crate::event::Cell;
use crate::table::{Column, Table};
use crate::value::Value;

#[derive(Clone, Debug)]
pub(super) struct Condition {
    pub(super) column: String,
    text: String,
    number: Option<Number>,
    integer: Option<i128>,
    /// The text as a date or time is compared.
    time: String,
}

impl Condition {
    pub(super) fn new(column: String, text: String) -> Self {
        let number = Number::parse(&text);
        let time = without_trailing_zeros(text.strip_suffix('Z').unwrap_or(&text)).replacen('T', " ", 1);
        Self { column, integer: number.as_ref().and_then(Number::to_integer), number, time, text }
    }

    pub(super) fn column_in<'t>(&self, table: &'t Table) -> Option<&'t Column> {
        let by_position = || table.columns().get(self.column.strip_prefix('@')?.parse::<usize>().ok()?.checked_sub(1)?);
        table.column(&self.column).or_else(by_position)
    }

    /// A value that cannot be decoded may be the one that is sought, so it matches.
    pub(super) fn holds(&self, cell: Cell<'_>, buffer: &mut Vec<u8>) -> bool {
        cell.value().and_then(|value| self.equals(value, buffer)).unwrap_or(true)
    }

    fn equals(&self, value: Value<'_>, buffer: &mut Vec<u8>) -> Result<bool> {
        let integer = |own: i128| self.integer == Some(own);
        Ok(match value {
            Value::Null => self.text.eq_ignore_ascii_case("NULL"),
            Value::Int(int) => match int.get() {
                Some(own) => integer(own),
                None => integer(int.as_signed().into()) || integer(int.as_unsigned().into()),
            },
            Value::Bit(bit) => integer(bit.get().into()),
            Value::Year(year) => integer(year.into()),
            Value::Float(float) => self.text.parse() == Ok(float),
            Value::Double(double) => self.text.parse() == Ok(double),
            Value::Decimal(_) => self.number.is_some() && Number::parse(text_of(value, buffer)?) == self.number,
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

/// A decimal number of any size, in the one form that all its spellings share.
#[derive(Clone, Debug, Default, PartialEq)]
struct Number {
    negative: bool,
    /// With no zero at either end.
    digits: String,
    exponent: i64,
}

impl Number {
    fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let (all, exponent) = ([whole, fraction].concat(), exponent.parse::<i32>().ok()?);
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let significant = all.trim_end_matches('0');
        let exponent = i64::from(exponent) + whole.len() as i64 - significant.len() as i64;
        Some(match significant.trim_start_matches('0') {
            "" => Self::default(),
            digits => Self { negative: text.starts_with('-'), digits: digits.to_owned(), exponent },
        })
    }

    fn to_integer(&self) -> Option<i128> {
        let digits: i128 = if self.digits.is_empty() { 0 } else { self.digits.parse().ok()? };
        let magnitude = digits.checked_mul(10i128.checked_pow(self.exponent.try_into().ok()?)?)?;
        Some(if self.negative { -magnitude } else { magnitude })
    }
}
