//! The formats of other CDC tools, and what they share.

#[cfg(feature = "canal")]
pub(super) mod canal;
mod clock;
#[cfg(feature = "debezium")]
pub(super) mod debezium;
mod java;
mod java_json;
#[cfg(feature = "maxwell")]
pub(super) mod maxwell;
#[cfg(any(feature = "canal", feature = "tidb"))]
mod protobuf;
mod settings;
mod table;
#[cfg(feature = "tidb")]
pub(super) mod tidb;
