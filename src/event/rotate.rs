//! The `Rotate` event.

use std::borrow::Cow;

use nom::Parser;

use crate::error::Fault;
use crate::wire::{le_u64, rest};

/// The `Rotate` event: where the log continues.
#[derive(Clone, Copy, Debug)]
pub struct Rotate<'a> {
    offset: u64,
    file: &'a [u8],
}

impl<'a> Rotate<'a> {
    /// | Bytes | Field                   |
    /// |-------|-------------------------|
    /// | 8     | offset in the next file |
    /// | rest  | name of the next file   |
    pub(crate) fn parse(data: &'a [u8]) -> Result<Self, Fault> {
        let (_, (offset, file)) = (le_u64, rest).parse(data)?;
        Ok(Self { offset, file })
    }

    /// The name of the next file, with U+FFFD for bytes that are not UTF-8.
    pub fn file(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.file)
    }

    /// The offset of the next event in that file.
    pub fn offset(&self) -> u64 {
        self.offset
    }
}
