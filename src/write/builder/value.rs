//! Ordinary values, into a row image.

use std::borrow::Cow;

use super::column::Column;
use super::{invalid, temporal};
use crate::error::Result;
use crate::schema::DataType;
use crate::table::{Codec, Extent};
use crate::value::{Charset, json_from_text};

/// A value for a [`LogBuilder`](super::LogBuilder): a number, a `bool`, text, bytes, or an `Option` of one for NULL.
///
/// The column's type says how it is read, so `7` and `"7"` are the same.
///
/// | Column | Takes |
/// |---|---|
/// | Integers, BIT, YEAR, FLOAT, DOUBLE, DECIMAL | `7`, `1.5`, `"-24.90"` |
/// | DATE, TIME, DATETIME, TIMESTAMP | `"2026-03-14"`, `"-01:30:00.5"`, `"2026-03-14 09:30:00"`; a TIMESTAMP in UTC |
/// | Text | Any text that the column's character set has |
/// | Binary, GEOMETRY | The bytes as they are stored: for GEOMETRY, a 4-byte SRID and then WKB |
/// | ENUM, SET | `"paid"`, `"red,green"` |
/// | JSON | Its text |
pub trait ToValue {
    /// The value's text in UTF-8, or its bytes. `None` is NULL.
    fn to_value(&self) -> Option<Cow<'_, [u8]>>;
}

macro_rules! to_value {
    ($($type:ty),* => |$own:ident| $bytes:expr) => {$(
        impl ToValue for $type {
            fn to_value(&self) -> Option<Cow<'_, [u8]>> {
                let $own = self;
                Some($bytes.into())
            }
        }
    )*};
}

to_value!(i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64 => |number| number.to_string().into_bytes());
to_value!(bool => |flag| vec![b'0' + u8::from(*flag)]);
to_value!(str, String => |text| text.as_bytes());
to_value!([u8], Vec<u8> => |bytes| AsRef::<[u8]>::as_ref(bytes));

impl<const N: usize> ToValue for [u8; N] {
    fn to_value(&self) -> Option<Cow<'_, [u8]>> {
        Some(self.as_slice().into())
    }
}

impl<T: ToValue + ?Sized> ToValue for &T {
    fn to_value(&self) -> Option<Cow<'_, [u8]>> {
        T::to_value(self)
    }
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(&self) -> Option<Cow<'_, [u8]>> {
        self.as_ref()?.to_value()
    }
}

