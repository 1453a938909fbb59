//! Canal's `filter.*` settings, apart from the two that select tables.

use std::collections::HashMap;

use super::statement::Class;
use crate::error::Result;
use crate::event::Operation;
use crate::format::kafka::settings::invalid;
use crate::table::Table;

/// Each flag says that something is left out.
#[derive(Clone, Debug, Default)]
pub(super) struct Filters {
    pub(super) query_dml: bool,
    pub(super) query_dcl: bool,
    pub(super) query_ddl: bool,
    pub(super) inserts: bool,
    pub(super) updates: bool,
    pub(super) deletes: bool,
    pub(super) rows: bool,
    pub(super) table_error: bool,
    pub(super) transaction_entry: bool,
    pub(super) fields: FieldLists,
    pub(super) black_fields: FieldLists,
}

/// Columns by `DATABASE.TABLE`, all in upper case.
#[derive(Clone, Debug, Default)]
pub(super) struct FieldLists(HashMap<String, Vec<String>>);

impl FieldLists {
    /// Canal passes over an item that it cannot read, and so sends the columns that it was to hide. This refuses one.
    pub(super) fn parse(name: &str, list: &str) -> Result<Self> {
        let item = |item: &str| {
            let upper = item.to_uppercase();
            let parts = upper.split_once(':').filter(|(table, columns)| table.contains('.') && !columns.contains(':'));
            let parts = parts.map(|(table, columns)| {
                let columns = columns.split('/').map(str::trim).filter(|column| !column.is_empty());
                (table.trim().to_owned(), Vec::from_iter(columns.map(str::to_owned)))
            });
            let expected = "a list of DATABASE.TABLE:COLUMN/COLUMN";
            parts.filter(|(_, columns)| !columns.is_empty()).ok_or_else(|| invalid(name, item, expected))
        };
        list.split(',').filter(|item| !item.trim().is_empty()).map(item).collect::<Result<_>>().map(Self)
    }
}

impl Filters {
    pub(super) fn drops_statement(&self, class: Class) -> bool {
        match class {
            Class::SqlOfRows => self.query_dml,
            Class::Dml => self.query_dml || self.query_ddl,
            Class::TableDdl => self.query_ddl,
            Class::OtherDdl => self.query_dcl || self.query_ddl,
            Class::Xa => false,
        }
    }

    pub(super) fn drops_rows(&self, operation: Operation) -> bool {
        self.rows
            || match operation {
                Operation::Insert => self.inserts,
                Operation::Update => self.updates,
                Operation::Delete => self.deletes,
            }
    }

    /// A table that `filter.field` lists takes no notice of `filter.black.field`.
    pub(super) fn shows(&self, table: &Table, column: &str) -> bool {
        let name = format!("{}.{}", table.database(), table.name()).to_uppercase();
        let has = |lists: &FieldLists| lists.0.get(&name).map(|columns| columns.contains(&column.to_uppercase()));
        has(&self.fields).unwrap_or_else(|| has(&self.black_fields) != Some(true))
    }
}
