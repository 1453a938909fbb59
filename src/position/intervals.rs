//! A set of MySQL's GTIDs.

use std::hash::{Hash, Hasher};

use super::gtid::Source;
use super::hot_map::HotMap;

/// Intervals of one source neither overlap nor touch.
///
/// Numbers are 1 to `MAX_NUMBER`, so adding or taking 1 cannot overflow.
#[derive(Clone, Default, Eq)]
pub(super) struct Intervals {
    /// From a source and the first number of an interval to its last number.
    map: HotMap<(Source, u64), u64>,
    /// The hot interval can grow up to just below this without touching the next one.
    ceiling: u64,
}

impl Intervals {
    /// The source, the first number and the last of each interval.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Source, u64, u64)> {
        self.map.iter().map(|((source, first), last)| (source, first, last))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.map.is_empty()
    }

    /// The last interval that starts at or before `number`, and the first that starts after it.
    fn around(&self, source: Source, number: u64) -> [Option<(u64, u64)>; 2] {
        let of_source = |((other, first), last)| (other == source).then_some((first, last));
        self.map.around((source, number)).map(|entry| entry.and_then(of_source))
    }

    pub(super) fn contains(&self, source: Source, first: u64, last: u64) -> bool {
        matches!(self.around(source, first), [Some((_, end)), _] if last <= end)
    }

    #[inline]
    pub(super) fn insert(&mut self, source: &Source, first: u64, last: u64) {
        match self.map.hot_mut() {
            Some(((hot, _), end)) if *end + 1 == first && last < self.ceiling && hot == source => *end = last,
            _ => self.merge(*source, first, last),
        }
    }

    #[inline(never)]
    fn merge(&mut self, source: Source, mut first: u64, mut last: u64) {
        while let [Some((start, end)), _] = self.around(source, last + 1)
            && end + 1 >= first
        {
            last = last.max(end);
            if start <= first {
                first = start;
                break;
            }
            self.map.remove((source, start));
        }
        self.set(source, first, last);
    }

    fn set(&mut self, source: Source, first: u64, last: u64) {
        let [_, next] = self.around(source, first);
        self.ceiling = next.map_or(u64::MAX, |(start, _)| start - 1);
        self.map.insert((source, first), last);
    }

    pub(super) fn difference(&self, other: &Self) -> Self {
        let mut left = self.clone();
        for (source, first, last) in other.iter() {
            while let [Some((start, end)), _] = left.around(source, last)
                && end >= first
            {
                left.map.remove((source, start));
                for (from, to) in [(start, first - 1), (last + 1, end)].into_iter().filter(|(from, to)| from <= to) {
                    left.set(source, from, to);
                }
            }
        }
        left
    }
}

impl PartialEq for Intervals {
    fn eq(&self, other: &Self) -> bool {
        self.map == other.map
    }
}

impl Hash for Intervals {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.map.hash(state);
    }
}
