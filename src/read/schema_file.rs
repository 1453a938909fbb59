//! Reading table definitions from a file of SQL.

use std::io::{BufRead, BufReader, ErrorKind::Interrupted, Read};

use super::compression::{decompressed, peek};
use super::text::Text;
use crate::error::{Error, Result};
use crate::schema::{Loaded, Schema, Script, no_definition};

impl Schema {
    /// Runs the DDL in a dump, in pasted `SHOW CREATE TABLE` output or in typed SQL, and returns the warnings,
    /// each of which names its line. The text may be gzip, zstd or UTF-16. Rows are skipped in constant memory.
    ///
    /// A table is in the database that its statement or the last `USE` names, else in `default_database`, else in
    /// the one that a dump's header names. Failing all those, it is kept under the database `""`, and stands for
    /// a table of its name in any database that has none. A second, different definition of one name gives a warning.
    ///
    /// The place in the logs that a dump records becomes the schema's [`position`](Self::position).
    ///
    /// ```
    /// let mut schema = binlogue::Schema::new();
    /// let warnings = schema.read_sql("CREATE TABLE item (id INT UNSIGNED)".as_bytes(), Some("shop"))?;
    /// assert!(warnings.is_empty());
    /// assert!(schema.table("shop", "item").unwrap().columns[0].unsigned);
    /// # Ok::<(), binlogue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If reading fails, or with [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the text neither defines
    /// nor changes anything. The schema is then as it was.
    pub fn read_sql(&mut self, read: impl Read + Send, default_database: Option<&str>) -> Result<Vec<Error>> {
        self.take(load(self, read, default_database, None)?)
    }

    pub(super) fn take(&mut self, loaded: Loaded) -> Result<Vec<Error>> {
        loaded.emptiness.map_or(Ok(()), Err)?;
        *self = loaded.schema;
        Ok(loaded.warnings)
    }
}

/// Runs a file on a copy of `schema`. `named_after` is the database, and any table, that the file's name gives.
pub(super) fn load(
    schema: &Schema,
    read: impl Read + Send,
    default_database: Option<&str>,
    named_after: Option<(&str, Option<&str>)>,
) -> Result<Loaded> {
    let (start, stream) = peek(decompressed(Box::new(read), &crate::Limits::default())?)?;
    if let [0xfe | 0xfd, b'b', b'i', b'n', ..] = start.as_slice() {
        return Err(no_definition("the file is a binlog, not SQL"));
    }
    let text = Text::new(stream)?;
    let mut script = Script::new(schema.clone(), default_database, text.is_unicode());
    if let Some((database, table)) = named_after {
        script.named_after(database, table);
    }
    let mut text = BufReader::with_capacity(1 << 16, text);
    loop {
        match text.fill_buf() {
            Ok([]) => break,
            Ok(chunk) => script.push(chunk)?,
            Err(error) if error.kind() == Interrupted => {}
            Err(error) => return Err(error.into()),
        }
        text.consume(text.buffer().len());
    }
    let mut loaded = script.finish()?;
    if start.is_empty() {
        loaded.emptiness = Some(no_definition("the file is empty"));
    }
    Ok(loaded)
}
