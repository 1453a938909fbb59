//! Telling what an input holds from its first bytes.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use super::chunks::PAGE_SIZE;
use super::compression::{Stream, decompressed, peek};
use super::index;
use super::text::Text;
use crate::decoder::is_log;
use crate::error::Result;
use crate::limits::Limits;

const GTID_INDEX_MAGIC: &[u8] = b"\xfe\xfe\x0c\x01";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Log,
    Index,
    GtidIndex,
    Text,
    /// Left to the decoder, which says what is wrong with it.
    Other,
}

/// What the stream holds, and all of it, decompressed.
pub(super) fn recognise(stream: Stream, limits: &Limits) -> Result<(Content, Stream)> {
    let (start, mut stream) = peek(decompressed(stream, limits)?)?;
    if is_log(&start) {
        return Ok((Content::Log, stream));
    }
    if start.starts_with(GTID_INDEX_MAGIC) {
        return Ok((Content::GtidIndex, stream));
    }
    let mut page = Vec::new();
    stream.by_ref().take(PAGE_SIZE as u64).read_to_end(&mut page)?;
    Ok((classify(&page), Box::new(Cursor::new(page).chain(stream))))
}

/// Only for a regular file, which can be opened again.
pub(super) fn recognise_file(path: &Path) -> Result<(Content, Stream)> {
    recognise(Box::new(File::open(path)?), &Limits::default())
}

fn classify(page: &[u8]) -> Content {
    let mut text = Vec::new();
    // Half a page, so that UTF-16 is seldom cut inside a character.
    let start = page.get(..PAGE_SIZE / 2).unwrap_or(page);
    let decoded = Text::new(start).and_then(|mut start| start.read_to_end(&mut text));
    if decoded.is_err() || page.len() < 4 || text.iter().take(32).any(|&byte| byte == 0) {
        Content::Other
    } else if index::is_index(&String::from_utf8_lossy(&text), start.len() == page.len()) {
        Content::Index
    } else {
        Content::Text
    }
}
