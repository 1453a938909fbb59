//! Checks on a number's text, for types whose own parsers round without saying so.

use std::any::type_name;
use std::fmt::Display;
use std::io::{Cursor, Write};
use std::str::FromStr;

use crate::error::{Error, ErrorKind, Result};

/// rust_decimal holds every number of this many digits, and this many places.
#[cfg(any(feature = "rust_decimal", feature = "serde"))]
pub(super) const RUST_DECIMAL_DIGITS: u8 = 28;

/// Calls `read` with the text of a number, without allocating.
pub(crate) fn with_text<T>(value: impl Display, read: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let mut buffer = Cursor::new([0; 96]);
    let written = write!(buffer, "{value}").ok().and_then(|()| buffer.get_ref().get(..buffer.position() as usize));
    let text = written.and_then(|bytes| str::from_utf8(bytes).ok());
    read(text.ok_or_else(|| Error::new(ErrorKind::Conversion, "the number has too many digits"))?)
}

/// The number without the zeros that end its fraction.
fn trimmed(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

/// Reads a DECIMAL as another type of number, if that prints the same digits.
pub(super) fn same_digits<T: FromStr + Display>(number: impl Display) -> Result<T> {
    with_text(number, |text| match trimmed(text).parse() {
        Ok(converted) if with_text(&converted, |back| Ok(back == trimmed(text)))? => Ok(converted),
        _ => Err(inexact::<T>()),
    })
}

/// Reads an integer as a float that holds it exactly. Printing 0 places gives every digit, and not the shortest form.
pub(super) fn same_integer<T: FromStr + Display>(number: impl Display) -> Result<T> {
    with_text(number, |text| match text.parse() {
        Ok(converted) if with_text(format_args!("{converted:.0}"), |back| Ok(back == text))? => Ok(converted),
        _ => Err(inexact::<T>()),
    })
}

fn inexact<T>() -> Error {
    Error::new(ErrorKind::Conversion, format!("the value does not fit {} exactly", type_name::<T>()))
}

/// Drops as few of the fraction's trailing zeros as make the number fit rust_decimal's 96 bits and 28 places.
#[cfg(any(feature = "rust_decimal", feature = "serde"))]
pub(super) fn fit_rust_decimal(mut text: &str) -> Result<&str> {
    loop {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let unscaled = whole.chars().chain(fraction.chars()).try_fold(0u128, |sum, digit| {
            Some(sum * 10 + u128::from(digit.to_digit(10)?)).filter(|&sum| sum < 1 << 96)
        });
        if unscaled.is_some() && fraction.len() <= RUST_DECIMAL_DIGITS.into() {
            return Ok(text.strip_suffix('.').unwrap_or(text));
        }
        // Zeros past the 28th place go at once, so that a long text is not scanned once for each.
        let excess = fraction.len().saturating_sub(RUST_DECIMAL_DIGITS.into()).max(1);
        text = match fraction.bytes().rev().take_while(|&digit| digit == b'0').count() >= excess {
            true => text.get(..text.len() - excess).unwrap_or_default(),
            false => {
                let message = "the value is not a number that fits `rust_decimal::Decimal` without rounding";
                return Err(Error::new(ErrorKind::Conversion, message));
            }
        };
    }
}
