//! What a `Table_map` says of a declared column.

use super::invalid;
use crate::codes::ColumnType;
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{ColumnDefinition, DataType, TableDefinition};
use crate::table::{Codec, ColumnMetadata};
use crate::value::Charset;
use crate::write::rows::put_packed;

/// Each with its default collation. A definition does not record another.
const CHARSETS: [(Charset, u8); 5] = [
    (Charset::UTF8MB4, 255),
    (Charset::UTF8MB3, 33),
    (Charset::LATIN1, 8),
    (Charset::ASCII, 11),
    (Charset::BINARY, 63),
];
/// In the order of their numbers.
const GEOMETRIES: [DataType; 8] = {
    use DataType::*;
    [Geometry, Point, LineString, Polygon, MultiPoint, MultiLineString, MultiPolygon, GeometryCollection]
};

pub(super) struct Column<'a> {
    pub(super) definition: &'a ColumnDefinition,
    pub(super) codec: Codec,
    pub(super) charset: Charset,
    collation: u8,
    logged_type: ColumnType,
    metadata: Vec<u8>,
}

impl<'a> Column<'a> {
    pub(super) fn new(definition: &'a ColumnDefinition) -> Result<Self> {
        use {ColumnType as T, DataType::*};
        let unsupported = |what: &str| Error::new(ErrorKind::Unsupported, format!("the builder cannot write {what}"));
        let is_binary = definition.data_type.is_binary();
        let charset = if is_binary { Charset::BINARY } else { definition.charset.unwrap_or(Charset::UTF8MB4) };
        let known = CHARSETS.into_iter().find(|(known, _)| *known == charset);
        let (_, collation) = known.ok_or_else(|| unsupported(charset.name()))?;

        let too_long = || invalid("the column's length is not known, or is more than its type allows");
        let length = |most: u32| definition.length.filter(|&length| length <= most).ok_or_else(too_long);
        let size = |most| {
            let size = u16::try_from(length(most)? * u32::from(charset.max_bytes_per_char()));
            size.map(u16::to_le_bytes).map_err(|_| too_long())
        };
        let (scale, labels) = (definition.scale.unwrap_or(0), definition.labels.len());
        let (logged_type, metadata) = match definition.data_type {
            TinyInt => (T::TINY, vec![]),
            SmallInt => (T::SHORT, vec![]),
            MediumInt => (T::INT24, vec![]),
            Int => (T::LONG, vec![]),
            BigInt => (T::LONGLONG, vec![]),
            Float => (T::FLOAT, vec![4]),
            Double => (T::DOUBLE, vec![8]),
            Decimal => (T::NEWDECIMAL, vec![length(65)? as u8, scale]),
            Bit => (T::BIT, vec![length(64)? as u8 % 8, length(64)? as u8 / 8]),
            Year => (T::YEAR, vec![]),
            Date => (T::DATE, vec![]),
            Time => (T::TIME2, vec![scale]),
            DateTime => (T::DATETIME2, vec![scale]),
            Timestamp => (T::TIMESTAMP2, vec![scale]),
            // Two bits of a CHAR's size go, inverted, into the byte of its type.
            Char | Binary => (T::STRING, size(255).map(|[low, high]| vec![T::STRING.0 ^ (high << 4), low])?),
            VarChar | VarBinary => (T::VARCHAR, size(65_535)?.into()),
            TinyText | TinyBlob => (T::BLOB, vec![1]),
            Text | Blob => (T::BLOB, vec![2]),
            MediumText | MediumBlob => (T::BLOB, vec![3]),
            LongText | LongBlob => (T::BLOB, vec![4]),
            Enum if labels <= 65_535 => (T::STRING, vec![T::ENUM.0, if labels > 255 { 2 } else { 1 }]),
            Set if labels <= 64 => (T::STRING, vec![T::SET.0, if labels > 32 { 8 } else { labels.div_ceil(8) as u8 }]),
            Json => (T::JSON, vec![4]),
            other if GEOMETRIES.contains(&other) => (T::GEOMETRY, vec![4]),
            _ => return Err(unsupported(&definition.declared_type)),
        };
        let codec = ColumnMetadata::parse(logged_type, &metadata)?.1.codec;
        Ok(Self { definition, codec, charset, collation, logged_type, metadata })
    }
}

