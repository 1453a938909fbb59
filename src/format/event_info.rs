//! The `Info` column of `SHOW BINLOG EVENTS`.

use std::io::Write;

use crate::codes::{EventType, Flavor};
use crate::error::Result;
use crate::event::{AlterPhase, Body, Event, GtidEvent, Header, Intvar, Query, UserValue};
use crate::server::Server;
use crate::value::{Charset, Collation, Value};

const LOST_EVENTS: u16 = 1;
pub(super) const ROWS_FLAGS: [(u16, &str); 5] = [
    (0x01, "STMT_END_F"),
    (0x02, "NO_FOREIGN_KEY_CHECKS_F"),
    (0x04, "RELAXED_UNIQUE_CHECKS_F"),
    (0x10, "USE_SQL_FOREIGN_KEY_F"),
    (0x08, "COMPLETE_ROWS_F"),
];
const MARIADB_SWITCHES: [(u32, &str); 6] = [
    (1 << 26, "foreign_key_checks=0"),
    (1 << 14, "sql_auto_is_null=1"),
    (1 << 27, "unique_checks=0"),
    (1 << 15, "check_constraint_checks=0"),
    (1 << 28, "@@sql_if_exists=1"),
    (1 << 30, "@@system_versioning_insert_history=1"),
];

/// Appends the `Info` column of `SHOW BINLOG EVENTS`, as the server that wrote the log prints it.
///
/// It is bytes, because SQL stays in its client's character set. In a `Query`, MariaDB prints `?` for each byte that
/// is not `utf8mb3`, so use [`Query::sql_text`] for the true text. Unlike MySQL's, this text does not stop at a NUL.
/// An event of an unknown type has none.
///
/// # Errors
///
/// If the event does not follow its layout. Nothing has then been appended.
pub fn write_event_info(event: &Event, out: &mut Vec<u8>) -> Result<()> {
    let server = event.format().server;
    match event.body()? {
        Body::FormatDescription(format) => write!(out, "Server ver: {}, Binlog ver: 4", format.server_version())?,
        Body::PreviousGtids(previous) => write!(out, "{}", previous.to_set().map_err(|error| event.pinpoint(error))?)?,
        Body::GtidList(list) => {
            let mut gtids: Vec<_> = list.gtids().collect();
            gtids.sort();
            write!(out, "[{}]", gtids.iter().map(ToString::to_string).collect::<Vec<_>>().join(","))?;
        }
        Body::Gtid(start) if event.event_type() == EventType::MARIADB_GTID => mariadb_gtid(&start, out)?,
        Body::Gtid(start) => match start.gtid() {
            Some(gtid) => put!(out, "SET @@SESSION.GTID_NEXT= '", gtid, "'"),
            None => put!(out, "SET @@SESSION.GTID_NEXT= 'ANONYMOUS'"),
        },
        Body::Query(query) => {
            let vars = query.status_vars();
            if event.header().flags() & Header::SUPPRESS_USE == 0 {
                use_database(&query, out);
            }
            if server.is_mariadb() && server.version >= [10, 11, 0] {
                mariadb_switches(vars.flags2().unwrap_or(0), out)?;
            }
            let start = out.len();
            out.extend_from_slice(query.sql());
            if server.is_mariadb() {
                mask_all_but_utf8mb3(out.get_mut(start..).unwrap_or_default());
            } else if let Some(xid) = vars.ddl_xid() {
                write!(out, " /* xid={xid} */")?;
            }
        }
        Body::RowsQuery(query) => {
            if event.event_type() == EventType::ROWS_QUERY {
                out.extend_from_slice(b"# ");
            }
            out.extend_from_slice(query.sql());
        }
        Body::TableMap(table) => put!(out, "table_id: ", table.id(), " (", table.database(), ".", table.name(), ")"),
        Body::Rows(rows) => {
            put!(out, "table_id: ", rows.table().id());
            rows_flags(rows.flags(), server, out);
        }
        Body::TransactionPayload(payload) if payload.is_compressed() => {
            write!(out, "compression='ZSTD', decompressed_size={} bytes", payload.uncompressed_size())?;
        }
        Body::TransactionPayload(_) => write!(out, "compression='NONE'")?,
        Body::Xid(xid) => put!(out, "COMMIT /* xid=", xid.id(), " */"),
        Body::XaPrepare(xa) if xa.one_phase() => write!(out, "XA COMMIT {} ONE PHASE", xa.xa_id())?,
        Body::XaPrepare(xa) => write!(out, "XA PREPARE {}", xa.xa_id())?,
        Body::Rotate(rotate) => write!(out, "{};pos={}", rotate.file(), rotate.offset())?,
        Body::BinlogCheckpoint(checkpoint) => write!(out, "{}", checkpoint.file())?,
        Body::Intvar(Intvar::InsertId(value)) => write!(out, "INSERT_ID={value}")?,
        Body::Intvar(Intvar::LastInsertId(value)) => write!(out, "LAST_INSERT_ID={value}")?,
        Body::Rand(rand) => {
            let [first, second] = rand.seeds();
            write!(out, "rand_seed1={first},rand_seed2={second}")?;
        }
        Body::UserVar(variable) => {
            out.push(b'@');
            identifier(variable.name(), out);
            out.push(b'=');
            user_value(variable.value(), server, out)?;
        }
        Body::BeginLoadQuery(block) | Body::AppendBlock(block) => {
            write!(out, ";file_id={};block_len={}", block.file_id(), block.data().len())?;
        }
        Body::DeleteFile(delete) => write!(out, ";file_id={}", delete.file_id())?,
        Body::ExecuteLoadQuery(load) => {
            use_database(&load.query(), out);
            out.extend_from_slice(load.query().sql());
            write!(out, " ;file_id={}", load.file_id())?;
        }
        Body::Incident(incident) if incident.code() == LOST_EVENTS => write!(out, "#1 (LOST_EVENTS)")?,
        Body::Incident(incident) => write!(out, "#{}", incident.code())?,
        Body::Stop | Body::Heartbeat(_) | Body::Unknown(_) => {}
    }
    Ok(())
}

