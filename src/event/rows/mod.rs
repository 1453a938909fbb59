//! Rows events, and lazy views of their rows.

mod changes;
mod diffs;
mod image;
mod owned;
#[cfg(feature = "write")]
mod parts;
mod retain;
mod row;
#[cfg(feature = "serde")]
mod serde;
mod visit;

use std::fmt;

pub use self::changes::{RowChange, RowChanges};
use self::image::Shape;
pub use self::owned::{OwnedRow, OwnedRowChange};
pub use self::row::{Cell, Cells, Row};
pub use self::visit::{Image, RowVisitor};
use super::{Event, Frame};
use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Fault, Result};
use crate::table::{Table, id_and_flags};
use crate::wire::{bitmap_size, le_u16, packed_len, take};

/// What a rows event does to its rows. It displays in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Each row has an after image.
    Insert,
    /// Each row has a before image and an after image.
    Update,
    /// Each row has a before image.
    Delete,
}

impl Operation {
    #[inline]
    pub(crate) fn of(event_type: EventType) -> Self {
        use EventType as T;
        match event_type {
            T::WRITE_ROWS | T::WRITE_ROWS_V1 | T::WRITE_ROWS_COMPRESSED | T::WRITE_ROWS_COMPRESSED_V1 => Self::Insert,
            T::DELETE_ROWS | T::DELETE_ROWS_V1 | T::DELETE_ROWS_COMPRESSED | T::DELETE_ROWS_COMPRESSED_V1 => {
                Self::Delete
            }
            _ => Self::Update,
        }
    }

    /// The images of each row, in log order.
    #[inline(always)]
    fn images(self) -> &'static [Image] {
        match self {
            Self::Insert => &[Image::After],
            Self::Update => &[Image::Before, Image::After],
            Self::Delete => &[Image::Before],
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Insert => "insert",
            Self::Update => "update",
            Self::Delete => "delete",
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[inline(always)]
fn is_version_1(event_type: EventType) -> bool {
    use EventType as T;
    matches!(event_type, T::WRITE_ROWS_V1 | T::UPDATE_ROWS_V1 | T::DELETE_ROWS_V1)
        || matches!(
            event_type,
            T::WRITE_ROWS_COMPRESSED_V1 | T::UPDATE_ROWS_COMPRESSED_V1 | T::DELETE_ROWS_COMPRESSED_V1
        )
}

/// The body of a rows event: changes to the rows of one table.
///
/// Loop over it for [`RowChange`]s, or use [`visit`](Self::visit) to see every value in one pass.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    event: &'a Event,
    table: &'a Table,
    /// The presence bitmap of the only image, or of both images one after the other.
    present: &'a [u8],
    data: &'a [u8],
    flags: u16,
    operation: Operation,
}

impl<'a> Rows<'a> {
    pub(crate) const STATEMENT_END: u16 = 1;
    #[cfg(feature = "sql")]
    pub(crate) const NO_FOREIGN_KEY_CHECKS: u16 = 2;
    /// The length of the extra data counts its own bytes.
    const EXTRA_LENGTH_SIZE: u16 = 2;

    #[inline(always)]
    pub(crate) fn parse(event: &'a Event) -> Result<Self> {
        Self::parse_frame(Frame::of(event))
    }

    /// | Bytes       | Field                                                      |
    /// |-------------|------------------------------------------------------------|
    /// | 6, 2        | table id, flags                                            |
    /// | 2 + n       | from version 2: extra data, whose length counts itself     |
    /// | packed      | the number of columns                                      |
    /// | (n + 7) / 8 | which columns are present; twice for an update             |
    /// | rest        | row images, deflated in MariaDB's compressed events        |
    #[inline(always)]
    pub(crate) fn parse_frame(frame: Frame<'a>) -> Result<Self> {
        let (mut input, (_, flags)) = id_and_flags(frame.data, frame.post_header_len())?;
        let (event, table) = (frame.event, frame.mapped_table()?);
        if !is_version_1(event.event_type) {
            let (rest, len) = le_u16(input)?;
            input = take(len.checked_sub(Self::EXTRA_LENGTH_SIZE).ok_or(Fault::Layout)?.into())(rest)?.0;
        }
        let (input, columns) = packed_len(input)?;
        if columns != table.columns().len() {
            let message = format!("the event has {columns} columns, but its Table_map has {}", table.columns().len());
            return Err(Error::new(ErrorKind::Malformed, message));
        }
        let operation = Operation::of(event.event_type);
        let (mut data, present) = take(operation.images().len() * bitmap_size(columns))(input)?;
        if let Some(extras) = &event.block.extras {
            data = event.images(extras, data)?;
        }
        Ok(Self { event, table, present, data, flags, operation })
    }

    /// The event that holds these rows.
    #[inline]
    pub fn event(&self) -> &'a Event {
        self.event
    }

    /// The table.
    #[inline]
    pub fn table(&self) -> &'a Table {
        self.table
    }

    /// Insert, update or delete.
    #[inline]
    pub fn operation(&self) -> Operation {
        self.operation
    }

    /// The raw flags.
    #[inline]
    pub fn flags(&self) -> u16 {
        self.flags
    }

    /// Whether this is the last rows event of its statement.
    #[inline]
    pub fn is_statement_end(&self) -> bool {
        self.flags & Self::STATEMENT_END != 0
    }

    /// The changes, in log order. An error ends them, since rows have no length to skip by.
    #[inline(always)]
    pub fn iter(&self) -> RowChanges<'a> {
        RowChanges::new(*self)
    }

    /// The shapes of the before and after images. Where there is one image, they are the same.
    #[inline(always)]
    fn shapes(&self) -> (Shape<'a>, Shape<'a>) {
        let len = bitmap_size(self.table.columns().len());
        let (first, second) = self.present.split_at_checked(len).unwrap_or_default();
        let before = Shape::new(self.table, first, false);
        let partial = self.event.event_type == EventType::PARTIAL_UPDATE_ROWS;
        (before, if self.operation == Operation::Update { Shape::new(self.table, second, partial) } else { before })
    }

    /// Whether there is any row. An image with no columns takes no bytes, so an empty event of them is one row.
    #[inline]
    fn has_first_row(&self, (before, after): (Shape<'a>, Shape<'a>)) -> bool {
        !self.data.is_empty() || before.is_empty() && after.is_empty()
    }
}

impl<'a> IntoIterator for Rows<'a> {
    type Item = Result<RowChange<'a>>;
    type IntoIter = RowChanges<'a>;

    #[inline(always)]
    fn into_iter(self) -> RowChanges<'a> {
        self.iter()
    }
}

impl<'a> IntoIterator for &Rows<'a> {
    type Item = Result<RowChange<'a>>;
    type IntoIter = RowChanges<'a>;

    #[inline(always)]
    fn into_iter(self) -> RowChanges<'a> {
        self.iter()
    }
}

impl fmt::Debug for Rows<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.table)?;
        f.debug_list().entries(self).finish()
    }
}
