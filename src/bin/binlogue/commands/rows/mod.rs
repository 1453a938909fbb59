//! `binlogue rows`

mod batch;
mod checkpoint;
mod format;
mod interrupt;
mod printer;

use std::collections::HashSet;
use std::path::PathBuf;

use binlogue::format::{Medium, State};
use binlogue::{Error, ErrorKind, Result};

use self::batch::Batches;
use self::checkpoint::CheckpointFile;
use self::format::FormatArguments;
use self::interrupt::Interrupt;
use self::printer::{BatchEncoder, Printer};
use crate::options::source::Source;
use crate::output::report::Report;
use crate::parallel;

const MAX_HELD_IN_MEMORY: usize = 4 << 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  binlogue rows mysql-bin.000042
  binlogue rows --schema dump.sql --table shop.orders --where id=42 mysql-bin.0*
  binlogue rows --table shop.orders --columns id,price --with-origin mysql-bin.0*
  binlogue rows --format json --follow --checkpoint state.json /var/lib/mysql
  binlogue rows --format maxwell --set output_binlog_position=true mysql-bin.000042")]
pub struct Arguments {
    #[command(flatten)]
    format: FormatArguments,
    /// Print every logged row in log order, even if it was rolled back
    #[arg(long)]
    uncommitted: bool,
    /// Resume from this file if it exists, and keep it up to date
    #[arg(long, value_name = "FILE", conflicts_with = "uncommitted")]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    source: Source,
}

pub fn run(arguments: &'static Arguments, report: &'static Report) -> Result<()> {
    let Arguments { format, source, .. } = arguments;
    if arguments.checkpoint.is_some() && source.stops_at_gtids() {
        let message = "--checkpoint would pass the transactions after a --stop-position of GTIDs; give FILE:N instead";
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    let mut encoder = format.encoder(source)?;
    let changes = source.changes(report)?;
    let changes = if encoder.needs_other_events() { changes.with_other_events() } else { changes };
    let is_stateless = encoder.state() == State::None;
    let (checkpoint, changes) = match &arguments.checkpoint {
        Some(path) => CheckpointFile::open(path, changes).map(|(file, changes)| (Some(file), changes))?,
        None => (None, if arguments.uncommitted { changes.uncommitted() } else { changes }),
    };
    if let Some(saved) = checkpoint.as_ref().and_then(CheckpointFile::saved) {
        encoder.resume(saved);
    }
    let interrupt = checkpoint.is_some().then(Interrupt::catch).transpose()?;
    let batches = Batches::new(changes, source, interrupt.clone(), !is_stateless);
    let new_worker = move || {
        let encoder = (source.threads() > 1).then(|| format.encoder(source).ok()).flatten();
        BatchEncoder { encoder, out: format.output() }
    };
    let is_held = encoder.medium() == Medium::Script && !source.follows() && checkpoint.is_none();
    let held = is_held.then(|| tempfile::spooled_tempfile(MAX_HELD_IN_MEMORY));
    let printer = Printer { encoder, format, checkpoint, report, held, said: HashSet::new() };
    parallel::in_order(source.threads(), batches, new_worker, printer)?;
    format.warn_of_columns(report);
    // A signal is the ordinary end of following.
    interrupt.filter(|_| !source.follows()).map_or(Ok(()), |interrupt| interrupt.take_effect())
}
