//! Rows and bytes by table, counted without decoding a value.

use std::collections::HashMap;
use std::sync::Arc;

use binlogue::{Operation, Result, Rows, Table};

use crate::output::json::{Json, array, fields, object};

const MAX_TABLES: usize = 10_000;

/// The rows of one table, and the size of their events.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub inserts: u64,
    pub updates: u64,
    pub deletes: u64,
    pub bytes: u64,
}

impl Counts {
    pub fn of(rows: Rows<'_>) -> Result<Self> {
        let count = rows.iter().try_fold(0, |count, change| change.map(|_| count + 1))?;
        let mut counts = Self { bytes: rows.event().header().size().into(), ..Self::default() };
        match rows.operation() {
            Operation::Insert => counts.inserts = count,
            Operation::Update => counts.updates = count,
            Operation::Delete => counts.deletes = count,
        }
        Ok(counts)
    }

    pub fn rows(&self) -> u64 {
        self.inserts + self.updates + self.deletes
    }

    pub fn add(&mut self, other: Self) {
        self.inserts += other.inserts;
        self.updates += other.updates;
        self.deletes += other.deletes;
        self.bytes += other.bytes;
    }
}

/// Counts by table, in order of appearance. Tables past the first 10,000 share one entry with no table.
#[derive(Clone, Default)]
pub struct Tables {
    pub entries: Vec<(Option<Arc<Table>>, Counts)>,
    /// Keyed by database and name, since a table's id changes.
    index: HashMap<(String, String), usize>,
}

impl Tables {
    pub fn add(&mut self, table: Option<&Arc<Table>>, counts: Counts) {
        let index = table.and_then(|table| self.index_of(table)).unwrap_or_else(|| {
            if self.entries.last().is_none_or(|(table, _)| table.is_some()) {
                self.entries.push((None, Counts::default()));
            }
            self.entries.len() - 1
        });
        self.entries[index].1.add(counts);
    }

    fn index_of(&mut self, table: &Arc<Table>) -> Option<usize> {
        // Most transactions touch few tables, and then nothing is hashed or allocated.
        const SCANNED: usize = 8;
        let is_it = |known: &Arc<Table>| known.name() == table.name() && known.database() == table.database();
        if let Some(index) = self.entries.iter().take(SCANNED).position(|(known, _)| known.as_ref().is_some_and(is_it))
        {
            return Some(index);
        }
        let next = self.entries.len();
        if next >= SCANNED {
            let key = (table.database().to_owned(), table.name().to_owned());
            match self.index.get(&key) {
                Some(&index) => return Some(index),
                None if next >= MAX_TABLES => return None,
                None => self.index.insert(key, next),
            };
        }
        self.entries.push((Some(Arc::clone(table)), Counts::default()));
        Some(next)
    }

    pub fn rows(&self) -> u64 {
        self.entries.iter().map(|(_, counts)| counts.rows()).sum()
    }

    pub fn json(&self) -> impl Json {
        array(self.entries.iter().map(|(table, counts)| {
            object(move |out| {
                fields!(out,
                    "database": table.as_ref().map(|table| table.database()),
                    "table": table.as_ref().map(|table| table.name()),
                    "inserts": counts.inserts, "updates": counts.updates, "deletes": counts.deletes,
                    "bytes": counts.bytes,
                );
            })
        }))
    }
}

pub fn table_name(table: Option<&Arc<Table>>) -> String {
    table.map_or_else(|| "(other tables)".to_owned(), ToString::to_string)
}
