//! Applying a selection to events, and remembering what it has met.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::expression::{Doubt, Trial};
use super::statements::Verdict;
use super::{Selection, Span, invalid};
use crate::change::{Diagnostics, Grammar, Role};
use crate::error::Error;
use crate::event::{Body, Event, Operation, RowChange};
use crate::table::Table;

const MAX_TABLES: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Filter {
    selection: Selection,
    /// By table id.
    plans: BTreeMap<u64, Plan>,
    /// Whether the latest `Rows_query` is selected, once that has been asked.
    admits_sql: Option<bool>,
    pub(crate) seen: Seen,
    /// The messages that were given before the end.
    told: BTreeSet<String>,
    buffer: Vec<u8>,
}

/// All that the last warnings are made from. Indexes are of the selection's names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Seen {
    pub(crate) span: Span,
    /// In the whole input: a table, a selected one, and a selected one that lacks names.
    pub(super) any_table: bool,
    pub(super) any_selected_table: bool,
    pub(super) any_unnamed: bool,
    /// In the selected stretch: a change, and a row whose values were tested.
    pub(super) any_change: bool,
    pub(super) any_tested: bool,
    /// What was selected.
    pub(super) any_row: bool,
    pub(super) any_statement: bool,
    pub(super) any_statement_on_table: bool,
    /// The names that some selected table had.
    pub(super) found: BTreeSet<usize>,
    /// For the others, the distance to the nearest column, and its name.
    pub(super) nearest: BTreeMap<usize, (usize, String)>,
    /// The first of each kind.
    pub(super) notes: BTreeMap<Note, Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Note {
    #[cfg_attr(not(feature = "regex"), expect(dead_code, reason = "only Maxwell's filter has such rules"))]
    SkippedRule,
    NoThreadId,
    NoSql,
    Misfit(usize),
    Doubt(Doubt),
}

impl Seen {
    /// Adds what was seen in a later part of the log.
    fn join(&mut self, later: &Self) {
        self.span.join(&later.span);
        self.any_table |= later.any_table;
        self.any_selected_table |= later.any_selected_table;
        self.any_unnamed |= later.any_unnamed;
        self.any_change |= later.any_change;
        self.any_tested |= later.any_tested;
        self.any_row |= later.any_row;
        self.any_statement |= later.any_statement;
        self.any_statement_on_table |= later.any_statement_on_table;
        self.found.extend(&later.found);
        for (&index, (distance, column)) in &later.nearest {
            self.offer_nearest(index, *distance, column);
        }
        for (&note, warning) in &later.notes {
            self.notes.entry(note).or_insert_with(|| warning.clone());
        }
    }

    fn note(&mut self, note: Note, event: &Event, message: &str) {
        self.notes.entry(note).or_insert_with(|| event.pinpoint(invalid(message.to_owned())));
    }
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
    /// The column for each of the selection's names.
    columns: Vec<Option<usize>>,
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

    /// A value that cannot be read may be the one that is sought, so it passes. One that was not logged does not.
    fn pass(
        &self,
        selection: &Selection,
        change: RowChange<'_>,
        event: &Event,
        seen: &mut Seen,
        buffer: &mut Vec<u8>,
    ) -> bool {
        #[cfg(feature = "regex")]
        if !self.maxwell.pass(change) {
            return false;
        }
        let mut trial = Trial::new(change, &self.columns, &selection.zone, buffer);
        let passes = |trial: &mut Trial<'_>, benefit| selection.expressions().all(|it| trial.passes(it, benefit));
        if passes(&mut trial, None) {
            return true;
        }
        let Some(name) = trial.doubted else { return false };
        let is_selected = passes(&mut trial, Some(Doubt::Unreadable));
        let doubt = if is_selected { Doubt::Unreadable } else { Doubt::NotLogged };
        if !seen.notes.contains_key(&Note::Doubt(doubt)) && passes(&mut trial, Some(doubt)) {
            let name = selection.names.get(trial.doubted.unwrap_or(name)).map_or("", String::as_str);
            let message = match doubt {
                Doubt::Unreadable => format!(
                    "this row and any like it are selected because they may match: the value of {name:?} is damaged, \
                     or its signedness is not known"
                ),
                Doubt::NotLogged => format!(
                    "this row and any like it are left out, though they may match: the value of {name:?} is not in \
                     the log; only binlog_row_image=FULL logs every column"
                ),
            };
            seen.note(Note::Doubt(doubt), event, &message);
        }
        is_selected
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
        self.seen.join(&fork.seen);
    }

    #[inline]
    pub(crate) fn has_rules(&self) -> bool {
        self.selection.filters
    }

    /// Whether an event is selected, as far as that does not depend on the values of its rows. `diagnostics` is `None`
    /// outside the selected stretch.
    pub(crate) fn admits(
        &mut self,
        role: Role,
        event: &Event,
        grammar: &Grammar,
        diagnostics: Option<&mut Diagnostics>,
    ) -> bool {
        let is_wanted = diagnostics.is_some();
        match role {
            Role::Statement => self.admits_statement(event, diagnostics),
            Role::Sql => {
                self.admits_sql = None;
                self.admits_sql(event)
            }
            Role::Rows | Role::RowsWithSql => {
                self.seen.any_change |= is_wanted;
                self.admits_table_of(event)
                    && self.selection.admits_operation(Some(Operation::of(event.event_type())))
                    && self.admits_origin(role, event, grammar, is_wanted)
            }
            _ => self.admits_table_of(event),
        }
    }

