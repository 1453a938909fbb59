//! The protobuf messages that TiDB's drainer sends to Kafka.

mod column;
mod layout;
mod messages;
mod mutations;

use self::layout::Layout;
use self::messages::{Messages, earliest_ts};
use self::mutations::{Buffers, Mutations};
use super::settings::{invalid, number};
use super::table::warn_of_system_table;
use crate::change::{Change, ChangeKind};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Rows;
use crate::format::encoder::unknown_setting;
use crate::format::{Draft, Encoder, Medium, Output, TimeZone};
use crate::per_table::PerTable;

const SETTINGS: [&str; 4] = ["cluster-id", "topic-name", "initial-commit-ts", "ignore-schemas"];
const IGNORED_BY_DEFAULT: &str = "INFORMATION_SCHEMA,PERFORMANCE_SCHEMA,mysql";

/// Writes what TiDB's drainer sends to Kafka: a protobuf `Binlog` for each transaction and each DDL statement.
///
/// It takes committed changes with whole rows, and holds a transaction's rows back until its `Commit`. One that
/// exceeds [`Output::max_message_bytes`], or 32 MiB if that is not set, is split between rows. In
/// [`Output::as_bytes`] each message follows its length, as a varint.
///
/// The settings are `cluster-id`, `topic-name`, `initial-commit-ts` and `ignore-schemas`.
#[derive(Clone, Debug)]
pub struct TidbEncoder {
    /// `None` for a table that is ignored.
    layouts: PerTable<Option<Layout>>,
    ignored: Ignored,
    mutations: Mutations,
    messages: Messages,
    buffers: Buffers,
    zone: TimeZone,
    has_topic_name: bool,
}

/// The databases that are left out, in lower case.
#[derive(Clone, Debug)]
struct Ignored(Vec<String>);

impl Ignored {
    fn new(list: &str) -> Self {
        Self(list.split(',').map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty()).collect())
    }

    fn has(&self, database: &str) -> bool {
        self.0.contains(&database.to_lowercase())
    }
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
            ignored: Ignored::new(IGNORED_BY_DEFAULT),
            mutations: Mutations::default(),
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

    /// Fills `mutations`, unless the table is ignored. The inner error is that of a row, and leaves the rows before it.
    fn fill(&mut self, rows: Rows<'_>) -> Result<Option<Result<()>>> {
        let Self { layouts, mutations, buffers, zone, ignored, .. } = self;
        let layout = layouts
            .for_rows(&rows, |table| (!ignored.has(table.database())).then(|| Layout::new(table)).transpose())?;
        Ok(layout.as_ref().map(|layout| mutations.fill(rows, layout, zone, buffers)))
    }

    fn rows(&mut self, rows: Rows<'_>, out: &mut Output) -> Result<()> {
        let event = rows.event();
        let Some(filled) = self.fill(rows)? else {
            warn_of_system_table(event, out);
            return Ok(());
        };
        self.messages.add(&self.mutations, out).and(filled)
    }

    fn statement(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        // The first name that is not ignored. A new name comes before the old.
        let mut names = change.event().schema_changes().iter().flat_map(|step| {
            let new = step.renamed_to.as_ref().map(|(database, table)| (database, table.as_str()));
            new.into_iter().chain([(&step.database, step.table.as_deref().unwrap_or_default())])
        });
        let (Some(query), Some((database, table))) =
            (change.statement()?, names.find(|name| !self.ignored.has(name.0)))
        else {
            return Ok(());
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

    fn draft(&mut self, change: &Change) -> Option<Draft> {
        let Ok(Some(Ok(()))) = self.fill(change.rows().ok()??) else { return None };
        Some(Draft::new(self.mutations.clone(), self.mutations.fields.len()))
    }

    fn encode_draft(&mut self, change: &Change, mut draft: Draft, out: &mut Output) -> Result<()> {
        let Some(mutations) = draft.content::<Mutations>() else { return self.encode(change, out) };
        self.messages.earliest_ts = earliest_ts(change.transaction());
        out.whole_messages(|out| self.messages.add(mutations, out)).map_err(|error| change.event().pinpoint(error))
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
            "ignore-schemas" => (self.ignored, self.layouts) = (Ignored::new(value), PerTable::default()),
            _ => return Err(unknown_setting(name, &SETTINGS)),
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
