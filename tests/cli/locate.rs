//! `Reader::locate` and `binlogue locate` against `SHOW BINLOG EVENTS` and `mysqlbinlog`.

use std::fs;

use crate::common::listing::{Listed, json_of, listed_cases, listed_events, listed_transactions, run_on};
use crate::common::{logs_of, testdata};
use binlogue::{CanalCursor, ErrorKind, Position, Reader, Result, Target};
use serde_json::json;

const SHOP: &str = "mysql84-shop";
const UUID: &str = "b1e0c0de-7e57-4da7-a000-5e2f00d1ce84";

fn locate(case: &str, target: Target) -> Result<Position> {
    let found = Reader::open_all(logs_of(case))?.locate(target)?;
    Ok(Position::new(found.file().unwrap(), found.offset()))
}

fn start(event: &Listed) -> Position {
    Position::new(&event.file, event.pos)
}

fn cursor_on(event: &Listed) -> CanalCursor {
    CanalCursor::new("db1", 3306, start(event), 1, 0)
}

#[test]
fn every_gtid_leads_to_its_transaction() {
    for case in listed_cases() {
        for event in listed_events(&case).iter().filter(|event| event.starts_transaction()) {
            if let Some(gtid) = event.gtid() {
                assert_eq!(locate(&case, Target::Gtid(gtid.parse().unwrap())).unwrap(), start(event), "{case}");
            }
        }
    }
}

#[test]
fn a_byte_leads_to_the_transaction_that_holds_it_or_the_next() {
    for case in
        [SHOP, "mariadb-xa", "mysql57-xa", "mysql57-statements", "mysql84-compressed", "mysql57-anonymous-gtids"]
    {
        let transactions = listed_transactions(case);
        for event in listed_events(case) {
            for byte in [event.pos, event.end - 1, event.end] {
                let ends_later = |last: &Listed| (&last.file, last.end) > (&event.file, byte);
                let expected = transactions.iter().find(|events| ends_later(events.last().unwrap()));
                let found = locate(case, Target::Position(Position::new(&event.file, byte)));
                let expected = expected.map(|events| start(&events[0])).ok_or(ErrorKind::BadPosition);
                assert_eq!(found.map_err(|error| error.kind()), expected, "{case} {event:?}");
            }
        }
    }
}

#[test]
fn a_time_leads_to_the_first_commit_at_or_after_it_to_the_microsecond() {
    let printed = fs::read_to_string(testdata("answers/mysql84-gtids.txt")).unwrap();
    let lines = printed.lines().filter_map(|line| line.strip_prefix("# immediate_commit_timestamp="));
    let times = Vec::from_iter(lines.map(|line| &line[18..44]));
    let transactions = listed_transactions("mysql84-gtids");
    assert_eq!(times.len(), transactions.len());
    for (time, events) in times.iter().zip(transactions) {
        let found = &json_of("mysql84-gtids", &["locate", "--time", time, "--time-zone", "UTC"])[0];
        let expected = json!([events[0].file, events[0].pos, format!("{}Z", time.replace(' ', "T"))]);
        assert_eq!(json!([found["file"], found["pos"], found["time"]]), expected);
    }
}

#[test]
fn canal_sends_again_the_transaction_of_a_begin_or_ddl_but_not_of_an_xid() {
    for case in [SHOP, "mariadb-shop"] {
        let transactions = listed_transactions(case);
        for pair in transactions.windows(2) {
            for event in pair[0].iter().filter(|event| matches!(&*event.kind, "Gtid" | "Query" | "Xid")) {
                let found = locate(case, Target::CanalCursor(cursor_on(event).into())).unwrap();
                assert_eq!(found, start(&pair[usize::from(event.kind == "Xid")][0]), "{case} {event:?}");
            }
        }
    }
}

#[test]
fn a_cursor_with_gtids_leads_to_the_first_transaction_that_it_lacks() {
    let transactions = listed_transactions(SHOP);
    for sent in 1..transactions.len() {
        let cursor = cursor_on(&transactions[0][0]).with_gtids(format!("{UUID}:1-{sent}").parse().unwrap());
        assert_eq!(locate(SHOP, Target::CanalCursor(cursor.into())).unwrap(), start(&transactions[sent][0]));
    }
}

