//! How SQL names a table, and finds one of its rows.

use std::collections::BTreeSet;

use super::literal::{is_plain, quoted_name};
use crate::codes::ColumnType;
use crate::error::{Error, ErrorKind, Result};
#[cfg(feature = "undo")]
use crate::schema::ColumnDefinition;
use crate::schema::{DataType, KeyDefinition};
use crate::table::{Codec, Column, Table};

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// Quoted, with its database.
    pub(crate) name: String,
    /// By column. `None` for one that SQL cannot name.
    pub(crate) fields: Vec<Option<Field>>,
    /// Empty if the table has none.
    pub(crate) key: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    /// Quoted.
    pub(crate) name: String,
    pub(crate) is_generated: bool,
    pub(super) is_key: bool,
    /// Whether a new value can collide with another row's.
    pub(crate) is_unique: bool,
    pub(super) comparison: Comparison,
    pub(super) uses_labels: bool,
    /// Whether it can have `ON UPDATE CURRENT_TIMESTAMP`.
    pub(super) may_update_itself: bool,
}

/// What makes `=` tell apart any two values of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Comparison {
    Plain,
    /// As bytes, since a collation can treat `a` and `A` as equal.
    Bytes,
    /// As JSON, `1` equals `1.0`.
    JsonText,
    /// As unsigned, since a SET with its 64th member would compare as negative.
    Unsigned,
    /// As `c + 0e0`: in MySQL 8 no literal outside a FLOAT(M,D)'s range is equal, though rounding can store one.
    Double,
}

impl Layout {
    pub(crate) fn new(table: &Table) -> Result<Self> {
        if table.definition().is_some_and(|definition| definition.system_versioned) {
            let message = "SQL cannot write the history of a system-versioned table";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let key = table.key().to_vec();
        let fields = table.columns().iter().map(|column| Field::new(table, column, key.contains(&column.index())));
        let fields = fields.collect::<Result<_>>()?;
        Ok(Self { name: Self::qualified(table.database(), table.name()), fields, key })
    }

    pub(crate) fn qualified(database: &str, table: &str) -> String {
        format!("{}.{}", quoted_name(database), quoted_name(table))
    }
}

fn unique_keys(table: &Table) -> impl Iterator<Item = &KeyDefinition> {
    table.definition().into_iter().flat_map(|definition| &definition.keys).filter(|key| key.unique)
}

impl Field {
    /// A column that the table has gained since its rows were logged.
    #[cfg(feature = "undo")]
    pub(crate) fn added(column: &ColumnDefinition) -> Self {
        Self {
            name: quoted_name(&column.name),
            is_generated: column.generated.is_some(),
            is_key: false,
            is_unique: false,
            comparison: Comparison::Plain,
            uses_labels: false,
            may_update_itself: matches!(column.data_type, DataType::Timestamp | DataType::DateTime),
        }
    }

    fn new(table: &Table, column: &Column, is_key: bool) -> Result<Option<Self>> {
        if column.column_type() == ColumnType::TYPED_ARRAY || table.assumed_row_id() == Some(column.index()) {
            return Ok(None);
        }
        let Some(name) = column.name() else {
            let message = "SQL needs the names of the columns, which the log lacks; supply a schema";
            return Err(Error::new(ErrorKind::UnknownDefinition, message));
        };
        let definition = column.definition();
        // MariaDB enforces a long unique key through such a hidden column.
        let is_hash = name.strip_prefix("DB_ROW_HASH_").is_some_and(|number| number.parse::<u32>().is_ok());
        if is_hash && definition.is_none() && table.server.is_mariadb() && column.column_type() == ColumnType::LONGLONG
        {
            return Ok(None);
        }
        let is_parsed =
            definition.is_some_and(|it| matches!(it.data_type, DataType::Uuid | DataType::Inet4 | DataType::Inet6));
        let uses_labels = has_plain_labels(column);
        let codec = column.metadata.codec;
        Ok(Some(Self {
            name: quoted_name(name),
            is_generated: definition.is_some_and(|definition| definition.generated.is_some()),
            is_key,
            is_unique: is_key
                || unique_keys(table).any(|key| key.columns.iter().any(|part| part.eq_ignore_ascii_case(name))),
            comparison: match codec {
                Codec::Str { .. } | Codec::Geometry { .. } | Codec::Vector { .. } if !is_parsed => Comparison::Bytes,
                Codec::Json { .. } => Comparison::JsonText,
                Codec::Float | Codec::Double if !is_key => Comparison::Double,
                Codec::Set(_) if !uses_labels => Comparison::Unsigned,
                _ => Comparison::Plain,
            },
            uses_labels,
            may_update_itself: matches!(
                codec,
                Codec::Timestamp { .. }
                    | Codec::DateTime { .. }
                    | Codec::OldTimestamp { .. }
                    | Codec::OldDateTime { .. }
            ),
        }))
    }
}

/// Whether no collation can take one label for another. If one can, members are written as numbers.
fn has_plain_labels(column: &Column) -> bool {
    let mut seen = BTreeSet::new();
    let mut is_distinct = |text: &str| {
        !text.is_empty() && text.trim() == text && is_plain(text.as_bytes()) && seen.insert(text.to_ascii_lowercase())
    };
    column.labels().is_some_and(|labels| labels.iter().all(|label| label.as_str().is_some_and(&mut is_distinct)))
}
