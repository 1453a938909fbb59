use std::fs;
use std::path::{Path, PathBuf};

use binlogue::{ErrorKind, Reader};

use super::{CASE, NAMES, common, drain, folder_with, listed, log};

fn open(folder: &Path, names: &[&str]) -> Reader {
    Reader::open_all(names.iter().map(|name| folder.join(name))).unwrap()
}

fn assert_whole(mut reader: Reader) {
    let (places, errors) = drain(&mut reader);
    assert!(errors.is_empty(), "{errors:?}");
    assert_eq!(places, listed(CASE, &NAMES));
}

/// Returns how many events came before the error.
fn assert_missing(mut reader: Reader, mentions: &[&str]) -> usize {
    let (places, errors) = drain(&mut reader);
    assert_eq!(Vec::from_iter(errors.iter().map(|error| error.kind())), [ErrorKind::MissingFile]);
    assert!(mentions.iter().all(|name| errors[0].message().contains(name)), "{errors:?}");
    places.len()
}

#[cfg(feature = "zstd")]
fn compress(path: &Path) {
    let packed = zstd::encode_all(&fs::read(path).unwrap()[..], 1).unwrap();
    fs::write(format!("{}.zst", path.display()), packed).unwrap();
}

#[test]
#[cfg(feature = "zstd")]
fn a_folder_gives_each_log_once_and_nothing_else() {
    let folder = folder_with(&NAMES);
    let at = |name| folder.path().join(name);
    compress(&at(NAMES[0]));
    compress(&at(NAMES[1]));
    fs::remove_file(at(NAMES[0])).unwrap();
    fs::copy(at(NAMES[2]), at("mysql-bin.000003.bak")).unwrap();
    fs::write(at("mysql-bin.index"), NAMES.join("\n")).unwrap();
    fs::write(at("error.log.20260101"), "started").unwrap();
    fs::create_dir(at("shop")).unwrap();
    let reader = Reader::open(folder.path()).unwrap();
    assert_eq!(Vec::from_iter(reader.files()), NAMES);
    assert_whole(reader);
}

#[test]
fn a_folder_does_not_skip_a_log_with_a_damaged_start() {
    let folder = folder_with(&NAMES[..2]);
    fs::write(folder.path().join(NAMES[2]), [0; 100]).unwrap();
    let (_, errors) = drain(&mut Reader::open(folder.path()).unwrap());
    assert_eq!((errors[0].kind(), errors[0].file()), (ErrorKind::NotBinlog, Some(NAMES[2])));
}

#[test]
fn a_folder_with_two_families_is_refused() {
    let folder = folder_with(&NAMES);
    fs::write(folder.path().join("relay-bin.000001"), log("mysql84-relay", "relay-bin.000001")).unwrap();
    assert!(Reader::open(folder.path()).unwrap_err().message().contains("mysql-bin.*, relay-bin.*"));
}

#[test]
fn file_999999_comes_before_file_1000000() {
    let folder = folder_with(&[]);
    let names = ["b.999999", "b.1000000"];
    names.iter().for_each(|name| fs::write(folder.path().join(name), log("mysql84-stop", NAMES[0])).unwrap());
    for mut reader in [Reader::open(folder.path()).unwrap(), open(folder.path(), &[names[1], names[0]])] {
        assert_eq!(Vec::from_iter(reader.files()), names);
        assert!(drain(&mut reader).1.is_empty());
    }
}

