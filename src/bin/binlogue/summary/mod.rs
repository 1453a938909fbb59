//! What a transaction did, gathered in bounded memory and without decoding a value.

pub mod replication;
pub mod table_counts;

use std::collections::HashSet;
use std::fmt::Write;

use binlogue::{Change, ChangeKind, Event, Result, Transaction};

use self::replication::Replication;
use self::table_counts::{Counts, Tables, table_name};
use crate::options::source::Source;
use crate::options::time::Zone;
use crate::output::json::{Json, array, fields, object, plain};

const MAX_PREPARED: usize = 10_000;
const MAX_STATEMENTS: usize = 10;
const LONGEST_STATEMENT: usize = 1000;

/// Turns changes, in log order, into summaries.
pub struct Summaries {
    open: Option<Summary>,
    /// That of the latest transaction, selected or not.
    latest: Replication,
    selects_content: bool,
    /// The XA transactions with selected changes, whose outcome comes in a transaction that has none.
    prepared: HashSet<String>,
}

impl Summaries {
    pub fn new(source: &Source) -> Self {
        let (latest, prepared) = (Replication::default(), HashSet::new());
        Self { open: None, latest, selects_content: source.selects_content(), prepared }
    }

    /// Gives a transaction at its end, unless tables or rows are selected and it has none of them.
    pub fn push(&mut self, change: &Change) -> Result<Option<Summary>> {
        let open = self.open.get_or_insert_with(|| {
            self.latest = Replication::new(change.event(), &self.latest);
            Summary::new(change, self.latest)
        });
        if !open.push(change)? {
            return Ok(None);
        }
        Ok(self.open.take().filter(|summary| !self.selects_content || self.is_selected(summary, change.kind())))
    }

    fn is_selected(&mut self, summary: &Summary, end: ChangeKind) -> bool {
        let has_content = !summary.tables.entries.is_empty() || summary.statement_count > 0;
        let Some(xa_id) = summary.transaction.xa_id() else { return has_content };
        if end != ChangeKind::Prepare {
            // Past the limit every outcome is listed, so that none is lost.
            return has_content || self.prepared.len() >= MAX_PREPARED || self.prepared.remove(xa_id);
        }
        if has_content && self.prepared.len() < MAX_PREPARED {
            self.prepared.insert(xa_id.to_owned());
        }
        has_content
    }
}

/// One transaction, as it was logged.
pub struct Summary {
    pub transaction: Transaction,
    pub replication: Replication,
    /// The latest event seen.
    last: Event,
    /// The size in the file, which for a compressed transaction is the compressed size.
    pub bytes: u64,
    pub is_compressed: bool,
    pub tables: Tables,
    /// The length of all its SQL text.
    pub sql_bytes: u64,
    outcome: &'static str,
    /// Whether a `ROLLBACK TO` may have taken back some of the rows counted.
    rolls_back_part: bool,
    statements: Vec<String>,
    statement_count: u64,
    /// The last change, if it is rows that do not end their statement.
    unended: Option<Change>,
}

impl Summary {
    /// Adds a change, and says whether it was the last.
    fn push(&mut self, change: &Change) -> Result<bool> {
        // The end of a transaction that the log gives up comes with its first event.
        let (event, transaction) = (change.event(), change.transaction());
        let is_at_start = event.offset() == transaction.offset() && event.file() == transaction.file();
        if !is_at_start {
            self.advance(event);
        }
        match change.kind() {
            ChangeKind::Rows | ChangeKind::Statement => self.add(change)?,
            ChangeKind::RollbackToSavepoint => self.rolls_back_part = true,
            ChangeKind::Commit => self.outcome = "commit",
            ChangeKind::Prepare => self.outcome = "prepare",
            ChangeKind::Rollback => self.outcome = if change.is_given_up() { "unfinished" } else { "rollback" },
            _ => {}
        }
        Ok(!self.outcome.is_empty())
    }

    fn new(first: &Change, replication: Replication) -> Self {
        Self {
            transaction: first.transaction().clone(),
            replication,
            last: first.event().clone(),
            bytes: first.event().end_offset().saturating_sub(first.transaction().offset()),
            is_compressed: false,
            tables: Tables::default(),
            sql_bytes: 0,
            outcome: "",
            rolls_back_part: false,
            statements: Vec::new(),
            statement_count: 0,
            unended: None,
        }
    }

    fn advance(&mut self, event: &Event) {
        // In relay logs, a transaction can go on in the next file.
        let from = if event.file() == self.last.file() { self.last.end_offset() } else { event.offset() };
        self.bytes += event.end_offset().saturating_sub(from);
        self.is_compressed |= event.is_in_payload();
        self.last = event.clone();
    }

