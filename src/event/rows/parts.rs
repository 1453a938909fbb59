//! The bytes of a rows event, for writing it again.

use super::{Rows, is_version_1};
use crate::error::{Fault, Result};
#[cfg(feature = "undo")]
use crate::wire::bitmap_size;

impl<'a> Rows<'a> {
    /// The event's data up to its rows, and the rows: inflated, and only those that a selection kept.
    pub(crate) fn head_and_images(&self) -> Result<(&'a [u8], &'a [u8])> {
        let data = self.event.data();
        let len = self.present.as_ptr_range().end.addr().wrapping_sub(data.as_ptr().addr());
        Ok((data.get(..len).ok_or(Fault::Short)?, self.data))
    }

    /// Which columns the first image of a row has, and the second. That is empty unless this is an update.
    #[cfg(feature = "undo")]
    pub(crate) fn presence_bitmaps(&self) -> (&'a [u8], &'a [u8]) {
        self.present.split_at_checked(bitmap_size(self.table.columns().len())).unwrap_or_default()
    }

    pub(crate) fn is_version_1(&self) -> bool {
        is_version_1(self.event.event_type)
    }
}

#[cfg(feature = "undo")]
impl<'a> super::Row<'a> {
    /// The image as an ordinary rows event holds it, unless it has a JSON diff.
    pub(crate) fn plain_image(&self) -> Option<&'a [u8]> {
        let (values, bitmaps) = self.shape.bitmaps(self.image).ok()?;
        if !bitmaps.diffs.is_empty() && self.iter().any(|cell| cell.is_diff()) {
            return None;
        }
        let start = self.image.len() - values.len() - bitmaps.nulls.len();
        self.image.get(start..self.image.len() - self.shape.skip(self.image)?.len())
    }
}
