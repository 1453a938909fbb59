//! What other servers write, patched into real logs.

use binlogue::{Body, Decoder, ErrorKind, EventType, Options, Reader};
use bytes::Bytes;

use crate::common::listed_events;
use crate::robustness::build::{
    FLAGS_AT, HEADER_LEN, LOG_POS_AT, TYPE_AT, fixture, header, log, patched, put_u32, split,
};
use crate::robustness::outcome::Outcome;

const IGNORABLE: u8 = 0x80;

#[track_caller]
fn assert_same_changes(patched: &[u8], real: &[u8]) {
    assert_ne!(patched, real);
    let (outcome, expected) = (Outcome::of(patched), Outcome::of(real));
    assert!(outcome.is_clean(), "{:?}", outcome.errors);
    assert!(expected.changes.len() > 10 && outcome.changes == expected.changes);
}

/// Puts 4.25 GiB of events before a real log's, and checks each offset.
fn assert_offsets_pass_4_gib(mut decoder: Decoder, skipped_magic: usize) {
    const FILLER: u32 = 1 << 20;
    let (start, real) = (log("mysql84", &[]), fixture("mysql84-no-checksum"));
    let mut offset = start.len() as u64;
    decoder.push(start[skipped_magic..].to_vec());
    assert_eq!(decoder.next_event().unwrap().unwrap().end_offset(), offset);
    let body = Bytes::from(vec![0; FILLER as usize - HEADER_LEN]);
    let fillers = std::iter::repeat_n((header(EventType::IGNORABLE, FILLER), body), 4352);
    let events = split(&real).into_iter().skip(1).map(|event| (event.to_vec(), Bytes::new()));
    for (mut head, rest) in fillers.chain(events) {
        let end = offset + (head.len() + rest.len()) as u64;
        put_u32(&mut head, LOG_POS_AT, end as u32);
        decoder.push(head);
        decoder.push(rest);
        let event = decoder.next_event().unwrap().unwrap();
        assert_eq!((event.offset(), event.end_offset()), (offset, end));
        event.body().unwrap();
        offset = end;
    }
    assert!(offset > 1 << 32);
    decoder.finish().unwrap();
}

#[test]
fn offsets_in_a_file_pass_4_gib_while_log_pos_wraps() {
    assert_offsets_pass_4_gib(Decoder::for_file(Options::new()), 0);
}

#[test]
fn offsets_in_a_stream_pass_4_gib_while_log_pos_wraps() {
    assert_offsets_pass_4_gib(Decoder::for_stream(Options::new()), 4);
}

#[test]
fn a_zero_log_pos_changes_no_offset_and_no_row() {
    let real = fixture("mariadb-shop");
    // MariaDB 11.4 leaves it out inside a transaction.
    let log = patched(&real, |event| {
        if !matches!(EventType(event[TYPE_AT]), EventType::MARIADB_GTID | EventType::XID | EventType::ROTATE) {
            put_u32(event, LOG_POS_AT, 0);
        }
    });
    assert_same_changes(&log, &real);
    for (mut decoder, start) in [(Decoder::for_file(Options::new()), 0), (Decoder::for_stream(Options::new()), 4)] {
        decoder.push(log[start..].to_vec());
        for (_, offset, _, end, _) in listed_events("mariadb-shop").into_iter().take(split(&real).len()) {
            let event = decoder.next_event().unwrap().unwrap();
            assert_eq!((event.offset(), event.end_offset()), (offset, end));
        }
    }
}

#[test]
fn unknown_metadata_fields_are_skipped() {
    let real = fixture("mysql84-shop");
    let log = patched(&real, |event| {
        if event[TYPE_AT] == EventType::TABLE_MAP.0 {
            // PolarDB's two.
            event.extend([72, 3, 4, 4, 4, 202, 0]);
        }
    });
    assert_same_changes(&log, &real);
}

#[test]
fn an_unknown_status_variable_hides_only_those_after_it() {
    const LENGTH_AT: usize = HEADER_LEN + 11;
    let (real, unknown) = (fixture("mysql84-shop"), [99, 1, 2, 3]);
    let log = patched(&real, |event| {
        if event[TYPE_AT] == EventType::QUERY.0 {
            let end = LENGTH_AT + 2 + usize::from(event[LENGTH_AT]);
            event.splice(end..end, unknown);
            event[LENGTH_AT] += unknown.len() as u8;
        }
    });
    assert_same_changes(&log, &real);
    let event = Reader::from_bytes(log).flatten().find(|event| event.event_type() == EventType::QUERY).unwrap();
    let Ok(Body::Query(query)) = event.body() else { panic!("not a query") };
    assert!(query.status_vars().sql_mode().is_some());
    assert_eq!(query.status_vars().undecoded(), unknown);
}

/// A real log with an event of this type and flags before each `Xid`.
fn with_event(real: &[u8], code: u8, flags: u8) -> Vec<u8> {
    let is_xid = |event: &[u8]| event[TYPE_AT] == EventType::XID.0;
    let doubled = split(real).into_iter().flat_map(|event| event.repeat(1 + usize::from(is_xid(event))));
    let mut is_copy = false;
    patched(&real[..4].iter().copied().chain(doubled).collect::<Vec<_>>(), |event| {
        is_copy = !is_copy && is_xid(event);
        if is_copy {
            (event[TYPE_AT], event[FLAGS_AT]) = (code, flags);
        }
    })
}

#[test]
fn an_unknown_event_is_skipped_only_if_it_is_flagged_ignorable() {
    let (real, aurora) = (fixture("mysql84-shop"), 100);
    assert_same_changes(&with_event(&real, aurora, IGNORABLE), &real);
    assert_eq!(Outcome::of(&with_event(&real, aurora, 0)).errors[0].kind(), ErrorKind::Unsupported);
}

#[test]
fn mariadb_event_172_is_an_error_even_if_it_is_flagged_ignorable() {
    for flags in [0, IGNORABLE] {
        let error = &Outcome::of(&with_event(&fixture("mariadb-shop"), 172, flags)).errors[0];
        assert_eq!((error.kind(), error.event_type()), (ErrorKind::Unsupported, Some(EventType(172))));
    }
}
