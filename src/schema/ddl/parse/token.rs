//! The smallest parsers: keywords, symbols, names, lists, and skipping.

use nom::Parser;
use nom::combinator::opt;
use nom::error::{ErrorKind, ParseError};
use nom::sequence::{delimited, preceded};

use super::Tokens;
use crate::schema::ddl::Problem;
use crate::schema::ddl::syntax::TableName;
use crate::sql::Kind;

/// Several times what a server allows. With the limits on columns and keys, it bounds the cost of comparing names.
const MAX_NAME_BYTES: usize = 1024;
const NOT_UNDERSTOOD: &str = "the DDL is not understood";

/// Where and why parsing stopped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stop {
    offset: usize,
    cause: &'static str,
}

pub(super) type Parsed<'a, T> = nom::IResult<Tokens<'a>, T, Stop>;

impl ParseError<Tokens<'_>> for Stop {
    fn from_error_kind(input: Tokens<'_>, _: ErrorKind) -> Self {
        Self { offset: input.offset, cause: NOT_UNDERSTOOD }
    }

    fn append(_: Tokens<'_>, _: ErrorKind, other: Self) -> Self {
        other
    }

    fn or(self, other: Self) -> Self {
        if other.offset > self.offset { other } else { self }
    }
}

impl From<nom::Err<Stop>> for Problem {
    fn from(error: nom::Err<Stop>) -> Self {
        match error {
            nom::Err::Error(stop) | nom::Err::Failure(stop) => Self::new(stop.cause, stop.offset),
            nom::Err::Incomplete(_) => Self::new(NOT_UNDERSTOOD, 0),
        }
    }
}

impl<'a> Tokens<'a> {
    /// An error after which another rule may be tried.
    pub(super) fn mismatch(self) -> nom::Err<Stop> {
        nom::Err::Error(Stop { offset: self.offset, cause: NOT_UNDERSTOOD })
    }

    /// An error that ends parsing.
    pub(super) fn failure(self, cause: &'static str) -> nom::Err<Stop> {
        nom::Err::Failure(Stop { offset: self.offset, cause })
    }
}

/// See [`Tokens::after`].
pub(super) fn keyword<'a>(phrases: &'static str) -> impl Fn(Tokens<'a>) -> Parsed<'a, ()> {
    move |input| input.after(phrases).map(|rest| (rest, ())).ok_or_else(|| input.mismatch())
}

pub(super) fn token<'a>(kind: Kind) -> impl Fn(Tokens<'a>) -> Parsed<'a, ()> {
    move |input| if input.kind == kind { Ok((input.advance(), ())) } else { Err(input.mismatch()) }
}

pub(super) fn symbol<'a>(symbol: u8) -> impl Fn(Tokens<'a>) -> Parsed<'a, ()> {
    token(Kind::Symbol(symbol))
}