pub(super) fn identifier(name: &[u8], out: &mut Vec<u8>) {
    out.push(b'`');
    out.extend(name.iter().flat_map(|&byte| std::iter::repeat_n(byte, if byte == b'`' { 2 } else { 1 })));
    out.push(b'`');
}

fn use_database(query: &Query<'_>, out: &mut Vec<u8>) {
    if let Some(database) = query.database() {
        out.extend_from_slice(b"use ");
        identifier(database.as_bytes(), out);
        out.extend_from_slice(b"; ");
    }
}

fn mariadb_switches(flags2: u32, out: &mut Vec<u8>) -> Result<()> {
    let set: Vec<_> = MARIADB_SWITCHES.iter().filter(|(bit, _)| flags2 & bit != 0).map(|(_, text)| *text).collect();
    if !set.is_empty() {
        write!(out, "set {}; ", set.join(", "))?;
    }
    Ok(())
}

fn mariadb_gtid(start: &GtidEvent<'_>, out: &mut Vec<u8>) -> Result<()> {
    match start.xa_id() {
        _ if start.is_standalone() => {}
        Some(xa_id) if start.is_prepared_xa() => write!(out, "XA START {xa_id} ")?,
        _ => put!(out, "BEGIN "),
    }
    if let Some(gtid) = start.gtid() {
        put!(out, "GTID ", gtid);
    }
    if let Some(commit_id) = start.commit_id() {
        put!(out, " cid=", commit_id);
    }
    match start.alter_phase() {
        Some(AlterPhase::Start) => write!(out, " START ALTER")?,
        Some(AlterPhase::Commit(id)) => write!(out, " COMMIT ALTER id={id}")?,
        Some(AlterPhase::Rollback(id)) => write!(out, " ROLLBACK ALTER id={id}")?,
        None => {}
    }
    Ok(())
}

fn rows_flags(flags: u16, server: Server, out: &mut Vec<u8>) {
    // MySQL 8.0 and MariaDB name only the first.
    let named = if !server.is_mariadb() && server.version >= [8, 1, 0] { ROWS_FLAGS.len() } else { 1 };
    for (index, (_, name)) in ROWS_FLAGS.iter().take(named).filter(|(bit, _)| flags & bit != 0).enumerate() {
        put!(out, if index == 0 { " flags: " } else { " " }, *name);
    }
}

fn user_value(value: UserValue<'_>, server: Server, out: &mut Vec<u8>) -> Result<()> {
    match value {
        UserValue::Null => write!(out, "NULL")?,
        UserValue::Int(number) => write!(out, "{number}")?,
        UserValue::Double(0.0) if server.is_mariadb() => write!(out, "0")?, // Even if negative.
        UserValue::Double(number) => write!(out, "{}", Value::Double(number))?,
        UserValue::Decimal(number) => write!(out, "{number}")?,
        UserValue::Str(bytes, collation) => {
            let Some((charset, collation)) = collation_names(collation, server) else {
                return Ok(write!(out, "???")?);
            };
            let (open, close) = match server.flavor {
                _ if bytes.is_empty() => ("\"", "\""),
                Flavor::MariaDb => ("X'", "'"),
                Flavor::MySql => ("0x", ""),
            };
            write!(out, "_{charset} {open}")?;
            bytes.iter().try_for_each(|byte| write!(out, "{byte:02X}"))?;
            write!(out, "{close} COLLATE {collation}")?;
        }
    }
    Ok(())
}

/// The names of a collation's character set and of itself. Older servers call `utf8mb3` `utf8`.
fn collation_names(collation: Collation, server: Server) -> Option<(&'static str, String)> {
    let (charset, name) = (collation.charset()?, collation.name(server.flavor)?);
    let renamed_in = if server.is_mariadb() { [10, 6, 1] } else { [8, 0, 30] };
    if charset == Charset::UTF8MB3 && server.version < renamed_in {
        return Some(("utf8", name.replacen("utf8mb3", "utf8", 1)));
    }
    Some((charset.name(), name))
}

fn mask_all_but_utf8mb3(mut text: &mut [u8]) {
    loop {
        // Unlike Rust, the server takes surrogates for characters.
        let len = match text {
            [] => return,
            [0..=0x7f, ..] => 1,
            [0xc2..=0xdf, 0x80..=0xbf, ..] => 2,
            [0xe0, 0xa0..=0xbf, 0x80..=0xbf, ..] | [0xe1..=0xef, 0x80..=0xbf, 0x80..=0xbf, ..] => 3,
            [other, ..] => {
                *other = b'?';
                1
            }
        };
        text = text.get_mut(len..).unwrap_or_default();
    }
}
