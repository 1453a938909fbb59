//! Logs whose transactions are out of the ordinary: mixed up, ambiguous, cut, or very many.

use std::fs;

use binlogue::{Change, ChangeDecoder, ChangeKind, Changes, ColumnType, Decoder, Error, ErrorKind, EventType, Limits};
use binlogue::{Options, Reader, Selection, Timestamp};

use crate::common::{listed_events, logs_of, readable_cases};
use crate::robustness::build::{
    HEADER_LEN, SIZE_AT, TYPE_AT, Table, blob, event, fixture, log, patched, query, split, transaction,
};
use crate::robustness::outcome::Outcome;

fn read(mut changes: Changes) -> (Vec<Change>, Vec<Error>) {
    (changes.by_ref().map(Result::unwrap).collect(), changes.take_warnings())
}

fn of_kind(changes: &[Change], kind: ChangeKind) -> Vec<&Change> {
    changes.iter().filter(|change| change.kind() == kind).collect()
}

fn places(warnings: &[Error], kind: ErrorKind) -> Vec<u64> {
    warnings.iter().filter(|warning| warning.kind() == kind).map(|warning| warning.offset().unwrap()).collect()
}

fn listed_places(case: &str, text: &str) -> Vec<u64> {
    listed_events(case).iter().filter(|event| event.4.contains(text)).map(|event| event.1).collect()
}

/// The first file of one case and the second of another, and what their GTIDs do.
fn mixed_logs() -> impl Iterator<Item = (tempfile::TempDir, &'static str)> {
    let mixes = [("shop", "xa", "the GTIDs jump"), ("xa", "shop", "the GTIDs go back")];
    ["mysql57", "mysql84", "mariadb"].into_iter().flat_map(move |server| {
        mixes.map(|(first, second, message)| {
            let folder = tempfile::tempdir().unwrap();
            for (index, case) in [first, second].into_iter().enumerate() {
                let log = &logs_of(&format!("{server}-{case}"))[index];
                fs::copy(log, folder.path().join(log.file_name().unwrap())).unwrap();
            }
            (folder, message)
        })
    })
}

fn says(error: &Error, message: &str) -> bool {
    error.kind() == ErrorKind::MissingFile
        && error.file() == Some("mysql-bin.000002")
        && error.message().starts_with(message)
}

#[test]
fn gtids_that_jump_or_go_back_between_files_are_a_warning() {
    for (folder, message) in mixed_logs() {
        let (changes, warnings) = read(Reader::open(&folder).unwrap().changes());
        assert_eq!(warnings.iter().filter(|warning| says(warning, message)).count(), 1, "{message}: {warnings:?}");
        assert_eq!(changes.last().unwrap().event().file(), Some("mysql-bin.000002"));
    }
}

#[test]
fn no_checkpoint_passes_gtids_that_jump_or_go_back() {
    for (folder, message) in mixed_logs() {
        let changes = || Reader::open(&folder).unwrap().changes();
        let (mut run, mut checkpoints) = (changes().keep_checkpoints(), Vec::new());
        let error = loop {
            match run.next().unwrap() {
                Ok(change) => assert_eq!(change.event().file(), Some("mysql-bin.000001")),
                Err(error) => break error,
            }
            checkpoints.extend(run.checkpoint().unwrap());
        };
        assert!(says(&error, message), "{message}: {error:?}");
        for mut checkpoint in [checkpoints.pop().unwrap(), run.checkpoint().unwrap().unwrap()] {
            for _ in 0..2 {
                let (mut rerun, at) = (changes().resume(checkpoint.clone()).unwrap(), checkpoint.position().clone());
                let error = rerun.next().unwrap().map(|change| change.event().clone());
                // With no file before it to read, a lower MariaDB number may only have been set out of order.
                if error.is_ok() && at.offset() == 4 && checkpoint.gtids().to_string().starts_with("0-1-") {
                    assert!(message.ends_with("back") && rerun.take_warnings().iter().any(|it| says(it, message)));
                    break;
                }
                let error = error.expect_err(&format!("{message}, from {at}"));
                assert!(matches!(error.kind(), ErrorKind::MissingFile | ErrorKind::BadPosition), "{error:?}");
                let next = rerun.checkpoint().unwrap().unwrap();
                assert_eq!(next.gtids(), checkpoint.gtids());
                checkpoint = next;
            }
        }
    }
}

