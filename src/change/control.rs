//! The statements that steer a transaction. The server writes these itself, so their spelling hardly varies.

use crate::sql::{Kind, Tokens, tokens};

const DUMMY: &[u8] = b"# Dummy event replacing event type ";

/// What a `Query` event does to its transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Control<'a> {
    Begin,
    Commit,
    Rollback,
    Savepoint(&'a [u8]),
    RollbackTo(&'a [u8]),
    XaStart(&'a [u8]),
    XaCommit(&'a [u8]),
    XaRollback(&'a [u8]),
    /// `XA END` or `RELEASE SAVEPOINT`.
    Nothing,
    /// MySQL's `CREATE TABLE ... START TRANSACTION`, after which come the rows of a `CREATE ... SELECT`.
    StatementThatBegins,
    Statement,
    /// What MariaDB sends in place of an event that the reader has not said that it knows, cut to that event's size.
    Dummy,
}

impl<'a> Control<'a> {
    #[inline]
    pub(crate) fn of(sql: &'a [u8]) -> Self {
        if sql == b"BEGIN" { Self::Begin } else { Self::parse(sql) }
    }

    fn parse(sql: &'a [u8]) -> Self {
        // MySQL ends each transaction on a table that has none with this.
        if sql == b"COMMIT" {
            return Self::Commit;
        }
        if sql.starts_with(b"#")
            && sql.iter().zip(DUMMY).all(|(byte, expected)| byte == expected)
            && !sql.contains(&b'\n')
        {
            return Self::Dummy;
        }
        let start = tokens(sql);
        let alone = |word| start.after(word).is_some_and(|next| next.kind == Kind::End);
        let rest = |next: Tokens<'a>| next.rest().trim_ascii_end();
        let after = |phrases| start.after(phrases).map(rest);
        if alone("BEGIN") {
            Self::Begin
        } else if alone("COMMIT") {
            Self::Commit
        } else if alone("ROLLBACK") {
            Self::Rollback
        } else if let Some(name) = after("SAVEPOINT") {
            Self::Savepoint(name)
        } else if let Some(name) = start.after("ROLLBACK TO|ROLLBACK WORK TO") {
            Self::RollbackTo(rest(name.after("SAVEPOINT").filter(|name| name.kind != Kind::End).unwrap_or(name)))
        } else if let Some(id) = after("XA START") {
            Self::XaStart(id)
        } else if let Some(id) = after("XA COMMIT") {
            if id.ends_with(b" ONE PHASE") { Self::Commit } else { Self::XaCommit(id) }
        } else if let Some(id) = after("XA ROLLBACK") {
            Self::XaRollback(id)
        } else if start.at("XA END|RELEASE SAVEPOINT") {
            Self::Nothing
        } else if sql.starts_with(b"CREATE TABLE ") && sql.ends_with(b" START TRANSACTION") {
            Self::StatementThatBegins
        } else {
            Self::Statement
        }
    }

    /// A savepoint's name in a form that can be compared: its quotes follow `sql_mode`, and it has a collation.
    pub(crate) fn savepoint_key(name: &[u8]) -> Vec<u8> {
        let name = match name {
            [quote @ (b'`' | b'"'), inside @ .., _] => {
                let mut doubled = false;
                let is_first_of_pair = |byte: &u8| {
                    doubled = byte == quote && !doubled;
                    byte != quote || doubled
                };
                inside.iter().copied().filter(is_first_of_pair).collect()
            }
            bare => bare.to_vec(),
        };
        super::savepoint_name::savepoint_key(&name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_read_as_the_server_reads_them() {
        assert_eq!(Control::of(b"/*M!100000 ROLLBACK */"), Control::Rollback);
        assert_eq!(Control::of(b"-- why\nROLLBACK /* to where */ TO `a b`"), Control::RollbackTo(b"`a b`"));
        assert_eq!(Control::of(b"--x\nCOMMIT"), Control::Statement);
    }
}
