//! A document as `SELECT` prints it.

use super::Json;
use super::escape::{escape, escape_words};
use super::walk::JsonVisitor;
use crate::codes::ColumnType;
use crate::digits::Sink;
use crate::error::Result;
use crate::value::decimal::Decimal;
use crate::value::float::put_real;
use crate::value::temporal::{Date, DateTime, Time};

const SEPARATOR: [u8; 2] = *b", ";

/// With `QUOTED`, the text becomes one JSON string.
pub(super) fn write<const QUOTED: bool>(json: &Json<'_>, out: &mut Vec<u8>) -> Result<()> {
    let start = out.len();
    if QUOTED {
        out.push(b'"');
    }
    let mut writer = Writer::<QUOTED>(out);
    if let Err(error) = json.walk(&mut writer) {
        out.truncate(start);
        return Err(error);
    }
    writer.drop_separator();
    if QUOTED {
        out.push(b'"');
    }
    Ok(())
}

/// Puts a separator after every value, and takes the last one back, so that it needs no state.
struct Writer<'o, const QUOTED: bool>(&'o mut Vec<u8>);

impl<const QUOTED: bool> Writer<'_, QUOTED> {
    #[inline(always)]
    fn bare(&mut self, put: impl FnOnce(&mut Vec<u8>)) {
        put(self.0);
        self.0.put(SEPARATOR);
    }

    #[inline(always)]
    fn quoted(&mut self, put: impl FnOnce(&mut Vec<u8>), [mark, space]: [u8; 2]) {
        if QUOTED {
            self.0.put(*b"\\\"")
        } else {
            self.0.push(b'"')
        }
        put(self.0);
        if QUOTED { self.0.put([b'\\', b'"', mark, space]) } else { self.0.put([b'"', mark, space]) }
    }

    #[inline(always)]
    fn drop_separator(&mut self) {
        if self.0.ends_with(&SEPARATOR) {
            self.0.truncate(self.0.len() - SEPARATOR.len());
        }
    }
}

impl<const QUOTED: bool> JsonVisitor<'_> for Writer<'_, QUOTED> {
    #[inline]
    fn null(&mut self) {
        self.bare(|out| out.put(*b"null"));
    }

    #[inline]
    fn bool(&mut self, value: bool) {
        self.bare(|out| if value { out.put(*b"true") } else { out.put(*b"false") });
    }

    #[inline]
    fn int(&mut self, number: i64) {
        if number < 0 {
            self.0.push(b'-');
        }
        self.uint(number.unsigned_abs());
    }

    #[inline]
    fn uint(&mut self, number: u64) {
        self.bare(|out| out.put_number(number));
    }

    fn double(&mut self, number: f64) {
        self.bare(|out| put_real(number, true, out));
    }

    #[inline]
    fn string(&mut self, text: &str) {
        self.quoted(|out| escape::<QUOTED>(text.as_bytes(), out), SEPARATOR);
    }

    #[inline]
    fn start_array(&mut self, _: usize) {
        self.0.push(b'[');
    }

    #[inline]
    fn end_array(&mut self) {
        self.drop_separator();
        self.bare(|out| out.push(b']'));
    }

    #[inline]
    fn start_object(&mut self, _: usize) {
        self.0.push(b'{');
    }

    #[inline(always)]
    fn key(&mut self, key: &str) {
        self.quoted(|out| escape_words::<QUOTED>(key.as_bytes(), out), *b": ");
    }

    #[inline]
    fn end_object(&mut self) {
        self.drop_separator();
        self.bare(|out| out.push(b'}'));
    }

    fn decimal(&mut self, decimal: Decimal<'_>) {
        self.bare(|out| decimal.put_text(out));
    }

    fn date(&mut self, date: Date) {
        self.quoted(|out| date.put_text(out), SEPARATOR);
    }

    fn time(&mut self, time: Time) {
        self.quoted(|out| time.put_text(out), SEPARATOR);
    }

    fn datetime(&mut self, datetime: DateTime) {
        self.quoted(|out| datetime.put_text(out), SEPARATOR);
    }

    fn timestamp(&mut self, datetime: DateTime) {
        self.datetime(datetime);
    }

    fn opaque(&mut self, column_type: ColumnType, bytes: &[u8]) {
        self.quoted(|out| put_opaque(column_type, bytes, if QUOTED { br"\\n" } else { br"\n" }, out), SEPARATOR);
    }
}

/// `base64:type252:...`, in lines of 76 characters. The base64 crate is optional and this text is not.
pub(super) fn put_opaque(column_type: ColumnType, bytes: &[u8], line_break: &[u8], out: &mut Vec<u8>) {
    const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    out.put(*b"base64:type");
    out.put_number(column_type.0.into());
    out.push(b':');
    for (index, group) in bytes.chunks(3).enumerate() {
        if index > 0 && index.is_multiple_of(76 / 4) {
            out.extend_from_slice(line_break);
        }
        let bits = group.iter().fold(0, |bits, &byte| bits << 8 | usize::from(byte)) << (24 - group.len() * 8);
        out.put([0, 1, 2, 3].map(|place| match ALPHABET.get(bits >> (18 - place * 6) & 63) {
            Some(&letter) if place <= group.len() => letter,
            _ => b'=',
        }));
    }
}
