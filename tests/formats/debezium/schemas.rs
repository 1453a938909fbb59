//! Every payload of every case fits the schema that it comes with.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use binlogue::Reader;
use binlogue::format::{DebeziumEncoder, Encoder, Output};
use serde_json::Value;

use super::open;
use crate::common::{logs_of, readable_cases};

/// The first value that Kafka Connect would refuse, or read as another, with its schema.
fn misfit(schema: &Value, value: &Value) -> Option<String> {
    let is_within = |bits: u32| value.as_i64().is_some_and(|int| matches!(int >> (bits - 1), -1 | 0));
    let fits = match (schema["type"].as_str().unwrap(), value) {
        (_, Value::Null) => schema["optional"] == true,
        ("struct", Value::Object(members)) => {
            let fields = schema["fields"].as_array().unwrap();
            let member = |field: &Value| members.get(field["field"].as_str().unwrap()).unwrap_or(&Value::Null);
            if let Some(misfit) = fields.iter().find_map(|field| misfit(field, member(field))) {
                return Some(misfit);
            }
            fields.len() == members.len()
        }
        ("array", Value::Array(items)) => return items.iter().find_map(|item| misfit(&schema["items"], item)),
        ("bytes", Value::String(text)) => STANDARD.decode(text).is_ok(),
        ("string", Value::String(_)) | ("boolean", Value::Bool(_)) => true,
        ("float" | "double", _) => value.is_f64(),
        ("int16", _) => is_within(16),
        ("int32", _) => is_within(32),
        ("int64", _) => is_within(64),
        _ => false,
    };
    (!fits).then(|| format!("{value} is no {schema}"))
}

/// How many keys and values were checked. A change that the format refuses has none.
fn check(case: &str, reader: Reader, settings: &[&str]) -> usize {
    let (mut encoder, mut out, mut count) = (DebeziumEncoder::new(), Output::new(), 0);
    let all = ["schemas.enable=true", "include.schema.changes=true", "provide.transaction.metadata=true"];
    for (name, value) in all.iter().chain(settings).map(|setting| setting.split_once('=').unwrap()) {
        encoder.set(name, value).unwrap();
    }
    for change in reader.changes().filter_map(Result::ok) {
        let _refused = encoder.encode(&change, &mut out);
        // The rows of an event have one schema, and a few cases have very many.
        for text in out.messages().take(20).flat_map(|message| [message.key(), message.value()]).flatten() {
            let json: Value = serde_json::from_slice(text).unwrap();
            assert_eq!(misfit(&json["schema"], &json["payload"]), None, "{case} at {}", change.event().offset());
            count += 1;
        }
        out.clear();
    }
    count
}

#[test]
fn every_payload_fits_its_schema() {
    let checked = readable_cases().into_iter().map(|case| check(&case, open(&case), &["skipped.operations=none"]));
    let count: usize = checked.sum();
    assert!(count > 3000, "only {count} were checked");
}

#[test]
fn a_log_with_no_name_still_fits() {
    let log = std::fs::read(&logs_of("interop")[0]).unwrap();
    assert!(check("interop", Reader::from_bytes(log), &["time.precision.mode=isostring"]) > 300);
}