pub(super) fn end(input: Tokens<'_>) -> Parsed<'_, ()> {
    if input.at_end() { Ok((input, ())) } else { Err(input.mismatch()) }
}

pub(super) fn name(input: Tokens<'_>) -> Parsed<'_, String> {
    let bytes = match input.kind {
        // With `sql_quote_show_create` off, the server does not quote a name such as `2e0`.
        Kind::Word | Kind::Number => input.text().to_vec(),
        Kind::QuotedName => input.unquoted(),
        // `SET STATEMENT sql_mode = ...` is parsed in the session's mode, but logged with its own.
        Kind::String if input.text().starts_with(b"\"") && input.session.server.is_mariadb() => input.unquoted(),
        _ => return Err(input.mismatch()),
    };
    if bytes.len() > MAX_NAME_BYTES {
        return Err(input.failure("a name is too long"));
    }
    let charset = if input.kind == Kind::Word { input.word_charset() } else { input.charset() };
    let name = charset.decode(&bytes).map_err(|_| input.failure("a name cannot be decoded"))?;
    Ok((input.advance(), name.into_owned()))
}

/// The name of a character set, a collation or an engine, which may be written as a string.
pub(super) fn name_or_string(input: Tokens<'_>) -> Parsed<'_, String> {
    match input.kind {
        Kind::String => Ok((input.advance(), String::from_utf8_lossy(&input.unquoted()).into_owned())),
        _ => name(input),
    }
}

/// A name, less the database and table that may stand before it.
pub(super) fn column_name(input: Tokens<'_>) -> Parsed<'_, String> {
    let (mut input, mut last) = name(input.past_symbol(b'.'))?;
    while input.at_symbol(b'.') {
        (input, last) = name(input.advance())?;
    }
    Ok((input, last))
}

pub(super) fn table_name(input: Tokens<'_>) -> Parsed<'_, TableName> {
    let offset = input.offset;
    (name, opt(preceded(symbol(b'.'), name)))
        .map(|names| match names {
            (database, Some(name)) => TableName { database: Some(database), name, offset },
            (name, None) => TableName { database: None, name, offset },
        })
        .parse(input.past_symbol(b'.'))
}

/// A length. The servers drop a fraction.
pub(super) fn number(input: Tokens<'_>) -> Parsed<'_, u32> {
    let (rest, ()) = token(Kind::Number)(input)?;
    let digits = input.text().iter().take_while(|byte| byte.is_ascii_digit());
    Ok((rest, digits.fold(0, |sum: u32, digit| sum.saturating_mul(10).saturating_add(u32::from(digit - b'0')))))
}

/// One or more of `item`, with commas between them.
pub(super) fn list<'a, T>(
    mut item: impl Parser<Tokens<'a>, Output = T, Error = Stop>,
) -> impl FnMut(Tokens<'a>) -> Parsed<'a, Vec<T>> {
    move |mut input| {
        let mut items = Vec::new();
        loop {
            let (rest, found) = item.parse(input)?;
            items.push(found);
            if !rest.at_symbol(b',') {
                return Ok((rest, items));
            }
            input = rest.advance();
        }
    }
}

pub(super) fn parenthesized<'a, T>(
    inner: impl Parser<Tokens<'a>, Output = T, Error = Stop>,
) -> impl Parser<Tokens<'a>, Output = T, Error = Stop> {
    delimited(symbol(b'('), inner, symbol(b')'))
}

/// Skips from an opening parenthesis to its partner.
pub(super) fn group(input: Tokens<'_>) -> Parsed<'_, ()> {
    if input.at_symbol(b'(') { skip(input) } else { Err(input.mismatch()) }
}

/// Skips one token, or all that a parenthesis opens.
pub(super) fn skip(mut input: Tokens<'_>) -> Parsed<'_, ()> {
    let mut depth = 0_usize;
    loop {
        match input.kind {
            Kind::Symbol(b'(') => depth += 1,
            Kind::Symbol(b')') if depth > 0 => depth -= 1,
            Kind::Symbol(b')' | b';') | Kind::Unclosed | Kind::End => return Err(input.mismatch()),
            _ => {}
        }
        input = input.advance();
        if depth == 0 {
            return Ok((input, ()));
        }
    }
}

/// Skips up to the first place outside parentheses where `stop` holds.
pub(super) fn skip_until<'a>(mut input: Tokens<'a>, mut stop: impl FnMut(Tokens<'a>) -> bool) -> Parsed<'a, ()> {
    while !stop(input) {
        (input, ()) = skip(input)?;
    }
    Ok((input, ()))
}

pub(super) fn at_clause_end(input: Tokens<'_>) -> bool {
    matches!(input.kind, Kind::Symbol(b',' | b')' | b';') | Kind::End)
}

/// Skips MariaDB's `WAIT n` or `NOWAIT`.
pub(super) fn past_wait(input: Tokens<'_>) -> Tokens<'_> {
    input.after("WAIT").map_or_else(|| input.past("NOWAIT"), Tokens::advance)
}
