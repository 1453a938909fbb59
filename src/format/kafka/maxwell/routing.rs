//! A record's topic, key and partition.

use super::image::RowText;
use super::settings::Settings;
use super::template::Template;
use crate::change::Transaction;
use crate::digits::Sink;
use crate::format::json_text::{close, put_quoted};
use crate::format::kafka::java::{bucket, java_hash};
use crate::position::put_uuid;
use crate::table::Table;

const MURMUR3_SEED: u32 = 25_342;

#[derive(Clone, Copy, Debug)]
pub(super) enum Hash {
    Java,
    Murmur3,
}

impl Hash {
    pub(super) const NAMES: &[(&str, Self)] = &[("default", Self::Java), ("murmur3", Self::Murmur3)];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PartitionBy {
    Database,
    Table,
    PrimaryKey,
    TransactionId,
    ThreadId,
    Column,
    Random,
}

impl PartitionBy {
    pub(super) const NAMES: &[(&str, Self)] = &[
        ("database", Self::Database),
        ("table", Self::Table),
        ("primary_key", Self::PrimaryKey),
        ("transaction_id", Self::TransactionId),
        ("thread_id", Self::ThreadId),
        ("column", Self::Column),
        ("random", Self::Random),
    ];
}

impl Settings {
    /// Whether a row's partition can depend on this.
    pub(super) fn partitions_by(&self, by: PartitionBy) -> bool {
        self.partitions.get() > 1
            && (self.partition_by == by || (self.partition_by, self.partition_fallback) == (PartitionBy::Column, by))
    }

    pub(super) fn partition_of(&self, text: &str) -> u32 {
        let hash = match self.hash {
            Hash::Java => java_hash(text),
            // Reading from a slice cannot fail.
            Hash::Murmur3 => murmur3::murmur3_32(&mut text.as_bytes(), MURMUR3_SEED).unwrap_or(0).cast_signed(),
        };
        bucket(hash, self.partitions.get())
    }
}

pub(super) fn topic(template: &str, database: &str, table: &str, kind: &str) -> String {
    template.replace("%{database}", database).replace("%{table}", table).replace("%{type}", kind)
}

pub(super) fn partition_of_row(
    row: &RowText,
    table: &Table,
    transaction: &Transaction,
    prepared: &Template,
    settings: &Settings,
) -> u32 {
    if settings.partitions.get() == 1 {
        return 0;
    }
    let number = |number: Option<u64>| number.map_or("null".to_owned(), |number| number.to_string());
    let unless_empty = |text: String| Some(text).filter(|text| !text.is_empty());
    let partition = |by| {
        Some(settings.partition_of(&match by {
            PartitionBy::Database => return Some(settings.partition_of(table.database())),
            PartitionBy::Table => return Some(settings.partition_of(table.name())),
            PartitionBy::Random => return Some(fastrand::u32(..settings.partitions.get())),
            PartitionBy::PrimaryKey if table.primary_key().is_empty() => [table.database(), table.name()].concat(),
            PartitionBy::PrimaryKey => {
                unless_empty(row.hashed(table.primary_key())).unwrap_or_else(|| "None".to_owned())
            }
            PartitionBy::TransactionId => number(transaction.xid()),
            PartitionBy::ThreadId => number(transaction.thread_id().map(u64::from)),
            PartitionBy::Column => unless_empty(row.hashed(&prepared.partition_columns))?,
        }))
    };
    partition(settings.partition_by).or_else(|| partition(settings.partition_fallback)).unwrap_or(0)
}

pub(super) fn put_key(row: &RowText, table: &Table, prepared: &Template, settings: &Settings, out: &mut Vec<u8>) {
    out.extend_from_slice(if settings.array_keys { &prepared.array_names } else { &prepared.names });
    let start = out.len();
    for (place, &index) in table.primary_key().iter().enumerate() {
        out.put_first(*b",", settings.array_keys.into());
        let member = out.len();
        prepared.primary_keys.put(place, out);
        out.extend_from_slice(row.value(index));
        if settings.array_keys {
            close(member, *b"{}", out);
        }
    }
    if settings.array_keys {
        close(start, *b"[]", out);
    } else if table.primary_key().is_empty() {
        out.put(*b",\"_uuid\":");
        put_quoted(out, put_random_uuid);
    }
    out.push(if settings.array_keys { b']' } else { b'}' });
}

/// Appends a UUID of version 4, which only has to keep log compaction from merging records.
pub(super) fn put_random_uuid(out: &mut Vec<u8>) {
    const VERSION_AND_VARIANT: u128 = 0xF << 76 | 0b11 << 62;
    put_uuid((fastrand::u128(..) & !VERSION_AND_VARIANT | 4 << 76 | 0b10 << 62).to_be_bytes(), out);
}
