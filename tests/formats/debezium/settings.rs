//! Each file of settings in `testdata/interop/debezium`, against what Debezium sent with it.

use binlogue::format::{DebeziumEncoder, Encoder, Output, State};
use binlogue::{Body, ChangeKind, ErrorKind, EventType, Reader};
use serde_json::Value;

use super::{comparison, encode, open, parse, record, records};
use crate::common::messages::{ABSENT, Comparison};
use crate::common::{logs_of, testdata};

fn read(path: &str) -> String {
    std::fs::read_to_string(testdata("interop").join(path)).unwrap()
}

/// Debezium's records and ours. `table.include.list` is a matter of selection here.
fn both(case: &str, name: &str) -> [Vec<String>; 2] {
    let text = read(&format!("debezium/{name}.properties"));
    let settings = text.lines().map(|line| line.split_once('=').unwrap());
    let (tables, settings): (Vec<_>, Vec<_>) = settings.partition(|(name, _)| *name == "table.include.list");
    let mut ours = records(&format!("interop/debezium/{case}"), &settings);
    if let [(_, tables)] = tables[..] {
        ours.retain(|record| tables.split(',').any(|table| parse(record)["topic"] == format!("server.{table}")));
    }
    [with_schemas(&read(&format!("debezium/{case}/{name}.jsonl"))), ours].map(comparable)
}