    fn add(&mut self, change: &Change) -> Result<()> {
        let rows = change.rows()?;
        if let Some(rows) = rows {
            self.tables.add(change.event().table(), Counts::of(rows)?);
        }
        // A statement's rows may take many events, which share its text. A selection can leave out the last.
        let is_known = |sql: &[u8]| self.unended.as_ref().and_then(Change::sql).is_some_and(|it| std::ptr::eq(it, sql));
        if let Some(sql) = change.sql().filter(|sql| !is_known(sql)) {
            self.statement_count += 1;
            self.sql_bytes += sql.len() as u64;
            if self.statements.len() < MAX_STATEMENTS {
                let decoded = change.query()?.and_then(|query| query.sql_text().ok());
                self.statements.push(shortened(decoded.as_deref().map_or(sql, str::as_bytes)));
            }
        }
        self.unended = rows.is_some_and(|rows| !rows.is_statement_end()).then(|| change.clone());
        Ok(())
    }

    fn omitted_statements(&self) -> u64 {
        self.statement_count - self.statements.len() as u64
    }

    /// The line still holds whatever control characters the log does.
    pub fn to_text(&self, zone: &Zone) -> String {
        let transaction = &self.transaction;
        let mut line = format!("{}:{}-", transaction.file().unwrap_or("-"), transaction.offset());
        if self.last.file() != transaction.file() {
            let _ = write!(line, "{}:", self.last.file().unwrap_or("-"));
        }
        let (end, time) = (self.last.end_offset(), zone.format(transaction.commit_time()));
        let _ = write!(line, "{end} {time} {} {} {} bytes", gtid_text(transaction), self.outcome, self.bytes);
        if self.rolls_back_part {
            line.push_str("; partly rolled back");
        }
        if let Some(lag) = self.replication.replica_lag() {
            let _ = write!(line, "; lag {lag}");
        }
        if let Some(count @ 1..) = self.replication.parallel_with {
            let _ = write!(line, "; parallel with {count} before");
        }
        if let Some(xa_id) = transaction.xa_id() {
            let _ = write!(line, "; XA {xa_id}");
        }
        for (table, counts) in &self.tables.entries {
            let _ = write!(line, "; {}", table_name(table.as_ref()));
            let all = [(counts.inserts, "inserted"), (counts.updates, "updated"), (counts.deletes, "deleted")];
            for (count, verb) in all.into_iter().filter(|(count, _)| *count > 0) {
                let _ = write!(line, " {count} {verb}");
            }
        }
        if !self.statements.is_empty() {
            line.push_str(" --");
            self.statements.join("; ").split_whitespace().for_each(|word| line.extend([" ", word]));
        }
        if self.omitted_statements() > 0 {
            let _ = write!(line, "; and {} more", self.omitted_statements());
        }
        line
    }

    pub fn json(&self, zone: &Zone) -> impl Json {
        let Self { transaction, replication, .. } = self;
        object(move |out| {
            fields!(out,
                "file": transaction.file(), "pos": transaction.offset(),
                "end_file": self.last.file(), "end_pos": self.last.end_offset(),
                "gtid": transaction.gtid().map(plain), "time": zone.format(transaction.commit_time()),
                "server_id": transaction.server_id(), "thread_id": transaction.thread_id(),
                "xa_id": transaction.xa_id(),
                "outcome": self.outcome, "partly_rolled_back": self.rolls_back_part,
                "bytes": self.bytes, "compressed": self.is_compressed,
                "rows": self.tables.rows(), "tables": self.tables.json(),
                "sql": array(&self.statements), "sql_omitted": self.omitted_statements(),
                "original_time": replication.original_time.map(|time| zone.format(time)),
                "lag_seconds": replication.lag,
                "last_committed": replication.last_committed, "sequence_number": replication.sequence_number,
                "commit_id": replication.commit_id, "parallel_with": replication.parallel_with,
            );
        })
    }
}

pub fn gtid_text(transaction: &Transaction) -> String {
    transaction.gtid().map_or_else(|| "-".to_owned(), |gtid| gtid.to_string())
}

fn shortened(sql: &[u8]) -> String {
    if sql.len() <= LONGEST_STATEMENT {
        return String::from_utf8_lossy(sql).into_owned();
    }
    // The cut may fall inside a character.
    format!("{}...", String::from_utf8_lossy(&sql[..LONGEST_STATEMENT]).trim_end_matches('\u{fffd}'))
}
