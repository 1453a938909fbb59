//! Canal's `FlatMessage`.

mod batch;
mod envelope;
mod routing;
mod statement;
mod value;

use std::sync::Arc;

use self::batch::{Batch, Prepared};
use self::envelope::Envelope;
use self::routing::Routing;
use self::statement::{Class, Statement};
use super::settings::flag;
use crate::change::{Change, ChangeKind, Checkpoint};
use crate::error::Result;
use crate::event::{Body, Event, Rows};
use crate::format::encoder::unknown_setting;
use crate::format::per_table::PerTable;
use crate::format::{Encoder, Medium, Output, TimeZone};
use crate::position::GtidSet;

const SETTINGS: [&str; 12] = [
    "topic",
    "partition",
    "partitionsNum",
    "partitionHash",
    "dynamicTopic",
    "dynamicTopicPartitionNum",
    "database.hash",
    "filter.query.dml",
    "filter.query.dcl",
    "filter.query.ddl",
    "gtidon",
    "master.gtid",
];

/// Writes Canal's `FlatMessage`, with the topic and partition that Canal gives it.
///
/// Its [settings](Encoder::set) have Canal's names, with or without `canal.mq.` or `canal.instance.`: `topic`,
/// `partition`, `partitionsNum`, `partitionHash`, `dynamicTopic`, `dynamicTopicPartitionNum`, `database.hash`,
/// `filter.query.dml`, `filter.query.dcl`, `filter.query.ddl`, `gtidon` and `master.gtid`.
#[derive(Clone, Debug, Default)]
pub struct CanalEncoder {
    routing: Routing,
    zone: TimeZone,
    filters_dml: bool,
    filters_dcl: bool,
    filters_ddl: bool,
    shows_gtids: bool,
    gtids: GtidSet,
    /// Empty unless `shows_gtids`.
    gtid_text: String,
    /// How many transactions have begun. It stands in for Canal's batch number.
    id: u64,
    /// The `Rows_query` that has had its message.
    sent_sql: Option<Arc<Event>>,
    tables: PerTable<Prepared>,
    batch: Batch,
}

impl CanalEncoder {
    /// An encoder with the settings that Canal ships with.
    pub fn new() -> Self {
        Self::default()
    }

    fn put_change(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        if let Some(rows) = change.rows()? {
            self.put_sql_of_rows(change, out)?;
            return self.put_rows(rows, out);
        }
        let statement = match change.kind() {
            ChangeKind::Statement => change.statement()?.and_then(|query| Statement::of_query(change.event(), &query)),
            ChangeKind::Commit | ChangeKind::Rollback => Statement::of_xa_outcome(change),
            ChangeKind::Begin => {
                self.id += 1;
                return self.follow_gtids(change).map(|()| self.sent_sql = None);
            }
            ChangeKind::Other => return self.follow_gtids(change),
            _ => None,
        };
        statement.map_or(Ok(()), |statement| self.put_statement(&statement, change.event(), out))
    }

    fn follow_gtids(&mut self, change: &Change) -> Result<()> {
        if !self.shows_gtids {
            return Ok(());
        }
        match change.event().body()? {
            _ if change.kind() == ChangeKind::Begin => self.gtids.extend(change.transaction().gtid()),
            Body::PreviousGtids(previous) => self.gtids = self.gtids.union(&previous.to_set()?),
            Body::GtidList(list) => self.gtids = self.gtids.union(&list.to_set()?),
            _ => return Ok(()),
        }
        self.gtid_text = self.gtids.to_string();
        Ok(())
    }

    fn put_sql_of_rows(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        let is_new = |event: &&Arc<Event>| !self.sent_sql.as_ref().is_some_and(|sent| Arc::ptr_eq(sent, event));
        let Some(event) = change.sql.as_ref().filter(is_new).filter(|_| !self.filters_dml) else { return Ok(()) };
        self.sent_sql = Some(Arc::clone(event));
        self.put_statement(&Statement::of_rows(event, change.sql().unwrap_or_default()), event, out)
    }

    fn put_statement(&self, statement: &Statement<'_>, event: &Event, out: &mut Output) -> Result<()> {
        let is_filtered = match statement.class {
            Class::SqlOfRows => self.filters_dml,
            Class::Dml => self.filters_dml || self.filters_ddl,
            Class::TableDdl => self.filters_ddl,
            Class::OtherDdl => self.filters_dcl || self.filters_ddl,
            Class::Xa => false,
        };
        if is_filtered {
            return Ok(());
        }
        let Statement { database, table, kind, .. } = statement;
        statement.put(&Envelope::new(event, [database, table], kind, self.id, &self.gtid_text), out);
        out.end_routed_line(routing::route(&self.routing.topic(database, table), self.routing.fixed_partition()))
    }

    fn put_rows(&mut self, rows: Rows<'_>, out: &mut Output) -> Result<()> {
        let prepared = self.tables.get(&rows, |table| Prepared::new(table, &self.routing))?;
        self.batch.fill(rows.apply_json_diffs()?, prepared, &self.zone)?;
        let (names, kind) = ([rows.table().database(), rows.table().name()], statement::kind_of(rows.operation()));
        self.batch.put(&Envelope::new(rows.event(), names, kind, self.id, &self.gtid_text), prepared, out)
    }
}

impl Encoder for CanalEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| self.put_change(change, out)).map_err(|error| change.event().pinpoint(error))
    }

    fn resume(&mut self, checkpoint: &Checkpoint) {
        self.gtids = self.gtids.union(checkpoint.gtids());
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let short = ["canal.mq.", "canal.instance."].iter().find_map(|prefix| name.strip_prefix(prefix));
        match short.unwrap_or(name) {
            "topic" => self.routing.set_topic(name, value)?,
            "partition" => self.routing.set_partition(name, value)?,
            "partitionsNum" => self.routing.set_partitions(name, value)?,
            "partitionHash" => self.routing.set_hash_rules(value)?,
            "dynamicTopic" => self.routing.set_topic_rules(value)?,
            "dynamicTopicPartitionNum" => self.routing.set_topic_partitions(name, value)?,
            "database.hash" => self.routing.hashes_database = flag(name, value)?,
            "filter.query.dml" => self.filters_dml = flag(name, value)?,
            "filter.query.dcl" => self.filters_dcl = flag(name, value)?,
            "filter.query.ddl" => self.filters_ddl = flag(name, value)?,
            "gtidon" => (self.shows_gtids, self.gtid_text) = (flag(name, value)?, String::new()),
            "master.gtid" => self.gtids = value.parse()?,
            _ => return Err(unknown_setting(name, &SETTINGS)),
        }
        self.tables = PerTable::default();
        Ok(())
    }

    fn set_time_zone(&mut self, zone: TimeZone) {
        self.zone = zone;
    }

    fn medium(&self) -> Medium {
        Medium::KafkaJson
    }

    fn needs_other_events(&self) -> bool {
        // `gtid` is the whole executed set, which starts with what the top of a file lists.
        self.shows_gtids
    }
}
