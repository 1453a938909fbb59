//! The messages of a statement: its truncations, and those of the schema-change topic.

use super::super::clock::wall_clock;
use super::connect::{self, Wrapper, quoted};
use super::envelope::{Envelope, NULL, connector, put_source};
use super::layout::declared_key;
use super::settings::{Op, Settings, is_built_in};
use super::table_change::table_change;
use crate::change::Change;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Message, Output};
use crate::schema::{SchemaChange, SchemaChangeKind};
use crate::sql::{Tokens, tokens};

pub(super) fn put_truncations(change: &Change, settings: &Settings, out: &mut Output) -> Result<()> {
    for step in change.schema_changes() {
        let (SchemaChangeKind::TruncateTable, Some(table)) = (step.kind, &step.table) else { continue };
        let database = &step.database;
        if settings.ignores(database) {
            continue;
        }
        let topic = settings.topic(database, table);
        let wrapper = Wrapper::new(settings.value_schemas, || {
            let columns = step.before.iter().flat_map(|table| &table.columns);
            let shown = columns.filter(|column| settings.columns.shows(&format!("{database}.{table}.{}", column.name)));
            connect::envelope(&topic, shown, connector(change.event()), settings)
        });
        let mut envelope = Envelope::default();
        envelope.start(change, database, table, settings);
        wrapper.put(&mut out.bytes, |out| envelope.put(Op::Truncate, [NULL, NULL], 0, None, out));
        out.end_routed_line(Message { topic: Some(&topic), ..Message::default() })
            .map_err(|error| error.in_table(format_args!("{database}.{table}")))?;
    }
    Ok(())
}

/// What one message says.
struct Announcement<'a> {
    database: &'a str,
    /// `None` for a database's own statement, and empty for one that changes neither a database nor a table.
    table: Option<&'a str>,
    ddl: String,
    /// The one element of `tableChanges`, if it has one.
    table_change: String,
}

