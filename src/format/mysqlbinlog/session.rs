//! The `SET` statements that give a session the settings of a logged statement. Only what changes is printed.

use std::io::Write;

use crate::error::Result;
use crate::event::{Event, GtidEvent, Query, StatusVars};
use crate::server::Server;
use crate::sql::mode::ANSI_QUOTES;
use crate::value::{Charset, Collation};

/// In a `Query` event's header: the statement uses temporary tables or `CONNECTION_ID()`.
const THREAD_SPECIFIC: u16 = 0x04;
/// In the flags of MariaDB's `Gtid`.
const ALLOW_PARALLEL: u8 = 0x08;
/// The modes of 5.7 that 8.0 dropped.
const OLD_MODES: u64 = 0x1003_ff00;
/// A variable, its bit in `flags2`, whether the bit means off, and the first MariaDB that has it, if MySQL has not.
const SWITCHES: [(&str, u32, bool, Option<[u16; 3]>); 8] = [
    ("foreign_key_checks", 1 << 26, true, None),
    ("sql_auto_is_null", 1 << 14, false, None),
    ("unique_checks", 1 << 27, true, None),
    // Always on, since the log has its own BEGIN and COMMIT.
    ("autocommit", 0, true, None),
    ("check_constraint_checks", 1 << 15, true, Some([10, 2, 1])),
    ("sql_if_exists", 1 << 28, false, Some([10, 5, 2])),
    ("explicit_defaults_for_timestamp", 1 << 24, false, Some([10, 10, 0])),
    ("system_versioning_insert_history", 1 << 30, false, Some([10, 11, 0])),
];

/// What the script has set so far. `None` is not known.
#[derive(Clone, Debug, Default)]
pub(super) struct Session {
    thread_id: Option<u32>,
    flags2: Option<u32>,
    sql_mode: Option<u64>,
    auto_increment: Option<(u16, u16)>,
    collations: Option<[Collation; 3]>,
    time_zone: Vec<u8>,
    lc_time_names: Option<u16>,
    database_collation: Option<Option<Collation>>,
    utf8mb4_collation: Option<Collation>,
    default_collations: Vec<(Collation, Collation)>,
    skips_parallel: Option<bool>,
    domain_id: Option<u32>,
    server_id: Option<u32>,
}

/// Stores `value`, and says whether it is new.
fn update<T: PartialEq + Copy>(slot: &mut Option<T>, value: T) -> bool {
    slot.replace(value) != Some(value)
}

impl Session {
    /// Names are logged in UTF-8, whatever the character set of the statements around them.
    pub(super) fn before_name(&mut self, name: &[u8], out: &mut Vec<u8>) {
        if !name.is_ascii() {
            self.collations = None;
            out.extend_from_slice(b"/*!\\C utf8mb4 *//*!*/;\n");
        }
    }

    /// `use` resets `collation_database`.
    pub(super) fn after_use(&mut self) {
        self.database_collation.take_if(|collation| collation.is_some());
    }

    pub(super) fn has_ansi_quotes(&self) -> bool {
        self.sql_mode.is_none_or(|mode| mode & ANSI_QUOTES != 0)
    }

    pub(super) fn put(
        &mut self,
        event: &Event,
        query: &Query<'_>,
        vars: &StatusVars<'_>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let server = event.format().server;
        let needs_thread = self.thread_id.is_none() || event.header().flags() & THREAD_SPECIFIC != 0;
        if needs_thread && update(&mut self.thread_id, query.thread_id()) {
            writeln!(out, "SET @@session.pseudo_thread_id={}/*!*/;", query.thread_id())?;
        }
        if let Some(flags) = vars.flags2().filter(|&flags| self.flags2 != Some(flags)) {
            self.put_switches(flags, server, out)?;
        }
        if let Some(mode) = vars.sql_mode().filter(|&mode| update(&mut self.sql_mode, mode)) {
            let mask = if !server.is_mariadb() && mode & OLD_MODES != 0 { "/*!80005 &~0x1003ff00*/" } else { "" };
            writeln!(out, "SET @@session.sql_mode={mode}{mask}/*!*/;")?;
        }
        let (increment, offset) = vars.auto_increment().unwrap_or((1, 1));
        if update(&mut self.auto_increment, (increment, offset)) {
            write!(out, "SET @@session.auto_increment_increment={increment}, ")?;
            writeln!(out, "@@session.auto_increment_offset={offset}/*!*/;")?;
        }
        self.put_character_sets(vars, server, out)?;
        if let Some(zone) = vars.time_zone().filter(|&zone| !zone.is_empty() && zone != self.time_zone) {
            self.time_zone = zone.to_vec();
            out.extend_from_slice(b"SET @@session.time_zone=");
            put_literal(zone, out)?;
            out.extend_from_slice(b"/*!*/;\n");
        }
        let locale = vars.lc_time_names().unwrap_or(0);
        if update(&mut self.lc_time_names, locale) {
            writeln!(out, "SET @@session.lc_time_names={locale}/*!*/;")?;
        }
        if update(&mut self.database_collation, vars.database_collation()) {
            let id = vars.database_collation().map_or("DEFAULT".to_owned(), |collation| collation.id().to_string());
            writeln!(out, "SET @@session.collation_database={id}/*!*/;")?;
        }
        if server.is_mariadb() { self.put_default_collations(vars, server, out) } else { self.put_mysql(vars, out) }
    }

