//! What GTID events say of replication: a replica's lag, and which transactions it could apply at once.

use std::fmt;

use binlogue::{Body, Event, EventType, Timestamp};

use crate::output::json::Json;

/// The commit time on the server that wrote the log, less that on the original server. Their clocks may differ, so it
/// can be negative.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lag {
    micros: i64,
}

impl Lag {
    fn seconds(self) -> f64 {
        self.micros as f64 / 1e6
    }
}

impl fmt::Display for Lag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:.3} s", self.seconds()))
    }
}

impl Json for Lag {
    fn put(self, out: &mut Vec<u8>) {
        self.seconds().put(out);
    }
}

/// Of one transaction. What its server does not log is `None`.
#[derive(Clone, Copy, Default)]
pub struct Replication {
    pub original_time: Option<Timestamp>,
    pub lag: Option<Lag>,
    pub last_committed: Option<u64>,
    pub sequence_number: Option<u64>,
    pub commit_id: Option<u64>,
    /// How many of the transactions just before it can run in parallel with it.
    pub parallel_with: Option<u64>,
}

impl Replication {
    /// `first` is the transaction's first event, and `previous` is of the one before.
    pub fn new(first: &Event, previous: &Self) -> Self {
        let Ok(Body::Gtid(start)) = first.body() else { return Self::default() };
        let (original_time, commit_id) = (start.original_commit_time(), start.commit_id());
        let (last_committed, sequence_number) = (start.last_committed(), start.sequence_number());
        let times = start.immediate_commit_time().zip(original_time);
        let lag = times.map(|(immediate, original)| Lag { micros: immediate.as_micros() - original.as_micros() });
        let parallel_with = if first.event_type() == EventType::MARIADB_GTID {
            let is_in_group = commit_id.is_some() && commit_id == previous.commit_id;
            Some(previous.parallel_with.filter(|_| is_in_group).map_or(0, |earlier| earlier + 1))
        } else {
            sequence_number.zip(last_committed).map(|(own, awaited)| own.saturating_sub(awaited).saturating_sub(1))
        };
        Self { original_time, lag, last_committed, sequence_number, commit_id, parallel_with }
    }

    /// The lag, unless the transaction began on the server that wrote the log, where its two times are one.
    pub fn replica_lag(&self) -> Option<Lag> {
        self.lag.filter(|lag| lag.micros != 0)
    }
}

/// The lag of the transactions that came from another server.
#[derive(Default)]
pub struct Lags {
    pub count: u64,
    sum_micros: i128,
    /// With the file and offset of its transaction.
    pub greatest: Option<(Lag, Option<String>, u64)>,
}

impl Lags {
    pub fn add(&mut self, lag: Lag, file: Option<&str>, offset: u64) {
        self.count += 1;
        self.sum_micros += i128::from(lag.micros);
        if self.greatest.as_ref().is_none_or(|(greatest, ..)| lag > *greatest) {
            self.greatest = Some((lag, file.map(str::to_owned), offset));
        }
    }

    pub fn mean(&self) -> Option<Lag> {
        self.sum_micros.checked_div(self.count.into()).map(|micros| Lag { micros: micros as i64 })
    }
}

/// A replica with any number of workers, on which every transaction takes one round. It starts them in log order, each
/// as soon as those that it waits for are done.
#[derive(Default)]
pub struct Rounds {
    transactions: u64,
    count: u64,
    pub widest: u64,
    /// Of the round that is being filled: its size, and its first and last transactions.
    width: u64,
    first: Replication,
    last: Replication,
}

impl Rounds {
    pub fn add(&mut self, next: &Replication) {
        if next.parallel_with.is_none() {
            return;
        }
        if !self.has_room_for(next) {
            (self.count, self.width, self.first) = (self.count + 1, 0, *next);
        }
        (self.transactions, self.width, self.last) = (self.transactions + 1, self.width + 1, *next);
        self.widest = self.widest.max(self.width);
    }

    fn has_room_for(&self, next: &Replication) -> bool {
        match next.last_committed {
            // The numbers start again in each file, and a replica finishes one file before the next.
            Some(awaited) => {
                next.sequence_number > self.last.sequence_number && Some(awaited) < self.first.sequence_number
            }
            None => next.commit_id.is_some() && next.commit_id == self.first.commit_id,
        }
    }

    /// Transactions a round, if the log says what they wait for.
    pub fn mean_width(&self) -> Option<f64> {
        (self.count > 0).then(|| self.transactions as f64 / self.count as f64)
    }
}
