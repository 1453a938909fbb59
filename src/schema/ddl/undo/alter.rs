//! What a table was before an ALTER TABLE, as far as the statement tells.

use std::collections::HashSet;
use std::sync::Arc;

use super::LoggedDdl;
use crate::schema::ddl::same_name;
use crate::schema::ddl::syntax::{CharsetClause, Clauses, ColumnEdit, KeyClause, KeyKind, KeyPart};
use crate::schema::sketch::{Doubt, Sketch};
use crate::schema::{ColumnDefinition, DataType, KeyDefinition, TableDefinition};

/// The servers' limit.
const MAX_COLUMNS: usize = 4096;
const MAX_KEYS: usize = 512;
/// How many columns a message names.
const MAX_NAMED: usize = 8;

pub(super) enum Failure {
    Unclear,
    /// The statement leaves this column, and the table lacks it.
    Lacks(String),
    /// The statement removes this column, and the table has it.
    Has(String),
}

struct Slot<'a> {
    /// Its name after the statement, unless it is dropped.
    later_name: Option<&'a str>,
    column: ColumnDefinition,
    doubt: Doubt,
}

/// Also gives a phrase for a message, if the statement leaves a doubt.
pub(super) fn undo_alter(
    after: &Sketch,
    clauses: &Clauses,
    statement: &LoggedDdl,
) -> Result<(Sketch, Option<String>), Failure> {
    check_clarity(clauses)?;
    let slots = after.columns().map(|(it, doubt)| Slot { later_name: Some(&it.name), column: it.clone(), doubt });
    let mut slots: Vec<_> = slots.collect();
    let mut open = Vec::new();
    undo_declarations(&mut slots, clauses, &mut open)?;
    undo_edits(&mut slots, clauses)?;
    undo_drops(&mut slots, clauses, &mut open)?;
    if clauses.convert_to != CharsetClause::Absent {
        slots.iter_mut().for_each(|slot| undo_conversion(slot, &mut open));
    }
    if slots.len() > MAX_COLUMNS || after.table.keys.len() + clauses.keys.len() > MAX_KEYS {
        return Err(Failure::Unclear);
    }
    // A column of a primary key or a period becomes NOT NULL unasked.
    let mut required = Vec::from_iter(clauses.period.iter().flat_map(|period| &period.columns));
    if clauses.keys.iter().any(|key| key.kind == KeyKind::Primary) {
        required.extend(after.table.primary_key().iter().flat_map(|key| &key.columns));
        required.extend(clauses.keys.iter().filter(|key| key.kind == KeyKind::Primary).flat_map(columns_of));
    }
    for slot in &mut slots {
        slot.column.nullable |= required.iter().any(|name| slot.is(name));
    }
    let keeps_charset = clauses.charset == CharsetClause::Absent && clauses.convert_to == CharsetClause::Absent;
    let table = TableDefinition {
        keys: undo_keys(&after.table, clauses, &slots, statement.may_hash_keys),
        charset: after.table.charset.filter(|_| keeps_charset),
        system_versioned: clauses.system_versioned.map_or(after.table.system_versioned, |added| !added),
        engine: after.table.engine.clone().filter(|_| clauses.engine.is_none()),
        period: after.table.period.clone().filter(|it| {
            clauses.period.is_none() && it.columns.iter().all(|name| earlier_name(&slots, name) == Some(name))
        }),
        sequence: after.table.sequence && clauses.sequence.is_none(),
        columns: slots.iter().map(|slot| slot.column.clone()).collect(),
    };
    let doubts = slots.iter().map(|slot| slot.doubt).collect();
    let more = if open.len() > MAX_NAMED { ", and more" } else { "" };
    open.truncate(MAX_NAMED);
    let phrase = (!open.is_empty()).then(|| format!("does not tell {}{more}", open.join(", nor ")));
    Ok((Sketch { table: Arc::new(table), doubts, causes: after.causes.clone() }, phrase))
}

impl Slot<'_> {
    fn is(&self, later_name: &str) -> bool {
        self.later_name.is_some_and(|name| same_name(name, later_name))
    }

    fn forget_type(&mut self) {
        self.column = ColumnDefinition::new(std::mem::take(&mut self.column.name), DataType::LongBlob);
        self.doubt.untyped = true;
    }
}

