//! The `Execute_load_query` event.

use nom::Parser;

use super::query::{POST_HEADER_LEN, Query, QueryContext};
use crate::error::Fault;
use crate::wire::{byte, le_u32, saturate, take};

/// The `Execute_load_query` event: a `LOAD DATA` statement, whose file came in the blocks before it.
#[derive(Clone, Copy, Debug)]
pub struct ExecuteLoadQuery<'a> {
    query: Query<'a>,
    file_id: u32,
    file_clause: &'a [u8],
    duplicates: u8,
}

impl<'a> ExecuteLoadQuery<'a> {
    /// A `Query` with more in its post-header:
    ///
    /// | Bytes | Field                                               |
    /// |-------|-----------------------------------------------------|
    /// | 4     | file id                                             |
    /// | 4, 4  | start and end, in the SQL, of the file's clause     |
    /// | 1     | on a duplicate key: 0 fail, 1 `IGNORE`, 2 `REPLACE` |
    pub(crate) fn parse(data: &'a [u8], context: QueryContext) -> Result<Self, Fault> {
        let (_, (_, file_id, start, end, duplicates)) =
            (take(POST_HEADER_LEN.into()), le_u32, le_u32, le_u32, byte).parse(data)?;
        let post_header_len = context.post_header_len.max(POST_HEADER_LEN + 13);
        let query = Query::parse(data, QueryContext { post_header_len, ..context })?;
        let file_clause = query.sql().get(saturate(start.into())..saturate(end.into())).ok_or(Fault::Layout)?;
        Ok(Self { query, file_id, file_clause, duplicates })
    }

    /// The statement.
    pub fn query(&self) -> Query<'a> {
        self.query
    }

    /// The number that the events of one `LOAD DATA` share.
    pub fn file_id(&self) -> u32 {
        self.file_id
    }

    /// The part of the SQL that names the file, which a replica replaces to name its own copy.
    pub fn file_clause(&self) -> &'a [u8] {
        self.file_clause
    }

    /// Whether a row with a duplicate key is skipped.
    pub fn ignores_duplicates(&self) -> bool {
        self.duplicates == 1
    }

    /// Whether a row with a duplicate key replaces the old row.
    pub fn replaces_duplicates(&self) -> bool {
        self.duplicates == 2
    }
}
