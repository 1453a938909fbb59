//! MariaDB's `Binlog_checkpoint` event.

use std::borrow::Cow;

use crate::error::Fault;
use crate::wire::prefixed;

/// MariaDB's `Binlog_checkpoint` event.
#[derive(Clone, Copy, Debug)]
pub struct BinlogCheckpoint<'a> {
    file: &'a [u8],
}

impl<'a> BinlogCheckpoint<'a> {
    /// | Bytes | Field          |
    /// |-------|----------------|
    /// | 4 + n | name of a file |
    pub(crate) fn parse(data: &'a [u8]) -> Result<Self, Fault> {
        Ok(Self { file: prefixed(4)(data)?.1 })
    }

    /// The oldest file that crash recovery has to read, with U+FFFD for bytes that are not UTF-8.
    pub fn file(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.file)
    }
}
