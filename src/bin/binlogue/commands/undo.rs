//! `binlogue undo`

use std::error::Error as _;
use std::io::{self, Write};

use binlogue::undo::{Form, Undo};
use binlogue::{Error, ErrorKind, Result};

use crate::options::source::Source;
use crate::output::progress;
use crate::output::report::Report;
use crate::output::stdout;

#[derive(clap::Args)]
#[command(mut_arg("follow", |arg| arg.hide(true)), mut_arg("salvage", |arg| arg.hide(true)), after_help = "Examples:
  binlogue undo --table shop.orders --include-gtids UUID:9 /var/lib/mysql > undo.sql
  mysql --binary-mode < undo.sql

Give it the logs up to now, so that it follows later renames and finds later changes to the same rows.")]
pub struct Arguments {
    /// The kind of statements
    #[arg(long, value_enum, default_value = "sql")]
    format: Format,
    /// What the SQL does with a row that is no longer as the log left it
    #[arg(long, value_enum, default_value = "fail")]
    on_conflict: OnConflict,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Plain SQL, which keeps later edits to other columns
    Sql,
    /// BINLOG statements, which need no column names and fire no trigger, but overwrite later edits
    Binlog,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OnConflict {
    /// Name the row, and roll everything back
    Fail,
    /// Name the row, leave it alone, and apply the rest
    Skip,
}

pub fn run(arguments: &Arguments, report: &Report) -> Result<()> {
    let usage = |message| Err(Error::new(ErrorKind::InvalidArgument, message));
    let form = match (arguments.format, arguments.on_conflict) {
        _ if arguments.source.follows() => return usage("undo needs an input that ends, so it cannot --follow"),
        (Format::Sql, OnConflict::Fail) => Form::Sql,
        (Format::Sql, OnConflict::Skip) => Form::SqlSkippingConflicts,
        (Format::Binlog, OnConflict::Fail) => Form::Binlog,
        (Format::Binlog, OnConflict::Skip) => return usage("--on-conflict skip needs --format sql"),
    };
    let (open, selection) = arguments.source.reopenable(report)?;
    let script = Undo::new(selection).form(form).prepare(open)?;
    progress::finish();
    script.summary().iter().for_each(|line| report.note("undo", line));
    script.warnings().iter().for_each(|warning| report.warn(warning));
    script.write_to(Stdout)
}

struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        stdout::write(bytes).map(|()| bytes.len()).map_err(|error| match error.source() {
            Some(_) => io::ErrorKind::BrokenPipe.into(),
            None => io::Error::other(error),
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
