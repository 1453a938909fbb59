//! Applies the clauses of ALTER TABLE to a definition. CREATE TABLE applies them to an empty one.

use super::column::{Charsets, convert, declare};
use super::keys::alter_keys;
use super::syntax::{CharsetClause, Clauses, ColumnClause, ColumnEdit, ColumnPosition, Target};
use super::{Problem, same_name};
use crate::schema::definition::Period;
use crate::schema::{ColumnDefinition, DataType, Generated, Session, TableDefinition};
use crate::value::Charset;

/// The servers' limit.
const MAX_COLUMNS: usize = 4096;
const GENERATED_KEY: &str = "my_row_id";

/// A column of the new table.
struct Slot<'a> {
    column: ColumnDefinition,
    /// Its name in the old table, unless it is new.
    old_name: Option<&'a str>,
    /// The index of the clause that declares it.
    clause: Option<usize>,
}

/// What `DEFAULT` stands for as a character set.
#[derive(Clone, Copy)]
pub(super) struct Defaults {
    pub(super) table: Option<Charset>,
    pub(super) conversion: Option<Charset>,
}

pub(super) fn alter(
    old: &TableDefinition,
    clauses: &Clauses,
    defaults: Defaults,
    session: &Session,
) -> Result<TableDefinition, Problem> {
    if [clauses.columns.len(), clauses.dropped_columns.len(), clauses.column_edits.len()]
        .iter()
        .any(|&n| n > MAX_COLUMNS)
    {
        return Err(Problem::new("the statement names too many columns", 0));
    }
    let converted = clauses.convert_to.resolve(old.charset, defaults.conversion);
    let charsets = Charsets {
        table: clauses.charset.resolve(converted, defaults.table),
        forced: (clauses.convert_to != CharsetClause::Absent).then_some(converted),
    };
    let slots = alter_columns(old, clauses, charsets, session)?;
    if slots.len() > MAX_COLUMNS {
        return Err(Problem::new("the table has too many columns", 0));
    }
    // A column that is dropped and added again keeps its place in keys.
    let new_name = |name: &str| {
        let slot = slots.iter().find(|slot| same_name(slot.old_name.unwrap_or(&slot.column.name), name))?;
        Some(slot.column.name.clone())
    };
    let mut table = TableDefinition {
        columns: slots.iter().map(|slot| slot.column.clone()).collect(),
        keys: Vec::new(),
        charset: charsets.table,
        system_versioned: clauses.system_versioned.unwrap_or(old.system_versioned),
        engine: clauses.engine.clone().or_else(|| old.engine.clone()).filter(|engine| engine != "innodb"),
        sequence: clauses.sequence.unwrap_or(old.sequence),
        period: alter_period(old, clauses, new_name),
    };
    table.keys = alter_keys(old, &table, clauses, new_name, session)?;

    let mut required = table.primary_key().map(|key| key.columns.clone()).unwrap_or_default();
    required.extend(table.period.iter().flat_map(|period| period.columns.clone()));
    for column in &mut table.columns {
        column.nullable &= !required.iter().any(|name| same_name(name, &column.name));
    }
    Ok(table)
}

/// For each column of the new table, its name in the old one and the index of the clause that declares it.
pub(super) fn lineage<'a>(
    old: &'a TableDefinition,
    clauses: &Clauses,
    session: &Session,
) -> Option<Vec<(Option<&'a str>, Option<usize>)>> {
    let slots = alter_columns(old, clauses, Charsets { table: None, forced: None }, session).ok()?;
    Some(slots.iter().map(|slot| (slot.old_name, slot.clause)).collect())
}

fn alter_period(old: &TableDefinition, clauses: &Clauses, new_name: impl Fn(&str) -> Option<String>) -> Option<Period> {
    let dropped = |period: &&Period| clauses.dropped_period.as_ref().is_some_and(|name| same_name(name, &period.name));
    if let Some(added) = clauses.period.as_ref().filter(|added| !added.if_not_exists || old.period.is_none()) {
        return Some(Period { name: added.name.clone(), columns: added.columns.clone() });
    }
    let Period { name, columns: [start, end] } = old.period.as_ref().filter(|period| !dropped(period))?;
    // A period follows `RENAME COLUMN`, but stays with the name if `CHANGE` gives that to another column.
    let follow = |name: &String| match clauses.columns.iter().any(|clause| same_name(&clause.definition.name, name)) {
        true if !clauses.column_edits.iter().any(|(target, _)| same_name(&target.name, name)) => Some(name.clone()),
        _ => new_name(name),
    };
    Some(Period { name: name.clone(), columns: [follow(start)?, follow(end)?] })
}

