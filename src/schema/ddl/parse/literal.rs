//! Values, labels, and the names of character sets.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::opt;

use super::Tokens;
use super::token::{Parsed, column_name, group, keyword, name_or_string, skip, skip_until, symbol};
use crate::schema::ddl::syntax::{CharsetClause, Label};
use crate::sql::Kind;
use crate::value::Charset;

/// `CHARACTER SET x` or `COLLATE x`.
pub(super) fn charset_clause(input: Tokens<'_>) -> Parsed<'_, CharsetClause> {
    let (at_name, _) = (keyword("CHARACTER SET|CHAR SET|CHARSET|COLLATE"), opt(symbol(b'='))).parse(input)?;
    let (rest, name) = name_or_string(at_name)?;
    let is_utf8 = name.split('_').next().is_some_and(|charset| charset.eq_ignore_ascii_case("utf8"));
    let clause = match (Charset::from_collation_name(&name), input.at("COLLATE")) {
        (Some(_), _) if is_utf8 && input.session.utf8_is_utf8mb4() => CharsetClause::Named(Charset::UTF8MB4),
        (Some(charset), _) => CharsetClause::Named(charset),
        (None, false) if at_name.at("DEFAULT") => CharsetClause::Default,
        // These go with whichever character set applies.
        (None, true) if at_name.at("DEFAULT") || name.to_ascii_lowercase().starts_with("uca") => CharsetClause::Absent,
        (None, _) => return Err(at_name.failure("the character set is not known")),
    };
    Ok((rest, clause))
}

/// The character set among the options of a database or a sequence.
pub(super) fn charset_option(mut input: Tokens<'_>) -> Parsed<'_, CharsetClause> {
    let mut charset = CharsetClause::Absent;
    while !input.at_end() {
        let (rest, clause) = opt(charset_clause).parse(input)?;
        charset.update(clause.unwrap_or_default());
        input = if clause.is_some() { rest } else { skip(input)?.0 };
    }
    Ok((input, charset))
}

/// A label of an ENUM or SET, and its text as written.
pub(super) fn label(input: Tokens<'_>) -> Parsed<'_, (Label, String)> {
    let introduced = introducer(input);
    let start = if introduced.is_some() { input.advance() } else { input };
    let (last, bytes) = match (start.kind, start.text()) {
        (Kind::String, _) => (start, Some(start.unquoted())),
        (Kind::Word, [b'0', b'x', digits @ ..]) => (start, digits_to_bytes(digits, 4)),
        (Kind::Word, [b'0', b'b', digits @ ..]) => (start, digits_to_bytes(digits, 1)),
        (Kind::Word, [radix @ (b'x' | b'X' | b'b' | b'B')]) if start.advance().kind == Kind::String => {
            let bits = if radix.eq_ignore_ascii_case(&b'x') { 4 } else { 1 };
            (start.advance(), digits_to_bytes(&start.advance().unquoted(), bits))
        }
        _ => (start, None),
    };
    let bytes = bytes.ok_or_else(|| start.mismatch())?;
    let charset = introduced.or((start.kind == Kind::String).then(|| input.charset()));
    let written =
        if last.offset == start.offset { start.text().to_vec() } else { [start.text(), last.text()].concat() };
    let written = input.charset().decode(&written).unwrap_or_else(|_| String::from_utf8_lossy(&written)).into_owned();
    let may_be_garbled = start.kind == Kind::String && introduced.is_none() && written.contains('?');
    let charset = charset.filter(|&charset| charset != Charset::BINARY);
    Ok((last.advance(), (Label { bytes, charset, may_be_garbled }, written)))
}

fn introducer(input: Tokens<'_>) -> Option<Charset> {
    match (input.kind, input.text()) {
        (Kind::Word, [b'_', name @ ..]) => Charset::from_name(str::from_utf8(name).ok()?),
        (Kind::Word, [b'n' | b'N']) if input.advance().kind == Kind::String => Some(Charset::UTF8MB3),
        _ => None,
    }
}

/// Each digit gives `bits` bits, and the first byte is padded with zeros.
fn digits_to_bytes(digits: &[u8], bits: usize) -> Option<Vec<u8>> {
    let byte = |digits: &[u8]| u8::from_str_radix(str::from_utf8(digits).ok()?, 1 << bits).ok();
    digits.rchunks(8 / bits).rev().map(byte).collect()
}

/// Skips a default or the value of an option. Operators need parentheses there, except after MariaDB's `@name :=`.
pub(super) fn value(input: Tokens<'_>) -> Parsed<'_, ()> {
    let is_operator = |next: &Tokens<'_>| {
        matches!(next.kind, Kind::Symbol(symbol) if b":=+-*/%<>!&|^~".contains(&symbol))
            || next.at("AND|OR|XOR|DIV|MOD")
    };
    let (mut rest, ()) = term(input)?;
    let assigns = input.at_symbol(b'@') && rest.at_symbol(b':');
    while assigns && is_operator(&rest) {
        (rest, ()) = term(rest.onwards().find(|next| !is_operator(next)).ok_or_else(|| rest.mismatch())?)?;
    }
    Ok((rest, ()))
}

fn term(mut input: Tokens<'_>) -> Parsed<'_, ()> {
    while matches!(input.kind, Kind::Symbol(b'+' | b'-' | b'@')) {
        input = input.advance();
    }
    if introducer(input).is_some() {
        input = input.advance();
    }
    input = input.past("NEXT VALUE FOR|PREVIOUS VALUE FOR");
    let (mut rest, ()) = match input.kind {
        Kind::Number | Kind::String | Kind::Symbol(b'(') => skip(input)?,
        // `\N`, and ODBC's `{d '2020-01-01'}`.
        Kind::Symbol(b'\\') => skip(input.advance())?,
        Kind::Symbol(b'{') => skip(skip_until(input, |next| next.at_symbol(b'}'))?.0)?,
        _ => alt((case, (column_name, opt(group)).map(drop))).parse(input)?,
    };
    // Strings join up, and follow words such as `DATE` and `x`.
    while rest.kind == Kind::String {
        rest = rest.advance();
    }
    Ok((rest, ()))
}

fn case(input: Tokens<'_>) -> Parsed<'_, ()> {
    let (input, ()) = keyword("CASE")(input)?;
    let mut depth = 1_usize;
    let (input, ()) = skip_until(input, |next| {
        depth = depth + usize::from(next.at("CASE")) - usize::from(next.at("END"));
        depth == 0
    })
    .map_err(|_| input.failure("a CASE has no END"))?;
    skip(input)
}
