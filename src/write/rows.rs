//! Drafts of rows events.

use nom::Parser;

use super::Draft;
use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Fault, Result};
use crate::event::{Operation, Rows};
use crate::wire::{byte, packed_bytes};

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

    /// The event that takes back `rows`: last row first, with before and after swapped, and JSON diffs made whole.
    ///
    /// Its flags are still those of `rows`. Whether the images hold enough columns is for the caller to judge.
    pub(crate) fn reversed(rows: Rows<'a>) -> Result<Self> {
        let mut draft = Self::as_logged(rows.event());
        let mut data = Vec::with_capacity(draft.data.len());
        data.extend_from_slice(draft.data.get(..draft.table_id_len() + 2).unwrap_or_default());
        if !rows.is_version_1() {
            // No extra data: it names the partitions that a row left and entered, which a server works out anyway.
            data.extend_from_slice(&2u16.to_le_bytes());
        }
        put_packed(&mut data, rows.table().columns().len() as u64);
        let (first, second) = rows.presence_bitmaps();
        data.extend(second.iter().chain(first));

        let mut images = Vec::new();
        for change in rows.apply_json_diffs()? {
            let change = change?;
            for row in [change.before(), change.after()].into_iter().flatten() {
                images.push(row.plain_image().ok_or_else(|| {
                    let message = "a partial JSON update cannot be reversed without the whole document before it";
                    rows.event().pinpoint(Error::new(ErrorKind::Unsupported, message))
                })?);
            }
        }
        images.iter().rev().for_each(|image| data.extend_from_slice(image));

        let operation = match rows.operation() {
            Operation::Insert => Operation::Delete,
            Operation::Update => Operation::Update,
            Operation::Delete => Operation::Insert,
        };
        (draft.event_type, draft.data) = (plain_type(operation, rows.is_version_1()), data.into());
        Ok(draft)
    }

    /// The `Table_map` of `rows`.
    pub(crate) fn table_map_of(rows: &Rows<'a>) -> Self {
        let post_header_len = rows.event().format().post_header_len(EventType::TABLE_MAP);
        let data = (*rows.table().table_map).into();
        Self { event_type: EventType::TABLE_MAP, post_header_len, data, ..Self::as_logged(rows.event()) }
    }

    /// Sets the id of a `Table_map` or a rows event.
    pub(crate) fn set_table_id(&mut self, id: u32) {
        let (len, id) = (self.table_id_len(), u64::from(id).to_le_bytes());
        self.data.to_mut().iter_mut().zip(id).take(len).for_each(|(byte, new)| *byte = new);
    }

    /// Renames the table of a `Table_map`.
    pub(crate) fn rename_table(&mut self, name: &str) -> Result<()> {
        let (head, names) = self.data.split_at_checked(self.table_id_len() + 2).ok_or(Fault::Short)?;
        let (tail, (database, _, _)) = (packed_bytes, byte, packed_bytes).parse(names)?;
        let mut data = head.to_vec();
        for (name, end) in [(database, &[0][..]), (name.as_bytes(), tail)] {
            put_packed(&mut data, name.len() as u64);
            data.extend(name.iter().chain(end));
        }
        self.data = data.into();
        Ok(())
    }

    /// Makes a rows event run as under `foreign_key_checks=0`.
    pub(crate) fn skip_foreign_key_checks(&mut self) {
        let at = self.table_id_len();
        self.data.to_mut().get_mut(at).into_iter().for_each(|flags| *flags |= Rows::NO_FOREIGN_KEY_CHECKS as u8);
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
