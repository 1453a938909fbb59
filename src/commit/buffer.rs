//! Keeping a transaction's events until its outcome is known.
//!
//! The first events are in memory. The rest are in one tail: left in their log to be read again, or else in a spill.
//! A tail that can no longer be read again becomes a spill, and never the other way round.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::reread::{LogPaths, Reread};
use super::savepoints::{Mark, Savepoints};
use super::spill::{Spill, record_len};
use crate::change::{Control, Diagnostics, HeldAs, is_dml};
use crate::codes::EventType;
use crate::error::{ErrorKind, Result};
use crate::event::Event;
use crate::limits::Limits;

/// An event keeps its read buffer alive. A larger buffer than this is one that the caller keeps anyway.
const MAX_PINNED: usize = 128 << 10;
/// A table that none of this many events before has used is counted again.
pub(super) const RECENT: usize = 8;
/// Reading a file again is cheaper than touching new memory, so it starts at this fraction of the limit.
const SHARE_BEFORE_REREAD: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Held {
    pub(super) event: Event,
    pub(super) held_as: HeldAs,
}

#[derive(Debug)]
enum Tail {
    Reread(Reread),
    /// With the part that has yet to be given back, once it is sealed.
    Spill(Spill, Range<u64>),
}

#[derive(Debug)]
pub(super) struct TransactionBuffer {
    memory: VecDeque<Held>,
    memory_cost: usize,
    tail: Option<Box<Tail>>,
    has_tried_reread: bool,
    held: Mark,
    savepoints: Savepoints,
    /// Whether the text of the current statement is held.
    has_sql: bool,
    logs: LogPaths,
}

impl TransactionBuffer {
    pub(super) fn new(logs: LogPaths) -> Self {
        Self {
            memory: VecDeque::new(),
            memory_cost: 0,
            tail: None,
            has_tried_reread: false,
            held: Mark::default(),
            savepoints: Savepoints::default(),
            has_sql: false,
            logs,
        }
    }

    /// The size that the events have in a spill.
    pub(super) fn len(&self) -> u64 {
        self.held.len
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        if !self.memory.is_empty() {
            self.memory.clear();
        }
        (self.memory_cost, self.tail, self.has_tried_reread) = (0, None, false);
        (self.held, self.has_sql) = (Mark::default(), false);
        self.savepoints.clear();
    }

    #[inline]
    pub(super) fn forget_sql(&mut self) {
        self.has_sql = false;
    }

    #[inline(always)]
    pub(super) fn push_rows(&mut self, event: &Event, sql: Option<&Event>, limits: &Limits) -> Result<()> {
        if let Some(sql) = sql.filter(|_| !self.has_sql) {
            self.push(sql, HeldAs::Sql, limits)?;
            self.has_sql = true;
        }
        self.held.changes += 1;
        self.push(event, if sql.is_some() { HeldAs::RowsWithSql } else { HeldAs::Rows }, limits)
    }

    pub(super) fn push_statement(&mut self, event: &Event, limits: &Limits) -> Result<()> {
        self.held.changes += 1;
        self.held.dml += u64::from(is_dml(event));
        // Its text has been inflated by now, and may be a thousand times the size that is counted.
        let compacted = (event.event_type() == EventType::QUERY_COMPRESSED).then(|| event.compacted());
        self.push(compacted.as_ref().unwrap_or(event), HeldAs::Statement, limits)
    }

    pub(super) fn push_other(&mut self, event: &Event, is_begin: bool, limits: &Limits) -> Result<()> {
        self.push(event, HeldAs::Other, limits)?;
        if is_begin {
            self.savepoints.begin = self.held;
        }
        Ok(())
    }

    pub(super) fn push(&mut self, event: &Event, held_as: HeldAs, limits: &Limits) -> Result<()> {
        self.held.len += record_len(event.size);
        if self.tail.is_some() {
            return self.push_to_tail(event, held_as, limits);
        }
        self.keep(event, held_as, limits)
    }

    #[inline(always)]
    fn keep(&mut self, event: &Event, held_as: HeldAs, limits: &Limits) -> Result<()> {
        let shares_block = self.memory.back().is_some_and(|last| Arc::ptr_eq(&last.event.block, &event.block));
        let pinned = if shares_block { 0 } else { event.block.bytes.len().min(MAX_PINNED) };
        self.memory_cost += size_of::<Held>() + pinned.max(event.size as usize);
        if let Some(table) = event.table() {
            let mut recent = self.memory.iter().rev().take(RECENT).filter_map(|earlier| earlier.event.table());
            self.memory_cost += if recent.any(|earlier| Arc::ptr_eq(earlier, table)) { 0 } else { table.memory };
        }
        if self.memory_cost > limits.held_in_memory {
            return self.start_spill(event, held_as, limits);
        }
        self.memory.push_back(Held { event: event.clone(), held_as });
        if self.memory_cost > limits.held_in_memory / SHARE_BEFORE_REREAD && !self.has_tried_reread {
            self.start_reread(event);
        }
        Ok(())
    }

