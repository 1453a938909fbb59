//! `binlogue txns`

use binlogue::Result;

use crate::options::source::{self, Next, Source};
use crate::output::colour::{self, GREEN, RED, YELLOW};
use crate::output::json::Json;
use crate::output::report::Report;
use crate::output::stdout;
use crate::summary::Summaries;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  binlogue txns mysql-bin.000042
  binlogue txns --table shop.orders --start-datetime '2026-12-20 14:30:00' mysql-bin.0*")]
pub struct Arguments {
    /// The output format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Position, commit time, GTID, outcome, size, lag, rows and SQL text
    Text,
    /// An object a line
    Json,
}

pub fn run(arguments: &Arguments, report: &Report) -> Result<()> {
    if matches!(arguments.format, Format::Text) {
        colour::highlight(&[(" commit ", GREEN), (" prepare ", YELLOW), (" rollback ", RED), (" unfinished ", RED)]);
    }
    let mut out = Vec::new();
    let outcome = list(arguments, &mut out, report);
    stdout::write(&out).and(outcome)
}

fn list(Arguments { format, source }: &Arguments, out: &mut Vec<u8>, report: &Report) -> Result<()> {
    let (zone, mut changes) = (source.output_zone()?, source.changes(report)?.uncommitted());
    let mut summaries = Summaries::new(source);
    loop {
        match source::next(&mut changes, report)? {
            Next::Change(change) => {
                let Some(summary) = summaries.push(&change)? else { continue };
                match format {
                    Format::Text => {
                        out.extend_from_slice(stdout::escape_controls(&summary.to_text(&zone), &[]).as_bytes())
                    }
                    Format::Json => summary.json(&zone).put(out),
                }
                out.push(b'\n');
                if out.len() >= stdout::BATCH_SIZE {
                    stdout::drain(out)?;
                }
            }
            Next::Idle => {
                stdout::drain(out)?;
                source.wait();
            }
            Next::End => return Ok(()),
        }
    }
}