#[test]
fn a_savepoint_that_a_trigger_may_have_set_is_ambiguous() {
    for case in ["ambiguous/mysql57-savepoint-in-trigger", "ambiguous/mariadb-savepoint-in-trigger"] {
        let (_, warnings) = read(Reader::open_all(logs_of(case)).unwrap().changes());
        assert_eq!(places(&warnings, ErrorKind::Ambiguous), listed_places(case, "ROLLBACK TO"), "{case}");
        assert_eq!(warnings.len(), 1);
    }
}

#[test]
fn each_rollback_that_drops_a_statement_is_a_warning() {
    for server in ["mysql57", "mysql84", "mariadb"] {
        let case = format!("ambiguous/{server}-rollback-myisam");
        let (_, mut warnings) = read(Reader::open_all(logs_of(&case)).unwrap().changes());
        warnings.retain(|warning| warning.message().contains("MyISAM"));
        assert!(!warnings.is_empty());
        assert_eq!(places(&warnings, ErrorKind::StatementLogged), listed_places(&case, "ROLLBACK"), "{case}");
    }
}

#[test]
fn a_sound_log_has_no_warning_of_damage_or_of_a_lost_file() {
    for case in readable_cases().iter().filter(|_| cfg!(all(feature = "zstd", feature = "flate2"))) {
        let (_, warnings) = read(Reader::open_all(logs_of(case)).unwrap().changes());
        let kinds = [ErrorKind::Malformed, ErrorKind::MissingFile, ErrorKind::Truncated];
        assert!(warnings.iter().all(|warning| !kinds.contains(&warning.kind())), "{case}: {warnings:?}");
    }
}

#[test]
fn a_rows_query_between_transactions_opens_none() {
    for case in ["mysql57-shop", "mysql84-shop"] {
        let real = fixture(case);
        let events = split(&real);
        let text = events.iter().find(|event| event[TYPE_AT] == EventType::ROWS_QUERY.0).unwrap();
        let mut log = real[..4].to_vec();
        for event in &events {
            log.extend([*event, if event[TYPE_AT] == EventType::XID.0 { text } else { &[] }].concat());
        }
        let outcome = Outcome::of(&log);
        assert!(outcome.is_clean(), "{:?}", outcome.errors);
        assert_eq!(outcome.changes, Outcome::of(&real).changes);
    }
}

/// The same log, in which no rows event ends its statement.
fn without_statement_ends(log: &[u8]) -> Vec<u8> {
    patched(log, |event| {
        if matches!(event[TYPE_AT], 23..=25 | 30..=32) {
            event[HEADER_LEN + 6] &= !1;
        }
    })
}

#[test]
fn each_statement_that_lacks_its_end_is_a_warning() {
    for case in ["mysql57-shop", "mysql84-shop", "mariadb-shop"] {
        let (changes, warnings) = read(Reader::from_bytes(without_statement_ends(&fixture(case))).changes());
        let listed = listed_events(case);
        let ends = listed.iter().filter(|event| event.0.ends_with('1') && event.4.contains("STMT_END_F")).count();
        assert_eq!(places(&warnings, ErrorKind::Malformed).len(), ends, "{case}");
        assert_eq!(of_kind(&changes, ChangeKind::Rows).len(), ends, "{case}");
    }
}

/// A statement with no `BEGIN`, cut after a rows event that is not its last.
fn cut_statement() -> Vec<u8> {
    let table = Table::new(&[ColumnType::TINY.0], &[]);
    let mut rows = table.rows(EventType::WRITE_ROWS_V1, &[0, 7]);
    rows[HEADER_LEN + 6] = 0;
    log("mysql57", &[table.map(), rows])
}

#[test]
fn a_transaction_that_breaks_off_is_given_up_and_one_that_rolls_back_is_not() {
    let rollbacks = |reader: Reader| {
        let changes = Vec::from_iter(reader.changes().uncommitted().map_while(Result::ok));
        Vec::from_iter(of_kind(&changes, ChangeKind::Rollback).iter().map(|change| change.is_given_up()))
    };
    assert_eq!(rollbacks(Reader::from_bytes(cut_statement())), [true]);
    assert_eq!(rollbacks(Reader::open_all(logs_of("ambiguous/mysql84-rollback-myisam")).unwrap()), [false]);
}

