//! The part of a `Table` message that does not depend on its rows.

use std::sync::Arc;

use super::super::table::definitions;
use crate::error::Result;
use crate::format::kafka::protobuf::{put_nested, put_number};
use crate::schema::{ColumnDefinition, KeyDefinition};
use crate::table::{Column, Table};

const SCHEMA_NAME: u8 = 1;
const TABLE_NAME: u8 = 2;
const COLUMN_INFO: u8 = 3;
pub(super) const MUTATIONS: u8 = 4;
const UNIQUE_KEYS: u8 = 5;

#[derive(Clone, Debug)]
pub(super) struct Layout {
    /// Every field but `mutations`. Protobuf takes fields in any order.
    pub(super) fields: Arc<[u8]>,
    /// Whether each column of the log is in the message.
    pub(super) is_shown: Vec<bool>,
    pub(super) shown: usize,
}

impl Layout {
    pub(super) fn new(table: &Table) -> Result<Self> {
        let columns = definitions(table, "tidb")?;
        let mut fields = Vec::new();
        put_nested(SCHEMA_NAME, table.database(), &mut fields);
        put_nested(TABLE_NAME, table.name(), &mut fields);
        for (index, column) in columns.iter().enumerate() {
            let Some(column) = column else { continue };
            put_nested(COLUMN_INFO, column_info(column, table.primary_key().contains(&index)), &mut fields);
        }
        // A key on an expression or a hidden column is not unique in the columns that the message has.
        let mut put_key = |name: &str, indexes: &[usize]| {
            let names = indexes.iter().map(|&index| Some(columns.get(index)?.as_ref()?.name.as_str()));
            if let Some(names) = names.collect::<Option<Vec<_>>>().filter(|names| !names.is_empty()) {
                put_nested(UNIQUE_KEYS, key(name, &names), &mut fields);
            }
        };
        put_key(KeyDefinition::PRIMARY, table.primary_key());
        // Nor is one of a versioned table, whose old rows repeat it.
        let keys = table.definition().filter(|it| !it.system_versioned).into_iter().flat_map(|it| &it.keys);
        for key in keys.filter(|key| key.unique && !key.functional && key.name != KeyDefinition::PRIMARY) {
            let indexes: Option<Vec<_>> =
                key.columns.iter().map(|name| table.column(name).map(Column::index)).collect();
            put_key(&key.name, &indexes.unwrap_or_default());
        }
        let is_shown = columns.iter().map(Option::is_some).collect();
        Ok(Self { fields: fields.into(), is_shown, shown: columns.iter().flatten().count() })
    }
}

/// `name`, `mysql_type`, `is_primary_key`, `flen` and `decimal`
fn column_info(column: &ColumnDefinition, is_primary_key: bool) -> Vec<u8> {
    let or_unspecified = |size: Option<u32>| size.map_or(-1, |size| i32::try_from(size).unwrap_or(i32::MAX)) as u64;
    let mut info = Vec::new();
    put_nested(1, &column.name, &mut info);
    put_nested(2, column.data_type.name(), &mut info);
    put_number(3, is_primary_key.into(), &mut info);
    put_number(4, or_unspecified(column.length), &mut info);
    put_number(5, or_unspecified(column.scale.map(u32::from)), &mut info);
    info
}

/// `name` and `column_names`
fn key(name: &str, columns: &[&str]) -> Vec<u8> {
    let mut key = Vec::new();
    put_nested(1, name, &mut key);
    columns.iter().for_each(|column| put_nested(2, column, &mut key));
    key
}
