//! The warnings and the fault that wait for the caller.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::error::{Error, ErrorKind};
use crate::event::Event;
use crate::sql::{Dialect, Tokens};

/// A caller need not take them, so past this many they are dropped.
const MAX_WARNINGS: usize = 1000;

#[derive(Debug, Default)]
pub(crate) struct Diagnostics {
    warnings: Vec<Error>,
    /// The databases whose statement-logged DML has been mentioned.
    statement_logged: BTreeSet<Option<String>>,
    has_met_dummy: bool,
    /// Says that changes may have been lost. It is given after the changes that come before it.
    pub(crate) fault: Option<Error>,
    /// Whether there has been a warning, a fault, or an event that later ones depend on. A fork is then not joined.
    pub(crate) is_eventful: bool,
}

impl Diagnostics {
    /// With nothing waiting. It does not say again what is said only once.
    pub(crate) fn fork(&self) -> Self {
        Self { statement_logged: self.statement_logged.clone(), has_met_dummy: self.has_met_dummy, ..Self::default() }
    }

    #[cold]
    pub(crate) fn warn(&mut self, warning: Error) {
        self.is_eventful = true;
        if self.warnings.len() >= MAX_WARNINGS && self.warnings.iter().all(|other| other.kind() != warning.kind()) {
            // A flood of one kind must not hide another.
            let flood = self.warnings.get(MAX_WARNINGS / 2).map(Error::kind);
            self.warnings.iter().rposition(|other| Some(other.kind()) == flood).map(|at| self.warnings.remove(at));
        }
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(warning);
        }
    }

    #[cold]
    pub(crate) fn warn_at(&mut self, event: &Event, kind: ErrorKind, message: impl Into<Cow<'static, str>>) {
        self.warn(event.pinpoint(Error::new(kind, message)));
    }

    /// Of two faults at one event, the first is the cause.
    #[cold]
    pub(crate) fn raise(&mut self, fault: Error) {
        self.is_eventful = true;
        self.fault.get_or_insert(fault);
    }

    pub(crate) fn pass_on(&mut self, event: &Event) {
        self.is_eventful |= !event.schema_changes().is_empty();
        event.warnings().iter().for_each(|warning| self.warn(warning.clone()));
    }

    #[inline]
    pub(crate) fn take_warnings(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.warnings)
    }

    pub(crate) fn warn_of_dummy(&mut self, event: &Event) {
        if !std::mem::replace(&mut self.has_met_dummy, true) {
            let message = "MariaDB has sent dummy events in place of its GTIDs and annotations; before asking it for \
                           the stream, SET @mariadb_slave_capability = 4";
            self.warn_at(event, ErrorKind::Unsupported, message);
        }
    }

    /// Warns, once for each database, if a statement is DML, whose rows are not in the log.
    pub(crate) fn check_statement(&mut self, event: &Event) {
        if is_dml(event)
            && let Ok(Some(query)) = event.query()
            && self.statement_logged.len() < MAX_WARNINGS
            && self.statement_logged.insert(query.database().map(Into::into))
        {
            let message = "this change was logged as a statement, so its rows are not in the log, nor those of any \
                           like it; set binlog_format=ROW";
            self.warn_at(event, ErrorKind::StatementLogged, message);
        }
    }
}

pub(crate) fn is_dml(statement: &Event) -> bool {
    let Ok(Some(query)) = statement.query() else { return false };
    let start = Tokens::new(query.sql(), Dialect { server: statement.format().server, ..Dialect::default() });
    start.at("INSERT|UPDATE|DELETE|REPLACE|LOAD|WITH|CALL|SELECT|DO|SET STATEMENT")
        && statement.schema_changes().is_empty()
}