#[test]
fn a_damaged_size_is_an_error_before_the_bytes_that_it_claims_have_come() {
    for case in ["mysql84-shop", "mariadb-shop", "mysql57-no-checksum"] {
        let at = listed_events(case).iter().find(|event| event.2.starts_with("Write_rows")).unwrap().1;
        for bit in 24..32 {
            let mut log = fixture(case);
            log[at as usize + SIZE_AT + bit / 8] ^= 1 << (bit % 8);
            let mut decoder = ChangeDecoder::new(Decoder::for_file(Options::new()));
            decoder.push(log);
            let error = std::iter::from_fn(|| decoder.next_change().transpose()).find_map(Result::err);
            let error = error.unwrap_or_else(|| panic!("{case} waits after a flip of bit {bit}"));
            assert_eq!((error.kind(), error.offset()), (ErrorKind::Malformed, Some(at)), "{error}");
        }
    }
}

/// `count` XA transactions that each insert `size` bytes and are prepared, and then their commits.
#[cfg(all(feature = "tempfile", feature = "serde"))]
fn prepared_at_once(count: u8, size: usize) -> Vec<u8> {
    let table = Table::new(&[ColumnType::BLOB.0], &[4]);
    let xa = |verb, id: u8| query(&format!("XA {verb} X'{id:02x}',X'',1"));
    let prepare = |id| event(EventType::XA_PREPARE, &[0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, id]);
    let prepared = |id| [xa("START", id), table.insert(&blob(&vec![id; size])), xa("END", id), prepare(id)].concat();
    log("mysql84", &Vec::from_iter((0..count).map(prepared).chain((0..count).rev().map(|id| xa("COMMIT", id)))))
}

#[cfg(all(feature = "tempfile", feature = "serde"))]
#[test]
fn many_prepared_transactions_resume_from_a_checkpoint() {
    let (log, mut limits) = (prepared_at_once(200, 500), Limits::default());
    limits.held_in_memory = 20_000;
    let changes = || Reader::from_bytes(log.clone()).with_options(Options::new().limits(limits)).changes();
    let mut first = changes();
    assert_eq!(first.nth(2).unwrap().unwrap().kind(), ChangeKind::Commit);
    let checkpoint = first.checkpoint().unwrap().unwrap();
    assert_eq!(checkpoint.prepared_xa().count(), 199);
    let checkpoint = serde_json::from_str(&serde_json::to_string(&checkpoint).unwrap()).unwrap();
    let (rest, warnings) = read(changes().resume(checkpoint).unwrap());
    let values = of_kind(&rest, ChangeKind::Rows).into_iter().map(|it| *it.event().as_bytes().last().unwrap());
    assert_eq!(Vec::from_iter(values), Vec::from_iter((0..199).rev()));
    assert!(warnings.is_empty(), "{warnings:?}");
}

#[cfg(feature = "tempfile")]
#[test]
fn a_transaction_can_go_round_more_tables_than_are_cached() {
    let table = |id| Table { id, name: format!("t{id}"), ..Table::new(&[ColumnType::TINY.0; 50], &[]) };
    let ids = || (0..3000).map(|number| 1 + number % 10);
    let log = log("mysql84", &[transaction(&Vec::from_iter(ids().map(|id| table(id).insert(&[0; 50]))))]);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &log).unwrap();
    // There is room for each table, but not for a copy in each statement.
    let mut limits = Limits::default();
    (limits.cached_tables, limits.table_memory, limits.held_in_memory) = (8, 1 << 20, 1 << 20);
    for reader in [Reader::open(&file).unwrap(), Reader::from_bytes(log)] {
        let (changes, _) = read(reader.with_options(Options::new().limits(limits)).changes());
        let names = changes.iter().filter_map(|change| Some(change.event().table()?.name().to_owned()));
        assert!(names.eq(ids().map(|id| format!("t{id}"))));
    }
}

#[test]
fn poll_comes_back_with_a_new_checkpoint_while_a_start_time_skips() {
    let insert = transaction(&[Table::new(&[ColumnType::BLOB.0], &[4]).insert(&blob(&[0; 1000]))]);
    let (log, file) = (log("mysql84", &[insert.repeat(8000)]), tempfile::NamedTempFile::new().unwrap());
    fs::write(&file, &log).unwrap();
    let pipe = Reader::from_read(std::io::Cursor::new(log.clone()));
    for (way, reader) in [Reader::open(&file).unwrap(), pipe].into_iter().enumerate() {
        let mut changes = reader.changes().select(Selection::new().start_time(Timestamp::from_seconds(u32::MAX)));
        let mut offsets = vec![0];
        while changes.poll().map(|item| assert!(item.is_none())).is_pending() {
            offsets.extend(changes.checkpoint().unwrap().map(|checkpoint| checkpoint.position().offset()));
        }
        offsets.push(log.len() as u64);
        assert!(offsets.windows(2).all(|pair| pair[1] - pair[0] < 2 << 20), "way {way}: {offsets:?}");
    }
}

