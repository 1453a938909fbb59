//! Row changes as Parquet or CSV files, in a folder for each table.

#[cfg(feature = "parquet")]
mod arrow_schema;
mod batch;
#[cfg(feature = "csv")]
mod csv;
mod fill;
mod folder;
mod layout;
#[cfg(feature = "parquet")]
mod parquet;
mod part;
mod table;
mod writer;

use std::cmp::Reverse;
use std::collections::btree_map::{BTreeMap, Entry};
use std::mem;
use std::path::Path;
use std::sync::Arc;

use self::layout::{Format, Settings};
use self::table::TableExport;
use self::writer::Writer;
use crate::change::{Change, ChangeKind};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Rows;
use crate::schema::Effect;

/// For all tables together: the rows that wait for their row group, and the footers of unfinished parts.
const MEMORY: usize = 96 << 20;

/// Writes committed row changes to `DIR/DATABASE.TABLE/part-00001.parquet` or `.csv`, with a new part when a table's
/// columns change. `docs/export.md` has the columns and their types.
///
/// A part gets its name when it is complete, which for most is in [`finish`](Self::finish). Dropping the export
/// before that deletes the incomplete ones. Memory is bounded however many tables there are, and one file is open at
/// a time.
///
/// ```
/// # #[cfg(feature = "parquet")] {
/// use binlogue::{Reader, export::Export};
///
/// let folder = tempfile::tempdir()?;
/// let mut export = Export::parquet(folder.path())?;
/// for change in Reader::open("testdata/mysql84-shop")?.changes() {
///     export.write(&change?)?;
/// }
/// export.finish()?;
/// export.take_warnings().iter().for_each(|warning| eprintln!("{warning}"));
/// assert!(folder.path().join("shop.orders/part-00001.parquet").exists());
/// # }
/// # Ok::<(), binlogue::Error>(())
/// ```
pub struct Export {
    settings: Settings,
    /// By database and name, with the length of the first before them.
    tables: BTreeMap<Vec<u8>, TableExport>,
    key: Vec<u8>,
    /// The sum of the tables' `memory`.
    memory: usize,
    changes: u64,
    writer: Writer,
    warnings: Vec<Error>,
}

impl Export {
    /// Starts an export to Parquet, and creates `folder` if it is not there.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](ErrorKind::InvalidArgument) if the folder is not empty.
    #[cfg(feature = "parquet")]
    pub fn parquet(folder: impl AsRef<Path>) -> Result<Self> {
        Self::new(folder.as_ref(), Format::Parquet)
    }

    /// Starts an export to CSV, and creates `folder` if it is not there.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](ErrorKind::InvalidArgument) if the folder is not empty.
    #[cfg(feature = "csv")]
    pub fn csv(folder: impl AsRef<Path>) -> Result<Self> {
        Self::new(folder.as_ref(), Format::Csv)
    }

    fn new(root: &Path, format: Format) -> Result<Self> {
        folder::create_empty(root)?;
        Ok(Self {
            settings: Settings { root: Arc::from(root), format, columns: None, dates_as_text: false, verbatim: false },
            tables: BTreeMap::new(),
            key: Vec::new(),
            memory: 0,
            changes: 0,
            writer: Writer::default(),
            warnings: Vec::new(),
        })
    }

    /// Of a table's own columns, writes only these, in table order. A name is read as by
    /// [`Table::column_or_position`](crate::Table::column_or_position), and a table that lacks it is written without it.
    #[must_use]
    pub fn columns(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.settings.columns = Some(names.into_iter().map(Into::into).collect());
        self
    }

    /// Writes DATE, DATETIME and TIMESTAMP as text, which also holds zero dates. CSV always does.
    #[must_use]
    pub fn dates_as_text(mut self, yes: bool) -> Self {
        self.settings.dates_as_text = yes;
        self
    }

    /// In CSV, puts no `'` before text that a spreadsheet would read as a formula.
    #[must_use]
    pub fn verbatim(mut self, yes: bool) -> Self {
        self.settings.verbatim = yes;
        self
    }

    /// Encodes and writes each row group on a second thread, while the next one fills. The files are the same.
    #[must_use]
    pub fn write_in_background(mut self, yes: bool) -> Self {
        self.writer.in_background = yes;
        self
    }

