//! The nom parsers of single events.

use std::collections::HashMap;
use std::fs;

use crate::common::{logs_of, readable_cases, testdata};
use binlogue::parse::nom::branch::alt;
use binlogue::parse::nom::{Err, Needed, Parser};
use binlogue::parse::{self, Parsed};
use binlogue::{Body, ErrorKind, EventType, FormatDescription, Reader, Table};

fn shop() -> (Vec<u8>, FormatDescription) {
    let log = fs::read(testdata("mysql84-shop").join("mysql-bin.000001")).unwrap();
    let format = parse::format_description(&log[4..]).unwrap().1;
    (log, format)
}

/// Offsets from the server's `SHOW BINLOG EVENTS`.
const TABLE_MAP: usize = 1278;
const WRITE_ROWS: usize = 1365;
const XID: usize = 1464;
const GTID: usize = 1495;

/// The stored bytes of each cell, which need no definition.
fn cells(rows: binlogue::Rows<'_>) -> Vec<Option<Vec<u8>>> {
    let images = rows.into_iter().map_while(Result::ok).flat_map(|change| [change.before(), change.after()]).flatten();
    images.flatten().map(|cell| cell.as_bytes().map(<[u8]>::to_vec)).collect()
}

#[test]
fn each_log_gives_the_events_and_cells_that_a_reader_gives() {
    let (mut compared, mut refused) = (0, 0);
    // A statement can span two relay logs.
    let mut tables = HashMap::<u64, Table>::new();
    for path in readable_cases().iter().flat_map(|case| logs_of(case)) {
        let log = fs::read(&path).unwrap();
        let (mut input, ()) = parse::magic(&log).unwrap();
        let mut format = parse::format_description(input).unwrap().1;
        let events = Reader::open(&path).unwrap().map_while(Result::ok);
        for event in events.filter(|event| !event.is_in_payload()) {
            let here = input;
            input = parse::event_bytes(here).unwrap().0;
            let outcome = parse::event(&format, |id| tables.get(&id))(here);
            let (rest, (header, parsed)) = match outcome {
                Err(Err::Failure(error)) if error.kind() == ErrorKind::Unsupported => {
                    assert!(event.event_type().to_string().contains("compressed"), "{path:?}: {error}");
                    refused += 1;
                    continue;
                }
                outcome => outcome.unwrap(),
            };
            assert_eq!((header, rest.len()), (event.header(), input.len()), "{path:?}");
            let Ok(body) = event.body() else { continue };
            match (parsed, body) {
                (Parsed::Format(ours), Body::FormatDescription(theirs)) => {
                    assert_eq!(&*ours, theirs);
                    format = *ours;
                }
                (Parsed::Table(ours), Body::TableMap(theirs)) => {
                    assert_eq!((ours.to_string(), ours.columns().len()), (theirs.to_string(), theirs.columns().len()));
                    tables.insert(ours.id(), *ours);
                }
                // Only a definition gives the size of MariaDB's old fractional times.
                (Parsed::Body(Body::Rows(ours)), _)
                    if ours.table().assumptions().iter().any(|it| it.starts_with("old-format")) => {}
                (Parsed::Body(Body::Rows(ours)), Body::Rows(theirs)) => {
                    assert_eq!((ours.operation(), cells(ours)), (theirs.operation(), cells(theirs)), "{path:?}");
                    compared += 1;
                }
                (Parsed::Body(ours), theirs) => assert_eq!(format!("{ours:?}"), format!("{theirs:?}"), "{path:?}"),
                (ours, theirs) => panic!("{path:?}: {ours:?} against {theirs:?}"),
            }
        }
    }
    assert!(compared > 300 && refused > 0, "{compared}, {refused}");
}

#[test]
fn a_short_input_says_how_much_it_lacks() {
    let (log, format) = shop();
    for len in 0..GTID - XID {
        let lacking = if len < 19 { 19 - len } else { GTID - XID - len };
        let outcome = parse::xid(&format)(&log[XID..XID + len]);
        assert!(matches!(outcome, Err(Err::Incomplete(needed)) if needed == Needed::new(lacking)), "{len}");
    }
    assert_eq!(binlogue::Error::from(parse::magic(&log[..2]).unwrap_err()).kind(), ErrorKind::Truncated);
    assert!(matches!(parse::magic(b"text"), Err(Err::Error(error)) if error.kind() == ErrorKind::NotBinlog));
}

#[test]
fn another_type_or_table_lets_the_next_parser_try() {
    let (log, format) = shop();
    let table_at = |offset| parse::table_map(&format)(&log[offset..]).unwrap().1;
    let (customers, orders) = (table_at(TABLE_MAP), table_at(1751));
    let name = |rows: binlogue::Rows<'_>| rows.table().name().to_owned();
    let mut any = alt((
        parse::xid(&format).map(|xid| xid.id().to_string()),
        parse::rows(&format, &orders).map(name),
        parse::rows(&format, &customers).map(name),
    ));
    assert_eq!(any.parse(&log[WRITE_ROWS..]).unwrap(), (&log[XID..], "customers".to_owned()));
    assert_eq!(any.parse(&log[XID..]).unwrap().1, "22");
    assert!(matches!(any.parse(&log[GTID..]), Err(Err::Error(error)) if error.message().contains("found Gtid")));
}

#[test]
fn values_borrow_from_the_input() {
    let (log, format) = shop();
    let (rest, table) = parse::table_map(&format)(&log[TABLE_MAP..]).unwrap();
    let change = parse::rows(&format, &table)(rest).unwrap().1.iter().next().unwrap().unwrap();
    let name = change.after().unwrap().get_at(1).unwrap().as_bytes().unwrap();
    assert_eq!(name, "Café Zoë".as_bytes());
    assert!(log[WRITE_ROWS..XID].as_ptr_range().contains(&name.as_ptr()));
}

#[test]
fn damage_is_a_failure_and_rows_need_their_table() {
    let (log, format) = shop();
    for at in (WRITE_ROWS..XID).chain(4..127) {
        let (mut damaged, start) = (log.clone(), if at < 127 { 4 } else { WRITE_ROWS });
        damaged[at] ^= 4;
        let table = parse::table_map(&format)(&log[TABLE_MAP..]).unwrap().1;
        let outcome = parse::event(&format, |_| Some(&table))(&damaged[start..]);
        assert!(matches!(outcome, Err(Err::Failure(_) | Err::Incomplete(_))), "{at}");
    }
    let Err(Err::Failure(error)) = parse::event(&format, |_| None)(&log[WRITE_ROWS..]) else { panic!("no failure") };
    let position = (error.event_type(), error.offset());
    assert_eq!((error.kind(), position), (ErrorKind::MissingTableMap, (Some(EventType::WRITE_ROWS), None)));
}
