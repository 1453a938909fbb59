//! The text of `binlogue stats`.

use std::fmt::Write;

use super::largest::Largest;
use super::{EventPosition, Stats};
use crate::options::time::Zone;
use crate::output::stdout::escape_controls;
use crate::summary::table_counts::{Counts, table_name};

const BAR_WIDTH: u64 = 30;

/// The lines of a section: a size, other numbers, and a label.
type Lines = Vec<(u64, Vec<String>, String)>;

pub fn render(stats: &Stats, top: usize, zone: &Zone, with_bars: bool) -> String {
    let total = stats.total;
    let mut text = format!("{} transactions, {} rows, {}", total.transactions, total.rows, size(total.bytes));
    let _ = write!(text, " ({} of SQL text)", size(stats.sql_bytes));
    if let Some((first, last)) = stats.times {
        let _ = write!(text, ", from {} to {}", zone.format(first), zone.format(last));
    }
    text.push('\n');
    if stats.compressed > 0 {
        let note = "Tables, events and rows count their unpacked size; the rest counts the size in the file";
        let _ = writeln!(text, "Compressed transactions: {}. {note}.", stats.compressed);
    }
    put_replication(stats, &mut text);
    section(&mut text, "Tables", &["inserts", "updates", "deletes"], tables(stats, top), with_bars);
    let headings = if stats.lags.count > 0 { &["txns", "rows", "max lag"][..] } else { &["txns", "rows"] };
    let periods = stats.timeline.periods.iter().map(|(&start, totals)| {
        let lag = totals.max_lag.map_or_else(|| "-".to_owned(), |lag| lag.to_string());
        let numbers = [totals.transactions.to_string(), totals.rows.to_string(), lag];
        (totals.bytes, numbers[..headings.len()].to_vec(), crate::commands::stats::period_start(start, zone))
    });
    let title = format!("Time, in periods of {}", duration(stats.timeline.width()));
    section(&mut text, &title, headings, periods.collect(), with_bars);
    let transactions = stats.transactions.items().iter().map(|(bytes, (line, _))| (*bytes, Vec::new(), line.clone()));
    section(&mut text, "Largest transactions", &[], transactions.collect(), false);
    section(&mut text, "Largest events", &[], places(&stats.events), false);
    section(&mut text, "Largest rows", &[], places(&stats.rows), false);
    text
}

fn put_replication(Stats { lags, rounds, .. }: &Stats, text: &mut String) {
    if let Some((mean, (greatest, file, pos))) = lags.mean().zip(lags.greatest.as_ref()) {
        let (count, file) = (lags.count, escape_controls(file.as_deref().unwrap_or("-"), &[]));
        let _ =
            writeln!(text, "Lag of {count} replicated transactions: {mean} on average, and {greatest} at {file}:{pos}");
    }
    if let Some(mean) = rounds.mean_width() {
        let widest = rounds.widest;
        let _ =
            writeln!(text, "Transactions that a replica could apply at once: {mean:.1} on average, {widest} at most");
    }
}

/// The largest, and then one line for all the others.
fn tables(stats: &Stats, top: usize) -> Lines {
    let line = |counts: &Counts, label| {
        (counts.bytes, [counts.inserts, counts.updates, counts.deletes].map(|count| count.to_string()).into(), label)
    };
    let (mut lines, mut others) = (Lines::new(), None::<Counts>);
    for (table, counts) in &stats.tables.entries {
        match table {
            Some(_) if lines.len() < top => lines.push(line(counts, table_name(table.as_ref()))),
            _ => others.get_or_insert_default().add(*counts),
        }
    }
    lines.extend(others.map(|counts| line(&counts, table_name(None))));
    lines
}

fn places(largest: &Largest<EventPosition>) -> Lines {
    let label = |place: &EventPosition| {
        let mut label = format!("{}:{} {}", place.file.as_deref().unwrap_or("-"), place.pos, place.event_type);
        label.extend(place.table.as_ref().map(|table| format!(" {table}")));
        label.extend(place.row.map(|row| format!(" row {row}")));
        label
    };
    largest.items().iter().map(|(bytes, place)| (*bytes, Vec::new(), label(place))).collect()
}

fn section(text: &mut String, title: &str, headings: &[&str], lines: Lines, with_bars: bool) {
    let Some(largest) = lines.iter().map(|line| line.0.max(1)).max() else { return };
    let label_width = lines.iter().map(|line| line.2.chars().count()).max().unwrap_or_default().min(60);
    let _ = write!(text, "\n{:>10}", "size");
    text.extend(headings.iter().map(|heading| format!(" {heading:>10}")));
    let _ = writeln!(text, "  {title}");
    for (bytes, numbers, label) in lines {
        let label = escape_controls(&label, &[]);
        let _ = write!(text, "{:>10}", size(bytes));
        text.extend(numbers.iter().map(|number| format!(" {number:>10}")));
        let _ = if with_bars {
            let bar = "█".repeat(bytes.saturating_mul(BAR_WIDTH).div_ceil(largest) as usize);
            writeln!(text, "  {label:label_width$}  {bar}")
        } else {
            writeln!(text, "  {label}")
        };
    }
}

fn size(bytes: u64) -> String {
    let units = [(1 << 40, "TiB"), (1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    match units.into_iter().find(|(unit, _)| bytes >= *unit) {
        Some((unit, name)) => format!("{:.1} {name}", bytes as f64 / unit as f64),
        None => format!("{bytes} B"),
    }
}

fn duration(seconds: u32) -> String {
    let units = [(86_400, "d"), (3600, "h"), (60, "min")];
    let (unit, name) = units.into_iter().find(|(unit, _)| seconds >= *unit).unwrap_or((1, "s"));
    format!("{} {name}", seconds / unit)
}
