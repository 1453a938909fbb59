//! The messages of a DDL statement.

use super::routing::{PartitionBy, put_random_uuid, topic};
use super::rows::put_position;
use super::settings::Settings;
use super::value::{is_json, put_strings};
use crate::change::Change;
use crate::digits::Sink;
use crate::error::{Error, ErrorKind, Result};
use crate::format::json_text::{close, put_optional_string, put_string};
use crate::format::{Message, Output};
use crate::schema::{ColumnDefinition, DataType, SchemaChange, SchemaChangeKind, TableDefinition};
use crate::select::maxwell::is_heartbeat;
use crate::server::Server;
use crate::sql::tokens;
use crate::value::Charset;

pub(super) fn encode(change: &Change, settings: &Settings, out: &mut Output) -> Result<()> {
    let Some(query) = change.statement()? else { return Ok(()) };
    for step in change.event().schema_changes() {
        if step.table.as_ref().is_some_and(|table| is_heartbeat(&step.database, table)) {
            continue;
        }
        let Some(kind) = message_type(step, query.sql()) else { continue };
        put_step(kind, step, change.event().format().server, &mut out.bytes)?;
        out.put(",\"ts\":");
        out.bytes.put_number(u64::from(change.event().header().time().seconds()) * 1_000);
        put_field(
            "sql",
            Some(&query.sql_text().unwrap_or_else(|_| String::from_utf8_lossy(query.sql()))),
            &mut out.bytes,
        );
        put_position(change, settings, &mut out.bytes);
        out.put("}");

        let (table, mut key) = (step.table.as_deref(), Vec::new());
        put_random_uuid(&mut key);
        let template = settings.ddl_topic.as_ref().unwrap_or(&settings.topic);
        let hashed = table.filter(|_| settings.partition_by == PartitionBy::Table).unwrap_or(&step.database);
        out.end_routed_line(Message {
            topic: Some(&topic(template, &step.database, table.unwrap_or_default(), "ddl")),
            partition: Some(settings.partition_of(hashed)),
            key: Some(&key),
            ..Message::default()
        })?;
    }
    Ok(())
}

fn message_type(step: &SchemaChange, sql: &[u8]) -> Option<&'static str> {
    use SchemaChangeKind::*;
    Some(match step.kind {
        CreateDatabase => "database-create",
        AlterDatabase => "database-alter",
        DropDatabase => "database-drop",
        CreateTable => "table-create",
        DropTable => "table-drop",
        AlterTable | RenameTable => "table-alter",
        CreateIndex | DropIndex if tokens(sql).at("ALTER") => "table-alter",
        CreateIndex | DropIndex | TruncateTable => return None,
    })
}

fn put_step(kind: &str, step: &SchemaChange, server: Server, out: &mut Vec<u8>) -> Result<()> {
    out.put(*b"{\"type\":");
    put_string(kind, out);
    put_field("database", Some(&step.database), out);
    let Some(table) = &step.table else {
        if step.kind != SchemaChangeKind::DropDatabase {
            put_charset(step.database_charset, out);
        }
        return Ok(());
    };
    put_field("table", Some(table), out);
    if step.kind == SchemaChangeKind::DropTable {
        return Ok(());
    }
    let unknown = || {
        let message = "the maxwell format needs the table's definition for `output_ddl`; give the DDL that was in \
                       force where the log starts (`--schema FILE` or `Options::schema`)";
        Error::new(ErrorKind::UnknownDefinition, message).in_table(format_args!("{}.{table}", step.database))
    };
    if step.kind != SchemaChangeKind::CreateTable {
        out.put(*b",\"old\":");
        put_table(&step.database, table, step.before.as_ref().ok_or_else(unknown)?, server, out);
    }
    let (database, table) =
        step.renamed_to.as_ref().map_or((&step.database, table), |(database, table)| (database, table));
    out.put(*b",\"def\":");
    put_table(database, table, step.after.as_ref().ok_or_else(unknown)?, server, out);
    Ok(())
}

fn put_table(database: &str, name: &str, table: &TableDefinition, server: Server, out: &mut Vec<u8>) {
    out.put(*b"{\"database\":");
    put_string(database, out);
    put_charset(table.charset, out);
    put_field("table", Some(name), out);
    out.put(*b",\"columns\":");
    let start = out.len();
    table.columns.iter().for_each(|column| put_column(column, server, out));
    close(start, *b"[]", out);
    out.put(*b",\"primary-key\":");
    put_strings(table.primary_key().into_iter().flat_map(|key| &key.columns).map(String::as_str), out);
    out.push(b'}');
}

fn put_column(column: &ColumnDefinition, server: Server, out: &mut Vec<u8>) {
    use DataType::*;
    let data_type = if is_json(column, server) { Json } else { column.data_type };
    out.put(*b",{\"type\":");
    put_string(data_type.name(), out);
    put_field("name", Some(&column.name), out);
    match data_type {
        TinyInt | SmallInt | MediumInt | Int | BigInt => {
            out.extend_from_slice(if column.unsigned { b",\"signed\":false" } else { b",\"signed\":true" });
        }
        Char | VarChar | TinyText | Text | MediumText | LongText => put_charset(column.charset, out),
        binary if binary.is_binary() => put_charset(Some(Charset::BINARY), out),
        Enum | Set => {
            out.put(*b",\"enum-values\":");
            put_strings(column.labels.iter().map(String::as_str), out);
        }
        Time | DateTime | Timestamp => {
            out.put(*b",\"column-length\":");
            out.put_number(column.scale.unwrap_or(0).into());
        }
        _ => {}
    }
    out.push(b'}');
}

fn put_charset(charset: Option<Charset>, out: &mut Vec<u8>) {
    put_field("charset", charset.map(Charset::name), out);
}

fn put_field(name: &str, text: Option<&str>, out: &mut Vec<u8>) {
    out.push(b',');
    put_string(name, out);
    out.push(b':');
    put_optional_string(text, out);
}
