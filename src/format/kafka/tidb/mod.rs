//! The protobuf messages that TiDB's drainer sends to Kafka.

mod column;
mod layout;
mod messages;

use self::column::{partial_image, put_column};
use self::layout::Layout;
use self::messages::{Messages, earliest_ts};
use super::settings::{invalid, number};
use crate::change::{Change, ChangeKind};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Image, Operation, RowVisitor, Rows};
use crate::format::encoder::unknown_setting;
use crate::format::per_table::PerTable;
use crate::format::{Encoder, Medium, Output, TimeZone};
use crate::table::Column;
use crate::value::Value;

/// Writes what TiDB's drainer sends to Kafka: a protobuf `Binlog` for each transaction and each DDL statement.
///
/// It takes committed changes with whole rows, and holds a transaction's rows back until its `Commit`. One that
/// exceeds [`Output::max_message_bytes`], or 32 MiB if that is not set, is split between rows. In
/// [`Output::as_bytes`] each message follows its length, as a varint.
///
/// The settings are `cluster-id`, `topic-name` and `initial-commit-ts`.
#[derive(Clone, Debug)]
pub struct TidbEncoder {
    layouts: PerTable<Layout>,
    messages: Messages,
    buffers: Buffers,
    zone: TimeZone,
    has_topic_name: bool,
}

#[derive(Clone, Debug, Default)]
struct Buffers {
    before: Vec<u8>,
    after: Vec<u8>,
    text: Vec<u8>,
}

/// Some time in 2527, which leaves room to count on from it.
const MAX_INITIAL_TS: i64 = 1 << 62;

fn default_topic(cluster_id: u64) -> String {
    format!("{cluster_id}_obinlog")
}

impl Default for TidbEncoder {
    fn default() -> Self {
        Self {
            layouts: PerTable::default(),
            messages: Messages::new(default_topic(0)),
            buffers: Buffers::default(),
            zone: TimeZone::default(),
            has_topic_name: false,
        }
    }
}

impl TidbEncoder {
    /// An encoder for the topic `0_obinlog`.
    pub fn new() -> Self {
        Self::default()
    }

    /// The `commit_ts` of the last message; before the first, `initial-commit-ts` or 0.
    ///
    /// Consumers skip a message whose `commit_ts` does not rise. Save this with each checkpoint and set it as
    /// `initial-commit-ts` on a restart, so that it rises even where commit times do not.
    pub fn last_commit_ts(&self) -> i64 {
        self.messages.commit_ts
    }

    fn rows(&mut self, rows: Rows<'_>, out: &mut Output) -> Result<()> {
        let Self { layouts, messages, buffers, zone, .. } = self;
        let (layout, operation) = (layouts.get(&rows, Layout::new)?, rows.operation());
        let (image, missing, place) = (Image::Before, 0, None);
        rows.apply_json_diffs()?.visit(&mut Mutations {
            layout,
            operation,
            image,
            missing,
            place,
            messages,
            buffers,
            zone,
            out,
        })
    }

    fn statement(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        let (Some(query), Some(first)) = (change.statement()?, change.event().schema_changes().first()) else {
            return Ok(());
        };
        let (database, table) = match &first.renamed_to {
            Some((database, table)) => (database, table.as_str()),
            None => (&first.database, first.table.as_deref().unwrap_or_default()),
        };
        // A statement with a binary literal is not text, and goes as it was logged.
        let text = query.sql_text();
        let sql = text.as_deref().map_or(query.sql(), str::as_bytes);
        // MySQL ends the DDL of a CREATE TABLE ... SELECT with these words, which only a replica accepts.
        let sql = sql.strip_suffix(b" START TRANSACTION").unwrap_or(sql);
        self.messages.put_ddl(database, table, sql, out)
    }

    fn step(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        self.messages.earliest_ts = earliest_ts(change.transaction());
        match change.kind() {
            ChangeKind::Begin => self.messages.discard(),
            ChangeKind::Rows => change.rows()?.map_or(Ok(()), |rows| self.rows(rows, out))?,
            ChangeKind::Statement => self.statement(change, out)?,
            ChangeKind::Commit => self.messages.flush(out)?,
            ChangeKind::Savepoint | ChangeKind::Other => {}
            ChangeKind::RollbackToSavepoint | ChangeKind::Prepare | ChangeKind::Rollback => {
                let message = "the tidb format takes only committed changes, since it cannot take a row back";
                return Err(Error::new(ErrorKind::InvalidArgument, message));
            }
        }
        Ok(())
    }
}

impl Encoder for TidbEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| self.step(change, out)).map_err(|error| change.event().pinpoint(error))
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        match name {
            "cluster-id" => {
                let topic = default_topic(number(name, value)?);
                if !self.has_topic_name {
                    self.messages.topic = topic;
                }
            }
            "topic-name" if value.is_empty() => return Err(invalid(name, value, "a topic's name")),
            "topic-name" => (self.messages.topic, self.has_topic_name) = (value.to_owned(), true),
            "initial-commit-ts" => match number(name, value)? {
                // -1 is the drainer's default.
                commit_ts @ -1..=MAX_INITIAL_TS => self.messages.commit_ts = self.messages.commit_ts.max(commit_ts),
                _ => return Err(invalid(name, value, "a number from -1 to 2^62")),
            },
            _ => return Err(unknown_setting(name, &["cluster-id", "topic-name", "initial-commit-ts"])),
        }
        Ok(())
    }

    fn set_time_zone(&mut self, zone: TimeZone) {
        self.zone = zone;
    }

    fn medium(&self) -> Medium {
        Medium::KafkaBinary
    }
}

/// Turns the rows of one event into mutations.
struct Mutations<'e> {
    layout: &'e Layout,
    operation: Operation,
    image: Image,
    /// How many values the images of this row still lack.
    missing: usize,
    place: Option<usize>,
    messages: &'e mut Messages,
    buffers: &'e mut Buffers,
    zone: &'e TimeZone,
    out: &'e mut Output,
}

impl Mutations<'_> {
    #[inline(always)]
    fn is_shown(&self, column: &Column) -> bool {
        self.layout.is_shown.get(column.index()) == Some(&true)
    }
}

impl<'a> RowVisitor<'a> for Mutations<'_> {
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
        let images = [self.buffers.before.as_slice(), &self.buffers.after];
        self.messages.add(&self.layout.fields, &mut self.place, self.operation, images, self.out)
    }
}
