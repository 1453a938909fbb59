//! Reads DDL, and applies it to a schema.

mod alter;
mod column;
mod effects;
mod execute;
mod fill;
mod keys;
mod labels;
mod parse;
mod rewritten;
mod scope;
mod syntax;
#[cfg(test)]
mod tests;
mod undo;

use self::execute::understand;
pub(crate) use self::undo::LoggedDdl;

/// Why a table's definition cannot be known after a statement.
#[derive(Clone, Debug)]
struct Problem {
    cause: String,
    /// In bytes from the start of the statement.
    offset: usize,
    is_contradiction: bool,
}

impl Problem {
    fn new(cause: impl Into<String>, offset: usize) -> Self {
        Self { cause: cause.into(), offset, is_contradiction: false }
    }

    /// The statement ran on the server, so the definition was not the one that the table had then.
    fn contradiction(fact: std::fmt::Arguments<'_>, offset: usize) -> Self {
        Self { cause: fact.to_string(), offset, is_contradiction: true }
    }
}

/// Compares the names of columns or keys, in which case never matters.
fn same_name(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b)
        || !a.is_ascii() && a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}
