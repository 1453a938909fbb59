//! Writing binlogs.
//!
//! Inside the crate, `Draft` turns any event into bytes: as it was selected, reversed, or in another database.

#[allow(dead_code, reason = "the encoders that use it are features of their own")]
mod draft;
#[allow(dead_code, reason = "the encoders that use it are features of their own")]
mod rows;

#[allow(unused_imports, reason = "the encoders that use it are features of their own")]
pub(crate) use draft::Draft;
