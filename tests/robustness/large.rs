//! A large transaction is read again from its file, and gives what it would from memory.

use std::fs;
use std::io::Cursor;

use binlogue::{ChangeKind, Changes, ColumnType, ErrorKind, EventType, Limits, Options, Reader};

use crate::robustness::build::{Table, blob, event, log, query, transaction};

/// Inserts whose values are all different, and from a few bytes to more than a read buffer.
fn inserts(numbers: std::ops::Range<usize>) -> Vec<u8> {
    let table = Table::new(&[ColumnType::BLOB.0], &[4]);
    let size = |number: usize| if number % 50 == 49 { 30_000 } else { number % 50 * 20 };
    numbers.flat_map(|number| table.insert(&blob(format!("<{number}>").repeat(1 + size(number)).as_bytes()))).collect()
}

fn events_of(changes: Changes) -> Vec<(ChangeKind, u64, Vec<u8>)> {
    let changes = changes.map(Result::unwrap);
    changes.map(|change| (change.kind(), change.event().offset(), change.event().as_bytes().to_vec())).collect()
}

#[test]
fn a_file_gives_the_changes_that_memory_does() {
    let undone = [query("SAVEPOINT a"), inserts(1000..1400), query("ROLLBACK TO a")].concat();
    let with_ddl = [inserts(0..400), query("CREATE TABLE u (a INT)"), inserts(400..500)];
    let prepared = [query("XA START X'78',X'',1"), inserts(0..500), query("XA END X'78',X'',1")].concat();
    let prepare = event(EventType::XA_PREPARE, &[0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, b'x']);
    let log = log(
        "mysql84",
        &[
            transaction(&[inserts(0..500)]),
            transaction(&[inserts(0..1), undone.clone(), inserts(1..400), undone, inserts(400..500)]),
            transaction(&with_ddl),
            [prepared, prepare, query("XA COMMIT X'78',X'',1")].concat(),
        ],
    );
    let expected = events_of(Reader::from_read(Cursor::new(log.clone())).changes());
    assert_eq!(expected.iter().filter(|change| change.0 == ChangeKind::Rows).count(), 4 * 500);

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &log).unwrap();
    // With the smallest, even the events' places outgrow the limit.
    for held_in_memory in [16 << 20, 1 << 20, 140 << 10] {
        let mut limits = Limits::default();
        limits.held_in_memory = held_in_memory;
        let changes = Reader::open(&file).unwrap().with_options(Options::new().limits(limits)).changes();
        assert!(events_of(changes) == expected, "{held_in_memory}");
    }
}

#[test]
fn a_file_that_changes_before_the_second_reading_is_an_error() {
    let log = log("mysql84", &[transaction(&[inserts(0..500)])]);
    let mut flipped = log.clone();
    flipped[log.len() - 1000] ^= 1;
    for (changed, cause) in [(&flipped[..], "has changed"), (&log[..log.len() - 1000], "has shrunk")] {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, &log).unwrap();
        let mut changes = Reader::open(&file).unwrap().changes();
        assert_eq!(changes.next().unwrap().unwrap().kind(), ChangeKind::Begin);
        fs::write(&file, changed).unwrap();
        let mut rest = Vec::from_iter(changes);
        let error = rest.pop().unwrap().unwrap_err();
        assert!(error.kind() == ErrorKind::Io && error.message().contains(cause), "{error}");
        assert_eq!(rest.len(), 499);
    }
}

#[test]
#[cfg(all(unix, feature = "cli"))]
fn only_what_cannot_be_read_again_needs_a_temporary_file() {
    use std::io::Write;

    let (folder, log) = (tempfile::tempdir().unwrap(), log("mysql84", &[transaction(&vec![inserts(0..500); 10])]));
    assert!(log.len() > Limits::default().held_in_memory);
    fs::write(folder.path().join("plain"), &log).unwrap();
    let gzip = fs::File::create(folder.path().join("gzip")).unwrap();
    flate2::write::GzEncoder::new(gzip, flate2::Compression::none()).write_all(&log).unwrap();
    for (name, code) in [("plain", 0), ("gzip", 1)] {
        let mut rows = assert_cmd::cargo::cargo_bin_cmd!("binlogue");
        let output = rows
            .current_dir(&folder)
            .env("TMPDIR", "missing")
            .args(["rows", "--format", "json", name])
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), message.contains("TMPDIR")), (Some(code), code == 1), "{message}");
    }
}
