//! The names of folders and parts.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::{Error, ErrorKind, Result};
use crate::utf8::is_hidden;

/// The usual limit on the bytes in a file's name.
const MAX_NAME: usize = 255;

pub(super) fn in_path(path: &Path, error: &io::Error) -> Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display())).into()
}

pub(super) fn create_empty(root: &Path) -> Result<()> {
    let refuse = |why| Err(Error::new(ErrorKind::InvalidArgument, format!("{} {why}", root.display())));
    if root.exists() && !root.is_dir() {
        return refuse("is not a folder");
    }
    match fs::create_dir_all(root).and_then(|()| fs::read_dir(root)).map_err(|error| in_path(root, &error))?.next() {
        Some(_) => refuse("is not empty, and an export never adds to a folder or overwrites one"),
        None => Ok(()),
    }
}

/// `database.table`, as one name that no other table has, and in which no file system or reader sees syntax.
pub(super) fn name(database: &str, table: &str) -> String {
    let mut name = format!("{}.{}", escaped(database), escaped(table));
    if name.len() > MAX_NAME {
        let [first, second] = [database, table].map(|name| crc32fast::hash(name.as_bytes()));
        let end = format!("%~{first:08x}{second:08x}");
        while name.len() + end.len() > MAX_NAME {
            name.pop();
        }
        name += &end;
    }
    name
}

/// Percent-encodes separators, wildcards, hidden characters, those that Windows forbids, and the `=` of a Hive partition.
fn escaped(name: &str) -> String {
    let mut text = String::from(if name.is_empty() { "%" } else { "" });
    for (at, character) in name.char_indices() {
        let ends_in_space = character == ' ' && at + 1 == name.len();
        if is_hidden(character) || r#"%./\:*?"<>|=[]{}"#.contains(character) || ends_in_space {
            for byte in character.encode_utf8(&mut [0; 4]).bytes() {
                let _ = write!(text, "%{byte:02X}");
            }
        } else {
            text.push(character);
        }
    }
    text
}

/// Creates a table's folder if need be, and gives the path of its next part.
///
/// The folder itself says which that is, so that a table needs no memory between its parts.
pub(super) fn next_part(folder: &Path, extension: &str) -> io::Result<PathBuf> {
    match fs::create_dir(folder) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
        Err(_) if folder.canonicalize()?.file_name() != folder.file_name() => {
            return Err(io::Error::other("the file system takes this for the folder of another table"));
        }
        _ => {}
    }
    let path = |number: u64| folder.join(format!("part-{number:05}.{extension}"));
    let (mut last, mut step) = (0, 1);
    loop {
        match (path(last + step).try_exists()?, step) {
            (true, _) => (last, step) = (last + step, step * 2),
            (false, 1) => return Ok(path(last + 1)),
            (false, _) => step /= 2,
        }
    }
}
