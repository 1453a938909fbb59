//! MySQL's `Rows_query` event, and MariaDB's `Annotate_rows`.

use crate::error::Fault;
use crate::wire::byte;

/// MySQL's `Rows_query` and MariaDB's `Annotate_rows`: the statement behind the rows events that follow.
#[derive(Clone, Copy, Debug)]
pub struct RowsQuery<'a> {
    sql: &'a [u8],
}

impl<'a> RowsQuery<'a> {
    /// | Bytes | Field                                     |
    /// |-------|-------------------------------------------|
    /// | 1     | the length modulo 256, which is of no use |
    /// | rest  | SQL                                       |
    pub(crate) fn parse(data: &'a [u8]) -> Result<Self, Fault> {
        Ok(Self { sql: byte(data)?.0 })
    }

    /// The whole of an `Annotate_rows` is SQL.
    pub(crate) fn annotation(sql: &'a [u8]) -> Self {
        Self { sql }
    }

    /// The statement, in the client's character set, which this event does not name.
    pub fn sql(&self) -> &'a [u8] {
        self.sql
    }
}
