//! Noticing that pushed bytes do not start where their checkpoint ends.
//!
//! The caller asks the server for the stream, so it can start too early or too late. What it repeats is passed over,
//! and a gap is reported.

use std::cmp::Ordering;

use super::cursor::Cursor;
use super::top_set::Finding;
use crate::change::Transaction;
use crate::codes::{EventType, Flavor};
use crate::error::{Error, ErrorKind};
use crate::event::{Body, Event};
use crate::position::{Gtid, GtidSet};
use crate::schema::Schema;

#[derive(Debug)]
pub(super) struct Overlap {
    /// The schema at the cursor. The decoder applies repeated DDL before anyone can tell that it is.
    pub(super) schema: Schema,
    /// Whether the latest transaction is one that the cursor has passed.
    pub(super) is_repeating: bool,
    /// Whether a new transaction has come since the checkpoint.
    has_gone_on: bool,
    /// Whether the stream has been seen to start right at the cursor.
    starts_in_place: bool,
    /// The last event between transactions, after which a reconnection loses nothing either.
    last_stray: Option<Event>,
}

impl Overlap {
    pub(super) fn new(schema: Schema) -> Self {
        Self { schema, is_repeating: false, has_gone_on: false, starts_in_place: false, last_stray: None }
    }

    /// Takes an event that is part of no transaction. A `Rotate` that the server made up says where it starts sending.
    pub(super) fn judge_stray(&mut self, event: &Event, cursor: &Cursor) -> Option<Finding> {
        let last = self.last_stray.replace(event.clone());
        let is_start = event.event_type() == EventType::ROTATE && event.header().is_artificial();
        let Some(Ok(Body::Rotate(start))) = is_start.then(|| event.body()) else { return None };
        let (file, offset) = (start.file(), start.offset());
        let goes_on = last.as_ref().is_some_and(|last| last.file() == Some(&file) && last.end_offset() >= offset);
        let order = cursor.order_of(&file, offset);
        self.starts_in_place = order == Some(Ordering::Equal) || self.starts_in_place && order != Some(Ordering::Less);
        if goes_on || order != Some(Ordering::Greater) {
            return None;
        }
        let message = format!("changes after the checkpoint may be missing: the stream starts at {file}:{offset}");
        let gap = Error::new(ErrorKind::BadPosition, message);
        if cursor.is_in(Some(&file)) {
            return Some(Finding::Loss(gap));
        }
        // A stream that was asked for by GTIDs starts at the top of some file, which can be another server's.
        (offset > Event::FIRST_OFFSET || last.is_none() && cursor.gtids().is_empty()).then_some(Finding::Doubt(gap))
    }

    /// Decides whether a transaction that starts is repeated. The first of a run of those gives a doubt.
    pub(super) fn judge(&mut self, transaction: &Transaction, cursor: &Cursor) -> Option<Finding> {
        let was_repeating = self.is_repeating;
        self.is_repeating = self.is_repeated(transaction, cursor);
        if self.is_repeating {
            let message = "the input starts before the checkpoint, so the transactions that it has are passed over";
            return (!was_repeating).then(|| Finding::Doubt(transaction.error(ErrorKind::BadPosition, message)));
        }
        let is_first = !std::mem::replace(&mut self.has_gone_on, true);
        // That is no proof, since GTIDs can have holes.
        let gtid = transaction.gtid().filter(|gtid| is_first && skips(*gtid, cursor.gtids()))?;
        let message = format!("changes after the checkpoint may be missing: {gtid} does not follow its GTIDs");
        Some(Finding::Doubt(transaction.error(ErrorKind::BadPosition, message)))
    }

    fn is_repeated(&self, transaction: &Transaction, cursor: &Cursor) -> bool {
        // Files with no name cannot be told apart, so there an offset says nothing once the checkpoint is behind.
        let order = || {
            let file = transaction.file().or((!self.has_gone_on).then_some(""))?;
            cursor.order_of(file, transaction.offset()).filter(|_| !self.has_gone_on || !file.is_empty())
        };
        let is_from_elsewhere = !self.has_gone_on && !self.starts_in_place && !cursor.is_in(transaction.file());
        match transaction.gtid() {
            Some(gtid) if !cursor.gtids().is_empty() && !cursor.gtids().contains(&gtid) => false,
            Some(gtid) if !cursor.gtids().is_empty() && gtid.flavor() == Flavor::MySql => true,
            // MariaDB's numbers need not rise, so the set can seem to hold a later transaction.
            Some(_) if !cursor.gtids().is_empty() && is_from_elsewhere => true,
            _ => order() == Some(Ordering::Less),
        }
    }
}

/// Whether the set has an earlier transaction of the same source, but not the one before.
fn skips(gtid: Gtid, gtids: &GtidSet) -> bool {
    let is_earlier = |known: &Gtid| known.is_of_source(&gtid) && known.number() < gtid.number();
    gtid.previous().is_some_and(|previous| !gtids.contains(&previous))
        && gtids.intervals().any(|run| is_earlier(run.end()))
}
