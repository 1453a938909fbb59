//! The library, against what servers gave.

#[cfg(feature = "builder")]
mod builder;
#[cfg(feature = "canal")]
mod canal_cursor;
mod charsets;
#[cfg(feature = "serde")]
mod checkpoints;
#[cfg(all(feature = "chrono", feature = "rust_decimal", feature = "serde"))]
mod conversions;
#[cfg(feature = "zstd")]
mod decoder;
mod definitions;
mod dumps;
mod effects;
#[cfg(feature = "encryption")]
mod encryption;
mod events;
#[cfg(feature = "write")]
mod extract;
mod gtids;
mod inputs;
mod json;
mod keys;
mod parse;
mod salvage;
mod schema_files;
mod seeker;
#[cfg(feature = "serde")]
mod serde;
mod streams;
mod transactions;
#[cfg(all(feature = "encoding_rs", feature = "flate2", feature = "serde", feature = "zstd"))]
mod values;