/// As in the servers, `DROP`, `CHANGE` and `RENAME` speak of the old names, all at once. Then columns are added and
/// moved in the order written, and `AFTER` speaks of the new names.
fn alter_columns<'a>(
    old: &'a TableDefinition,
    clauses: &Clauses,
    charsets: Charsets,
    session: &Session,
) -> Result<Vec<Slot<'a>>, Problem> {
    let mut slots: Vec<_> = old
        .columns
        .iter()
        .map(|column| Slot { column: column.clone(), old_name: Some(&column.name), clause: None })
        .collect();
    if let Some(charset) = charsets.forced {
        slots.iter_mut().for_each(|slot| convert(&mut slot.column, charset, session));
    }
    for target in &clauses.dropped_columns {
        match untouched(&slots, target) {
            Some(index) => drop(slots.remove(index)),
            None => may_be_missing(target)?,
        }
    }
    for (index, clause) in clauses.columns.iter().enumerate() {
        if let Some(slot) =
            clause.replaces.as_ref().and_then(|target| untouched(&slots, target)).and_then(|at| slots.get_mut(at))
        {
            let replaced = slot.old_name.and_then(|name| old.columns.iter().find(|column| column.name == name));
            (slot.column, slot.clause) = (declare(clause, replaced, charsets, session), Some(index));
        }
    }
    for (target, edit) in &clauses.column_edits {
        match (untouched(&slots, target).and_then(|index| slots.get_mut(index)), edit) {
            (Some(slot), ColumnEdit::Rename(name)) => slot.column.name.clone_from(name),
            (Some(slot), ColumnEdit::Invisible(invisible)) => slot.column.invisible = *invisible,
            (None, _) => may_be_missing(target)?,
        }
    }
    for (index, clause) in clauses.columns.iter().enumerate() {
        let name = &clause.definition.name;
        let new_slot =
            || Slot { column: declare(clause, None, charsets, session), old_name: None, clause: Some(index) };
        let slot = match (&clause.replaces, slots.iter().position(|slot| slot.clause == Some(index))) {
            (_, Some(_)) if clause.place.is_none() => continue,
            (_, Some(position)) => slots.remove(position),
            (Some(target), None) => {
                // MariaDB can modify a column that the same statement adds.
                let added = slots.iter().position(|slot| slot.old_name.is_none() && same_name(&slot.column.name, name));
                let Some(position) = added.filter(|_| !target.if_exists) else {
                    may_be_missing(target)?;
                    continue;
                };
                slots.remove(position);
                new_slot()
            }
            (None, None) if clause.if_not_exists && exists_before(old, clauses, index, name) => continue,
            (None, None) => new_slot(),
        };
        slots.insert(position_for(&slots, clause)?, slot);
    }
    // Even `FIRST` puts nothing before a primary key that MySQL generated.
    let is_key = |slot: &Slot<'_>| slot.old_name == Some(GENERATED_KEY);
    if let Some(position) = slots.iter().position(is_key).filter(|_| has_generated_key(old, session)) {
        let key = slots.remove(position);
        slots.insert(0, key);
    }
    check_distinct(&slots, clauses)?;
    Ok(slots)
}

fn has_generated_key(table: &TableDefinition, session: &Session) -> bool {
    let is_generated = |column: &ColumnDefinition| {
        column.name == GENERATED_KEY && column.data_type == DataType::BigInt && column.unsigned && column.invisible
    };
    session.generates_primary_keys()
        && table.engine.is_none()
        && table.columns.first().is_some_and(is_generated)
        && table.primary_key().is_some_and(|key| key.columns == [GENERATED_KEY])
}

/// The index of an old column that no clause has replaced.
fn untouched(slots: &[Slot<'_>], target: &Target) -> Option<usize> {
    slots
        .iter()
        .position(|slot| slot.clause.is_none() && slot.old_name.is_some_and(|name| same_name(name, &target.name)))
}

fn may_be_missing(target: &Target) -> Result<(), Problem> {
    if target.if_exists { Ok(()) } else { Err(missing(&target.name, target.offset)) }
}

pub(super) fn missing(column: &str, offset: usize) -> Problem {
    Problem::contradiction(format_args!("the definition has no column `{column}`"), offset)
}

/// `IF NOT EXISTS` looks at the old table, dropped columns and all, and at the clauses before its own.
fn exists_before(old: &TableDefinition, clauses: &Clauses, index: usize, name: &str) -> bool {
    let earlier = clauses.columns.iter().take(index).map(|clause| &clause.definition);
    let hides_row_times = old.system_versioned && old.columns.iter().all(|it| it.generated != Some(Generated::RowEnd));
    old.columns.iter().chain(earlier).any(|column| same_name(&column.name, name))
        || hides_row_times && ["row_start", "row_end"].iter().any(|hidden| same_name(hidden, name))
}

fn position_for(slots: &[Slot<'_>], clause: &ColumnClause) -> Result<usize, Problem> {
    match &clause.place {
        None => Ok(slots.len()),
        Some(ColumnPosition::First) => Ok(0),
        Some(ColumnPosition::After(name)) => {
            let position = slots.iter().position(|slot| same_name(&slot.column.name, name));
            position.map(|position| position + 1).ok_or_else(|| missing(name, clause.offset))
        }
    }
}

fn check_distinct(slots: &[Slot<'_>], clauses: &Clauses) -> Result<(), Problem> {
    let mut seen = std::collections::HashSet::new();
    let Some(slot) = slots.iter().find(|slot| !seen.insert(slot.column.name.to_lowercase())) else { return Ok(()) };
    let name = &slot.column.name;
    let declared = clauses.columns.iter().find(|clause| same_name(&clause.definition.name, name));
    let renamed =
        clauses.column_edits.iter().find(|(_, edit)| matches!(edit, ColumnEdit::Rename(new) if same_name(new, name)));
    let offset = declared.map(|clause| clause.offset).or(renamed.map(|(target, _)| target.offset));
    Err(Problem::contradiction(format_args!("the definition already has a column `{name}`"), offset.unwrap_or(0)))
}
