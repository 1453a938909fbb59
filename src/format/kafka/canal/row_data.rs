//! The rows of one event as protobuf `RowData` messages.

use std::ops::Range;

use super::routing::Partitioner;
use super::template::Template;
use super::value::{PLAIN, hash, put_value, sql_type};
use crate::error::{Error, Result};
use crate::event::{Image, RowVisitor, Rows};
use crate::format::TimeZone;
use crate::format::kafka::protobuf::{nested_len, put_nested, put_number, start_nested};
use crate::table::Column;
use crate::value::Value;

// `RowChange`
const ROW_DATAS: u8 = 12;
// `RowData`
const BEFORE_COLUMNS: u8 = 1;
const AFTER_COLUMNS: u8 = 2;
// `Column`
const INDEX: u8 = 1;
const SQL_TYPE: u8 = 2;
const NAME: u8 = 3;
const IS_KEY: u8 = 4;
const UPDATED: u8 = 5;
const IS_NULL: u8 = 6;
const VALUE: u8 = 8;
const MYSQL_TYPE: u8 = 10;

#[derive(Clone, Debug, Default)]
pub(super) struct RowDatas {
    pub(super) topic: String,
    /// Canal makes an entry of each row that it hashes.
    pub(super) are_hashed: bool,
    /// A field of `RowChange` for each row.
    pub(super) fields: Vec<u8>,
    /// Each row's partition and its place in `fields`, by partition.
    pub(super) rows: Vec<(u32, Range<usize>)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Buffers {
    /// The current `RowData`.
    row: Vec<u8>,
    /// The fields of the current `Column` that come before its value.
    head: Vec<u8>,
    /// The text of each value of the current row.
    text: Vec<u8>,
    /// By column, for the before image: `Some(None)` is NULL.
    before: Vec<Option<Option<Range<usize>>>>,
}

impl RowDatas {
    pub(super) fn fill(
        &mut self,
        rows: Rows<'_>,
        table: &Template,
        zone: &TimeZone,
        buffers: &mut Buffers,
    ) -> Result<()> {
        self.topic.clone_from(&table.topic);
        self.are_hashed = matches!(table.partitioner, Partitioner::Hash { .. });
        self.fields.clear();
        self.rows.clear();
        buffers.row.clear();
        buffers.text.clear();
        buffers.before.clear();
        buffers.before.resize(table.fields.len(), None);
        rows.visit(&mut Filler { datas: self, table, zone, buffers, image: Image::Before, hash: 0 })?;
        self.rows.sort_by_key(|(partition, _)| *partition);
        Ok(())
    }
}

struct Filler<'b> {
    datas: &'b mut RowDatas,
    table: &'b Template,
    zone: &'b TimeZone,
    buffers: &'b mut Buffers,
    image: Image,
    hash: i32,
}

impl<'a> RowVisitor<'a> for Filler<'_> {
    fn begin_image(&mut self, image: Image) -> Result<()> {
        (self.image, self.hash) = (image, 0);
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, column: &'a Column, value: Value<'a>) -> Result<()> {
        let Buffers { row, head, text, before } = &mut *self.buffers;
        let (Some(field), Some(before)) = (self.table.field(column), before.get_mut(column.index())) else {
            return Ok(());
        };
        let start = text.len();
        put_value::<PLAIN>(value, self.zone, text)?;
        let place = (!matches!(value, Value::Null)).then_some(start..text.len());
        let at = |place: &Option<Range<usize>>| place.clone().and_then(|place| text.get(place));
        let (written, is_after) = (at(&place), self.image == Image::After);
        let is_updated = is_after && !field.is_row_id && before.as_ref().map(at) != Some(written);
        if !is_after {
            *before = Some(place);
        }

        head.clear();
        put_number(INDEX, column.index() as u64, head);
        put_number(SQL_TYPE, i64::from(sql_type(field.data_type, value)) as u64, head);
        put_nested(NAME, &field.name, head);
        put_number(IS_KEY, field.is_key.into(), head);
        put_number(UPDATED, is_updated.into(), head);
        put_number(IS_NULL, written.is_none().into(), head);
        let value_len = written.map_or(0, |written| nested_len(written.len()));
        let len = head.len() + value_len + nested_len(field.mysql_type.len());
        start_nested(if is_after { AFTER_COLUMNS } else { BEFORE_COLUMNS }, len, row);
        row.extend_from_slice(head);
        if let Some(written) = written {
            put_nested(VALUE, written, row);
        }
        put_nested(MYSQL_TYPE, &field.mysql_type, row);
        if self.table.partitioner.hashes(column) {
            self.hash ^= hash::<PLAIN>(value, written.unwrap_or_default());
        }
        Ok(())
    }

    fn invalid(&mut self, column: &'a Column, _: &'a [u8], error: Error) -> Result<()> {
        self.table.field(column).map_or(Ok(()), |_| Err(error))
    }

    fn end_row(&mut self) -> Result<()> {
        let (Buffers { row, text, .. }, RowDatas { fields, rows, .. }) = (&mut *self.buffers, &mut *self.datas);
        let start = fields.len();
        put_nested(ROW_DATAS, &*row, fields);
        rows.push((self.table.partitioner.partition(self.hash), start..fields.len()));
        row.clear();
        text.clear();
        Ok(())
    }
}
