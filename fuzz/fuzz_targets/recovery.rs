//! Gives a log to `extract`, `undo` or `MysqlbinlogScript`. An extract must read back as the same rows.

#![no_main]

use std::io::{self, Cursor};

use binlogue::format::MysqlbinlogScript;
use binlogue::undo::{Form, Undo};
use binlogue::{Changes, Reader, Result, Selection};
use binlogue_fuzz::inspect::{self, MAX_EVENTS};
use binlogue_fuzz::{generate, log};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    binlogue_fuzz::log::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut dice = binlogue_fuzz::dice(data);
    let Ok(log) = (if data.starts_with(log::MAGIC) { Ok(data.to_vec()) } else { generate::log(data) }) else { return };
    let options = binlogue_fuzz::options(&mut dice);
    let read = |log: &[u8]| Reader::from_bytes(log.to_vec()).with_options(options.clone());
    if read(&log).take(MAX_EVENTS).count() == MAX_EVENTS {
        return;
    }
    match dice.u8(..4) {
        0 | 1 => {
            let mut out = Cursor::new(Vec::new());
            if binlogue::write::extract(read(&log).changes(), &mut out, inspect::print).is_ok()
                && let Ok(expected) = rows(read(&log).changes())
            {
                assert_eq!(expected, rows(read(out.get_ref()).changes()).expect("an extract can be read"));
            }
        }
        2 => {
            let form = [Form::Sql, Form::SqlSkippingConflicts, Form::Binlog][dice.usize(..3)];
            let script = Undo::new(Selection::new()).form(form).prepare(|| Ok(read(&log)));
            inspect::report(
                script.map(|script| script.write_to(io::sink()).expect("it is refused before its first line")),
            );
        }
        _ => {
            let mut script = MysqlbinlogScript::new();
            let folder = tempfile::tempdir().expect("a temporary folder can be made");
            script.set("local-load", &folder.path().to_string_lossy()).expect("the setting is valid");
            script.set("verbose", &dice.u8(..3).to_string()).expect("the setting is valid");
            inspect::report(script.write(|| Ok(read(&log)), Selection::new(), |_| Ok(()), inspect::print));
        }
    }
});

/// The table and the bytes of each row change.
fn rows(changes: Changes) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for change in changes {
        let change = change?;
        let Some(rows) = change.rows()? else { continue };
        for row in &rows {
            let row = row?;
            let images =
                [row.before(), row.after()].map(|it| it.map(|it| Vec::from_iter(it.iter().map(|it| it.as_bytes()))));
            lines.push(format!("{} {images:?}", rows.table()));
        }
    }
    Ok(lines)
}
