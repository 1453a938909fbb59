//! FLOAT and DOUBLE as text: the shortest digits that read back the same.

use crate::digits::Sink;

/// A finite number as `digits × 10^exponent`. `digits` has no trailing zero, and zero is `0 × 10^0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shortest {
    pub(crate) negative: bool,
    pub(crate) digits: u64,
    pub(crate) exponent: i32,
}

impl Shortest {
    /// The digits at the type's own width, or `None` for NaN and the infinities.
    #[cfg(any(feature = "regex", feature = "sql"))]
    pub(crate) fn new(number: impl Float) -> Option<Self> {
        number.into().is_finite().then(|| shortest(number))
    }

    /// The number of digits, 1 to 17.
    #[inline]
    pub(crate) fn digit_count(self) -> u8 {
        self.digits.checked_ilog10().unwrap_or(0) as u8 + 1
    }

    /// How many digits stand before the point: 3 for 123.4, and -2 for 0.001.
    #[inline]
    pub(crate) fn point(self) -> i32 {
        i32::from(self.digit_count()) + self.exponent
    }

    /// Reads what zmij or `{:e}` wrote.
    fn from_text(text: &[u8]) -> Self {
        let number = |text: &[u8]| {
            text.iter().filter(|byte| byte.is_ascii_digit()).fold(0, |sum, byte| sum * 10 + u64::from(byte - b'0'))
        };
        let mut parts = text.split(|&byte| byte == b'e');
        let (mantissa, power) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let decimals = mantissa.iter().rev().position(|&byte| byte == b'.').unwrap_or(0) as i32;
        let power = if power.starts_with(b"-") { -(number(power) as i32) } else { number(power) as i32 };
        let mut digits = number(mantissa);
        let mut exponent = if digits == 0 { 0 } else { power - decimals };
        while digits != 0 && digits.is_multiple_of(10) {
            digits /= 10;
            exponent += 1;
        }
        Self { negative: text.starts_with(b"-"), digits, exponent }
    }

    /// Appends the digits, with a point before the last `decimals` of them.
    fn put_digits(self, decimals: u8, out: &mut Vec<u8>) {
        let unit = 10u64.pow(decimals.into());
        out.put_number(self.digits / unit);
        if decimals > 0 {
            out.push(b'.');
            out.put_wide(self.digits % unit, decimals);
        }
    }

    pub(crate) fn put_text(self, point_zero: bool, out: &mut Vec<u8>) {
        const ZEROS: [u8; 16] = [b'0'; 16];
        if self.negative {
            out.push(b'-');
        }
        let point = self.point();
        if point < -14 || (point > 15 && self.exponent >= 0) {
            self.put_digits(self.digit_count() - 1, out);
            out.put_first(*b"e-", if point < 0 { 2 } else { 1 });
            out.put_number((point - 1).unsigned_abs().into());
        } else if point <= 0 {
            out.put(*b"0.");
            out.put_first(ZEROS, point.unsigned_abs() as usize);
            out.put_number(self.digits);
        } else if self.exponent < 0 {
            self.put_digits(self.exponent.unsigned_abs() as u8, out);
        } else {
            out.put_number(self.digits);
            out.put_first(ZEROS, self.exponent as usize);
            out.put_first(*b".0", if point_zero { 2 } else { 0 });
        }
    }
}

#[cfg(feature = "json")]
#[inline]
fn shortest(number: impl Float) -> Shortest {
    Shortest::from_text(zmij::Buffer::new().format_finite(number).as_bytes())
}

#[cfg(not(feature = "json"))]
use shortest_by_std as shortest;

#[cfg(any(test, not(feature = "json")))]
fn shortest_by_std<F: std::fmt::LowerExp + std::str::FromStr + PartialEq>(number: F) -> Shortest {
    fn print<'a>(buffer: &'a mut [u8; 32], text: std::fmt::Arguments<'_>) -> &'a [u8] {
        let mut free = buffer.as_mut_slice();
        let unused = std::io::Write::write_fmt(&mut free, text).map_or(0, |()| free.len());
        buffer.get(..buffer.len() - unused).unwrap_or_default()
    }
    let mut buffer = [0; 32];
    let shortest = Shortest::from_text(print(&mut buffer, format_args!("{number:e}")));
    if shortest.digits.is_multiple_of(2) {
        return shortest;
    }
    // Between two candidates that are equally near, std takes the greater, but the server and zmij take the even one.
    // So does std when it is given a precision.
    let decimals = usize::from(shortest.digit_count() - 1);
    let nearest = print(&mut buffer, format_args!("{number:.decimals$e}"));
    let reads_back = str::from_utf8(nearest).is_ok_and(|text| text.parse::<F>().is_ok_and(|read| read == number));
    if reads_back { Shortest::from_text(nearest) } else { shortest }
}

