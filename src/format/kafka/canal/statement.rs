//! The messages that carry SQL text and no rows.

use std::borrow::Cow;

use super::envelope::Envelope;
use crate::change::Change;
use crate::codes::EventType;
use crate::event::{Body, Event, Operation, Query};
use crate::format::Output;
use crate::format::json_text::put_string;
use crate::schema::{SchemaChange, SchemaChangeKind};
use crate::server::Server;
use crate::sql::{Dialect, Tokens};
use crate::value::put_escaped;

/// What decides `isDdl`, and which of the `filter.query` settings drop a message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    SqlOfRows,
    Dml,
    TableDdl,
    OtherDdl,
    Xa,
}

impl Class {
    pub(super) fn is_ddl(self) -> bool {
        matches!(self, Self::TableDdl | Self::OtherDdl)
    }
}

pub(super) struct Statement<'a> {
    pub(super) class: Class,
    pub(super) kind: &'static str,
    pub(super) database: String,
    pub(super) table: String,
    pub(super) default_database: String,
    pub(super) sql: Cow<'a, str>,
}

pub(super) fn kind_of(operation: Operation) -> &'static str {
    match operation {
        Operation::Insert => "INSERT",
        Operation::Update => "UPDATE",
        Operation::Delete => "DELETE",
    }
}

impl<'a> Statement<'a> {
    fn new(class: Class, kind: &'static str, sql: Cow<'a, str>) -> Self {
        Self { class, kind, database: String::new(), table: String::new(), default_database: String::new(), sql }
    }

    /// `event` is a `Rows_query` or an `Annotate_rows`. Neither says which character set `sql` is in.
    pub(super) fn of_rows(event: &Event, sql: &'a [u8]) -> Self {
        let sql = String::from_utf8_lossy(sql);
        let target = Target::of(&sql, event.format().server)
            .filter(|it| it.verb != "REPLACE" && event.event_type() == EventType::ROWS_QUERY);
        Self {
            table: target.map(|target| target.table).unwrap_or_default(),
            ..Self::new(Class::SqlOfRows, "QUERY", sql)
        }
    }

    /// `None` for what Canal does not send, such as `GRANT`.
    pub(super) fn of_query(event: &Event, query: &Query<'a>) -> Option<Self> {
        let default_database = query.database().map(Cow::into_owned).unwrap_or_default();
        Some(Self { default_database, ..Self::classify(event, query)? })
    }

    fn classify(event: &Event, query: &Query<'a>) -> Option<Self> {
        let sql = query.sql_text().unwrap_or_else(|_| String::from_utf8_lossy(query.sql()));
        if let Some(change) = event.schema_changes().first() {
            return Self::of_ddl(change, sql);
        }
        let Some(Target { verb, database, table }) = Target::of(&sql, event.format().server) else {
            let is_not_understood = !event.warnings().is_empty();
            return is_not_understood.then(|| Self::new(Class::OtherDdl, "QUERY", sql));
        };
        let (class, kind) = match verb {
            "CREATE" => (Class::TableDdl, verb),
            "REPLACE" => (Class::Dml, "QUERY"),
            _ => (Class::Dml, verb),
        };
        let database = database.or_else(|| query.database().map(Cow::into_owned)).unwrap_or_default();
        Some(Self { database, table, ..Self::new(class, kind, sql) })
    }

    fn of_ddl(change: &SchemaChange, sql: Cow<'a, str>) -> Option<Self> {
        let kind = match change.kind {
            SchemaChangeKind::AlterDatabase => return None,
            SchemaChangeKind::CreateDatabase | SchemaChangeKind::DropDatabase => "QUERY",
            SchemaChangeKind::CreateTable => "CREATE",
            SchemaChangeKind::AlterTable => "ALTER",
            SchemaChangeKind::RenameTable => "RENAME",
            SchemaChangeKind::CreateIndex => "CINDEX",
            SchemaChangeKind::DropIndex => "DINDEX",
            SchemaChangeKind::DropTable => "ERASE",
            SchemaChangeKind::TruncateTable => "TRUNCATE",
        };
        let renamed_to = change.renamed_to.clone().filter(|_| change.kind == SchemaChangeKind::RenameTable);
        let (database, table) =
            renamed_to.unwrap_or_else(|| (change.database.clone(), change.table.clone().unwrap_or_default()));
        let class = if change.table.is_some() { Class::TableDdl } else { Class::OtherDdl };
        Some(Self { database, table, ..Self::new(class, kind, sql) })
    }

