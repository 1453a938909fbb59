//! Writes a value with `LogBuilder`. It must read back without error, and its text must write the same value again.
//!
//! The input is a column's type, a line break, and the value.

#![no_main]

use binlogue::write::LogBuilder;
use binlogue::{Charset, OwnedRow, OwnedValue, Reader, Value};
use binlogue_fuzz::inspect;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut parts = data.splitn(2, |&byte| byte == b'\n');
    let (Some(Ok(data_type)), Some(given)) = (parts.next().map(str::from_utf8), parts.next()) else { return };
    let mut log = LogBuilder::new("d").expect("the name is valid");
    if log.statement(&format!("CREATE TABLE t (c {data_type})")).is_err() {
        return;
    }
    let is_taken = log.insert("t", &[&given]).is_ok();
    let events = Vec::from_iter(Reader::from_bytes(log.finish().expect("it ends")).map(|it| it.expect("it is sound")));
    let definitions = events.iter().flat_map(|event| event.schema_changes()).filter_map(|change| change.after.clone());
    for column in definitions.flat_map(|table| table.columns.clone()) {
        OwnedValue::parse(&column, given).iter().for_each(|parsed| inspect::value(&parsed.as_value()));
    }
    if !is_taken {
        return;
    }
    let row = written(data_type, given).expect("it was taken before");
    let cell = row.as_row().get_at(0).expect("the row has a value");
    let value = cell.value().expect("what was written is valid");
    inspect::value(&value);
    let text = match value {
        Value::Bit(bit) => bit.get().to_string().into_bytes(),
        Value::Float(float) => float.to_string().into_bytes(),
        Value::Str(string) if string.charset() == Some(Charset::BINARY) && !string.is_binary() => return,
        Value::Str(string) if string.is_binary() => cell.convert().expect("it has bytes"),
        Value::Geometry(_) | Value::Vector(_) => cell.convert().expect("it has bytes"),
        _ => cell.convert::<String>().expect("it has a text").into_bytes(),
    };
    let again = written(data_type, &text).expect("a value's own text is taken");
    assert_eq!(Some(value), again.as_row().get_at(0).and_then(|cell| cell.value().ok()));
});

fn written(data_type: &str, value: &[u8]) -> Option<OwnedRow> {
    let mut log = LogBuilder::new("d").ok()?;
    log.statement(&format!("CREATE TABLE t (c {data_type})")).ok()?.insert("t", &[&value]).ok()?;
    let event = Reader::from_bytes(log.finish().ok()?).flatten().find(|event| event.event_type().is_rows())?;
    Some(event.rows().ok()??.iter().next()?.ok()?.after()?.into_owned())
}
