//! Finding where transactions begin and end.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use super::{Change, ChangeKind, Control, Transaction, Warnings};
use crate::codes::{EventType, Flavor};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{AlterPhase, Body, Event, Query, Rows};
use crate::position::GtidSet;
use crate::table::id_and_flags;

/// A statement with no `BEGIN` has a few `Table_map` or `User var` events before it.
const MOST_EARLY_OTHERS: usize = 4096;

#[derive(Debug, Default)]
enum State {
    #[default]
    Idle,
    /// Its first event has come, but not the one that shows whether it is more than one statement.
    Announced(Event, Box<Transaction>),
    Open(Open),
}

#[derive(Debug)]
struct Open {
    transaction: Arc<Transaction>,
    /// The first event; with no `BEGIN`, the latest rows event.
    event: Event,
    ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    AtCommit,
    /// Rows with no `BEGIN`.
    WithStatement,
    /// Their statement has ended, so they commit at the next event, which may be their `Xid`.
    AtNextEvent,
}

/// Turns events into [`Change`]s, in log order and in constant memory, doing no I/O.
///
/// It gives every logged row, even one that a later `Rollback` takes back. For committed changes alone, use
/// [`Reader::changes`](crate::Reader::changes) or a [`ChangeDecoder`](crate::ChangeDecoder).
#[derive(Debug, Default)]
pub struct Tracker {
    state: State,
    sql: Option<Arc<Event>>,
    queue: VecDeque<Change>,
    pub(crate) gtids: GtidSet,
    pub(crate) warnings: Warnings,
    /// Whether to give the events that are no change too.
    pub(crate) gives_others: bool,
    /// Those that came after the first of a transaction that has not begun yet.
    early_others: Vec<Event>,
    /// Whether events were lost, and no transaction has been seen to start since.
    is_lost: bool,
    pub(super) has_gtid_events: bool,
    in_use: bool,
    /// In a relay log or a stream, an unfinished transaction is sent again after a reconnection.
    pub(crate) may_restart: bool,
    is_relay_log: bool,
}

impl Tracker {
    /// A tracker that is between transactions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next event. Call [`next_change`](Self::next_change) until it gives `None` before the one after.
    ///
    /// # Errors
    ///
    /// If changes may have been lost here: at an Incident, an unknown event that is not flagged ignorable, rows
    /// with no `Table_map`, or a transaction that stops short.
    #[inline]
    pub fn push(&mut self, event: Event) -> Result<()> {
        event.warnings().iter().for_each(|warning| self.warnings.add(warning.clone()));
        if let State::Open(Open { ending: Ending::AtNextEvent, .. }) = self.state
            && !ends_transaction(&event)
        {
            self.commit_without_event();
        }
        if self.gives_others {
            return self.step_or_give(event);
        }
        self.step(event)
    }

    fn step_or_give(&mut self, event: Event) -> Result<()> {
        let stepped = self.step(event.clone());
        let is_this = |other: &Event| std::ptr::eq(other.as_bytes(), event.as_bytes());
        match &self.state {
            _ if self.queue.iter().any(|change| is_this(&change.event)) => {}
            State::Announced(first, _) if is_this(first) || self.early_others.len() >= MOST_EARLY_OTHERS => {}
            State::Announced(..) => self.early_others.push(event),
            State::Open(_) => self.emit(ChangeKind::Other, &event),
            State::Idle => {
                let mut transaction = Transaction::new(&event, None);
                transaction.is_placeholder = true;
                self.queue.push_back(Change {
                    kind: ChangeKind::Other,
                    event,
                    transaction: Arc::new(transaction),
                    sql: None,
                });
            }
        }
        stepped
    }

    #[inline]
    fn step(&mut self, event: Event) -> Result<()> {
        match event.event_type() {
            EventType::TABLE_MAP if matches!(self.state, State::Open(_)) => Ok(()),
            event_type if event_type.is_rows() => self.rows(event),
            _ => self.other(event),
        }
    }

    /// The next change, or `None` if another event is needed.
    #[inline]
    pub fn next_change(&mut self) -> Option<Change> {
        self.next_unchecked().inspect(|change| self.warnings.check_statement(change))
    }

    #[inline]
    pub(crate) fn next_unchecked(&mut self) -> Option<Change> {
        self.queue.pop_front()
    }

