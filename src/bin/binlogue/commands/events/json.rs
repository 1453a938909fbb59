//! Every decoded field of an event, for `events --format json`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use binlogue::{
    AlterPhase, Body, Collation, Column, Event, EventType, Flavor, GtidEvent, Intvar, Query, Result, StatusVars, Table,
    Timestamp, UserValue,
};

use crate::output::json::{Json, Written, array, logged_fields, object, plain};

/// Of the text of the tables that are remembered.
const MAX_KEPT_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct EventsJson {
    /// The fields of each `Table_map` by its table id, since most statements repeat an earlier one.
    tables: BTreeMap<u64, (Arc<Table>, Vec<u8>)>,
    kept_bytes: usize,
}

impl EventsJson {
    /// Appends a line. That of an event that cannot be decoded has its header, and the error.
    pub fn put(&mut self, event: &Event, out: &mut Vec<u8>) -> Result<()> {
        let mut decoded = Ok(());
        let line = object(|out| {
            put_header(event, out);
            decoded = self.put_body(event, out);
            logged_fields!(out, "error": decoded.as_ref().err().map(|error| error.message()));
        });
        line.put(out);
        out.push(b'\n');
        decoded
    }

    /// After an error, nothing has been appended.
    fn put_body(&mut self, event: &Event, out: &mut Vec<u8>) -> Result<()> {
        let flavor = event.format().flavor();
        match event.body()? {
            Body::FormatDescription(format) => logged_fields!(out,
                "server_version": format.server_version(),
                "startup_time": format.startup_time().map(time),
                "checksums": format.has_checksums(),
                "in_use": format.is_in_use(),
            ),
            Body::PreviousGtids(previous) => {
                logged_fields!(out, "gtid_set": previous.to_set().map_err(|error| event.pinpoint(error))?.to_string());
            }
            Body::GtidList(list) => {
                logged_fields!(out, "gtid_set": list.to_set()?.to_string(), "gtids": array(list.gtids().map(plain)));
            }
            Body::Gtid(start) if event.event_type() == EventType::MARIADB_GTID => put_mariadb_gtid(&start, out),
            Body::Gtid(start) => put_mysql_gtid(&start, out),
            Body::Query(query) => put_query(&query, out),
            Body::RowsQuery(query) => logged_fields!(out, "sql": text(query.sql())),
            Body::TableMap(_) => event.table().into_iter().for_each(|table| self.put_table_map(table, flavor, out)),
            Body::Rows(rows) => {
                put_table(rows.table(), out);
                logged_fields!(out, "flags": rows.flags(), "statement_end": rows.is_statement_end());
            }
            Body::TransactionPayload(payload) => logged_fields!(out,
                "compression": if payload.is_compressed() { "zstd" } else { "none" },
                "payload_size": payload.data().len(),
                "uncompressed_size": payload.uncompressed_size(),
            ),
            Body::Xid(xid) => logged_fields!(out, "xid": xid.id()),
            Body::XaPrepare(xa) => logged_fields!(out, "one_phase": xa.one_phase(), "xa_id": xa.xa_id().to_string()),
            Body::Rotate(rotate) => logged_fields!(out, "next_file": rotate.file(), "next_pos": rotate.offset()),
            Body::BinlogCheckpoint(checkpoint) => logged_fields!(out, "checkpoint_file": checkpoint.file()),
            Body::Intvar(Intvar::InsertId(value)) => logged_fields!(out, "insert_id": value),
            Body::Intvar(Intvar::LastInsertId(value)) => logged_fields!(out, "last_insert_id": value),
            Body::Rand(rand) => logged_fields!(out, "seeds": array(rand.seeds())),
            Body::UserVar(variable) => {
                logged_fields!(out, "name": text(variable.name()));
                put_user_value(variable.value(), flavor, out);
            }
            Body::BeginLoadQuery(block) | Body::AppendBlock(block) => {
                logged_fields!(out, "file_id": block.file_id(), "data": binary(block.data()));
            }
            Body::DeleteFile(delete) => logged_fields!(out, "file_id": delete.file_id()),
            Body::ExecuteLoadQuery(load) => {
                put_query(&load.query(), out);
                logged_fields!(out,
                    "file_id": load.file_id(),
                    "file_clause": text(load.file_clause()),
                    "ignore_duplicates": load.ignores_duplicates(),
                    "replace_duplicates": load.replaces_duplicates(),
                );
            }
            Body::Heartbeat(beat) => logged_fields!(out, "source_file": beat.file(), "source_pos": beat.offset()),
            Body::Incident(incident) => logged_fields!(out, "code": incident.code(), "message": incident.message()),
            Body::Unknown(data) => {
                logged_fields!(out, "ignorable": event.header().is_ignorable(), "data": binary(data));
            }
            _ => {}
        }
        Ok(())
    }

