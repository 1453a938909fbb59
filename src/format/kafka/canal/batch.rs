//! The rows of one event, and the messages that they are dealt into.

use std::ops::Range;

use super::envelope::Envelope;
use super::routing::{Partitioner, Routing, route};
use super::value::{hash, put_value, sql_type};
use crate::digits::Sink;
use crate::error::{Error, Result};
use crate::event::{Image, Operation, RowVisitor, Rows};
use crate::format::json_text::{Keys, close, put_string};
use crate::format::kafka::java::bucket;
use crate::format::kafka::table::{canal_key, definitions};
use crate::format::{Output, TimeZone};
use crate::schema::ColumnDefinition;
use crate::table::{Column, Table};
use crate::value::Value;

const START: &str = "{\"data\":";

/// What is worked out once for a table.
#[derive(Clone, Debug)]
pub(super) struct Prepared {
    keys: Keys,
    /// `None` for a column that is not shown.
    definitions: Vec<Option<ColumnDefinition>>,
    in_primary_key: Vec<bool>,
    topic: String,
    partitioner: Partitioner,
}

impl Prepared {
    pub(super) fn new(table: &Table, routing: &Routing) -> Result<Self> {
        let topic = routing.topic(table.database(), table.name());
        Ok(Self {
            keys: Keys::of_table(table),
            definitions: definitions(table, "canal")?,
            in_primary_key: canal_key(table),
            partitioner: routing.partitioner(table, &topic),
            topic,
        })
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Batch {
    /// `,{...}` for each row.
    data: Vec<u8>,
    /// The same for `old`; empty unless the rows are updated.
    old: Vec<u8>,
    rows: Vec<Span>,
    /// The values of the current row's before image.
    before: Vec<u8>,
    columns: Vec<Seen>,
    /// The fields between `data` and `old`, and those after `old`.
    middle: Vec<u8>,
    end: Vec<u8>,
}

#[derive(Clone, Debug)]
struct Span {
    partition: u32,
    data: Range<usize>,
    old: Range<usize>,
}

impl Span {
    fn len(&self) -> usize {
        self.data.len() + self.old.len()
    }
}

#[derive(Clone, Debug, Default)]
struct Seen {
    /// Of the latest value in `data`; `None` if the column is not there.
    sql_type: Option<i16>,
    /// Its place in `Batch::before`.
    before: Option<Range<usize>>,
    /// Whether any row so far has changed it. Canal then lists it in `old` for the rest of the event.
    changed: bool,
}

impl Batch {
    pub(super) fn fill(&mut self, rows: Rows<'_>, table: &Prepared, zone: &TimeZone) -> Result<()> {
        [&mut self.data, &mut self.old, &mut self.before].into_iter().for_each(Vec::clear);
        self.rows.clear();
        self.columns.clear();
        self.columns.resize(table.definitions.len(), Seen::default());
        let is_update = rows.operation() == Operation::Update;
        rows.visit(&mut Filler { batch: self, table, zone, is_update, in_old: false, row_start: 0, hash: 0 })
    }

    /// Writes a message for each partition that has rows, or several if one would be too large.
    pub(super) fn put(&mut self, envelope: &Envelope<'_>, table: &Prepared, out: &mut Output) -> Result<()> {
        self.prepare_fields(envelope, table);
        let brackets = if self.old.is_empty() { "]null" } else { "]]" };
        let fixed = START.len() + self.middle.len() + self.end.len() + brackets.len();
        if let Some(len) = self.rows.iter().map(|row| fixed + row.len()).find(|&len| len > out.limit()) {
            let what = format!("a message of {len} bytes with a single row");
            return Err(Error::limit(what, "max_message_bytes", out.limit()));
        }
        self.rows.sort_by_key(|row| row.partition);
        let (room, mut rest) = (out.limit().saturating_sub(fixed), self.rows.as_slice());
        while let [first, ..] = rest {
            let mut len = 0;
            let fitting = rest.iter().take_while(|row| {
                len += row.len();
                row.partition == first.partition && len <= room
            });
            let rows;
            (rows, rest) = rest.split_at(fitting.count());
            self.put_message(rows, out);
            out.end_routed_line(route(&table.topic, first.partition))?;
        }
        Ok(())
    }

    fn put_message(&self, rows: &[Span], out: &mut Output) {
        out.put(START);
        put_array(rows.iter().filter_map(|row| self.data.get(row.data.clone())), &mut out.bytes);
        out.put(&self.middle);
        put_array(rows.iter().filter_map(|row| self.old.get(row.old.clone())), &mut out.bytes);
        out.put(&self.end);
    }

    fn prepare_fields(&mut self, envelope: &Envelope<'_>, table: &Prepared) {
        let Self { middle, end, columns, .. } = self;
        let shown = || {
            let all = columns.iter().zip(&table.definitions).enumerate();
            all.filter_map(|(index, (seen, definition))| Some((index, seen.sql_type?, definition.as_ref()?)))
        };
        middle.clear();
        envelope.put_middle(false, middle);
        middle.put(*b",\"mysqlType\":");
        put_members(shown(), *b"{}", middle, |(index, _, definition), out| {
            table.keys.put(index, out);
            put_string(&definition.declared_type, out);
        });
        middle.put(*b",\"old\":");
        end.clear();
        end.put(*b",\"pkNames\":");
        let key = shown().filter(|&(index, ..)| table.in_primary_key.get(index) == Some(&true));
        put_members(key, *b"[]", end, |(.., definition), out| {
            out.push(b',');
            put_string(&definition.name, out);
        });
        end.put(*b",\"sql\":\"\",\"sqlType\":");
        put_members(shown(), *b"{}", end, |(index, code, _), out| {
            table.keys.put(index, out);
            out.put_first(*b"-", (code < 0).into());
            out.put_number(code.unsigned_abs().into());
        });
        envelope.put_end(end);
    }
}

/// `put` starts each member with a comma. If it writes nothing at all, the value is `null`.
fn put_members<T>(
    members: impl Iterator<Item = T>,
    brackets: [u8; 2],
    out: &mut Vec<u8>,
    put: impl Fn(T, &mut Vec<u8>),
) {
    let start = out.len();
    members.for_each(|member| put(member, out));
    if out.len() == start { out.put(*b"null") } else { close(start, brackets, out) }
}

fn put_array<'a>(members: impl Iterator<Item = &'a [u8]>, out: &mut Vec<u8>) {
    put_members(members, *b"[]", out, |member, out| out.extend_from_slice(member));
}

struct Filler<'b> {
    batch: &'b mut Batch,
    table: &'b Prepared,
    zone: &'b TimeZone,
    is_update: bool,
    in_old: bool,
    row_start: usize,
    hash: i32,
}

