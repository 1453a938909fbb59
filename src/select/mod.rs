//! Choosing changes by table, value, operation, origin, time, position and GTID.

#[cfg(feature = "regex")]
pub(crate) mod canal;
mod condition;
mod explain;
mod expression;
mod filter;
mod glob;
#[cfg(feature = "regex")]
pub(crate) mod maxwell;
mod moment;
mod number;
mod plan;
mod span;
mod statements;

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use self::condition::Condition;
use self::expression::{Expression, Reference, Test};
pub(crate) use self::filter::Filter;
use self::glob::TableGlob;
pub(crate) use self::span::Span;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Cell, Operation, RowChange};
use crate::position::{GtidSet, Position};
use crate::value::{DateTime, Timestamp};

/// Which changes to deliver. A change has to pass every kind of rule that is given.
///
/// The rows of a table that is not selected are never decoded.
///
/// ```
/// let selection = binlogue::Selection::new().table("shop.order*")?.where_equals("id", "42");
/// let selection = binlogue::Selection::new().filter("status IN ('new', 'paid') AND new.price < old.price")?;
/// # Ok::<(), binlogue::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub(crate) start_position: Option<Position>,
    pub(crate) stop_position: Option<Position>,
    pub(crate) start_time: Option<Timestamp>,
    pub(crate) stop_time: Option<Timestamp>,
    pub(crate) include_gtids: Option<GtidSet>,
    pub(crate) exclude_gtids: Option<GtidSet>,
    pub(crate) server_ids: Vec<u32>,
    thread_ids: Vec<u32>,
    /// `None` stands for statements.
    operations: Vec<Option<Operation>>,
    #[cfg(feature = "regex")]
    patterns: Vec<regex::bytes::Regex>,
    databases: Vec<String>,
    tables: Vec<TableGlob>,
    /// The columns that the next two refer to.
    names: Vec<String>,
    /// Every [`where_equals`](Self::where_equals), as one image has to satisfy them all.
    conditions: Option<Expression>,
    expressions: Vec<Expression>,
    zone: Zone,
    #[cfg(feature = "regex")]
    canal: canal::CanalFilter,
    #[cfg(feature = "regex")]
    maxwell: Option<maxwell::MaxwellFilter>,
    /// Whether any rule looks inside transactions.
    pub(crate) filters: bool,
    /// Whether any goes by tables, values or operations, which a statement's text does not tell exactly.
    #[cfg_attr(not(feature = "mysqlbinlog"), expect(dead_code, reason = "only a replay asks"))]
    pub(crate) chooses_rows: bool,
    warnings: Vec<Error>,
}

impl Selection {
    /// Selects everything.
    pub fn new() -> Self {
        Self::default()
    }

    /// Selects a database by its exact name. Call it again to add another.
    #[must_use]
    pub fn database(mut self, name: impl Into<String>) -> Self {
        self.databases.push(name.into());
        self.with_new_rule()
    }

    /// Selects the tables that match `DATABASE.TABLE`. Call it again to add more.
    ///
    /// In either name, `*` is any text and `?` any character. Case matters. Text in backquotes is literal.
    ///
    /// # Errors
    ///
    /// If the pattern is not two names with a dot between them.
    pub fn table(mut self, pattern: &str) -> Result<Self> {
        self.tables.push(TableGlob::parse(pattern)?);
        Ok(self.with_new_rule())
    }

    /// Selects the changes whose before or after image has this value. If called again, one image must have them all.
    ///
    /// `column` is a name in any case, or `@1` for the first column. `value` is compared with what `SELECT` prints:
    /// a number by its value, `NULL` for NULL, an ENUM by its label, binary data as `0x` and hexadecimal, and a
    /// TIMESTAMP in UTC, also as RFC 3339. A value that cannot be decoded matches; a table without the column does not.
    #[must_use]
    pub fn where_equals(mut self, column: impl Into<String>, value: impl Into<String>) -> Self {
        let column = Reference { name: index_of(column.into(), &mut self.names), image: None };
        let test = Expression::Test(column, Test::Where(Condition::new(value.into())));
        if let Expression::All(all) = self.conditions.get_or_insert(Expression::All(Vec::new())) {
            all.push(test);
        }
        self.with_new_rule()
    }

