//! `binlogue extract`

use std::io;
use std::path::{Path, PathBuf};

use binlogue::write::extract;
use binlogue::{Error, ErrorKind, Result};

use crate::options::source::Source;
use crate::output::report::Report;

#[derive(clap::Args)]
#[command(mut_arg("follow", |arg| arg.hide(true)), after_help = "Examples:
  binlogue extract --output orders.bin --table shop.orders mysql-bin.0*
  binlogue extract --output rescued.bin --salvage mysql-bin.000042")]
pub struct Arguments {
    /// The binlog to write, which must not exist
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    source: Source,
}

pub fn run(Arguments { output, source }: &Arguments, report: &Report) -> Result<()> {
    if source.follows() {
        return Err(Error::new(ErrorKind::InvalidArgument, "--follow has no end, so the file would never be whole"));
    }
    if output.symlink_metadata().is_ok() {
        let message = format!("--output: {} exists, and is never overwritten", output.display());
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    let changes = source.changes(report)?;
    let in_output = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", output.display()));
    // The file gets its name only once it is whole.
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)] // As a server's own logs.
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o640));
    let folder = output.parent().unwrap_or(Path::new("."));
    let mut file = builder.prefix(".binlogue-").suffix(".partial").tempfile_in(folder).map_err(in_output)?;
    let extracted = extract(changes, &mut file, |warning| report.warn(warning))?;
    file.as_file().sync_all().map_err(in_output)?;
    file.persist_noclobber(output).map_err(|failure| in_output(failure.error))?;
    extracted.loss().into_iter().for_each(|loss| report.count(loss));
    if extracted.transactions() == 0 {
        report.warn(format_args!("no change was selected, so {} holds no transaction", output.display()));
    }
    Ok(())
}
