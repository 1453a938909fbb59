//! Conversion to rust_decimal.

use super::Decimal;
use super::number_text::{fit_rust_decimal, with_text};
use crate::error::{Error, ErrorKind, Result};

/// Keeps the declared scale where it can, and otherwise drops trailing zeros. Fails instead of rounding.
impl TryFrom<Decimal<'_>> for rust_decimal::Decimal {
    type Error = Error;

    fn try_from(decimal: Decimal<'_>) -> Result<Self> {
        if let Some(unscaled) = decimal.unscaled()
            && let Ok(converted) = Self::try_from_i128_with_scale(unscaled, decimal.scale().into())
        {
            return Ok(converted);
        }
        with_text(decimal, |text| {
            Self::from_str_exact(fit_rust_decimal(text)?)
                .map_err(|error| Error::new(ErrorKind::Conversion, error.to_string()))
        })
    }
}
