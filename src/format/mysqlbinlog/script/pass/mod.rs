//! One pass over the log. Checking and printing share this code, so that a refusal comes before any output.
//!
//! | `Open` | The script has printed | It is closed by |
//! |---|---|---|
//! | `Nothing` | whole transactions only | |
//! | `Gtid` | a `GTID_NEXT` | its statement, or an empty transaction in its place |
//! | `Transaction` | a `BEGIN` | the logged end, or an added `ROLLBACK` |
//! | `Xa` | an `XA START` | the logged end alone |

mod rows;
mod statements;

use self::rows::ends_statement;
use super::binlog::{Binlog, put_base64};
use super::load::Loads;
use super::range::{Range, RangeSide};
use super::settings::{Base64, Settings};
use super::xa::{Branch, Branches};
use super::{client, refusal};
use crate::change::{End, Role, Stage, Step, Transaction, pasted_warning};
use crate::codes::{EventType, Flavor};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Body, Event};
use crate::format::mysqlbinlog::MAX_DEFERRED;
use crate::format::mysqlbinlog::events::{EventPrinter, put_offset};
use crate::scan::SelectedEvents;
use crate::write::Draft;

const PART_SIZE: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Open {
    Nothing,
    Gtid,
    Transaction,
    Xa,
}

type Print<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

pub(super) struct Pass<'a> {
    settings: &'a Settings,
    range: Range,
    /// `None` while checking.
    print: Option<Print<'a>>,
    warn: &'a mut dyn FnMut(Error),
    /// The steps that the check has seen. A file can grow between the passes.
    checked: Option<u64>,
    printer: EventPrinter,
    binlog: Binlog,
    loads: Loads,
    branches: Branches,
    out: Vec<u8>,
    /// The `# at` lines that wait for an event to be printed.
    offsets: Vec<u8>,
    /// The lines of a statement's variables, which wait to see whether it is selected.
    variables: Vec<u8>,
    open: Open,
    flavor: Flavor,
    place: RangeSide,
    /// Whether the GTID sets admit the current transaction.
    is_admitted: bool,
    /// Whether the last event before the start leaves a statement unfinished.
    is_in_statement: bool,
    /// The bytes of the current statement's table maps.
    maps_size: usize,
    /// Whether a change of the current transaction has been printed.
    has_change: bool,
    has_begun: bool,
    has_format: bool,
    has_met_database: bool,
    /// The old names in the rules of `--rewrite-db` that have not applied yet.
    unmet_renames: Vec<&'a str>,
    has_warned_of_gtids: bool,
    has_warned_of_settings: bool,
}

impl<'a> Pass<'a> {
    pub(super) fn check(settings: &'a Settings, range: Range, warn: &'a mut dyn FnMut(Error)) -> Self {
        Self {
            settings,
            range,
            print: None,
            warn,
            checked: None,
            printer: EventPrinter::for_script(settings.zone.clone(), settings.renames.clone(), settings.skips_gtids),
            binlog: Binlog::default(),
            loads: Loads::default(),
            branches: Branches::default(),
            out: Vec::new(),
            offsets: Vec::new(),
            variables: Vec::new(),
            open: Open::Nothing,
            flavor: Flavor::MySql,
            place: RangeSide::Before,
            is_admitted: true,
            is_in_statement: false,
            maps_size: 0,
            has_change: false,
            has_begun: false,
            has_format: false,
            has_met_database: false,
            unmet_renames: settings.renames.0.keys().map(String::as_str).collect(),
            has_warned_of_gtids: false,
            has_warned_of_settings: false,
        }
    }

    pub(super) fn print(
        settings: &'a Settings,
        range: Range,
        checked: Option<u64>,
        print: Print<'a>,
        warn: &'a mut dyn FnMut(Error),
    ) -> Self {
        Self { print: Some(print), checked, ..Self::check(settings, range, warn) }
    }

    /// Gives the number of steps taken.
    pub(super) fn run(mut self, mut events: SelectedEvents) -> Result<u64> {
        self.settings.put_opening(&mut self.out);
        let outcome = self.take_steps(&mut events).and_then(|steps| self.close().map(|()| steps));
        if outcome.is_ok() {
            self.settings.put_closing(&mut self.out);
            if let Some(warning) = self.branches.warning().filter(|_| !self.is_for_reading()) {
                self.warn(warning);
            }
            self.range.warnings(&events).into_iter().for_each(|warning| self.warn(warning));
            if let Some(name) = self.settings.database.as_ref().filter(|_| !self.has_met_database) {
                let message = format!("nothing was in the database {name:?}; after --rewrite-db, give its new name");
                self.warn(Error::new(ErrorKind::InvalidArgument, message));
            }
        }
        for name in std::mem::take(&mut self.unmet_renames).into_iter().filter(|_| outcome.is_ok()) {
            let message = format!("--rewrite-db renamed nothing, as nothing was in the database {name:?}");
            self.warn(Error::new(ErrorKind::InvalidArgument, message));
        }
        let sent = self.send();
        outcome.and_then(|steps| sent.map(|()| steps))
    }

