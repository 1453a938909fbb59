//! Where transactions begin and end, and what happens at the edges of the input.

use std::fs;

use crate::common::{events_of, listed_events, logs_of};
use binlogue::{ChangeKind, Changes, Error, ErrorKind, Position, Reader, Selection, Tracker};

use crate::common;

/// The offsets of the rows events given, the warnings, and the error.
fn outcome(mut changes: Changes) -> (Vec<u64>, Vec<Error>, Option<Error>) {
    let (mut offsets, mut error) = (Vec::new(), None);
    for change in changes.by_ref() {
        match change {
            Ok(change) => offsets.extend((change.kind() == ChangeKind::Rows).then(|| change.event().offset())),
            Err(failure) => error = Some(failure),
        }
    }
    (offsets, changes.take_warnings(), error)
}

fn first_file(case: &str) -> Vec<(String, u64, String, u64, String)> {
    listed_events(case).into_iter().filter(|event| event.0 == "mysql-bin.000001").collect()
}

fn is_rows(event_type: &str) -> bool {
    ["Write_rows", "Update_rows", "Delete_rows"].iter().any(|name| event_type.starts_with(name))
}

fn starting_at(case: &str, offset: u64) -> Changes {
    let start = Selection::new().start_position(Position::new("mysql-bin.000001", offset));
    Reader::open(&logs_of(case)[0]).unwrap().changes().select(start)
}

#[test]
fn each_gtid_event_of_the_server_begins_a_transaction_that_ends() {
    for case in common::readable_cases().iter().filter(|case| !case.ends_with("relay")) {
        let (mut tracker, mut begins, mut open) = (Tracker::new(), Vec::new(), false);
        for event in events_of(case) {
            tracker.push(event).unwrap();
            while let Some(change) = tracker.next_change() {
                assert_eq!(open, change.kind() != ChangeKind::Begin, "{case}: {change:?}");
                open = !matches!(change.kind(), ChangeKind::Commit | ChangeKind::Prepare | ChangeKind::Rollback);
                begins.extend((change.kind() == ChangeKind::Begin).then(|| change.transaction().offset()));
            }
        }
        tracker.finish().unwrap();
        let gtids = listed_events(case).into_iter().filter(|event| event.2.contains("Gtid") && event.2 != "Gtid_list");
        assert_eq!(begins, Vec::from_iter(gtids.map(|event| event.1)), "{case}");
    }
}

#[test]
fn rows_carry_the_sql_and_xid_that_the_server_lists() {
    for case in ["mysql84-shop", "mariadb-shop"] {
        let listed = first_file(case);
        let changes = Reader::open(&logs_of(case)[0]).unwrap().changes().map(Result::unwrap);
        let rows: Vec<_> = changes.filter(|change| change.kind() == ChangeKind::Rows).collect();
        assert_eq!(rows.len(), 4);
        for change in rows {
            let at = listed.iter().position(|event| event.1 == change.event().offset()).unwrap();
            let sql = String::from_utf8_lossy(change.sql().unwrap()).replace('\n', "\\n");
            assert_eq!(listed[at - 2].4.trim_start_matches("# "), sql);
            let commit = &listed[at..].iter().find(|event| event.2 == "Xid").unwrap().4;
            assert_eq!(*commit, format!("COMMIT /* xid={} */", change.transaction().xid().unwrap()));
        }
    }
}

#[test]
fn start_on_any_event_drops_no_row_from_there_on() {
    for case in ["mysql57-shop", "mysql84-shop", "mariadb-shop"] {
        let (listed, mut inside) = (first_file(case), false);
        for (index, (_, start, event_type, _, info)) in listed.iter().enumerate() {
            let (offsets, warnings, error) = outcome(starting_at(case, *start));
            assert_eq!(offsets, Vec::from_iter(listed[index..].iter().filter(|it| is_rows(&it.2)).map(|it| it.1)));
            assert_eq!((warnings.len(), error.map(|it| it.kind())), (inside.into(), None), "{case} at {start}");
            let ends = event_type == "Xid" || event_type == "Query" && info != "BEGIN";
            inside = event_type == "Gtid" || inside && !ends;
        }
    }
}

#[test]
fn start_inside_an_event_names_it_and_its_transaction() {
    let listed = first_file("mysql84-shop");
    let at = listed.iter().position(|event| event.2 == "Update_rows").unwrap();
    let begin = listed[..at].iter().rfind(|event| event.2 == "Gtid").unwrap().1;
    let (offsets, _, error) = outcome(starting_at("mysql84-shop", listed[at].1 + 1));
    let error = error.unwrap();
    assert_eq!((offsets.len(), error.kind(), error.offset()), (0, ErrorKind::BadPosition, Some(listed[at].1)));
    assert!(
        error.to_string().contains("Update_rows") && error.message().ends_with(&format!("starts at {begin}")),
        "{error}"
    );

    let end = listed.last().unwrap().3;
    assert!(outcome(starting_at("mysql84-shop", end)).2.is_none());
    assert_eq!(outcome(starting_at("mysql84-shop", end + 1)).2.unwrap().kind(), ErrorKind::BadPosition);
}

