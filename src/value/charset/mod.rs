//! Character sets and collations, and decoding text as the servers do.

mod collation;
mod generated;
mod layout;
#[cfg(feature = "encoding_rs")]
mod multi_byte;
mod wide;

use std::borrow::Cow;
use std::fmt;

pub use self::collation::Collation;
use self::generated::charsets::{ALL, Id};
use self::layout::Layout;
use crate::error::{Error, ErrorKind};
pub(crate) use crate::utf8::{is_ascii, utf8};

/// One of the character sets of MySQL and MariaDB.
///
/// ```
/// use binlogue::Charset;
///
/// // The servers' latin1 is Windows-1252.
/// assert_eq!(Charset::LATIN1.decode(b"\x805")?, "€5");
/// assert_eq!(Charset::from_name("utf8"), Some(Charset::UTF8MB3));
/// # Ok::<(), binlogue::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Charset(Id);

/// How a character set turns bytes into characters.
#[derive(Clone, Copy)]
pub(crate) enum Codec {
    Binary,
    Utf8mb3,
    Utf8mb4,
    Ascii,
    /// ASCII, and a table for the bytes from 0x80.
    SingleByte(&'static [u16; 128]),
    /// A table in place of ASCII, and nothing from 0x80.
    SevenBit(&'static [u16; 128]),
    MultiByte(Layout),
    Ucs2,
    Utf16,
    Utf16le,
    Utf32,
}

impl Charset {
    /// Bytes that are not text: `BINARY`, `VARBINARY` and `BLOB`.
    pub const BINARY: Self = Self(Id::Binary);
    /// US-ASCII.
    pub const ASCII: Self = Self(Id::Ascii);
    /// Windows-1252, with its five gaps read as control characters.
    pub const LATIN1: Self = Self(Id::Latin1);
    /// UTF-8 of at most three bytes a character, once called `utf8`.
    pub const UTF8MB3: Self = Self(Id::Utf8mb3);
    /// UTF-8.
    pub const UTF8MB4: Self = Self(Id::Utf8mb4);

    /// The set that SQL calls `name`, in any case. `utf8` is `utf8mb3`.
    pub fn from_name(name: &str) -> Option<Self> {
        if name.eq_ignore_ascii_case("utf8") {
            return Some(Self::UTF8MB3);
        }
        let id = ALL.iter().find(|id| id.name().eq_ignore_ascii_case(name))?;
        Some(Self(*id))
    }

    /// The set that a collation's name starts with. MariaDB's `uca1400_ai_ci` has none.
    pub(crate) fn from_collation_name(name: &str) -> Option<Self> {
        Self::from_name(name.split('_').next()?)
    }

    /// The name in SQL, in lower case.
    pub const fn name(self) -> &'static str {
        self.0.name()
    }

    /// The most bytes that one character takes: `Maxlen` in `SHOW CHARACTER SET`.
    pub const fn max_bytes_per_char(self) -> u8 {
        self.0.max_bytes_per_char()
    }

    /// The text that `CONVERT(bytes USING utf8mb4)` gives.
    ///
    /// UTF-8 is borrowed, and so is ASCII text in every set but `swe7`, `ucs2`, `utf16`, `utf16le`
    /// and `utf32`. [`Charset::BINARY`] is read as UTF-8.
    ///
    /// # Errors
    ///
    /// - [`ErrorKind::InvalidText`] if the bytes are ill-formed, hold a character that the server
    ///   would turn into `?`, or hold an unpaired surrogate, which a server can store and a `str`
    ///   cannot.
    /// - [`ErrorKind::MissingFeature`] for text other than ASCII in a Chinese, Japanese or Korean
    ///   set, if the cargo feature `encoding_rs` is off.
    #[inline]
    pub fn decode(self, bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
        if self == Self::UTF8MB4 {
            return utf8(bytes).map(Cow::Borrowed).ok_or_else(|| self.invalid());
        }
        self.decode_any(bytes)
    }

    fn decode_any(self, bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
        let borrowed = || utf8(bytes).map(Cow::Borrowed);
        let text = match self.0.codec() {
            Codec::Utf8mb4 | Codec::Binary => borrowed(),
            Codec::Utf8mb3 if !has_four_byte_lead(bytes) => borrowed(),
            Codec::Ascii | Codec::SingleByte(_) | Codec::MultiByte(_) if bytes.is_ascii() => borrowed(),
            Codec::Utf8mb3 | Codec::Ascii => None,
            Codec::SingleByte(high) => by_byte(bytes, |byte| match byte.checked_sub(0x80) {
                Some(index) => look_up(high, index),
                None => Some(char::from(byte)),
            }),
            Codec::SevenBit(low) => by_byte(bytes, |byte| match byte {
                0 => Some('\0'),
                _ => look_up(low, byte),
            }),
            #[cfg(feature = "encoding_rs")]
            Codec::MultiByte(layout) => {
                let mapping = self.0.mapping();
                mapping.and_then(|mapping| mapping.decode(layout, bytes).map(Cow::Owned))
            }
            #[cfg(not(feature = "encoding_rs"))]
            Codec::MultiByte(_) => return Err(Error::missing_feature(format_args!("{self} text"), "encoding_rs")),
            Codec::Ucs2 => wide::ucs2(bytes).map(Cow::Owned),
            Codec::Utf16 => wide::utf16(bytes, u16::from_be_bytes).map(Cow::Owned),
            Codec::Utf16le => wide::utf16(bytes, u16::from_le_bytes).map(Cow::Owned),
            Codec::Utf32 => wide::utf32(bytes).map(Cow::Owned),
        };
        text.ok_or_else(|| self.invalid())
    }

    /// The length of the character that starts `bytes`, or 1 if it is ill-formed or cut short.
    ///
    /// In some sets the second byte of a character can be that of a backslash or a backtick.
    pub(crate) fn char_len(self, bytes: &[u8]) -> usize {
        match (self.0.codec(), bytes) {
            (Codec::MultiByte(layout), _) => layout.char_len(bytes),
            (Codec::Utf8mb3 | Codec::Utf8mb4, [0xC2..=0xDF, 0x80..=0xBF, ..]) => 2,
            (Codec::Utf8mb3 | Codec::Utf8mb4, [0xE0..=0xEF, 0x80..=0xBF, 0x80..=0xBF, ..]) => 3,
            (Codec::Utf8mb4, [0xF0..=0xF4, 0x80..=0xBF, 0x80..=0xBF, 0x80..=0xBF, ..])
            | (Codec::Utf16, [0xD8..=0xDB, _, 0xDC..=0xDF, _, ..])
            | (Codec::Utf16le, [_, 0xD8..=0xDB, _, 0xDC..=0xDF, ..])
            | (Codec::Utf32, [_, _, _, _, ..]) => 4,
            (Codec::Ucs2 | Codec::Utf16 | Codec::Utf16le, [_, _, ..]) => 2,
            _ => 1,
        }
    }

    #[cold]
    fn invalid(self) -> Error {
        Error::new(ErrorKind::InvalidText, format!("the bytes are not {self} text"))
    }
}

impl fmt::Display for Charset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Charset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn has_four_byte_lead(bytes: &[u8]) -> bool {
    // With no early exit, this compiles to vector instructions.
    bytes.iter().fold(0, |max, &byte| byte.max(max)) >= 0xF0
}

fn look_up(table: &[u16; 128], index: u8) -> Option<char> {
    let scalar = *table.get(usize::from(index))?;
    char::from_u32(scalar.into()).filter(|&found| found != '\0')
}

fn by_byte(bytes: &[u8], to_char: impl Fn(u8) -> Option<char>) -> Option<Cow<'static, str>> {
    let mut text = String::with_capacity(bytes.len().saturating_mul(2));
    for &byte in bytes {
        text.push(to_char(byte)?);
    }
    Some(Cow::Owned(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn collation_name_starts_with_its_charset() {
        let charset = Charset::from_collation_name;
        assert_eq!(charset("UTF8_general_ci"), Some(Charset::UTF8MB3));
        assert_eq!(charset("utf8mb4_uca1400_ai_ci"), Some(Charset::UTF8MB4));
        assert_eq!(charset("binary"), Some(Charset::BINARY));
        assert_eq!(charset("utf16le_bin").map(Charset::name), Some("utf16le"));
        assert_eq!(charset("uca1400_ai_ci"), None);
    }

    #[test]
    fn char_len_takes_a_trail_byte_but_never_a_quote() {
        for (name, bytes, len) in [
            ("sjis", &b"\x95\\'"[..], 2),
            ("cp932", b"\x83``", 2),
            ("big5", b"\xb3\\'", 2),
            ("gbk", b"\xbf\\'", 2),
            ("gb18030", b"\x81\x30\x81\x30'", 4),
            ("ujis", b"\x8f\xb0\xa1'", 3),
            ("utf8mb4", "😀'".as_bytes(), 4),
            ("utf16", b"\xd8\x3d\xde\x00", 4),
            ("sjis", b"\xb1\\", 1),
            ("euckr", b"\xb0\\", 1),
            ("gbk", b"\xbf'", 1),
            ("gbk", b"\xbf", 1),
            ("utf8mb4", b"\xe2\x82'", 1),
            ("latin1", b"\xbf\\", 1),
            ("utf32", b"", 1),
        ] {
            let charset = Charset::from_name(name).unwrap();
            assert_eq!(charset.char_len(bytes), len, "{name} {bytes:x?}");
        }
    }
}
