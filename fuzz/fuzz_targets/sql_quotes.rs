//! Puts any text into names and values, each followed by a marker. In the SQL and the undo of that log, no marker may
//! stand outside quotes or a comment.
//!
//! The input is a database, a table, a column, a label and a value, with a NUL after each but the last.

#![no_main]

use binlogue::format::{Encoder, Output, SqlEncoder};
use binlogue::undo::{Form, Undo};
use binlogue::write::{LogBuilder, ToValue};
use binlogue::{Reader, Result, Selection};

const MARKER: &str = "Marker";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let texts = Vec::from_iter(text.splitn(5, '\0').map(|text| format!("{text}{MARKER}")));
    let Some(log) = texts.try_into().ok().and_then(|texts| log(&texts).ok()) else { return };
    let open = || Reader::from_bytes(log.clone());

    let (mut encoder, mut out) = (SqlEncoder::new(), Output::new());
    let _ = open().changes().try_for_each(|change| encoder.encode(&change.expect("the log is sound"), &mut out));
    assert_quoted(out.as_bytes());
    for form in [Form::Sql, Form::SqlSkippingConflicts, Form::Binlog] {
        let selection = Selection::new().start_time(binlogue::Timestamp::from_seconds(1_767_225_602));
        let Ok(script) = Undo::new(selection).form(form).prepare(|| Ok(open())) else { continue };
        let mut out = Vec::new();
        script.write_to(&mut out).expect("it is refused before its first line");
        assert_quoted(&out);
    }
});

fn log([database, table, column, label, value]: &[String; 5]) -> Result<Vec<u8>> {
    let name = |name: &str| format!("`{}`", name.replace('`', "``"));
    let (column, literal) = (name(column), label.replace('\\', "\\\\").replace('\'', "''"));
    let others = format!("t TEXT, l TEXT CHARSET latin1, b BLOB, e ENUM('{literal}'), j JSON");
    let mut log = LogBuilder::new(database)?;
    log.statement(&format!("CREATE TABLE {} ({column} VARCHAR(255) PRIMARY KEY, {others})", name(table)))?;
    // A long double makes the document an expression in place of a text.
    let [plain, typed] = [1.0, 0.1 + 0.2].map(|number| serde_json::json!({ value: [value, number] }).to_string());
    let latin1 = String::from_iter(value.chars().filter(|&c| c.is_ascii() || ('\u{a0}'..='ÿ').contains(&c)));
    let old: [&dyn ToValue; 6] = [value, value, &latin1, value, label, &plain];
    let new: [&dyn ToValue; 6] = [label, label, &"", label, label, &typed];
    log.insert(table, &old)?.update(table, &old, &new)?.delete(table, &new)?;
    log.finish()
}

/// Reads the script as a server does, with a lexer of its own.
fn assert_quoted(script: &[u8]) {
    let past = |text: &[u8], end: &[u8]| text.windows(end.len()).position(|it| it == end).map(|at| at + end.len());
    let mut at = 0;
    while at < script.len() {
        let len = match &script[at..] {
            [quote @ (b'\'' | b'"' | b'`'), inside @ ..] => {
                let mut is_escaped = false;
                let ends = |byte: &u8| {
                    let was_escaped = is_escaped;
                    is_escaped = !was_escaped && *byte == b'\\' && *quote != b'`';
                    !was_escaped && byte == quote
                };
                inside.iter().position(ends).map(|len| len + 2)
            }
            rest @ ([b'#', ..] | [b'-', b'-', b' ', ..]) => past(rest, b"\n"),
            [b'/', b'*', inside @ ..] if !inside.starts_with(b"!") => past(inside, b"*/").map(|len| len + 2),
            rest => (!rest.starts_with(MARKER.as_bytes())).then_some(1),
        };
        at += len.unwrap_or_else(|| panic!("unquoted or unclosed at {at}: {}", String::from_utf8_lossy(script)));
    }
}
