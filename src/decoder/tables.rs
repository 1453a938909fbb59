//! The cache of compiled tables.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Event, Extras, Rows};
use crate::limits::Limits;
use crate::options::Options;
use crate::table::{Table, id_and_flags};

#[derive(Debug)]
struct Entry {
    id: u64,
    table: Arc<Table>,
    /// The last statement that mapped it. A rows event of any other must not use it: ids are reused.
    statement: u64,
    /// Whether the schema or the format may have changed since it was compiled.
    stale: bool,
}

/// Servers number their tables one after another, so the low bits of an id nearly always tell them apart.
const HINTS: usize = 256;

#[derive(Debug)]
pub(super) struct Tables {
    entries: Vec<Entry>,
    /// Where each id is in `entries`.
    indexes: BTreeMap<u64, usize>,
    /// Where the last id with the same low bits was.
    hints: Box<[usize; HINTS]>,
    statement: u64,
    /// The memory of the entries, and of those dropped since it was last counted.
    memory: usize,
    /// Each table, with a statement that has been named as the cause of what is unknown of it.
    explained: BTreeSet<(String, Arc<str>)>,
}

impl Default for Tables {
    fn default() -> Self {
        let (indexes, explained) = Default::default();
        Self { entries: Vec::new(), indexes, hints: Box::new([0; HINTS]), statement: 0, memory: 0, explained }
    }
}

impl Tables {
    #[inline(always)]
    fn index_of(&mut self, id: u64) -> Option<usize> {
        let hint = self.hints.get_mut(id as usize % HINTS)?;
        if self.entries.get(*hint).is_none_or(|entry| entry.id != id) {
            *hint = look_up(&self.indexes, id)?;
        }
        Some(*hint)
    }

    /// The table of a `Table_map` whose bytes have been seen before.
    #[inline(always)]
    pub(super) fn map_cached(&mut self, data: &[u8], post_header_len: u8) -> Option<&Arc<Table>> {
        let (_, (id, _)) = id_and_flags(data, post_header_len).ok()?;
        let index = self.index_of(id)?;
        let entry = self.entries.get_mut(index).filter(|entry| !entry.stale && *entry.table.table_map == *data)?;
        entry.statement = self.statement;
        Some(&entry.table)
    }

    /// The table of a rows event, if its statement mapped it and nothing has changed since.
    #[inline(always)]
    pub(super) fn find_cached(&mut self, data: &[u8], post_header_len: u8) -> Option<&Arc<Table>> {
        let (_, (id, flags)) = id_and_flags(data, post_header_len).ok()?;
        let index = self.index_of(id)?;
        let entry = self.entries.get(index).filter(|entry| !entry.stale && entry.statement == self.statement)?;
        self.statement += u64::from(flags & Rows::STATEMENT_END != 0);
        Some(&entry.table)
    }

    /// Gives a `Table_map` its table.
    pub(super) fn map(&mut self, event: &mut Event, options: &mut Options) -> Result<()> {
        let (_, (id, _)) = id_and_flags(event.data(), event.post_header_len())?;
        event.table = self.map_cached(event.data(), event.post_header_len()).cloned();
        if event.table.is_some() { Ok(()) } else { self.compile(id, event.data().into(), event, options) }
    }

    /// Gives a rows event its table, if its statement mapped it.
    pub(super) fn find(&mut self, event: &mut Event, options: &mut Options) -> Result<()> {
        let Ok((_, (id, _))) = id_and_flags(event.data(), event.post_header_len()) else { return Ok(()) };
        let entry = self.index_of(id).and_then(|index| self.entries.get(index));
        if let Some(entry) = entry.filter(|entry| entry.stale && entry.statement == self.statement) {
            self.compile(id, entry.table.table_map.clone(), event, options)?;
        }
        event.table = self.find_cached(event.data(), event.post_header_len()).cloned();
        Ok(())
    }

    fn compile(&mut self, id: u64, table_map: Box<[u8]>, event: &mut Event, options: &mut Options) -> Result<()> {
        if let Some(index) = self.indexes.remove(&id) {
            self.entries.swap_remove(index);
            self.indexes.extend(self.entries.get(index).map(|moved| (moved.id, index)));
        }
        self.make_room(&options.limits)?;
        let format = event.format();
        let mut table = Table::parse(&table_map, format.post_header_len(EventType::TABLE_MAP), format.server, options)?;
        let case = options.schema.lower_case_names();
        let mut causes = Vec::new();
        let misfit = table.complete(options, |cause| causes.push(Arc::clone(cause)));
        causes.retain(|cause| self.explained.insert((table.to_string(), Arc::clone(cause))));
        let withheld = causes.iter().map(|cause| {
            let message = format!("{cause}; for earlier rows, what is not certain is withheld");
            Error::new(ErrorKind::UnknownDefinition, message).in_table(&table)
        });
        let warnings = withheld.chain(misfit).chain(options.schema.case_warning(case));
        let warnings: Vec<_> = warnings.map(|warning| event.pinpoint(warning)).collect();
        if !warnings.is_empty() {
            event.attach(Extras::with(Vec::new(), warnings));
        }
        self.memory += table.memory;
        let table = Arc::clone(event.table.insert(Arc::new(table)));
        self.indexes.insert(id, self.entries.len());
        self.entries.push(Entry { id, table, statement: self.statement, stale: false });
        Ok(())
    }

    fn make_room(&mut self, limits: &Limits) -> Result<()> {
        // Dropping every second entry keeps some hits for a workload that cycles through a few too many tables.
        for keeps_half in [true, false] {
            if self.entries.len() < limits.cached_tables && self.memory <= limits.table_memory {
                return Ok(());
            }
            let mut is_kept = keeps_half;
            self.retain(|entry, statement| {
                is_kept = keeps_half && !is_kept;
                is_kept || entry.statement == statement
            });
            self.memory = self.entries.iter().map(|entry| entry.table.memory).sum();
        }
        if self.entries.len() >= limits.cached_tables {
            Err(Error::limit("the number of tables in the statement", "cached_tables", limits.cached_tables))
        } else if self.memory > limits.table_memory {
            Err(Error::limit("the memory for the statement's tables", "table_memory", limits.table_memory))
        } else {
            Ok(())
        }
    }

    /// An empty cache that repeats no warning.
    pub(super) fn fork(&self) -> Self {
        Self { explained: self.explained.clone(), ..Self::default() }
    }

    /// Whether a table is mapped, and no rows event has ended its statement.
    pub(super) fn is_in_statement(&self) -> bool {
        self.entries.iter().any(|entry| entry.statement == self.statement)
    }

    pub(super) fn end_statement(&mut self) {
        self.statement += 1;
    }

    /// Makes each table compile afresh. The current statement's are kept, since it can span relay logs.
    pub(super) fn invalidate(&mut self) {
        self.retain(|entry, statement| {
            entry.stale = true;
            entry.statement == statement
        });
    }

    /// `keep` is given the current statement too.
    fn retain(&mut self, mut keep: impl FnMut(&mut Entry, u64) -> bool) {
        self.entries.retain_mut(|entry| keep(entry, self.statement));
        self.indexes = self.entries.iter().enumerate().map(|(index, entry)| (entry.id, index)).collect();
    }
}

#[inline(never)]
fn look_up(indexes: &BTreeMap<u64, usize>, id: u64) -> Option<usize> {
    indexes.get(&id).copied()
}
