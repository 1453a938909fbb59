//! What a DDL statement did.

use std::sync::Arc;

use super::{Effect, TableDefinition};
use crate::value::Charset;

/// What a statement did to a database or a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SchemaChangeKind {
    /// `CREATE DATABASE`
    CreateDatabase,
    /// `ALTER DATABASE`
    AlterDatabase,
    /// `DROP DATABASE`
    DropDatabase,
    /// `CREATE TABLE`
    CreateTable,
    /// `ALTER TABLE`, unless its first clause is one of the three below.
    AlterTable,
    /// `RENAME TABLE`, or an `ALTER TABLE` that starts by renaming the table.
    RenameTable,
    /// `CREATE INDEX`, or an `ALTER TABLE` that starts by adding an index or a unique key.
    CreateIndex,
    /// `DROP INDEX`, or an `ALTER TABLE` that starts by dropping an index, a key or a constraint.
    DropIndex,
    /// `DROP TABLE`
    DropTable,
    /// `TRUNCATE TABLE`
    TruncateTable,
}

/// The effect of a statement on one database or table, whether or not its definition is known.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchemaChange {
    /// What was done.
    pub kind: SchemaChangeKind,
    /// The database.
    pub database: String,
    /// The table's name before the statement; `None` for a change to the database.
    pub table: Option<String>,
    /// The table's new database and name, if it was renamed.
    pub renamed_to: Option<(String, String)>,
    /// The table's definition before, if it was known.
    pub before: Option<Arc<TableDefinition>>,
    /// The table's definition after, if it is known.
    pub after: Option<Arc<TableDefinition>>,
    /// The database's character set after, if it is known.
    pub database_charset: Option<Charset>,
    /// What happened, in order. Empty if no name, column, key or row changed, as for an `IF NOT EXISTS` that did nothing.
    pub effects: Vec<Effect>,
}

impl SchemaChange {
    /// Whether the table's rows may be logged under its name in lower case. With no definition, nothing shows that the
    /// server has `lower_case_table_names=1`.
    pub(crate) fn may_differ_in_case(&self) -> bool {
        self.before.is_none() && self.kind != SchemaChangeKind::CreateTable
    }
}
