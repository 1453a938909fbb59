//! Reads any text as mysqlbinlog's output. The result must not depend on how the bytes arrive.

#![no_main]

use binlogue::Reader;
use binlogue_fuzz::inspect::{self, MAX_EVENTS};
use binlogue_fuzz::{Trickle, dice, is_compressed, options};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if is_compressed(data) {
        return;
    }
    let read = |reader: Reader| reader.with_options(options(&mut dice(data))).take(MAX_EVENTS);
    let whole = read(Reader::from_bytes(data.to_vec()));
    let whole = whole.inspect(|event| event.iter().for_each(|event| inspect::report(inspect::event(event))));
    let trickled = read(Reader::from_read(Trickle::new(data, dice(data))));
    assert_eq!(Vec::from_iter(whole.map(inspect::summary)), Vec::from_iter(trickled.map(inspect::summary)));
    let changes = Reader::from_bytes(data.to_vec()).with_options(options(&mut dice(data))).changes();
    changes.take(MAX_EVENTS).filter_map(Result::err).for_each(inspect::print);
});
