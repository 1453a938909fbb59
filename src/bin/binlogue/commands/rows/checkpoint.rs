//! `--checkpoint FILE`
//!
//! `FILE` is always a whole checkpoint. While it is large and its schema is current, a save writes only the progress,
//! to the sidecar `FILE.progress`. Each save is one rename, and these hold after every step:
//!
//! - A sidecar counts only beside the bytes of `FILE` that it names, so replacing `FILE` also retires the sidecar.
//! - A sidecar that does not count is removed before the next save, since `FILE` could come to have those bytes again.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use binlogue::{Changes, Checkpoint, Error, ErrorKind, Progress, Result};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

const SAVE_INTERVAL: Duration = Duration::from_secs(1);
/// Up to this size, a save's cost is that of its `fsync`, and a sidecar would gain nothing.
const MAX_BYTES_REWRITTEN: usize = 64 << 10;

pub struct CheckpointFile {
    path: PathBuf,
    saved: Option<Saved>,
    latest: Option<Checkpoint>,
    saved_at: Instant,
}

/// What the next run would resume from.
struct Saved {
    checkpoint: Checkpoint,
    file: Fingerprint,
    is_in_sidecar: bool,
}

/// Tells one content of `FILE` from another.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Fingerprint {
    bytes: usize,
    crc32: u32,
}

impl Fingerprint {
    fn of(content: &[u8]) -> Self {
        Self { bytes: content.len(), crc32: crc32fast::hash(content) }
    }
}

/// A stored format: every later release must read it.
#[derive(Serialize, Deserialize)]
struct Sidecar {
    follows: Fingerprint,
    progress: Progress,
}

impl CheckpointFile {
    /// Resumes `changes` from the file, if there is one.
    pub fn open(path: &Path, changes: Changes) -> Result<(Self, Changes)> {
        let saved = load(path)?;
        // Output that no checkpoint could cover would be printed again by the next run.
        new_temporary(path).map_err(|error| failure(path, "write", error))?;
        if !saved.as_ref().is_some_and(|saved| saved.is_in_sidecar) {
            remove_sidecar(path)?;
        }
        let changes = match &saved {
            Some(saved) => changes.resume(saved.checkpoint.clone())?,
            None => changes.keep_checkpoints(),
        };
        Ok((Self { path: path.to_owned(), saved, latest: None, saved_at: Instant::now() }, changes))
    }

    pub fn saved(&self) -> Option<&Checkpoint> {
        self.saved.as_ref().map(|saved| &saved.checkpoint)
    }

    /// Notes how far the output has come. All that `checkpoint` covers must have been flushed.
    pub fn advance(&mut self, checkpoint: Checkpoint) {
        self.latest = Some(checkpoint);
    }

    pub fn is_due(&self) -> bool {
        self.saved_at.elapsed() >= SAVE_INTERVAL
    }

    /// Replaces the file or its sidecar atomically.
    pub fn save(&mut self) -> Result<()> {
        if let Some(checkpoint) = self.latest.take().filter(|latest| self.saved() != Some(latest)) {
            crate::output::stdout::sync();
            match &self.saved {
                Some(saved) if self.takes_sidecar(saved, &checkpoint) => self.write_sidecar(checkpoint, saved.file)?,
                _ => self.write_whole(checkpoint)?,
            }
        }
        self.saved_at = Instant::now();
        Ok(())
    }

    fn takes_sidecar(&self, saved: &Saved, next: &Checkpoint) -> bool {
        saved.file.bytes > MAX_BYTES_REWRITTEN
            && saved.checkpoint.schema() == next.schema()
            // If `FILE` was moved away during the run, a sidecar would save nothing.
            && self.path.exists()
    }

    fn write_whole(&mut self, checkpoint: Checkpoint) -> Result<()> {
        let file = self.replace(&self.path, &checkpoint)?;
        self.saved = Some(Saved { checkpoint, file, is_in_sidecar: false });
        remove_sidecar(&self.path)
    }

    fn write_sidecar(&mut self, checkpoint: Checkpoint, file: Fingerprint) -> Result<()> {
        self.replace(&sidecar_of(&self.path), &Sidecar { follows: file, progress: checkpoint.progress().clone() })?;
        self.saved = Some(Saved { checkpoint, file, is_in_sidecar: true });
        Ok(())
    }

    fn replace(&self, target: &Path, content: &impl Serialize) -> Result<Fingerprint> {
        let write = || -> io::Result<Fingerprint> {
            let mut json = serde_json::to_vec(content)?;
            json.push(b'\n');
            let mut file = new_temporary(&self.path)?;
            file.write_all(&json)?;
            file.as_file().sync_all()?;
            file.persist(target)?;
            Ok(Fingerprint::of(&json))
        };
        write().map_err(|error| failure(target, "write", error))
    }
}

/// Folds the sidecar into `FILE`, so that after a run `FILE` alone is up to date.
impl Drop for CheckpointFile {
    fn drop(&mut self) {
        if let Some(saved) = self.saved.take_if(|saved| saved.is_in_sidecar) {
            // A failure loses nothing: the sidecar stays, as after SIGKILL.
            let _ = self.write_whole(saved.checkpoint);
        }
    }
}

fn load(path: &Path) -> Result<Option<Saved>> {
    let Some((checkpoint, file)) = read::<Checkpoint>(path)? else { return Ok(None) };
    Ok(Some(match read(&sidecar_of(path))? {
        Some((Sidecar { follows, progress }, _)) if follows == file => {
            let checkpoint = Checkpoint::from_parts(progress, checkpoint.schema().clone());
            Saved { checkpoint, file, is_in_sidecar: true }
        }
        _ => Saved { checkpoint, file, is_in_sidecar: false },
    }))
}

fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<(T, Fingerprint)>> {
    let Some(json) = if_found(fs::read(path)).map_err(|error| failure(path, "read", error))? else { return Ok(None) };
    let content = serde_json::from_slice(&json).map_err(|error| failure(path, "read", error))?;
    Ok(Some((content, Fingerprint::of(&json))))
}

/// Creates `FILE.tmp`. The name is fixed, so what a killed run leaves is gone with the next.
fn new_temporary(path: &Path) -> io::Result<NamedTempFile> {
    let temporary = with_suffix(path, ".tmp");
    if_found(fs::remove_file(&temporary))?;
    let folder = temporary.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    tempfile::Builder::new().prefix(temporary.file_name().unwrap_or_default()).rand_bytes(0).tempfile_in(folder)
}

fn remove_sidecar(path: &Path) -> Result<()> {
    let sidecar = sidecar_of(path);
    if_found(fs::remove_file(&sidecar)).map(drop).map_err(|error| failure(&sidecar, "remove", error))
}

fn sidecar_of(path: &Path) -> PathBuf {
    with_suffix(path, ".progress")
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn if_found<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn failure(path: &Path, verb: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Io, format!("cannot {verb} the checkpoint {}: {cause}", path.display()))
}
