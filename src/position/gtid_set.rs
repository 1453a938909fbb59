//! Sets of GTIDs.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::gtid::{Gtid, Id, Source, Tag, parse_number, parse_uuid, put_uuid};
use super::hot_map::HotMap;
use super::intervals::Intervals;
use super::invalid;
use crate::digits::display;
use crate::error::Error;

/// A set of transactions, as in MySQL's `gtid_executed` or MariaDB's `gtid_binlog_pos`.
///
/// MariaDB's sets have no gaps: the entry `0-1-15` stands for everything up to number 15 in domain 0, whichever
/// server wrote it. It displays as the server prints it, so MySQL's UUIDs are parted by a comma and a newline.
///
/// A clone takes constant time, however many gaps the set has.
///
/// ```
/// use binlogue::GtidSet;
///
/// let mut seen: GtidSet = "3e11fa47-71ca-11e1-9e33-c80aa9429562:1-4:6".parse()?;
/// seen.insert("3e11fa47-71ca-11e1-9e33-c80aa9429562:5".parse()?);
/// assert_eq!(seen.to_string(), "3e11fa47-71ca-11e1-9e33-c80aa9429562:1-6");
/// # Ok::<(), binlogue::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct GtidSet {
    mysql: Intervals,
    /// The number and the server id of the highest GTID of each MariaDB domain.
    domains: HotMap<u32, (u64, u32)>,
}

impl GtidSet {
    /// The empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the set holds no transaction.
    pub fn is_empty(&self) -> bool {
        self.mysql.is_empty() && self.domains.is_empty()
    }

    /// Adds a transaction; for MariaDB, also those before it in its domain.
    #[inline]
    pub fn insert(&mut self, gtid: Gtid) {
        match gtid.0 {
            Id::MySql { ref source, number } => self.mysql.insert(source, number, number),
            Id::MariaDb { domain_id, number, server_id } => match self.domains.hot_mut() {
                Some((&hot, highest)) if hot == domain_id => *highest = (number, server_id).max(*highest),
                _ => self.insert_in_other_domain(domain_id, (number, server_id)),
            },
        }
    }

    #[inline(never)]
    fn insert_in_other_domain(&mut self, domain_id: u32, last: (u64, u32)) {
        self.domains.insert(domain_id, self.domains.get(domain_id).map_or(last, |highest| highest.max(last)));
    }

    /// Needs `1 <= first <= last <= MAX_NUMBER`.
    pub(crate) fn insert_interval(&mut self, source: Source, first: u64, last: u64) {
        self.mysql.insert(&source, first, last);
    }

    /// The highest GTID of each MariaDB domain.
    fn domain_ends(&self) -> impl Iterator<Item = Gtid> {
        self.domains.iter().map(|(domain_id, (number, server_id))| Gtid::mariadb(domain_id, server_id, number))
    }

    /// Whether the set holds this transaction.
    pub fn contains(&self, gtid: &Gtid) -> bool {
        self.contains_interval(gtid, gtid.number())
    }

    fn contains_interval(&self, first: &Gtid, last: u64) -> bool {
        match first.0 {
            Id::MySql { source, number } => self.mysql.contains(source, number, last),
            Id::MariaDb { domain_id, .. } => self.domains.get(domain_id).is_some_and(|(highest, _)| last <= highest),
        }
    }

    /// Whether the set holds the MySQL GTID that comes right after some run of `other`.
    pub(crate) fn goes_on_after(&self, other: &Self) -> bool {
        other.mysql.iter().any(|(source, _, last)| self.mysql.contains(source, last + 1, last + 1))
    }

    /// The runs of consecutive GTIDs, in the order in which they display.
    ///
    /// A MariaDB domain is one run from number 1, and both ends carry the server id of its last transaction.
    pub fn intervals(&self) -> impl Iterator<Item = RangeInclusive<Gtid>> {
        let mysql =
            self.mysql.iter().map(|(source, first, last)| Gtid::mysql(source, first)..=Gtid::mysql(source, last));
        mysql.chain(self.domains.iter().map(|(domain_id, (last, server_id))| {
            Gtid::mariadb(domain_id, server_id, last.min(1))..=Gtid::mariadb(domain_id, server_id, last)
        }))
    }