/// The data of a `Table_map` after its id and flags, as with `binlog_row_metadata=FULL`.
pub(super) fn table_map(database: &str, name: &str, table: &TableDefinition, columns: &[Column]) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for name in [database, name] {
        put_counted(&mut out, name.as_bytes());
        out.push(0);
    }
    put_counted(&mut out, &Vec::from_iter(columns.iter().map(|column| column.logged_type.0)));
    put_counted(&mut out, &Vec::from_iter(columns.iter().flat_map(|column| column.metadata.iter().copied())));
    out.extend(bitmap(columns.iter().map(|column| column.definition.nullable)));

    let [mut collations, mut names, mut sets, mut enums, mut geometries, mut key, mut label_collations] =
        [const { Vec::new() }; 7];
    let mut signs = Vec::new();
    for column in columns {
        let Column { definition, codec, collation, .. } = *column;
        put_counted(&mut names, definition.name.as_bytes());
        match codec {
            Codec::Str { .. } => put_packed(&mut collations, collation.into()),
            Codec::Enum(_) | Codec::Set(_) => {
                put_packed(&mut label_collations, collation.into());
                let field = if matches!(codec, Codec::Set(_)) { &mut sets } else { &mut enums };
                put_packed(field, definition.labels.len() as u64);
                for label in &definition.labels {
                    let label = column.encode_text(label).filter(|_| label != ColumnDefinition::UNKNOWN_LABEL);
                    let unknown = || invalid("a label is not in the character set").in_column(&definition.name);
                    put_counted(field, &label.ok_or_else(unknown)?);
                }
            }
            Codec::Year => signs.push(true),
            _ if codec.is_number() => signs.push(definition.unsigned),
            _ => geometries.extend(GEOMETRIES.iter().position(|kind| *kind == definition.data_type).map(|n| n as u8)),
        }
    }
    let primary = table.primary_key();
    let prefixes = primary.map_or(&[][..], |key| &key.prefixes);
    let has_prefix = prefixes.iter().any(|&prefix| prefix > 0);
    for (part, name) in primary.iter().flat_map(|key| &key.columns).enumerate() {
        let index = columns.iter().position(|column| column.definition.name.to_lowercase() == name.to_lowercase());
        put_packed(&mut key, index.ok_or_else(|| invalid("the key names a column that the table lacks"))? as u64);
        if has_prefix {
            put_packed(&mut key, prefixes.get(part).copied().unwrap_or(0).into());
        }
    }
    let from_the_top = |bits: Vec<bool>| Vec::from_iter(bitmap(bits).into_iter().map(u8::reverse_bits));
    let visible = from_the_top(columns.iter().map(|column| !column.definition.invisible).collect());
    let fields = [
        (1, from_the_top(signs)),
        (3, collations),
        (7, geometries),
        (4, names),
        (11, label_collations),
        (5, sets),
        (6, enums),
        (if has_prefix { 9 } else { 8 }, key),
        (12, visible),
    ];
    for (code, field) in fields.iter().filter(|(_, field)| !field.is_empty()) {
        out.push(*code);
        put_counted(&mut out, field);
    }
    Ok(out)
}

fn put_counted(out: &mut Vec<u8>, bytes: &[u8]) {
    put_packed(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

pub(super) fn bitmap(bits: impl IntoIterator<Item = bool>) -> Vec<u8> {
    let bits = Vec::from_iter(bits);
    bits.chunks(8).map(|byte| byte.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit))).collect()
}
