//! The one place that knows where transactions begin and end.
//!
//! | State | It has seen | It is left by |
//! |---|---|---|
//! | `Idle` | no event of a transaction | a GTID event, or any event that needs a transaction |
//! | `Announced` | a GTID event, or a statement's context | `BEGIN`, a statement or rows |
//! | `Open` | the begin | a commit, a rollback, a prepare, or the start of another transaction |
//! | `Ended` | the last rows of a statement that had no `BEGIN` | any event, of which only a commit is its own |
//!
//! - Each transaction that starts gets exactly one step with an end.
//! - The transaction and its first event can be read until the next one starts.
//! - After an `Absent` step the state is `Idle`, so showing the event again takes it.
//! - An ordinary transaction allocates nothing.

use super::{Control, Diagnostics, End, Role, Stage, Step, Transaction, is_dml};
use crate::codes::{EventType, Flavor};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{AlterPhase, Body, Event, Frame, GtidEvent, Incident, LogKind, Query, QueryContext, Rows, Xid};
use crate::table::id_and_flags;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Idle,
    Announced,
    Open,
    Ended,
}

#[derive(Debug)]
pub(crate) struct Grammar {
    state: State,
    transaction: Transaction,
    first: Event,
    /// The latest rows event of a transaction that has no `BEGIN`.
    bare_rows: Option<Event>,
    /// The last `Rows_query`, which holds while `has_sql`.
    sql: Event,
    has_sql: bool,
    /// Whether a rows event has come, and not yet the one that ends its statement.
    is_in_statement: bool,
    /// Whether events were lost, and no transaction has been seen to start since.
    is_lost: bool,
    /// Whether that is for want of the transaction's start, and not for damage.
    is_in_tail: bool,
    /// Whether a stream has started again inside a transaction, and none has begun since.
    has_reconnected: bool,
    has_gtid_events: bool,
    /// Of the latest file, which in relay logs need not be that of the first event.
    in_use: bool,
}

impl Default for Grammar {
    fn default() -> Self {
        let first = Event::placeholder();
        Self {
            state: State::Idle,
            transaction: Transaction::around(&first),
            sql: first.clone(),
            first,
            bare_rows: None,
            has_sql: false,
            is_in_statement: false,
            is_lost: false,
            is_in_tail: false,
            has_reconnected: false,
            has_gtid_events: false,
            in_use: false,
        }
    }
}

impl Grammar {
    /// The transaction of the last step that had one.
    #[inline]
    pub(crate) fn transaction(&self) -> &Transaction {
        &self.transaction
    }

    /// The transaction that has started and not ended.
    #[inline]
    pub(crate) fn current(&self) -> Option<&Transaction> {
        (self.state != State::Idle).then_some(&self.transaction)
    }

    #[inline]
    pub(crate) fn first(&self) -> &Event {
        &self.first
    }

    #[inline]
    pub(crate) fn sql(&self) -> &Event {
        &self.sql
    }

    /// The event to give an end with: `event`, unless the transaction has no last event of its own.
    #[inline]
    pub(crate) fn last<'a>(&'a self, step: Step, event: &'a Event) -> &'a Event {
        let is_own = step.role != Role::Absent && step.end != Some(End::GivenUp);
        if is_own { event } else { self.bare_rows.as_ref().unwrap_or(&self.first) }
    }

    /// Takes an event. Where changes may have been lost, `diagnostics` gets a fault.
    #[inline(always)]
    pub(crate) fn step(&mut self, event: &Event, diagnostics: &mut Diagnostics) -> Step {
        if self.state == State::Ended && !ends_transaction(event) {
            return self.end_without_event(diagnostics);
        }
        self.take(event, diagnostics).unwrap_or_else(|error| {
            diagnostics.raise(event.pinpoint(error));
            self.stay(Role::Fault)
        })
    }