#[test]
fn file_cut_before_a_commit_withholds_that_transaction() {
    for (case, kind) in [("mysql84-no-checksum", ErrorKind::Truncated), ("mysql84-in-use", ErrorKind::Unfinished)] {
        let listed = first_file(case);
        let cut = listed.iter().rfind(|event| event.2 == "Xid").unwrap().1;
        let log = fs::read(&logs_of(case)[0]).unwrap()[..cut as usize].to_vec();
        let (offsets, warnings, error) = outcome(Reader::from_bytes(log.clone()).changes());
        let logged: Vec<_> = listed.iter().filter(|event| is_rows(&event.2)).map(|event| event.1).collect();
        assert_eq!(offsets, logged[..logged.len() - 1]);
        assert_eq!(error.is_some(), kind == ErrorKind::Truncated);
        let report = error.or(warnings.into_iter().next()).unwrap();
        assert_eq!((report.kind(), report.offset()), (kind, listed.iter().rfind(|it| it.2 == "Gtid").map(|it| it.1)));
        assert_eq!(outcome(Reader::from_bytes(log).changes().uncommitted()).0, logged);
    }
}

#[test]
fn rows_with_no_begin_commit_at_their_statements_end() {
    let (log, listed) = (fs::read(&logs_of("mysql84-shop")[0]).unwrap(), first_file("mysql84-shop"));
    let kept = listed.iter().filter(|event| is_rows(&event.2) || ["Format_desc", "Table_map"].contains(&&*event.2));
    let bytes = kept.flat_map(|event| &log[event.1 as usize..event.3 as usize]);
    let changes = Reader::from_bytes(log[..4].iter().chain(bytes).copied().collect::<Vec<_>>()).changes();
    let kinds: Vec<_> = changes.map(|change| change.unwrap().kind()).collect();
    assert_eq!(kinds, [ChangeKind::Begin, ChangeKind::Rows, ChangeKind::Commit].repeat(4));
}

#[test]
fn incident_is_an_error_unless_the_start_is_after_it() {
    let listed = listed_events("mysql57-incident");
    let incident = listed.iter().find(|event| event.2 == "Incident").unwrap();
    let changes = || Reader::open_all(logs_of("mysql57-incident")).unwrap().changes();
    let (offsets, _, error) = outcome(changes());
    assert_eq!(
        (offsets.len(), error.map(|it| (it.kind(), it.offset()))),
        (1, Some((ErrorKind::Incident, Some(incident.1))))
    );
    let (offsets, _, error) =
        outcome(changes().select(Selection::new().start_position(Position::new(&incident.0, incident.3))));
    assert_eq!((offsets.len(), error.map(|it| it.kind())), (1, None));
}

#[test]
fn xa_without_its_other_half_is_a_warning() {
    for case in ["mysql57-xa", "mysql84-xa", "mariadb-xa"] {
        for (log, cause) in logs_of(case).iter().zip(["is still prepared", "was prepared before the input starts"]) {
            let (_, warnings, error) = outcome(Reader::open(log).unwrap().changes());
            assert!(error.is_none() && warnings.len() == 1 && warnings[0].message().contains(cause), "{warnings:?}");
        }
    }
}

#[test]
fn statement_logged_dml_is_a_statement_with_a_warning() {
    for case in ["mysql57-statements", "mysql84-statements", "mariadb-statements"] {
        let mut changes = Reader::open_all(logs_of(case)).unwrap().changes();
        let statements = changes.by_ref().map(Result::unwrap).filter(|change| change.kind() == ChangeKind::Statement);
        let texts: Vec<_> = statements.map(|change| change.sql().unwrap().to_vec()).collect();
        assert!([&b"INSERT"[..], b"LOAD DATA"].iter().all(|verb| texts.iter().any(|sql| sql.starts_with(verb))));
        assert_eq!(Vec::from_iter(changes.take_warnings().iter().map(Error::kind)), [ErrorKind::StatementLogged]);
    }
}

#[test]
fn two_phase_alter_comes_once_and_only_if_it_succeeds() {
    let alters = listed_events("mariadb-two-phase-alter").into_iter().filter(|event| event.4.contains("COMMIT ALTER"));
    let changes = Reader::open_all(logs_of("mariadb-two-phase-alter")).unwrap().changes().map(Result::unwrap);
    let given = changes.filter(|change| change.sql().is_some_and(|sql| sql.starts_with(b"ALTER")));
    let starts: Vec<_> = given.map(|change| change.transaction().offset()).collect();
    assert_eq!((starts.len(), starts), (1, alters.map(|event| event.1).collect()));
}
