//! SQL text as tokens. Everything that reads SQL does so through this lexer, which knows no grammar.

mod lexer;
pub(crate) mod mode;
mod words;

pub(crate) use self::lexer::{Comment, GENERATED, Kind, Tokens, comment_at};
use crate::server::Server;
use crate::value::Charset;

/// What decides how text splits into tokens. The default reads UTF-8, and the version comments of every server.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dialect {
    pub(crate) server: Server,
    pub(crate) sql_mode: u64,
    /// `None` is UTF-8.
    pub(crate) charset: Option<Charset>,
}

/// The first token of `sql`, in the default dialect.
pub(crate) fn tokens(sql: &[u8]) -> Tokens<'_> {
    Tokens::new(sql, Dialect::default())
}