    pub(super) fn of_xa_outcome(change: &'a Change) -> Option<Self> {
        change.transaction().xa_id()?;
        let Ok(Body::Query(query)) = change.event().body() else { return None };
        let outcomes = [("XA COMMIT", "XACOMMIT"), ("XA ROLLBACK", "XAROLLBACK")];
        let (_, kind) = outcomes.into_iter().find(|(words, _)| query.sql().starts_with(words.as_bytes()))?;
        Some(Self::new(Class::Xa, kind, String::from_utf8_lossy(query.sql())))
    }

    /// Writes the `FlatMessage`, without ending it.
    pub(super) fn put(&self, envelope: &Envelope<'_>, out: &mut Output) {
        let start = out.bytes.len();
        out.put("{\"data\":null");
        envelope.put_middle(self.class.is_ddl(), &mut out.bytes);
        out.put(",\"mysqlType\":null,\"old\":null,\"pkNames\":null,\"sql\":");
        let mut end = b",\"sqlType\":null".to_vec();
        envelope.put_end(&mut end);
        let sql_start = out.bytes.len();
        put_string(&self.sql, &mut out.bytes);
        // The rows follow in full, so their SQL is not worth stopping for.
        if self.class == Class::SqlOfRows && out.bytes.len() - start + end.len() > out.limit() {
            out.bytes.truncate(sql_start);
            let room = out.limit().saturating_sub(sql_start - start + end.len());
            put_start_of(&self.sql, room, &mut out.bytes);
        }
        out.put(end);
    }
}

/// Writes as many characters of `text` as fit in `room` bytes with their quotes.
fn put_start_of(text: &str, room: usize, out: &mut Vec<u8>) {
    let start = out.len();
    out.push(b'"');
    for character in text.chars() {
        let before = out.len();
        put_escaped(character.encode_utf8(&mut [0; 4]), out);
        if out.len() - start >= room {
            out.truncate(before);
            break;
        }
    }
    out.push(b'"');
}

/// The first table that a statement writes rows to.
struct Target {
    verb: &'static str,
    database: Option<String>,
    table: String,
}

impl Target {
    fn of(sql: &str, server: Server) -> Option<Self> {
        const NOISE: &str = "LOW_PRIORITY|HIGH_PRIORITY|DELAYED|QUICK|IGNORE|INTO|FROM|IF NOT EXISTS";
        let start = Tokens::new(sql.as_bytes(), Dialect { server, ..Dialect::default() });
        let verb = ["INSERT", "UPDATE", "DELETE", "REPLACE", "CREATE"].into_iter().find(|verb| start.at(verb))?;
        let rest = start.after("INSERT|UPDATE|DELETE|REPLACE|CREATE TABLE|CREATE TEMPORARY TABLE");
        let (database, table) = std::iter::successors(rest, |rest| rest.after(NOISE)).last()?.qualified_name()?;
        Some(Self { verb, database, table })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_target_is_found_past_comments_modifiers_and_quotes() {
        let found = |sql| {
            Target::of(sql, Server::default())
                .map(|it| format!("{} {}.{}", it.verb, it.database.unwrap_or_default(), it.table))
        };
        assert_eq!(found("/* a **/ insert ignore into`d`.`a``b`(x) values (1)").unwrap(), "INSERT d.a`b");
        assert_eq!(found("-- why\nUPDATE /*+ NO_ICP(t) */ ignored SET a = 1.5").unwrap(), "UPDATE .ignored");
        assert_eq!(found("DELETE QUICK FROM 店 . 订单 WHERE 1").unwrap(), "DELETE 店.订单");
        assert_eq!(found("CREATE TABLE IF NOT EXISTS t SELECT 1").unwrap(), "CREATE .t");
        assert_eq!(found("/*!40000 REPLACE */ /*M!100000 INTO t */ VALUES (1)").unwrap(), "REPLACE .t");
        assert_eq!(found("CREATE VIEW v AS SELECT 1"), None);
    }
}
