//! How each column type is laid out in a row image.

use crate::codes::ColumnType;
use crate::error::Fault;
use crate::value::DecimalLayout;
use crate::value::temporal_layout::{fraction_size, old_datetime_size, old_time_size};
use crate::wire::{Parsed, byte, fail, le_u16, prefixed, take};

/// One step of a table's decode plan. A number is a width in bytes, unless it is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    Int8,
    Int16,
    Int24,
    Int32,
    Int64,
    Float,
    Double,
    Decimal(DecimalLayout),
    Bit {
        bits: u8,
    },
    Year,
    Date,
    Time {
        precision: u8,
    },
    DateTime {
        precision: u8,
    },
    Timestamp {
        precision: u8,
    },
    OldTime {
        precision: u8,
    },
    OldDateTime {
        precision: u8,
    },
    OldTimestamp {
        precision: u8,
    },
    Str {
        prefix: u8,
    },
    Enum(u8),
    Set(u8),
    Json {
        prefix: u8,
    },
    Geometry {
        prefix: u8,
    },
    Vector {
        prefix: u8,
    },
    /// A type whose size is not known, so a row can be read past it only if it is NULL.
    Unknown,
}

/// What the fixed part of a `Table_map` says of one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ColumnMetadata {
    /// For ENUM and SET, the type inside the metadata.
    pub(crate) column_type: ColumnType,
    /// The metadata bytes, as a little-endian number.
    pub(crate) raw: u16,
    /// The most bytes in a CHAR or VARCHAR.
    pub(crate) max_len: u16,
    pub(crate) codec: Codec,
}

impl ColumnMetadata {
    /// Takes the metadata of one column of type `logged`.
    pub(crate) fn parse(logged: ColumnType, input: &[u8]) -> Parsed<'_, Self> {
        use ColumnType as T;
        let (rest, metadata) = match logged {
            T::FLOAT | T::DOUBLE | T::TIME2 | T::DATETIME2 | T::TIMESTAMP2 => one_byte(input)?,
            T::BLOB | T::BLOB_COMPRESSED | T::JSON | T::GEOMETRY | T::VECTOR => one_byte(input)?,
            T::VARCHAR | T::VARCHAR_COMPRESSED | T::VAR_STRING | T::STRING | T::ENUM | T::SET => le_u16(input)?,
            T::NEWDECIMAL | T::BIT => le_u16(input)?,
            T::TYPED_ARRAY => array_metadata(input)?,
            _ => (input, 0),
        };
        let [first, second] = metadata.to_le_bytes();
        let (column_type, max_len) = match logged {
            // A CHAR of over 255 bytes keeps two bits of its length, inverted, in the type byte.
            T::STRING if matches!(T(first), T::ENUM | T::SET) => (T(first), 0),
            T::STRING => (logged, u16::from(second) + (u16::from(!first & 0x30) << 4)),
            T::VAR_STRING => (logged, second.into()),
            T::VARCHAR | T::VARCHAR_COMPRESSED => (logged, metadata),
            _ => (logged, 0),
        };
        match codec(column_type, first, second, max_len) {
            Some(codec) => Ok((rest, Self { column_type, raw: metadata, max_len, codec })),
            None => fail(Fault::Metadata),
        }
    }
}

fn one_byte(input: &[u8]) -> Parsed<'_, u16> {
    byte(input).map(|(rest, byte)| (rest, byte.into()))
}

/// The hidden column of a multi-valued index: its element's type, then that type's metadata.
fn array_metadata(input: &[u8]) -> Parsed<'_, u16> {
    let (rest, element) = byte(input)?;
    let len = match ColumnType(element) {
        ColumnType::VARCHAR => 3,
        ColumnType::NEWDECIMAL => 2,
        ColumnType::TIME2 | ColumnType::DATETIME2 | ColumnType::TIMESTAMP2 => 1,
        _ => 0,
    };
    Ok((take(len)(rest)?.0, element.into()))
}

