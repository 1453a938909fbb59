//! The triggers that the log's statements create. They fire on SQL, though what they did is among the logged rows.

use std::collections::BTreeMap;

use crate::change::tokens_of;
use crate::event::{Event, Query};
use crate::schema::SchemaChangeKind;

/// Each trigger's database and name, and its table's name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Triggers(BTreeMap<(String, String), String>);

impl Triggers {
    pub(crate) fn are_on(&self, database: &str, table: &str) -> bool {
        self.0.iter().any(|((own, _), on)| own == database && on.eq_ignore_ascii_case(table))
    }

    pub(crate) fn follow(&mut self, event: &Event, query: &Query<'_>) {
        for change in event.schema_changes() {
            self.0.retain(|(database, _), table| {
                if *database != change.database || change.table.as_ref().is_some_and(|changed| changed != table) {
                    return true;
                }
                change.renamed_to.iter().for_each(|(_, name)| name.clone_into(table));
                !matches!(change.kind, SchemaChangeKind::DropTable | SchemaChangeKind::DropDatabase)
            });
        }
        if event.schema_changes().is_empty() {
            self.read(event, query);
        }
    }

    fn read(&mut self, event: &Event, query: &Query<'_>) -> Option<()> {
        let start = tokens_of(event, query);
        let mut head = start.onwards().take_while(|token| !token.at("VIEW|PROCEDURE|FUNCTION|EVENT|TABLE"));
        let name = head.find_map(|token| token.after("TRIGGER"))?.past("IF EXISTS|IF NOT EXISTS");
        let (database, trigger) = name.qualified_name()?;
        let key = (database.or_else(|| query.database().map(Into::into))?, trigger);
        if start.at("DROP") {
            self.0.remove(&key);
        } else if start.at("CREATE") {
            self.0.insert(key, name.onwards().find_map(|token| token.after("ON"))?.qualified_name()?.1);
        }
        Some(())
    }
}
