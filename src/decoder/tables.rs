//! The cache of compiled tables.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::codes::EventType;
use crate::error::{Error, Result};
use crate::event::{Event, Extras, Rows};
use crate::limits::Limits;
use crate::options::Options;
use crate::table::{Table, id_and_flags};

#[derive(Debug)]
struct Entry {
    table: Arc<Table>,
    /// The last statement that mapped it. A rows event of any other must not use it: ids are reused.
    statement: u64,
    /// Whether the schema or the format may have changed since it was compiled.
    stale: bool,
}

#[derive(Debug, Default)]
pub(super) struct Tables {
    entries: BTreeMap<u64, Entry>,
    statement: u64,
    /// The memory of the entries, and of those dropped since it was last counted.
    memory: usize,
}

impl Tables {
    /// The table of a `Table_map` whose bytes have been seen before.
    #[inline(always)]
    pub(super) fn map_cached(&mut self, data: &[u8], post_header_len: u8) -> Option<&Arc<Table>> {
        let (_, (id, _)) = id_and_flags(data, post_header_len).ok()?;
        let entry = self.entries.get_mut(&id).filter(|entry| !entry.stale && *entry.table.table_map == *data)?;
        entry.statement = self.statement;
        Some(&entry.table)
    }

    /// The table of a rows event, if its statement mapped it and nothing has changed since.
    #[inline(always)]
    pub(super) fn find_cached(&mut self, data: &[u8], post_header_len: u8) -> Option<&Arc<Table>> {
        let (_, (id, flags)) = id_and_flags(data, post_header_len).ok()?;
        let entry = self.entries.get(&id).filter(|entry| !entry.stale && entry.statement == self.statement)?;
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
        if let Some(entry) = self.entries.get(&id).filter(|entry| entry.stale && entry.statement == self.statement) {
            self.compile(id, entry.table.table_map.clone(), event, options)?;
        }
        event.table = self.find_cached(event.data(), event.post_header_len()).cloned();
        Ok(())
    }

    fn compile(&mut self, id: u64, table_map: Box<[u8]>, event: &mut Event, options: &mut Options) -> Result<()> {
        self.entries.remove(&id);
        self.make_room(&options.limits)?;
        let format = event.format();
        let mut table = Table::parse(&table_map, format.post_header_len(EventType::TABLE_MAP), format.server, options)?;
        let case = options.schema.lower_case_names();
        let warnings = table.complete(options).into_iter().chain(options.schema.case_warning(case));
        let warnings: Vec<_> = warnings.map(|warning| event.pinpoint(warning)).collect();
        if !warnings.is_empty() {
            event.attach(Extras::with(Vec::new(), warnings));
        }
        self.memory += table.memory;
        let table = Arc::clone(event.table.insert(Arc::new(table)));
        self.entries.insert(id, Entry { table, statement: self.statement, stale: false });
        Ok(())
    }

    fn make_room(&mut self, limits: &Limits) -> Result<()> {
        // Dropping every second entry keeps some hits for a workload that cycles through a few too many tables.
        for keeps_half in [true, false] {
            if self.entries.len() < limits.cached_tables && self.memory <= limits.table_memory {
                return Ok(());
            }
            let mut is_kept = keeps_half;
            self.entries.retain(|_, entry| {
                is_kept = keeps_half && !is_kept;
                is_kept || entry.statement == self.statement
            });
            self.memory = self.entries.values().map(|entry| entry.table.memory).sum();
        }
        if self.entries.len() >= limits.cached_tables {
            Err(Error::limit("the number of tables in the statement", "cached_tables", limits.cached_tables))
        } else if self.memory > limits.table_memory {
            Err(Error::limit("the memory for the statement's tables", "table_memory", limits.table_memory))
        } else {
            Ok(())
        }
    }

    /// Makes each table compile afresh. The current statement's are kept, since it can span relay logs.
    pub(super) fn invalidate(&mut self) {
        self.entries.retain(|_, entry| {
            entry.stale = true;
            entry.statement == self.statement
        });
    }
}
