//! From the paths that a user gives to the files to read.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::content::{Content, recognise_file};
use super::{folder, index};
use crate::error::{Error, Result};
use crate::position::{log_order, split_log_name};

const EXTENSIONS: [&str; 3] = ["", ".gz", ".zst"];

#[derive(Clone, Debug)]
pub(super) struct Input {
    /// Empty for standard input and the like.
    pub(super) name: Arc<str>,
    pub(super) path: PathBuf,
    /// A pipe or a device: it can be opened only once, and a read may block.
    pub(super) is_pipe: bool,
    /// Why it cannot be read. That is reported when its turn comes.
    pub(super) failure: Option<Error>,
}

impl Input {
    pub(super) fn log(path: PathBuf) -> Self {
        let name = log_name(&path.file_name().unwrap_or_default().to_string_lossy()).into();
        Self { name, path, is_pipe: false, failure: None }
    }

    pub(super) fn is_stdin(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    pub(super) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub(super) fn pinpoint(&self, error: impl Into<Error>) -> Error {
        error.into().in_file(Some(&self.path.to_string_lossy()))
    }

    /// The same for every path to a log, and for its compressed twin.
    fn identity(&self) -> (PathBuf, Arc<str>) {
        let real = if self.name.is_empty() { None } else { fs::canonicalize(&self.path).ok() };
        real.map(Self::log).map_or((self.path.clone(), "".into()), |real| (real.folder().to_owned(), real.name))
    }
}

/// A file's name without the extension of a compressor.
pub(super) fn log_name(name: &str) -> &str {
    EXTENSIONS.iter().rev().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
}

/// The file at this path, which may have been compressed since.
pub(super) fn find_log(path: &Path) -> Option<PathBuf> {
    let with =
        |extension: &&str| PathBuf::from([path.as_os_str(), extension.as_ref()].join("".as_ref() as &std::ffi::OsStr));
    EXTENSIONS.iter().map(with).find(|path| path.is_file())
}

enum Given {
    File(Input),
    Folder(Vec<Input>),
    /// The `.idx` that MariaDB 11 keeps beside each log.
    GtidIndex(Input),
    Index {
        folder: PathBuf,
        logs: Vec<Input>,
    },
}

/// The files to read, in order, each once. It fails only if the first path does.
pub(super) fn expand(paths: impl Iterator<Item = PathBuf>) -> Result<Vec<Input>> {
    let mut given = Vec::new();
    for path in paths {
        match examine(Input::log(path.clone())).map_err(|error| error.in_file(Some(&path.to_string_lossy()))) {
            Ok(one) => given.push(one),
            Err(error) if given.is_empty() => return Err(error),
            Err(error) => given.push(Given::File(Input { failure: Some(error), ..Input::log(path) })),
        }
    }
    let name = |one: &Given| if let Given::File(input) = one { Some(input.name.clone()) } else { None };
    let named: HashSet<_> = given.iter().filter_map(name).collect();

    let has_logs = given.iter().any(|one| !matches!(one, Given::GtidIndex(_)));
    let mut inputs = Vec::new();
    for one in given {
        match one {
            // A shell wildcard matched this file by accident.
            Given::GtidIndex(_) if has_logs => {}
            Given::GtidIndex(input) => inputs.push(input),
            Given::File(input) => inputs.push(input),
            // A glob has caught the index. What it lists elsewhere or in vain was not asked for.
            Given::Index { folder, logs } if logs.iter().any(|log| named.contains(&log.name)) => {
                inputs.extend(logs.into_iter().filter(|log| log.failure.is_none() && log.folder() == folder));
            }
            Given::Folder(logs) | Given::Index { logs, .. } => inputs.extend(logs),
        }
    }
    let mut seen = HashSet::new();
    inputs.retain(|input| seen.insert(input.identity()));

    // A shell puts `.1000000` before `.999999`.
    if inputs.is_sorted_by(|a, b| a.name < b.name && log_order(&a.name, &b.name).is_some()) {
        inputs.sort_by_key(|input| split_log_name(&input.name).map(|(_, number)| number));
    }
    Ok(inputs)
}

fn examine(input: Input) -> Result<Given> {
    if input.is_stdin() || input.path.starts_with("/dev/fd") || input.path == Path::new("/dev/stdin") {
        return Ok(Given::File(Input { name: "".into(), is_pipe: true, ..input }));
    }
    let metadata = fs::metadata(&input.path)?;
    if metadata.is_dir() {
        return folder::logs_in(&input.path).map(Given::Folder);
    }
    if !metadata.is_file() {
        return Ok(Given::File(Input { is_pipe: true, ..input }));
    }
    match recognise_file(&input.path) {
        Ok((Content::Index, text)) => {
            Ok(Given::Index { logs: index::listed(text, input.folder())?, folder: input.folder().to_owned() })
        }
        Ok((Content::GtidIndex, _)) => Ok(Given::GtidIndex(input)),
        // What is wrong with the content comes when it is read.
        _ => Ok(fs::File::open(&input.path).map(|_| Given::File(input))?),
    }
}
