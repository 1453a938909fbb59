//! An extract holds the selected changes, and is laid out as a server would lay it out.

use std::fs;
use std::io::Cursor;

use crate::common::{events_of, listed_events, logs_of, readable_cases, selected, testdata};
use binlogue::write::extract;
use binlogue::{Body, ChangeKind, Changes, ErrorKind, Event, EventType, Position, Reader, Selection};

fn changes(case: &str, selection: Selection) -> Changes {
    Reader::open_all(logs_of(case)).unwrap().changes().select(selection)
}

fn extracted(changes: Changes) -> Vec<u8> {
    let mut log = Cursor::new(Vec::new());
    extract(changes, &mut log, drop).unwrap();
    log.into_inner()
}

/// Checks what readers other than ours rely on.
fn sound_events(log: &[u8]) -> Vec<Event> {
    let events: Vec<Event> = Reader::from_bytes(log.to_vec()).map(Result::unwrap).collect();
    assert_eq!(events.last().unwrap().event_type(), EventType::STOP);
    let is_boundary = |event: &&Event| matches!(event.body().unwrap(), Body::Gtid(_) | Body::Stop);
    let boundaries = Vec::from_iter(events.iter().filter(is_boundary));
    for (pair, number) in boundaries.windows(2).zip(1..) {
        let Body::Gtid(gtid) = pair[0].body().unwrap() else { panic!("a Stop in the middle") };
        assert!(gtid.transaction_length().is_none_or(|length| length == pair[1].offset() - pair[0].offset()));
        assert!(gtid.sequence_number().is_none_or(|own| (gtid.last_committed(), own) == (Some(number - 1), number)));
    }
    for pair in events.windows(2) {
        assert_eq!(u64::from(pair[0].header().log_pos()), pair[1].offset());
        if let Some(rows) = pair[0].rows().unwrap() {
            assert_eq!(rows.is_statement_end(), !pair[1].event_type().is_rows(), "{:?}", pair[0]);
        }
    }
    events
}

/// Each change, without its position.
fn content(changes: Changes) -> Vec<String> {
    let changes = changes.map(Result::unwrap);
    let changes = changes.filter(|change| matches!(change.kind(), ChangeKind::Rows | ChangeKind::Statement));
    let images = |rows: binlogue::Rows<'_>| {
        let rows_of = |change: binlogue::RowChange<'_>| [change.before(), change.after()].map(|row| format!("{row:?}"));
        format!("{} {:?}", rows.table(), Vec::from_iter(rows.iter().map(|change| rows_of(change.unwrap()))))
    };
    let describe = |change: binlogue::Change| {
        let (transaction, rows) = (change.transaction(), change.rows().unwrap().map(images));
        format!("{:?} {:?} {rows:?} {:?}", transaction.gtid(), transaction.commit_time(), change.sql())
    };
    changes.map(describe).collect()
}

#[track_caller]
fn assert_extracts(case: &str, selection: &Selection) {
    let log = extracted(changes(case, selection.clone()));
    sound_events(&log);
    let mut read_back = Reader::from_bytes(log).changes();
    while read_back.next().transpose().unwrap().is_some() {}
    let mut warnings = read_back.take_warnings();
    warnings.retain(|warning| !matches!(warning.kind(), ErrorKind::StatementLogged | ErrorKind::UnknownDefinition));
    assert!(warnings.is_empty(), "{case}: {warnings:?}");
}

#[test]
#[cfg(feature = "cli")]
fn whole_logs_give_the_rows_that_select_saw() {
    let folder = tempfile::tempdir().unwrap();
    let rows = |logs: &[std::path::PathBuf]| {
        let output = assert_cmd::cargo::cargo_bin_cmd!("binlogue")
            .args(["rows", "--format", "json"])
            .args(logs)
            .output()
            .unwrap();
        let lines = String::from_utf8(output.stdout).unwrap();
        let changes = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        Vec::from_iter(changes.filter(|change| change["op"] != "statement"))
    };
    for case in readable_cases() {
        let output = folder.path().join(&case);
        assert_cmd::cargo::cargo_bin_cmd!("binlogue")
            .arg("extract")
            .arg("--output")
            .arg(&output)
            .args(logs_of(&case))
            .assert()
            .success();
        let (ours, theirs) = (rows(std::slice::from_ref(&output)), selected(&case));
        let outline = |change: &serde_json::Value| [change["op"].to_string(), change["table"].to_string()];
        assert!(ours.iter().map(outline).eq(theirs.iter().map(outline)), "{case}");
        let read_back = content(Reader::open(&output).unwrap().changes());
        assert_eq!(read_back, content(changes(&case, Selection::new())), "{case}");
        assert_extracts(&case, &Selection::new());
    }
}

#[test]
fn each_table_and_some_rows_can_be_taken_alone() {
    for case in readable_cases() {
        let mut tables = Vec::from_iter(events_of(&case).iter().filter_map(|event| Some(event.table()?.to_string())));
        tables.sort();
        tables.dedup();
        let by_table = tables.iter().map(|table| Selection::new().table(table).unwrap());
        for selection in by_table.chain(["1", "2"].map(|id| Selection::new().where_equals("@1", id))) {
            assert_extracts(&case, &selection);
            let read_back = Reader::from_bytes(extracted(changes(&case, selection.clone()))).changes();
            assert_eq!(content(read_back), content(changes(&case, selection)), "{case}");
        }
    }
}

