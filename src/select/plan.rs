//! A selection's rules on values, bound to the columns of each table.

use std::sync::Arc;

use super::expression::{Doubt, Trial};
use super::filter::{Note, Seen};
use super::{Selection, invalid};
use crate::event::{Event, RowChange};
use crate::per_table::PerTable;
use crate::table::Table;

/// The tests for each table. `None` if no row of it can be selected.
#[derive(Debug, Default)]
pub(super) struct Plans(PerTable<Option<Tests>>);

impl Plans {
    #[inline]
    pub(super) fn tests(&mut self, table: &Arc<Table>, selection: &Selection, seen: &mut Seen) -> Option<&Tests> {
        self.0.get(table, |table| Ok(Tests::new(table, selection, seen))).ok()?.as_ref()
    }
}

/// What each row of a table has to pass.
#[derive(Clone, Debug)]
pub(super) struct Tests {
    /// The column for each of the selection's names.
    columns: Vec<Option<usize>>,
    #[cfg(feature = "regex")]
    maxwell: super::maxwell::MaxwellTests,
}

impl Tests {
    #[cold]
    fn new(table: &Table, selection: &Selection, seen: &mut Seen) -> Option<Self> {
        seen.any_table = true;
        seen.see_table(selection, table.database(), Some(table.name()));
        if !selection.names_match(table.database(), Some(table.name())) {
            return None;
        }
        #[cfg(feature = "regex")]
        let maxwell = Self::maxwell(table, selection, seen)?;
        seen.any_selected_table = true;
        seen.any_unnamed |= table.columns().iter().any(|column| column.name().is_none());
        let mut columns = Vec::new();
        for (index, name) in selection.names.iter().enumerate() {
            let column = table.column_or_position(name);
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
        selection.expressions().all(|expression| expression.suits(&columns)).then(|| Self {
            columns: columns.iter().map(|column| column.map(|it| it.index())).collect(),
            #[cfg(feature = "regex")]
            maxwell,
        })
    }

    #[cfg(feature = "regex")]
    fn maxwell(table: &Table, selection: &Selection, seen: &mut Seen) -> Option<super::maxwell::MaxwellTests> {
        if !selection.canal.admits([(table.database(), table.name()); 2]) {
            return None;
        }
        let Some(maxwell) = &selection.maxwell else { return Some(Default::default()) };
        if maxwell.lacks_names(table) {
            let message = "a column rule was skipped, since the table's column names are not known; supply a schema";
            seen.notes.entry(Note::SkippedRule).or_insert(invalid(message.to_owned()).in_table(table));
        }
        maxwell.tests_for(table)
    }

    pub(super) fn is_empty(&self) -> bool {
        #[cfg(feature = "regex")]
        if !self.maxwell.is_empty() {
            return false;
        }
        self.columns.is_empty()
    }

    /// A value that cannot be read may be the one that is sought, so it passes. One that was not logged does not.
    pub(super) fn pass(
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
