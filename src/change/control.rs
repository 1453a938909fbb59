//! The statements that steer a transaction. The server writes these itself, so their spelling hardly varies.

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
}

impl<'a> Control<'a> {
    #[inline]
    pub(crate) fn of(sql: &'a [u8]) -> Self {
        if sql == b"BEGIN" { Self::Begin } else { Self::parse(sql) }
    }

    fn parse(sql: &'a [u8]) -> Self {
        let after = |words: &[&str]| words.iter().try_fold(sql, |rest, word| after_word(rest, word));
        let alone = |words: &[&str]| after(words).is_some_and(<[u8]>::is_empty);
        if alone(&["BEGIN"]) {
            Self::Begin
        } else if alone(&["COMMIT"]) {
            Self::Commit
        } else if alone(&["ROLLBACK"]) {
            Self::Rollback
        } else if let Some(name) = after(&["SAVEPOINT"]) {
            Self::Savepoint(name)
        } else if let Some(name) = after(&["ROLLBACK", "TO"]).or(after(&["ROLLBACK", "WORK", "TO"])) {
            Self::RollbackTo(after_word(name, "SAVEPOINT").filter(|name| !name.is_empty()).unwrap_or(name))
        } else if let Some(id) = after(&["XA", "START"]) {
            Self::XaStart(id)
        } else if let Some(id) = after(&["XA", "COMMIT"]) {
            if id.ends_with(b" ONE PHASE") { Self::Commit } else { Self::XaCommit(id) }
        } else if let Some(id) = after(&["XA", "ROLLBACK"]) {
            Self::XaRollback(id)
        } else if after(&["XA", "END"]).or(after(&["RELEASE", "SAVEPOINT"])).is_some() {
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

fn after_word<'a>(sql: &'a [u8], word: &str) -> Option<&'a [u8]> {
    let (first, rest) = first_word(sql);
    first.eq_ignore_ascii_case(word.as_bytes()).then(|| rest.trim_ascii())
}

/// The first word after any comments, and what follows it.
pub(crate) fn first_word(mut sql: &[u8]) -> (&[u8], &[u8]) {
    fn past<'a>(text: &'a [u8], end: &[u8]) -> &'a [u8] {
        let at = text.windows(end.len()).position(|window| window == end);
        at.and_then(|at| text.get(at + end.len()..)).unwrap_or_default()
    }
    loop {
        sql = match sql.trim_ascii_start() {
            [b'/', b'*', b'!', code @ ..] => {
                code.get(code.iter().take_while(|b| b.is_ascii_digit()).count()..).unwrap_or_default()
            }
            [b'/', b'*', comment @ ..] => past(comment, b"*/"),
            [b'#', comment @ ..] | [b'-', b'-', comment @ ..] => past(comment, b"\n"),
            text => {
                let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
                return text.split_at_checked(text.iter().take_while(is_in_word).count()).unwrap_or_default();
            }
        };
    }
}
