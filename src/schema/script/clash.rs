//! Two different definitions that land on one name.

use std::sync::Arc;

use crate::error::{Error, ErrorKind};
use crate::schema::{ColumnDefinition, Schema, Session, TableDefinition};

/// A database and a table.
type Name = (String, String);
type Definition = Option<Arc<TableDefinition>>;

#[derive(Debug)]
pub(super) struct Clashes {
    /// What other files gave.
    earlier: Schema,
    /// What the last `DROP TABLE IF EXISTS` dropped. Dumps have one before each table, which hides a clash.
    dropped: Option<(Name, Definition)>,
}

pub(super) struct Clash {
    name: Name,
    old: Definition,
    /// Whether the two may be tables of different databases.
    is_ambiguous: bool,
}

impl Clashes {
    pub(super) fn new(earlier: &Schema) -> Self {
        Self { earlier: earlier.clone(), dropped: None }
    }

    pub(super) fn dropping(&mut self, schema: &Schema, name: Option<Name>) {
        self.dropped = name.and_then(|name| existing(schema, &name).map(|old| (name, old)));
    }

    /// Looks at a `CREATE TABLE` before it runs.
    pub(super) fn find(&mut self, schema: &Schema, name: Name, sql: &[u8], session: &Session) -> Option<Clash> {
        let dropped = self.dropped.take().filter(|(dropped, _)| *dropped == name).map(|(_, old)| old);
        let (database, table) = &name;
        let is_ambiguous = database.is_empty() && (dropped.is_none() || self.earlier.has_table(database, table));
        // A name that is unknown because of one clash must not be given to the third file that has it.
        let old = existing(schema, &name).or(dropped).filter(|old| old.is_some() || is_ambiguous)?;
        // `IF NOT EXISTS` would hide the new definition.
        let mut trial = schema.clone();
        trial.drop_table(database, table);
        trial.execute(sql, session);
        let new = trial.table(database, table)?;
        (!old.as_ref().is_some_and(|old| reads_alike(old, new))).then_some(Clash { name, old, is_ambiguous })
    }
}

impl Clash {
    /// Gives the warning, once the statement has run.
    pub(super) fn settle(self, schema: &mut Schema) -> Error {
        let (database, table) = &self.name;
        let message = if self.is_ambiguous {
            schema.remove_table(database, table);
            "another table of this name has a different definition, and neither names its database, so neither is \
             used; put `USE name;` before each"
        } else if schema.shared_table(database, table) == self.old.as_ref() {
            "this definition differs from an earlier one, which is kept because of IF NOT EXISTS"
        } else {
            "this definition replaces an earlier, different one"
        };
        Error::new(ErrorKind::UnknownDefinition, message).in_table(format_args!("{database}.{table}"))
    }
}

fn existing(schema: &Schema, (database, table): &Name) -> Option<Definition> {
    schema.has_table(database, table).then(|| schema.shared_table(database, table).cloned())
}

/// Whether a row would come out the same by either.
pub(super) fn reads_alike(a: &TableDefinition, b: &TableDefinition) -> bool {
    let alike = |(a, b): (&ColumnDefinition, &ColumnDefinition)| {
        (&a.name, a.data_type, a.scale, a.unsigned, a.charset, &a.labels)
            == (&b.name, b.data_type, b.scale, b.unsigned, b.charset, &b.labels)
    };
    a.columns.len() == b.columns.len()
        && a.columns.iter().zip(&b.columns).all(alike)
        && a.primary_key().map(|key| &key.columns) == b.primary_key().map(|key| &key.columns)
}