#[cfg(feature = "json")]
pub(crate) trait Float: zmij::Float + Copy + Into<f64> {}
#[cfg(not(feature = "json"))]
pub(crate) trait Float: std::fmt::LowerExp + std::str::FromStr + PartialEq + Copy + Into<f64> {}
impl Float for f32 {}
impl Float for f64 {}

/// Appends MySQL's layout. With `point_zero`, a whole number ends in `.0`, as it does inside JSON.
#[inline]
pub(super) fn put_real(number: impl Float, point_zero: bool, out: &mut Vec<u8>) {
    let double: f64 = number.into();
    if !double.is_finite() {
        return put_non_finite(double, out);
    }
    // Here zmij's own layout is the one wanted, at either width.
    #[cfg(feature = "json")]
    if (1e-4..1e12).contains(&double.abs()) {
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format_finite(number).as_bytes();
        return out.extend_from_slice(text.strip_suffix(b".0").filter(|_| !point_zero).unwrap_or(text));
    }
    shortest(number).put_text(point_zero, out);
}

/// Appends a DOUBLE as `SELECT` prints it.
pub(crate) fn put_double(number: f64, out: &mut Vec<u8>) {
    put_real(number, false, out);
}

/// Appends a FLOAT in the layout of a DOUBLE. `SELECT` would round it to six digits, which loses some values.
pub(crate) fn put_float(number: f32, out: &mut Vec<u8>) {
    put_real(number, false, out);
}

/// No server stores these in a column, so the spelling is Rust's.
#[cold]
fn put_non_finite(number: f64, out: &mut Vec<u8>) {
    out.extend_from_slice(match number {
        f64::INFINITY => b"inf".as_slice(),
        f64::NEG_INFINITY => b"-inf",
        _ => b"NaN",
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text<F>(put: fn(F, &mut Vec<u8>), number: F) -> String {
        let mut out = Vec::new();
        put(number, &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn doubles_print_as_on_mysql_84() {
        let selected = "0 -0 100000000000000 1e15 1.5e15 1.234567890123456e15 1234567890123456.5 \
            1.2345678901234568e17 0.0000001 0.000000000000001 1e-16 -0.0000000000000012345678901234568";
        for selected in selected.split(' ') {
            assert_eq!(text(put_double, selected.parse().unwrap()), selected);
        }
    }

    #[test]
    fn a_float_has_the_digits_of_its_own_width() {
        assert_eq!(text(put_float, 0.1), "0.1");
        assert_eq!(text(put_float, 16_777_216.0), "16777216");
        assert_eq!(text(put_float, f32::MAX), "3.4028235e38");
    }

    #[test]
    fn non_finite_numbers_print_as_in_rust() {
        for number in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            assert_eq!(text(put_float, number), number.to_string());
            assert_eq!(text(put_double, number.into()), number.to_string());
        }
    }

    #[cfg(feature = "json")]
    #[test]
    fn std_and_zmij_give_the_same_digits_and_text() {
        let scattered = (0..100_000u64).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        // Clearing the low bits makes ties and powers of two.
        for bits in scattered.flat_map(|bits| [bits, bits >> 40 << 40, bits >> 52 << 52]) {
            let (double, float) = (f64::from_bits(bits), f32::from_bits((bits >> 32) as u32));
            assert_eq!(Shortest::new(double), double.is_finite().then(|| shortest_by_std(double)));
            assert_eq!(Shortest::new(float), float.is_finite().then(|| shortest_by_std(float)));
            if double.is_finite() && float.is_finite() {
                let by_std = |shortest| text(|shortest: Shortest, out| shortest.put_text(false, out), shortest);
                assert_eq!(text(put_double, double), by_std(shortest_by_std(double)));
                assert_eq!(text(put_float, float), by_std(shortest_by_std(float)));
            }
        }
    }
}
