//! The event that starts a transaction, in either flavour.

use nom::Parser;
use nom::combinator::cond;

use super::XaId;
use super::gtid_mysql::MySqlGtid;
use crate::error::Fault;
use crate::position::{Gtid, Source, Tag};
use crate::value::Timestamp;
use crate::wire::{Parsed, byte, le_u32, le_u64};

// MySQL's flag, and what it logs for a version that it does not know.
const MAY_HAVE_STATEMENTS: u8 = 1;
const UNDEFINED_VERSION: u32 = 999_999;

// MariaDB's flags.
const STANDALONE: u8 = 1;
const HAS_COMMIT_ID: u8 = 2;
const TRANSACTIONAL: u8 = 4;
const DDL: u8 = 32;
const PREPARED_XA: u8 = 64;
const COMPLETED_XA: u8 = 128;

// MariaDB's extra flags.
const MULTI_ENGINE: u8 = 1;
const START_ALTER: u8 = 2;
const COMMIT_ALTER: u8 = 4;
const ROLLBACK_ALTER: u8 = 8;
const HAS_THREAD_ID: u8 = 16;

/// A part of MariaDB's two-phase `ALTER`. The statement is logged twice, and takes effect only with `Commit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AlterPhase {
    /// The `ALTER` began.
    Start,
    /// It succeeded. The number is that of the GTID of its `Start`.
    Commit(u64),
    /// It failed. The number is that of the GTID of its `Start`.
    Rollback(u64),
}

impl AlterPhase {
    #[inline]
    pub(super) fn parse(input: &[u8], extra_flags: u8) -> Parsed<'_, Option<Self>> {
        if extra_flags & (COMMIT_ALTER | ROLLBACK_ALTER) == 0 {
            return Ok((input, (extra_flags & START_ALTER != 0).then_some(Self::Start)));
        }
        let phase = if extra_flags & COMMIT_ALTER != 0 { Self::Commit } else { Self::Rollback };
        le_u64.map(phase).map(Some).parse(input)
    }
}

/// The event that starts a transaction: MySQL's `Gtid`, `Anonymous_Gtid` and tagged GTID, and MariaDB's `Gtid`.
///
/// A field that the server does not log is `None`, and a flag that it does not have is `false`.
#[derive(Clone, Copy, Debug)]
pub struct GtidEvent<'a>(Fields<'a>);

#[derive(Clone, Copy, Debug)]
enum Fields<'a> {
    MySql(MySqlGtid<'a>),
    MariaDb(MariaDbGtid<'a>),
}

#[derive(Clone, Copy, Debug)]
struct MariaDbGtid<'a> {
    number: u64,
    domain_id: u32,
    server_id: u32,
    flags: u8,
    commit_id: u64,
    xa_id: Option<XaId<'a>>,
    alter_phase: Option<AlterPhase>,
    thread_id: Option<u32>,
}

impl<'a> GtidEvent<'a> {
    #[inline(always)]
    pub(crate) fn parse_mysql(data: &'a [u8], anonymous: bool) -> Result<Self, Fault> {
        MySqlGtid::parse(data, anonymous).map(|fields| Self(Fields::MySql(fields)))
    }

    pub(crate) fn parse_tagged(data: &'a [u8]) -> Result<Self, Fault> {
        MySqlGtid::parse_tagged(data).map(|fields| Self(Fields::MySql(fields)))
    }

    /// | Bytes   | Field                                               |
    /// |---------|-----------------------------------------------------|
    /// | 8, 4, 1 | number, domain, flags                               |
    /// | 8       | commit id, if flagged                               |
    /// | 6 + n   | XA id, if flagged                                   |
    /// | 1       | optional extra flags; older servers pad with zeros  |
    /// | 1       | count of further engines, if flagged                |
    /// | 8       | number of the `ALTER`'s start, if flagged           |
    /// | 4       | thread id, if flagged                               |
    #[inline]
    pub(crate) fn parse_mariadb(data: &'a [u8], server_id: u32) -> Result<Self, Fault> {
        let (input, (number, domain_id, flags)) = (le_u64, le_u32, byte).parse(data)?;
        let (input, commit_id) =
            cond(flags & HAS_COMMIT_ID != 0, le_u64).map(Option::unwrap_or_default).parse(input)?;
        let (input, xa_id) = cond(flags & (PREPARED_XA | COMPLETED_XA) != 0, |at| XaId::parse(at, 1)).parse(input)?;
        let (input, extra_flags) = byte(input).unwrap_or((input, 0));
        let (input, _engines) = cond(extra_flags & MULTI_ENGINE != 0, byte).parse(input)?;
        let (input, alter_phase) = AlterPhase::parse(input, extra_flags)?;
        let (_, thread_id) = cond(extra_flags & HAS_THREAD_ID != 0, le_u32).parse(input)?;
        let fields = MariaDbGtid { number, domain_id, server_id, flags, commit_id, xa_id, alter_phase, thread_id };
        Ok(Self(Fields::MariaDb(fields)))
    }

