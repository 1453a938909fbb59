//! One column of a table.

use std::fmt;

use super::codec::{Codec, ColumnMetadata, Extent};
use crate::codes::ColumnType;
use crate::options::Options;
use crate::schema::{ColumnDefinition, DataType};
use crate::value::{Charset, Collation, Label, Labels, Storage, StrStyle};

/// What is known of a column. It displays as its name, or as `@1`, `@2`, ... if it has none.
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) metadata: ColumnMetadata,
    pub(crate) extent: Extent,
    /// The bytes of the fixed-size columns before it in its [`Span`](super::Span).
    pub(super) fixed_offset: u16,
    /// Its bit in the masks of that span.
    pub(crate) span_bit: u64,
    pub(crate) unsigned: Option<bool>,
    pub(crate) style: StrStyle,
    pub(crate) labels: Labels,
    pub(crate) json_depth: u8,
    pub(crate) json_expansion: u8,
    pub(super) index: usize,
    pub(super) name: Option<Box<str>>,
    pub(super) nullable: bool,
    pub(super) visible: Option<bool>,
    pub(super) geometry_type: Option<u32>,
    pub(super) dimensions: Option<u32>,
    pub(super) definition: Option<Box<ColumnDefinition>>,
}

impl Column {
    pub(super) fn new(index: usize, metadata: ColumnMetadata, nullable: bool, options: &Options) -> Self {
        Self {
            metadata,
            extent: Extent::Unknown,
            fixed_offset: 0,
            span_bit: 0,
            unsigned: None,
            style: StrStyle::default(),
            labels: None,
            json_depth: options.limits.json_depth,
            json_expansion: options.limits.json_expansion,
            index,
            name: None,
            nullable,
            visible: None,
            geometry_type: None,
            dimensions: None,
            definition: None,
        }
    }

    /// Fills in what follows from the rest, once every source has had its say.
    pub(super) fn complete(&mut self, options: &Options) {
        self.extent = self.metadata.codec.extent();
        match self.metadata.codec {
            codec if codec.is_int() && options.assume_signed => self.unsigned = self.unsigned.or(Some(false)),
            Codec::Str { .. } => self.style.charset = self.style.charset.or(options.assumed_charset),
            _ => {}
        }
        self.style.storage = match (self.column_type(), self.style.storage) {
            (ColumnType::BLOB_COMPRESSED | ColumnType::VARCHAR_COMPRESSED, _) => {
                Storage::Compressed { limit: options.limits.inflated_size }
            }
            (ColumnType::STRING, Storage::Plain) if self.style.charset == Some(Charset::BINARY) => {
                Storage::Padded(self.metadata.max_len)
            }
            (_, storage) => storage,
        };
    }

    /// The position in the table, from 0.
    #[inline]
    pub fn index(&self) -> usize {
        self.index
    }

    /// The name, if the log or the table's definition gives it.
    #[inline]
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The column's definition, if its table has one.
    #[inline]
    pub fn definition(&self) -> Option<&ColumnDefinition> {
        self.definition.as_deref()
    }

    /// The SQL type, from the column's definition or else from the log.
    ///
    /// `None` for a string whose character set is not known, as it could be text or binary; for a type that is not
    /// supported; and for the hidden column of a multi-valued index. Without a definition, MariaDB's UUID, INET4 and
    /// INET6 are `Binary`, and a shape is `Geometry` unless the log has full metadata.
    pub fn data_type(&self) -> Option<DataType> {
        match (self.definition(), self.metadata.codec) {
            (Some(definition), _) => Some(definition.data_type),
            (None, Codec::Str { .. }) if self.charset().is_none() => None,
            (None, _) if self.column_type() == ColumnType::TYPED_ARRAY => None,
            (None, _) => self.logged_type(),
        }
    }

