//! What these formats need to know of a table.

use crate::codes::ColumnType;
use crate::error::{Error, ErrorKind, Result};
use crate::event::Event;
use crate::format::Output;
use crate::schema::{ColumnDefinition, DataType};
use crate::table::{Column, Table};

/// The server's own database. A dump seldom has its tables, and cloud vendors write to them.
#[cfg(any(feature = "canal", feature = "maxwell"))]
pub(super) const SYSTEM_DATABASE: &str = "mysql";

/// What becomes of a table's rows.
#[derive(Clone, Debug)]
#[cfg(any(feature = "canal", feature = "maxwell"))]
pub(super) enum Fate<T> {
    Sent(T),
    /// Left out by a setting, as in the original, with no warning.
    Ignored,
    /// A system table, which is left out with a warning.
    System,
    /// They are left out with a warning, for want of column names.
    Unnamed,
}

#[cfg(any(feature = "canal", feature = "maxwell"))]
pub(super) fn lacks_names(table: &Table) -> bool {
    table.columns().iter().any(|column| column.name().is_none() && column.column_type() != ColumnType::TYPED_ARRAY)
}

#[cold]
#[cfg(any(feature = "canal", feature = "maxwell"))]
pub(super) fn warn_of_unnamed(event: &Event, out: &mut Output) {
    let message = "the table's rows are left out, since the log has no column names; to have them, give its DDL \
                   (`--schema FILE` or `Options::schema`)";
    out.warnings.push(event.pinpoint(Error::new(ErrorKind::UnknownDefinition, message)));
}

#[cold]
pub(super) fn warn_of_system_table(event: &Event, out: &mut Output) {
    let message = "the table's rows are left out, as the format's own producer leaves them out";
    out.warnings.push(event.pinpoint(Error::new(ErrorKind::Unsupported, message)));
}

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