    fn take_steps(&mut self, events: &mut SelectedEvents) -> Result<u64> {
        let mut steps = 0;
        while self.checked != Some(steps) {
            let next = events.next_step();
            for warning in events.take_warnings() {
                use ErrorKind::{Ambiguous, StatementLogged, UnknownDefinition};
                let is_of_values = matches!(warning.kind(), UnknownDefinition | Ambiguous | StatementLogged);
                if self.range.has_table_rules || !is_of_values {
                    self.warn(warning);
                }
            }
            match next {
                Ok(Some((step, is_started))) => {
                    let (event, transaction) = events.current();
                    self.step(step, is_started, event, transaction).map_err(|error| event.pinpoint(error))?;
                }
                Ok(None) if self.checked.is_some() => return Err(Error::new(ErrorKind::Io, "the input has changed")),
                Ok(None) => break,
                Err(error) => self.survive(error)?,
            }
            steps += 1;
            if self.place == RangeSide::After {
                events.final_warnings().into_iter().for_each(|warning| self.warn(warning));
                break;
            }
            if self.out.len() >= PART_SIZE {
                self.send()?;
            }
        }
        Ok(steps)
    }

    fn survive(&mut self, error: Error) -> Result<()> {
        match error.kind() {
            ErrorKind::Incident if self.place != RangeSide::Inside || !self.is_admitted => {}
            ErrorKind::Unsupported if self.settings.is_forced && error.event_type().is_some() => self.warn(error),
            ErrorKind::Skipped if self.is_for_reading() => self.warn(error),
            ErrorKind::Skipped => return Err(refusal(format!("{error}; a damaged log is not replayed"))),
            _ => return Err(error),
        }
        Ok(())
    }

    fn send(&mut self) -> Result<()> {
        let sent = self.print.as_mut().map_or(Ok(()), |print| print(&self.out));
        self.out.clear();
        sent
    }

    /// The second pass would repeat each warning.
    fn warn(&mut self, warning: Error) {
        if self.checked.is_none() {
            (self.warn)(warning);
        }
    }

    fn is_for_reading(&self) -> bool {
        // That is what `never` means to MariaDB's tool.
        self.settings.base64 == Base64::DecodeRows
            || self.settings.base64 == Base64::Never && self.flavor == Flavor::MariaDb
    }

    fn writes_base64(&self) -> bool {
        self.print.is_some() && self.settings.base64 == Base64::Auto
    }

    fn step(&mut self, step: Step, is_started: bool, event: &Event, transaction: &Transaction) -> Result<()> {
        if step.role == Role::Absent {
            self.is_in_statement = false;
            return self.roll_back();
        }
        if step.starts || step.stage == Stage::Between {
            self.is_admitted = step.stage == Stage::Between || self.range.admits(transaction);
        }
        self.has_change &= !step.starts;
        if !std::mem::replace(&mut self.has_begun, true) && !self.is_for_reading() {
            pasted_warning(event).into_iter().for_each(|warning| self.warn(warning));
        }
        let is_format = event.event_type() == EventType::FORMAT_DESCRIPTION;
        let place = self.range.enter(event, is_started);
        self.range.span.any_selected |= place == RangeSide::Inside && self.is_admitted && step.stage != Stage::Between;
        if step.starts && is_started {
            self.range.span.add(transaction, event.header().time());
        }
        if place == RangeSide::Inside && self.place == RangeSide::Before && !is_format && self.is_admitted {
            self.start(step, transaction)?;
        }
        if !is_format || place == RangeSide::After {
            self.place = place;
        }
        match place {
            RangeSide::Inside if is_format => return self.format(step, event),
            RangeSide::Inside => {}
            RangeSide::Before => return self.pass_over(step, event),
            RangeSide::After if self.open != Open::Nothing => {
                let message = "the stop time is inside the transaction that starts here, so it is rolled back";
                self.warn(transaction.error(ErrorKind::BadPosition, message));
                return Ok(());
            }
            RangeSide::Foreign | RangeSide::After => return Ok(()),
        }
        if self.print.is_some() && (self.is_admitted || !event.is_in_payload()) {
            if self.offsets.len() > MAX_DEFERRED {
                self.out.append(&mut self.offsets);
            }
            put_offset(event, &mut self.offsets);
        }
        if !self.is_admitted && step.role != Role::Landmark {
            return Ok(());
        }
        let has_outcome = matches!(event.event_type(), EventType::XID | EventType::QUERY | EventType::XA_PREPARE);
        if step.end == Some(End::GivenUp) && has_outcome && !self.is_for_reading() {
            return Err(refusal("the start of this transaction is not in the input, so start after it"));
        }
        self.event(step, event)?;
        match step.end {
            Some(End::GivenUp) => self.roll_back()?,
            Some(_) => (self.open, self.binlog.glue) = (Open::Nothing, ""),
            None => {}
        }
        if step.end.is_some() && event.is_in_payload() {
            put!(&mut self.out, "# End of compressed events.\n");
        }
        Ok(())
    }

