//! The bits of `sql_mode` that change what a statement means.

pub(crate) const REAL_AS_FLOAT: u64 = 1;
pub(crate) const ANSI_QUOTES: u64 = 1 << 2;
pub(crate) const ORACLE: u64 = 1 << 9;
pub(crate) const MSSQL: u64 = 1 << 10;
pub(crate) const MAXDB: u64 = 1 << 12;
pub(crate) const NO_TABLE_OPTIONS: u64 = 1 << 14;
pub(crate) const ANSI: u64 = 1 << 18;
pub(crate) const NO_BACKSLASH_ESCAPES: u64 = 1 << 20;
/// MySQL's. MariaDB has another mode in this bit.
pub(crate) const INTERPRET_UTF8_AS_UTF8MB4: u64 = 1 << 33;

/// Reads a value of `sql_mode`: names with commas between them, or a number.
pub(crate) fn from_text(text: &str) -> u64 {
    let bits = text.split(',').map(|mode| match mode.trim().to_ascii_uppercase().as_str() {
        "REAL_AS_FLOAT" => REAL_AS_FLOAT,
        "ANSI" => ANSI_QUOTES | REAL_AS_FLOAT,
        "ANSI_QUOTES" | "POSTGRESQL" | "DB2" => ANSI_QUOTES,
        "MSSQL" => ANSI_QUOTES | MSSQL,
        "ORACLE" => ANSI_QUOTES | ORACLE,
        "MAXDB" => ANSI_QUOTES | MAXDB,
        "NO_BACKSLASH_ESCAPES" => NO_BACKSLASH_ESCAPES,
        "INTERPRET_UTF8_AS_UTF8MB4" => INTERPRET_UTF8_AS_UTF8MB4,
        other => other.parse().unwrap_or(0),
    });
    bits.fold(0, |all, bit| all | bit)
}
