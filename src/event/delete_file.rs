//! The `Delete_file` event.

use crate::error::Fault;
use crate::wire::le_u32;

/// The `Delete_file` event: a `LOAD DATA` failed before it changed anything.
#[derive(Clone, Copy, Debug)]
pub struct DeleteFile {
    file_id: u32,
}

impl DeleteFile {
    /// | Bytes | Field   |
    /// |-------|---------|
    /// | 4     | file id |
    pub(crate) fn parse(data: &[u8]) -> Result<Self, Fault> {
        Ok(Self { file_id: le_u32(data)?.1 })
    }

    /// The number that the events of one `LOAD DATA` share.
    pub fn file_id(&self) -> u32 {
        self.file_id
    }
}
