//! The `Heartbeat` and `Heartbeat_v2` events.

use std::borrow::Cow;

use nom::Parser;

use crate::error::Fault;
use crate::wire::{packed, packed_bytes};

const END: u8 = 0;
const FILE: u64 = 1;
const OFFSET: u64 = 2;

/// The `Heartbeat` and `Heartbeat_v2` events. They occur in a replication stream, not in a file.
#[derive(Clone, Copy, Debug)]
pub struct Heartbeat<'a> {
    file: &'a [u8],
    offset: Option<u64>,
}

impl<'a> Heartbeat<'a> {
    /// The whole of the data is the file's name.
    pub(crate) fn v1(file: &'a [u8]) -> Self {
        Self { file, offset: None }
    }

    /// Fields of a type, a length and a value, up to the type 0 or the end of the event.
    pub(crate) fn parse_v2(mut data: &'a [u8]) -> Result<Self, Fault> {
        let mut heartbeat = Self::v1(&[]);
        while data.first().is_some_and(|&field| field != END) {
            let (rest, (field, value)) = (packed, packed_bytes).parse(data)?;
            match field {
                FILE => heartbeat.file = value,
                OFFSET => heartbeat.offset = Some(packed(value)?.1),
                _ => {}
            }
            data = rest;
        }
        Ok(heartbeat)
    }

    /// The file that the source has reached, with U+FFFD for bytes that are not UTF-8.
    pub fn file(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.file)
    }

    /// The offset that the source has reached. Version 1 has it only as the header's `log_pos`.
    pub fn offset(&self) -> Option<u64> {
        self.offset
    }
}
