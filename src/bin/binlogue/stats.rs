//! `binlogue stats`

use std::cmp::Reverse;
use std::sync::Arc;

use binlogue::{Change, Changes, Error, ErrorKind, Event, EventType, Result, RowChange, Table, Timestamp};
use serde_json::{Value, json};

use crate::colour::{self, BOLD};
use crate::largest::Largest;
use crate::report::Report;
use crate::source::{self, Next, Source};
use crate::summary::{Summaries, Summary};
use crate::table_counts::Tables;
use crate::time::Zone;
use crate::timeline::{Timeline, Totals};
use crate::{stats_text, stdout};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  binlogue stats mysql-bin.0*
  binlogue stats --top 3 --database shop mysql-bin.000042")]
pub struct Arguments {
    /// The output format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// How many of the largest transactions, events and rows to list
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
pub struct Place {
    pub file: Option<String>,
    pub pos: u64,
    pub event_type: EventType,
    pub table: Option<Arc<Table>>,
    /// Counted from 1.
    pub row: Option<u64>,
}

impl Place {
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
    pub tables: Tables,
    pub timeline: Timeline,
    /// As text and as JSON, since a `Summary` would keep its read buffer alive.
    pub transactions: Largest<(String, Value)>,
    pub events: Largest<Place>,
    pub rows: Largest<Place>,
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
        Format::Text => stats_text::render(&stats, &zone, stdout::is_terminal()),
        Format::Json => format!("{}\n", stats.to_json(&zone)),
    };
    stdout::write(text.as_bytes()).and(outcome)
}

impl Stats {
    fn new(top: usize) -> Self {
        Self {
            total: Totals::default(),
            sql_bytes: 0,
            compressed: 0,
            times: None,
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
            self.events.offer(size, || Place::new(event, None));
        }
        // No row is larger than its event, unless MariaDB deflated that.
        let is_deflated =
            (EventType::WRITE_ROWS_COMPRESSED_V1..=EventType::DELETE_ROWS_COMPRESSED).contains(&event.event_type());
        if let Some(rows) = rows.filter(|_| is_deflated || self.rows.would_keep(size)) {
            for (number, row) in (1..).zip(rows) {
                self.rows.offer(row_size(row?), || Place::new(event, Some(number)));
            }
        }
        Ok(())
    }

    fn add(&mut self, summary: &Summary, zone: &Zone) {
        let totals = Totals { transactions: 1, rows: summary.tables.rows(), bytes: summary.bytes };
        let time = summary.transaction.commit_time();
        self.total.add(totals);
        self.sql_bytes += summary.sql_bytes;
        self.compressed += u64::from(summary.is_compressed);
        self.times = Some(self.times.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
        self.timeline.add(time.seconds(), totals);
        summary.tables.entries.iter().for_each(|(table, counts)| self.tables.add(table.as_ref(), *counts));
        self.transactions.offer(summary.bytes, || (summary.to_text(zone), summary.to_json(zone)));
    }

    fn to_json(&self, zone: &Zone) -> Value {
        let periods = self.timeline.periods.iter().map(|(&start, Totals { transactions, rows, bytes })| {
            json!({ "start": period_start(start, zone), "transactions": transactions, "rows": rows, "bytes": bytes })
        });
        json!({
            "transactions": self.total.transactions, "rows": self.total.rows, "bytes": self.total.bytes,
            "sql_bytes": self.sql_bytes, "compressed_transactions": self.compressed,
            "first_time": self.times.map(|(first, _)| zone.format(first)),
            "last_time": self.times.map(|(_, last)| zone.format(last)),
            "tables": self.tables.to_json(),
            "period_seconds": self.timeline.width(), "periods": Value::from_iter(periods),
            "largest_transactions": Vec::from_iter(self.transactions.items().iter().map(|(_, (_, json))| json)),
            "largest_events": places_json(&self.events), "largest_rows": places_json(&self.rows),
        })
    }
}

/// The bytes of the values in both images.
fn row_size(row: RowChange<'_>) -> u64 {
    let cells = row.before().into_iter().chain(row.after()).flatten();
    cells.filter_map(|cell| cell.as_bytes()).map(|bytes| bytes.len() as u64).sum()
}

fn places_json(largest: &Largest<Place>) -> Value {
    let place = |(bytes, Place { file, pos, event_type, table, row }): &(u64, Place)| {
        let (database, table) = table.as_ref().map(|table| (table.database(), table.name())).unzip();
        let mut object = json!({
            "file": file, "pos": pos, "type": event_type.to_string(), "database": database, "table": table, "bytes": bytes,
        });
        row.iter().for_each(|&row| object["row"] = row.into());
        object
    };
    largest.items().iter().map(place).collect()
}

pub fn period_start(second: u32, zone: &Zone) -> String {
    zone.format(Timestamp::from_seconds(second))
}
