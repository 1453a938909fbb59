//! Maxwell's JSON: a message for each row, and for each change of schema.

mod ddl;
mod held;
mod image;
mod prepared;
mod routing;
mod rows;
mod settings;
mod value;
mod wkt;

use self::held::Held;
use self::prepared::Prepared;
use self::rows::Scratch;
use self::settings::Settings;
use crate::change::{Change, ChangeKind};
use crate::error::Result;
use crate::format::per_table::PerTable;
use crate::format::{Encoder, Medium, Output, State};

/// Writes the messages of Maxwell's Kafka producer, with its keys, topics and partitions.
///
/// The last row of a transaction has `"commit":true`, so each row is held back until the next row or the
/// transaction's end. Only committed changes have their `xid` on every row.
///
/// ```
/// use binlogue::format::{Encoder, MaxwellEncoder};
///
/// let mut encoder = MaxwellEncoder::new();
/// encoder.set("kafka_topic", "cdc.%{database}")?;
/// encoder.set("output_ddl", "true")?;
/// # Ok::<(), binlogue::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct MaxwellEncoder {
    settings: Settings,
    tables: PerTable<Prepared>,
    held: Held,
    scratch: Scratch,
}

impl MaxwellEncoder {
    /// An encoder with Maxwell's default settings.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Encoder for MaxwellEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        let Self { settings, tables, held, scratch } = self;
        out.whole_messages(|out| match (change.rows()?, change.kind()) {
            (Some(rows), _) => {
                let table = tables.get(&rows, |table| Prepared::new(table, settings))?;
                rows::encode(change, rows, table, settings, held, scratch, out)
            }
            (_, ChangeKind::Statement) if settings.ddl => {
                ddl::encode(change, settings, out).map_err(|error| change.event().pinpoint(error))
            }
            (_, kind @ (ChangeKind::Begin | ChangeKind::Commit | ChangeKind::Prepare | ChangeKind::Rollback)) => {
                held.learn_xid(change);
                held.end_transaction(kind == ChangeKind::Commit, settings, out)
            }
            _ => Ok(()),
        })
    }

    fn finish(&mut self, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| self.held.end_transaction(false, &self.settings, out))
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        self.tables = PerTable::default();
        self.settings.set(name, value)
    }

    fn state(&self) -> State {
        State::Transaction
    }

    fn medium(&self) -> Medium {
        Medium::KafkaJson
    }
}
