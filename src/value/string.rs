//! CHAR, VARCHAR, TEXT, their binary twins, and the MariaDB types that are stored like them.

use std::borrow::Cow;
use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};

use super::charset::{Charset, Collation, is_ascii, utf8};
use crate::digits::hex_pair;
use crate::error::{Error, ErrorKind, Result};
use crate::inflate::inflate;

/// How the bytes in a row image become the column's value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Storage {
    #[default]
    Plain,
    /// BINARY(n), logged without its trailing zeros.
    Padded(u16),
    Compressed {
        limit: usize,
    },
    Uuid,
    Inet4,
    Inet6,
}

/// What a string column's values have in common.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct StrStyle {
    pub(crate) collation: Option<Collation>,
    pub(crate) charset: Option<Charset>,
    pub(crate) storage: Storage,
}

impl StrStyle {
    pub(super) const TEXT: Self = Self { collation: None, charset: Some(Charset::UTF8MB4), storage: Storage::Plain };
    pub(super) const BINARY: Self = Self { charset: Some(Charset::BINARY), ..Self::TEXT };
}

/// A CHAR, VARCHAR, TEXT, BINARY, VARBINARY or BLOB; on MariaDB also a JSON, UUID, INET4 or INET6.
///
/// It displays as its text, or in hexadecimal (`0x00FF`) if it is not text.
///
/// Strings compare by their bytes, which for text are those of its UTF-8, whatever its character set. No collation
/// applies, so case, accents and trailing spaces count.
#[derive(Clone, Copy)]
pub struct Str<'a> {
    logged: &'a [u8],
    pub(super) style: &'a StrStyle,
}

impl<'a> Str<'a> {
    #[inline(always)]
    pub(crate) fn new(logged: &'a [u8], style: &'a StrStyle) -> Self {
        Self { logged, style }
    }

    /// The bytes as the row image has them: without the padding of a BINARY(n), and compressed if the column is.
    #[inline]
    pub fn logged_bytes(self) -> &'a [u8] {
        self.logged
    }

    /// The collation, if the log gives it.
    #[inline]
    pub fn collation(self) -> Option<Collation> {
        self.style.collation
    }

    /// The character set, if the log, the table's definition or [`Options`](crate::Options) gives it.
    #[inline]
    pub fn charset(self) -> Option<Charset> {
        self.style.charset
    }

    /// Whether the column is known to hold bytes that are not text.
    #[inline]
    pub fn is_binary(self) -> bool {
        self.style.charset == Some(Charset::BINARY)
            && !matches!(self.style.storage, Storage::Uuid | Storage::Inet4 | Storage::Inet6)
    }

    /// The stored bytes, in the column's character set, with padding restored and compression undone.
    ///
    /// # Errors
    ///
    /// If a COMPRESSED column's data is damaged or too large.
    #[inline]
    pub fn to_bytes(self) -> Result<Cow<'a, [u8]>> {
        match self.style.storage {
            Storage::Plain => Ok(Cow::Borrowed(self.logged)),
            Storage::Padded(len) => Ok(self.padded(len.into())),
            Storage::Uuid | Storage::Inet6 => Ok(self.padded(16)),
            Storage::Inet4 => Ok(self.padded(4)),
            Storage::Compressed { limit } => match self.logged {
                [] => Ok(Cow::Borrowed(&[])),
                [0, plain @ ..] => Ok(Cow::Borrowed(plain)),
                deflated => inflate(deflated, limit, ErrorKind::InvalidValue).map(Cow::Owned),
            },
        }
    }

    /// The text that `SELECT` gives in UTF-8. UTF-8 and ASCII are borrowed.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidText`] if the bytes are not valid in their character set (a binary column is read as
    /// UTF-8), or if the character set is not known and they are not ASCII.
    #[inline(always)]
    pub fn to_str(self) -> Result<Cow<'a, str>> {
        if self.style.charset == Some(Charset::UTF8MB4)
            && matches!(self.style.storage, Storage::Plain)
            && let Some(text) = utf8(self.logged)
        {
            return Ok(Cow::Borrowed(text));
        }
        self.decode(false)
    }

    /// Bytes that have no known character set are valid, whatever they are.
    #[inline(always)]
    pub(super) fn validate(self) -> Result<()> {
        let is_valid = match self.style.charset {
            _ if !matches!(self.style.storage, Storage::Plain) => false,
            Some(Charset::UTF8MB4) => utf8(self.logged).is_some(),
            Some(Charset::UTF8MB3 | Charset::LATIN1) => is_ascii(self.logged),
            _ => false,
        };
        if is_valid { Ok(()) } else { self.validate_by_decoding() }
    }

    fn validate_by_decoding(self) -> Result<()> {
        if self.is_binary() || self.charset().is_none() { self.to_bytes().map(drop) } else { self.to_str().map(drop) }
    }

    /// The text, or `None` for bytes that are not text. With no character set, valid UTF-8 counts as text.
    #[inline(always)]
    pub(crate) fn as_text(self) -> Result<Option<Cow<'a, str>>> {
        let text = match self.style.charset {
            Some(Charset::BINARY) if self.is_binary() => return Ok(None),
            Some(_) => self.to_str(),
            None => self.decode(true),
        };
        match text {
            Err(error) if error.kind() == ErrorKind::InvalidText => Ok(None),
            text => text.map(Some),
        }
    }

    fn decode(self, assume_utf8: bool) -> Result<Cow<'a, str>> {
        let bytes = self.to_bytes()?;
        let charset = match (self.style.storage, self.style.charset) {
            (Storage::Uuid, _) => return Ok(uuid_text(fixed(&bytes)?).into()),
            (Storage::Inet4, _) => return Ok(Ipv4Addr::from(fixed::<4>(&bytes)?).to_string().into()),
            (Storage::Inet6, _) => return Ok(inet6_text(fixed::<16>(&bytes)?.into()).into()),
            // No server stores four bytes in utf8mb3, so a column that has them was declared where `utf8` is utf8mb4.
            (_, Some(Charset::UTF8MB3)) => Charset::UTF8MB4,
            (_, Some(charset)) => charset,
            (_, None) if assume_utf8 || bytes.is_ascii() => Charset::UTF8MB4,
            (_, None) => {
                let unknown = "the column's character set is not known; supply a schema, or `Options::assume_charset`";
                return Err(Error::new(ErrorKind::InvalidText, unknown));
            }
        };
        match bytes {
            Cow::Borrowed(bytes) => charset.decode(bytes),
            Cow::Owned(bytes) => charset.decode(&bytes).map(|text| text.into_owned().into()),
        }
    }

    fn padded(self, len: usize) -> Cow<'a, [u8]> {
        let mut bytes = Cow::Borrowed(self.logged);
        if bytes.len() < len {
            bytes.to_mut().resize(len, 0);
        }
        bytes
    }

    pub(crate) fn put_text(self, out: &mut Vec<u8>) -> Result<()> {
        match self.as_text()? {
            Some(text) => out.extend_from_slice(text.as_bytes()),
            None => put_hex(&self.to_bytes()?, out),
        }
        Ok(())
    }
}

