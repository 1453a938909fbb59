//! Maxwell's settings, under its own names.

use std::num::NonZeroU32;

use regex::Regex;

use super::routing::{Hash, PartitionBy};
use crate::error::Result;
use crate::format::encoder::unknown_setting;
use crate::format::kafka::settings::{choice, flag, invalid, number};
use crate::select::maxwell::OWN_DATABASE;

#[derive(Debug)]
pub(super) struct Settings {
    pub(super) binlog_position: bool,
    pub(super) commit_info: bool,
    pub(super) ddl: bool,
    pub(super) gtid_position: bool,
    pub(super) null_zerodates: bool,
    pub(super) nulls: bool,
    pub(super) primary_key_columns: bool,
    pub(super) primary_keys: bool,
    pub(super) push_timestamp: bool,
    pub(super) row_query: bool,
    pub(super) server_id: bool,
    pub(super) thread_id: bool,
    pub(super) xoffset: bool,
    pub(super) row_query_max_length: usize,
    pub(super) camel_case: bool,
    pub(super) exclude_columns: Vec<Regex>,
    pub(super) topic: String,
    pub(super) ddl_topic: Option<String>,
    pub(super) array_keys: bool,
    pub(super) hash: Hash,
    pub(super) partition_by: PartitionBy,
    pub(super) partition_columns: Vec<String>,
    pub(super) partition_fallback: PartitionBy,
    pub(super) partitions: NonZeroU32,
    pub(super) own_database: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            binlog_position: false,
            commit_info: true,
            ddl: false,
            gtid_position: false,
            null_zerodates: false,
            nulls: true,
            primary_key_columns: false,
            primary_keys: false,
            push_timestamp: false,
            row_query: false,
            server_id: false,
            thread_id: false,
            xoffset: true,
            row_query_max_length: 0,
            camel_case: false,
            exclude_columns: Vec::new(),
            topic: "maxwell".to_owned(),
            ddl_topic: None,
            array_keys: false,
            hash: Hash::Java,
            partition_by: PartitionBy::Database,
            partition_columns: Vec::new(),
            partition_fallback: PartitionBy::Database,
            partitions: NonZeroU32::MIN,
            own_database: OWN_DATABASE.to_owned(),
        }
    }
}

type Setter = fn(&mut Settings, &str, &str) -> Result<()>;

/// Each setting's name, its field, and how its value is read.
macro_rules! setters {
    ($($name:literal => $field:ident = $read:expr,)*) => {
        &[$(($name, |settings, name, value| $read(name, value).map(|read| settings.$field = read)),)*]
    };
}

const SETTERS: &[(&str, Setter)] = setters! {
    "output_binlog_position" => binlog_position = flag,
    "output_commit_info" => commit_info = flag,
    "output_ddl" => ddl = flag,
    "output_gtid_position" => gtid_position = flag,
    "output_naming_strategy" => camel_case = naming_strategy,
    "output_null_zerodates" => null_zerodates = flag,
    "output_nulls" => nulls = flag,
    "output_primary_key_columns" => primary_key_columns = flag,
    "output_primary_keys" => primary_keys = flag,
    "output_push_timestamp" => push_timestamp = flag,
    "output_row_query" => row_query = flag,
    "output_server_id" => server_id = flag,
    "output_thread_id" => thread_id = flag,
    "output_xoffset" => xoffset = flag,
    "row_query_max_length" => row_query_max_length = number,
    "exclude_columns" => exclude_columns = patterns,
    "kafka_topic" => topic = topic,
    "ddl_kafka_topic" => ddl_topic = |name, value| topic(name, value).map(Some),
    "kafka_key_format" => array_keys = |name, value| choice(name, value, &[("hash", false), ("array", true)]),
    "kafka_partition_hash" => hash = |name, value| choice(name, value, Hash::NAMES),
    "producer_partition_by" => partition_by = |name, value| choice(name, value, PartitionBy::NAMES),
    "producer_partition_columns" => partition_columns = |_, value| Ok(list(value).map(str::to_owned).collect()),
    "producer_partition_by_fallback" => partition_fallback = fallback,
    "partitions" => partitions = number,
    "schema_database" => own_database = |_, value: &str| Ok(value.trim().to_owned()),
};

impl Settings {
    pub(super) fn set(&mut self, name: &str, value: &str) -> Result<()> {
        match SETTERS.iter().find(|(known, _)| *known == name) {
            Some((_, set)) => set(self, name, value),
            None => Err(unknown_setting(name, &Vec::from_iter(SETTERS.iter().map(|(known, _)| *known)))),
        }
    }

    /// A column's key in `data` and `old`.
    pub(super) fn key_of(&self, column: &str) -> String {
        if !self.camel_case {
            return column.to_owned();
        }
        let (mut key, mut characters) = (String::new(), column.chars());
        while let Some(character) = characters.next() {
            if character != '_' {
                key.push(character);
            } else if !key.is_empty() {
                key.extend(characters.next().map(java_upper_case));
            }
        }
        if key.is_empty() { column.to_owned() } else { key }
    }

    /// Chooses how a key of the envelope is spelt.
    pub(super) fn spelt(&self, plain: &'static str, camel_case: &'static str) -> &'static [u8] {
        if self.camel_case { camel_case } else { plain }.as_bytes()
    }
}

/// Java leaves a character whose upper case is several, such as `ß`.
fn java_upper_case(character: char) -> char {
    let mut upper = character.to_uppercase();
    upper.next().filter(|_| upper.len() == 0).unwrap_or(character)
}

fn list(value: &str) -> impl Iterator<Item = &str> {
    value.split(',').map(str::trim).filter(|item| !item.is_empty())
}

fn naming_strategy(name: &str, value: &str) -> Result<bool> {
    choice(name, value, &[("none", false), ("underscore_to_camelcase", true)])
}

fn topic(name: &str, value: &str) -> Result<String> {
    if value.is_empty() { Err(invalid(name, value, "a topic")) } else { Ok(value.to_owned()) }
}

fn fallback(name: &str, value: &str) -> Result<PartitionBy> {
    choice(name, value, &Vec::from_iter(PartitionBy::NAMES.iter().copied().filter(|it| it.1 != PartitionBy::Column)))
}

fn patterns(name: &str, value: &str) -> Result<Vec<Regex>> {
    let pattern = |item: &str| {
        let regex = match item.strip_prefix('/') {
            Some(regex) => regex.strip_suffix('/')?.to_owned(),
            None => regex::escape(item),
        };
        Regex::new(&format!("^(?:{regex})$")).ok()
    };
    list(value).map(|item| pattern(item).ok_or_else(|| invalid(name, item, "names or /regular expressions/"))).collect()
}
