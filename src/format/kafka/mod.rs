//! The formats of other CDC tools, and what they share.

#[cfg(feature = "canal")]
pub(super) mod canal;
#[cfg(any(feature = "canal", feature = "debezium", feature = "maxwell"))]
mod clock;
#[cfg(feature = "debezium")]
pub(super) mod debezium;
#[cfg(any(feature = "canal", feature = "maxwell"))]
mod java;
#[cfg(any(feature = "canal", feature = "debezium", feature = "maxwell"))]
mod java_json;
#[cfg(feature = "maxwell")]
pub(super) mod maxwell;
#[cfg(any(feature = "canal", feature = "tidb"))]
mod protobuf;
mod settings;
mod table;
#[cfg(feature = "tidb")]
pub(super) mod tidb;
