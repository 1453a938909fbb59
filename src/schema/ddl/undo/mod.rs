//! Taking a schema back through the DDL that it contains.
//!
//! A name keeps the definition that its table had, if the table existed. So undoing `CREATE TABLE IF NOT EXISTS` can
//! leave the definition in place.

mod acts;
mod alter;

use std::sync::Arc;

pub(crate) use self::acts::LoggedDdl;
use self::acts::{Act, Name};
use self::alter::{Failure, undo_alter};
use crate::schema::Schema;
use crate::schema::ahead::Facts;
use crate::schema::sketch::Sketch;

/// Of all the definitions in between, which are kept in memory.
const MAX_COLUMNS: usize = 2_000_000;
const MAX_CAUSES: usize = 16;

pub(crate) struct Rewound {
    /// As of before the first statement, with what holds after each one.
    pub(crate) schema: Schema,
    /// Whether some statement cannot have led to the schema.
    pub(crate) is_contradicted: bool,
    /// The names that dropped databases have added. Each costs about as much as a column.
    blanked: usize,
}

impl Schema {
    /// Undoes `statements`, which are in log order. `None` if that takes too much memory.
    pub(crate) fn rewind(&self, statements: &[LoggedDdl]) -> Option<Rewound> {
        let mut state = Rewound { schema: self.clone(), is_contradicted: false, blanked: 0 };
        let mut columns = 0_usize;
        for statement in statements.iter().rev() {
            let facts = state.facts_after(statement);
            columns += facts.tables.iter().map(|(.., sketch)| 1 + sketch.table.columns.len()).sum::<usize>();
            (columns + state.blanked <= MAX_COLUMNS).then_some(())?;
            if facts != Facts::default() {
                let place = (statement.position.file().to_owned(), statement.position.offset());
                state.schema.ahead.steps.insert(place, Arc::new(facts));
            }
            statement.acts.iter().rev().for_each(|act| state.undo(act, statement));
        }
        Some(state)
    }
}

impl Rewound {
    fn facts_after(&mut self, statement: &LoggedDdl) -> Facts {
        let mut facts = Facts::default();
        let mut names = Vec::new();
        // Names that a later part of the statement renames away are skipped: `get` would adopt a definition for them.
        let mut gone = std::collections::BTreeSet::new();
        for act in statement.acts.iter().rev() {
            match act {
                Act::Create { table, .. } | Act::Obscure(table, _) => names.push(table.clone()),
                Act::Alter { old, new, .. } => {
                    names.extend((!gone.contains(new)).then(|| new.clone()));
                    gone.insert(old);
                }
                Act::Drop(_) | Act::DropDatabase(_) => {}
                Act::Database { name, .. } => {
                    self.schema.learn_case(name, None);
                    facts.charsets.extend(self.schema.database_charset(name).map(|it| (name.clone(), it)));
                }
                Act::Anything => names.extend(self.known_names(None)),
            }
        }
        for name in names {
            facts.tables.extend(self.get(&name).map(|sketch| (name.0, name.1, sketch)));
        }
        facts
    }

    fn undo(&mut self, act: &Act, statement: &LoggedDdl) {
        let blank = |why: &str| Some(Arc::new(Sketch { causes: vec![statement.cause(why)], ..Sketch::default() }));
        match act {
            Act::Create { table, is_certain, original } => {
                let copy = self.get(table).filter(|copy| *is_certain && !copy.is_blank());
                // gh-ost copies a table with LIKE and later drops the original, so the copy gives the original's definition.
                if let Some((original, copy)) = original.as_ref().zip(copy)
                    && self.get(original).is_some_and(|known| known.is_blank())
                {
                    self.put(original, Some(copy));
                }
                if *is_certain {
                    self.put(table, None);
                }
            }
            Act::Drop(table) => self.put(table, blank("drops the table")),
            Act::Obscure(table, why) => self.put(table, blank(why)),
            Act::Alter { old, new, clauses } => {
                let before = match (self.get(new), clauses) {
                    (Some(after), Some(clauses)) if !after.is_blank() => match undo_alter(&after, clauses, statement) {
                        Ok((mut before, doubt)) => {
                            before.causes.extend(doubt.map(|doubt| statement.cause(&doubt)));
                            before.causes.drain(..before.causes.len().saturating_sub(MAX_CAUSES));
                            if before.is_certain() {
                                before.causes.clear();
                            }
                            Some(Arc::new(before))
                        }
                        Err(Failure::Unclear) => blank("does not show which of its clauses took effect"),
                        Err(Failure::Lacks(column)) => {
                            self.is_contradicted = true;
                            blank(&format!("leaves a column `{column}` that the dump lacks"))
                        }
                        Err(Failure::Has(column)) => {
                            self.is_contradicted = true;
                            blank(&format!("removes a column `{column}` that the dump has"))
                        }
                    },
                    (after, _) => after,
                };
                self.put(new, None);
                self.put(old, before);
            }
            Act::Database { name, changes } => {
                if *changes && self.schema.database_charset(name).is_some() {
                    self.schema.database_mut(name).charset = None;
                }
            }
            Act::DropDatabase(database) => {
                self.schema.drop_database(database);
                let blank = blank("drops the database");
                for (_, name) in self.known_names(Some("")) {
                    self.blanked += 1;
                    self.put(&(database.clone(), name), blank.clone());
                }
            }
            Act::Anything => {
                let blank = blank("is not understood");
                self.known_names(None).iter().for_each(|name| self.put(name, blank.clone()));
            }
        }
    }

    /// The tables of which anything is known, in one database or in all.
    fn known_names(&self, only: Option<&str>) -> Vec<Name> {
        let databases = self.schema.databases.iter().filter(|(name, _)| only.is_none_or(|only| only == *name));
        let names = databases.flat_map(|(database, content)| {
            let sketched = content.sketches.iter().filter(|(_, sketch)| !sketch.is_blank()).map(|(name, _)| name);
            content.tables.keys().chain(sketched).map(move |name| (database.clone(), name.clone()))
        });
        names.collect()
    }

    /// What is known of a table that exists.
    fn get(&mut self, (database, name): &Name) -> Option<Arc<Sketch>> {
        self.schema.learn_case(database, Some(name));
        self.schema.adopt(database, name);
        self.schema.sketch(database, name)
    }

    fn put(&mut self, (database, name): &Name, sketch: Option<Arc<Sketch>>) {
        self.schema.learn_case(database, None);
        match sketch {
            Some(sketch) => self.schema.set_sketch(database, name, &sketch),
            // Kept as unknown, or `adopt` would copy the definition from the database "".
            None if self.schema.table("", name).is_some() => self.schema.set_table(database, name, None),
            None => self.schema.drop_table(database, name),
        }
    }
}
