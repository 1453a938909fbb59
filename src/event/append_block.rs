//! The `Append_block` event, and `Begin_load_query`, which has the same layout.

use nom::Parser;

use crate::error::Fault;
use crate::wire::{le_u32, rest};

/// The `Begin_load_query` and `Append_block` events: a piece of the file to load.
#[derive(Clone, Copy, Debug)]
pub struct FileBlock<'a> {
    file_id: u32,
    data: &'a [u8],
}

impl<'a> FileBlock<'a> {
    /// | Bytes | Field             |
    /// |-------|-------------------|
    /// | 4     | file id           |
    /// | rest  | bytes of the file |
    pub(crate) fn parse(data: &'a [u8]) -> Result<Self, Fault> {
        let (_, (file_id, data)) = (le_u32, rest).parse(data)?;
        Ok(Self { file_id, data })
    }

    /// The number that the events of one `LOAD DATA` share.
    pub fn file_id(&self) -> u32 {
        self.file_id
    }

    /// The next bytes of the file.
    pub fn data(&self) -> &'a [u8] {
        self.data
    }
}
