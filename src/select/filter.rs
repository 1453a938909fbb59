//! Applying a selection to events, and remembering what it has met.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::condition::Condition;
use super::{Selection, invalid, newest_cell};
use crate::error::Error;
use crate::event::{Event, RowChange};
use crate::table::Table;

const MAX_TABLES: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Filter {
    selection: Selection,
    /// By table id.
    plans: BTreeMap<u64, Plan>,
    /// The conditions whose column some selected table had.
    found: BTreeSet<usize>,
    any_table: bool,
    any_selected: bool,
    any_unnamed: bool,
    /// A table to which a rule of Maxwell's could not be applied.
    skipped_rule: Option<Error>,
    buffer: Vec<u8>,
}

#[derive(Clone, Debug)]
struct Plan {
    table: Arc<Table>,
    /// `None` if no row can be selected.
    tests: Option<Tests>,
}

/// What each row of a table has to pass.
#[derive(Clone, Debug)]
struct Tests {
    /// The column of each condition.
    columns: Vec<usize>,
    #[cfg(feature = "regex")]
    maxwell: super::maxwell::MaxwellTests,
}

impl Tests {
    fn is_empty(&self) -> bool {
        #[cfg(feature = "regex")]
        if !self.maxwell.is_empty() {
            return false;
        }
        self.columns.is_empty()
    }

    fn pass(&self, conditions: &[Condition], change: RowChange<'_>, buffer: &mut Vec<u8>) -> bool {
        #[cfg(feature = "regex")]
        if !self.maxwell.pass(change) {
            return false;
        }
        let mut all_hold = |newest: bool| {
            conditions.iter().zip(&self.columns).all(|(condition, &column)| {
                let cell = if newest {
                    newest_cell(change, column)
                } else {
                    change.before().and_then(|row| row.get_at(column))
                };
                cell.is_some_and(|cell| condition.holds(cell, buffer))
            })
        };
        all_hold(true) || matches!(change, RowChange::Update { .. }) && all_hold(false)
    }
}

impl Filter {
    pub(crate) fn new(selection: Selection) -> Self {
        Self { selection, ..Self::default() }
    }

    /// For a thread that reads a range of the same log.
    pub(crate) fn fork(&self) -> Self {
        Self::new(self.selection.clone())
    }

    /// Adds what the fork has met.
    pub(crate) fn join(&mut self, fork: &Self) {
        self.found.extend(&fork.found);
        self.any_table |= fork.any_table;
        self.any_selected |= fork.any_selected;
        self.any_unnamed |= fork.any_unnamed;
        self.skipped_rule = self.skipped_rule.take().or_else(|| fork.skipped_rule.clone());
    }

    #[inline]
    pub(crate) fn has_rules(&self) -> bool {
        self.selection.filters
    }

    /// False if the event has a table, of which no row can be selected.
    #[inline]
    pub(crate) fn admits_table_of(&mut self, event: &Event) -> bool {
        !self.has_rules() || event.table().is_none_or(|table| self.plan(table).is_some())
    }

    /// Whether a statement, other than one that steers a transaction, is selected.
    pub(crate) fn admits_statement(&self, event: &Event) -> bool {
        !self.has_rules()
            || event.query().ok().flatten().is_none_or(|query| self.selection.admits_statement(event, &query))
    }

    /// Leaves a rows event with only its selected rows. False if there are none.
    ///
    /// The event's bytes still hold every row, so one that is stored and read again has to be narrowed again.
    #[inline]
    pub(crate) fn narrow(&mut self, event: &mut Event) -> bool {
        !self.has_rules() || self.apply_tests(event)
    }

    fn apply_tests(&mut self, event: &mut Event) -> bool {
        let Some(table) = event.table().filter(|_| event.event_type().is_rows()) else { return true };
        match self.plan(table) {
            None => return false,
            Some(tests) if tests.is_empty() => return true,
            Some(_) => {}
        }
        let Some(tests) = self.plans.get(&table.id()).and_then(|plan| plan.tests.as_ref()) else { return false };
        match event.clone().retain_rows(|change| tests.pass(&self.selection.conditions, change, &mut self.buffer)) {
            Ok(narrowed) => narrowed.map(|narrowed| *event = narrowed).is_some(),
            // Whoever reads its rows gets the error, as with no selection.
            Err(_) => true,
        }
    }

    fn plan(&mut self, table: &Arc<Table>) -> Option<&Tests> {
        if !self.plans.get(&table.id()).is_some_and(|plan| Arc::ptr_eq(&plan.table, table)) {
            if self.plans.len() >= MAX_TABLES {
                self.plans.clear();
            }
            let tests = self.tests_for(table);
            self.plans.insert(table.id(), Plan { table: Arc::clone(table), tests });
        }
        self.plans.get(&table.id())?.tests.as_ref()
    }

    #[cold]
    fn tests_for(&mut self, table: &Table) -> Option<Tests> {
        self.any_table = true;
        if !self.selection.names_match(table.database(), Some(table.name())) {
            return None;
        }
        #[cfg(feature = "regex")]
        let maxwell = self.regex_tests_for(table)?;
        self.any_selected = true;
        self.any_unnamed |= table.columns().iter().any(|column| column.name().is_none());
        let mut columns = Vec::new();
        for (index, condition) in self.selection.conditions.iter().enumerate() {
            if let Some(column) = condition.column_in(table) {
                self.found.insert(index);
                columns.push(column.index());
            }
        }
        (columns.len() == self.selection.conditions.len()).then_some(Tests {
            columns,
            #[cfg(feature = "regex")]
            maxwell,
        })
    }

    #[cfg(feature = "regex")]
    fn regex_tests_for(&mut self, table: &Table) -> Option<super::maxwell::MaxwellTests> {
        if !self.selection.canal.admits([(table.database(), table.name()); 2]) {
            return None;
        }
        let Some(maxwell) = &self.selection.maxwell else { return Some(Default::default()) };
        if maxwell.lacks_names(table) {
            let message = "a column rule was skipped, since the table's column names are not known; supply a schema";
            self.skipped_rule.get_or_insert_with(|| invalid(message.to_owned()).in_table(table));
        }
        maxwell.tests_for(table)
    }

    /// What may explain an empty result, once the input has ended.
    pub(crate) fn final_warnings(&self) -> Vec<Error> {
        let mut warnings = Vec::from_iter(self.skipped_rule.clone());
        if !self.any_selected {
            let message = "no row change was to a selected table; check the names and their case";
            warnings.extend(self.any_table.then(|| invalid(message.to_owned())));
            return warnings;
        }
        let explain = |(index, condition): (usize, &Condition)| {
            let column = &condition.column;
            if self.any_unnamed && !column.starts_with('@') {
                Some(format!(
                    "a table whose column names are not known was not searched for {column:?}; supply a schema, \
                     or give the column's position, such as @1"
                ))
            } else {
                (!self.found.contains(&index)).then(|| format!("no selected table has a column {column:?}"))
            }
        };
        warnings.extend(self.selection.conditions.iter().enumerate().filter_map(explain).map(invalid));
        warnings
    }
}