    /// Selects the changes for whose before or after image an SQL condition is true. If called again, a change has to
    /// pass each.
    ///
    /// It has `=`, `!=`, `<`, `<=`, `>`, `>=`, `<=>`, `IN`, `BETWEEN`, `LIKE`, `IS NULL`, `AND`, `OR`, `NOT` and
    /// brackets. A column is a name or `@1`, and `old.c` and `new.c` name one image. Values compare as in a server
    /// under a binary collation. A test of a column that a table or an image lacks is unknown, like one of NULL.
    /// Only the columns that it names are decoded.
    ///
    /// What shows only against a table, such as an unknown column, is a warning at the end of the input.
    ///
    /// # Errors
    ///
    /// If the syntax is wrong, or nests more than 128 deep. The message gives the place.
    pub fn filter(mut self, expression: &str) -> Result<Self> {
        self.expressions.push(expression::parse(expression, &mut self.names)?);
        Ok(self.with_new_rule())
    }

    /// Has [`filter`](Self::filter) see a TIMESTAMP in the zone that is `offset(unix_seconds)` seconds ahead of UTC.
    /// The default is UTC.
    #[must_use]
    pub fn filter_time_zone(self, offset: impl Fn(i64) -> i32 + Send + Sync + RefUnwindSafe + 'static) -> Self {
        Self { zone: Zone(Some(Arc::new(offset))), ..self }
    }

    /// Selects the rows with this operation. Call it again, or [`statements`](Self::statements), to add more.
    #[must_use]
    pub fn operation(mut self, operation: Operation) -> Self {
        self.operations.push(Some(operation));
        self.with_new_rule()
    }

    /// Selects statements, and only those rows that [`operation`](Self::operation) adds.
    #[must_use]
    pub fn statements(mut self) -> Self {
        self.operations.push(None);
        self.with_new_rule()
    }

    /// Selects the changes of the session with this `CONNECTION_ID()`. Call it again to add another.
    ///
    /// Rows for which the log has no thread id are left out, with a warning.
    #[must_use]
    pub fn thread_id(mut self, id: u32) -> Self {
        self.thread_ids.push(id);
        Self { filters: true, ..self }
    }

    /// Selects the transactions that began on this server. Call it again to add another.
    #[must_use]
    pub fn server_id(mut self, id: u32) -> Self {
        self.server_ids.push(id);
        self
    }

    /// Selects the statements in which a regular expression is found, and the rows that such statements made. Call it
    /// again to add another. A dot matches a newline too.
    ///
    /// Rows whose SQL is not in the log are left out, with a warning.
    ///
    /// # Errors
    ///
    /// If the `regex` crate does not take the pattern.
    #[cfg(feature = "regex")]
    pub fn grep(mut self, pattern: &str) -> Result<Self> {
        let regex = regex::bytes::RegexBuilder::new(pattern).dot_matches_new_line(true).build();
        self.patterns.push(regex.map_err(|error| unsupported_regex(pattern, &error))?);
        Ok(Self { filters: true, ..self })
    }

    /// Starts at the event at `position`. Inside a transaction, that leaves out its earlier changes, with a warning;
    /// [`Reader::locate`](crate::Reader::locate) finds its start.
    #[must_use]
    pub fn start_position(self, position: Position) -> Self {
        Self { start_position: Some(position), ..self }
    }

    /// Stops at `position`.
    #[must_use]
    pub fn stop_position(self, position: Position) -> Self {
        Self { stop_position: Some(position), ..self }
    }

    /// Selects the transactions that committed at or after `time`.
    #[must_use]
    pub fn start_time(self, time: Timestamp) -> Self {
        Self { start_time: Some(time), ..self }
    }

