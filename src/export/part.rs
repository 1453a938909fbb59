//! A table's current file, which has a hidden name until it is complete.

use std::fs::{self, File};
use std::io::{self, Write};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::batch::Batch;
use super::folder::{self, in_path};
use super::layout::{Field, Format, Settings};
use crate::error::Result;
use crate::table::Table;

/// Readers skip a name that starts with a dot, and `*.parquet` does not match it.
const INCOMPLETE: &str = ".incomplete";

/// Puts batches into a file of one format.
pub(super) trait Encoder: Send {
    /// Leaves the file closed, and `batch` fit only to be cleared.
    fn write(&mut self, batch: &mut Batch) -> io::Result<()>;

    fn finish(&mut self) -> io::Result<()>;
}

/// A file that is open only between a write and the next flush.
pub(super) struct Appender {
    path: PathBuf,
    file: Option<File>,
}

impl Write for Appender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = self.file.take().map_or_else(|| File::options().append(true).open(&self.path), Ok)?;
        self.file.insert(file).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file = None;
        Ok(())
    }
}

/// Deletes the file, unless it has been renamed.
struct Incomplete(PathBuf);

impl Drop for Incomplete {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

#[derive(Default)]
enum State {
    /// No file: a part exists only once it has rows.
    #[default]
    Empty,
    Open {
        encoder: Box<dyn Encoder>,
        file: Incomplete,
        name: PathBuf,
    },
    /// A write failed, so a later part would hide a gap.
    Failed,
}

#[derive(Clone)]
pub(super) struct Part {
    folder: Arc<Path>,
    format: Format,
    #[cfg_attr(not(feature = "csv"), expect(dead_code, reason = "it is a setting of CSV"))]
    verbatim: bool,
    fields: Arc<[Field]>,
    row_groups: usize,
    /// Shared with the thread that writes, if there is one.
    state: Arc<Mutex<State>>,
}

impl Part {
    pub(super) fn new(table: &Table, settings: &Settings) -> Self {
        Self {
            folder: settings.root.join(folder::name(table.database(), table.name())).into(),
            format: settings.format,
            verbatim: settings.verbatim,
            fields: Arc::default(),
            row_groups: 0,
            state: Arc::default(),
        }
    }

    pub(super) fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// For the next file, so only after [`finish`](Self::finish).
    pub(super) fn set_fields(&mut self, fields: Vec<Field>) {
        self.fields = fields.into();
    }

    /// About what its encoder holds after `more` further row groups.
    pub(super) fn memory(&self, more: usize) -> usize {
        match (self.format, self.row_groups + more) {
            (_, 0) => 0,
            #[cfg(feature = "parquet")]
            (Format::Parquet, row_groups) => super::parquet::memory(self.fields.len(), row_groups),
            #[cfg(feature = "csv")]
            (Format::Csv, _) => 1024,
        }
    }

    /// The job of adding `batch` to the file, which gives it back empty.
    pub(super) fn writing(&mut self, mut batch: Batch) -> impl FnOnce() -> Result<Batch> + Send + use<> {
        self.row_groups += 1;
        let part = self.clone();
        move || {
            part.advance(|state| {
                let mut state = if matches!(state, State::Empty) { part.create()? } else { state };
                if let State::Open { encoder, .. } = &mut state {
                    encoder.write(&mut batch)?;
                }
                Ok(state)
            })?;
            batch.clear();
            Ok(batch)
        }
    }

    /// Completes the file, if there is one, and gives it its name.
    pub(super) fn finish(&mut self) -> Result<()> {
        self.row_groups = 0;
        self.advance(|state| {
            if let State::Open { mut encoder, file, name } = state {
                encoder.finish()?;
                fs::rename(&file.0, name)?;
            }
            Ok(State::Empty)
        })
    }

    fn advance(&self, step: impl FnOnce(State) -> io::Result<State>) -> Result<()> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let next = match mem::replace(&mut *state, State::Failed) {
            State::Failed => Err(io::Error::other("an earlier write failed")),
            current => step(current),
        };
        *state = next.map_err(|error| in_path(&self.folder, &error))?;
        Ok(())
    }

    fn create(&self) -> io::Result<State> {
        let name = folder::next_part(&self.folder, self.format.extension())?;
        let path = self.folder.join(INCOMPLETE);
        let out = Appender { file: Some(File::create_new(&path)?), path: path.clone() };
        let (file, fields) = (Incomplete(path), Arc::clone(&self.fields));
        let encoder: Box<dyn Encoder> = match self.format {
            #[cfg(feature = "parquet")]
            Format::Parquet => Box::new(super::parquet::ParquetFile::new(out, fields)?),
            #[cfg(feature = "csv")]
            Format::Csv => Box::new(super::csv::CsvFile::new(out, fields, self.verbatim)),
        };
        Ok(State::Open { encoder, file, name })
    }
}
