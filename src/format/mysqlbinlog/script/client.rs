//! Whether the `mysql` client would send a statement as it is. It splits its input by simpler rules than the server's.

use super::refusal;
use crate::error::Result;
use crate::event::{Event, Query};
use crate::format::event_info::identifier;
use crate::sql::{Dialect, Kind, Tokens};

pub(super) fn dialect(event: &Event, query: &Query<'_>) -> Dialect {
    let vars = query.status_vars();
    let charset = vars.client_collation().and_then(|collation| collation.charset());
    Dialect { server: event.format().server, sql_mode: vars.sql_mode().unwrap_or(0), charset }
}

/// Refuses SQL in which the client would find the end of a statement, or a command of its own.
pub(super) fn check(sql: &[u8], dialect: Dialect) -> Result<()> {
    if !sql.contains(&b'\\') && find(sql, b"/*").is_none() {
        return Ok(());
    }
    let (mut token, mut end) = (Tokens::new(sql, dialect), 0);
    loop {
        let gap = sql.get(end..token.offset).unwrap_or_default();
        let is_misread = match token.kind {
            Kind::Symbol(b';') => gap.ends_with(b"/*!*/"),
            Kind::Symbol(b'\\') => !token.rest().starts_with(b"\\N"),
            Kind::QuotedName => escapes_a_quote(token),
            Kind::Unclosed => true,
            _ => false,
        };
        if is_misread || hides_code(gap) {
            return Err(refusal("the mysql client would not send this statement as it is, so it cannot be replayed"));
        }
        if token.kind == Kind::End {
            return Ok(());
        }
        (end, token) = (token.offset + token.text().len(), token.advance());
    }
}

/// The same for a name that the script has to quote.
pub(super) fn check_name(name: &[u8]) -> Result<()> {
    let mut quoted = Vec::new();
    if name.contains(&b'\\') {
        identifier(name, &mut quoted);
    }
    check(&quoted, Dialect::default())
}

/// The server takes a backslash in a quoted name for itself, and most clients for an escape.
fn escapes_a_quote(name: Tokens<'_>) -> bool {
    let mut rest = name.text();
    let quote = rest.first().copied();
    while let Some(&byte) = rest.first() {
        if byte == b'\\' && rest.get(1).copied() == quote {
            return true;
        }
        let len = if byte == b'\\' { 2 } else { name.charset().char_len(rest).max(1) };
        rest = rest.get(len..).unwrap_or_default();
    }
    false
}

/// A client reads hints and version comments as code, even where the server skips them.
fn hides_code(gap: &[u8]) -> bool {
    let Some(start) = [&b"/*+"[..], b"/*!", b"/*M!"].into_iter().filter_map(|mark| find(gap, mark)).min() else {
        return false;
    };
    let code = gap.get(start..).unwrap_or_default();
    let is_open = |quote: &u8| code.iter().filter(|&byte| byte == quote).count() % 2 == 1;
    code.contains(&b'\\') || find(code, b"/*!*/;").is_some() || b"'\"`".iter().any(is_open)
}

fn find(text: &[u8], wanted: &[u8]) -> Option<usize> {
    text.windows(wanted.len()).position(|window| window == wanted)
}
