//! Turning a partial JSON update into a whole one.

use super::{Cell, Row, RowChange, Rows};
use crate::codes::{ColumnType, EventType};
use crate::error::{Fault, Result};
use crate::table::Codec;
use crate::value::{JsonBuf, Value};

impl<'a> Rows<'a> {
    /// The same rows, with each [`Value::JsonDiffs`] replaced by the whole new document.
    ///
    /// The diffs stay where the before image lacks the column, or they do not apply to it. This does nothing
    /// unless the server runs with `binlog_row_value_options=PARTIAL_JSON`.
    ///
    /// # Errors
    ///
    /// If a row runs past the end of the event, or a partial update comes from [`parse`](crate::parse).
    #[inline]
    pub fn apply_json_diffs(self) -> Result<Self> {
        if self.event.event_type() != EventType::PARTIAL_UPDATE_ROWS {
            return Ok(self);
        }
        Ok(Self { data: self.event.expanded(|| self.rewrite())?, ..self })
    }

    fn rewrite(&self) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        for change in self {
            let RowChange::Update { before, after } = change? else { return Err(Fault::Layout.into()) };
            data.extend_from_slice(before.bitmaps().nulls);
            before.iter().for_each(|cell| data.extend_from_slice(cell.encoded()));
            rewrite_after(before, after, &mut data);
        }
        Ok(data)
    }
}

fn rewrite_after(before: Row<'_>, after: Row<'_>, data: &mut Vec<u8>) {
    data.push((!after.bitmaps().diffs.is_empty()).into());
    let diffs_at = data.len();
    data.extend_from_slice(after.bitmaps().diffs);
    data.extend_from_slice(after.bitmaps().nulls);
    let (mut old, mut new, mut json_seen) = (before.iter().peekable(), after.iter().peekable(), 0);
    for column in after.table().columns() {
        let is_this = |cell: &Cell<'_>| cell.column().index() == column.index();
        let (old, new) = (old.next_if(is_this), new.next_if(is_this));
        match (old.zip(new).and_then(applied), data.get_mut(diffs_at + json_seen / 8)) {
            (Some(document), Some(diff_bits)) => {
                *diff_bits &= !(1 << (json_seen % 8));
                let bytes = document.as_json().as_bytes();
                data.extend_from_slice(&(bytes.len() as u32).to_le_bytes());
                data.extend_from_slice(bytes);
            }
            _ => data.extend_from_slice(new.map(|cell| cell.encoded()).unwrap_or_default()),
        }
        json_seen += usize::from(column.column_type() == ColumnType::JSON);
    }
}

fn applied((old, new): (Cell<'_>, Cell<'_>)) -> Option<JsonBuf> {
    if !new.is_diff() || new.column().metadata.codec != (Codec::Json { prefix: 4 }) {
        return None;
    }
    let (Ok(Value::Json(old)), Ok(Value::JsonDiffs(diffs))) = (old.value(), new.value()) else { return None };
    diffs.apply(old).ok().filter(|document| u32::try_from(document.as_json().as_bytes().len()).is_ok())
}