    /// Selects the transactions that committed before `time`.
    #[must_use]
    pub fn stop_time(self, time: Timestamp) -> Self {
        Self { stop_time: Some(time), ..self }
    }

    /// Selects the transactions in `gtids`.
    #[must_use]
    pub fn include_gtids(self, gtids: GtidSet) -> Self {
        Self { include_gtids: Some(gtids), ..self }
    }

    /// Leaves out the transactions in `gtids`, even those that are included.
    #[must_use]
    pub fn exclude_gtids(self, gtids: GtidSet) -> Self {
        Self { exclude_gtids: Some(gtids), ..self }
    }

    /// The rules that are valid but probably mistaken, such as a pattern that can match no table.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    fn with_new_rule(self) -> Self {
        Self { filters: true, chooses_rows: true, ..self }
    }

    fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.conditions.iter().chain(&self.expressions)
    }

    /// The databases and table patterns, as they were given.
    fn name_rules(&self) -> impl Iterator<Item = &String> {
        self.databases.iter().chain(self.tables.iter().map(|glob| &glob.text))
    }

    fn looks_at_values(&self) -> bool {
        self.expressions().next().is_some()
    }

    fn looks_at_sql(&self) -> bool {
        #[cfg(feature = "regex")]
        return !self.patterns.is_empty();
        #[cfg(not(feature = "regex"))]
        false
    }

    #[cfg_attr(not(feature = "regex"), allow(unused_variables, reason = "there can be no pattern"))]
    fn admits_sql(&self, sql: &[u8]) -> bool {
        #[cfg(feature = "regex")]
        return self.patterns.iter().any(|pattern| pattern.is_match(sql));
        #[cfg(not(feature = "regex"))]
        false
    }

    fn admits_thread(&self, id: u32) -> bool {
        self.thread_ids.is_empty() || self.thread_ids.contains(&id)
    }

    fn admits_operation(&self, operation: Option<Operation>) -> bool {
        self.operations.is_empty() || self.operations.contains(&operation)
    }

    /// Whether [`database`](Self::database) and [`table`](Self::table) admit a table, or with none, its database.
    fn names_match(&self, database: &str, table: Option<&str>) -> bool {
        (self.databases.is_empty() || self.databases.iter().any(|name| name == database))
            && (self.tables.is_empty() || self.tables.iter().any(|glob| glob.matches(database, table)))
    }
}

/// A time zone, as its offset from UTC at each instant. `None` is UTC.
#[derive(Clone, Default)]
struct Zone(Option<Arc<dyn Fn(i64) -> i32 + Send + Sync + RefUnwindSafe>>);

impl Zone {
    fn local(&self, timestamp: Timestamp) -> DateTime {
        match &self.0 {
            Some(offset) if !timestamp.is_zero() => timestamp.at_offset(offset(timestamp.seconds().into())),
            _ => timestamp.to_utc(),
        }
    }
}

impl fmt::Debug for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "Zone(..)" } else { "Zone(UTC)" })
    }
}

/// Adds the name if it is new.
fn index_of(name: String, names: &mut Vec<String>) -> usize {
    names.iter().position(|known| *known == name).unwrap_or_else(|| {
        names.push(name);
        names.len() - 1
    })
}

/// A column as the change left it, or as a delete found it. What an after image leaves out has not changed.
fn newest_cell(change: RowChange<'_>, column: usize) -> Option<Cell<'_>> {
    change.after().and_then(|row| row.get_at(column)).or_else(|| change.before()?.get_at(column))
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}

/// `written` is the part of `pattern` that the user wrote.
#[cfg(feature = "regex")]
fn compile(pattern: &str, written: &str) -> Result<regex::Regex> {
    regex::Regex::new(pattern).map_err(|error| unsupported_regex(written, &error))
}

#[cfg(feature = "regex")]
fn unsupported_regex(written: &str, error: &regex::Error) -> Error {
    let error = error.to_string();
    let cause = error.rsplit("error: ").next().unwrap_or_default();
    invalid(format!("'{written}' is not a supported regular expression: {cause}"))
}
