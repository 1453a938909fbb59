//! The `Query` event, and MariaDB's `Query_compressed`.

use std::borrow::Cow;

use nom::Parser;

use super::Event;
use super::frame::Frame;
use super::status_vars::StatusVars;
use crate::codes::Flavor;
use crate::error::{Error, ErrorKind, Fault, Result};
use crate::value::Charset;
use crate::wire::{byte, le_u16, le_u32, take};

pub(super) const POST_HEADER_LEN: u8 = 13;

/// What the `Format_desc` says about a `Query`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct QueryContext {
    pub flavor: Flavor,
    pub post_header_len: u8,
}

impl QueryContext {
    #[inline(always)]
    pub(crate) fn of(frame: Frame<'_>) -> Self {
        Self { flavor: frame.format.flavor(), post_header_len: frame.post_header_len() }
    }
}

/// The `Query` event: DDL, a statement that is not logged as rows, or `BEGIN`, `COMMIT` and the like.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    thread_id: u32,
    exec_time: u32,
    error_code: u16,
    flavor: Flavor,
    status_vars: &'a [u8],
    database: &'a [u8],
    sql: &'a [u8],
}

impl<'a> Query<'a> {
    /// | Bytes | Field                                   |
    /// |-------|-----------------------------------------|
    /// | 4     | thread id                               |
    /// | 4     | seconds that the statement took         |
    /// | 1     | length of the database's name           |
    /// | 2     | error code                              |
    /// | 2     | length of the status variables          |
    /// | any   | the rest of the post-header             |
    /// | n     | status variables                        |
    /// | n + 1 | the database's name, and a NUL          |
    /// | rest  | SQL                                     |
    #[inline(always)]
    pub(crate) fn parse(data: &'a [u8], context: QueryContext) -> Result<Self, Fault> {
        let (data, (thread_id, exec_time, database_len, error_code, status_len)) =
            (le_u32, le_u32, byte, le_u16, le_u16).parse(data)?;
        let extra_len = context.post_header_len.saturating_sub(POST_HEADER_LEN);
        let (sql, (_, status_vars, database, _)) =
            (take(extra_len.into()), take(status_len.into()), take(database_len.into()), byte).parse(data)?;
        Ok(Self { thread_id, exec_time, error_code, flavor: context.flavor, status_vars, database, sql })
    }

    /// Whether `data` is a plain `BEGIN`, as most are. Its lengths show that the word is the whole statement.
    #[inline(always)]
    pub(crate) fn is_begin(data: &[u8]) -> bool {
        let context = QueryContext { flavor: Flavor::MySql, post_header_len: POST_HEADER_LEN };
        Query::parse(data, context).is_ok_and(|query| query.sql == b"BEGIN")
    }

    /// A `Query_compressed` is a `Query` whose SQL is deflated.
    pub(super) fn parse_compressed(event: &'a Event) -> Result<Self> {
        let context = QueryContext::of(Frame::of(event));
        let data = event.expanded(|| {
            let sql = Self::parse(event.data(), context)?.sql;
            let head = event.data().get(..event.data().len() - sql.len()).ok_or(Fault::Short)?;
            // In place, as a copy would double what a large statement costs.
            let mut data = event.inflate(sql)?;
            data.reserve_exact(head.len());
            data.extend_from_slice(head);
            data.rotate_right(head.len());
            Ok(data)
        })?;
        Ok(Self::parse(data, context)?)
    }

    /// The `CONNECTION_ID()` of the session.
    #[inline]
    pub fn thread_id(&self) -> u32 {
        self.thread_id
    }

    /// Seconds from the start of the statement until it was logged.
    #[inline]
    pub fn exec_time(&self) -> u32 {
        self.exec_time
    }

    /// The error that the statement ended with after it had changed something, or 0.
    #[inline]
    pub fn error_code(&self) -> u16 {
        self.error_code
    }

    /// The session's default database, which need not be the one that the statement changes.
    ///
    /// For `CREATE`, `ALTER` and `DROP DATABASE` it is the database named. Servers write it in UTF-8; any other
    /// bytes become U+FFFD.
    #[inline]
    pub fn database(&self) -> Option<Cow<'a, str>> {
        (!self.database.is_empty()).then(|| String::from_utf8_lossy(self.database))
    }

    /// The statement as it was logged, in the client's character set.
    #[inline]
    pub fn sql(&self) -> &'a [u8] {
        self.sql
    }

    /// The statement, decoded from the client's character set, or from UTF-8 if the event names none.
    ///
    /// # Errors
    ///
    /// Those of [`Charset::decode`]: a statement can hold binary strings, which are not text.
    /// [`ErrorKind::Unsupported`] if the character set is unknown and the statement is not ASCII.
    pub fn sql_text(&self) -> Result<Cow<'a, str>> {
        let Some(collation) = self.status_vars().client_collation() else {
            return Charset::UTF8MB4.decode(self.sql);
        };
        let charset = collation.charset().or(self.sql.is_ascii().then_some(Charset::UTF8MB4)).ok_or_else(|| {
            Error::new(ErrorKind::Unsupported, format!("the client's collation {} is unknown", collation.id()))
        })?;
        charset.decode(self.sql)
    }

    /// The session's settings. Each call decodes them anew.
    pub fn status_vars(&self) -> StatusVars<'a> {
        StatusVars::parse(self.status_vars, self.flavor)
    }
}
