use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use binlogue::{ErrorKind, Reader};

use super::{CASE, NAMES, drain, folder_with, listed, log};

fn follow(folder: &Path) -> Reader {
    Reader::open(folder.join(NAMES[0])).unwrap().follow()
}

#[test]
fn files_written_a_byte_at_a_time_are_followed_through_rotations_and_stops() {
    for (case, names) in [(CASE, &NAMES[..]), ("mariadb-gtids", &NAMES), ("mysql84-stop", &NAMES[..2])] {
        let folder = folder_with(&[]);
        File::create(folder.path().join(NAMES[0])).unwrap();
        let (mut reader, mut all) = (follow(folder.path()), Vec::new());
        for name in names {
            let mut file = File::create(folder.path().join(name)).unwrap();
            for byte in log(case, name) {
                let (places, errors) = drain(&mut reader);
                assert!(errors.is_empty(), "{errors:?}");
                all.extend(places);
                file.write_all(&[byte]).unwrap();
            }
        }
        all.extend(drain(&mut reader).0);
        assert_eq!(all, listed(case, names));
    }
}

#[test]
fn a_torn_tail_is_unfinished_once_the_next_file_has_begun() {
    let (folder, crashed) = (folder_with(&[]), log("mysql84-in-use", NAMES[0]));
    fs::write(folder.path().join(NAMES[0]), &crashed[..crashed.len() - 5]).unwrap();
    let mut reader = follow(folder.path());
    assert!(drain(&mut reader).1.is_empty());
    fs::write(folder.path().join(NAMES[1]), log(CASE, NAMES[1])).unwrap();
    let (places, errors) = drain(&mut reader);
    assert_eq!((places, errors.len(), errors[0].kind()), (listed(CASE, &NAMES[1..2]), 1, ErrorKind::Unfinished));
}

#[test]
fn a_lost_next_file_is_not_waited_for() {
    let folder = folder_with(&[NAMES[0], NAMES[2]]);
    assert_eq!(drain(&mut follow(folder.path())).1[0].kind(), ErrorKind::MissingFile);
}

#[test]
#[cfg(unix)]
fn a_file_that_changes_under_the_reader_is_an_error() {
    for how in ["shrank", "was replaced", "was removed"] {
        let folder = folder_with(&NAMES[..1]);
        let (mut reader, path) = (follow(folder.path()), folder.path().join(NAMES[0]));
        assert!(drain(&mut reader).1.is_empty());
        match how {
            "shrank" => fs::write(&path, b"\xfebin"),
            "was removed" => fs::remove_file(&path),
            _ => fs::remove_file(&path).and_then(|()| fs::write(&path, log(CASE, NAMES[1]))),
        }
        .unwrap();
        assert!(drain(&mut reader).1[0].message().contains(how));
    }
}

#[test]
fn a_pipe_gives_none_before_it_blocks() {
    let (pipe, mut writer) = std::io::pipe().unwrap();
    let mut reader = Reader::from_read(pipe).follow();
    assert!(reader.next().is_none());
    let first = log(CASE, NAMES[0]);
    writer.write_all(&first[..200]).unwrap();
    assert_eq!(drain(&mut reader).0.len(), listed(CASE, &NAMES[..1]).iter().filter(|(_, end)| *end <= 200).count());
    writer.write_all(&first[200..]).unwrap();
    assert_eq!(drain(&mut reader).0.last().unwrap().1, first.len() as u64);
}