    /// False if the event has a table, of which no row can be selected.
    fn admits_table_of(&mut self, event: &Event) -> bool {
        event.table().is_none_or(|table| match self.plans.get(&table.id()) {
            Some(plan) if Arc::ptr_eq(&plan.table, table) => plan.tests.is_some(),
            _ => self.plan(table).is_some(),
        })
    }

    fn admits_statement(&mut self, event: &Event, diagnostics: Option<&mut Diagnostics>) -> bool {
        let Ok(Some(query)) = event.query() else { return true };
        let verdict = self.selection.judge_statement(event, &query);
        let is_selected = matches!(verdict, Verdict::Selected { .. });
        if let Some(diagnostics) = diagnostics {
            self.seen.any_change = true;
            self.seen.any_statement |= is_selected;
            self.seen.any_statement_on_table |= verdict == Verdict::Selected { is_on_table: true };
            if let Verdict::LeftOut(Some(warning)) = verdict {
                diagnostics.warn_once(event, warning);
            }
        }
        is_selected
    }

    /// Goes by the connection and the statement that rows came from.
    fn admits_origin(&mut self, role: Role, rows: &Event, grammar: &Grammar, is_wanted: bool) -> bool {
        let (note, message) = match grammar.transaction().thread_id() {
            Some(id) if !self.selection.admits_thread(id) => return false,
            _ if role == Role::RowsWithSql && !self.admits_sql(grammar.sql()) => return false,
            None if !self.selection.thread_ids.is_empty() => (
                Note::NoThreadId,
                "these rows and any like them are left out, as the log has no thread id for them; older MariaDB \
                 logs one only for statements",
            ),
            _ if role == Role::Rows && self.selection.looks_at_sql() => (
                Note::NoSql,
                "these rows and any like them are left out, as their SQL is not in the log; MySQL logs it with \
                 binlog_rows_query_log_events, and MariaDB with binlog_annotate_row_events",
            ),
            _ => return true,
        };
        if is_wanted {
            self.seen.note(note, rows, message);
        }
        false
    }

    fn admits_sql(&mut self, sql: &Event) -> bool {
        !self.selection.looks_at_sql()
            || *self.admits_sql.get_or_insert_with(
                || matches!(sql.body(), Ok(Body::RowsQuery(query)) if self.selection.admits_sql(query.sql())),
            )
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
        let Some(has_tests) = self.plan(table).map(|tests| !tests.is_empty()) else { return false };
        let Self { plans, selection, seen, buffer, .. } = self;
        if has_tests && let Some(tests) = plans.get(&table.id()).and_then(|plan| plan.tests.as_ref()) {
            seen.any_tested = true;
            match event.clone().retain_rows(|change| tests.pass(selection, change, event, seen, buffer)) {
                Ok(Some(narrowed)) => *event = narrowed,
                Ok(None) => return false,
                // Whoever reads its rows gets the error, as with no selection.
                Err(_) => {}
            }
        }
        seen.any_row = true;
        true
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
        self.seen.any_table = true;
        if !self.selection.names_match(table.database(), Some(table.name())) {
            return None;
        }
        #[cfg(feature = "regex")]
        let maxwell = self.regex_tests_for(table)?;
        let Self { selection, seen, .. } = self;
        seen.any_selected_table = true;
        seen.any_unnamed |= table.columns().iter().any(|column| column.name().is_none());
        let mut columns = Vec::new();
        for (index, name) in selection.names.iter().enumerate() {
            let by_position = || table.columns().get(name.strip_prefix('@')?.parse::<usize>().ok()?.checked_sub(1)?);
            let column = table.column(name).or_else(by_position);
            if column.is_some() {
                seen.found.insert(index);
            } else if !seen.found.contains(&index) {
                seen.look_near(index, name, table);
            }
            columns.push(column);
        }
        for expression in selection.expressions() {
            expression.misfits(&columns, &mut |index, misfit| {
                let Some(Some(column)) = columns.get(index) else { return };
                seen.notes.entry(Note::Misfit(index)).or_insert(invalid(misfit).in_table(table).in_column(column));
            });
        }
        selection.expressions().all(|expression| expression.suits(&columns)).then(|| Tests {
            columns: columns.iter().map(|column| column.map(|it| it.index())).collect(),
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
            self.seen.notes.entry(Note::SkippedRule).or_insert(invalid(message.to_owned()).in_table(table));
        }
        maxwell.tests_for(table)
    }

    /// Gives the new mistakes in the rules. An input that is followed may never end.
    pub(crate) fn tell_mistakes(&mut self, diagnostics: &mut Diagnostics) {
        let mistakes = self.seen.mistakes(&self.selection).into_iter();
        mistakes.filter(|it| self.told.insert(it.to_string())).for_each(|it| diagnostics.warn(it));
    }

    /// What may explain an empty result, once the input has ended.
    pub(crate) fn final_warnings(&self) -> Vec<Error> {
        let mut warnings = self.seen.final_warnings(&self.selection);
        warnings.retain(|warning| !self.told.contains(&warning.to_string()));
        warnings
    }
}
