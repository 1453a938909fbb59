//! The optional fields that end a `Table_map`. Each lists only the columns of some types, in order.

use nom::Parser;

use super::codec::Codec;
use super::{Column, Table};
use crate::codes::ColumnType;
use crate::error::Fault;
use crate::server::Server;
use crate::value::{Collation, Label};
use crate::wire::{Parsed, byte, fail, packed, packed_bytes, packed_len};

const SIGNEDNESS: u8 = 1;
const DEFAULT_CHARSET: u8 = 2;
const COLUMN_CHARSET: u8 = 3;
const COLUMN_NAME: u8 = 4;
const SET_LABELS: u8 = 5;
const ENUM_LABELS: u8 = 6;
const GEOMETRY_TYPE: u8 = 7;
const PRIMARY_KEY: u8 = 8;
const PRIMARY_KEY_WITH_PREFIX: u8 = 9;
const LABEL_DEFAULT_CHARSET: u8 = 10;
const LABEL_COLUMN_CHARSET: u8 = 11;
const VISIBILITY: u8 = 12;
const VECTOR_DIMENSIONS: u8 = 13;

pub(super) fn apply(mut input: &[u8], table: &mut Table, server: Server) -> Result<(), Fault> {
    let mut fields = [None; VECTOR_DIMENSIONS as usize + 1];
    while !input.is_empty() {
        let (rest, (code, field)) = (byte, packed_bytes).parse(input)?;
        // Other vendors add fields of their own, which their length lets us skip.
        if let Some(slot) = fields.get_mut(usize::from(code)) {
            *slot = Some(field);
        }
        input = rest;
    }
    let field = |code: u8| fields.get(usize::from(code)).copied().flatten();
    let columns = &mut table.columns;

    if let Some(bits) = field(SIGNEDNESS) {
        each_bit(bits, select(columns, |column| has_sign(column, server)), |column, bit| column.unsigned = Some(bit))?;
    }
    if let Some(bits) = field(VISIBILITY) {
        each_bit(bits, select(columns, |_| true), |column, bit| column.visible = Some(bit))?;
    }
    let strings = select(columns, |column| has_charset(column, server));
    collations(field(DEFAULT_CHARSET), field(COLUMN_CHARSET), strings)?;
    let labelled = select(columns, |column| matches!(column.metadata.codec, Codec::Enum(_) | Codec::Set(_)));
    collations(field(LABEL_DEFAULT_CHARSET), field(LABEL_COLUMN_CHARSET), labelled)?;

    each(field(COLUMN_NAME), select(columns, |_| true), name, |column, name| column.name = Some(name.into()))?;
    for (code, column_type) in [(ENUM_LABELS, ColumnType::ENUM), (SET_LABELS, ColumnType::SET)] {
        each(field(code), of_type(columns, column_type), labels, |column, labels| {
            column.labels = Some(labels.iter().map(|label| Label::from_bytes(label, column.style.charset)).collect());
        })?;
    }
    each(field(GEOMETRY_TYPE), of_type(columns, ColumnType::GEOMETRY), packed, |column, kind| {
        column.geometry_type = kind.try_into().ok();
    })?;
    each(field(VECTOR_DIMENSIONS), of_type(columns, ColumnType::VECTOR), packed, |column, dimensions| {
        column.dimensions = dimensions.try_into().ok();
    })?;

    for (code, has_prefix) in [(PRIMARY_KEY, false), (PRIMARY_KEY_WITH_PREFIX, true)] {
        let mut input = field(code).unwrap_or_default();
        while !input.is_empty() {
            let (rest, index) = packed_len(input)?;
            input = if has_prefix { packed(rest)?.0 } else { rest };
            if index >= columns.len() || table.primary_key.len() >= columns.len() {
                return Err(Fault::Metadata);
            }
            table.primary_key.push(index);
        }
    }
    Ok(())
}

fn has_sign(column: &Column, server: Server) -> bool {
    match column.metadata.codec {
        Codec::Year => server.is_mariadb() || !([8, 0, 0]..[8, 0, 22]).contains(&server.version),
        codec => codec.is_number(),
    }
}

fn has_charset(column: &Column, server: Server) -> bool {
    match column.metadata.codec {
        Codec::Str { .. } | Codec::Vector { .. } => true,
        Codec::Geometry { .. } => server.is_mariadb(),
        _ => false,
    }
}

fn select(columns: &mut [Column], wanted: impl Fn(&Column) -> bool) -> Vec<&mut Column> {
    columns.iter_mut().filter(|column| wanted(column)).collect()
}

fn of_type(columns: &mut [Column], column_type: ColumnType) -> Vec<&mut Column> {
    select(columns, |column| column.column_type() == column_type)
}

/// These bitmaps run from the top bit down.
fn each_bit(bits: &[u8], columns: Vec<&mut Column>, set: impl Fn(&mut Column, bool)) -> Result<(), Fault> {
    for (index, column) in columns.into_iter().enumerate() {
        set(column, bits.get(index / 8).ok_or(Fault::Metadata)? << (index % 8) & 0x80 != 0);
    }
    Ok(())
}

/// A field with one entry a column. Entries left over would mean that the others are on the wrong columns.
fn each<'a, T>(
    field: Option<&'a [u8]>,
    columns: Vec<&mut Column>,
    entry: impl Fn(&'a [u8]) -> Parsed<'a, T>,
    set: impl Fn(&mut Column, T),
) -> Result<(), Fault> {
    let Some(mut input) = field else { return Ok(()) };
    for column in columns {
        let (rest, value) = entry(input)?;
        set(column, value);
        input = rest;
    }
    if input.is_empty() { Ok(()) } else { Err(Fault::Metadata) }
}

/// Either a default with exceptions, or one collation a column.
fn collations(default: Option<&[u8]>, listed: Option<&[u8]>, mut columns: Vec<&mut Column>) -> Result<(), Fault> {
    let set = |column: &mut Column, collation: Collation| {
        column.style.collation = Some(collation);
        column.style.charset = collation.charset();
    };
    if let Some(input) = default {
        let (mut input, default) = collation(input)?;
        columns.iter_mut().for_each(|column| set(column, default));
        while !input.is_empty() {
            let (rest, (index, exception)) = (packed_len, collation).parse(input)?;
            set(columns.get_mut(index).ok_or(Fault::Metadata)?, exception);
            input = rest;
        }
    }
    each(listed, columns, collation, set)
}

fn collation(input: &[u8]) -> Parsed<'_, Collation> {
    let (rest, id) = packed(input)?;
    id.try_into().map_or(fail(Fault::Metadata), |id| Ok((rest, Collation::new(id))))
}

pub(super) fn name(input: &[u8]) -> Parsed<'_, &str> {
    let (rest, name) = packed_bytes(input)?;
    str::from_utf8(name).map_or(fail(Fault::Name), |name| Ok((rest, name)))
}

fn labels(input: &[u8]) -> Parsed<'_, Vec<&[u8]>> {
    let (mut input, count) = packed_len(input)?;
    if count > usize::from(u16::MAX) {
        return fail(Fault::Metadata);
    }
    let mut labels = Vec::new();
    for _ in 0..count {
        let (rest, label) = packed_bytes(input)?;
        labels.push(label);
        input = rest;
    }
    Ok((input, labels))
}
