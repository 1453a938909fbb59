//! The `BINLOG` statements of one logged statement.
//!
//! A server drops rows silently, or crashes, unless each `BINLOG` has the table maps and ends in `STMT_END_F`. So the
//! latest rows event waits until it is known whether it is the last of its `BINLOG`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::refusal;
use crate::error::Result;
use crate::format::Output;
use crate::write::Draft;

/// Past this much base64 a statement is split, to stay within the smallest default `max_allowed_packet`, 4 MiB.
const SPLIT_AT: usize = 1 << 20;
const MAX_COMMENTS: usize = 8 << 20;
const MAX_MAPS: usize = 64 << 20;

#[derive(Debug, Default)]
pub(super) struct Binlog {
    /// The base64 of the statement's table maps.
    maps: Vec<u8>,
    /// The base64 of the next `BINLOG` so far.
    body: Vec<u8>,
    waiting: Option<Draft<'static>>,
    has_rows: bool,
    /// The `###` lines, which follow it.
    pub(super) comments: Output,
    /// What goes between the two.
    pub(super) glue: &'static str,
    bytes: Vec<u8>,
}

impl Binlog {
    /// Adds a `Table_map` or a `Rows_query`.
    pub(super) fn add_context(&mut self, draft: &Draft<'_>, is_map: bool) -> Result<()> {
        let start = self.body.len();
        self.encode(draft)?;
        if is_map {
            self.maps.extend_from_slice(self.body.get(start..).unwrap_or_default());
        }
        Ok(())
    }

    pub(super) fn check_size_of_maps(size: usize) -> Result<()> {
        if size > MAX_MAPS { Err(refusal("the table maps of one statement take more than 64 MiB")) } else { Ok(()) }
    }

    /// Says that another rows event comes.
    pub(super) fn make_room(&mut self, out: &mut Vec<u8>) -> Result<()> {
        let size = self.body.len() + self.waiting.as_ref().map_or(0, Draft::size);
        if size > SPLIT_AT + 2 * self.maps.len() || self.comments.bytes.len() > MAX_COMMENTS {
            self.flush(out)?;
            self.body.clone_from(&self.maps);
        }
        self.waiting.take().map_or(Ok(()), |draft| self.encode(&draft))
    }

    pub(super) fn add_rows(&mut self, draft: Draft<'_>, is_last: bool) -> Result<()> {
        self.has_rows = true;
        if is_last {
            return self.encode(&draft);
        }
        self.waiting = Some(draft.into_owned());
        Ok(())
    }

    pub(super) fn end(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.maps.clear();
        self.flush(out)
    }

    /// Forgets a statement that has lost its end.
    pub(super) fn abandon(&mut self, out: &mut Vec<u8>) -> Result<()> {
        (self.waiting, self.has_rows) = (None, false);
        self.end(out)
    }

    fn flush(&mut self, out: &mut Vec<u8>) -> Result<()> {
        if let Some(mut draft) = self.waiting.take() {
            draft.set_statement_end(true);
            self.encode(&draft)?;
        }
        if std::mem::take(&mut self.has_rows) {
            put!(out, "\nBINLOG '\n", self.body.as_slice(), "'/*!*/;\n", self.glue);
        }
        self.body.clear();
        out.append(&mut self.comments.bytes);
        Ok(())
    }

    fn encode(&mut self, draft: &Draft<'_>) -> Result<()> {
        self.bytes.clear();
        draft.write_to(&mut self.bytes)?;
        put_base64(&self.bytes, &mut self.body);
        Ok(())
    }
}

/// In lines of 76 characters.
pub(super) fn put_base64(bytes: &[u8], out: &mut Vec<u8>) {
    // The encoder is quicker on a run than on one line.
    let mut text = [0; 76 * 8];
    for run in bytes.chunks(57 * 8) {
        let len = STANDARD.encode_slice(run, &mut text).unwrap_or(0);
        text.get(..len).unwrap_or_default().chunks(76).for_each(|line| put!(out, line, "\n"));
    }
}
