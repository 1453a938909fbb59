//! Which columns a table's files have, and their types.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use crate::table::{Codec, Column, Table};
use crate::value::{Label, Str};

/// The columns before the table's own.
pub(super) const CHANGE_COLUMNS: [&str; 8] =
    ["_seq", "_op", "_file", "_pos", "_gtid", "_commit_time", "_server_id", "_absent"];
/// Readers turn a longer DECIMAL into a float, or refuse the file.
const MAX_DECIMAL_DIGITS: u32 = 38;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    #[cfg(feature = "parquet")]
    Parquet,
    #[cfg(feature = "csv")]
    Csv,
}

impl Format {
    pub(super) fn extension(self) -> &'static str {
        match self {
            #[cfg(feature = "parquet")]
            Self::Parquet => "parquet",
            #[cfg(feature = "csv")]
            Self::Csv => "csv",
        }
    }

    /// Whether every value is text.
    #[inline]
    pub(super) fn is_text(self) -> bool {
        match self {
            #[cfg(feature = "parquet")]
            Self::Parquet => false,
            #[cfg(feature = "csv")]
            Self::Csv => true,
        }
    }
}

pub(super) struct Settings {
    pub(super) root: Arc<Path>,
    pub(super) format: Format,
    pub(super) columns: Option<Vec<String>>,
    pub(super) dates_as_text: bool,
    pub(super) verbatim: bool,
}

/// A type that DuckDB, Polars and Spark all read exactly.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Int {
        bits: u8,
        signed: bool,
    },
    Float,
    Double,
    Decimal {
        precision: u8,
        scale: u8,
    },
    Date,
    /// In microseconds. Parquet's TIME holds only a time of day.
    Duration,
    Timestamp {
        utc: bool,
    },
    Text,
    /// Text with few distinct values.
    Label,
    /// What `SELECT` prints for a value that is not a string.
    Printed,
    Binary,
    Vector,
}

impl Kind {
    /// The most digits of a DECIMAL that is stored as an `i64`.
    pub(super) const WORD_DIGITS: u8 = 18;

    fn of(column: &Column, dates_as_text: bool) -> Self {
        let int = |bits| Self::Int { bits, signed: column.is_unsigned() != Some(true) };
        let unsigned = |bits: u8| Self::Int { bits: bits.next_power_of_two().max(8), signed: false };
        let date = |kind| if dates_as_text { Self::Printed } else { kind };
        let is_binary = |label: &Label| label.is_known() && label.as_str().is_none();
        match column.metadata.codec {
            Codec::Int8 => int(8),
            Codec::Int16 => int(16),
            Codec::Int24 | Codec::Int32 => int(32),
            Codec::Int64 => int(64),
            Codec::Bit { bits } => unsigned(bits),
            Codec::Year => unsigned(16),
            Codec::Float => Self::Float,
            Codec::Double => Self::Double,
            Codec::Decimal(_) => match (column.length(), column.scale()) {
                (Some(digits @ ..=MAX_DECIMAL_DIGITS), Some(scale)) => Self::Decimal { precision: digits as u8, scale },
                _ => Self::Printed,
            },
            Codec::Date => date(Self::Date),
            Codec::DateTime { .. } | Codec::OldDateTime { .. } => date(Self::Timestamp { utc: false }),
            Codec::Timestamp { .. } | Codec::OldTimestamp { .. } => date(Self::Timestamp { utc: true }),
            Codec::Time { .. } | Codec::OldTime { .. } => Self::Duration,
            Codec::Str { .. } if Str::new(&[], &column.style).is_binary() => Self::Binary,
            Codec::Str { .. } => Self::Text,
            Codec::Enum(width) | Codec::Set(width) => match column.labels() {
                None => unsigned(width * 8),
                Some(labels) if labels.iter().any(is_binary) => Self::Binary,
                Some(_) => Self::Label,
            },
            Codec::Json { .. } => Self::Printed,
            Codec::Geometry { .. } | Codec::Unknown => Self::Binary,
            Codec::Vector { .. } => Self::Vector,
        }
    }
}

/// One of a table's own columns, as it is exported.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Field {
    pub(super) name: Box<str>,
    pub(super) kind: Kind,
    /// Whether a column of [`Kind::Text`] has turned out to hold other bytes too.
    pub(super) is_made_binary: bool,
}

impl Field {
    pub(super) fn written_kind(&self) -> Kind {
        if self.is_made_binary { Kind::Binary } else { self.kind }
    }

    pub(super) fn is_declared_as(&self, other: &Self) -> bool {
        (&self.name, self.kind) == (&other.name, other.kind)
    }
}

/// The table's fields, each with the column that it comes from.
///
/// Readers ignore case in names, and refuse a file that has one twice, so a name that is taken gets a `_` after it.
pub(super) fn fields<'t>(table: &'t Table, settings: &Settings) -> Vec<(&'t Column, Field)> {
    let mut names = Vec::from_iter(table.columns().iter().map(|column| (column, column.to_string())));
    if let Some(wanted) = &settings.columns {
        let wanted = wanted.iter().filter_map(|name| table.column_or_position(name));
        let wanted = BTreeSet::from_iter(wanted.map(Column::index));
        names.retain(|(column, _)| wanted.contains(&column.index()));
    }
    let mut taken = BTreeSet::from(CHANGE_COLUMNS.map(str::to_owned));
    let clashes = Vec::from_iter(names.iter_mut().filter(|(_, name)| !taken.insert(name.to_lowercase())));
    for (column, name) in clashes {
        name.push('_');
        while !taken.insert(name.to_lowercase()) {
            *name += &(column.index() + 1).to_string();
        }
    }
    let field = |column, name: String| Field {
        name: name.into(),
        kind: Kind::of(column, settings.dates_as_text),
        is_made_binary: false,
    };
    names.into_iter().map(|(column, name)| (column, field(column, name))).collect()
}

/// Whether a spreadsheet would evaluate the text. Some trim it first, and some accept the full-width signs.
pub(super) fn is_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}
