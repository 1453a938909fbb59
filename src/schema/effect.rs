//! The steps of a DDL statement, for a copy of its table to follow.

use std::sync::Arc;

use super::{ColumnDefinition, KeyDefinition, TableDefinition};

/// One step of a [`SchemaChange`](super::SchemaChange). Taken in order, each speaks of the table as the steps before it
/// have left it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// The database was created.
    DatabaseCreated,
    /// The database was dropped. A `TableDropped` comes first for each table that it is known to have had.
    DatabaseDropped,
    /// The table was created, with no rows.
    TableCreated(Arc<TableDefinition>),
    /// The database's table of this name was dropped, with its rows.
    TableDropped(String),
    /// The table has a new name.
    #[non_exhaustive]
    TableRenamed {
        /// Its database now.
        database: String,
        /// Its name now.
        table: String,
    },
    /// The column of this name was dropped.
    ColumnDropped(String),
    /// Each pair has a column's old and new name. They change all at once, so two columns can swap names.
    ColumnsRenamed(Vec<(String, String)>),
    /// A column was declared anew, or converted to another character set.
    #[non_exhaustive]
    ColumnModified {
        /// As it is now.
        column: ColumnDefinition,
        /// Whether each value is certain to read as it did, as when a VARCHAR grows. If not, the server may have
        /// converted them, with no rows events.
        keeps_values: bool,
    },
    /// A column was added.
    #[non_exhaustive]
    ColumnAdded {
        /// The column.
        column: ColumnDefinition,
        /// The column that it follows; `None` if it is the first.
        after: Option<String>,
        /// The SQL of its `DEFAULT`, as it was written.
        default: Option<String>,
        /// What it holds in the rows that were there.
        fill: Fill,
    },
    /// A column was moved.
    #[non_exhaustive]
    ColumnMoved {
        /// Its name.
        column: String,
        /// The column that it follows; `None` if it is the first.
        after: Option<String>,
    },
    /// The key of this name was dropped. One that changes is dropped and added.
    KeyDropped(String),
    /// A key was added.
    KeyAdded(KeyDefinition),
    /// Every row was removed, with no rows events.
    Truncated,
    /// The rows of these partitions were removed, with no rows events: they were dropped or truncated.
    PartitionsEmptied(Vec<String>),
    /// The rows of a partition changed places with those of another table, with no rows events.
    #[non_exhaustive]
    PartitionExchanged {
        /// The partition.
        partition: String,
        /// The other table's database.
        database: String,
        /// The other table.
        table: String,
    },
    /// Columns or rows may have changed in a way that cannot be told: the definition is not known, the statement
    /// failed part way, or it is one such as `IMPORT TABLESPACE`. Copy the table again.
    Unknown,
}

impl Effect {
    /// Whether a table loses rows, with no rows events.
    pub(crate) fn removes_rows(&self) -> bool {
        use Effect::*;
        matches!(self, DatabaseDropped | TableDropped(_) | Truncated | PartitionsEmptied(_) | PartitionExchanged { .. })
    }
}

/// What a new column holds in the rows that were there before it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fill {
    /// NULL.
    Null,
    /// One value, as a [`Value`](crate::Value) of the column displays it: `1.50` for `DECIMAL(5,2) DEFAULT 1.5`.
    Text(String),
    /// Only the server knows: the column is generated or counts up, or its default has to be evaluated or converted.
    Unknown,
}
