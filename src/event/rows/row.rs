//! A row image and its cells.

use std::{fmt, slice};

use super::image::{Bitmaps, Masks, Shape};
use crate::error::{Error, Fault, Result};
use crate::event::Event;
use crate::table::{Column, Emit, Table};
use crate::value::Value;

/// One image of a row. Loop over it for its [`Cell`]s.
///
/// With `binlog_row_image` below `FULL`, it holds only some columns. One that is left out is not NULL: it has no cell.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(super) event: &'a Event,
    pub(super) shape: Shape<'a>,
    /// The image, and whatever follows it in the event.
    pub(super) image: &'a [u8],
}

impl<'a> Row<'a> {
    /// Takes one image, checking that each of its values is all there.
    #[inline(always)]
    pub(super) fn split(event: &'a Event, shape: &Shape<'a>, image: &'a [u8]) -> Result<(&'a [u8], Self)> {
        match shape.skip(image) {
            Some(rest) => Ok((rest, Self { event, shape: *shape, image })),
            None => Err(Self { event, shape: *shape, image }.damage()),
        }
    }

    /// Why the image has no end.
    #[cold]
    fn damage(self) -> Error {
        let mut input = match self.shape.bitmaps(self.image) {
            Ok((input, _)) => input,
            Err(fault) => return self.event.pinpoint(fault.into()),
        };
        for (columns, masks) in (0..).map_while(|index| self.shape.span(self.image, index)) {
            for column in columns.iter().filter(|column| masks.missing & column.span_bit == 0) {
                match column.extent.take(input) {
                    Ok((rest, _)) => input = rest,
                    Err(fault) => return self.event.pinpoint(Error::from(fault).in_column(column)),
                }
            }
        }
        self.event.pinpoint(Fault::Short.into())
    }

    pub(super) fn bitmaps(&self) -> Bitmaps<'a> {
        self.shape.bitmaps(self.image).unwrap_or_default().1
    }

    /// The table.
    #[inline]
    pub fn table(&self) -> &'a Table {
        self.shape.table
    }

    /// The number of columns in the image.
    #[inline]
    pub fn len(&self) -> usize {
        self.shape.count
    }

    /// Whether the image has no column, as for a minimal insert of nothing but defaults.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The cells, in table order.
    #[inline(always)]
    pub fn iter(&self) -> Cells<'a> {
        let (input, _) = self.shape.bitmaps(self.image).unwrap_or_default();
        let (columns, masks) = self.shape.span(self.image, 0).unwrap_or_default();
        Cells { row: *self, span: 0, columns, masks, run: [].iter(), input }
    }

    /// The cell of the column with this name, if there is one and it was logged. This walks the row up to it.
    pub fn get(&self, name: &str) -> Option<Cell<'a>> {
        self.get_at(self.table().column(name)?.index())
    }

    /// The cell of the table's column at `index`, from 0, if it was logged. This walks the row up to it.
    pub fn get_at(&self, index: usize) -> Option<Cell<'a>> {
        self.iter().find(|cell| cell.column.index() == index)
    }
}

impl<'a> IntoIterator for Row<'a> {
    type Item = Cell<'a>;
    type IntoIter = Cells<'a>;

    #[inline(always)]
    fn into_iter(self) -> Cells<'a> {
        self.iter()
    }
}

impl<'a> IntoIterator for &Row<'a> {
    type Item = Cell<'a>;
    type IntoIter = Cells<'a>;

    #[inline(always)]
    fn into_iter(self) -> Cells<'a> {
        self.iter()
    }
}

/// The cells of a [`Row`].
#[derive(Clone, Debug)]
pub struct Cells<'a> {
    row: Row<'a>,
    span: usize,
    /// Those of the current span.
    columns: &'a [Column],
    /// A column leaves `present` when it enters `run`.
    masks: Masks,
    /// What is left of a run of neighbouring columns that are all present.
    run: slice::Iter<'a, Column>,
    input: &'a [u8],
}

