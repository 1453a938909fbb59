//! Rows to and from serde's data model.

use serde::de::value::{BorrowedStrDeserializer, StrDeserializer};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};
use serde::ser::{Error as _, Serialize, SerializeMap, SerializeStruct, Serializer};

use super::{Cell, Cells, Operation, OwnedRow, OwnedRowChange, Row, RowChange};
use crate::error::{Error, Result};
use crate::value::Value;
use crate::value::number_text::with_text;
use crate::value::serde::Resolved;

/// A map from each logged column's name, or `@1`, `@2`, ... if it has none, to its [`Value`].
impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.len()))?;
        for cell in self {
            let value = cell.value().and_then(Resolved::new).map_err(|error| S::Error::custom(cell.pinpoint(error)))?;
            match cell.column().name() {
                Some(name) => map.serialize_entry(name, &value)?,
                None => map.serialize_entry(&format_args!("@{}", cell.column().index() + 1), &value)?,
            }
        }
        map.end()
    }
}

/// A struct of `op`, `database`, `table`, `before` and `after`. An image that the change lacks is `None`.
impl Serialize for RowChange<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (operation, table) = match self {
            Self::Insert { after } => (Operation::Insert, after.table()),
            Self::Update { after, .. } => (Operation::Update, after.table()),
            Self::Delete { before } => (Operation::Delete, before.table()),
        };
        let mut fields = serializer.serialize_struct("RowChange", 5)?;
        fields.serialize_field("op", operation.name())?;
        fields.serialize_field("database", table.database())?;
        fields.serialize_field("table", table.name())?;
        fields.serialize_field("before", &self.before())?;
        fields.serialize_field("after", &self.after())?;
        fields.end()
    }
}

/// The same as its [`Row`].
impl Serialize for OwnedRow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_row().serialize(serializer)
    }
}

/// The same as its [`RowChange`].
impl Serialize for OwnedRowChange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_change().serialize(serializer)
    }
}

impl<'a> Row<'a> {
    /// Reads the row into your own type.
    ///
    /// A struct takes columns by name, in any case, and the others are not decoded. `#[serde(rename = "@1")]` takes
    /// the first column, named or not. A column that was not logged is a missing field, which an `Option` or
    /// `#[serde(default)]` accepts. A map takes every logged column. A tuple or a `Vec` takes all columns in order.
    ///
    /// So an `Option` is `None` for NULL, for a column that a MINIMAL image leaves out, and for a misspelt name alike.
    /// With `#[serde(deserialize_with = "Option::deserialize")]` only NULL is `None`, and the others are errors.
    ///
    /// | Column | Field |
    /// |---|---|
    /// | Any | `String`, for the text that `SELECT` gives; an `Option`, for NULL; `serde_json::Value`, in which binary data is an array of numbers |
    /// | Integers, BIT, YEAR, DECIMAL | Any number that keeps every digit; `rust_decimal::Decimal`, `BigDecimal` |
    /// | Integers, BIT | `bool`, for 0 and 1 |
    /// | FLOAT, DOUBLE | `f32`, `f64` |
    /// | DATE, TIME, DATETIME | chrono's `NaiveDate`, `NaiveTime`, `NaiveDateTime`; jiff's `civil` types; time's `Date`, `Time`, `PrimitiveDateTime` |
    /// | TIME | jiff's `SignedDuration`; time's `Duration` |
    /// | TIMESTAMP | chrono's `DateTime<Utc>`; jiff's `Timestamp`, `ZonedDateTime`; time's `OffsetDateTime`, `UtcDateTime` |
    /// | BINARY(16), text, MariaDB's UUID | `uuid::Uuid` |
    /// | Text | `Cow<str>`; `&str` if it is stored as UTF-8; as binary, for its stored bytes |
    /// | Binary | `Vec<u8>`, `[u8; N]`, `Cow<[u8]>`; `&[u8]` unless it is padded or compressed |
    /// | ENUM | An enum whose unit variants are spelt as the labels; `&str`; an integer, for its index from 1 |
    /// | SET | A collection of strings or enums; an integer, for its bits |
    /// | MySQL's JSON | Any type that fits the document, such as `serde_json::Value`. MariaDB's JSON is text |
    /// | GEOMETRY | A struct of `srid` and `wkb`; as binary |
    /// | VECTOR | `Vec<f32>` |
    ///
    /// Inside a JSON document, `#[serde(flatten)]` or an untagged enum, a field's type does its own conversion:
    /// there rust_decimal rounds past 28 digits, and `NaiveDateTime` refuses a DATETIME.
    ///
    /// ```
    /// use binlogue::{Body, Reader};
    ///
    /// #[derive(serde::Deserialize)]
    /// struct Customer<'a> {
    ///     id: u32,
    ///     name: &'a str,
    /// }
    ///
    /// for event in Reader::open("testdata/mysql84-shop/mysql-bin.000001")? {
    ///     let event = event?;
    ///     let Body::Rows(rows) = event.body()? else { continue };
    ///     if rows.table().name() != "customers" {
    ///         continue;
    ///     }
    ///     for change in rows {
    ///         if let Some(row) = change?.after() {
    ///             let customer: Customer = row.deserialize()?;
    ///             println!("{}: {}", customer.id, customer.name);
    ///         }
    ///     }
    /// }
    /// # Ok::<(), binlogue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a value is damaged, does not fit its field, or depends on metadata that is not known. The error has the
    /// file, offset, table and column.
    pub fn deserialize<T: Deserialize<'a>>(&self) -> Result<T> {
        T::deserialize(RowDeserializer(*self)).map_err(|error| self.event.pinpoint(error))
    }
}

