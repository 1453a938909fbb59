//! The stored form: a type byte, then the value.
//!
//! In an array or object, a word has 2 bytes in the small form and 4 in the large one:
//!
//! | Bytes              | Field                                                          |
//! |--------------------|----------------------------------------------------------------|
//! | word               | count of elements                                              |
//! | word               | size of all this                                               |
//! | count × (word + 2) | objects only: each key's offset and length                     |
//! | count × (1 + word) | each value's type, then its offset or, if it fits, the value   |
//! | rest               | keys and values, among stale bytes that updates have left      |

use std::cmp::Ordering;
use std::ops::Range;

use crate::codes::ColumnType;
use crate::error::{Error, ErrorKind};
use crate::value::bit_field::BitField;
use crate::value::charset::utf8;

pub(super) const SMALL_OBJECT: u8 = 0;
pub(super) const LARGE_OBJECT: u8 = 1;
pub(super) const SMALL_ARRAY: u8 = 2;
pub(super) const LARGE_ARRAY: u8 = 3;
pub(super) const LITERAL: u8 = 4;
pub(super) const INT16: u8 = 5;
const UINT16: u8 = 6;
pub(super) const INT32: u8 = 7;
const UINT32: u8 = 8;
pub(super) const INT64: u8 = 9;
pub(super) const UINT64: u8 = 10;
pub(super) const DOUBLE: u8 = 11;
pub(super) const STRING: u8 = 12;
const OPAQUE: u8 = 15;

/// The two of the `Limits` that a document carries with it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds(u64);

impl Bounds {
    const MAX_DEPTH: BitField = BitField::first(8);
    const MAX_EXPANSION: BitField = Self::MAX_DEPTH.then(8);

    #[inline(always)]
    pub(super) fn new(max_depth: u8, max_expansion: u8) -> Self {
        Self(Self::MAX_DEPTH.pack(max_depth) | Self::MAX_EXPANSION.pack(max_expansion))
    }

    #[inline(always)]
    pub(super) fn max_depth(self) -> u8 {
        Self::MAX_DEPTH.get(self.0) as u8
    }

    #[inline(always)]
    pub(super) fn max_expansion(self) -> u8 {
        Self::MAX_EXPANSION.get(self.0) as u8
    }

    /// The depth of what is in a container that lies at `depth`.
    #[inline(always)]
    pub(super) fn descend(self, depth: u8) -> Read<u8> {
        if depth < self.max_depth() { Ok(depth + 1) } else { Err(Flaw::Depth) }
    }

    /// How many bytes may be read from an input of `size` bytes.
    #[inline(always)]
    pub(super) fn budget(self, size: usize) -> Budget {
        Budget(size.saturating_mul(self.max_expansion().into()))
    }

    #[cold]
    pub(super) fn explain(self, flaw: Flaw) -> Error {
        match flaw {
            Flaw::Depth => Error::limit(flaw, "json_depth", self.max_depth()),
            Flaw::Expansion => Error::limit(flaw, "json_expansion", self.max_expansion()),
            _ => Error::new(ErrorKind::InvalidValue, flaw.to_string()),
        }
    }
}

pub(super) struct Budget(usize);

impl Budget {
    #[inline(always)]
    pub(super) fn spend(&mut self, size: usize) -> Read<()> {
        self.0 = self.0.checked_sub(size).ok_or(Flaw::Expansion)?;
        Ok(())
    }
}

/// Why a document or a diff cannot be read.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Flaw {
    #[error("a JSON value runs past the end of what holds it")]
    Short,
    #[error("a JSON offset points into its own header")]
    Offset,
    #[error("a JSON value has an unknown type")]
    Type,
    #[error("a JSON number, date or time is not valid")]
    Scalar,
    #[error("a JSON key or string is not valid UTF-8")]
    Text,
    #[error("a JSON diff does not follow its layout")]
    Diff,
    #[error("a JSON diff has an invalid path")]
    Path,
    #[error("a JSON diff does not fit the document that it is applied to")]
    Mismatch,
    #[error("a JSON diff makes a key or a document too long to store")]
    TooLong,
    #[error("the nesting of a JSON document")]
    Depth,
    #[error("the data shared within a JSON document")]
    Expansion,
}

pub(super) type Read<T> = Result<T, Flaw>;
type Entries<'a, const SIZE: usize> = &'a [[u8; SIZE]];

#[inline(always)]
pub(super) fn text(bytes: &[u8]) -> Read<&str> {
    utf8(bytes).ok_or(Flaw::Text)
}

