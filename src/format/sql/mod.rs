//! Changes as SQL.

pub(crate) mod draft;
mod json;
pub(crate) mod layout;
pub(crate) mod literal;
pub(crate) mod row;
mod statement;
pub(crate) mod triggers;

use self::draft::{Draft, Drafter, Image, flags_of, overlay};
use self::layout::Layout;
use self::row::{SETTINGS, Session};
use self::triggers::Triggers;
use super::{Encoder, Medium, Output};
use crate::change::{Change, ChangeKind, pasted_warning};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Operation, Rows};
use crate::per_table::PerTable;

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
    /// Whether a table with no definition has had its warning.
    has_warned: bool,
    triggers: Triggers,
    draft: Vec<u8>,
}

/// The statements of a rows event, for a session that suits its flags, and the session after them.
struct Drafted {
    statements: Output,
    session: Session,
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

    fn rows(&mut self, rows: Rows<'_>, drafted: Option<&Drafted>, out: &mut Output) -> Result<()> {
        if self.triggers.are_on(rows.table().database(), rows.table().name()) {
            let message = "the table has a trigger, which SQL would fire again; replay it with `binlogue mysqlbinlog`";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        if rows.table().definition().is_none() && !std::mem::replace(&mut self.has_warned, true) {
            let message = "this table and any like it has no definition, so the script fails if a column is generated; \
                           supply a schema";
            out.warnings.push(rows.event().pinpoint(Error::new(ErrorKind::UnknownDefinition, message)));
        }
        if self.session.is_none() {
            out.warnings.extend(pasted_warning(rows.event()));
        }
        self.begin(out);
        let mut session = self.session.unwrap_or_default();
        match drafted.filter(|_| session == Session(flags_of(&rows))) {
            Some(drafted) => {
                for statement in drafted.statements.messages() {
                    line(statement.value().unwrap_or_default(), out);
                }
                self.session = Some(drafted.session);
                Ok(())
            }
            None => {
                let outcome = self.statements(rows, &mut session, out);
                self.session = Some(session);
                outcome
            }
        }
    }

    fn statements(&mut self, rows: Rows<'_>, session: &mut Session, out: &mut Output) -> Result<()> {
        let (layout, operation) = (&*self.tables.for_rows(&rows, Layout::new)?, rows.operation());
        let drafter = Drafter { layout, operation, flags: flags_of(&rows), checks_old_values: false };
        let (mut old, mut new) = (Image::new(), Image::new());
        for change in rows.apply_json_diffs()? {
            let change = change?;
            change.before().into_iter().for_each(|row| overlay(&mut old, row));
            change.after().into_iter().for_each(|row| overlay(&mut new, row));
            self.draft.clear();
            drafter.put(&old, &new, &mut self.draft)?;
            let Some(draft) = Draft::read(&self.draft).filter(|draft| !draft.changes_nothing(layout)) else { continue };
            session.suit(draft.flags, &mut out.bytes);
            draft.put_statement(layout, false, &mut out.bytes);
            if operation != Operation::Insert {
                draft.put_guard(layout, &mut out.bytes);
            }
            out.end_line();
        }
        Ok(())
    }

    fn change(&mut self, change: &Change, drafted: Option<&Drafted>, out: &mut Output) -> Result<()> {
        if let Some(rows) = change.rows()? {
            return self.rows(rows, drafted, out);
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

fn line(text: impl AsRef<[u8]>, out: &mut Output) {
    out.put(text);
    out.end_line();
}

impl Encoder for SqlEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| self.change(change, None, out)).map_err(|error| change.event().pinpoint(error))
    }

    fn draft(&mut self, change: &Change) -> Option<super::Draft> {
        let (rows, mut statements) = (change.rows().ok()??, Output::new());
        let mut session = Session(flags_of(&rows));
        statements.bytes.reserve(4 * change.event().as_bytes().len());
        self.statements(rows, &mut session, &mut statements).ok()?;
        let size = statements.bytes.capacity();
        Some(super::Draft::new(Drafted { statements, session }, size))
    }

    fn encode_draft(&mut self, change: &Change, mut draft: super::Draft, out: &mut Output) -> Result<()> {
        let drafted = draft.content().map(|drafted| &*drafted);
        out.whole_messages(|out| self.change(change, drafted, out)).map_err(|error| change.event().pinpoint(error))
    }

    fn finish(&mut self, out: &mut Output) -> Result<()> {
        self.end("ROLLBACK;", out);
        Ok(())
    }

    fn medium(&self) -> Medium {
        Medium::Script
    }
}
