//! Rows that wait to be written, column by column.

use std::sync::Arc;

use crate::event::Operation;
use crate::position::Gtid;
use crate::value::Timestamp;

/// The values of one column.
#[derive(Clone, Default)]
pub(super) struct Chunk {
    /// For each value that is not NULL: the number, a float's bits, or where its bytes end in `data`.
    pub(super) words: Vec<i64>,
    pub(super) data: Vec<u8>,
    /// The rows that are NULL, in order.
    pub(super) nulls: Vec<u32>,
}

impl Chunk {
    #[inline(always)]
    pub(super) fn rows(&self) -> usize {
        self.words.len() + self.nulls.len()
    }

    #[inline(always)]
    pub(super) fn push_null(&mut self) {
        self.nulls.push(self.rows() as u32);
    }

    #[inline(always)]
    pub(super) fn push_bytes(&mut self, bytes: &[u8]) {
        self.data.extend_from_slice(bytes);
        self.end_bytes();
    }

    /// Makes a value of what has been added to `data`.
    #[inline(always)]
    pub(super) fn end_bytes(&mut self) {
        self.words.push(self.data.len() as i64);
    }

    /// Each row's bytes, or `None` for NULL.
    pub(super) fn cells(&self) -> impl Iterator<Item = Option<&[u8]>> {
        let (mut nulls, mut ends, mut start) = (self.nulls.iter().peekable(), self.words.iter(), 0);
        (0..self.rows() as u32).map(move |row| {
            let end = if nulls.next_if_eq(&&row).is_some() { None } else { ends.next() };
            end.and_then(|&end| self.data.get(std::mem::replace(&mut start, end as usize)..end as usize))
        })
    }

    pub(super) fn truncate(&mut self, rows: usize) {
        self.nulls.truncate(self.nulls.partition_point(|&row| (row as usize) < rows));
        self.words.truncate(rows - self.nulls.len());
        self.data.truncate(self.words.last().map_or(0, |&end| end as usize));
    }
}

/// What the rows of one event share.
pub(super) struct Run {
    pub(super) first_seq: u64,
    pub(super) changes: usize,
    pub(super) operation: Operation,
    pub(super) file: Option<Arc<str>>,
    pub(super) offset: u64,
    pub(super) gtid: Option<Gtid>,
    pub(super) commit_time: Timestamp,
    pub(super) server_id: u32,
}

impl Run {
    pub(super) const OPS: [&str; 4] = ["insert", "delete", "update_before", "update_after"];

    /// The places in [`OPS`](Self::OPS) of the rows of one change.
    pub(super) fn ops(operation: Operation) -> &'static [usize] {
        match operation {
            Operation::Insert => &[0],
            Operation::Delete => &[1],
            Operation::Update => &[2, 3],
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.changes * Self::ops(self.operation).len()
    }

    /// Each row's `_seq`, and its place in [`OPS`](Self::OPS).
    pub(super) fn seqs_and_ops(&self) -> impl Iterator<Item = (u64, usize)> {
        let (ops, seqs) = (Self::ops(self.operation), self.first_seq..self.first_seq + self.changes as u64);
        seqs.flat_map(move |seq| ops.iter().map(move |&op| (seq, op)))
    }
}

#[derive(Default)]
pub(super) struct Batch {
    pub(super) runs: Vec<Run>,
    /// The places of the fields that a row lacks, as little-endian `u32`s.
    pub(super) absent: Chunk,
    /// One for each field.
    pub(super) chunks: Vec<Chunk>,
}

impl Batch {
    pub(super) fn rows(&self) -> usize {
        self.absent.rows()
    }

    /// The bytes in use, and the bytes allocated.
    pub(super) fn size(&self) -> (usize, usize) {
        let chunks = self.chunks.capacity() * size_of::<Chunk>();
        let runs = (self.runs.len() * size_of::<Run>(), self.runs.capacity() * size_of::<Run>() + chunks);
        self.chunks.iter().chain([&self.absent]).fold(runs, |(used, allocated), Chunk { words, data, nulls }| {
            (
                used + words.len() * 8 + data.len() + nulls.len() * 4,
                allocated + words.capacity() * 8 + data.capacity() + nulls.capacity() * 4,
            )
        })
    }

    /// Takes back the values of later rows, which are not yet in a run.
    pub(super) fn truncate(&mut self, rows: usize) {
        self.chunks.iter_mut().chain([&mut self.absent]).for_each(|chunk| chunk.truncate(rows));
    }

    pub(super) fn clear(&mut self) {
        self.runs.clear();
        self.truncate(0);
    }
}
