//! The grammar. It keeps what a definition holds, and skips only what cannot change one.

mod alter;
mod column;
mod data_type;
mod default;
mod key;
mod literal;
mod moved_rows;
mod statement;
mod table;
mod token;

pub(super) use self::statement::parse;
use crate::schema::Session;

type Tokens<'a> = crate::sql::Tokens<'a, &'a Session>;
