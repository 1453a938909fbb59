//! The XA transactions that are prepared, and wait for their outcome.
//!
//! They may wait for long, so they keep no read buffer and no log alive. All of them together keep at most
//! `held_in_memory` in memory, and the rest share temporary files, so that their number costs no descriptors.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::buffer::{Held, TransactionBuffer};
use super::reread::LogPaths;
use super::spill::Spill;
use crate::change::{Diagnostics, PreparedXa, Restorer, SavedEvent, Transaction};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::Limits;
use crate::options::Options;
use crate::shared_map::SharedMap;

const MAX_EACH_IN_MEMORY: u64 = 256 << 10;
/// About what an event costs in memory besides its bytes.
const EVENT_OVERHEAD: usize = 256;
/// A file is closed when its last transaction has gone, so past this size the next goes in a new one.
const FILE_SIZE: u64 = 256 << 20;

#[derive(Debug)]
struct Waiting {
    position: (Option<String>, u64),
    events: Events,
    prepare: Prepare,
}

/// How a transaction's prepare was read.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Prepare {
    pub(super) is_wanted: bool,
    /// How often salvage had skipped something by then.
    pub(super) skips: u64,
}

#[derive(Debug)]
enum Events {
    /// With their cost.
    InMemory(Vec<Held>, usize),
    InFile(u64, Range<u64>),
}

#[derive(Debug)]
struct SharedFile {
    spill: Spill,
    transactions: usize,
}

#[derive(Debug, Default)]
pub(super) struct PreparedSet {
    by_id: BTreeMap<String, Waiting>,
    memory: usize,
    /// Numbered in the order of their making.
    files: BTreeMap<u64, SharedFile>,
    /// As checkpoints hold them. Each is saved for the first checkpoint that needs it.
    saved: SharedMap<String, Arc<PreparedXa>>,
    unsaved: BTreeSet<String>,
}

impl PreparedSet {
    /// Takes the events out of `buffer`.
    pub(super) fn add(
        &mut self,
        xa: &Transaction,
        prepare: Prepare,
        buffer: &mut TransactionBuffer,
        limits: &Limits,
    ) -> Result<()> {
        if self.by_id.len() >= limits.prepared_xa {
            return Err(Error::limit("the number of prepared XA transactions", "prepared_xa", limits.prepared_xa));
        }
        let id = xa.xa_id().unwrap_or_default();
        self.insert(id, (xa.file().map(Into::into), xa.offset()), prepare, buffer, limits)?;
        self.unsaved.insert(id.to_owned());
        Ok(())
    }

    fn insert(
        &mut self,
        id: &str,
        position: (Option<String>, u64),
        prepare: Prepare,
        buffer: &mut TransactionBuffer,
        limits: &Limits,
    ) -> Result<()> {
        self.take(id, None, limits)?;
        buffer.seal()?;
        let is_small =
            buffer.len() <= MAX_EACH_IN_MEMORY && self.memory + buffer.len() as usize <= limits.held_in_memory;
        let events =
            if is_small || !cfg!(feature = "tempfile") { self.keep(buffer)? } else { self.spill(buffer, limits)? };
        self.by_id.insert(id.to_owned(), Waiting { position, events, prepare });
        Ok(())
    }

    fn keep(&mut self, buffer: &mut TransactionBuffer) -> Result<Events> {
        let (mut events, mut tables, mut cost) = (Vec::new(), BTreeSet::new(), 0);
        while let Some(Held { event, held_as }) = buffer.pop()? {
            let table = event.table().filter(|table| tables.insert(Arc::as_ptr(table)));
            cost += EVENT_OVERHEAD + event.size as usize + table.map_or(0, |table| table.memory);
            events.push(Held { event: event.compacted(), held_as });
        }
        self.memory += cost;
        Ok(Events::InMemory(events, cost))
    }

