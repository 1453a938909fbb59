//! Listing what an ALTER TABLE did, in an order in which a copy of the table can follow it.

use super::alter::lineage;
use super::fill::fill;
use super::syntax::{Clauses, ColumnClause};
use crate::schema::{ColumnDefinition, DataType, Effect, KeyDefinition, Session, TableDefinition};

/// A column of the new table, with the one that it was and the clause that declares it.
struct Link<'a> {
    new: &'a ColumnDefinition,
    old: Option<&'a ColumnDefinition>,
    clause: Option<&'a ColumnClause>,
}

/// The changes to columns and keys that turn `old` into `new`.
pub(super) fn of_alter(
    old: &TableDefinition,
    new: &TableDefinition,
    clauses: &Clauses,
    session: &Session,
) -> Vec<Effect> {
    let Some(lineage) = lineage(old, clauses, session) else { return vec![Effect::Unknown] };
    let link = |(new, (old_name, clause)): (_, (Option<&str>, Option<usize>))| Link {
        new,
        old: old_name.and_then(|name| old.columns.iter().find(|column| column.name == name)),
        clause: clause.and_then(|index| clauses.columns.get(index)),
    };
    let links: Vec<_> = new.columns.iter().zip(lineage).map(link).collect();
    let kept: Vec<_> = links.iter().filter_map(|link| Some((link.old?, link))).collect();
    let new_name = |name: &String| kept.iter().find(|(old, _)| old.name == *name).map(|(_, link)| &link.new.name);
    let is_same = |old: &KeyDefinition, new: &KeyDefinition| {
        (&old.name, old.unique, &old.prefixes) == (&new.name, new.unique, &new.prefixes)
            && old.columns.len() == new.columns.len()
            && old.columns.iter().zip(&new.columns).all(|(old, new)| new_name(old) == Some(new))
    };

    let dropped_keys = old.keys.iter().filter(|key| !new.keys.iter().any(|other| is_same(key, other)));
    let mut effects = Vec::from_iter(dropped_keys.map(|key| Effect::KeyDropped(key.name.clone())));
    let dropped = old.columns.iter().filter(|column| new_name(&column.name).is_none());
    effects.extend(dropped.map(|column| Effect::ColumnDropped(column.name.clone())));
    let renamed = kept.iter().filter(|(old, link)| old.name != link.new.name);
    let renamed = Vec::from_iter(renamed.map(|(old, link)| (old.name.clone(), link.new.name.clone())));
    effects.extend((!renamed.is_empty()).then_some(Effect::ColumnsRenamed(renamed)));
    effects.extend(kept.iter().filter_map(|(old, link)| modification(old, link)));
    place_columns(&links, old.columns.iter().filter_map(|column| new_name(&column.name)).collect(), &mut effects);
    let added_keys = new.keys.iter().filter(|key| !old.keys.iter().any(|other| is_same(other, key)));
    effects.extend(added_keys.cloned().map(Effect::KeyAdded));
    // Versioning has hidden columns and rows of its own, and another engine can store fewer rows.
    let is_blackhole = old.engine != new.engine && new.engine.as_deref() == Some("blackhole");
    effects.extend((old.system_versioned != new.system_versioned || is_blackhole).then_some(Effect::Unknown));
    effects
}

fn modification(old: &ColumnDefinition, Link { new, clause, .. }: &Link<'_>) -> Option<Effect> {
    // A definition keeps neither an expression nor AUTO_INCREMENT, and either can change the stored values.
    let is_computed = clause.is_some_and(|clause| clause.counts_up || new.generated.is_some());
    let (name, declared_type) = (new.name.clone(), new.declared_type.clone());
    let as_new = ColumnDefinition { name, declared_type, is_checked_json: new.is_checked_json, ..old.clone() };
    let keeps_values = !is_computed && (new.nullable || !old.nullable) && holds_all(old, new);
    (is_computed || as_new != **new).then(|| Effect::ColumnModified { column: (*new).clone(), keeps_values })
}

/// Whether each value of `old` reads the same in `new`.
fn holds_all(old: &ColumnDefinition, new: &ColumnDefinition) -> bool {
    use DataType::*;
    let ranks = |family: &[DataType]| {
        let rank = |column: &ColumnDefinition| family.iter().position(|it| *it == column.data_type);
        rank(old).zip(rank(new))
    };
    if let Some((from, to)) = ranks(&[TinyInt, SmallInt, MediumInt, Int, BigInt]) {
        return if old.unsigned == new.unsigned { from <= to } else { old.unsigned && from < to };
    }
    let grows = match ranks(&[TinyText, Text, MediumText, LongText]).or(ranks(&[TinyBlob, Blob, MediumBlob, LongBlob]))
    {
        Some((from, to)) => from <= to,
        None if old.data_type != new.data_type => false,
        // A BINARY is padded to its length.
        None if matches!(old.data_type, Char | VarChar | VarBinary | Decimal | Bit) => old.length <= new.length,
        None => old.length == new.length,
    };
    grows
        && (old.charset, old.scale, old.unsigned) == (new.charset, new.scale, new.unsigned)
        && new.labels.starts_with(&old.labels)
}

/// Adds and moves columns from the first to the last. `order` starts as the kept columns in their old order.
fn place_columns<'a>(links: &[Link<'a>], mut order: Vec<&'a String>, effects: &mut Vec<Effect>) {
    let mut previous: Option<&String> = None;
    for Link { new, old, clause } in links {
        let (name, after) = (&new.name, previous.replace(&new.name));
        if old.is_some() && clause.is_none_or(|clause| clause.place.is_none()) {
            continue;
        }
        let was_at = order.iter().position(|it| *it == name).inspect(|&at| _ = order.remove(at));
        let at = order.iter().position(|it| Some(*it) == after).map_or(0, |at| at + 1);
        order.insert(at, name);
        let after = after.cloned();
        match (old, clause) {
            (None, Some(clause)) => {
                let default = clause.default.as_ref().map(|default| default.sql.clone());
                effects.push(Effect::ColumnAdded { column: (*new).clone(), after, default, fill: fill(new, clause) });
            }
            _ if was_at != Some(at) => effects.push(Effect::ColumnMoved { column: name.clone(), after }),
            _ => {}
        }
    }
}