fn earlier_name<'a>(slots: &'a [Slot<'_>], later_name: &str) -> Option<&'a String> {
    slots.iter().find(|slot| slot.is(later_name)).map(|slot| &slot.column.name)
}

/// With `IF EXISTS` and the like, the result need not show what a clause did.
fn check_clarity(clauses: &Clauses) -> Result<(), Failure> {
    let renames = clauses.column_edits.iter().filter_map(|(target, edit)| match edit {
        ColumnEdit::Rename(new) => Some((Some(target), new)),
        ColumnEdit::Invisible(_) => None,
    });
    let results = clauses.columns.iter().map(|it| (it.replaces.as_ref(), &it.definition.name)).chain(renames);
    let mut made = HashSet::new();
    let mut taken: HashSet<_> = clauses.dropped_columns.iter().map(|target| target.name.to_lowercase()).collect();
    let mut is_clear = taken.len() == clauses.dropped_columns.len();
    for (target, name) in results {
        is_clear &= made.insert(name.to_lowercase());
        is_clear &= target
            .is_none_or(|old| taken.insert(old.name.to_lowercase()) && (!old.if_exists || same_name(&old.name, name)));
    }
    let added_if_absent = clauses.columns.iter().filter(|clause| clause.if_not_exists);
    is_clear &= added_if_absent.clone().all(|clause| !taken.contains(&clause.definition.name.to_lowercase()));
    // The ROW START and ROW END columns may be among those dropped or added.
    is_clear &=
        clauses.system_versioned.is_none() || clauses.dropped_columns.is_empty() && added_if_absent.count() == 0;
    let count = made.len() + taken.len() + clauses.column_edits.len();
    if is_clear && count <= 2 * MAX_COLUMNS { Ok(()) } else { Err(Failure::Unclear) }
}

fn undo_declarations(slots: &mut Vec<Slot<'_>>, clauses: &Clauses, open: &mut Vec<String>) -> Result<(), Failure> {
    for clause in &clauses.columns {
        let name = &clause.definition.name;
        let is_conditional = clause.replaces.as_ref().is_some_and(|target| target.if_exists);
        let Some((index, slot)) = slots.iter_mut().enumerate().find(|(_, slot)| slot.is(name)) else {
            if is_conditional { continue } else { return Err(Failure::Lacks(name.clone())) }
        };
        match &clause.replaces {
            Some(target) => {
                slot.forget_type();
                // The statement need not spell it in the case that it had.
                if !same_name(&target.name, name) {
                    slot.column.name.clone_from(&target.name);
                }
                slot.doubt.unplaced |= clause.place.is_some();
                slot.doubt.optional &= is_conditional;
                let what = if clause.place.is_some() { "place and type" } else { "type" };
                open.push(format!("the earlier {what} of `{}`", target.name));
            }
            None if clause.if_not_exists => {
                slot.doubt.optional = true;
                open.push(format!("whether `{name}` was there before"));
            }
            None => drop(slots.remove(index)),
        }
    }
    Ok(())
}

fn undo_edits(slots: &mut [Slot<'_>], clauses: &Clauses) -> Result<(), Failure> {
    for (target, edit) in &clauses.column_edits {
        let name = if let ColumnEdit::Rename(new) = edit { new } else { &target.name };
        match (slots.iter_mut().find(|slot| slot.is(name)), edit) {
            (Some(slot), ColumnEdit::Rename(_)) => slot.column.name.clone_from(&target.name),
            (Some(slot), ColumnEdit::Invisible(invisible)) => slot.column.invisible = !invisible,
            (None, _) if target.if_exists => {}
            (None, _) => return Err(Failure::Lacks(name.clone())),
        }
    }
    Ok(())
}

fn undo_drops(slots: &mut Vec<Slot<'_>>, clauses: &Clauses, open: &mut Vec<String>) -> Result<(), Failure> {
    for target in &clauses.dropped_columns {
        let doubt = Doubt { untyped: true, unplaced: true, optional: target.if_exists };
        slots.push(Slot { later_name: None, column: ColumnDefinition::new(&target.name, DataType::LongBlob), doubt });
        open.push(format!("the place and type of the dropped `{}`", target.name));
    }
    // A column of uncertain existence cannot have existed after a statement that drops or renames that name.
    let mut taken: HashSet<_> = clauses.dropped_columns.iter().map(|target| target.name.to_lowercase()).collect();
    let is_renamed = |slot: &&Slot<'_>| slot.later_name.is_some() && !slot.is(&slot.column.name);
    taken.extend(slots.iter().filter(is_renamed).map(|slot| slot.column.name.to_lowercase()));
    slots.retain(|it| !(it.doubt.optional && it.is(&it.column.name) && taken.contains(&it.column.name.to_lowercase())));
    let mut seen = HashSet::new();
    match slots.iter().find(|slot| !seen.insert(slot.column.name.to_lowercase())) {
        Some(slot) => Err(Failure::Has(slot.column.name.clone())),
        None => Ok(()),
    }
}

fn undo_conversion(slot: &mut Slot<'_>, open: &mut Vec<String>) {
    use DataType::*;
    let is_plain = |label: &String| label.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'?');
    match slot.column.data_type {
        _ if slot.doubt.untyped => return,
        // The bytes of labels are left as they are.
        Enum | Set if slot.column.labels.iter().all(is_plain) => return slot.column.charset = None,
        Enum | Set | Char | VarChar | TinyText | Text | MediumText | LongText => {}
        other if other.is_binary() => {}
        _ => return,
    }
    slot.forget_type();
    open.push(format!("the earlier character set of `{}`", slot.column.name));
}

fn columns_of(key: &KeyClause) -> impl Iterator<Item = &String> {
    key.parts.iter().filter_map(|part| if let KeyPart::Column(name, _) = part { Some(name) } else { None })
}

/// Leaves out each key that may be new. What was dropped is not known.
fn undo_keys(after: &TableDefinition, clauses: &Clauses, slots: &[Slot<'_>], may_hash: bool) -> Vec<KeyDefinition> {
    let is_added = |key: &KeyDefinition, clause: &KeyClause| match &clause.name {
        _ if clause.kind == KeyKind::Primary => key.name == KeyDefinition::PRIMARY,
        Some(name) => same_name(name, &key.name),
        None => {
            let mut columns = key.columns.iter();
            key.name != KeyDefinition::PRIMARY
                && key.unique == (clause.kind == KeyKind::Unique)
                && columns_of(clause).all(|name| columns.next().is_some_and(|own| same_name(own, name)))
        }
    };
    // Where keys are hashed, each that is lost may have had a hidden column.
    let mut lost = [&clauses.dropped_keys, &clauses.dropped_constraints].map(Vec::len).iter().sum::<usize>()
        + clauses.dropped_columns.len();
    let mut keys = Vec::new();
    for key in &after.keys {
        let columns: Option<Vec<_>> = key.columns.iter().map(|name| earlier_name(slots, name).cloned()).collect();
        let Some(columns) = columns.filter(|_| !clauses.keys.iter().any(|clause| is_added(key, clause))) else {
            lost += usize::from(key.hashed);
            continue;
        };
        let renamed = clauses.renamed_keys.iter().find(|(_, new)| same_name(new, &key.name));
        let is_retyped = |name: &String| slots.iter().any(|slot| slot.is(name) && slot.doubt.untyped);
        let may_have_been_longer = clauses.engine.is_some() || key.columns.iter().any(is_retyped);
        let is_secondary = key.unique && key.name != KeyDefinition::PRIMARY;
        keys.push(KeyDefinition {
            name: renamed.map_or(&key.name, |(old, _)| old).clone(),
            columns,
            hashed: key.hashed || may_hash && is_secondary && may_have_been_longer,
            ..key.clone()
        });
    }
    let unknown = KeyDefinition { unique: false, hashed: true, functional: true, ..KeyDefinition::unique("", [""; 0]) };
    let room = (MAX_KEYS / 4).saturating_sub(keys.len());
    keys.extend(std::iter::repeat_n(unknown, if may_hash { lost.min(room) } else { 0 }));
    keys
}
