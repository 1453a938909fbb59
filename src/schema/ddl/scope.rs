//! Finds the table that a name stands for, real or temporary, and records what becomes of it.

use std::sync::Arc;

use super::Problem;
use super::syntax::TableName;
use crate::error::{Error, ErrorKind};
use crate::schema::catalog::TemporaryName;
use crate::schema::{Effect, Outcome, Schema, SchemaChange, SchemaChangeKind, Session, TableDefinition};

/// A log that never drops its temporary tables must not fill the memory.
const MAX_TEMPORARY_TABLES: usize = 4096;

/// `None` if it is not known.
pub(super) type Definition = Option<Arc<TableDefinition>>;

/// A statement at work on a schema.
pub(super) struct Scope<'a> {
    pub(super) schema: &'a mut Schema,
    pub(super) session: &'a Session,
    pub(super) outcome: Outcome,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Table {
    pub(super) database: String,
    pub(super) name: String,
    pub(super) temporary: bool,
}

impl Scope<'_> {
    /// The real table of this name. `exists` tells that the statement could not have run without it.
    pub(super) fn real(&mut self, name: &TableName, exists: bool) -> Result<Table, Problem> {
        let database = name.database.as_ref().or(self.session.database.as_ref());
        // In a schema file, the empty name is for tables whose database is named nowhere.
        let database = database.filter(|name| !name.is_empty() || !self.session.is_log());
        let database = database.ok_or_else(|| Problem::new("no database is selected", name.offset))?;
        if exists {
            self.schema.learn_case(database, Some(&name.name));
            self.schema.adopt(database, &name.name);
        } else if self.session.is_log() {
            self.schema.learn_case(database, None);
        }
        let stored = |name| self.schema.stored_name(name).into_owned();
        Ok(Table { database: stored(database), name: stored(&name.name), temporary: false })
    }

    /// The connection's temporary table of this name, or else the real one.
    pub(super) fn visible(&mut self, name: &TableName, exists: bool) -> Result<Table, Problem> {
        let table = Table { temporary: true, ..self.real(name, false)? };
        if self.exists(&table) { Ok(table) } else { self.real(name, exists) }
    }

    /// As `visible`, for a statement that the log flags if it opens a temporary table.
    pub(super) fn opened(&mut self, name: &TableName) -> Result<Table, Problem> {
        if self.session.thread_specific == Some(false) { self.real(name, true) } else { self.visible(name, true) }
    }

    fn temporary_name(&self, table: &Table) -> TemporaryName {
        (self.session.connection, table.database.clone(), table.name.clone())
    }

    pub(super) fn exists(&self, table: &Table) -> bool {
        if table.temporary {
            self.schema.temporary.contains_key(&self.temporary_name(table))
        } else {
            self.schema.has_table(&table.database, &table.name)
        }
    }

    pub(super) fn get(&self, table: &Table) -> Definition {
        if table.temporary {
            self.schema.temporary.get(&self.temporary_name(table))?.clone()
        } else {
            self.schema.shared_table(&table.database, &table.name).cloned()
        }
    }

    /// Records that the table exists.
    pub(super) fn set(&mut self, table: &Table, definition: Definition) {
        if !table.temporary {
            return self.schema.set_table(&table.database, &table.name, definition);
        }
        let name = self.temporary_name(table);
        let tables = &mut self.schema.temporary;
        if tables.len() >= MAX_TEMPORARY_TABLES && !tables.contains_key(&name) {
            // Thread ids grow, so this is of the oldest connection.
            tables.pop_first();
        }
        tables.insert(name, definition);
    }

    /// Records that the table does not exist, and returns what it was.
    pub(super) fn take(&mut self, table: &Table) -> Definition {
        let definition = self.get(table);
        if table.temporary {
            let name = self.temporary_name(table);
            self.schema.temporary.remove(&name);
        } else {
            self.schema.drop_table(&table.database, &table.name);
            if self.session.is_log() && self.schema.has_table("", &table.name) {
                self.schema.stop_adopting(&table.database, &table.name);
            }
        }
        definition
    }

    /// `new` is the table's name afterwards.
    pub(super) fn report(
        &mut self,
        kind: SchemaChangeKind,
        old: &Table,
        new: &Table,
        before: Definition,
        mut effects: Vec<Effect>,
    ) {
        if !old.temporary {
            let renamed = || Effect::TableRenamed { database: new.database.clone(), table: new.name.clone() };
            effects.extend((old != new).then(renamed));
            effects.extend((self.session.failed && !effects.contains(&Effect::Unknown)).then_some(Effect::Unknown));
            self.outcome.changes.push(SchemaChange {
                kind,
                database: old.database.clone(),
                table: Some(old.name.clone()),
                renamed_to: (old != new).then(|| (new.database.clone(), new.name.clone())),
                before,
                after: self.get(new),
                database_charset: self.schema.database_charset(&new.database),
                effects,
            });
        }
    }

    /// Turns a problem into a warning and an unknown definition.
    pub(super) fn or_warn(&mut self, table: &Table, result: Result<Definition, Problem>) -> Definition {
        result.unwrap_or_else(|problem| {
            if !table.temporary {
                self.outcome.is_contradicted = problem.is_contradiction;
                self.outcome
                    .warnings
                    .push(warning(&problem).in_table(format_args!("{}.{}", table.database, table.name)));
            }
            None
        })
    }
}

pub(super) fn warning(Problem { cause, offset, .. }: &Problem) -> Error {
    Error::new(ErrorKind::UnknownDefinition, format!("at byte {offset} of the statement, {cause}"))
}
