//! The events that take back a rows event.

use nom::Parser;

use super::Draft;
use super::rows::{plain_type, put_packed};
use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Fault, Result};
use crate::event::{Operation, Rows};
use crate::wire::{byte, packed_bytes};

impl<'a> Draft<'a> {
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
}
