//! Which field of a struct each column fills, worked out once for a table and a struct.

use std::sync::OnceLock;
use std::{fmt, ptr};

use super::{Column, Table, same_name};

/// The names that serde gives for a struct. Their address identifies it.
type Fields = &'static [&'static str];

/// A list that only grows, by an entry for each struct that the table is read into, so reading it takes no lock.
#[derive(Clone, Default)]
pub(super) struct FieldMaps(OnceLock<Box<FieldMap>>);

#[derive(Clone)]
struct FieldMap {
    fields: Fields,
    by_column: Option<Box<[Option<&'static str>]>>,
    next: FieldMaps,
}

impl Table {
    /// For each column, its field if it has one. `None` if the fields go by name and no column has a name.
    #[inline]
    pub(crate) fn fields_by_column(&self, fields: Fields) -> Option<&[Option<&'static str>]> {
        let mut maps = &self.field_maps;
        loop {
            let map = maps.0.get_or_init(|| Box::new(FieldMap::new(&self.columns, fields)));
            if ptr::eq(map.fields, fields) {
                return map.by_column.as_deref();
            }
            maps = &map.next;
        }
    }
}

impl FieldMap {
    fn new(columns: &[Column], fields: Fields) -> Self {
        let can_match =
            columns.iter().any(|column| column.name().is_some()) || fields.iter().any(|field| field.starts_with('@'));
        let by_column = can_match.then(|| columns.iter().map(|column| field_for(column, fields)).collect());
        Self { fields, by_column, next: FieldMaps::default() }
    }
}

fn field_for(column: &Column, fields: Fields) -> Option<&'static str> {
    let by_name = column.name().and_then(|name| {
        let exact = fields.iter().find(|&&field| field == name);
        exact.or_else(|| fields.iter().find(|field| same_name(field, name)))
    });
    let is_position = |field: &&&str| field.strip_prefix('@').is_some_and(|n| n.parse() == Ok(column.index() + 1));
    by_name.or_else(|| fields.iter().find(is_position)).copied()
}

/// A cache is no part of what a table is.
impl fmt::Debug for FieldMaps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