    fn put_table_map(&mut self, table: &Arc<Table>, flavor: Flavor, out: &mut Vec<u8>) {
        if let Some((_, fields)) = self.tables.get(&table.id()).filter(|(known, _)| Arc::ptr_eq(known, table)) {
            return out.extend_from_slice(fields);
        }
        let start = out.len();
        put_table(table, out);
        logged_fields!(out,
            "flags": table.flags(),
            "columns": array(table.columns().iter().map(|column| object(move |out| put_column(column, flavor, out)))),
            "primary_key": Some(table.primary_key()).filter(|key| !key.is_empty()).map(|key| array(key.iter().copied())),
        );
        if self.kept_bytes > MAX_KEPT_BYTES {
            *self = Self::default();
        }
        self.kept_bytes += out.len() - start;
        self.tables.insert(table.id(), (Arc::clone(table), out[start..].to_vec()));
    }
}

fn put_header(event: &Event, out: &mut Vec<u8>) {
    let (header, event_type) = (event.header(), event.event_type());
    logged_fields!(out,
        "file": event.file(),
        "pos": event.offset(),
        "end_pos": event.end_offset(),
        "type": event_type.name().map_or_else(|| Cow::Owned(event_type.to_string()), Cow::Borrowed),
        "type_code": event_type.0,
        "time": time(header.time()),
        "server_id": header.server_id(),
        "size": header.size(),
        "log_pos": header.log_pos(),
        "header_flags": header.flags(),
        "in_payload": event.is_in_payload().then_some(true),
    );
}

fn time(time: Timestamp) -> impl Json {
    Written(move |out: &mut Vec<u8>| plain(format_args!("{time:#}")).put(out))
}

fn binary(bytes: &[u8]) -> impl Json {
    object(move |out| logged_fields!(out, "base64": plain(Base64Display::new(bytes, &STANDARD))))
}

fn text_or_binary(text: Option<impl Json>, bytes: &[u8]) -> impl Json {
    Written(move |out: &mut Vec<u8>| match text {
        Some(text) => text.put(out),
        None => binary(bytes).put(out),
    })
}

/// For bytes whose character set the log does not name.
fn text(bytes: &[u8]) -> impl Json {
    text_or_binary(str::from_utf8(bytes).ok(), bytes)
}

fn put_collation(collation: Collation, flavor: Flavor, out: &mut Vec<u8>) {
    logged_fields!(out, "collation_id": collation.id(), "collation": collation.name(flavor));
}

fn put_mysql_gtid(start: &GtidEvent<'_>, out: &mut Vec<u8>) {
    logged_fields!(out,
        "gtid": start.gtid().map(plain),
        "flags": start.flags(),
        "rbr_only": start.rbr_only(),
        "last_committed": start.last_committed(),
        "sequence_number": start.sequence_number(),
        "immediate_commit_time": start.immediate_commit_time().map(time),
        "original_commit_time": start.original_commit_time().map(time),
        "transaction_length": start.transaction_length(),
        "immediate_server_version": start.immediate_server_version(),
        "original_server_version": start.original_server_version(),
    );
}

fn put_mariadb_gtid(start: &GtidEvent<'_>, out: &mut Vec<u8>) {
    logged_fields!(out,
        "gtid": start.gtid().map(plain),
        "flags": start.flags(),
        "standalone": start.is_standalone(),
        "ddl": start.is_ddl(),
        "transactional": start.is_transactional(),
        "prepared_xa": start.is_prepared_xa(),
        "completed_xa": start.is_completed_xa(),
        "xa_id": start.xa_id().map(|xa_id| xa_id.to_string()),
        "commit_id": start.commit_id(),
        "thread_id": start.thread_id(),
    );
    put_alter_phase(start.alter_phase(), out);
}

