//! The clauses of ALTER TABLE that remove or move rows, for which no rows events are logged.

use nom::Parser;

use super::Tokens;
use super::token::{keyword, list, name, table_name};
use crate::schema::ddl::syntax::MovedRows;

/// What the clause at `input` does to rows, if anything.
pub(super) fn moved_rows(input: Tokens<'_>) -> Option<MovedRows> {
    let parsed = if input.at("TRUNCATE PARTITION ALL") {
        Some(MovedRows::All)
    } else if let Some(rest) = input.after("DROP PARTITION|TRUNCATE PARTITION") {
        list(name).parse(rest.past("IF EXISTS")).ok().map(|(_, names)| MovedRows::Partitions(names))
    } else if let Some(rest) = input.after("EXCHANGE PARTITION") {
        let parsed = (name, keyword("WITH TABLE"), table_name).parse(rest).ok();
        parsed.map(|(_, (partition, (), table))| MovedRows::Exchanged(partition, table))
    } else if input.at("DISCARD|IMPORT|CONVERT PARTITION|CONVERT TABLE") {
        None
    } else {
        return None;
    };
    Some(parsed.unwrap_or(MovedRows::Unknown))
}