/// Objects keep their keys in this order.
pub(super) fn key_order(left: &[u8], right: &[u8]) -> Ordering {
    (left.len(), left).cmp(&(right.len(), right))
}

/// Whether a value of this type stands in its entry, in place of an offset.
#[inline(always)]
pub(super) fn is_inline(kind: u8, large: bool) -> bool {
    (LITERAL..=if large { UINT32 } else { UINT16 }).contains(&kind)
}

#[inline(always)]
pub(super) fn word_size(large: bool) -> usize {
    if large { 4 } else { 2 }
}

/// The bytes before the first key or value.
#[inline(always)]
pub(super) fn header_size(count: usize, object: bool, large: bool) -> usize {
    let word = word_size(large);
    count.saturating_mul(if object { 2 * word + 3 } else { word + 1 }).saturating_add(2 * word)
}

#[inline(always)]
fn fixed<const N: usize>(bytes: &[u8]) -> Read<[u8; N]> {
    bytes.first_chunk().copied().ok_or(Flaw::Short)
}

#[inline(always)]
fn from(bytes: &[u8], start: usize) -> Read<&[u8]> {
    bytes.get(start..).ok_or(Flaw::Short)
}

#[inline(always)]
fn first(bytes: &[u8], len: usize) -> Read<&[u8]> {
    bytes.get(..len).ok_or(Flaw::Short)
}

#[inline(always)]
fn word(bytes: &[u8], large: bool) -> Read<usize> {
    Ok(if large { u32::from_le_bytes(fixed(bytes)?) as usize } else { u16::from_le_bytes(fixed(bytes)?).into() })
}

/// Splits off the bytes after a length, which has seven bits a byte, low bits first.
#[inline(always)]
fn counted(bytes: &[u8]) -> Read<(&[u8], &[u8])> {
    let (len, rest) = match bytes {
        [len @ ..0x80, rest @ ..] => ((*len).into(), rest),
        _ => long_length(bytes)?,
    };
    rest.split_at_checked(len).ok_or(Flaw::Short)
}

fn long_length(bytes: &[u8]) -> Read<(usize, &[u8])> {
    let width = bytes.iter().take(5).position(|&byte| byte < 0x80).ok_or(Flaw::Short)? + 1;
    let len = first(bytes, width)?.iter().rfold(0, |len, byte| len << 7 | u64::from(byte & 0x7f));
    Ok((crate::wire::saturate(len), from(bytes, width)?))
}

/// A value that has not been read yet. `bytes` start with it, and can run on past its end.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    pub(super) kind: u8,
    pub(super) bytes: &'a [u8],
}

/// A value whose own bounds are checked, but not its contents.
pub(super) enum Raw<'a> {
    Null,
    Bool(bool),
    Int(i64),
    UInt(u64),
    Double(f64),
    String(&'a [u8]),
    Opaque(ColumnType, &'a [u8]),
    Container,
}

impl<'a> Stored<'a> {
    pub(super) const NULL: Self = Self { kind: LITERAL, bytes: &[0] };

    #[inline(always)]
    pub(super) fn read(self) -> Read<Raw<'a>> {
        let bytes = self.bytes;
        Ok(match self.kind {
            SMALL_OBJECT..=LARGE_ARRAY => Raw::Container,
            LITERAL => match fixed(bytes)? {
                [0] => Raw::Null,
                [literal @ (1 | 2)] => Raw::Bool(literal == 1),
                _ => return Err(Flaw::Type),
            },
            INT16 => Raw::Int(i16::from_le_bytes(fixed(bytes)?).into()),
            UINT16 => Raw::UInt(u16::from_le_bytes(fixed(bytes)?).into()),
            INT32 => Raw::Int(i32::from_le_bytes(fixed(bytes)?).into()),
            UINT32 => Raw::UInt(u32::from_le_bytes(fixed(bytes)?).into()),
            INT64 => Raw::Int(i64::from_le_bytes(fixed(bytes)?)),
            UINT64 => Raw::UInt(u64::from_le_bytes(fixed(bytes)?)),
            DOUBLE => match f64::from_le_bytes(fixed(bytes)?) {
                number if number.is_finite() => Raw::Double(number),
                _ => return Err(Flaw::Scalar),
            },
            STRING => Raw::String(counted(bytes)?.0),
            OPAQUE => Raw::Opaque(ColumnType(u8::from_le_bytes(fixed(bytes)?)), counted(from(bytes, 1)?)?.0),
            _ => return Err(Flaw::Type),
        })
    }

    /// The bytes of this value alone.
    pub(super) fn own_bytes(self) -> Read<&'a [u8]> {
        let len = match self.kind {
            SMALL_OBJECT..=LARGE_ARRAY => Container::new(self)?.bytes.len(),
            LITERAL => 1,
            INT16 | UINT16 => 2,
            INT32 | UINT32 => 4,
            INT64 | UINT64 | DOUBLE => 8,
            STRING => self.bytes.len() - counted(self.bytes)?.1.len(),
            OPAQUE => self.bytes.len() - counted(from(self.bytes, 1)?)?.1.len(),
            _ => return Err(Flaw::Type),
        };
        first(self.bytes, len)
    }
}

