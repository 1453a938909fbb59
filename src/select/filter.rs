//! Applying a selection to events, and remembering what it has met.

use std::collections::{BTreeMap, BTreeSet};

use super::expression::Doubt;
use super::plan::Plans;
use super::statements::Verdict;
use super::{Selection, Span, invalid};
use crate::change::{Diagnostics, Grammar, Role};
use crate::error::Error;
use crate::event::{Body, Event, Operation};

#[derive(Debug, Default)]
pub(crate) struct Filter {
    selection: Selection,
    plans: Plans,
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
    /// The databases and table patterns that some table matched.
    pub(super) matched: BTreeSet<String>,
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
        self.matched.extend(later.matched.iter().cloned());
        self.found.extend(&later.found);
        for (&index, (distance, column)) in &later.nearest {
            self.offer_nearest(index, *distance, column);
        }
        for (&note, warning) in &later.notes {
            self.notes.entry(note).or_insert_with(|| warning.clone());
        }
    }

    pub(super) fn note(&mut self, note: Note, event: &Event, message: &str) {
        self.notes.entry(note).or_insert_with(|| event.pinpoint(invalid(message.to_owned())));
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
        event.table().is_none_or(|table| self.plans.tests(table, &self.selection, &mut self.seen).is_some())
    }

    fn admits_statement(&mut self, event: &Event, diagnostics: Option<&mut Diagnostics>) -> bool {
        let Ok(Some(query)) = event.query() else { return true };
        let verdict = self.selection.judge_statement(event, &query);
        event
            .schema_changes()
            .iter()
            .for_each(|it| self.seen.see_table(&self.selection, &it.database, it.table.as_deref()));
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
        let Self { plans, selection, seen, buffer, .. } = self;
        let Some(tests) = plans.tests(table, selection, seen) else { return false };
        if !tests.is_empty() {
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

    /// Gives the new mistakes in the rules. An input that is followed may never end.
    pub(crate) fn tell_mistakes(&mut self, diagnostics: &mut Diagnostics) {
        let mistakes = self.seen.mistakes(&self.selection).into_iter();
        mistakes.filter(|it| self.told.insert(it.to_string())).for_each(|it| diagnostics.warn(it));
    }

    pub(crate) fn unmatched_names(&self) -> impl Iterator<Item = Error> {
        self.seen.unmatched_names(&self.selection)
    }

    /// What may explain an empty result, once the input has ended.
    pub(crate) fn final_warnings(&self) -> Vec<Error> {
        let mut warnings = self.seen.final_warnings(&self.selection);
        warnings.retain(|warning| !self.told.contains(&warning.to_string()));
        warnings
    }
}
