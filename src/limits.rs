//! Every bound on what an input may cost.

const MIB: usize = 1 << 20;

/// Bounds on what an input may make the decoder do. The defaults are above what servers write.
///
/// Past a limit, the error has the kind [`LimitExceeded`](crate::ErrorKind::LimitExceeded) and names the field.
/// Memory is never reserved on the word of a length field, so a high limit costs nothing by itself.
///
/// ```
/// let mut limits = binlogue::Limits::default();
/// limits.inflated_size = 64 << 20;
/// let options = binlogue::Options::new().limits(limits);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one event. The default is the most that the format can express, 4 GiB.
    pub event_size: usize,
    /// Bytes that one compressed event or value may inflate to. The default, 1,025 MiB, is just above the
    /// largest `max_allowed_packet`. A compressed transaction or file is unpacked in pieces, so this bounds each
    /// event in it. 33 KB of zstd can inflate to this much, so lower it for input that you do not trust.
    pub inflated_size: usize,
    /// Bytes of history that a compressed transaction or a zstd file may ask for. The default, 128 MiB, is what level 22 uses.
    pub zstd_window: usize,
    /// Nesting of a JSON document. Servers allow 100; the default is 150.
    pub json_depth: u8,
    /// How many times its own size may be read in a walk of a JSON document, whose offsets can point at
    /// shared data. Servers never share; the default is 4.
    pub json_expansion: u8,
    /// Columns in a table. Servers allow 4,096; the default is 8,192.
    pub columns: usize,
    /// Tables whose `Table_map` is kept. Older ones are dropped, so only a single statement that uses more
    /// is an error. The default is 4,096.
    pub cached_tables: usize,
    /// Bytes of memory, by estimate, for the cached tables, and again for the tables and DDL of a transaction that
    /// waits in a temporary file. The default is 256 MiB.
    pub table_memory: usize,
    /// XA transactions that are prepared at once. The default is 65,536.
    pub prepared_xa: usize,
    /// Savepoints of different names in one transaction. The default is 1,048,576.
    pub savepoints: usize,
    /// Bytes of a transaction that wait for its commit in memory. Past this it is not refused, but is read again or
    /// waits in a temporary file. The default is 16 MiB.
    pub held_in_memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            event_size: u32::MAX as usize,
            inflated_size: 1025 * MIB,
            zstd_window: 128 * MIB,
            json_depth: 150,
            json_expansion: 4,
            columns: 8192,
            cached_tables: 4096,
            table_memory: 256 * MIB,
            prepared_xa: 1 << 16,
            savepoints: 1 << 20,
            held_in_memory: 16 * MIB,
        }
    }
}
