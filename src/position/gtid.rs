//! The global id of one transaction.

use std::str::FromStr;

use super::{invalid, number};
use crate::codes::Flavor;
use crate::digits::{Sink, display_as_text, eight_hex_digits};
use crate::error::Error;

/// The highest transaction number that MySQL accepts.
pub(crate) const MAX_NUMBER: u64 = i64::MAX as u64 - 1;

/// A tag in lower case, padded with NULs so that tags sort as their text does. The default is no tag.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Tag([u8; 32]);

impl Tag {
    /// Up to 32 letters, digits and underscores, of which the first is not a digit. Empty text is no tag.
    #[inline]
    pub(crate) fn new(text: &[u8]) -> Option<Self> {
        let mut tag = Self::default();
        if text.is_empty() {
            return Some(tag);
        }
        for (slot, byte) in tag.0.get_mut(..text.len())?.iter_mut().zip(text) {
            *slot = (byte.is_ascii_alphanumeric() || *byte == b'_').then(|| byte.to_ascii_lowercase())?;
        }
        (!text.first().is_some_and(u8::is_ascii_digit)).then_some(tag)
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        Self::new(text.trim().as_bytes()).filter(|tag| tag.len() > 0)
    }

    #[inline]
    fn len(&self) -> usize {
        self.0.iter().take_while(|&&byte| byte != 0).count()
    }

    pub(super) fn as_str(&self) -> Option<&str> {
        str::from_utf8(self.0.get(..self.len())?).ok().filter(|text| !text.is_empty())
    }
}

/// What MySQL numbers transactions within. Unaligned, it is copied in odd pieces that stall the processor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(align(8))]
pub(crate) struct Source {
    pub(crate) uuid: [u8; 16],
    pub(crate) tag: Tag,
}

/// 32 hex digits with the usual four hyphens.
pub(super) fn parse_uuid(text: &str) -> Option<[u8; 16]> {
    let groups = text.trim().split('-');
    if !groups.clone().map(str::len).eq([8, 4, 4, 4, 12]) {
        return None;
    }
    let uuid = groups.flat_map(str::chars).try_fold(0, |uuid, digit| Some(uuid << 4 | u128::from(digit.to_digit(16)?)));
    uuid.map(u128::to_be_bytes)
}

#[inline]
pub(crate) fn put_uuid(uuid: [u8; 16], out: &mut impl Sink) {
    let uuid = u128::from_be_bytes(uuid);
    let hex = |shift: u32| eight_hex_digits((uuid >> shift) as u32);
    let ([a, b, c, d, e, f, g, h], [i, j, k, l, m, n, o, p]) = (hex(64), hex(32));
    out.put(hex(96));
    out.put([b'-', a, b, c, d, b'-', e, f, g, h, b'-', i, j, k, l, b'-', m, n, o, p]);
    out.put(hex(0));
}

pub(super) fn parse_number(text: &str) -> Option<u64> {
    number(text).filter(|number| (1..=MAX_NUMBER).contains(number))
}

/// The global id of a transaction: MySQL's `UUID:N` or `UUID:TAG:N`, or MariaDB's `DOMAIN-SERVER-N`.
///
/// GTIDs of one UUID and tag, or of one domain, are ordered by their number.
///
/// ```
/// let gtid: binlogue::Gtid = "3E11FA47-71CA-11E1-9E33-C80AA9429562:import:15".parse()?;
/// assert_eq!((gtid.tag(), gtid.number()), (Some("import"), 15));
/// # Ok::<(), binlogue::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gtid(pub(super) Id);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Id {
    MySql { source: Source, number: u64 },
    MariaDb { domain_id: u32, number: u64, server_id: u32 },
}

impl Gtid {
    /// `number` is 1 to `MAX_NUMBER`.
    #[inline]
    pub(crate) fn mysql(source: Source, number: u64) -> Self {
        Self(Id::MySql { source, number })
    }

    #[inline]
    pub(crate) fn mariadb(domain_id: u32, server_id: u32, number: u64) -> Self {
        Self(Id::MariaDb { domain_id, number, server_id })
    }

    /// Whose kind of GTID this is.
    #[inline]
    pub fn flavor(&self) -> Flavor {
        match self.0 {
            Id::MySql { .. } => Flavor::MySql,
            Id::MariaDb { .. } => Flavor::MariaDb,
        }
    }

    /// MySQL's transaction number, or MariaDB's sequence number.
    #[inline]
    pub fn number(&self) -> u64 {
        let (Id::MySql { number, .. } | Id::MariaDb { number, .. }) = self.0;
        number
    }

    /// MySQL: the UUID of the server where the transaction began.
    pub fn uuid(&self) -> Option<[u8; 16]> {
        if let Id::MySql { source, .. } = &self.0 { Some(source.uuid) } else { None }
    }

    /// MySQL 8.3 and later: the tag, in lower case.
    pub fn tag(&self) -> Option<&str> {
        if let Id::MySql { source, .. } = &self.0 { source.tag.as_str() } else { None }
    }

    /// MariaDB: the replication domain.
    pub fn domain_id(&self) -> Option<u32> {
        if let Id::MariaDb { domain_id, .. } = self.0 { Some(domain_id) } else { None }
    }

    /// MariaDB: the server where the transaction began.
    pub fn server_id(&self) -> Option<u32> {
        if let Id::MariaDb { server_id, .. } = self.0 { Some(server_id) } else { None }
    }

    #[inline]
    pub(crate) fn put_text(self, out: &mut impl Sink) {
        match self.0 {
            Id::MySql { source: Source { uuid, tag }, .. } => {
                put_uuid(uuid, out);
                out.put(*b":");
                if let len @ 1.. = tag.len() {
                    out.put_first(tag.0, len);
                    out.put(*b":");
                }
            }
            Id::MariaDb { domain_id, server_id, .. } => {
                for id in [domain_id, server_id] {
                    out.put_number(id.into());
                    out.put(*b"-");
                }
            }
        }
        out.put_number(self.number());
    }

    /// The one with the number before, if there is one.
    pub(crate) fn previous(mut self) -> Option<Self> {
        let (Id::MySql { number, .. } | Id::MariaDb { number, .. }) = &mut self.0;
        *number = number.checked_sub(1).filter(|&number| number > 0)?;
        Some(self)
    }

    /// Whether the two are numbered in one sequence.
    pub(crate) fn is_of_source(&self, other: &Self) -> bool {
        (self.uuid(), self.tag(), self.domain_id()) == (other.uuid(), other.tag(), other.domain_id())
    }

    pub(super) fn parse_mariadb(text: &str) -> Option<Self> {
        let (domain_id, rest) = text.split_once('-')?;
        let (server_id, sequence) = rest.split_once('-')?;
        Some(Self::mariadb(number(domain_id)?, number(server_id)?, number(sequence)?))
    }

    fn parse_mysql(text: &str) -> Option<Self> {
        let (source, number) = text.rsplit_once(':')?;
        let (uuid, tag) = match source.split_once(':') {
            Some((uuid, tag)) => (uuid, Tag::parse(tag)?),
            None => (source, Tag::default()),
        };
        Some(Self::mysql(Source { uuid: parse_uuid(uuid)?, tag }, parse_number(number)?))
    }
}

display_as_text!(Gtid);

impl FromStr for Gtid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse_mysql(text)
            .or_else(|| Self::parse_mariadb(text))
            .ok_or_else(|| invalid(text, "a GTID of the form UUID:N, UUID:TAG:N or DOMAIN-SERVER-N"))
    }
}
