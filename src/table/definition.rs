//! Laying a table's definition over its `Table_map`, if it fits.

use std::sync::Arc;

use super::fit::{misfit, widen_utf8};
use super::{Codec, Column, Table};
use crate::codes::ColumnType;
use crate::schema::{ColumnDefinition, DataType, Generated, TableDefinition};
use crate::value::{Charset, Label, Storage};

/// The `Table_map` flag that says that MySQL made up the primary key.
const GENERATED_PRIMARY_KEY: u16 = 0x04;
/// The column that Alibaba's RDS adds, and hides, at the end of a table with no primary key.
const RDS_ROW_ID: &str = "__#alibaba_rds_row_id#__";

impl Table {
    /// Takes from `definition` what the log does not say. If it does not fit, nothing changes, and the error says why.
    pub(super) fn define(&mut self, definition: Arc<TableDefinition>) -> Result<(), String> {
        // MySQL 8.0.17 logged the hidden column of a multi-valued index, wherever in the row it was.
        let is_declared = |column: &&Column| column.column_type() != ColumnType::TYPED_ARRAY;
        let count = self.columns.iter().filter(is_declared).count();
        let mut logged = self.logged_columns(&definition, count);
        if count != logged.len() {
            return Err(format!("it has {} columns, and the log has {count}", logged.len()));
        }
        for (column, declared) in self.columns.iter().filter(is_declared).zip(&mut logged) {
            widen_utf8(column, declared, self.server);
            if let Some(what) = misfit(column, declared, self.server) {
                let (position, name, declared_type) = (column.index + 1, &declared.name, &declared.declared_type);
                return Err(format!("its column {position} is `{name}` {declared_type}, and in the log {what}"));
            }
        }
        let columns = self.columns.iter_mut().filter(|column| is_declared(&&**column));
        columns.zip(logged).for_each(|(column, declared)| column.define(declared));
        if self.primary_key.is_empty() {
            self.primary_key = self.declared_key(&definition).unwrap_or_default();
        }
        self.definition = Some(definition);
        Ok(())
    }

    /// The declared columns, with those that the server adds and logs. The log has `count`.
    pub(super) fn logged_columns(&self, definition: &TableDefinition, count: usize) -> Vec<ColumnDefinition> {
        let hidden = |name: String, data_type, scale, generated| ColumnDefinition {
            unsigned: data_type == DataType::BigInt,
            invisible: true,
            scale,
            generated,
            ..ColumnDefinition::new(name, data_type)
        };
        let mut columns = definition.columns.clone();
        if self.has_generated_key() && definition.primary_key().is_none() {
            columns.insert(0, hidden("my_row_id".into(), DataType::BigInt, None, None));
        }
        if definition.system_versioned && !columns.iter().any(|column| column.generated == Some(Generated::RowStart)) {
            for (name, generated) in [("row_start", Generated::RowStart), ("row_end", Generated::RowEnd)] {
                columns.push(hidden(name.into(), DataType::Timestamp, Some(6), Some(generated)));
            }
        }
        let is_free = |name: &String| !definition.columns.iter().any(|column| column.name.eq_ignore_ascii_case(name));
        // A rebuild, as by OPTIMIZE TABLE, drops the hash of a key that can do without one.
        let hashes = definition.keys.iter().filter(|key| key.hashed).count().min(count.saturating_sub(columns.len()));
        let names = (1..).map(|number| format!("DB_ROW_HASH_{number}")).filter(is_free).take(hashes);
        columns.extend(names.map(|name| hidden(name, DataType::BigInt, None, Some(Generated::Virtual))));
        if count == columns.len() + 1 && definition.primary_key().is_none() && !self.server.is_mariadb() {
            let last = self.columns.last().filter(|last| last.metadata.codec == Codec::Int64 && !last.nullable);
            columns.extend(last.filter(|last| last.name().is_none_or(|name| name == RDS_ROW_ID)).map(|last| {
                let unsigned = last.unsigned == Some(true);
                ColumnDefinition { unsigned, ..hidden(RDS_ROW_ID.into(), DataType::BigInt, None, None) }
            }));
        }
        columns
    }

