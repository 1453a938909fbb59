//! One warning for each table whose rows are printed with assumptions.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Weak};

use binlogue::Table;

use crate::output::report::is_given;

const MAX_TABLES: usize = 4096;

#[derive(Default)]
pub struct Assumptions {
    /// The tables already looked at, by id, so that most events cost one comparison.
    seen: BTreeMap<u64, Weak<Table>>,
    warned: HashSet<String>,
}

impl Assumptions {
    /// The table's warning, if it needs one and has not had it.
    #[inline]
    pub fn warning(&mut self, table: &Arc<Table>) -> Option<String> {
        if self.seen.get(&table.id()).is_some_and(|seen| seen.as_ptr() == Arc::as_ptr(table)) {
            return None;
        }
        if self.seen.len() > MAX_TABLES {
            self.seen.clear();
        }
        self.seen.insert(table.id(), Arc::downgrade(table));
        let assumed = table.assumptions().join(", ");
        let warning = (!assumed.is_empty()).then(|| format!("{table} is not fully described, so {assumed}"))?;
        let advice = if is_given("--schema") { "" } else { "; give its DDL with --schema FILE" };
        self.warned.insert(warning.clone()).then(|| warning + advice)
    }
}
