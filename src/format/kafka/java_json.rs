//! JSON text as the Java programs write it.

use crate::codes::ColumnType;
use crate::digits::Sink;
#[cfg(any(feature = "debezium", feature = "maxwell"))]
use crate::error::Fault;
use crate::error::Result;
#[cfg(any(feature = "debezium", feature = "maxwell"))]
use crate::format::json_text::close;
use crate::format::json_text::{put_base64, put_quoted};
#[cfg(any(feature = "debezium", feature = "maxwell"))]
use crate::value::Vector;
use crate::value::java::{put_big_decimal, put_exact_double, put_java_float};
use crate::value::{Date, DateTime, Decimal, Json, JsonVisitor, Time, put_escaped};

/// The JSON writer to imitate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// Jackson's writer of bytes. It writes only strings here.
    Jackson,
    /// mysql-binlog-connector-java, which Maxwell and Debezium use.
    Connector,
    Canal,
}

/// Appends a string, with its quotes, as Jackson writes it to bytes.
#[inline]
#[cfg(any(feature = "debezium", feature = "maxwell"))]
pub(super) fn put_jackson_string(text: &str, out: &mut Vec<u8>) {
    put_string(text, Style::Jackson, out);
}

/// Appends a document as mysql-binlog-connector-java prints it. An empty one is `null`.
#[cfg(any(feature = "debezium", feature = "maxwell"))]
pub(super) fn put_compact_json(json: Json<'_>, out: &mut Vec<u8>) -> Result<()> {
    put_json(json, Style::Connector, out)
}

/// Appends a document as Canal prints it. An empty one is `null`.
#[cfg(feature = "canal")]
pub(super) fn put_canal_json(json: Json<'_>, out: &mut Vec<u8>) -> Result<()> {
    put_json(json, Style::Canal, out)
}

fn put_json(json: Json<'_>, style: Style, out: &mut Vec<u8>) -> Result<()> {
    let start = out.len();
    json.walk(&mut Writer { out, style, follows_value: false }).inspect_err(|_| out.truncate(start))
}

#[inline]
fn put_string(text: &str, style: Style, out: &mut Vec<u8>) {
    out.push(b'"');
    // With no early exit, this is checked many bytes at a time.
    let unusual = |byte: u8| !(0x20..0xf0).contains(&byte) || (style == Style::Canal && matches!(byte, 0x7f | 0xc2));
    if text.bytes().fold(false, |found, byte| found | unusual(byte)) {
        put_unusual(text, style, out);
    } else {
        put_escaped(text, out);
    }
    out.push(b'"');
}

fn put_unusual(text: &str, style: Style, out: &mut Vec<u8>) {
    let by_number = |character: char| match character {
        '\n' | '\r' | '\t' => false,
        '\x08' | '\x0c' | '\x7f'..='\u{a0}' => style == Style::Canal,
        '\u{10000}'.. => style == Style::Jackson,
        _ => character < ' ',
    };
    for piece in text.split_inclusive(by_number) {
        let mut plain = piece.chars();
        let Some(last) = plain.next_back().filter(|&last| by_number(last)) else { return put_escaped(piece, out) };
        put_escaped(plain.as_str(), out);
        for &mut unit in last.encode_utf16(&mut [0; 2]) {
            let ten = if style == Style::Canal { b'a' } else { b'A' };
            out.put(*br"\u");
            out.put([12, 8, 4, 0].map(|shift| match (unit >> shift & 15) as u8 {
                digit @ ..10 => b'0' + digit,
                digit => ten + digit - 10,
            }));
        }
    }
}

struct Writer<'o> {
    out: &'o mut Vec<u8>,
    style: Style,
    follows_value: bool,
}

