//! A batch as a Parquet row group.

use std::ops::Range;
use std::sync::Arc;
use std::{io, iter, mem};

use bytes::Bytes;
use parquet::basic::{Compression, Encoding, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::column::writer::{ColumnWriter, ColumnWriterImpl};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, FloatType};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::{ColumnPath, Type};

use super::arrow_schema;
use super::batch::{Batch, Chunk, Run};
use super::layout::{CHANGE_COLUMNS, Field, Kind};
use super::part::{Appender, Encoder};

/// The rows given to a column writer at once, which stay in the processor's cache.
const WINDOW: usize = 1024;
const INT64: Kind = Kind::Int { bits: 64, signed: true };
/// The kinds of [`CHANGE_COLUMNS`]. The last is a list of its kind.
const CHANGE_KINDS: [Kind; 8] = [
    INT64,
    Kind::Label,
    Kind::Label,
    INT64,
    Kind::Label,
    Kind::Timestamp { utc: true },
    Kind::Int { bits: 32, signed: false },
    Kind::Label,
];

/// About what a file's writer holds: its buffer, its schema and settings, and its footer so far.
pub(super) fn memory(fields: usize, row_groups: usize) -> usize {
    (10 << 10) + (CHANGE_COLUMNS.len() + fields) * (1024 + 768 * row_groups)
}

/// A column of the file. Any can be null.
#[derive(Clone, Copy)]
pub(super) struct FileColumn<'f> {
    pub(super) name: &'f str,
    /// For a list, that of its elements.
    pub(super) kind: Kind,
    pub(super) is_list: bool,
}

pub(super) struct ParquetFile {
    writer: SerializedFileWriter<Appender>,
    fields: Arc<[Field]>,
}

impl ParquetFile {
    pub(super) fn new(out: Appender, fields: Arc<[Field]>) -> io::Result<Self> {
        let change = CHANGE_COLUMNS.into_iter().zip(CHANGE_KINDS);
        let change = change.map(|(name, kind)| FileColumn { name, kind, is_list: name == "_absent" });
        let own = fields.iter().map(|field| match field.written_kind() {
            Kind::Vector => FileColumn { name: &field.name, kind: Kind::Float, is_list: true },
            kind => FileColumn { name: &field.name, kind, is_list: false },
        });
        let columns = Vec::from_iter(change.chain(own));
        let writer = schema(&columns).and_then(|schema| SerializedFileWriter::new(out, schema, properties(&columns)));
        Ok(Self { writer: writer.map_err(to_io)?, fields })
    }

    fn write_row_group(&mut self, batch: &mut Batch) -> Result<()> {
        let mut group = self.writer.next_row_group()?;
        let mut next = |write: &mut dyn FnMut(&mut SerializedColumnWriter<'_>) -> Result<()>| {
            let mut column = group.next_column()?.ok_or_else(|| ParquetError::General("too few columns".into()))?;
            write(&mut column)?;
            column.close()
        };
        let (runs, mut chunk) = (&batch.runs, Chunk::default());
        let ops = Run::OPS.map(|op| ByteArray::from(Bytes::from_static(op.as_bytes())));
        let names = Vec::from_iter(self.fields.iter().map(|field| ByteArray::from(&*field.name)));

        next(&mut |column| write_values(column, per_row(&mut chunk, runs, |(seq, _)| seq as i64)))?;
        next(&mut |column| write_labels(column.typed(), per_row(&mut chunk, runs, |(_, op)| op as i64), &ops))?;
        next(&mut |column| write_run_labels(column.typed(), &mut chunk, runs, |run| run.file.as_deref()))?;
        next(&mut |column| write_values(column, per_run(&mut chunk, runs, |run| Some(run.offset as i64))))?;
        next(&mut |column| write_run_labels(column.typed(), &mut chunk, runs, |run| run.gtid))?;
        next(&mut |column| write_values(column, per_run(&mut chunk, runs, |run| Some(run.commit_time.as_micros()))))?;
        next(&mut |column| write_values(column, per_run(&mut chunk, runs, |run| Some(run.server_id.into()))))?;
        let name = |place| names.get(u32::from_le_bytes(place) as usize).cloned().unwrap_or_else(|| "".into());
        next(&mut |column| write_lists::<ByteArrayType>(column.typed(), &batch.absent, name))?;
        for (field, chunk) in self.fields.iter().zip(&mut batch.chunks) {
            next(&mut |column| match field.kind {
                Kind::Vector => write_lists::<FloatType>(column.typed(), chunk, f32::from_le_bytes),
                _ => write_values(column, chunk),
            })?;
        }
        group.close().map(drop)
    }
}

impl Encoder for ParquetFile {
    fn write(&mut self, batch: &mut Batch) -> io::Result<()> {
        self.write_row_group(batch).map_err(to_io)?;
        self.writer.flush()
    }

    fn finish(&mut self) -> io::Result<()> {
        self.writer.finish().map(drop).map_err(to_io)
    }
}

fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(source) => source.downcast().map_or_else(io::Error::other, |source| *source),
        error => io::Error::other(error),
    }
}

fn physical(kind: Kind) -> Physical {
    match kind {
        Kind::Int { bits: ..=32, .. } | Kind::Decimal { precision: ..=9, .. } | Kind::Date => Physical::INT32,
        Kind::Decimal { precision, .. } if precision > Kind::WORD_DIGITS => Physical::FIXED_LEN_BYTE_ARRAY,
        Kind::Int { .. } | Kind::Decimal { .. } | Kind::Duration | Kind::Timestamp { .. } => Physical::INT64,
        Kind::Float | Kind::Vector => Physical::FLOAT,
        Kind::Double => Physical::DOUBLE,
        Kind::Text | Kind::Label | Kind::Printed | Kind::Binary => Physical::BYTE_ARRAY,
    }
}

fn leaf(name: &str, kind: Kind) -> Result<Type> {
    let mut leaf = Type::primitive_type_builder(name, physical(kind)).with_repetition(Repetition::OPTIONAL);
    if physical(kind) == Physical::FIXED_LEN_BYTE_ARRAY {
        leaf = leaf.with_length(size_of::<i128>() as i32);
    }
    let logical = match kind {
        Kind::Int { bits, signed } => Some(LogicalType::integer(bits as i8, signed)),
        Kind::Decimal { precision, scale } => {
            leaf = leaf.with_precision(precision.into()).with_scale(scale.into());
            Some(LogicalType::decimal(scale.into(), precision.into()))
        }
        Kind::Date => Some(LogicalType::Date),
        Kind::Timestamp { utc } => Some(LogicalType::timestamp(utc, TimeUnit::MICROS)),
        Kind::Text | Kind::Label | Kind::Printed => Some(LogicalType::String),
        Kind::Float | Kind::Double | Kind::Duration | Kind::Binary | Kind::Vector => None,
    };
    leaf.with_logical_type(logical).build()
}

fn schema(columns: &[FileColumn<'_>]) -> Result<Arc<Type>> {
    let field = |&FileColumn { name, kind, is_list }: &FileColumn<'_>| {
        if !is_list {
            return leaf(name, kind).map(Arc::new);
        }
        let group = |name, repetition, child| {
            Type::group_type_builder(name).with_repetition(repetition).with_fields(vec![Arc::new(child)])
        };
        let list = group("list", Repetition::REPEATED, leaf("element", kind)?).build()?;
        group(name, Repetition::OPTIONAL, list).with_logical_type(Some(LogicalType::List)).build().map(Arc::new)
    };
    let fields = columns.iter().map(field).collect::<Result<_>>()?;
    Type::group_type_builder("schema").with_fields(fields).build().map(Arc::new)
}

/// Hashing every value for a dictionary would cost more than decoding it, so only labels get one.
fn properties(columns: &[FileColumn<'_>]) -> Arc<WriterProperties> {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_key_value_metadata(arrow_schema::metadata(columns).map(|entry| vec![entry]));
    for &FileColumn { name, kind, is_list } in columns {
        let inner = if is_list { &["list", "element"][..] } else { &[] };
        let path = ColumnPath::new(iter::once(&name).chain(inner).map(|&part| part.to_owned()).collect());
        properties = match physical(kind) {
            Physical::INT32 | Physical::INT64 => properties.set_column_encoding(path, Encoding::DELTA_BINARY_PACKED),
            // A minimum and a maximum would keep the whole batch alive until the footer.
            Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY => properties
                .set_column_statistics_enabled(path.clone(), EnabledStatistics::None)
                .set_column_dictionary_enabled(path, kind == Kind::Label),
            _ => properties,
        };
    }
    Arc::new(properties.build())
}

fn per_row<'c>(chunk: &'c mut Chunk, runs: &[Run], word: impl Fn((u64, usize)) -> i64) -> &'c mut Chunk {
    chunk.truncate(0);
    runs.iter().flat_map(Run::seqs_and_ops).for_each(|row| chunk.words.push(word(row)));
    chunk
}

fn per_run<'c, 'r>(
    chunk: &'c mut Chunk,
    runs: &'r [Run],
    mut word: impl FnMut(&'r Run) -> Option<i64>,
) -> &'c mut Chunk {
    chunk.truncate(0);
    for run in runs {
        match word(run) {
            Some(word) => chunk.words.extend(iter::repeat_n(word, run.rows())),
            None => (0..run.rows()).for_each(|_| chunk.push_null()),
        }
    }
    chunk
}

