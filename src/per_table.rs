//! What is worked out once for each table, cached by table id.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use crate::error::{Fault, Result};
use crate::event::Rows;
use crate::table::Table;

const MAX_TABLES: usize = 4096;

/// It keeps no table alive, as only the decoder's cache is bounded by their size.
#[derive(Clone, Debug)]
pub(crate) struct PerTable<T> {
    /// Where each id is in `entries`.
    places: BTreeMap<u64, usize>,
    entries: Vec<(Weak<Table>, T)>,
}

impl<T> Default for PerTable<T> {
    fn default() -> Self {
        Self { places: BTreeMap::new(), entries: Vec::new() }
    }
}

impl<T> PerTable<T> {
    /// Calls `prepare` if the id is new, or now stands for another table.
    #[inline]
    pub(crate) fn get(&mut self, table: &Arc<Table>, prepare: impl FnOnce(&Table) -> Result<T>) -> Result<&mut T> {
        let is_current = |&place: &usize| self.entries.get(place).is_some_and(|it| it.0.as_ptr() == Arc::as_ptr(table));
        let place = match self.places.get(&table.id()).copied().filter(is_current) {
            Some(place) => place,
            None => self.insert(table, prepare)?,
        };
        Ok(&mut self.entries.get_mut(place).ok_or(Fault::Layout)?.1)
    }

    #[cold]
    #[inline(never)]
    fn insert(&mut self, table: &Arc<Table>, prepare: impl FnOnce(&Table) -> Result<T>) -> Result<usize> {
        let entry = (Arc::downgrade(table), prepare(table)?);
        if self.entries.len() >= MAX_TABLES {
            *self = Self::default();
        }
        let place = *self.places.entry(table.id()).or_insert(self.entries.len());
        match self.entries.get_mut(place) {
            Some(old) => *old = entry,
            None => self.entries.push(entry),
        }
        Ok(place)
    }

    /// The same for the table of `rows`, whose position an error is given.
    #[inline]
    pub(crate) fn for_rows(&mut self, rows: &Rows<'_>, prepare: impl FnOnce(&Table) -> Result<T>) -> Result<&mut T> {
        self.get(rows.event().mapped_table()?, prepare).map_err(|error| rows.event().pinpoint(error))
    }
}
