//! Saying why a result is empty, or may lack changes.

use super::filter::Seen;
use super::{Selection, invalid};
use crate::error::Error;
use crate::table::Table;

/// No server allows a longer name.
const LONGEST_NAME: usize = 64;

impl Seen {
    /// Looks among a table's columns for the nearest to a name that it lacks.
    pub(super) fn look_near(&mut self, index: usize, name: &str, table: &Table) {
        for own in table.columns().iter().filter_map(|column| column.name()) {
            self.offer_nearest(index, distance(name, own), own);
        }
    }

    pub(super) fn offer_nearest(&mut self, index: usize, distance: usize, column: &str) {
        if self.nearest.get(&index).is_none_or(|(least, nearest)| (distance, column) < (*least, nearest)) {
            self.nearest.insert(index, (distance, column.to_owned()));
        }
    }

    /// What is wrong with the rules, as far as the input has shown.
    pub(super) fn mistakes(&self, selection: &Selection) -> Vec<Error> {
        let mut warnings = Vec::from_iter(self.notes.values().cloned());
        for (index, name) in selection.names.iter().enumerate().filter(|_| self.any_selected_table) {
            if self.any_unnamed && !name.starts_with('@') {
                warnings.push(invalid(format!(
                    "a table whose column names are not known was not searched for {name:?}; supply a schema, \
                     or give the column's position, such as @1"
                )));
            }
            let advice = match self.nearest.get(&index) {
                _ if self.found.contains(&index) => continue,
                _ if name.starts_with('@') => String::new(),
                Some((distance, nearest)) if distance * 2 < name.len() => format!("; did you mean {nearest:?}?"),
                Some((_, nearest)) => format!("; the nearest is {nearest:?}, and text needs quotes"),
                None => continue,
            };
            warnings.push(invalid(format!("no selected table has a column {name:?}{advice}")));
        }
        warnings
    }

    /// A warning for each database or table pattern that matched nothing, where another did.
    pub(super) fn unmatched_names(&self, selection: &Selection) -> impl Iterator<Item = Error> {
        let names = selection.name_rules().filter(|name| self.any_selected_table && !self.matched.contains(*name));
        names.map(|name| invalid(format!("no change was to {name:?}; check the name and its case")))
    }

    /// Notes which databases and table patterns a table of the input matches.
    pub(super) fn see_table(&mut self, selection: &Selection, database: &str, table: Option<&str>) {
        let globs = selection.tables.iter().filter(|glob| table.is_some() && glob.matches(database, table));
        let databases = selection.databases.iter().filter(|name| *name == database);
        self.matched.extend(globs.map(|glob| &glob.text).chain(databases).cloned());
    }

    /// The mistakes, or else what left the result empty.
    pub(super) fn final_warnings(&self, selection: &Selection) -> Vec<Error> {
        let mut warnings = self.mistakes(selection);
        warnings.extend(self.span.warning(selection, "committed"));
        let message = if self.any_table && !self.any_selected_table && !self.any_statement_on_table {
            "no row change was to a selected table; check the names and their case"
        } else if self.any_row || !warnings.is_empty() {
            return warnings;
        } else if self.any_tested {
            "no row had the values that are sought; text is compared exactly, whatever its collation"
        } else if self.any_change && !self.any_statement {
            "no change in this part of the log is selected"
        } else {
            return warnings;
        };
        warnings.push(invalid(message.to_owned()));
        warnings
    }
}

/// Levenshtein's, in any case.
fn distance(one: &str, other: &str) -> usize {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().take(LONGEST_NAME).flat_map(char::to_lowercase)
    }
    let mut row = Vec::from_iter(1..=letters(other).count());
    let mut left = row.len();
    for (done, a) in letters(one).enumerate() {
        let mut diagonal = done;
        left = done + 1;
        for (above, b) in row.iter_mut().zip(letters(other)) {
            left = (diagonal + usize::from(a != b)).min(left + 1).min(*above + 1);
            diagonal = std::mem::replace(above, left);
        }
    }
    left
}
