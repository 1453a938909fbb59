//! The comment after a value at `-vv`.

use crate::codes::ColumnType;
use crate::digits::Sink;
use crate::table::{Codec, Column};

/// ` /* INT meta=0 nullable=1 is_null=0 */`
pub(super) fn put_type(column: &Column, is_null: bool, out: &mut Vec<u8>) {
    use ColumnType as T;
    let metadata = &column.metadata;
    let [first, second] = metadata.raw.to_le_bytes();
    let (name, size, end): (_, Option<u16>, _) = match metadata.codec {
        Codec::Int8 => ("TINYINT", None, ""),
        Codec::Int16 => ("SHORTINT", None, ""),
        Codec::Int24 => ("MEDIUMINT", None, ""),
        Codec::Int32 => ("INT", None, ""),
        Codec::Int64 => ("LONGINT", None, ""),
        Codec::Float => ("FLOAT", None, ""),
        Codec::Double => ("DOUBLE", None, ""),
        Codec::Decimal(_) => ("DECIMAL(", Some(first.into()), ","),
        Codec::Bit { bits } => ("BIT(", Some(bits.into()), ")"),
        Codec::Year => ("YEAR", None, ""),
        Codec::Date => ("DATE", None, ""),
        Codec::Time { precision } => ("TIME(", Some(precision.into()), ")"),
        Codec::DateTime { precision } => ("DATETIME(", Some(precision.into()), ")"),
        Codec::Timestamp { precision } => ("TIMESTAMP(", Some(precision.into()), ")"),
        Codec::OldTime { .. } => ("TIME", None, ""),
        Codec::OldDateTime { .. } => ("DATETIME", None, ""),
        Codec::OldTimestamp { .. } => ("TIMESTAMP", None, ""),
        Codec::Str { prefix } => match (metadata.column_type, prefix) {
            (T::STRING, _) => ("STRING(", Some(metadata.max_len), ")"),
            (T::VARCHAR | T::VAR_STRING | T::VARCHAR_COMPRESSED, _) => ("VARSTRING(", Some(metadata.max_len), ")"),
            (_, 1) => ("TINYBLOB/TINYTEXT", None, ""),
            (_, 2) => ("BLOB/TEXT", None, ""),
            (_, 3) => ("MEDIUMBLOB/MEDIUMTEXT", None, ""),
            _ => ("LONGBLOB/LONGTEXT", None, ""),
        },
        Codec::Enum(1) => ("ENUM(1 byte)", None, ""),
        Codec::Enum(width) => ("ENUM(", Some(width.into()), " bytes)"),
        Codec::Set(width) => ("SET(", Some(width.into()), " bytes)"),
        Codec::Json { .. } => ("JSON", None, ""),
        Codec::Geometry { .. } => ("GEOMETRY", None, ""),
        Codec::Vector { .. } if metadata.column_type == T::VECTOR => ("VECTOR", None, ""),
        Codec::Vector { .. } => ("VARSTRING(", Some(metadata.max_len), ")"),
        Codec::Unknown => ("UNKNOWN", None, ""),
    };
    put!(out, " /* ", name);
    size.into_iter().for_each(|size| put!(out, size));
    put!(out, end);
    if metadata.column_type == T::NEWDECIMAL {
        put!(out, second, ")");
    }
    let is_big_endian = matches!(metadata.column_type, T::NEWDECIMAL | T::STRING | T::ENUM | T::SET);
    put!(out, " meta=", if is_big_endian { metadata.raw.swap_bytes() } else { metadata.raw }, " nullable=");
    out.put([b'0' + u8::from(column.is_nullable())]);
    put!(out, if is_null { " is_null=1 */" } else { " is_null=0 */" });
}