#[test]
fn a_start_inside_a_transaction_still_gives_whole_ones() {
    for case in ["mysql57-statements", "mysql84-trigger", "mysql84-transactions", "mariadb-trigger", "mysql84-xa"] {
        for (file, offset, ..) in listed_events(case) {
            let selection = Selection::new().start_position(Position::new(&file, offset));
            assert_extracts(case, &selection);
            let read_back = Reader::from_bytes(extracted(changes(case, selection.clone()))).changes();
            assert_eq!(content(read_back).len(), content(changes(case, selection)).len(), "{case} from {offset}");
        }
    }
}

#[test]
fn untouched_transactions_keep_the_bytes_that_the_server_wrote() {
    for (case, empty_events) in
        [("mysql84-gtids", 3), ("mysql57-statements", 5), ("mysql84-statements", 5), ("mariadb-statements", 4)]
    {
        // Without the position, the CRC and the logical clock, which starts again in each of the server's files.
        let essence = |event: &Event| match event.body().unwrap() {
            Body::Gtid(gtid) => format!("{:?}", (gtid.gtid(), gtid.immediate_server_version(), event.header().size())),
            _ => format!("{:?}", (&event.as_bytes()[..13], &event.as_bytes()[17..event.as_bytes().len() - 4])),
        };
        let is_inside = |event: &&Event| {
            use EventType as T;
            let between = [T::FORMAT_DESCRIPTION, T::PREVIOUS_GTIDS, T::GTID_LIST, T::BINLOG_CHECKPOINT, T::ROTATE];
            !between.contains(&event.event_type()) && event.event_type() != T::STOP
        };
        let ours = sound_events(&extracted(changes(case, Selection::new())));
        let [ours, theirs] =
            [ours, events_of(case)].map(|all| Vec::from_iter(all.iter().filter(is_inside).map(essence)));
        // A transaction with no change is left out: an empty one, or a `LOAD DATA` that failed at once.
        let mut rest = theirs.iter();
        assert_eq!(ours.iter().find(|event| !rest.any(|own| own == *event)), None, "{case}");
        assert_eq!(theirs.len() - ours.len(), empty_events, "{case}");
    }
}

#[test]
fn the_context_of_an_unselected_statement_goes_with_it() {
    for case in ["mysql57-statements", "mariadb-statements"] {
        let events = sound_events(&extracted(changes(case, Selection::new().database("elsewhere"))));
        assert!(events.len() <= 3, "{case}: {events:?}");
    }
}

#[test]
fn what_one_binlog_cannot_hold_is_refused() {
    let kind = |changes| extract(changes, Cursor::new(Vec::new()), drop).unwrap_err().kind();
    assert_eq!(kind(changes("mysql84-xa", Selection::new()).uncommitted()), ErrorKind::InvalidArgument);
    let both = ["mysql84-shop", "mariadb-shop"].map(|case| fs::read(&logs_of(case)[0]).unwrap()).concat();
    let options = binlogue::Options::new().salvage(true);
    assert_eq!(kind(Reader::from_bytes(both).with_options(options).changes()), ErrorKind::Unsupported);
}

#[test]
#[cfg(feature = "cli")]
fn no_file_is_overwritten_or_left_behind_unless_it_was_salvaged() {
    let folder = tempfile::tempdir().unwrap();
    let run = |options: &[&str], log: &[u8]| {
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("binlogue");
        command.current_dir(&folder).args(["extract", "--output", "out", "-"]).args(options).write_stdin(log);
        (command.output().unwrap().status.code().unwrap(), fs::read_dir(&folder).unwrap().count())
    };
    let (whole, out) = (fs::read(testdata("mysql84-shop/mysql-bin.000001")).unwrap(), folder.path().join("out"));
    let update = listed_events("mysql84-shop").iter().find(|event| event.2 == "Update_rows").unwrap().1 as usize;
    let mut flipped = whole.clone();
    flipped[update + 40] ^= 1;
    assert_eq!(run(&["--follow"], &whole), (2, 0));
    for (log, code) in [(&flipped[..], 1), (&whole[..update + 40], 3), (&whole[..update], 3)] {
        assert_eq!(run(&[], log), (code, 0));
        let (salvaged_code, files) = run(&["--salvage"], log);
        assert!(salvaged_code != 0 && files == 1);
        let rescued = fs::read(&out).unwrap();
        let types = Vec::from_iter(sound_events(&rescued).iter().map(Event::event_type));
        assert!(types.contains(&EventType::WRITE_ROWS) && !types.contains(&EventType::UPDATE_ROWS));
        assert_eq!(run(&[], &whole), (2, 1));
        assert_eq!(fs::read(&out).unwrap(), rescued);
        fs::remove_file(&out).unwrap();
    }
}

#[test]
fn an_xa_gtid_before_any_other_statement_still_gives_a_whole_transaction() {
    let mut log = fs::read(&logs_of("mariadb-xa")[0]).unwrap();
    let commits = events_of("mariadb-xa").into_iter().filter(|event| event.file() == Some("mysql-bin.000001"));
    let is_commit =
        |event: &Event| matches!(event.body(), Ok(Body::Query(query)) if query.sql().starts_with(b"XA COMMIT"));
    let commit = commits.into_iter().find(is_commit).unwrap();
    let at = commit.as_bytes().windows(9).position(|word| word == b"XA COMMIT").unwrap();
    log[commit.offset() as usize + at..][..2].copy_from_slice(b"DO");
    log.truncate(commit.end_offset() as usize);
    let input = Reader::from_bytes(log).with_options(binlogue::Options::new().verify_checksums(false));
    let last = Reader::from_bytes(extracted(input.changes())).changes().last().unwrap();
    assert_eq!(last.unwrap().kind(), ChangeKind::Commit);
}
