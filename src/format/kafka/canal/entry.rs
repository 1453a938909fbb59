//! The protobuf `Entry` of each event. As Canal does, it writes fields in the order of their numbers, even when they are
//! zero or empty.

use super::envelope::Envelope;
use super::packet::{Packet, Route};
use super::row_data::RowDatas;
use super::statement::{Class, Statement};
use crate::change::Control;
use crate::codes::EventType;
use crate::error::{Error, Result};
use crate::event::{Body, Event};
use crate::format::Output;
use crate::format::kafka::protobuf::{nested_len, put_nested, put_number, start_nested};

// The values of `EntryType`.
const TRANSACTION_BEGIN: u64 = 1;
const ROW_DATA: u64 = 2;
const TRANSACTION_END: u64 = 3;
/// The values of `EventType`, from 1.
const EVENT_TYPES: [&str; 14] = [
    "INSERT",
    "UPDATE",
    "DELETE",
    "CREATE",
    "ALTER",
    "ERASE",
    "QUERY",
    "TRUNCATE",
    "RENAME",
    "CINDEX",
    "DINDEX",
    "GTID",
    "XACOMMIT",
    "XAROLLBACK",
];
/// The value of `Type`.
const MYSQL: u64 = 2;
/// The most that a text's own key and length, and the longer lengths around it, add to a packet.
const TEXT_OVERHEAD: usize = 24;

#[derive(Clone, Debug, Default)]
pub(super) struct Entries {
    pub(super) packet: Packet,
    /// The header's `props` that tell of the transaction's GTID.
    gtid_props: Vec<u8>,
    /// The transaction's `TRANSACTIONBEGIN`. It waits for a `ROWDATA`, since Canal drops empty transactions.
    begin: Vec<u8>,
    has_row_data: bool,
    /// An `Entry` up to its `storeValue`, and that up to any rows.
    head: Vec<u8>,
    value: Vec<u8>,
}

impl Entries {
    /// `first` is the first event of a transaction, if its GTID is to be shown.
    pub(super) fn start_transaction(&mut self, first: Option<&Event>) -> Result<()> {
        self.gtid_props.clear();
        self.begin.clear();
        self.has_row_data = false;
        let first = first.filter(|event| event.event_type() != EventType::MARIADB_GTID);
        if let Some(Body::Gtid(event)) = first.map(Event::body).transpose()?
            && let Some(gtid) = event.gtid()
        {
            let number = |number: Option<u64>| number.map_or("-1".to_owned(), |number| number.to_string());
            put_pair(12, "curtGtid", &gtid.to_string(), &mut self.gtid_props);
            put_pair(12, "curtGtidSn", &number(event.sequence_number()), &mut self.gtid_props);
            put_pair(12, "curtGtidLct", &number(event.last_committed()), &mut self.gtid_props);
        }
        Ok(())
    }

