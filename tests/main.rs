//! The integration tests, in one binary so that they link once. Only `allocations.rs` needs one of its own.

#[cfg(feature = "cli")]
mod cli;
mod common;
mod formats;
mod library;
mod robustness;
mod ways;
