//! The inputs that every command takes.

use std::path::PathBuf;

use binlogue::{Options, Reader, Result};

use crate::keys::KeyFiles;
use crate::limits::LimitOptions;
use crate::progress;
use crate::report::Report;
use crate::schema::SchemaFiles;

#[derive(clap::Args)]
pub struct Input {
    /// Binlogs or relay logs (plain, gzip or zstd), a folder, an index, or pasted BINLOG text; `-` is standard input
    #[arg(required = true, value_name = "INPUT")]
    paths: Vec<PathBuf>,
    /// Go on after damage, from the next valid event; damaged transactions are left out
    #[arg(long)]
    salvage: bool,
    #[command(flatten)]
    schema: SchemaFiles,
    #[command(flatten)]
    keys: KeyFiles,
    /// Do not verify CRCs, for files whose writer left stale ones
    #[arg(long)]
    no_verify_checksums: bool,
    #[command(flatten)]
    limits: LimitOptions,
    /// Show no progress bar
    #[arg(long)]
    no_progress: bool,
}

impl Input {
    pub fn ends_in_pipe(&self) -> bool {
        self.paths
            .last()
            .is_some_and(|path| path.as_os_str() == "-" || !path.is_file() && !path.is_dir() && path.exists())
    }

    pub fn events(&self, follow: bool, report: &Report) -> Result<Reader> {
        let options = Options::new().verify_checksums(!self.no_verify_checksums).keyring(self.keys.load()?);
        let (limits, reader) = (self.limits.limits()?, Reader::open_all(&self.paths)?);
        let reader =
            reader.with_options(options.salvage(self.salvage).limits(limits).schema(self.schema.load(report)?));
        Ok(match (follow, self.no_progress) {
            (true, _) => reader.follow(),
            (false, true) => reader,
            (false, false) => progress::watch(reader),
        })
    }
}
