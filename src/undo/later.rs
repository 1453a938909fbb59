//! Finding the restored rows that a change outside the selection touches again.

use std::collections::HashSet;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};

use crate::event::{Row, RowChange};

/// As many as a hash table of 2^21 slots holds: 18 MiB, and half as much again while it grows to that.
const MAX_WATCHED: usize = 7 << 18;
const MAX_NAMED: u64 = 20;

#[derive(Debug, Default)]
pub(super) struct LaterChanges {
    hasher: RandomState,
    /// Hashes of a table and a key.
    watched: HashSet<u64>,
    is_incomplete: bool,
    count: u64,
    named: Vec<String>,
}

impl LaterChanges {
    /// `None` if the image lacks the key. Where there is none, the whole row stands for it.
    fn hash(&self, subject: usize, row: Row<'_>) -> Option<u64> {
        let (key, mut hasher) = (row.table().key(), self.hasher.build_hasher());
        let wanted = if key.is_empty() { row.len() } else { key.len() };
        subject.hash(&mut hasher);
        let cells = row.iter().filter(|cell| key.is_empty() || key.contains(&cell.column().index())).take(wanted);
        (cells.map(|cell| cell.as_bytes().hash(&mut hasher)).count() == wanted).then(|| hasher.finish())
    }

    pub(super) fn watch(&mut self, subject: usize, change: RowChange<'_>) {
        self.is_incomplete |= self.watched.len() + 2 > MAX_WATCHED;
        if !self.is_incomplete {
            let hashes = [change.before(), change.after()].map(|row| self.hash(subject, row?));
            self.watched.extend(hashes.into_iter().flatten());
        }
    }

    pub(super) fn see(&mut self, subject: usize, change: RowChange<'_>, event: &crate::Event) {
        let mut images = [change.before(), change.after()].into_iter().flatten();
        let Some(row) = images.find(|&row| self.hash(subject, row).is_some_and(|hash| self.watched.remove(&hash)))
        else {
            return;
        };
        self.count += 1;
        if self.count <= MAX_NAMED {
            let (table, file, offset) = (row.table(), event.file().unwrap_or_default(), event.offset());
            let cells =
                row.iter().filter(|cell| table.key().is_empty() || table.key().contains(&cell.column().index()));
            let cells = cells.take(4).filter_map(|cell| Some(format!(" {}={:.64}", cell.column(), cell.value().ok()?)));
            self.named.push(format!("{table}{} changes again later, at {file}:{offset}", String::from_iter(cells)));
        }
    }

    /// `outcome` is what the script does with such a row.
    pub(super) fn warnings(mut self, outcome: &str) -> Vec<String> {
        if self.count > 0 {
            self.named.push(format!("the input changes {} of these rows again later; {outcome}", self.count));
        }
        if self.is_incomplete {
            self.named.push(format!("only the first {MAX_WATCHED} rows were watched for later changes; {outcome}"));
        }
        self.named
    }
}
