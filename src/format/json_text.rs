//! The pieces of JSON text that the JSON formats share.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

#[cfg(any(feature = "canal", feature = "debezium", feature = "maxwell"))]
use super::snippet::Snippet;
use crate::digits::Sink;
#[cfg(feature = "debezium")]
use crate::table::Table;
use crate::value::put_escaped;

#[inline]
pub(super) fn put_string(text: &str, out: &mut Vec<u8>) {
    out.push(b'"');
    put_escaped(text, out);
    out.push(b'"');
}

pub(super) fn put_optional_string(text: Option<&str>, out: &mut Vec<u8>) {
    match text {
        Some(text) => put_string(text, out),
        None => out.put(*b"null"),
    }
}

/// Quotes what `put` writes, which must need no escaping.
#[inline(always)]
pub(super) fn put_quoted(out: &mut Vec<u8>, put: impl FnOnce(&mut Vec<u8>)) {
    out.push(b'"');
    put(out);
    out.push(b'"');
}

pub(super) fn put_base64(bytes: &[u8], out: &mut Vec<u8>) {
    put_quoted(out, |out| {
        let start = out.len();
        out.resize(start + bytes.len().div_ceil(3) * 4, 0);
        let written = out.get_mut(start..).and_then(|room| STANDARD.encode_slice(bytes, room).ok());
        out.truncate(start + written.unwrap_or(0));
    });
}

/// Closes an object or array whose members each start with a comma: the first comma becomes its opening bracket.
#[inline(always)]
pub(super) fn close(start: usize, [opening, closing]: [u8; 2], out: &mut Vec<u8>) {
    match out.get_mut(start) {
        Some(comma) => *comma = opening,
        None => out.push(opening),
    }
    out.push(closing);
}

/// `,"name":`
pub(super) fn put_key(name: &str, out: &mut Vec<u8>) {
    out.push(b',');
    put_string(name, out);
    out.push(b':');
}

/// The key of each column, escaped once.
#[derive(Clone, Debug)]
#[cfg(any(feature = "canal", feature = "debezium", feature = "maxwell"))]
pub(super) struct Keys(Vec<Snippet>);

#[cfg(any(feature = "canal", feature = "debezium", feature = "maxwell"))]
impl Keys {
    #[cfg(feature = "debezium")]
    pub(super) fn of_table(table: &Table) -> Self {
        Self::new(table.columns().iter().map(ToString::to_string))
    }

    pub(super) fn new(names: impl Iterator<Item = String>) -> Self {
        let key = |name: String| {
            let mut text = Vec::new();
            put_key(&name, &mut text);
            Snippet::new(text)
        };
        Self(names.map(key).collect())
    }

    #[inline(always)]
    pub(super) fn put(&self, index: usize, out: &mut Vec<u8>) {
        if let Some(key) = self.0.get(index) {
            key.put(out);
        }
    }
}