/// Writes a chunk a window at a time. `fill` makes the buffer hold the values in a range of the chunk's `words`.
fn write_windows<T: DataType>(
    writer: &mut ColumnWriterImpl<'_, T>,
    chunk: &Chunk,
    mut fill: impl FnMut(&mut Vec<T::T>, &[i64]),
) -> Result<()> {
    let (mut nulls, mut words) = (chunk.nulls.iter().map(|&row| row as usize).peekable(), chunk.words.as_slice());
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    for Range { start, end } in (0..chunk.rows()).step_by(WINDOW).map(|start| start..chunk.rows().min(start + WINDOW)) {
        levels.clear();
        levels.resize(end - start, 1);
        let mut count = levels.len();
        while let Some(level) = nulls.next_if(|&row| row < end).and_then(|row| levels.get_mut(row - start)) {
            *level = 0;
            count -= 1;
        }
        fill(&mut values, words.split_off(..count).unwrap_or_default());
        writer.write_batch(&values, Some(&levels), None)?;
    }
    Ok(())
}

fn write_mapped<T: DataType>(
    writer: &mut ColumnWriterImpl<'_, T>,
    chunk: &Chunk,
    mut value: impl FnMut(i64) -> T::T,
) -> Result<()> {
    write_windows(writer, chunk, |values, words| {
        values.clear();
        values.extend(words.iter().map(|&word| value(word)));
    })
}

fn write_values(column: &mut SerializedColumnWriter<'_>, chunk: &mut Chunk) -> Result<()> {
    let (data, mut start) = (Bytes::from(mem::take(&mut chunk.data)), 0);
    let mut bytes = |end| ByteArray::from(data.slice(mem::replace(&mut start, end as usize)..end as usize));
    match column.untyped() {
        ColumnWriter::Int32ColumnWriter(writer) => write_mapped(writer, chunk, |word| word as i32),
        ColumnWriter::Int64ColumnWriter(writer) => write_mapped(writer, chunk, |word| word),
        ColumnWriter::FloatColumnWriter(writer) => write_mapped(writer, chunk, |word| f32::from_bits(word as u32)),
        ColumnWriter::DoubleColumnWriter(writer) => write_mapped(writer, chunk, |word| f64::from_bits(word as u64)),
        ColumnWriter::ByteArrayColumnWriter(writer) => write_mapped(writer, chunk, bytes),
        ColumnWriter::FixedLenByteArrayColumnWriter(writer) => write_mapped(writer, chunk, |end| bytes(end).into()),
        _ => Err(ParquetError::General("no column has this physical type".into())),
    }?;
    // The buffer goes back for the next batch, unless a dictionary still points into it.
    chunk.data = data.try_into_mut().map(Vec::from).unwrap_or_default();
    Ok(())
}

/// The chunk's words are places in `labels`.
fn write_labels(writer: &mut ColumnWriterImpl<'_, ByteArrayType>, chunk: &Chunk, labels: &[ByteArray]) -> Result<()> {
    // A clone counts references, so a slot that has its label from the last window is left alone.
    let mut held = Vec::new();
    write_windows(writer, chunk, |values, words| {
        values.resize_with(words.len(), ByteArray::new);
        held.resize(words.len(), -1);
        for ((value, held), &word) in values.iter_mut().zip(&mut held).zip(words) {
            if mem::replace(held, word) != word {
                *value = labels.get(word as usize).cloned().unwrap_or_else(|| "".into());
            }
        }
    })
}

fn write_run_labels<'r, L: PartialEq + ToString>(
    writer: &mut ColumnWriterImpl<'_, ByteArrayType>,
    chunk: &mut Chunk,
    runs: &'r [Run],
    label: impl Fn(&'r Run) -> Option<L>,
) -> Result<()> {
    let (mut labels, mut last) = (Vec::new(), None);
    per_run(chunk, runs, |run| {
        let label = label(run)?;
        if last.as_ref() != Some(&label) {
            labels.push(ByteArray::from(last.insert(label).to_string().into_bytes()));
        }
        Some(labels.len() as i64 - 1)
    });
    write_labels(writer, chunk, &labels)
}

/// Each value of the chunk is a list, with four bytes for an element.
fn write_lists<T: DataType>(
    writer: &mut ColumnWriterImpl<'_, T>,
    chunk: &Chunk,
    element: impl Fn([u8; 4]) -> T::T,
) -> Result<()> {
    const NULL: i16 = 0;
    const EMPTY: i16 = 1;
    const ELEMENT: i16 = 3;
    let (mut values, mut definitions, mut repetitions) = (Vec::new(), Vec::new(), Vec::new());
    for (row, cell) in chunk.cells().enumerate() {
        repetitions.push(0);
        match cell.map(|bytes| bytes.as_chunks().0) {
            None => definitions.push(NULL),
            Some([]) => definitions.push(EMPTY),
            Some(elements) => {
                values.extend(elements.iter().map(|&bytes| element(bytes)));
                definitions.extend(iter::repeat_n(ELEMENT, elements.len()));
                repetitions.resize(definitions.len(), 1);
            }
        }
        if definitions.len() >= WINDOW || row + 1 == chunk.rows() {
            writer.write_batch(&values, Some(&definitions), Some(&repetitions))?;
            values.clear();
            definitions.clear();
            repetitions.clear();
        }
    }
    Ok(())
}
