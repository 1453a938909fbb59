//! `--schema`

use std::fmt::Display;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use binlogue::{Error, ErrorKind, Options, Result, Schema, SchemaAt};

use crate::output::report::Report;

#[derive(clap::Args)]
pub struct SchemaFiles {
    /// Table definitions: a dump or its folder, SHOW CREATE TABLE output, SQL, or a schema saved as JSON
    #[arg(long = "schema", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where in the logs the definitions hold [default: the position that the dump records, else start]
    #[arg(long, value_name = "start|end|FILE:N", requires = "files")]
    schema_at: Option<SchemaAt>,
}

impl SchemaFiles {
    pub fn add_to(&self, options: Options, report: &Report) -> Result<Options> {
        let options = options.schema(self.load(report)?);
        Ok(self.schema_at.clone().into_iter().fold(options, Options::schema_at))
    }

    /// Reads the files in order, so that a later definition replaces an earlier one.
    fn load(&self, report: &Report) -> Result<Schema> {
        let mut schema = Schema::new();
        for path in &self.files {
            let named = |message: &dyn Display| format!("--schema {}: {message}", path.display());
            // Whatever is wrong with the file, the hints and exit codes for a damaged binlog do not apply.
            let warnings = read(path, &mut schema).map_err(|error| invalid(named(&error)))?;
            warnings.iter().for_each(|warning| report.warn(named(warning)));
        }
        Ok(schema)
    }
}

fn read(path: &Path, schema: &mut Schema) -> Result<Vec<Error>> {
    if path.is_dir() {
        return schema.read_dump(path);
    }
    // The file may be a pipe, so it is read only once.
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(256).read_to_end(&mut bytes)?;
    if !encoding_rs::UTF_8.decode(&bytes).0.trim_start().starts_with('{') {
        // A file's name may give its database.
        let has_name = path.is_file() && path.extension().is_some();
        return if has_name { schema.read_dump(path) } else { schema.read_sql(Cursor::new(bytes).chain(file), None) };
    }
    file.read_to_end(&mut bytes)?;
    // `decode` follows a byte order mark, so this may be UTF-16.
    let (json, encoding, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged {
        return Err(invalid(format!("the text is not valid {}", encoding.name())));
    }
    let saved: Schema = serde_json::from_str(&json).map_err(|error| invalid(format!("not a saved schema: {error}")))?;
    let clashes = saved.tables().filter(|(db, name, new)| schema.table(db, name).is_some_and(|old| old != *new));
    let warn =
        |(db, name, _)| invalid(format!("table {db}.{name}: this definition replaces an earlier, different one"));
    let mut warnings: Vec<_> = clashes.map(warn).collect();
    if let Some((old, new)) = schema.position().zip(saved.position()).filter(|(old, new)| old != new) {
        warnings.push(invalid(format!("its position, {new}, replaces {old} for every table")));
    }
    schema.merge(saved);
    Ok(warnings)
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}
