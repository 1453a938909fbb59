//! A table's definition, as a schema-change message has it.

use super::connect::quoted;
use super::layout::declared_key;
use crate::schema::{ColumnDefinition, DataType, TableDefinition};
use crate::value::Charset;

pub(super) fn table_change(kind: &str, database: &str, name: &str, table: Option<&TableDefinition>) -> String {
    let id = quoted(&format!(r#""{}"."{}""#, database.replace('"', "\"\""), name.replace('"', "\"\"")));
    format!(r#"{{"type":"{kind}","id":{id},"table":{}}}"#, or_null(table.map(definition)))
}

fn definition(table: &TableDefinition) -> String {
    let key = list(declared_key(table).into_iter().flatten().map(|name| quoted(name)));
    let columns = list(table.columns.iter().zip(1..).map(|(it, position)| column(it, position)));
    let charset = charset(table.charset);
    format!(r#"{{"defaultCharsetName":{charset},"primaryKeyColumnNames":{key},"columns":{columns},"comment":null}}"#)
}

/// A definition does not keep defaults or `AUTO_INCREMENT`, so the members that tell of them are null.
fn column(column: &ColumnDefinition, position: usize) -> String {
    use DataType::*;
    let (type_name, written_length) = spelling(column);
    let length = match column.data_type {
        Decimal | Bit => column.length,
        Enum => Some(1),
        // The length of one letter a member, with commas.
        Set => Some((column.labels.len() as u32 * 2).saturating_sub(1)),
        _ => written_length,
    };
    let scale = column.scale.filter(|_| matches!(column.data_type, Decimal | Float | Double));
    let labels = column.labels.iter().map(|label| quoted(&format!("'{}'", label.replace('\'', "''"))));
    let members = [
        ("name", quoted(&column.name)),
        ("jdbcType", jdbc_type(column.data_type, &type_name).to_string()),
        ("nativeType", "null".to_owned()),
        ("typeName", quoted(&type_name)),
        ("typeExpression", quoted(&type_name)),
        ("charsetName", charset(column.charset.filter(|_| type_name != "JSON"))),
        ("length", or_null(length)),
        ("scale", or_null(scale)),
        ("position", position.to_string()),
        ("optional", column.nullable.to_string()),
        ("autoIncremented", "null".to_owned()),
        ("generated", "null".to_owned()),
        ("comment", "null".to_owned()),
        ("defaultValueExpression", "null".to_owned()),
        ("enumValues", or_null(matches!(column.data_type, Enum | Set).then(|| list(labels)))),
    ];
    format!("{{{}}}", members.map(|(name, json)| format!(r#""{name}":{json}"#)).join(","))
}

/// The type's words as they were written, in upper case, and its first argument.
fn spelling(column: &ColumnDefinition) -> (String, Option<u32>) {
    let declared = column.declared_type.to_ascii_uppercase();
    let (words, arguments) = declared.split_once('(').unwrap_or((&declared, ""));
    let length = arguments.split([',', ')']).next().and_then(|first| first.parse().ok());
    let name = match words {
        "SERIAL" => "BIGINT UNSIGNED",
        // Only a `FLOAT(P)` that the server made a DOUBLE has one argument.
        "DOUBLE" if length.is_some() && column.scale.is_none() => "FLOAT",
        words => words,
    };
    (format!("{name}{}", arguments.rsplit_once(')').map_or("", |(_, attributes)| attributes)), length)
}

/// The number in `java.sql.Types`.
fn jdbc_type(data_type: DataType, type_name: &str) -> i32 {
    use DataType::*;
    let is_written = |words: &[&str]| words.iter().any(|word| type_name.starts_with(word));
    let is_national = is_written(&["NATIONAL", "NCHAR", "NVARCHAR"]);
    match data_type {
        TinyInt if is_written(&["BOOL"]) => 16,
        TinyInt | SmallInt => 5,
        MediumInt | Int | Year => 4,
        BigInt => -5,
        Decimal if is_written(&["NUMERIC"]) => 2,
        Decimal => 3,
        Float | Double if is_written(&["REAL"]) => 7,
        Double if !is_written(&["FLOAT"]) || is_written(&["FLOAT8"]) => 8,
        Float | Double => 6,
        Bit => -7,
        Date => 91,
        Time => 92,
        DateTime => 93,
        Timestamp => 2014,
        Char if is_national => -15,
        VarChar if is_national => -9,
        Char | Enum | Set => 1,
        LongText if is_written(&["JSON"]) => 1111,
        VarChar | TinyText | Text | MediumText | LongText => 12,
        Binary => -2,
        VarBinary => -3,
        TinyBlob | Blob | MediumBlob | LongBlob => 2004,
        _ => 1111,
    }
}

fn charset(charset: Option<Charset>) -> String {
    or_null(charset.map(|charset| quoted(charset.name())))
}

fn or_null(json: Option<impl ToString>) -> String {
    json.map_or_else(|| "null".to_owned(), |json| json.to_string())
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(","))
}
