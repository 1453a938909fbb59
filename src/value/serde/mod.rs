//! Values to and from serde's data model.

mod deserialize;
mod parts;
mod serialize;
mod time_crate;

pub(crate) use serialize::Resolved;
