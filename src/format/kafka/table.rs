//! What these formats need to know of a table.

use crate::codes::ColumnType;
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{ColumnDefinition, DataType};
use crate::table::{Column, Table};

/// The definition of each column: its own, or one made from the log's full metadata.
///
/// `None` for the hidden column of a multi-valued index, which no format shows.
pub(super) fn definitions(table: &Table, format: &str) -> Result<Vec<Option<ColumnDefinition>>> {
    let define = |column: &Column| match (column.definition(), column.name()) {
        _ if column.column_type() == ColumnType::TYPED_ARRAY => Ok(None),
        (Some(definition), _) => Ok(Some(definition.clone())),
        (None, Some(name)) => Ok(from_metadata(name, column)),
        (None, None) => {
            let message = format!(
                "the {format} format needs column names, and the log has none; give the table's DDL (`--schema FILE` \
                 or `Options::schema`), or run the server with binlog_row_metadata=FULL"
            );
            Err(Error::new(ErrorKind::UnknownDefinition, message))
        }
    };
    table.columns().iter().map(define).collect()
}

/// Whether Canal takes each column for part of the primary key.
#[cfg(feature = "canal")]
pub(super) fn canal_key(table: &Table) -> Vec<bool> {
    let row_id = table.assumed_row_id();
    (0..table.columns().len()).map(|index| table.primary_key().contains(&index) || row_id == Some(index)).collect()
}

/// The type is spelt as `SHOW CREATE TABLE` spells it on MySQL 8.4, as far as the log tells.
fn from_metadata(name: &str, column: &Column) -> Option<ColumnDefinition> {
    let data_type = column.logged_type()?;
    let mut definition = ColumnDefinition::new(name, data_type);
    definition.unsigned = column.metadata.codec.is_number() && column.is_unsigned() == Some(true);
    (definition.nullable, definition.invisible) = (column.is_nullable(), column.is_visible() == Some(false));
    definition.charset = column.charset().filter(|_| !data_type.is_binary());
    definition.scale = column.scale();
    definition.labels =
        Vec::from_iter(column.labels().into_iter().flatten().map(|label| label.as_str().unwrap_or_default().into()));
    definition.length = match data_type {
        DataType::Char | DataType::VarChar => {
            column.length().zip(column.charset()).map(|(len, it)| len / u32::from(it.max_bytes_per_char()))
        }
        DataType::Binary | DataType::VarBinary | DataType::Decimal | DataType::Bit | DataType::Vector => {
            column.length()
        }
        _ => None,
    };
    let labels = definition.labels.iter().map(|label| format!("'{}'", label.replace('\'', "''")));
    let scale = definition.scale.filter(|&scale| scale > 0 || data_type == DataType::Decimal);
    let arguments = Vec::from_iter(
        definition.length.into_iter().chain(scale.map(u32::from)).map(|it| it.to_string()).chain(labels),
    );
    if !arguments.is_empty() {
        definition.declared_type += &format!("({})", arguments.join(","));
    }
    definition.declared_type += if definition.unsigned { " unsigned" } else { "" };
    Some(definition)
}
