//! Decimal numbers of any size, as text.

use std::cmp::Ordering;

/// Beyond any DOUBLE, and so beyond any column.
const MAX_EXPONENT: u16 = 400;

/// Any spelling of a number, with no exponent, no plus sign and no needless zero.
pub(super) fn plain(text: &str) -> Option<String> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent = exponent.parse::<i16>().ok().filter(|exponent| exponent.unsigned_abs() <= MAX_EXPONENT)?;
    if mantissa.is_empty() || mantissa == "." || !whole.bytes().chain(fraction.bytes()).all(|it| it.is_ascii_digit()) {
        return None;
    }
    let zeros = "0".repeat(exponent.unsigned_abs().into());
    let digits = [&zeros, whole, fraction, &zeros].concat();
    let (whole, fraction) =
        digits.split_at_checked((zeros.len() + whole.len()).checked_add_signed(exponent.into())?)?;
    let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
    let sign = if text.starts_with('-') && (whole, fraction) != ("", "") { "-" } else { "" };
    Some(
        [sign, if whole.is_empty() { "0" } else { whole }, if fraction.is_empty() { "" } else { "." }, fraction]
            .concat(),
    )
}

/// Compares two numbers that have no exponent.
pub(super) fn compare(one: &str, other: &str) -> Ordering {
    fn split(text: &str) -> (bool, (usize, &str, &str)) {
        let unsigned = text.trim_start_matches('-');
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
        (text.starts_with('-') && (whole, fraction) != ("", ""), (whole.len(), whole, fraction))
    }
    match (split(one), split(other)) {
        ((false, one), (false, other)) => one.cmp(&other),
        ((true, one), (true, other)) => other.cmp(&one),
        ((one, _), (other, _)) => other.cmp(&one),
    }
}

/// The number that a server takes text for: as much of its start as is one, or else 0.
pub(super) fn leading(text: &[u8]) -> f64 {
    let text = text.trim_ascii_start();
    let past = |at: usize, any_of: &[u8]| at + usize::from(text.get(at).is_some_and(|byte| any_of.contains(byte)));
    let digits = |at: usize| at + text.iter().skip(at).take_while(|byte| byte.is_ascii_digit()).count();
    let mantissa = digits(past(digits(past(0, b"+-")), b"."));
    let number = |len| str::from_utf8(text.get(..len)?).ok()?.parse().ok();
    number(digits(past(past(mantissa, b"eE"), b"+-"))).or_else(|| number(mantissa)).unwrap_or(0.0)
}
