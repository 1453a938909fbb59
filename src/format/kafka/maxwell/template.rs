//! What the messages of one table share.

use super::routing::{PartitionBy, topic};
use super::settings::Settings;
use super::value::{is_json, put_strings};
use crate::digits::Sink;
use crate::error::{Error, ErrorKind, Result};
use crate::event::Operation;
use crate::format::json_text::Keys;
use crate::format::kafka::java_json::put_jackson_string;
use crate::format::kafka::table::{Fate, SYSTEM_DATABASE, definitions, lacks_names};
use crate::select::maxwell::{BOOTSTRAP, is_heartbeat};
use crate::server::Server;
use crate::table::Table;

#[derive(Debug)]
pub(super) struct Template {
    /// `{"database":"d","table":"t"`
    pub(super) names: Vec<u8>,
    /// `["d","t",`
    pub(super) array_names: Vec<u8>,
    /// For an insert, an update and a delete.
    pub(super) topics: [String; 3],
    pub(super) keys: Keys,
    pub(super) columns: Vec<Role>,
    /// The primary key's columns, as a record's key spells them, in key order.
    pub(super) primary_keys: Keys,
    /// `["id"]`
    pub(super) primary_key_columns: Vec<u8>,
    /// The columns whose values choose the partition.
    pub(super) partition_columns: Vec<usize>,
    only_inserts: bool,
}

/// What is needed of a column.
#[derive(Clone, Copy, Debug)]
pub(super) struct Role {
    /// It is in `data`.
    pub(super) shown: bool,
    /// It is in `data`, the key or the partition.
    pub(super) needed: bool,
    pub(super) hashed: bool,
    /// Its text is a document, as MariaDB logs JSON.
    pub(super) is_json: bool,
}

impl Template {
    pub(super) fn unless_left_out(table: &Table, server: Server, settings: &Settings) -> Result<Fate<Self>> {
        let (database, name) = (table.database(), table.name());
        if is_heartbeat(database, name) || database == settings.own_database && name != BOOTSTRAP {
            Ok(Fate::System)
        } else if lacks_names(table) && (database == SYSTEM_DATABASE || database == settings.own_database) {
            Ok(Fate::Unnamed)
        } else {
            Self::new(table, server, settings).map(Fate::Sent)
        }
    }

    pub(super) fn sends(&self, operation: Operation) -> bool {
        !self.only_inserts || operation == Operation::Insert
    }

    fn new(table: &Table, server: Server, settings: &Settings) -> Result<Self> {
        if settings.partition_by == PartitionBy::Column && settings.partition_columns.is_empty() {
            let message = "`producer_partition_by=column` needs `producer_partition_columns`";
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        let definitions = definitions(table, "maxwell")?;
        let name = |index: usize| definitions.get(index).and_then(Option::as_ref).map(|it| it.name.as_str());
        let indexes = 0..definitions.len();
        let key_names = || table.primary_key().iter().map(|&index| name(index).unwrap_or_default());
        let by_name = |wanted: &String| indexes.clone().find(|&index| name(index) == Some(wanted));
        let partition_columns = Vec::from_iter(settings.partition_columns.iter().filter_map(by_name));
        let role = |index: usize| {
            let shown = name(index).is_some_and(|name| !settings.exclude_columns.iter().any(|it| it.is_match(name)));
            let (in_key, listed) = (table.primary_key().contains(&index), partition_columns.contains(&index));
            let hashed = (in_key && settings.partitions_by(PartitionBy::PrimaryKey))
                || (listed && settings.partitions_by(PartitionBy::Column));
            let is_json = matches!(definitions.get(index), Some(Some(it)) if is_json(it, server));
            Role { shown, needed: shown || in_key || hashed, hashed, is_json }
        };
        let key_prefix = if settings.array_keys { "" } else { "pk." };
        let mut prepared = Self {
            names: b"{\"database\":".to_vec(),
            array_names: Vec::new(),
            topics: ["insert", "update", "delete"].map(|it| topic(&settings.topic, table.database(), table.name(), it)),
            keys: Keys::new(indexes.clone().map(|index| settings.key_of(name(index).unwrap_or_default()))),
            columns: indexes.clone().map(role).collect(),
            primary_keys: Keys::new(key_names().map(|name| format!("{key_prefix}{}", name.to_lowercase()))),
            primary_key_columns: Vec::new(),
            partition_columns,
            only_inserts: table.database() == settings.own_database,
        };
        put_jackson_string(table.database(), &mut prepared.names);
        prepared.names.put(*b",\"table\":");
        put_jackson_string(table.name(), &mut prepared.names);
        put_strings([table.database(), table.name()], &mut prepared.array_names);
        prepared.array_names.pop();
        prepared.array_names.push(b',');
        put_strings(key_names(), &mut prepared.primary_key_columns);
        Ok(prepared)
    }
}