    fn pass_over(&mut self, step: Step, event: &Event) -> Result<()> {
        use EventType as T;
        self.is_in_statement = match event.event_type() {
            T::TABLE_MAP | T::INTVAR | T::RAND | T::USER_VAR | T::BEGIN_LOAD_QUERY | T::APPEND_BLOCK => true,
            event_type if event_type.is_rows() => !ends_statement(event)?,
            _ => self.is_in_statement && step.role == Role::Landmark,
        };
        Ok(())
    }

    /// Looks at the first event of the range.
    fn start(&mut self, step: Step, transaction: &Transaction) -> Result<()> {
        if self.is_for_reading() {
            return Ok(());
        }
        if self.is_in_statement || step.stage == Stage::Inside && transaction.xa_id().is_some() {
            let message = format!(
                "a replay cannot start inside a statement or an XA transaction; this transaction starts at {}",
                transaction.offset()
            );
            return Err(Error::new(ErrorKind::BadPosition, message));
        }
        if step.stage == Stage::Inside {
            put!(&mut self.out, "START TRANSACTION /* added by mysqlbinlog */ /*!*/;\n");
            self.open = Open::Transaction;
            // The scanner warns of a position.
            if self.range.skips_events {
                let message =
                    "the start is inside the transaction that starts here, so its earlier changes are left out";
                self.warn(transaction.error(ErrorKind::BadPosition, message));
            }
        }
        Ok(())
    }

    /// Ends a transaction that the range or the log leaves open.
    fn roll_back(&mut self) -> Result<()> {
        self.binlog.abandon(&mut self.out)?;
        self.variables.clear();
        (self.binlog.glue, self.maps_size) = ("", 0);
        match std::mem::replace(&mut self.open, Open::Nothing) {
            Open::Nothing => return Ok(()),
            Open::Gtid => put!(&mut self.out, "BEGIN /*added by mysqlbinlog */ /*!*/;\n"),
            Open::Xa if !self.is_for_reading() => return Err(refusal("a replay cannot stop inside an XA transaction")),
            Open::Transaction | Open::Xa => {}
        }
        put!(&mut self.out, "ROLLBACK /* added by mysqlbinlog */ /*!*/;\n");
        Ok(())
    }

    /// Ends the script of one file.
    fn close(&mut self) -> Result<()> {
        self.roll_back()?;
        if self.flavor == Flavor::MySql && !self.settings.skips_gtids {
            put!(&mut self.out, "SET @@SESSION.GTID_NEXT= 'AUTOMATIC' /* added by mysqlbinlog */ /*!*/;\n");
        }
        Ok(())
    }

    fn format(&mut self, step: Step, event: &Event) -> Result<()> {
        let header = event.header();
        if self.has_format && step.stage == Stage::Between && !header.is_from_replica() && header.log_pos() != 0 {
            self.close()?;
        }
        self.flavor = event.format().flavor();
        if self.flavor == Flavor::MariaDb && self.settings.is_idempotent && !self.is_for_reading() {
            return Err(refusal("MariaDB has no setting for --idempotent"));
        }
        put_offset(event, &mut self.offsets);
        self.out.append(&mut self.offsets);
        // In a relay log one can come inside a transaction, where a server refuses it. It is then a repeat.
        if self.open != Open::Nothing {
            return Ok(());
        }
        self.printer.put(event, &mut self.out)?;
        self.has_format |= !header.is_from_replica();
        if self.writes_base64() && !header.is_from_replica() {
            put!(&mut self.out, "BINLOG '\n");
            put_base64(event.as_bytes(), &mut self.out);
            put!(&mut self.out, "'/*!*/;\n");
            if self.settings.skips_gtids && self.flavor == Flavor::MySql {
                put!(&mut self.out, "/*!50616 SET @@SESSION.GTID_NEXT='AUTOMATIC'*//*!*/;\n");
            }
        }
        Ok(())
    }