impl<'a> Cells<'a> {
    /// Starts the next run, and takes its first column.
    #[inline(always)]
    fn next_run(&mut self) -> Option<&'a Column> {
        while self.masks.present == 0 {
            self.span += 1;
            if self.span >= self.row.table().spans().len() {
                return None;
            }
            (self.columns, self.masks) = self.row.shape.later_span(self.row.image, self.span)?;
        }
        let present = self.masks.present;
        // Adding the lowest bit of the run carries through it, into the bit just past its end.
        let carried = present.wrapping_add(present & present.wrapping_neg());
        self.masks.present &= carried;
        self.run = self.columns.get(present.trailing_zeros() as usize..carried.trailing_zeros() as usize)?.iter();
        self.run.next()
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cell<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Cell<'a>> {
        let column = match self.run.next() {
            Some(column) => column,
            None => self.next_run()?,
        };
        let mut input = None;
        if self.masks.missing & column.span_bit == 0 {
            input = Some(self.input);
            // `Row::split` has walked these same bytes, so there is no error to lose.
            self.input = column.extent.take(self.input).ok()?.0;
        }
        Some(Cell { event: self.row.event, column, input, diffs: self.masks.diffs })
    }
}

/// One column of a row image, not yet decoded.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    event: &'a Event,
    column: &'a Column,
    /// The value and the rest of the event, which lets a short value be read with one wide load. `None` for NULL.
    input: Option<&'a [u8]>,
    /// The columns of its span that are JSON diffs.
    diffs: u64,
}

impl<'a> Cell<'a> {
    /// The column.
    #[inline]
    pub fn column(&self) -> &'a Column {
        self.column
    }

    /// The value's bytes as logged, without their length; `None` for NULL.
    #[inline]
    pub fn as_bytes(&self) -> Option<&'a [u8]> {
        self.column.extent.take(self.input?).ok().map(|(_, bytes)| bytes)
    }

    /// The same with their length; empty for NULL.
    pub(super) fn encoded(&self) -> &'a [u8] {
        let input = self.input.unwrap_or_default();
        self.column.extent.take(input).ok().and_then(|(rest, _)| input.get(..input.len() - rest.len())).unwrap_or(&[])
    }

    #[inline(always)]
    pub(super) fn is_diff(&self) -> bool {
        self.diffs & self.column.span_bit != 0
    }

    /// Decodes the value.
    ///
    /// # Errors
    ///
    /// If the bytes are not a value of the column's type. The other cells are not affected.
    #[inline(always)]
    pub fn value(&self) -> Result<Value<'a>> {
        match self.input {
            None => Ok(Value::Null),
            Some(input) => self.column.decode(input, ToCaller(*self)),
        }
    }

    /// Decodes the value and converts it. Unlike that of `TryFrom` alone, an error names the event and the column.
    ///
    /// # Errors
    ///
    /// If the value is damaged or does not fit `T`. [`Value`] lists the conversions.
    #[inline(always)]
    pub fn convert<T: TryFrom<Value<'a>, Error = Error>>(&self) -> Result<T> {
        T::try_from(self.value()?).map_err(|error| self.pinpoint(error))
    }

    /// Inlined so that no cell has to be in memory for the sake of an error.
    #[inline(always)]
    pub(crate) fn pinpoint(&self, error: Error) -> Error {
        self.event.pinpoint(error.in_column(self.column))
    }
}

/// Each arm of the decoder makes the final `Result`, so that the caller's `match` merges with it.
struct ToCaller<'a>(Cell<'a>);

impl<'a> Emit<'a> for ToCaller<'a> {
    type Output = Result<Value<'a>>;

    #[inline(always)]
    fn value(self, value: Value<'a>, _: &'a [u8]) -> Self::Output {
        match value {
            Value::Json(json) if self.0.is_diff() => Ok(Value::JsonDiffs(self.0.column.json_diffs(json.as_bytes()))),
            _ => Ok(value),
        }
    }

    #[inline(always)]
    fn fault(self, fault: Fault) -> Self::Output {
        Err(self.0.pinpoint(fault.into()))
    }
}

impl fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self).finish()
    }
}

impl fmt::Debug for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value() {
            Ok(value) => write!(f, "{}: {value:?}", self.column),
            Err(error) => write!(f, "{}: <{}>", self.column, error.message()),
        }
    }
}
