//! Values to and from serde's data model.

mod deserialize;
mod parts;
mod serialize;

pub(crate) use serialize::Resolved;
