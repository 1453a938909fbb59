//! The text of `mysqlbinlog -v --base64-output=decode-rows`.

mod events;
mod float;
mod rows;
mod values;

use std::io::Write;

use self::events::EventPrinter;
use super::{Encoder, Output, TimeZone};
use crate::change::{Change, ChangeKind, Control};
use crate::codes::EventType;
use crate::error::Result;
use crate::event::{AlterPhase, Body, Event};

/// Past this size, the lines of a statement's variables no longer wait for it.
const MAX_DEFERRED: usize = 1 << 20;

/// Writes what MySQL 8.4's `mysqlbinlog -v --base64-output=decode-rows` prints: a message of several lines an event.
///
/// It is for reading, not for replaying, as most session variables are left out. For the events that are no change,
/// such as `BEGIN` and `Table_map`, use [`Changes::with_other_events`](crate::Changes::with_other_events).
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
}

impl Encoder for MysqlbinlogEncoder {
    fn encode(&mut self, change: &Change, out: &mut Output) -> Result<()> {
        out.whole_messages(|out| {
            let start = out.bytes.len();
            self.put_change(change, out).map_err(|error| change.event().pinpoint(error))?;
            if out.bytes.len() > start {
                out.bytes.pop();
                out.end_line();
            }
            Ok(())
        })
    }

    fn set_time_zone(&mut self, zone: TimeZone) {
        self.printer.zone = zone;
    }
}

impl MysqlbinlogEncoder {
    /// An encoder. The format has no settings.
    pub fn new() -> Self {
        Self::default()
    }

    fn put_change(&mut self, change: &Change, out: &mut Output) -> Result<()> {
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
        if let Some(rows) = change.rows()? {
            rows::put_rows(rows, out)?;
        }
        if ends && event.is_in_payload() {
            out.put("# End of compressed events.\n");
        }
        Ok(())
    }

    fn put_event(&mut self, event: &Event, out: &mut Output) -> Result<()> {
        writeln!(out.bytes, "# at {}", if event.is_in_payload() { event.end_offset() } else { event.offset() })?;
        let is_variable = matches!(event.event_type(), EventType::INTVAR | EventType::RAND | EventType::USER_VAR);
        if is_variable && self.deferred.len() < MAX_DEFERRED {
            let len = self.deferred.len();
            return self.printer.put(event, &mut self.deferred).inspect_err(|_| self.deferred.truncate(len));
        }
        out.bytes.append(&mut self.deferred);
        self.printer.put(event, &mut out.bytes)
    }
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
