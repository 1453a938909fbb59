//! Conversion to rust_decimal.

use super::convert::{from_value, integer};
use super::number_text::{fit_rust_decimal, with_text};
use super::{Decimal, Value};
use crate::error::{Error, ErrorKind, Result};

/// Keeps the declared scale where it can, and otherwise drops trailing zeros. Fails instead of rounding.
impl TryFrom<Decimal<'_>> for rust_decimal::Decimal {
    type Error = Error;

    #[inline(always)]
    fn try_from(decimal: Decimal<'_>) -> Result<Self> {
        if let Some(unscaled) = decimal.unscaled()
            && let Ok(converted) = Self::try_from_i128_with_scale(unscaled, decimal.scale().into())
        {
            return Ok(converted);
        }
        with_fewer_zeros(decimal)
    }
}

#[cold]
fn with_fewer_zeros(decimal: Decimal<'_>) -> Result<rust_decimal::Decimal> {
    with_text(decimal, |text| {
        rust_decimal::Decimal::from_str_exact(fit_rust_decimal(text)?)
            .map_err(|error| Error::new(ErrorKind::Conversion, error.to_string()))
    })
}

from_value!(rust_decimal::Decimal, |value| match value {
    Value::Decimal(decimal) => decimal.try_into(),
    // No column's integer has more than 64 bits, so each fits.
    _ => integer(value, "rust_decimal::Decimal").map(Self::from),
});
