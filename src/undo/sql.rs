//! The steps of an undo in plain SQL.

use super::refusal;
use crate::error::Result;
use crate::event::{Operation, RowChange};
use crate::format::sql::draft::{Draft, Drafter, Image, LAX, NO_FOREIGN_KEY_CHECKS, overlay};
use crate::format::sql::layout::Layout;
use crate::format::sql::row::{GUARD, Session, put};

/// Appends the draft that takes back `change`. `now` and `then` are scratch buffers for the rows of one event.
pub(super) fn put_draft<'a>(
    layout: &Layout,
    change: RowChange<'a>,
    logged_flags: u8,
    [now, then]: &mut [Image<'a>; 2],
    out: &mut Vec<u8>,
) -> Result<()> {
    let columns = change.before().or(change.after()).map_or(0, |row| row.table().columns().len());
    change.before().into_iter().for_each(|row| overlay(then, row));
    if let RowChange::Update { before, after } = change
        && after.len() < columns
    {
        // What an after image leaves out has not changed.
        overlay(now, before);
    }
    change.after().into_iter().for_each(|row| overlay(now, row));
    let (operation, flags) = match change {
        // A cascade would delete the rows that have come to refer to this one.
        RowChange::Insert { .. } => (Operation::Delete, NO_FOREIGN_KEY_CHECKS),
        RowChange::Update { .. } => (Operation::Update, logged_flags),
        RowChange::Delete { .. } => (Operation::Insert, logged_flags),
    };
    if [change.before(), change.after()].into_iter().flatten().any(|row| row.len() < columns) {
        check_images(layout, operation, now, then)?;
    }
    Drafter { layout, operation, flags, checks_old_values: true }.put(now, then, out)
}

/// An update needs its key and the old value of each column that it set. The others need the whole row.
fn check_images(layout: &Layout, operation: Operation, now: &Image<'_>, then: &Image<'_>) -> Result<()> {
    for (index, field) in layout.fields.iter().enumerate() {
        let has = |image: &Image<'_>| image.get(index).is_some_and(Option::is_some);
        let is_needed =
            operation != Operation::Update || has(now) || layout.key.is_empty() || layout.key.contains(&index);
        let is_logged = has(if operation == Operation::Delete { now } else { then });
        if let Some(field) = field.as_ref().filter(|field| !field.is_generated && is_needed && !is_logged) {
            let name = &field.name;
            return Err(refusal(format_args!("the log lacks a value of {name}, as binlog_row_image was not FULL")));
        }
    }
    Ok(())
}

/// Appends a draft's statement and its guard, which counts it in `@done`. False if there is nothing to do.
pub(super) fn put_step(
    draft: Draft<'_>,
    (layout, lacks_default): (&Layout, bool),
    skips_conflicts: bool,
    session: &mut Session,
    out: &mut Vec<u8>,
) -> bool {
    if draft.changes_nothing(layout) {
        return false;
    }
    let needs_lax = lacks_default && draft.operation == Operation::Insert;
    session.suit(draft.flags | if needs_lax { LAX } else { 0 }, out);
    draft.put_statement(layout, skips_conflicts, out);
    if skips_conflicts {
        put([" SET @found = ROW_COUNT(), @done = @done + (ROW_COUNT() IN (0, 1)); SELECT '"], out);
        draft.put_row_name(layout, out);
        put(["' AS skipped FROM DUAL WHERE @found = 0;\n"], out);
    } else {
        put([GUARD, "conflict: "], out);
        draft.put_row_name(layout, out);
        put(["'), @done = @done + 1;\n"], out);
    }
    true
}
