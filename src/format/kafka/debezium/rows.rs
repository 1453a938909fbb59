//! The messages of a rows event.

use std::ops::Range;

use super::envelope::{Envelope, NULL};
use super::layout::Layout;
use super::settings::{Op, Settings};
use super::transaction::Counter;
use super::value::put_value;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Image, RowVisitor};
use crate::format::json_text::close;
use crate::format::{Message, Output};
use crate::table::Column;
use crate::value::Value;

/// The text of one row image. It is kept aside, since a change of key puts the two images in separate messages.
#[derive(Clone, Debug, Default)]
pub(super) struct ImageText {
    object: Vec<u8>,
    /// The members that are only in the key.
    unshown: Vec<u8>,
    /// Each column's index, and where its `,"name":value` is in one of those two.
    members: Vec<(usize, Range<usize>)>,
    /// Empty if the table has no key.
    key: Vec<u8>,
    /// The key after its schema, if it has one. A header holds the key alone.
    wrapped_key: Vec<u8>,
}

impl ImageText {
    fn finish(&mut self, layout: &Layout) -> Result<()> {
        if self.members.len() != layout.width {
            return Err(partial_image());
        }
        self.key.clear();
        for index in &layout.key {
            let member = self.members.iter().find(|(column, _)| column == index);
            let is_shown = layout.field(*index).is_some_and(|field| field.is_shown);
            let members = if is_shown { &self.object } else { &self.unshown };
            let text = member.and_then(|(_, range)| members.get(range.clone())).ok_or_else(partial_image)?;
            self.key.extend_from_slice(text);
        }
        if !self.key.is_empty() {
            close(0, *b"{}", &mut self.key);
        }
        close(0, *b"{}", &mut self.object);
        self.wrapped_key.clear();
        if !layout.key_wrapper.is_empty() {
            layout.key_wrapper.put(&mut self.wrapped_key, |out| out.extend_from_slice(&self.key));
        }
        Ok(())
    }

    fn message_key(&self) -> Option<&[u8]> {
        [&self.wrapped_key[..], &self.key].into_iter().find(|key| !key.is_empty())
    }
}

fn partial_image() -> Error {
    let message = "the Debezium format needs whole rows, and the log leaves columns out; \
                   run the server with binlog_row_image=FULL";
    Error::new(ErrorKind::Unsupported, message)
}

pub(super) struct RowMessages<'e> {
    pub(super) settings: &'e Settings,
    pub(super) layout: &'e Layout,
    pub(super) envelope: &'e Envelope,
    pub(super) counter: Option<Counter<'e>>,
    pub(super) op: Op,
    /// The number of the row within its event.
    pub(super) row: u64,
    /// The image that is being written, or was written last.
    pub(super) latest: &'e mut ImageText,
    /// The one before it.
    pub(super) previous: &'e mut ImageText,
    pub(super) out: &'e mut Output,
}

impl<'a> RowVisitor<'a> for RowMessages<'_> {
    #[inline]
    fn begin_image(&mut self, _image: Image) -> Result<()> {
        std::mem::swap(&mut self.latest, &mut self.previous);
        self.latest.object.clear();
        self.latest.unshown.clear();
        self.latest.members.clear();
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, column: &'a Column, value: Value<'a>) -> Result<()> {
        let Some(field) = self.layout.field(column.index()) else { return Ok(()) };
        let ImageText { object, unshown, members, .. } = self.latest;
        let object = if field.is_shown { object } else { unshown };
        let start = object.len();
        self.layout.names.put(column.index(), object);
        put_value(value, column, field.kind, self.settings, object)?;
        members.push((column.index(), start..object.len()));
        Ok(())
    }

    fn invalid(&mut self, column: &'a Column, _bytes: &'a [u8], error: Error) -> Result<()> {
        self.layout.field(column.index()).map_or(Ok(()), |_| Err(error))
    }

    fn end_row(&mut self) -> Result<()> {
        self.latest.finish(self.layout)?;
        if self.op == Op::Update {
            self.previous.finish(self.layout)?;
        }
        let (old, new) = (&*self.previous, &*self.latest);
        let mut send = |op, images, keyed: &ImageText, header| {
            if self.settings.skips(op) {
                return Ok(());
            }
            let key = keyed.message_key();
            let route = Message { topic: Some(&self.layout.topic), key, header, ..Message::default() };
            let (envelope, row, counter) = (self.envelope, self.row, self.counter.as_mut());
            self.layout.value_wrapper.put(&mut self.out.bytes, |out| envelope.put(op, images, row, counter, out));
            self.out.end_routed_line(route)?;
            if op == Op::Delete && self.settings.tombstones { self.out.put_tombstone(route) } else { Ok(()) }
        };
        match self.op {
            Op::Update if old.key != new.key => {
                send(Op::Delete, [&old.object[..], NULL], old, Some(("__debezium.newkey", &new.key[..])))?;
                send(Op::Create, [NULL, &new.object], new, Some(("__debezium.oldkey", &old.key[..])))?;
            }
            Op::Update => send(Op::Update, [&old.object, &new.object], new, None)?,
            Op::Delete => send(Op::Delete, [&new.object, NULL], new, None)?,
            op => send(op, [NULL, &new.object], new, None)?,
        }
        self.row += 1;
        Ok(())
    }
}
