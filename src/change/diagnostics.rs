//! The warnings and the fault that wait for the caller.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{hides_rows, targets_of, tokens_of};
use crate::codes::Flavor;
use crate::error::{Error, ErrorKind};
use crate::event::{Event, Query};
use crate::schema::{DataType, Generated, Schema};

/// A caller need not take them, so past this many they are dropped.
const MAX_WARNINGS: usize = 1000;

#[derive(Debug, Default)]
pub(crate) struct Diagnostics {
    warnings: Vec<Error>,
    /// The databases whose statement-logged DML has been mentioned.
    statement_logged: BTreeSet<Option<String>>,
    /// The other messages about statements that have been given, each of which is given once.
    told: BTreeSet<&'static str>,
    has_met_dummy: bool,
    /// Says that changes may have been lost. It is given after the changes that come before it.
    pub(crate) fault: Option<Error>,
    /// Whether there has been a warning, a fault, or an event that later ones depend on. A fork is then not joined.
    pub(crate) is_eventful: bool,
}

impl Diagnostics {
    /// With nothing waiting. It does not say again what is said only once.
    pub(crate) fn fork(&self) -> Self {
        let (statement_logged, told) = (self.statement_logged.clone(), self.told.clone());
        Self { statement_logged, told, has_met_dummy: self.has_met_dummy, ..Self::default() }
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
        } else if warning.kind() != ErrorKind::LimitExceeded {
            self.warn(Error::new(ErrorKind::LimitExceeded, "there are further warnings, which are left out"));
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

    /// Warns of a statement whose rows are not in the log, unless that message has been given.
    pub(crate) fn warn_once(&mut self, statement: &Event, message: &'static str) {
        if self.told.insert(message) {
            self.warn_at(statement, ErrorKind::StatementLogged, message);
        }
    }

    /// Warns, once for each database, if a statement wrote rows that are not in the log.
    pub(crate) fn check_statement(&mut self, event: &Event, schema: Option<&Schema>) {
        macro_rules! message {
            ($cause:literal) => {
                concat!(
                    "this change was logged as a statement, so its rows are not in the log, nor those of any like it; ",
                    $cause
                )
            };
        }
        if let Ok(Some(query)) = event.query()
            && hides_rows(event, &query)
            && self.statement_logged.len() < MAX_WARNINGS
            && let database = query.database().map(Into::into)
            && !self.statement_logged.contains(&database)
        {
            let message = match event.format().flavor() {
                Flavor::MariaDb if schema.is_some_and(|schema| is_versioned_by_id(event, &query, schema)) => {
                    let message =
                        message!("MariaDB always does that for a table with system versioning by transaction id");
                    return self.warn_once(event, message);
                }
                Flavor::MariaDb => message!("set binlog_format=ROW, unless a table is versioned by transaction id"),
                _ => message!("set binlog_format=ROW"),
            };
            self.statement_logged.insert(database);
            self.warn_at(event, ErrorKind::StatementLogged, message);
        }
    }
}

/// For a script that is made from pasted text.
#[cfg(any(feature = "mysqlbinlog", feature = "sql"))]
pub(crate) fn pasted_warning(event: &Event) -> Option<Error> {
    let message = "of pasted text only the BINLOG blocks are read, so its DDL, statements and GTIDs are not seen";
    (event.origin().kind == crate::event::LogKind::Pasted).then(|| Error::new(ErrorKind::StatementLogged, message))
}

fn is_versioned_by_id(event: &Event, query: &Query<'_>, schema: &Schema) -> bool {
    let default = query.database().unwrap_or_default();
    targets_of(tokens_of(event, query))
        .filter_map(|(database, table)| schema.table(database.as_deref().unwrap_or(&default), &table))
        .flat_map(|table| &table.columns)
        .any(|column| column.generated == Some(Generated::RowStart) && column.data_type == DataType::BigInt)
}