    /// Adds the rows of a change. A statement adds none, but gets a warning if it removed rows, as `TRUNCATE` does.
    ///
    /// # Errors
    ///
    /// If the event is damaged; [`finish`](Self::finish) then keeps the rows before the damage. If a file cannot be
    /// written, after which only `finish` should be called. [`InvalidArgument`](ErrorKind::InvalidArgument) for
    /// [uncommitted](crate::Changes::uncommitted) changes that take back or put off what was written.
    pub fn write(&mut self, change: &Change) -> Result<()> {
        if matches!(change.kind(), ChangeKind::Rollback | ChangeKind::RollbackToSavepoint | ChangeKind::Prepare) {
            let error = Error::new(ErrorKind::InvalidArgument, "only committed changes can be exported");
            return Err(change.event().pinpoint(error));
        }
        match change.rows()? {
            Some(rows) => self.write_rows(change, rows.apply_json_diffs()?),
            None => {
                self.warnings.extend(unlogged_rows(change));
                Ok(())
            }
        }
    }

    fn write_rows(&mut self, change: &Change, rows: Rows<'_>) -> Result<()> {
        let Self { settings, tables, key, memory, changes, writer, warnings } = self;
        let (database, name) = (rows.table().database(), rows.table().name());
        key.clear();
        key.extend([&database.len().to_le_bytes(), database.as_bytes(), name.as_bytes()].into_iter().flatten());
        let mut context = table::Context { settings, changes, writer, warnings };
        let table = match tables.get_mut(key.as_slice()) {
            Some(table) => table,
            None => {
                let table = TableExport::new(rows.table(), context.settings);
                *memory += table.memory();
                tables.entry(key.clone()).or_insert(table)
            }
        };
        *memory -= table.memory();
        let written = table.write(change, rows, &mut context);
        *memory += table.memory();
        written?;
        if self.memory > MEMORY { self.free_memory() } else { Ok(()) }
    }

    /// Writes the rows of the tables that hold the most. Where that would free little, it ends the table's part.
    #[cold]
    fn free_memory(&mut self) -> Result<()> {
        let Self { settings, tables, memory, changes, writer, warnings, .. } = self;
        let mut context = table::Context { settings, changes, writer, warnings };
        let mut largest = Vec::from_iter(tables.iter().map(|(key, table)| (Reverse(table.memory()), key.clone())));
        largest.sort_unstable();
        for (Reverse(held), key) in largest {
            // Another table's failure must not cost this one its part.
            context.writer.wait()?;
            let Entry::Occupied(mut entry) = tables.entry(key) else { continue };
            *memory -= held;
            if entry.get().is_worth_a_row_group() {
                let flushed = entry.get_mut().flush(context.writer);
                *memory += entry.get().memory();
                flushed?;
            } else {
                entry.remove().end_part(&mut context)?;
            }
            if *memory <= MEMORY / 4 * 3 {
                break;
            }
        }
        Ok(())
    }

    /// Completes every part, and returns the number of row changes in the export. Call it after an error in the input
    /// too, to keep what came before.
    ///
    /// # Errors
    ///
    /// If a file cannot be written. The other tables' parts are still completed.
    pub fn finish(&mut self) -> Result<u64> {
        let Self { settings, tables, memory, changes, writer, warnings, .. } = self;
        let mut outcome = writer.wait();
        let mut context = table::Context { settings, changes, writer, warnings };
        for mut table in mem::take(tables).into_values() {
            outcome = outcome.and(table.end_part(&mut context));
        }
        *memory = 0;
        outcome.map(|()| *changes)
    }

    /// The warnings since the last call. Values that were not written as they are get one for each column and part,
    /// with their number and the position of the first, when the part ends.
    ///
    /// [`InvalidValue`](ErrorKind::InvalidValue) counts damaged values, and [`Conversion`](ErrorKind::Conversion)
    /// those that the format changes or cannot hold.
    pub fn take_warnings(&mut self) -> Vec<Error> {
        mem::take(&mut self.warnings)
    }
}

impl std::fmt::Debug for Export {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Export").field("folder", &self.settings.root).finish_non_exhaustive()
    }
}

/// The warnings for DDL that removes or replaces rows, which a reader of the export would take to be still there.
fn unlogged_rows(change: &Change) -> impl Iterator<Item = Error> {
    change.schema_changes().iter().filter_map(|ddl| {
        let name = ddl.table.as_ref().map_or_else(|| ddl.database.clone(), |table| format!("{}.{table}", ddl.database));
        let message = if ddl.effects.iter().any(Effect::removes_rows) {
            format!("DDL removes any rows of {name} without logging them, so the export has no deletes for them")
        } else if ddl.before.is_some() && ddl.effects.contains(&Effect::Unknown) {
            format!("DDL may change the rows of {name} without logging them, which the export does not show")
        } else {
            return None;
        };
        Some(change.event().pinpoint(Error::new(ErrorKind::StatementLogged, message)))
    })
}
