//! What is known of a table at a time before its definition holds.

use std::sync::Arc;

use super::{ColumnDefinition, Schema, TableDefinition};

/// What undoing a statement has left open about a column. Its name is always known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Doubt {
    /// Nothing in its definition but the name counts.
    pub(crate) untyped: bool,
    /// It may be anywhere among the others. It is then untyped too.
    pub(crate) unplaced: bool,
    /// The table may lack it.
    pub(crate) optional: bool,
}

/// A definition with doubts. It has no columns if nothing is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sketch {
    pub(crate) table: Arc<TableDefinition>,
    /// One for each column, or none.
    pub(crate) doubts: Vec<Doubt>,
    /// A message for each statement that left a doubt.
    pub(crate) causes: Vec<Arc<str>>,
}

impl Sketch {
    pub(crate) fn of(table: Arc<TableDefinition>) -> Self {
        Self { table, ..Self::default() }
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.table.columns.is_empty()
    }

    pub(crate) fn is_certain(&self) -> bool {
        !self.is_blank() && self.doubts.iter().all(|doubt| *doubt == Doubt::default())
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = (&ColumnDefinition, Doubt)> {
        self.table.columns.iter().zip(self.doubts.iter().copied().chain(std::iter::repeat(Doubt::default())))
    }
}

impl Schema {
    /// All that is known of a table, be it a definition or less.
    pub(crate) fn sketch(&self, database: &str, name: &str) -> Option<Arc<Sketch>> {
        match self.shared_table(database, name) {
            Some(table) => Some(Arc::new(Sketch::of(Arc::clone(table)))),
            None => self.database(database)?.sketches.get(&*self.stored_name(name)).cloned(),
        }
    }

    pub(super) fn set_sketch(&mut self, database: &str, name: &str, sketch: &Arc<Sketch>) {
        let is_certain = sketch.is_certain();
        self.set_table(database, name, is_certain.then(|| Arc::clone(&sketch.table)));
        if !is_certain {
            let name = self.stored_name(name).into_owned();
            self.database_mut(database).sketches.insert(name, Arc::clone(sketch));
        }
    }
}
