//! The steps of an undo as `BINLOG` statements: one for each rows event, with its `Table_map`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::refusal;
use crate::error::Result;
use crate::event::{Event, Operation, Rows};
use crate::format::sql::row::put;
use crate::server::Server;
use crate::write::Draft;

/// A map lasts for one statement, so every table can have the same id.
const TABLE_ID: u32 = 1;

/// The `Format_desc` that all the events are written under.
#[derive(Debug)]
pub(super) struct Format {
    bytes: Vec<u8>,
    server: Server,
    pub(super) has_crc: bool,
}

impl Format {
    pub(super) fn of(event: &Event) -> Result<Self> {
        let mut bytes = Vec::new();
        Draft::of_format(event)?.write_to(&mut bytes)?;
        Ok(Self { bytes, server: event.format().server, has_crc: event.format().has_checksums() })
    }

    pub(super) fn put_start(&self, out: &mut Vec<u8>) {
        put_statement(&[&self.bytes], out);
        // After a `Format_desc`, MySQL takes the session's transactions for anonymous ones.
        put([if self.server.is_mariadb() { "\n" } else { "\nSET GTID_NEXT = 'AUTOMATIC';\n" }], out);
    }

    /// Appends the event that takes back `rows`.
    pub(super) fn put_reversed(&self, rows: Rows<'_>, out: &mut Vec<u8>) -> Result<()> {
        let series = |server: Server| (server.flavor, server.version.first_chunk::<2>().copied());
        if series(rows.event().format().server) != series(self.server) {
            return Err(refusal("BINLOG statements cannot mix the logs of two server versions"));
        }
        let first = rows.iter().next().transpose()?;
        let mut images = first.into_iter().flat_map(|change| [change.before(), change.after()]).flatten();
        if images.any(|row| row.len() < rows.table().columns().len()) {
            return Err(refusal("the log lacks some of the row's values, as binlog_row_image was not FULL"));
        }
        let mut draft = Draft::reversed(rows)?;
        draft.has_crc = self.has_crc;
        draft.set_table_id(TABLE_ID);
        draft.set_statement_end(true);
        if rows.operation() == Operation::Insert {
            // A cascade would delete the rows that have come to refer to these.
            draft.skip_foreign_key_checks();
        }
        draft.write_to(out)
    }
}

pub(super) fn table_map(rows: &Rows<'_>) -> Result<Draft<'static>> {
    let mut draft = Draft::table_map_of(rows).into_owned();
    draft.set_table_id(TABLE_ID);
    Ok(draft)
}

/// Appends the statement, and its guard, which counts it in `@done`. After an error the count of rows is -1.
pub(super) fn put_step(table_map: &[u8], rows: &[u8], out: &mut Vec<u8>) {
    put_statement(&[table_map, rows], out);
    put([" SET @done = @done + (ROW_COUNT() >= 0);\n"], out);
}

fn put_statement(events: &[&[u8]], out: &mut Vec<u8>) {
    put(["BINLOG '\n"], out);
    for line in events.iter().flat_map(|event| event.chunks(57)) {
        let mut text = [0; 76];
        let len = STANDARD.encode_slice(line, &mut text).unwrap_or(0);
        out.extend_from_slice(text.get(..len).unwrap_or_default());
        out.push(b'\n');
    }
    put(["';"], out);
}
