//! Reads any text as a table pattern, a Maxwell filter and a Canal filter, and tries each on a log. Canal's black list
//! must take out just the tables that the same pattern lets in.

#![no_main]

use binlogue::{Reader, Result, Selection};
use binlogue_fuzz::inspect;

const LOG: &[u8] = include_bytes!("../../testdata/mysql84-shop/mysql-bin.000001");

libfuzzer_sys::fuzz_target!(|text: &str| {
    count(Selection::new().table(text));
    count(Selection::new().maxwell_filter(text));
    if let Some(allowed) = count(Selection::new().canal_filter(text))
        && !text.trim_matches(|c: char| c == ',' || c.is_whitespace()).is_empty()
    {
        let others = count(Selection::new().canal_black_filter(text)).expect("the syntax is the same");
        assert_eq!(Some(allowed + others), count(Ok(Selection::new())));
    }
});

/// The number of rows events that are selected.
fn count(selection: Result<Selection>) -> Option<usize> {
    let mut events = Reader::from_bytes(LOG).select(selection.map_err(inspect::print).ok()?);
    let count = events.by_ref().filter(|event| event.as_ref().expect("it is sound").event_type().is_rows()).count();
    events.take_warnings().iter().for_each(inspect::print);
    Some(count)
}
