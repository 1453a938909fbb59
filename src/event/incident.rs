//! The `Incident` event.

use std::borrow::Cow;

use crate::error::Fault;
use crate::wire::{le_u16, prefixed};

/// The `Incident` event: the server made changes that it could not log.
#[derive(Clone, Copy, Debug)]
pub struct Incident<'a> {
    code: u16,
    message: &'a [u8],
}

impl<'a> Incident<'a> {
    /// | Bytes | Field            |
    /// |-------|------------------|
    /// | 2     | kind of incident |
    /// | 1 + n | optional message |
    pub(crate) fn parse(data: &'a [u8]) -> Result<Self, Fault> {
        let (data, code) = le_u16(data)?;
        let message = if data.is_empty() { data } else { prefixed(1)(data)?.1 };
        Ok(Self { code, message })
    }

    /// The kind of incident. Servers write only 1, `LOST_EVENTS`.
    pub fn code(&self) -> u16 {
        self.code
    }

    /// The server's explanation, which can be empty.
    pub fn message(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.message)
    }
}