struct RowDeserializer<'a>(Row<'a>);

impl<'de> Deserializer<'de> for RowDeserializer<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(ByName { cells: self.0.iter(), fields: None, pending: None })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let Some(fields) = self.0.table().fields_by_column(fields) else {
            return Err(Error::custom(
                "the table's column names are not known; set binlog_row_metadata=FULL on the server, supply a schema, \
                 or take columns by position with a tuple or #[serde(rename = \"@1\")]",
            ));
        };
        visitor.visit_map(ByName { cells: self.0.iter(), fields: Some(fields), pending: None })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let (logged, columns) = (self.0.len(), self.0.table().columns().len());
        if logged < columns {
            return Err(Error::custom(format_args!(
                "the image has only {logged} of {columns} columns, so it cannot be read by position; use a struct"
            )));
        }
        let mut cells = ByPosition(self.0.iter());
        let value = visitor.visit_seq(&mut cells)?;
        match cells.0.count() {
            0 => Ok(value),
            left => Err(Error::custom(format_args!("the row has {columns} columns, expected {}", columns - left))),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &'static str, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        map enum identifier ignored_any
    }
}

/// One copy of the decoder serves every field.
#[inline(never)]
fn decode<'a>(cell: &Cell<'a>) -> Result<Value<'a>> {
    cell.value()
}

#[inline(always)]
fn read<'de, S: DeserializeSeed<'de>>(cell: Cell<'de>, seed: S) -> Result<S::Value> {
    seed.deserialize(decode(&cell)?).map_err(|error| cell.pinpoint(error))
}

struct ByPosition<'a>(Cells<'a>);

impl<'de> SeqAccess<'de> for ByPosition<'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.0.next().map(|cell| read(cell, seed)).transpose()
    }
}

struct ByName<'a> {
    cells: Cells<'a>,
    /// The field for each column of the table. `None` for a map.
    fields: Option<&'a [Option<&'static str>]>,
    /// The cell whose key was just given, and whether its value is wanted.
    pending: Option<(Cell<'a>, bool)>,
}

impl<'de> MapAccess<'de> for ByName<'de> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(cell) = self.cells.next() else { return Ok(None) };
        let column = cell.column();
        let field = self.fields.and_then(|fields| *fields.get(column.index())?);
        self.pending = Some((cell, field.is_some() || self.fields.is_none()));
        // A column with no field is still named, for the sake of `deny_unknown_fields`.
        let key = match field.or_else(|| column.name()) {
            Some(name) => seed.deserialize(BorrowedStrDeserializer::new(name)),
            None => with_text(format_args!("@{}", column.index() + 1), |at| seed.deserialize(StrDeserializer::new(at))),
        };
        key.map(Some).map_err(|error| cell.pinpoint(error))
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        match self.pending.take() {
            Some((cell, true)) => read(cell, seed),
            Some((cell, false)) => seed.deserialize(Unwanted(cell)).map_err(|error| cell.pinpoint(error)),
            None => Err(Error::custom("a value was asked for before its key")),
        }
    }
}

/// A cell that is decoded only if the visitor turns out not to ignore it.
struct Unwanted<'a>(Cell<'a>);

impl<'de> Deserializer<'de> for Unwanted<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        decode(&self.0)?.deserialize_any(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier
    }
}