/// Appends bytes as the `mysql` client shows binary data.
pub(crate) fn put_hex(bytes: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(b"0x");
    out.extend(bytes.iter().flat_map(|&byte| hex_pair(byte, b'A')));
}

fn fixed<const N: usize>(bytes: &[u8]) -> Result<[u8; N]> {
    bytes.try_into().map_err(|_| Error::new(ErrorKind::InvalidValue, "the value is longer than its type"))
}

fn uuid_text(bytes: [u8; 16]) -> String {
    let mut text = format!("{:032x}", u128::from_be_bytes(bytes));
    for at in [20, 16, 12, 8] {
        text.insert(at, '-');
    }
    text
}

/// MariaDB differs from RFC 5952: it shortens even one zero group, and prints IPv4-compatible addresses dotted.
fn inet6_text(address: Ipv6Addr) -> String {
    let groups = address.segments();
    let [.., a, b, c, d] = address.octets();
    match groups {
        [0, 0, 0, 0, 0, 0, 1..=0xffff, _] => return format!("::{a}.{b}.{c}.{d}"),
        [0, 0, 0, 0, 0, 0xffff, _, _] => return format!("::ffff:{a}.{b}.{c}.{d}"),
        _ => {}
    }
    let zeros_from = |start: usize| groups.iter().skip(start).take_while(|&&group| group == 0).count();
    let (gap_len, gap) = (0..8).rev().map(|start| (zeros_from(start), start)).max_by_key(|run| run.0).unwrap_or((0, 0));
    let join = |skip: usize, take: usize| {
        groups.iter().skip(skip).take(take).map(|group| format!("{group:x}")).collect::<Vec<_>>().join(":")
    };
    if gap_len == 0 { join(0, 8) } else { format!("{}::{}", join(0, gap), join(gap + gap_len, 8)) }
}

impl fmt::Debug for Str<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_text() {
            Ok(Some(text)) => text.fmt(f),
            _ => fmt::Display::fmt(self, f),
        }
    }
}
