//! The part of the log that a script covers, by `mysqlbinlog`'s rules. Positions are left to the scanner.

use super::settings::Settings;
use crate::change::Transaction;
use crate::codes::EventType;
use crate::error::Error;
use crate::event::Event;
use crate::position::GtidSet;
use crate::scan::SelectedEvents;
use crate::select::{Selection, Span};
use crate::value::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RangeSide {
    Before,
    Inside,
    /// Inside, but from another server than the one asked for.
    Foreign,
    After,
}

#[derive(Clone, Debug)]
pub(super) struct Range {
    /// The events still to skip.
    offset: u64,
    /// `None` once an event has reached it.
    start_time: Option<Timestamp>,
    stop_time: Option<Timestamp>,
    include_gtids: Option<GtidSet>,
    exclude_gtids: Option<GtidSet>,
    server_ids: Vec<u32>,
    /// Whether a count or a time starts it, which knows no transactions.
    pub(super) skips_events: bool,
    /// Whether the selection chooses tables or rows.
    pub(super) has_table_rules: bool,
    /// The rules as they were given, and what they have met.
    given: Selection,
    pub(super) span: Span,
}

impl Range {
    /// Takes over the rules of `selection` that mean something else here, or whose events still get a line.
    pub(super) fn take(settings: &Settings, selection: &mut Selection) -> Self {
        selection.server_ids.extend((settings.server_id != 0).then_some(settings.server_id));
        Self {
            given: selection.clone(),
            span: Span::default(),
            skips_events: settings.offset > 0 || selection.start_time.is_some(),
            offset: settings.offset,
            start_time: selection.start_time.take(),
            stop_time: selection.stop_time.take(),
            include_gtids: selection.include_gtids.take(),
            exclude_gtids: selection.exclude_gtids.take(),
            server_ids: std::mem::take(&mut selection.server_ids),
            has_table_rules: selection.chooses_rows,
        }
    }

    /// Moves to `event`. `is_started` is whether the start position has been reached.
    pub(super) fn enter(&mut self, event: &Event, is_started: bool) -> RangeSide {
        let (header, is_format) = (event.header(), event.event_type() == EventType::FORMAT_DESCRIPTION);
        if !is_started && !is_format {
            return RangeSide::Before;
        }
        let is_skipped = self.offset > 0;
        self.offset = self.offset.saturating_sub(1);
        if !is_format {
            if is_skipped || self.start_time.is_some_and(|start| header.time() < start) {
                return RangeSide::Before;
            }
            self.start_time = None;
            let is_own = self.server_ids.is_empty() || self.server_ids.contains(&header.server_id());
            if !is_own && event.event_type() != EventType::ROTATE {
                return RangeSide::Foreign;
            }
        }
        if self.stop_time.is_some_and(|stop| header.time() >= stop) { RangeSide::After } else { RangeSide::Inside }
    }

    /// What the input spans, if none of it was selected or the GTIDs lie outside it.
    pub(super) fn warnings(&self, events: &SelectedEvents) -> Vec<Error> {
        self.span.warning(&self.given, "are stamped").into_iter().chain(events.gtid_warnings(&self.given)).collect()
    }

    pub(super) fn admits(&self, transaction: &Transaction) -> bool {
        let is_in = |gtids: &GtidSet| transaction.gtid().is_some_and(|gtid| gtids.contains(&gtid));
        self.include_gtids.as_ref().is_none_or(is_in) && !self.exclude_gtids.as_ref().is_some_and(is_in)
    }
}