    /// The type as far as the log tells, with a string of an unknown character set taken for text.
    pub(crate) fn logged_type(&self) -> Option<DataType> {
        use DataType::*;
        const SHAPES: [DataType; 8] =
            [Geometry, Point, LineString, Polygon, MultiPoint, MultiLineString, MultiPolygon, GeometryCollection];
        let string = |text, binary| if self.charset() == Some(Charset::BINARY) { binary } else { text };
        Some(match (self.metadata.codec, self.column_type()) {
            (Codec::Int8, _) => TinyInt,
            (Codec::Int16, _) => SmallInt,
            (Codec::Int24, _) => MediumInt,
            (Codec::Int32, _) => Int,
            (Codec::Int64, _) => BigInt,
            (Codec::Float, _) => Float,
            (Codec::Double, _) => Double,
            (Codec::Decimal(_), _) => Decimal,
            (Codec::Bit { .. }, _) => Bit,
            (Codec::Year, _) => Year,
            (Codec::Date, _) => Date,
            (Codec::Time { .. } | Codec::OldTime { .. }, _) => Time,
            (Codec::DateTime { .. } | Codec::OldDateTime { .. }, _) => DateTime,
            (Codec::Timestamp { .. } | Codec::OldTimestamp { .. }, _) => Timestamp,
            (Codec::Str { .. }, ColumnType::STRING) => string(Char, Binary),
            (Codec::Str { prefix }, ColumnType::BLOB | ColumnType::BLOB_COMPRESSED) => match prefix {
                1 => string(TinyText, TinyBlob),
                2 => string(Text, Blob),
                3 => string(MediumText, MediumBlob),
                _ => string(LongText, LongBlob),
            },
            (Codec::Str { .. }, _) => string(VarChar, VarBinary),
            (Codec::Enum(_), _) => Enum,
            (Codec::Set(_), _) => Set,
            (Codec::Json { .. }, _) => Json,
            (Codec::Geometry { .. }, _) => {
                SHAPES.get(self.geometry_type().unwrap_or(0) as usize).copied().unwrap_or(Geometry)
            }
            (Codec::Vector { .. }, _) => Vector,
            (Codec::Unknown, _) => return None,
        })
    }

    /// How the column is stored. ENUM and SET are reported as such, though the log files them under `STRING`.
    #[inline]
    pub fn column_type(&self) -> ColumnType {
        self.metadata.column_type
    }

    /// Whether the column can be NULL.
    #[inline]
    pub fn is_nullable(&self) -> bool {
        self.nullable
    }

    /// Whether a numeric column is unsigned, if that is known.
    #[inline]
    pub fn is_unsigned(&self) -> Option<bool> {
        self.unsigned
    }

    /// Whether `SELECT *` shows the column, if that is known.
    #[inline]
    pub fn is_visible(&self) -> Option<bool> {
        self.visible
    }

    /// The collation of a string, ENUM or SET column, if the log gives it.
    #[inline]
    pub fn collation(&self) -> Option<Collation> {
        self.style.collation
    }

    /// The character set of a string, ENUM or SET column, if it is known.
    #[inline]
    pub fn charset(&self) -> Option<Charset> {
        self.style.charset
    }

    /// The labels of an ENUM or SET column, if they are known.
    #[inline]
    pub fn labels(&self) -> Option<&[Label]> {
        self.labels.as_deref()
    }

    /// The most that a value holds: bytes for a string, digits for a DECIMAL, bits for a BIT, elements for a VECTOR.
    pub fn length(&self) -> Option<u32> {
        match (self.metadata.codec, self.column_type()) {
            (Codec::Str { prefix }, ColumnType::BLOB | ColumnType::BLOB_COMPRESSED) => {
                Some(u32::MAX >> (32 - 8 * u32::from(prefix)))
            }
            // The length counts the byte that says whether a value is compressed.
            (_, ColumnType::VARCHAR_COMPRESSED) => Some(self.metadata.max_len.saturating_sub(1).into()),
            (Codec::Str { .. }, _) => Some(self.metadata.max_len.into()),
            (Codec::Decimal(_), _) => Some((self.metadata.raw & 0xff).into()),
            (Codec::Bit { bits }, _) => Some(bits.into()),
            _ => self.dimensions,
        }
    }

    /// The digits after the point in a DECIMAL, TIME, DATETIME or TIMESTAMP.
    pub fn scale(&self) -> Option<u8> {
        match self.metadata.codec {
            Codec::Decimal(_) => Some((self.metadata.raw >> 8) as u8),
            Codec::Time { precision }
            | Codec::DateTime { precision }
            | Codec::Timestamp { precision }
            | Codec::OldTime { precision }
            | Codec::OldDateTime { precision }
            | Codec::OldTimestamp { precision } => Some(precision),
            _ => None,
        }
    }

    /// The declared kind of a GEOMETRY column, as well-known binary numbers them: 0 is any, 1 a POINT.
    #[inline]
    pub fn geometry_type(&self) -> Option<u32> {
        self.geometry_type
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => f.pad(&format!("@{}", self.index + 1)),
        }
    }
}
