//! Logs of servers and clients that need an explanation.

use binlogue::{ChangeKind, ErrorKind, EventType, Reader};

use crate::build::{Table, event, log, query, transaction};

fn insert() -> Vec<u8> {
    transaction(&[Table::new(&[1], &[]).insert(&[7])])
}

#[test]
fn mariadbs_dummy_events_are_no_statements() {
    let dummies = [query("# Dum"), query("# Dummy event replacing event type 163 that slave cannot handle.  ")];
    let real = query("# Dummy event replacing event type \nDROP TABLE t");
    let mut changes = Reader::from_bytes(log("mariadb", &[dummies.concat(), insert(), real])).changes();
    let kinds = Vec::from_iter(changes.by_ref().map(|change| change.unwrap().kind()));
    use ChangeKind::*;
    assert_eq!(kinds, [Begin, Rows, Commit, Begin, Statement, Commit]);
    let [warning] = &changes.take_warnings()[..] else { panic!("not one warning") };
    assert!(warning.message().contains("@mariadb_slave_capability"), "{warning}");
}

#[test]
fn perconas_encryption_is_called_that() {
    let error = Reader::from_bytes(log("mysql57", &[event(EventType(159), &[1; 17])])).find_map(Result::err).unwrap();
    assert_eq!(error.kind(), ErrorKind::Encrypted);
}

#[test]
fn rows_from_before_mysql_5_1_18_are_unsupported_and_not_damaged() {
    // A server of that age has no entries for later events, and writes no checksum footer.
    let version = [&b"5.1.17-beta-log"[..], &[0; 35]].concat();
    let format = [&[4, 0][..], &version, &[0; 4], &[19, 56, 13], &[8; 20]].concat();
    let log = [&b"\xfebin"[..], &event(EventType::FORMAT_DESCRIPTION, &format), &insert()].concat();
    let error = Reader::from_bytes(log).find_map(Result::err).unwrap();
    assert!(error.kind() == ErrorKind::Unsupported && error.message().contains("5.1.17"), "{error}");
}
