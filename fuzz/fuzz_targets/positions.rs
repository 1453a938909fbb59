//! Reads any text as GTID sets, a GTID, a position, a Canal cursor and a checkpoint. What parses must print as text
//! that parses to the same, and is then used on a real log.

#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

use binlogue::{CanalCursor, ChangeDecoder, Checkpoint, Decoder, Gtid, GtidSet, Position, Reader, Schema};
use binlogue::{Seeker, Target};
use binlogue_fuzz::inspect::{self, MAX_EVENTS};
use binlogue_fuzz::{dice, options};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/mysql84-xa");
const LOG: &[u8] = include_bytes!("../../testdata/mysql84-xa/mysql-bin.000001");

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (left, right) = text.split_once('|').unwrap_or((text, ""));
    if let (Some(left), Some(right)) = (round_trip(left), round_trip(right)) {
        check_laws(&left, &right);
    }
    round_trip::<Gtid>(text).map(Target::Gtid).into_iter().for_each(seek);
    round_trip::<Position>(text).map(Target::Position).into_iter().for_each(seek);
    if let Ok(cursor) = text.parse::<CanalCursor>() {
        for written in [cursor.to_zookeeper(), cursor.to_meta_dat("example")] {
            let again: CanalCursor = written.parse().expect("a written cursor parses");
            assert_eq!((again.position(), again.address()), (cursor.position(), cursor.address()));
        }
        inspect::debug((cursor.server_id(), cursor.timestamp_millis(), cursor.destination(), cursor.gtids()));
        let (host, port) = cursor.address();
        let made = CanalCursor::new(host, port, cursor.position().clone(), 1, 2).with_gtids(GtidSet::new());
        assert_eq!(made.to_zookeeper().parse::<CanalCursor>().expect("it parses").position(), cursor.position());
        seek(Target::CanalCursor(cursor.into()));
    }
    if let Ok(checkpoint) = serde_json::from_str::<Checkpoint>(text) {
        inspect::checkpoint(&checkpoint);
        inspect::report(resume_files(checkpoint.clone()));
        inspect::report(resume_stream(checkpoint));
    }
});

fn round_trip<T: FromStr<Err: Debug> + Display + Debug + PartialEq>(text: &str) -> Option<T> {
    let parsed: T = text.parse().ok()?;
    assert_eq!(parsed, parsed.to_string().parse().expect("what is printed parses"));
    Some(parsed)
}

fn check_laws(left: &GtidSet, right: &GtidSet) {
    let (union, common, only_left) = (left.union(right), left.intersection(right), left.difference(right));
    assert!(left.is_subset(&union) && right.is_subset(&union));
    assert!(common.is_subset(left) && common.is_subset(right) && only_left.is_subset(left));
    assert!(left.is_subset(&only_left.union(&common)));
    for interval in left.intervals() {
        assert!(union.contains(interval.start()) && union.contains(interval.end()));
    }
    for set in [union, common, only_left] {
        assert_eq!(Some(&set), round_trip(&set.to_string()).as_ref());
    }
}

fn decoder() -> Decoder {
    let mut decoder = Decoder::for_file(options(&mut dice(&[])));
    decoder.start_file("mysql-bin.000001");
    decoder
}

fn seek(target: Target) {
    let start = Checkpoint::new(Position::new("mysql-bin.000001", 4), GtidSet::new(), Schema::new());
    let found = Seeker::new(decoder(), start, target);
    inspect::report(found.and_then(|mut seeker| seeker.push(LOG)?.map_or_else(|| seeker.finish(), Ok)).map(drop));
}

fn resume_files(checkpoint: Checkpoint) -> binlogue::Result<()> {
    let reader = Reader::open(FOLDER).expect("testdata is there").with_options(options(&mut dice(&[])));
    let mut changes = reader.changes().resume(checkpoint)?;
    for change in changes.by_ref().take(MAX_EVENTS) {
        change?.rows()?.iter().for_each(inspect::rows);
    }
    changes.checkpoint().map(drop)
}

fn resume_stream(checkpoint: Checkpoint) -> binlogue::Result<()> {
    let mut changes = ChangeDecoder::new(Decoder::for_stream(options(&mut dice(&[])))).resume(checkpoint)?;
    changes.push(&LOG[4..]);
    while changes.next_change()?.is_some() {}
    changes.checkpoint().map(drop)
}
