//! A column's definition.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::{opt, value as constant};
use nom::sequence::preceded;

use super::Tokens;
use super::data_type::data_type;
use super::default::default_clause;
use super::key::references;
use super::literal::{charset_clause, value};
use super::token::{Parsed, at_clause_end, column_name, group, keyword, name, skip, symbol};
use crate::schema::ddl::syntax::{
    CharsetClause, Clauses, ColumnClause, ColumnPosition, KeyClause, KeyKind, KeyPart, Target,
};
use crate::schema::{ColumnDefinition, DataType, Generated};
use crate::sql::Kind;
use crate::value::Charset;

#[derive(Clone, Copy)]
enum Attribute {
    Unsigned,
    Zerofill,
    Charset(CharsetClause),
    Nullable(bool),
    Invisible(bool),
    Generated(Generated),
    Key(KeyKind),
    Serial,
    Versioned,
    Irrelevant,
}

const PHRASES: &[(&str, Attribute)] = &[
    ("NOT NULL ENABLE|NOT NULL|AUTO_INCREMENT", Attribute::Nullable(false)),
    ("NULL", Attribute::Nullable(true)),
    ("UNSIGNED", Attribute::Unsigned),
    ("ZEROFILL", Attribute::Zerofill),
    ("PRIMARY KEY|KEY", Attribute::Key(KeyKind::Primary)),
    ("UNIQUE KEY|UNIQUE", Attribute::Key(KeyKind::Unique)),
    ("SERIAL DEFAULT VALUE", Attribute::Serial),
    ("BYTE", Attribute::Charset(CharsetClause::Named(Charset::BINARY))),
    ("ASCII", Attribute::Charset(CharsetClause::Named(Charset::LATIN1))),
    ("INVISIBLE", Attribute::Invisible(true)),
    ("VISIBLE", Attribute::Invisible(false)),
    ("AS ROW START", Attribute::Generated(Generated::RowStart)),
    ("AS ROW END", Attribute::Generated(Generated::RowEnd)),
    ("STORED|PERSISTENT", Attribute::Generated(Generated::Stored)),
    ("WITH SYSTEM VERSIONING", Attribute::Versioned),
    ("SIGNED|BINARY|GENERATED ALWAYS|VIRTUAL|WITHOUT SYSTEM VERSIONING", Attribute::Irrelevant),
    ("NOT SECONDARY|NOT ENFORCED|ENFORCED", Attribute::Irrelevant),
    // TokuDB's key, and PolarDB-X's kinds of AUTO_INCREMENT.
    ("CLUSTERING KEY|CLUSTERING|BY GROUP|BY SIMPLE|BY TIME", Attribute::Irrelevant),
];

/// What the clause says before the column's name.
#[derive(Default)]
pub(super) struct Prelude {
    pub(super) replaces: Option<Target>,
    pub(super) if_not_exists: bool,
    /// Whether the column is in a list in parentheses, where no word can move it.
    pub(super) is_listed: bool,
}

