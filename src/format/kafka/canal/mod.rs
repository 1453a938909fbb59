//! Canal's messages: its JSON `FlatMessage`, and its protobuf.

mod entry;
mod envelope;
mod filter;
mod flat;
mod packet;
mod routing;
mod row_data;
mod statement;
mod template;
mod value;

use std::sync::Arc;

use self::entry::Entries;
use self::envelope::Envelope;
use self::filter::{FieldLists, Filters};
use self::flat::FlatRows;
use self::packet::Route;
use self::routing::Routing;
use self::row_data::RowDatas;
use self::statement::Statement;
use self::template::Template;
use super::settings::flag;
use super::table::{Fate, warn_of_system_table, warn_of_unnamed};
use crate::change::{Change, ChangeKind, Checkpoint};
use crate::error::Result;
use crate::event::{Body, Event, Rows};
use crate::format::encoder::unknown_setting;
use crate::format::{Draft, Encoder, Medium, Output, TimeZone};
use crate::per_table::PerTable;
use crate::position::GtidSet;

const SETTINGS: [&str; 21] = [
    "flatMessage",
    "topic",
    "partition",
    "partitionsNum",
    "partitionHash",
    "dynamicTopic",
    "dynamicTopicPartitionNum",
    "database.hash",
    "filter.field",
    "filter.black.field",
    "filter.dml.insert",
    "filter.dml.update",
    "filter.dml.delete",
    "filter.rows",
    "filter.query.dml",
    "filter.query.dcl",
    "filter.query.ddl",
    "filter.table.error",
    "filter.transaction.entry",
    "gtidon",
    "master.gtid",
];

/// Writes what Canal sends to Kafka, with its topic and partition: a JSON `FlatMessage`, or with `flatMessage=false` a
/// protobuf `Packet`. In [`Output::as_bytes`] each packet follows its length, as a varint.
///
/// Its [settings](Encoder::set) have Canal's names, with or without `canal.mq.` or `canal.instance.`.
/// `docs/formats/canal.md` lists them.
#[derive(Clone, Debug, Default)]
pub struct CanalEncoder {
    routing: Routing,
    filters: Filters,
    zone: TimeZone,
    shows_gtids: bool,
    gtids: GtidSet,
    /// Empty unless `shows_gtids`.
    gtid_text: String,
    /// How many transactions have begun. It stands in for Canal's batch number.
    id: u64,
    /// The `Rows_query` that has had its message.
    sent_sql: Option<Arc<Event>>,
    tables: PerTable<Fate<Template>>,
    /// The rows of the latest event, in the one form or the other.
    flat_rows: FlatRows,
    row_datas: RowDatas,
    flat_buffers: flat::Buffers,
    row_data_buffers: row_data::Buffers,
    entries: Entries,
}

impl CanalEncoder {
    /// An encoder with the settings that Canal ships with.
    pub fn new() -> Self {
        Self::default()
    }

    fn sends_boundaries(&self) -> bool {
        self.routing.is_protobuf && !self.routing.sorts_entries() && !self.filters.transaction_entry
    }

    fn batch_id(&self) -> Option<u64> {
        (!self.routing.sorts_entries()).then_some(self.id)
    }

    fn put_change(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        if let Some(rows) = change.rows()? {
            self.put_sql_of_rows(change, out)?;
            match self.fill(rows)? {
                Fate::Sent(()) => self.put_rows(rows, out)?,
                Fate::Ignored => {}
                Fate::System => warn_of_system_table(change.event(), out),
                Fate::Unnamed => warn_of_unnamed(change.event(), out),
            }
            return Ok(());
        }
        let (kind, event) = (change.kind(), change.event());
        if kind == ChangeKind::Begin {
            (self.id, self.sent_sql) = (self.id + 1, None);
            self.entries.start_transaction((self.shows_gtids && self.routing.is_protobuf).then_some(event))?;
        }
        if matches!(kind, ChangeKind::Begin | ChangeKind::Other) {
            self.follow_gtids(change)?;
        }
        if self.sends_boundaries() && !change.is_given_up() {
            let topic = self.routing.topic("", "");
            let route = Route { topic: &topic, partition: self.routing.fixed_partition(), id: self.batch_id() };
            self.entries.put_boundary(&Envelope::new(event, ["", ""], "", self.id, &self.gtid_text), route, out)?;
        }
        let statement = match kind {
            ChangeKind::Statement => change.statement()?.and_then(|query| Statement::of_query(event, &query)),
            ChangeKind::Commit | ChangeKind::Rollback => Statement::of_xa_outcome(change),
            _ => None,
        };
        statement.map_or(Ok(()), |statement| self.put_statement(&statement, event, out))?;
        match kind {
            ChangeKind::Commit | ChangeKind::Prepare | ChangeKind::Rollback => self.entries.packet.flush(out),
            _ => Ok(()),
        }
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
        self.gtid_text = self.gtids.to_string().replace('\n', "");
        Ok(())
    }

    fn put_sql_of_rows(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        let is_new = |event: &&Arc<Event>| !self.sent_sql.as_ref().is_some_and(|sent| Arc::ptr_eq(sent, event));
        let Some(event) = change.sql.as_ref().filter(is_new).filter(|_| !self.filters.query_dml) else { return Ok(()) };
        self.sent_sql = Some(Arc::clone(event));
        self.put_statement(&Statement::of_rows(event, change.sql().unwrap_or_default()), event, out)
    }

