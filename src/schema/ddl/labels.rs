//! The labels of an ENUM or SET, as the column's character set stores them.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::syntax::Label;
use crate::value::Charset;

/// The sets of several bytes a character that lack some of Unicode's.
const EAST_ASIAN: [&str; 8] = ["big5", "cp932", "eucjpms", "euckr", "gb2312", "gbk", "sjis", "ujis"];

pub(super) fn decode_label(label: &Label, column_charset: Option<Charset>) -> Option<String> {
    let is_beyond_utf8mb3 =
        |charset: Charset| matches!(charset.name(), "utf8mb4" | "utf16" | "utf16le" | "utf32" | "gb18030" | "binary");
    if label.may_be_garbled && column_charset.is_none_or(is_beyond_utf8mb3) {
        return None;
    }
    // A binary column keeps the bytes that the client sent.
    let charset =
        label.charset.filter(|_| column_charset != Some(Charset::BINARY)).or(column_charset).unwrap_or(Charset::ASCII);
    // A hexadecimal literal is padded to whole characters.
    let mut bytes = vec![0; label.bytes.len().next_multiple_of(min_bytes_per_char(charset)) - label.bytes.len()];
    bytes.extend(&label.bytes);
    let text = charset.decode(&bytes).ok()?;
    if column_charset == Some(Charset::BINARY) {
        return Some(text.into_owned());
    }
    let stored =
        |character| if column_charset.is_none_or(|charset| holds(charset, character)) { character } else { '?' };
    Some(text.trim_end_matches(' ').chars().map(stored).collect())
}

/// `CONVERT TO` leaves the bytes of labels as they are. Whether these still mean the same afterwards.
pub(super) fn survive_conversion(labels: &[String], old: Option<Charset>, new: Option<Charset>) -> bool {
    let mut characters = labels.iter().flat_map(|label| label.chars());
    let is_its_ascii_byte = |character: char, charset: Option<Charset>| {
        character.is_ascii() && charset.is_none_or(|it| min_bytes_per_char(it) == 1 && holds(it, character))
    };
    // There a backslash from another set becomes two bytes.
    let is_sjis = old.is_some_and(|charset| charset.name() == "sjis");
    match (old.map(Charset::name), new.map(Charset::name)) {
        (Some(old), Some(new)) if old == new => true,
        (Some("utf8mb3" | "utf8mb4"), Some("utf8mb4" | "binary")) | (Some("ucs2"), Some("utf16")) => true,
        (Some("utf8mb4"), Some("utf8mb3")) | (Some("utf16"), Some("ucs2")) => characters.all(is_in_basic_plane),
        _ => characters.all(|it| is_its_ascii_byte(it, old) && is_its_ascii_byte(it, new) && !(is_sjis && it == '\\')),
    }
}

fn min_bytes_per_char(charset: Charset) -> usize {
    match charset.name() {
        "ucs2" | "utf16" | "utf16le" => 2,
        "utf32" => 4,
        _ => 1,
    }
}

fn is_in_basic_plane(character: char) -> bool {
    character.len_utf16() == 1
}

fn holds(charset: Charset, character: char) -> bool {
    static REPERTOIRES: [OnceLock<BTreeSet<char>>; EAST_ASIAN.len()] = [const { OnceLock::new() }; EAST_ASIAN.len()];
    let repertoire = EAST_ASIAN.iter().zip(&REPERTOIRES).find(|(name, _)| **name == charset.name());
    match (charset.name(), repertoire) {
        // swe7 has letters in place of some punctuation.
        (name, _) if character.is_ascii() && name != "swe7" => true,
        (_, Some((_, known))) => {
            let known = known.get_or_init(|| characters_of(charset));
            // It is empty without the feature that decodes these sets.
            known.is_empty() || known.contains(&character)
        }
        ("utf8mb3" | "ucs2", _) => is_in_basic_plane(character),
        _ if charset.max_bytes_per_char() > 1 => true,
        _ => (0..=u8::MAX).any(|byte| charset.decode(&[byte]).is_ok_and(|text| text.starts_with(character))),
    }
}

/// Decodes every code of an East Asian set. Those of three bytes start with 0x8F.
fn characters_of(charset: Charset) -> BTreeSet<char> {
    let codes = (0x8000..=u16::MAX).map(|code| [0x8F, code.to_be_bytes()[0], code.to_be_bytes()[1]]);
    let mut characters = BTreeSet::new();
    for code in codes {
        let [_, pair @ ..] = &code;
        for bytes in [pair, &code[..]].into_iter().take(usize::from(charset.max_bytes_per_char()) - 1) {
            characters.extend(charset.decode(bytes).iter().flat_map(|text| text.chars()));
        }
    }
    characters
}
