//! `parse::format_description`. A format that it accepts must be safe to parse other events with.

#![no_main]

use std::hint::black_box;

use binlogue::{EventType, parse};
use binlogue_fuzz::log::{HEADER_LEN, TYPE};
use binlogue_fuzz::single;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some(mut event) = single::event_of_type(data, EventType::FORMAT_DESCRIPTION) else { return };
    // Otherwise no mutation would get past the CRC.
    if let Some((covered, crc)) = event.split_last_chunk_mut().filter(|it| it.0.len() >= HEADER_LEN && data[0] < 250) {
        *crc = crc32fast::hash(covered).to_le_bytes();
    }
    let Some(format) = single::parsed(&event, parse::format_description) else { return };
    black_box((format.flavor(), format.server_version(), format.startup_time(), format.is_in_use()));
    if data[1] != EventType::FORMAT_DESCRIPTION.0 && !format.has_checksums() {
        event[TYPE] = data[1];
        black_box(single::parsed(&event, parse::event(&format, |_| None)));
    }
});
