//! Kafka Connect's schemas, which `schemas.enable=true` puts before each key and value.

use super::layout::Kind;
use super::settings::{BinaryMode, DecimalMode, Settings, TimeMode};
use crate::format::kafka::java_json::put_jackson_string;
use crate::schema::{ColumnDefinition, DataType};

/// What goes around a key or a value: nothing, or its schema.
#[derive(Clone, Debug, Default)]
pub(super) struct Wrapper(String);

impl Wrapper {
    pub(super) fn new(is_enabled: bool, schema: impl FnOnce() -> Schema) -> Self {
        Self(if is_enabled { format!(r#"{{"schema":{},"payload":"#, schema().text("")) } else { String::new() })
    }

    #[inline(always)]
    pub(super) fn put(&self, out: &mut Vec<u8>, put_payload: impl FnOnce(&mut Vec<u8>)) {
        if !self.0.is_empty() {
            out.extend_from_slice(self.0.as_bytes());
        }
        put_payload(out);
        if !self.0.is_empty() {
            out.push(b'}');
        }
    }

    pub(super) fn around(&self, payload: &str) -> String {
        if self.0.is_empty() { payload.to_owned() } else { format!("{}{payload}}}", self.0) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone)]
pub(super) struct Schema {
    /// The members before `optional`.
    head: String,
    is_optional: bool,
    /// Those after it.
    tail: String,
}

impl Schema {
    fn text(&self, field: &str) -> String {
        format!(r#"{{{},"optional":{}{}{field}}}"#, self.head, self.is_optional, self.tail)
    }

    fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    fn with(mut self, member: &str, json: impl std::fmt::Display) -> Self {
        self.tail += &format!(r#","{member}":{json}"#);
        self
    }

    fn named(self, name: &str) -> Self {
        self.with("name", quoted(name))
    }

    /// A logical type, or one of Debezium's own structures.
    fn known_as(self, name: &str) -> Self {
        self.named(name).with("version", 1)
    }

    fn parameter(self, name: &str, value: &str) -> Self {
        self.with("parameters", format_args!(r#"{{"{name}":{}}}"#, quoted(value)))
    }
}

pub(super) fn quoted(text: &str) -> String {
    let mut json = Vec::new();
    put_jackson_string(text, &mut json);
    String::from_utf8_lossy(&json).into_owned()
}

fn required(kind: &str) -> Schema {
    Schema { head: format!(r#""type":"{kind}""#), is_optional: false, tail: String::new() }
}

fn optional(kind: &str) -> Schema {
    required(kind).optional()
}

fn array(items: &Schema) -> Schema {
    Schema { head: format!(r#""type":"array","items":{}"#, items.text("")), ..required("") }
}

fn structure<'a>(fields: impl IntoIterator<Item = (&'a str, Schema)>) -> Schema {
    let fields = fields.into_iter().map(|(name, schema)| schema.text(&format!(r#","field":{}"#, quoted(name))));
    Schema { head: format!(r#""type":"struct","fields":[{}]"#, Vec::from_iter(fields).join(",")), ..required("") }
}

fn row<'a>(columns: impl Iterator<Item = &'a ColumnDefinition>, settings: &Settings) -> Schema {
    structure(columns.map(|column| (column.name.as_str(), field(column, settings))))
}

pub(super) fn key<'a>(topic: &str, columns: impl Iterator<Item = &'a ColumnDefinition>, settings: &Settings) -> Schema {
    row(columns, settings).named(&format!("{topic}.Key"))
}

pub(super) fn envelope<'a>(
    topic: &str,
    columns: impl Iterator<Item = &'a ColumnDefinition>,
    connector: &str,
    settings: &Settings,
) -> Schema {
    let row = row(columns, settings).optional().named(&format!("{topic}.Value"));
    let order =
        [("id", required("string")), ("total_order", required("int64")), ("data_collection_order", required("int64"))];
    let fields = [
        ("before", row.clone()),
        ("after", row),
        ("source", source(connector)),
        ("transaction", structure(order).optional().known_as("event.block")),
        ("op", required("string")),
        ("ts_ms", optional("int64")),
        ("ts_us", optional("int64")),
        ("ts_ns", optional("int64")),
    ];
    structure(fields).named(&format!("{topic}.Envelope")).with("version", 2)
}

fn source(connector: &str) -> Schema {
    let stages = "true,first,first_in_data_collection,last_in_data_collection,last,false,incremental";
    let snapshot = optional("string").known_as("io.debezium.data.Enum").parameter("allowed", stages);
    let fields = [
        ("version", required("string")),
        ("connector", required("string")),
        ("name", required("string")),
        ("ts_ms", required("int64")),
        ("snapshot", snapshot.with("default", r#""false""#)),
        ("db", required("string")),
        ("sequence", optional("string")),
        ("ts_us", optional("int64")),
        ("ts_ns", optional("int64")),
        ("table", optional("string")),
        ("server_id", required("int64")),
        ("gtid", optional("string")),
        ("file", required("string")),
        ("pos", required("int64")),
        ("row", required("int32")),
        ("thread", optional("int64")),
        ("query", optional("string")),
    ];
    structure(fields).known_as(&format!("io.debezium.connector.{connector}.Source"))
}

/// The schema of what `put_value` writes for the column.
fn field(column: &ColumnDefinition, settings: &Settings) -> Schema {
    use DataType::*;
    let data = |kind, name| required(kind).known_as(&format!("io.debezium.data.{name}"));
    let allowed = || Vec::from_iter(column.labels.iter().map(|label| label.replace(',', "\\,"))).join(",");
    let (kind, length) = (Kind::of(column), column.length.unwrap_or(0));
    let schema = match column.data_type {
        _ if kind == Kind::Boolean => required("boolean"),
        SmallInt if column.unsigned => required("int32"),
        Int if column.unsigned => required("int64"),
        BigInt if column.unsigned && settings.precise_unsigned => decimal(20, 0),
        TinyInt | SmallInt => required("int16"),
        MediumInt | Int => required("int32"),
        BigInt => required("int64"),
        Decimal => match settings.decimal {
            DecimalMode::Precise => decimal(length, column.scale.unwrap_or(0)),
            DecimalMode::String => required("string"),
            DecimalMode::Double => required("double"),
        },
        Float if kind != Kind::WidenedFloat => required("float"),
        Float | Double => required("double"),
        Bit if length == 1 => required("boolean"),
        Bit => data("bytes", "Bits").parameter("length", &length.to_string()),
        Year => required("int32").known_as("io.debezium.time.Year"),
        Date | Time | DateTime => temporal(column, settings.time),
        Timestamp => required("string").known_as("io.debezium.time.ZonedTimestamp"),
        Json => data("string", "Json"),
        LongText if column.declared_type.eq_ignore_ascii_case("json") => data("string", "Json"),
        Char | VarChar | TinyText | Text | MediumText | LongText | Inet4 | Inet6 => required("string"),
        Uuid => data("string", "Uuid"),
        Binary | VarBinary | TinyBlob | Blob | MediumBlob | LongBlob => {
            required(if settings.binary == BinaryMode::Bytes { "bytes" } else { "string" })
        }
        Enum => data("string", "Enum").parameter("allowed", &allowed()),
        Set => data("string", "EnumSet").parameter("allowed", &allowed()),
        Point => {
            let (x, y) = (("x", required("double")), ("y", required("double")));
            let point = structure([x, y, ("wkb", optional("bytes")), ("srid", optional("int32"))]);
            point.known_as("io.debezium.data.geometry.Point").with("doc", r#""Geometry (POINT)""#)
        }
        Geometry | LineString | Polygon | MultiPoint | MultiLineString | MultiPolygon | GeometryCollection => {
            let shape = structure([("wkb", required("bytes")), ("srid", optional("int32"))]).optional();
            shape.known_as("io.debezium.data.geometry.Geometry").with("doc", r#""Geometry""#)
        }
        Vector => array(&required("float")).known_as("io.debezium.data.FloatVector"),
    };
    if column.nullable { schema.optional() } else { schema }
}

fn decimal(precision: u32, scale: u8) -> Schema {
    let parameters = format!(r#"{{"scale":"{scale}","connect.decimal.precision":"{precision}"}}"#);
    required("bytes").known_as("org.apache.kafka.connect.data.Decimal").with("parameters", parameters)
}

fn temporal(column: &ColumnDefinition, mode: TimeMode) -> Schema {
    use DataType::{Date, Time};
    use TimeMode::*;
    let (kind, name) = match (column.data_type, mode) {
        (Date, Connect) => ("int32", "Date"),
        (Date, IsoString) => ("string", "IsoDate"),
        (Date, _) => ("int32", "Date"),
        (Time, Connect) => ("int32", "Time"),
        (Time, IsoString) => ("string", "IsoTime"),
        (Time, Nanoseconds) => ("int64", "NanoTime"),
        (Time, Adaptive | Microseconds) => ("int64", "MicroTime"),
        (_, IsoString) => ("string", "IsoTimestamp"),
        (_, Nanoseconds) => ("int64", "NanoTimestamp"),
        (_, Connect) => ("int64", "Timestamp"),
        (_, Adaptive) if column.scale <= Some(3) => ("int64", "Timestamp"),
        (_, Adaptive | Microseconds) => ("int64", "MicroTimestamp"),
    };
    let package = if mode == Connect { "org.apache.kafka.connect.data" } else { "io.debezium.time" };
    required(kind).known_as(&format!("{package}.{name}"))
}

pub(super) fn transaction_key() -> Schema {
    structure([("id", required("string"))]).known_as("io.debezium.connector.common.TransactionMetadataKey")
}

pub(super) fn transaction_value() -> Schema {
    let count = structure([("data_collection", required("string")), ("event_count", required("int64"))]);
    let fields = [
        ("status", required("string")),
        ("id", required("string")),
        ("event_count", optional("int64")),
        ("data_collections", array(&count.optional().known_as("event.collection")).optional()),
        ("ts_ms", required("int64")),
    ];
    structure(fields).known_as("io.debezium.connector.common.TransactionMetadataValue")
}

pub(super) fn schema_change_key(connector: &str) -> Schema {
    structure([("databaseName", required("string"))])
        .known_as(&format!("io.debezium.connector.{connector}.SchemaChangeKey"))
}

pub(super) fn schema_change_value(connector: &str) -> Schema {
    let texts = array(&required("string")).optional();
    let column = structure([
        ("name", required("string")),
        ("jdbcType", required("int32")),
        ("nativeType", optional("int32")),
        ("typeName", required("string")),
        ("typeExpression", optional("string")),
        ("charsetName", optional("string")),
        ("length", optional("int32")),
        ("scale", optional("int32")),
        ("position", required("int32")),
        ("optional", optional("boolean")),
        ("autoIncremented", optional("boolean")),
        ("generated", optional("boolean")),
        ("comment", optional("string")),
        ("defaultValueExpression", optional("string")),
        ("enumValues", texts.clone()),
    ]);
    let table = structure([
        ("defaultCharsetName", optional("string")),
        ("primaryKeyColumnNames", texts),
        ("columns", array(&column.known_as("io.debezium.connector.schema.Column"))),
        ("comment", optional("string")),
    ]);
    let change = structure([
        ("type", required("string")),
        ("id", required("string")),
        ("table", table.optional().known_as("io.debezium.connector.schema.Table")),
    ]);
    let fields = [
        ("source", source(connector)),
        ("ts_ms", required("int64")),
        ("databaseName", optional("string")),
        ("schemaName", optional("string")),
        ("ddl", optional("string")),
        ("tableChanges", array(&change.known_as("io.debezium.connector.schema.Change"))),
    ];
    structure(fields).known_as(&format!("io.debezium.connector.{connector}.SchemaChangeValue"))
}
