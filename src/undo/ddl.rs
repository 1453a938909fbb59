//! What DDL means for the rows that came before it.

use super::tables::{Tables, Target, Version, has_transactions};
use super::{Warnings, refusal};
use crate::error::Result;
use crate::event::Event;
use crate::format::sql::layout::Field;
use crate::format::sql::literal::quoted_name;
use crate::schema::{ColumnDefinition, Effect, SchemaChange, SchemaChangeKind};
use crate::table::Column;
use crate::value::Charset;

/// Follows one statement. One that is selected must not have removed rows, as they are not in the log.
pub(super) fn follow(event: &Event, is_selected: bool, tables: &mut Tables, warnings: &mut Warnings) -> Result<()> {
    for change in event.schema_changes() {
        let subject = change.table.as_ref().and_then(|name| tables.find(&change.database, name));
        if let Some(name) = change.table.as_ref().filter(|_| change.may_differ_in_case() && !change.effects.is_empty())
            && let Some(other) = tables.find_in_other_case(&change.database, name)
        {
            let cause = "if the server ignores the case of names; supply a schema";
            return Err(refusal(format_args!("this later DDL of {}.{name} is of {other} {cause}", change.database)));
        }
        if let Some(subject) = subject.and_then(|subject| tables.subjects.get_mut(subject)) {
            subject.has_transactions &= change.after.as_deref().is_none_or(has_transactions);
        }
        for effect in &change.effects {
            if let Some(name) = loses_rows(effect, change, tables, is_selected) {
                return Err(refusal(format_args!("this statement removes rows of {name} without logging them")));
            }
            let Some(subject) = subject else { continue };
            let name = tables.subjects.get(subject).map(ToString::to_string).unwrap_or_default();
            let puts_back = tables.subjects.get(subject).is_some_and(|it| !matches!(it.counts, [_, _, 0]));
            for version in tables.outdate(subject) {
                let note = apply(effect, version, puts_back)
                    .map_err(|cause| refusal(format_args!("this later DDL of {name} {cause}")))?;
                note.into_iter().for_each(|note| warnings.add_at(event, format!("{name}: {note}")));
            }
            if let Effect::TableRenamed { database, table } = effect {
                tables.rename(subject, database, table);
            }
        }
        // As when gh-ost swaps a copy in.
        let created = change.table.as_ref().filter(|_| change.kind == SchemaChangeKind::CreateTable);
        let renamed = change.renamed_to.as_ref().map(|(database, name)| (database, name));
        if let Some((database, name)) = renamed.or(created.map(|name| (&change.database, name)))
            && tables.has_left(database, name)
        {
            warnings.add_at(
                event,
                format!("{database}.{name} is another table from here on; the undo follows the earlier one"),
            );
        }
    }
    Ok(())
}

/// The table or database that loses rows, if that matters to the undo.
fn loses_rows(effect: &Effect, change: &SchemaChange, tables: &Tables, is_selected: bool) -> Option<String> {
    let named = |database: &str, table: &str| {
        (is_selected || tables.find(database, table).is_some()).then(|| format!("{database}.{table}"))
    };
    let own = || named(&change.database, change.table.as_deref()?);
    match effect {
        Effect::Truncated | Effect::PartitionsEmptied(_) => own(),
        Effect::PartitionExchanged { database, table, .. } => own().or_else(|| named(database, table)),
        Effect::TableDropped(table) => named(&change.database, table),
        Effect::DatabaseDropped => (is_selected || tables.subjects.iter().any(|it| it.database == change.database))
            .then(|| change.database.clone()),
        _ => None,
    }
}

/// Gives a warning, or as an error why the rows cannot be restored.
fn apply(effect: &Effect, version: &mut Version, puts_back: bool) -> Result<Option<String>, String> {
    let Target::Sql { layout, lacks_default } = &mut version.target else {
        return match effect {
            Effect::TableRenamed { .. } | Effect::ColumnsRenamed(_) | Effect::KeyAdded(_) | Effect::KeyDropped(_) => {
                Ok(None)
            }
            _ => Err("may change its columns, which BINLOG statements go by the position of".to_owned()),
        };
    };
    let find = |fields: &[Option<Field>], name: &str| {
        let name = quoted_name(name).to_lowercase();
        fields.iter().position(|field| field.as_ref().is_some_and(|field| field.name.to_lowercase() == name))
    };
    match effect {
        Effect::ColumnsRenamed(pairs) => {
            let found = Vec::from_iter(pairs.iter().filter_map(|(old, new)| Some((find(&layout.fields, old)?, new))));
            for (index, new) in found {
                layout.fields.get_mut(index).into_iter().flatten().for_each(|field| field.name = quoted_name(new));
            }
        }
        Effect::ColumnDropped(name) => {
            let Some(index) = find(&layout.fields, name) else { return Ok(None) };
            layout.fields.get_mut(index).map(Option::take);
            let mut logged = layout.fields.iter().take(version.logged.columns().len()).flatten();
            if layout.key.contains(&index) || logged.all(|field| field.is_generated) {
                return Err(format!("drops the column {name}, by which its rows are found"));
            }
            return Ok(Some(format!("the column {name} is dropped, so its values are not restored")));
        }
        Effect::ColumnModified { column, keeps_values } => {
            let Some(index) = find(&layout.fields, &column.name) else { return Ok(None) };
            let Some(old) = version.logged.columns().get(index).map(Column::definition) else {
                layout.fields.get_mut(index).into_iter().for_each(|field| *field = Some(Field::added(column)));
                // The effect does not say whether it has a default.
                *lacks_default |= puts_back && !column.nullable;
                return Ok(None);
            };
            let is_unused = old.is_some_and(|old| old.generated.is_some() && column.generated.is_some())
                && !layout.key.contains(&index);
            if !(is_unused || *keeps_values && old.is_none_or(|old| keeps_literals(old, column))) {
                return Err(format!("may convert the values of the column {}", column.name));
            }
        }
        Effect::ColumnAdded { column, default, .. } => {
            layout.fields.push(Some(Field::added(column)));
            if puts_back && column.generated.is_none() {
                *lacks_default |= !column.nullable && default.is_none();
                return Ok(Some(format!("a row that is put back gets the default of the new column {}", column.name)));
            }
        }
        Effect::KeyAdded(key) if key.unique => {
            for index in Vec::from_iter(key.columns.iter().filter_map(|name| find(&layout.fields, name))) {
                layout.fields.get_mut(index).into_iter().flatten().for_each(|field| field.is_unique = true);
            }
        }
        Effect::TableRenamed { .. } | Effect::ColumnMoved { .. } | Effect::KeyAdded(_) | Effect::KeyDropped(_) => {}
        _ => return Err("changes it in a way that is not known; supply a schema".to_owned()),
    }
    Ok(None)
}

/// Whether the same bytes and the same member numbers still stand for each value.
fn keeps_literals(old: &ColumnDefinition, new: &ColumnDefinition) -> bool {
    let widens = (old.charset, new.charset) == (Some(Charset::UTF8MB3), Some(Charset::UTF8MB4));
    (old.charset == new.charset || widens) && new.labels.starts_with(&old.labels)
}
