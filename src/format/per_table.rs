//! What an encoder works out once for each table.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use crate::error::Result;
use crate::event::Rows;
use crate::table::Table;

const MAX_TABLES: usize = 4096;

#[derive(Clone, Debug)]
pub(super) struct PerTable<T>(BTreeMap<u64, (Arc<Table>, T)>);

impl<T> Default for PerTable<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> PerTable<T> {
    #[inline]
    pub(super) fn get(&mut self, rows: &Rows<'_>, prepare: impl FnOnce(&Table) -> Result<T>) -> Result<&mut T> {
        if self.0.len() > MAX_TABLES {
            self.0.clear();
        }
        let table = rows.event().mapped_table()?;
        let fresh =
            || prepare(table).map(|prepared| (Arc::clone(table), prepared)).map_err(|e| rows.event().pinpoint(e));
        let (_, prepared) = match self.0.entry(table.id()) {
            Entry::Occupied(entry) if Arc::ptr_eq(&entry.get().0, table) => entry.into_mut(),
            Entry::Occupied(mut entry) => {
                entry.insert(fresh()?);
                entry.into_mut()
            }
            Entry::Vacant(entry) => entry.insert(fresh()?),
        };
        Ok(prepared)
    }
}
