//! `parse::query`, with its status variables. The statement must be the end of the event.

#![no_main]

use std::hint::black_box;

use binlogue::{EventType, parse};
use binlogue_fuzz::{inspect, single};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some(event) = single::event_of_type(data, EventType::QUERY) else { return };
    let Some(query) = single::parsed(&event, parse::query(single::format(data))) else { return };
    assert!(event.ends_with(query.sql()));
    black_box((query.database(), query.sql_text().is_ok(), query.thread_id(), query.exec_time(), query.error_code()));
    inspect::status_vars(query.status_vars());
});
