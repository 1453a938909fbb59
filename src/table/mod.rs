//! A `Table_map`, compiled once into a plan for decoding rows.

mod align;
mod codec;
mod column;
mod decode;
mod definition;
#[cfg(feature = "serde")]
mod fields;
mod fit;
mod key;
mod metadata;
mod span;

use std::fmt;
use std::sync::Arc;

use nom::Parser;

#[cfg(feature = "builder")]
pub(crate) use self::codec::Extent;
pub(crate) use self::codec::{Codec, ColumnMetadata};
pub use self::column::Column;
pub(crate) use self::decode::Emit;
pub(crate) use self::span::Span;
use crate::codes::ColumnType;
use crate::error::{Error, ErrorKind, Result};
use crate::options::Options;
use crate::schema::TableDefinition;
use crate::server::Server;
use crate::wire::{Parsed, bit, byte, le_u16, le_u32, le_u64, packed_bytes, take};

/// A table as it was when a rows event was written. It displays as `database.table`.
#[derive(Clone, Debug)]
pub struct Table {
    id: u64,
    flags: u16,
    database: Box<str>,
    name: Box<str>,
    columns: Vec<Column>,
    primary_key: Vec<usize>,
    /// What stands in for a primary key where there is none.
    unique_key: Box<[usize]>,
    spans: Box<[Span]>,
    #[cfg(feature = "serde")]
    field_maps: fields::FieldMaps,
    pub(crate) server: Server,
    /// About how many bytes it takes, which can be a hundred times the size of its `Table_map`.
    pub(crate) memory: usize,
    definition: Option<Arc<TableDefinition>>,
    /// The data that it was compiled from.
    pub(crate) table_map: Box<[u8]>,
}

/// The id and flags that start a `Table_map` and a rows event. Early 5.1 had a 4-byte id.
#[inline(always)]
pub(crate) fn id_and_flags(input: &[u8], post_header_len: u8) -> Parsed<'_, (u64, u16)> {
    if post_header_len == 6 {
        return (le_u32.map(u64::from), le_u16).parse(input);
    }
    le_u64(input).map(|(rest, word)| (rest, (word & 0xffff_ffff_ffff, (word >> 48) as u16)))
}

