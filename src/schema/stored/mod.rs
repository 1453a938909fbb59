//! The form in which a schema is saved. It has structs of its own, so that it changes only with its version.
//!
//! Every field of a version is always written, in this order, since some formats have no field names. Version 2 adds
//! `later`. A schema that has none is written as version 1, which older releases read.

mod later;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error as _, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::later::StoredLater;
use super::catalog::Database;
use super::definition::Period;
use super::{ColumnDefinition, DataType, Generated, KeyDefinition, Schema, TableDefinition};
use crate::value::Charset;

const VERSION: u32 = 2;
/// Stands for `is_checked_json` as the label of a column of text, where older releases take no notice of it.
const CHECKED_JSON: &str = "json_valid";

#[derive(Serialize, Deserialize)]
#[serde(rename = "Schema")]
struct StoredSchema {
    // First, so that a newer form is refused before anything in it is misread.
    #[serde(deserialize_with = "known_version")]
    version: u32,
    lower_case_names: Option<bool>,
    databases: BTreeMap<String, StoredDatabase>,
    #[serde(default)]
    temporary_tables: Vec<StoredTemporaryTable>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    later: Option<StoredLater>,
}

/// Where fields have no names, only the version says how many there are.
struct ByVersion;

impl<'de> Visitor<'de> for ByVersion {
    type Value = StoredSchema;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a saved schema")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<StoredSchema, A::Error> {
        StoredSchema::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<StoredSchema, A::Error> {
        let missing = A::Error::missing_field;
        let version = check_version(fields.next_element()?.ok_or_else(|| missing("version"))?)?;
        Ok(StoredSchema {
            version,
            lower_case_names: fields.next_element()?.ok_or_else(|| missing("lower_case_names"))?,
            databases: fields.next_element()?.ok_or_else(|| missing("databases"))?,
            temporary_tables: fields.next_element()?.unwrap_or_default(),
            later: if version >= 2 { fields.next_element()?.flatten() } else { None },
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Database")]
struct StoredDatabase {
    charset: Option<ByName<Charset>>,
    tables: BTreeMap<String, StoredTable>,
    #[serde(default)]
    unknown_tables: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "TemporaryTable")]
struct StoredTemporaryTable {
    server_id: u32,
    thread_id: u32,
    database: String,
    name: String,
    definition: Option<StoredTable>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Table")]
struct StoredTable {
    charset: Option<ByName<Charset>>,
    system_versioned: bool,
    columns: Vec<StoredColumn>,
    keys: Vec<StoredKey>,
    engine: Option<String>,
    period: Option<StoredPeriod>,
    sequence: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Period")]
struct StoredPeriod {
    name: String,
    columns: [String; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Column")]
struct StoredColumn {
    name: String,
    data_type: ByName<DataType>,
    declared_type: String,
    length: Option<u32>,
    scale: Option<u8>,
    unsigned: bool,
    charset: Option<ByName<Charset>>,
    labels: Vec<String>,
    nullable: bool,
    invisible: bool,
    generated: Option<ByName<Generated>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Key")]
struct StoredKey {
    name: String,
    columns: Vec<String>,
    unique: bool,
    hashed: bool,
    #[serde(default)]
    prefixes: Vec<u32>,
    #[serde(default)]
    implicit: bool,
    functional: bool,
}

/// The stored form has a `version`: 1, or 2 if it holds what version 1 cannot, such as a position. Later releases read it too.
impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { databases, lower_case_names, temporary, position: _, ahead: _ } = self;
        let databases =
            databases.iter().map(|(name, Database { charset, tables, unknown, sketches: _, dropped: _ })| {
                let tables = tables.iter().map(|(name, table)| (name.clone(), table.as_ref().into())).collect();
                let unknown_tables = unknown.keys().cloned().collect();
                (name.clone(), StoredDatabase { charset: charset.map(ByName), tables, unknown_tables })
            });
        let temporary = temporary.iter().map(|(key, definition)| {
            let ((server_id, thread_id), database, name) = key.clone();
            let definition = definition.as_deref().map(Into::into);
            StoredTemporaryTable { server_id, thread_id, database, name, definition }
        });
        let later = StoredLater::of(self);
        let stored = StoredSchema {
            version: if later.is_some() { VERSION } else { 1 },
            lower_case_names: *lower_case_names,
            databases: databases.collect(),
            temporary_tables: temporary.collect(),
            later,
        };
        stored.serialize(serializer)
    }
}

/// Refuses a schema that was saved in a newer form.
impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const FIELDS: &[&str] = &["version", "lower_case_names", "databases", "temporary_tables", "later"];
        let stored = deserializer.deserialize_struct("Schema", FIELDS, ByVersion)?;
        let shared = |table: StoredTable| Arc::new(TableDefinition::from(table));
        let databases = stored.databases.into_iter().map(|(name, database)| {
            let tables = database.tables.into_iter().map(|(name, table)| (name, shared(table))).collect();
            let unknown = database.unknown_tables.into_iter().map(|name| (name, ())).collect();
            (name, Database { charset: database.charset.map(ByName::get), tables, unknown, ..Database::default() })
        });
        let temporary = stored.temporary_tables.into_iter().map(|table| {
            (((table.server_id, table.thread_id), table.database, table.name), table.definition.map(shared))
        });
        let mut schema = Self { databases: databases.collect(), temporary: temporary.collect(), ..Self::default() };
        stored.later.into_iter().for_each(|later| later.restore(&mut schema));
        if let Some(lower_case) = stored.lower_case_names {
            schema.set_lower_case_names(lower_case);
        }
        Ok(schema)
    }
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    check_version(u32::deserialize(deserializer)?)
}

fn check_version<E: serde::de::Error>(version: u32) -> Result<u32, E> {
    match version {
        1..=VERSION => Ok(version),
        other => Err(E::custom(format_args!(
            "the schema was saved in format version {other}, and this release of binlogue reads up to version {VERSION}"
        ))),
    }
}

impl From<&TableDefinition> for StoredTable {
    fn from(table: &TableDefinition) -> Self {
        // With no `..`, a new field does not compile until it has a stored form.
        let TableDefinition { columns, keys, charset, system_versioned, engine, period, sequence } = table.clone();
        let key = |KeyDefinition { name, columns, unique, hashed, prefixes, implicit, functional }| StoredKey {
            name,
            columns,
            unique,
            hashed,
            prefixes,
            implicit,
            functional,
        };
        Self {
            charset: charset.map(ByName),
            system_versioned,
            columns: columns.into_iter().map(Into::into).collect(),
            keys: keys.into_iter().map(key).collect(),
            engine,
            sequence,
            period: period.map(|Period { name, columns }| StoredPeriod { name, columns }),
        }
    }
}

impl From<StoredTable> for TableDefinition {
    fn from(table: StoredTable) -> Self {
        let key = |StoredKey { name, columns, unique, hashed, prefixes, implicit, functional }| KeyDefinition {
            name,
            columns,
            unique,
            hashed,
            prefixes,
            implicit,
            functional,
        };
        Self {
            columns: table.columns.into_iter().map(Into::into).collect(),
            keys: table.keys.into_iter().map(key).collect(),
            charset: table.charset.map(ByName::get),
            system_versioned: table.system_versioned,
            engine: table.engine,
            sequence: table.sequence,
            period: table.period.map(|StoredPeriod { name, columns }| Period { name, columns }),
        }
    }
}

impl From<ColumnDefinition> for StoredColumn {
    fn from(column: ColumnDefinition) -> Self {
        Self {
            name: column.name,
            data_type: ByName(column.data_type),
            declared_type: column.declared_type,
            length: column.length,
            scale: column.scale,
            unsigned: column.unsigned,
            charset: column.charset.map(ByName),
            labels: if column.is_checked_json { vec![CHECKED_JSON.to_owned()] } else { column.labels },
            nullable: column.nullable,
            invisible: column.invisible,
            generated: column.generated.map(ByName),
        }
    }
}

impl From<StoredColumn> for ColumnDefinition {
    fn from(column: StoredColumn) -> Self {
        let is_checked_json =
            column.labels == [CHECKED_JSON] && !matches!(column.data_type.0, DataType::Enum | DataType::Set);
        Self {
            name: column.name,
            data_type: column.data_type.get(),
            declared_type: column.declared_type,
            length: column.length,
            scale: column.scale,
            unsigned: column.unsigned,
            charset: column.charset.map(ByName::get),
            labels: if is_checked_json { Vec::new() } else { column.labels },
            nullable: column.nullable,
            invisible: column.invisible,
            generated: column.generated.map(ByName::get),
            is_checked_json,
        }
    }
}

/// Stored as a string, since the order of an enum's variants is not permanent.
struct ByName<T>(T);

impl<T> ByName<T> {
    fn get(self) -> T {
        self.0
    }
}

trait Named: Copy {
    const WHAT: &str;
    fn stored_name(self) -> &'static str;
    fn from_stored_name(name: &str) -> Option<Self>;
}

impl Named for Charset {
    const WHAT: &str = "character set";

    fn stored_name(self) -> &'static str {
        self.name()
    }

    fn from_stored_name(name: &str) -> Option<Self> {
        Self::from_name(name)
    }
}

impl Named for DataType {
    const WHAT: &str = "data type";

    fn stored_name(self) -> &'static str {
        self.name()
    }

    fn from_stored_name(name: &str) -> Option<Self> {
        Self::from_name(name)
    }
}

impl Named for Generated {
    const WHAT: &str = "kind of generated column";

    fn stored_name(self) -> &'static str {
        match self {
            Self::Virtual => "virtual",
            Self::Stored => "stored",
            Self::RowStart => "row_start",
            Self::RowEnd => "row_end",
        }
    }

    fn from_stored_name(name: &str) -> Option<Self> {
        [Self::Virtual, Self::Stored, Self::RowStart, Self::RowEnd].into_iter().find(|kind| kind.stored_name() == name)
    }
}

impl<T: Named> Serialize for ByName<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.stored_name())
    }
}

impl<'de, T: Named> Deserialize<'de> for ByName<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let unknown = || D::Error::custom(format_args!("unknown {} `{name}`", T::WHAT));
        T::from_stored_name(&name).map(Self).ok_or_else(unknown)
    }
}
