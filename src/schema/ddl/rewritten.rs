//! Statements that the server logged in its own words.
//!
//! It does so for `DROP TEMPORARY TABLE`, for `CREATE ... SELECT` in row format, for a copy of a temporary table, and
//! when it generates a primary key. The event still names the client's character set and `sql_mode`. The layout
//! gives it away, and a status variable rules out a client's statement that is laid out alike.

use super::syntax::{CharsetClause, Statement, TableBody};
use crate::schema::Session;
use crate::sql::GENERATED;
use crate::sql::mode::{ANSI, MAXDB, NO_BACKSLASH_ESCAPES, NO_TABLE_OPTIONS, ORACLE};
use crate::value::Charset;

/// The session to read `sql` in, if the server wrote it.
pub(super) fn session_for(sql: &[u8], session: &Session) -> Option<Session> {
    let drops_temporary = sql.starts_with(b"DROP TEMPORARY ") && sql.ends_with(GENERATED);
    let ends_connection = session.is_log() && sql.starts_with(b"DROP /*!40005 TEMPORARY */ TABLE IF EXISTS ");
    if (ends_connection || drops_temporary && session.server.is_mariadb()) && str::from_utf8(sql).is_ok() {
        return Some(Session { client_charset: None, ..session.clone() });
    }
    let starts = [&b"CREATE TABLE "[..], b"CREATE OR REPLACE TABLE ", b"CREATE TEMPORARY TABLE "];
    if !session.is_log() || !starts.iter().any(|start| sql.starts_with(start)) {
        return None;
    }
    let text = String::from_utf8_lossy(sql);
    let (first_line, rest) = text.split_once('\n')?;
    let is_laid_out = first_line.ends_with(" (") && rest.contains("\n)") && rest.lines().next().is_some_and(is_column);
    let has_other_cause = session.thread_specific == Some(true) || rest.contains("my_row_id");
    if !is_laid_out || session.is_verbatim && !has_other_cause {
        return None;
    }
    // Only a string in an expression keeps a client's bytes. MySQL 5.7 puts no introducer before it.
    let introducer = format!("_{}'", session.client_charset.unwrap_or(Charset::UTF8MB4));
    let is_utf8 = text.lines().all(|line| match line.split_once(char::REPLACEMENT_CHARACTER) {
        Some((before, _)) => line.contains(&introducer) || before.contains(" GENERATED ALWAYS AS ("),
        None => true,
    });
    is_utf8.then(|| Session {
        is_rewritten: true,
        client_charset: None,
        sql_mode: session.sql_mode & !(MAXDB | NO_BACKSLASH_ESCAPES | ORACLE),
        ..session.clone()
    })
}

/// The server indents by two spaces, writes a type in lower case, and puts no key on a column's line.
fn is_column(line: &str) -> bool {
    let Some(line) = line.strip_prefix("  ").filter(|line| !line.starts_with(char::is_whitespace)) else {
        return false;
    };
    let Some((_, after_name)) = line.split_once(' ').filter(|_| !line.starts_with(['`', '"'])) else { return true };
    after_name.starts_with(|letter: char| letter.is_ascii_lowercase())
        && !after_name.to_ascii_uppercase().trim_end_matches(',').ends_with(" PRIMARY KEY")
}

/// Some modes hide the table's options, and a copy of a temporary table shows only its engine. The columns that have
/// the table's character set name none either, so to take the database's would be a guess.
pub(super) fn doubt_charset(statement: &mut Statement, session: &Session) {
    if let Statement::CreateTable { body: Ok(TableBody::Clauses(clauses)), mode, .. } = statement
        && clauses.charset == CharsetClause::Absent
        && (session.sql_mode & (ANSI | NO_TABLE_OPTIONS) != 0
            || session.thread_specific == Some(true) && !mode.temporary && clauses.engine.is_some())
    {
        clauses.charset = CharsetClause::Unknown;
    }
}