/// An array or an object whose header lies within its bytes.
#[derive(Clone, Copy)]
pub(super) struct Container<'a> {
    kind: u8,
    bytes: &'a [u8],
    count: usize,
    header_size: usize,
}

impl<'a> Container<'a> {
    #[inline(always)]
    pub(super) fn new(Stored { kind, bytes }: Stored<'a>) -> Read<Self> {
        let (object, large) = (kind <= LARGE_OBJECT, kind & 1 == 1);
        let (count, size) = (word(bytes, large)?, word(from(bytes, word_size(large))?, large)?);
        let header_size = header_size(count, object, large);
        if header_size > size {
            return Err(Flaw::Short);
        }
        Ok(Self { kind, bytes: first(bytes, size)?, count, header_size })
    }

    #[inline(always)]
    pub(super) fn is_object(&self) -> bool {
        self.kind <= LARGE_OBJECT
    }

    #[inline(always)]
    fn is_large(&self) -> bool {
        self.kind & 1 == 1
    }

    #[inline(always)]
    pub(super) fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub(super) fn header_size(&self) -> usize {
        self.header_size
    }

    pub(super) fn stored(&self) -> Stored<'a> {
        Stored { kind: self.kind, bytes: self.bytes }
    }

    /// The offset at the start of `entry`. It is past the header, so no container holds itself.
    #[inline(always)]
    fn offset(&self, entry: &[u8]) -> Read<usize> {
        let offset = word(entry, self.is_large())?;
        if offset < self.header_size { Err(Flaw::Offset) } else { Ok(offset) }
    }

    /// Where a key of an object lies. `index` is below the count.
    #[inline(always)]
    pub(super) fn key_range(&self, index: usize) -> Read<Range<usize>> {
        let word_size = word_size(self.is_large());
        self.key_range_in(first(from(self.bytes, 2 * word_size + index * (word_size + 2))?, word_size + 2)?)
    }

    /// The entries of the keys, which an array does not have, and those of the values. `KEY` and `VALUE` are their sizes.
    #[inline(always)]
    pub(super) fn entries<const KEY: usize, const VALUE: usize>(&self) -> Read<(Entries<'a, KEY>, Entries<'a, VALUE>)> {
        let keys_size = if self.is_object() { self.count * KEY } else { 0 };
        let entries = self.slice(2 * word_size(self.is_large())..self.header_size)?;
        let (keys, values) = entries.split_at_checked(keys_size).ok_or(Flaw::Short)?;
        Ok((keys.as_chunks().0, values.as_chunks().0.get(..self.count).ok_or(Flaw::Short)?))
    }

    #[inline(always)]
    pub(super) fn key_range_in(&self, entry: &[u8]) -> Read<Range<usize>> {
        let start = self.offset(entry)?;
        Ok(start..start.saturating_add(word(from(entry, word_size(self.is_large()))?, false)?))
    }

    #[inline(always)]
    pub(super) fn slice(&self, range: Range<usize>) -> Read<&'a [u8]> {
        self.bytes.get(range).ok_or(Flaw::Short)
    }

    /// A key of an object. `index` is below the count.
    pub(super) fn key(&self, index: usize) -> Read<&'a str> {
        text(self.slice(self.key_range(index)?)?)
    }

    /// `index` is below the count.
    #[inline(always)]
    pub(super) fn value(&self, index: usize) -> Read<Stored<'a>> {
        let entry_size = 1 + word_size(self.is_large());
        self.value_in(first(from(self.bytes, self.header_size - (self.count - index) * entry_size)?, entry_size)?)
    }

    #[inline(always)]
    pub(super) fn value_in(&self, entry: &'a [u8]) -> Read<Stored<'a>> {
        let (&kind, field) = entry.split_first().ok_or(Flaw::Short)?;
        let bytes = if is_inline(kind, self.is_large()) { field } else { from(self.bytes, self.offset(field)?)? };
        Ok(Stored { kind, bytes })
    }
}