    /// Says that events were lost here, as after [`Skipped`](ErrorKind::Skipped). The open transaction, and any
    /// whose start was lost, ends in `Rollback`.
    pub fn skip(&mut self) {
        self.warn_of_damage();
        self.abandon();
        self.is_lost = true;
    }

    fn warn_of_damage(&mut self) {
        if let Some(open) = self.current() {
            let message = "these changes are part of a damaged transaction, so they do not count as committed";
            self.warnings.add(Error::new(ErrorKind::Skipped, message).in_file(open.file()).at(open.offset()));
        }
    }

    /// Says that the input has ended, which can complete one more change.
    ///
    /// # Errors
    ///
    /// [`Truncated`](ErrorKind::Truncated) if it ended inside a transaction. In a file with the in-use flag that
    /// is only a warning.
    pub fn finish(&mut self) -> Result<()> {
        self.commit_if_ended();
        self.give_up("the input ends inside the transaction that starts here", false)
    }

    pub(crate) fn commit_if_ended(&mut self) {
        if let State::Open(Open { ending: Ending::AtNextEvent, .. }) = self.state {
            self.commit_without_event();
        }
    }

    /// The warnings since the last call: those of the events, and of statement-logged DML.
    #[inline]
    pub fn take_warnings(&mut self) -> Vec<Error> {
        self.warnings.take()
    }

    /// The transaction that has begun and not ended.
    #[inline]
    pub(crate) fn current(&self) -> Option<&Transaction> {
        match &self.state {
            State::Idle => None,
            State::Announced(_, transaction) => Some(transaction),
            State::Open(open) => Some(&open.transaction),
        }
    }

    /// Whether it is between transactions, and knows that it is.
    #[inline]
    pub(super) fn is_at_rest(&self) -> bool {
        matches!(self.state, State::Idle) && !self.is_lost
    }

    pub(crate) fn is_relay_log(&self) -> bool {
        self.is_relay_log
    }

    #[inline]
    fn rows(&mut self, event: Event) -> Result<()> {
        let (id, flags) =
            id_and_flags(event.data(), event.post_header_len()).map_err(|fault| event.pinpoint(fault.into()))?.1;
        // Old servers end a statement that changed nothing more with an empty event of no table.
        let is_placeholder = event.table().is_none() && matches!(id, 0xff_ffff | 0xffff_ffff | 0xffff_ffff_ffff);
        if self.is_lost && event.table().is_none() {
            return Ok(());
        }
        if !is_placeholder {
            event.mapped_table().map_err(|error| event.pinpoint(error))?;
        }
        self.open(&event, Ending::WithStatement, |_| {});
        let ends_statement = flags & Rows::STATEMENT_END != 0;
        let sql = if ends_statement { self.sql.take() } else { self.sql.clone() };
        if let State::Open(open) = &mut self.state {
            if open.ending != Ending::AtCommit {
                (open.event, open.ending) =
                    (event.clone(), if ends_statement { Ending::AtNextEvent } else { open.ending });
            }
            if !is_placeholder {
                let transaction = Arc::clone(&open.transaction);
                self.queue.push_back(Change { kind: ChangeKind::Rows, event, transaction, sql });
            }
        }
        Ok(())
    }

    fn other(&mut self, event: Event) -> Result<()> {
        let mut outcome = Ok(());
        match &event.body()? {
            Body::Gtid(gtid) => {
                outcome = self.interrupt();
                (self.is_lost, self.has_gtid_events) = (false, true);
                self.state = State::Announced(event.clone(), Box::new(Transaction::new(&event, Some(gtid))));
                // MariaDB writes no BEGIN: this event's flags stand for it.
                if event.event_type() == EventType::MARIADB_GTID && !gtid.is_standalone() {
                    self.open(&event, Ending::AtCommit, |_| {});
                }
            }
            Body::Query(query) => outcome = self.query(&event, query),
            Body::ExecuteLoadQuery(load) => self.statement(&event, &load.query(), false),
            Body::Xid(xid) => {
                if let State::Open(open) = &self.state {
                    open.transaction.xid.get_or_init(|| xid.id());
                }
                self.end(ChangeKind::Commit, &event);
            }
            Body::XaPrepare(prepare) => {
                self.open(&event, Ending::AtCommit, |transaction| {
                    transaction.xa_id = Some(prepare.xa_id().to_string().into())
                });
                self.end(if prepare.one_phase() { ChangeKind::Commit } else { ChangeKind::Prepare }, &event);
            }
            Body::RowsQuery(_) => {
                self.announce(&event);
                self.sql = Some(Arc::new(event.clone()));
            }
            Body::TableMap(_) | Body::Intvar(_) | Body::Rand(_) | Body::UserVar(_) | Body::BeginLoadQuery(_) => {
                self.announce(&event);
            }
            Body::FormatDescription(_) => outcome = self.note_format(&event),
            Body::PreviousGtids(previous) => self.add_gtids(previous.to_set().map_err(|error| event.pinpoint(error))?),
            Body::GtidList(list) => self.add_gtids(list.to_set().map_err(|error| event.pinpoint(error))?),
            Body::Incident(incident) => {
                self.abandon();
                let message = format!("the server says that the log lacks changes here: {}", incident.message());
                return Err(event.pinpoint(Error::new(ErrorKind::Incident, message)));
            }
            Body::Unknown(_) if may_hold_changes(&event) => {
                let message = "this type of event is not supported, and it may hold changes";
                return Err(event.pinpoint(Error::new(ErrorKind::Unsupported, message)));
            }
            _ => {}
        }
        outcome
    }