impl Table {
    /// Whether the two were compiled from the same bytes and the same definition.
    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        self.table_map == other.table_map && self.definition == other.definition
    }

    /// | Bytes        | Field                                    |
    /// |--------------|------------------------------------------|
    /// | 6, 2         | table id, flags                          |
    /// | 1 + n + 1    | database name, with its length and a NUL |
    /// | 1 + n + 1    | table name, likewise                     |
    /// | packed + n   | a type for each column                   |
    /// | packed + m   | 0 to 2 bytes of metadata for each        |
    /// | (n + 7) / 8  | which columns can be NULL                |
    /// | rest         | optional metadata                        |
    pub(crate) fn parse(table_map: &[u8], post_header_len: u8, server: Server, options: &Options) -> Result<Self> {
        if let [5, 1, patch @ ..18] = server.version {
            let message = format!("MySQL 5.1.{patch} logs rows in a form from before 5.1.18, which is not supported");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let (input, (id, flags)) = id_and_flags(table_map, post_header_len)?;
        let (input, (database, _, name, _)) = (metadata::name, byte, metadata::name, byte).parse(input)?;
        let mut table = Self {
            id,
            flags,
            database: database.into(),
            name: name.into(),
            columns: Vec::new(),
            primary_key: Vec::new(),
            unique_key: Box::default(),
            spans: Box::default(),
            #[cfg(feature = "serde")]
            field_maps: fields::FieldMaps::default(),
            server,
            memory: 0,
            definition: None,
            table_map: table_map.into(),
        };
        table.parse_columns(input, options).map_err(|error| error.in_table(&table))?;
        Ok(table)
    }

    /// Adds what the schema and the assumptions say. A definition that does not fit is dropped, with a warning.
    ///
    /// If undoing DDL has left something open that matters here, `explain` is given each cause.
    pub(crate) fn complete(&mut self, options: &mut Options, explain: impl FnMut(&Arc<str>)) -> Option<Error> {
        let definition = options.schema.mapped_table(&self.database, &self.name);
        let sketch = definition.is_none().then(|| options.schema.sketch(&self.database, &self.name)).flatten();
        let mut misfit = definition.and_then(|definition| self.define(definition).err());
        if let Some(sketch) = sketch {
            if !sketch.is_blank() && !self.align(&sketch) {
                misfit = Some("no order of the columns that the dump leaves possible has these types".into());
            }
            if !self.assumptions().is_empty() {
                sketch.causes.iter().for_each(explain);
            }
        }
        self.columns.iter_mut().for_each(|column| column.complete(options));
        self.unique_key = self.find_unique_key().unwrap_or_default();
        self.spans = self.columns.chunks_mut(Span::COLUMNS).map(Span::new).collect();
        let columns = self.columns.iter().map(|column| size_of::<Column>() + column.labels().map_or(0, size_of_val));
        self.memory = size_of::<Self>() + 2 * self.table_map.len() + columns.sum::<usize>();
        misfit.map(|cause| {
            options.schema.remove_table(&self.database, &self.name);
            let message = format!("the definition does not fit the log, and is now unknown: {cause}");
            Error::new(ErrorKind::UnknownDefinition, message).in_table(self)
        })
    }

    fn parse_columns(&mut self, input: &[u8], options: &Options) -> Result<()> {
        let (input, (types, mut metadata)) = (packed_bytes, packed_bytes).parse(input)?;
        if types.len() > options.limits.columns {
            return Err(Error::limit(
                format_args!("a table of {} columns", types.len()),
                "columns",
                options.limits.columns,
            ));
        }
        let (optional, nullable) = take(types.len().div_ceil(8))(input)?;
        for (index, &code) in types.iter().enumerate() {
            let (rest, own) = ColumnMetadata::parse(ColumnType(code), metadata)?;
            self.columns.push(Column::new(index, own, bit(nullable, index), options));
            metadata = rest;
        }
        let unknown = self.columns.iter().find(|column| column.metadata.codec == Codec::Unknown);
        match unknown {
            // Its metadata, of unknown size, may have been taken for that of the columns after it.
            Some(column) if !metadata.is_empty() => {
                let message = format!("column type {} is not supported", column.column_type().0);
                Err(Error::new(ErrorKind::Unsupported, message).in_column(column))
            }
            _ => Ok(metadata::apply(optional, self, self.server)?),
        }
    }

    /// The number that rows events use for the table. It changes when the server reopens the table.
    #[inline]
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The flags of the `Table_map`.
    #[inline]
    pub fn flags(&self) -> u16 {
        self.flags
    }

    /// The database's name.
    #[inline]
    pub fn database(&self) -> &str {
        &self.database
    }

    /// The table's name.
    #[inline]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The columns, in table order.
    #[inline]
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column of this name, which as in SQL may be in any case.
    pub fn column(&self, name: &str) -> Option<&Column> {
        let exact = self.columns.iter().find(|column| column.name() == Some(name));
        exact.or_else(|| self.columns.iter().find(|column| column.name().is_some_and(|own| same_name(own, name))))
    }

    /// As [`column`](Self::column), but also takes `@1`, `@2`, ..., as a column with no name displays.
    pub fn column_or_position(&self, name: &str) -> Option<&Column> {
        self.column(name).or_else(|| self.columns.get(name.strip_prefix('@')?.parse::<usize>().ok()?.checked_sub(1)?))
    }

    /// The table's definition, if the schema has one and it fits the log.
    #[inline]
    pub fn definition(&self) -> Option<&TableDefinition> {
        self.definition.as_deref()
    }

    /// The indexes of the primary key's columns, in key order. Empty if there is no key, or it is not known.
    #[inline]
    pub fn primary_key(&self) -> &[usize] {
        &self.primary_key
    }

    /// What the output formats have to assume, because neither the log nor a definition says it. Each entry is a
    /// phrase for a message.
    pub fn assumptions(&self) -> Vec<&'static str> {
        let any = |lacks: &dyn Fn(&Column, Codec) -> bool| {
            self.columns.iter().any(|column| lacks(column, column.metadata.codec))
        };
        let old_temporal =
            |codec| matches!(codec, Codec::OldTime { .. } | Codec::OldDateTime { .. } | Codec::OldTimestamp { .. });
        [
            ("columns are named by position", any(&|column, _| column.name.is_none())),
            ("integers are read as signed", any(&|column, codec| codec.is_int() && column.unsigned.is_none())),
            (
                "strings are read as UTF-8 if they are valid",
                any(&|column, codec| matches!(codec, Codec::Str { .. }) && column.charset().is_none()),
            ),
            (
                "ENUM and SET are numbers",
                any(&|column, codec| matches!(codec, Codec::Enum(_) | Codec::Set(_)) && column.labels.is_none()),
            ),
            (
                "an ENUM or SET is a number where the definition has `?` or no text for its label",
                any(&|column, _| column.labels().is_some_and(|labels| !labels.iter().all(|label| label.is_known()))),
            ),
            ("an extra last column is taken for Alibaba RDS's hidden row id", self.assumed_row_id().is_some()),
            (
                "old-format times are read as having no fraction",
                self.server.is_mariadb() && self.definition.is_none() && any(&|_, codec| old_temporal(codec)),
            ),
        ]
        .into_iter()
        .filter_map(|(what, unknown)| unknown.then_some(what))
        .collect()
    }

    #[inline(always)]
    pub(crate) fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The span at `index`, and its columns.
    #[inline(always)]
    pub(crate) fn span(&self, index: usize) -> Option<(&Span, &[Column])> {
        let span = self.spans.get(index)?;
        let columns = self.columns.get(index * Span::COLUMNS..)?;
        Some((span, columns.get(..Span::COLUMNS).unwrap_or(columns)))
    }
}

fn same_name(one: &str, other: &str) -> bool {
    one.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.database, self.name)
    }
}
