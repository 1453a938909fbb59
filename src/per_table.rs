//! What is worked out once for each table, cached by table id.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Arc, Weak};

use crate::error::{Error, Result};
use crate::event::Rows;
use crate::table::Table;

const MAX_TABLES: usize = 4096;

/// It keeps no table alive, as only the decoder's cache is bounded by their size.
#[derive(Clone, Debug)]
pub(crate) struct PerTable<T>(BTreeMap<u64, (Weak<Table>, T)>);

impl<T> Default for PerTable<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> PerTable<T> {
    /// Calls `prepare` if the id is new, or now stands for another table.
    #[inline]
    pub(crate) fn get<E>(
        &mut self,
        table: &Arc<Table>,
        prepare: impl FnOnce(&Table) -> Result<T, E>,
    ) -> Result<&mut T, E> {
        if self.0.len() > MAX_TABLES {
            self.0.clear();
        }
        let fresh = || prepare(table).map(|prepared| (Arc::downgrade(table), prepared));
        let (_, prepared) = match self.0.entry(table.id()) {
            Entry::Occupied(entry) if entry.get().0.as_ptr() == Arc::as_ptr(table) => entry.into_mut(),
            Entry::Occupied(mut entry) => {
                entry.insert(fresh()?);
                entry.into_mut()
            }
            Entry::Vacant(entry) => entry.insert(fresh()?),
        };
        Ok(prepared)
    }

    /// The same for the table of `rows`, whose position an error is given.
    #[inline]
    pub(crate) fn for_rows(&mut self, rows: &Rows<'_>, prepare: impl FnOnce(&Table) -> Result<T>) -> Result<&mut T> {
        self.get(rows.event().mapped_table()?, prepare).map_err(|error: Error| rows.event().pinpoint(error))
    }
}
