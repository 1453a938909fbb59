//! Encrypted logs of real servers, against what `SELECT` gave.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use binlogue::{Change, ChangeDecoder, Decoder, Error, ErrorKind, Keyring, Limits, Options, Reader};

use crate::common;

const CASES: [&str; 6] = [
    "mysql84",
    "mysql84-rotated",
    "mysql80-mixed",
    "mariadb-cbc-128",
    "mariadb-ctr-192-sealed",
    "mariadb-cbc-256-no-crc",
];
const FIRST: &str = "mysql-bin.000001";

fn path(case: &str, file: &str) -> PathBuf {
    common::testdata("encrypted").join(case).join(file)
}

fn keyring(case: &str, files: &[&str]) -> Keyring {
    let (mut keyring, password) = (Keyring::new(), fs::read(path(case, "password")).ok());
    for content in files.iter().filter_map(|file| fs::read(path(case, file)).ok()) {
        keyring.add(&content, password.as_deref()).unwrap();
    }
    keyring
}

fn options(case: &str) -> Options {
    Options::new().keyring(keyring(case, &["keyring", "keyring.old"]))
}

fn open(case: &str, options: Options) -> Reader {
    Reader::open(path(case, "")).unwrap().with_options(options)
}

fn rows_of(change: &Change) -> Vec<String> {
    let rows = change.rows().unwrap().into_iter().flatten().map(|row| row.unwrap().after().unwrap());
    rows.map(|row| Vec::from_iter(row.iter().map(|cell| cell.value().unwrap().to_string())).join(" ")).collect()
}

fn rows(changes: impl Iterator<Item = Result<Change, Error>>) -> Vec<String> {
    changes.flat_map(|change| rows_of(&change.unwrap())).collect()
}

fn selected(case: &str) -> Vec<String> {
    fs::read_to_string(path(case, "rows.txt")).unwrap().lines().map(Into::into).collect()
}

fn first_error(reader: Reader) -> Error {
    reader.changes().find_map(Result::err).unwrap()
}

#[test]
fn each_kind_gives_the_servers_rows_at_the_offsets_in_its_headers() {
    for case in CASES {
        assert!(!fs::read(path(case, FIRST)).unwrap().windows(6).any(|bytes| bytes == b"secret"), "{case}");
        assert_eq!(rows(open(case, options(case)).changes()), selected(case), "{case}");
        for event in open(case, options(case)).map(Result::unwrap).filter(|event| !event.is_in_payload()) {
            assert_eq!(event.end_offset(), u64::from(event.header().log_pos()), "{case}");
        }
    }
}

#[test]
fn chunks_of_any_size_give_the_same() {
    for (case, size) in CASES.into_iter().flat_map(|case| [1, 7, 19, 100, 515, 9999].map(|size| (case, size))) {
        let (mut changes, mut given) = (ChangeDecoder::new(Decoder::for_file(options(case))), Vec::new());
        for chunk in fs::read(path(case, FIRST)).unwrap().chunks(size) {
            changes.push(chunk.to_vec());
            given.extend(rows(std::iter::from_fn(|| changes.next_change().transpose())));
        }
        assert_eq!(given, selected(case)[..6], "{case} {size}");
    }
}

#[test]
fn checkpoints_resume_and_hold_no_key() {
    for case in CASES {
        let (mut changes, mut before) = (open(case, options(case)).changes(), 0);
        while let Some(change) = changes.next().transpose().unwrap() {
            before += rows_of(&change).len();
            let Some(checkpoint) = changes.checkpoint().unwrap() else { continue };
            let rest = open(case, options(case)).changes().resume(checkpoint).unwrap();
            assert_eq!(rows(rest), selected(case)[before..], "{case}");
        }
    }
}

#[cfg(feature = "tempfile")]
#[test]
fn a_large_transaction_is_not_read_again_from_the_encrypted_file() {
    for (case, held) in CASES.into_iter().flat_map(|case| [(case, 0), (case, 200_000)]) {
        let mut limits = Limits::default();
        limits.held_in_memory = held;
        assert_eq!(rows(open(case, options(case).limits(limits)).changes()), selected(case), "{case}");
    }
}

