//! Applying a selection to statements.

use super::Selection;
use crate::event::{Event, Query};
use crate::schema::{Effect, SchemaChange, SchemaChangeKind};

impl Selection {
    pub(super) fn admits_statement(&self, event: &Event, query: &Query<'_>) -> bool {
        if !event.schema_changes().is_empty() {
            return event.schema_changes().iter().any(|change| self.admits_change(change));
        }
        let database = query.database().unwrap_or_default();
        self.conditions.is_empty() && self.admits_database(&database)
    }

    fn admits_change(&self, change: &SchemaChange) -> bool {
        let Some(table) = &change.table else {
            // Dropping a database drops the selected tables in it.
            let reaches_tables = change.kind == SchemaChangeKind::DropDatabase;
            let is_whole = self.tables.is_empty() || self.tables.iter().any(|g| g.covers_database(&change.database));
            return self.admits_database(&change.database)
                && (reaches_tables || is_whole && self.conditions.is_empty());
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
        names.iter().any(|(database, table)| self.names_match(database, Some(table)))
            || change.effects.iter().any(exchanges)
    }

    /// Canal filters no statement but the DDL of tables.
    fn admits_database(&self, database: &str) -> bool {
        #[cfg(feature = "regex")]
        if self.maxwell.as_ref().is_some_and(|maxwell| !maxwell.includes(database, "")) {
            return false;
        }
        self.names_match(database, None)
    }
}
