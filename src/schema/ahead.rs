//! What a dump tells of the places in the log that reading has yet to reach.
//!
//! It is part of the schema, so that a checkpoint carries it and a resumed run needs no dump.

use std::sync::Arc;

use super::sketch::Sketch;
use super::{ColumnDefinition, Outcome, Schema, SchemaChangeKind, SchemaPosition, TableDefinition};
use crate::error::{Error, ErrorKind};
use crate::shared_map::SharedMap;
use crate::value::Charset;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ahead {
    /// What holds after each statement that the dump contains, by the statement's file and offset.
    pub(super) steps: SharedMap<(String, u64), Arc<Facts>>,
    pub(crate) goal: Option<Arc<Goal>>,
}

/// The dump itself, and where it holds.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Goal {
    pub(crate) position: SchemaPosition,
    /// Whether a first pass has found the position. If not, all definitions are withheld until it comes.
    pub(crate) is_found: bool,
    pub(super) facts: Facts,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Facts {
    /// With the database and the name.
    pub(super) tables: Vec<(String, String, Arc<Sketch>)>,
    pub(super) charsets: Vec<(String, Charset)>,
}

impl Schema {
    /// A goal of all that the schema knows.
    pub(crate) fn goal_at(&self, position: SchemaPosition, is_found: bool) -> Arc<Goal> {
        let mut facts = Facts::default();
        for (database, content) in self.databases.iter() {
            facts.charsets.extend(content.charset.map(|charset| (database.clone(), charset)));
            let sketch = |table| Arc::new(Sketch::of(Arc::clone(table)));
            facts.tables.extend(content.tables.iter().map(|(name, it)| (database.clone(), name.clone(), sketch(it))));
        }
        Arc::new(Goal { position, is_found, facts })
    }

    /// Knows no definition until `position` is reached.
    pub(crate) fn withhold_until(&mut self, position: SchemaPosition) {
        self.ahead.goal = Some(self.goal_at(position, false));
        self.forget_definitions();
        for name in self.databases.clone().keys() {
            self.database_mut(name).charset = None;
        }
    }

    /// Takes the dump's word for every table, which mends what DDL outside the log has spoilt.
    pub(crate) fn reach_goal(&mut self) {
        let Some(goal) = self.ahead.goal.take() else { return };
        self.set_charsets(&goal.facts);
        for (database, name, sketch) in &goal.facts.tables {
            // A table of no database also restores its copies whose definitions were lost.
            let has_copy = |other: &&String| !other.is_empty() && self.is_lost(other, name);
            let copies: Vec<_> = match database.is_empty() {
                true => self.databases.keys().filter(has_copy).cloned().collect(),
                false => Vec::new(),
            };
            for database in copies.iter().chain([database]) {
                let table = self.table(database, name).and_then(|logged| reconcile(logged, &sketch.table));
                self.set_table(database, name, Some(table.unwrap_or_else(|| Arc::clone(&sketch.table))));
            }
        }
    }

    fn is_lost(&self, database: &str, name: &str) -> bool {
        self.has_table(database, name) && self.table(database, name).is_none()
    }

    fn set_charsets(&mut self, facts: &Facts) {
        facts.charsets.iter().for_each(|(database, charset)| self.set_database_charset(database, *charset));
    }

    /// Adds what the dump tells to the `outcome` of the statement at this place. False if it tells nothing.
    pub(crate) fn take_step(&mut self, file: &str, offset: u64, outcome: &mut Outcome) -> bool {
        if self.ahead.steps.is_empty() {
            return false;
        }
        let Some(facts) = self.ahead.steps.remove(&(file.to_owned(), offset)) else { return false };
        self.set_charsets(&facts);
        let is_unconfirmed = outcome.is_unconfirmed;
        outcome.is_unconfirmed &= facts.charsets.is_empty() && facts.tables.iter().all(|(.., it)| it.is_blank());
        for (database, name, sketch) in &facts.tables {
            let logged = self.table(database, name).filter(|_| !is_unconfirmed || sketch.is_blank());
            let table = format!("{database}.{name}");
            match logged.map(|logged| sketch.is_certain().then(|| reconcile(logged, &sketch.table))) {
                None if sketch.is_certain() => {
                    self.set_sketch(database, name, sketch);
                    outcome.warnings.retain(|warning| warning.table() != Some(&table));
                }
                None => self.set_sketch(database, name, sketch),
                Some(None) => {}
                Some(Some(Some(agreed))) => self.set_table(database, name, Some(agreed)),
                Some(Some(None)) => {
                    let message = "the dump has other columns than the DDL in the log gives, so it may be from \
                                   another time; the log's are used";
                    outcome.warnings.push(Error::new(ErrorKind::Ambiguous, message).in_table(table));
                }
            }
        }
        for change in outcome.changes.iter_mut().filter(|change| change.kind != SchemaChangeKind::DropTable) {
            let Some(name) = &change.table else { continue };
            let (database, name) = change.renamed_to.as_ref().map_or((&change.database, name), |(a, b)| (a, b));
            // In a swap, a name is used again by a later part of the statement.
            if change.renamed_to.is_none() || change.kind != SchemaChangeKind::RenameTable {
                change.after = self.shared_table(database, name).cloned();
            }
        }
        true
    }
}

/// The best of what the log's DDL and the dump say, unless they disagree.
fn reconcile(logged: &TableDefinition, dumped: &TableDefinition) -> Option<Arc<TableDefinition>> {
    let column = |(logged, dumped): (&ColumnDefinition, &ColumnDefinition)| {
        let labels = match (&logged.labels[..], &dumped.labels[..]) {
            ([], labels) | (labels, []) => labels.to_vec(),
            (ours, theirs) if ours.len() == theirs.len() => {
                ours.iter().zip(theirs).map(|(ours, theirs)| label(ours, theirs).cloned()).collect::<Option<_>>()?
            }
            _ => return None,
        };
        // The dump is right about a character set, which the log can leave to be inferred.
        let charset = dumped.charset.or(logged.charset.filter(|_| logged.data_type == dumped.data_type));
        let same_type = (logged.data_type, logged.length) == (dumped.data_type, dumped.length);
        let declared_type = if same_type { &logged.declared_type } else { &dumped.declared_type }.clone();
        (logged.name == dumped.name && logged.unsigned == dumped.unsigned).then(|| ColumnDefinition {
            labels,
            charset,
            declared_type,
            ..dumped.clone()
        })
    };
    let pairs = (logged.columns.len() == dumped.columns.len()).then(|| logged.columns.iter().zip(&dumped.columns))?;
    let columns = pairs.map(column).collect::<Option<_>>()?;
    // Undoing cannot bring back a key that was dropped.
    let named = |table: &TableDefinition| table.keys.iter().filter(|key| !key.name.is_empty()).count();
    let keys = if named(logged) > named(dumped) { &logged.keys } else { &dumped.keys }.clone();
    Some(Arc::new(TableDefinition { columns, keys, charset: dumped.charset.or(logged.charset), ..dumped.clone() }))
}

fn label<'a>(logged: &'a String, dumped: &'a String) -> Option<&'a String> {
    let as_dumped = || logged.chars().map(|letter| if letter.len_utf16() > 1 { '?' } else { letter });
    match (logged.as_str(), dumped.as_str()) {
        (ColumnDefinition::UNKNOWN_LABEL, _) => Some(dumped),
        (_, ColumnDefinition::UNKNOWN_LABEL) => Some(logged),
        _ => (logged == dumped || as_dumped().eq(dumped.chars())).then_some(logged),
    }
}