    fn spill(&mut self, buffer: &mut TransactionBuffer, limits: &Limits) -> Result<Events> {
        let has_room =
            |file: &SharedFile| file.spill.len() < FILE_SIZE && file.spill.memory() < limits.table_memory / 8;
        let number = self.files.last_key_value().map_or(0, |(last, file)| last + u64::from(!has_room(file)));
        let mut file = match self.files.remove(&number) {
            Some(file) => file,
            None => SharedFile { spill: Spill::new(limits)?, transactions: 0 },
        };
        file.transactions += 1;
        let spill = &mut self.files.entry(number).or_insert(file).spill;
        let start = spill.len();
        while let Some(Held { event, held_as }) = buffer.pop()? {
            spill.push(&event, held_as)?;
        }
        Ok(Events::InFile(number, start..spill.flush()?))
    }

    /// Forgets a transaction, and puts its events in `buffer` if there is one. `None` if it is not prepared.
    pub(super) fn take(
        &mut self,
        id: &str,
        buffer: Option<&mut TransactionBuffer>,
        limits: &Limits,
    ) -> Result<Option<Prepare>> {
        let Some(Waiting { events, prepare, .. }) = self.by_id.remove(id) else { return Ok(None) };
        if !self.unsaved.remove(id) {
            self.saved.remove(id);
        }
        if let Some(buffer) = buffer {
            events.each(&mut self.files, |held| buffer.push(&held.event, held.held_as, limits))?;
        }
        match events {
            Events::InMemory(_, cost) => self.memory -= cost,
            Events::InFile(number, _) => {
                self.files.entry(number).and_modify(|file| file.transactions -= 1);
                self.files.retain(|_, file| file.transactions > 0);
            }
        }
        Ok(Some(prepare))
    }

    pub(super) fn warn_of_all(&self, diagnostics: &mut Diagnostics) {
        for (id, Waiting { position: (file, offset), .. }) in &self.by_id {
            let message = format!("XA transaction {id} is still prepared, so its changes are held back");
            diagnostics.warn(Error::new(ErrorKind::PreparedXa, message).in_file(file.as_deref()).at(*offset));
        }
    }

    pub(super) fn save(&mut self) -> Result<SharedMap<String, Arc<PreparedXa>>> {
        while let Some((id, prepared)) = self.unsaved.first().and_then(|id| self.by_id.get_key_value(id)) {
            let mut events = Vec::new();
            prepared.events.each(&mut self.files, |held| {
                events.push(SavedEvent::new(&held.event, held.held_as));
                Ok(())
            })?;
            let xa = PreparedXa { id: id.clone(), position: prepared.position.clone(), events };
            self.saved.insert(id.clone(), Arc::new(xa));
            self.unsaved.pop_first();
        }
        Ok(self.saved.clone())
    }

    /// `options` must hold the checkpoint's schema.
    pub(super) fn restore(&mut self, saved: &SharedMap<String, Arc<PreparedXa>>, options: &Options) -> Result<()> {
        *self = Self::default();
        let (mut restorer, mut buffer) = (Restorer::new(options.clone()), TransactionBuffer::new(LogPaths::default()));
        for xa in saved.values() {
            for event in &xa.events {
                buffer.push(&restorer.restore(event)?, event.role, &options.limits)?;
            }
            self.insert(&xa.id, xa.position.clone(), Prepare::default(), &mut buffer, &options.limits)?;
            buffer.clear();
        }
        self.saved = saved.clone();
        Ok(())
    }
}

impl Events {
    fn each(&self, files: &mut BTreeMap<u64, SharedFile>, mut take: impl FnMut(&Held) -> Result<()>) -> Result<()> {
        match self {
            Self::InMemory(events, _) => events.iter().try_for_each(take),
            Self::InFile(number, records) => {
                let mut unread = records.clone();
                while let Some(held) = files.get_mut(number).map_or(Ok(None), |file| file.spill.next(&mut unread))? {
                    take(&held)?;
                }
                Ok(())
            }
        }
    }
}
