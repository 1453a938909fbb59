//! The plan for finding where a row ends without visiting each column.

use super::Column;
use super::codec::Extent;
use crate::codes::ColumnType;
use crate::wire::set_bits;

/// Up to 64 neighbouring columns, so that a set of them is one word. Bit 0 is the first column.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub(crate) all: u64,
    pub(crate) json: u64,
    /// The columns whose values have no fixed size.
    variable: u64,
    /// The bytes that the others take.
    fixed_size: u16,
}

impl Span {
    pub(crate) const COLUMNS: usize = 64;

    /// Also sets each column's `fixed_offset` and `span_bit`.
    pub(super) fn new(columns: &mut [Column]) -> Self {
        let mut span = Self::default();
        for (index, column) in columns.iter_mut().enumerate() {
            column.span_bit = 1 << index;
            span.all |= column.span_bit;
            span.json |= u64::from(column.column_type() == ColumnType::JSON) << index;
            column.fixed_offset = span.fixed_size;
            match column.extent {
                Extent::Fixed(size) => span.fixed_size += u16::from(size),
                _ => span.variable |= column.span_bit,
            }
        }
        span
    }

    /// What follows the values of `columns`, which are this span's. Those in `missing` take no bytes.
    ///
    /// Each run of fixed-size values is one step.
    #[inline(always)]
    pub(crate) fn skip<'a>(&self, columns: &[Column], missing: u64, mut input: &'a [u8]) -> Option<&'a [u8]> {
        let mut passed = 0;
        for index in set_bits(self.variable | missing) {
            let column = columns.get(index)?;
            input = input.get(usize::from(column.fixed_offset) - passed..)?;
            passed = column.fixed_offset.into();
            match column.extent {
                Extent::Fixed(size) => passed += usize::from(size),
                _ if missing & column.span_bit != 0 => {}
                extent => input = extent.take(input).ok()?.0,
            }
        }
        input.get(usize::from(self.fixed_size) - passed..)
    }
}
