//! Forks that read tiny ranges give what one reader gives, in sound logs and in damaged ones.

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;

use binlogue::{Change, ChangeKind, Changes, Error, Event, Options, Reader, Result, SelectedEvents, Split};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::ways::input::Input;
use crate::ways::run::{assert_same_lines, line, place};

const FORKS: usize = 3;

trait Way: Split + Iterator<Item = Result<Self::Given>> {
    type Given;

    fn line(given: &Self::Given) -> String;

    fn warnings(&mut self) -> Vec<Error>;

    /// What it says of the place that it has reached.
    fn progress(&mut self) -> String;
}

impl Way for Changes {
    type Given = Change;

    fn line(change: &Change) -> String {
        // `line` unwraps the rows.
        if change.rows().is_ok() { line(change) } else { place(change.event()) }
    }

    fn warnings(&mut self) -> Vec<Error> {
        self.take_warnings()
    }

    fn progress(&mut self) -> String {
        format!("{:?}", self.checkpoint())
    }
}

impl Way for SelectedEvents {
    type Given = Event;

    fn line(event: &Event) -> String {
        format!("{} {:?}", place(event), event.rows().map(|rows| rows.map(|rows| rows.iter().count())))
    }

    fn warnings(&mut self) -> Vec<Error> {
        self.take_warnings()
    }

    fn progress(&mut self) -> String {
        String::new()
    }
}

/// All that `way` gives and says, and the number of ranges that were joined. It splits wherever it can, if there is
/// a `size`, and each fork is a range ahead of the one before.
fn transcript<W: Way>(mut way: W, size: Option<u64>) -> (Vec<String>, usize) {
    let describe = |item: Result<W::Given>| item.as_ref().map_or_else(Error::to_string, W::line);
    let (mut lines, mut joined) = (Vec::new(), 0);
    while let Some(item) = way.next() {
        lines.extend(way.warnings().iter().map(Error::to_string));
        lines.push(describe(item));
        let Some(mut ranges) = size.and_then(|size| way.ranges(size)) else { continue };
        let (mut forks, mut goes_on) = ([(); FORKS].map(|()| way.fork()), true);
        while goes_on {
            let read = forks.each_mut().map(|fork| {
                fork.seek(ranges.next()?);
                Some(Vec::from_iter(fork.map(describe)))
            });
            for (fork, read) in forks.iter_mut().zip(read) {
                let is_joined = way.join(fork);
                assert!(goes_on || !is_joined, "a range was joined after one that was refused");
                goes_on = is_joined;
                joined += usize::from(is_joined);
                lines.extend(read.filter(|_| is_joined).into_iter().flatten());
            }
        }
    }
    lines.extend(way.warnings().iter().map(Error::to_string));
    lines.push(way.progress());
    (lines, joined)
}

fn assert_same<W: Way>(open: impl Fn() -> W, size: u64) -> usize {
    let ((expected, _), (given, joined)) = (transcript(open(), None), transcript(open(), Some(size)));
    assert_same_lines(given.into_iter(), expected.into_iter(), "ranges");
    joined
}

fn sizes() -> impl Strategy<Value = u64> {
    prop_oneof![Just(1), 1..3000u64]
}

#[test]
fn ranges_give_what_one_reader_gives() {
    let joined = Cell::new(0);
    for input in Input::all() {
        input.check((input.selections(), sizes(), 0..4), |(selection, size, way)| {
            let changes = || input.reader().changes().select(selection.clone());
            joined.update(|joined| {
                joined
                    + match way {
                        0 => assert_same(changes, size),
                        1 => assert_same(|| changes().keep_checkpoints().with_other_events(), size),
                        2 => assert_same(|| changes().uncommitted(), size),
                        _ => assert_same(|| input.reader().select(selection.clone()), size),
                    }
            });
        });
    }
    assert!(joined.get() > 200, "only {} ranges were joined", joined.get());
}

#[test]
fn ranges_of_a_damaged_log_give_what_one_reader_gives() {
    let (folder, joined) = (tempfile::tempdir().unwrap(), Cell::new(0));
    for input in Input::all() {
        let damage = (any::<Index>(), any::<Index>(), prop::option::weighted(0.8, 1..=255u8));
        input.check((damage, sizes(), any::<[bool; 3]>()), |((file, at, flip), size, [salvage, verify, by_event])| {
            let (mut files, file) = (input.files.clone(), file.index(input.files.len()));
            let mut bytes = fs::read(&files[file]).unwrap();
            let at = at.index(bytes.len());
            match flip {
                Some(flip) => bytes[at] ^= flip,
                None => bytes.truncate(at),
            }
            files[file] = folder.path().join(files[file].file_name().unwrap());
            fs::write(&files[file], bytes).unwrap();
            let options = Options::new().salvage(salvage).verify_checksums(verify);
            let reader = || Reader::open_all(&files).unwrap().with_options(options.clone());
            joined.update(|joined| match by_event {
                true => joined + assert_same(|| reader().select(Default::default()), size),
                false => joined + assert_same(|| reader().changes(), size),
            });
        });
    }
    assert!(joined.get() > 200, "only {} ranges were joined", joined.get());
}

fn is_commit(change: &Change) -> bool {
    change.kind() == ChangeKind::Commit
}

#[test]
fn the_checkpoint_after_a_join_is_that_after_the_commit() {
    let mut compared = 0;
    for input in Input::all().into_iter().filter(|input| input.is_readable) {
        let [mut plain, mut split] = [(); 2].map(|()| input.reader().changes().keep_checkpoints());
        while let Some(Ok(_)) = plain.next().and(split.next()) {
            let Some(range) = split.ranges(1).and_then(|mut ranges| ranges.next()) else { continue };
            let mut fork = split.fork();
            fork.seek(range);
            let read = Vec::from_iter(fork.by_ref().map_while(Result::ok));
            if read.last().is_some_and(is_commit) && split.join(&mut fork) {
                plain.nth(read.len() - 1);
                assert_eq!(split.checkpoint().unwrap(), plain.checkpoint().unwrap());
                compared += 1;
            }
        }
    }
    assert!(compared > 100, "{compared}");
}

/// A real log, in which a row's value has been overwritten with a GTID event whose `log_pos` fits its place.
#[test]
fn an_event_inside_a_value_starts_no_range() {
    let is_host =
        |event: &&Event| event.event_type().is_rows() && !event.is_in_payload() && event.as_bytes().len() > 400;
    let (folder, mut forged) = (tempfile::tempdir().unwrap(), 0);
    for input in Input::all().into_iter().filter(|input| input.files.len() == 1 && input.is_streamable()) {
        let Some(gtid) = input.events.iter().find(|event| event.event_type().to_string() == "Gtid") else { continue };
        let mut bytes = fs::read(&input.files[0]).unwrap();
        for host in input.events.iter().filter(is_host) {
            let (mut guest, at) = (gtid.as_bytes().to_vec(), host.offset() as usize + 200);
            let end = at + guest.len();
            guest[13..17].copy_from_slice(&(end as u32).to_le_bytes());
            bytes[at..end].copy_from_slice(&guest);
            forged += 1;
        }
        let path: PathBuf = folder.path().join(input.first_name());
        fs::write(&path, bytes).unwrap();
        let reader = || Reader::open(&path).unwrap().with_options(Options::new().verify_checksums(false));
        assert_same(|| reader().select(Default::default()), 1);
    }
    assert!(forged > 10, "{forged}");
}