    #[cold]
    fn start_reread(&mut self, sample: &Event) {
        self.has_tried_reread = true;
        self.tail = Reread::like(sample, &self.logs).map(|reread| Box::new(Tail::Reread(reread)));
    }

    #[cold]
    fn start_spill(&mut self, event: &Event, held_as: HeldAs, limits: &Limits) -> Result<()> {
        self.tail = Some(Box::new(Tail::Spill(Spill::new(limits)?, 0..0)));
        self.push_to_tail(event, held_as, limits)
    }

    #[inline(never)]
    fn push_to_tail(&mut self, event: &Event, held_as: HeldAs, limits: &Limits) -> Result<()> {
        match self.tail.as_deref_mut() {
            Some(Tail::Spill(spill, _)) => return spill.push(event, held_as),
            Some(Tail::Reread(reread)) => {
                if reread.push(event, held_as, limits.held_in_memory.saturating_sub(self.memory_cost)) {
                    return Ok(());
                }
            }
            None => return self.keep(event, held_as, limits),
        }
        if let Some(Tail::Reread(mut reread)) = self.tail.take().map(|tail| *tail) {
            while let Some(held) = reread.next()? {
                self.push_to_tail(&held.event, held.held_as, limits)?;
            }
        }
        self.push_to_tail(event, held_as, limits)
    }

    /// Sets a savepoint, or goes back to one. There are no `diagnostics` if the transaction is not wanted.
    pub(super) fn apply_savepoint(
        &mut self,
        event: &Event,
        limits: &Limits,
        diagnostics: Option<&mut Diagnostics>,
    ) -> Result<()> {
        let savepoint = match event.query()?.map(|query| Control::of(query.sql())) {
            Some(Control::Savepoint(name)) => return self.savepoints.set(name, self.held, limits),
            Some(Control::RollbackTo(name)) => self.savepoints.find(name)?,
            _ => return Ok(()),
        };
        if let Some(diagnostics) = diagnostics {
            if savepoint.is_ambiguous {
                let message = "this savepoint's name was set more than once, and the last is taken. If a trigger or \
                               a stored function set that one, the server took back more changes";
                diagnostics.warn_at(event, ErrorKind::Ambiguous, message);
            }
            self.warn_of_dml_after(savepoint.mark, event, diagnostics);
        }
        self.truncate(savepoint.mark);
        Ok(())
    }

    /// Says that `event` takes the whole transaction back.
    pub(super) fn roll_back(&self, event: &Event, diagnostics: &mut Diagnostics) {
        self.warn_of_dml_after(Mark::default(), event, diagnostics);
    }

    /// A server logs a rollback when a table could not take part in it, and a statement does not show its engine.
    fn warn_of_dml_after(&self, mark: Mark, rollback: &Event, diagnostics: &mut Diagnostics) {
        if self.held.dml > mark.dml {
            let message = "the statements that this rollback takes back are dropped, but the server keeps their \
                           changes to MyISAM and other non-transactional tables";
            diagnostics.warn_at(rollback, ErrorKind::StatementLogged, message);
        }
    }

    fn truncate(&mut self, mark: Mark) {
        self.has_sql = false;
        while self.held.len > mark.len {
            let excess = self.held.len - mark.len;
            let dropped = match self.tail.as_deref_mut() {
                Some(Tail::Reread(reread)) => reread.pop().map(record_len),
                Some(Tail::Spill(spill, _)) => Some(spill.shorten(excess)).filter(|&dropped| dropped > 0),
                None => None,
            };
            let dropped = dropped.or_else(|| self.memory.pop_back().map(|held| record_len(held.event.size)));
            self.held.len = self.held.len.saturating_sub(dropped.unwrap_or(excess));
        }
        (self.held.changes, self.held.dml) = (self.held.changes.min(mark.changes), self.held.dml.min(mark.dml));
    }

    /// Says that the events will now be taken.
    #[inline]
    pub(super) fn seal(&mut self) -> Result<()> {
        if let Some(Tail::Spill(spill, unread)) = self.tail.as_deref_mut() {
            *unread = 0..spill.flush()?;
        }
        Ok(())
    }

    /// Takes the first event.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Result<Option<Held>> {
        if let Some(held) = self.memory.pop_front() {
            return Ok(Some(held));
        }
        match self.tail.as_deref_mut() {
            None => Ok(None),
            Some(Tail::Reread(reread)) => reread.next(),
            Some(Tail::Spill(spill, unread)) => spill.next(unread),
        }
    }
}
