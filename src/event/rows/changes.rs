//! The easy path through a rows event: one change at a time.

use super::image::Shape;
use super::{Operation, Row, Rows};
use crate::error::{Fault, Result};
use crate::event::Event;

/// The change to one row.
#[derive(Clone, Copy, Debug)]
pub enum RowChange<'a> {
    /// A row was added.
    Insert {
        /// The new row.
        after: Row<'a>,
    },
    /// A row was changed.
    Update {
        /// The row as it was.
        before: Row<'a>,
        /// The row as it became.
        after: Row<'a>,
    },
    /// A row was removed.
    Delete {
        /// The row as it was.
        before: Row<'a>,
    },
}

impl<'a> RowChange<'a> {
    /// The row as it was, unless this is an insert.
    #[inline(always)]
    pub fn before(&self) -> Option<Row<'a>> {
        match *self {
            Self::Update { before, .. } | Self::Delete { before } => Some(before),
            Self::Insert { .. } => None,
        }
    }

    /// The row as it became, unless this is a delete.
    #[inline(always)]
    pub fn after(&self) -> Option<Row<'a>> {
        match *self {
            Self::Insert { after } | Self::Update { after, .. } => Some(after),
            Self::Delete { .. } => None,
        }
    }
}

/// The changes in [`Rows`].
#[derive(Clone, Debug)]
pub struct RowChanges<'a> {
    event: &'a Event,
    operation: Operation,
    shapes: (Shape<'a>, Shape<'a>),
    /// `None` after the last row.
    pub(super) input: Option<&'a [u8]>,
}

impl<'a> RowChanges<'a> {
    #[inline(always)]
    pub(super) fn new(rows: Rows<'a>) -> Self {
        let shapes = rows.shapes();
        let input = rows.has_first_row(shapes).then_some(rows.data);
        Self { event: rows.event, operation: rows.operation, shapes, input }
    }

    #[inline(always)]
    fn split(&mut self, input: &'a [u8]) -> Result<RowChange<'a>> {
        let (rest, first) = Row::split(self.event, &self.shapes.0, input)?;
        let (rest, change) = match self.operation {
            Operation::Insert => (rest, RowChange::Insert { after: first }),
            Operation::Delete => (rest, RowChange::Delete { before: first }),
            Operation::Update => {
                let (rest, after) = Row::split(self.event, &self.shapes.1, rest)?;
                (rest, RowChange::Update { before: first, after })
            }
        };
        self.input = more_rows(self.event, input, rest)?;
        Ok(change)
    }
}

/// What is left after a row that started at `input`. Bytes after a row of no bytes can never be consumed.
#[inline(always)]
pub(super) fn more_rows<'a>(event: &Event, input: &[u8], rest: &'a [u8]) -> Result<Option<&'a [u8]>> {
    match rest.len() {
        0 => Ok(None),
        left if left == input.len() => Err(event.pinpoint(Fault::Layout.into())),
        _ => Ok(Some(rest)),
    }
}

impl<'a> Iterator for RowChanges<'a> {
    type Item = Result<RowChange<'a>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let input = self.input.take()?;
        Some(self.split(input))
    }
}

impl std::iter::FusedIterator for RowChanges<'_> {}
