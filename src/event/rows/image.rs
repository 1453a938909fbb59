//! The layout of one row image.
//!
//! | Bytes       | Field                                                                      |
//! |-------------|----------------------------------------------------------------------------|
//! | packed      | in a partial update's after image: options                                 |
//! | (j + 7) / 8 | with option 1: which of the table's JSON columns, present or not, are diffs |
//! | (p + 7) / 8 | which of the present columns are NULL                                      |
//! | rest        | the other values                                                           |

use crate::table::{Column, Span, Table};
use crate::wire::{Parsed, bit, bitmap_size, bitmap_word, packed, set_bits, take};

const PARTIAL_JSON: u64 = 1;

/// What the before images, or the after images, of one event have in common.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape<'a> {
    pub(super) table: &'a Table,
    pub(super) present: &'a [u8],
    pub(super) count: usize,
    pub(super) form: Form,
}

/// Which bitmaps an image needs. It takes a whole word, so that a row is copied without any narrow moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(usize)]
pub(super) enum Form {
    /// Every column in turn, which needs no bitmap but that of NULLs.
    Plain,
    SomeColumns,
    /// The after image of a partial update.
    WithOptions,
}

/// The bitmaps that start an image.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bitmaps<'a> {
    pub(super) diffs: &'a [u8],
    pub(super) nulls: &'a [u8],
}

/// What those bitmaps say of one [`Span`], with a bit for each of its columns.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Masks {
    pub(super) present: u64,
    /// Absent or NULL.
    pub(super) missing: u64,
    pub(super) diffs: u64,
}

impl<'a> Shape<'a> {
    #[inline(always)]
    pub(super) fn new(table: &'a Table, present: &'a [u8], has_options: bool) -> Self {
        let mut count = table.columns().len();
        for (index, &byte) in present.iter().enumerate().filter(|&(_, &byte)| byte != 0xff) {
            // The spare bits of the last byte are set by some servers and clear on others.
            let spare = 0xffu8.unbounded_shl((table.columns().len() - index * 8).min(8) as u32);
            count -= (byte | spare).count_zeros() as usize;
        }
        let form = match has_options {
            true => Form::WithOptions,
            false if count == table.columns().len() => Form::Plain,
            false => Form::SomeColumns,
        };
        Self { table, present, count, form }
    }

    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.count == 0 && self.form != Form::WithOptions
    }

    #[inline(always)]
    pub(super) fn is_plain(self) -> bool {
        self.form == Form::Plain
    }

    #[inline(always)]
    pub(super) fn bitmaps(self, image: &'a [u8]) -> Parsed<'a, Bitmaps<'a>> {
        let (input, diffs) =
            if self.form == Form::WithOptions { diff_bitmap(self.table, image)? } else { (image, &[][..]) };
        let (input, nulls) = take(bitmap_size(self.count))(input)?;
        Ok((input, Bitmaps { diffs, nulls }))
    }

    /// The columns of the table's span at `index`, and what `image` says of them.
    #[inline(always)]
    pub(super) fn span(self, image: &'a [u8], index: usize) -> Option<(&'a [Column], Masks)> {
        let (span, columns) = self.table.span(index)?;
        Some((columns, self.masks(image, index, span)))
    }

    /// The same out of line, which keeps what only a wide table needs out of the loop over cells.
    #[cold]
    #[inline(never)]
    pub(super) fn later_span(self, image: &'a [u8], index: usize) -> Option<(&'a [Column], Masks)> {
        self.span(image, index)
    }

    /// `span` is the table's span at `index`.
    #[inline(always)]
    fn masks(self, image: &'a [u8], index: usize, span: &Span) -> Masks {
        if self.is_plain() {
            return Masks { present: span.all, missing: bitmap_word(image, index) & span.all, diffs: 0 };
        }
        self.spread_masks(image, index, span)
    }

    /// The bitmaps have a bit only for each present column and for each JSON column.
    #[inline(never)]
    fn spread_masks(self, image: &'a [u8], index: usize, span: &Span) -> Masks {
        let (_, Bitmaps { diffs, nulls }) = self.bitmaps(image).unwrap_or_default();
        let present = bitmap_word(self.present, index) & span.all;
        let nulls = spread(nulls, count_bits((0..index).map(|earlier| bitmap_word(self.present, earlier))), present);
        let diffs = spread(diffs, json_columns(self.table.spans().get(..index).unwrap_or_default()), span.json);
        Masks { present, missing: span.all & !present | nulls, diffs }
    }

    /// What follows the image that starts `image`, if each of its values is all there.
    #[inline(never)]
    pub(super) fn skip(&self, image: &'a [u8]) -> Option<&'a [u8]> {
        let (input, _) = self.bitmaps(image).ok()?;
        let input = self.skip_span(image, 0, input)?;
        if self.table.spans().len() > 1 { self.skip_later_spans(image, input) } else { Some(input) }
    }

    /// Out of line, so that a narrow table does not pay for setting up the loop.
    #[inline(never)]
    fn skip_later_spans(&self, image: &'a [u8], input: &'a [u8]) -> Option<&'a [u8]> {
        (1..self.table.spans().len()).try_fold(input, |input, index| self.skip_span(image, index, input))
    }

    #[inline(always)]
    fn skip_span(&self, image: &'a [u8], index: usize, input: &'a [u8]) -> Option<&'a [u8]> {
        let Some((span, columns)) = self.table.span(index) else { return Some(input) };
        span.skip(columns, self.masks(image, index, span).missing, input)
    }
}

#[inline(never)]
fn diff_bitmap<'a>(table: &Table, image: &'a [u8]) -> Parsed<'a, &'a [u8]> {
    let (input, options) = packed(image)?;
    let bits = if options & PARTIAL_JSON == 0 { 0 } else { json_columns(table.spans()) };
    take(bitmap_size(bits))(input)
}

fn json_columns(spans: &[Span]) -> usize {
    count_bits(spans.iter().map(|span| span.json))
}

fn count_bits(words: impl Iterator<Item = u64>) -> usize {
    words.map(|word| word.count_ones() as usize).sum()
}

/// Deals the bits of `bitmap`, from bit `first` on, to the positions that are set in `mask`.
fn spread(bitmap: &[u8], first: usize, mask: u64) -> u64 {
    set_bits(mask).zip(first..).fold(0, |word, (to, from)| word | u64::from(bit(bitmap, from)) << to)
}