#[test]
fn files_before_a_gtid_or_a_position_are_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let logs = Vec::from_iter(logs_of(SHOP).iter().map(|log| folder.path().join(log.file_name().unwrap())));
    let mut damaged = fs::read(&logs_of(SHOP)[0]).unwrap();
    damaged[1400] ^= 1;
    fs::write(&logs[0], damaged).unwrap();
    fs::copy(&logs_of(SHOP)[1], &logs[1]).unwrap();
    let offset = |target| Reader::open_all(&logs).unwrap().locate(target).map(|found| found.offset());
    let eighth = &listed_transactions(SHOP)[7][0];
    assert_eq!(offset(Target::Gtid(eighth.gtid().unwrap().parse().unwrap())).unwrap(), eighth.pos);
    assert_eq!(offset(Target::Position(start(eighth))).unwrap(), eighth.pos);
    assert_eq!(offset(Target::Gtid(format!("{UUID}:6").parse().unwrap())).unwrap_err().kind(), ErrorKind::Checksum);
}

#[test]
fn a_miss_exits_with_1_and_says_why() {
    for (option, value, reason) in [
        ("--time", "2100-01-01", "run from mysql-bin.000001:158 ("),
        ("--gtid", &format!("{UUID}:12"), &*format!("{UUID}:11)")),
        ("--position", "mysql-bin.000001:2802", "past the end of its file, at 2801"),
        ("--position", "mysql-bin.000009:4", "mysql-bin.000009 is not among the inputs"),
    ] {
        let output = run_on(SHOP, &["locate", option, value]);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        assert!(message.contains(reason), "{message}");
    }
    for (case, gtid) in [(SHOP, &*format!("{UUID}:2")), ("mariadb-shop", "0-1-2")] {
        let error = Reader::open(&logs_of(case)[1]).unwrap().locate(Target::Gtid(gtid.parse().unwrap())).unwrap_err();
        assert!(error.message().contains("is in an earlier file"), "{error}");
    }
}

#[test]
fn an_incident_is_an_error_only_where_it_is_sought() {
    let case = "mysql57-incident";
    let transactions = listed_transactions(case);
    let lost = transactions.iter().position(|events| events.last().unwrap().kind == "Incident").unwrap();
    let by_gtid = |index: usize| locate(case, Target::Gtid(transactions[index][0].gtid().unwrap().parse().unwrap()));
    assert_eq!(by_gtid(lost).unwrap_err().kind(), ErrorKind::Incident);
    assert_eq!(by_gtid(lost + 1).unwrap(), start(&transactions[lost + 1][0]));
}

#[test]
fn a_miss_in_a_log_that_ends_inside_a_transaction_blames_the_cut() {
    let mut log = fs::read(&logs_of(SHOP)[1]).unwrap();
    log.truncate(listed_transactions(SHOP)[7].last().unwrap().pos as usize);
    let error = Reader::from_bytes(log).locate(Target::Gtid(format!("{UUID}:9").parse().unwrap())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Truncated);
}

#[test]
fn a_printed_cursor_has_the_start_and_the_earlier_gtids_and_leads_back_to_the_transaction() {
    let eighth = &listed_transactions(SHOP)[7][0];
    let locate = ["locate", "--gtid", eighth.gtid().unwrap(), "--canal-source", "db1:3307"];
    assert_eq!(run_on(SHOP, &[&locate[..], &["--format", "canal-meta"]].concat()).status.code(), Some(2));
    for (options, gtids) in [
        (["--format=canal-meta", "--canal-destination=shop"], None),
        (["--format=canal-zk", "--canal-gtids"], Some(format!("{UUID}:1-7"))),
    ] {
        let text = String::from_utf8(run_on(SHOP, &[&locate[..], &options].concat()).stdout).unwrap();
        let cursor: CanalCursor = text.parse().unwrap();
        assert_eq!((cursor.position(), cursor.address()), (&start(eighth), ("db1", 3307)));
        assert_eq!(cursor.gtids().map(ToString::to_string), gtids);
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();
        assert_eq!(json_of(SHOP, &["locate", "--canal-cursor", file.path().to_str().unwrap()])[0]["pos"], eighth.pos);
    }
}
