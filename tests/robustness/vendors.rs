//! Logs of servers and clients that need an explanation.

use binlogue::{Body, ChangeKind, ErrorKind, EventType, Options, Reader, Schema, Value};

use crate::common::{changes_in, events_of, events_without_ddl, selected, testdata};
use crate::robustness::build::{Table, event, log, query, transaction};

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

#[test]
fn mariadb_11_gives_rows_the_thread_id_in_their_gtid_event() {
    let case = "mariadb118-thread-id";
    let changes = Reader::open(testdata(case)).unwrap().changes().map(Result::unwrap);
    let rows = changes.filter(|change| change.kind() == ChangeKind::Rows);
    let logged = Vec::from_iter(rows.map(|change| change.transaction().thread_id().map(u64::from)));
    let connections = Vec::from_iter(selected(case).iter().map(|change| change["after"]["thread"].as_u64()));
    assert_eq!(logged, connections);
}

#[test]
fn mariadbs_thread_id_follows_the_number_of_an_alter() {
    let (mut of_gtid, mut phases) = (None, 0);
    for event in events_of("mariadb118-two-phase-alter") {
        match event.body().unwrap() {
            Body::Gtid(gtid) => (of_gtid, phases) = (gtid.thread_id(), phases + gtid.alter_phase().iter().count()),
            Body::Query(query) => assert_eq!(of_gtid, Some(query.thread_id())),
            _ => {}
        }
    }
    assert_eq!(phases, 4);
}

#[test]
fn mariadbs_vector_stays_bytes_without_a_definition_that_fits() {
    let elements = |size: u32| {
        let sql = format!(
            "CREATE TABLE embeddings (id INT PRIMARY KEY, v VECTOR({size}) NOT NULL, \
             latin VARCHAR(2) CHARSET latin1, w VECTOR(64), bytes VARBINARY(12));"
        );
        let mut schema = Schema::new();
        schema.read_sql(sql.as_bytes(), Some("lab")).unwrap();
        let events = events_without_ddl("mariadb118-new-types", Options::new().schema(schema));
        let row = changes_in(&events)[0].after().unwrap();
        let cell = row.into_iter().nth(1).unwrap();
        match cell.value().unwrap() {
            Value::Vector(vector) => Some((cell.column().length(), Vec::from_iter(vector.iter()))),
            _ => None,
        }
    };
    assert_eq!(elements(3), Some((Some(3), vec![1.0, -2.5, 0.1])));
    assert_eq!(elements(4), None);
}

#[test]
#[cfg(feature = "write")]
fn the_begin_that_an_extract_adds_has_the_post_header_that_the_log_announces() {
    let query_post_header_len_at = 81;
    let mut input = log("mysql57", &[Table::new(&[1], &[]).insert(&[7]), event(EventType::XID, &[0; 8])]);
    assert_eq!(std::mem::replace(&mut input[query_post_header_len_at], 40), 13);
    let changes = Reader::from_bytes(input).with_options(Options::new().verify_checksums(false)).changes();
    let mut out = std::io::Cursor::new(Vec::new());
    binlogue::write::extract(changes, &mut out, drop).unwrap();
    let kinds = Vec::from_iter(Reader::from_bytes(out.into_inner()).changes().map(|change| change.unwrap().kind()));
    assert_eq!(kinds, [ChangeKind::Begin, ChangeKind::Rows, ChangeKind::Commit]);
}

/// Found by the fuzz target `recovery`.
#[test]
#[cfg(feature = "write")]
fn an_extract_has_no_begin_after_a_gtid_that_stands_for_one() {
    let standalone_and_xa = 0x41;
    let gtid = event(EventType::MARIADB_GTID, &[&[1; 12][..], &[standalone_and_xa, 1, 0, 0, 0, 1, 0, b'x']].concat());
    let input = log("mariadb", &[gtid, transaction(&[Table::new(&[1], &[]).insert(&[7])])]);
    let mut out = std::io::Cursor::new(Vec::new());
    binlogue::write::extract(Reader::from_bytes(input).changes(), &mut out, drop).unwrap();
    let kinds = Vec::from_iter(Reader::from_bytes(out.into_inner()).changes().map(|change| change.unwrap().kind()));
    assert_eq!(kinds, [ChangeKind::Begin, ChangeKind::Rows, ChangeKind::Commit]);
}