impl<'a> RowVisitor<'a> for Filler<'_> {
    #[inline(always)]
    fn begin_image(&mut self, image: Image) -> Result<()> {
        self.in_old = self.is_update && image == Image::Before;
        if !self.in_old {
            (self.row_start, self.hash) = (self.batch.data.len(), 0);
            self.batch.data.push(b',');
        }
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, column: &'a Column, value: Value<'a>) -> Result<()> {
        let (index, Batch { data, before, columns, .. }) = (column.index(), &mut *self.batch);
        let (Some(Some(definition)), Some(seen)) = (self.table.definitions.get(index), columns.get_mut(index)) else {
            return Ok(());
        };
        let out = if self.in_old { &mut *before } else { &mut *data };
        if !self.in_old {
            self.table.keys.put(index, out);
        }
        let start = out.len();
        put_value(value, self.zone, out)?;
        if self.in_old {
            seen.before = Some(start..out.len());
            return Ok(());
        }
        let written = data.get(start..).unwrap_or_default();
        seen.sql_type = Some(sql_type(definition.data_type, value));
        seen.changed = seen.changed || seen.before.clone().is_some_and(|range| before.get(range) != Some(written));
        if matches!(&self.table.partitioner, Partitioner::Hash { columns, .. } if columns.get(index) == Some(&true)) {
            self.hash ^= hash(value, written);
        }
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        let Batch { data, old, before, columns, rows, .. } = &mut *self.batch;
        close(self.row_start + 1, *b"{}", data);
        let old_start = old.len();
        if self.is_update {
            old.push(b',');
            for (index, seen) in columns.iter().enumerate().filter(|(_, seen)| seen.changed) {
                self.table.keys.put(index, old);
                old.extend_from_slice(seen.before.clone().and_then(|range| before.get(range)).unwrap_or_default());
            }
            close(old_start + 1, *b"{}", old);
            before.clear();
        }
        let partition = match self.table.partitioner {
            Partitioner::Fixed(partition) => partition,
            Partitioner::Hash { seed, partitions, .. } => bucket(seed ^ self.hash, partitions),
        };
        rows.push(Span { partition, data: self.row_start..data.len(), old: old_start..old.len() });
        Ok(())
    }
}