impl Writer<'_> {
    #[inline]
    fn put_mark(&mut self, mark: u8) {
        self.out.put_first([mark, b' '], if self.style == Style::Canal { 2 } else { 1 });
    }

    /// Where to write the next value or key.
    #[inline]
    fn next(&mut self) -> &mut Vec<u8> {
        if std::mem::replace(&mut self.follows_value, true) {
            self.put_mark(b',');
        }
        self.out
    }

    fn open(&mut self, bracket: u8) {
        self.next().push(bracket);
        self.follows_value = false;
    }

    fn close(&mut self, bracket: u8) {
        self.out.push(bracket);
        self.follows_value = true;
    }

    /// `put` writes six fraction digits. Canal drops them from a zero value, and the connector drops trailing zeros.
    fn temporal(&mut self, is_zero: bool, put: impl FnOnce(&mut Vec<u8>)) {
        let trim = is_zero || self.style == Style::Connector;
        put_quoted(self.next(), |out| {
            put(out);
            while trim && out.pop_if(|last| *last == b'0').is_some() {}
            out.pop_if(|last| *last == b'.');
        });
    }
}

impl JsonVisitor<'_> for Writer<'_> {
    fn null(&mut self) {
        self.next().put(*b"null");
    }

    fn bool(&mut self, value: bool) {
        self.next().extend_from_slice(if value { b"true" } else { b"false" });
    }

    fn int(&mut self, number: i64) {
        self.next().put_first(*b"-", usize::from(number < 0));
        self.out.put_number(number.unsigned_abs());
    }

    fn uint(&mut self, number: u64) {
        self.next().put_number(number);
    }

    fn double(&mut self, number: f64) {
        if self.style == Style::Canal || number == 0.0 || (1e-3..1e7).contains(&number.abs()) {
            put_java_float(number, self.next());
        } else {
            put_exact_double(number, self.next());
        }
    }

    fn string(&mut self, text: &str) {
        put_string(text, self.style, self.next());
    }

    fn start_array(&mut self, _: usize) {
        self.open(b'[');
    }

    fn end_array(&mut self) {
        self.close(b']');
    }

    fn start_object(&mut self, _: usize) {
        self.open(b'{');
    }

    fn key(&mut self, key: &str) {
        self.string(key);
        self.put_mark(b':');
        self.follows_value = false;
    }

    fn end_object(&mut self) {
        self.close(b'}');
    }

    fn decimal(&mut self, decimal: Decimal<'_>) {
        match self.style {
            Style::Canal => decimal.put_text(self.next()),
            _ => put_big_decimal(decimal, self.next()),
        }
    }

    fn date(&mut self, date: Date) {
        if self.style != Style::Canal {
            return put_quoted(self.next(), |out| date.put_text(out));
        }
        self.temporal(date.is_zero(), |out| {
            date.put_text(out);
            out.put(*b" 00:00:00.000000");
        });
    }

    fn time(&mut self, time: Time) {
        self.temporal(time.as_micros() == 0, |out| time.put_text(out));
    }

    fn datetime(&mut self, datetime: DateTime) {
        self.temporal(datetime.date().is_zero() && datetime.time().as_micros() == 0, |out| datetime.put_text(out));
    }

    fn timestamp(&mut self, datetime: DateTime) {
        self.datetime(datetime);
    }

    fn opaque(&mut self, _: ColumnType, bytes: &[u8]) {
        match (self.style, str::from_utf8(bytes)) {
            (Style::Canal, Ok(text)) => self.string(text),
            // Canal would replace these bytes. They are kept as it keeps a BLOB's: each as the code point of its value.
            (Style::Canal, Err(_)) => self.string(&String::from_iter(bytes.iter().copied().map(char::from))),
            _ => put_base64(bytes, self.next()),
        }
    }
}

/// Appends an array of floats.
#[cfg(any(feature = "debezium", feature = "maxwell"))]
pub(super) fn put_java_vector(vector: Vector<'_>, out: &mut Vec<u8>) -> Result<()> {
    let start = out.len();
    for element in vector.iter() {
        if !element.is_finite() {
            return Err(Fault::Float.into());
        }
        out.push(b',');
        put_java_float(element, out);
    }
    close(start, *b"[]", out);
    Ok(())
}
