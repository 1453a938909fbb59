//! What one way to read gave.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::task::Poll;

use binlogue::{Change, ChangeDecoder, ChangeKind, Changes, Error, ErrorKind, Event, Reader, Result, Tracker};

#[derive(Default)]
pub struct Run {
    pub changes: Vec<Change>,
    pub warnings: Vec<Error>,
    pub error: Option<Error>,
}

impl Run {
    pub fn of(mut changes: Changes) -> Self {
        let mut run = Self::default();
        changes.by_ref().for_each(|item| run.add(item));
        assert!(changes.is_done());
        Self { warnings: changes.take_warnings(), ..run }
    }

    pub fn polled(mut changes: Changes) -> Self {
        let mut run = Self::default();
        while !changes.is_done() {
            if let Poll::Ready(Some(item)) = changes.poll() {
                run.add(item);
            }
            run.warnings.extend(changes.take_warnings());
        }
        run
    }

    pub fn pushed(mut decoder: ChangeDecoder, chunks: impl IntoIterator<Item = Vec<u8>>) -> Self {
        let mut run = Self::default();
        for chunk in chunks.into_iter().map(Some).chain([None]) {
            match chunk {
                Some(chunk) => decoder.push(chunk),
                None => decoder.finish(),
            }
            while let Some(item) = run.error.is_none().then(|| decoder.next_change().transpose()).flatten() {
                run.add(item);
            }
        }
        Self { warnings: decoder.take_warnings(), ..run }
    }

    pub fn tracked(events: impl IntoIterator<Item = Result<Event>>) -> Self {
        let (mut run, mut tracker) = (Self::default(), Tracker::new());
        for event in events.into_iter().map(Some).chain([None]) {
            run.error = match event {
                Some(event) => event.and_then(|event| tracker.push(event)).err(),
                None => tracker.finish().err(),
            };
            run.changes.extend(std::iter::from_fn(|| tracker.next_change()));
            if run.error.is_some() {
                break;
            }
        }
        Self { warnings: tracker.take_warnings(), ..run }
    }

    pub fn whole(reader: Reader) -> Self {
        Self::of(reader.changes())
    }

    pub fn add(&mut self, item: Result<Change>) {
        assert!(self.error.is_none(), "{item:?} follows {:?}", self.error);
        match item {
            Ok(change) => self.changes.push(change),
            Err(error) => self.error = Some(error),
        }
    }

    pub fn without_others(mut self) -> Self {
        self.changes.retain(|change| change.kind() != ChangeKind::Other);
        self
    }

    /// Only a reader that waits for outcomes can warn of them.
    pub fn without_outcome_warnings(mut self) -> Self {
        self.warnings.retain(|warning| {
            !matches!(warning.kind(), ErrorKind::PreparedXa | ErrorKind::Ambiguous)
                && !warning.message().contains("this rollback")
        });
        self
    }

    #[track_caller]
    pub fn assert_same(&self, expected: &Self, way: &str) {
        assert_same_lines(self.changes.iter().map(line), expected.changes.iter().map(line), way);
        self.assert_same_messages(expected, way);
    }

    #[track_caller]
    pub fn assert_same_messages(&self, expected: &Self, way: &str) {
        let messages = |run: &Self| format!("{:?}, then {:?}", run.warnings, run.error);
        assert_eq!(messages(self), messages(expected), "{way}");
    }
}

#[track_caller]
pub fn assert_same_lines(given: impl Iterator<Item = String>, expected: impl Iterator<Item = String>, way: &str) {
    let (given, expected) = (Vec::from_iter(given), Vec::from_iter(expected));
    for index in 0..given.len().max(expected.len()) {
        assert_eq!(given.get(index), expected.get(index), "{way}, item {index}");
    }
}

pub fn place(event: &Event) -> String {
    // Not a CRC32, which is the same for all events that end with their own.
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(event.as_bytes());
    format!("{} {:?}:{}-{} {hash:x}", event.event_type(), event.file(), event.offset(), event.end_offset())
}

/// An event, with the rows that a selection has left and the names that a schema has given.
pub fn content(event: &Event) -> String {
    let rows = event.rows().unwrap().map(|rows| rows.iter().count());
    let columns = event.table().map(|table| Vec::from_iter(table.columns().iter().map(|column| column.name())));
    format!("{} {rows:?} {columns:?} {}", place(event), event.schema_changes().len())
}

pub fn line(change: &Change) -> String {
    let (it, kind) = (change.transaction(), change.kind());
    let transaction = (it.file(), it.offset(), it.gtid(), it.commit_time(), it.server_id(), it.thread_id());
    // Of uncommitted changes, only the last is sure to know these.
    let end = matches!(kind, ChangeKind::Commit | ChangeKind::Prepare).then(|| (it.xid(), it.xa_id()));
    let sql = change.sql().map(crc32fast::hash);
    format!("{kind:?} {} {transaction:?} {end:?} {sql:?} {}", content(change.event()), change.is_given_up())
}
