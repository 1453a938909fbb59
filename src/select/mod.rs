//! Choosing changes by table, value, time, position and GTID.

#[cfg(feature = "regex")]
pub(crate) mod canal;
mod condition;
mod filter;
mod glob;
#[cfg(feature = "regex")]
pub(crate) mod maxwell;
mod statements;

use self::condition::Condition;
pub(crate) use self::filter::Filter;
use self::glob::TableGlob;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Cell, RowChange};
use crate::position::{GtidSet, Position};
use crate::value::Timestamp;

/// Which changes to deliver. A change has to pass every kind of rule that is given.
///
/// The rows of a table that is not selected are never decoded.
///
/// ```
/// let selection = binlogue::Selection::new().table("shop.order*")?.where_equals("id", "42");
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
    databases: Vec<String>,
    tables: Vec<TableGlob>,
    conditions: Vec<Condition>,
    #[cfg(feature = "regex")]
    canal: canal::CanalFilter,
    #[cfg(feature = "regex")]
    maxwell: Option<maxwell::MaxwellFilter>,
    /// Whether any rule looks at tables or values.
    pub(crate) filters: bool,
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
        self.conditions.push(Condition::new(column.into(), value.into()));
        self.with_new_rule()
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
        Self { filters: true, ..self }
    }

    /// Whether [`database`](Self::database) and [`table`](Self::table) admit a table, or with none, its database.
    pub(crate) fn names_match(&self, database: &str, table: Option<&str>) -> bool {
        (self.databases.is_empty() || self.databases.iter().any(|name| name == database))
            && (self.tables.is_empty() || self.tables.iter().any(|glob| glob.matches(database, table)))
    }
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
    regex::Regex::new(pattern).map_err(|error| {
        let error = error.to_string();
        let cause = error.rsplit("error: ").next().unwrap_or_default();
        invalid(format!("'{written}' is not a supported regular expression: {cause}"))
    })
}
