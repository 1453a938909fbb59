//! What a character set does to a column: its type, its size and its labels.

use super::labels::{decode_label, survive_conversion};
use super::syntax::ColumnClause;
use crate::schema::{ColumnDefinition, DataType, Session};
use crate::value::Charset;

/// Each size of TEXT, its binary twin, and the most bytes that they hold.
const LARGE_TYPES: [(DataType, DataType, u64); 4] = [
    (DataType::TinyText, DataType::TinyBlob, 0xFF),
    (DataType::Text, DataType::Blob, 0xFFFF),
    (DataType::MediumText, DataType::MediumBlob, 0xFF_FFFF),
    (DataType::LongText, DataType::LongBlob, 0xFFFF_FFFF),
];

/// The character sets that a statement gives to columns.
#[derive(Clone, Copy)]
pub(super) struct Charsets {
    pub(super) table: Option<Charset>,
    /// `CONVERT TO`, which overrides a column's own. The inner `None` is a set that is not known.
    pub(super) forced: Option<Option<Charset>>,
}

/// The most bytes that a TEXT or BLOB holds; `None` for other types.
pub(super) fn capacity(data_type: DataType) -> Option<u64> {
    LARGE_TYPES.iter().find(|&&(text, blob, _)| data_type == text || data_type == blob).map(|&(.., bytes)| bytes)
}

pub(super) fn bytes_per_char(column: &ColumnDefinition) -> u64 {
    column.charset.map_or(1, Charset::max_bytes_per_char).into()
}

fn has_charset(data_type: DataType) -> bool {
    use DataType::*;
    matches!(data_type, Char | VarChar | TinyText | Text | MediumText | LongText | Enum | Set)
}

/// The column that a clause declares.
pub(super) fn declare(
    clause: &ColumnClause,
    replaced: Option<&ColumnDefinition>,
    charsets: Charsets,
    session: &Session,
) -> ColumnDefinition {
    let mut column = clause.definition.clone();
    column.charset = match (column.charset.or(charsets.table), charsets.forced) {
        _ if !has_charset(column.data_type) => None,
        (_, Some(forced)) if column.charset != Some(Charset::BINARY) => forced,
        (charset, _) => charset,
    };
    // Beside `CONVERT TO`, MySQL 8 sizes a TEXT or BLOB by the column that it replaces, whichever size was named.
    let is_resizable = column.length.is_none() && capacity(column.data_type).is_some_and(|bytes| bytes < 0xFFFF_FFFF);
    if let Some(old) =
        replaced.filter(|_| is_resizable && charsets.forced.is_some() && session.conversion_resizes_text())
    {
        column.length = Some(room_in_chars(old));
    }
    let labels = clause.labels.iter().map(|label| decode_label(label, column.charset));
    column.labels = labels.map(|label| label.unwrap_or_else(|| ColumnDefinition::UNKNOWN_LABEL.to_owned())).collect();
    settle_type(&mut column, session);
    column
}

fn room_in_chars(column: &ColumnDefinition) -> u32 {
    match capacity(column.data_type) {
        Some(bytes) => u32::try_from(bytes / bytes_per_char(column)).unwrap_or(u32::MAX),
        None if fixed_bytes(column).is_none() => u32::MAX,
        // MySQL 8 divides by the character's width once more, though this length is in characters already.
        None => column.length.unwrap_or(1) / bytes_per_char(column) as u32,
    }
}

/// Applies `CONVERT TO` to a column that the statement does not declare. It keeps its room in characters.
pub(super) fn convert(column: &mut ColumnDefinition, charset: Option<Charset>, session: &Session) {
    if !has_charset(column.data_type) || column.charset == Some(Charset::BINARY) {
        return;
    }
    let (old_type, room) = (column.data_type, room_in_chars(column));
    if capacity(old_type).is_some() && column.charset.is_some() {
        column.length = Some(room);
    }
    if !survive_conversion(&column.labels, column.charset, charset) {
        column.labels.clear();
    }
    column.charset = charset;
    settle_type(column, session);
    let has_outgrown_varchar = old_type == DataType::VarChar && capacity(column.data_type).is_some();
    if has_outgrown_varchar && session.conversion_resizes_text() {
        column.length = Some(room);
        settle_type(column, session);
    }
    if column.data_type != old_type {
        column.declared_type = column.data_type.name().to_owned();
        column.declared_type.extend(column.length.map(|length| format!("({length})")));
    }
}

/// Picks the size of a TEXT(n) or of a VARCHAR that is too long, and makes text in the binary set a binary type.
fn settle_type(column: &mut ColumnDefinition, session: &Session) {
    use DataType::*;
    let binary = column.data_type.is_binary() || column.charset == Some(Charset::BINARY);
    let bytes = u64::from(column.length.unwrap_or(0)) * bytes_per_char(column);
    let longest_varchar = if session.server.is_mariadb() { 65_532 } else { 65_535 };
    let large = match (column.data_type, capacity(column.data_type)) {
        (_, Some(_)) if column.length == Some(0) && session.zero_length_text_is_tiny() => Some(0),
        (_, Some(capacity)) if bytes == 0 => Some(capacity),
        (_, Some(_)) => Some(bytes),
        (VarChar | VarBinary, _) if bytes > longest_varchar => Some(bytes),
        _ => None,
    };
    if let Some(bytes) = large {
        let [.., largest] = LARGE_TYPES;
        let (text, blob, _) = LARGE_TYPES.into_iter().find(|&(.., capacity)| bytes <= capacity).unwrap_or(largest);
        (column.data_type, column.length) = (if binary { blob } else { text }, None);
    }
    column.data_type = match column.data_type {
        Char if binary => Binary,
        VarChar if binary => VarBinary,
        other => other,
    };
    if column.data_type.is_binary() {
        column.charset = None;
    }
}

/// The bytes that a whole column takes in a key; `None` if there is no bound.
pub(super) fn fixed_bytes(column: &ColumnDefinition) -> Option<u64> {
    use DataType::*;
    let (length, scale) = (u64::from(column.length.unwrap_or(0)), u64::from(column.scale.unwrap_or(0)));
    let packed = |digits: u64| digits / 9 * 4 + (digits % 9).div_ceil(2);
    Some(match column.data_type {
        TinyInt | Year => 1,
        SmallInt => 2,
        MediumInt | Date => 3,
        Int | Float | Inet4 => 4,
        BigInt | Double => 8,
        Uuid | Inet6 => 16,
        Point => 25,
        Decimal => packed(length.saturating_sub(scale)) + packed(scale),
        Bit => length.div_ceil(8),
        Time => 3 + scale.div_ceil(2),
        Timestamp => 4 + scale.div_ceil(2),
        DateTime => 5 + scale.div_ceil(2),
        Enum => 1 + u64::from(column.labels.len() > 255),
        Set if column.labels.len() > 32 => 8,
        Set => column.labels.len().div_ceil(8) as u64,
        Char | VarChar | Binary | VarBinary => length * bytes_per_char(column),
        _ => return None,
    })
}
