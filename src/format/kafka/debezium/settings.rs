//! The connector's settings.

use super::super::settings::{choice, flag, invalid};
use super::columns::ColumnRules;
use crate::error::Result;
use crate::format::encoder::unknown_setting;

const NAMES: [&str; 18] = [
    "topic.prefix",
    "decimal.handling.mode",
    "bigint.unsigned.handling.mode",
    "binary.handling.mode",
    "tombstones.on.delete",
    "include.query",
    "skipped.operations",
    "time.precision.mode",
    "schemas.enable",
    "key.converter.schemas.enable",
    "value.converter.schemas.enable",
    "column.include.list",
    "column.exclude.list",
    "message.key.columns",
    "table.ignore.builtin",
    "include.schema.changes",
    "provide.transaction.metadata",
    "topic.transaction",
];

#[derive(Clone, Copy, Debug)]
pub(super) enum DecimalMode {
    Precise,
    String,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TimeMode {
    Adaptive,
    Connect,
    IsoString,
    Microseconds,
    Nanoseconds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BinaryMode {
    /// JSON has no bytes, so only the schema tells this from `Base64`.
    Bytes,
    Base64,
    UrlSafe,
    Hex,
}

/// An envelope's `op`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Op {
    Create = b'c',
    Update = b'u',
    Delete = b'd',
    Truncate = b't',
}

#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub(super) topic_prefix: String,
    pub(super) decimal: DecimalMode,
    pub(super) precise_unsigned: bool,
    pub(super) binary: BinaryMode,
    pub(super) tombstones: bool,
    pub(super) include_query: bool,
    skipped: Vec<Op>,
    pub(super) time: TimeMode,
    pub(super) key_schemas: bool,
    pub(super) value_schemas: bool,
    pub(super) columns: ColumnRules,
    ignores_built_in: bool,
    pub(super) schema_changes: bool,
    pub(super) transactions: bool,
    pub(super) transaction_topic: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            topic_prefix: "binlogue".to_owned(),
            decimal: DecimalMode::Precise,
            precise_unsigned: false,
            binary: BinaryMode::Bytes,
            tombstones: true,
            include_query: false,
            skipped: vec![Op::Truncate],
            time: TimeMode::Adaptive,
            key_schemas: false,
            value_schemas: false,
            columns: ColumnRules::default(),
            ignores_built_in: true,
            schema_changes: false,
            transactions: false,
            transaction_topic: "transaction".to_owned(),
        }
    }
}

impl Settings {
    pub(super) fn set(&mut self, name: &str, value: &str) -> Result<()> {
        match name {
            "topic.prefix" | "topic.transaction" if value.is_empty() || !value.chars().all(suits_topic) => {
                return Err(invalid(name, value, "letters, digits, hyphens, dots and underscores"));
            }
            "topic.prefix" => self.topic_prefix = value.to_owned(),
            "decimal.handling.mode" => {
                use DecimalMode::*;
                self.decimal = choice(name, value, &[("precise", Precise), ("string", String), ("double", Double)])?;
            }
            "bigint.unsigned.handling.mode" => {
                self.precise_unsigned = choice(name, value, &[("long", false), ("precise", true)])?;
            }
            "binary.handling.mode" => {
                use BinaryMode::*;
                let modes = [("bytes", Bytes), ("base64", Base64), ("base64-url-safe", UrlSafe), ("hex", Hex)];
                self.binary = choice(name, value, &modes)?;
            }
            "tombstones.on.delete" => self.tombstones = flag(name, value)?,
            "include.query" => self.include_query = flag(name, value)?,
            "skipped.operations" if value.trim().eq_ignore_ascii_case("none") => self.skipped.clear(),
            "skipped.operations" => {
                let ops = [("c", Op::Create), ("u", Op::Update), ("d", Op::Delete), ("t", Op::Truncate)];
                let skipped = value.split(',').map(|op| choice(name, op, &ops)).collect::<Result<_>>();
                self.skipped = skipped.map_err(|_| invalid(name, value, "none, or a list of c, u, d and t"))?;
            }
            "time.precision.mode" => {
                use TimeMode::*;
                let modes = [
                    ("adaptive_time_microseconds", Adaptive),
                    ("connect", Connect),
                    ("isostring", IsoString),
                    ("microseconds", Microseconds),
                    ("nanoseconds", Nanoseconds),
                ];
                self.time = choice(name, value, &modes)?;
            }
            "schemas.enable" => [self.key_schemas, self.value_schemas] = [flag(name, value)?; 2],
            "key.converter.schemas.enable" => self.key_schemas = flag(name, value)?,
            "value.converter.schemas.enable" => self.value_schemas = flag(name, value)?,
            "column.include.list" => self.columns.set_included(name, value)?,
            "column.exclude.list" => self.columns.set_excluded(name, value)?,
            "message.key.columns" => self.columns.set_key(name, value)?,
            "table.ignore.builtin" => self.ignores_built_in = flag(name, value)?,
            "include.schema.changes" => self.schema_changes = flag(name, value)?,
            "provide.transaction.metadata" => self.transactions = flag(name, value)?,
            "topic.transaction" => self.transaction_topic = value.to_owned(),
            _ => return Err(unknown_setting(name, &NAMES)),
        }
        Ok(())
    }

    pub(super) fn skips(&self, op: Op) -> bool {
        self.skipped.contains(&op)
    }

    /// Whether the database's rows and truncations have no messages.
    pub(super) fn ignores(&self, database: &str) -> bool {
        self.ignores_built_in && is_built_in(database)
    }

    pub(super) fn topic(&self, database: &str, table: &str) -> String {
        format!("{}.{database}.{table}", self.topic_prefix)
            .encode_utf16()
            .map(|unit| char::from_u32(unit.into()).filter(|&it| suits_topic(it)).unwrap_or('_'))
            .collect()
    }
}

pub(super) fn is_built_in(database: &str) -> bool {
    ["mysql", "performance_schema", "sys", "information_schema"].iter().any(|it| it.eq_ignore_ascii_case(database))
}

fn suits_topic(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '.' | '_' | '-')
}
