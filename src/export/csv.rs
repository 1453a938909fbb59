//! A batch as lines of CSV.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, BufWriter, Write};
use std::mem;
use std::sync::Arc;

use super::batch::{Batch, Chunk, Run};
use super::layout::{CHANGE_COLUMNS, Field, is_formula};
use super::part::{Appender, Encoder};
use crate::digits::Sink;

const BUFFER: usize = 64 << 10;

pub(super) struct CsvFile {
    out: Appender,
    fields: Arc<[Field]>,
    verbatim: bool,
    has_header: bool,
}

/// The csv crate writes NULL and `''` alike, so the `""` of the second goes into its output from outside.
struct Shared<'o, W>(&'o RefCell<W>);

impl<W: Write> Write for Shared<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl CsvFile {
    pub(super) fn new(out: Appender, fields: Arc<[Field]>, verbatim: bool) -> Self {
        Self { out, fields, verbatim, has_header: false }
    }
}

impl Encoder for CsvFile {
    fn write(&mut self, batch: &mut Batch) -> io::Result<()> {
        let Self { out, fields, verbatim, has_header } = self;
        let out = RefCell::new(BufWriter::with_capacity(BUFFER, out));
        let mut csv = csv::Writer::from_writer(Shared(&out));
        let guarded = |text: &str| if !*verbatim && is_formula(text) { format!("'{text}") } else { text.to_owned() };
        if !mem::replace(has_header, true) {
            csv.write_record(CHANGE_COLUMNS.into_iter().chain(fields.iter().map(|field| &*field.name)).map(guarded))?;
        }
        let (mut absent, mut columns) = (batch.absent.cells(), Vec::from_iter(batch.chunks.iter().map(Chunk::cells)));
        let mut seq_text = Vec::new();
        for run in &batch.runs {
            let shared = [
                guarded(run.file.as_deref().unwrap_or_default()),
                run.offset.to_string(),
                run.gtid.map(|gtid| gtid.to_string()).unwrap_or_default(),
                format!("{:#}", run.commit_time),
                run.server_id.to_string(),
            ];
            for (seq, op) in run.seqs_and_ops() {
                seq_text.clear();
                seq_text.put_number(seq);
                csv.write_field(&seq_text)?;
                csv.write_field(Run::OPS.get(op).unwrap_or(&""))?;
                shared.iter().try_for_each(|text| csv.write_field(text))?;
                let names = absent.next().flatten().map(|places| guarded(&names(places, fields)));
                csv.write_field(names.unwrap_or_default())?;
                for cell in columns.iter_mut().map(|cells| cells.next().flatten()) {
                    csv.write_field(cell.unwrap_or_default())?;
                    if cell.is_some_and(<[u8]>::is_empty) {
                        csv.flush()?;
                        out.borrow_mut().write_all(br#""""#)?;
                    }
                }
                csv.write_record(None::<&[u8]>)?;
            }
        }
        csv.flush()?;
        out.borrow_mut().flush()
    }

    fn finish(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The names of some fields, with commas between them. One that has a comma or a backtick is quoted as in SQL.
fn names(places: &[u8], fields: &[Field]) -> String {
    let fields = places.as_chunks().0.iter().filter_map(|&place| fields.get(u32::from_le_bytes(place) as usize));
    let names = fields.map(|Field { name, .. }| match name.contains([',', '`']) {
        true => Cow::Owned(format!("`{}`", name.replace('`', "``"))),
        false => Cow::Borrowed(&**name),
    });
    Vec::from_iter(names).join(",")
}
