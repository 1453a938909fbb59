//! What the input spans, for when a time, a GTID set or a server id selects none of it.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::{Selection, invalid};
use crate::change::Transaction;
use crate::error::Error;
use crate::position::GtidSet;
use crate::value::Timestamp;

const MAX_SERVERS: usize = 16;

/// The other fields are collected only until `any_selected` is set.
#[derive(Clone, Debug, Default)]
pub(crate) struct Span {
    pub(crate) any_selected: bool,
    /// The earliest and the latest.
    times: Option<(Timestamp, Timestamp)>,
    /// The same on the server where they began, of the transactions that committed here later.
    original_times: Option<(Timestamp, Timestamp)>,
    gtids: GtidSet,
    servers: BTreeSet<u32>,
}

impl Span {
    /// Takes a transaction. `time` is the one that a time window goes by.
    pub(crate) fn add(&mut self, transaction: &Transaction, time: Timestamp) {
        if self.any_selected {
            return;
        }
        widen(&mut self.times, time);
        if transaction.original_commit_time() < time {
            widen(&mut self.original_times, transaction.original_commit_time());
        }
        self.gtids.extend(transaction.gtid());
        self.add_server(transaction.server_id());
    }

    /// Adds another part of the log.
    pub(crate) fn join(&mut self, other: &Self) {
        self.any_selected |= other.any_selected;
        if self.any_selected || other.times.is_none() {
            return;
        }
        for (own, theirs) in [(&mut self.times, other.times), (&mut self.original_times, other.original_times)] {
            theirs.into_iter().flat_map(<[_; 2]>::from).for_each(|time| widen(own, time));
        }
        self.gtids = self.gtids.union(&other.gtids);
        other.servers.iter().for_each(|&id| self.add_server(id));
    }

    /// Keeps the lowest, so that the order of reading makes no difference.
    fn add_server(&mut self, id: u32) {
        if self.servers.insert(id) && self.servers.len() > MAX_SERVERS {
            self.servers.pop_last();
        }
    }

    /// `None` if `selection` has no rule of these kinds, or they select something. `verb` says what the times are.
    pub(crate) fn warning(&self, selection: &Selection, verb: &str) -> Option<Error> {
        let by_time = selection.start_time.or(selection.stop_time).is_some();
        let by_gtid = selection.include_gtids.is_some() || selection.exclude_gtids.is_some();
        let by_server = !selection.server_ids.is_empty();
        if self.any_selected || !(by_time || by_gtid || by_server) {
            return None;
        }
        let Some((first, last)) = self.times else {
            return Some(invalid("no transaction is selected, as the part of the input that was read has none".into()));
        };
        let mut message = format!("no transaction is selected; those that were read {verb} from {first:#} to {last:#}");
        if let Some((first, last)) = self.original_times.filter(|_| by_time) {
            let _ =
                write!(message, " on this replica, which is what counts (on their source, from {first:#} to {last:#})");
        }
        let _ = match self.gtids.is_empty() {
            _ if !by_gtid => Ok(()),
            true => write!(message, ", and have no GTIDs"),
            false => write!(message, ", and have the GTIDs {:.1000}", self.gtids.to_string()),
        };
        if by_server {
            let _ = write!(message, ", and have the server ids {:?}", Vec::from_iter(&self.servers));
        }
        Some(invalid(message))
    }
}

fn widen(span: &mut Option<(Timestamp, Timestamp)>, time: Timestamp) {
    *span = Some(span.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
}
