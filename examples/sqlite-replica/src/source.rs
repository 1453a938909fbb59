//! The server: its stream, and copies of the tables that the target lacks.

use anyhow::{Context, Result};
use binlogue::{ChangeDecoder, Checkpoint, DataType, Position, Schema};
use mysql_async::prelude::Queryable;
use mysql_async::{BinlogStream, BinlogStreamRequest, Conn, Error, Opts, OptsBuilder, Row};

use crate::target::Target;

const REPLICA_ID: u32 = 4242;
const TABLES: &str = "SELECT table_schema, table_name FROM information_schema.tables WHERE table_type = 'BASE TABLE' \
                      AND table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')";

pub struct Source(Conn);

/// A lost connection, or a server that is shutting down or has killed it.
pub fn is_transient(error: &anyhow::Error) -> bool {
    match error.downcast_ref() {
        Some(Error::Server(error)) => matches!(error.code, 1053 | 1317 | 1927),
        other => matches!(other, Some(Error::Io(_) | Error::Driver(mysql_async::DriverError::ConnectionClosed))),
    }
}

impl Source {
    pub async fn connect(url: &str) -> Result<Self> {
        let setup = vec!["SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = ''"];
        Ok(Self(Conn::new(OptsBuilder::from_opts(Opts::from_url(url)?).prefer_socket(false).init(setup)).await?))
    }

    pub async fn stream(mut self, from: &Position) -> Result<BinlogStream> {
        self.0.query_drop("SET @master_heartbeat_period = 200000000, @mariadb_slave_capability = 4").await?;
        let request =
            BinlogStreamRequest::new(REPLICA_ID).with_filename(from.file().as_bytes()).with_pos(from.offset());
        Ok(self.0.get_binlog_stream(request).await?)
    }

    /// The first start: every table, and the checkpoint at which the copies hold.
    pub async fn snapshot(&mut self, target: &Target) -> Result<Checkpoint> {
        let (position, mut schema) = (self.lock().await?, Schema::new());
        let variables = "SHOW GLOBAL VARIABLES WHERE variable_name IN ('gtid_executed', 'gtid_binlog_pos')";
        let (_, gtids): (String, String) = self.0.query_first(variables).await?.unwrap_or_default();
        self.copy_missing(target, &mut schema).await?;
        let checkpoint = Checkpoint::new(position, gtids.parse()?, schema);
        target.commit(Some(checkpoint.clone()))?;
        Ok(checkpoint)
    }

    /// Copies the missing tables, if the stream has `reached` the end of the log, so that the copies fit its place.
    pub async fn catch_up(&mut self, target: &Target, changes: &mut ChangeDecoder, reached: &Position) -> Result<()> {
        if !self.missing(target).await?.is_empty() && self.lock().await? == *reached {
            self.copy_missing(target, changes.schema_mut()).await?;
            target.commit(changes.checkpoint()?)?;
        }
        Ok(self.0.query_drop("UNLOCK TABLES").await?)
    }

    /// Stops all writes, and gives the end of the log.
    async fn lock(&mut self) -> Result<Position> {
        self.0.query_drop("FLUSH TABLES WITH READ LOCK").await?;
        // MariaDB's versions start at 10, or are given as 5.5.5.
        let has_new_words = ((8, 2, 0)..(10, 0, 0)).contains(&self.0.server_version());
        let sql = if has_new_words { "SHOW BINARY LOG STATUS" } else { "SHOW MASTER STATUS" };
        let status: Row = self.0.query_first(sql).await?.context("the server writes no binlog")?;
        Ok(Position::new(status.get::<String, _>(0).context("no file")?, status.get(1).context("no offset")?))
    }

    async fn missing(&mut self, target: &Target) -> Result<Vec<(String, String)>> {
        let tables: Vec<(String, String)> = self.0.query(TABLES).await?;
        tables
            .into_iter()
            .filter_map(|it| target.has(&it.0, &it.1).map(|has| (!has).then_some(it)).transpose())
            .collect()
    }

    async fn copy_missing(&mut self, target: &Target, schema: &mut Schema) -> Result<()> {
        let quote = |name: &str| format!("`{}`", name.replace('`', "``"));
        target.begin()?;
        for (database, table) in self.missing(target).await? {
            eprintln!("copying {database}.{table}");
            let name = format!("{}.{}", quote(&database), quote(&table));
            for object in [format!("DATABASE {}", quote(&database)), format!("TABLE {name}")] {
                let shown: Option<(String, Vec<u8>)> = self.0.query_first(format!("SHOW CREATE {object}")).await?;
                let warnings = schema.read_sql(&*shown.context("no definition")?.1, Some(&database))?;
                warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
            }
            let definition = schema.table(&database, &table).context("the definition is not understood")?;
            let columns = definition.columns.iter();
            let columns = columns.map(|it| quote(&it.name) + if it.data_type == DataType::Bit { " + 0" } else { "" });
            target.create(&database, &table, definition)?;
            let mut rows =
                self.0.query_iter(format!("SELECT {} FROM {name}", Vec::from_iter(columns).join(", "))).await?;
            while let Some(row) = rows.next().await? {
                target.insert_copy(
                    &database,
                    &table,
                    definition,
                    row.unwrap().into_iter().map(mysql_async::from_value),
                )?;
            }
        }
        Ok(self.0.query_drop("UNLOCK TABLES").await?)
    }
}
