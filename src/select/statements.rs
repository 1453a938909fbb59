//! Applying a selection to statements.

use super::Selection;
use crate::change::{hides_rows, is_dml, names_from, targets_of, tokens_of};
use crate::event::{Event, Query};
use crate::schema::{Effect, SchemaChange, SchemaChangeKind};
use crate::sql::Tokens;

/// The tables of `mysql` that statements about accounts change.
const GRANT_TABLES: &str = "user global_priv db tables_priv columns_priv procs_priv proxies_priv global_grants role_edges roles_mapping \
     default_roles password_history";
const ABOUT_ACCOUNTS: &str = "GRANT|REVOKE|CREATE USER|ALTER USER|DROP USER|RENAME USER|CREATE ROLE|DROP ROLE|\
                              CREATE OR REPLACE USER|CREATE OR REPLACE ROLE|SET PASSWORD|SET DEFAULT ROLE|FLUSH PRIVILEGES";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Selected {
        /// Whether it names a selected table.
        is_on_table: bool,
    },
    /// With a warning, if it may have changed selected rows.
    LeftOut(Option<&'static str>),
}

impl Selection {
    pub(super) fn judge_statement(&self, event: &Event, query: &Query<'_>) -> Verdict {
        if !self.admits_origin(query) {
            return Verdict::LeftOut(None);
        }
        let (changes, default) = (event.schema_changes(), query.database().unwrap_or_default());
        let (is_on_table, is_on_other) = if !changes.is_empty() {
            let admits = |on_table| changes.iter().any(|it| it.table.is_some() == on_table && self.admits_change(it));
            (admits(true), admits(false))
        } else if is_dml(event) {
            let is_on_table = self.admits_any(targets_of(tokens_of(event, query)), &default);
            if !is_on_table && !self.admits_whole(&default) {
                return Verdict::LeftOut(Some(
                    "this change was logged as a statement, and is left out with any like it, as it writes to no \
                     selected table by name; a trigger, a view or a stored function may still have changed one",
                ));
            }
            (is_on_table, true)
        } else {
            self.reach_of_other(tokens_of(event, query), &default)
        };
        if !is_on_table && !is_on_other {
            Verdict::LeftOut(None)
        } else if self.admits_operation(None) {
            Verdict::Selected { is_on_table }
        } else if hides_rows(event, query)
            || changes.iter().flat_map(|change| &change.effects).any(Effect::removes_rows)
        {
            Verdict::LeftOut(Some(
                "this statement changes rows without logging them, and is left out with any like it; \
                 --op statement selects them",
            ))
        } else {
            Verdict::LeftOut(None)
        }
    }

    /// Whether DML is from a selected connection, and ran in a selected database or writes to a selected table.
    #[cfg(feature = "undo")]
    pub(crate) fn may_cover_dml(&self, event: &Event, query: &Query<'_>) -> bool {
        let default = query.database().unwrap_or_default();
        self.admits_origin(query)
            && (self.admits_database(&default) || self.admits_any(targets_of(tokens_of(event, query)), &default))
    }

    fn admits_origin(&self, query: &Query<'_>) -> bool {
        self.admits_thread(query.thread_id())
            && (!self.looks_at_sql() || self.admits_sql(query.sql_text().as_deref().map_or(query.sql(), str::as_bytes)))
    }

    /// Whether a statement that is neither DML nor the DDL of tables is about a selected table, and whether it is about
    /// something else that is selected.
    fn reach_of_other(&self, start: Tokens<'_>, default: &str) -> (bool, bool) {
        const OBJECTS: &str = "TRIGGER|VIEW|PROCEDURE|FUNCTION|EVENT|PACKAGE BODY|PACKAGE|TEMPORARY TABLE|TABLES|TABLE";
        let is_for_others = !self.looks_at_values();
        let after_on = || start.onwards().find_map(|token| token.after("ON")).map(|name| name.past("TABLE"));
        if start.at(ABOUT_ACCOUNTS) {
            let granted = after_on().and_then(|name| {
                let whole = || Some(self.admits_whole(&name.content()?));
                name.qualified_name().map(|table| self.admits_any([table].into_iter(), default)).or_else(whole)
            });
            let is_selected = granted == Some(true) || GRANT_TABLES.split(' ').any(|it| self.admits_name("mysql", it));
            return (false, is_for_others && is_selected);
        }
        let Some((kind, rest)) = start.onwards().find_map(|token| Some((token, token.after(OBJECTS)?))) else {
            return (false, is_for_others && self.admits_whole(default));
        };
        let (database, name) = rest.past("IF EXISTS|IF NOT EXISTS").qualified_name().unwrap_or_default();
        let database = database.as_deref().unwrap_or(default);
        let is_whole = is_for_others && self.admits_whole(database);
        match after_on().filter(|_| kind.at("TRIGGER")) {
            Some(table) => (self.admits_any(names_from(table, None).take(1), database), is_whole),
            // A `DROP TRIGGER` does not say whose it is.
            None if kind.at("TRIGGER") => (false, self.admits_database(database)),
            None if kind.at("TABLES|TABLE") => (self.admits_any(names_from(rest, None), default), is_whole),
            None => {
                (false, is_whole || is_for_others && kind.at("VIEW|TEMPORARY") && self.admits_name(database, &name))
            }
        }
    }

    /// With `lower_case_table_names`, a statement can spell a name in any case.
    fn admits_any(&self, mut names: impl Iterator<Item = (Option<String>, String)>, default: &str) -> bool {
        names.any(|(database, table)| {
            let database = database.as_deref().unwrap_or(default);
            self.admits_name(database, &table) || self.admits_name(&database.to_lowercase(), &table.to_lowercase())
        })
    }

    /// Canal filters no statement but the DDL of tables.
    fn admits_name(&self, database: &str, table: &str) -> bool {
        #[cfg(feature = "regex")]
        if self.maxwell.as_ref().is_some_and(|maxwell| !maxwell.includes(database, table)) {
            return false;
        }
        self.names_match(database, Some(table))
    }

    fn admits_whole(&self, database: &str) -> bool {
        self.admits_database(database)
            && (self.tables.is_empty() || self.tables.iter().any(|glob| glob.covers_database(database)))
    }

    fn admits_change(&self, change: &SchemaChange) -> bool {
        let Some(table) = &change.table else {
            // Dropping a database drops the selected tables in it.
            return match change.kind {
                SchemaChangeKind::DropDatabase => self.admits_database(&change.database),
                _ => self.admits_whole(&change.database) && !self.looks_at_values(),
            };
        };
        let exchanges = |effect: &Effect| matches!(effect, Effect::PartitionExchanged { database, table, .. } if self.names_match(database, Some(table)));
        let old = (change.database.as_str(), table.as_str());
        let names = [old, change.renamed_to.as_ref().map_or(old, |(database, table)| (database, table))];
        #[cfg(feature = "regex")]
        if !self.canal.admits(names)
            || self
                .maxwell
                .as_ref()
                .is_some_and(|maxwell| !names.iter().all(|(database, table)| maxwell.includes(database, table)))
        {
            return false;
        }
        let in_lower_case = || self.names_match(&old.0.to_lowercase(), Some(&old.1.to_lowercase()));
        names.iter().any(|(database, table)| self.names_match(database, Some(table)))
            || change.may_differ_in_case() && in_lower_case()
            || change.effects.iter().any(exchanges)
    }

    fn admits_database(&self, database: &str) -> bool {
        #[cfg(feature = "regex")]
        if self.maxwell.as_ref().is_some_and(|maxwell| !maxwell.includes(database, "")) {
            return false;
        }
        self.names_match(database, None)
    }
}