    /// The index of the column that is taken for Alibaba's hidden row id, though the definition lacks it.
    pub(crate) fn assumed_row_id(&self) -> Option<usize> {
        let is_declared = self.definition.as_ref()?.columns.iter().any(|column| column.name == RDS_ROW_ID);
        self.columns.last().filter(|last| !is_declared && last.name() == Some(RDS_ROW_ID)).map(Column::index)
    }

    fn has_generated_key(&self) -> bool {
        !self.server.is_mariadb() && self.flags & GENERATED_PRIMARY_KEY != 0
    }

    pub(super) fn declared_key(&self, definition: &TableDefinition) -> Option<Vec<usize>> {
        let Some(key) = definition.primary_key() else { return self.has_generated_key().then(|| vec![0]) };
        let mut indexes: Vec<_> =
            key.columns.iter().map(|name| self.column(name).map(Column::index)).collect::<Option<_>>()?;
        // Each version of a row has the same declared key, so the server adds the end of its life.
        let is_row_end =
            |column: &&Column| column.definition().is_some_and(|it| it.generated == Some(Generated::RowEnd));
        let row_end = self.columns.iter().find(is_row_end).map(Column::index);
        indexes.extend(row_end.filter(|index| !indexes.contains(index)));
        Some(indexes)
    }
}

impl Column {
    pub(super) fn define(&mut self, declared: ColumnDefinition) {
        self.name.get_or_insert_with(|| declared.name.as_str().into());
        self.visible.get_or_insert(!declared.invisible);
        match &mut self.metadata.codec {
            codec if codec.is_number() => {
                self.unsigned.get_or_insert(declared.unsigned);
            }
            // MariaDB logs a VECTOR as a VARBINARY.
            &mut Codec::Str { prefix } if declared.data_type == DataType::Vector => {
                self.metadata.codec = Codec::Vector { prefix };
                self.dimensions = Some(u32::from(self.metadata.max_len) / 4);
            }
            Codec::Str { .. } => {
                self.style.charset = self.style.charset.or(charset_of(&declared));
                self.style.storage = match declared.data_type {
                    DataType::Uuid => Storage::Uuid,
                    DataType::Inet4 => Storage::Inet4,
                    DataType::Inet6 => Storage::Inet6,
                    _ => Storage::Plain,
                };
            }
            Codec::Enum(_) | Codec::Set(_) => {
                self.style.charset = self.style.charset.or(declared.charset);
                if self.labels.is_none() && !declared.labels.is_empty() {
                    let labels = declared.labels.iter().map(|label| match label.as_str() {
                        ColumnDefinition::UNKNOWN_LABEL => Label::unknown(),
                        label => Label::from_bytes(label.as_bytes(), None),
                    });
                    self.labels = Some(labels.collect());
                }
            }
            // The log does not show MariaDB's old fractions, though they change the layout.
            Codec::OldTime { precision } | Codec::OldDateTime { precision } | Codec::OldTimestamp { precision } => {
                *precision = declared.scale.unwrap_or(0).min(6);
            }
            Codec::Vector { .. } => self.dimensions = self.dimensions.or(declared.length),
            _ => {}
        }
        self.definition = Some(Box::new(declared));
    }
}

/// The character set that the log would give a string column of this definition.
pub(super) fn charset_of(declared: &ColumnDefinition) -> Option<Charset> {
    match declared.data_type {
        DataType::Uuid | DataType::Inet4 | DataType::Inet6 | DataType::Vector => Some(Charset::BINARY),
        DataType::Json => Some(Charset::UTF8MB4),
        data_type if data_type.is_binary() => Some(Charset::BINARY),
        _ => declared.charset,
    }
}
