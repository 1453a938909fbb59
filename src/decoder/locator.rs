//! Finding the place in a log at which a schema holds.
//!
//! GTIDs decide where both sides have them, since a dump may be from another server of the same group.

use std::cmp::Ordering;

use crate::codes::EventType;
use crate::event::{Body, Event, LogKind};
use crate::position::{Gtid, GtidSet, Position, log_order};
use crate::schema::SchemaPosition;

/// Where an event is, relative to the schema's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// It is no part of a transaction.
    Neutral,
    /// The schema contains its transaction.
    Contained,
    /// The schema lacks its transaction, but contains later ones.
    Outside,
    Reached,
    /// The position is before the input, and what lies between has not been seen.
    Missed,
    /// The position is not of this log, for this reason.
    Foreign(&'static str),
}

#[derive(Debug)]
pub(super) struct Locator {
    file: Option<Position>,
    /// Not empty.
    gtids: Option<GtidSet>,
    /// The transactions so far, once a file's set has been read.
    seen: Option<GtidSet>,
    /// The verdict on the current transaction, if its GTID gave it.
    by_gtid: Option<Verdict>,
    has_contained: bool,
    /// How far the position's file has been read.
    read_to: Option<u64>,
    is_inside_event: bool,
}

impl Locator {
    pub(super) fn new(position: &SchemaPosition) -> Self {
        Self {
            file: position.file().cloned(),
            gtids: position.gtids().filter(|gtids| !gtids.is_empty()).cloned(),
            seen: None,
            by_gtid: None,
            has_contained: false,
            read_to: None,
            is_inside_event: false,
        }
    }

    pub(super) fn see(&mut self, event: &Event) -> Verdict {
        if let Some(target) = self.file.as_ref().filter(|target| event.file() == Some(target.file())) {
            let offset = target.offset();
            self.is_inside_event |= event.offset() < offset && offset < event.end_offset();
            self.read_to = Some(event.end_offset());
        }
        match event.event_type() {
            EventType::PREVIOUS_GTIDS | EventType::GTID_LIST if self.gtids.is_some() => {
                if let Some(Ok(top)) = event.top_set() {
                    self.seen = Some(self.seen.take().unwrap_or_default().union(&top));
                }
                Verdict::Neutral
            }
            EventType::TABLE_MAP | EventType::QUERY | EventType::QUERY_COMPRESSED => {
                self.by_gtid.unwrap_or_else(|| self.by_file(event))
            }
            EventType::GTID | EventType::GTID_TAGGED | EventType::ANONYMOUS_GTID | EventType::MARIADB_GTID => {
                let gtid = self.gtids.as_ref().and_then(|_| match event.body() {
                    Ok(Body::Gtid(start)) => start.gtid(),
                    _ => None,
                });
                self.by_gtid = gtid.and_then(|gtid| self.judge(gtid, event));
                self.by_gtid.unwrap_or_else(|| self.by_file(event))
            }
            _ => Verdict::Neutral,
        }
    }

    /// Whether the input, which has ended, came right up to the position.
    pub(super) fn is_at_end(&self) -> bool {
        match (&self.gtids, &self.seen) {
            (Some(gtids), Some(seen)) if !seen.is_empty() => gtids.is_subset(seen),
            _ => self.file.as_ref().zip(self.read_to).is_some_and(|(target, end)| end >= target.offset()),
        }
    }

    fn judge(&mut self, gtid: Gtid, event: &Event) -> Option<Verdict> {
        let gtids = self.gtids.as_ref()?;
        if gtids.contains(&gtid) {
            self.seen.get_or_insert_default().insert(gtid);
            self.has_contained = true;
            return Some(Verdict::Contained);
        }
        let Some(seen) = &self.seen else { return Some(Verdict::Reached) };
        Some(if !self.has_contained && seen.intersection(gtids).is_empty() {
            Verdict::Foreign("they share no GTID with it")
        } else if !self.has_contained && !self.awaits_more(gtids, seen) && !seen.is_subset(gtids) {
            Verdict::Missed
        } else if event.origin().kind == LogKind::Stream || !self.awaits_more(gtids, seen) {
            Verdict::Reached
        } else {
            Verdict::Outside
        })
    }

    /// Whether the set goes further in a source that this log has. One that it lacks may never come.
    fn awaits_more(&self, gtids: &GtidSet, seen: &GtidSet) -> bool {
        let source = |gtid: &Gtid| (gtid.uuid(), gtid.domain_id());
        let is_here = |gtid: &Gtid| seen.intervals().any(|run| source(run.start()) == source(gtid));
        gtids.intervals().any(|run| !seen.contains(run.end()) && is_here(run.end()))
    }

    fn by_file(&self, event: &Event) -> Verdict {
        let Some(target) = &self.file else {
            return if self.gtids.is_some() { Verdict::Foreign("they have no GTIDs") } else { Verdict::Reached };
        };
        let Some(file) = event.file().filter(|_| event.origin().kind != LogKind::Pasted) else {
            return Verdict::Foreign("an input with no file name, such as a pipe, does not show where it is");
        };
        let order = if file == target.file() { Some(Ordering::Equal) } else { log_order(file, target.file()) };
        match (order, self.read_to) {
            _ if self.is_inside_event => Verdict::Foreign("it is inside an event"),
            (Some(Ordering::Equal), _) if event.offset() >= target.offset() => Verdict::Reached,
            (Some(Ordering::Equal | Ordering::Less), _) => Verdict::Contained,
            (_, Some(end)) if end >= target.offset() => Verdict::Reached,
            (_, Some(_)) => Verdict::Foreign("its file is shorter"),
            (Some(Ordering::Greater), None) => Verdict::Missed,
            (None, None) => Verdict::Foreign("their files have other names"),
        }
    }
}
