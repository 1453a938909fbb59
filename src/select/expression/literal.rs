//! A literal, and what it means to each type of column.

use std::cmp::Ordering;
use std::net::IpAddr;

use super::scalar::Scalar;
use crate::schema::DataType;
use crate::select::moment::{self, Moment};
use crate::select::number;
use crate::table::Column;
use crate::value::Label;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Number,
    String,
    /// `0x1F` or `b'101'`.
    Binary,
}

/// Each reading is made once, as the tables are not known yet.
#[derive(Clone, Debug)]
pub(in crate::select) struct Literal {
    pub(super) form: Form,
    pub(super) bytes: Vec<u8>,
    number: Option<Scalar<'static>>,
    real: Option<f64>,
    moment: Option<Moment>,
    time: Option<i64>,
    address: Option<Vec<u8>>,
}

impl Literal {
    pub(super) fn new(form: Form, bytes: Vec<u8>) -> Self {
        let text = if form == Form::Binary { "" } else { str::from_utf8(&bytes).unwrap_or_default().trim() };
        let number = match number::plain(text) {
            _ if form == Form::Binary => (bytes.len() <= 8)
                .then(|| Scalar::Integer(bytes.iter().fold(0, |number, &byte| number << 8 | i128::from(byte)))),
            None => None,
            Some(_) if text.contains(['e', 'E']) => text.parse().ok().map(Scalar::Real),
            Some(digits) => Some(digits.parse().map_or(Scalar::Decimal(digits), Scalar::Integer)),
        };
        let address = match text.parse() {
            _ if form == Form::Binary => Some(bytes.clone()),
            Ok(IpAddr::V4(address)) => Some(address.octets().into()),
            Ok(IpAddr::V6(address)) => Some(address.octets().into()),
            Err(_) => {
                Some(text.replace('-', "")).filter(|uuid| uuid.len() == 32).and_then(|uuid| from_digits(&uuid, 4))
            }
        };
        let (moment, time) = (Moment::parse(text), moment::time(text).map(|time| time.as_micros()));
        Self { form, real: number.as_ref().and_then(Scalar::real), number, moment, time, address, bytes }
    }

    pub(super) fn integer(&self) -> Option<i128> {
        if let Some(Scalar::Integer(integer)) = self.number { Some(integer) } else { None }
    }

    /// Its value when it is compared with another literal.
    pub(super) fn alone(&self) -> Scalar<'_> {
        self.number.clone().filter(|_| self.form == Form::Number).unwrap_or(Scalar::Text((*self.bytes).into(), None))
    }

    /// The order of `value` relative to this literal. `None` if the literal is no value of that type.
    #[inline]
    pub(super) fn place_of(&self, value: &Scalar<'_>) -> Option<Ordering> {
        Some(match (value, self.form) {
            (Scalar::Text(_, Some(stored)), Form::Binary) => (*stored.to_bytes().ok()?).cmp(&self.bytes),
            (Scalar::Text(text, _) | Scalar::Member(Some(text), _), Form::String | Form::Binary) => {
                (**text).cmp(&self.bytes)
            }
            (Scalar::Real(real), _) => real.partial_cmp(&self.real?)?,
            (Scalar::Time(micros), _) => micros.cmp(&self.time?),
            (Scalar::Address(own), _) => (**own).cmp(self.address.as_ref().filter(|it| it.len() == own.len())?),
            (Scalar::DateTime(local) | Scalar::Timestamp(_, local), _) => match (value, self.moment?) {
                (_, Moment::Local(other)) => local.cmp(&other),
                (Scalar::Timestamp(micros, _), Moment::Instant(other)) => micros.cmp(&other),
                (_, Moment::Instant(_)) => return None,
            },
            _ => value.compare(self.number.as_ref()?)?,
        })
    }

    /// Why a comparison with the column is never true, or may miss rows.
    pub(super) fn misfit(&self, column: &Column, is_equality: bool) -> Option<String> {
        let text = match self.form {
            Form::Binary => self.bytes.iter().fold("0x".to_owned(), |hex, byte| hex + &format!("{byte:02X}")),
            _ => String::from_utf8_lossy(&self.bytes).into_owned(),
        };
        if self.place_of(&Scalar::sample(column)?).is_none() {
            return Some(format!("{} cannot be compared with {text:?}, so that is never true", type_in_words(column)));
        }
        let is_float = column.logged_type() == Some(DataType::Float);
        if is_float && is_equality && self.real.is_some_and(|real| f64::from(real as f32) != real) {
            return Some(format!("as in a server, no FLOAT is exactly {text}; use BETWEEN or --where"));
        }
        let is_order_of_labels = !is_equality && column.labels().is_some();
        doubt_about_text(column, &text).filter(|_| self.form == Form::String && !is_order_of_labels)
    }
}

/// Why equal text may not be found in a column that takes text.
pub(in crate::select) fn doubt_about_text(column: &Column, text: &str) -> Option<String> {
    let Some(labels) = column.labels() else {
        let is_string = matches!(Scalar::sample(column)?, Scalar::Text(..)) && column.data_type().is_none();
        let doubt = "the column's character set is not known, so only text in UTF-8 is found; supply a schema";
        return (is_string && !text.is_ascii()).then(|| doubt.to_owned());
    };
    let labels: Vec<_> = labels.iter().map(Label::as_str).collect::<Option<_>>()?;
    let is_set = column.logged_type() == Some(DataType::Set);
    let mut members = text.split(|character| is_set && character == ',');
    // One pass over the labels, since a SET's text has them in their order.
    let mut rest = labels.iter();
    (!text.is_empty() && !members.all(|member| rest.any(|label| *label == member))).then(|| {
        let more = if labels.len() > 12 { " and more" } else { "" };
        format!("no value is {text:?}, as the labels are {:?}{more}", labels.get(..12).unwrap_or(&labels))
    })
}

pub(in crate::select) fn type_in_words(column: &Column) -> String {
    use DataType as T;
    match column.data_type() {
        Some(T::TinyInt | T::SmallInt | T::MediumInt | T::Int | T::BigInt) => "an integer".to_owned(),
        Some(T::Enum | T::Set) if column.labels().is_none() => "an ENUM or SET whose labels are not known".to_owned(),
        Some(T::Date | T::DateTime) if column.scale().is_some() => "a DATETIME, which has no time zone,".to_owned(),
        Some(other) => format!("a value of type {}", other.name().to_uppercase()),
        None => "a string".to_owned(),
    }
}

/// Each digit gives `bits` bits, and the first byte is padded with zeros.
pub(super) fn from_digits(digits: &str, bits: usize) -> Option<Vec<u8>> {
    let byte = |digits: &[u8]| {
        digits.iter().try_fold(0, |byte, &digit| Some(byte << bits | char::from(digit).to_digit(1 << bits)? as u8))
    };
    digits.as_bytes().rchunks(8 / bits).rev().map(byte).collect()
}