impl Column<'_> {
    pub(super) fn put(&self, value: Option<&[u8]>, out: &mut Vec<u8>) -> Result<()> {
        let Some(value) = value else {
            return if self.definition.nullable { Ok(()) } else { Err(invalid("the column cannot be NULL")) };
        };
        let misfit = || invalid(format!("the value does not fit {}", self.definition.declared_type));
        let bytes = self.encode(value).ok_or_else(misfit)?;
        if let Extent::Prefixed(width) = self.codec.extent() {
            out.extend(little_endian(bytes.len() as u64, width).ok_or_else(misfit)?);
        }
        out.extend(bytes);
        Ok(())
    }

    /// The stored bytes, without their length.
    fn encode(&self, value: &[u8]) -> Option<Vec<u8>> {
        let (text, definition) = (str::from_utf8(value).ok(), self.definition);
        let size = if let Extent::Fixed(size) = self.codec.extent() { size } else { 0 };
        let label = |text: &str| definition.labels.iter().position(|label| label == text);
        let is_real = |number: f64| number.is_finite() && (number >= 0.0 || !definition.unsigned);
        match self.codec {
            codec if codec.is_int() && definition.unsigned => little_endian(text?.parse().ok()?, size),
            codec if codec.is_int() => {
                let (number, spare) = (text?.parse::<i64>().ok()?, 64 - 8 * size);
                little_endian((number << spare) as u64 >> spare, size).filter(|_| number << spare >> spare == number)
            }
            Codec::Float => Some(text?.parse().ok().filter(|&n: &f32| is_real(n.into()))?.to_le_bytes().into()),
            Codec::Double => Some(text?.parse().ok().filter(|&n: &f64| is_real(n))?.to_le_bytes().into()),
            Codec::Decimal(_) if definition.unsigned && text?.starts_with('-') => None,
            Codec::Decimal(_) => decimal(text?, definition.length? as usize, definition.scale.unwrap_or(0).into()),
            Codec::Bit { bits } => {
                big_endian(text?.parse().ok().filter(|number: &u64| number.unbounded_shr(bits.into()) == 0)?, size)
            }
            Codec::Year => match text?.parse::<u64>().ok()? {
                0 => Some(vec![0]),
                year => little_endian(year.checked_sub(1900).filter(|&year| year > 0)?, 1),
            },
            Codec::Date => temporal::date(text?),
            Codec::Time { precision } => temporal::time(text?, precision),
            Codec::DateTime { precision } => temporal::datetime(text?, precision),
            Codec::Timestamp { precision } => temporal::timestamp(text?, precision),
            Codec::Enum(_) => little_endian(label(text?)? as u64 + 1, size),
            Codec::Set(_) if value.is_empty() => little_endian(0, size),
            Codec::Set(_) => {
                little_endian(text?.split(',').try_fold(0, |set, one| Some(set | 1 << label(one)?))?, size)
            }
            Codec::Json { .. } => json_from_text(text?),
            Codec::Geometry { .. } => (value.len() >= 4 + 5).then(|| value.into()),
            Codec::Str { .. } => self.string(value),
            _ => None,
        }
    }

    fn string(&self, value: &[u8]) -> Option<Vec<u8>> {
        let (mut bytes, length, pad) = match self.charset {
            Charset::BINARY => (value.to_vec(), value.len(), 0),
            _ => str::from_utf8(value)
                .ok()
                .and_then(|text| Some((self.encode_text(text)?, text.chars().count(), b' ')))?,
        };
        let is_fixed = matches!(self.definition.data_type, DataType::Char | DataType::Binary);
        let has_length = is_fixed || matches!(self.definition.data_type, DataType::VarChar | DataType::VarBinary);
        // A server logs these without their padding.
        while is_fixed && bytes.pop_if(|last| *last == pad).is_some() {}
        (!has_length || length <= self.definition.length? as usize).then_some(bytes)
    }

    pub(super) fn encode_text(&self, text: &str) -> Option<Vec<u8>> {
        if self.charset != Charset::LATIN1 {
            return self.charset.decode(text.as_bytes()).is_ok().then(|| text.into());
        }
        let is_byte_of = |wanted: char, byte: u8| self.charset.decode(&[byte]).is_ok_and(|own| own.starts_with(wanted));
        let byte_of = |wanted| [wanted as u8].into_iter().chain(0x80..0xa0).find(|&byte| is_byte_of(wanted, byte));
        text.chars().map(byte_of).collect()
    }
}

/// `None` if the number needs more bytes.
pub(super) fn little_endian(number: u64, size: u8) -> Option<Vec<u8>> {
    let fits = number.unbounded_shr(8 * u32::from(size)) == 0;
    fits.then(|| number.to_le_bytes().into_iter().take(size.into()).collect())
}

pub(super) fn big_endian(number: u64, size: u8) -> Option<Vec<u8>> {
    Some(little_endian(number, size)?.into_iter().rev().collect())
}

/// Groups of nine digits, outwards from the point. All is inverted if it is negative, and then the top bit.
fn decimal(text: &str, precision: usize, scale: usize) -> Option<Vec<u8>> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    if whole.is_empty() || !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let (whole, fraction, width) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'), precision - scale);
    let is_negative = text.starts_with('-') && whole.len() + fraction.len() > 0;
    let (whole, fraction) = (format!("{whole:0>width$}"), format!("{fraction:0<scale$}"));
    if whole.len() + fraction.len() > precision {
        return None;
    }
    let mut bytes = Vec::new();
    for group in whole.as_bytes().rchunks(9).rev().chain(fraction.as_bytes().chunks(9)) {
        let number = group.iter().fold(0, |number, digit| number * 10 + u64::from(digit - b'0'));
        bytes.extend(big_endian(number, group.len().div_ceil(2).min(4) as u8)?);
    }
    bytes.iter_mut().filter(|_| is_negative).for_each(|byte| *byte = !*byte);
    *bytes.first_mut()? ^= 0x80;
    Some(bytes)
}
