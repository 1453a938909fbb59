//! What is worked out once for each table.

use super::super::table::definitions;
use super::connect::{self, Wrapper};
use super::settings::Settings;
use crate::error::Result;
use crate::format::json_text::Keys;
use crate::schema::{ColumnDefinition, DataType, KeyDefinition, TableDefinition};
use crate::table::{Column, Table};

/// What a column's declaration changes in how its values are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    Boolean,
    UnsignedBigInt,
    /// `FLOAT(M,D)`
    WidenedFloat,
    Point,
}

impl Kind {
    pub(super) fn of(column: &ColumnDefinition) -> Self {
        let is_declared = |word: &str| column.declared_type.eq_ignore_ascii_case(word);
        match column.data_type {
            DataType::TinyInt if is_declared("bool") || is_declared("boolean") => Self::Boolean,
            DataType::BigInt if column.unsigned => Self::UnsignedBigInt,
            DataType::Float if column.scale.is_some() => Self::WidenedFloat,
            DataType::Point => Self::Point,
            _ => Self::Plain,
        }
    }
}

/// A column whose values are written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    pub(super) kind: Kind,
    /// If not, it is only in the key.
    pub(super) is_shown: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub(super) topic: String,
    pub(super) names: Keys,
    /// By column.
    fields: Vec<Option<Field>>,
    /// The number of fields.
    pub(super) width: usize,
    /// The columns of a message's key.
    pub(super) key: Vec<usize>,
    pub(super) key_wrapper: Wrapper,
    pub(super) value_wrapper: Wrapper,
}

impl Layout {
    pub(super) fn new(table: &Table, connector: &str, settings: &Settings) -> Result<Self> {
        let mut columns = definitions(table, "Debezium")?;
        for (definition, logged) in columns.iter_mut().zip(table.columns()) {
            definition.iter_mut().for_each(|definition| agree_with_log(definition, logged));
        }
        let full_name = |column: &ColumnDefinition| format!("{}.{}.{}", table.database(), table.name(), column.name);
        let names = columns.iter().enumerate().filter_map(|(index, column)| Some((index, full_name(column.as_ref()?))));
        let key = match (settings.columns.key(&Vec::from_iter(names)), table.primary_key()) {
            (chosen, _) if !chosen.is_empty() => chosen,
            (_, []) => unique_key(table).unwrap_or_default(),
            (_, primary) => primary.to_vec(),
        };
        let field = |(index, column): (usize, &Option<ColumnDefinition>)| {
            let column = column.as_ref()?;
            let is_shown = settings.columns.shows(&full_name(column));
            (is_shown || key.contains(&index)).then(|| Field { kind: Kind::of(column), is_shown })
        };
        let fields = Vec::from_iter(columns.iter().enumerate().map(field));

        let topic = settings.topic(table.database(), table.name());
        let key_columns = key.iter().filter_map(|&index| columns.get(index)?.as_ref());
        let shown = columns.iter().zip(&fields).filter(|(_, field)| field.is_some_and(|field| field.is_shown));
        let shown = shown.filter_map(|(column, _)| column.as_ref());
        let has_key_schema = settings.key_schemas && !key.is_empty();
        Ok(Self {
            key_wrapper: Wrapper::new(has_key_schema, || connect::key(&topic, key_columns, settings)),
            value_wrapper: Wrapper::new(settings.value_schemas, || {
                connect::envelope(&topic, shown, connector, settings)
            }),
            topic,
            names: Keys::of_table(table),
            width: fields.iter().flatten().count(),
            fields,
            key,
        })
    }

    #[inline(always)]
    pub(super) fn field(&self, index: usize) -> Option<Field> {
        self.fields.get(index).copied().flatten()
    }
}

/// Values are written as the log has them, and a schema must describe what is written.
fn agree_with_log(definition: &mut ColumnDefinition, logged: &Column) {
    definition.nullable = logged.is_nullable();
    match definition.data_type {
        DataType::Decimal | DataType::Bit => (definition.length, definition.scale) = (logged.length(), logged.scale()),
        DataType::DateTime => definition.scale = logged.scale(),
        _ => {}
    }
}

/// The names of the columns that Debezium takes for the primary key.
pub(super) fn declared_key(table: &TableDefinition) -> Option<&[String]> {
    let is_required = |name: &String| table.columns.iter().any(|it| it.name == *name && !it.nullable);
    // It takes a key that allows NULL only from a column's own `UNIQUE`, which gives the key the column's name.
    let is_usable = |key: &&KeyDefinition| key.columns.iter().all(is_required) || key.columns == [key.name.as_str()];
    let key = table.keys.iter().filter(|key| key.unique && !key.functional).find(is_usable)?;
    Some(&key.columns)
}

fn unique_key(table: &Table) -> Option<Vec<usize>> {
    declared_key(table.definition()?)?.iter().map(|name| table.column(name).map(Column::index)).collect()
}
