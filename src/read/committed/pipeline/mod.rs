//! Events in; the selected, committed changes and their checkpoints out.

mod files;

use std::sync::Arc;

use super::outcomes::Outcomes;
use crate::change::{Change, ChangeKind, Checkpoint, Progress, Tracker, Window};
use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Result};
use crate::event::Event;
use crate::options::Options;
use crate::position::Position;
use crate::select::Selection;

#[derive(Debug, Default)]
pub(super) struct Pipeline {
    pub(super) tracker: Tracker,
    pub(super) outcomes: Outcomes,
    pub(super) window: Window,
    /// Whether the open transaction has a selected time and GTID.
    is_wanted: bool,
    /// The end of the last whole transaction.
    boundary: Option<(Option<Arc<str>>, u64)>,
    /// Whether the boundary has passed a transaction that the stop time left out.
    is_beyond_stop: bool,
    /// The first event of the boundary's file, unless a `Rotate` has moved the boundary on.
    file_start: Option<Event>,
    /// The first event of a file whose GTID set has yet to come.
    next_file_start: Option<Event>,
    /// Whether DDL has changed the schema since the boundary.
    schema_is_ahead: bool,
    is_resumed: bool,
}

impl Pipeline {
    pub(super) fn select(&mut self, selection: Selection) {
        self.window.select(selection);
        if self.is_resumed {
            self.window.forget_start();
        }
    }

    /// `options` must hold the checkpoint's schema.
    pub(super) fn resume(&mut self, checkpoint: &Checkpoint, options: &Options) -> Result<()> {
        (self.is_resumed, self.window.keeps_checkpoints) = (true, true);
        self.window.forget_start();
        self.tracker.gtids = checkpoint.gtids().clone();
        self.boundary = Some((Some(checkpoint.position().file().into()), checkpoint.position().offset()));
        self.outcomes.restore_prepared(&checkpoint.progress.prepared, options.clone())
    }

    #[inline]
    pub(super) fn is_stopped(&self) -> bool {
        self.window.is_stopped()
    }

    #[inline]
    pub(super) fn push(&mut self, event: Event, options: &Options) -> Result<()> {
        if self.window.has_position_ahead() || self.boundary.is_none() {
            return self.push_near_bounds(event, options);
        }
        self.track(event, options)
    }

    #[inline(never)]
    fn push_near_bounds(&mut self, event: Event, options: &Options) -> Result<()> {
        self.schema_is_ahead |= !event.schema_changes().is_empty();
        if self.window.enter(&event, self.tracker.current())? {
            self.warn_if_inside("start", "its changes before that position are left out");
        }
        if self.window.is_stopped() {
            return Ok(());
        }
        if self.boundary.is_none() && self.window.is_started() && self.tracker.current().is_none() && event.offset() > 0
        {
            self.boundary = Some((event.origin().file.clone(), event.offset()));
        }
        self.track(event, options)?;
        if self.tracker.current().is_none() {
            self.window.leave();
        }
        Ok(())
    }

    #[inline]
    fn track(&mut self, event: Event, options: &Options) -> Result<()> {
        self.schema_is_ahead |= !event.schema_changes().is_empty();
        let mut is_skipped = false;
        match event.event_type() {
            EventType::ROTATE => self.rotate(&event)?,
            EventType::FORMAT_DESCRIPTION | EventType::PREVIOUS_GTIDS | EventType::GTID_LIST => {
                return self.track_top_of_file(event, options);
            }
            // One outside the selected part of the log lost nothing that was asked for.
            EventType::INCIDENT => is_skipped = !self.window.wants_event(&event, self.tracker.current()),
            _ => {}
        }
        let tracked = self.tracker.push(event);
        self.drain(options)?;
        if is_skipped { Ok(()) } else { tracked }
    }

