//! Reading table definitions from a dump on disk: a file, or a folder as mydumper and MySQL Shell write.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::schema_file::load;
use super::text::Text;
use crate::error::{Error, Result};
use crate::schema::{Recorded, Schema, no_definition};

/// The position is near the start of the metadata, before any list of tables.
const MAX_METADATA: u64 = 16 << 20;
const MAX_WARNINGS: usize = 10_000;
/// What mydumper puts in a file's name for a name that cannot be there.
const ALIAS: &str = "mydumper_";

impl Schema {
    /// Reads a file as [`read_sql`](Self::read_sql) does, or a folder, and returns the warnings.
    ///
    /// A file named as mydumper's `shop.orders-schema.sql` gives its table that database. Of a folder, every `.sql`,
    /// `.sql.gz` and `.sql.zst` file is read in name order, except for mydumper's rows and views. The place in the
    /// logs that mydumper's `metadata` or MySQL Shell's `@.json` records becomes the [`position`](Self::position).
    ///
    /// # Errors
    ///
    /// As `read_sql`. The schema is then as it was.
    pub fn read_dump(&mut self, path: impl AsRef<Path>) -> Result<Vec<Error>> {
        let path = path.as_ref();
        if path.is_dir() {
            let mut schema = self.clone();
            let warnings = read_folder(path, &mut schema)?;
            *self = schema;
            return Ok(warnings);
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.take(load(self, File::open(path)?, None, named_after(&name, &BTreeMap::new()))?)
    }
}

fn read_folder(folder: &Path, schema: &mut Schema) -> Result<Vec<Error>> {
    let mut files = BTreeMap::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        files.insert(entry.file_name().to_string_lossy().into_owned(), entry.path());
    }
    let stems = || files.keys().filter_map(|name| stem(name));
    let is_mydumpers = stems().any(|stem| stem.ends_with("-schema-create"))
        || files.contains_key("metadata") && stems().any(|stem| stem.ends_with("-schema"));
    // mydumper stands a table in for each view.
    let views: BTreeSet<_> = stems().filter_map(|stem| stem.strip_suffix("-view")).collect();
    let has_definitions = |stem: &str| {
        let is_schema = ["-schema", "-schema-create", "-schema-sequence"].iter().any(|end| stem.ends_with(end));
        !is_mydumpers || is_schema && !views.contains(stem)
    };

    let (mut warnings, mut databases, mut found) = (Vec::new(), BTreeMap::new(), false);
    // In name order, both tools' databases come before their tables, which may take their character sets.
    for (name, path) in &files {
        let Some(stem) = stem(name).filter(|stem| has_definitions(stem) && !path.is_dir()) else { continue };
        let loaded = File::open(path).map_err(Error::from);
        let loaded = loaded.and_then(|file| load(schema, file, None, named_after(name, &databases)));
        let loaded = loaded.map_err(|error| error.in_file(Some(name)))?;
        *schema = loaded.schema;
        found |= loaded.emptiness.is_none();
        databases.extend(stem.strip_suffix("-schema-create").zip(loaded.database));
        let room = MAX_WARNINGS.saturating_sub(warnings.len());
        warnings.extend(loaded.warnings.into_iter().take(room).map(|warning| warning.in_file(Some(name))));
    }
    if !found {
        return Err(match warnings.first() {
            Some(warning) => no_definition(warning),
            None => no_definition("the folder has no .sql file with a CREATE TABLE"),
        });
    }

    let mut recorded = Recorded::default();
    for (name, path) in ["metadata", "@.json"].into_iter().filter_map(|name| Some((name, files.get(name)?))) {
        let text = metadata(path).map_err(|error| Error::from(error).in_file(Some(name)))?;
        let read = if name == "metadata" { recorded.mydumper(&text) } else { recorded.mysql_shell(&text) };
        warnings.extend(read.err().map(|warning| warning.in_file(Some(name))));
    }
    warnings.extend(recorded.give_to(schema));
    Ok(warnings)
}

fn metadata(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if path.is_file() {
        Text::new(File::open(path)?)?.take(MAX_METADATA).read_to_end(&mut bytes)?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The name of a file of SQL, without its endings. macOS leaves hidden twins that are not SQL.
fn stem(name: &str) -> Option<&str> {
    let stem = [".sql", ".sql.gz", ".sql.zst"].iter().find_map(|ending| name.strip_suffix(ending));
    stem.filter(|stem| !stem.starts_with('.'))
}

/// The database and table in the name of one of mydumper's files. `databases` has the real names behind aliases.
fn named_after<'a>(name: &'a str, databases: &'a BTreeMap<&str, String>) -> Option<(&'a str, Option<&'a str>)> {
    let stem = stem(name)?;
    let (database, table) = stem.strip_suffix("-schema").or(stem.strip_suffix("-schema-sequence"))?.split_once('.')?;
    let real = |name: &'a str| Some(name).filter(|name| !name.starts_with(ALIAS));
    Some((databases.get(database).map(String::as_str).or(real(database))?, real(table)))
}
