//! The rows of one event, and the `FlatMessage`s that they are dealt into.

use std::ops::Range;

use super::envelope::Envelope;
use super::routing::route;
use super::template::Template;
use super::value::{JSON, hash, put_value, sql_type};
use crate::digits::Sink;
use crate::error::{Error, Result};
use crate::event::{Image, Operation, RowVisitor, Rows};
use crate::format::json_text::{close, put_string};
use crate::format::{Output, TimeZone};
use crate::table::Column;
use crate::value::Value;

const START: &str = "{\"data\":";

/// The messages of one event, without their envelope.
#[derive(Clone, Debug, Default)]
pub(super) struct FlatRows {
    topic: String,
    /// `,{...}` for each row.
    data: Vec<u8>,
    /// The same for `old`; empty unless the rows are updated.
    old: Vec<u8>,
    /// By partition.
    rows: Vec<Span>,
    /// The fields between `isDdl` and `old`, and those between `old` and `table`.
    before_old: Vec<u8>,
    after_old: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Buffers {
    /// The values of the current row's before image.
    before: Vec<u8>,
    columns: Vec<Seen>,
    /// The envelope's two parts.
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
    /// Its place in `Buffers::before`.
    before: Option<Range<usize>>,
    /// Whether any row so far has changed it. Canal then lists it in `old` for the rest of the event.
    changed: bool,
}

impl FlatRows {
    pub(super) fn fill(
        &mut self,
        rows: Rows<'_>,
        table: &Template,
        zone: &TimeZone,
        buffers: &mut Buffers,
    ) -> Result<()> {
        self.topic.clone_from(&table.topic);
        [&mut self.data, &mut self.old, &mut buffers.before].into_iter().for_each(Vec::clear);
        self.rows.clear();
        buffers.columns.clear();
        buffers.columns.resize(table.fields.len(), Seen::default());
        let is_update = rows.operation() == Operation::Update;
        rows.visit(&mut Filler { flat: self, buffers, table, zone, is_update, in_old: false, row_start: 0, hash: 0 })?;
        self.rows.sort_by_key(|row| row.partition);
        self.describe_columns(table, &buffers.columns);
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.data.len() + self.old.len() + self.before_old.len() + self.after_old.len()
    }

    /// Writes a message for each partition that has rows, or several if one would be too large.
    pub(super) fn put(&self, envelope: &Envelope<'_>, buffers: &mut Buffers, out: &mut Output) -> Result<()> {
        let Buffers { middle, end, .. } = buffers;
        middle.clear();
        envelope.put_middle(false, middle);
        middle.extend_from_slice(&self.before_old);
        end.clone_from(&self.after_old);
        envelope.put_end(end);
        let brackets = [&self.data, &self.old].map(|array| if array.is_empty() { "null".len() } else { "]".len() });
        let fixed = START.len() + middle.len() + end.len() + brackets.iter().sum::<usize>();
        if let Some(len) = self.rows.iter().map(|row| fixed + row.len()).find(|&len| len > out.limit()) {
            let what = format!("a message of {len} bytes with a single row");
            return Err(Error::limit(what, "max_message_bytes", out.limit()));
        }
        let (room, mut rest) = (out.limit().saturating_sub(fixed), self.rows.as_slice());
        while let [first, ..] = rest {
            let mut len = 0;
            let fitting = rest.iter().take_while(|row| {
                len += row.len();
                row.partition == first.partition && len <= room
            });
            let rows;
            (rows, rest) = rest.split_at(fitting.count());
            out.put(START);
            put_array(rows.iter().filter_map(|row| self.data.get(row.data.clone())), &mut out.bytes);
            out.put(&middle);
            put_array(rows.iter().filter_map(|row| self.old.get(row.old.clone())), &mut out.bytes);
            out.put(&end);
            out.end_routed_line(route(&self.topic, first.partition))?;
        }
        Ok(())
    }

    fn describe_columns(&mut self, table: &Template, columns: &[Seen]) {
        let Self { before_old, after_old, .. } = self;
        let shown = || {
            let all = columns.iter().zip(&table.fields).enumerate();
            all.filter_map(|(index, (seen, field))| Some((index, seen.sql_type?, field.as_ref()?)))
        };
        before_old.clear();
        before_old.put(*b",\"mysqlType\":");
        put_members(shown(), *b"{}", before_old, |(index, _, field), out| {
            table.keys.put(index, out);
            put_string(&field.mysql_type, out);
        });
        before_old.put(*b",\"old\":");
        after_old.clear();
        after_old.put(*b",\"pkNames\":");
        put_members(shown().filter(|(.., field)| field.is_key), *b"[]", after_old, |(.., field), out| {
            out.push(b',');
            put_string(&field.name, out);
        });
        after_old.put(*b",\"sql\":\"\",\"sqlType\":");
        put_members(shown(), *b"{}", after_old, |(index, code, _), out| {
            table.keys.put(index, out);
            out.put_first(*b"-", (code < 0).into());
            out.put_number(code.unsigned_abs().into());
        });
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
    flat: &'b mut FlatRows,
    buffers: &'b mut Buffers,
    table: &'b Template,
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
            (self.row_start, self.hash) = (self.flat.data.len(), 0);
            self.flat.data.push(b',');
        }
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, column: &'a Column, value: Value<'a>) -> Result<()> {
        let (index, data, Buffers { before, columns, .. }) = (column.index(), &mut self.flat.data, &mut *self.buffers);
        let (Some(field), Some(seen)) = (self.table.field(column), columns.get_mut(index)) else {
            return Ok(());
        };
        let out = if self.in_old { &mut *before } else { &mut *data };
        if !self.in_old {
            self.table.keys.put(index, out);
        }
        let start = out.len();
        put_value::<JSON>(value, self.zone, out)?;
        if self.in_old {
            seen.before = Some(start..out.len());
            return Ok(());
        }
        let written = data.get(start..).unwrap_or_default();
        seen.sql_type = Some(sql_type(field.data_type, value));
        seen.changed = seen.changed || seen.before.clone().is_some_and(|range| before.get(range) != Some(written));
        if self.table.partitioner.hashes(column) {
            self.hash ^= hash::<JSON>(value, written);
        }
        Ok(())
    }

    /// Filtering a column out is the way past a value that cannot be decoded.
    fn invalid(&mut self, column: &'a Column, _: &'a [u8], error: Error) -> Result<()> {
        self.table.field(column).map_or(Ok(()), |_| Err(error))
    }

    fn end_row(&mut self) -> Result<()> {
        let (FlatRows { data, old, rows, .. }, Buffers { before, columns, .. }) = (&mut *self.flat, &mut *self.buffers);
        // A row that shows no column is not in `data`, and is not hashed.
        let partition = if data.len() == self.row_start + 1 {
            data.pop();
            self.table.fixed_partition
        } else {
            close(self.row_start + 1, *b"{}", data);
            self.table.partitioner.partition(self.hash)
        };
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
        rows.push(Span { partition, data: self.row_start..data.len(), old: old_start..old.len() });
        Ok(())
    }
}
