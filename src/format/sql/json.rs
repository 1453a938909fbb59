//! MySQL's JSON as an expression that gives each scalar the type that it had.

use super::literal::{needs_no_escape, put_hex, put_quoted, put_real, put_text};
use crate::codes::ColumnType;
use crate::digits::Sink;
use crate::error::{Error, ErrorKind, Result};
use crate::value::{Date, DateTime, Decimal, Json, JsonDiffOperation, JsonDiffs, JsonVisitor, Shortest, Time};

/// With `is_compared`, the expression need only have the same text.
pub(super) fn put_json(json: Json<'_>, is_compared: bool, out: &mut Vec<u8>) -> Result<()> {
    out.put(*b"CAST(");
    let mut survey = TextIsExact(true);
    json.walk(&mut survey)?;
    if survey.0 {
        out.push(b'\'');
        let start = out.len();
        json.write_text(out)?;
        if needs_no_escape(out.get(start..).unwrap_or_default()) {
            out.push(b'\'');
        } else {
            let text = out.split_off(start);
            out.pop();
            let invalid = |_| Error::new(ErrorKind::InvalidValue, "the JSON is not UTF-8");
            put_text(str::from_utf8(&text).map_err(invalid)?, out);
        }
    } else {
        let mut builder = Builder { out, is_compared, unwritable: None };
        json.walk(&mut builder)?;
        builder.drop_separator();
        if let Some(what) = builder.unwritable {
            let message = format!("the JSON holds a {what}, which no SQL expression gives; BINLOG statements keep it");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
    }
    out.put(*b" AS JSON)");
    Ok(())
}

pub(super) fn put_diffs(diffs: JsonDiffs<'_>, column: &str, out: &mut Vec<u8>) -> Result<()> {
    let diffs = diffs.iter().collect::<Result<Vec<_>>>()?;
    for diff in diffs.iter().rev() {
        out.extend_from_slice(match diff.operation() {
            JsonDiffOperation::Replace => b"JSON_REPLACE(",
            JsonDiffOperation::Insert if diff.path().ends_with(']') => b"JSON_ARRAY_INSERT(",
            JsonDiffOperation::Insert => b"JSON_INSERT(",
            JsonDiffOperation::Remove => b"JSON_REMOVE(",
        });
    }
    out.extend_from_slice(column.as_bytes());
    for diff in diffs {
        out.put(*b", ");
        put_text(diff.path(), out);
        if let Some(value) = diff.value() {
            out.put(*b", ");
            put_json(value, false, out)?;
        }
        out.push(b')');
    }
    Ok(())
}

/// Whether the server reads a document's text back as the same document.
struct TextIsExact(bool);

/// From here up, the server's parser makes an integer unsigned.
const FIRST_UNSIGNED: u64 = 1 << 32;

impl JsonVisitor<'_> for TextIsExact {
    fn null(&mut self) {}
    fn bool(&mut self, _: bool) {}
    fn string(&mut self, _: &str) {}
    fn start_array(&mut self, _: usize) {}
    fn end_array(&mut self) {}
    fn start_object(&mut self, _: usize) {}
    fn key(&mut self, _: &str) {}
    fn end_object(&mut self) {}

    fn int(&mut self, number: i64) {
        self.0 &= number < FIRST_UNSIGNED as i64;
    }

    fn uint(&mut self, number: u64) {
        self.0 &= number >= FIRST_UNSIGNED;
    }

    /// The parser divides the digits by a power of ten, which rounds right only if a double holds both. MySQL 5.7
    /// prints a whole number with no point, but reads ours.
    fn double(&mut self, number: f64) {
        let has_few_digits = number.abs() < 1e9 && (number * 1e6).round() / 1e6 == number;
        let is_exact = |it: Shortest| it.digit_count() <= 15 && (-6..15).contains(&it.point());
        self.0 = self.0 && (has_few_digits || Shortest::new(number).is_some_and(is_exact));
    }

    fn decimal(&mut self, _: Decimal<'_>) {
        self.0 = false;
    }

    fn date(&mut self, _: Date) {
        self.0 = false;
    }

    fn time(&mut self, _: Time) {
        self.0 = false;
    }

    fn datetime(&mut self, _: DateTime) {
        self.0 = false;
    }

    fn timestamp(&mut self, _: DateTime) {
        self.0 = false;
    }

    fn opaque(&mut self, _: ColumnType, _: &[u8]) {
        self.0 = false;
    }
}

