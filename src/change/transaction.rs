//! What the changes of one transaction share.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::error::{Error, ErrorKind};
use crate::event::{Event, GtidEvent, commit_time, set_file};
use crate::position::Gtid;
use crate::value::Timestamp;

/// A transaction. A DDL statement is one, and so is an `XA COMMIT`.
#[derive(Clone, Debug)]
pub struct Transaction {
    gtid: Option<Gtid>,
    file: Option<Arc<str>>,
    offset: u64,
    /// The time on the first event.
    time: Timestamp,
    /// The GTID event's immediate and original commit times, or 0. Few callers ask, so they stay as logged.
    commit_micros: (u64, u64),
    server_id: u32,
    pub(super) thread_id: Option<u32>,
    pub(super) xa_id: Option<Box<str>>,
    /// Whether this is the `XA COMMIT` or `XA ROLLBACK` of a transaction that was prepared earlier.
    pub(crate) completes_xa: bool,
    xid: LateXid,
}

/// An `Option<u64>` that can be set once while it is shared. Its owner sets it with no locked instruction.
#[derive(Debug, Default)]
struct LateXid {
    is_known: AtomicBool,
    id: AtomicU64,
}

impl Clone for LateXid {
    #[inline]
    fn clone(&self) -> Self {
        Self { is_known: self.is_known.load(Ordering::Acquire).into(), id: self.id.load(Ordering::Relaxed).into() }
    }
}

impl Transaction {
    /// For an event that is part of none.
    pub(crate) fn around(event: &Event) -> Self {
        let header = event.header();
        Self {
            gtid: None,
            file: event.origin().file.clone(),
            offset: event.offset(),
            time: header.time(),
            commit_micros: (0, 0),
            server_id: header.server_id(),
            thread_id: None,
            xa_id: None,
            completes_xa: false,
            xid: LateXid::default(),
        }
    }

    /// Becomes the transaction that starts with `first`.
    #[inline(always)]
    pub(super) fn start(&mut self, first: &Event, gtid: Option<&GtidEvent<'_>>) {
        let header = first.header();
        self.gtid = gtid.and_then(GtidEvent::gtid);
        set_file(&mut self.file, &first.origin().file);
        (self.time, self.commit_micros) = (header.time(), gtid.map_or((0, 0), GtidEvent::commit_micros));
        self.xa_id = gtid.and_then(GtidEvent::xa_id).map(|id| id.to_string().into());
        (self.offset, self.server_id) = (first.offset(), header.server_id());
        self.thread_id = gtid.and_then(GtidEvent::thread_id);
        (self.completes_xa, self.xid) = (false, LateXid::default());
    }

    /// Becomes `other`, and leaves the file name's reference count alone if it can.
    #[inline]
    pub(crate) fn overwrite(&mut self, other: &Self) {
        let mut file = self.file.take();
        set_file(&mut file, &other.file);
        *self = Self { file, xa_id: other.xa_id.clone(), xid: other.xid.clone(), ..*other };
    }

    pub(super) fn without_xid(&self) -> Self {
        Self { xid: LateXid::default(), ..self.clone() }
    }

    #[inline]
    pub(super) fn set_xid(&mut self, id: u64) {
        self.xid = LateXid { is_known: true.into(), id: id.into() };
    }

    pub(super) fn share_xid(&self, id: u64) {
        self.xid.id.store(id, Ordering::Relaxed);
        self.xid.is_known.store(true, Ordering::Release);
    }

    /// An error whose position is the transaction's start.
    #[cold]
    pub(crate) fn error(&self, kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Error {
        Error::new(kind, message).in_file(self.file()).at(self.offset)
    }

    /// The GTID, unless the server has them off.
    #[inline]
    pub fn gtid(&self) -> Option<Gtid> {
        self.gtid
    }

    /// The name of the file where it starts, if that is known.
    #[inline]
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The offset of its first event: a safe place to start reading.
    #[inline]
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// When it committed on the server that wrote the log.
    ///
    /// MySQL 8 and later log this to the microsecond. Otherwise it is the time on the first event, which from
    /// MySQL 5.7 and MariaDB 10 is the second when the committing statement started.
    #[inline]
    pub fn commit_time(&self) -> Timestamp {
        commit_time(self.commit_micros.0).unwrap_or(self.time)
    }

    /// When it committed on the server where it began, if the log says; else [`commit_time`](Self::commit_time).
    #[inline]
    pub fn original_commit_time(&self) -> Timestamp {
        commit_time(self.commit_micros.1).unwrap_or_else(|| self.commit_time())
    }

    /// The server where it began.
    #[inline]
    pub fn server_id(&self) -> u32 {
        self.server_id
    }

    /// The `CONNECTION_ID()` of its session. MariaDB 10 logs none for row changes.
    #[inline]
    pub fn thread_id(&self) -> Option<u32> {
        self.thread_id
    }

    /// The id of an XA transaction, as in `X'7831',X'',1`.
    #[inline]
    pub fn xa_id(&self) -> Option<&str> {
        self.xa_id.as_deref()
    }

    /// The number in its `Xid` event, once that has been read. So committed changes have it, if there is one.
    #[inline]
    pub fn xid(&self) -> Option<u64> {
        self.xid.is_known.load(Ordering::Acquire).then(|| self.xid.id.load(Ordering::Relaxed))
    }
}