    #[inline]
    pub(super) fn drain(&mut self, options: &Options) -> Result<()> {
        while let Some(change) = self.tracker.next_unchecked() {
            let is_selected = match change.kind {
                ChangeKind::Begin => {
                    self.is_wanted = self.window.wants(&change.transaction);
                    true
                }
                ChangeKind::Other if change.is_between_transactions() => {
                    self.is_wanted = self.window.wants_event(&change.event, None);
                    true
                }
                ChangeKind::Rows | ChangeKind::Other => {
                    change.event.table().is_none_or(|table| self.window.selection.admits_rows(table))
                }
                ChangeKind::Statement => {
                    change.query()?.is_some_and(|query| self.window.selection.admits_statement(&change.event, &query))
                }
                _ => true,
            };
            let wanted = self.is_wanted && self.window.is_started();
            if is_selected {
                if wanted {
                    self.tracker.warnings.check_statement(&change);
                }
                let boundary = self.boundary_after(&change);
                self.outcomes.push(change, wanted, &options.limits, &mut self.tracker.warnings)?;
                self.move_boundary(boundary);
            }
        }
        Ok(())
    }

    #[inline]
    fn boundary_after(&self, change: &Change) -> Option<(Option<Arc<str>>, u64)> {
        let ends = match change.kind {
            ChangeKind::Commit | ChangeKind::Prepare => true,
            // A transaction that is given up has no last event.
            ChangeKind::Rollback => {
                change.event.offset() != change.transaction.offset() && !change.event.event_type().is_rows()
            }
            _ => false,
        };
        ends.then(|| (change.event.origin().file.clone(), change.event.end_offset()))
    }

    #[inline]
    fn move_boundary(&mut self, boundary: Option<(Option<Arc<str>>, u64)>) {
        if boundary.is_some() {
            self.schema_is_ahead = false;
            self.is_beyond_stop = self.window.has_passed_stop_time;
            self.boundary = boundary.filter(|_| self.window.is_started());
        }
    }

    fn warn_if_inside(&mut self, which: &str, consequence: &str) {
        if let Some(open) = self.tracker.current() {
            let message = format!("the {which} position is inside the transaction that starts here, so {consequence}");
            let warning = Error::new(ErrorKind::BadPosition, message).in_file(open.file()).at(open.offset());
            self.tracker.warnings.add(warning);
        }
    }

    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<Change>> {
        while let Some(mut change) = self.outcomes.next()? {
            if change.kind == ChangeKind::Rows {
                let Some(event) = self.window.selection.filter_rows(change.event)? else { continue };
                change.event = event;
            }
            return Ok(Some(change));
        }
        Ok(None)
    }

    /// When salvaging, gives up the transaction that `error` spoils, and makes it one that reading goes on past.
    #[cold]
    pub(super) fn after_error(&mut self, error: Error, options: &Options) -> Error {
        use ErrorKind::{Incident, Malformed, MissingTableMap, Skipped, Truncated, Unsupported};
        match error.kind() {
            _ if !options.salvage => error,
            // The tracker has given it up already.
            Truncated | Incident => error.into_skipped(),
            Skipped | Malformed | MissingTableMap | Unsupported => {
                self.tracker.skip();
                self.drain(options).err().unwrap_or(error.into_skipped())
            }
            _ => error,
        }
    }

    /// Says that the input has ended, or has been read as far as it is wanted.
    pub(super) fn finish(&mut self, options: &Options) -> Result<()> {
        self.tracker.commit_if_ended();
        if self.window.is_stopped() && self.is_wanted && !self.outcomes.uncommitted {
            self.warn_if_inside("stop", "it is left out");
        }
        let finished = if self.window.is_stopped() { Ok(()) } else { self.tracker.finish() };
        self.drain(options)?;
        self.outcomes.warn_of_prepared(&mut self.tracker.warnings);
        self.window.selection.final_warnings().into_iter().for_each(|warning| self.tracker.warnings.add(warning));
        self.window.finish().and(finished)
    }

    pub(super) fn checkpoint(&mut self, options: &Options) -> Result<Option<Checkpoint>> {
        self.window.keeps_checkpoints = true;
        let is_safe =
            self.outcomes.is_drained() && !self.outcomes.uncommitted && !self.schema_is_ahead && !self.is_beyond_stop;
        let Some((file, offset)) = self.boundary.as_ref().filter(|_| is_safe) else { return Ok(None) };
        let file = file.as_deref().unwrap_or_default();
        let start = self.file_start.as_ref().filter(|start| start.file().unwrap_or_default() == file);
        let progress = Progress {
            position: Position::new(file, *offset),
            file_created: start.map(|start| start.header().time().seconds()),
            gtids: self.tracker.gtids.clone(),
            prepared: self.outcomes.save_prepared()?,
        };
        Ok(Some(Checkpoint::from_parts(progress, options.schema.clone())))
    }
}
