//! Tables that `tools/generate/charsets.py` writes from the answers of real servers.

pub(super) mod charsets;
pub(super) mod collations;
#[cfg(feature = "encoding_rs")]
mod multi_byte;
mod single_byte;