    /// Whether `other` holds every transaction of this set, as `GTID_SUBSET` tells.
    pub fn is_subset(&self, other: &Self) -> bool {
        self.intervals().all(|run| other.contains_interval(run.start(), run.end().number()))
    }

    /// The transactions that are in either set.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        let mut union = self.clone();
        other.mysql.iter().for_each(|(source, first, last)| union.insert_interval(source, first, last));
        union.extend(other.domain_ends());
        union
    }

    /// The transactions that are in both sets.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        let lower = |(domain_id, ours): (u32, (u64, u32))| {
            let (number, server_id) = ours.min(other.domains.get(domain_id)?);
            Some(Gtid::mariadb(domain_id, server_id, number))
        };
        let mysql = self.mysql.difference(&self.mysql.difference(&other.mysql));
        Self { mysql, ..self.domains.iter().filter_map(lower).collect() }
    }

    /// The transactions that are not in `other`, as `GTID_SUBTRACT` gives them.
    ///
    /// MariaDB's sets cannot leave out the start of a domain, so a domain that is ahead of `other` stays whole.
    #[must_use]
    pub fn difference(&self, other: &Self) -> Self {
        let mysql = self.mysql.difference(&other.mysql);
        Self { mysql, ..self.domain_ends().filter(|last| !other.contains(last)).collect() }
    }

    /// Adds `UUID` and any number of `:N`, `:N-M` and `:TAG`. A tag applies to the intervals after it.
    fn insert_mysql_text(&mut self, text: &str) -> Option<()> {
        let mut parts = text.split(':');
        let mut source = Source { uuid: parse_uuid(parts.next()?)?, tag: Tag::default() };
        for part in parts {
            if let Some(tag) = Tag::parse(part) {
                source.tag = tag;
                continue;
            }
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let (first, last) = (parse_number(first)?, parse_number(last)?);
            (first <= last).then(|| self.insert_interval(source, first, last))?;
        }
        Some(())
    }
}

impl Extend<Gtid> for GtidSet {
    fn extend<I: IntoIterator<Item = Gtid>>(&mut self, gtids: I) {
        gtids.into_iter().for_each(|gtid| self.insert(gtid));
    }
}

impl FromIterator<Gtid> for GtidSet {
    fn from_iter<I: IntoIterator<Item = Gtid>>(gtids: I) -> Self {
        let mut set = Self::new();
        set.extend(gtids);
        set
    }
}

impl FromStr for GtidSet {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut set = Self::new();
        for entry in text.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            match Gtid::parse_mariadb(entry) {
                Some(gtid) => set.insert(gtid),
                None => set.insert_mysql_text(entry).ok_or_else(|| {
                    invalid(entry, "a GTID set of the form UUID:1-5:8, UUID:TAG:1-5 or DOMAIN-SERVER-N")
                })?,
            }
        }
        Ok(set)
    }
}

impl fmt::Display for GtidSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut previous: Option<Source> = None;
        for (source, first, last) in self.mysql.iter() {
            if previous.is_none_or(|previous| previous.uuid != source.uuid) {
                write!(f, "{}{}", if previous.is_some() { ",\n" } else { "" }, Uuid(source.uuid))?;
            }
            if let Some(tag) = source.tag.as_str().filter(|_| previous != Some(source)) {
                write!(f, ":{tag}")?;
            }
            if first == last { write!(f, ":{first}") } else { write!(f, ":{first}-{last}") }?;
            previous = Some(source);
        }
        for (index, last) in self.domain_ends().enumerate() {
            write!(f, "{}{last}", if index > 0 || previous.is_some() { "," } else { "" })?;
        }
        Ok(())
    }
}

struct Uuid([u8; 16]);

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(f, |text| put_uuid(self.0, text))
    }
}

impl fmt::Debug for GtidSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GtidSet({:?})", self.to_string())
    }
}
