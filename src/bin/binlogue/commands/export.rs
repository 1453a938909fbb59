//! `binlogue export`

use std::path::PathBuf;

use binlogue::export::Export;
use binlogue::{Changes, Error, ErrorKind, Result};

use crate::options::columns::{Unmatched, parse_name};
use crate::options::source::{self, Next, Source};
use crate::output::assumptions::Assumptions;
use crate::output::report::Report;

#[derive(clap::Args)]
#[command(mut_arg("follow", |arg| arg.hide(true)), after_help = "Examples:
  binlogue export --format parquet --output changes /var/lib/mysql
  binlogue export --format csv --output orders --table shop.orders --columns id,price mysql-bin.0*

It writes DIR/DATABASE.TABLE/part-00001.parquet, and a new part when the table's columns change.")]
pub struct Arguments {
    /// The kind of files
    #[arg(long, value_enum, default_value = "parquet")]
    format: Format,
    /// The folder to write, which must be new or empty
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// Of the tables' own columns, write only these
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = parse_name)]
    columns: Vec<String>,
    /// Parquet: write DATE, DATETIME and TIMESTAMP as text, which keeps zero dates
    #[arg(long)]
    dates_as_text: bool,
    /// CSV: put no ' before text that a spreadsheet would read as a formula
    #[arg(long)]
    verbatim: bool,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Typed, for DuckDB, Polars and Spark
    Parquet,
    /// For spreadsheets
    Csv,
}

pub fn run(arguments: &Arguments, report: &Report) -> Result<()> {
    let Arguments { output, columns, source, .. } = arguments;
    if source.follows() {
        return Err(Error::new(ErrorKind::InvalidArgument, "--follow has no end, so the parts would never be whole"));
    }
    let mut changes = source.changes(report)?;
    let mut export = match arguments.format {
        Format::Parquet => Export::parquet(output)?,
        Format::Csv => Export::csv(output)?,
    };
    if !columns.is_empty() {
        export = export.columns(columns);
    }
    export = export.dates_as_text(arguments.dates_as_text).verbatim(arguments.verbatim);
    export = export.write_in_background(source.threads() > 1);
    let written = write(&mut changes, &mut export, columns, report);
    let finished = export.finish();
    print_warnings(&mut export, report);
    match (written, finished) {
        (Err(cause), Err(error)) if cause.kind() != ErrorKind::Io => {
            report.fault(&cause);
            Err(error)
        }
        (Ok(()), Ok(0)) => {
            report.warn(format_args!("no row change was selected, so {} is empty", output.display()));
            Ok(())
        }
        (written, finished) => written.and(finished).map(drop),
    }
}

fn write(changes: &mut Changes, export: &mut Export, columns: &[String], report: &Report) -> Result<()> {
    let (mut assumptions, unmatched) = (Assumptions::default(), Unmatched::default());
    let mut has_unmatched = !columns.is_empty();
    while let Next::Change(change) = source::next(changes, report)? {
        if let Some(table) = change.event().table() {
            assumptions.warning(table).into_iter().for_each(|warning| report.warn(warning));
            has_unmatched = has_unmatched && unmatched.see(columns, table);
        }
        export.write(&change)?;
        print_warnings(export, report);
    }
    unmatched.warn(report);
    Ok(())
}

fn print_warnings(export: &mut Export, report: &Report) {
    for warning in export.take_warnings() {
        if warning.kind() == ErrorKind::InvalidValue { report.fault(&warning) } else { report.warn(warning) }
    }
}
