//! DECIMAL.
//!
//! Digits are stored big-endian, nine to a 4-byte group, with a shorter group at each end. The top bit of the
//! first byte is set for a positive number, and a negative number has every bit inverted.

use std::num::NonZeroU32;

use super::bit_field::BitField;
use crate::digits::{Sink, StackText, display_as_text, power_of_ten};
use crate::error::Fault;
use crate::wire::{Parsed, be_uint, fail, take};

/// The most digits that always fit a `u64`.
const WORD_DIGITS: u8 = 19;
/// Columns stop at 65 digits, but a decimal inside JSON can fill the server's nine groups.
const MAX_DIGITS: u8 = 81;

/// The layout of a DECIMAL(precision, scale), worked out once per column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DecimalLayout {
    precision: u8,
    scale: u8,
    size: u8,
    /// Money and the like: at most two groups before the point and one after it, all in one word.
    word: Option<WordLayout>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct WordLayout {
    /// The bits of a word that are not the value's, with its sign.
    spare_bits: u8,
    fraction_bits: u8,
    /// `10^scale`, and `10^(precision - scale)`.
    unit: NonZeroU32,
    whole_limit: u64,
}

/// The bytes that `digits` digits take on one side of the point.
#[inline(always)]
fn stored_size(digits: u8) -> u8 {
    digits / 9 * 4 + (digits % 9).div_ceil(2)
}

/// The number of digits in each stored group, in order.
fn group_digits(precision: u8, scale: u8) -> impl Iterator<Item = u8> {
    let whole = precision - scale;
    let full_groups = std::iter::repeat_n(9, usize::from(whole / 9 + scale / 9));
    std::iter::once(whole % 9).chain(full_groups).chain([scale % 9]).filter(|&digits| digits > 0)
}

/// Each group's value and number of digits.
fn groups(mut packed: &[u8], precision: u8, scale: u8) -> impl Iterator<Item = (u64, u8)> {
    let negative = packed.first().is_some_and(|first| first & 0x80 == 0);
    let mut sign_bit = 0x80u64;
    group_digits(precision, scale).map_while(move |digits| {
        let size = stored_size(digits);
        let (rest, stored) = be_uint(size)(packed).ok()?;
        packed = rest;
        let inverted = if negative { (1 << (size * 8)) - 1 } else { 0 };
        Some((stored ^ inverted ^ std::mem::take(&mut sign_bit) << ((size - 1) * 8), digits))
    })
}

impl DecimalLayout {
    pub(crate) fn new(precision: u8, scale: u8) -> Option<Self> {
        let whole = precision.checked_sub(scale).filter(|_| (1..=MAX_DIGITS).contains(&precision))?;
        let size = stored_size(whole) + stored_size(scale);
        let word = NonZeroU32::new(power_of_ten(scale)).filter(|_| size <= 8 && scale <= 9).map(|unit| WordLayout {
            spare_bits: 65 - size * 8,
            fraction_bits: stored_size(scale) * 8,
            unit,
            whole_limit: word_limit(whole),
        });
        Some(Self { precision, scale, size, word })
    }

    pub(crate) fn size(self) -> u8 {
        self.size
    }

    #[inline(always)]
    pub(crate) fn parse<'a>(&self, input: &'a [u8]) -> Parsed<'a, Decimal<'a>> {
        let Self { precision, scale, size, .. } = *self;
        let (rest, packed) = take(size.into())(input)?;
        let (negative, digits) = match (&self.word, input.first_chunk()) {
            (Some(layout), Some(word)) => layout.read(u64::from_be_bytes(*word)),
            _ => {
                let keep =
                    |magnitude| if precision <= WORD_DIGITS { Digits::Word(magnitude) } else { Digits::Groups(packed) };
                (packed.first().is_some_and(|first| first & 0x80 == 0), self.magnitude_by_groups(packed).map(keep))
            }
        };
        let form = Decimal::PRECISION.pack(precision) | Decimal::SCALE.pack(scale) | Decimal::NEGATIVE.pack(negative);
        match digits {
            Some(digits) => Ok((rest, Decimal { digits, form })),
            None => fail(Fault::Decimal),
        }
    }

    /// Checks every group. Above `WORD_DIGITS` the sum wraps, and is not used.
    #[inline(never)]
    fn magnitude_by_groups(&self, packed: &[u8]) -> Option<u64> {
        groups(packed, self.precision, self.scale).try_fold(0u64, |sum, (group, digits)| {
            let unit = u64::from(power_of_ten(digits));
            (group < unit).then(|| sum.wrapping_mul(unit).wrapping_add(group))
        })
    }
}

