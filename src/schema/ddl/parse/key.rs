//! Keys, constraints and periods.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::opt;

use super::Tokens;
use super::token::{
    Parsed, at_clause_end, group, keyword, list, name, number, parenthesized, skip_until, symbol, table_name,
};
use crate::schema::ddl::syntax::{Clauses, KeyClause, KeyKind, KeyPart, PeriodClause};
use crate::sql::Kind;

/// More than any server allows.
const MAX_PARTS: usize = 64;
const CONSTRAINTS: &str = "PRIMARY|UNIQUE|FOREIGN|CHECK";

/// Whether an element of a table is something other than a column.
pub(super) fn at_key(input: Tokens<'_>) -> bool {
    input.at(CONSTRAINTS)
        || input.at("CONSTRAINT|KEY|INDEX|FULLTEXT|SPATIAL|VECTOR INDEX|VECTOR KEY|PERIOD FOR|PERIOD IF NOT EXISTS")
        || input.after("VECTOR").is_some_and(|rest| rest.at_symbol(b'(') || at_named_parts(rest))
        || input.at("GLOBAL UNIQUE|LOCAL UNIQUE")
        || after_vendors_kind(input).is_some()
}

/// Tells a key's name and parts from a type and its arguments.
fn at_named_parts(input: Tokens<'_>) -> bool {
    let open = input.advance();
    !input.at("ENUM|SET") && open.at_symbol(b'(') && matches!(open.advance().kind, Kind::Word | Kind::QuotedName)
}

/// Passes a vendor's words before `KEY` or `INDEX`. Any one word will do, as a column would have a type after it.
fn after_vendors_kind(input: Tokens<'_>) -> Option<Tokens<'_>> {
    let known = std::iter::successors(Some(input), |rest| rest.after("CLUSTERING|CLUSTERED|COLUMNAR|GLOBAL|LOCAL"));
    let any = (input.kind == Kind::Word).then(|| input.advance());
    known.last().into_iter().chain(any).find(|rest| rest.at("KEY|INDEX"))
}

/// Adds a key or a period to `clauses`, or skips a check.
pub(super) fn key<'a>(input: Tokens<'a>, clauses: &mut Clauses) -> Parsed<'a, ()> {
    if let Some(input) = input.after("PERIOD") {
        return period(input, clauses);
    }
    let offset = input.offset;
    let (input, constraint) = match input.after("CONSTRAINT").map(|rest| rest.past("IF NOT EXISTS")) {
        Some(rest) if !rest.at(CONSTRAINTS) => name.map(Some).parse(rest)?,
        rest => (rest.unwrap_or(input), None),
    };
    if input.at("CHECK") {
        return skip_until(input, at_clause_end);
    }
    let (input, kind) = key_kind(input);
    let (input, if_not_exists) = input.past("KEY|INDEX").flag("IF NOT EXISTS");
    let (input, own_name) = if input.at("USING") { (input, None) } else { opt(name).parse(input)? };
    let name = if kind == KeyKind::Foreign { constraint.or(own_name) } else { own_name.or(constraint) };
    let (input, using_hash) = algorithm(input);
    key_body(input, KeyClause { kind, name, parts: Vec::new(), using_hash, if_not_exists, offset }, clauses)
}

pub(super) fn key_kind(input: Tokens<'_>) -> (Tokens<'_>, KeyKind) {
    let (rest, kind) = [
        ("PRIMARY", KeyKind::Primary),
        ("UNIQUE|GLOBAL UNIQUE|LOCAL UNIQUE", KeyKind::Unique),
        ("FOREIGN", KeyKind::Foreign),
    ]
    .into_iter()
    .find_map(|(word, kind)| Some((input.after(word)?, kind)))
    .unwrap_or_else(|| (input.past("FULLTEXT|SPATIAL|VECTOR"), KeyKind::Plain));
    (after_vendors_kind(rest).unwrap_or(rest), kind)
}

/// Passes a `USING` clause, and tells whether it asks for a hash.
pub(super) fn algorithm(input: Tokens<'_>) -> (Tokens<'_>, bool) {
    input.after("USING|TYPE").map_or((input, false), |rest| (rest.advance(), rest.at("HASH")))
}

/// Completes `key` with its parts and options, and adds it to `clauses`.
pub(super) fn key_body<'a>(input: Tokens<'a>, mut key: KeyClause, clauses: &mut Clauses) -> Parsed<'a, ()> {
    let (rest, parts) = parenthesized(list(part)).parse(input)?;
    if parts.len() > MAX_PARTS {
        return Err(input.failure("a key has too many parts"));
    }
    key.parts = parts;
    let (rest, ()) = skip_until(rest, |next| {
        key.using_hash |= algorithm(next).1;
        at_clause_end(next)
    })?;
    clauses.keys.push(key);
    Ok((rest, ()))
}

fn part(input: Tokens<'_>) -> Parsed<'_, KeyPart> {
    let (input, part) = alt((
        group.map(|()| KeyPart::Expression),
        (name, keyword("WITHOUT OVERLAPS")).map(|_| KeyPart::Period),
        (name, opt(parenthesized(number))).map(|(name, prefix)| KeyPart::Column(name, prefix.unwrap_or(0))),
    ))
    .parse(input)?;
    Ok((input.past("ASC|DESC"), part))
}

fn period<'a>(input: Tokens<'a>, clauses: &mut Clauses) -> Parsed<'a, ()> {
    let (input, if_not_exists) = input.flag("IF NOT EXISTS");
    let (rest, ((), name, (start, (), end))) =
        (keyword("FOR"), name, parenthesized((name, symbol(b','), name))).parse(input)?;
    if !input.at("FOR SYSTEM_TIME") {
        clauses.period = Some(PeriodClause { name, columns: [start, end], if_not_exists });
    }
    Ok((rest, ()))
}

/// Skips a `REFERENCES` clause, whose `SET NULL` and `SET DEFAULT` are not the column's attributes.
pub(super) fn references(input: Tokens<'_>) -> Parsed<'_, ()> {
    let (mut input, _) = (keyword("REFERENCES"), table_name, opt(group)).parse(input)?;
    input = input.past("MATCH FULL|MATCH PARTIAL|MATCH SIMPLE");
    while let Some(rest) = input
        .after("ON DELETE|ON UPDATE")
        .and_then(|rest| rest.after("RESTRICT|CASCADE|SET NULL|SET DEFAULT|NO ACTION"))
    {
        input = rest;
    }
    Ok((input, ()))
}
