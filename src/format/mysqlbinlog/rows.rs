//! The `###` lines.

use std::io::Write;
use std::ops::Range;

use super::column_type::put_type;
use super::comment;
use super::values::put_value;
use crate::codes::EventType;
use crate::error::Result;
use crate::event::{Operation, Row, RowChange, Rows};
use crate::format::Output;
use crate::table::id_and_flags;
use crate::wire::le_u16;

/// Starts the extra data of a partitioned table's rows event.
const PARTITION_INFO: u8 = 1;

/// `database` is the name to print, and `with_types` is `-vv`.
pub(super) fn put_rows(rows: Rows<'_>, database: &str, with_types: bool, out: &mut Output) -> Result<()> {
    match *partition_info(&rows).unwrap_or_default() {
        [[a, b]] => {
            writeln!(out.bytes, "### Extra row info for partitioning: partition: {}", u16::from_le_bytes([a, b]))?;
        }
        [target, source] => {
            let [target, source] = [target, source].map(u16::from_le_bytes);
            let partitions = format!("source_partition: {source} target_partition: {target}");
            writeln!(out.bytes, "### Extra row info for partitioning: {partitions}")?;
        }
        _ => {}
    }
    let verb = match rows.operation() {
        Operation::Insert => "### INSERT INTO ",
        Operation::Update => "### UPDATE ",
        Operation::Delete => "### DELETE FROM ",
    };
    let mut title: Option<Range<usize>> = None;
    for change in rows {
        let change = change?;
        match &title {
            Some(title) => out.bytes.extend_from_within(title.clone()),
            None => {
                let start = out.bytes.len();
                out.put(verb);
                comment::put_table(database, rows.table().name(), &mut out.bytes);
                title = Some(start..out.bytes.len());
            }
        }
        if matches!(change, RowChange::Insert { after } if after.is_empty()) {
            out.put(" VALUES ()\n");
            continue;
        }
        out.put("\n");
        change.before().into_iter().for_each(|row| put_image("### WHERE\n", row, with_types, out));
        change.after().into_iter().for_each(|row| put_image("### SET\n", row, with_types, out));
    }
    Ok(())
}

/// The partition that the rows are in, and for an update then the one that they were in.
fn partition_info<'a>(rows: &Rows<'a>) -> Option<&'a [[u8; 2]]> {
    use EventType as T;
    let event = rows.event();
    if !matches!(event.event_type(), T::WRITE_ROWS | T::UPDATE_ROWS | T::DELETE_ROWS | T::PARTIAL_UPDATE_ROWS) {
        return None;
    }
    let (rest, _) = id_and_flags(event.data(), event.post_header_len()).ok()?;
    let (rest, len) = le_u16(rest).ok()?;
    Some(rest.get(..usize::from(len).checked_sub(2)?)?.strip_prefix(&[PARTITION_INFO])?.as_chunks().0)
}

fn put_image(title: &str, row: Row<'_>, with_types: bool, out: &mut Output) {
    out.put(title);
    for cell in row {
        put!(&mut out.bytes, "###   @", cell.column().index() as u64 + 1, "=");
        let start = out.bytes.len();
        if let Err(error) = put_value(cell, &mut out.bytes) {
            out.bytes.truncate(start);
            comment::put_text(format!("<{}>", error.message()).as_bytes(), &mut out.bytes);
            out.invalid_values.push(cell.pinpoint(error));
        }
        if with_types {
            put_type(cell.column(), cell.as_bytes().is_none(), &mut out.bytes);
        }
        out.put("\n");
    }
}
