//! One table of an export: its columns, its waiting rows and its current part.

use std::mem;
use std::sync::{Arc, Weak};

use super::batch::{Batch, Chunk, Run};
use super::fill::{Cause, Count, Counts, Destination, fill};
use super::layout::{Field, Settings, fields};
use super::part::Part;
use super::writer::Writer;
use crate::change::Change;
use crate::error::{Error, ErrorKind, Result};
use crate::event::Rows;
use crate::table::Table;

/// The bytes of rows that make a row group.
const ROW_GROUP: usize = 16 << 20;
/// About what a table costs apart from its rows and its file, and what each field and each count adds to that.
const TABLE_MEMORY: usize = 1024;
const FIELD_MEMORY: usize = 160;
const COUNT_MEMORY: usize = 512;

/// What the tables of an export share.
pub(super) struct Context<'e> {
    pub(super) settings: &'e Settings,
    /// The row changes so far, and so the last `_seq`.
    pub(super) changes: &'e mut u64,
    pub(super) writer: &'e mut Writer,
    pub(super) warnings: &'e mut Vec<Error>,
}

pub(super) struct TableExport {
    /// The table that `places` is for.
    source: Weak<Table>,
    /// For each column of the table.
    places: Box<[Option<Destination>]>,
    /// It also has the fields.
    part: Part,
    batch: Batch,
    /// As `batch` was last measured.
    batch_memory: usize,
    counts: Counts,
}

impl TableExport {
    pub(super) fn new(table: &Table, settings: &Settings) -> Self {
        Self {
            source: Weak::new(),
            places: Box::default(),
            part: Part::new(table, settings),
            batch: Batch::default(),
            batch_memory: 0,
            counts: Counts::new(),
        }
    }

    /// About how many bytes it holds.
    pub(super) fn memory(&self) -> usize {
        let own = TABLE_MEMORY + size_of_val(&*self.places) + self.counts.len() * COUNT_MEMORY;
        own + self.part.fields().len() * FIELD_MEMORY + self.batch_memory + self.part.memory(0)
    }

    /// Whether writing the waiting rows frees most of its memory, given that a row group adds to the footer.
    pub(super) fn is_worth_a_row_group(&self) -> bool {
        let kept = self.memory() - self.batch_memory - self.part.memory(0) + self.part.memory(1);
        self.batch_memory > kept
    }

    pub(super) fn write(&mut self, change: &Change, rows: Rows<'_>, context: &mut Context<'_>) -> Result<()> {
        let table = rows.event().mapped_table()?;
        if self.source.as_ptr() != Arc::as_ptr(table) {
            self.adopt(rows, context)?;
            self.source = Arc::downgrade(table);
        }
        let before = self.batch.rows();
        self.batch.chunks.resize_with(self.part.fields().len(), Chunk::default);
        let (filled, outcome) = fill(rows, &self.places, &mut self.batch, context.settings);
        if !context.settings.format.is_text() && filled.counts.keys().any(|&(_, cause)| cause == Cause::NotText) {
            self.batch.truncate(before);
            self.make_binary(filled.counts, context)?;
            return self.write(change, rows, context);
        }
        let (event, transaction) = (rows.event(), change.transaction());
        let run = Run {
            first_seq: *context.changes + 1,
            changes: filled.changes,
            operation: rows.operation(),
            file: event.origin().file.clone(),
            offset: event.offset(),
            gtid: transaction.gtid(),
            commit_time: transaction.commit_time(),
            server_id: transaction.server_id(),
        };
        if outcome.is_err() {
            self.batch.truncate(before + run.rows());
        }
        *context.changes += filled.changes as u64;
        self.batch.runs.extend((run.changes > 0).then_some(run));
        for (key, Count { values, first }) in filled.counts {
            self.counts.entry(key).or_insert(Count { values: 0, first }).values += values;
        }
        let used;
        (used, self.batch_memory) = self.batch.size();
        if used >= ROW_GROUP {
            context.writer.write_full(&mut self.part, &mut self.batch)?;
            self.batch_memory = self.batch.size().1;
        }
        outcome
    }

    /// Takes on a table that was compiled anew, and starts a new part if its fields differ.
    fn adopt(&mut self, rows: Rows<'_>, context: &mut Context<'_>) -> Result<()> {
        let (columns, fields): (Vec<_>, Vec<_>) = fields(rows.table(), context.settings).into_iter().unzip();
        let old = self.part.fields();
        if old.len() != fields.len() || !old.iter().zip(&fields).all(|(old, new)| old.is_declared_as(new)) {
            for (column, field) in columns.iter().zip(&fields) {
                if column.name().is_some_and(|name| name != &*field.name) {
                    let message = format!("its name is taken, so it is written as `{}`", field.name);
                    context.warnings.push(rows.pinpoint(column, Error::new(ErrorKind::Conversion, message)));
                }
            }
            self.start_part(fields, context)?;
        }
        self.places = vec![None; rows.table().columns().len()].into();
        for ((column, field), place) in columns.iter().zip(self.part.fields()).zip(0..) {
            let kind = field.written_kind();
            self.places
                .get_mut(column.index())
                .into_iter()
                .for_each(|slot| *slot = Some(Destination { field: place, kind }));
        }
        Ok(())
    }

    /// Readers refuse or alter a string that is not UTF-8, so a column that has one goes on as binary.
    #[cold]
    fn make_binary(&mut self, counts: Counts, context: &mut Context<'_>) -> Result<()> {
        let mut fields = self.part.fields().to_vec();
        for ((place, _), Count { first, .. }) in counts.into_iter().filter(|&((_, cause), _)| cause == Cause::NotText) {
            fields.get_mut(place as usize).into_iter().for_each(|field| field.is_made_binary = true);
            let message = "a value is not valid text, so from this event on the column is written as binary";
            context.warnings.push(first.reworded(ErrorKind::Conversion, message));
        }
        self.source = Weak::new();
        self.start_part(fields, context)
    }

    fn start_part(&mut self, fields: Vec<Field>, context: &mut Context<'_>) -> Result<()> {
        self.end_part(context)?;
        self.part.set_fields(fields);
        Ok(())
    }

    /// Writes the waiting rows, and frees their memory.
    pub(super) fn flush(&mut self, writer: &mut Writer) -> Result<()> {
        writer.write(&mut self.part, &mut self.batch)?;
        self.batch_memory = 0;
        Ok(())
    }

    pub(super) fn end_part(&mut self, context: &mut Context<'_>) -> Result<()> {
        let counts = mem::take(&mut self.counts);
        context.warnings.extend(counts.into_iter().map(|((_, cause), count)| count.warning(cause)));
        self.flush(context.writer)?;
        self.part.finish()
    }
}
