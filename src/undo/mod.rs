//! A script that takes back committed row changes, last first, in one transaction.
//!
//! ```
//! use binlogue::undo::Undo;
//! use binlogue::{Reader, Selection};
//!
//! let undo = Undo::new(Selection::new().table("shop.orders")?);
//! let script = undo.prepare(|| Reader::open("testdata/mysql84-shop"))?;
//! script.summary().iter().for_each(|line| eprintln!("{line}"));
//! script.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
//! script.write_to(std::io::stdout())?;
//! # Ok::<(), binlogue::Error>(())
//! ```

mod binlog;
mod ddl;
mod later;
mod planner;
mod script;
mod spool;
mod sql;
mod tables;

use std::collections::BTreeSet;

pub use self::script::Script;
use crate::error::{Error, ErrorKind, Result};
use crate::read::Reader;
use crate::select::Selection;

/// The kind of statements in a [`Script`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// Plain SQL. An UPDATE restores only the columns that it changed, and a row that is no longer as the log left
    /// it makes the script fail and roll back.
    #[default]
    Sql,
    /// As `Sql`, but such a row is left alone and named, and the rest is applied.
    SqlSkippingConflicts,
    /// `BINLOG` statements. They need no column names and fire no trigger, but overwrite later edits.
    Binlog,
}

/// What to take back, and how.
#[derive(Clone, Debug)]
#[must_use]
pub struct Undo {
    selection: Selection,
    form: Form,
}

impl Undo {
    /// Takes back the selected changes, with plain SQL.
    pub fn new(selection: Selection) -> Self {
        Self { selection, form: Form::default() }
    }

    /// Sets the kind of statements.
    pub fn form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// Reads the input to its end. A large script waits in a temporary file.
    ///
    /// `open` is called twice, and must give the same input: one reader finds the selected changes, and the other
    /// what else happens to their tables, such as a later rename.
    ///
    /// # Errors
    ///
    /// If the input is damaged, or a selected change cannot be taken back exactly.
    pub fn prepare(&self, mut open: impl FnMut() -> Result<Reader>) -> Result<Script> {
        let (selected, whole) = (open()?, open()?);
        if selected.is_following() || whole.is_following() {
            return Err(Error::new(ErrorKind::InvalidArgument, "an undo needs an input that ends"));
        }
        planner::Planner::new(self).run(selected.changes().select(self.selection.clone()), whole.changes())
    }
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, format!("cannot undo: {cause}"))
}

/// Warnings, each once, and not so many that they fill the memory.
#[derive(Debug, Default)]
struct Warnings {
    list: Vec<Error>,
    texts: BTreeSet<String>,
}

impl Warnings {
    const MAX: usize = 1000;

    fn add(&mut self, warning: Error) {
        if self.list.len() < Self::MAX {
            self.list.extend(self.texts.insert(warning.to_string()).then_some(warning));
        } else if self.list.len() == Self::MAX {
            self.list.push(Error::new(ErrorKind::LimitExceeded, "further warnings about the input are left out"));
        }
    }

    fn add_at(&mut self, event: &crate::Event, message: impl Into<String>) {
        self.add(event.pinpoint(caution(message)));
    }
}

/// A warning of what the undo does not restore.
fn caution(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Unsupported, message.into())
}
