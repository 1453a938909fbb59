//! A seeker stops just before its target, with all that is needed to go on from there.

use std::fs;

use crate::common::{listed_events, logs_of};
use binlogue::{Checkpoint, Decoder, ErrorKind, GtidSet, Options, Position, Reader, Result, Schema, Seeker, Target};

fn top(file: &str) -> Checkpoint {
    Checkpoint::new(Position::new(file, 4), GtidSet::new(), Schema::new())
}

fn at(position: &str) -> Target {
    Target::Position(position.parse().unwrap())
}

/// Plays a case's files as a server streams them: each file's own `Rotate` names the next.
fn seek(case: &str, target: Target) -> Result<Checkpoint> {
    let mut decoder = Decoder::for_stream(Options::new());
    decoder.start_file("mysql-bin.000001");
    let mut seeker = Seeker::new(decoder, top("mysql-bin.000001"), target)?;
    for log in logs_of(case) {
        if let Some(found) = seeker.push(fs::read(log).unwrap().split_off(4))? {
            return Ok(found);
        }
    }
    seeker.finish()
}

#[test]
fn any_event_of_a_transaction_leads_to_the_end_of_the_one_before() {
    let mut boundary = 0;
    for (file, start, kind, end, _) in listed_events("mysql84-xa") {
        match kind.as_str() {
            "Format_desc" | "Previous_gtids" | "Rotate" => continue,
            // Before a file's first transaction, the boundary is the top of the file.
            "Gtid" => boundary = if start < 200 { 4 } else { start },
            _ => {}
        }
        let found = seek("mysql84-xa", Target::Position(Position::new(&*file, end - 1))).unwrap();
        assert_eq!(found.position(), &Position::new(file, boundary), "{kind} at {start}");
    }
}

#[test]
fn ddl_that_is_the_target_is_not_in_the_schema_yet() {
    let has_table = |target| seek("mysql84-xa", at(target)).unwrap().schema().table("lab", "steps").is_some();
    assert!(!has_table("mysql-bin.000001:417"));
    assert!(has_table("mysql-bin.000001:560"));
}

#[test]
fn a_transaction_prepared_before_the_target_is_given_at_its_commit() {
    let uuid = "b1e0c0de-7e57-4da7-a000-5e2f00d1ce84";
    let found = seek("mysql84-xa", Target::Gtid(format!("{uuid}:10").parse().unwrap())).unwrap();
    assert_eq!(found.gtids().to_string(), format!("{uuid}:1-9"));
    assert_eq!(Vec::from_iter(found.prepared_xa()), ["X'6c617465',X'',1"]);
    let changes = Reader::open_all(logs_of("mysql84-xa")).unwrap().changes().resume(found).unwrap();
    let rows = changes.map(Result::unwrap).filter(|change| change.rows().unwrap().is_some());
    assert_eq!(Vec::from_iter(rows.map(|change| change.event().offset())), [2491, 592]);
}

#[test]
fn the_end_of_the_log_is_a_target_and_what_lies_beyond_is_not() {
    let end = seek("mysql84-xa", at("mysql-bin.000002:668")).unwrap();
    assert_eq!(end.position().to_string(), "mysql-bin.000003:4");
    for beyond in ["mysql-bin.000002:716", "mysql-bin.000009:4"] {
        assert_eq!(seek("mysql84-xa", at(beyond)).unwrap_err().kind(), ErrorKind::BadPosition, "{beyond}");
    }
}

#[test]
fn a_search_cannot_start_after_its_target() {
    let from = top("mysql-bin.1000000");
    assert!(from.precedes(&at("mysql-bin.1000000:4")) && from.precedes(&at("mysql-bin.1000001:4")));
    let refused = Seeker::new(Decoder::for_stream(Options::new()), from, at("mysql-bin.999999:500"));
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::BadPosition);
}
