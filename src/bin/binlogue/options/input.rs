//! The inputs that every command takes.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use binlogue::{Options, Reader, Result};

use crate::options::keys::KeyFiles;
use crate::options::limits::LimitOptions;
use crate::options::schema::SchemaFiles;
use crate::output::progress;
use crate::output::report::Report;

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
        self.paths.last().is_some_and(|path| is_pipe(path))
    }

    /// What opens the input, as often as it is called. A pipe is first copied to a temporary file.
    pub fn reopenable(&self, report: &Report) -> Result<impl FnMut() -> Result<Reader>> {
        let (options, mut paths, mut copies) = (self.options(report)?, self.paths.clone(), Vec::new());
        for path in paths.iter_mut().filter(|path| is_pipe(path)) {
            let folder = tempfile::tempdir()?;
            let mut pipe: Box<dyn Read> =
                if path.as_os_str() == "-" { Box::new(io::stdin()) } else { Box::new(File::open(&*path)?) };
            *path = folder.path().join(path.file_name().unwrap_or_default());
            io::copy(&mut pipe, &mut File::create(&*path)?)?;
            copies.push(folder);
        }
        Ok(move || {
            let _kept = &copies;
            let reader = Reader::open_all(&paths)?.with_options(options.clone());
            Ok(if self.no_progress { reader } else { progress::watch(reader) })
        })
    }

    fn options(&self, report: &Report) -> Result<Options> {
        let options = Options::new().verify_checksums(!self.no_verify_checksums).keyring(self.keys.load()?);
        self.schema.add_to(options.salvage(self.salvage).limits(self.limits.limits()?), report)
    }

    pub fn events(&self, follow: bool, report: &Report) -> Result<Reader> {
        let reader = Reader::open_all(&self.paths)?.with_options(self.options(report)?);
        Ok(match (follow, self.no_progress) {
            (true, _) => reader.follow(),
            (false, true) => reader,
            (false, false) => progress::watch(reader),
        })
    }
}

fn is_pipe(path: &Path) -> bool {
    path.as_os_str() == "-" || !path.is_file() && !path.is_dir() && path.exists()
}
