//! The fast path through a rows event: every value, in one pass.

use super::changes::more_rows;
use super::image::Shape;
use super::{Cell, Row, Rows};
use crate::codes::EventType;
use crate::error::{Error, Fault, Result};
use crate::table::{Column, Emit};
use crate::value::Value;
use crate::wire::{bitmap_size, take};

/// Which of a row's images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Image {
    /// The row as it was.
    Before,
    /// The row as it became.
    After,
}

/// Receives the values of a rows event from [`Rows::visit`]. An error from any method ends the visit.
///
/// For the most speed, mark [`value`](Self::value) `#[inline(always)]`: its `match` then merges with the decoder's.
///
/// ```
/// use binlogue::{Body, Column, Reader, Result, RowVisitor, Value};
///
/// struct Decimals(usize);
///
/// impl<'a> RowVisitor<'a> for Decimals {
///     #[inline(always)]
///     fn value(&mut self, _: &'a Column, value: Value<'a>) -> Result<()> {
///         self.0 += usize::from(matches!(value, Value::Decimal(_)));
///         Ok(())
///     }
/// }
///
/// let mut decimals = Decimals(0);
/// for event in Reader::open("testdata/mysql84-shop/mysql-bin.000001")? {
///     if let Body::Rows(rows) = event?.body()? {
///         rows.visit(&mut decimals)?;
///     }
/// }
/// assert_eq!(decimals.0, 4);
/// # Ok::<(), binlogue::Error>(())
/// ```
pub trait RowVisitor<'a> {
    /// An image begins.
    #[inline]
    fn begin_image(&mut self, _image: Image) -> Result<()> {
        Ok(())
    }

    /// The image's next value. A column that was not logged is not visited.
    fn value(&mut self, column: &'a Column, value: Value<'a>) -> Result<()>;

    /// In place of [`value`](Self::value), for `bytes` that cannot be decoded. Return `Ok` to go on past them.
    #[inline]
    fn invalid(&mut self, _column: &'a Column, _bytes: &'a [u8], error: Error) -> Result<()> {
        Err(error)
    }

    /// The change to one row is complete: its one image has been visited, or both of an update.
    #[inline]
    fn end_row(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Passes a step's outcome to the visitor, and moves the input on.
struct ToVisitor<'a, 'v, V> {
    rows: &'v Rows<'a>,
    column: &'a Column,
    input: &'v mut &'a [u8],
    visitor: &'v mut V,
}

impl<'a, V: RowVisitor<'a>> Emit<'a> for ToVisitor<'a, '_, V> {
    type Output = Result<()>;

    #[inline(always)]
    fn value(self, value: Value<'a>, rest: &'a [u8]) -> Result<()> {
        *self.input = rest;
        self.visitor.value(self.column, value)
    }

    #[inline(always)]
    fn fault(self, fault: Fault) -> Result<()> {
        *self.input = self.rows.visit_invalid(self.column, self.input, fault, self.visitor)?;
        Ok(())
    }
}

impl<'a> Rows<'a> {
    /// Decodes every value, walking the bytes once where a `for` loop walks them twice.
    ///
    /// # Errors
    ///
    /// The visitor's error, or that a row runs past the end of the event; either with its position.
    pub fn visit(&self, visitor: &mut impl RowVisitor<'a>) -> Result<()> {
        let images = self.operation.images();
        let shapes = (!self.has_every_column()).then(|| self.shapes());
        let mut next =
            shapes.as_ref().map_or(!self.data.is_empty(), |shapes| self.has_first_row(*shapes)).then_some(self.data);
        while let Some(input) = next {
            let mut rest = input;
            for &image in images {
                visitor.begin_image(image).map_err(|error| self.event.pinpoint(error))?;
                let shape = shapes.as_ref().map(|(before, after)| if image == Image::Before { before } else { after });
                rest = match shape.filter(|shape| !shape.is_plain()) {
                    None => self.visit_plain(rest, visitor)?,
                    Some(shape) => self.visit_cells(shape, rest, visitor)?,
                };
            }
            next = more_rows(self.event, input, rest)?;
            visitor.end_row().map_err(|error| self.event.pinpoint(error))?;
        }
        Ok(())
    }

    /// A quick test that full images pass, as long as the server sets the spare bits of the bitmaps.
    #[inline(always)]
    fn has_every_column(&self) -> bool {
        let is_full = !self.present.is_empty() && self.present.iter().all(|&byte| byte == 0xff);
        is_full && self.event.event_type() != EventType::PARTIAL_UPDATE_ROWS
    }

    #[inline(always)]
    fn visit_plain(&self, input: &'a [u8], visitor: &mut impl RowVisitor<'a>) -> Result<&'a [u8]> {
        let columns = self.table.columns();
        let (mut input, nulls) =
            take(bitmap_size(columns.len()))(input).map_err(|fault| self.event.pinpoint(fault.into()))?;
        let (mut null_bytes, mut null_bits) = (nulls.iter(), 1u32);
        for column in columns {
            // The bit above each byte says when it is used up.
            if null_bits == 1 {
                null_bits = null_bytes.next().map_or(0, |&byte| byte.into()) | 0x100;
            }
            let visited = if null_bits & 1 == 1 {
                visitor.value(column, Value::Null)
            } else {
                column.decode(input, ToVisitor { rows: self, column, input: &mut input, visitor })
            };
            visited.map_err(|error| self.pinpoint(column, error))?;
            null_bits >>= 1;
        }
        Ok(input)
    }

    #[cold]
    #[inline(never)]
    fn visit_invalid(
        &self,
        column: &'a Column,
        input: &'a [u8],
        fault: Fault,
        visitor: &mut impl RowVisitor<'a>,
    ) -> Result<&'a [u8]> {
        let (rest, bytes) = column.extent.take(input)?;
        visitor.invalid(column, bytes, self.pinpoint(column, fault.into()))?;
        Ok(rest)
    }

    #[inline(never)]
    fn visit_cells(&self, shape: &Shape<'a>, input: &'a [u8], visitor: &mut impl RowVisitor<'a>) -> Result<&'a [u8]> {
        let (rest, row) = Row::split(self.event, shape, input)?;
        row.iter().try_for_each(|cell| cell.visit(visitor))?;
        Ok(rest)
    }

    /// Adds the position of `column` in this event to an error that has none.
    #[cold]
    pub fn pinpoint(&self, column: &Column, error: Error) -> Error {
        self.event.pinpoint(error.in_column(column))
    }
}

impl<'a> Cell<'a> {
    pub(crate) fn visit(&self, visitor: &mut impl RowVisitor<'a>) -> Result<()> {
        let visited = match self.value() {
            Ok(value) => visitor.value(self.column(), value),
            Err(error) => visitor.invalid(self.column(), self.as_bytes().unwrap_or_default(), error),
        };
        visited.map_err(|error| self.pinpoint(error))
    }
}
