//! `binlogue check`

mod batches;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::hint::black_box;

use binlogue::{
    Column, Error, ErrorKind, Event, EventType, Gtid, GtidSet, Result, RowVisitor, Rows, SelectedEvents, Timestamp,
    Transaction, Value,
};
use serde_json::json;

use crate::options::source::Source;
use crate::output::colour::{self, GREEN, RED};
use crate::output::report::Report;
use crate::output::stdout;

/// Problems past this many are only counted, so that memory stays flat.
const MAX_LISTED: usize = 1000;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  binlogue check mysql-bin.0*
  binlogue check --salvage --format json mysql-bin.000042")]
pub struct Arguments {
    /// The output format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Default)]
struct Findings {
    versions: BTreeSet<String>,
    /// The earliest and the latest, in seconds.
    times: Option<(u32, u32)>,
    /// That of the event before, which most events share.
    latest_time: u32,
    gtid_span: Option<(Gtid, Gtid)>,
    gtids: GtidSet,
    events: u64,
    events_without_crc: u64,
    rows: u64,
    problem_count: u64,
    problems: Vec<Error>,
    last_problem: Option<Error>,
}

fn check_on_one_thread(mut events: SelectedEvents, source: &Source, report: &Report) -> Findings {
    let mut findings = Findings::default();
    loop {
        findings.check_all(&mut events);
        report_warnings(&mut events, report).for_each(|problem| findings.add(problem));
        if events.is_done() {
            return findings;
        }
        source.wait();
    }
}

/// Prints the warnings, but gives those about a malformed log: a reader gets past them, and a server may not.
fn report_warnings(events: &mut SelectedEvents, report: &Report) -> impl Iterator<Item = Error> + use<> {
    let warnings = events.take_warnings().into_iter();
    let (problems, others): (Vec<_>, Vec<_>) = warnings.partition(|warning| warning.kind() == ErrorKind::Malformed);
    others.into_iter().for_each(|warning| report.warn(warning));
    problems.into_iter()
}

pub fn run(arguments: &'static Arguments, report: &'static Report) -> Result<()> {
    if matches!(arguments.format, Format::Text) {
        colour::highlight(&[("problems  0", GREEN), ("problems  ", RED)]);
    }
    let (source, events) = (&arguments.source, arguments.source.events(report)?);
    let findings = match source.threads() {
        1 => check_on_one_thread(events, source, report),
        _ => batches::check(events, source, report)?,
    };
    findings.problems.iter().for_each(|problem| report.count(problem));
    stdout::write(
        match arguments.format {
            Format::Text => findings.to_text(),
            Format::Json => findings.to_json(),
        }
        .as_bytes(),
    )
}

impl Findings {
    /// Checks the events that there are for now.
    #[inline(never)]
    fn check_all(&mut self, events: &mut SelectedEvents) {
        while let Some(event) = events.next_ref() {
            match event.and_then(|event| self.check(event)) {
                Ok(true) => self.add_gtid(events),
                Ok(false) => {}
                Err(problem) => self.add(problem),
            }
        }
    }

