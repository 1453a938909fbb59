//! What follows the name in CREATE TABLE, and the options that ALTER TABLE shares with it.

use nom::Parser;
use nom::branch::alt;
use nom::sequence::{preceded, terminated};

use super::Tokens;
use super::column::{Prelude, column};
use super::data_type::data_type;
use super::key::{at_key, key};
use super::literal::{charset_clause, charset_option, value};
use super::token::{
    Parsed, end, keyword, list, name, name_or_string, parenthesized, skip, skip_until, symbol, table_name,
};
use crate::schema::ddl::syntax::{Clauses, TableBody};

/// The options that need no `=`. Any name can have one, since engines define their own.
const OPTIONS: &str = "ALGORITHM|AUTO_INCREMENT|AUTOEXTEND_SIZE|AVG_ROW_LENGTH|CHECKSUM|COMMENT|COMPRESSION|CONNECTION|\
    DATA DIRECTORY|DELAY_KEY_WRITE|ENCRYPTION|ENGINE_ATTRIBUTE|INDEX DIRECTORY|INSERT_METHOD|KEY_BLOCK_SIZE|LOCK|\
    MAX_ROWS|MIN_ROWS|PACK_KEYS|PAGE_CHECKSUM|PASSWORD|ROW_FORMAT|SECONDARY_ENGINE|SECONDARY_ENGINE_ATTRIBUTE|\
    STATS_AUTO_RECALC|STATS_PERSISTENT|STATS_SAMPLE_PAGES|STORAGE|TABLE_CHECKSUM|TABLESPACE|TRANSACTIONAL|UNION";

/// The table that holds a MariaDB sequence of the type `TYPE`.
const SEQUENCE: &str = "(next_not_cached_value TYPE NOT NULL, minimum_value TYPE NOT NULL,
    maximum_value TYPE NOT NULL, start_value TYPE NOT NULL, increment bigint(21) NOT NULL,
    cache_size bigint(21) unsigned NOT NULL, cycle_option tinyint(1) unsigned NOT NULL,
    cycle_count bigint(21) NOT NULL)";

pub(super) fn table_body(input: Tokens<'_>) -> Parsed<'_, TableBody> {
    let like = || preceded(keyword("LIKE"), table_name);
    if input.past_symbol(b'(').at("LIKE") {
        return terminated(alt((like(), parenthesized(like()))), end).map(TableBody::Like).parse(input);
    }
    let mut clauses = Clauses::default();
    let mut input =
        if input.at_symbol(b'(') && !at_query(input) { elements(input, false, &mut clauses)?.0 } else { input };
    while !input.at_end() {
        (input, ()) = match option(input, &mut clauses) {
            Err(nom::Err::Error(_)) if at_query(input) => {
                return Err(input.failure("the table takes its columns from a query"));
            }
            // Partitions, commas, and the `START TRANSACTION` of a rewritten `CREATE ... SELECT`.
            Err(nom::Err::Error(_)) => skip(input),
            other => other,
        }?;
    }
    if clauses.columns.is_empty() {
        return Err(input.failure("the statement declares no columns"));
    }
    Ok((input, TableBody::Clauses(Box::new(clauses))))
}

pub(super) fn sequence_body(input: Tokens<'_>) -> Parsed<'_, TableBody> {
    let (at_type, ()) = skip_until(input, |next| next.at_end() || next.at("AS"))?;
    let (rest, value_type) = match at_type.after("AS") {
        Some(at_type) => {
            let (rest, (column, _)) = data_type(at_type, String::new())?;
            (rest, column.declared_type + if rest.at("UNSIGNED|ZEROFILL") { " unsigned" } else { "" })
        }
        None => (at_type, "bigint(21)".to_owned()),
    };
    let (rest, ()) = sequence_options(rest)?;
    let mut clauses = Clauses { charset: charset_option(input)?.1, sequence: Some(true), ..Clauses::default() };
    let columns = SEQUENCE.replace("TYPE", &value_type);
    elements(Tokens::new(columns.as_bytes(), input.session), false, &mut clauses).map_err(|_| at_type.mismatch())?;
    Ok((rest, TableBody::Clauses(Box::new(clauses))))
}

/// Skips the options of a sequence, unless they change its columns.
pub(super) fn sequence_options(input: Tokens<'_>) -> Parsed<'_, ()> {
    let (rest, ()) = skip_until(input, |next| next.at_end() || next.at("AS"))?;
    if rest.at_end() { Ok((rest, ())) } else { Err(rest.failure("changing the type of a sequence is not supported")) }
}

fn at_query(mut input: Tokens<'_>) -> bool {
    while input.at_symbol(b'(') {
        input = input.advance();
    }
    input.at("AS|SELECT|TABLE|VALUES|WITH") && !input.at("WITH COLUMN GROUP")
}

/// Adds a list of columns and keys in parentheses to `clauses`.
pub(super) fn elements<'a>(input: Tokens<'a>, if_not_exists: bool, clauses: &mut Clauses) -> Parsed<'a, ()> {
    let element = |input| match at_key(input) {
        true => key(input, clauses),
        false => column(input, Prelude { replaces: None, if_not_exists, is_listed: true }, clauses),
    };
    parenthesized(list(element)).map(drop).parse(input)
}

/// Adds one table option to `clauses`.
pub(super) fn option<'a>(input: Tokens<'a>, clauses: &mut Clauses) -> Parsed<'a, ()> {
    if let Some(rest) = input.after("WITH SYSTEM VERSIONING") {
        clauses.system_versioned = Some(true);
        return Ok((rest, ()));
    }
    if let Some(rest) = input.after("SEQUENCE").map(|rest| rest.past_symbol(b'=')) {
        clauses.sequence = Some(rest.text() == b"1");
        return skip(rest);
    }
    if let Some(rest) = input.after("ENGINE") {
        let (rest, engine) = name_or_string(rest.past_symbol(b'='))?;
        clauses.engine = Some(engine.to_ascii_lowercase());
        return Ok((rest, ()));
    }
    alt((
        (|input: Tokens<'a>| charset_clause(input.past("DEFAULT"))).map(|clause| clauses.charset.update(clause)),
        (name, symbol(b'='), value).map(drop),
        preceded(keyword(OPTIONS), |rest: Tokens<'a>| skip(rest.past_symbol(b'='))),
    ))
    .parse(input)
}
