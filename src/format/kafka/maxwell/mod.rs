//! Maxwell's JSON: a message for each row, and for each change of schema.

mod ddl;
mod held;
mod image;
mod routing;
mod rows;
mod settings;
mod template;
mod value;
mod wkt;

use self::held::Held;
use self::rows::{EventText, Scratch};
use self::settings::Settings;
use self::template::Template;
use super::table::{Fate, warn_of_system_table, warn_of_unnamed};
use crate::change::{Change, ChangeKind};
use crate::error::Result;
use crate::event::Rows;
use crate::format::{Draft, Encoder, Medium, Output, State};
use crate::per_table::PerTable;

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
    tables: PerTable<Fate<Template>>,
    held: Held,
    scratch: Scratch,
}

impl MaxwellEncoder {
    /// An encoder with Maxwell's default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Fills `scratch`, if the rows are sent. The inner error is that of a row, and leaves the rows before it.
    fn fill(&mut self, change: &Change, rows: Rows<'_>) -> Result<Fate<Result<()>>> {
        let Self { settings, tables, scratch, .. } = self;
        Ok(
            match tables
                .for_rows(&rows, |table| Template::unless_left_out(table, change.event().format().server, settings))?
            {
                Fate::Sent(table) if table.sends(rows.operation()) => {
                    Fate::Sent(scratch.fill(change, rows, table, settings))
                }
                Fate::Sent(_) | Fate::Ignored => Fate::Ignored,
                Fate::System => Fate::System,
                Fate::Unnamed => Fate::Unnamed,
            },
        )
    }

    fn put_rows(&mut self, change: &Change, rows: Rows<'_>, out: &mut Output) -> Result<()> {
        match self.fill(change, rows)? {
            Fate::Sent(filled) => {
                self.held.add(change, &mut self.scratch.event, &self.settings, out)?;
                filled.or_else(|error| self.held.release(false, &self.settings, out).and(Err(error)))?;
            }
            Fate::Ignored => {}
            Fate::System => warn_of_system_table(change.event(), out),
            Fate::Unnamed => warn_of_unnamed(change.event(), out),
        }
        Ok(())
    }
}

impl Encoder for MaxwellEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| match (change.rows()?, change.kind()) {
            (Some(rows), _) => self.put_rows(change, rows, out),
            (_, ChangeKind::Statement) if self.settings.ddl => {
                ddl::encode(change, &self.settings, out).map_err(|error| change.event().pinpoint(error))
            }
            (_, kind @ (ChangeKind::Begin | ChangeKind::Commit | ChangeKind::Prepare | ChangeKind::Rollback)) => {
                self.held.learn_xid(change);
                self.held.end_transaction(kind == ChangeKind::Commit, &self.settings, out)
            }
            _ => Ok(()),
        })
    }

    fn draft(&mut self, change: &Change) -> Option<Draft> {
        let Ok(Fate::Sent(Ok(()))) = self.fill(change, change.rows().ok()??) else { return None };
        let event = &self.scratch.event;
        Some(Draft::new(event.clone(), event.head.len() + event.text.len()))
    }

    fn encode_draft(&mut self, change: &Change, mut draft: Draft, out: &mut Output) -> Result<()> {
        let Some(event) = draft.content::<EventText>() else { return self.encode(change, out) };
        out.whole_messages(|out| self.held.add(change, event, &self.settings, out))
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
