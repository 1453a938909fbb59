//! Numbers as C's `printf` writes them.

use std::str::FromStr;

use crate::digits::Sink;

/// Enough for any `f64` to be read back.
const MAX_DIGITS: usize = 17;

/// `%.{digits}g`
fn general(number: f64, digits: usize) -> String {
    let scientific = format!("{number:.*e}", digits.saturating_sub(1));
    let Some((mantissa, Ok(exponent))) = scientific.split_once('e').map(|(m, e)| (m, e.parse::<isize>())) else {
        return scientific;
    };
    match digits.checked_add_signed(-1 - exponent).filter(|_| exponent >= -4) {
        Some(decimals) => without_zeros(&format!("{number:.decimals$}")).to_owned(),
        None => format!("{}e{exponent:+03}", without_zeros(mantissa)),
    }
}

/// `%.20g`
pub(super) fn put_double(number: f64, out: &mut Vec<u8>) {
    const TEN_DIGITS: u128 = 10_000_000_000;
    let Some((digits, exponent)) = twenty_digits(number.abs()) else { return put!(out, general(number, 20).as_str()) };
    put!(out, if number < 0.0 { "-" } else { "" });
    (exponent..0).for_each(|_| out.push(b'0'));
    out.put_wide((digits / TEN_DIGITS) as u64, 10);
    out.put_wide((digits % TEN_DIGITS) as u64, 10);
    out.insert(out.len() - (19 - exponent) as usize, b'.');
    while out.pop_if(|byte| *byte == b'0').is_some() {}
    out.pop_if(|byte| *byte == b'.');
}

/// The 20 leading digits and the power of ten of the first, for the everyday numbers that 128 bits can scale exactly.
fn twenty_digits(number: f64) -> Option<(u128, i32)> {
    if !(1e-3..1e15).contains(&number) {
        return None;
    }
    let (mantissa, twos) = (number.to_bits() & ((1 << 52) - 1) | 1 << 52, (number.to_bits() >> 52) as i32 - 1075);
    // Near a power of ten the logarithm can be one too high, which the last check shows.
    let exponent = number.log10().floor() as i32;
    let scaled = u128::from(mantissa) * 5u128.pow((19 - exponent).unsigned_abs());
    let digits = match exponent - 19 - twos {
        shift @ 1.. => (scaled + (1 << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift, // Ties go to the even digit.
        shift => scaled << -shift,
    };
    (10u128.pow(19)..10u128.pow(20)).contains(&digits).then_some((digits, exponent))
}

/// [`general`], with more digits if those would be read back as another number.
pub(super) fn exact<F: Copy + Into<f64> + FromStr + PartialEq>(number: F, digits: usize) -> String {
    let mut texts = (digits..MAX_DIGITS).map(|digits| general(number.into(), digits));
    texts.find(|text| text.parse().ok() == Some(number)).unwrap_or_else(|| general(number.into(), MAX_DIGITS))
}

fn without_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn the_fast_digits_are_those_of_the_standard_library(whole: i64, shift in 0..64, tens in -22..3) {
            for number in [(whole >> shift) as f64 * 10f64.powi(tens), (whole >> shift) as f64 / 2f64.powi(-tens)] {
                let mut text = Vec::new();
                put_double(number, &mut text);
                assert_eq!(String::from_utf8(text).unwrap(), general(number, 20));
            }
        }
    }
}