    /// Takes an event from before a checkpoint, for the kind of log and the GTIDs that it shows.
    pub(crate) fn pass_over(&mut self, event: &Event) -> Result<()> {
        match event.body() {
            Ok(Body::FormatDescription(_)) => return self.note_format(event),
            Ok(Body::Gtid(start)) => {
                self.has_gtid_events = true;
                self.gtids.extend(start.gtid());
            }
            Ok(body) => body.earlier_gtids().into_iter().flatten().for_each(|gtids| self.add_gtids(gtids)),
            Err(_) => {}
        }
        Ok(())
    }

    /// Takes a `Format_desc`. Only the one that starts a file or a stream matters here.
    fn note_format(&mut self, event: &Event) -> Result<()> {
        if event.offset() > 4 && event.offset() != event.end_offset() {
            return Ok(());
        }
        let is_relay_log = event.header().is_from_replica();
        // A transaction can span relay logs, and no others.
        let interrupted = if is_relay_log { Ok(()) } else { self.interrupt() };
        self.is_lost &= is_relay_log;
        (self.in_use, self.is_relay_log) = (event.format().is_in_use(), is_relay_log);
        interrupted
    }

    #[inline]
    fn query(&mut self, event: &Event, query: &Query<'_>) -> Result<()> {
        let control = Control::of(query.sql());
        let mut outcome = Ok(());
        if matches!(control, Control::Begin | Control::XaStart(_)) {
            if matches!(self.state, State::Open(_)) {
                outcome = self.interrupt();
            }
            // Where each transaction starts with a GTID event, one that starts here has lost it.
            self.is_lost &= self.has_gtid_events;
        }
        let describe = |transaction: &mut Transaction| {
            transaction.thread_id = Some(query.thread_id());
            if let Control::XaStart(id) | Control::XaCommit(id) | Control::XaRollback(id) = control {
                transaction.xa_id = Some(String::from_utf8_lossy(id).into());
                transaction.completes_xa = !matches!(control, Control::XaStart(_));
            }
        };
        match control {
            Control::Statement | Control::StatementThatBegins => {
                self.statement(event, query, control == Control::StatementThatBegins);
                return outcome;
            }
            Control::Nothing => return outcome,
            _ => self.open(event, Ending::AtCommit, describe),
        }
        match control {
            Control::Commit | Control::XaCommit(_) => self.end(ChangeKind::Commit, event),
            Control::Rollback | Control::XaRollback(_) => self.end(ChangeKind::Rollback, event),
            Control::Savepoint(_) => self.emit(ChangeKind::Savepoint, event),
            Control::RollbackTo(_) => self.emit(ChangeKind::RollbackToSavepoint, event),
            _ => {}
        }
        outcome
    }

    fn statement(&mut self, event: &Event, query: &Query<'_>, begins: bool) {
        let stands_alone = !begins && !matches!(self.state, State::Open(_));
        self.open(event, Ending::AtCommit, |transaction| transaction.thread_id = Some(query.thread_id()));
        // MariaDB logs a two-phase ALTER when it starts too, and even if it fails.
        let phase = query.status_vars().alter_phase().filter(|_| event.format().flavor() == Flavor::MariaDb);
        if matches!(phase, None | Some(AlterPhase::Commit(_))) {
            self.emit(ChangeKind::Statement, event);
        }
        if stands_alone {
            self.end(ChangeKind::Commit, event);
        }
    }

