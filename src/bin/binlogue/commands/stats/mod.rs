//! `binlogue stats`

mod largest;
mod text;
mod timeline;

use std::cmp::Reverse;
use std::sync::Arc;

use binlogue::{Change, Changes, Error, ErrorKind, Event, EventType, Result, RowChange, Table, Timestamp};

use self::largest::Largest;
use self::timeline::{Timeline, Totals};
use crate::options::source::{self, Next, Source};
use crate::options::time::Zone;
use crate::output::colour::{self, BOLD};
use crate::output::json::{Json, Written, array, fields, logged_fields, object};
use crate::output::report::Report;
use crate::output::stdout;
use crate::summary::replication::{Lags, Rounds};
use crate::summary::table_counts::Tables;
use crate::summary::{Summaries, Summary};

#[derive(clap::Args)]
#[command(mut_arg("follow", |arg| arg.hide(true)), after_help = "Examples:
  binlogue stats mysql-bin.0*
  binlogue stats --top 3 --database shop mysql-bin.000042")]
pub struct Arguments {
    /// The output format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// How many of the largest tables, transactions, events and rows to list; JSON has every table
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(..=1000))]
    top: u16,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Tables, with bars on a terminal
    Text,
    /// One object
    Json,
}

/// An event, or one of its rows.
pub struct EventPosition {
    pub file: Option<String>,
    pub pos: u64,
    pub event_type: EventType,
    pub table: Option<Arc<Table>>,
    /// Counted from 1.
    pub row: Option<u64>,
}

impl EventPosition {
    fn new(event: &Event, row: Option<u64>) -> Self {
        let (file, table) = (event.file().map(str::to_owned), event.table().cloned());
        Self { file, pos: event.offset(), event_type: event.event_type(), table, row }
    }
}

/// Everything logged counts, even what was rolled back, since it takes room all the same.
pub struct Stats {
    pub total: Totals,
    pub sql_bytes: u64,
    pub compressed: u64,
    pub times: Option<(Timestamp, Timestamp)>,
    pub lags: Lags,
    pub rounds: Rounds,
    pub tables: Tables,
    pub timeline: Timeline,
    /// As text and as JSON, since a `Summary` would keep its read buffer alive.
    pub transactions: Largest<(String, Vec<u8>)>,
    pub events: Largest<EventPosition>,
    pub rows: Largest<EventPosition>,
}

pub fn run(Arguments { format, top, source }: &Arguments, report: &Report) -> Result<()> {
    if matches!(format, Format::Text) {
        colour::highlight(&[
            ("  Tables", BOLD),
            ("  Time", BOLD),
            ("  Largest transactions", BOLD),
            ("  Largest events", BOLD),
            ("  Largest rows", BOLD),
        ]);
    }
    if source.follows() {
        return Err(Error::new(ErrorKind::InvalidArgument, "stats prints at the end, so it cannot --follow; txns can"));
    }
    let (zone, mut stats) = (source.output_zone()?, Stats::new((*top).into()));
    let outcome = stats.read(source.changes(report)?.uncommitted(), source, &zone, report);
    if outcome.is_err() && stats.total.transactions == 0 {
        return outcome;
    }
    stats.tables.entries.sort_by_key(|(_, counts)| Reverse(counts.bytes));
    let text = match format {
        Format::Text => text::render(&stats, (*top).into(), &zone, stdout::is_terminal()).into_bytes(),
        Format::Json => [stats.json(&zone).into_bytes(), vec![b'\n']].concat(),
    };
    stdout::write(&text).and(outcome)
}

impl Stats {
    fn new(top: usize) -> Self {
        Self {
            total: Totals::default(),
            sql_bytes: 0,
            compressed: 0,
            times: None,
            lags: Lags::default(),
            rounds: Rounds::default(),
            tables: Tables::default(),
            timeline: Timeline::default(),
            transactions: Largest::new(top),
            events: Largest::new(top),
            rows: Largest::new(top),
        }
    }

    fn read(&mut self, mut changes: Changes, source: &Source, zone: &Zone, report: &Report) -> Result<()> {
        let mut summaries = Summaries::new(source);
        while let Next::Change(change) = source::next(&mut changes, report)? {
            self.measure(&change)?;
            if let Some(summary) = summaries.push(&change)? {
                self.add(&summary, zone);
            }
        }
        Ok(())
    }

