//! `parse::table_map`. A table's keys and columns must agree.

#![no_main]

use std::hint::black_box;

use binlogue::{EventType, parse};
use binlogue_fuzz::single;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some(event) = single::event_of_type(data, EventType::TABLE_MAP) else { return };
    let Some(table) = single::parsed(&event, parse::table_map(single::format(data))) else { return };
    assert!(table.primary_key().iter().chain(table.key()).all(|&index| index < table.columns().len()));
    for (index, column) in table.columns().iter().enumerate() {
        assert_eq!(column.index(), index);
        black_box((column.data_type(), column.charset(), column.length(), column.scale(), column.labels()));
    }
});
