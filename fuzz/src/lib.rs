//! What the fuzz targets share.

pub mod generate;
pub mod inspect;
pub mod log;
pub mod single;
pub mod tidb;

use std::io::{self, Read};

use binlogue::{Charset, Limits, Options};
use fastrand::Rng;

/// Draws a target's settings from the time of a log's first event, so that an input stays a plain binlog.
pub fn dice(log: &[u8]) -> Rng {
    let time = log.get(log::FIRST_TIME).map_or(0, |time| u32::from_le_bytes(time.try_into().unwrap()));
    Rng::with_seed(time.into())
}

/// CRC checks are off, or almost no mutation would reach a parser.
pub fn options(dice: &mut Rng) -> Options {
    // Small enough that what a few bytes may rightly inflate to is not taken for a hang.
    let mut limits = Limits::default();
    limits.inflated_size = 1 << 16;
    limits.zstd_window = 1 << 22;
    limits.columns = 512;
    if dice.u8(..8) == 0 {
        (limits.cached_tables, limits.prepared_xa, limits.savepoints, limits.held_in_memory) = (2, 2, 2, 512);
    }
    let options = Options::new().verify_checksums(false).limits(limits);
    if dice.bool() { options.assume_signed(true).assume_charset(Charset::UTF8MB4) } else { options }
}

/// Whether the bytes start as gzip or zstd. A few of those may rightly take long to read, and how far damaged ones
/// are read depends on the chunks.
pub fn is_compressed(data: &[u8]) -> bool {
    matches!(data, [0x1f, 0x8b, ..] | [0x28, 0xb5, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

/// Gives its bytes a few at a time, as a pipe may.
pub struct Trickle {
    bytes: io::Cursor<Vec<u8>>,
    dice: Rng,
}

impl Trickle {
    pub fn new(bytes: &[u8], dice: Rng) -> Self {
        Self { bytes: io::Cursor::new(bytes.to_vec()), dice }
    }
}

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = chunk_len(&mut self.dice).min(buffer.len());
        self.bytes.read(&mut buffer[..len])
    }
}

/// From one byte to several events.
pub fn chunk_len(dice: &mut Rng) -> usize {
    let most = 1 << dice.u8(..11);
    dice.usize(1..=most)
}
