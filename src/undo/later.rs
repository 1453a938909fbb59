//! Finding the restored rows that a change outside the selection touches again.

use std::collections::HashSet;

use crate::event::{Event, Row, RowChange};

/// As many as a hash table of 2^21 slots holds: 18 MiB, and half as much again while it grows to that.
const MAX_WATCHED: usize = 7 << 18;
const MAX_NAMED: u64 = 20;

#[derive(Debug, Default)]
pub(super) struct LaterChanges {
    /// Hashes of a table and a key.
    watched: HashSet<u64>,
    /// They enter the set only when there is a later change to look up.
    pending: Vec<u64>,
    is_incomplete: bool,
    count: u64,
    named: Vec<String>,
}

impl LaterChanges {
    pub(super) fn watch(&mut self, subject: usize, change: RowChange<'_>) {
        self.is_incomplete |= self.watched.len() + self.pending.len() + 2 > MAX_WATCHED;
        if !self.is_incomplete {
            let [before, after] = [change.before(), change.after()].map(|row| hash(subject, row?));
            self.pending.extend(before.into_iter().chain(after.filter(|_| after != before)));
        }
    }

    pub(super) fn see(&mut self, subject: usize, change: RowChange<'_>, event: &Event) {
        self.watched.extend(std::mem::take(&mut self.pending));
        let mut images = [change.before(), change.after()].into_iter().flatten();
        let Some(row) = images.find(|&row| hash(subject, row).is_some_and(|hash| self.watched.remove(&hash))) else {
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
            self.named.push(format!("only the first {MAX_WATCHED} changes were watched for later changes; {outcome}"));
        }
        self.named
    }
}

/// FNV-1a, as a collision costs only a needless warning. `None` if the image lacks the key. Where there is none, the
/// whole row stands for it.
fn hash(subject: usize, row: Row<'_>) -> Option<u64> {
    let mix = |hash: u64, part: u64| (hash ^ part).wrapping_mul(0x100_0000_01b3);
    let (key, mut hash) = (row.table().key(), mix(0xcbf2_9ce4_8422_2325, subject as u64));
    let mut wanted = if key.is_empty() { row.len() } else { key.len() };
    for cell in row.iter().filter(|cell| key.is_empty() || key.contains(&cell.column().index())).take(wanted) {
        let (len, bytes) = cell.as_bytes().map_or((u64::MAX, &[][..]), |bytes| (bytes.len() as u64, bytes));
        hash = bytes.iter().fold(mix(hash, len), |hash, &byte| mix(hash, byte.into()));
        wanted -= 1;
    }
    (wanted == 0).then_some(hash)
}
