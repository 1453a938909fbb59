//! What the server says about its log and its tables.

use std::time::Duration;

use anyhow::{Context, Result};
use binlogue::{Checkpoint, GtidSet, Position, Schema};
use mysql::prelude::{FromValue, Queryable};
use mysql::{Conn, MySqlError, Opts, OptsBuilder, Row};

use crate::checkpoints::Saved;
use crate::{Pipeline, warn};

const TIMEOUT: Option<Duration> = Some(Duration::from_secs(30));
const LARGEST_EVENT: usize = 1 << 30;

pub fn connect(pipeline: &Pipeline) -> Result<Conn> {
    let options = OptsBuilder::from_opts(Opts::from_url(&pipeline.mysql).context("--mysql")?)
        .ssl_opts(pipeline.tls.options()?)
        .prefer_socket(false)
        .max_allowed_packet(Some(LARGEST_EVENT))
        .tcp_connect_timeout(TIMEOUT)
        .read_timeout(TIMEOUT)
        .write_timeout(TIMEOUT);
    Conn::new(options).context("connecting to MySQL")
}

pub fn is_mariadb(connection: &mut Conn) -> Result<bool> {
    field(connection, "SELECT VERSION() LIKE '%MariaDB%'", 0)
}

/// The server's clock, rounded up, in microseconds since 1970.
pub fn now(connection: &mut Conn) -> Result<i64> {
    field(connection, "SELECT (UNIX_TIMESTAMP() + 1) * 1000000", 0)
}

/// The names of the binlogs, oldest first.
pub fn logs(connection: &mut Conn) -> Result<Vec<String>> {
    connection.query::<Row, _>("SHOW BINARY LOGS")?.iter().map(|row| column(row, 0)).collect()
}

/// The end of the log, and the definitions that hold there.
pub fn snapshot(connection: &mut Conn) -> Result<Saved> {
    // Definitions that are the same before and after a position held at it, so no table has to be locked.
    let mut before = schema(connection)?;
    loop {
        let (position, gtids) = end_of_log(connection)?;
        let after = schema(connection)?;
        if after == before {
            return Ok(Saved { time: now(connection)?, checkpoint: Checkpoint::new(position, gtids, after) });
        }
        before = after;
    }
}

fn end_of_log(connection: &mut Conn) -> Result<(Position, GtidSet)> {
    let is_mariadb = is_mariadb(connection)?;
    let has_new_words = !is_mariadb && connection.server_version() >= (8, 2, 0);
    let sql = if has_new_words { "SHOW BINARY LOG STATUS" } else { "SHOW MASTER STATUS" };
    let status: Row = connection.query_first(sql)?.context("the server writes no binlog")?;
    let position = Position::new(column::<String>(&status, 0)?, column(&status, 1)?);
    let gtids: String = if is_mariadb {
        let row = connection.exec_first("SELECT BINLOG_GTID_POS(?, ?)", (position.file(), position.offset()))?;
        column(&row.context("BINLOG_GTID_POS gave no row")?, 0)?
    } else {
        column(&status, 4)?
    };
    Ok((position, gtids.parse()?))
}

/// The definitions as they are now.
pub fn schema(connection: &mut Conn) -> Result<Schema> {
    const DATABASES: &str = "SELECT schema_name FROM information_schema.schemata \
        WHERE schema_name NOT IN ('information_schema', 'performance_schema')";
    const TABLES: &str = "SELECT table_name FROM information_schema.tables \
        WHERE BINARY table_schema = ? AND table_type NOT LIKE '%VIEW'";

    // Some modes leave parts out of SHOW CREATE TABLE.
    connection.query_drop("SET NAMES utf8mb4, SESSION sql_mode = ''")?;
    let mut schema = Schema::new();
    schema.set_lower_case_names(field(connection, "SELECT @@lower_case_table_names > 0", 0)?);
    for database in connection.query::<String, _>(DATABASES)? {
        let mut objects = vec![format!("DATABASE {}", quote(&database))];
        for table in connection.exec::<String, _, _>(TABLES, (&database,))? {
            objects.push(format!("TABLE {}.{}", quote(&database), quote(&table)));
        }
        for object in objects {
            match field::<Vec<u8>>(connection, &format!("SHOW CREATE {object}"), 1) {
                Ok(sql) => schema.read_sql(sql.as_slice(), Some(&database))?.into_iter().for_each(warn),
                Err(error) if is_dropped(&error) => warn(error),
                Err(error) => return Err(error),
            }
        }
    }
    Ok(schema)
}

/// Whether a database or table has gone since it was listed.
fn is_dropped(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(mysql::Error::MySqlError(MySqlError { code: 1049 | 1146, .. })))
}

fn quote(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

fn field<T: FromValue>(connection: &mut Conn, sql: &str, index: usize) -> Result<T> {
    column(&connection.query_first(sql)?.with_context(|| format!("{sql} gave no row"))?, index)
}

fn column<T: FromValue>(row: &Row, index: usize) -> Result<T> {
    Ok(row.get_opt(index).context("the server's answer has too few columns")??)
}