    #[inline]
    fn announce(&mut self, event: &Event) {
        if matches!(self.state, State::Idle) {
            self.state = State::Announced(event.clone(), Box::new(Transaction::new(event, None)));
        }
    }

    /// Begins a transaction, unless one is open.
    #[inline]
    pub(super) fn open(&mut self, event: &Event, ending: Ending, describe: impl FnOnce(&mut Transaction)) {
        if matches!(self.state, State::Open(_)) {
            return;
        }
        self.announce(event);
        if let State::Announced(first, mut transaction) = mem::take(&mut self.state) {
            describe(&mut transaction);
            self.state = State::Open(Open { transaction: Arc::new(*transaction), event: first.clone(), ending });
            self.emit(ChangeKind::Begin, &first);
            mem::take(&mut self.early_others).iter().for_each(|other| self.emit(ChangeKind::Other, other));
        }
    }

    #[inline]
    fn emit(&mut self, kind: ChangeKind, event: &Event) {
        if let State::Open(open) = &self.state {
            self.queue.push_back(Change {
                kind,
                event: event.clone(),
                transaction: Arc::clone(&open.transaction),
                sql: None,
            });
        }
    }

    #[inline]
    fn end(&mut self, kind: ChangeKind, event: &Event) {
        if matches!(self.state, State::Announced(..)) {
            self.open(event, Ending::AtCommit, |_| {});
        }
        if self.is_lost {
            self.warn_of_damage();
            // Only a commit shows that the damaged transaction is over.
            self.is_lost = !ends_transaction(event);
            return self.abandon();
        }
        self.sql = None;
        if let State::Open(Open { transaction, .. }) = mem::take(&mut self.state) {
            self.gtids.extend(transaction.gtid());
            self.queue.push_back(Change { kind, event: event.clone(), transaction, sql: None });
        }
    }

    fn commit_without_event(&mut self) {
        if let State::Open(open) = &self.state {
            self.end(ChangeKind::Commit, &open.event.clone());
        }
    }

    #[inline]
    fn interrupt(&mut self) -> Result<()> {
        if matches!(self.state, State::Idle) {
            return Ok(());
        }
        self.give_up("the transaction that starts here has no end", self.may_restart || self.is_relay_log)
    }

    #[cold]
    fn give_up(&mut self, message: &'static str, is_expected: bool) -> Result<()> {
        if self.is_lost {
            self.skip();
        }
        // What is pasted is an excerpt, so its rows count whether or not their commit came with them.
        if let State::Open(open) = &self.state
            && open.event.origin().kind == crate::event::LogKind::Pasted
        {
            self.commit_without_event();
        }
        let is_pasted =
            matches!(&self.state, State::Announced(first, _) if first.origin().kind == crate::event::LogKind::Pasted);
        let kind = if is_expected || self.in_use { ErrorKind::Unfinished } else { ErrorKind::Truncated };
        let error = self.current().map(|open| Error::new(kind, message).in_file(open.file()).at(open.offset()));
        self.abandon();
        match error.filter(|_| !is_pasted) {
            Some(error) if kind == ErrorKind::Truncated => return Err(error),
            Some(warning) => self.warnings.add(warning),
            None => {}
        }
        Ok(())
    }

    /// Drops the open transaction. Its `Rollback` has its first event, since it has no last.
    fn abandon(&mut self) {
        self.early_others.clear();
        self.sql = None;
        if let State::Open(Open { transaction, event, .. }) = mem::take(&mut self.state) {
            self.queue.push_back(Change { kind: ChangeKind::Rollback, event, transaction, sql: None });
        }
    }

    fn add_gtids(&mut self, gtids: GtidSet) {
        self.gtids = self.gtids.union(&gtids);
    }
}

fn ends_transaction(event: &Event) -> bool {
    match event.body() {
        Ok(Body::Query(query)) => matches!(Control::of(query.sql()), Control::Commit | Control::Rollback),
        body => matches!(body, Ok(Body::Xid(_))),
    }
}

fn may_hold_changes(event: &Event) -> bool {
    match event.event_type() {
        EventType::IGNORABLE | EventType::TRANSACTION_CONTEXT | EventType::VIEW_CHANGE => false,
        EventType::START_ENCRYPTION => false,
        EventType::PARTIAL_ROW_DATA => true,
        _ => !event.header().is_ignorable(),
    }
}
