//! Tables, columns and keys as plain data.

use super::DataType;
use crate::value::Charset;

/// A table, as its DDL declares it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableDefinition {
    /// The declared columns in table order, generated and invisible ones too, but none that the server adds unasked.
    pub columns: Vec<ColumnDefinition>,
    /// The indexes. The primary key is the one named `PRIMARY`.
    pub keys: Vec<KeyDefinition>,
    /// The character set that a new column gets, if it is known.
    pub charset: Option<Charset>,
    /// MariaDB's `WITH SYSTEM VERSIONING`. Unless the table declares the two columns, its rows end in `row_start`
    /// and `row_end`.
    pub system_versioned: bool,
    /// In lower case; `None` for InnoDB. It decides which keys MariaDB hashes.
    pub(crate) engine: Option<String>,
    pub(crate) period: Option<Period>,
    /// Whether it holds a MariaDB sequence.
    pub(crate) sequence: bool,
}

/// MariaDB's application-time period.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Period {
    pub(crate) name: String,
    /// The start and the end.
    pub(crate) columns: [String; 2],
}

impl TableDefinition {
    /// A table of these columns, with no keys.
    pub fn new(columns: impl IntoIterator<Item = ColumnDefinition>) -> Self {
        Self { columns: columns.into_iter().collect(), ..Self::default() }
    }

    /// The primary key, if there is one.
    pub fn primary_key(&self) -> Option<&KeyDefinition> {
        self.keys.iter().find(|key| key.name == KeyDefinition::PRIMARY)
    }
}

/// A column, as its DDL declares it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColumnDefinition {
    /// The name.
    pub name: String,
    /// The type that the server gave the column, with aliases resolved.
    pub data_type: DataType,
    /// The type as it was written: its name, its arguments joined by commas, then ` unsigned` and ` zerofill`.
    pub declared_type: String,
    /// The characters of a CHAR or VARCHAR, the bytes of their binary twins, the digits of a number, the bits of
    /// a BIT, or the elements of a VECTOR. `None` if it is not known.
    pub length: Option<u32>,
    /// The digits after the point in a number, a TIME, a DATETIME or a TIMESTAMP. `None` if it is not known.
    pub scale: Option<u8>,
    /// Whether a number is unsigned.
    pub unsigned: bool,
    /// The character set of text, an ENUM or a SET, if it is known.
    pub charset: Option<Charset>,
    /// The labels of an ENUM or SET. Empty if none is known, and [`UNKNOWN_LABEL`](Self::UNKNOWN_LABEL) for one that is not.
    pub labels: Vec<String>,
    /// Whether the column can be NULL.
    pub nullable: bool,
    /// Whether `SELECT *` leaves the column out.
    pub invisible: bool,
    /// How the server computes the column, if it does.
    pub generated: Option<Generated>,
    /// Whether a dump shows it with `CHECK (json_valid(name))`, which is all that MariaDB keeps of the type JSON.
    pub(crate) is_checked_json: bool,
}

impl ColumnDefinition {
    /// Holds the place of a label whose text is not known.
    pub const UNKNOWN_LABEL: &str = "\u{fffd}";

    /// A signed, nullable, visible column, of which nothing else is known.
    pub fn new(name: impl Into<String>, data_type: DataType) -> Self {
        Self {
            name: name.into(),
            data_type,
            declared_type: data_type.name().to_owned(),
            length: None,
            scale: None,
            unsigned: false,
            charset: None,
            labels: Vec::new(),
            nullable: true,
            invisible: false,
            generated: None,
            is_checked_json: false,
        }
    }

    /// Whether it is JSON, though MariaDB makes that a LONGTEXT.
    #[cfg(feature = "maxwell")]
    pub(crate) fn is_json(&self) -> bool {
        self.data_type == DataType::Json || self.is_checked_json || self.declared_type.eq_ignore_ascii_case("json")
    }
}

/// How a generated column is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Generated {
    /// From an expression, when it is read.
    Virtual,
    /// From an expression, when the row is written.
    Stored,
    /// MariaDB's `AS ROW START`.
    RowStart,
    /// MariaDB's `AS ROW END`.
    RowEnd,
}

/// An index.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyDefinition {
    /// The name, which the server makes up if the DDL gives none.
    pub name: String,
    /// The names of its columns, in key order. A part that is an expression is left out.
    pub columns: Vec<String>,
    /// Whether it is the primary key or a unique one.
    pub unique: bool,
    /// Whether MariaDB enforces it through a hidden `DB_ROW_HASH_n` column.
    pub hashed: bool,
    /// How many characters of each column are indexed; 0, or no entry, for all.
    pub(crate) prefixes: Vec<u32>,
    /// Whether the server added it for a foreign key, and so drops it once another key can serve.
    pub(crate) implicit: bool,
    /// Whether a part is an expression.
    pub(crate) functional: bool,
}

impl KeyDefinition {
    /// The name of every primary key.
    pub const PRIMARY: &str = "PRIMARY";

    /// A unique key.
    pub fn unique(name: impl Into<String>, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let columns = columns.into_iter().map(Into::into).collect();
        Self {
            name: name.into(),
            columns,
            unique: true,
            hashed: false,
            prefixes: Vec::new(),
            implicit: false,
            functional: false,
        }
    }
}
