//! Numbers as Java prints them, for the filters and formats of Java programs.

use super::float::Float;
use super::{Decimal, Shortest};
use crate::digits::Sink;

/// Appends what `Double.toString` or `Float.toString` gives from JDK 19 on: `1.0`, `0.001`, `1.0E7`.
pub(crate) fn put_java_float(number: impl Float, out: &mut Vec<u8>) {
    let Some(shortest) = Shortest::new(number) else { return out.put(*b"NaN") };
    let point = shortest.point();
    if shortest.digits == 0 || (-2..=7).contains(&point) {
        return shortest.put_text(true, out);
    }
    Shortest { exponent: 1 - i32::from(shortest.digit_count()), ..shortest }.put_text(true, out);
    out.put_first(*b"E-", if point < 1 { 2 } else { 1 });
    out.put_number((point - 1).unsigned_abs().into());
}

/// Appends what `BigDecimal.toString` gives: `1000.00`, `1.2E-7`, `0E-8`.
#[inline]
pub(crate) fn put_big_decimal(decimal: Decimal<'_>, out: &mut Vec<u8>) {
    let start = out.len();
    decimal.put_text(out);
    if decimal.scale() > 6 {
        add_exponent(start, out);
    }
}

/// Appends what `new BigDecimal(number).toString()` gives: every digit of the binary fraction.
#[cfg(any(feature = "canal", feature = "debezium", feature = "maxwell"))]
pub(crate) fn put_exact_double(number: f64, out: &mut Vec<u8>) {
    const MAX_DECIMALS: usize = 1074;
    let start = out.len();
    out.extend_from_slice(format!("{number:.MAX_DECIMALS$}").trim_end_matches('0').trim_end_matches('.').as_bytes());
    add_exponent(start, out);
}

/// Rewrites the plain number at the end of `out`, if its first digit lies beyond the sixth place.
fn add_exponent(start: usize, out: &mut Vec<u8>) {
    let start = start + usize::from(out.get(start) == Some(&b'-'));
    let Some([b'0', b'.', fraction @ .., _]) = out.get(start..) else { return };
    let zeros = fraction.iter().take_while(|&&digit| digit == b'0').count();
    if zeros >= 6 {
        out.drain(start..start + 2 + zeros);
        if out.len() > start + 1 {
            out.insert(start + 1, b'.');
        }
        out.put(*b"E-");
        out.put_number(zeros as u64 + 1);
    }
}
