//! A fast, exact, zero-copy parser for MySQL and MariaDB binlogs.
//!
//! # Which way to read
//!
//! | You have | You want | Use |
//! |---|---|---|
//! | Files, a pipe or bytes | Committed changes, with checkpoints | [`Reader::changes`] |
//! | | Every event, committed or not | [`Reader`], or [`Reader::select`] for some |
//! | | Where a transaction starts | [`Reader::locate`] |
//! | | To read on several threads | [`Split`] |
//! | A replication stream | Committed changes, with checkpoints | [`ChangeDecoder`] |
//! | | Every event | [`Decoder`], and a [`Tracker`] for their transactions |
//! | | Where a transaction starts | [`Seeker`] |
//! | One event's bytes | A nom parser with no state | [`parse`] |
//!
//! # What to do with it
//!
//! | Task | Start at |
//! |---|---|
//! | Take rows and values | [`Rows`], [`Row`], [`Cell::value`], [`Cell::convert`], [`Value`] |
//! | Keep them | [`Row::into_owned`], [`Row::key`] |
//! | Name columns, and follow DDL | [`Schema`], [`Options::schema`], [`Change::schema_changes`], [`Effect`] |
//! | Choose tables, rows or a stretch of the log | [`Selection`] |
//! | Resume | [`Checkpoint`], [`GtidSet`], [`Position`] |
//! | Read a damaged, encrypted or untrusted log | [`Options`], [`Limits`] |
//! | Write text, JSON, SQL or Kafka messages | [`mod@format`] |
//! | Undo changes, write a binlog, or export | The modules `undo`, `write` and `export`, each with its [feature](#cargo-features) |
//!
#![doc = include_str!("../docs/library.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![forbid(unsafe_code)]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
#![deny(clippy::allow_attributes_without_reason)]

mod change;
mod codes;
mod commit;
mod decoder;
mod digits;
#[cfg(feature = "encryption")]
mod encryption;
mod error;
mod event;
#[cfg(any(feature = "csv", feature = "parquet"))]
pub mod export;
pub mod format;
mod inflate;
mod limits;
mod options;
pub mod parse;
mod per_table;
mod position;
mod read;
mod salvage;
mod scan;
mod schema;
mod select;
#[cfg(feature = "serde")]
mod serde_error;
mod server;
mod shared_map;
mod split;
mod sql;
mod table;
#[cfg(feature = "undo")]
pub mod undo;
mod utf8;
mod value;
mod wire;
#[cfg(feature = "write")]
pub mod write;

pub use change::{Change, ChangeKind, Checkpoint, Progress, Target, Tracker, Transaction};
pub use codes::{ColumnType, EventType, Flavor};
pub use commit::{ChangeDecoder, Changes, Seeker};
pub use decoder::Decoder;
#[cfg(feature = "encryption")]
pub use encryption::Keyring;
pub use error::{Error, ErrorKind, Result};
pub use event::{
    AlterPhase, BinlogCheckpoint, Body, DeleteFile, ExecuteLoadQuery, FileBlock, GtidEvent, GtidList, Heartbeat,
    Incident, Intvar, PreviousGtids, Query, Rand, Rotate, RowsQuery, StatusVars, UserValue, UserVar, XaId, XaPrepare,
    Xid,
};
pub use event::{Cell, Cells, Event, FormatDescription, Header, Image, Operation, Row, RowChange, RowChanges};
pub use event::{OwnedRow, OwnedRowChange, RowVisitor, Rows, TransactionPayload};
pub use limits::Limits;
pub use options::Options;
#[cfg(feature = "canal")]
pub use position::CanalCursor;
pub use position::{Gtid, GtidSet, Position};
pub use read::{Ranges, Reader};
pub use scan::SelectedEvents;
pub use schema::{
    ColumnDefinition, DataType, Effect, Fill, Generated, KeyDefinition, Schema, SchemaAt, SchemaChange,
    SchemaChangeKind, SchemaPosition, TableDefinition,
};
pub use select::Selection;
pub use split::Split;
pub use table::{Column, Table};
pub use value::{Bit, Charset, Collation, Date, DateTime, Decimal, Int, Time, Timestamp};
pub use value::{Enum, Geometry, Label, OwnedValue, Set, Str, Value, Vector};
pub use value::{
    Json, JsonArray, JsonBuf, JsonDiff, JsonDiffIter, JsonDiffOperation, JsonDiffs, JsonObject, JsonValue, JsonVisitor,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/streaming.md")]
struct Streaming;

#[cfg(doctest)]
#[doc = include_str!("../docs/types.md")]
struct Types;
