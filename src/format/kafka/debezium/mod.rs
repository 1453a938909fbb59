//! Debezium's change events.

mod columns;
mod connect;
mod envelope;
mod layout;
mod number;
mod rows;
mod settings;
mod statement;
mod table_change;
mod time;
mod transaction;
mod value;

use self::envelope::{Envelope, connector};
use self::layout::Layout;
use self::rows::{ImageText, RowMessages};
use self::settings::{Op, Settings};
use self::transaction::Transactions;
use super::table::warn_of_system_table;
use crate::change::{Change, ChangeKind};
use crate::error::Result;
use crate::event::{Operation, Rows};
use crate::format::{Encoder, Medium, Output, State};
use crate::per_table::PerTable;

/// Writes what Debezium's MySQL connector sends through Kafka Connect's JSON converter: an envelope for each row, with
/// its topic and key, and tombstones.
///
/// It needs column names and full row images. Its [settings](Encoder::set) have Debezium's names:
///
/// | For | Settings |
/// |---|---|
/// | Topics | `topic.prefix`, `include.schema.changes`, `provide.transaction.metadata`, `topic.transaction` |
/// | Messages | `skipped.operations`, `tombstones.on.delete`, `table.ignore.builtin`, `include.query` |
/// | Columns | `column.include.list`, `column.exclude.list`, `message.key.columns` |
/// | Values | `decimal.handling.mode`, `bigint.unsigned.handling.mode`, `binary.handling.mode`, `time.precision.mode` |
/// | Schemas | `schemas.enable`, `key.converter.schemas.enable`, `value.converter.schemas.enable` |
#[derive(Clone, Debug, Default)]
pub struct DebeziumEncoder {
    settings: Settings,
    tables: PerTable<Layout>,
    envelope: Envelope,
    images: [ImageText; 2],
    transactions: Transactions,
}

impl DebeziumEncoder {
    /// An encoder with the topic prefix `binlogue`, no schemas, no schema-change messages, and otherwise Debezium's
    /// defaults.
    pub fn new() -> Self {
        Self::default()
    }

    fn rows(&mut self, change: &Change, rows: Rows<'_>, out: &mut Output) -> Result<()> {
        let Self { settings, tables, envelope, images: [latest, previous], transactions } = self;
        transactions.announce(change, settings, out)?;
        let (database, name) = (rows.table().database(), rows.table().name());
        let op = match rows.operation() {
            Operation::Insert => Op::Create,
            Operation::Update => Op::Update,
            Operation::Delete => Op::Delete,
        };
        if settings.skips(op) {
            return Ok(());
        }
        if settings.ignores(database) {
            warn_of_system_table(change.event(), out);
            return Ok(());
        }
        let layout = tables.for_rows(&rows, |table| Layout::new(table, connector(rows.event()), settings))?;
        envelope.start(change, database, name, settings);
        let counter = transactions.counter(database, name);
        let mut messages = RowMessages { settings, layout, envelope, counter, op, row: 0, latest, previous, out };
        rows.apply_json_diffs()?.visit(&mut messages)
    }

    fn statement(&self, change: &Change, out: &mut Output) -> Result<()> {
        if !self.settings.skips(Op::Truncate) {
            statement::put_truncations(change, &self.settings, out)?;
        }
        if self.settings.schema_changes { statement::put_schema_changes(change, &self.settings, out) } else { Ok(()) }
    }

    fn other(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        match change.kind() {
            ChangeKind::Statement => self.statement(change, out).map_err(|error| change.event().pinpoint(error))?,
            _ if !self.settings.transactions => {}
            ChangeKind::Begin => self.transactions.start(change),
            ChangeKind::Commit => self.transactions.commit(change, &self.settings, out)?,
            ChangeKind::Prepare | ChangeKind::Rollback => self.transactions.forget(),
            _ => {}
        }
        Ok(())
    }
}

impl Encoder for DebeziumEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| match change.rows()? {
            Some(rows) => self.rows(change, rows, out),
            None => self.other(change, out),
        })
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        // Both cache values derived from the settings.
        (self.tables, self.transactions) = Default::default();
        self.settings.set(name, value)
    }

    fn state(&self) -> State {
        if self.settings.transactions { State::Transaction } else { State::None }
    }

    fn medium(&self) -> Medium {
        Medium::KafkaJson
    }
}
