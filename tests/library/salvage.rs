//! Reading on past damage. Where transactions start and end is taken from `SHOW BINLOG EVENTS`.

use std::fs;
use std::io::Read;
use std::ops::Range;

use crate::common::{listed_events, logs_of};
use binlogue::{ChangeKind, Checkpoint, Error, ErrorKind, GtidSet, Options, Position, Reader, Schema};

/// Gives its bytes a few at a time.
struct Trickle(std::io::Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.by_ref().take(61).read(buffer)
    }
}

fn log(case: &str) -> Vec<u8> {
    fs::read(&logs_of(case)[0]).unwrap()
}

/// The bytes of each transaction in the first file.
fn transactions(case: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (_, start, event_type, end, _) in listed_events(case).into_iter().filter(|it| it.0.ends_with("000001")) {
        match spans.last_mut() {
            _ if event_type == "Gtid" => spans.push(start as usize..end as usize),
            Some(span) if !["Rotate", "Binlog_checkpoint"].contains(&&*event_type) => span.end = end as usize,
            _ => {}
        }
    }
    spans
}

/// The committed transactions, each as the bytes of its changes' events, and the errors.
fn salvage(reader: Reader) -> (Vec<Vec<Vec<u8>>>, Vec<Error>) {
    let (mut given, mut errors): (Vec<Vec<_>>, _) = (Vec::new(), Vec::new());
    for change in reader.with_options(Options::new().salvage(true)).changes() {
        match change {
            Ok(change) if change.kind() == ChangeKind::Begin => given.push(vec![change.event().as_bytes().to_vec()]),
            Ok(change) => given.last_mut().unwrap().push(change.event().as_bytes().to_vec()),
            Err(error) => errors.push(error),
        }
    }
    (given, errors)
}

/// Asserts that `damaged` gives exactly the transactions that `spoilt` does not touch, and gives the errors.
fn assert_loses_only(case: &str, damaged: Vec<u8>, spoilt: Range<usize>) -> Vec<Error> {
    let (whole, spans) = (salvage(Reader::from_bytes(log(case))).0, transactions(case));
    assert_eq!(whole.len(), spans.len());
    let kept = whole.into_iter().zip(spans).filter(|(_, span)| span.end <= spoilt.start || span.start >= spoilt.end);
    let expected: Vec<_> = kept.map(|(transaction, _)| transaction).collect();
    assert!(
        salvage(Reader::from_read(Trickle(std::io::Cursor::new(damaged.clone())))).0 == expected,
        "{case} {spoilt:?}"
    );
    let (given, errors) = salvage(Reader::from_bytes(damaged));
    assert!(given == expected, "{case} {spoilt:?}: {} of {}, {errors:?}", given.len(), expected.len());
    assert!(!errors.is_empty() && errors.iter().all(|it| it.kind() == ErrorKind::Skipped), "{spoilt:?}: {errors:?}");
    errors
}

#[test]
fn flipped_bit_costs_only_its_transaction_and_its_event_is_named() {
    for case in ["mysql57-shop", "mysql84-shop", "mariadb-shop"] {
        let (whole, listed) = (log(case), listed_events(case));
        for at in (4..whole.len()).step_by(11) {
            let mut damaged = whole.clone();
            damaged[at] ^= 2 << (at % 7);
            let errors = assert_loses_only(case, damaged, at..at + 1);
            let (_, start, _, end, _) = listed.iter().find(|event| event.3 > at as u64).unwrap();
            assert!(errors[0].message().starts_with(&format!("skipped bytes {start} to {end}: ")), "{at}: {errors:?}");
        }
    }
}

#[test]
fn zeroed_lost_or_added_bytes_cost_only_the_transactions_that_they_touch() {
    for case in ["mysql84-shop", "mariadb-shop"] {
        let whole = log(case);
        for start in (transactions(case)[3].start + 7..whole.len() - 400).step_by(97) {
            let (before, after) = (&whole[..start], &whole[start + 300..]);
            assert_loses_only(case, [before, &[0xaa; 300], after].concat(), start..start + 300);
            assert_loses_only(case, [before, after].concat(), start..start + 300);
            assert_loses_only(case, [before, &[0; 5000], &whole[start..]].concat(), start..start + 1);
        }
    }
}

#[test]
fn damaged_header_is_passed_in_a_log_with_no_crcs() {
    let (case, mut damaged) = ("mysql84-no-checksum", log("mysql84-no-checksum"));
    let update = listed_events(case).iter().find(|event| event.2 == "Update_rows").unwrap().1 as usize;
    damaged[update..update + 19].fill(0);
    assert_loses_only(case, damaged, update..update + 19);
}

#[test]
fn zeros_end_an_in_use_file_with_a_warning_and_any_other_with_an_error() {
    let outcome = |bytes: Vec<u8>| Reader::from_bytes(bytes).find_map(Result::err).map(|it| (it.kind(), it.offset()));
    let last = listed_events("mysql84-in-use").iter().rfind(|event| event.2 == "Delete_rows").unwrap().1;
    for kept in [0, 6, 30] {
        let torn = [&log("mysql84-in-use")[..(last + kept) as usize], &[0; 200_000]].concat();
        assert_eq!(outcome(torn.clone()), Some((ErrorKind::Unfinished, Some(last))), "{kept}");
        assert_ne!(outcome([&torn[..], &[1]].concat()).unwrap().0, ErrorKind::Unfinished);
    }
    let closed = log("mysql84-shop");
    assert_eq!(outcome([&closed[..], &[0; 4096]].concat()), Some((ErrorKind::Malformed, Some(closed.len() as u64))));
}

#[test]
#[cfg(feature = "cli")]
fn command_line_reports_the_range_prints_the_rest_and_exits_with_1() {
    let folder = tempfile::tempdir().unwrap();
    let (_, start, _, end, _) = listed_events("mysql84-shop").into_iter().find(|it| it.2 == "Update_rows").unwrap();
    let mut damaged = log("mysql84-shop");
    damaged[start as usize + 40] ^= 1;
    fs::write(folder.path().join("mysql-bin.000001"), damaged).unwrap();
    fs::copy(&logs_of("mysql84-shop")[1], folder.path().join("mysql-bin.000002")).unwrap();
    for command in ["rows", "events", "check", "txns", "stats"] {
        let output = assert_cmd::cargo::cargo_bin_cmd!("binlogue")
            .args([command, "--salvage"])
            .arg(folder.path())
            .output()
            .unwrap();
        let printed = String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(1), "{command}");
        assert!(printed.contains(&format!("skipped bytes {start} to {end}")), "{command}: {printed}");
        if command == "rows" {
            let rows = printed.lines().filter(|line| line.contains(" shop.") && line.starts_with("mysql-bin"));
            assert_eq!(rows.count(), crate::common::selected("mysql84-shop").len() - 1);
        }
    }
}

#[test]
fn transaction_that_lost_its_gtid_is_left_out_just_after_a_checkpoint() {
    let spans = transactions("mysql84-shop");
    let (hit, next) = (&spans[4], &spans[5]);
    let mut damaged = log("mysql84-shop");
    damaged[hit.start + 25] ^= 1;
    let checkpoint = Checkpoint::new(Position::new("", hit.start as u64), GtidSet::new(), Schema::new());
    let reader = Reader::from_bytes(damaged).with_options(Options::new().salvage(true));
    let mut changes = reader.changes().resume(checkpoint).unwrap();
    assert_eq!(changes.next().unwrap().unwrap_err().kind(), ErrorKind::Skipped);
    assert_eq!(changes.next().unwrap().unwrap().transaction().offset(), next.start as u64);
}
