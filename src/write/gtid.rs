//! Fitting a GTID event to its new file.

use super::Draft;
use super::rows::put_packed;
use crate::codes::EventType;
use crate::error::{Fault, Result};
use crate::event::varint;
use crate::wire::{packed, saturate, take};

/// From this many bytes after it on, a GTID event's size does not depend on their number.
pub(super) const LARGE_TRANSACTION: usize = 1 << 24;

/// The GTID event of the transaction that is `number` in its file, and has `rest_len` bytes after that event.
///
/// Each transaction is said to depend on the one before: a parallel replica stops at a gap in the logged numbers.
pub(super) fn renumbered<'a>(gtid: &'a Draft<'_>, number: u64, rest_len: u64) -> Result<Draft<'a>> {
    let mut draft = gtid.borrowed();
    // The length counts the event that holds it. Its size only grows with the length, so this settles.
    let mut size = 0;
    loop {
        let length = rest_len + size as u64;
        draft.data = match gtid.event_type {
            EventType::GTID | EventType::ANONYMOUS_GTID => plain(&gtid.data, number, length)?.into(),
            EventType::GTID_TAGGED => tagged(&gtid.data, number, length, rest_len >= LARGE_TRANSACTION as u64)?.into(),
            _ => return Ok(draft),
        };
        if std::mem::replace(&mut size, draft.size()) == size {
            return Ok(draft);
        }
    }
}

/// Older servers' events end before the clock, or before the length.
fn plain(logged: &[u8], number: u64, length: u64) -> Result<Vec<u8>, Fault> {
    let Some((id @ [.., 2], rest)) = logged.split_at_checked(26) else { return Ok(logged.to_vec()) };
    let (rest, _clock) = take(16)(rest)?;
    let mut data = Vec::with_capacity(logged.len() + 8);
    data.extend_from_slice(id);
    data.extend([number - 1, number].into_iter().flat_map(u64::to_le_bytes));
    let times_len = if rest.get(6).is_some_and(|top| top & 0x80 != 0) { 14 } else { 7 };
    let (times, rest) = rest.split_at_checked(times_len).unwrap_or((rest, &[]));
    data.extend_from_slice(times);
    if !rest.is_empty() {
        put_packed(&mut data, length);
        data.extend_from_slice(packed(rest)?.0);
    }
    Ok(data)
}

fn tagged(logged: &[u8], number: u64, length: u64, is_large: bool) -> Result<Vec<u8>, Fault> {
    let (rest, version) = varint(logged)?;
    let (rest, size) = varint(rest)?;
    let (_, rest) = take(saturate(size).saturating_sub(logged.len() - rest.len()))(rest)?;
    let (mut rest, last_required) = varint(rest)?;
    let mut fields = Vec::new();
    put_varint(&mut fields, last_required);
    while let Ok((value, field @ ..=8)) = varint(rest) {
        let after = match (field, varint(value)?) {
            (1, _) => (0..16).try_fold(value, |uuid, _| varint(uuid).map(|(rest, _)| rest))?,
            (3, (tag, len)) => take(saturate(len))(tag)?.0,
            (_, (after, _)) => after,
        };
        put_varint(&mut fields, field);
        match field {
            4 => put_varint(&mut fields, (number - 1) << 1),
            5 => put_varint(&mut fields, number << 1),
            8 if is_large => fields.extend([0xff].into_iter().chain(length.to_le_bytes())),
            8 => put_varint(&mut fields, length),
            _ => fields.extend_from_slice(take(value.len() - after.len())(value)?.1),
        }
        rest = after;
    }
    fields.extend_from_slice(rest);
    // The size counts its own bytes too.
    let mut data = Vec::new();
    loop {
        let size = data.len();
        data.clear();
        put_varint(&mut data, version);
        put_varint(&mut data, size as u64);
        data.extend_from_slice(&fields);
        if data.len() == size {
            return Ok(data);
        }
    }
}

fn put_varint(out: &mut Vec<u8>, number: u64) {
    match (number | 1).ilog2() / 7 + 1 {
        width @ ..=8 => {
            let bits = number << width | ((1 << (width - 1)) - 1);
            out.extend(bits.to_le_bytes().into_iter().take(width as usize));
        }
        _ => out.extend([0xff].into_iter().chain(number.to_le_bytes())),
    }
}

/// Turns MariaDB's GTID event of an `XA COMMIT`, or of a statement that stood alone, into one that stands for `BEGIN`.
pub(super) fn make_ordinary(gtid: &mut Draft<'_>) {
    if gtid.event_type == EventType::MARIADB_GTID {
        // After the number and the domain: no flags, which also keeps a replica from running it in parallel.
        let data = gtid.data.to_mut();
        data.truncate(12);
        data.resize(19, 0);
    }
}
