//! Bytes and files: opening inputs, recognising them, and reading them in order.

#[cfg(feature = "base64")]
mod blocks;
mod chunks;
mod compression;
mod content;
mod dump;
mod folder;
mod index;
mod inputs;
#[cfg(feature = "base64")]
mod pasted;
mod progress;
mod ranges;
mod reader;
mod schema_file;
mod sequence;
mod tail;
mod text;

pub(crate) use chunks::{Buffers, PAGE_SIZE};
pub use ranges::Ranges;
pub use reader::Reader;
