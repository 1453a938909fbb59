//! The `RAND` event.

use nom::Parser;

use crate::error::Fault;
use crate::wire::le_u64;

/// The `RAND` event: the state of `RAND()` before the next statement.
#[derive(Clone, Copy, Debug)]
pub struct Rand {
    seeds: [u64; 2],
}

impl Rand {
    /// | Bytes | Field         |
    /// |-------|---------------|
    /// | 8, 8  | the two seeds |
    pub(crate) fn parse(data: &[u8]) -> Result<Self, Fault> {
        Ok(Self { seeds: (le_u64, le_u64).parse(data)?.1.into() })
    }

    /// `rand_seed1` and `rand_seed2`.
    pub fn seeds(&self) -> [u64; 2] {
        self.seeds
    }
}
