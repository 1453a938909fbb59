//! Gathering mutations into `Binlog` messages, and numbering those.

use std::collections::HashMap;
use std::sync::Arc;

use super::mutations::Mutations;
use crate::change::Transaction;
use crate::error::Result;
use crate::format::kafka::protobuf::{nested_len, number_len, put_nested, put_number, put_varint, start_nested};
use crate::format::{Message, Output};

/// Where a transaction is split if the output has no limit.
const DEFAULT_SPLIT: usize = 32 << 20;
/// `type`, and a `commit_ts` of 63 bits.
const MAX_HEAD_BYTES: usize = 2 + 10;
const COUNTER_BITS: u32 = 18;

/// The value of `Binlog.type`, and the field that goes with it.
#[derive(Clone, Copy)]
struct Kind(u64, u8);
const DML: Kind = Kind(0, 3);
const DDL: Kind = Kind(1, 4);

#[derive(Clone, Debug)]
pub(super) struct Messages {
    pub(super) topic: String,
    /// That of the last message.
    pub(super) commit_ts: i64,
    /// The least that suits the current transaction.
    pub(super) earliest_ts: i64,
    /// The `Table` messages that wait for the commit, in the order of their first rows.
    tables: Vec<Vec<u8>>,
    /// Where in `tables` each layout is.
    places: HashMap<Arc<[u8]>, usize>,
    /// The size of `tables` as a `DMLData`.
    len: usize,
}

/// TiDB's milliseconds and counter. The microseconds or the offset fill the counter, so the order survives a restart.
pub(super) fn earliest_ts(transaction: &Transaction) -> i64 {
    let time = transaction.commit_time();
    let (millis, micros) = (time.as_micros() / 1000, time.as_micros() % 1000);
    let spare = match time.precision() {
        // A step for every 16 bytes spreads a file of 4 GB over the second.
        0 => (transaction.offset() / 16).min(999 << COUNTER_BITS) as i64,
        _ => micros << 8,
    };
    (millis << COUNTER_BITS) + spare
}

impl Messages {
    pub(super) fn new(topic: String) -> Self {
        Self { topic, commit_ts: 0, earliest_ts: 0, tables: Vec::new(), places: HashMap::new(), len: 0 }
    }

    pub(super) fn add(&mut self, mutations: &Mutations, out: &mut Output) -> Result<()> {
        let limit = if out.limit() == usize::MAX { DEFAULT_SPLIT } else { out.limit() };
        let fits = |len| MAX_HEAD_BYTES + nested_len(len) <= limit;
        let layout = &mutations.layout;
        let mut place = self.places.get(layout).copied();
        for mutation in mutations.iter() {
            if !fits(self.len_with(layout, place, mutation.len())) {
                self.flush(out)?;
                place = None;
            }
            self.len = self.len_with(layout, place, mutation.len());
            let index = *place.get_or_insert_with(|| {
                self.places.insert(Arc::clone(layout), self.tables.len());
                self.tables.push(layout.to_vec());
                self.tables.len() - 1
            });
            if let Some(table) = self.tables.get_mut(index) {
                table.extend_from_slice(mutation);
            }
            // A row that is too large alone is refused now, while its position is known.
            if !fits(self.len) {
                self.flush(out)?;
                place = None;
            }
        }
        Ok(())
    }

    fn len_with(&self, layout: &[u8], place: Option<usize>, added: usize) -> usize {
        match place.and_then(|index| self.tables.get(index)) {
            Some(table) => self.len - nested_len(table.len()) + nested_len(table.len() + added),
            None => self.len + nested_len(layout.len() + added),
        }
    }

    /// Writes the rows that wait, if there are any.
    pub(super) fn flush(&mut self, out: &mut Output) -> Result<()> {
        let (tables, len) = (std::mem::take(&mut self.tables), self.len);
        self.discard();
        if tables.is_empty() {
            return Ok(());
        }
        self.put(DML, len, |data| tables.into_iter().for_each(|table| put_nested(1, table, data)), out)
    }

    pub(super) fn discard(&mut self) {
        self.tables.clear();
        self.places.clear();
        self.len = 0;
    }

    pub(super) fn put_ddl(&mut self, database: &str, table: &str, sql: &[u8], out: &mut Output) -> Result<()> {
        self.flush(out)?;
        let fields = [database.as_bytes(), table.as_bytes(), sql];
        let len = fields.iter().map(|content| nested_len(content.len())).sum();
        self.put(DDL, len, |data| (1..).zip(fields).for_each(|(field, it)| put_nested(field, it, data)), out)
    }

    fn put(&mut self, kind: Kind, data_len: usize, data: impl FnOnce(&mut Vec<u8>), out: &mut Output) -> Result<()> {
        let Kind(kind, data_field) = kind;
        let commit_ts = self.earliest_ts.max(self.commit_ts.saturating_add(1));
        let len = number_len(kind) + number_len(commit_ts as u64) + nested_len(data_len);
        put_varint(len as u64, &mut out.bytes);
        put_number(1, kind, &mut out.bytes);
        put_number(2, commit_ts as u64, &mut out.bytes);
        start_nested(data_field, data_len, &mut out.bytes);
        data(&mut out.bytes);
        out.end_delimited(Message { topic: Some(&self.topic), partition: Some(0), ..Message::default() }, len)?;
        self.commit_ts = commit_ts;
        Ok(())
    }
}