fn codec(column_type: ColumnType, first: u8, second: u8, max_len: u16) -> Option<Codec> {
    use ColumnType as T;
    let precision = (first <= 6).then_some(first);
    let prefix = (1..=4).contains(&first).then_some(first);
    Some(match column_type {
        T::TINY => Codec::Int8,
        T::SHORT => Codec::Int16,
        T::INT24 => Codec::Int24,
        T::LONG => Codec::Int32,
        T::LONGLONG => Codec::Int64,
        T::FLOAT => Codec::Float,
        T::DOUBLE => Codec::Double,
        T::NEWDECIMAL => Codec::Decimal(DecimalLayout::new(first, second)?),
        T::BIT => Codec::Bit { bits: second.checked_mul(8)?.checked_add(first).filter(|&bits| bits <= 64)? },
        T::YEAR => Codec::Year,
        T::DATE | T::NEWDATE => Codec::Date,
        T::TIME2 => Codec::Time { precision: precision? },
        T::DATETIME2 => Codec::DateTime { precision: precision? },
        T::TIMESTAMP2 => Codec::Timestamp { precision: precision? },
        T::TIME => Codec::OldTime { precision: 0 },
        T::DATETIME => Codec::OldDateTime { precision: 0 },
        T::TIMESTAMP => Codec::OldTimestamp { precision: 0 },
        T::STRING | T::VAR_STRING | T::VARCHAR | T::VARCHAR_COMPRESSED => {
            Codec::Str { prefix: if max_len > 255 { 2 } else { 1 } }
        }
        T::BLOB | T::BLOB_COMPRESSED => Codec::Str { prefix: prefix? },
        T::ENUM => Codec::Enum((1..=2).contains(&second).then_some(second)?),
        T::SET => Codec::Set((1..=8).contains(&second).then_some(second)?),
        T::JSON => Codec::Json { prefix: prefix? },
        T::TYPED_ARRAY => Codec::Json { prefix: 4 },
        T::GEOMETRY => Codec::Geometry { prefix: prefix? },
        T::VECTOR => Codec::Vector { prefix: prefix? },
        _ => Codec::Unknown,
    })
}

/// How to find the end of a value without decoding it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    Fixed(u8),
    Prefixed(u8),
    Unknown,
}

impl Codec {
    pub(crate) fn is_int(self) -> bool {
        matches!(self, Self::Int8 | Self::Int16 | Self::Int24 | Self::Int32 | Self::Int64)
    }

    /// Whether the type can be declared unsigned.
    pub(crate) fn is_number(self) -> bool {
        self.is_int() || matches!(self, Self::Float | Self::Double | Self::Decimal(_))
    }

    pub(crate) fn extent(self) -> Extent {
        Extent::Fixed(match self {
            Self::Int8 => 1,
            Self::Int16 => 2,
            Self::Int24 => 3,
            Self::Int32 => 4,
            Self::Int64 => 8,
            Self::Enum(width) | Self::Set(width) => width,
            Self::Float => 4,
            Self::Double => 8,
            Self::Decimal(layout) => layout.size(),
            Self::Bit { bits } => bits.div_ceil(8),
            Self::Year => 1,
            Self::Date => 3,
            Self::Time { precision } => 3 + fraction_size(precision),
            Self::DateTime { precision } => 5 + fraction_size(precision),
            Self::Timestamp { precision } | Self::OldTimestamp { precision } => 4 + fraction_size(precision),
            Self::OldTime { precision } => old_time_size(precision),
            Self::OldDateTime { precision } => old_datetime_size(precision),
            Self::Str { prefix } | Self::Json { prefix } | Self::Geometry { prefix } | Self::Vector { prefix } => {
                return Extent::Prefixed(prefix);
            }
            Self::Unknown => return Extent::Unknown,
        })
    }
}

impl Extent {
    /// Takes one value, and gives its bytes without their length.
    #[inline(always)]
    pub(crate) fn take(self, input: &[u8]) -> Parsed<'_, &[u8]> {
        match self {
            Self::Fixed(size) => take(size.into())(input),
            Self::Prefixed(width) => prefixed(width)(input),
            Self::Unknown => fail(Fault::ColumnType),
        }
    }
}
