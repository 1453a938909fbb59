//! The options that choose and set up an encoder.

use std::borrow::Cow;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use binlogue::format::{self, Encoder, Medium, Message, Output, TimeZone};
use binlogue::{Error, ErrorKind, Result};
use serde_json::{Map, Value, json};

use crate::options::columns::{self, Unmatched, Watched};
use crate::options::source::Source;
use crate::output::colour;
use crate::output::report::Report;

#[derive(clap::Args)]
pub struct FormatArguments {
    /// The output format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Print only these columns, in text and json
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = columns::parse_name)]
    columns: Vec<String>,
    #[arg(skip)]
    unmatched: Arc<Unmatched>,
    /// Add the server, the connection, the commit time and the SQL behind each row, in text and json
    #[arg(long)]
    with_origin: bool,
    /// A setting of the format, under its own producer's name for it
    #[arg(long = "set", value_name = "NAME=VALUE", help_heading = "Kafka formats")]
    settings: Vec<String>,
    /// Split messages between rows, to keep each within this size
    #[arg(long, value_name = "N", help_heading = "Kafka formats")]
    max_message_bytes: Option<usize>,
    /// Print each message's topic, partition, key and value as one JSON object
    #[arg(long, help_heading = "Kafka formats")]
    with_routing: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A line a change, for people
    Text,
    /// An object a line, lossless
    Json,
    /// INSERT, UPDATE, DELETE and DDL, for the mysql client
    Sql,
    /// Maxwell's JSON, a message a row
    Maxwell,
    /// Debezium's change events
    Debezium,
    /// As mysqlbinlog -v --base64-output=decode-rows, in local time
    Mysqlbinlog,
    /// Canal's FlatMessage
    Canal,
    /// TiDB drainer's Kafka protobuf, each message after its length
    Tidb,
}

impl FormatArguments {
    pub fn encoder(&self, source: &Source) -> Result<Box<dyn Encoder>> {
        let usage = |message: String| Error::new(ErrorKind::InvalidArgument, message);
        let mut encoder: Box<dyn Encoder> = match self.format {
            Format::Text => self.watched(Box::new(self.text_encoder())),
            Format::Json => self.watched(Box::new(self.json_encoder())),
            _ if self.with_origin || !self.columns.is_empty() => {
                return Err(usage("--columns and --with-origin need --format text or json".to_owned()));
            }
            Format::Sql => Box::new(format::SqlEncoder::new()),
            Format::Maxwell => Box::new(format::MaxwellEncoder::new()),
            Format::Debezium => Box::new(format::DebeziumEncoder::new()),
            Format::Mysqlbinlog => Box::new(format::MysqlbinlogEncoder::new()),
            Format::Canal => Box::new(format::CanalEncoder::new()),
            Format::Tidb => Box::new(format::TidbEncoder::new()),
        };
        for setting in &self.settings {
            let (name, value) =
                setting.split_once('=').ok_or_else(|| usage(format!("--set takes NAME=VALUE, not `{setting}`")))?;
            encoder.set(name.trim(), value)?;
        }
        let is_for_kafka = matches!(encoder.medium(), Medium::KafkaJson | Medium::KafkaBinary);
        if !is_for_kafka && (self.with_routing || self.max_message_bytes.is_some()) {
            return Err(usage("--with-routing and --max-message-bytes need one of the Kafka formats".to_owned()));
        }
        let zone = if encoder.prefers_local_time() { source.local_zone() } else { source.output_zone() }?;
        encoder.set_time_zone(TimeZone::new(move |seconds| zone.offset_seconds(seconds)));
        Ok(encoder)
    }

    fn text_encoder(&self) -> format::TextEncoder {
        let encoder = format::TextEncoder::new();
        let encoder = if colour::leave_to_encoder() { encoder.with_colour() } else { encoder };
        let encoder = if self.with_origin { encoder.with_origin() } else { encoder };
        if self.columns.is_empty() { encoder } else { encoder.columns(&self.columns) }
    }

    fn json_encoder(&self) -> format::JsonEncoder {
        let encoder = format::JsonEncoder::new();
        let encoder = if self.with_origin { encoder.with_origin() } else { encoder };
        if self.columns.is_empty() { encoder } else { encoder.columns(&self.columns) }
    }

    fn watched(&self, encoder: Box<dyn Encoder>) -> Box<dyn Encoder> {
        if self.columns.is_empty() { encoder } else { Box::new(Watched::new(encoder, &self.columns, &self.unmatched)) }
    }

    /// At the end, since any table may yet have a column.
    pub fn warn_of_columns(&self, report: &Report) {
        self.unmatched.warn(report);
    }

    pub fn output(&self) -> Output {
        self.max_message_bytes.into_iter().fold(Output::new(), Output::max_message_bytes)
    }

    pub fn printed<'a>(&self, out: &'a Output, medium: Medium) -> Cow<'a, [u8]> {
        if !self.with_routing {
            return out.as_bytes().into();
        }
        out.messages().flat_map(|message| Self::routed(message, medium)).collect()
    }

    /// A key or value that is JSON is embedded as it is, so that its numbers keep their digits.
    fn routed(message: Message<'_>, medium: Medium) -> Vec<u8> {
        let binary = |bytes: &[u8]| json!({ "base64": STANDARD.encode(bytes) }).to_string();
        let embedded = |bytes: Option<&[u8]>| match bytes {
            Some(bytes) if medium == Medium::KafkaBinary => binary(bytes),
            Some(json @ [b'{' | b'[', ..]) => String::from_utf8_lossy(json).into_owned(),
            Some(bytes) => match str::from_utf8(bytes) {
                Ok(text) if !text.contains(char::is_control) => json!(text).to_string(),
                _ => binary(bytes),
            },
            None => "null".to_owned(),
        };
        let (topic, partition) = (json!(message.topic()), json!(message.partition()));
        let (key, value) = (embedded(message.key()), embedded(message.value()));
        let headers: Map<_, _> =
            message.headers().map(|(name, value)| (name.into(), String::from_utf8_lossy(value).into())).collect();
        let headers = if headers.is_empty() { String::new() } else { format!(",\"headers\":{}", Value::from(headers)) };
        format!("{{\"topic\":{topic},\"partition\":{partition},\"key\":{key},\"value\":{value}{headers}}}\n")
            .into_bytes()
    }
}
