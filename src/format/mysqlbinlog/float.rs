//! Numbers as C's `printf` writes them.

use std::str::FromStr;

/// Enough for any `f64` to be read back.
const MAX_DIGITS: usize = 17;

/// `%.{digits}g`
pub(super) fn general(number: f64, digits: usize) -> String {
    let scientific = format!("{number:.*e}", digits.saturating_sub(1));
    let Some((mantissa, Ok(exponent))) = scientific.split_once('e').map(|(m, e)| (m, e.parse::<isize>())) else {
        return scientific;
    };
    match digits.checked_add_signed(-1 - exponent).filter(|_| exponent >= -4) {
        Some(decimals) => without_zeros(&format!("{number:.decimals$}")).to_owned(),
        None => format!("{}e{exponent:+03}", without_zeros(mantissa)),
    }
}

/// [`general`], with more digits if those would be read back as another number.
pub(super) fn exact<F: Copy + Into<f64> + FromStr + PartialEq>(number: F, digits: usize) -> String {
    let mut texts = (digits..MAX_DIGITS).map(|digits| general(number.into(), digits));
    texts.find(|text| text.parse().ok() == Some(number)).unwrap_or_else(|| general(number.into(), MAX_DIGITS))
}

fn without_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}
