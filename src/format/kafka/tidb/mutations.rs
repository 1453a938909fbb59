//! The rows of one event as `TableMutation` messages.

use std::sync::Arc;

use super::column::{partial_image, put_column};
use super::layout::{Layout, MUTATIONS};
use crate::error::{Error, Result};
use crate::event::{Image, Operation, RowVisitor, Rows};
use crate::format::TimeZone;
use crate::format::kafka::protobuf::{nested_len, number_len, put_nested, put_number, start_nested};
use crate::table::Column;
use crate::value::Value;

#[derive(Clone, Debug, Default)]
pub(super) struct Mutations {
    /// The other fields of their `Table`.
    pub(super) layout: Arc<[u8]>,
    /// A field of `Table` for each row.
    pub(super) fields: Vec<u8>,
    ends: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Buffers {
    before: Vec<u8>,
    after: Vec<u8>,
    text: Vec<u8>,
}

impl Mutations {
    /// After an error it has the rows before that.
    pub(super) fn fill(
        &mut self,
        rows: Rows<'_>,
        layout: &Layout,
        zone: &TimeZone,
        buffers: &mut Buffers,
    ) -> Result<()> {
        self.layout = Arc::clone(&layout.fields);
        self.fields.clear();
        self.ends.clear();
        let (operation, image) = (rows.operation(), Image::Before);
        let mut filler = Filler { mutations: self, layout, operation, image, missing: 0, buffers, zone };
        rows.apply_json_diffs()?.visit(&mut filler)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.ends.iter().scan(0, |start, &end| self.fields.get(std::mem::replace(start, end)..end))
    }
}

struct Filler<'e> {
    mutations: &'e mut Mutations,
    layout: &'e Layout,
    operation: Operation,
    image: Image,
    /// How many values the images of this row still lack.
    missing: usize,
    buffers: &'e mut Buffers,
    zone: &'e TimeZone,
}

impl Filler<'_> {
    #[inline(always)]
    fn is_shown(&self, column: &Column) -> bool {
        self.layout.is_shown.get(column.index()) == Some(&true)
    }
}

impl<'a> RowVisitor<'a> for Filler<'_> {
    fn begin_image(&mut self, image: Image) -> Result<()> {
        (self.image, self.missing) = (image, self.missing + self.layout.shown);
        if image == Image::Before { &mut self.buffers.before } else { &mut self.buffers.after }.clear();
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, column: &'a Column, value: Value<'a>) -> Result<()> {
        if !self.is_shown(column) {
            return Ok(());
        }
        self.missing -= 1;
        let Buffers { before, after, text } = self.buffers;
        put_column(value, self.zone, text, if self.image == Image::Before { before } else { after })
    }

    fn invalid(&mut self, column: &'a Column, _bytes: &'a [u8], error: Error) -> Result<()> {
        if self.is_shown(column) { Err(error) } else { Ok(()) }
    }

    fn end_row(&mut self) -> Result<()> {
        if self.missing > 0 {
            return Err(partial_image());
        }
        let (Buffers { before, after, .. }, Mutations { fields, ends, .. }) = (&*self.buffers, &mut *self.mutations);
        let (kind, row, change_row) = match self.operation {
            Operation::Insert => (0, after, None),
            Operation::Update => (1, after, Some(before)),
            Operation::Delete => (2, before, None),
        };
        let len = number_len(kind) + nested_len(row.len()) + change_row.map_or(0, |row| nested_len(row.len()));
        start_nested(MUTATIONS, len, fields);
        put_number(1, kind, fields);
        put_nested(2, row, fields);
        change_row.into_iter().for_each(|row| put_nested(3, row, fields));
        ends.push(fields.len());
        Ok(())
    }
}
