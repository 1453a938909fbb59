//! Maxwell's `filter`: rules of which the last to match decides.

mod parse;
mod value;

use regex::Regex;

pub(crate) use self::value::java_text;
use super::{Selection, invalid, newest_cell};
use crate::error::Result;
use crate::event::{Cell, RowChange};
use crate::table::Table;

pub(crate) const OWN_DATABASE: &str = "maxwell";
/// The one table of Maxwell's own database whose inserts it sends.
pub(crate) const BOOTSTRAP: &str = "bootstrap";

/// Whether it is one of RDS's tables that Maxwell always leaves out.
pub(crate) fn is_heartbeat(database: &str, table: &str) -> bool {
    database == "mysql" && (table == "ha_health_check" || table.starts_with("rds_heartbeat"))
}

impl Selection {
    /// Selects changes as Maxwell's `filter` does, such as `exclude: *.*, include: shop.orders.status = paid`.
    ///
    /// Everything starts included, and the last rule that matches decides. A second call adds rules at the end.
    ///
    /// # Errors
    ///
    /// If the rules are not valid, or an expression uses look-around or a back-reference.
    pub fn maxwell_filter(mut self, rules: &str) -> Result<Self> {
        let all = &mut self.maxwell.get_or_insert_default().0;
        all.extend(parse::rules(rules)?);
        if !all.is_empty() && all.iter().all(|rule| rule.kind == Kind::Include) {
            let message =
                "the filter leaves nothing out, since everything starts included; start it with 'exclude: *.*,'";
            self.warnings.push(invalid(message.to_owned()));
        }
        Ok(self.with_new_rule())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Include,
    Exclude,
    Blacklist,
}

#[derive(Clone, Debug)]
struct Rule {
    kind: Kind,
    database: Regex,
    table: Regex,
    column: Option<(String, Regex)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct MaxwellFilter(Vec<Rule>);

impl MaxwellFilter {
    /// The rules for a table, from the last to the first.
    fn rules_for(&self, database: &str, table: &str) -> impl Iterator<Item = &Rule> {
        self.0.iter().rev().filter(move |rule| rule.database.is_match(database) && rule.table.is_match(table))
    }

    fn is_blacklisted(&self, database: &str, table: &str) -> bool {
        is_heartbeat(database, table)
            || self.rules_for(database, table).any(|rule| rule.kind == Kind::Blacklist && rule.column.is_none())
    }

    /// The verdict of the rules that name no column. For a database, `table` is empty.
    pub(super) fn includes(&self, database: &str, table: &str) -> bool {
        let last = self.rules_for(database, table).find(|rule| rule.column.is_none());
        last.is_none_or(|rule| rule.kind == Kind::Include) && !self.is_blacklisted(database, table)
    }

    /// `None` if no row of the table can pass.
    pub(super) fn tests_for(&self, table: &Table) -> Option<MaxwellTests> {
        let (database, name) = (table.database(), table.name());
        if database == OWN_DATABASE {
            return (name == BOOTSTRAP).then(|| MaxwellTests { only_inserts: true, ..MaxwellTests::default() });
        }
        let by_value = self.rules_for(database, name).map_while(|rule| Some((rule.kind, rule.column.as_ref()?)));
        let by_value = by_value.filter_map(|(kind, (name, pattern))| {
            let column = table.columns().iter().position(|column| column.name() == Some(name))?;
            Some(ValueTest { column, pattern: pattern.clone(), includes: kind == Kind::Include })
        });
        let tests = MaxwellTests {
            by_value: by_value.collect(),
            excluded: !self.includes(database, name),
            only_inserts: false,
        };
        let can_pass = !tests.excluded || tests.by_value.iter().any(|test| test.includes);
        (can_pass && !self.is_blacklisted(database, name)).then_some(tests)
    }

    /// Whether a column rule is skipped only because the table's column names are not known.
    pub(super) fn lacks_names(&self, table: &Table) -> bool {
        table.columns().iter().any(|column| column.name().is_none())
            && self.rules_for(table.database(), table.name()).next().is_some_and(|rule| rule.column.is_some())
    }
}

/// What the rules ask of one table's rows. The default passes them all.
#[derive(Clone, Debug, Default)]
pub(super) struct MaxwellTests {
    /// The first that matches decides.
    by_value: Vec<ValueTest>,
    /// The verdict if none does.
    excluded: bool,
    only_inserts: bool,
}

impl MaxwellTests {
    pub(super) fn is_empty(&self) -> bool {
        self.by_value.is_empty() && !self.only_inserts
    }

    pub(super) fn pass(&self, change: RowChange<'_>) -> bool {
        let matches = |test: &&ValueTest| newest_cell(change, test.column).is_some_and(|cell| test.matches(cell));
        self.by_value.iter().find(matches).map_or(!self.excluded, |test| test.includes)
            && !(self.only_inserts && change.before().is_some())
    }
}

#[derive(Clone, Debug)]
struct ValueTest {
    column: usize,
    pattern: Regex,
    includes: bool,
}

impl ValueTest {
    fn matches(&self, cell: Cell<'_>) -> bool {
        let seeks_null = self.pattern.as_str().eq_ignore_ascii_case("^null$");
        match cell.value().and_then(java_text) {
            // A value that cannot be decoded never takes its row away.
            Err(_) => self.includes,
            Ok(None) => seeks_null || self.pattern.as_str().is_empty(),
            Ok(Some(text)) if seeks_null => text == "null" || text == "NULL",
            Ok(Some(text)) => self.pattern.is_match(&text),
        }
    }
}
