//! A column's `DEFAULT`.

use super::Tokens;
use crate::schema::ddl::syntax::{DefaultClause, Literal};
use crate::sql::Kind;

/// MariaDB's `sql_mode`.
const EMPTY_STRING_IS_NULL: u64 = 1 << 32;

/// The default whose value starts at `value`, and ends before `rest`.
pub(super) fn default_clause(value: Tokens<'_>, rest: Tokens<'_>) -> DefaultClause {
    let tokens = std::iter::successors(Some(value), |token| Some(token.advance()));
    let last = tokens.take_while(|token| token.offset < rest.offset && !token.at_end()).last().unwrap_or(value);
    let written = value.source().get(value.offset..last.offset + last.text().len()).unwrap_or_default();
    let decode = |bytes: &[u8]| value.charset().decode(bytes).ok().map(Into::<String>::into);
    let sql = decode(written).unwrap_or_else(|| String::from_utf8_lossy(written).into_owned());
    let is_alone = last.offset == value.offset;
    let literal = match value.kind {
        Kind::String if is_alone => {
            let is_null = |text: &String| {
                text.is_empty() && value.session.server.is_mariadb() && value.mode(EMPTY_STRING_IS_NULL)
            };
            decode(&value.unquoted()).filter(|text| !is_null(text)).map_or(Literal::Other, Literal::String)
        }
        _ if is_alone && value.at("NULL") => Literal::Null,
        _ if is_alone && value.at("TRUE|FALSE") => Literal::Number(u8::from(value.at("TRUE")).to_string()),
        _ if last.kind == Kind::Number => Literal::Number(sql.clone()),
        _ => Literal::Other,
    };
    DefaultClause { sql, literal }
}
