//! Escaping the inside of a JSON string, as MySQL and serde_json both do: `"`, `\` and control characters only.

use crate::digits::Sink;

/// Appends `text` escaped, with no quotes around it.
#[inline]
#[cfg(any(test, feature = "json"))]
pub(crate) fn put_escaped(text: &str, out: &mut Vec<u8>) {
    escape::<false>(text.as_bytes(), out);
}

/// With `TWICE`, the result is escaped once more, for JSON text that is itself inside a JSON string.
#[inline]
pub(super) fn escape<const TWICE: bool>(mut text: &[u8], out: &mut Vec<u8>) {
    // With no early exit, this test is a few vector instructions.
    while let Some((chunk, rest)) = text.split_first_chunk::<16>()
        && !chunk.iter().fold(false, |any, &byte| any | (byte < 0x20) | (byte == b'"') | (byte == b'\\'))
    {
        out.put(*chunk);
        text = rest;
    }
    escape_words::<TWICE>(text, out);
}

/// The same for text that is most likely short, such as a key.
#[inline(always)]
pub(super) fn escape_words<const TWICE: bool>(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some((chunk, rest)) = text.split_first_chunk::<8>() {
        let special = special_bytes(u64::from_le_bytes(*chunk));
        if special == 0 {
            out.put(*chunk);
            text = rest;
        } else {
            text = put_through_special::<TWICE>(*chunk, special, text, out);
        }
    }
    loop {
        // The padding is zeros, which count as special, so the mask drops them.
        let word = short_word(text);
        let special = special_bytes(word) & ((1 << (text.len() * 8)) - 1);
        if special == 0 {
            return out.put_first(word.to_le_bytes(), text.len());
        }
        text = put_through_special::<TWICE>(word.to_le_bytes(), special, text, out);
    }
}

/// Fewer than 8 bytes as a little-endian number, from loads that overlap.
#[inline(always)]
pub(crate) fn short_word(bytes: &[u8]) -> u64 {
    if let (Some(low), Some(high)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u64::from(u32::from_le_bytes(*low)) | u64::from(u32::from_le_bytes(*high)) << ((bytes.len() - 4) * 8)
    } else {
        let byte = |index: usize| bytes.get(index).map_or(0, |&byte| u64::from(byte) << (index * 8));
        byte(0) | byte(1) | byte(2)
    }
}

/// The lowest set bit is in the first byte that needs escaping. Higher bits can be set in error.
#[inline(always)]
fn special_bytes(word: u64) -> u64 {
    const EACH: u64 = u64::MAX / 255;
    let below = |word: u64, bound: u64| word.wrapping_sub(EACH * bound);
    let equal = |byte: u8| below(word ^ (EACH * u64::from(byte)), 1);
    (below(word, 0x20) | equal(b'"') | equal(b'\\')) & !word & (EACH * 0x80)
}

/// Appends `chunk`, which `text` starts with, up to and including its first special byte. Returns the rest of `text`.
#[inline(never)]
fn put_through_special<'a, const TWICE: bool>(
    chunk: [u8; 8],
    special: u64,
    text: &'a [u8],
    out: &mut Vec<u8>,
) -> &'a [u8] {
    let plain = special.trailing_zeros() as usize / 8;
    out.put_first(chunk, plain);
    let Some([byte, rest @ ..]) = text.get(plain..) else { return &[] };
    out.put_first(*br"\\", if TWICE { 2 } else { 1 });
    match *byte {
        b'"' | b'\\' if TWICE => out.put([b'\\', *byte]),
        b'"' | b'\\' => out.push(*byte),
        0x08 => out.push(b'b'),
        0x0c => out.push(b'f'),
        b'\n' => out.push(b'n'),
        b'\r' => out.push(b'r'),
        b'\t' => out.push(b't'),
        control => {
            let hex = |digit: u8| if digit < 10 { b'0' + digit } else { b'a' + digit - 10 };
            out.put([b'u', b'0', b'0', hex(control >> 4), hex(control & 15)]);
        }
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_serde_json(text: &str) -> String {
        let quoted = serde_json::to_string(text).unwrap();
        quoted[1..quoted.len() - 1].to_owned()
    }

    #[test]
    fn every_character_at_every_position_is_escaped_as_by_serde_json() {
        for character in ('\0'..='\u{ff}').chain(['😀']) {
            for (before, after) in (0..36).flat_map(|before| (0..10).map(move |after| (before, after))) {
                let text = format!("{}{character}{}{character}", "#".repeat(before), " ".repeat(after));
                let (mut once, mut twice) = (Vec::new(), Vec::new());
                put_escaped(&text, &mut once);
                escape::<true>(text.as_bytes(), &mut twice);
                assert_eq!(once, by_serde_json(&text).as_bytes());
                assert_eq!(twice, by_serde_json(&by_serde_json(&text)).as_bytes());
            }
        }
    }
}
