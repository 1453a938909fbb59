//! Leaf parsers for nom's combinators.
//!
//! nom's own `take` and `le_u32` are not inlined across crates without LTO, which doubles the cost of a row.

use nom::error::{ErrorKind, ParseError};

use crate::error::{Error, Fault};

pub(crate) type Parsed<'a, T> = nom::IResult<&'a [u8], T, Fault>;

impl<I> ParseError<I> for Fault {
    fn from_error_kind(_: I, _: ErrorKind) -> Self {
        Fault::Layout
    }

    fn append(_: I, _: ErrorKind, other: Self) -> Self {
        other
    }
}

impl From<nom::Err<Fault>> for Fault {
    #[inline]
    fn from(error: nom::Err<Fault>) -> Self {
        match error {
            nom::Err::Error(fault) | nom::Err::Failure(fault) => fault,
            nom::Err::Incomplete(_) => Fault::Short,
        }
    }
}

#[doc(hidden)]
impl From<nom::Err<Fault>> for Error {
    #[cold]
    fn from(error: nom::Err<Fault>) -> Self {
        Fault::from(error).into()
    }
}

#[inline(always)]
pub(crate) fn fail<'a, T>(fault: Fault) -> Parsed<'a, T> {
    Err(nom::Err::Error(fault))
}

#[inline(always)]
pub(crate) fn take<'a>(count: usize) -> impl Fn(&'a [u8]) -> Parsed<'a, &'a [u8]> {
    move |input| match input.split_at_checked(count) {
        Some((taken, rest)) => Ok((rest, taken)),
        None => fail(Fault::Short),
    }
}

#[inline(always)]
pub(crate) fn array<const N: usize>(input: &[u8]) -> Parsed<'_, [u8; N]> {
    match input.split_first_chunk() {
        Some((taken, rest)) => Ok((rest, *taken)),
        None => fail(Fault::Short),
    }
}

#[inline(always)]
pub(crate) fn rest(input: &[u8]) -> Parsed<'_, &[u8]> {
    Ok((&[], input))
}

#[inline(always)]
pub(crate) fn byte(input: &[u8]) -> Parsed<'_, u8> {
    array(input).map(|(rest, [byte])| (rest, byte))
}

#[inline(always)]
pub(crate) fn le_u16(input: &[u8]) -> Parsed<'_, u16> {
    array(input).map(|(rest, bytes)| (rest, u16::from_le_bytes(bytes)))
}

#[inline(always)]
pub(crate) fn le_u32(input: &[u8]) -> Parsed<'_, u32> {
    array(input).map(|(rest, bytes)| (rest, u32::from_le_bytes(bytes)))
}

#[inline(always)]
pub(crate) fn le_u64(input: &[u8]) -> Parsed<'_, u64> {
    array(input).map(|(rest, bytes)| (rest, u64::from_le_bytes(bytes)))
}

const LOW_BYTES: [u64; 8] =
    [0, 0xff, 0xffff, 0xff_ffff, 0xffff_ffff, 0xff_ffff_ffff, 0xffff_ffff_ffff, 0xff_ffff_ffff_ffff];

/// A little-endian number of 0 to 8 bytes.
#[inline(always)]
pub(crate) fn le_uint<'a>(width: u8) -> impl Fn(&'a [u8]) -> Parsed<'a, u64> {
    move |input| {
        let (rest, bytes) = take(width.into())(input)?;
        // One wide load and a mask beat a loop whose length changes from column to column.
        let number = match input.first_chunk() {
            Some(word) => u64::from_le_bytes(*word) & LOW_BYTES.get(usize::from(width)).unwrap_or(&u64::MAX),
            None => bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)),
        };
        Ok((rest, number))
    }
}

/// A big-endian number of 0 to 8 bytes.
#[inline(always)]
pub(crate) fn be_uint<'a>(width: u8) -> impl Fn(&'a [u8]) -> Parsed<'a, u64> {
    move |input| {
        let (rest, bytes) = take(width.into())(input)?;
        let number = match input.first_chunk() {
            Some(word) => u64::from_be_bytes(*word).unbounded_shr(64u32.wrapping_sub(u32::from(width) * 8)),
            None => bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)),
        };
        Ok((rest, number))
    }
}

/// The protocol's length-encoded number.
#[inline(always)]
pub(crate) fn packed(input: &[u8]) -> Parsed<'_, u64> {
    match byte(input)? {
        (rest, small @ 0..=250) => Ok((rest, small.into())),
        (rest, 252) => le_uint(2)(rest),
        (rest, 253) => le_uint(3)(rest),
        (rest, 254) => le_u64(rest),
        _ => fail(Fault::PackedInt),
    }
}

/// A length-encoded number that counts something in memory.
#[inline(always)]
pub(crate) fn packed_len(input: &[u8]) -> Parsed<'_, usize> {
    packed(input).map(|(rest, len)| (rest, saturate(len)))
}

/// Bytes after their length-encoded length.
#[inline(always)]
pub(crate) fn packed_bytes(input: &[u8]) -> Parsed<'_, &[u8]> {
    let (rest, len) = packed_len(input)?;
    take(len)(rest)
}

/// Bytes after a little-endian length of `width` bytes.
#[inline(always)]
pub(crate) fn prefixed<'a>(width: u8) -> impl Fn(&'a [u8]) -> Parsed<'a, &'a [u8]> {
    move |input| {
        let (rest, len) = match width {
            1 => byte(input).map(|(rest, len)| (rest, len.into()))?,
            2 => le_u16(input).map(|(rest, len)| (rest, len.into()))?,
            _ => le_uint(width)(input)?,
        };
        take(saturate(len))(rest)
    }
}

/// Bytes up to a NUL, which is consumed.
pub(crate) fn nul_terminated(input: &[u8]) -> Parsed<'_, &[u8]> {
    let len = input.iter().position(|&byte| byte == 0).unwrap_or(input.len());
    let (rest, text) = take(len)(input)?;
    Ok((byte(rest)?.0, text))
}

#[inline(always)]
pub(crate) fn saturate(len: u64) -> usize {
    usize::try_from(len).unwrap_or(usize::MAX)
}

/// The bytes that a bitmap of `bits` bits takes.
#[inline(always)]
pub(crate) fn bitmap_size(bits: usize) -> usize {
    bits.div_ceil(8)
}

/// Bit `index` of a bitmap that counts from the low bit of its first byte. Bits past the end are clear.
#[inline(always)]
pub(crate) fn bit(bitmap: &[u8], index: usize) -> bool {
    bitmap.get(index / 8).is_some_and(|byte| byte >> (index % 8) & 1 == 1)
}

/// The 64 bits from bit `64 * index` of such a bitmap.
#[inline(always)]
pub(crate) fn bitmap_word(bitmap: &[u8], index: usize) -> u64 {
    let bytes = bitmap.get(index * 8..).unwrap_or_default();
    match bytes.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// The positions of the bits that are set, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(index)
    })
}
