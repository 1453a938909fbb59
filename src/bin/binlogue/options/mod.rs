//! The options that several commands take, and the reading that they set up.

pub mod columns;
pub mod input;
mod keys;
mod limits;
mod schema;
pub mod selection;
pub mod source;
pub mod time;
pub mod time_zone;
