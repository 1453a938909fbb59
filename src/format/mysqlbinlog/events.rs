//! An event's header line, and the SQL and comments that follow it.

use std::collections::BTreeMap;
use std::io::Write;

use super::clock::Clock;
use super::float::put_exact;
use super::session::Session;
use super::{comment, unknown_collation};
use crate::change::Control;
use crate::codes::{EventType, Flavor};
use crate::digits::{Sink, eight_hex_digits};
use crate::error::Result;
use crate::event::{Body, Event, GtidEvent, Header, Operation, Query, Rows, UserValue, UserVar};
use crate::format::event_info::{ROWS_FLAGS, identifier};
use crate::format::{TimeZone, write_event_info};
use crate::sql::tokens;
use crate::value::Timestamp;

/// In a `Table_map`'s flags.
const GENERATED_INVISIBLE_KEY: u16 = 0x04;
/// The one flag of a rows event that the server has a name for and the tool has not.
const UNNAMED_ROWS_FLAG: u16 = 0x10;
const MARIADB_GTID_FLAGS: [(u8, &str); 3] = [(0x20, " ddl"), (0x04, " trans"), (0x10, " waited")];

/// New names of databases, by their logged names.
#[derive(Clone, Debug, Default)]
pub(super) struct Renames(pub(super) BTreeMap<String, String>);

