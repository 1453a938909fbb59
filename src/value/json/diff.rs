//! The diffs that stand for a JSON value in a partial update.
//!
//! | Bytes           | Field of each diff                            |
//! |-----------------|-----------------------------------------------|
//! | 1               | 0 to replace, 1 to insert, 2 to remove        |
//! | length-encoded  | path, as text                                 |
//! | length-encoded  | value, as a document; absent from a removal   |

use std::fmt;

use super::Json;
use super::apply::{JsonBuf, apply};
use super::layout::{Bounds, Flaw, Read};
use crate::error::Result;
use crate::value::charset::utf8;
use crate::wire::{byte, packed_bytes};

/// What a [`JsonDiff`] does at its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum JsonDiffOperation {
    /// Replaces the value that is there.
    Replace,
    /// Adds a member to an object, or an element to an array, moving later elements up.
    Insert,
    /// Removes the value that is there.
    Remove,
}

/// One change to a JSON document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JsonDiff<'a> {
    operation: JsonDiffOperation,
    path: &'a str,
    value: Option<Json<'a>>,
}

impl<'a> JsonDiff<'a> {
    /// What it does.
    pub fn operation(&self) -> JsonDiffOperation {
        self.operation
    }

    /// Where, in MySQL's path syntax: `$.tags[2]`.
    pub fn path(&self) -> &'a str {
        self.path
    }

    /// The new value, or `None` for a removal.
    pub fn value(&self) -> Option<Json<'a>> {
        self.value
    }
}

/// The changes that an update made to a JSON column, logged in place of its new value under
/// `binlog_row_value_options=PARTIAL_JSON`. There are none if the value did not change.
#[derive(Clone, Copy)]
pub struct JsonDiffs<'a> {
    bytes: &'a [u8],
    bounds: Bounds,
}

impl<'a> JsonDiffs<'a> {
    /// `bytes` follow the column's length prefix.
    #[inline(always)]
    pub(crate) fn new(bytes: &'a [u8], max_depth: u8, max_expansion: u8) -> Self {
        Self { bytes, bounds: Bounds::new(max_depth, max_expansion) }
    }

    /// The stored bytes.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The diffs in the order in which they apply.
    pub fn iter(&self) -> JsonDiffIter<'a> {
        JsonDiffIter(*self)
    }

    /// The document after the update, given the one before it.
    ///
    /// A diff that a replica would refuse, such as one that replaces a missing member, gives an error of the kind
    /// [`InvalidValue`](crate::ErrorKind::InvalidValue).
    pub fn apply(&self, before: Json<'_>) -> Result<JsonBuf> {
        apply(*self, before, self.bounds)
    }

    /// A copy of the bytes and the limits, which only [`in_buffer`](Self::in_buffer) may read.
    pub(crate) fn to_buffer(self) -> JsonBuf {
        Json { bytes: self.bytes, bounds: self.bounds }.into()
    }

    pub(crate) fn in_buffer(buffer: &'a JsonBuf) -> Self {
        let Json { bytes, bounds } = buffer.as_json();
        Self { bytes, bounds }
    }

    fn split_first(&mut self) -> Read<JsonDiff<'a>> {
        let counted = |input| packed_bytes(input).map_err(|_| Flaw::Diff);
        let (rest, operation) = match byte(std::mem::take(&mut self.bytes)) {
            Ok((rest, 0)) => (rest, JsonDiffOperation::Replace),
            Ok((rest, 1)) => (rest, JsonDiffOperation::Insert),
            Ok((rest, 2)) => (rest, JsonDiffOperation::Remove),
            _ => return Err(Flaw::Diff),
        };
        let (rest, path) = counted(rest)?;
        let path = utf8(path).ok_or(Flaw::Path)?;
        let (rest, value) = match operation {
            JsonDiffOperation::Remove => (rest, None),
            _ => counted(rest).map(|(rest, bytes)| (rest, Some(Json { bytes, bounds: self.bounds })))?,
        };
        self.bytes = rest;
        Ok(JsonDiff { operation, path, value })
    }
}

impl fmt::Debug for JsonDiffs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<'a> IntoIterator for JsonDiffs<'a> {
    type Item = Result<JsonDiff<'a>>;
    type IntoIter = JsonDiffIter<'a>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// The iterator of [`JsonDiffs`]. It ends after an error.
#[derive(Clone, Debug)]
pub struct JsonDiffIter<'a>(JsonDiffs<'a>);

impl<'a> Iterator for JsonDiffIter<'a> {
    type Item = Result<JsonDiff<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.0.bytes.is_empty()).then(|| self.0.split_first().map_err(|flaw| self.0.bounds.explain(flaw)))
    }
}

impl std::iter::FusedIterator for JsonDiffIter<'_> {}
