//! Quoting, and copying the part of a text that needs no escape a word at a time.

use crate::digits::Sink;
use crate::value::short_word;

/// Puts single quotes around what `put` writes.
#[inline(always)]
pub(super) fn in_quotes(out: &mut Vec<u8>, put: impl FnOnce(&mut Vec<u8>)) {
    out.push(b'\'');
    put(out);
    out.push(b'\'');
}

/// Appends `text` up to its first byte that is below a space or among `special`. Returns that byte and the rest.
#[inline(always)]
pub(super) fn put_plain<'a, const N: usize>(mut text: &'a [u8], special: [u8; N], out: &mut Vec<u8>) -> &'a [u8] {
    while let Some((chunk, rest)) = text.split_first_chunk::<8>() {
        let marks = marks(u64::from_le_bytes(*chunk), special);
        if marks != 0 {
            return put_before_mark(*chunk, marks, text, out);
        }
        out.put(*chunk);
        text = rest;
    }
    // The padding is zeros, so the end of the text is marked too.
    let word = short_word(text);
    put_before_mark(word.to_le_bytes(), marks(word, special), text, out)
}

#[inline(always)]
fn put_before_mark<'a>(chunk: [u8; 8], marks: u64, text: &'a [u8], out: &mut Vec<u8>) -> &'a [u8] {
    let len = marks.trailing_zeros() as usize / 8;
    out.put_first(chunk, len);
    text.get(len..).unwrap_or_default()
}

/// The lowest set bit is in the first byte to stop at. Higher bits can be set in error.
#[inline(always)]
fn marks<const N: usize>(word: u64, special: [u8; N]) -> u64 {
    const EACH: u64 = u64::MAX / 255;
    let below = |word: u64, bound: u64| word.wrapping_sub(EACH * bound) & !word;
    let equal = |byte: u8| below(word ^ (EACH * u64::from(byte)), 1);
    special.into_iter().fold(below(word, 0x20), |marks, byte| marks | equal(byte)) & (EACH * 0x80)
}

#[cfg(test)]
mod tests {
    use super::put_plain;

    #[test]
    fn any_byte_at_any_place_stops_the_copy_only_if_it_is_special() {
        for (byte, before, after) in (0..=255).flat_map(|byte| (0..54).map(move |at| (byte, at / 3, at % 3 * 5))) {
            let text = [vec![0xe3; before], vec![byte], vec![b' '; after]].concat();
            let plain = if matches!(byte, ..0x20 | b'\'' | 0xe2) { before } else { text.len() };
            let mut out = Vec::new();
            assert_eq!(put_plain(&text, [b'\'', 0xe2], &mut out), &text[plain..]);
            assert_eq!(out, text[..plain]);
        }
    }
}