impl Renames {
    pub(super) fn apply<'a>(&'a self, logged: &'a str) -> &'a str {
        self.0.get(logged).map_or(logged, String::as_str)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct EventPrinter {
    pub(super) clock: Clock,
    /// That of the last `use`.
    database: String,
    /// `None` if the text is not a script, and has no session settings.
    session: Option<Session>,
    renames: Renames,
    skips_gtids: bool,
}

pub(super) fn put_offset(event: &Event, out: &mut Vec<u8>) {
    put!(out, "# at ", if event.is_in_payload() { event.end_offset() } else { event.offset() }, "\n");
}

impl EventPrinter {
    pub(super) fn for_script(zone: TimeZone, renames: Renames, skips_gtids: bool) -> Self {
        Self { clock: Clock::new(zone), session: Some(Session::default()), renames, skips_gtids, ..Self::default() }
    }

    pub(super) fn put(&mut self, event: &Event, out: &mut Vec<u8>) -> Result<()> {
        // A rows event with no table is an old server's empty one.
        if event.event_type().is_rows() && event.table().is_none() {
            return Ok(());
        }
        let body = event.body()?;
        if !matches!(body, Body::Query(_) | Body::ExecuteLoadQuery(_)) {
            self.put_header(event, out);
        }
        match body {
            Body::FormatDescription(_) => self.put_format(event, out)?,
            Body::PreviousGtids(previous) => {
                let set = previous.to_set()?;
                let text = if set.is_empty() { "[empty]".to_owned() } else { set.to_string().replace('\n', "\n# ") };
                writeln!(out, "\tPrevious-GTIDs\n# {text}")?;
            }
            Body::Gtid(start) if event.event_type() == EventType::MARIADB_GTID => self.put_mariadb_gtid(&start, out)?,
            Body::Gtid(start) => self.put_gtid(event, &start, out)?,
            Body::Query(query) => self.put_query(event, &query, query.sql(), out)?,
            Body::ExecuteLoadQuery(load) => {
                self.put_query(event, &load.query(), load.query().sql(), out)?;
                writeln!(out, "# file_id: {} ", load.file_id())?;
            }
            Body::RowsQuery(query) => {
                let lines = query.sql().split(|&byte| byte == b'\n');
                if event.event_type() == EventType::ROWS_QUERY {
                    put!(out, "\tRows_query\n");
                    comment::put_lines("# ", lines.filter(|line| !line.is_empty()), out);
                } else {
                    put!(out, "\tAnnotate_rows:\n");
                    comment::put_lines("#Q> ", lines, out);
                }
            }
            Body::TableMap(table) => {
                put!(out, "\tTable_map: ");
                comment::put_table(self.renames.apply(table.database()), table.name(), out);
                put!(out, " mapped to number ", table.id(), "\n");
                let server = event.format().server;
                // The tool takes the version from the GTID event.
                if !server.is_mariadb() && server.version >= [8, 0, 30] && !self.skips_gtids {
                    let has_key = table.flags() & GENERATED_INVISIBLE_KEY != 0;
                    put!(out, "# has_generated_invisible_primary_key=", u8::from(has_key), "\n");
                }
            }
            Body::Rows(rows) => put_rows_header(&rows, out)?,
            Body::TransactionPayload(payload) => {
                write!(out, "\tTransaction_Payload\t\tpayload_size={}\tcompression_type=", payload.data().len())?;
                match payload.is_compressed() {
                    true => writeln!(out, "ZSTD\tuncompressed_size={}", payload.uncompressed_size())?,
                    false => writeln!(out, "NONE")?,
                }
                writeln!(out, "# Start of compressed events.")?;
            }
            Body::Xid(xid) => put!(out, "\tXid = ", xid.id(), "\nCOMMIT/*!*/;\n"),
            Body::XaPrepare(xa) => put_info(&format!("\tXA PREPARE {}\n", xa.xa_id()), event, "\n/*!*/;\n", out)?,
            Body::Rotate(rotate) => {
                put!(out, "\tRotate to ");
                comment::put_text(rotate.file().as_bytes(), out);
                put!(out, "  pos: ", rotate.offset(), "\n");
            }
            Body::GtidList(_) => put_info("\tGtid list ", event, "\n", out)?,
            Body::BinlogCheckpoint(checkpoint) => {
                comment::put_lines("\tBinlog checkpoint ", [checkpoint.file().as_bytes()].into_iter(), out);
            }
            Body::Intvar(_) => {
                put_info("\tIntvar\nSET ", event, "/*!*/;\n", out)?;
            }
            Body::Rand(rand) => {
                let [first, second] = rand.seeds();
                writeln!(out, "\tRand\nSET @@RAND_SEED1={first}, @@RAND_SEED2={second}/*!*/;")?;
            }
            Body::UserVar(variable) => self.put_user_variable(event, &variable, out)?,
            Body::BeginLoadQuery(block) | Body::AppendBlock(block) => {
                let (name, id, len) = (event.event_type(), block.file_id(), block.data().len());
                writeln!(out, "\n#{name}: file_id: {id}  block_len: {len}")?;
            }
            Body::DeleteFile(delete) => writeln!(out, "\n#Delete_file: file_id={}", delete.file_id())?,
            Body::Incident(_) => writeln!(out, "\n# Incident: LOST_EVENTS")?,
            Body::Unknown(_) if event.header().is_ignorable() => {
                writeln!(out, "\tIgnorable\n# Unrecognized ignorable event")?;
            }
            Body::Stop | Body::Heartbeat(_) | Body::Unknown(_) => writeln!(out, "\t{}", event.event_type())?,
        }
        Ok(())
    }

    fn put_header(&mut self, event: &Event, out: &mut Vec<u8>) {
        let header = event.header();
        out.push(b'#');
        self.clock.put_short(header.time(), out);
        let end = if event.is_in_payload() { event.end_offset() } else { header.log_pos().into() };
        put!(out, " server id ", header.server_id(), "  end_log_pos ", end, " ");
        if let Some(checksum) = checksum(event) {
            put!(out, "CRC32 0x", eight_hex_digits(checksum).as_slice(), " ");
        }
    }

    fn put_format(&mut self, event: &Event, out: &mut Vec<u8>) -> Result<()> {
        let format = event.format();
        put!(out, "\tStart: binlog v 4, server v ");
        comment::put_text(format.server_version().as_bytes(), out);
        put!(out, " created ");
        self.clock.put_short(event.header().time(), out);
        writeln!(out, "{}", if format.startup_time().is_some() { " at startup" } else { "" })?;
        if format.is_in_use() {
            writeln!(out, "# Warning: this binlog is either in use or was not closed properly.")?;
        }
        if event.header().is_from_replica() {
            let note = "This Format_description_event appears in a relay log and was generated by the replica thread.";
            writeln!(out, "# {note}")?;
        } else if format.startup_time().is_some() {
            writeln!(out, "ROLLBACK/*!*/;")?;
        }
        Ok(())
    }

    fn put_gtid(&mut self, event: &Event, start: &GtidEvent<'_>, out: &mut Vec<u8>) -> Result<()> {
        let [original, immediate] = [start.original_commit_time(), start.immediate_commit_time()]
            .map(|time| time.unwrap_or(Timestamp::EPOCH_IN_MICROS));
        let micros = |time: Timestamp| time.as_micros().unsigned_abs();
        put!(out, if event.event_type() == EventType::ANONYMOUS_GTID { "\tAnonymous_GTID" } else { "\tGTID" });
        put!(out, "\tlast_committed=", start.last_committed().unwrap_or(0));
        put!(out, "\tsequence_number=", start.sequence_number().unwrap_or(0));
        put!(out, if start.rbr_only() { "\trbr_only=yes" } else { "\trbr_only=no" });
        put!(
            out,
            "\toriginal_committed_timestamp=",
            micros(original),
            "\timmediate_commit_timestamp=",
            micros(immediate)
        );
        put!(out, "\ttransaction_length=", start.transaction_length().unwrap_or(0), "\n");
        if self.session.is_some() && start.rbr_only() {
            put!(out, "/*!50718 SET TRANSACTION ISOLATION LEVEL READ COMMITTED*//*!*/;\n");
        }
        for (name, time) in [("# original", original), ("# immediate", immediate)] {
            put!(out, name, "_commit_timestamp=", micros(time), " (");
            self.clock.put_long(time, out);
            put!(out, ")\n");
        }
        if self.session.is_some() {
            let versions = [start.original_server_version(), start.immediate_server_version()];
            put!(out, "/*!80001 SET @@session.original_commit_timestamp=", micros(original), "*//*!*/;\n");
            for (name, version) in ["original", "immediate"].into_iter().zip(versions) {
                put!(out, "/*!80014 SET @@session.", name, "_server_version=", version.unwrap_or(0), "*//*!*/;\n");
            }
        }
        match start.gtid() {
            Some(gtid) => put!(out, "SET @@SESSION.GTID_NEXT= '", gtid, "'/*!*/;\n"),
            None => put!(out, "SET @@SESSION.GTID_NEXT= 'ANONYMOUS'/*!*/;\n"),
        }
        Ok(())
    }

    fn put_mariadb_gtid(&mut self, start: &GtidEvent<'_>, out: &mut Vec<u8>) -> Result<()> {
        put!(out, "\tGTID");
        if let Some(gtid) = start.gtid() {
            put!(out, " ", gtid);
        }
        if let Some(commit_id) = start.commit_id() {
            put!(out, " cid=", commit_id);
        }
        MARIADB_GTID_FLAGS.iter().filter(|(bit, _)| start.flags() & bit != 0).for_each(|(_, name)| put!(out, *name));
        out.push(b'\n');
        if let Some(session) = self.session.as_mut().filter(|_| !self.skips_gtids) {
            session.put_mariadb_gtid(start, out)?;
        }
        match start.xa_id() {
            _ if start.is_standalone() => {}
            Some(xa_id) if start.is_prepared_xa() => writeln!(out, "XA START {xa_id}\n/*!*/;")?,
            // With `sql_mode=ORACLE`, `BEGIN` starts a block.
            _ if self.session.is_some() => put!(out, "START TRANSACTION\n/*!*/;\n"),
            _ => put!(out, "BEGIN\n/*!*/;\n"),
        }
        Ok(())
    }

    /// Prints a statement's event, with `sql` for its text.
    pub(super) fn put_query(&mut self, event: &Event, query: &Query<'_>, sql: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let vars = query.status_vars();
        self.put_header(event, out);
        match event.event_type() {
            EventType::QUERY => put!(out, "\tQuery"),
            name => write!(out, "\t{name}")?,
        }
        put!(out, "\tthread_id=", query.thread_id(), "\texec_time=", query.exec_time());
        put!(out, "\terror_code=", query.error_code());
        if let Some(xid) = vars.ddl_xid() {
            put!(out, "\tXid = ", xid);
        }
        out.push(b'\n');
        if event.header().flags() & Header::SUPPRESS_USE == 0 || self.session.is_some() && alters_current_database(sql)
        {
            self.put_use(&query.database().unwrap_or_default(), out);
        } else if Control::of(query.sql()) == Control::Statement {
            // It may be the DROP of the database in use.
            self.database.clear();
        }
        put!(out, "SET TIMESTAMP=", event.header().time().seconds());
        if let Some(microseconds) = vars.microseconds().filter(|&microseconds| microseconds != 0) {
            out.push(b'.');
            out.put_padded(microseconds, 6);
        }
        put!(out, "/*!*/;\n");
        if let Some(session) = &mut self.session {
            session.put(event, query, &vars, out)?;
        }
        put!(out, sql, "\n/*!*/;\n");
        Ok(())
    }

    fn put_use(&mut self, logged: &str, out: &mut Vec<u8>) {
        let name = self.renames.apply(logged);
        if name == self.database {
            return;
        }
        name.clone_into(&mut self.database);
        if name.is_empty() {
            return;
        }
        if let Some(session) = &mut self.session {
            session.before_name(name.as_bytes(), out);
            session.after_use();
        }
        // The client has a `use` of its own, which ends with the line and knows no doubled quote.
        let is_odd = name.bytes().any(|byte| byte < b' ' || b"`\\;".contains(&byte));
        put!(out, if is_odd { "/*!32300 use " } else { "use " });
        identifier(name.as_bytes(), out);
        put!(out, if is_odd { " *//*!*/;\n" } else { "/*!*/;\n" });
    }

    /// A script has to give the variable its type too, which decides how a statement computes with it.
    fn put_user_variable(&mut self, event: &Event, variable: &UserVar<'_>, out: &mut Vec<u8>) -> Result<()> {
        put!(out, "\tUser_var\n");
        let (is_script, flavor) = (self.session.is_some(), event.format().flavor());
        if let Some(session) = &mut self.session {
            session.before_name(variable.name(), out);
        }
        put!(out, "SET @");
        identifier(variable.name(), out);
        put!(out, ":=");
        match variable.value() {
            UserValue::Null => put!(out, "NULL"),
            UserValue::Int(number) if is_script && number.is_unsigned() == Some(true) && number.as_signed() >= 0 => {
                write!(out, "CAST({number} AS UNSIGNED)")?;
            }
            UserValue::Int(number) => write!(out, "{number}")?,
            UserValue::Double(number) => {
                let start = out.len();
                put_exact(number, 14, out);
                let has_exponent = out.get(start..).is_some_and(|text| text.contains(&b'e'));
                put!(out, if is_script && !has_exponent { "e0" } else { "" });
            }
            UserValue::Decimal(number) => match number.to_string() {
                text if is_script && !text.contains('.') => write!(out, "CAST({text} AS DECIMAL(65))")?,
                text => put!(out, text.as_str()),
            },
            UserValue::Str(bytes, collation) => {
                let names = collation.charset().zip(collation.name(flavor));
                if let Some((charset, _)) = &names {
                    put!(out, "_", charset.name(), " ");
                } else if is_script {
                    return Err(unknown_collation());
                }
                let misreads_quotes = |session: &Session| flavor == Flavor::MariaDb || session.has_ansi_quotes();
                match bytes {
                    [] if self.session.as_ref().is_some_and(misreads_quotes) => put!(out, "X''"),
                    [] => put!(out, "\"\""),
                    _ => put!(out, "0x"),
                }
                bytes.iter().try_for_each(|byte| write!(out, "{byte:02X}"))?;
                if let Some((_, name)) = names {
                    write!(out, " COLLATE `{name}`")?;
                }
            }
        }
        put!(out, "/*!*/;\n");
        Ok(())
    }
}

/// An `ALTER DATABASE` with no name needs a `use`, though its event says otherwise.
fn alters_current_database(sql: &[u8]) -> bool {
    let after_kind = || tokens(sql).after("ALTER DATABASE|ALTER SCHEMA");
    let options = "DEFAULT|CHARACTER|CHAR|CHARSET|COLLATE|ENCRYPTION|READ|COMMENT";
    sql != b"BEGIN" && after_kind().is_some_and(|next| next.at(options))
}

/// An event in a compressed transaction has no CRC. The tool shows the one that it would have outside.
fn checksum(event: &Event) -> Option<u32> {
    const SIZE_AT: usize = 9;
    let bytes = event.as_bytes();
    if !event.format().has_checksums() {
        return None;
    }
    if !event.is_in_payload() {
        return bytes.last_chunk().copied().map(u32::from_le_bytes).filter(|_| event.origin().crc_len > 0);
    }
    let (header, data) = bytes.split_first_chunk::<{ Header::LEN }>()?;
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(header.get(..SIZE_AT)?);
    hasher.update(&event.header().size().wrapping_add(4).to_le_bytes());
    hasher.update(header.get(SIZE_AT + 4..)?);
    hasher.update(data);
    Some(hasher.finalize())
}

/// Appends `before`, the event's `Info` column in `SHOW BINLOG EVENTS`, and `after`.
fn put_info(before: &str, event: &Event, after: &str, out: &mut Vec<u8>) -> Result<()> {
    out.extend_from_slice(before.as_bytes());
    write_event_info(event, out)?;
    out.extend_from_slice(after.as_bytes());
    Ok(())
}

fn put_rows_header(rows: &Rows<'_>, out: &mut Vec<u8>) -> Result<()> {
    let name = match rows.operation() {
        Operation::Insert => "Write_rows",
        Operation::Delete => "Delete_rows",
        Operation::Update if rows.event().event_type() == EventType::PARTIAL_UPDATE_ROWS => "Update_rows_partial",
        Operation::Update => "Update_rows",
    };
    put!(out, "\t", name, ": table id ", rows.table().id());
    let mut unnamed = rows.flags();
    if unnamed != 0 {
        put!(out, " flags:");
    }
    for (bit, name) in ROWS_FLAGS.iter().filter(|(bit, _)| rows.flags() & bit & !UNNAMED_ROWS_FLAG != 0) {
        put!(out, " ", *name);
        unnamed &= !bit;
    }
    if unnamed != 0 {
        write!(out, " UNKNOWN_FLAG({unnamed:#x})")?;
    }
    out.push(b'\n');
    Ok(())
}
