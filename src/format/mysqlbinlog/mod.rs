//! The text of `mysqlbinlog`: a script to replay, and an encoder of changes to read.

mod clock;
mod column_type;
mod comment;
mod events;
mod float;
mod rows;
mod script;
mod session;
mod values;

use self::clock::Clock;
use self::events::{EventPrinter, put_offset};
pub use self::script::MysqlbinlogScript;
use super::{Draft, Encoder, Output, TimeZone};
use crate::change::{Change, ChangeKind, Control};
use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{AlterPhase, Body, Event};

/// Past this size, the lines of a statement's variables no longer wait for it.
const MAX_DEFERRED: usize = 1 << 20;
/// A server would use up the text's GTIDs and apply none of its rows. The first statement is a syntax error that quotes
/// the advice, and the second ends the connection of a client that goes on.
const GUARD: &str = "NOT FOR REPLAY: use binlogue mysqlbinlog for that; ROLLBACK RELEASE;";

/// Writes what MySQL 8.4's `mysqlbinlog -v --base64-output=decode-rows` prints: a message of several lines an event.
///
/// It is for reading, so its first line stops a client that runs it; [`MysqlbinlogScript`] is for replaying. For the
/// events that are no change, such as `BEGIN` and `Table_map`, use
/// [`Changes::with_other_events`](crate::Changes::with_other_events).
///
/// ```text
/// # at 1365
/// #261225  5:07:18 server id 1  end_log_pos 1464 CRC32 0x87aee46a  Write_rows: table id 132 flags: STMT_END_F
/// ### INSERT INTO `shop`.`customers`
/// ### SET
/// ###   @1=1
/// ```
#[derive(Clone, Debug, Default)]
pub struct MysqlbinlogEncoder {
    printer: EventPrinter,
    /// The lines of a statement's variables, which come after the statement's own `# at`.
    deferred: Vec<u8>,
    has_guard: bool,
}

/// The `###` lines of a rows event.
struct RowLines(Vec<u8>);

impl Encoder for MysqlbinlogEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        self.put_message(change, None, out)
    }

    fn draft(&mut self, change: &Change) -> Option<Draft> {
        let (rows, mut out) = (change.rows().ok()??, Output::new());
        out.bytes.reserve(4 * change.event().as_bytes().len());
        rows::put_rows(rows, rows.table().database(), false, &mut out).ok()?;
        let size = out.bytes.capacity();
        out.invalid_values.is_empty().then(|| Draft::new(RowLines(out.bytes), size))
    }

    fn encode_draft(&mut self, change: &Change, mut draft: Draft, out: &mut Output) -> Result<()> {
        self.put_message(change, draft.content().map(|lines| &*lines), out)
    }

    fn set_time_zone(&mut self, zone: TimeZone) {
        self.printer.clock = Clock::new(zone);
    }

    fn needs_other_events(&self) -> bool {
        true
    }

    fn prefers_local_time(&self) -> bool {
        true
    }
}

impl MysqlbinlogEncoder {
    /// An encoder. The format has no settings.
    pub fn new() -> Self {
        Self::default()
    }

    fn put_message(&mut self, change: &Change, lines: Option<&RowLines>, out: &mut Output) -> Result<()> {
        if !std::mem::replace(&mut self.has_guard, true) {
            out.put(GUARD);
            out.end_line();
        }
        out.whole_messages(|out| {
            let start = out.bytes.len();
            self.put_change(change, lines, out).map_err(|error| change.event().pinpoint(error))?;
            if out.bytes.len() > start {
                out.bytes.pop();
                out.end_line();
            }
            Ok(())
        })
    }

    fn put_change(&mut self, change: &Change, lines: Option<&RowLines>, out: &mut Output) -> Result<()> {
        let (event, transaction) = (change.event(), change.transaction());
        let ends = matches!(change.kind(), ChangeKind::Commit | ChangeKind::Prepare | ChangeKind::Rollback);
        let is_first =
            || !event.is_in_payload() && (event.offset(), event.file()) == (transaction.offset(), transaction.file());
        // One event can begin a transaction, be a step of it and end it.
        let is_printed_elsewhere = match change.kind() {
            ChangeKind::Begin => is_step(event)?,
            _ => ends && (is_first() || is_step(event)?),
        };
        if !is_printed_elsewhere {
            self.put_event(event, out)?;
        } else if ends {
            out.bytes.append(&mut self.deferred);
            if change.kind() == ChangeKind::Rollback {
                out.put("ROLLBACK /* added by mysqlbinlog */ /*!*/;\n");
            }
        }
        if let Some(RowLines(lines)) = lines {
            out.put(lines);
        } else if let Some(rows) = change.rows()? {
            rows::put_rows(rows, rows.table().database(), false, out)?;
        }
        if ends && event.is_in_payload() {
            out.put("# End of compressed events.\n");
        }
        Ok(())
    }

    fn put_event(&mut self, event: &Event, out: &mut Output) -> Result<()> {
        put_offset(event, &mut out.bytes);
        // The tool shows it only at `-vv`.
        if event.event_type() == EventType::ROWS_QUERY {
            return Ok(());
        }
        let is_variable = matches!(event.event_type(), EventType::INTVAR | EventType::RAND | EventType::USER_VAR);
        if is_variable && self.deferred.len() < MAX_DEFERRED {
            let len = self.deferred.len();
            return self.printer.put(event, &mut self.deferred).inspect_err(|_| self.deferred.truncate(len));
        }
        out.bytes.append(&mut self.deferred);
        self.printer.put(event, &mut out.bytes)
    }
}

fn unknown_collation() -> Error {
    Error::new(ErrorKind::Unsupported, "this event has a collation that is not known")
}

/// Whether the event is given as a step of its transaction, if it is selected.
fn is_step(event: &Event) -> Result<bool> {
    if event.event_type().is_rows() {
        return Ok(true);
    }
    Ok(match event.body()? {
        Body::Query(query) => match Control::of(query.sql()) {
            Control::Statement => matches!(query.status_vars().alter_phase(), None | Some(AlterPhase::Commit(_))),
            control => matches!(control, Control::StatementThatBegins | Control::Savepoint(_) | Control::RollbackTo(_)),
        },
        body => matches!(body, Body::ExecuteLoadQuery(_)),
    })
}
