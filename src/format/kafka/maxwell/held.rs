//! Numbering the rows of a transaction, of which one waits to learn whether it is the last.

use std::sync::Arc;

use super::rows::EventText;
use super::settings::Settings;
use crate::change::{Change, ChangeKind};
use crate::digits::Sink;
use crate::error::Result;
use crate::format::{Message, Output};

#[derive(Debug, Default)]
pub(super) struct Held {
    /// Where `event` is from, while its last row waits.
    change: Option<Change>,
    event: EventText,
    /// How many of the transaction's rows have been written.
    xoffset: u64,
}

impl Held {
    /// Writes every row but the last. `event` is left with old buffers, to be filled again.
    pub(super) fn add(
        &mut self,
        change: &Change,
        event: &mut EventText,
        settings: &Settings,
        out: &mut Output,
    ) -> Result<()> {
        let Some(last) = event.rows.len().checked_sub(1) else { return Ok(()) };
        self.release(false, settings, out)?;
        std::mem::swap(&mut self.event, event);
        (0..last).try_for_each(|index| self.put(change, index, false, settings, out))?;
        self.change = Some(change.clone());
        Ok(())
    }

    /// An uncommitted row does not know its transaction's `xid`, but the commit does.
    pub(super) fn learn_xid(&mut self, end: &Change) {
        if let Some(change) = self.change.as_mut().filter(|_| end.kind() == ChangeKind::Commit) {
            change.transaction = Arc::clone(&end.transaction);
        }
    }

    pub(super) fn end_transaction(&mut self, committed: bool, settings: &Settings, out: &mut Output) -> Result<()> {
        let released = self.release(committed, settings, out);
        self.xoffset = 0;
        released
    }

    /// Writes the row, if one is waiting.
    #[inline]
    pub(super) fn release(&mut self, commits: bool, settings: &Settings, out: &mut Output) -> Result<()> {
        let Some(change) = self.change.take() else { return Ok(()) };
        self.put(&change, self.event.rows.len().saturating_sub(1), commits, settings, out)
    }

    fn put(&mut self, from: &Change, index: usize, commits: bool, settings: &Settings, out: &mut Output) -> Result<()> {
        let EventText { head, topic, text, rows } = &self.event;
        let Some(row) = rows.get(index) else { return Ok(()) };
        out.put(head);
        if settings.commit_info {
            if let Some(xid) = from.transaction().xid() {
                out.put(",\"xid\":");
                out.bytes.put_number(xid);
            }
            if commits {
                out.put(",\"commit\":true");
            } else if settings.xoffset {
                out.put(",\"xoffset\":");
                out.bytes.put_number(self.xoffset);
            }
        }
        out.put(text.get(row.tail.clone()).unwrap_or_default());
        self.xoffset += 1;
        let key = text.get(row.key.clone());
        let route = Message { topic: Some(topic), partition: Some(row.partition), key, ..Message::default() };
        out.end_routed_line(route).map_err(|error| from.event().pinpoint(error))
    }
}
