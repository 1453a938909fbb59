use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use binlogue::{Error, ErrorKind, Event, EventType, Reader, Result};

use crate::common;

fn printed(name: &str) -> Vec<u8> {
    fs::read(common::testdata("pasted").join(format!("{name}.txt"))).unwrap()
}

fn read(text: impl AsRef<[u8]>) -> Result<Vec<Event>> {
    Reader::from_bytes(text.as_ref().to_vec()).collect()
}

fn failure(text: impl AsRef<[u8]>) -> Error {
    read(text).unwrap_err()
}

/// The `Table_map` and rows events, with their offsets.
fn with_tables(events: &[Event]) -> Vec<(u64, Vec<u8>)> {
    let events = events.iter().filter(|event| event.table().is_some());
    events.map(|event| (event.offset(), event.as_bytes().to_vec())).collect()
}

/// The first statement of a case: a `Table_map` and a rows event.
fn statement(case: &str) -> Vec<(u64, Vec<u8>)> {
    with_tables(&common::events_of(case))[..2].to_vec()
}

fn lines(events: &[(u64, Vec<u8>)]) -> String {
    let lines = events.iter().flat_map(|(_, event)| event.chunks(57));
    lines.map(|line| STANDARD.encode(line) + "\n").collect()
}

fn block(events: &[(u64, Vec<u8>)]) -> String {
    format!("BINLOG '\n{}'/*!*/;\n", lines(events))
}

#[test]
fn the_output_of_both_tools_holds_the_rows_of_the_files() {
    for case in ["mysql84-shop", "mariadb-gtids"] {
        let events = read(printed(case)).unwrap();
        assert_eq!(with_tables(&events), with_tables(&common::events_of(case)));
        assert_eq!(common::changes_in(&events).len(), common::selected(case).len());
        assert!(events.iter().all(|event| !event.format().server_version().is_empty()));
    }
}

#[test]
fn a_bare_block_is_read_however_it_was_saved() {
    for (case, has_crc) in [("mysql84-shop", true), ("mysql84-no-checksum", false), ("mariadb-no-checksum", false)] {
        let expected = statement(case);
        let (text, base64) = (block(&expected), lines(&expected));
        let (first, second) = base64.split_at(base64.len() / 2 + 1);
        let forms = [
            text.clone().into_bytes(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            format!("It's this:\n```sql\n    {}```", text.replace('\n', "\n    ")).into_bytes(),
            format!("mysql> {}", text.replace('\n', " ")).into_bytes(),
            text.replace('\n', "").into_bytes(),
            format!("# at 4\nBINLOG '\n{base64}").into_bytes(),
            format!("BINLOG '\n{base64}### INSERT INTO t\n###   @1='; BINLOG '\n").into_bytes(),
            format!(
                "SET @binlog_fragment_0 ='\n{first}'/*!*/;\nSET @binlog_fragment_1 ='\n{second}'/*!*/;\n\
                 BINLOG @binlog_fragment_0, @binlog_fragment_1/*!*/;\n"
            )
            .into_bytes(),
        ];
        for (index, form) in forms.iter().enumerate() {
            let events = read(form).unwrap_or_else(|error| panic!("{case}, form {index}: {error}"));
            assert_eq!(with_tables(&events), expected, "{case}, form {index}");
            assert!(events.iter().all(|event| event.format().has_checksums() == has_crc));
        }
    }
}

#[test]
fn a_damaged_event_does_not_pass_for_one_without_a_crc() {
    let events = common::events_of("mysql84-shop");
    let xid = events.iter().find(|event| event.event_type() == EventType::XID).unwrap();
    let both = statement("mysql84-shop");
    let cases = [(both.clone(), 0..1), (both.clone(), 1..2), (both, 0..2), (vec![(0, xid.as_bytes().to_vec())], 0..1)];
    for (mut events, damaged) in cases {
        events[damaged].iter_mut().for_each(|(_, event)| event[0] ^= 1);
        let first_fault = Reader::from_bytes(block(&events)).position(|item| item.is_err());
        assert_eq!(first_fault, Some(usize::from(events[0] == statement("mysql84-shop")[0])));
        assert_eq!(failure(block(&events)).kind(), ErrorKind::Checksum);
    }
}

#[test]
fn bad_base64_is_an_error_with_its_line() {
    let text = block(&statement("mysql84-shop"));
    let error = failure(format!("\n{}!{}", &text[..20], &text[21..]));
    assert_eq!((error.kind(), &error.message()[..7]), (ErrorKind::Malformed, "line 3:"));
    assert_eq!(failure(&text[..60]).kind(), ErrorKind::Truncated);
    for lost in 9..text.rfind('\'').unwrap() {
        let damaged = [&text[..lost], &text[lost + 1..]].concat();
        assert_eq!(read(damaged).is_ok(), &text[lost..=lost] == "\n", "{lost}");
    }
}

#[test]
fn text_without_a_block_is_not_a_binlog() {
    for (text, is_hinted) in [(printed("decode-rows"), true), (b"SELECT 1;\n".to_vec(), false)] {
        let error = failure(text);
        assert_eq!((error.kind(), error.message().contains("decode-rows")), (ErrorKind::NotBinlog, is_hinted));
    }
}