    /// Takes any event, and gives those that begin and end a transaction their entries.
    pub(super) fn put_boundary(&mut self, envelope: &Envelope<'_>, route: Route<'_>, out: &mut Output) -> Result<()> {
        let event = envelope.event;
        if ![EventType::QUERY, EventType::XID].contains(&event.event_type()) {
            return Ok(());
        }
        let value = &mut self.value;
        value.clear();
        let entry_type = match event.body()? {
            Body::Xid(xid) => {
                put_nested(2, xid.id().to_string(), value);
                TRANSACTION_END
            }
            Body::Query(query) => match Control::of(query.sql()) {
                Control::Begin | Control::XaStart(_) => {
                    put_xa_props(3, "XA START", query.sql(), value);
                    put_number(4, query.thread_id().into(), value);
                    TRANSACTION_BEGIN
                }
                control if control == Control::Commit || query.sql().starts_with(b"XA END") => {
                    put_nested(2, "0", value);
                    put_xa_props(3, "XA END", query.sql(), value);
                    TRANSACTION_END
                }
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
        self.start_entry(envelope, entry_type, 0);
        put_nested(3, &self.value, &mut self.head);
        if entry_type == TRANSACTION_BEGIN {
            self.begin.clone_from(&self.head);
        } else if std::mem::take(&mut self.has_row_data) {
            self.packet.add(route, self.head.len(), |entry| entry.extend_from_slice(&self.head), out)?;
        }
        Ok(())
    }

    pub(super) fn put_statement(
        &mut self,
        statement: &Statement<'_>,
        envelope: &Envelope<'_>,
        route: Route<'_>,
        out: &mut Output,
    ) -> Result<()> {
        self.start_entry(envelope, ROW_DATA, 0);
        self.value.clear();
        put_number(2, event_type(envelope.kind), &mut self.value);
        let mut sql = &*statement.sql;
        match statement.class {
            // The rows follow in full, so their SQL is not worth stopping for.
            Class::SqlOfRows => {
                let room = out.limit().saturating_sub(self.packet_len(route, 0) + TEXT_OVERHEAD).min(sql.len());
                sql = (0..=room).rev().find_map(|len| sql.get(..len)).unwrap_or_default();
            }
            Class::Xa => {}
            class => put_number(10, class.is_ddl().into(), &mut self.value),
        }
        put_nested(11, sql, &mut self.value);
        if statement.class == Class::Xa {
            ["XA COMMIT", "XA ROLLBACK"]
                .into_iter()
                .for_each(|it| put_xa_props(13, it, sql.as_bytes(), &mut self.value));
        }
        if !statement.default_database.is_empty() {
            put_nested(14, &statement.default_database, &mut self.value);
        }
        self.put_row_data(route, &[], out)
    }

    /// Writes an entry for the rows, or several if they are hashed or one would be too large.
    pub(super) fn put_rows(
        &mut self,
        datas: &RowDatas,
        envelope: &Envelope<'_>,
        id: Option<u64>,
        out: &mut Output,
    ) -> Result<()> {
        self.start_entry(envelope, ROW_DATA, datas.rows.len());
        self.value.clear();
        put_number(1, envelope.event.table().map_or(0, |table| table.id()), &mut self.value);
        put_number(2, event_type(envelope.kind), &mut self.value);
        put_number(10, false.into(), &mut self.value);
        let route = |partition| Route { topic: &datas.topic, partition, id };
        let largest = datas.rows.iter().map(|(_, row)| row.len()).max();
        if let Some(len) = largest.map(|len| self.packet_len(route(0), len)).filter(|&len| len > out.limit()) {
            let what = format!("a message of {len} bytes with a single row");
            return Err(Error::limit(what, "max_message_bytes", out.limit()));
        }
        let mut rest = datas.rows.as_slice();
        while let [(partition, first), later @ ..] = rest {
            // Rows that are not hashed lie one after another.
            let fits = |end| !datas.are_hashed && self.packet_len(route(0), end - first.start) <= out.limit();
            let joined;
            (joined, rest) = later.split_at(later.partition_point(|(_, row)| fits(row.end)));
            let end = joined.last().map_or(first.end, |(_, row)| row.end);
            self.put_row_data(route(*partition), datas.fields.get(first.start..end).unwrap_or_default(), out)?;
        }
        Ok(())
    }

    /// The size of a packet that has only the current entry, with this many bytes of rows.
    fn packet_len(&self, route: Route<'_>, rows_len: usize) -> usize {
        route.packet_len(nested_len(self.head.len() + nested_len(self.value.len() + rows_len)))
    }

    fn put_row_data(&mut self, route: Route<'_>, rows: &[u8], out: &mut Output) -> Result<()> {
        let Self { packet, begin, head, value, .. } = self;
        if !begin.is_empty() {
            packet.add(route, begin.len(), |entry| entry.append(begin), out)?;
        }
        self.has_row_data = true;
        let put = |entry: &mut Vec<u8>| {
            entry.extend_from_slice(head);
            start_nested(3, value.len() + rows.len(), entry);
            entry.extend_from_slice(value);
            entry.extend_from_slice(rows);
        };
        packet.add(route, head.len() + nested_len(value.len() + rows.len()), put, out)
    }

    /// Puts `header` and `entryType` in `head`.
    fn start_entry(&mut self, envelope: &Envelope<'_>, entry_type: u64, rows: usize) {
        let (event, mut header) = (envelope.event, Vec::with_capacity(128));
        put_number(1, 1, &mut header); // version
        put_nested(2, event.file().unwrap_or_default(), &mut header);
        put_number(3, event.offset(), &mut header);
        put_number(4, event.header().server_id().into(), &mut header);
        put_nested(5, "UTF-8", &mut header);
        put_number(6, envelope.event_millis(), &mut header);
        put_number(7, MYSQL, &mut header);
        put_nested(8, envelope.database, &mut header);
        let lacks_table = envelope.kind == "QUERY" && envelope.table.is_empty();
        if !lacks_table || event.event_type() == EventType::ANNOTATE_ROWS {
            put_nested(9, envelope.table, &mut header);
        }
        put_number(10, event.end_offset().saturating_sub(event.offset()), &mut header);
        if entry_type == ROW_DATA {
            put_number(11, event_type(envelope.kind), &mut header);
        }
        header.extend_from_slice(&self.gtid_props);
        if rows > 0 {
            put_pair(12, "rowsCount", &rows.to_string(), &mut header);
        }
        if !envelope.gtid.is_empty() {
            put_nested(13, envelope.gtid, &mut header);
        }
        self.head.clear();
        put_nested(1, header, &mut self.head);
        put_number(2, entry_type, &mut self.head);
    }
}

fn event_type(kind: &str) -> u64 {
    EVENT_TYPES.iter().position(|name| *name == kind).map_or(0, |index| index as u64 + 1)
}

fn put_pair(field: u8, key: &str, value: &str, out: &mut Vec<u8>) {
    start_nested(field, nested_len(key.len()) + nested_len(value.len()), out);
    put_nested(1, key, out);
    put_nested(2, value, out);
}

/// Writes nothing unless `sql` starts with `words`. The id keeps the space before it.
fn put_xa_props(field: u8, words: &str, sql: &[u8], out: &mut Vec<u8>) {
    if let Some(id) = sql.strip_prefix(words.as_bytes()) {
        put_pair(field, "XA_TYPE", words, out);
        put_pair(field, "XA_XID", &String::from_utf8_lossy(id), out);
    }
}