    fn measure(&mut self, change: &Change) -> Result<()> {
        let (event, rows) = (change.event(), change.rows()?);
        let size = event.header().size().into();
        if rows.is_some() || change.query()?.is_some() {
            self.events.offer(size, || EventPosition::new(event, None));
        }
        // No row is larger than its event, unless MariaDB deflated that.
        let is_deflated =
            (EventType::WRITE_ROWS_COMPRESSED_V1..=EventType::DELETE_ROWS_COMPRESSED).contains(&event.event_type());
        if let Some(rows) = rows.filter(|_| is_deflated || self.rows.would_keep(size)) {
            for (number, row) in (1..).zip(rows) {
                self.rows.offer(row_size(row?), || EventPosition::new(event, Some(number)));
            }
        }
        Ok(())
    }

    fn add(&mut self, summary: &Summary, zone: &Zone) {
        let (transaction, lag) = (&summary.transaction, summary.replication.replica_lag());
        let totals = Totals { transactions: 1, rows: summary.tables.rows(), bytes: summary.bytes, max_lag: lag };
        let time = transaction.commit_time();
        lag.into_iter().for_each(|lag| self.lags.add(lag, transaction.file(), transaction.offset()));
        self.rounds.add(&summary.replication);
        self.total.add(totals);
        self.sql_bytes += summary.sql_bytes;
        self.compressed += u64::from(summary.is_compressed);
        self.times = Some(self.times.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
        self.timeline.add(time.seconds(), totals);
        summary.tables.entries.iter().for_each(|(table, counts)| self.tables.add(table.as_ref(), *counts));
        self.transactions.offer(summary.bytes, || (summary.to_text(zone), summary.json(zone).into_bytes()));
    }

    fn json(&self, zone: &Zone) -> impl Json {
        let periods = self.timeline.periods.iter().map(move |(&start, totals)| {
            object(move |out| {
                fields!(out,
                    "start": period_start(start, zone), "transactions": totals.transactions, "rows": totals.rows,
                    "bytes": totals.bytes, "max_lag_seconds": totals.max_lag,
                );
            })
        });
        let transactions = self.transactions.items().iter();
        let transactions = transactions.map(|(_, (_, json))| Written(|out: &mut Vec<u8>| out.extend_from_slice(json)));
        let lag = self.lags.greatest.as_ref().map(|(greatest, file, pos)| {
            object(move |out| {
                fields!(out,
                    "transactions": self.lags.count, "mean_seconds": self.lags.mean(), "max_seconds": *greatest,
                    "max_file": file.as_ref(), "max_pos": *pos,
                );
            })
        });
        let parallelism = self.rounds.mean_width();
        let parallelism =
            parallelism.map(|mean| object(move |out| fields!(out, "mean": mean, "max": self.rounds.widest)));
        object(move |out| {
            fields!(out,
                "transactions": self.total.transactions, "rows": self.total.rows, "bytes": self.total.bytes,
                "sql_bytes": self.sql_bytes, "compressed_transactions": self.compressed,
                "first_time": self.times.map(|(first, _)| zone.format(first)),
                "last_time": self.times.map(|(_, last)| zone.format(last)),
                "tables": self.tables.json(),
                "period_seconds": self.timeline.width(), "periods": array(periods),
                "largest_transactions": array(transactions),
                "largest_events": places_json(&self.events), "largest_rows": places_json(&self.rows),
                "lag": lag, "parallelism": parallelism,
            );
        })
    }
}

/// The bytes of the values in both images.
fn row_size(row: RowChange<'_>) -> u64 {
    let cells = row.before().into_iter().chain(row.after()).flatten();
    cells.filter_map(|cell| cell.as_bytes()).map(|bytes| bytes.len() as u64).sum()
}

fn places_json(largest: &Largest<EventPosition>) -> impl Json {
    array(largest.items().iter().map(|(bytes, EventPosition { file, pos, event_type, table, row })| {
        let (database, table) = table.as_ref().map(|table| (table.database(), table.name())).unzip();
        object(move |out| {
            fields!(out,
                "file": file.as_ref(), "pos": *pos, "type": event_type.to_string(), "database": database,
                "table": table, "bytes": *bytes,
            );
            logged_fields!(out, "row": *row);
        })
    }))
}

pub fn period_start(second: u32, zone: &Zone) -> String {
    zone.format(Timestamp::from_seconds(second))
}
