//! Every known database and table.

use std::sync::Arc;

use super::ahead::Ahead;
use super::{SchemaPosition, Sketch, TableDefinition};
use crate::shared_map::SharedMap;
use crate::value::Charset;

/// The definitions of tables, as plain data.
///
/// A clone takes constant time, and is not affected by later changes. Comparing a schema with its clone skips all that
/// they still share, so `==` is a cheap way to see whether it has changed.
///
/// [`read_sql`](Self::read_sql) fills one from a dump, and serde saves and loads it. To build one by hand:
///
/// ```
/// use binlogue::{ColumnDefinition, DataType, Options, Schema, TableDefinition};
///
/// let mut id = ColumnDefinition::new("id", DataType::Int);
/// id.unsigned = true;
/// let mut schema = Schema::new();
/// schema.insert_table("shop", "visits", TableDefinition::new([id]));
/// let options = Options::new().schema(schema);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    pub(super) databases: SharedMap<String, Database>,
    /// Whether the server ignores the case of table and database names; `None` until something shows it.
    pub(super) lower_case_names: Option<bool>,
    /// With `None` for a definition that is not known.
    pub(super) temporary: SharedMap<TemporaryName, Option<Arc<TableDefinition>>>,
    pub(super) position: Option<Arc<SchemaPosition>>,
    pub(crate) ahead: Ahead,
}

/// The connection, the database and the table.
pub(super) type TemporaryName = ((u32, u32), String, String);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Database {
    pub(super) charset: Option<Charset>,
    pub(super) tables: SharedMap<String, Arc<TableDefinition>>,
    /// Tables that exist with an unknown definition, which `CREATE TABLE IF NOT EXISTS` must not be taken to give.
    pub(super) unknown: SharedMap<String, ()>,
    /// What is known of some of those.
    pub(super) sketches: SharedMap<String, Arc<Sketch>>,
    /// Tables that the log has dropped, which must not get a definition from the database `""` again.
    pub(super) dropped: SharedMap<String, ()>,
}

impl Schema {
    /// A schema that knows no table.
    pub fn new() -> Self {
        Self::default()
    }

    /// A table's definition, if it is known.
    pub fn table(&self, database: &str, name: &str) -> Option<&TableDefinition> {
        self.shared_table(database, name).map(Arc::as_ref)
    }

    /// Each known table's database, name and definition, in name order.
    pub fn tables(&self) -> impl Iterator<Item = (&str, &str, &TableDefinition)> {
        self.databases.iter().flat_map(|(database, content)| {
            content.tables.iter().map(move |(name, table)| (database.as_str(), name.as_str(), table.as_ref()))
        })
    }

    /// Sets a table's definition.
    pub fn insert_table(&mut self, database: &str, name: &str, table: TableDefinition) {
        self.set_table(database, name, Some(Arc::new(table)));
    }

    /// Makes a table's definition unknown.
    pub fn remove_table(&mut self, database: &str, name: &str) {
        if self.has_table(database, name) {
            self.set_table(database, name, None);
        }
    }

    /// The character set that a new table in `database` gets, if it is known.
    pub fn database_charset(&self, database: &str) -> Option<Charset> {
        self.database(database)?.charset
    }

    /// Sets the character set that a new table in `database` gets.
    pub fn set_database_charset(&mut self, database: &str, charset: Charset) {
        self.database_mut(database).charset = Some(charset);
    }

    /// Where in the logs the definitions hold, if a dump recorded it or it was set.
    pub fn position(&self) -> Option<&SchemaPosition> {
        self.position.as_deref()
    }

    /// Says where in the logs the definitions hold. `None` is the start of what is read.
    pub fn set_position(&mut self, position: Option<SchemaPosition>) {
        self.position = position.map(Arc::new);
    }

    /// The definition for a table that a `Table_map` names.
    pub(crate) fn mapped_table(&mut self, database: &str, name: &str) -> Option<Arc<TableDefinition>> {
        self.learn_case_from_table_map(database, name);
        self.adopt(database, name);
        self.shared_table(database, name).cloned()
    }

    /// A server that restarts loses its temporary tables, and uses its thread ids again.
    pub(crate) fn forget_temporary_tables(&mut self) {
        self.temporary = SharedMap::default();
    }

    pub(super) fn database(&self, database: &str) -> Option<&Database> {
        self.databases.get(&*self.stored_name(database))
    }

    pub(super) fn database_mut(&mut self, database: &str) -> &mut Database {
        self.learn_case_from_new_name(database, None);
        let database = self.stored_name(database).into_owned();
        self.databases.get_or_insert_default(database)
    }

    pub(super) fn drop_database(&mut self, database: &str) {
        let database = self.stored_name(database);
        self.databases.remove(&*database);
    }

    pub(super) fn shared_table(&self, database: &str, name: &str) -> Option<&Arc<TableDefinition>> {
        self.database(database)?.tables.get(&*self.stored_name(name))
    }

    /// Whether the table is known to exist, with or without a definition.
    pub(super) fn has_table(&self, database: &str, name: &str) -> bool {
        let name = self.stored_name(name);
        self.database(database)
            .is_some_and(|found| found.tables.contains_key(&*name) || found.unknown.contains_key(&*name))
    }

    /// Records that the table exists.
    pub(super) fn set_table(&mut self, database: &str, name: &str, definition: Option<Arc<TableDefinition>>) {
        self.learn_case_from_new_name(database, Some(name));
        self.drop_table(database, name);
        let name = self.stored_name(name).into_owned();
        let database = self.database_mut(database);
        match definition {
            Some(definition) => drop(database.tables.insert(name, definition)),
            None => database.unknown.extend([(name, ())]),
        }
    }

    pub(super) fn drop_table(&mut self, database: &str, name: &str) {
        if self.has_table(database, name) {
            let name = self.stored_name(name);
            let database = self.database_mut(database);
            database.tables.remove(&*name);
            database.unknown.remove(&*name);
            database.sketches.remove(&*name);
        }
    }

    /// Makes every table's definition unknown.
    pub(super) fn forget_definitions(&mut self) {
        for (name, known) in self.databases.clone().iter() {
            let database = self.databases.get_or_insert_default(name.clone());
            (database.tables, database.sketches) = Default::default();
            database.unknown.extend(known.tables.keys().map(|table| (table.clone(), ())));
        }
    }
}
