//! Writing decimal digits without going through `fmt`.

use std::fmt;

use crate::utf8::utf8;

pub(crate) const POWERS_OF_TEN: [u32; 10] =
    [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000];

/// `10^exponent`, for an exponent of at most 9.
#[inline(always)]
pub(crate) fn power_of_ten(exponent: u8) -> u32 {
    POWERS_OF_TEN.get(usize::from(exponent)).copied().unwrap_or(1)
}

/// The two digits of a number below 100.
#[inline(always)]
pub(crate) fn pair(number: u8) -> [u8; 2] {
    /// An entry for every `u8` leaves no bound to check.
    #[allow(clippy::indexing_slicing, reason = "evaluated at compile time")]
    const PAIRS: [[u8; 2]; 256] = {
        let mut pairs = [[0; 2]; 256];
        let mut number = 0;
        while number < pairs.len() {
            pairs[number] = [b'0' + number as u8 / 10, b'0' + number as u8 % 10];
            number += 1;
        }
        pairs
    };
    PAIRS.get(usize::from(number)).copied().unwrap_or_default()
}

/// The two hexadecimal digits of a byte. `ten` is `b'a'` or `b'A'`.
#[inline(always)]
pub(crate) fn hex_pair(byte: u8, ten: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|nibble| if nibble < 10 { b'0' + nibble } else { ten - 10 + nibble })
}

/// In lower case, worked out side by side in one word.
#[inline(always)]
pub(crate) fn eight_hex_digits(number: u32) -> [u8; 8] {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let halves = (u64::from(number) << 16 | u64::from(number)) & 0x0000_ffff_0000_ffff;
    let bytes = (halves << 8 | halves) & 0x00ff_00ff_00ff_00ff;
    let nibbles = (bytes << 4 | bytes) & (ONES * 15);
    let is_letter = (nibbles + ONES * 6) >> 4 & ONES;
    (nibbles + ONES * u64::from(b'0') + is_letter * u64::from(b'a' - b'0' - 10)).to_be_bytes()
}

/// The eight digits of a number below 10^8, worked out side by side in one word.
#[inline(always)]
fn eight_digits(number: u32) -> u64 {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    (tens | (twos - tens * 10) << 8) | 0x3030_3030_3030_3030
}

/// Somewhere to put ASCII text: the caller's buffer, or a small one on the stack for `Display`.
pub(crate) trait Sink {
    /// Appends the first `len` of `bytes`. The fixed size lets the copy be a single move.
    fn put_first<const N: usize>(&mut self, bytes: [u8; N], len: usize);

    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.put_first(bytes, N);
    }

    /// Appends the last `width` digits of a number below 10^8, where `width` is at most 8.
    #[inline(always)]
    fn put_padded(&mut self, number: u32, width: u8) {
        let digits = eight_digits(number).unbounded_shr(64u32.wrapping_sub(u32::from(width) * 8));
        self.put_first(digits.to_le_bytes(), width.into());
    }

    /// Appends the last `width` digits of any number.
    #[inline]
    fn put_wide(&mut self, number: u64, width: u8) {
        const EIGHT: u64 = 100_000_000;
        if width > 16 {
            self.put_padded((number / EIGHT / EIGHT) as u32, (width - 16).min(8));
        }
        if width > 8 {
            self.put_padded((number / EIGHT % EIGHT) as u32, (width - 8).min(8));
        }
        self.put_padded((number % EIGHT) as u32, width.min(8));
    }

    /// Appends a number with no leading zeros.
    #[inline(always)]
    fn put_number(&mut self, number: u64) {
        if number < 100_000_000 {
            let digits = eight_digits(number as u32);
            let zeros = ((digits ^ 0x3030_3030_3030_3030).trailing_zeros() / 8).min(7);
            self.put_first((digits >> (zeros * 8)).to_le_bytes(), 8 - zeros as usize);
        } else {
            self.put_wide(number, number.ilog10() as u8 + 1);
        }
    }
}

impl Sink for Vec<u8> {
    #[inline(always)]
    fn put_first<const N: usize>(&mut self, bytes: [u8; N], len: usize) {
        let end = self.len() + len;
        self.extend_from_slice(&bytes);
        self.truncate(end);
    }
}

/// Holds the longest text of a fixed-size value, a DECIMAL of 81 digits, and the whole of the last array put.
#[repr(C, align(16))]
pub(crate) struct StackText {
    bytes: [u8; 96],
    len: usize,
}

impl StackText {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { bytes: [0; 96], len: 0 }
    }

    #[inline(always)]
    pub(crate) fn as_str(&self) -> &str {
        self.bytes.get(..self.len).and_then(utf8).unwrap_or_default()
    }
}

impl Sink for StackText {
    #[inline(always)]
    fn put_first<const N: usize>(&mut self, bytes: [u8; N], len: usize) {
        if let Some(slot) = self.bytes.get_mut(self.len..).and_then(<[u8]>::first_chunk_mut) {
            *slot = bytes;
            self.len += len;
        }
    }
}

/// Displays what `write` puts, honouring width and alignment.
pub(crate) fn display(f: &mut fmt::Formatter<'_>, write: impl FnOnce(&mut StackText)) -> fmt::Result {
    let mut text = StackText::new();
    write(&mut text);
    f.pad(text.as_str())
}

/// Gives a type that has `fn put_text(self, &mut impl Sink)` its `Display`, and the same as `Debug`.
macro_rules! display_as_text {
    ($($type:ty),*) => {$(
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                $crate::digits::display(f, |text| self.put_text(text))
            }
        }

        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    )*};
}
pub(crate) use display_as_text;

#[cfg(test)]
mod tests {
    use super::Sink;

    #[test]
    fn digits_equal_those_of_std() {
        let near_powers = (0..20).flat_map(|exponent| [10u64.pow(exponent) - 1, 10u64.pow(exponent)]);
        for number in (0..100_000_000).step_by(997).chain(near_powers).chain([u64::MAX]) {
            let mut text = Vec::new();
            text.put_number(number);
            text.put_wide(number, 20);
            assert_eq!(text, format!("{number}{number:020}").into_bytes());
        }
    }
}
