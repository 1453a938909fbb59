//! Numbers as C's `printf` writes them.

use std::str::FromStr;

use crate::digits::Sink;
use crate::utf8::utf8;

/// Enough for any `f64` to be read back.
const MAX_DIGITS: u8 = 17;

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

/// Appends `%.{count}g`, for a `count` of 1 to 20.
#[inline]
pub(super) fn put_general(number: f64, count: u8, out: &mut Vec<u8>) {
    let Some((digits, decimals)) = leading_digits(number.abs(), count) else {
        return put!(out, general(number, count.into()).as_str());
    };
    out.put_first(*b"-", number.is_sign_negative().into());
    out.put_first(*b"0000", (decimals + 1).saturating_sub(count).into());
    // 10^10 is 2^10 × 5^10, which spares a division of 128 bits.
    let high = (digits >> 10) as u64 / 5u64.pow(10);
    out.put_wide(high, count.saturating_sub(10));
    out.put_wide((digits - u128::from(high) * 10u128.pow(10)) as u64, count.min(10));
    out.insert(out.len() - usize::from(decimals), b'.');
    while out.pop_if(|byte| *byte == b'0').is_some() {}
    out.pop_if(|byte| *byte == b'.');
}

/// The `count` leading digits and how many of them follow the point, for the everyday numbers that are printed with no
/// exponent and that 128 bits can scale exactly.
#[inline]
fn leading_digits(number: f64, count: u8) -> Option<(u128, u8)> {
    const TENS: [f64; 20] =
        [1e-4, 1e-3, 1e-2, 1e-1, 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    #[allow(clippy::indexing_slicing, reason = "evaluated at compile time")]
    const FIVES: [u64; 24] = {
        let (mut powers, mut exponent) = ([1; 24], 1);
        while exponent < powers.len() {
            powers[exponent] = powers[exponent - 1] * 5;
            exponent += 1;
        }
        powers
    };
    if number == 0.0 {
        return Some((0, count - 1));
    }
    let passed = TENS.partition_point(|&power| power <= number) as u8;
    let decimals = (count + 4).checked_sub(passed).filter(|_| (1..20).contains(&passed))?;
    let (mantissa, twos) = (number.to_bits() & ((1 << 52) - 1) | 1 << 52, (number.to_bits() >> 52) as i32 - 1075);
    let scaled = u128::from(mantissa) * u128::from(*FIVES.get(usize::from(decimals))?);
    let digits = match -twos - i32::from(decimals) {
        shift @ 1.. => (scaled + (1 << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift, // Ties go to the even digit.
        shift => scaled << -shift,
    };
    // Rounding can carry into one digit more.
    let least = u128::from(*FIVES.get(usize::from(count - 1))?) << (count - 1);
    (least..least * 10).contains(&digits).then_some((digits, decimals))
}

/// [`put_general`], with more digits if those would be read back as another number.
pub(super) fn put_exact<F: Copy + Into<f64> + FromStr + PartialEq>(number: F, count: u8, out: &mut Vec<u8>) {
    let start = out.len();
    for count in count..=MAX_DIGITS {
        out.truncate(start);
        put_general(number.into(), count, out);
        if out.get(start..).and_then(utf8).and_then(|text| text.parse().ok()) == Some(number) {
            break;
        }
    }
}

fn without_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn the_fast_digits_are_those_of_the_standard_library(whole: i64, shift in 0..64, tens in -24..3, count in 1..=20u8) {
            for number in [(whole >> shift) as f64 * 10f64.powi(tens), (whole >> shift) as f64 / 2f64.powi(-tens)] {
                assert_same(number, count);
                assert_same(number, 20);
            }
        }
    }

    #[test]
    fn so_are_those_of_zeros_and_of_numbers_beside_a_power_of_ten() {
        let powers = (-6..18).map(|exponent| format!("1e{exponent}").parse::<f64>().unwrap());
        for number in powers.flat_map(|power| [power.next_down(), power, power.next_up(), power * 0.95]).chain([0.0]) {
            (1..=20).for_each(|count| [number, -number].into_iter().for_each(|number| assert_same(number, count)));
        }
    }

    fn assert_same(number: f64, count: u8) {
        let mut text = b"10".to_vec();
        put_general(number, count, &mut text);
        assert_eq!(String::from_utf8(text).unwrap(), format!("10{}", general(number, count.into())));
    }
}
