//! A column's type, under any of its names.

use nom::Parser;
use nom::combinator::opt;

use super::Tokens;
use super::literal::label;
use super::token::{Parsed, list, name, number, parenthesized};
use crate::schema::ddl::syntax::Label;
use crate::schema::{ColumnDefinition, DataType};
use crate::sql::mode::{MAXDB, ORACLE, REAL_AS_FLOAT};
use crate::value::Charset;

const NATIONAL_VARCHAR: &str =
    "NATIONAL VARCHAR|NATIONAL CHAR VARYING|NATIONAL CHARACTER VARYING|NCHAR VARCHAR|NCHAR VARYING|NVARCHAR";
const NATIONAL_CHAR: &str = "NATIONAL CHAR|NATIONAL CHARACTER|NCHAR";

/// A phrase comes before any that it starts with.
const ALIASES: &[(&str, DataType)] = &[
    ("BOOL|BOOLEAN|INT1", DataType::TinyInt),
    ("INT2", DataType::SmallInt),
    ("INT3|MIDDLEINT", DataType::MediumInt),
    ("INTEGER|INT4", DataType::Int),
    ("INT8|SERIAL", DataType::BigInt),
    ("DEC|NUMERIC|FIXED|NUMBER", DataType::Decimal),
    ("FLOAT4", DataType::Float),
    ("DOUBLE PRECISION|FLOAT8|REAL", DataType::Double),
    ("SQL_TSI_YEAR", DataType::Year),
    (NATIONAL_VARCHAR, DataType::VarChar),
    ("CHAR VARYING|CHARACTER VARYING|VARCHARACTER|VARCHAR2", DataType::VarChar),
    (NATIONAL_CHAR, DataType::Char),
    ("CHARACTER", DataType::Char),
    ("RAW", DataType::VarBinary),
    ("LONG VARBINARY", DataType::MediumBlob),
    ("LONG VARCHAR|LONG VARCHARACTER|LONG CHAR VARYING|LONG CHARACTER VARYING|LONG", DataType::MediumText),
    ("CLOB|XMLTYPE", DataType::LongText),
    ("GEOMCOLLECTION", DataType::GeometryCollection),
];

/// Reads a type and its arguments into a column called `column_name`. A TEXT or BLOB keeps its length, if it has one.
pub(super) fn data_type(input: Tokens<'_>, column_name: String) -> Parsed<'_, (ColumnDefinition, Vec<Label>)> {
    use DataType::*;
    let (input, mode) = type_schema(input);
    let (at_arguments, named) = type_name(input)?;
    let (rest, numbers, labels, arguments): (_, _, _, Vec<_>) = if matches!(named, Enum | Set) {
        let (rest, labels) = parenthesized(list(label)).parse(at_arguments)?;
        let (labels, written) = labels.into_iter().unzip();
        (rest, Vec::new(), labels, written)
    } else {
        let (rest, numbers) = opt(parenthesized(list(number))).map(Option::unwrap_or_default).parse(at_arguments)?;
        let written = numbers.iter().map(u32::to_string).collect();
        (rest, numbers, Vec::new(), written)
    };
    let (first, second) = (numbers.first().copied(), numbers.get(1).copied());
    let mariadb = input.session.server.is_mariadb();
    let data_type = match named {
        Double if input.at("REAL") && input.mode(REAL_AS_FLOAT) => Float,
        Float if second.is_none() && first > Some(24) => Double,
        Decimal if input.at("NUMBER") && first.is_none() => Double,
        Date if mariadb && mode & ORACLE != 0 => DateTime,
        Timestamp if mode & MAXDB != 0 => DateTime,
        Blob if mariadb && input.mode(ORACLE) && first.is_none() => LongBlob,
        Json if mariadb => LongText,
        _ => named,
    };
    let (length, scale) = match data_type {
        Decimal => (first.filter(|&digits| digits > 0).or(Some(10)), second.or(Some(0))),
        Float | Double => (second.and(first), second),
        Time | DateTime | Timestamp => (None, first.or(Some(0))),
        Char | Binary => (first.or(Some(1)), None),
        Bit => (first.max(Some(1)), None),
        Vector => (first.or(Some(2048)), None),
        TinyInt if input.at("BOOL|BOOLEAN") => (Some(1), None),
        Year => (None, None),
        _ => (first, None),
    };
    let mut column = ColumnDefinition::new(column_name, data_type);
    column.length = length;
    column.scale = scale.map(u8::try_from).transpose().map_err(|_| at_arguments.mismatch())?;
    if input.at(NATIONAL_VARCHAR) || input.at(NATIONAL_CHAR) {
        column.charset = Some(Charset::UTF8MB3);
    } else if named == Json && mariadb {
        column.charset = Some(Charset::UTF8MB4);
    }
    if (named, data_type) != (Float, Double) {
        column.declared_type = words_between(input, at_arguments);
    }
    if !arguments.is_empty() {
        column.declared_type += &format!("({})", arguments.join(","));
    }
    Ok((rest, (column, labels)))
}

/// Passes a prefix such as `mariadb_schema.`, and gives the `sql_mode` that the type is to be read in.
fn type_schema(input: Tokens<'_>) -> (Tokens<'_>, u64) {
    let prefixes = [("mariadb_schema", 0), ("oracle_schema", ORACLE), ("maxdb_schema", MAXDB)];
    if let Ok((rest, prefix)) = name(input)
        && rest.at_symbol(b'.')
        && let Some(&(_, mode)) = prefixes.iter().find(|(known, _)| known.eq_ignore_ascii_case(&prefix))
    {
        return (rest.advance(), mode);
    }
    (input, input.session.sql_mode)
}

fn type_name(input: Tokens<'_>) -> Parsed<'_, DataType> {
    if let Some(found) = ALIASES.iter().find_map(|&(phrases, data_type)| Some((input.after(phrases)?, data_type))) {
        return Ok(found);
    }
    let (rest, name) = name(input)?;
    Ok((rest, DataType::from_name(&name).ok_or_else(|| input.failure("the column's type is not known"))?))
}

fn words_between(start: Tokens<'_>, end: Tokens<'_>) -> String {
    let words = std::iter::successors(Some(start), |word| Some(word.advance()));
    let words = words.take_while(|word| word.offset < end.offset).map(|word| String::from_utf8_lossy(word.text()));
    words.collect::<Vec<_>>().join(" ")
}
