//! What the log's DDL proves, and what it shows of the age of a dump.

use std::collections::BTreeSet;

use crate::error::{Error, ErrorKind};
use crate::schema::{ColumnDefinition, DataType, Outcome, Schema, SchemaChange, SchemaChangeKind, TableDefinition};

/// Bounds each set. A name that is evicted costs one needless or one missed warning.
const MAX_NAMES: usize = 4096;

/// A database, and a table unless the database is meant.
type Name = (String, Option<String>);

#[derive(Debug, Default)]
pub(super) struct Evidence {
    /// What the log has dropped, and not made again.
    absent: BTreeSet<Name>,
    /// The databases whose every table was made in the log.
    complete: BTreeSet<String>,
    /// The tables of a `DROP` that failed, which keep their definitions but may be gone.
    perhaps_dropped: BTreeSet<Name>,
}

impl Evidence {
    /// Whether the log proves that a `CREATE TABLE IF NOT EXISTS` did make its table, though the schema has the name.
    pub(super) fn disproves(&self, outcome: &Outcome) -> bool {
        outcome.is_idle
            && outcome.was_unheard_of
            && outcome.changes.iter().any(|it| self.complete.contains(&it.database))
    }

    /// Takes note of a statement, and warns if it gave a definition that nothing proves.
    pub(super) fn weigh(&mut self, outcome: &mut Outcome, has_failed: bool) {
        use SchemaChangeKind::*;
        for change in &outcome.changes {
            let name = (change.database.clone(), change.table.clone());
            let was_absent = self.absent.remove(&name) || name.1.is_some() && self.complete.contains(&name.0);
            let was_in_doubt = self.perhaps_dropped.remove(&name);
            let is_unconfirmed = outcome.is_unconfirmed && !was_absent || outcome.is_idle && was_in_doubt;
            match change.kind {
                CreateTable | CreateDatabase if is_unconfirmed => outcome.warnings.push(unconfirmed(change)),
                CreateDatabase if !outcome.is_idle => insert(&mut self.complete, name.0),
                DropTable if has_failed => insert(&mut self.perhaps_dropped, name),
                DropTable | DropDatabase => insert(&mut self.absent, name),
                _ => {}
            }
            if let Some((database, table)) = change.renamed_to.clone() {
                self.absent.remove(&(database, Some(table)));
                insert(&mut self.absent, (change.database.clone(), change.table.clone()));
            }
        }
    }
}

fn insert<T: Ord>(set: &mut BTreeSet<T>, name: T) {
    if set.len() >= MAX_NAMES {
        set.pop_first();
    }
    set.insert(name);
}

fn unconfirmed(change: &SchemaChange) -> Error {
    let database = &change.database;
    let Some(table) = &change.table else {
        let message = format!(
            "the character set of the database {database} is unconfirmed, and so is that of a table which inherits \
             it: the database may be older than this CREATE DATABASE IF NOT EXISTS"
        );
        return Error::new(ErrorKind::Ambiguous, message);
    };
    let message = "the definition is unconfirmed: the table may be older than this CREATE TABLE IF NOT EXISTS, and \
                   have other columns";
    Error::new(ErrorKind::Ambiguous, message).in_table(format_args!("{database}.{table}"))
}

/// A table that the statement leaves just as `dump` has it, though it was meant to change it.
pub(super) fn already_in(dump: &Schema, outcome: &Outcome) -> Option<String> {
    outcome.changes.iter().find_map(|change| {
        let name = change.table.as_ref()?;
        let dumped = dump.table(&change.database, name).or(dump.table("", name));
        let is_as_dumped = dumped.zip(change.after.as_ref()).is_some_and(|(it, after)| are_alike(it, after));
        (outcome.repeats_name || outcome.restates && is_as_dumped).then(|| format!("{}.{name}", change.database))
    })
}

/// A dump spells a type in its own way, and may give an integer a width.
fn are_alike(one: &TableDefinition, other: &TableDefinition) -> bool {
    use DataType::*;
    let essence = |column: &ColumnDefinition| ColumnDefinition {
        declared_type: String::new(),
        is_checked_json: false,
        length: column.length.filter(|_| !matches!(column.data_type, TinyInt | SmallInt | MediumInt | Int | BigInt)),
        ..column.clone()
    };
    one.columns.iter().map(essence).eq(other.columns.iter().map(essence))
}
