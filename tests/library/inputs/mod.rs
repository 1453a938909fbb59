//! Every kind of input gives the events that the server listed.

mod files;
mod follow;
#[cfg(feature = "base64")]
mod pasted;

use std::fs;

use binlogue::{Error, Reader};
use tempfile::TempDir;

use crate::common;

const CASE: &str = "mysql84-gtids";
const NAMES: [&str; 3] = ["mysql-bin.000001", "mysql-bin.000002", "mysql-bin.000003"];

/// An event's file and end.
type Place = (String, u64);

/// From `SHOW BINLOG EVENTS`, for the files of these names.
fn listed(case: &str, names: &[&str]) -> Vec<Place> {
    let text = fs::read(common::testdata(case).join("events.tsv")).unwrap();
    let text = String::from_utf8_lossy(&text);
    let lines = text.lines().map(|line| Vec::from_iter(line.split('\t')));
    lines.filter(|line| names.contains(&line[0])).map(|line| (line[0].to_owned(), line[4].parse().unwrap())).collect()
}

/// What the reader gives up to its next `None`.
fn drain(reader: &mut Reader) -> (Vec<Place>, Vec<Error>) {
    let (mut places, mut errors) = (Vec::new(), Vec::new());
    for item in reader {
        match item {
            Ok(event) => places.push((event.file().unwrap_or_default().to_owned(), event.end_offset())),
            Err(error) => errors.push(error),
        }
    }
    (places, errors)
}

fn log(case: &str, name: &str) -> Vec<u8> {
    fs::read(common::testdata(case).join(name)).unwrap()
}

/// A folder with these logs of [`CASE`].
fn folder_with(names: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    names.iter().for_each(|name| fs::write(folder.path().join(name), log(CASE, name)).unwrap());
    folder
}
