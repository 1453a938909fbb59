//! What the text of a statement says about the rows that it changes.

use crate::event::{Event, Query};
use crate::schema::SchemaChangeKind;
use crate::sql::{Dialect, Kind, Tokens};
use crate::value::Collation;

pub(crate) fn tokens_of<'a>(event: &Event, query: &Query<'a>) -> Tokens<'a> {
    let vars = query.status_vars();
    let charset = vars.client_collation().and_then(Collation::charset);
    Tokens::new(query.sql(), Dialect { server: event.format().server, sql_mode: vars.sql_mode().unwrap_or(0), charset })
}

pub(crate) fn is_dml(statement: &Event) -> bool {
    let Ok(Some(query)) = statement.query() else { return false };
    let start = Tokens::new(query.sql(), Dialect { server: statement.format().server, ..Dialect::default() });
    start.at("INSERT|UPDATE|DELETE|REPLACE|LOAD|WITH|CALL|SELECT|DO|SET STATEMENT")
        && statement.schema_changes().is_empty()
}

/// Whether the statement wrote rows that are not in the log.
pub(crate) fn hides_rows(event: &Event, query: &Query<'_>) -> bool {
    let creates_table = event.schema_changes().iter().any(|change| change.kind == SchemaChangeKind::CreateTable);
    is_dml(event) || creates_table && tokens_of(event, query).onwards().any(|token| token.at("SELECT"))
}

/// The tables that DML may write to, each with its database if the text gives one. Where it joins tables or is of an
/// unusual kind, aliases, columns and keywords are among them.
pub(crate) fn targets_of(start: Tokens<'_>) -> impl Iterator<Item = (Option<String>, String)> {
    let (first, count, end) = if let Some(rest) = start.after("INSERT|REPLACE") {
        (rest.past("LOW_PRIORITY|DELAYED|HIGH_PRIORITY").past("IGNORE").past("INTO"), 1, None)
    } else if start.at("LOAD") {
        (start.onwards().find_map(|token| token.after("INTO TABLE")).unwrap_or(start), 1, None)
    } else if let Some(rest) = start.after("UPDATE") {
        (rest, usize::MAX, Some("SET"))
    } else if let Some(rest) = start.after("DELETE") {
        (rest.past("FROM"), usize::MAX, Some("WHERE"))
    } else {
        (start, usize::MAX, None)
    };
    names_from(first, end).take(count)
}

/// Each `name` and `name.name`, up to a keyword that is outside brackets.
pub(crate) fn names_from<'a>(
    first: Tokens<'a>,
    end: Option<&'static str>,
) -> impl Iterator<Item = (Option<String>, String)> + use<'a> {
    let places = first.onwards().scan((0_usize, false), move |(depth, is_after_dot), token| {
        *depth = (*depth + usize::from(token.at_symbol(b'('))).saturating_sub(token.at_symbol(b')').into());
        let is_part = std::mem::replace(is_after_dot, token.at_symbol(b'.'));
        let is_end = *depth == 0 && !is_part && end.is_some_and(|end| token.at(end));
        (!is_end).then_some((!is_part && matches!(token.kind, Kind::Word | Kind::QuotedName)).then_some(token))
    });
    places.flatten().filter_map(|token| token.qualified_name())
}