fn put_alter_phase(phase: Option<AlterPhase>, out: &mut Vec<u8>) {
    match phase {
        Some(AlterPhase::Start) => logged_fields!(out, "alter_phase": "start"),
        Some(AlterPhase::Commit(start)) => logged_fields!(out, "alter_phase": "commit", "alter_start": start),
        Some(AlterPhase::Rollback(start)) => logged_fields!(out, "alter_phase": "rollback", "alter_start": start),
        _ => {}
    }
}

fn put_query(query: &Query<'_>, out: &mut Vec<u8>) {
    logged_fields!(out,
        "thread_id": query.thread_id(),
        "exec_time": query.exec_time(),
        "error_code": query.error_code(),
        "database": query.database(),
        "sql": text_or_binary(query.sql_text().ok(), query.sql()),
        "status_vars": object(|out| put_status_vars(&query.status_vars(), out)),
    );
}

fn put_status_vars(vars: &StatusVars<'_>, out: &mut Vec<u8>) {
    let mut replaced = vars.character_set_collations().map(|(from, to)| array([from.id(), to.id()])).peekable();
    let invoker = |(user, host)| object(move |out| logged_fields!(out, "user": text(user), "host": text(host)));
    logged_fields!(out,
        "flags2": vars.flags2(),
        "sql_mode": vars.sql_mode(),
        "catalog": vars.catalog().map(text),
        "auto_increment_increment": vars.auto_increment().map(|(increment, _)| increment),
        "auto_increment_offset": vars.auto_increment().map(|(_, offset)| offset),
        "character_set_client": vars.client_collation().map(Collation::id),
        "collation_connection": vars.connection_collation().map(Collation::id),
        "collation_server": vars.server_collation().map(Collation::id),
        "collation_database": vars.database_collation().map(Collation::id),
        "default_collation_for_utf8mb4": vars.default_collation_for_utf8mb4().map(Collation::id),
        "character_set_collations": replaced.peek().is_some().then(|| array(replaced)),
        "time_zone": vars.time_zone().map(text),
        "lc_time_names": vars.lc_time_names(),
        "table_map_for_update": vars.table_map_for_update(),
        "invoker": vars.invoker().map(invoker),
        "updated_databases": vars.updated_databases().map(|names| array(names.map(text))),
        "microseconds": vars.microseconds(),
        "explicit_defaults_for_timestamp": vars.explicit_defaults_for_timestamp(),
        "ddl_xid": vars.ddl_xid(),
        "sql_require_primary_key": vars.sql_require_primary_key(),
        "default_table_encryption": vars.default_table_encryption(),
        "gtid_flags3": vars.gtid_flags3(),
        "undecoded": (!vars.undecoded().is_empty()).then(|| binary(vars.undecoded())),
    );
    put_alter_phase(vars.alter_phase(), out);
}

fn put_user_value(value: UserValue<'_>, flavor: Flavor, out: &mut Vec<u8>) {
    match value {
        UserValue::Int(int) if int.is_unsigned() == Some(true) => {
            logged_fields!(out, "value_type": "unsigned", "value": int.as_unsigned());
        }
        UserValue::Int(int) => logged_fields!(out, "value_type": "integer", "value": int.as_signed()),
        UserValue::Double(number) => {
            logged_fields!(out, "value_type": "double", "value": number.is_finite().then_some(number));
        }
        UserValue::Decimal(number) => logged_fields!(out, "value_type": "decimal", "value": plain(number)),
        UserValue::Str(bytes, of) => {
            let decoded = of.charset().filter(|_| of != Collation::BINARY).and_then(|set| set.decode(bytes).ok());
            logged_fields!(out, "value_type": "string", "value": text_or_binary(decoded, bytes));
            put_collation(of, flavor, out);
        }
        _ => logged_fields!(out, "value_type": "null"),
    }
}

fn put_table(table: &Table, out: &mut Vec<u8>) {
    logged_fields!(out, "table_id": table.id(), "database": table.database(), "table": table.name());
}

fn put_column(column: &Column, flavor: Flavor, out: &mut Vec<u8>) {
    let labels = column.labels().map(|all| all.iter().map(|label| text_or_binary(label.as_str(), label.as_bytes())));
    logged_fields!(out,
        "name": column.name(),
        "type": plain(column.column_type()),
        "nullable": column.is_nullable(),
        "unsigned": column.is_unsigned(),
        "visible": column.is_visible(),
        "length": column.length(),
        "scale": column.scale(),
        "labels": labels.map(array),
        "geometry_type": column.geometry_type(),
    );
    column.collation().into_iter().for_each(|of| put_collation(of, flavor, out));
}
