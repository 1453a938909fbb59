//! `parse::event`, on an event of any type that needs no table.

#![no_main]

use binlogue::EventType;
use binlogue::parse::{self, Parsed};
use binlogue_fuzz::{inspect, single};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some(event) = single::event(data) else { return };
    let format = single::format(data);
    let Some((header, parsed)) = single::parsed(&event, parse::event(format, |_| None)) else { return };
    assert_eq!(header.size() as usize, data.len());
    if header.event_type() == EventType::XID {
        assert!(single::parsed(&event, parse::xid(format)).is_some());
    }
    if let Parsed::Body(body) = parsed {
        inspect::fields(&body);
    }
});
