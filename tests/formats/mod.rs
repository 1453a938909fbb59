//! The output formats, against what their own producers gave.

#[cfg(all(feature = "canal", feature = "base64", feature = "encoding_rs"))]
mod canal;
#[cfg(feature = "debezium")]
mod debezium;
#[cfg(feature = "maxwell")]
mod maxwell;
#[cfg(all(feature = "mysqlbinlog", feature = "zstd", feature = "flate2", feature = "tempfile"))]
mod mysqlbinlog;
#[cfg(feature = "tidb")]
mod tidb;
