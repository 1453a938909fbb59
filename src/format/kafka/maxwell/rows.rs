//! The message of a row.

use std::ops::Range;

use super::image::RowText;
use super::routing::{partition_of_row, put_key};
use super::settings::Settings;
use super::template::Template;
use crate::change::Change;
use crate::digits::Sink;
use crate::error::Result;
use crate::event::{Image, Operation, RowVisitor, Rows};
use crate::format::json_text::{close, put_quoted};
use crate::format::kafka::clock::wall_clock;
use crate::format::kafka::java_json::put_jackson_string;
use crate::table::{Column, Table};
use crate::value::Value;

/// The messages of one event, without the fields that depend on the rest of the transaction.
#[derive(Clone, Debug, Default)]
pub(super) struct EventText {
    /// Each message up to `xid`.
    pub(super) head: Vec<u8>,
    pub(super) topic: String,
    pub(super) text: Vec<u8>,
    pub(super) rows: Vec<Span>,
}

/// A row's places in the text.
#[derive(Clone, Debug)]
pub(super) struct Span {
    /// The message after `xoffset` or `commit`.
    pub(super) tail: Range<usize>,
    pub(super) key: Range<usize>,
    pub(super) partition: u32,
}

/// Buffers that are used again for each event.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    pub(super) event: EventText,
    /// The fields from `position` to `thread_id`.
    source: Vec<u8>,
    row: RowText,
}

impl Scratch {
    /// Fills `event`. After an error it has the rows before that.
    pub(super) fn fill(
        &mut self,
        change: &Change,
        rows: Rows<'_>,
        prepared: &Template,
        settings: &Settings,
    ) -> Result<()> {
        let (table, operation) = (rows.table(), rows.operation());
        let mut filler = Filler { change, table, operation, prepared, settings, scratch: self, in_old: false };
        filler.begin_event();
        rows.apply_json_diffs()?.visit(&mut filler)
    }
}

struct Filler<'o> {
    change: &'o Change,
    table: &'o Table,
    operation: Operation,
    prepared: &'o Template,
    settings: &'o Settings,
    scratch: &'o mut Scratch,
    in_old: bool,
}

impl Filler<'_> {
    /// Writes what the event's rows share.
    fn begin_event(&mut self) {
        let Self { change, prepared, settings, scratch, .. } = self;
        let EventText { head, topic, text, rows } = &mut scratch.event;
        text.clear();
        rows.clear();
        let [insert, update, delete] = &prepared.topics;
        topic.clone_from(match self.operation {
            Operation::Insert => insert,
            Operation::Update => update,
            Operation::Delete => delete,
        });

        head.clone_from(&prepared.names);
        if let Some(sql) = settings.row_query.then(|| change.sql()).flatten() {
            head.put(*b",\"query\":");
            put_jackson_string(shortened(&String::from_utf8_lossy(sql), settings.row_query_max_length), head);
        }
        head.put(*b",\"type\":");
        put_quoted(head, |out| out.extend_from_slice(self.operation.name().as_bytes()));
        head.put(*b",\"ts\":");
        head.put_number(change.event().header().time().seconds().into());

        let source = &mut scratch.source;
        source.clear();
        put_position(change, settings, source);
        if settings.server_id {
            source.extend_from_slice(settings.spelt(",\"server_id\":", ",\"serverId\":"));
            source.put_number(change.transaction().server_id().into());
        }
        if let Some(thread_id) = change.transaction().thread_id().filter(|_| settings.thread_id) {
            source.extend_from_slice(settings.spelt(",\"thread_id\":", ",\"threadId\":"));
            source.put_number(thread_id.into());
        }
        scratch.row.old.clear(0);
    }

    fn put_row(&mut self) {
        let Self { change, table, prepared, settings, scratch: Scratch { event, source, row }, .. } = self;
        let (tail_start, tail) = (event.text.len(), &mut event.text);
        tail.extend_from_slice(source);
        if settings.push_timestamp {
            let micros = wall_clock() / 1_000;
            tail.extend_from_slice(settings.spelt(",\"push_ts\":", ",\"pushTs\":"));
            tail.put_number(micros / 1_000_000);
            tail.push(b'.');
            tail.put_wide(micros % 1_000_000, 6);
        }
        if settings.primary_keys {
            tail.extend_from_slice(settings.spelt(",\"primary_key\":", ",\"primaryKey\":"));
            let start = tail.len();
            for &index in table.primary_key() {
                tail.push(b',');
                tail.extend_from_slice(row.value(index));
            }
            close(start, *b"[]", tail);
        }
        if settings.primary_key_columns {
            tail.extend_from_slice(settings.spelt(",\"primary_key_columns\":", ",\"primaryKeyColumns\":"));
            tail.extend_from_slice(&prepared.primary_key_columns);
        }
        row.put(prepared, settings, tail);
        tail.push(b'}');
        let key_start = tail.len();
        put_key(row, table, prepared, settings, tail);
        let partition = partition_of_row(row, table, change.transaction(), prepared, settings);
        event.rows.push(Span { tail: tail_start..key_start, key: key_start..tail.len(), partition });
    }
}

impl<'a> RowVisitor<'a> for Filler<'_> {
    #[inline]
    fn begin_image(&mut self, image: Image) -> Result<()> {
        self.in_old = (image, self.operation) == (Image::Before, Operation::Update);
        let RowText { newest, old } = &mut self.scratch.row;
        if self.in_old { old } else { newest }.clear(self.prepared.columns.len());
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, column: &'a Column, value: Value<'a>) -> Result<()> {
        let RowText { newest, old } = &mut self.scratch.row;
        if self.in_old { old } else { newest }.push(column.index(), value, self.prepared, self.settings)
    }

    /// Excluding a column is the way past a value that cannot be decoded.
    fn invalid(&mut self, column: &'a Column, _: &'a [u8], error: crate::Error) -> Result<()> {
        if self.prepared.columns.get(column.index()).is_some_and(|role| role.needed) { Err(error) } else { Ok(()) }
    }

    #[inline]
    fn end_row(&mut self) -> Result<()> {
        self.put_row();
        Ok(())
    }
}

/// Appends `position` and `gtid`, if they are asked for.
pub(super) fn put_position(change: &Change, settings: &Settings, out: &mut Vec<u8>) {
    if settings.binlog_position {
        out.put(*b",\"position\":");
        put_jackson_string(&format!("{}:{}", change.event().file().unwrap_or_default(), change.event().offset()), out);
    }
    if settings.gtid_position {
        out.put(*b",\"gtid\":");
        match change.transaction().gtid() {
            Some(gtid) => put_quoted(out, |out| gtid.put_text(out)),
            None => out.put(*b"null"),
        }
    }
}

/// The whole characters within `max_units` of UTF-16, where 0 is no limit.
fn shortened(text: &str, max_units: usize) -> &str {
    let mut units = 0;
    let is_past = |character: char| {
        units += character.len_utf16();
        units > max_units
    };
    (max_units > 0).then(|| text.get(..text.find(is_past)?)).flatten().unwrap_or(text)
}