#[test]
fn a_growing_file_is_followed() {
    for case in CASES {
        let folder = tempfile::tempdir().unwrap();
        let mut file = fs::File::create(folder.path().join(FIRST)).unwrap();
        let reader = Reader::open(folder.path().join(FIRST)).unwrap().with_options(options(case));
        let (mut changes, mut given) = (reader.follow().changes(), Vec::new());
        for piece in fs::read(path(case, FIRST)).unwrap().chunks(61) {
            file.write_all(piece).unwrap();
            given.extend(rows(changes.by_ref()));
        }
        assert_eq!(given, selected(case)[..6], "{case}");
    }
}

#[test]
fn a_missing_key_is_named_and_a_wrong_one_is_told_from_damage() {
    let without_old = Options::new().keyring(keyring("mysql84-rotated", &["keyring"]));
    let missing = first_error(open("mysql84-rotated", without_old));
    assert_eq!((missing.kind(), missing.file()), (ErrorKind::Encrypted, Some(FIRST)));
    assert!(missing.message().contains("MySQLReplicationKey_") && missing.message().contains("_1,"), "{missing}");
    assert!(first_error(open("mariadb-cbc-128", Options::new())).message().contains("key 1,"));

    let mut changed = Keyring::new();
    let json = fs::read_to_string(path("mysql84", "keyring")).unwrap();
    changed.add(json.replace("\"data\":\"", "\"data\":\"00").as_bytes(), None).unwrap();
    for (case, keyring) in [("mysql84", changed), ("mariadb-cbc-256-no-crc", keyring("mariadb-cbc-128", &["keyring"]))]
    {
        let wrong = first_error(open(case, Options::new().keyring(keyring)));
        assert!(wrong.kind() == ErrorKind::Encrypted && wrong.message().contains("wrong"), "{wrong}");
    }
    for case in ["mysql84", "mariadb-cbc-128", "mariadb-ctr-192-sealed"] {
        let mut log = fs::read(path(case, FIRST)).unwrap();
        let last = log.len() - 1;
        log[last] ^= 1;
        assert_eq!(first_error(Reader::from_bytes(log).with_options(options(case))).kind(), ErrorKind::Checksum);
    }
}

#[test]
fn no_cut_or_flipped_bit_gives_a_wrong_row() {
    for (case, salvage) in [("mysql84", false), ("mariadb-cbc-128", false), ("mariadb-ctr-192-sealed", true)] {
        let (log, options, real) = (fs::read(path(case, FIRST)).unwrap(), options(case), selected(case));
        for at in 0..log.len() {
            let mut flipped = log.clone();
            flipped[at] ^= 1 << (at % 8);
            for damaged in [flipped, log[..at].to_vec()] {
                let changes = Reader::from_bytes(damaged).with_options(options.clone().salvage(salvage)).changes();
                let given = changes.flatten().flat_map(|change| rows_of(&change));
                given.for_each(|row| assert!(real.contains(&row), "{case} at {at}: {row}"));
            }
        }
    }
}

#[test]
fn key_files_say_what_is_wrong_and_never_show_a_key() {
    let refusal =
        |content: &[u8], password: Option<&[u8]>| Keyring::new().add(content, password).unwrap_err().to_string();
    let sealed = fs::read(path("mariadb-ctr-192-sealed", "keyring")).unwrap();
    assert!(refusal(&sealed, None).contains("needs its password"));
    assert!(refusal(&sealed, Some(b"guess")).contains("password does not open"));
    Keyring::new().add(&sealed, Some(b"open sesame\r\n")).unwrap();
    let mut plugin = fs::read(path("mysql80-mixed", "keyring")).unwrap();
    plugin[70] ^= 1;
    assert!(refusal(&plugin, None).contains("damaged"));
    assert!(refusal(b"", None).contains("no key"));
    assert!(!refusal(b"1;c0ffee", None).contains("c0ffee"));

    let text = fs::read_to_string(path("mariadb-cbc-128", "keyring")).unwrap();
    let mut from_windows = Keyring::new();
    from_windows.add(format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes(), None).unwrap();
    let mut changes = open("mariadb-cbc-128", Options::new().keyring(from_windows.clone())).changes();
    assert_eq!(rows(changes.by_ref()), selected("mariadb-cbc-128"));
    assert_eq!(format!("{from_windows:?}"), "Keyring { .. }");
    let mut decoder = Decoder::for_file(Options::new().keyring(from_windows));
    decoder.push(fs::read(path("mariadb-cbc-128", FIRST)).unwrap());
    while decoder.next_event().unwrap().is_some() {}
    assert!(format!("{decoder:?}").contains("MariaDb(EventCipher)"));
}
