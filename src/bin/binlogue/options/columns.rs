//! `--columns`, and the warning for a name that no table has.

use std::sync::{Arc, Mutex};

use binlogue::format::{Encoder, Output, State, TimeZone};
use binlogue::{Change, Result, Table};

use crate::output::report::Report;

/// Below this similarity, a column's name is no likely correction.
const MIN_SIMILARITY: f64 = 0.7;

/// The names that no table has had so far, each with the column most like it. `None` before the first table.
#[derive(Debug, Default)]
pub struct Unmatched(Mutex<Option<Vec<Name>>>);

#[derive(Debug)]
struct Name {
    given: String,
    nearest: Option<(f64, String)>,
}

impl Unmatched {
    /// Says whether any are left.
    pub fn see(&self, names: &[String], table: &Table) -> bool {
        let Ok(mut unmatched) = self.0.lock() else { return false };
        let all = || names.iter().map(|name| Name { given: name.clone(), nearest: None }).collect();
        let unmatched = unmatched.get_or_insert_with(all);
        unmatched.retain(|name| table.column_or_position(&name.given).is_none());
        for Name { given, nearest } in &mut *unmatched {
            for name in table.columns().iter().filter_map(|column| column.name()) {
                let found = Some((strsim::jaro(&given.to_lowercase(), &name.to_lowercase()), name.to_owned()));
                if found > *nearest {
                    *nearest = found;
                }
            }
        }
        !unmatched.is_empty()
    }

    pub fn warn(&self, report: &Report) {
        for Name { given, nearest } in self.0.lock().iter().flat_map(|names| names.iter().flatten()) {
            let advice = match nearest {
                Some((similarity, name)) if *similarity > MIN_SIMILARITY => format!("; did you mean `{name}`?"),
                Some(_) => String::new(),
                None => "; the log names no columns, so give --schema FILE, or positions such as @1".to_owned(),
            };
            report.warn(format_args!("--columns: no selected table has a column `{given}`{advice}"));
        }
    }
}

/// A text or JSON encoder that shows its tables to an [`Unmatched`].
#[derive(Debug)]
pub struct Watched {
    encoder: Box<dyn Encoder>,
    names: Vec<String>,
    /// `None` once every name has been found.
    unmatched: Option<Arc<Unmatched>>,
    recent: Vec<Arc<Table>>,
}

impl Watched {
    pub fn new(encoder: Box<dyn Encoder>, names: &[String], unmatched: &Arc<Unmatched>) -> Self {
        Self { encoder, names: names.to_vec(), unmatched: Some(Arc::clone(unmatched)), recent: Vec::new() }
    }
}

impl Encoder for Watched {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        const MAX_RECENT: usize = 64;
        if let Some(table) = change.event().table().filter(|_| self.unmatched.is_some())
            && !self.recent.iter().any(|seen| Arc::ptr_eq(seen, table))
        {
            self.unmatched.take_if(|unmatched| !unmatched.see(&self.names, table));
            self.recent.truncate(MAX_RECENT - 1);
            self.recent.insert(0, Arc::clone(table));
        }
        self.encoder.encode(change, out)
    }

    fn set_time_zone(&mut self, zone: TimeZone) {
        self.encoder.set_time_zone(zone);
    }

    fn state(&self) -> State {
        self.encoder.state()
    }
}

/// One name of the list, without the spaces and backquotes that SQL would have around it.
pub fn parse_name(text: &str) -> Result<String, &'static str> {
    let name = text.trim();
    let name = name.strip_prefix('`').and_then(|name| name.strip_suffix('`')).unwrap_or(name);
    if name.is_empty() { Err("a column's name is empty") } else { Ok(name.to_owned()) }
}