/// Puts back the schemas that the capture replaced with their numbers.
fn with_schemas(capture: &str) -> Vec<String> {
    const START: &str = r#"{"schema":"#;
    let mut schemas = Vec::new();
    let mut restore = |part: &str| {
        let Some((schema, rest)) = part.split_once(r#","payload":"#) else { return part.to_owned() };
        let number = schema.parse().unwrap_or_else(|_| {
            schemas.push(schema.to_owned());
            schemas.len() - 1
        });
        format!(r#"{},"payload":{rest}"#, schemas[number])
    };
    capture.lines().map(|line| Vec::from_iter(line.split(START).map(&mut restore)).join(START)).collect()
}

fn payload(record: &str) -> Value {
    let value = parse(record)["value"].take();
    value.get("payload").unwrap_or(&value).clone()
}

/// Takes out what means nothing: the order of a hash map, and the place of a schema change among other topics' records.
fn comparable(mut records: Vec<String>) -> Vec<String> {
    for record in &mut records {
        // Debezium sends an XA transaction's rows when it is prepared, and we when it commits.
        if record.contains(r#""body":"xa""#) {
            let source = &payload(record)["source"];
            for name in ["ts_ms", "ts_us", "ts_ns", "gtid"] {
                *record = record.replacen(&format!(r#""{name}":{}"#, source[name]), &format!(r#""{name}":0"#), 1);
            }
        }
        if let Some(list) = record.split_once(r#""data_collections":[{"#).and_then(|(_, rest)| rest.split_once("}]")) {
            let mut tables = Vec::from_iter(list.0.split("},{"));
            tables.sort_unstable();
            *record = record.replace(list.0, &tables.join("},{"));
        }
    }
    records.sort_by_key(|record| record.starts_with(r#"{"topic":"server","#));
    records
}

fn check(case: &str, name: &str, mut comparison: Comparison) {
    let [theirs, ours] = both(case, name);
    comparison.compare_all(&theirs, &ours);
    comparison.finish();
}

/// A definition keeps no defaults and no `AUTO_INCREMENT`.
fn without_column_attributes(comparison: Comparison) -> Comparison {
    comparison.differing("autoIncremented", "false", "null").differing("generated", "false", "null")
}

/// Debezium takes `CHARACTER SET binary` for text, and loses the value of a FLOAT4.
fn with_aliases() -> Comparison {
    comparison().differing("after.bin", r#""bin""#, r#""Ymlu""#).differing("after.f4", "null", "1.5")
}

fn everything() -> Comparison {
    without_column_attributes(with_aliases())
        .differing("fields.4.type", r#""string""#, r#""bytes""#)
        .differing("columns.4.jdbcType", "12", "-3")
        .differing("columns.4.charsetName", r#""binary""#, "null")
        .differing("fields.9.type", r#""double""#, r#""float""#)
        .differing("charsetName", r#""utf8""#, r#""utf8mb3""#)
        .differing("columns.3.*", r#""VARCHAR BINARY""#, r#""VARCHAR""#)
        .differing("columns.12.*", r#""INT SIGNED""#, r#""INT""#)
        .differing("autoIncremented", "true", "null")
        .differing("generated", "true", "null")
        .differing("defaultValueExpression", r#""5""#, "null")
        .differing("fields.1.default", "5", ABSENT)
        // Debezium narrows a REAL, which is a DOUBLE.
        .differing("fields.11.type", r#""float""#, r#""double""#)
        // The log does not say what the server's own character set is.
        .differing("defaultCharsetName", r#""utf8mb4""#, "null")
}

/// The wall clock's place in other messages holds the log's time in these.
fn assert_same_transaction_times(theirs: &[String], ours: &[String]) {
    let times = |records: &[String]| {
        let markers = records.iter().map(|record| payload(record)).filter(|payload| payload["status"].is_string());
        Vec::from_iter(markers.map(|marker| marker["ts_ms"].as_u64().unwrap()))
    };
    assert!(times(theirs).len() > 20);
    assert_eq!(times(theirs), times(ours));
}

#[test]
fn schemas_schema_changes_and_transactions_equal_debeziums() {
    let [theirs, ours] = both("mysql", "everything");
    let mut comparison = everything().differing(
        "ddl",
        r#""UNIQUE INDEX one ON keyless (n)""#,
        r#""CREATE UNIQUE INDEX one ON keyless (n)""#,
    );
    comparison.compare_all(&theirs, &ours);
    comparison.finish();
    assert_same_transaction_times(&theirs, &ours);
}

#[test]
fn they_equal_the_mariadb_connectors_but_for_transactions_that_it_never_ends() {
    let [mut theirs, ours] = both("mariadb", "everything");
    let id_of =
        |record: &String, status| Some(payload(record)).filter(|it| it["status"] == status).map(|it| it["id"].clone());
    let ended = Vec::from_iter(theirs.iter().filter_map(|record| id_of(record, "END")));
    theirs.retain(|record| id_of(record, "BEGIN").is_none_or(|id| ended.contains(&id)));
    for record in &mut theirs {
        let block = &payload(record)["transaction"];
        if block.is_object() && !ended.contains(&block["id"]) {
            *record = record
                .replace(&format!(r#"{{"id":{},"total_order":1,"data_collection_order":1}}"#, block["id"]), "null");
        }
    }
    let mut comparison = everything().differing("source.table", r#""absent,a""#, r#""a,absent""#);
    comparison.compare_all(&theirs, &ours);
    comparison.finish();
    // Its `BEGIN` has the time of the event before.
    let ends = |records: Vec<String>| Vec::from_iter(records.into_iter().filter(|it| id_of(it, "END").is_some()));
    assert_same_transaction_times(&ends(theirs), &ends(ours));
}

#[test]
fn the_schema_changes_of_the_other_workload_equal_debeziums() {
    let of_topic = |records: Vec<String>| {
        let records = records.into_iter().filter(|record| parse(record)["topic"] == "server");
        Vec::from_iter(records.map(|record| record.replace(r#""partition":0,"#, "")))
    };
    let mut comparison = without_column_attributes(comparison())
        .differing("defaultValueExpression", r#""new""#, "null")
        // Debezium leaves the number of the last row that it saw.
        .differing("source.row", "1", "0")
        .differing("source.row", "3", "0")
        .differing("source.table", r#""d,a""#, r#""a,d""#);
    let ours = records("interop", &[("include.schema.changes", "true")]);
    comparison.compare_all(&of_topic(read("debezium.jsonl").lines().map(Into::into).collect()), &of_topic(ours));
    comparison.finish();
}

#[test]
fn transactions_count_only_what_is_sent_with_and_without_gtids() {
    for case in ["mysql", "mysql-no-gtids"] {
        check(case, "transactions", with_aliases());
        let [theirs, ours] = both(case, "transactions");
        assert_same_transaction_times(&theirs, &ours);
    }
}

#[test]
fn each_time_precision_mode_equals_debeziums() {
    for mode in ["connect", "isostring", "microseconds", "nanoseconds"] {
        check("mysql", &format!("time-{mode}"), comparison());
    }
}

#[test]
fn the_schemas_of_the_number_and_binary_modes_equal_debeziums() {
    for name in ["modes-string", "modes-double"] {
        check("mysql", name, comparison().differing("fields.11.type", r#""float""#, r#""double""#));
    }
}

#[test]
fn column_lists_and_key_columns_equal_debeziums() {
    check("mysql", "columns-excluded", comparison());
    check("mysql", "columns-included", comparison());
    check("mysql", "keys", comparison());
}

#[test]
fn the_servers_own_tables_are_sent_only_on_request_and_need_no_names_otherwise() {
    let case = "interop/debezium/mysql";
    let mut out = Output::new();
    let error = encode(open(case), &[("table.ignore.builtin", "false")], &mut out).unwrap_err();
    assert_eq!((error.kind(), error.table()), (ErrorKind::UnknownDefinition, Some("mysql.time_zone")));

    let mut encoder = DebeziumEncoder::new();
    encoder.set("topic.prefix", "server").and_then(|()| encoder.set("table.ignore.builtin", "false")).unwrap();
    out.clear();
    for change in open(case).changes().map(Result::unwrap) {
        if change.rows().unwrap().is_some_and(|rows| ["notes", "rds_heartbeat2"].contains(&rows.table().name())) {
            encoder.encode(&change, &mut out).unwrap();
        }
    }
    let mut comparison = comparison();
    let theirs = with_schemas(&read("debezium/mysql/builtin.jsonl"));
    comparison.compare_all(&comparable(theirs), &comparable(out.messages().map(record).collect()));
    comparison.finish();
}

#[test]
fn a_time_that_its_mode_cannot_express_is_an_error_unless_the_column_is_left_out() {
    for (mode, table, columns) in [
        ("connect", "odd.long_time", r"odd\..*_time\.t.*"),
        ("isostring", "odd.long_time", r"odd\..*_time\.t.*"),
        ("nanoseconds", "kinds.times", r".*\.dt\d?"),
    ] {
        let mode = ("time.precision.mode", mode);
        let error = encode(open("interop"), &[mode], &mut Output::new()).unwrap_err();
        assert_eq!((error.kind(), error.table()), (ErrorKind::Conversion, Some(table)));
        assert!(error.message().contains("time.precision.mode"), "{error}");
        encode(open("interop"), &[mode, ("column.exclude.list", columns)], &mut Output::new()).unwrap();
    }
}

#[test]
fn a_schema_change_of_an_unknown_table_is_an_error_that_says_how_to_supply_it() {
    let mut log = b"\xfebin".to_vec();
    for event in Reader::open(&logs_of("interop/debezium/mysql")[0]).unwrap().map(Result::unwrap) {
        let is_kept = match event.body().unwrap() {
            Body::Query(query) => query.sql().starts_with(b"ALTER TABLE a CHANGE"),
            _ => event.event_type() == EventType::FORMAT_DESCRIPTION,
        };
        log.extend(if is_kept { event.as_bytes() } else { &[] });
    }
    let mut encoder = DebeziumEncoder::new();
    encoder.set("include.schema.changes", "true").unwrap();
    let mut changes = Reader::from_bytes(log).changes().map(Result::unwrap);
    let error = changes.find_map(|change| encoder.encode(&change, &mut Output::new()).err()).unwrap();
    assert_eq!((error.kind(), error.table()), (ErrorKind::UnknownDefinition, Some("ddl.a")));
    assert!(error.message().contains("--schema") && error.offset().is_some(), "{error}");
}

#[test]
fn a_new_encoder_can_take_over_at_any_transaction() {
    let settings = [("provide.transaction.metadata", "true"), ("include.schema.changes", "true")];
    let fresh = || {
        let mut encoder = DebeziumEncoder::new();
        [("topic.prefix", "server")]
            .iter()
            .chain(&settings)
            .for_each(|(name, value)| encoder.set(name, value).unwrap());
        encoder
    };
    assert_eq!((DebeziumEncoder::new().state(), fresh().state()), (State::None, State::Transaction));
    let (case, mut encoder, mut out) = ("interop/debezium/mysql", fresh(), Output::new());
    for change in open(case).changes().map(Result::unwrap) {
        if change.kind() == ChangeKind::Begin {
            encoder = fresh();
        }
        encoder.encode(&change, &mut out).unwrap();
    }
    let mut comparison = Comparison::masking(&["value.ts_ms", "value.ts_us", "value.ts_ns"]);
    comparison.compare_all(&records(case, &settings), &Vec::from_iter(out.messages().map(record)));
    comparison.finish();
}
