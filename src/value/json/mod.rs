//! MySQL's binary JSON. MariaDB stores JSON as text.

mod apply;
#[cfg(feature = "builder")]
pub(super) mod build;
mod diff;
mod escape;
mod layout;
mod path;
#[cfg(feature = "serde")]
mod serde;
#[cfg(test)]
mod tests;
mod text;
mod typed;
mod view;
mod walk;

use std::fmt;

pub use self::apply::JsonBuf;
pub use self::diff::{JsonDiff, JsonDiffIter, JsonDiffOperation, JsonDiffs};
#[cfg(feature = "json")]
pub(crate) use self::escape::put_escaped;
pub(crate) use self::escape::short_word;
use self::layout::{Bounds, Stored};
pub use self::view::{JsonArray, JsonObject, JsonValue};
pub use self::walk::JsonVisitor;
use crate::error::Result;

/// A document in MySQL's binary JSON format. Nothing is read or checked until a method asks for it.
///
/// A damaged document gives an error of the kind [`InvalidValue`](crate::ErrorKind::InvalidValue).
///
/// It displays as `SELECT` prints it, or as `<CAUSE>` if it cannot be read. Documents compare by that text,
/// since a server can store the same content in different bytes.
///
/// # Picking out one member
///
/// ```
/// use binlogue::{Json, JsonValue, Result};
///
/// fn status(order: Json<'_>) -> Result<Option<&str>> {
///     let JsonValue::Object(order) = order.root()? else { return Ok(None) };
///     let Some(JsonValue::String(status)) = order.get("status")? else { return Ok(None) };
///     Ok(Some(status))
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Json<'a> {
    bytes: &'a [u8],
    bounds: Bounds,
}

impl<'a> Json<'a> {
    #[inline(always)]
    pub(crate) fn new(bytes: &'a [u8], max_depth: u8, max_expansion: u8) -> Self {
        Self { bytes, bounds: Bounds::new(max_depth, max_expansion) }
    }

    /// The stored bytes. They can be empty, which the server reads as JSON `null`.
    #[inline]
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    #[inline(always)]
    fn stored(&self) -> Stored<'a> {
        self.bytes.split_first().map_or(Stored::NULL, |(&kind, bytes)| Stored { kind, bytes })
    }

    /// The outermost value. Use it to pick out a part, and [`walk`](Self::walk) to read everything.
    pub fn root(&self) -> Result<JsonValue<'a>> {
        JsonValue::new(self.stored(), 0, self.bounds)
    }

    /// Shows every value to `visitor`, in the order of the text. After an error, it has seen only a part.
    #[inline]
    pub fn walk(&self, visitor: &mut impl JsonVisitor<'a>) -> Result<()> {
        walk::walk(self.stored(), 0, self.bounds, visitor)
    }

    /// Checks the whole document, the UTF-8 of its keys and strings included, without allocating.
    pub fn validate(&self) -> Result<()> {
        walk::validate(self.stored(), 0, self.bounds)
    }

    /// Appends exactly what `SELECT` prints on MySQL 8.4. On an error, `out` is left as it was.
    pub fn write_text(&self, out: &mut Vec<u8>) -> Result<()> {
        text::write::<false>(self, out)
    }

    /// Appends the same text as one JSON string, with its quotes.
    #[cfg(any(test, feature = "json"))]
    pub(crate) fn write_quoted_text(&self, out: &mut Vec<u8>) -> Result<()> {
        text::write::<true>(self, out)
    }
}

impl fmt::Display for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        // Returning `fmt::Error` would make `to_string` panic.
        match self.write_text(&mut text) {
            Ok(()) => f.pad(&String::from_utf8_lossy(&text)),
            Err(error) => write!(f, "<{error}>"),
        }
    }
}

impl fmt::Debug for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

const _: () = assert!(size_of::<Json<'_>>() <= 24 && size_of::<JsonDiffs<'_>>() <= 24);