/// Adds a column to `clauses`, with any keys that it declares.
pub(super) fn column<'a>(input: Tokens<'a>, prelude: Prelude, clauses: &mut Clauses) -> Parsed<'a, ()> {
    let (offset, session) = (input.offset, input.session);
    let is_quoted = input.kind == Kind::QuotedName;
    let (at_type, name) = column_name(input)?;
    let (mut input, (mut definition, mut labels)) = data_type(at_type, name)?;
    // The server prints a definition with quoted names, and in utf8mb3.
    let is_printed = session.is_rewritten || is_quoted && !session.is_log();
    labels.iter_mut().for_each(|label| label.may_be_garbled &= is_printed);
    let serial = at_type.at("SERIAL");
    let (mut nullable, mut zerofill) = (serial.then_some(false), false);
    let (mut primary, mut unique, mut foreign) = (false, serial, false);
    let (mut default, mut counts_up) = (None, serial);
    while !at_clause_end(input) && !input.at("FIRST|AFTER|PARTITION BY|REMOVE PARTITIONING") {
        let start = input;
        let found;
        (input, found) = match attribute(input) {
            // A server has accepted this word, so it is some vendor's, and not a misspelt UNSIGNED.
            Err(nom::Err::Error(_)) if prelude.is_listed && session.is_from_a_server() => {
                (skip(input)?.0.past("KEY"), Attribute::Irrelevant)
            }
            other => other?,
        };
        definition.is_checked_json |= !session.is_log() && is_json_check(start, &definition);
        counts_up |= start.at("AUTO_INCREMENT|SERIAL");
        default = start.after("DEFAULT").map(|value| default_clause(value, input)).or(default);
        match found {
            Attribute::Unsigned => definition.unsigned = true,
            Attribute::Zerofill => (definition.unsigned, zerofill) = (true, true),
            Attribute::Charset(clause) => definition.charset = clause.resolve(definition.charset, None),
            Attribute::Nullable(value) => nullable = Some(value),
            Attribute::Invisible(value) => definition.invisible = value,
            Attribute::Generated(how) => definition.generated = Some(how),
            Attribute::Key(KeyKind::Primary) => primary = true,
            Attribute::Key(KeyKind::Foreign) => foreign = session.heeds_inline_references(),
            Attribute::Key(_) => unique = true,
            Attribute::Serial => (nullable, unique) = (Some(false), true),
            Attribute::Versioned => clauses.system_versioned = Some(true),
            Attribute::Irrelevant => {}
        }
    }
    definition.declared_type += if definition.unsigned { " unsigned" } else { "" };
    definition.declared_type += if zerofill { " zerofill" } else { "" };
    definition.unsigned |= serial;
    definition.nullable = match definition.generated {
        Some(Generated::RowStart | Generated::RowEnd) => false,
        Some(_) if session.server.is_mariadb() => nullable.unwrap_or(true),
        Some(_) if definition.data_type == DataType::Timestamp && session.generated_timestamps_ignore_null() => false,
        _ => nullable.unwrap_or(definition.data_type != DataType::Timestamp || session.timestamps_are_nullable()),
    };

    let Prelude { replaces, if_not_exists, .. } = prelude;
    // MariaDB makes one key of `PRIMARY KEY UNIQUE`, and MySQL two.
    unique &= !(primary && session.server.is_mariadb());
    let keys = [(primary, KeyKind::Primary), (unique, KeyKind::Unique), (foreign, KeyKind::Foreign)];
    clauses.keys.extend(keys.into_iter().filter(|&(declared, _)| declared).map(|(_, kind)| KeyClause {
        kind,
        name: None,
        parts: vec![KeyPart::Column(definition.name.clone(), 0)],
        using_hash: false,
        if_not_exists: if_not_exists || replaces.as_ref().is_some_and(|target| target.if_exists),
        offset,
    }));
    let first = keyword("FIRST").map(|()| ColumnPosition::First);
    let (input, place) =
        opt(alt((first, preceded(keyword("AFTER"), self::name).map(ColumnPosition::After)))).parse(input)?;
    clauses.columns.push(ColumnClause {
        definition,
        labels,
        replaces,
        if_not_exists,
        place,
        default,
        counts_up,
        offset,
    });
    Ok((input, ()))
}

/// Whether `input` is at `CHECK (json_valid(column))`, on a column of text.
fn is_json_check(input: Tokens<'_>, column: &ColumnDefinition) -> bool {
    use DataType::*;
    let (open, close) = (|| symbol(b'('), || symbol(b')'));
    let mut check = (keyword("CHECK"), open(), keyword("JSON_VALID"), open(), name, close(), close());
    matches!(column.data_type, Char | VarChar | TinyText | Text | MediumText | LongText)
        && check.parse(input).is_ok_and(|(_, (.., checked, _, _))| checked == column.name)
}

fn attribute(input: Tokens<'_>) -> Parsed<'_, Attribute> {
    if let Some(found) = PHRASES.iter().find_map(|&(phrases, found)| Some((input.after(phrases)?, found))) {
        return Ok(found);
    }
    let ucs2 = || Charset::from_name("ucs2").map_or(CharsetClause::Absent, CharsetClause::Named);
    let constraint = (keyword("CONSTRAINT"), |input| {
        if Tokens::at(input, "CHECK|REFERENCES") { Ok((input, ())) } else { name.map(drop).parse(input) }
    });
    let irrelevant = alt((
        preceded(keyword("DEFAULT|ON UPDATE|COMMENT|SRID|COLUMN_FORMAT|STORAGE"), value),
        preceded(keyword("CHECK"), group),
        constraint.map(drop),
        // An engine's own attributes, `REF_SYSTEM_ID` and the like.
        (name, symbol(b'='), value).map(drop),
        preceded(keyword("ENGINE_ATTRIBUTE|SECONDARY_ENGINE_ATTRIBUTE"), value),
        keyword("COMPRESSED"),
        // Percona's, MySQL 9's, PolarDB-X's and TiDB's.
        preceded(keyword("WITH COMPRESSION_DICTIONARY|MASKING POLICY|EXTERNAL_FORMAT|UNIT COUNT|INDEX|STEP"), value),
        (keyword("AUTO_RANDOM"), opt(group)).map(drop),
    ));
    alt((
        charset_clause.map(Attribute::Charset),
        keyword("UNICODE").map(|()| Attribute::Charset(ucs2())),
        constant(Attribute::Generated(Generated::Virtual), (keyword("AS"), group)),
        constant(Attribute::Key(KeyKind::Foreign), references),
        constant(Attribute::Irrelevant, irrelevant),
    ))
    .parse(input)
}
