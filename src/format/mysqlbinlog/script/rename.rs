//! `--rewrite-db` inside a statement. Left as it is, `DROP TABLE shop.orders` would reach the old database.

use std::borrow::Cow;

use super::refusal;
use crate::error::Result;
use crate::format::event_info::identifier;
use crate::format::mysqlbinlog::events::Renames;
use crate::sql::{Dialect, Kind, Tokens};
use crate::value::Charset;

/// Renames the databases that qualify a name, and that of a `CREATE`, `ALTER` or `DROP DATABASE`.
pub(super) fn in_sql<'a>(sql: &'a [u8], dialect: Dialect, renames: &Renames) -> Result<Cow<'a, [u8]>> {
    if renames.0.is_empty() {
        return Ok(sql.into());
    }
    let first = Tokens::new(sql, dialect);
    // `SET STATEMENT` or a routine's heading can come before it.
    let after_kind = |at: Tokens<'a>| at.after("CREATE OR REPLACE|CREATE|ALTER|DROP")?.after("DATABASE|SCHEMA");
    let (mut renamed, mut copied, mut before, mut subject) = (Vec::new(), 0, Kind::End, None);
    let (mut has_qualifier, mut has_namesake, mut is_trigger) = (false, false, false);
    for token in first.onwards().take_while(|token| token.kind != Kind::End) {
        let before = std::mem::replace(&mut before, token.kind);
        subject = after_kind(token).map(|next| next.past("IF NOT EXISTS|IF EXISTS").offset).or(subject);
        is_trigger |= token.at("FOR EACH ROW");
        let is_name = matches!(token.kind, Kind::Word | Kind::QuotedName) && before != Kind::Symbol(b'@');
        let Some(name) = is_name.then(|| token.content()).flatten() else { continue };
        let is_subject = subject == Some(token.offset);
        if !is_subject && (before == Kind::Symbol(b'.') || !token.advance().at_symbol(b'.')) {
            has_namesake |= renames.0.get(&name).is_some_and(|new| *new != name);
            continue;
        }
        let Some(new) = renames.0.get(&name) else {
            // With `lower_case_table_names`, DDL is logged as it was typed.
            if renames.0.keys().any(|old| old.to_lowercase() == name.to_lowercase()) {
                return Err(refusal(format!(
                    "{name:?} in this statement may be the database in another case; give --rewrite-db for that too, \
                     as {:?} if it is not",
                    format!("{name}->{name}")
                )));
            }
            continue;
        };
        if *new == name {
            continue;
        }
        has_namesake |= is_trigger && matches!(&*name.to_lowercase(), "old" | "new");
        has_qualifier |= !is_subject;
        if !new.is_ascii() && ![Charset::UTF8MB4, Charset::UTF8MB3].contains(&token.charset()) {
            return Err(refusal("this statement is not in UTF-8, so --rewrite-db can give it only an ASCII name"));
        }
        renamed.extend_from_slice(sql.get(copied..token.offset).unwrap_or_default());
        // With the original, the new database has to be made by hand first.
        if is_subject && first.after("CREATE DATABASE|CREATE SCHEMA").map(|next| next.offset) == subject {
            renamed.extend_from_slice(b" IF NOT EXISTS ");
        }
        identifier(new.as_bytes(), &mut renamed);
        copied = token.offset + token.text().len();
    }
    // Only a statement with columns in it can qualify one by a table's name.
    if has_qualifier && has_namesake && !first.at("DROP|RENAME|TRUNCATE") {
        return Err(refusal(
            "--rewrite-db cannot tell the database from a table, alias or column of the same name in this statement",
        ));
    }
    renamed.extend_from_slice(sql.get(copied..).unwrap_or_default());
    Ok(renamed.into())
}