#[cfg(feature = "cli")]
mod command_line {
    use assert_cmd::cargo::cargo_bin_cmd;

    use super::*;

    /// The exit code, the output and the messages.
    fn run(arguments: &[&str], log: Vec<u8>) -> (i32, String, String) {
        let output = cargo_bin_cmd!("binlogue").args(arguments).arg("-").write_stdin(log).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    #[test]
    fn every_command_warns_of_a_table_that_matches_nothing() {
        for command in ["rows", "check", "events", "txns", "stats"] {
            let (code, _, messages) = run(&[command, "--table", "nope.nope"], fixture("mysql84-shop"));
            assert!(code == 0 && messages.contains("no row change was to a selected table"), "{command}: {messages}");
        }
    }

    #[test]
    fn a_cut_statement_with_no_begin_is_unfinished() {
        let (_, output, _) = run(&["txns"], cut_statement());
        assert!(output.contains("unfinished") && !output.contains("rollback"), "{output}");
    }

    #[test]
    fn a_statement_that_lacks_its_end_is_a_problem() {
        let (code, output, _) = run(&["check"], without_statement_ends(&fixture("mysql84-shop")));
        assert!(code != 0 && output.contains("problems  4") && output.contains("STMT_END_F"), "{code}: {output}");
    }

    #[cfg(unix)]
    #[test]
    fn large_prepared_transactions_share_descriptors() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, prepared_at_once(40, 270_000)).unwrap();
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", "ulimit -n 24 && exec \"$0\" rows --format json \"$1\"", env!("CARGO_BIN_EXE_binlogue")]);
        let output = shell.arg(file.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(output.stdout.iter().filter(|byte| **byte == b'\n').count(), 40);
    }
}

/// The events of a relay log up to its first transaction that has rows, and those of that transaction.
fn start_and_transaction(log: &[u8]) -> (Vec<&[u8]>, Vec<&[u8]>) {
    let events = split(log);
    let is = |event: &[u8], event_type: EventType| event[TYPE_AT] == event_type.0;
    let first = events.iter().position(|event| is(event, EventType::MARIADB_GTID)).unwrap();
    let end = events.iter().position(|event| is(event, EventType::XID)).unwrap();
    let start = events[..end].iter().rposition(|event| is(event, EventType::MARIADB_GTID)).unwrap();
    ([&[&log[..4]], &events[..first]].concat(), events[start..=end].to_vec())
}

#[test]
fn the_tail_that_starts_a_relay_log_is_not_committed() {
    let log = fs::read(&logs_of("mariadb-relay")[1]).unwrap();
    let (start, transaction) = start_and_transaction(&log);
    let events = [&start[..], &transaction[1..], &transaction].concat();
    let (changes, warnings) = read(Reader::from_bytes(events.concat()).changes());
    assert_eq!(
        Vec::from_iter(of_kind(&changes, ChangeKind::Rows).iter().map(|it| it.transaction().gtid().is_some())),
        [true]
    );
    assert!(warnings.len() == 1 && warnings[0].message().contains("start is not in the input"), "{warnings:?}");
}

#[test]
fn a_transaction_that_a_relay_log_has_twice_is_a_warning() {
    let log = fs::read(&logs_of("mariadb-relay")[1]).unwrap();
    let (start, transaction) = start_and_transaction(&log);
    let (_, warnings) = read(Reader::from_bytes([&start[..], &transaction, &transaction].concat().concat()).changes());
    assert!(warnings.len() == 1 && warnings[0].message().contains("given twice"), "{warnings:?}");
}

fn salvaged(log: Vec<u8>) -> (Vec<Change>, Vec<Error>) {
    let mut changes = Reader::from_bytes(log).with_options(Options::new().salvage(true)).changes();
    let (sound, skipped): (Vec<_>, Vec<_>) = changes.by_ref().partition(Result::is_ok);
    assert!(!skipped.is_empty() && skipped.into_iter().all(|it| it.unwrap_err().kind() == ErrorKind::Skipped));
    (sound.into_iter().flatten().collect(), changes.take_warnings())
}