    #[inline]
    fn mysql(&self) -> Option<&MySqlGtid<'a>> {
        if let Fields::MySql(fields) = &self.0 { Some(fields) } else { None }
    }

    #[inline]
    fn mariadb(&self) -> Option<&MariaDbGtid<'a>> {
        if let Fields::MariaDb(fields) = &self.0 { Some(fields) } else { None }
    }

    #[inline]
    fn has_mariadb_flag(&self, flag: u8) -> bool {
        self.mariadb().is_some_and(|fields| fields.flags & flag != 0)
    }

    /// The transaction's id, or `None` if it is anonymous.
    #[inline]
    pub fn gtid(&self) -> Option<Gtid> {
        match self.0 {
            Fields::MySql(MySqlGtid { number: 0, .. }) => None,
            Fields::MySql(MySqlGtid { uuid, tag, number, .. }) => {
                Some(Gtid::mysql(Source { uuid, tag: Tag::new(tag)? }, number))
            }
            Fields::MariaDb(fields) => Some(Gtid::mariadb(fields.domain_id, fields.server_id, fields.number)),
        }
    }

    /// The byte of flags as logged. Its bits differ between the flavours.
    pub fn flags(&self) -> u8 {
        let (Fields::MySql(MySqlGtid { flags, .. }) | Fields::MariaDb(MariaDbGtid { flags, .. })) = self.0;
        flags
    }

    /// The immediate and the original commit time; 0 if one is not logged.
    #[inline]
    pub(crate) fn commit_micros(&self) -> (u64, u64) {
        self.mysql().map_or((0, 0), |fields| (fields.immediate_commit_micros, fields.original_commit_micros))
    }

    /// MySQL 8: when the server that wrote this log committed.
    #[inline]
    pub fn immediate_commit_time(&self) -> Option<Timestamp> {
        commit_time(self.mysql()?.immediate_commit_micros)
    }

    /// MySQL 8: when the server where the transaction began committed, if that server logged it.
    #[inline]
    pub fn original_commit_time(&self) -> Option<Timestamp> {
        commit_time(self.mysql()?.original_commit_micros)
    }

    /// MySQL 8: the bytes that the transaction takes in the log, this event included.
    #[inline]
    pub fn transaction_length(&self) -> Option<u64> {
        Some(self.mysql()?.transaction_length).filter(|&length| length != 0)
    }

    /// MySQL 5.7 and later: the `sequence_number` of the last transaction that must commit before this one starts.
    #[inline]
    pub fn last_committed(&self) -> Option<u64> {
        self.mysql().filter(|fields| fields.has_clock).map(|fields| fields.last_committed)
    }

    /// MySQL 5.7 and later: the transaction's place in its file, from 1.
    #[inline]
    pub fn sequence_number(&self) -> Option<u64> {
        self.mysql().filter(|fields| fields.has_clock).map(|fields| fields.sequence_number)
    }

    /// MySQL 8.0.14 and later: the version of the server that wrote this log, such as 80402.
    pub fn immediate_server_version(&self) -> Option<u32> {
        server_version(self.mysql()?.immediate_server_version)
    }

    /// MySQL 8.0.14 and later: the version of the server where the transaction began, if that server logged it.
    pub fn original_server_version(&self) -> Option<u32> {
        server_version(self.mysql()?.original_server_version)
    }

    /// MySQL: whether the server vouches that every change is logged as rows.
    #[inline]
    pub fn rbr_only(&self) -> bool {
        self.mysql().is_some_and(|fields| fields.has_clock && fields.flags & MAY_HAVE_STATEMENTS == 0)
    }

    /// MariaDB: whether one statement follows, with no commit after it. If not, this event stands for `BEGIN`.
    #[inline]
    pub fn is_standalone(&self) -> bool {
        self.has_mariadb_flag(STANDALONE)
    }

    /// MariaDB: whether the transaction holds DDL.
    #[inline]
    pub fn is_ddl(&self) -> bool {
        self.has_mariadb_flag(DDL)
    }

    /// MariaDB: whether all of the transaction can be rolled back.
    #[inline]
    pub fn is_transactional(&self) -> bool {
        self.has_mariadb_flag(TRANSACTIONAL)
    }

    /// MariaDB: whether this event stands for `XA START`, and the transaction ends in `XA PREPARE`.
    #[inline]
    pub fn is_prepared_xa(&self) -> bool {
        self.has_mariadb_flag(PREPARED_XA)
    }

    /// MariaDB: whether `XA COMMIT` or `XA ROLLBACK` follows.
    #[inline]
    pub fn is_completed_xa(&self) -> bool {
        self.has_mariadb_flag(COMPLETED_XA)
    }

    /// MariaDB: the XA transaction that is prepared or completed.
    #[inline]
    pub fn xa_id(&self) -> Option<XaId<'a>> {
        self.mariadb()?.xa_id
    }

    /// MariaDB: the number that transactions share if they committed as a group.
    pub fn commit_id(&self) -> Option<u64> {
        self.mariadb().filter(|fields| fields.flags & HAS_COMMIT_ID != 0).map(|fields| fields.commit_id)
    }

    /// MariaDB: which part of a two-phase `ALTER` follows.
    #[inline]
    pub fn alter_phase(&self) -> Option<AlterPhase> {
        self.mariadb()?.alter_phase
    }

    /// MariaDB: the `CONNECTION_ID()` of the session, which 11.8 logs and 10.11 does not.
    #[inline]
    pub fn thread_id(&self) -> Option<u32> {
        self.mariadb()?.thread_id
    }
}

#[inline]
pub(crate) fn commit_time(micros: u64) -> Option<Timestamp> {
    if micros == 0 { None } else { Timestamp::from_micros(micros.try_into().ok()?) }
}

fn server_version(version: u32) -> Option<u32> {
    (version != 0 && version != UNDEFINED_VERSION).then_some(version)
}
