//! What is kept of a statement.

use super::Problem;
use crate::schema::{ColumnDefinition, SchemaChangeKind};
use crate::value::Charset;

pub(super) enum Statement {
    /// `CREATE DATABASE`, `ALTER DATABASE` or `DROP DATABASE`.
    Database {
        name: Option<String>,
        action: DatabaseAction,
    },
    CreateTable {
        name: TableName,
        mode: CreateMode,
        body: Result<TableBody, Problem>,
    },
    /// `CREATE INDEX` and `DROP INDEX` too.
    AlterTable {
        name: TableName,
        kind: SchemaChangeKind,
        clauses: Box<Clauses>,
        problem: Option<Problem>,
    },
    RenameTables {
        pairs: Vec<(TableName, TableName)>,
        if_exists: bool,
    },
    DropTables {
        names: Vec<TableName>,
        temporary: bool,
        if_exists: bool,
        sequences: bool,
    },
    Truncate(TableName),
}

pub(super) enum DatabaseAction {
    Create(CreateMode, CharsetClause),
    Alter(CharsetClause),
    Drop,
}

#[derive(Clone, Copy, Default)]
pub(super) struct CreateMode {
    pub(super) or_replace: bool,
    pub(super) temporary: bool,
    pub(super) if_not_exists: bool,
}

#[derive(Clone)]
pub(super) struct TableName {
    pub(super) database: Option<String>,
    pub(super) name: String,
    pub(super) offset: usize,
}

pub(super) enum TableBody {
    Like(TableName),
    /// What to do to a table that has no columns.
    Clauses(Box<Clauses>),
}

/// The clauses of an ALTER TABLE, by kind, since the servers do not apply them in the order written.
#[derive(Default)]
pub(super) struct Clauses {
    pub(super) dropped_columns: Vec<Target>,
    /// `ADD`, `CHANGE` and `MODIFY`.
    pub(super) columns: Vec<ColumnClause>,
    pub(super) column_edits: Vec<(Target, ColumnEdit)>,
    pub(super) dropped_keys: Vec<String>,
    pub(super) dropped_constraints: Vec<String>,
    pub(super) renamed_keys: Vec<(String, String)>,
    pub(super) keys: Vec<KeyClause>,
    pub(super) charset: CharsetClause,
    pub(super) convert_to: CharsetClause,
    pub(super) engine: Option<String>,
    pub(super) system_versioned: Option<bool>,
    pub(super) dropped_period: Option<String>,
    pub(super) period: Option<PeriodClause>,
    pub(super) sequence: Option<bool>,
    /// `ALTER TABLE IF EXISTS`
    pub(super) if_exists: bool,
    pub(super) rename_to: Option<TableName>,
    pub(super) partition_to_table: Option<TableName>,
    pub(super) table_to_partition: Option<TableName>,
    pub(super) moved_rows: Option<MovedRows>,
    /// Whether a clause makes the server work the definition out anew, as all but a few do.
    pub(super) redefines: bool,
    /// Whether every clause has `IF EXISTS` or `IF NOT EXISTS`.
    pub(super) conditional: bool,
}

/// A column that a clause expects the table to have.
pub(super) struct Target {
    pub(super) name: String,
    pub(super) if_exists: bool,
    pub(super) offset: usize,
}

pub(super) enum ColumnEdit {
    Rename(String),
    Invisible(bool),
}

pub(super) struct ColumnClause {
    /// Lacks what depends on the table's character set.
    pub(super) definition: ColumnDefinition,
    pub(super) labels: Vec<Label>,
    /// The column that `CHANGE` or `MODIFY` replaces.
    pub(super) replaces: Option<Target>,
    pub(super) if_not_exists: bool,
    pub(super) place: Option<ColumnPosition>,
    pub(super) default: Option<DefaultClause>,
    /// `AUTO_INCREMENT`
    pub(super) counts_up: bool,
    pub(super) offset: usize,
}

pub(super) struct DefaultClause {
    pub(super) sql: String,
    pub(super) literal: Literal,
}

pub(super) enum Literal {
    Null,
    /// As written, with any sign.
    Number(String),
    String(String),
    Other,
}

/// Rows that go or move with no rows events.
pub(super) enum MovedRows {
    All,
    Partitions(Vec<String>),
    Exchanged(String, TableName),
    Unknown,
}

pub(super) enum ColumnPosition {
    First,
    After(String),
}

pub(super) struct Label {
    pub(super) bytes: Vec<u8>,
    /// `None` if the bytes are in the column's character set.
    pub(super) charset: Option<Charset>,
    /// Whether a `?` in it may stand for a character that the server could not print.
    pub(super) may_be_garbled: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KeyKind {
    Primary,
    Unique,
    Plain,
    Foreign,
}

pub(super) struct KeyClause {
    pub(super) kind: KeyKind,
    pub(super) name: Option<String>,
    pub(super) parts: Vec<KeyPart>,
    pub(super) using_hash: bool,
    pub(super) if_not_exists: bool,
    pub(super) offset: usize,
}

pub(super) enum KeyPart {
    /// With the length of the prefix, or 0.
    Column(String, u32),
    Expression,
    /// `WITHOUT OVERLAPS`
    Period,
}

pub(super) struct PeriodClause {
    pub(super) name: String,
    pub(super) columns: [String; 2],
    pub(super) if_not_exists: bool,
}

/// What `CHARACTER SET` and `COLLATE` say together.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum CharsetClause {
    #[default]
    Absent,
    Default,
    /// The server left it out of the log.
    Unknown,
    Named(Charset),
}

impl CharsetClause {
    /// `inherited` is the character set of the level above.
    pub(super) fn resolve(self, current: Option<Charset>, inherited: Option<Charset>) -> Option<Charset> {
        match self {
            Self::Absent => current,
            Self::Default => inherited,
            Self::Unknown => None,
            Self::Named(charset) => Some(charset),
        }
    }

    /// Takes in a later clause.
    pub(super) fn update(&mut self, later: Self) {
        if later != Self::Absent {
            *self = later;
        }
    }
}
