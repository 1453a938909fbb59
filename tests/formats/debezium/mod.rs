//! The Debezium encoder, against the real Debezium's records and the server's `SELECT`.

mod schemas;
mod settings;

use crate::common::messages::Comparison;
use crate::common::{listed_events, logs_of, selected, testdata};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use binlogue::format::{DebeziumEncoder, Encoder, Message, Output};
use binlogue::{ErrorKind, Reader, Result};
use serde_json::Value;

fn encode(reader: Reader, settings: &[(&str, &str)], out: &mut Output) -> Result<()> {
    let mut encoder = DebeziumEncoder::new();
    for (name, value) in [("topic.prefix", "server")].iter().chain(settings) {
        encoder.set(name, value)?;
    }
    reader.changes().try_for_each(|change| encoder.encode(&change?, out))
}

fn open(case: &str) -> Reader {
    Reader::open_all(logs_of(case)).unwrap()
}

/// A record as the capture has it.
fn record(message: Message<'_>) -> String {
    let text = |bytes: Option<&[u8]>| String::from_utf8(bytes.unwrap_or(b"null").to_vec()).unwrap();
    let partition = message.partition().map(|partition| format!(r#""partition":{partition},"#)).unwrap_or_default();
    let headers = message.headers().map(|(name, value)| format!(r#""headers":{{"{name}":{}}},"#, text(Some(value))));
    let (topic, key, value) = (message.topic().unwrap(), text(message.key()), text(message.value()));
    format!(r#"{{"topic":"{topic}",{partition}"key":{key},{}"value":{value}}}"#, String::from_iter(headers))
}

fn records(case: &str, settings: &[(&str, &str)]) -> Vec<String> {
    let mut out = Output::new();
    encode(open(case), settings, &mut out).unwrap();
    out.messages().map(record).collect()
}

fn parse(record: &str) -> Value {
    serde_json::from_str(record).unwrap()
}

/// The real program's records, without its schema changes.
fn captured(name: &str) -> Vec<String> {
    let lines = std::fs::read_to_string(testdata("interop").join(format!("{name}.jsonl"))).unwrap();
    lines.lines().filter(|line| parse(line)["topic"] != "server").map(Into::into).collect()
}

/// The capture has `replace.null.with.default=false`, which keeps NULL columns right but blanks `snapshot`.
fn comparison() -> Comparison {
    let clock = ["ts_ms", "ts_us", "ts_ns"].map(|name| [format!("value.{name}"), format!("value.payload.{name}")]);
    let clock = Vec::from_iter(clock.iter().flatten().map(String::as_str));
    Comparison::masking(&clock).differing("source.snapshot", "null", r#""false""#)
}

#[test]
fn records_equal_debeziums_apart_from_the_listed_differences() {
    // Year 0000, 0001-01-01 and 0099-12-31 23:59:59, which Debezium moves to 1900, 2001 and 1999.
    let mut comparison = comparison()
        .differing("after.y", "1900", "0")
        .differing("after.d", "11323", "-719162")
        .differing("after.dt", "946684799000", "-59011459201000");
    comparison.compare_all(&captured("debezium"), &records("interop", &[]));
    comparison.finish();
}

#[test]
fn each_number_mode_equals_debeziums() {
    for (name, setting) in [
        ("debezium-decimal-string", ("decimal.handling.mode", "string")),
        ("debezium-decimal-double", ("decimal.handling.mode", "double")),
        ("debezium-unsigned-precise", ("bigint.unsigned.handling.mode", "precise")),
    ] {
        let topics = ["kinds.ints", "kinds.numbers", "kinds.typed_key", "shop.notes"].map(|it| format!("server.{it}"));
        let mut ours = records("interop", &[setting]);
        ours.retain(|record| topics.iter().any(|topic| parse(record)["topic"] == **topic));
        let mut comparison = comparison();
        comparison.compare_all(&captured(name), &ours);
        comparison.finish();
    }
}

#[test]
fn skipped_operations_and_tombstones_are_debeziums_records_without_them() {
    let outline = |record: &String| {
        let record = parse(record);
        (record["value"]["op"].as_str().unwrap_or("tombstone").to_owned(), record["key"].clone())
    };
    let is_key_change = |record: &&String| parse(record).get("headers").is_some();
    let theirs = captured("debezium");
    for (setting, gone) in [
        (("tombstones.on.delete", "false"), &["tombstone"][..]),
        (("skipped.operations", "d,t"), &["d", "tombstone"]),
        (("skipped.operations", "t, c"), &["c"]),
        (("skipped.operations", "u,t"), &["u"]),
    ] {
        let kept = theirs.iter().filter(|record| !(gone == ["u"] && is_key_change(record)));
        let expected = Vec::from_iter(kept.map(outline).filter(|(op, _)| !gone.contains(&op.as_str())));
        assert!(expected.len() < theirs.len());
        assert_eq!(Vec::from_iter(records("interop", &[setting]).iter().map(outline)), expected, "{setting:?}");
    }
}

#[test]
fn a_truncate_that_is_not_skipped_goes_to_its_tables_topic_with_no_key() {
    let all = records("interop", &[("skipped.operations", "none"), ("include.query", "true")]);
    let truncates = Vec::from_iter(all.iter().map(|it| parse(it)).filter(|it| it["value"]["op"] == "t"));
    let [truncate] = &truncates[..] else { panic!("{truncates:?}") };
    assert_eq!(all.len(), captured("debezium").len() + 1);
    assert_eq!((&truncate["topic"], &truncate["key"]), (&"server.ddl.d".into(), &Value::Null));
    let source = &truncate["value"]["source"];
    assert_eq!((&source["table"], &source["thread"], &source["query"]), (&"d".into(), &Value::Null, &Value::Null));
}

#[test]
fn the_query_is_the_one_that_the_server_lists_before_the_rows() {
    for (case, connector) in [("mysql84-shop", "mysql"), ("mariadb-shop", "mariadb")] {
        let (events, settings) = (listed_events(case), [("include.query", "true"), ("tombstones.on.delete", "false")]);
        let sources = Vec::from_iter(records(case, &settings).iter().map(|it| parse(it)["value"]["source"].clone()));
        assert!(sources.len() >= selected(case).len());
        for source in sources {
            let at = events.iter().position(|event| source["file"] == event.0 && source["pos"] == event.1).unwrap();
            let query = events[..at].iter().rfind(|event| ["Rows_query", "Annotate_rows"].contains(&&*event.2));
            let ours = source["query"].as_str().unwrap().replace('\n', "\\n");
            assert_eq!(ours, query.unwrap().4.trim_start_matches("# "));
            assert_eq!(source["connector"], connector);
        }
    }
}

#[test]
fn each_binary_mode_holds_the_bytes_that_debezium_sent() {
    let cells = |records: Vec<String>| {
        let rows = records.iter().map(|it| parse(it)).filter(|it| it["topic"] == "server.kinds.bytes");
        let cells = rows.flat_map(|row| ["b", "v", "bl"].map(|name| row["value"]["after"][name].clone()));
        Vec::from_iter(cells.filter_map(|cell| cell.as_str().map(String::from)))
    };
    let bytes = Vec::from_iter(cells(captured("debezium")).iter().map(|cell| STANDARD.decode(cell).unwrap()));
    assert_eq!(bytes.len(), 9);
    let hex = |bytes: &Vec<u8>| String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));
    let ours = |mode| cells(records("interop", &[("binary.handling.mode", mode)]));
    assert_eq!(ours("hex"), Vec::from_iter(bytes.iter().map(hex)));
    assert_eq!(ours("base64-url-safe"), Vec::from_iter(bytes.iter().map(|bytes| URL_SAFE.encode(bytes))));
    assert_eq!(ours("base64"), cells(captured("debezium")));
}

/// Each row's after image as we write it, and as `SELECT` gave it. The case must change no key.
fn after_images(case: &str) -> Vec<(Value, Value)> {
    let (ours, selected) = (records(case, &[("tombstones.on.delete", "false")]), selected(case));
    assert_eq!(ours.len(), selected.len());
    let pairs =
        ours.iter().zip(selected).map(|(ours, row)| (parse(ours)["value"]["after"].clone(), row["after"].clone()));
    pairs.filter(|(_, selected)| !selected.is_null()).collect()
}

#[test]
fn partial_json_updates_give_the_documents_that_select_gave() {
    let images = after_images("mysql84-partial-json");
    assert!(images.len() > 5);
    for (ours, selected) in images {
        for name in ["j", "k"] {
            assert_eq!(ours[name].as_str().map(parse), selected[name].as_str().map(parse));
        }
    }
}

#[test]
fn a_partial_image_is_an_error_that_names_the_remedy() {
    for case in ["mysql84-row-images", "mariadb-row-images", "mysql84-partial-json-minimal"] {
        let mut out = Output::new();
        let error = encode(open(case), &[], &mut out).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.message().contains("binlog_row_image=FULL") && error.table().is_some(), "{error}");
        assert!(listed_events(case).iter().any(|event| Some(event.1) == error.offset() && event.2.contains("_rows")));
        assert_eq!(
            out.as_bytes().len(),
            out.messages().filter_map(|it| it.value()).map(|it| it.len() + 1).sum::<usize>()
        );
    }
}

#[test]
fn a_row_over_the_limit_is_an_error_with_its_table_and_position() {
    let mut out = Output::new().max_message_bytes(100);
    let error = encode(open("interop"), &[], &mut out).unwrap_err();
    assert_eq!((error.kind(), error.table()), (ErrorKind::LimitExceeded, Some("shop.orders")));
    assert_eq!(error.offset(), parse(&captured("debezium")[0])["value"]["source"]["pos"].as_u64());
    assert!(out.as_bytes().is_empty());
}

#[test]
fn a_log_without_names_is_an_error_that_says_how_to_supply_them() {
    // The second file has no CREATE TABLE.
    let reader = Reader::open(&logs_of("mysql57-shop")[1]).unwrap();
    let error = encode(reader, &[], &mut Output::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownDefinition);
    assert!(error.message().contains("--schema"), "{error}");
}

#[test]
fn a_bad_setting_is_refused() {
    for (name, value) in [
        ("topic.prefix", "a b"),
        ("topic.transaction", ""),
        ("decimal.handling.mode", "long"),
        ("skipped.operations", "c,r"),
        ("time.precision.mode", "adaptive"),
        ("column.exclude.list", "shop.t.(?!id).*"),
        ("column.include.list", "a)|(b"),
        ("message.key.columns", "shop.orders.id"),
        ("message.key.columns", "shop.orders:id,shop.items:line"),
        ("message.key.columns", "shop.orders:"),
        ("other", "1"),
    ] {
        let error = DebeziumEncoder::new().set(name, value).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.message().contains(name), "{error}");
    }
    let mut encoder = DebeziumEncoder::new();
    encoder.set("column.include.list", "a").unwrap();
    assert!(encoder.set("column.exclude.list", "b").unwrap_err().message().contains("not both"));
}
