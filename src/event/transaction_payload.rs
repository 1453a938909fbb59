//! The `Transaction_payload` event: a compressed transaction.

use nom::Parser;

use crate::error::{Error, ErrorKind, Fault, Result};
use crate::wire::{packed, packed_bytes};

const END: u64 = 0;
const SIZE: u64 = 1;
const COMPRESSION: u64 = 2;
const UNCOMPRESSED_SIZE: u64 = 3;
const ZSTD: u64 = 0;
const NONE: u64 = 255;

/// The `Transaction_payload` event. The decoder unpacks it, so the events inside it come next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TransactionPayload<'a> {
    compressed: bool,
    uncompressed_size: u64,
    data: &'a [u8],
}

impl<'a> TransactionPayload<'a> {
    /// Fields of a length-encoded tag, length and value, then a zero tag, then the data.
    pub(crate) fn parse(mut input: &'a [u8]) -> Result<Self> {
        let (mut size, mut compression, mut uncompressed_size) = (None, NONE, None);
        let data = loop {
            if let (data, END) = packed(input)? {
                break data;
            }
            let (rest, (tag, field)) = (packed, packed_bytes).parse(input)?;
            match tag {
                SIZE => size = Some(packed(field)?.1),
                COMPRESSION => compression = packed(field)?.1,
                UNCOMPRESSED_SIZE => uncompressed_size = Some(packed(field)?.1),
                _ => {}
            }
            input = rest;
        };
        if !matches!(compression, ZSTD | NONE) {
            return Err(Error::new(ErrorKind::Unsupported, format!("compression type {compression} is not supported")));
        }
        let size = size.filter(|&size| size == data.len() as u64).ok_or(Fault::Layout)?;
        Ok(Self { compressed: compression == ZSTD, uncompressed_size: uncompressed_size.unwrap_or(size), data })
    }

    /// Whether the data is compressed, which is always with zstd.
    pub fn is_compressed(self) -> bool {
        self.compressed
    }

    /// The total size of the events inside.
    pub fn uncompressed_size(self) -> u64 {
        self.uncompressed_size
    }

    /// The data as logged.
    pub fn data(self) -> &'a [u8] {
        self.data
    }
}
