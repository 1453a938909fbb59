//! Drafts of rows events.

use super::Draft;
use crate::codes::EventType;
use crate::error::Result;
use crate::event::{Operation, Rows};

impl<'a> Draft<'a> {
    pub(super) fn of_rows(rows: Rows<'a>) -> Result<Self> {
        let mut draft = Self::as_logged(rows.event());
        let (head, images) = rows.head_and_images()?;
        if !std::ptr::eq(draft.data.get(head.len()..).unwrap_or_default(), images) {
            draft.data = [head, images].concat().into();
        }
        if draft.event_type.is_deflated() {
            draft.event_type = plain_type(rows.operation(), rows.is_version_1());
        }
        Ok(draft)
    }

    /// Sets or clears `STMT_END_F`, which a statement's last rows event must have, and no other: a server drops rows
    /// silently if it is wrong. Other events have no such flag.
    pub(crate) fn set_statement_end(&mut self, is_end: bool) {
        let (at, bit) = (self.table_id_len(), Rows::STATEMENT_END as u8);
        if self.event_type.is_rows()
            && self.data.get(at).is_some_and(|flags| (flags & bit != 0) != is_end)
            && let Some(flags) = self.data.to_mut().get_mut(at)
        {
            *flags ^= bit;
        }
    }
}

pub(super) fn plain_type(operation: Operation, is_version_1: bool) -> EventType {
    match (operation, is_version_1) {
        (Operation::Insert, true) => EventType::WRITE_ROWS_V1,
        (Operation::Update, true) => EventType::UPDATE_ROWS_V1,
        (Operation::Delete, true) => EventType::DELETE_ROWS_V1,
        (Operation::Insert, false) => EventType::WRITE_ROWS,
        (Operation::Update, false) => EventType::UPDATE_ROWS,
        (Operation::Delete, false) => EventType::DELETE_ROWS,
    }
}

/// The protocol's length-encoded number.
pub(super) fn put_packed(out: &mut Vec<u8>, number: u64) {
    let (marker, width) = match number {
        0..=250 => (None, 1),
        251..=0xffff => (Some(252), 2),
        0x1_0000..=0xff_ffff => (Some(253), 3),
        _ => (Some(254), 8),
    };
    out.extend(marker.into_iter().chain(number.to_le_bytes().into_iter().take(width)));
}
