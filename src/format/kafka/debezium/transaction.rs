//! The messages that begin and end a transaction, and the counts between them.

use std::collections::BTreeMap;

use super::connect::{self, Wrapper, quoted};
use super::envelope::source_micros;
use super::settings::Settings;
use crate::change::Change;
use crate::codes::EventType;
use crate::digits::Sink;
use crate::error::Result;
use crate::format::{Message, Output};

/// Holds nothing of a transaction past its end.
#[derive(Clone, Debug, Default)]
pub(super) struct Transactions {
    /// As JSON. Empty between transactions, and in an XA transaction, which Debezium does not take for one.
    id: String,
    /// The time of the `BEGIN`, if the transaction's first event is one.
    begin_millis: Option<u64>,
    /// A statement alone is no transaction here, so the `BEGIN` message waits for rows.
    has_begun: bool,
    total: u64,
    by_table: BTreeMap<String, u64>,
    /// For the key and the value.
    wrappers: Option<[Wrapper; 2]>,
}

/// Numbers the messages of one table.
pub(super) struct Counter<'a> {
    id: &'a str,
    total: &'a mut u64,
    of_table: &'a mut u64,
}

impl Counter<'_> {
    /// Appends the envelope's `transaction`.
    pub(super) fn put_next(&mut self, out: &mut Vec<u8>) {
        *self.total += 1;
        *self.of_table += 1;
        out.put(*b"{\"id\":");
        out.extend_from_slice(self.id.as_bytes());
        out.put(*b",\"total_order\":");
        out.put_number(*self.total);
        out.put(*b",\"data_collection_order\":");
        out.put_number(*self.of_table);
        out.push(b'}');
    }
}

impl Transactions {
    pub(super) fn start(&mut self, begin: &Change) {
        self.forget();
        let (event, transaction) = (begin.event(), begin.transaction());
        let is_announcement = event.event_type() == EventType::ANONYMOUS_GTID;
        if transaction.xa_id().is_none() {
            let position = if is_announcement { event.end_offset() } else { event.offset() };
            self.id = quoted(&match transaction.gtid() {
                Some(gtid) => gtid.to_string(),
                None => format!("file={},pos={position}", event.file().unwrap_or_default()),
            });
        }
        let is_begin = matches!(event.event_type(), EventType::QUERY | EventType::MARIADB_GTID);
        self.begin_millis = is_begin.then(|| source_micros(begin) / 1000);
    }

    pub(super) fn forget(&mut self) {
        *self = Self { wrappers: self.wrappers.take(), ..Self::default() };
    }

    /// Sends the `BEGIN`, if these are the transaction's first rows.
    pub(super) fn announce(&mut self, rows: &Change, settings: &Settings, out: &mut Output) -> Result<()> {
        if self.id.is_empty() || std::mem::replace(&mut self.has_begun, true) {
            return Ok(());
        }
        // MySQL stamps a `BEGIN` with the time of the first statement.
        let millis = self.begin_millis.unwrap_or_else(|| source_micros(rows) / 1000);
        self.send("BEGIN", ["null", "null"], millis, settings, out).map_err(|error| rows.event().pinpoint(error))
    }

    #[inline]
    pub(super) fn counter(&mut self, database: &str, table: &str) -> Option<Counter<'_>> {
        let Self { id, total, by_table, has_begun, .. } = self;
        has_begun.then(|| Counter { id, total, of_table: by_table.entry(format!("{database}.{table}")).or_default() })
    }

    pub(super) fn commit(&mut self, commit: &Change, settings: &Settings, out: &mut Output) -> Result<()> {
        let mut sent = Ok(());
        if self.has_begun {
            let tables = self.by_table.iter().filter(|(_, count)| **count > 0);
            let tables =
                tables.map(|(name, count)| format!(r#"{{"data_collection":{},"event_count":{count}}}"#, quoted(name)));
            let (total, tables) = (self.total.to_string(), format!("[{}]", Vec::from_iter(tables).join(",")));
            sent = self.send("END", [&total, &tables], source_micros(commit) / 1000, settings, out);
        }
        self.forget();
        sent.map_err(|error| commit.event().pinpoint(error))
    }

    fn send(
        &mut self,
        status: &str,
        [total, tables]: [&str; 2],
        millis: u64,
        settings: &Settings,
        out: &mut Output,
    ) -> Result<()> {
        let [key, value] = self.wrappers.get_or_insert_with(|| {
            let key = Wrapper::new(settings.key_schemas, connect::transaction_key);
            [key, Wrapper::new(settings.value_schemas, connect::transaction_value)]
        });
        let id = &self.id;
        out.put(value.around(&format!(
            r#"{{"status":"{status}","id":{id},"event_count":{total},"data_collections":{tables},"ts_ms":{millis}}}"#
        )));
        let topic = format!("{}.{}", settings.topic_prefix, settings.transaction_topic);
        let key = key.around(&format!(r#"{{"id":{id}}}"#));
        out.end_routed_line(Message { topic: Some(&topic), key: Some(key.as_bytes()), ..Message::default() })
    }
}
