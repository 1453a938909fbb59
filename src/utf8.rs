//! The tests that most text passes through.

/// `bytes` as a string, if they are valid UTF-8.
#[inline(always)]
pub(crate) fn utf8(bytes: &[u8]) -> Option<&str> {
    #[cfg(feature = "simdutf8")]
    return smoothutf8::from_utf8(bytes);
    #[cfg(not(feature = "simdutf8"))]
    return str::from_utf8(bytes).ok();
}

/// Whether a terminal would act on the character, or show the text around it in another order.
#[cfg(any(feature = "csv", feature = "parquet", feature = "sql"))]
pub(crate) fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text of any length up to 64 bytes takes one of three paths, so few branches are mispredicted.
#[inline(always)]
pub(crate) fn is_ascii(bytes: &[u8]) -> bool {
    let last = bytes.len().saturating_sub(1);
    let bits = match bytes.len() {
        0..4 => [0, last / 2, last].iter().fold(0, |bits, &at| bits | u64::from(*bytes.get(at).unwrap_or(&0))),
        4..=16 => covering_words::<4>(bytes),
        17..=64 => covering_words::<16>(bytes),
        _ => return bytes.is_ascii(),
    };
    bits & 0x8080_8080_8080_8080 == 0
}

/// The OR of four overlapping loads of `N` bytes, which between them cover `N` to `4 * N` bytes.
#[inline(always)]
fn covering_words<const N: usize>(bytes: &[u8]) -> u64 {
    let last = bytes.len().saturating_sub(N);
    let load = |at: usize| {
        let mut word = [0; 16];
        if let (Some(start), Some(chunk)) = (word.get_mut(..N), bytes.get(at..at + N)) {
            start.copy_from_slice(chunk);
        }
        u128::from_le_bytes(word)
    };
    let bits = load(0) | load(N.min(last)) | load((2 * N).min(last)) | load(last);
    bits as u64 | (bits >> 64) as u64
}

#[cfg(test)]
mod tests {
    use super::{is_ascii, utf8};

    #[test]
    fn any_character_or_stray_byte_is_seen_at_every_place() {
        let pieces: [&[u8]; 6] = [b"", b"\x80", b"\xc3", "é".as_bytes(), b"\xf0\x9f\x98", "😀".as_bytes()];
        for (before, after) in (0..70).flat_map(|before| (0..70).map(move |after| (before, after))) {
            for piece in pieces {
                let text = [&vec![b'a'; before], piece, &vec![b'z'; after]].concat();
                assert_eq!(is_ascii(&text), text.is_ascii(), "{text:?}");
                assert_eq!(utf8(&text), str::from_utf8(&text).ok(), "{text:?}");
            }
        }
    }
}
