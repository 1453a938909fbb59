//! A change to one row, with its values as SQL and its columns still as numbers. It is plain bytes, so that an undo
//! can store it until the columns' last names are known.
//!
//! | Bytes   | Field                                       |
//! |---------|---------------------------------------------|
//! | 1, 1    | the operation, and flags                    |
//! | 1, 4, 8 | for each part: its role, column and length  |
//! | n       | and its literal                             |

use super::layout::{Comparison, Field, Layout};
use super::literal::put_literal;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Cell, Operation, Row, Rows};
use crate::value::{Storage, Value};

/// A value is one that only a session without strict mode can store.
pub(crate) const LAX: u8 = 1;
pub(crate) const NO_FOREIGN_KEY_CHECKS: u8 = Rows::NO_FOREIGN_KEY_CHECKS as u8;
/// MariaDB's flag of a rows event, for `check_constraint_checks = 0`.
pub(super) const NO_CHECK_CONSTRAINTS: u8 = 0x80;
/// The old values are not all known, so an UPDATE may change nothing.
pub(super) const MAY_CHANGE_NOTHING: u8 = 4;

/// The flags for the checks that were off when the rows were written.
pub(crate) fn flags_of(rows: &Rows<'_>) -> u8 {
    let own = if rows.event().format().server.is_mariadb() { NO_CHECK_CONSTRAINTS } else { 0 };
    rows.flags() as u8 & (NO_FOREIGN_KEY_CHECKS | own)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Set,
    /// Finds the row through an index.
    Key,
    /// Has to hold exactly.
    Check,
}

#[derive(Clone, Copy)]
pub(crate) struct Draft<'a> {
    pub(crate) operation: Operation,
    pub(crate) flags: u8,
    parts: &'a [u8],
}

pub(super) struct Part<'a> {
    pub(super) role: Role,
    pub(super) column: usize,
    pub(super) literal: &'a [u8],
}

impl<'a> Draft<'a> {
    pub(crate) fn read(bytes: &'a [u8]) -> Option<Self> {
        let (&[operation, flags], parts) = bytes.split_first_chunk()?;
        let operation = *[Operation::Insert, Operation::Update, Operation::Delete].get(usize::from(operation))?;
        Some(Self { operation, flags, parts })
    }

    #[inline]
    pub(super) fn parts(self) -> impl Iterator<Item = Part<'a>> {
        let mut input = self.parts;
        std::iter::from_fn(move || {
            let (&role, rest) = input.split_first()?;
            let (column, rest) = rest.split_first_chunk()?;
            let (len, rest) = rest.split_first_chunk()?;
            let literal;
            (literal, input) = rest.split_at_checked(u64::from_le_bytes(*len) as usize)?;
            let role = *[Role::Set, Role::Key, Role::Check].get(usize::from(role))?;
            Some(Part { role, column: u32::from_le_bytes(*column) as usize, literal })
        })
    }
}

/// A row's cells by column. `None` is one that was not logged.
pub(crate) type Image<'a> = Vec<Option<Cell<'a>>>;

/// Lays `row` over what `image` holds.
#[inline]
pub(crate) fn overlay<'a>(image: &mut Image<'a>, row: Row<'a>) {
    image.resize(row.table().columns().len(), None);
    for cell in row {
        if let Some(slot) = image.get_mut(cell.column().index()) {
            *slot = Some(cell);
        }
    }
}

pub(crate) struct Drafter<'a> {
    pub(crate) layout: &'a Layout,
    pub(crate) operation: Operation,
    pub(crate) flags: u8,
    /// Whether the values that are replaced have to be the logged ones, even where a key finds the row.
    pub(crate) checks_old_values: bool,
}

impl Drafter<'_> {
    /// Appends the draft that turns the row `old` into `new`. An image that the operation lacks is empty.
    pub(crate) fn put(&self, old: &Image<'_>, new: &Image<'_>, out: &mut Vec<u8>) -> Result<()> {
        let (start, mut flags, key) = (out.len(), self.flags, &self.layout.key);
        out.extend([self.operation as u8, 0]);
        let is_known = |column: &usize| old.get(*column).is_some_and(Option::is_some);
        let has_key = !key.is_empty() && key.iter().all(is_known);
        let mut can_be_found = has_key || self.operation == Operation::Insert;
        for (index, field) in self.layout.fields.iter().enumerate() {
            let Some(field) = field else { continue };
            let (old, new) = (old.get(index).and_then(Option::as_ref), new.get(index).and_then(Option::as_ref));
            let is_found_by = has_key && field.is_key;
            if let Some(old) = old.filter(|_| is_found_by) {
                put_part(Role::Key, field, old, out)?;
            }
            if field.is_generated {
                continue;
            }
            let mut is_replaced = self.operation == Operation::Delete;
            if let Some(new) = new.filter(|new| old.is_none_or(|old| differs(field, old, new))) {
                flags |= put_part(Role::Set, field, new, out)?;
                flags |= if old.is_none() && self.operation == Operation::Update { MAY_CHANGE_NOTHING } else { 0 };
                is_replaced = true;
            }
            let is_settled = is_found_by && field.comparison == Comparison::Plain;
            if let Some(old) = old.filter(|_| !has_key || self.checks_old_values && is_replaced && !is_settled) {
                put_part(Role::Check, field, old, out)?;
                can_be_found = true;
            }
        }
        if let Some(slot) = out.get_mut(start + 1) {
            *slot = flags;
        }
        if can_be_found { Ok(()) } else { Err(Error::new(ErrorKind::Unsupported, "no logged column can find the row")) }
    }
}

#[inline]
fn differs(field: &Field, old: &Cell<'_>, new: &Cell<'_>) -> bool {
    // One document can be stored in several ways, and one text compressed in several.
    let has_one_form =
        field.comparison != Comparison::JsonText && !matches!(old.column().style.storage, Storage::Compressed { .. });
    let literal = |cell: &Cell<'_>| {
        let mut literal = Vec::new();
        put_part(Role::Set, field, cell, &mut literal).ok().map(|_| literal)
    };
    old.as_bytes() != new.as_bytes() && (has_one_form || literal(old).is_none_or(|old| Some(old) != literal(new)))
}

/// Gives the flags that storing the value needs.
fn put_part(role: Role, field: &Field, cell: &Cell<'_>, out: &mut Vec<u8>) -> Result<u8> {
    out.push(role as u8);
    out.extend_from_slice(&(cell.column().index() as u32).to_le_bytes());
    out.extend_from_slice(&[0; 8]);
    let (start, value) = (out.len(), cell.value()?);
    put_literal(value, field, role != Role::Set, out).map_err(|error| cell.pinpoint(error))?;
    let len = (out.len() - start) as u64;
    if let Some(slot) = out.get_mut(start - 8..start) {
        slot.copy_from_slice(&len.to_le_bytes());
    }
    let needs_lax = match value {
        Value::Enum(member) => member.index() == 0,
        // The largest value of a FLOAT(M,D) can be stored rounded up, out of its range.
        Value::Float(float) => is_at_bound(cell, float.into()),
        Value::Double(double) => is_at_bound(cell, double),
        _ => false,
    };
    Ok(if needs_lax { LAX } else { 0 })
}

fn is_at_bound(cell: &Cell<'_>, number: f64) -> bool {
    let digits = cell.column().definition().and_then(|definition| definition.length.zip(definition.scale));
    digits.is_some_and(|(length, scale)| number.abs() >= 0.99 * 10f64.powf(f64::from(length) - f64::from(scale)))
}
