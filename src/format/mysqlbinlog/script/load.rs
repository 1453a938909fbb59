//! The files that a replayed `LOAD DATA` reads.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{self, PathBuf};

use super::refusal;
use super::settings::Settings;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{ExecuteLoadQuery, FileBlock};

/// A server logs one at a time.
const MAX_OPEN: usize = 64;

/// Those whose statement has not come yet, by id. While only checking, none is written.
#[derive(Debug, Default)]
pub(super) struct Loads {
    open: BTreeMap<u32, (PathBuf, Option<File>)>,
}

impl Loads {
    pub(super) fn begin(&mut self, block: &FileBlock<'_>, settings: &Settings, writes: bool) -> Result<()> {
        self.delete(block.file_id());
        if self.open.len() >= MAX_OPEN {
            return Err(refusal("too many LOAD DATA files are open at once"));
        }
        let folder = path::absolute(settings.load_folder.clone().unwrap_or_else(std::env::temp_dir))?;
        let is_plain = |text: &str| text.is_ascii() && !text.contains('\'') && (cfg!(windows) || !text.contains('\\'));
        if !folder.is_dir() || !folder.to_str().is_some_and(is_plain) {
            let message = "LOAD DATA needs a folder whose path is ASCII with no quote or backslash; give --local-load";
            return Err(Error::new(ErrorKind::InvalidArgument, format!("{}: {message}", folder.display())));
        }
        // Checking makes the file too, to see that it can be made.
        let (path, file) = create(folder, block.file_id())?;
        self.open.insert(block.file_id(), (path.clone(), Some(file)));
        if !writes {
            self.delete(block.file_id());
            self.open.insert(block.file_id(), (path, None));
        }
        self.append(block)
    }

    pub(super) fn append(&mut self, block: &FileBlock<'_>) -> Result<()> {
        match self.open.get_mut(&block.file_id()) {
            Some((path, Some(file))) => file.write_all(block.data()).map_err(|error| failure(path, &error)),
            _ => Ok(()),
        }
    }

    pub(super) fn delete(&mut self, id: u32) {
        if let Some((path, Some(file))) = self.open.remove(&id) {
            drop(file);
            let _ = fs::remove_file(path); // It would only take space.
        }
    }

    /// The statement, made to read our file. `None` if the input lacks its data.
    pub(super) fn sql(&mut self, load: &ExecuteLoadQuery<'_>) -> Option<Vec<u8>> {
        let (path, _) = self.open.remove(&load.file_id())?;
        let (sql, clause) = (load.query().sql(), load.file_clause());
        let (head, tail) = sql.split_at_checked(clause.as_ptr().addr().checked_sub(sql.as_ptr().addr())?)?;
        let path = path.to_str()?.replace('\\', "/");
        let duplicates = if load.replaces_duplicates() { " REPLACE" } else { "" };
        Some([head, format!(" LOCAL INFILE '{path}'{duplicates} INTO").as_bytes(), tail.get(clause.len()..)?].concat())
    }
}

impl Drop for Loads {
    fn drop(&mut self) {
        while let Some(&id) = self.open.keys().next() {
            self.delete(id);
        }
    }
}

/// A new file that only its owner can read, under the name that the original would give it.
fn create(folder: PathBuf, id: u32) -> Result<(PathBuf, File)> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    for version in 0..u32::MAX {
        let path = folder.join(format!("SQL_LOAD_MB-{id:x}-{version:x}"));
        match options.open(&path) {
            Ok(file) => return Ok((path, file)),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(failure(&path, &error)),
        }
    }
    Err(failure(&folder, &io::ErrorKind::AlreadyExists.into()))
}

fn failure(path: &path::Path, error: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot write {}: {error}", path.display()))
}
