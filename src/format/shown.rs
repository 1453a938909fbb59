//! What the text and JSON formats show of a change.

use super::snippet::Snippet;
use crate::change::Change;
use crate::event::Query;
use crate::table::{Column, Table};

#[derive(Clone, Debug, Default)]
pub(super) struct Shown {
    /// `None` for all.
    pub(super) columns: Option<Vec<String>>,
    pub(super) origin: bool,
}

impl Shown {
    /// For each of the table's columns, what `put_key` writes for its name, or `None` if it is not shown.
    pub(super) fn keys(&self, table: &Table, put_key: impl Fn(&str, &mut Vec<u8>)) -> Vec<Option<Snippet>> {
        let chosen = self.columns.as_ref().map(|names| {
            Vec::from_iter(names.iter().filter_map(|name| table.column_or_position(name)).map(Column::index))
        });
        let key = |column: &Column| {
            chosen.as_ref().is_none_or(|chosen| chosen.contains(&column.index())).then(|| {
                let mut text = Vec::new();
                put_key(&column.to_string(), &mut text);
                Snippet::new(text)
            })
        };
        table.columns().iter().map(key).collect()
    }
}

/// MariaDB logs the connection only with a statement.
pub(super) fn thread_id(change: &Change, query: Option<&Query<'_>>) -> Option<u32> {
    query.map(Query::thread_id).or(change.transaction().thread_id())
}

/// At most `limit` bytes, and no part of a UTF-8 character. The SQL behind rows is repeated for each of them, so in
/// full its size would count squared.
pub(super) fn start_of(sql: &[u8], limit: usize) -> &[u8] {
    let is_inside_character = |at: &usize| sql.get(*at).is_some_and(|byte| byte & 0xc0 == 0x80);
    let end = (limit.saturating_sub(3)..=limit).rfind(|at| !is_inside_character(at)).unwrap_or(limit);
    sql.get(..end).unwrap_or(sql)
}