/// Writes calls of `JSON_OBJECT` and `JSON_ARRAY`, with a separator after every argument.
struct Builder<'o> {
    out: &'o mut Vec<u8>,
    is_compared: bool,
    unwritable: Option<String>,
}

impl Builder<'_> {
    fn argument(&mut self, put: impl FnOnce(&mut Vec<u8>)) {
        put(self.out);
        self.out.put(*b", ");
    }

    #[inline(always)]
    fn cast(&mut self, put: impl FnOnce(&mut Vec<u8>), sql_type: &str) {
        self.out.put(*b"CAST(");
        put(self.out);
        self.out.put(*b" AS ");
        self.out.extend_from_slice(sql_type.as_bytes());
        self.out.put(*b"), ");
    }

    fn drop_separator(&mut self) {
        if self.out.ends_with(b", ") {
            self.out.truncate(self.out.len() - 2);
        }
    }
}

impl JsonVisitor<'_> for Builder<'_> {
    fn null(&mut self) {
        self.cast(|out| out.put(*b"'null'"), "JSON");
    }

    fn bool(&mut self, value: bool) {
        self.cast(|out| put_text(if value { "true" } else { "false" }, out), "JSON");
    }

    fn int(&mut self, number: i64) {
        let put = |out: &mut Vec<u8>| {
            out.put_first(*b"-", usize::from(number < 0));
            out.put_number(number.unsigned_abs());
        };
        self.cast(put, "SIGNED");
    }

    fn uint(&mut self, number: u64) {
        self.cast(|out| out.put_number(number), "UNSIGNED");
    }

    fn double(&mut self, number: f64) {
        self.argument(|out| put_real(number, out));
    }

    fn string(&mut self, text: &str) {
        self.argument(|out| put_text(text, out));
    }

    fn start_array(&mut self, _: usize) {
        self.out.put(*b"JSON_ARRAY(");
    }

    fn end_array(&mut self) {
        self.drop_separator();
        self.out.put(*b"), ");
    }

    fn start_object(&mut self, _: usize) {
        self.out.put(*b"JSON_OBJECT(");
    }

    fn key(&mut self, key: &str) {
        self.string(key);
    }

    fn end_object(&mut self) {
        self.end_array();
    }

    fn decimal(&mut self, decimal: Decimal<'_>) {
        let (precision, scale) = (decimal.precision().min(65), decimal.scale());
        self.cast(|out| decimal.put_text(out), &format!("DECIMAL({precision},{scale})"));
    }

    fn date(&mut self, date: Date) {
        self.cast(|out| put_quoted(out, |out| date.put_text(out)), "DATE");
    }

    fn time(&mut self, time: Time) {
        let text = time.to_string();
        if self.is_compared {
            return self.cast(|out| put_text(&format!("\"{text}\""), out), "JSON");
        }
        // Older servers take every 32 hours for a day when they put a TIME in a document. The script asks whether this
        // one does, and makes up for it. Where that is out of range, the statement fails.
        let literal = match time.hour() {
            ..32 => format!("'{text}'"),
            hour => {
                let longer = text.replacen(&hour.to_string(), &(hour + (hour - 8) / 24 * 8).to_string(), 1);
                format!("IF(CONCAT(JSON_ARRAY(TIME'32:00:00')) LIKE '%32%', '{text}', '{longer}')")
            }
        };
        self.cast(|out| out.extend_from_slice(literal.as_bytes()), "TIME(6)");
    }

    fn datetime(&mut self, datetime: DateTime) {
        self.cast(|out| put_quoted(out, |out| datetime.put_text(out)), "DATETIME(6)");
    }

    fn timestamp(&mut self, _: DateTime) {
        self.unwritable = Some("TIMESTAMP".to_owned());
    }

    fn opaque(&mut self, column_type: ColumnType, bytes: &[u8]) {
        match column_type {
            ColumnType::VARCHAR => self.argument(|out| {
                // Alone it would be a BIT to MySQL 5.7.
                out.put(*b"_binary ");
                put_hex(bytes, out);
            }),
            _ => self.unwritable = Some(format!("value of type {column_type}")),
        }
    }
}
