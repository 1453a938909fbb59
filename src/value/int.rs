//! Integers and BIT.

use super::bit_field::BitField;
use crate::digits::{Sink, display_as_text};
use crate::error::{Error, ErrorKind};

/// A TINYINT, SMALLINT, MEDIUMINT, INT or BIGINT.
///
/// A log without metadata does not say whether a column is unsigned, so a value with its top bit set has two
/// readings. [`get`](Self::get) and the `TryFrom` conversions refuse to choose; `Display` reads it as signed.
///
/// Integers compare as numbers, whatever their width. One with two readings equals only another with the same two.
#[derive(Clone, Copy)]
pub struct Int {
    bits: u64,
    form: u64,
}

impl Int {
    /// 1 for unsigned, 0 for signed, or `UNKNOWN`.
    const UNSIGNED: BitField = BitField::first(8);
    /// The bits of a word that the type does not have.
    const SPARE_BITS: BitField = Self::UNSIGNED.then(6);
    const UNKNOWN: u64 = 2;

    #[inline(always)]
    pub(crate) fn new(bits: u64, width: u8, unsigned: Option<bool>) -> Self {
        let unsigned = unsigned.map_or(Self::UNKNOWN, u64::from);
        Self { bits, form: Self::UNSIGNED.pack(unsigned) | Self::SPARE_BITS.pack(64 - width * 8) }
    }

    /// The value, or `None` if it depends on a signedness that is not known.
    #[inline]
    pub fn get(self) -> Option<i128> {
        match self.is_unsigned() {
            Some(true) => Some(self.bits.into()),
            None if self.as_signed() < 0 => None,
            _ => Some(self.as_signed().into()),
        }
    }

    /// The stored bits read as signed, whatever the column is.
    #[inline]
    pub fn as_signed(self) -> i64 {
        let spare = Self::SPARE_BITS.get(self.form);
        (self.bits << spare) as i64 >> spare
    }

    /// The stored bits read as unsigned, whatever the column is.
    #[inline]
    pub fn as_unsigned(self) -> u64 {
        self.bits
    }

    /// Whether the column is unsigned, if that is known.
    #[inline]
    pub fn is_unsigned(self) -> Option<bool> {
        let unsigned = Self::UNSIGNED.get(self.form);
        (unsigned != Self::UNKNOWN).then_some(unsigned == 1)
    }

    #[inline(always)]
    pub(crate) fn put_text(self, out: &mut impl Sink) {
        let negative = self.is_unsigned() != Some(true) && self.as_signed() < 0;
        if negative {
            out.put(*b"-");
        }
        out.put_number(if negative { self.as_signed().unsigned_abs() } else { self.bits });
    }
}

macro_rules! int_conversions {
    ($($type:ty),*) => {$(
        impl TryFrom<Int> for $type {
            type Error = Error;

            #[inline]
            fn try_from(int: Int) -> Result<Self, Error> {
                let unknown = "the value depends on whether the column is unsigned, which is not known";
                let number = int.get().ok_or_else(|| Error::new(ErrorKind::Conversion, unknown))?;
                let out_of_range = concat!("the value does not fit ", stringify!($type));
                number.try_into().map_err(|_| Error::new(ErrorKind::Conversion, out_of_range))
            }
        }
    )*};
}
int_conversions!(i8, i16, i32, i64, i128, u8, u16, u32, u64, u128);

/// A BIT(n). It displays and compares as a number.
#[derive(Clone, Copy)]
pub struct Bit {
    bits: u64,
    width: u64,
}

impl Bit {
    #[inline(always)]
    pub(crate) fn new(bits: u64, width: u8) -> Self {
        Self { bits, width: width.into() }
    }

    /// The bits as a number.
    #[inline]
    pub fn get(self) -> u64 {
        self.bits
    }

    /// The declared number of bits.
    #[inline]
    pub fn width(self) -> u8 {
        self.width as u8
    }

    #[inline]
    pub(crate) fn put_text(self, out: &mut impl Sink) {
        out.put_number(self.bits);
    }
}

display_as_text!(Int, Bit);
