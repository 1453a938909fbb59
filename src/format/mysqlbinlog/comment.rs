//! Users' text inside a comment.

use crate::digits::hex_pair;

/// Appends text that cannot end its line: a control character other than a tab becomes `\xNN`.
pub(super) fn put_text(text: &[u8], out: &mut Vec<u8>) {
    let is_control = |byte: &u8| *byte < 0x20 && *byte != b'\t';
    if !text.iter().any(is_control) {
        return out.extend_from_slice(text);
    }
    for byte in text {
        if is_control(byte) {
            out.extend(b"\\x".iter().chain(&hex_pair(*byte, b'a')));
        } else {
            out.push(*byte);
        }
    }
}

/// Appends `` `database`.`table` ``.
pub(super) fn put_table(database: &str, table: &str, out: &mut Vec<u8>) {
    for (before, name) in [("`", database), ("`.`", table)] {
        out.extend_from_slice(before.as_bytes());
        if name.contains('`') {
            put_text(name.replace('`', "``").as_bytes(), out);
        } else {
            put_text(name.as_bytes(), out);
        }
    }
    out.push(b'`');
}

/// Appends each line after `mark`.
pub(super) fn put_lines<'a>(mark: &str, lines: impl Iterator<Item = &'a [u8]>, out: &mut Vec<u8>) {
    for line in lines {
        out.extend_from_slice(mark.as_bytes());
        put_text(line.strip_suffix(b"\r").unwrap_or(line), out);
        out.push(b'\n');
    }
}
