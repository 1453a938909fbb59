//! Totals over time, in periods that widen as the log gets longer.

use std::collections::BTreeMap;

use crate::summary::replication::Lag;

const MAX_PERIODS: usize = 30;
const HOUR: u32 = 3600;
const DAY: u32 = 24 * HOUR;
/// In seconds. Each divides the next, so that periods merge exactly.
const WIDTHS: [u32; 14] =
    [1, 5, 15, 60, 300, 900, HOUR, 3 * HOUR, 6 * HOUR, DAY, 7 * DAY, 28 * DAY, 364 * DAY, 1820 * DAY];

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub transactions: u64,
    pub rows: u64,
    pub bytes: u64,
    pub max_lag: Option<Lag>,
}

impl Totals {
    pub fn add(&mut self, other: Self) {
        self.transactions += other.transactions;
        self.rows += other.rows;
        self.bytes += other.bytes;
        self.max_lag = self.max_lag.max(other.max_lag);
    }
}

#[derive(Default)]
pub struct Timeline {
    level: usize,
    /// By their first second. Periods with no transaction are left out.
    pub periods: BTreeMap<u32, Totals>,
}

impl Timeline {
    pub fn width(&self) -> u32 {
        WIDTHS[self.level]
    }

    pub fn add(&mut self, second: u32, totals: Totals) {
        self.put(second, totals);
        while self.periods.len() > MAX_PERIODS && self.level + 1 < WIDTHS.len() {
            self.level += 1;
            std::mem::take(&mut self.periods).into_iter().for_each(|(second, totals)| self.put(second, totals));
        }
    }

    fn put(&mut self, second: u32, totals: Totals) {
        self.periods.entry(second - second % self.width()).or_default().add(totals);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_hours_of_seconds_become_24_periods_of_five_minutes() {
        let mut timeline = Timeline::default();
        (0..2 * HOUR).rev().for_each(|second| timeline.add(second, Totals { transactions: 1, ..Totals::default() }));
        assert_eq!(Vec::from_iter(timeline.periods.values().map(|totals| totals.transactions)), [300; 24]);
    }
}
