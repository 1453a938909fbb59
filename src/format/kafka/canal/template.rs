//! What the messages of one table share.

use super::filter::Filters;
use super::routing::{Partitioner, Routing};
use crate::codes::ColumnType;
use crate::error::Result;
use crate::format::json_text::Keys;
use crate::format::kafka::table::{Fate, SYSTEM_DATABASE, definitions, lacks_names};
use crate::schema::{ColumnDefinition, DataType};
use crate::table::{Column, Table};

#[derive(Clone, Debug)]
pub(super) struct Template {
    pub(super) keys: Keys,
    /// `None` for a column that is not shown.
    pub(super) fields: Vec<Option<Field>>,
    pub(super) topic: String,
    pub(super) partitioner: Partitioner,
    /// Where a message with no `data` goes.
    pub(super) fixed_partition: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Field {
    pub(super) name: String,
    pub(super) data_type: DataType,
    pub(super) mysql_type: String,
    pub(super) is_key: bool,
    /// Whether it is the column that Alibaba's RDS hides, which Canal never calls updated.
    pub(super) is_row_id: bool,
}

impl Field {
    fn of(table: &Table, index: usize, definition: ColumnDefinition) -> Self {
        let ColumnDefinition { name, data_type, declared_type: mysql_type, .. } = definition;
        let is_row_id = table.assumed_row_id() == Some(index);
        Self { name, data_type, mysql_type, is_key: is_row_id || table.primary_key().contains(&index), is_row_id }
    }
}

impl Template {
    pub(super) fn new(table: &Table, routing: &Routing, filters: &Filters) -> Result<Fate<Self>> {
        let is_system = table.database() == SYSTEM_DATABASE;
        // The black list that Canal ships with.
        if is_system && table.name().starts_with("slave_") {
            return Ok(Fate::System);
        }
        let mut fields = match lacks_names(table).then(|| heartbeat_fields(table)) {
            Some(Some(fields)) => fields,
            Some(None) if is_system || filters.table_error => return Ok(Fate::Unnamed),
            _ => {
                let all = definitions(table, "canal")?.into_iter().enumerate();
                all.map(|(index, definition)| Some(Field::of(table, index, definition?))).collect()
            }
        };
        fields.iter_mut().for_each(|field| _ = field.take_if(|field| !filters.shows(table, &field.name)));
        let topic = routing.topic(table.database(), table.name());
        Ok(Fate::Sent(Self {
            keys: Keys::new(fields.iter().map(|field| field.as_ref().map(|it| it.name.clone()).unwrap_or_default())),
            partitioner: routing.partitioner(table, &fields, &topic),
            fixed_partition: routing.fixed_partition(),
            fields,
            topic,
        }))
    }

    #[inline(always)]
    pub(super) fn field(&self, column: &Column) -> Option<&Field> {
        self.fields.get(column.index())?.as_ref()
    }
}

/// Users of Alibaba's RDS cannot read the definition of its heartbeat table, so Canal has it built in.
fn heartbeat_fields(table: &Table) -> Option<Vec<Option<Field>>> {
    let field = |name: &str, data_type, mysql_type: &str, is_key| {
        Some(Field { name: name.into(), data_type, mysql_type: mysql_type.into(), is_key, is_row_id: false })
    };
    let fits = table.columns().iter().map(Column::column_type).eq([ColumnType::LONGLONG, ColumnType::STRING]);
    (fits && (table.database(), table.name()) == (SYSTEM_DATABASE, "ha_health_check")).then(|| {
        vec![field("id", DataType::BigInt, "bigint(20)", false), field("type", DataType::Char, "char(1)", true)]
    })
}
