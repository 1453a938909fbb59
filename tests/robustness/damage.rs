//! Real logs, cut at a byte or with a bit flipped.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use binlogue::ErrorKind;

use crate::common::{listed_events, logs_of, testdata};
use crate::robustness::build::{FLAGS_AT, split};
use crate::robustness::outcome::Outcome;

/// Up to this size, the full run flips every bit. In a larger file it flips one bit of every byte.
const SMALL: usize = 4096;
/// The byte and the bit of the in-use flag, which no CRC covers.
const IN_USE: (usize, usize) = (4 + FLAGS_AT, 0);
/// No transaction is open where an event of one of these types starts.
const BETWEEN_TRANSACTIONS: [&str; 9] = [
    "Gtid",
    "Anonymous_Gtid",
    "Gtid_tagged_log_event",
    "Previous_gtids",
    "Gtid_list",
    "Binlog_checkpoint",
    "Start_encryption",
    "Rotate",
    "Stop",
];

struct Subject {
    path: PathBuf,
    log: Vec<u8>,
    whole: Outcome,
    /// Where a cut may go unreported.
    clean_ends: BTreeSet<usize>,
    /// If not, as for a relay log, `clean_ends` has the end of every event.
    is_listed: bool,
    has_crcs: bool,
}

impl Subject {
    fn new(case: &str, path: PathBuf) -> Self {
        let log = fs::read(&path).unwrap();
        let (events, is_listed) = (split(&log), testdata(case).join("events.tsv").exists());
        let is_mariadb = testdata(case).file_name().unwrap().to_str().unwrap().starts_with("mariadb");
        let clean_ends = if is_listed {
            let listed = listed_events(case).into_iter().filter(|event| path.ends_with(&event.0));
            // Only MySQL gives an Incident a GTID.
            let is_between = |name: &str| BETWEEN_TRANSACTIONS.contains(&name) || name == "Incident" && is_mariadb;
            listed.filter(|event| is_between(&event.2)).map(|event| event.1 as usize).collect()
        } else {
            (1..events.len()).map(|count| 4 + events[..count].concat().len()).collect()
        };
        let has_crc = |event: &&[u8]| {
            event.split_last_chunk().is_some_and(|(data, crc)| crc32fast::hash(data).to_le_bytes() == *crc)
        };
        let has_crcs = events.len() > 1 && events[1..].iter().all(has_crc);
        Self { whole: Outcome::of(&log), path, clean_ends, is_listed, has_crcs, log }
    }

    fn cut(&self, len: usize) {
        let (outcome, path) = (Outcome::of(&self.log[..len]), self.path.display());
        assert!(self.whole.changes.starts_with(&outcome.changes), "{path} cut at {len} gives a wrong change");
        if !self.clean_ends.contains(&len) {
            let is_in_use = self.log[IN_USE.0] & 1 != 0;
            let is_reported = self.has_new_error(&outcome) || is_in_use && outcome.is_unfinished;
            assert!(is_reported, "{path} cut at {len} passes for whole");
        } else if self.is_listed && self.whole.is_clean() {
            assert!(outcome.is_clean(), "{path} cut between transactions at {len}: {:?}", outcome.errors);
        }
    }

    fn flip(&self, byte: usize, bit: usize) {
        let mut log = self.log.clone();
        log[byte] ^= 1 << bit;
        let (outcome, path) = (Outcome::of(&log), self.path.display());
        if self.has_crcs {
            let is_right = self.whole.changes.starts_with(&outcome.changes);
            assert!(is_right, "{path} gives a wrong change with bit {bit} of byte {byte} flipped");
            let is_reported = self.has_new_error(&outcome) || (byte, bit) == IN_USE;
            assert!(is_reported, "{path} passes for whole with bit {bit} of byte {byte} flipped");
        }
    }

    /// An error of one value, which the whole file may have too, does not count.
    fn has_new_error(&self, outcome: &Outcome) -> bool {
        outcome.errors.iter().any(|error| !matches!(error.kind(), ErrorKind::InvalidValue | ErrorKind::InvalidText))
    }
}

/// Every log in `testdata`, smallest first.
fn subjects() -> Vec<Subject> {
    let folders = ["", "answers"].into_iter().flat_map(|parent| fs::read_dir(testdata(parent)).unwrap());
    let cases = folders.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let mut subjects = Vec::new();
    for case in cases {
        let case = case.to_str().unwrap();
        subjects.extend(logs_of(case).into_iter().map(|path| Subject::new(case, path)));
    }
    subjects.sort_by_key(|subject| (subject.log.len(), subject.path.clone()));
    assert!(subjects.iter().filter(|subject| subject.has_crcs).count() >= 80);
    subjects
}

#[test]
fn a_sample_of_cuts_and_flips_is_reported_and_gives_no_wrong_change() {
    for (index, subject) in subjects().iter().enumerate() {
        let len = subject.log.len();
        for round in 0..if len <= SMALL { 24 } else { 4 } {
            let random = crc32fast::hash(&[index as u8, round]) as usize;
            subject.cut(random % len);
            subject.flip(random / 8 % len, random % 8);
        }
    }
}

#[test]
fn a_cut_between_two_events_of_a_transaction_is_reported() {
    for subject in subjects().iter().filter(|subject| subject.log.len() <= SMALL) {
        let mut end = 4;
        for event in split(&subject.log) {
            subject.cut(end);
            end += event.len();
        }
    }
}

#[test]
#[ignore = "takes minutes; run it in a release build"]
fn every_cut_and_flip_is_reported_and_gives_no_wrong_change() {
    let (mut cuts, mut flips, mut checked_flips) = (0, 0, 0);
    for (index, subject) in subjects().iter().enumerate() {
        let len = subject.log.len();
        let bits = if len <= SMALL { 8 } else { 1 };
        for byte in 0..len {
            subject.cut(byte);
            (byte..byte + bits).for_each(|bit| subject.flip(byte, bit % 8));
        }
        (cuts, flips) = (cuts + len, flips + len * bits);
        checked_flips += if subject.has_crcs { len * bits } else { 0 };
        println!("{} files of up to {len} bytes: {cuts} cuts, {flips} flips, {checked_flips} under CRCs", index + 1);
    }
}
