//! The `ARROW:schema` entry of a footer, which tells Polars and pyarrow that an integer is a duration.
//!
//! It is an Arrow IPC message in base64. The slots and numbers below are those of Arrow's `Schema.fbs` and
//! `Message.fbs`.

use base64::prelude::{BASE64_STANDARD, Engine};
use flatbuffers::{FlatBufferBuilder, TableFinishedWIPOffset, WIPOffset, field_index_to_field_offset as slot};
use parquet::file::metadata::KeyValue;

use super::layout::Kind;
use super::parquet::FileColumn;

type Table = WIPOffset<TableFinishedWIPOffset>;

/// Members of the union `Type`.
const INT: u8 = 2;
const FLOATING_POINT: u8 = 3;
const BINARY: u8 = 4;
const UTF8: u8 = 5;
const DECIMAL: u8 = 7;
const DATE: u8 = 8;
const TIMESTAMP: u8 = 10;
const LIST: u8 = 12;
const DURATION: u8 = 18;

const SINGLE: i16 = 1;
const DOUBLE: i16 = 2;
const DAY: i16 = 0;
const MICROSECOND: i16 = 2;
const VERSION_5: i16 = 4;
const SCHEMA_MESSAGE: u8 = 1;

/// `None` if Parquet's own types say it all.
pub(super) fn metadata(columns: &[FileColumn<'_>]) -> Option<KeyValue> {
    columns.iter().find(|column| column.kind == Kind::Duration)?;
    let mut builder = FlatBufferBuilder::new();
    let fields = Vec::from_iter(columns.iter().map(|&column| field(&mut builder, column)));
    let fields = builder.create_vector(&fields);
    let schema = table(&mut builder, |schema| schema.push_slot_always(slot(1), fields));
    let message = table(&mut builder, |message| {
        message.push_slot_always(slot(0), VERSION_5);
        message.push_slot_always(slot(1), SCHEMA_MESSAGE);
        message.push_slot_always(slot(2), schema);
    });
    builder.finish_minimal(message);
    let len = builder.finished_data().len().next_multiple_of(8);
    let mut framed = [&[0xff; 4], &(len as u32).to_le_bytes(), builder.finished_data()].concat();
    framed.resize(8 + len, 0);
    Some(KeyValue::new("ARROW:schema".into(), BASE64_STANDARD.encode(framed)))
}

fn table<'b>(builder: &mut FlatBufferBuilder<'b>, fill: impl FnOnce(&mut FlatBufferBuilder<'b>)) -> Table {
    let start = builder.start_table();
    fill(builder);
    builder.end_table(start)
}

fn field(builder: &mut FlatBufferBuilder<'_>, FileColumn { name, kind, is_list }: FileColumn<'_>) -> Table {
    let element = is_list.then(|| field(builder, FileColumn { name: "element", kind, is_list: false }));
    let (name, children) = (builder.create_string(name), builder.create_vector(element.as_slice()));
    let (member, data_type) = if is_list { (LIST, table(builder, |_| {})) } else { data_type(builder, kind) };
    table(builder, |field| {
        field.push_slot_always(slot(0), name);
        field.push_slot_always(slot(1), true);
        field.push_slot_always(slot(2), member);
        field.push_slot_always(slot(3), data_type);
        field.push_slot_always(slot(5), children);
    })
}

fn data_type(builder: &mut FlatBufferBuilder<'_>, kind: Kind) -> (u8, Table) {
    let mut with_unit = |member, unit: i16| (member, table(builder, |table| table.push_slot_always(slot(0), unit)));
    match kind {
        Kind::Float | Kind::Vector => with_unit(FLOATING_POINT, SINGLE),
        Kind::Double => with_unit(FLOATING_POINT, DOUBLE),
        Kind::Date => with_unit(DATE, DAY),
        Kind::Duration => with_unit(DURATION, MICROSECOND),
        Kind::Timestamp { utc: false } => with_unit(TIMESTAMP, MICROSECOND),
        Kind::Timestamp { utc: true } => {
            let zone = builder.create_string("UTC");
            let timestamp = table(builder, |timestamp| {
                timestamp.push_slot_always(slot(0), MICROSECOND);
                timestamp.push_slot_always(slot(1), zone);
            });
            (TIMESTAMP, timestamp)
        }
        Kind::Int { bits, signed } => {
            let int = table(builder, |int| {
                int.push_slot_always(slot(0), i32::from(bits));
                int.push_slot_always(slot(1), signed);
            });
            (INT, int)
        }
        Kind::Decimal { precision, scale } => {
            let decimal = table(builder, |decimal| {
                decimal.push_slot_always(slot(0), i32::from(precision));
                decimal.push_slot_always(slot(1), i32::from(scale));
            });
            (DECIMAL, decimal)
        }
        Kind::Text | Kind::Label | Kind::Printed => (UTF8, table(builder, |_| {})),
        Kind::Binary => (BINARY, table(builder, |_| {})),
    }
}