#[test]
#[cfg(feature = "zstd")]
fn an_index_from_another_machine_finds_the_logs_beside_it() {
    let folder = folder_with(&NAMES);
    compress(&folder.path().join(NAMES[0]));
    fs::remove_file(folder.path().join(NAMES[0])).unwrap();
    for (prefix, end) in
        [("/var/lib/mysql/", "\n"), ("./", "\n"), (r"C:\Program Files\MySQL\", "\r\n"), (r".\", "\r\n")]
    {
        fs::write(folder.path().join("list"), NAMES.map(|name| format!("{prefix}{name}{end}")).concat()).unwrap();
        compress(&folder.path().join("list"));
        assert_whole(open(folder.path(), &["list"]));
        assert_whole(open(folder.path(), &["list.zst"]));
    }
}

#[test]
fn a_glob_that_catches_the_index_reads_no_file_twice() {
    let folder = folder_with(&NAMES);
    fs::write(folder.path().join("index"), format!("./mysql-bin.000000\n{}\n", NAMES.join("\n"))).unwrap();
    assert_whole(open(folder.path(), &[NAMES[0], NAMES[1], NAMES[2], "index"]));
}

#[test]
fn bytes_from_the_caller_never_open_a_file() {
    let index = common::testdata(CASE).join(NAMES[0]).display().to_string();
    let (places, errors) = drain(&mut Reader::from_bytes(index));
    assert_eq!((places.len(), errors[0].kind()), (0, ErrorKind::NotBinlog));
}

#[test]
fn a_missing_file_is_named_after_the_events_before_it() {
    let folder = folder_with(&[NAMES[0], NAMES[2]]);
    let first = listed(CASE, &NAMES[..1]).len();
    assert_eq!(assert_missing(Reader::open(folder.path()).unwrap(), &NAMES[1..]), first);
    fs::write(folder.path().join("index"), NAMES.join("\n")).unwrap();
    assert_eq!(assert_missing(open(folder.path(), &["index"]), &NAMES[1..2]), first);
    assert_missing(open(folder.path(), &[NAMES[2], NAMES[0]]), &["mysql-bin.000004", NAMES[0]]);
}

#[test]
fn after_a_stop_the_numbers_tell_what_is_missing() {
    let folder = folder_with(&[NAMES[2]]);
    fs::write(folder.path().join(NAMES[0]), log("mysql84-stop", NAMES[0])).unwrap();
    assert_missing(Reader::open(folder.path()).unwrap(), &NAMES[1..]);
}

#[test]
fn renamed_or_joined_files_are_checked_by_their_content() {
    for case in [CASE, "mariadb-gtids"] {
        let folder = folder_with(&[]);
        let (renamed, logs) = (["x", "y", "z"], NAMES.map(|name| log(case, name)));
        renamed.iter().zip(&logs).for_each(|(name, log)| fs::write(folder.path().join(name), log).unwrap());
        let readers = |order: &[usize]| {
            let joined = Vec::from_iter(order.iter().flat_map(|&index| logs[index].clone()));
            [
                open(folder.path(), &Vec::from_iter(order.iter().map(|&index| renamed[index]))),
                Reader::from_bytes(joined),
            ]
        };
        for mut reader in readers(&[0, 1, 2]) {
            let (places, errors) = drain(&mut reader);
            assert_eq!((places.len(), errors.len()), (listed(case, &NAMES).len(), 0));
        }
        for reader in readers(&[1, 0]) {
            assert_eq!(assert_missing(reader, &NAMES[2..]), listed(case, &NAMES[1..2]).len() + 1);
        }
        readers(&[0, 2]).into_iter().for_each(|reader| _ = assert_missing(reader, &NAMES[1..2]));
    }
}

#[test]
fn relay_logs_follow_their_own_rotations() {
    for case in ["mysql84-relay", "mariadb-relay"] {
        let events = Vec::from_iter(Reader::open(common::testdata(case)).unwrap().map(Result::unwrap));
        assert_eq!(common::changes_in(&events).len(), common::selected(case).len());
        assert_missing(open(&common::testdata(case), &["relay-bin.000001", "relay-bin.000003"]), &["relay-bin.000002"]);
    }
}

#[test]
fn an_input_that_cannot_be_opened_is_named_by_its_path() {
    let absent = PathBuf::from("no/such/file");
    assert_eq!(Reader::open(&absent).unwrap_err().file(), absent.to_str());
    let (places, errors) = drain(&mut Reader::open_all([&common::testdata(CASE), &absent]).unwrap());
    assert_eq!((places, errors[0].file()), (listed(CASE, &NAMES), absent.to_str()));
}

#[test]
#[cfg(unix)]
fn a_fifo_is_opened_once() {
    let folder = folder_with(&NAMES[1..]);
    let fifo = folder.path().join(NAMES[0]);
    assert!(std::process::Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    let writer = std::thread::spawn(move || fs::write(fifo, log(CASE, NAMES[0])).unwrap());
    assert_whole(open(folder.path(), &NAMES));
    writer.join().unwrap();
}

#[test]
fn progress_rises_to_the_size_of_the_files() {
    let logs = crate::common::logs_of("mysql84-shop");
    let size: u64 = logs.iter().map(|log| log.metadata().unwrap().len()).sum();
    let (sender, reports) = std::sync::mpsc::channel();
    let reader = Reader::open_all(&logs).unwrap().with_progress(move |read, total| sender.send((read, total)).unwrap());
    reader.for_each(|event| drop(event.unwrap()));
    let reports = Vec::from_iter(reports);
    assert!(reports.is_sorted() && reports[0].0 < size, "{reports:?}");
    assert_eq!(reports.last(), Some(&(size, Some(size))));
}

/// A folder with the first two logs of `case`, and with the first cut before its last transaction.
fn cut_between_transactions(case: &str, is_in_use: bool) -> tempfile::TempDir {
    let starts = common::listed_events(case).into_iter().filter(|event| event.0 == NAMES[0]);
    let cut = starts.filter(|event| event.2.ends_with("Gtid")).map(|event| event.1).max().unwrap();
    let mut first = log(case, NAMES[0])[..cut as usize].to_vec();
    first[4 + 17] |= u8::from(is_in_use);
    let folder = folder_with(&[]);
    fs::write(folder.path().join(NAMES[0]), first).unwrap();
    fs::write(folder.path().join(NAMES[1]), log(case, NAMES[1])).unwrap();
    folder
}

#[test]
fn a_closed_file_that_is_cut_between_transactions_is_an_error() {
    for case in ["mysql57-shop", "mysql84-shop", "mysql84-anonymous-gtids", "mariadb-shop"] {
        let folder = cut_between_transactions(case, false);
        let mut changes = Reader::open(folder.path()).unwrap().changes();
        let error = changes.find_map(Result::err).unwrap();
        assert_eq!(error.kind(), ErrorKind::Truncated, "{case}");
        assert!(error.message().starts_with("mysql-bin.000001 is cut short"), "{error}");

        // With a whole copy of the file, the checkpoint gives the transaction that was cut off.
        let checkpoint = changes.checkpoint().unwrap().unwrap();
        let cut = fs::metadata(folder.path().join(NAMES[0])).unwrap().len();
        let mut rest = Reader::open(common::testdata(case)).unwrap().changes().resume(checkpoint).unwrap();
        assert_eq!(rest.next().unwrap().unwrap().transaction().offset(), cut, "{case}");
    }
}

#[test]
fn a_cut_that_a_crash_or_an_early_copy_could_explain_is_a_warning() {
    for (case, is_in_use) in [("mysql84-stop", false), ("mariadb-stop", false), ("mysql84-shop", true)] {
        let warnings = |path: &Path| {
            let mut changes = Reader::open(path).unwrap().changes();
            assert_eq!(changes.by_ref().last().unwrap().unwrap().event().file(), Some(NAMES[1]));
            Vec::from_iter(changes.take_warnings().iter().map(|it| (it.kind(), it.message().starts_with(NAMES[0]))))
        };
        assert_eq!(warnings(&common::testdata(case)), [], "{case}");
        // The next file's GTID set then shows which it was.
        let expected = [(ErrorKind::Unfinished, true), (ErrorKind::Truncated, false)];
        assert_eq!(warnings(cut_between_transactions(case, is_in_use).path()), expected);
    }
}

#[test]
fn no_place_to_restart_lies_beyond_a_stale_copy() {
    let folder = cut_between_transactions("mysql84-shop", true);
    let mut changes = Reader::open(folder.path()).unwrap().changes();
    changes.checkpoint().unwrap();
    assert_eq!(changes.find_map(Result::err).unwrap().kind(), ErrorKind::Truncated);
    let place = changes.checkpoint().unwrap().unwrap().position().clone();
    assert_eq!(place.file(), NAMES[0]);
    let found = Reader::open(folder.path()).unwrap().locate(binlogue::Target::Position(place));
    assert_eq!(found.unwrap_err().kind(), ErrorKind::Truncated);
}

#[test]
fn no_checkpoint_passes_a_cut_that_the_gtids_after_a_restart_show() {
    for case in ["mysql84-stop", "mariadb-stop"] {
        let folder = cut_between_transactions(case, true);
        let mut changes = Reader::open(folder.path()).unwrap().changes();
        changes.checkpoint().unwrap();
        let before = changes.by_ref().map_while(Result::ok).count();
        let checkpoint = changes.checkpoint().unwrap().unwrap();
        assert_eq!(checkpoint.position().file(), NAMES[0], "{case}");
        let whole = || Reader::open(common::testdata(case)).unwrap().changes();
        assert_eq!(before + whole().resume(checkpoint).unwrap().map(Result::unwrap).count(), whole().count());
    }
}

#[test]
fn a_glob_that_catches_mariadbs_gtid_index_passes_over_it() {
    let folder = tempfile::tempdir().unwrap();
    let index = folder.path().join("mysql-bin.000001.idx");
    fs::write(&index, b"\xfe\xfe\x0c\x01\x01\0\0\0").unwrap();
    let mut paths = Vec::from_iter(NAMES.map(|name| common::testdata(CASE).join(name)));
    paths.insert(1, index.clone());
    assert_whole(Reader::open_all(paths).unwrap());
    assert_eq!(Reader::open(index).unwrap().next().unwrap().unwrap_err().kind(), ErrorKind::NotBinlog);
}

#[cfg(all(feature = "flate2", feature = "zstd"))]
#[test]
fn zeros_may_follow_a_gzip_and_a_long_zstd_window_can_be_allowed() {
    use std::io::Write;

    let log = fs::read(common::testdata(CASE).join(NAMES[0])).unwrap();
    let count =
        |reader: Reader| reader.collect::<Result<Vec<_>, _>>().map(|events| events.len()).map_err(|it| it.kind());
    let whole = count(Reader::from_bytes(log.clone()));
    let gzip = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
    };
    let padded = [gzip(&log[..999]), gzip(&log[999..]), vec![0; 70_000]].concat();
    assert_eq!(count(Reader::from_bytes(padded.clone())), whole);
    assert!(count(Reader::from_bytes([&padded[..], b"more"].concat())).is_err());

    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(28).and_then(|()| encoder.write_all(&log)).unwrap();
    let (packed, mut limits) = (encoder.finish().unwrap(), binlogue::Limits::default());
    assert_eq!(count(Reader::from_bytes(packed.clone())), Err(ErrorKind::LimitExceeded));
    limits.zstd_window = 1 << 28;
    assert_eq!(count(Reader::from_bytes(packed).with_options(binlogue::Options::new().limits(limits))), whole);
}
