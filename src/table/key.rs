//! The columns that tell a table's rows apart.

use super::{Column, Table};
use crate::schema::{Generated, KeyDefinition};

impl Table {
    /// The indexes of the columns that identify a row, in key order: the primary key, or else the first unique key
    /// whose columns are all NOT NULL. Empty if there is neither, or none is known.
    ///
    /// With `binlog_row_metadata=FULL` the log names the key. Otherwise it takes the table's definition.
    #[inline]
    pub fn key(&self) -> &[usize] {
        if self.primary_key.is_empty() { &self.unique_key } else { &self.primary_key }
    }

    pub(super) fn find_unique_key(&self) -> Option<Box<[usize]>> {
        let keys = &self.definition().filter(|_| self.primary_key.is_empty())?.keys;
        let usable = keys.iter().filter_map(|key| Some((key, self.identifying_columns(key)?)));
        // The servers prefer a key on whole stored columns, and a minimal before image has only that one.
        let is_virtual = |column: &&Column| generated(column) == Some(Generated::Virtual);
        let (_, columns) = usable.min_by_key(|(key, columns)| {
            key.hashed || key.prefixes.iter().any(|&prefix| prefix > 0) || columns.iter().any(is_virtual)
        })?;
        let mut indexes = Vec::from_iter(columns.into_iter().map(Column::index));
        // Each version of a row has the same declared key, so the server adds the end of its life.
        let row_end = self.columns.iter().find(|column| generated(column) == Some(Generated::RowEnd));
        indexes.extend(row_end.map(Column::index).filter(|index| !indexes.contains(index)));
        Some(indexes.into())
    }

    fn identifying_columns(&self, key: &KeyDefinition) -> Option<Vec<&Column>> {
        if !key.unique || key.functional || key.columns.is_empty() {
            return None;
        }
        key.columns.iter().map(|name| self.column(name).filter(|column| !column.is_nullable())).collect()
    }
}

fn generated(column: &Column) -> Option<Generated> {
    column.definition()?.generated
}
