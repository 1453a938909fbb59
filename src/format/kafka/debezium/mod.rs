//! Debezium's change events.

mod envelope;
mod layout;
mod number;
mod rows;
mod settings;
mod time;
mod value;

use self::envelope::{Envelope, NULL};
use self::layout::Layout;
use self::rows::{ImageText, RowMessages};
use self::settings::{Op, Settings};
use crate::change::{Change, ChangeKind};
use crate::error::Result;
use crate::event::{Operation, Rows};
use crate::format::per_table::PerTable;
use crate::format::{Encoder, Medium, Message, Output, State};
use crate::schema::SchemaChangeKind;

/// Writes what Debezium's MySQL connector sends through Kafka Connect's JSON converter with `schemas.enable=false`:
/// an envelope for each row, with its topic and key, and tombstones. It writes no schema-change messages.
///
/// It needs column names and full row images. [`set`](Encoder::set) takes `topic.prefix`, `decimal.handling.mode`,
/// `bigint.unsigned.handling.mode`, `binary.handling.mode`, `tombstones.on.delete`, `include.query` and
/// `skipped.operations`.
#[derive(Clone, Debug, Default)]
pub struct DebeziumEncoder {
    settings: Settings,
    tables: PerTable<Layout>,
    envelope: Envelope,
    images: [ImageText; 2],
}

impl DebeziumEncoder {
    /// An encoder with Debezium's defaults, and the topic prefix `binlogue`.
    pub fn new() -> Self {
        Self::default()
    }

    fn rows(&mut self, change: &Change, rows: Rows<'_>, out: &mut Output) -> Result<()> {
        let Self { settings, tables, envelope, images: [latest, previous] } = self;
        let op = match rows.operation() {
            Operation::Insert => Op::Create,
            Operation::Update => Op::Update,
            Operation::Delete => Op::Delete,
        };
        if settings.skips(op) {
            return Ok(());
        }
        let layout = tables.get(&rows, |table| Layout::new(table, settings))?;
        envelope.start(change, rows.table().database(), rows.table().name(), settings);
        let mut messages = RowMessages { settings, layout, envelope, op, row: 0, latest, previous, out };
        rows.apply_json_diffs()?.visit(&mut messages)
    }

    fn truncations(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        let event = change.event();
        for effect in event.schema_changes() {
            let (SchemaChangeKind::TruncateTable, Some(table)) = (effect.kind, &effect.table) else { continue };
            let topic = self.settings.topic(&effect.database, table);
            self.envelope.start(change, &effect.database, table, &self.settings);
            self.envelope.put(Op::Truncate, [NULL, NULL], 0, &mut out.bytes);
            out.end_routed_line(Message { topic: Some(&topic), ..Message::default() })
                .map_err(|error| event.pinpoint(error.in_table(format_args!("{}.{table}", effect.database))))?;
        }
        Ok(())
    }
}

impl Encoder for DebeziumEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| match change.rows()? {
            Some(rows) => self.rows(change, rows, out),
            None if change.kind() == ChangeKind::Statement && !self.settings.skips(Op::Truncate) => {
                self.truncations(change, out)
            }
            None => Ok(()),
        })
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        // Each holds its topic.
        self.tables = PerTable::default();
        self.settings.set(name, value)
    }

    fn state(&self) -> State {
        State::None
    }

    fn medium(&self) -> Medium {
        Medium::KafkaJson
    }
}