    /// Says whether the event has a GTID. Selecting it has decoded its body, except for rows.
    #[inline(always)]
    fn check(&mut self, event: &Event) -> Result<bool> {
        self.events += 1;
        if !event.format().has_checksums() {
            self.count_without_crc();
        }
        let time = event.header().time().seconds();
        if time != self.latest_time && time != 0 {
            self.latest_time = time;
            self.times = Some(self.times.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
        }
        match event.event_type() {
            EventType::GTID | EventType::GTID_TAGGED | EventType::MARIADB_GTID => return Ok(true),
            EventType::FORMAT_DESCRIPTION => self.add_version(event),
            EventType::QUERY | EventType::TABLE_MAP | EventType::XID => {}
            _ => {
                if let Some(rows) = event.rows()? {
                    self.check_rows(rows, event)?;
                }
            }
        }
        Ok(false)
    }

    #[cold]
    fn add_version(&mut self, event: &Event) {
        self.versions.insert(event.format().server_version().to_owned());
    }

    #[inline(always)]
    fn add_gtid(&mut self, events: &SelectedEvents) {
        if let Some(gtid) = events.transaction().and_then(Transaction::gtid) {
            self.gtids.insert(gtid);
            match &mut self.gtid_span {
                Some((_, last)) => *last = gtid,
                none => *none = Some((gtid, gtid)),
            }
        }
    }

    #[inline(always)]
    fn check_rows(&mut self, mut rows: Rows<'_>, event: &Event) -> Result<()> {
        if event.event_type() == EventType::PARTIAL_UPDATE_ROWS {
            rows = rows.apply_json_diffs()?;
        }
        rows.visit(&mut Values { rows: &rows, findings: self })
    }

    /// Adds what was found later in the log.
    fn merge(&mut self, later: Self) {
        self.versions.extend(later.versions);
        self.times = [self.times, later.times].into_iter().flatten().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        self.gtid_span = [self.gtid_span, later.gtid_span].into_iter().flatten().reduce(|a, b| (a.0, b.1));
        self.gtids = self.gtids.union(&later.gtids);
        self.events += later.events;
        self.events_without_crc += later.events_without_crc;
        self.rows += later.rows;
        self.problem_count += later.problem_count - later.problems.len() as u64;
        later.problems.into_iter().for_each(|problem| self.add(problem));
        self.last_problem = later.last_problem.or(self.last_problem.take());
    }

    #[cold]
    fn count_without_crc(&mut self) {
        self.events_without_crc += 1;
    }

    #[cold]
    fn add(&mut self, problem: Error) {
        // A body that cannot be decoded is found both here and where transactions are tracked.
        if self
            .last_problem
            .as_ref()
            .is_some_and(|last| last.column().is_none() && last.to_string() == problem.to_string())
        {
            return;
        }
        self.problem_count += 1;
        self.last_problem = Some(problem.clone());
        if self.problems.len() < MAX_LISTED {
            self.problems.push(problem);
        }
    }

    fn to_text(&self) -> String {
        let or_none = |text: Option<String>| text.filter(|text| !text.is_empty()).unwrap_or_else(|| "none".to_owned());
        let mut text = String::new();
        let mut line = |label: &str, value: &dyn std::fmt::Display| {
            let _ = writeln!(text, "{label:<9} {}", stdout::escape_controls(&value.to_string(), &[]));
        };
        line("servers", &or_none(Some(Vec::from_iter(self.versions.iter().map(String::as_str)).join(", "))));
        line("time", &or_none(self.times.map(|(first, last)| format!("{} to {}", rfc_3339(first), rfc_3339(last)))));
        // The first and the last alone hide a gap, and a transaction from another server.
        let set = self.gtids.intervals().nth(1).map(|_| format!(" ({})", self.gtids).replace('\n', ""));
        let set = set.unwrap_or_default();
        line("gtids", &or_none(self.gtid_span.map(|(first, last)| format!("{first} to {last}{set}"))));
        match self.events_without_crc {
            0 => line("events", &self.events),
            unverified => line("events", &format_args!("{} ({unverified} have no CRC)", self.events)),
        }
        line("rows", &self.rows);
        line("problems", &self.problem_count);
        self.problems.iter().for_each(|problem| line("", problem));
        text
    }

    fn to_json(&self) -> String {
        let problem = |error: &Error| {
            json!({
                "file": error.file(), "pos": error.offset(), "table": error.table(), "column": error.column(),
                "message": error.message(),
            })
        };
        let object = json!({
            "versions": self.versions,
            "first_time": self.times.map(|times| rfc_3339(times.0)),
            "last_time": self.times.map(|times| rfc_3339(times.1)),
            "first_gtid": self.gtid_span.map(|span| span.0.to_string()),
            "last_gtid": self.gtid_span.map(|span| span.1.to_string()),
            "gtid_set": self.gtids.to_string(),
            "events": self.events,
            "events_without_crc": self.events_without_crc,
            "rows": self.rows,
            "problem_count": self.problem_count,
            "problems": Vec::from_iter(self.problems.iter().map(problem)),
        });
        format!("{object}\n")
    }
}

fn rfc_3339(seconds: u32) -> String {
    format!("{:#}", Timestamp::from_seconds(seconds))
}

struct Values<'a, 'f> {
    rows: &'f Rows<'a>,
    findings: &'f mut Findings,
}

impl<'a> RowVisitor<'a> for Values<'a, '_> {
    #[inline(always)]
    fn value(&mut self, column: &'a Column, value: Value<'a>) -> Result<()> {
        let valid = value.validate();
        // Without this the compiler would drop the decoding of a value that nothing reads.
        black_box(&value);
        valid.or_else(|error| self.invalid(column, &[], error))
    }

    #[cold]
    fn invalid(&mut self, column: &'a Column, _: &'a [u8], error: Error) -> Result<()> {
        self.findings.add(self.rows.pinpoint(column, error));
        Ok(())
    }

    #[inline]
    fn end_row(&mut self) -> Result<()> {
        self.findings.rows += 1;
        Ok(())
    }
}
