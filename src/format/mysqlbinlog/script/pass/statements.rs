//! Events that hold SQL, which is printed as text.

use super::{Open, Pass};
use crate::change::{Control, Role, Step, is_dml};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{AlterPhase, Event, ExecuteLoadQuery, Query};
use crate::format::mysqlbinlog::comment;
use crate::format::mysqlbinlog::script::xa::Branch;
use crate::format::mysqlbinlog::script::{client, refusal, rename};

/// The errors of a statement that was killed, or cut off by a shutdown.
const INTERRUPTIONS: [u16; 4] = [1053, 1317, 1927, 1969];
/// MySQL 8.4's client sends a comment that starts a statement on its own, and after `CREATE TABLE ... START
/// TRANSACTION` the server refuses that.
const GLUE: &str = "/* The comments that follow are part of the next statement. */\n";

impl Pass<'_> {
    pub(super) fn query(&mut self, step: Step, event: &Event, query: &Query<'_>) -> Result<()> {
        self.end_statement()?;
        let control = Control::of(query.sql());
        match control {
            Control::Begin if query.sql() == b"BEGIN" => {
                self.open = Open::Transaction;
                self.out.append(&mut self.offsets);
                return match self.print {
                    Some(_) => self.printer.put_query(event, query, query.sql(), &mut self.out),
                    None => Ok(()),
                };
            }
            Control::Begin => self.open = Open::Transaction,
            Control::XaStart(_) => self.open = Open::Xa,
            Control::XaCommit(id) | Control::XaRollback(id) if !self.is_for_reading() => match self.branches.take(id) {
                Some(Branch::Prepared) => {}
                Some(Branch::Dropped) => return Ok(()),
                None => {
                    let message = "the script does not prepare this XA transaction, so the server must have it already";
                    self.warn(event.pinpoint(Error::new(ErrorKind::PreparedXa, message)));
                }
            },
            Control::Statement | Control::StatementThatBegins if !self.admits_statement(step, event, query)? => {
                if control == Control::StatementThatBegins {
                    put!(&mut self.out, "START TRANSACTION /* added by mysqlbinlog */ /*!*/;\n");
                    self.open = Open::Transaction;
                }
                self.skip_statement(event);
                return Ok(());
            }
            _ => {}
        }
        // MariaDB logs a two-phase ALTER when it starts too, and even if it fails.
        if matches!(query.status_vars().alter_phase(), Some(AlterPhase::Start | AlterPhase::Rollback(_))) {
            self.out.append(&mut self.offsets);
            comment::put_lines("# ", query.sql().split(|&byte| byte == b'\n'), &mut self.out);
            return Ok(());
        }
        self.statement(event, query, query.sql())?;
        if control == Control::StatementThatBegins {
            self.open = Open::Transaction;
            self.binlog.glue = if self.is_for_reading() { "" } else { GLUE };
            put!(&mut self.out, self.binlog.glue);
        }
        Ok(())
    }

    pub(super) fn load_data(&mut self, step: Step, event: &Event, load: &ExecuteLoadQuery<'_>) -> Result<()> {
        if !self.admits_statement(step, event, &load.query())? {
            self.loads.delete(load.file_id());
            self.skip_statement(event);
            return Ok(());
        }
        let sql = self.loads.sql(load).or_else(|| self.is_for_reading().then(|| load.query().sql().to_vec()));
        let sql = sql.ok_or_else(|| refusal("the data of this LOAD DATA is not in the input"))?;
        self.statement(event, &load.query(), &sql)?;
        put!(&mut self.out, "# file_id: ", load.file_id(), " \n");
        Ok(())
    }

    fn admits_statement(&mut self, step: Step, event: &Event, query: &Query<'_>) -> Result<bool> {
        if !self.admits_database(&query.database().unwrap_or_default()) {
            return Ok(false);
        }
        if self.range.has_table_rules && !self.is_for_reading() && is_dml(event) {
            return Err(refusal("this change was logged as a statement, so tables and rows cannot be chosen from it"));
        }
        self.has_change |= step.role != Role::Unselected;
        Ok(step.role != Role::Unselected)
    }

    fn skip_statement(&mut self, event: &Event) {
        self.variables.clear();
        self.warn_of_gtids(event);
        if self.open == Open::Gtid {
            put!(&mut self.out, "COMMIT /* added by mysqlbinlog *//*!*/;\n");
        }
    }

    fn statement(&mut self, event: &Event, query: &Query<'_>, sql: &[u8]) -> Result<()> {
        let dialect = client::dialect(event, query);
        let (logged, sql) = (sql, rename::in_sql(sql, dialect, &self.settings.renames)?);
        if !self.unmet_renames.is_empty() && *sql != *logged {
            self.unmet_renames.retain(|name| !String::from_utf8_lossy(logged).contains(name));
        }
        if !self.is_for_reading() && self.checked.is_none() {
            client::check(&sql, dialect)?;
            client::check_name(self.settings.renames.apply(&query.database().unwrap_or_default()).as_bytes())?;
            self.check_outcome(event, query)?;
        }
        self.out.append(&mut self.offsets);
        self.out.append(&mut self.variables);
        self.printer.put_query(event, query, &sql, &mut self.out)
    }

    fn check_outcome(&mut self, event: &Event, query: &Query<'_>) -> Result<()> {
        let code = query.error_code();
        if INTERRUPTIONS.contains(&code) && !self.settings.is_forced {
            return Err(refusal(
                "this statement was killed part way, but a replay would finish it; -f prints it anyway",
            ));
        }
        if code != 0 {
            self.warn(event.pinpoint(refusal(format!("this statement failed part way with error {code}"))));
        }
        if !query.status_vars().undecoded().is_empty() && !std::mem::replace(&mut self.has_warned_of_settings, true) {
            self.warn(event.pinpoint(refusal("this statement has session settings that are not known, and not set")));
        }
        Ok(())
    }
}
