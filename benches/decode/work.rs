//! The work done on a binlog, shared with `benches/peers`.

use std::hint::black_box;

use binlogue::{Body, Column, JsonVisitor, Reader, Result, RowVisitor, Value};

/// Parses every event's body and decodes every value, in one pass. Returns the number of row changes.
pub fn visit_rows(reader: Reader) -> Result<u64> {
    let mut counter = Counter { changes: 0 };
    for event in reader {
        match &event?.body()? {
            Body::Rows(rows) => rows.visit(&mut counter)?,
            other => _ = black_box(other),
        }
    }
    Ok(counter.changes)
}

/// Forces the work that a lazy value puts off.
#[inline(always)]
pub fn consume(value: Value<'_>) -> Result<()> {
    match value {
        Value::Str(bytes) if bytes.is_binary() => _ = black_box(bytes.to_bytes()?),
        Value::Str(text) => _ = black_box(text.to_str()?),
        Value::Json(document) => document.walk(&mut Leaves)?,
        other => _ = black_box(&other),
    }
    Ok(())
}

/// Takes each key, string and number of a document.
struct Leaves;

impl<'a> JsonVisitor<'a> for Leaves {
    fn bool(&mut self, value: bool) {
        black_box(value);
    }

    fn int(&mut self, number: i64) {
        black_box(number);
    }

    fn uint(&mut self, number: u64) {
        black_box(number);
    }

    fn double(&mut self, number: f64) {
        black_box(number);
    }

    fn string(&mut self, text: &'a str) {
        black_box(text);
    }

    fn key(&mut self, key: &'a str) {
        black_box(key);
    }
}

struct Counter {
    changes: u64,
}

impl<'a> RowVisitor<'a> for Counter {
    #[inline(always)]
    fn value(&mut self, _: &'a Column, value: Value<'a>) -> Result<()> {
        consume(value)
    }

    fn end_row(&mut self) -> Result<()> {
        self.changes += 1;
        Ok(())
    }
}
