//! Whether `T` and `t` are one table. The log does not say, so it is worked out from the names that it uses.

use std::borrow::Cow;

use super::Schema;
use crate::error::{Error, ErrorKind};
use crate::shared_map::SharedMap;

impl Schema {
    /// Whether the server ignores case in the names of tables and databases, if that is known.
    pub fn lower_case_names(&self) -> Option<bool> {
        self.lower_case_names
    }

    /// Says whether the server has `lower_case_table_names=1`. If so, every name in the schema becomes lower case.
    ///
    /// Such a server logs DDL as it was typed, but names the tables of rows in lower case. Without this call:
    ///
    /// - Case matters once the schema has two names that differ only in case, or rows come with a capital letter in
    ///   the name of their table or database.
    /// - Until then, case is ignored from the moment that the log uses a table or database which the schema has
    ///   only in another case. That is wrong if the server has both `T` and `t` and the schema has just one of them.
    ///
    /// If rows with a capital letter come while case is ignored, every definition becomes unknown.
    pub fn set_lower_case_names(&mut self, lower_case: bool) {
        if self.lower_case_names.replace(lower_case) == Some(true) || !lower_case {
            return;
        }
        for (database, content) in std::mem::take(&mut self.databases).iter() {
            self.database_mut(database).charset = content.charset;
            let known = content.tables.iter().map(|(name, definition)| (name, Some(definition.clone())));
            for (name, definition) in known.chain(content.unknown.keys().map(|name| (name, None))) {
                // Of two definitions for one table, neither can be trusted.
                let definition = definition.filter(|_| !self.has_table(database, name));
                self.set_table(database, name, definition);
            }
            content.sketches.iter().for_each(|(name, sketch)| self.set_sketch(database, name, sketch));
            content.dropped.keys().for_each(|name| self.stop_adopting(database, name));
        }
        for ((owner, database, name), definition) in std::mem::take(&mut self.temporary).iter() {
            self.temporary.insert((*owner, lower(database), lower(name)), definition.clone());
        }
    }

    /// A warning, if what is believed about case has changed from `before` in a way that affects definitions.
    pub(crate) fn case_warning(&self, before: Option<bool>) -> Option<Error> {
        let message = match (before, self.lower_case_names) {
            (None, Some(true)) => {
                "a name is known only in another case, so the server is taken to have lower_case_table_names=1"
            }
            (Some(true), Some(false)) => "the server does heed the case of names, so every definition is now unknown",
            _ => return None,
        };
        Some(Error::new(ErrorKind::UnknownDefinition, message))
    }

    pub(super) fn stored_name<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if self.lower_case_names == Some(true) && has_capital(name) { lower(name).into() } else { name.into() }
    }

    pub(super) fn learn_lower_case(&mut self) {
        if self.lower_case_names.is_none() {
            self.set_lower_case_names(true);
        }
    }

    /// Learns from the name of a database or table that exists on the server.
    pub(super) fn learn_case(&mut self, database: &str, table: Option<&str>) {
        let is_unplaced =
            table.is_some_and(|table| !self.has_table(database, table)) && self.databases.contains_key("");
        if self.has_only_other_spelling(database, table) || is_unplaced && self.has_only_other_spelling("", table) {
            self.learn_lower_case();
        }
    }

    /// Learns from a name that is about to be stored.
    pub(super) fn learn_case_from_new_name(&mut self, database: &str, table: Option<&str>) {
        if self.has_only_other_spelling(database, table) {
            self.lower_case_names = Some(false);
        }
    }

    pub(super) fn learn_case_from_table_map(&mut self, database: &str, table: &str) {
        if !has_capital(database) && !has_capital(table) {
            // A table of no database proves nothing here: the rows may be of another database.
            if self.has_only_other_spelling(database, Some(table)) {
                self.learn_lower_case();
            }
        } else if self.lower_case_names.replace(false) == Some(true) {
            self.forget_definitions();
        }
    }

    /// Makes the tables unknown that `DROP TABLE IF EXISTS` names in another case, and gives a warning for each.
    pub(super) fn doubt_other_spellings(&mut self, database: &str, table: &str) -> Vec<Error> {
        let found = self.databases.get(database).filter(|_| self.has_only_other_spelling(database, Some(table)));
        let names = found.iter().flat_map(|found| found.tables.keys()).filter(|name| lower(name) == lower(table));
        let names = Vec::from_iter(names.cloned());
        names.iter().for_each(|name| self.remove_table(database, name));
        let message = "the statement names the table in another case, and drops it if lower_case_table_names=1";
        let warning =
            |name| Error::new(ErrorKind::UnknownDefinition, message).in_table(format_args!("{database}.{name}"));
        names.iter().map(warning).collect()
    }

    /// Whether it is not yet known if case matters, and the schema has this name only in another case.
    pub(super) fn has_only_other_spelling(&self, database: &str, table: Option<&str>) -> bool {
        self.lower_case_names.is_none()
            && match (self.databases.get(database), table) {
                (None, _) => has_in_any_case(&self.databases, database),
                (Some(found), Some(table)) => {
                    !self.has_table(database, table)
                        && (has_in_any_case(&found.tables, table) || has_in_any_case(&found.sketches, table))
                }
                (Some(_), None) => false,
            }
    }
}

/// A letter at a time, as the servers do it.
fn lower(name: &str) -> String {
    name.chars().map(lower_letter).collect()
}

fn lower_letter(letter: char) -> char {
    letter.to_lowercase().next().unwrap_or(letter)
}

fn has_capital(name: &str) -> bool {
    name.chars().any(|letter| lower_letter(letter) != letter)
}

/// Follows each spelling only as far as some key starts with it, so a large map is not scanned.
fn has_in_any_case<T>(map: &SharedMap<String, T>, name: &str) -> bool {
    let starts_a_key = |prefix: &String| {
        let [_, next] = map.partition(|key| key < prefix);
        next.is_some_and(|(key, _)| key.starts_with(prefix))
    };
    let mut prefixes = vec![String::new()];
    for letter in name.chars() {
        let mut cases = vec![lower_letter(letter)];
        cases.extend(
            letter
                .to_uppercase()
                .take(1)
                .filter(|&capital| capital != lower_letter(letter) && lower_letter(capital) == lower_letter(letter)),
        );
        let longer = prefixes.iter().flat_map(|prefix| cases.iter().map(move |case| format!("{prefix}{case}")));
        prefixes = longer.filter(starts_a_key).collect();
    }
    prefixes.iter().any(|spelling| map.contains_key(spelling))
}
