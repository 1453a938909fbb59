//! Whether a column's definition fits what a `Table_map` says of it.

use super::definition::charset_of;
use super::{Codec, Column, same_name};
use crate::codes::ColumnType;
use crate::schema::{ColumnDefinition, DataType};
use crate::server::Server;
use crate::value::Charset;

/// Since MariaDB 10.6, `utf8` is utf8mb4 under an `old_mode` that is not logged. Follows the log where it shows that.
pub(super) fn widen_utf8(column: &Column, declared: &mut ColumnDefinition, server: Server) {
    if server.is_mariadb()
        && server.version >= [10, 6, 1]
        && declared.charset == Some(Charset::UTF8MB3)
        && misfit(column, declared, server).is_some()
    {
        declared.charset = Some(Charset::UTF8MB4);
    }
}

/// What the log says that contradicts the definition, if anything.
pub(super) fn misfit(column: &Column, declared: &ColumnDefinition, server: Server) -> Option<String> {
    let is_text = matches!(column.metadata.codec, Codec::Str { .. } | Codec::Enum(_) | Codec::Set(_));
    let is_number = column.metadata.codec.is_number();
    if let Some(name) = column.name().filter(|name| !same_name(name, &declared.name)) {
        Some(format!("it is named `{name}`"))
    } else if !type_fits(column, declared.data_type, server) {
        Some(format!("its type is {}", column.column_type()))
    } else if !size_fits(column, declared, server) {
        Some("its size differs".to_owned())
    } else if is_number && column.unsigned.is_some_and(|unsigned| unsigned != declared.unsigned) {
        Some("its signedness differs".to_owned())
    } else if let Some((logged, _)) = column.charset().zip(charset_of(declared)).filter(|(a, b)| is_text && a != b) {
        Some(format!("its character set is {logged}"))
    } else if column.nullable && !declared.nullable && declared.data_type != DataType::Timestamp {
        // One way only, as typed SQL often leaves NOT NULL out. A TIMESTAMP's default depends on a server setting.
        Some("it can be NULL".to_owned())
    } else {
        None
    }
}

fn type_fits(column: &Column, data_type: DataType, server: Server) -> bool {
    use DataType::*;
    let blob_prefix = match (column.column_type(), column.metadata.codec) {
        (ColumnType::BLOB | ColumnType::BLOB_COMPRESSED, Codec::Str { prefix }) => prefix,
        _ => 0,
    };
    let is_varchar =
        matches!(column.column_type(), ColumnType::VARCHAR | ColumnType::VARCHAR_COMPRESSED | ColumnType::VAR_STRING);
    let codec = column.metadata.codec;
    match data_type {
        TinyInt => codec == Codec::Int8,
        SmallInt => codec == Codec::Int16,
        MediumInt => codec == Codec::Int24,
        Int => codec == Codec::Int32,
        BigInt => codec == Codec::Int64,
        Decimal => matches!(codec, Codec::Decimal(_)),
        Float => codec == Codec::Float,
        Double => codec == Codec::Double,
        Bit => matches!(codec, Codec::Bit { .. }),
        Year => codec == Codec::Year,
        Date => codec == Codec::Date,
        Time => matches!(codec, Codec::Time { .. } | Codec::OldTime { .. }),
        DateTime => matches!(codec, Codec::DateTime { .. } | Codec::OldDateTime { .. }),
        Timestamp => matches!(codec, Codec::Timestamp { .. } | Codec::OldTimestamp { .. }),
        Char | Binary | Uuid | Inet4 | Inet6 => column.column_type() == ColumnType::STRING,
        VarChar | VarBinary => is_varchar,
        TinyText | TinyBlob => blob_prefix == 1,
        Text | Blob => blob_prefix == 2,
        MediumText | MediumBlob => blob_prefix == 3,
        LongText | LongBlob => blob_prefix == 4,
        Enum => matches!(codec, Codec::Enum(_)),
        Set => matches!(codec, Codec::Set(_)),
        Json => matches!(codec, Codec::Json { .. }) || blob_prefix == 4 && server.may_be_mariadb(),
        Vector => matches!(codec, Codec::Vector { .. }) || is_varchar && server.may_be_mariadb(),
        Geometry | Point | LineString | Polygon | MultiPoint | MultiLineString | MultiPolygon | GeometryCollection => {
            matches!(codec, Codec::Geometry { .. })
        }
    }
}

fn size_fits(column: &Column, declared: &ColumnDefinition, server: Server) -> bool {
    let length_fits = || declared.length.zip(column.length()).is_none_or(|(declared, logged)| declared == logged);
    let scale_fits = || declared.scale.is_none_or(|scale| column.scale() == Some(scale));
    let labels = declared.labels.len();
    let labels_fit = |width: u8, needed: usize| {
        labels == 0 || usize::from(width) == needed && column.labels().is_none_or(|logged| logged.len() == labels)
    };
    match (column.metadata.codec, declared.data_type) {
        (Codec::Decimal(_), _) => length_fits() && scale_fits(),
        (Codec::Bit { .. } | Codec::Vector { .. }, _) => length_fits(),
        (Codec::Time { .. } | Codec::DateTime { .. } | Codec::Timestamp { .. }, _) => scale_fits(),
        (Codec::OldTime { .. } | Codec::OldDateTime { .. } | Codec::OldTimestamp { .. }, _) => {
            server.may_be_mariadb() || scale_fits()
        }
        (Codec::Enum(width), _) => labels_fit(width, if labels > 255 { 2 } else { 1 }),
        (Codec::Set(width), _) => labels_fit(width, if labels > 32 { 8 } else { labels.div_ceil(8) }),
        (_, DataType::Uuid | DataType::Inet6) => column.length() == Some(16),
        (_, DataType::Vector) => declared.length.is_none_or(|elements| elements.checked_mul(4) == column.length()),
        (_, DataType::Inet4) => column.length() == Some(4),
        (_, DataType::Char | DataType::VarChar | DataType::Binary | DataType::VarBinary) => {
            let widths = charset_of(declared).or(column.charset()).map_or(1..=5, |charset| {
                let width = u32::from(charset.max_bytes_per_char());
                width..=width
            });
            declared
                .length
                .is_none_or(|chars| widths.into_iter().any(|width| chars.checked_mul(width) == column.length()))
        }
        _ => true,
    }
}
