//! Changes as SQL.

pub(crate) mod draft;
mod json;
pub(crate) mod layout;
pub(crate) mod literal;
pub(crate) mod row;
mod statement;
pub(crate) mod triggers;

use self::draft::{Draft, Drafter, Image, MAY_CHANGE_NOTHING, NO_FOREIGN_KEY_CHECKS, overlay};
use self::layout::Layout;
use self::row::{GUARD, SETTINGS, Session};
use self::triggers::Triggers;
use super::per_table::PerTable;
use super::{Encoder, Medium, Output};
use crate::change::{Change, ChangeKind};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Operation, Rows};

/// Writes a script for the `mysql` client: INSERT, UPDATE and DELETE in their transactions, and the DDL.
///
/// The script makes the settings that it needs, and fails where an UPDATE or a DELETE finds no row. What SQL cannot
/// repeat exactly is an error: a table whose column names are not known, DML that was logged as a statement, or rows
/// of a table on which the script has created a trigger.
#[derive(Clone, Debug, Default)]
pub struct SqlEncoder {
    tables: PerTable<Layout>,
    /// `None` until the settings are made, and after a statement has made its own.
    session: Option<Session>,
    is_in_transaction: bool,
    triggers: Triggers,
    draft: Vec<u8>,
}

impl SqlEncoder {
    /// An encoder. The format has no settings.
    pub fn new() -> Self {
        Self::default()
    }

    fn begin(&mut self, out: &mut Output) {
        if self.session.is_none() {
            self.session = Some(Session::default());
            line(SETTINGS.trim_end(), out);
        }
        if !std::mem::replace(&mut self.is_in_transaction, true) {
            line("BEGIN;", out);
        }
    }

    fn end(&mut self, statement: &str, out: &mut Output) {
        if std::mem::take(&mut self.is_in_transaction) {
            line(statement, out);
        }
    }

    fn rows(&mut self, rows: Rows<'_>, out: &mut Output) -> Result<()> {
        if self.triggers.are_on(rows.table().database(), rows.table().name()) {
            let message = "the table has a trigger, which SQL would fire again; replay it with `binlogue mysqlbinlog`";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        self.begin(out);
        let (layout, operation) = (&*self.tables.get(&rows, Layout::new)?, rows.operation());
        let flags = rows.flags() as u8 & NO_FOREIGN_KEY_CHECKS;
        let drafter = Drafter { layout, operation, flags, checks_old_values: false };
        let (mut old, mut new) = (Image::new(), Image::new());
        for change in rows.apply_json_diffs()? {
            let change = change?;
            change.before().into_iter().for_each(|row| overlay(&mut old, row));
            change.after().into_iter().for_each(|row| overlay(&mut new, row));
            self.draft.clear();
            drafter.put(&old, &new, &mut self.draft)?;
            let Some(draft) = Draft::read(&self.draft).filter(|draft| !draft.changes_nothing(layout)) else { continue };
            self.session.get_or_insert_default().suit(draft.flags, &mut out.bytes);
            draft.put_statement(layout, false, &mut out.bytes);
            if operation != Operation::Insert && draft.flags & MAY_CHANGE_NOTHING == 0 {
                row::put([GUARD, "no such row: "], &mut out.bytes);
                draft.put_row_name(layout, &mut out.bytes);
                out.put("');");
            }
            out.end_line();
        }
        Ok(())
    }

    fn change(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        if let Some(rows) = change.rows()? {
            return self.rows(rows, out);
        }
        match (change.kind(), change.query()?) {
            (ChangeKind::Statement, Some(query)) => {
                self.session = None;
                statement::put_statement(change.event(), &query, &mut out.bytes)?;
                out.end_line();
                self.triggers.follow(change.event(), &query);
            }
            (ChangeKind::Commit, _) => self.end("COMMIT;", out),
            (ChangeKind::Rollback, _) => self.end("ROLLBACK;", out),
            (ChangeKind::Prepare | ChangeKind::RollbackToSavepoint, _) => {
                let message = "SQL for XA PREPARE and ROLLBACK TO can be made only of committed changes";
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            _ => {}
        }
        Ok(())
    }
}

fn line(text: &str, out: &mut Output) {
    out.put(text);
    out.end_line();
}

impl Encoder for SqlEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| self.change(change, out)).map_err(|error| change.event().pinpoint(error))
    }

    fn finish(&mut self, out: &mut Output) -> Result<()> {
        self.end("ROLLBACK;", out);
        Ok(())
    }

    fn medium(&self) -> Medium {
        Medium::Script
    }
}