    fn put_statement(&mut self, statement: &Statement<'_>, event: &Event, out: &mut Output) -> Result<()> {
        if self.filters.drops_statement(statement.class) {
            return Ok(());
        }
        let Statement { database, table, kind, .. } = statement;
        let envelope = Envelope::new(event, [database, table], kind, self.id, &self.gtid_text);
        let (topic, partition) = (&self.routing.topic(database, table), self.routing.fixed_partition());
        if self.routing.is_protobuf {
            let route = Route { topic, partition, id: self.batch_id() };
            return self.entries.put_statement(statement, &envelope, route, out);
        }
        statement.put(&envelope, out);
        out.end_routed_line(routing::route(topic, partition))
    }

    /// Fills `flat_rows` or `row_datas`, if the rows are sent. This needs no earlier change.
    fn fill(&mut self, rows: Rows<'_>) -> Result<Fate<()>> {
        if self.filters.drops_rows(rows.operation()) {
            return Ok(Fate::Ignored);
        }
        let table = match self.tables.for_rows(&rows, |table| Template::new(table, &self.routing, &self.filters))? {
            Fate::Sent(table) => table,
            Fate::Ignored => return Ok(Fate::Ignored),
            Fate::System => return Ok(Fate::System),
            Fate::Unnamed => return Ok(Fate::Unnamed),
        };
        let rows = rows.apply_json_diffs()?;
        if self.routing.is_protobuf {
            self.row_datas.fill(rows, table, &self.zone, &mut self.row_data_buffers).map(Fate::Sent)
        } else {
            self.flat_rows.fill(rows, table, &self.zone, &mut self.flat_buffers).map(Fate::Sent)
        }
    }

    /// Writes what `fill` gave.
    fn put_rows(&mut self, rows: Rows<'_>, out: &mut Output) -> Result<()> {
        let (names, kind) = ([rows.table().database(), rows.table().name()], statement::kind_of(rows.operation()));
        let envelope = Envelope::new(rows.event(), names, kind, self.id, &self.gtid_text);
        if self.routing.is_protobuf {
            self.entries.put_rows(&self.row_datas, &envelope, self.batch_id(), out)
        } else {
            self.flat_rows.put(&envelope, &mut self.flat_buffers, out)
        }
    }
}

impl Encoder for CanalEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| self.put_change(change, out)).map_err(|error| change.event().pinpoint(error))
    }

    fn draft(&mut self, change: &Change) -> Option<Draft> {
        let Ok(Fate::Sent(())) = self.fill(change.rows().ok()??) else { return None };
        Some(match self.routing.is_protobuf {
            true => Draft::new(self.row_datas.clone(), self.row_datas.fields.len()),
            false => Draft::new(self.flat_rows.clone(), self.flat_rows.len()),
        })
    }

    fn encode_draft(&mut self, change: &Change, mut draft: Draft, out: &mut Output) -> Result<()> {
        let taken = match self.routing.is_protobuf {
            true => draft.content().map(|content| std::mem::swap(&mut self.row_datas, content)),
            false => draft.content().map(|content| std::mem::swap(&mut self.flat_rows, content)),
        };
        let (Some(()), Some(rows)) = (taken, change.rows()?) else { return self.encode(change, out) };
        out.whole_messages(|out| self.put_sql_of_rows(change, out).and_then(|()| self.put_rows(rows, out)))
            .map_err(|error| change.event().pinpoint(error))
    }

    fn finish(&mut self, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| self.entries.packet.flush(out))
    }

    fn resume(&mut self, checkpoint: &Checkpoint) {
        self.gtids = self.gtids.union(checkpoint.gtids());
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let short = ["canal.mq.", "canal.instance."].iter().find_map(|prefix| name.strip_prefix(prefix));
        let filters = &mut self.filters;
        match short.unwrap_or(name) {
            "flatMessage" => self.routing.is_protobuf = !flag(name, value)?,
            "topic" => self.routing.set_topic(name, value)?,
            "partition" => self.routing.set_partition(name, value)?,
            "partitionsNum" => self.routing.set_partitions(name, value)?,
            "partitionHash" => self.routing.set_hash_rules(value)?,
            "dynamicTopic" => self.routing.set_topic_rules(value)?,
            "dynamicTopicPartitionNum" => self.routing.set_topic_partitions(name, value)?,
            "database.hash" => self.routing.hashes_database = flag(name, value)?,
            "filter.field" => filters.fields = FieldLists::parse(name, value)?,
            "filter.black.field" => filters.black_fields = FieldLists::parse(name, value)?,
            "filter.dml.insert" => filters.inserts = flag(name, value)?,
            "filter.dml.update" => filters.updates = flag(name, value)?,
            "filter.dml.delete" => filters.deletes = flag(name, value)?,
            "filter.rows" => filters.rows = flag(name, value)?,
            "filter.query.dml" => filters.query_dml = flag(name, value)?,
            "filter.query.dcl" => filters.query_dcl = flag(name, value)?,
            "filter.query.ddl" => filters.query_ddl = flag(name, value)?,
            "filter.table.error" => filters.table_error = flag(name, value)?,
            "filter.transaction.entry" => filters.transaction_entry = flag(name, value)?,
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
        if self.routing.is_protobuf { Medium::KafkaBinary } else { Medium::KafkaJson }
    }

    fn needs_other_events(&self) -> bool {
        // `gtid` is the whole executed set, which starts with what the top of a file lists. `BEGIN` is no change.
        self.shows_gtids || self.sends_boundaries()
    }
}