#[test]
fn salvage_leaves_out_a_transaction_whose_rows_run_past_their_event() {
    let table = Table::new(&[ColumnType::LONG.0], &[]);
    let (sound, short) = (table.insert(&[1, 0, 0, 0]), table.insert(&[2, 0]));
    let transactions = [transaction(&[sound.clone(), short]), transaction(&[sound])];
    let (changes, _) = salvaged(log("mysql84", &transactions));
    let rows = of_kind(&changes, ChangeKind::Rows);
    assert_eq!(rows.len(), 1);
    assert_eq!(rows[0].transaction().offset(), log("mysql84", &transactions[..1]).len() as u64);
}

#[test]
fn an_xa_commit_after_a_skipped_part_may_be_of_a_later_prepare() {
    let mut log = fixture("mysql84-xa");
    let commit = listed_events("mysql84-xa")
        .into_iter()
        .find(|event| event.2 == "Query" && event.4.contains("XA COMMIT"))
        .unwrap();
    let gtid = listed_events("mysql84-xa").into_iter().find(|event| event.3 == commit.1).unwrap();
    log.splice(gtid.1 as usize..gtid.1 as usize, [0xaa; 40]);
    let (_, warnings) = salvaged(log);
    assert_eq!(warnings.iter().filter(|it| it.message().contains("used again")).count(), 1, "{warnings:?}");
}

#[test]
fn warnings_that_are_dropped_are_said_to_be() {
    let table = Table::new(&[ColumnType::TINY.0], &[]);
    let mut unended = table.rows(EventType::WRITE_ROWS_V1, &[0, 1]);
    unended[HEADER_LEN + 6] = 0;
    let (_, warnings) =
        read(Reader::from_bytes(log("mysql84", &vec![transaction(&[table.map(), unended]); 1500])).changes());
    assert_eq!((warnings.len(), warnings.last().unwrap().kind()), (1000, ErrorKind::LimitExceeded));
}

/// Found by the fuzz target `chunked`.
#[test]
fn offsets_of_a_stream_stop_at_the_largest() {
    let rotate = event(EventType::ROTATE, &[&[0xff; 8][..], b"mysql-bin.000002"].concat());
    let mut decoder = Decoder::for_stream(Options::new());
    decoder.push(log("mysql84", &[rotate, transaction(&[]), transaction(&[])]).split_off(4));
    let offsets = Vec::from_iter(std::iter::from_fn(|| decoder.next_event().unwrap()).map(|event| event.offset()));
    assert_eq!(offsets[2..], [u64::MAX; 4]);
}

#[test]
fn an_incident_with_no_gtid_counts_only_between_selected_gtids() {
    let gtid = |number: u64| event(EventType::GTID, &[&[0][..], &[1; 16], &number.to_le_bytes()].concat());
    let mut events = Vec::from_iter((1..5).map(|number| [gtid(number + 10), transaction(&[])].concat()));
    events.insert(2, event(EventType::INCIDENT, &[1, 0, 0]));
    for (numbers, is_amid) in [("11-12", false), ("12-13", true), ("1-13", true), ("13-14", false), ("11:14", false)] {
        let gtids = format!("01010101-0101-0101-0101-010101010101:{numbers}").parse().unwrap();
        let mut changes =
            Reader::from_bytes(log("mysql84", &events)).changes().select(Selection::new().include_gtids(gtids));
        assert_eq!(changes.any(|change| change.is_err()), is_amid, "{numbers}");
    }
}

#[test]
fn a_reconnection_casts_no_doubt_on_later_statements_of_a_stream_with_no_gtids() {
    let mut decoder = ChangeDecoder::new(Decoder::for_stream(Options::new()));
    let (variable, create) = (event(EventType::INTVAR, &[2; 9]), query("CREATE TABLE t SELECT LAST_INSERT_ID()"));
    decoder.push(log("mysql57", &[query("BEGIN"), transaction(&[]), variable, create]).split_off(4));
    let kinds = Vec::from_iter(std::iter::from_fn(|| decoder.next_change().unwrap()).map(|change| change.kind()));
    assert!(kinds.contains(&ChangeKind::Statement), "{:?}", decoder.take_warnings());
}
