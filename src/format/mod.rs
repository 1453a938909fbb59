//! One encoder per output format. None does I/O.

#[macro_use]
mod piece;

mod draft;
mod encoder;
mod event_info;
#[cfg(feature = "json")]
mod json;
#[cfg(feature = "json")]
mod json_text;
#[cfg(any(feature = "canal", feature = "debezium", feature = "maxwell", feature = "tidb"))]
mod kafka;
#[cfg(feature = "mysqlbinlog")]
mod mysqlbinlog;
mod output;
mod plain;
mod shown;
mod snippet;
#[cfg(feature = "sql")]
pub(crate) mod sql;
mod text;

pub use draft::Draft;
pub use encoder::{Encoder, Medium, State, TimeZone};
pub use event_info::write_event_info;
#[cfg(feature = "json")]
pub use json::JsonEncoder;
#[cfg(feature = "canal")]
pub use kafka::canal::CanalEncoder;
#[cfg(feature = "debezium")]
pub use kafka::debezium::DebeziumEncoder;
#[cfg(feature = "maxwell")]
pub use kafka::maxwell::MaxwellEncoder;
#[cfg(feature = "tidb")]
pub use kafka::tidb::TidbEncoder;
#[cfg(feature = "mysqlbinlog")]
pub use mysqlbinlog::{MysqlbinlogEncoder, MysqlbinlogScript};
pub use output::{Message, Output};
#[cfg(feature = "sql")]
pub use sql::SqlEncoder;
pub use text::TextEncoder;
