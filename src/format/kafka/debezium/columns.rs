//! The settings that pick columns by their full names.

use regex::{Regex, RegexBuilder};

use super::super::settings::invalid;
use crate::error::{Error, ErrorKind, Result};

/// Regular expressions, each for the whole of a `database.table.column` in any case.
#[derive(Clone, Debug, Default)]
pub(super) struct ColumnRules {
    included: Vec<Regex>,
    excluded: Vec<Regex>,
    /// In key order.
    key: Vec<Regex>,
}

impl ColumnRules {
    pub(super) fn set_included(&mut self, name: &str, value: &str) -> Result<()> {
        list(name, value, &self.excluded).map(|patterns| self.included = patterns)
    }

    pub(super) fn set_excluded(&mut self, name: &str, value: &str) -> Result<()> {
        list(name, value, &self.included).map(|patterns| self.excluded = patterns)
    }

    pub(super) fn set_key(&mut self, name: &str, value: &str) -> Result<()> {
        let mut key = Vec::new();
        for entry in value.split(';').map(str::trim).filter(|entry| !entry.is_empty()) {
            let malformed = || invalid(name, entry, "DATABASE.TABLE:COLUMN,COLUMN, with a semicolon between tables");
            let (table, columns) = entry.split_once(':').ok_or_else(malformed)?;
            for column in columns.split(',').map(str::trim) {
                if table.is_empty() || column.is_empty() || column.contains(':') {
                    return Err(malformed());
                }
                key.push(pattern(name, &format!("{}.{column}", table.trim_end()))?);
            }
        }
        self.key = key;
        Ok(())
    }

    pub(super) fn shows(&self, column: &str) -> bool {
        let is_in = |patterns: &[Regex]| patterns.iter().any(|pattern| pattern.is_match(column));
        (self.included.is_empty() || is_in(&self.included)) && !is_in(&self.excluded)
    }

    /// The key's columns, out of a table's indexes and full names. Empty if no rule names any.
    pub(super) fn key(&self, columns: &[(usize, String)]) -> Vec<usize> {
        let mut key = Vec::new();
        for pattern in &self.key {
            for (index, name) in columns {
                if pattern.is_match(name) && !key.contains(index) {
                    key.push(*index);
                }
            }
        }
        key
    }
}

/// The patterns between commas. `\,` is a comma within one.
fn list(name: &str, value: &str, opposite: &[Regex]) -> Result<Vec<Regex>> {
    let mut is_escaped = false;
    let items = value.split(|character| {
        let splits = character == ',' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        splits
    });
    let items = items.map(str::trim).filter(|item| !item.is_empty());
    let patterns: Vec<_> = items.map(|item| pattern(name, &item.replace("\\,", ","))).collect::<Result<_>>()?;
    if !patterns.is_empty() && !opposite.is_empty() {
        let message = "give `column.include.list` or `column.exclude.list`, not both";
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    Ok(patterns)
}

fn pattern(name: &str, text: &str) -> Result<Regex> {
    // Compiled alone first, since `a)|(b` is valid once it is wrapped in a group.
    let whole =
        Regex::new(text).and_then(|_| RegexBuilder::new(&format!("^(?:{text})$")).case_insensitive(true).build());
    whole.map_err(|_| invalid(name, text, "regular expressions with no look-around or back-references"))
}