    fn event(&mut self, step: Step, event: &Event) -> Result<()> {
        use EventType as T;
        match event.event_type() {
            T::TABLE_MAP => self.table_map(step, event),
            event_type if event_type.is_rows() => self.rows(step, event),
            T::XID => self.end_statement().and_then(|()| self.put_if_printing(event)),
            T::GTID | T::ANONYMOUS_GTID | T::GTID_TAGGED | T::PREVIOUS_GTIDS if self.settings.skips_gtids => Ok(()),
            T::GTID | T::ANONYMOUS_GTID | T::GTID_TAGGED => {
                self.open = Open::Gtid;
                self.put_if_printing(event)
            }
            T::ROWS_QUERY if self.settings.verbosity < 2 => {
                self.out.append(&mut self.offsets);
                Ok(())
            }
            _ => self.other_event(step, event),
        }
    }

    fn other_event(&mut self, step: Step, event: &Event) -> Result<()> {
        match event.body()? {
            Body::Query(query) => return self.query(step, event, &query),
            Body::ExecuteLoadQuery(load) => return self.load_data(step, event, &load),
            body @ (Body::Intvar(_) | Body::Rand(_) | Body::UserVar(_)) => {
                if let (Body::UserVar(variable), false) = (body, self.is_for_reading()) {
                    client::check_name(variable.name())?;
                }
                if self.variables.len() > MAX_DEFERRED {
                    self.out.append(&mut self.variables);
                }
                return self.printer.put(event, &mut self.variables);
            }
            Body::RowsQuery(_) if event.event_type() == EventType::ROWS_QUERY && self.writes_base64() => {
                self.end_statement()?;
                self.binlog.add_context(&Draft::of(event)?, false)?;
            }
            Body::Gtid(start) if start.is_prepared_xa() && !start.is_standalone() => self.open = Open::Xa,
            Body::Gtid(start) if !start.is_standalone() => self.open = Open::Transaction,
            Body::BeginLoadQuery(block) => self.loads.begin(&block, self.settings, self.print.is_some())?,
            Body::AppendBlock(block) => self.loads.append(&block)?,
            Body::DeleteFile(delete) => self.loads.delete(delete.file_id()),
            Body::XaPrepare(xa) if xa.one_phase() || self.is_for_reading() => self.end_statement()?,
            Body::XaPrepare(xa) if self.flavor == Flavor::MariaDb && !self.has_change => {
                let id = xa.xa_id().to_string();
                put!(&mut self.out, "XA ROLLBACK ", id.as_str(), " /* added by mysqlbinlog */ /*!*/;\n");
                return self.branches.add(id, Branch::Dropped);
            }
            Body::XaPrepare(xa) => {
                self.end_statement()?;
                self.branches.add(xa.xa_id().to_string(), Branch::Prepared)?;
            }
            _ => {}
        }
        self.out.append(&mut self.offsets);
        self.printer.put(event, &mut self.out)
    }

    /// For the common events, which the scanner has parsed and which cannot be refused.
    fn put_if_printing(&mut self, event: &Event) -> Result<()> {
        if self.print.is_none() {
            return Ok(());
        }
        self.out.append(&mut self.offsets);
        self.printer.put(event, &mut self.out)
    }

    /// `--database` names a database as `--rewrite-db` leaves it.
    fn admits_database(&mut self, logged: &str) -> bool {
        let is_admitted =
            self.settings.database.as_ref().is_none_or(|name| name == self.settings.renames.apply(logged));
        self.has_met_database |= is_admitted;
        self.unmet_renames.retain(|name| *name != logged);
        is_admitted
    }

    fn warn_of_gtids(&mut self, event: &Event) {
        let keeps_gtids = self.flavor == Flavor::MySql && !self.settings.skips_gtids && !self.is_for_reading();
        if keeps_gtids && !std::mem::replace(&mut self.has_warned_of_gtids, true) {
            let message = "this change is left out, but a server with GTIDs takes its transaction as executed, and \
                           skips it in a later replay; --skip-gtids avoids that";
            self.warn(event.pinpoint(Error::new(ErrorKind::InvalidArgument, message)));
        }
    }
}
