//! What surrounds the rows of a message.

use super::super::clock::wall_clock;
use super::super::java_json::put_jackson_string;
use super::settings::{Op, Settings};
use super::transaction::Counter;
use crate::change::{Change, ChangeKind, Control};
use crate::digits::Sink;
use crate::event::Event;
use crate::format::json_text::{put_optional_string, put_quoted, put_string};

/// The release whose messages these are.
const VERSION: &str = "3.6.1.Final";
pub(super) const NULL: &[u8] = b"null";

/// The parts that the messages of one event share.
#[derive(Clone, Debug, Default)]
pub(super) struct Envelope {
    /// From `source` to its `row`.
    head: Vec<u8>,
    /// From there to `transaction`.
    tail: Vec<u8>,
    /// From `op` to the end.
    clock: Vec<u8>,
}

impl Envelope {
    pub(super) fn start(&mut self, change: &Change, database: &str, table: &str, settings: &Settings) {
        self.head.clear();
        self.head.push(b',');
        put_place(change, database, Some(table), settings, &mut self.head);
        self.tail.clear();
        put_session(change, settings, &mut self.tail);
        self.tail.put(*b",\"transaction\":");

        let (out, now) = (&mut self.clock, wall_clock());
        out.clear();
        out.put(*b"\",\"ts_ms\":");
        out.put_number(now / 1_000_000);
        put_fine_times(now, out);
        out.push(b'}');
    }

    #[inline]
    pub(super) fn put(
        &self,
        op: Op,
        [before, after]: [&[u8]; 2],
        row: u64,
        counter: Option<&mut Counter<'_>>,
        out: &mut Vec<u8>,
    ) {
        out.put(*b"{\"before\":");
        out.extend_from_slice(before);
        out.put(*b",\"after\":");
        out.extend_from_slice(after);
        out.extend_from_slice(&self.head);
        out.put_number(row);
        out.extend_from_slice(&self.tail);
        match counter {
            Some(counter) => counter.put_next(out),
            None => out.put(*b"null"),
        }
        out.put(*b",\"op\":\"");
        out.push(op as u8);
        out.extend_from_slice(&self.clock);
    }
}

pub(super) fn connector(event: &Event) -> &'static str {
    if event.format().server.is_mariadb() { "mariadb" } else { "mysql" }
}

/// Appends the member `source` of a statement's message.
pub(super) fn put_source(change: &Change, database: &str, table: Option<&str>, settings: &Settings, out: &mut Vec<u8>) {
    put_place(change, database, table, settings, out);
    out.push(b'0');
    put_session(change, settings, out);
}

fn put_place(change: &Change, database: &str, table: Option<&str>, settings: &Settings, out: &mut Vec<u8>) {
    let (event, gtid) = (change.event(), change.transaction().gtid());
    let micros = source_micros(change);
    let nanos = if change.kind() == ChangeKind::Rows { micros * 1000 } else { micros / 1000 * 1_000_000 };
    out.put(*b"\"source\":{\"version\":");
    put_string(VERSION, out);
    out.put(*b",\"connector\":");
    put_string(connector(event), out);
    out.put(*b",\"name\":");
    put_string(&settings.topic_prefix, out);
    out.put(*b",\"ts_ms\":");
    out.put_number(nanos / 1_000_000);
    out.put(*b",\"snapshot\":\"false\",\"db\":");
    put_jackson_string(database, out);
    out.put(*b",\"sequence\":null");
    put_fine_times(nanos, out);
    out.put(*b",\"table\":");
    match table {
        Some(table) => put_jackson_string(table, out),
        None => out.extend_from_slice(NULL),
    }
    out.put(*b",\"server_id\":");
    out.put_number(event.header().server_id().into());
    out.put(*b",\"gtid\":");
    match gtid {
        Some(gtid) => put_quoted(out, |out| gtid.put_text(out)),
        None => out.extend_from_slice(NULL),
    }
    out.put(*b",\"file\":");
    // The schema does not allow null.
    put_optional_string(event.file().or(settings.value_schemas.then_some("")), out);
    out.put(*b",\"pos\":");
    out.put_number(event.offset());
    out.put(*b",\"row\":");
}

fn put_session(change: &Change, settings: &Settings, out: &mut Vec<u8>) {
    let (rows, transaction) = (Some(change).filter(|change| change.kind() == ChangeKind::Rows), change.transaction());
    // Debezium learns the thread only from a `BEGIN`.
    let follows_begin = match rows {
        Some(_) => transaction.xa_id().is_none(),
        None => change.sql().is_some_and(|sql| Control::of(sql) == Control::StatementThatBegins),
    };
    out.put(*b",\"thread\":");
    match transaction.thread_id().filter(|_| follows_begin) {
        Some(thread) => out.put_number(thread.into()),
        None => out.extend_from_slice(NULL),
    }
    out.put(*b",\"query\":");
    match rows.filter(|_| settings.include_query).and_then(Change::sql) {
        Some(sql) => put_jackson_string(&String::from_utf8_lossy(sql), out),
        None => out.extend_from_slice(NULL),
    }
    out.push(b'}');
}

/// The commit time where a GTID event gives it to the microsecond; otherwise the event's own second.
pub(super) fn source_micros(change: &Change) -> u64 {
    let transaction = change.transaction();
    let commit = transaction.gtid().map(|_| transaction.original_commit_time()).filter(|time| time.precision() > 0);
    commit.unwrap_or(change.event().header().time()).as_micros().unsigned_abs()
}

fn put_fine_times(nanos: u64, out: &mut Vec<u8>) {
    out.put(*b",\"ts_us\":");
    out.put_number(nanos / 1000);
    out.put(*b",\"ts_ns\":");
    out.put_number(nanos);
}
