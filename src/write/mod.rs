//! Writing binlogs: [`extract`] copies selected changes into a new one, and with the feature `builder`,
//! `LogBuilder` makes one up for a test.

#[cfg(feature = "builder")]
mod builder;
mod draft;
mod extract;
mod file;
mod gtid;
#[cfg(feature = "undo")]
mod reverse;
mod rows;

#[cfg(feature = "builder")]
pub use builder::{LogBuilder, ToValue};
pub(crate) use draft::Draft;
pub use extract::{Extracted, extract};