    /// The commonest events are parsed here, which spares building a [`Body`].
    #[inline(always)]
    fn take(&mut self, event: &Event, diagnostics: &mut Diagnostics) -> Result<Step> {
        Ok(match event.event_type() {
            EventType::TABLE_MAP => self.table_map(event, diagnostics),
            EventType::GTID => self.gtid(event, &GtidEvent::parse_mysql(event.data(), false)?, diagnostics),
            EventType::QUERY => {
                self.query(event, &Query::parse(event.data(), QueryContext::of(Frame::of(event)))?, diagnostics)
            }
            EventType::XID => self.xid(event, Xid::parse(event.data())?, diagnostics),
            event_type if event_type.is_rows() => self.rows(event)?,
            _ => self.take_body(event, diagnostics)?,
        })
    }

    #[inline(never)]
    fn take_body(&mut self, event: &Event, diagnostics: &mut Diagnostics) -> Result<Step> {
        Ok(match &event.body()? {
            Body::Gtid(gtid) => self.gtid(event, gtid, diagnostics),
            Body::Query(query) => self.query(event, query, diagnostics),
            Body::TableMap(_) => self.table_map(event, diagnostics),
            Body::Rows(_) => self.rows(event)?,
            Body::Xid(xid) => self.xid(event, *xid, diagnostics),
            Body::ExecuteLoadQuery(load) => self.statement(event, &load.query(), false, diagnostics),
            Body::XaPrepare(prepare) => {
                let step = self.begin(event, Role::Other);
                if step.stage == Stage::Begins || self.transaction.xa_id.is_none() && !prepare.one_phase() {
                    self.transaction.xa_id = Some(prepare.xa_id().to_string().into());
                }
                self.end(step, if prepare.one_phase() { End::Commit } else { End::Prepare }, event, diagnostics)
            }
            Body::RowsQuery(_) => {
                // Some servers write one between transactions. Only in an excerpt can it be the first of one.
                let is_pasted = event.origin().kind == LogKind::Pasted;
                let step = if is_pasted { self.announce(event, Role::Sql) } else { self.stay(Role::Sql) };
                self.sql.overwrite(event.parts());
                self.has_sql = true;
                step
            }
            Body::Intvar(_) | Body::Rand(_) | Body::UserVar(_) | Body::BeginLoadQuery(_) => {
                self.announce(event, Role::Other)
            }
            Body::FormatDescription(_) => self.format(event, diagnostics),
            Body::PreviousGtids(_) | Body::GtidList(_) | Body::Rotate(_) | Body::Stop => self.stay(Role::Landmark),
            Body::Incident(incident) => {
                diagnostics.raise(incident_error(event, incident));
                if self.state == State::Idle { self.stay(Role::Fault) } else { self.give_up(self.stay(Role::Fault)) }
            }
            Body::Unknown(_) if may_hold_changes(event) => {
                let message = "this type of event is not supported, and it may hold changes";
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            Body::Unknown(_)
            | Body::TransactionPayload(_)
            | Body::BinlogCheckpoint(_)
            | Body::AppendBlock(_)
            | Body::DeleteFile(_)
            | Body::Heartbeat(_) => self.stay(Role::Other),
        })
    }

    /// Whether no transaction is open, and the next one should start with a GTID event.
    pub(crate) fn awaits_gtid(&self) -> bool {
        self.state == State::Idle && self.has_gtid_events && !self.is_lost
    }

    /// Takes over from a fork that is between transactions.
    pub(crate) fn join(&mut self, fork: &Self) {
        self.transaction.overwrite(&fork.transaction);
    }

    /// Takes an event from before a checkpoint, for what it shows of the log.
    pub(crate) fn pass_over(&mut self, event: &Event, is_gtid: bool) {
        self.has_gtid_events |= is_gtid;
        self.is_lost = false;
        if event.starts_file() {
            self.in_use = event.origin().in_use;
        }
    }

    /// Says that events were lost here. The open transaction is given up, and so is any whose start was lost.
    pub(crate) fn skip(&mut self, diagnostics: &mut Diagnostics) -> Option<Step> {
        (self.is_lost, self.is_in_tail) = (true, false);
        (self.state != State::Idle).then(|| self.give_up_damaged(self.stay(Role::Absent), diagnostics))
    }

    /// Says that the input has ended.
    pub(crate) fn finish(&mut self, diagnostics: &mut Diagnostics) -> Option<Step> {
        let message = "the input ends inside the transaction that starts here";
        self.commit_if_ended(diagnostics)
            .or_else(|| (self.state != State::Idle).then(|| self.break_off(message, false, diagnostics)))
    }

    /// Says that no more events will be shown, though the log goes on.
    pub(crate) fn commit_if_ended(&mut self, diagnostics: &mut Diagnostics) -> Option<Step> {
        (self.state == State::Ended).then(|| self.end_without_event(diagnostics))
    }

    #[inline(always)]
    fn gtid(&mut self, event: &Event, gtid: &GtidEvent<'_>, diagnostics: &mut Diagnostics) -> Step {
        if self.state != State::Idle {
            return self.interrupt(diagnostics);
        }
        (self.is_lost, self.has_reconnected, self.has_gtid_events, self.has_sql) = (false, false, true, false);
        self.start(event, Some(gtid));
        // MariaDB writes no BEGIN: this event's flags stand for it.
        let begins = event.event_type() == EventType::MARIADB_GTID && !gtid.is_standalone();
        Step { starts: true, ..if begins { self.begin(event, Role::Other) } else { self.stay(Role::Other) } }
    }

    #[inline(always)]
    fn table_map(&mut self, event: &Event, diagnostics: &mut Diagnostics) -> Step {
        self.leave_statement(event, diagnostics);
        self.announce(event, Role::Other)
    }

    #[inline(always)]
    fn rows(&mut self, event: &Event) -> Result<Step> {
        let (_, (id, flags)) = id_and_flags(event.data(), event.post_header_len())?;
        let mut role = if self.has_sql { Role::RowsWithSql } else { Role::Rows };
        if event.table().is_none() {
            if self.is_lost {
                return Ok(self.stay(Role::Other));
            }
            // Old servers end a statement that changed nothing more with an empty event of no table.
            if !matches!(id, 0xff_ffff | 0xffff_ffff | 0xffff_ffff_ffff) {
                event.mapped_table()?;
            }
            role = Role::Other;
        }
        self.is_in_statement = flags & Rows::STATEMENT_END == 0;
        self.has_sql &= self.is_in_statement;
        let step = self.begin(event, role);
        if step.stage == Stage::Begins || self.bare_rows.is_some() {
            self.bare_rows = Some(event.clone());
            self.state = if self.is_in_statement { State::Open } else { State::Ended };
        }
        Ok(step)
    }

    #[inline(always)]
    fn xid(&mut self, event: &Event, xid: Xid, diagnostics: &mut Diagnostics) -> Step {
        if self.state == State::Idle {
            self.is_lost = false;
            return self.stay(Role::Other);
        }
        self.transaction.set_xid(xid.id());
        let step = self.begin(event, Role::Other);
        self.end(step, End::Commit, event, diagnostics)
    }

    #[inline(always)]
    fn query(&mut self, event: &Event, query: &Query<'_>, diagnostics: &mut Diagnostics) -> Step {
        match Control::of(query.sql()) {
            Control::Begin => self.explicit_begin(event, query.thread_id(), diagnostics),
            control => self.control(event, *query, control, diagnostics),
        }
    }

    #[inline(always)]
    fn explicit_begin(&mut self, event: &Event, thread_id: u32, diagnostics: &mut Diagnostics) -> Step {
        if self.state == State::Open {
            return self.interrupt(diagnostics);
        }
        // Where each transaction starts with a GTID event, one that starts here has lost it.
        self.is_lost &= self.has_gtid_events;
        (self.has_reconnected, self.has_sql) = (false, false);
        let step = self.begin(event, Role::Begin);
        self.transaction.thread_id = Some(thread_id);
        step
    }

    #[inline(never)]
    fn control(
        &mut self,
        event: &Event,
        query: Query<'_>,
        control: Control<'_>,
        diagnostics: &mut Diagnostics,
    ) -> Step {
        let (role, end) = match control {
            Control::Begin | Control::XaStart(_) => {
                let step = self.explicit_begin(event, query.thread_id(), diagnostics);
                self.name_xa(step, control);
                return step;
            }
            Control::Statement => return self.statement(event, &query, false, diagnostics),
            Control::StatementThatBegins => return self.statement(event, &query, true, diagnostics),
            Control::Dummy => {
                diagnostics.warn_of_dummy(event);
                return self.stay(Role::Other);
            }
            Control::Nothing => return self.stay(Role::Other),
            Control::Savepoint(_) => (Role::Savepoint, None),
            Control::RollbackTo(_) => (Role::RollbackTo, None),
            Control::Commit | Control::XaCommit(_) => (Role::Other, Some(End::Commit)),
            Control::Rollback | Control::XaRollback(_) => (Role::Other, Some(End::Rollback)),
        };
        let step = self.begin(event, role);
        if step.stage == Stage::Begins {
            self.transaction.thread_id = Some(query.thread_id());
        }
        self.name_xa(step, control);
        end.map_or(step, |end| self.end(step, end, event, diagnostics))
    }

    fn name_xa(&mut self, step: Step, control: Control<'_>) {
        if let Control::XaStart(id) | Control::XaCommit(id) | Control::XaRollback(id) = control
            && step.stage == Stage::Begins
        {
            self.transaction.xa_id = Some(String::from_utf8_lossy(id).into());
            self.transaction.completes_xa = !matches!(control, Control::XaStart(_));
        }
    }

    #[inline(never)]
    fn statement(&mut self, event: &Event, query: &Query<'_>, has_more: bool, diagnostics: &mut Diagnostics) -> Step {
        // MariaDB logs a two-phase ALTER when it starts too, and even if it fails.
        let phase = query.status_vars().alter_phase().filter(|_| event.format().flavor() == Flavor::MariaDb);
        let role = if matches!(phase, None | Some(AlterPhase::Commit(_))) { Role::Statement } else { Role::Other };
        let step = self.begin(event, role);
        if step.stage != Stage::Begins {
            return step;
        }
        self.transaction.thread_id = Some(query.thread_id());
        if has_more { step } else { self.end(step, End::Commit, event, diagnostics) }
    }

    /// Only the `Format_desc` that starts a file or a connection matters. A transaction can span relay logs.
    fn format(&mut self, event: &Event, diagnostics: &mut Diagnostics) -> Step {
        if event.offset() <= Event::FIRST_OFFSET || event.offset() == event.end_offset() {
            if event.origin().kind != LogKind::RelayLog {
                if self.state != State::Idle {
                    return self.interrupt(diagnostics);
                }
                self.is_lost = false;
            }
            self.in_use = event.format().is_in_use();
        }
        self.stay(Role::Landmark)
    }

    /// A step that leaves the state as it is.
    #[inline(always)]
    fn stay(&self, role: Role) -> Step {
        let stage = match self.state {
            State::Idle => Stage::Between,
            State::Announced => Stage::Announced,
            State::Open | State::Ended => Stage::Inside,
        };
        Step { starts: false, stage, role, end: None }
    }

    #[inline(always)]
    fn start(&mut self, event: &Event, gtid: Option<&GtidEvent<'_>>) {
        self.transaction.start(event, gtid);
        self.first.overwrite(event.parts());
        (self.state, self.bare_rows) = (State::Announced, None);
    }

    #[inline(never)]
    fn start_without_gtid(&mut self, event: &Event) {
        // A transaction can span relay logs, and a client can ask for a stream from its middle.
        let may_be_tail = self.has_reconnected || event.origin().kind == LogKind::RelayLog && self.first.offset() == 0;
        if may_be_tail && !self.is_lost && needs_begin(event) {
            (self.is_lost, self.is_in_tail) = (true, true);
        }
        self.start(event, None);
    }

    /// Starts a transaction, unless one has started.
    #[inline(always)]
    fn announce(&mut self, event: &Event, role: Role) -> Step {
        let starts = self.state == State::Idle;
        if starts {
            self.start_without_gtid(event);
        }
        Step { starts, ..self.stay(role) }
    }

    /// Begins a transaction, unless one has begun.
    #[inline(always)]
    fn begin(&mut self, event: &Event, role: Role) -> Step {
        let step = self.announce(event, role);
        if self.state != State::Announced {
            return step;
        }
        self.state = State::Open;
        Step { stage: Stage::Begins, ..step }
    }

    #[inline(always)]
    fn end(&mut self, step: Step, end: End, event: &Event, diagnostics: &mut Diagnostics) -> Step {
        if self.is_lost {
            // Only a commit shows that the damaged transaction is over.
            self.is_lost = !ends_transaction(event);
            return self.give_up_damaged(step, diagnostics);
        }
        self.leave_statement(event, diagnostics);
        (self.state, self.has_sql) = (State::Idle, false);
        Step { end: Some(end), ..step }
    }

    #[cold]
    fn end_without_event(&mut self, diagnostics: &mut Diagnostics) -> Step {
        self.is_in_statement = false;
        self.end(self.stay(Role::Absent), End::Commit, &self.first.clone(), diagnostics)
    }

    /// Says that `event` cannot be part of the statement of the rows before it.
    #[inline(always)]
    fn leave_statement(&mut self, event: &Event, diagnostics: &mut Diagnostics) {
        if self.is_in_statement {
            self.is_in_statement = false;
            let message = "the rows event before this one lacks STMT_END_F, so a server that replays it can lose rows";
            diagnostics.warn_at(event, ErrorKind::Malformed, message);
        }
    }

    #[cold]
    fn interrupt(&mut self, diagnostics: &mut Diagnostics) -> Step {
        // After a reconnection, the source sends an unfinished transaction again.
        let is_expected = matches!(self.first.origin().kind, LogKind::Stream | LogKind::RelayLog);
        self.has_reconnected |= self.first.origin().kind == LogKind::Stream;
        self.break_off("the transaction that starts here has no end", is_expected, diagnostics)
    }

    fn break_off(&mut self, message: &'static str, is_expected: bool, diagnostics: &mut Diagnostics) -> Step {
        let step = self.stay(Role::Absent);
        if self.is_lost {
            return self.give_up_damaged(step, diagnostics);
        }
        match self.first.origin().kind {
            // An excerpt's rows count whether or not their commit came with them.
            LogKind::Pasted if self.state == State::Open => return self.end_without_event(diagnostics),
            LogKind::Pasted => {}
            _ if is_expected || self.in_use => diagnostics.warn(self.transaction.error(ErrorKind::Unfinished, message)),
            _ => diagnostics.raise(self.transaction.error(ErrorKind::Truncated, message)),
        }
        self.give_up(step)
    }

    #[cold]
    fn give_up_damaged(&mut self, step: Step, diagnostics: &mut Diagnostics) -> Step {
        let (kind, what) = match self.is_in_tail {
            true => (ErrorKind::BadPosition, "transaction whose start is not in the input"),
            false => (ErrorKind::Skipped, "damaged transaction"),
        };
        let message = format!("these changes are part of a {what}, so they do not count as committed");
        diagnostics.warn(self.transaction.error(kind, message));
        self.give_up(step)
    }

    fn give_up(&mut self, step: Step) -> Step {
        (self.state, self.has_sql, self.is_in_statement) = (State::Idle, false, false);
        Step { end: Some(End::GivenUp), ..step }
    }
}

pub(crate) fn incident_error(event: &Event, incident: &Incident<'_>) -> Error {
    let message = format!("the server says that the log lacks changes here: {}", incident.message());
    event.pinpoint(Error::new(ErrorKind::Incident, message))
}

#[inline(never)]
fn ends_transaction(event: &Event) -> bool {
    match event.body() {
        Ok(Body::Query(query)) => matches!(Control::of(query.sql()), Control::Commit | Control::Rollback),
        body => matches!(body, Ok(Body::Xid(_))),
    }
}

/// Whether its server logs this event only after a `BEGIN` or a GTID event.
fn needs_begin(event: &Event) -> bool {
    let is_savepoint = |sql| matches!(Control::of(sql), Control::Savepoint(_) | Control::RollbackTo(_));
    event.format().server.version >= [5, 5, 0]
        && event.query().is_ok_and(|query| query.is_none_or(|query| is_dml(event) || is_savepoint(query.sql())))
}

fn may_hold_changes(event: &Event) -> bool {
    match event.event_type() {
        EventType::IGNORABLE | EventType::TRANSACTION_CONTEXT | EventType::VIEW_CHANGE => false,
        EventType::START_ENCRYPTION => false,
        EventType::PARTIAL_ROW_DATA => true,
        _ => !event.header().is_ignorable(),
    }
}
