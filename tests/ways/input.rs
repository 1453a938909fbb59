//! The logs, and random parts of them.

use std::fs;
use std::path::{Path, PathBuf};

use binlogue::{Body, Event, EventType, Gtid, GtidSet, Limits, Options, Position, Reader, Selection, Timestamp};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, TestRunner};

use crate::common::{logs_of, testdata};

#[derive(Clone)]
pub struct Input {
    pub files: Vec<PathBuf>,
    /// Up to the first error.
    pub events: Vec<Event>,
    pub is_readable: bool,
}

impl Input {
    /// Each case, and each case without its first file.
    pub fn all() -> Vec<Self> {
        let mut inputs = Vec::new();
        for parent in ["", "ambiguous"] {
            for entry in fs::read_dir(testdata(parent)).unwrap().map(Result::unwrap).filter(|it| it.path().is_dir()) {
                let files = logs_of(Path::new(parent).join(entry.file_name()).to_str().unwrap());
                inputs.extend((0..files.len().min(2)).map(|first| Self::of(&files[first..])));
            }
        }
        assert!(inputs.len() > 80, "only {} inputs were found", inputs.len());
        inputs
    }

    fn of(files: &[PathBuf]) -> Self {
        let reader = || Reader::open_all(files).unwrap();
        let (events, is_readable) = (reader().map_while(Result::ok).collect(), reader().all(|event| event.is_ok()));
        Self { files: files.into(), events, is_readable }
    }

    pub fn reader(&self) -> Reader {
        Reader::open_all(&self.files).unwrap()
    }

    pub fn first_name(&self) -> &str {
        self.files[0].file_name().unwrap().to_str().unwrap()
    }

    /// Whether a server would send these events.
    pub fn is_streamable(&self) -> bool {
        self.is_readable && !self.first_name().starts_with("relay")
    }

    /// Whether the bytes alone tell each file's name.
    pub fn is_linked(&self) -> bool {
        let mut files = self.events.chunk_by(|one, next| one.file() == next.file()).rev().skip(1);
        files.all(|file| file.last().unwrap().event_type() == EventType::ROTATE)
    }

    /// The events that are in the files as they are, and not inside another.
    pub fn outer_events(&self) -> impl Iterator<Item = &Event> {
        self.events.iter().filter(|event| !event.is_in_payload())
    }

    /// What a server sends, event by event.
    pub fn stream(&self) -> Vec<Vec<u8>> {
        let (mut packets, mut has_crc) = (Vec::new(), true);
        for event in self.outer_events() {
            if event.offset() == 4 {
                packets.push(artificial_rotate(event.file().unwrap(), 4, has_crc));
                has_crc = announces_crc(event);
            }
            packets.push(event.as_bytes().to_vec());
        }
        packets
    }

    pub fn positions(&self) -> Vec<Position> {
        let starts = self.outer_events().map(|event| Position::new(event.file().unwrap(), event.offset()));
        starts.chain([Position::new(self.first_name(), 4)]).collect()
    }

    pub fn gtids(&self) -> Vec<Gtid> {
        let gtid = |event: &Event| if let Ok(Body::Gtid(start)) = event.body() { start.gtid() } else { None };
        self.events.iter().filter_map(gtid).collect()
    }

    pub fn times(&self) -> Vec<Timestamp> {
        let commits = self.reader().changes().map_while(Result::ok).map(|it| it.transaction().commit_time());
        commits.chain([Timestamp::from_seconds(1), Timestamp::from_seconds(u32::MAX)]).collect()
    }

    pub fn selections(&self) -> impl Strategy<Value = Selection> + use<> {
        fn maybe<T: Strategy>(rule: T) -> impl Strategy<Value = Option<T::Value>> {
            prop::option::weighted(0.2, rule)
        }
        fn add<T>(selection: Selection, rule: Option<T>, add: impl Fn(Selection, T) -> Selection) -> Selection {
            rule.into_iter().fold(selection, add)
        }
        fn pair<T: Strategy + Clone>(rule: T) -> impl Strategy<Value = (Option<T::Value>, Option<T::Value>)> {
            (maybe(rule.clone()), maybe(rule))
        }
        let tables = self.events.iter().filter_map(Event::table);
        let names = tables.map(|table| format!("`{}`.`{}`", table.database(), table.name()));
        let names = Vec::from_iter(names.chain(["*.*".into(), "nope.*".into()]));
        let gtids = subsequence(self.gtids(), 0..=self.gtids().len()).prop_map(GtidSet::from_iter);
        let filter = (maybe(select(names)), maybe(select(vec!["1", "2", "3", "42"])));
        let rules = (pair(select(self.positions())), pair(select(self.times())), pair(gtids), filter);
        rules.prop_map(|((start, stop), (since, until), (include, exclude), (table, key))| {
            let it = add(add(Selection::new(), start, Selection::start_position), stop, Selection::stop_position);
            let it = add(add(it, since, Selection::start_time), until, Selection::stop_time);
            let it = add(add(it, include, Selection::include_gtids), exclude, Selection::exclude_gtids);
            add(add(it, table, |it, name| it.table(&name).unwrap()), key, |it, key| it.where_equals("@1", key))
        })
    }

    /// Tries `test` on a few values.
    pub fn check<S: Strategy>(&self, strategy: S, test: impl Fn(S::Value)) {
        if std::env::var("BINLOGUE_CASE").is_ok_and(|case| !self.files[0].to_string_lossy().contains(&case)) {
            return;
        }
        let cases = std::env::var("PROPTEST_CASES").map_or(6, |cases| cases.parse().unwrap());
        let config = Config { cases, max_shrink_iters: 40, failure_persistence: None, ..Config::default() };
        let outcome = TestRunner::new(config).run(&strategy, |value| {
            test(value);
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{:?}: {failure}", self.files[0]));
    }
}

pub fn holding(held_in_memory: usize) -> Options {
    let mut limits = Limits::default();
    limits.held_in_memory = held_in_memory;
    Options::new().limits(limits)
}

pub fn announces_crc(format: &Event) -> bool {
    format.as_bytes()[format.as_bytes().len() - 5] == 1
}

/// The event with which a server names the place that it sends from.
pub fn artificial_rotate(file: &str, offset: u64, has_crc: bool) -> Vec<u8> {
    let size = (19 + 8 + file.len() + if has_crc { 4 } else { 0 }) as u32;
    let header = [&[0, 0, 0, 0, EventType::ROTATE.0, 1, 0, 0, 0][..], &size.to_le_bytes(), &[0, 0, 0, 0, 0x20, 0]];
    let mut event = [&header.concat(), &offset.to_le_bytes()[..], file.as_bytes()].concat();
    event.extend(has_crc.then(|| crc32fast::hash(&event).to_le_bytes()).into_iter().flatten());
    event
}
