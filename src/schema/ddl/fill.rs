//! What a new column holds in the rows that were there. Whatever the server would round or convert is left unknown.

use super::syntax::{ColumnClause, Literal};
use crate::schema::{ColumnDefinition, DataType, Fill};
use crate::value::Charset;

pub(super) fn fill(column: &ColumnDefinition, clause: &ColumnClause) -> Fill {
    if clause.counts_up || column.generated.is_some() {
        return Fill::Unknown;
    }
    let text = match clause.default.as_ref().map(|default| &default.literal) {
        None | Some(Literal::Null) if column.nullable => return Fill::Null,
        None => implicit(column),
        Some(Literal::Number(number)) if is_exact_number(column) => exact_number(number, column),
        Some(Literal::String(text)) => string(text, column),
        Some(_) => None,
    };
    text.map_or(Fill::Unknown, Fill::Text)
}

fn is_exact_number(column: &ColumnDefinition) -> bool {
    use DataType::*;
    matches!(column.data_type, TinyInt | SmallInt | MediumInt | Int | BigInt | Decimal)
}

/// For a column that is NOT NULL and has no default.
fn implicit(column: &ColumnDefinition) -> Option<String> {
    match column.data_type {
        DataType::Enum => column.labels.first().filter(|label| *label != ColumnDefinition::UNKNOWN_LABEL).cloned(),
        DataType::Date => string("0000-00-00", column),
        DataType::DateTime => string("0000-00-00 00:00:00", column),
        DataType::Time => string("00:00:00", column),
        _ if is_exact_number(column) => exact_number("0", column),
        _ => string("", column),
    }
}

fn exact_number(number: &str, column: &ColumnDefinition) -> Option<String> {
    let digits = number.strip_prefix(['-', '+']).unwrap_or(number);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let all = [whole, fraction].concat();
    (!all.is_empty() && all.bytes().all(|byte| byte.is_ascii_digit())).then_some(())?;
    let sign = if number.starts_with('-') && all.bytes().any(|digit| digit != b'0') { "-" } else { "" };
    let scale = if column.data_type == DataType::Decimal { column.scale? } else { 0 };
    with_fraction(&format!("{sign}{:0>1}", whole.trim_start_matches('0')), fraction, scale)
}

fn string(text: &str, column: &ColumnDefinition) -> Option<String> {
    use DataType::*;
    let is_kept = (text.is_ascii() || column.charset == Some(Charset::UTF8MB4))
        && column.length.is_none_or(|length| text.chars().count() <= length as usize);
    match column.data_type {
        Char if is_kept => Some(text.trim_end_matches(' ').to_owned()),
        VarChar | TinyText | Text | MediumText | LongText if is_kept => Some(text.to_owned()),
        Enum | Set if column.labels.iter().any(|label| label == text) => Some(text.to_owned()),
        Set if text.is_empty() => Some(String::new()),
        Date => temporal(text, "0000-00-00", 0),
        DateTime => temporal(text, "0000-00-00 00:00:00", column.scale?),
        Time => temporal(text, "00:00:00", column.scale?),
        _ if is_exact_number(column) => exact_number(text, column),
        _ => None,
    }
}

/// Only text that is in the usual form already, which `pattern` shows with zeros.
fn temporal(text: &str, pattern: &str, scale: u8) -> Option<String> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let shape = whole.chars().map(|it| if it.is_ascii_digit() { '0' } else { it });
    (shape.eq(pattern.chars()) && fraction.bytes().all(|byte| byte.is_ascii_digit())).then_some(())?;
    with_fraction(whole, fraction, scale)
}

fn with_fraction(whole: &str, fraction: &str, scale: u8) -> Option<String> {
    let (fraction, width) = (fraction.trim_end_matches('0'), usize::from(scale));
    (fraction.len() <= width)
        .then(|| if width == 0 { whole.to_owned() } else { format!("{whole}.{fraction:0<width$}") })
}
