//! Reads any text as a filter, and tries it on logs with every type. `X AND NOT X` must select no row.

#![no_main]

use binlogue::{Reader, Selection};
use binlogue_fuzz::inspect;

const LOGS: [&[u8]; 3] = [
    include_bytes!("../../testdata/mysql84-types/mysql-bin.000001"),
    include_bytes!("../../testdata/mariadb-column-kinds/mysql-bin.000001"),
    include_bytes!("../../testdata/mysql84-row-images/mysql-bin.000001"),
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (column, value) = text.split_once('=').unwrap_or_default();
    match Selection::new().filter(text) {
        Ok(selection) => {
            has_rows(selection);
            if let Ok(contradiction) = Selection::new().filter(&format!("({text}\n) AND NOT ({text}\n)")) {
                assert!(!has_rows(contradiction));
            }
        }
        Err(error) if column.starts_with('@') => {
            inspect::print(error);
            has_rows(Selection::new().where_equals(column, value));
        }
        Err(error) => inspect::print(error),
    }
});

fn has_rows(selection: Selection) -> bool {
    LOGS.iter().fold(false, |has_rows, log| {
        let mut events = Reader::from_bytes(*log).select(selection.clone());
        let count = events.by_ref().filter(|event| event.as_ref().expect("it is sound").event_type().is_rows()).count();
        events.take_warnings().iter().for_each(inspect::print);
        has_rows || count > 0
    })
}