pub(super) fn put_schema_changes(change: &Change, settings: &Settings, out: &mut Output) -> Result<()> {
    let Some(query) = change.statement()? else { return Ok(()) };
    let sql = query.sql_text().unwrap_or_else(|_| String::from_utf8_lossy(query.sql()));
    let (sql, steps) = (sql.trim(), change.schema_changes());
    let start = past_variables(tokens(sql.as_bytes()));
    if is_left_out(start, steps) {
        return Ok(());
    }
    let texts = ddl_of_each(sql, start, steps);
    let mut announcements = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let ddl = texts.get(index).cloned().unwrap_or_else(|| without_preamble(sql).to_owned());
        announcements.extend(announcement(step, ddl, start)?);
    }
    let default_database = query.database().unwrap_or_default();
    if announcements.is_empty() {
        let (ddl, table_change) = (sql.to_owned(), String::new());
        announcements.push(Announcement { database: &default_database, table: Some(""), ddl, table_change });
    }

    let connector = connector(change.event());
    let key_wrapper = Wrapper::new(settings.key_schemas, || connect::schema_change_key(connector));
    let value_wrapper = Wrapper::new(settings.value_schemas, || connect::schema_change_value(connector));
    for group in announcements.chunk_by(|one, next| one.database == next.database) {
        // `source.table` lists all of the statement's tables that stand together in one database.
        let tables = group.iter().take(MAX_LISTED).map(|it| it.table).collect::<Option<Vec<_>>>();
        let tables = tables.map(|tables| tables.join(","));
        for Announcement { database, ddl, table_change, .. } in group {
            let (name, ddl, now) = (quoted(database), quoted(ddl), wall_clock() / 1_000_000);
            let rest = format!(
                r#","ts_ms":{now},"databaseName":{name},"schemaName":null,"ddl":{ddl},"tableChanges":[{table_change}]}}"#
            );
            value_wrapper.put(&mut out.bytes, |out| {
                out.push(b'{');
                put_source(change, database, tables.as_deref(), settings, out);
                out.extend_from_slice(rest.as_bytes());
            });
            let key = key_wrapper.around(&format!(r#"{{"databaseName":{name}}}"#));
            let (topic, key) = (Some(settings.topic_prefix.as_str()), Some(key.as_bytes()));
            out.end_routed_line(Message { topic, partition: Some(0), key, ..Message::default() })?;
        }
    }
    Ok(())
}

/// Each message of a statement lists its tables, so with no bound their size would grow as the square.
const MAX_LISTED: usize = 100;

fn announcement<'a>(step: &'a SchemaChange, ddl: String, start: Tokens<'_>) -> Result<Option<Announcement<'a>>> {
    use SchemaChangeKind::*;
    let (database, table) = match &step.renamed_to {
        Some((database, table)) => (database.as_str(), Some(table.as_str())),
        None => (step.database.as_str(), step.table.as_deref()),
    };
    let has_key = |table: &Option<_>| table.as_deref().and_then(declared_key).is_some();
    let kind = match step.kind {
        CreateDatabase | DropDatabase => {
            return Ok(Some(Announcement { database, table: None, ddl, table_change: String::new() }));
        }
        CreateTable if step.before.is_some() && step.effects.is_empty() => return Ok(None),
        CreateTable => "CREATE",
        AlterTable | RenameTable => "ALTER",
        CreateIndex | DropIndex if start.at("ALTER") => "ALTER",
        CreateIndex if !has_key(&step.before) && has_key(&step.after) => "ALTER",
        DropTable => "DROP",
        AlterDatabase | CreateIndex | DropIndex | TruncateTable => return Ok(None),
    };
    let name = table.unwrap_or_default();
    let definition = step.after.as_deref().filter(|_| step.kind != DropTable);
    if definition.is_none() && step.kind != DropTable {
        // No dump has the server's own tables.
        if is_built_in(database) {
            return Ok(None);
        }
        let message = "the Debezium format needs the table's definition for `include.schema.changes`; give the DDL \
                       that was in force where the log starts (`--schema FILE` or `Options::schema`)";
        return Err(Error::new(ErrorKind::UnknownDefinition, message).in_table(format_args!("{database}.{name}")));
    }
    Ok(Some(Announcement { database, table, ddl, table_change: table_change(kind, database, name, definition) }))
}

/// Passes MariaDB's `SET STATEMENT ... FOR`.
fn past_variables(start: Tokens<'_>) -> Tokens<'_> {
    let body = start.after("SET STATEMENT").and_then(|rest| rest.onwards().find_map(|token| token.after("FOR")));
    body.unwrap_or(start)
}

/// Whether the statement is about rows, accounts, upkeep, views, stored programs or temporary tables.
fn is_left_out(start: Tokens<'_>, steps: &[SchemaChange]) -> bool {
    const STATEMENTS: &str = "INSERT|UPDATE|DELETE|REPLACE|LOAD|SELECT|DO|WITH|TRUNCATE|GRANT|REVOKE|SET PASSWORD|\
                              ANALYZE|OPTIMIZE|REPAIR|FLUSH PRIVILEGES|FLUSH RELAY LOGS";
    const OBJECTS: &str = "USER|ROLE|VIEW|FUNCTION|PROCEDURE|TRIGGER|TEMPORARY";
    let is_object = |token: &Tokens<'_>| token.at(OBJECTS) || token.at("EVENT|TABLE|TABLESPACE|INDEX|DATABASE|SCHEMA");
    let object = start.after("CREATE|ALTER|DROP").and_then(|rest| rest.onwards().find(is_object));
    start.at(STATEMENTS) || steps.is_empty() && object.is_some_and(|object| object.at(OBJECTS))
}

/// A statement for each table of a `DROP TABLE` or `RENAME TABLE`. Empty for any other.
fn ddl_of_each(sql: &str, start: Tokens<'_>, steps: &[SchemaChange]) -> Vec<String> {
    if let Some(rest) = start.after("DROP TABLE|DROP TABLES") {
        let condition = if rest.at("IF EXISTS") { "IF EXISTS " } else { "" };
        let name = |name: &str| name.replace('`', "``");
        let drop = |step: &SchemaChange| {
            let (database, table) = (name(&step.database), name(step.table.as_deref().unwrap_or_default()));
            format!("DROP TABLE {condition}`{database}`.`{table}`")
        };
        return steps.iter().map(drop).collect();
    }
    let Some(first) = start.after("RENAME TABLE|RENAME TABLES") else { return Vec::new() };
    let tokens = Vec::from_iter(first.onwards().take_while(|token| !token.at_end()));
    let rename = |pair: &[Tokens<'_>]| {
        let (first, last) = (pair.first()?, pair.last()?);
        Some(format!("RENAME TABLE {}", sql.get(first.offset..last.offset + last.text().len())?))
    };
    let renames = tokens.split(|token| token.at_symbol(b',')).map(rename).collect::<Option<Vec<_>>>();
    renames.filter(|renames| renames.len() == steps.len()).unwrap_or_default()
}

/// Drops leading comments, unless the statement starts inside a versioned one.
fn without_preamble(sql: &str) -> &str {
    match sql.split_at_checked(tokens(sql.as_bytes()).offset) {
        Some((comments, rest)) if !comments.contains("/*!") && !comments.contains("/*M!") => rest,
        _ => sql,
    }
}