    fn put_switches(&mut self, flags: u32, server: Server, out: &mut Vec<u8>) -> Result<()> {
        let before = self.flags2.replace(flags);
        let mut settings = Vec::new();
        for (name, bit, is_inverted, since) in SWITCHES {
            let exists = since.is_none_or(|since| server.is_mariadb() && server.version.map(u16::from) >= since);
            if exists && before.is_none_or(|before| (before ^ flags) & bit != 0) {
                settings.push(format!("@@session.{name}={}", u8::from((flags & bit != 0) != is_inverted)));
            }
        }
        if !settings.is_empty() {
            writeln!(out, "SET {}/*!*/;", settings.join(", "))?;
        }
        Ok(())
    }

    fn put_character_sets(&mut self, vars: &StatusVars<'_>, server: Server, out: &mut Vec<u8>) -> Result<()> {
        let (Some(client), Some(connection), Some(own)) =
            (vars.client_collation(), vars.connection_collation(), vars.server_collation())
        else {
            return Ok(());
        };
        if !update(&mut self.collations, [client, connection, own]) {
            return Ok(());
        }
        // The client has to know too, or it takes the second byte of a GBK character for a backslash.
        let name = client.charset().map(Charset::name);
        if let Some(name) = name {
            writeln!(out, "/*!\\C {name} *//*!*/;")?;
        }
        let client = name.filter(|_| server.is_mariadb()).map_or(client.id().to_string(), Into::into);
        write!(out, "SET @@session.character_set_client={client},@@session.collation_connection={},", connection.id())?;
        Ok(writeln!(out, "@@session.collation_server={}/*!*/;", own.id())?)
    }

    fn put_mysql(&mut self, vars: &StatusVars<'_>, out: &mut Vec<u8>) -> Result<()> {
        if let Some(on) = vars.explicit_defaults_for_timestamp() {
            writeln!(out, "SET @@session.explicit_defaults_for_timestamp={}/*!*/;", u8::from(on))?;
        }
        if let Some(new) = vars.default_collation_for_utf8mb4().filter(|&new| update(&mut self.utf8mb4_collation, new))
        {
            writeln!(out, "/*!80011 SET @@session.default_collation_for_utf8mb4={}*//*!*/;", new.id())?;
        }
        if let Some(on) = vars.sql_require_primary_key() {
            writeln!(out, "/*!80013 SET @@session.sql_require_primary_key={}*//*!*/;", u8::from(on))?;
        }
        if let Some(on) = vars.default_table_encryption() {
            writeln!(out, "/*!80016 SET @@session.default_table_encryption={}*//*!*/;", u8::from(on))?;
        }
        Ok(())
    }

    /// MariaDB logs `character_set_collations` only with the statements that use it.
    fn put_default_collations(&mut self, vars: &StatusVars<'_>, server: Server, out: &mut Vec<u8>) -> Result<()> {
        let pairs: Vec<_> = vars.character_set_collations().collect();
        if pairs.is_empty() || pairs == self.default_collations {
            return Ok(());
        }
        let name = |(old, new): &(Collation, Collation)| {
            Some(format!("{}={}", old.charset()?.name(), new.name(server.flavor)?))
        };
        let names = pairs.iter().map(name).collect::<Option<Vec<_>>>().ok_or_else(super::unknown_collation)?;
        self.default_collations = pairs;
        Ok(writeln!(out, "SET @@session.character_set_collations='{}'/*!*/;", names.join(","))?)
    }

    pub(super) fn put_mariadb_gtid(&mut self, start: &GtidEvent<'_>, out: &mut Vec<u8>) -> Result<()> {
        let Some(gtid) = start.gtid() else { return Ok(()) };
        let skips = start.flags() & ALLOW_PARALLEL == 0;
        if update(&mut self.skips_parallel, skips) {
            writeln!(out, "/*M!100101 SET @@session.skip_parallel_replication={}*//*!*/;", u8::from(skips))?;
        }
        if let Some(id) = gtid.domain_id().filter(|&id| update(&mut self.domain_id, id)) {
            writeln!(out, "/*M!100001 SET @@session.gtid_domain_id={id}*//*!*/;")?;
        }
        if let Some(id) = gtid.server_id().filter(|&id| update(&mut self.server_id, id)) {
            writeln!(out, "/*M!100001 SET @@session.server_id={id}*//*!*/;")?;
        }
        Ok(writeln!(out, "/*M!100001 SET @@session.gtid_seq_no={}*//*!*/;", gtid.number())?)
    }
}

/// A string that reads the same in every `sql_mode`.
fn put_literal(text: &[u8], out: &mut Vec<u8>) -> Result<()> {
    if text.iter().all(|byte| byte.is_ascii_graphic() && !b"'\\".contains(byte)) {
        out.extend([b"'", text, b"'"].into_iter().flatten());
        return Ok(());
    }
    out.extend_from_slice(b"0x");
    Ok(text.iter().try_for_each(|byte| write!(out, "{byte:02X}"))?)
}
