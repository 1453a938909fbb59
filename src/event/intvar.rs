//! The `Intvar` event.

use nom::Parser;

use crate::error::Fault;
use crate::wire::{byte, le_u64};

/// The `Intvar` event: an auto-increment value for the next statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Intvar {
    /// What `LAST_INSERT_ID()` returns.
    LastInsertId(u64),
    /// The first value to give to an `AUTO_INCREMENT` column.
    InsertId(u64),
}

impl Intvar {
    /// | Bytes | Field                                     |
    /// |-------|-------------------------------------------|
    /// | 1     | 1 for `LAST_INSERT_ID`, 2 for `INSERT_ID` |
    /// | 8     | value                                     |
    pub(crate) fn parse(data: &[u8]) -> Result<Self, Fault> {
        match (byte, le_u64).parse(data)?.1 {
            (1, value) => Ok(Self::LastInsertId(value)),
            (2, value) => Ok(Self::InsertId(value)),
            _ => Err(Fault::Layout),
        }
    }
}
