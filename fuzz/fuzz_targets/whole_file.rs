//! Reads any bytes as a binlog: its events with every value, then its committed changes. Half are read with salvage.

#![no_main]

use binlogue::parse::{self, nom::Parser, nom::combinator::complete, nom::multi::many1};
use binlogue::{ChangeKind, Error, ErrorKind, Reader, Selection};
use binlogue_fuzz::inspect::{self, MAX_EVENTS};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    binlogue_fuzz::log::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut dice = binlogue_fuzz::dice(data);
    let options = binlogue_fuzz::options(&mut dice).salvage(dice.bool());
    let reader = || Reader::from_bytes(data.to_vec()).with_options(options.clone());
    for event in reader().take(MAX_EVENTS) {
        inspect::report(event.and_then(|event| inspect::event(&event)));
    }
    let framed = (parse::magic, parse::format_description, many1(complete(parse::event_bytes))).parse(data);
    inspect::report(framed.map(drop).map_err(Error::from));
    if dice.u8(..4) == 0 {
        let selection = Selection::new().table("*.*s").expect("the pattern is valid");
        let selection = match dice.u8(..4) {
            0 => selection.where_equals("id", "1"),
            1 => selection.filter("old.@2 < new.@2 OR @3 LIKE '%1' OR @2 IN (1, 'a')").expect("the filter is valid"),
            2 => selection.grep("(?i)insert").expect("the pattern is valid"),
            _ => selection,
        };
        reader().select(selection).take(MAX_EVENTS).map(inspect::summary).for_each(inspect::print);
    }

    let mut changes = reader().changes();
    let (mut is_open, mut has_failed) = (false, false);
    for change in changes.by_ref().take(MAX_EVENTS) {
        assert!(!has_failed, "an error is the last item");
        match change.as_ref().map(|change| change.kind()).map_err(Error::kind) {
            Ok(kind) => {
                assert_eq!(is_open, kind != ChangeKind::Begin, "{kind:?} is out of place");
                is_open = kind != ChangeKind::Commit;
            }
            Err(ErrorKind::Skipped) => {}
            Err(_) => has_failed = true,
        }
    }
    changes.take_warnings().iter().for_each(inspect::print);
    if let Ok(Some(checkpoint)) = changes.checkpoint() {
        inspect::checkpoint(&checkpoint);
    }
});