impl WordLayout {
    /// Whether the value that starts `word` is negative, and its digits if they are valid.
    #[inline(always)]
    fn read(&self, word: u64) -> (bool, Option<Digits<'static>>) {
        let negative = word >> 63 == 0;
        let bits = (if negative { !word } else { word }) << 1 >> self.spare_bits;
        let groups = bits >> self.fraction_bits;
        let (fraction, unit) = (bits ^ groups << self.fraction_bits, u64::from(self.unit.get()));
        let (high, low) = (groups >> 32, groups & 0xffff_ffff);
        let whole = high * 1_000_000_000 + low;
        let is_valid = low < 1_000_000_000 && whole < self.whole_limit && fraction < unit;
        (negative, is_valid.then(|| Digits::Word(whole * unit + fraction)))
    }
}

/// `10^digits`, for at most `WORD_DIGITS` digits.
#[inline(always)]
fn word_limit(digits: u8) -> u64 {
    #[allow(clippy::indexing_slicing, reason = "evaluated at compile time")]
    const POWERS: [u64; 20] = {
        let mut powers = [1; 20];
        let mut exponent = 1;
        while exponent < powers.len() {
            powers[exponent] = powers[exponent - 1] * 10;
            exponent += 1;
        }
        powers
    };
    POWERS.get(usize::from(digits)).copied().unwrap_or(u64::MAX)
}

/// A DECIMAL of up to 65 digits. It displays with its declared scale: `12.50`.
///
/// Decimals compare as numbers, so `1.5` equals `1.50`.
#[derive(Clone, Copy)]
pub struct Decimal<'a> {
    digits: Digits<'a>,
    form: u64,
}

#[derive(Clone, Copy)]
enum Digits<'a> {
    /// The magnitude without its point, for a precision of at most `WORD_DIGITS`.
    Word(u64),
    /// As stored.
    Groups(&'a [u8]),
}

impl Decimal<'_> {
    const PRECISION: BitField = BitField::first(8);
    const SCALE: BitField = Self::PRECISION.then(8);
    const NEGATIVE: BitField = Self::SCALE.then(1);

    #[inline(always)]
    fn is_negative(self) -> bool {
        Self::NEGATIVE.get(self.form) == 1
    }

    /// The declared number of digits.
    #[inline]
    pub fn precision(self) -> u8 {
        Self::PRECISION.get(self.form) as u8
    }

    /// The declared number of digits after the point.
    #[inline]
    pub fn scale(self) -> u8 {
        Self::SCALE.get(self.form) as u8
    }

    /// The number without its point, so 1250 for `12.50`, or `None` if that does not fit an `i128`.
    #[inline]
    pub fn unscaled(self) -> Option<i128> {
        let magnitude = match self.digits {
            Digits::Word(magnitude) => magnitude.into(),
            Digits::Groups(packed) => groups(packed, self.precision(), self.scale())
                .try_fold(0i128, |sum, (group, digits)| {
                    sum.checked_mul(power_of_ten(digits).into())?.checked_add(group.into())
                })?,
        };
        Some(if self.is_negative() { -magnitude } else { magnitude })
    }

    /// Groups of nine digits before and after the point, each with the number's sign, so that they sort as it does.
    pub(super) fn aligned_groups(self) -> [[i32; 9]; 2] {
        let mut text = StackText::new();
        self.put_text(&mut text);
        let (sign, whole, fraction) = split(text.as_str());
        let group = |digits: &[u8]| sign * digits.iter().fold(0, |sum, digit| sum * 10 + i32::from(digit - b'0'));
        let [mut before, mut after] = [[0; 9]; 2];
        for (slot, digits) in before.iter_mut().rev().zip(whole.as_bytes().rchunks(9)) {
            *slot = group(digits);
        }
        for (slot, digits) in after.iter_mut().zip(fraction.as_bytes().chunks(9)) {
            *slot = group(digits) * power_of_ten(9 - digits.len() as u8) as i32;
        }
        [before, after]
    }

    #[inline]
    pub(crate) fn put_text(self, out: &mut impl Sink) {
        let magnitude = match self.digits {
            Digits::Word(magnitude) => magnitude,
            Digits::Groups(packed) => return self.put_groups(packed, out),
        };
        // Old servers can store a negative zero, which SELECT shows without the sign.
        if self.is_negative() && magnitude != 0 {
            out.put(*b"-");
        }
        let unit = word_limit(self.scale());
        out.put_number(magnitude / unit);
        if self.scale() > 0 {
            out.put(*b".");
            out.put_wide(magnitude % unit, self.scale());
        }
    }

    fn put_groups(self, packed: &[u8], out: &mut impl Sink) {
        let groups = || groups(packed, self.precision(), self.scale());
        if self.is_negative() && groups().any(|(group, _)| group != 0) {
            out.put(*b"-");
        }
        let whole_groups = usize::from((self.precision() - self.scale()).div_ceil(9));
        let mut whole = groups().take(whole_groups).skip_while(|&(group, _)| group == 0);
        out.put_number(whole.next().map_or(0, |(group, _)| group));
        whole.for_each(|(group, digits)| out.put_wide(group, digits));
        if self.scale() > 0 {
            out.put(*b".");
        }
        groups().skip(whole_groups).for_each(|(group, digits)| out.put_wide(group, digits));
    }
}

