//! The tables that an undo writes to, under the names that they have by now.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::{Form, binlog};
use crate::error::{Error, Result};
use crate::event::Rows;
use crate::format::sql::layout::Layout;
use crate::limits::Limits;
use crate::schema::TableDefinition;
use crate::table::Table;
use crate::write::Draft;

const ENGINES_WITHOUT_TRANSACTIONS: [&str; 7] = ["myisam", "aria", "memory", "heap", "csv", "mrg_myisam", "merge"];

/// One table, through its renames.
#[derive(Debug)]
pub(super) struct Subject {
    pub(super) database: String,
    pub(super) name: String,
    /// False if its engine is known not to roll back.
    pub(super) has_transactions: bool,
    /// The rows that were inserted, updated and deleted.
    pub(super) counts: [u64; 3],
    /// Indexes of [`Tables::versions`], oldest first.
    pub(super) versions: Vec<usize>,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.database, self.name)
    }
}

/// A table as some of its selected rows were logged.
#[derive(Debug)]
pub(super) struct Version {
    pub(super) subject: usize,
    pub(super) logged: Arc<Table>,
    pub(super) target: Target,
    /// Whether no DDL has named the table since.
    pub(super) is_current: bool,
}

/// What the script needs to write to the table as it is now.
#[derive(Debug)]
pub(super) enum Target {
    Sql {
        layout: Layout,
        /// Whether it has gained a column with no default, which only a lax session fills as the ALTER did.
        lacks_default: bool,
    },
    Binlog(Draft<'static>),
}

#[derive(Debug, Default)]
pub(super) struct Tables {
    pub(super) subjects: Vec<Subject>,
    pub(super) versions: Vec<Version>,
    /// By database and name.
    names: BTreeMap<String, BTreeMap<String, usize>>,
    /// The version of each table id that has been seen since the last DDL.
    ids: BTreeMap<u64, (Arc<Table>, usize)>,
    memory: usize,
}

impl Tables {
    pub(super) fn find(&self, database: &str, name: &str) -> Option<usize> {
        self.names.get(database)?.get(name).copied()
    }

    /// A table whose name differs from this one in case alone.
    pub(super) fn find_in_other_case(&self, database: &str, name: &str) -> Option<&Subject> {
        let lower = |database: &str, name: &str| (database.to_lowercase(), name.to_lowercase());
        let wanted = self.find(database, name).is_none().then(|| lower(database, name))?;
        self.subjects.iter().find(|subject| lower(&subject.database, &subject.name) == wanted)
    }

    /// Whether a table whose rows were logged under this name has another by now.
    pub(super) fn has_left(&self, database: &str, name: &str) -> bool {
        let logged = self.versions.iter().filter(|it| (it.logged.database(), it.logged.name()) == (database, name));
        logged.filter_map(|it| self.subjects.get(it.subject)).any(|it| (&*it.database, &*it.name) != (database, name))
    }

    pub(super) fn rename(&mut self, index: usize, database: &str, name: &str) {
        let Some(subject) = self.subjects.get_mut(index) else { return };
        self.names.get_mut(&subject.database).and_then(|names| names.remove(&subject.name));
        (subject.database, subject.name) = (database.to_owned(), name.to_owned());
        self.names.entry(database.to_owned()).or_default().insert(name.to_owned(), index);
    }

    /// Says that DDL has named the table, so later rows get a version of their own. Gives those that it has had.
    pub(super) fn outdate(&mut self, subject: usize) -> impl Iterator<Item = &mut Version> {
        self.ids.clear();
        let is_own = move |version: &&mut Version| version.subject == subject;
        self.versions.iter_mut().filter(is_own).for_each(|version| version.is_current = false);
        self.versions.iter_mut().filter(is_own)
    }

    /// The index of the version for selected rows.
    pub(super) fn version_of(&mut self, rows: &Rows<'_>, form: Form) -> Result<usize> {
        let table = rows.event().mapped_table()?;
        if let Some((_, index)) = self.ids.get(&table.id()).filter(|(known, _)| Arc::ptr_eq(known, table)) {
            return Ok(*index);
        }
        let subject = self.find(table.database(), table.name()).unwrap_or_else(|| {
            let (database, name) = (table.database().to_owned(), table.name().to_owned());
            let has_transactions = table.definition().is_none_or(has_transactions);
            self.subjects.push(Subject { database, name, has_transactions, counts: [0; 3], versions: Vec::new() });
            self.rename(self.subjects.len() - 1, table.database(), table.name());
            self.subjects.len() - 1
        });
        // A server gives a table a new id each time that it opens it.
        let is_same =
            |old: &Table| old.table_map.get(6..) == table.table_map.get(6..) && old.definition() == table.definition();
        let last = self.subjects.get(subject).and_then(|subject| subject.versions.last().copied());
        let index =
            match last.filter(|&last| self.versions.get(last).is_some_and(|it| it.is_current && is_same(&it.logged))) {
                Some(last) => last,
                None => self.add_version(subject, rows, form)?,
            };
        let limit = Limits::default().cached_tables;
        if self.ids.len() >= limit {
            self.ids.clear();
        }
        self.ids.insert(table.id(), (Arc::clone(table), index));
        Ok(index)
    }

    fn add_version(&mut self, subject: usize, rows: &Rows<'_>, form: Form) -> Result<usize> {
        const MAX_MEMORY: usize = 256 << 20;
        let logged = Arc::clone(rows.event().mapped_table()?);
        self.memory += logged.memory;
        if self.memory > MAX_MEMORY {
            return Err(super::refusal("the selection has too many tables; select fewer"));
        }
        if logged.definition().is_some_and(|definition| definition.system_versioned) {
            return Err(super::refusal("the table is system-versioned; restore it from its own history"));
        }
        let target = match form {
            Form::Binlog => Target::Binlog(binlog::table_map(rows)?),
            _ => Target::Sql { layout: Layout::new(&logged).map_err(without_names)?, lacks_default: false },
        };
        let index = self.versions.len();
        self.versions.push(Version { subject, logged, target, is_current: true });
        self.subjects.get_mut(subject).into_iter().for_each(|subject| subject.versions.push(index));
        Ok(index)
    }
}

pub(super) fn has_transactions(table: &TableDefinition) -> bool {
    !table.engine.as_deref().is_some_and(|engine| ENGINES_WITHOUT_TRANSACTIONS.contains(&engine))
}

fn without_names(error: Error) -> Error {
    Error::new(error.kind(), format!("{}, or undo with BINLOG statements", error.message()))
}
