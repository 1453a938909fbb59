//! A logged statement, under the settings that it ran with.

use super::literal::quoted_name;
use super::row::{put, put_label};
use crate::change::hides_rows;
use crate::codes::Flavor;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Event, Header, Query};
use crate::value::{Charset, Collation};

/// A mode that MySQL 8 refuses, and that a logged statement has no need of.
const NO_AUTO_CREATE_USER: u64 = 1 << 28;

pub(super) fn put_statement(event: &Event, query: &Query<'_>, out: &mut Vec<u8>) -> Result<()> {
    let refuse = |what| Error::new(ErrorKind::Unsupported, format!("{what}; replay it with `binlogue mysqlbinlog`"));
    if hides_rows(event, query) {
        return Err(refuse("this change was logged as a statement, so its rows are not in the log"));
    }
    if query.error_code() != 0 {
        return Err(refuse("this statement failed part way"));
    }
    let charset = query.status_vars().client_collation().map_or(Some(Charset::UTF8MB4), Collation::charset);
    let charset = charset.ok_or_else(|| refuse("the statement's character set is not known"))?;
    put(["/*!\\C utf8mb4 */;\nSET NAMES utf8mb4;"], out);
    // At the start of a line the client would take it for a command of its own, which ends at a newline in the name.
    if let Some(database) = query.database().filter(|_| event.header().flags() & Header::SUPPRESS_USE == 0) {
        put([" USE ", &quoted_name(&database), ";"], out);
    }
    if !matches!(charset, Charset::UTF8MB4 | Charset::UTF8MB3) {
        put(["\n/*!\\C ", charset.name(), " */;"], out);
    }
    put_settings(event, query, out);
    // MySQL logs the CREATE TABLE of a CREATE ... SELECT in a form that only a replica can run.
    let sql = query.sql().strip_suffix(b" START TRANSACTION").filter(|sql| sql.starts_with(b"CREATE TABLE "));
    let sql = sql.unwrap_or(query.sql());
    if sql.contains(&b';') {
        let longest_run = sql.split(|&byte| byte != b';').map(<[u8]>::len).max().unwrap_or(0);
        // The client truncates a long delimiter. More than 8 semicolons in a row can only be in quotes or a comment.
        let delimiter = ";".repeat(longest_run.min(8) + 1);
        put(["DELIMITER ", &delimiter, "\n"], out);
        out.extend_from_slice(sql);
        put(["\n", &delimiter, "\nDELIMITER ;"], out);
    } else {
        out.extend_from_slice(sql);
        // It may end in a comment.
        put([if sql.iter().any(|byte| b"#-".contains(byte)) { "\n;" } else { ";" }], out);
    }
    Ok(())
}

fn put_settings(event: &Event, query: &Query<'_>, out: &mut Vec<u8>) {
    let (vars, server) = (query.status_vars(), event.format().server);
    let since = |mariadb: [u16; 3]| server.is_mariadb() && server.version >= mariadb;
    let id = |collation: Option<Collation>| collation.map(|collation| u64::from(collation.id()));
    let bit = |bit: u32| vars.flags2().map(|flags| u64::from(flags >> bit & 1));
    let (increment, offset) = vars.auto_increment().unwrap_or((1, 1));
    let explicit_defaults = vars.explicit_defaults_for_timestamp().map(u64::from);
    let numbers = [
        ("sql_mode", vars.sql_mode().map(|mode| mode & !NO_AUTO_CREATE_USER)),
        ("foreign_key_checks", bit(26).map(|off| 1 - off)),
        ("auto_increment_increment", Some(increment.into())),
        ("auto_increment_offset", Some(offset.into())),
        ("character_set_client", id(vars.client_collation())),
        ("collation_connection", id(vars.connection_collation())),
        ("collation_server", id(vars.server_collation())),
        ("collation_database", id(vars.database_collation())),
        ("default_collation_for_utf8mb4", id(vars.default_collation_for_utf8mb4())),
        ("lc_time_names", Some(vars.lc_time_names().unwrap_or(0).into())),
        ("check_constraint_checks", bit(15).map(|off| 1 - off).filter(|_| since([10, 2, 1]))),
        ("sql_if_exists", bit(28).filter(|_| since([10, 5, 2]))),
        ("explicit_defaults_for_timestamp", explicit_defaults.filter(|_| !server.is_mariadb() || since([10, 10, 0]))),
    ];
    let (seconds, micros) = (event.header().time().seconds(), vars.microseconds().unwrap_or(0));
    put([&format!("\nSET timestamp = {seconds}.{micros:06}")], out);
    for (name, number) in numbers.into_iter().filter_map(|(name, number)| Some((name, number?))) {
        put([", ", name, " = ", &number.to_string()], out);
    }
    if let Some(zone) = vars.time_zone() {
        put([", time_zone = '"], out);
        put_label(zone, out);
        put(["'"], out);
    }
    let name = |collation: Collation| Some((collation.charset()?, collation.name(Flavor::MariaDb)?));
    let defaults = vars.character_set_collations().filter_map(|(_, collation)| name(collation));
    let defaults = Vec::from_iter(defaults.map(|(charset, collation)| format!("{charset}={collation}")));
    if since([11, 2, 1]) {
        put([", character_set_collations = '", &defaults.join(","), "'"], out);
    }
    put([";\n"], out);
}