display_as_text!(Decimal<'_>);

/// The sign as 1 or -1, what is before the point, and what is after it.
fn split(text: &str) -> (i32, &str, &str) {
    let (sign, magnitude) = text.strip_prefix('-').map_or((1, text), |magnitude| (-1, magnitude));
    let (whole, fraction) = magnitude.split_once('.').unwrap_or((magnitude, ""));
    (sign, whole, fraction)
}

/// A [`Decimal`] that owns its digits.
#[derive(Clone)]
pub(super) enum OwnedDecimal {
    Word { magnitude: u64, form: u64 },
    Groups { packed: Box<[u8]>, form: u64 },
}

impl From<Decimal<'_>> for OwnedDecimal {
    fn from(Decimal { digits, form }: Decimal<'_>) -> Self {
        match digits {
            Digits::Word(magnitude) => Self::Word { magnitude, form },
            Digits::Groups(packed) => Self::Groups { packed: packed.into(), form },
        }
    }
}

impl OwnedDecimal {
    /// The scale is as written, and the precision is the least that holds the number.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (sign, whole, fraction) = split(text);
        if whole.is_empty() || text.ends_with('.') {
            return None;
        }
        let whole = match whole.trim_start_matches('0') {
            "" if fraction.is_empty() => "0",
            significant => significant,
        };
        let (precision, scale) = ((whole.len() + fraction.len()).try_into().ok()?, fraction.len().try_into().ok()?);
        let layout = DecimalLayout::new(precision, scale)?;
        let (mut digits, mut packed) = (whole.chars().chain(fraction.chars()), Vec::new());
        for count in group_digits(precision, scale) {
            let group =
                digits.by_ref().take(count.into()).try_fold(0u32, |sum, digit| Some(sum * 10 + digit.to_digit(10)?))?;
            let stored = if sign < 0 { !group } else { group };
            packed.extend(stored.to_be_bytes().into_iter().skip((4 - stored_size(count)).into()));
        }
        *packed.first_mut()? ^= 0x80;
        layout.parse(&packed).ok().map(|(_, decimal)| decimal.into())
    }

    pub(super) fn as_decimal(&self) -> Decimal<'_> {
        match *self {
            Self::Word { magnitude, form } => Decimal { digits: Digits::Word(magnitude), form },
            Self::Groups { ref packed, form } => Decimal { digits: Digits::Groups(packed), form },
        }
    }

    /// The number, if it is short enough to borrow nothing.
    pub(super) fn to_static(&self) -> Option<Decimal<'static>> {
        let Self::Word { magnitude, form } = *self else { return None };
        Some(Decimal { digits: Digits::Word(magnitude), form })
    }
}
