//! The Maxwell format, against the real program and what `SELECT` saw.

use std::path::{Path, PathBuf};

use crate::common::messages::{ABSENT, Comparison, fields};
use crate::common::{logs_of, readable_cases, selected, testdata};
use binlogue::format::{Encoder, MaxwellEncoder, Output};
use binlogue::{ChangeKind, Changes, ErrorKind, Reader};
use serde_json::{Value, json};

use crate::common;

const ALL_OPTIONS: &str = "kafka_key_format=array output_ddl=true output_binlog_position=true \
    output_gtid_position=true output_server_id=true output_thread_id=true output_row_query=true output_xoffset=true \
    output_primary_keys=true output_primary_key_columns=true";

fn changes(case: &str) -> Changes {
    Reader::open_all(logs_of(case)).unwrap().changes()
}

fn try_encode(changes: Changes, settings: &str, mut out: Output) -> (Output, binlogue::Result<()>) {
    let mut encoder = MaxwellEncoder::new();
    for (name, value) in settings.split_whitespace().map(|setting| setting.split_once('=').unwrap()) {
        encoder.set(name, value).unwrap();
    }
    let outcome = changes.into_iter().try_for_each(|change| encoder.encode(&change?, &mut out));
    (out, outcome)
}

fn encode(case: &str, settings: &str) -> Output {
    let (out, outcome) = try_encode(changes(case), settings, Output::new());
    outcome.map(|()| out).unwrap()
}

fn values(out: &Output) -> Vec<Value> {
    out.messages().map(|message| serde_json::from_slice(message.value().unwrap()).unwrap()).collect()
}

/// Our messages for the captured workload, laid out as the capture is.
fn ours(settings: &str) -> Vec<String> {
    let line = |message: binlogue::format::Message<'_>| {
        let [key, value] = [message.key(), message.value()].map(|bytes| str::from_utf8(bytes.unwrap()).unwrap());
        let quote = if key.starts_with(['{', '[']) { "" } else { "\"" };
        format!("{{\"key\":{quote}{key}{quote},\"value\":{value}}}")
    };
    encode("interop", settings).messages().map(line).collect()
}

fn theirs(file: &str) -> Vec<String> {
    std::fs::read_to_string(testdata("interop").join(file)).unwrap().lines().map(str::to_owned).collect()
}

fn parsed(line: &str) -> Value {
    serde_json::from_str(line).unwrap()
}

/// The values that Maxwell gets wrong: the column, its value, and the right one.
const WRONG_VALUES: &[(&str, &str, &str)] = &[
    ("data.y", "1900", "0"),
    ("data.d", r#""0000-00-00""#, r#""2024-00-15""#),
    ("data.dt", r#""0000-00-00 00:00:00.000""#, r#""2024-02-00 01:02:03.500""#),
    ("data.b", "-2147483648", "2147483648"),
    ("data.b", "1", "4294967296"),
    ("data.b", "2147483646", "9223372036854775807"),
    ("data.t", r#""22:59:59""#, r#""838:59:59""#),
    ("data.t3", r#""00:00:00.500""#, r#""24:00:00.500""#),
    ("data.t6", r#""04:00:00.000001""#, r#""100:00:00.000001""#),
    ("data.t", r#""17:04:05""#, r#""-838:59:59""#),
    ("data.t3", r#""16:04:09.053""#, r#""-00:00:00.500""#),
    ("data.t6", r#""15:02:16.777212""#, r#""-01:02:03.000004""#),
    ("data.b", r#""YQ==""#, r#""YQAAAA==""#),
    ("data.b", r#""""#, r#""AAAAAA==""#),
];

fn with_wrong_values(comparison: Comparison) -> Comparison {
    // After JSON_SET has changed a document in place, Maxwell 1.22.6 reads the 1.0 that follows from the wrong bytes.
    let update = theirs("maxwell.jsonl").into_iter().find(|line| line.contains(r#"808,"x","#)).unwrap();
    let (_, misread) = fields(&update).into_iter().find(|(path, _)| path == "value.data.j.3").unwrap();
    let comparison = comparison.differing("data.j.3", &misread, "1.0");
    WRONG_VALUES.iter().fold(comparison, |all, (column, theirs, ours)| all.differing(column, theirs, ours))
}

#[test]
#[cfg(feature = "cli")]
fn the_published_sample_gives_the_published_line() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/samples");
    let Ok(published) = std::fs::read_to_string(samples.join("emp-update.maxwell.json")) else {
        return eprintln!("skipped: {} is absent", samples.display());
    };
    let files: [PathBuf; 2] = ["schema.sql", "emp-update.txt"].map(|name| samples.join(name));
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("binlogue");
    command.args(["rows", "--format", "maxwell", "--schema"]).args(files).assert().success().stdout(published);
}

#[test]
fn messages_and_keys_equal_maxwells() {
    let mut comparison = with_wrong_values(Comparison::masking(&["key._uuid"]));
    comparison.compare_all(&theirs("maxwell.jsonl"), &ours(""));
    comparison.finish();
}

#[test]
fn every_option_and_ddl_equal_maxwells() {
    let (theirs, ours) = (theirs("maxwell-all.jsonl"), ours(ALL_OPTIONS));
    // Only a DDL message's key, a random UUID, has the bare path `key`.
    let mut comparison = with_wrong_values(Comparison::masking(&["key"]))
        .differing("def.columns.11.signed", "true", "false") // ZEROFILL
        .differing("def.columns.8.type", r#""float""#, r#""double""#); // FLOAT(30)
    comparison.compare_all(&theirs, &ours);
    comparison.finish();
}

#[test]
fn messages_without_nulls_or_commits_equal_maxwells() {
    let mut ours = ours("output_nulls=false output_commit_info=false");
    ours.retain(|line| parsed(line)["value"]["database"] == "shop");
    let mut comparison = Comparison::masking(&["key._uuid"]);
    comparison.compare_all(&theirs("maxwell-terse.jsonl"), &ours);
    comparison.finish();
}

#[test]
fn partitions_equal_maxwells() {
    let theirs = Vec::from_iter(theirs("maxwell-partitions.jsonl").iter().map(|line| parsed(line)));
    for hash in ["default", "murmur3"] {
        for by in ["database", "table", "primary_key", "column"] {
            let settings = format!(
                "partitions=7 kafka_partition_hash={hash} producer_partition_by={by} \
                 producer_partition_columns=customer,qty producer_partition_by_fallback=table"
            );
            let ours = Vec::from_iter(encode("interop", &settings).messages().map(|it| json!(it.partition())));
            assert_eq!(ours, Vec::from_iter(theirs.iter().map(|line| line[hash][by].clone())), "{hash} {by}");
        }
    }
}

#[test]
fn every_server_gives_a_message_for_each_row_that_select_saw() {
    for case in readable_cases().iter().filter(|case| !case.ends_with("partial-json-minimal")) {
        let (out, outcome) = try_encode(changes(case), "", Output::new());
        outcome.unwrap_or_else(|error| panic!("{case}: {error}"));
        let names = |rows: &[Value], op: &str| {
            Vec::from_iter(rows.iter().map(|row| [&row["database"], &row["table"], &row[op]].map(Value::clone)))
        };
        let messages = Vec::from_iter(out.messages().map(|message| {
            // serde_json's tree refuses the deepest documents and the longest numbers.
            let line = str::from_utf8(message.value().unwrap()).unwrap();
            serde_json::from_str::<serde::de::IgnoredAny>(line).unwrap();
            parsed(&format!("{}}}", line.split_once(",\"data\":").unwrap().0))
        }));
        assert_eq!(names(&messages, "type"), names(&selected(case), "op"), "{case}");
    }
}

#[test]
fn a_minimal_update_has_its_key_in_data_and_only_changes_in_old() {
    let updates = values(&encode("mysql84-row-images", "")).into_iter().zip(selected("mysql84-row-images"));
    let mut minimal = 0;
    for (message, row) in updates.filter(|(_, row)| row["op"] == "update") {
        let (before, after) = (row["before"].as_object().unwrap(), row["after"].as_object().unwrap());
        let keys = |object: &Value| Vec::from_iter(object.as_object().into_iter().flatten().map(|it| it.0.clone()));
        let unchanged = Vec::from_iter(before.keys().filter(|&name| !after.contains_key(name)));
        minimal += unchanged.len();
        assert_eq!(keys(&message["data"]), Vec::from_iter(after.keys().chain(unchanged).cloned()));
        let changed = before.iter().filter(|&(name, old)| after.get(name).is_some_and(|new| new != old));
        assert_eq!(keys(&message["old"]), Vec::from_iter(changed.map(|it| it.0.clone())));
    }
    assert!(minimal > 0);
}

#[test]
fn a_partial_json_update_gives_the_whole_document_or_an_error() {
    let mut documents = 0;
    for (message, row) in values(&encode("mysql84-partial-json", "")).iter().zip(selected("mysql84-partial-json")) {
        for (name, text) in row["after"].as_object().into_iter().flatten() {
            if let Some(text) = text.as_str().filter(|text| text.starts_with(['{', '['])) {
                assert_eq!(message["data"][name], parsed(text));
                documents += 1;
            }
        }
    }
    assert!(documents > 3);
    let error = try_encode(changes("mysql84-partial-json-minimal"), "", Output::new()).1.unwrap_err();
    assert!(error.message().contains("binlog_row_image=FULL") && error.column().is_some(), "{error}");
}

#[test]
fn uncommitted_rows_are_all_written_and_only_a_commit_says_so() {
    for case in ["mysql84-xa", "mysql84-transactions", "mariadb-xa", "mariadb-transactions"] {
        let (mut commits, mut open) = (Vec::new(), false);
        for change in changes(case).uncommitted().map(Result::unwrap) {
            let rows = change.rows().unwrap().map_or(0, |rows| rows.iter().count());
            commits.extend(vec![false; rows]);
            if change.kind() == ChangeKind::Commit && open {
                *commits.last_mut().unwrap() = true;
            }
            open = rows > 0 || (open && change.kind() != ChangeKind::Begin);
        }
        let (out, outcome) = try_encode(changes(case).uncommitted(), "", Output::new());
        outcome.unwrap();
        assert_eq!(Vec::from_iter(values(&out).iter().map(|message| message["commit"] == true)), commits, "{case}");
    }
}

#[test]
fn a_row_over_the_limit_is_an_error_at_its_own_event() {
    let all = encode("interop", "output_binlog_position=true");
    let sizes = Vec::from_iter(all.messages().map(|it| it.key().unwrap().len() + it.value().unwrap().len()));
    let largest = *sizes.iter().max().unwrap();
    let index = sizes.iter().position(|&size| size == largest).unwrap();
    let within =
        |limit| try_encode(changes("interop"), "output_binlog_position=true", Output::new().max_message_bytes(limit));
    within(largest).1.unwrap();
    let (out, outcome) = within(largest - 1);
    let (error, message) = (outcome.unwrap_err(), &values(&all)[index]);
    assert_eq!(format!("{}:{}", error.file().unwrap(), error.offset().unwrap()), message["position"]);
    assert!(error.table().unwrap().ends_with(message["table"].as_str().unwrap()), "{error}");
    assert_eq!(out.as_bytes().split_inclusive(|&byte| byte == b'\n').count(), index);
}

#[test]
fn a_log_without_names_says_how_to_supply_them() {
    let second_file = Reader::open(&logs_of("mysql57-shop")[1]).unwrap();
    let error = try_encode(second_file.changes(), "", Output::new()).1.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownDefinition);
    assert!(error.message().contains("--schema") && error.table().is_some(), "{error}");
}

#[test]
fn excluded_columns_leave_data_and_old_but_not_the_key() {
    let (theirs, ours) = (theirs("maxwell.jsonl"), ours("exclude_columns=id,/tot.*/,/usto/"));
    for (theirs, ours) in theirs.iter().zip(ours).filter(|(line, _)| parsed(line)["value"]["table"] == "orders") {
        let mut expected = fields(theirs);
        expected
            .retain(|(path, _)| !(path.starts_with("value.") && (path.ends_with(".id") || path.ends_with(".total"))));
        assert_eq!(fields(&ours), expected);
    }
}

#[test]
fn topics_are_filled_in_and_ddl_has_its_own() {
    let out = encode("interop", "output_ddl=true kafka_topic=%{database}.%{table}-%{type} ddl_kafka_topic=schemas");
    for (message, value) in out.messages().zip(values(&out)) {
        let [database, table, kind] = ["database", "table", "type"].map(|key| value[key].as_str().unwrap_or(ABSENT));
        let topic = if value["sql"].is_string() { "schemas".to_owned() } else { format!("{database}.{table}-{kind}") };
        assert_eq!((message.topic(), message.partition()), (Some(topic.as_str()), Some(0)));
    }
}

#[test]
fn the_newer_options_rename_cut_and_null() {
    let settings = "output_naming_strategy=underscore_to_camelcase output_server_id=true output_push_timestamp=true \
        output_row_query=true row_query_max_length=11 output_null_zerodates=true";
    let messages = values(&encode("interop", settings));
    assert!(messages.iter().all(|it| it["serverId"].is_u64() && it["pushTs"].as_f64().unwrap() > 1.7e9));
    assert_eq!(messages.iter().find_map(|message| message["query"].as_str()), Some("INSERT INTO"));
    let dates = Vec::from_iter(messages.iter().filter(|it| it["table"] == "zero_dates").map(|it| &it["data"]));
    assert_eq!(dates[0], &json!({"id": 1, "d": null, "dt": null, "ts": null, "required": null}));
    assert_eq!(dates[1]["d"], "2024-00-15");
    let versioned = values(&encode("mariadb-column-kinds", settings));
    assert!(versioned.iter().any(|message| message["data"]["rowStart"].is_string()));
}

#[test]
fn a_bad_setting_is_refused_by_name() {
    let bad =
        ["output_ddl=maybe", "partitions=0", "exclude_columns=/(/", "producer_partition_by_fallback=column", "ddl=1"];
    for (name, value) in bad.map(|setting| setting.split_once('=').unwrap()) {
        let error = MaxwellEncoder::new().set(name, value).unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidArgument && error.message().contains(name), "{error}");
    }
}

#[test]
fn rows_have_no_xoffset_when_it_is_turned_off() {
    let without = |line: &String| Vec::from_iter(fields(line).into_iter().filter(|it| it.0 != "value.xoffset"));
    let (theirs, ours) = (theirs("maxwell.jsonl"), ours("output_xoffset=false"));
    assert!(theirs[1].contains("xoffset"));
    assert_eq!(fields(&ours[1]), without(&theirs[1]));
}

#[test]
fn the_json_document_null_is_not_a_null_column() {
    let messages = values(&encode("interop", "output_nulls=false"));
    let data = |id| &messages.iter().find(|it| it["table"] == "docs" && it["data"]["id"] == id).unwrap()["data"];
    assert_eq!((data(4), data(6)), (&json!({"id": 4, "j": null}), &json!({"id": 6})));
}

#[test]
#[cfg(feature = "cli")]
fn stopping_inside_a_transaction_loses_no_uncommitted_row() {
    let (file, offset, ..) = common::listed_events("mysql84-shop").into_iter().rfind(|it| it.2 == "Xid").unwrap();
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("binlogue");
    command.args(["rows", "--uncommitted", "--format", "maxwell", "--stop-position", &format!("{file}:{offset}")]);
    let printed = command.args(logs_of("mysql84-shop")).assert().success().get_output().stdout.clone();
    assert_eq!(str::from_utf8(&printed).unwrap().lines().count(), selected("mysql84-shop").len());
}

/// A server's capture from the current Maxwell, our messages with the same settings, and our warnings.
#[cfg(feature = "cli")]
fn current(server: &str, run: &str) -> (Vec<String>, Vec<String>, String) {
    let folder = testdata("interop/maxwell").join(server);
    let runs = parsed(&theirs("maxwell/runs.json").concat());
    let settings = runs[run].as_object().unwrap().iter().filter(|(name, _)| *name != "gtid_mode");
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("binlogue");
    command.args(["rows", "--format=maxwell", "--with-routing", "--set=partitions=7"]);
    command.args(settings.map(|(name, value)| format!("--set={name}={}", value.as_str().unwrap())));
    if server == "mariadb" {
        command.arg("--schema").arg(folder.join("schema.sql"));
    }
    let output = command.arg(folder.join("mysql-bin.000001")).assert().success().get_output().clone();
    let ours = str::from_utf8(&output.stdout).unwrap().lines().map(|line| line.replace(r#""topic":"maxwell","#, ""));
    (theirs(&format!("maxwell/{server}/{run}.jsonl")), ours.collect(), String::from_utf8(output.stderr).unwrap())
}

#[test]
#[cfg(feature = "cli")]
fn every_option_equals_the_current_maxwells() {
    let wrong = |comparison, is_shown: fn(&str) -> bool| {
        let shown = WRONG_VALUES.iter().filter(|(column, ..)| is_shown(column));
        shown.fold(comparison, |all: Comparison, (column, theirs, ours)| all.differing(column, theirs, ours))
    };
    let all = wrong(Comparison::masking(&["key"]), |_| true)
        .differing("def.columns.11.signed", "true", "false")
        .differing("def.columns.8.type", r#""float""#, r#""double""#);
    let is_shown = |column: &str| !["data.d", "data.dt", "data.t3", "data.t6"].contains(&column);
    let newer = wrong(Comparison::masking(&["key._uuid", "pushTs"]), is_shown)
        .differing("data.d", ABSENT, r#""2024-00-15""#)
        .differing("data.dt", ABSENT, r#""2024-02-00 01:02:03.500""#);
    for (run, mut comparison) in [("all", all), ("newer", newer)] {
        let (theirs, ours, _) = current("mysql84", run);
        comparison.compare_all(&theirs, &ours);
        comparison.finish();
    }
}

#[test]
#[cfg(feature = "cli")]
fn mariadbs_json_is_nested_and_system_tables_are_left_out_as_in_the_current_maxwell() {
    // Neither the dump nor the log has the databases `mysql` and `maxwell`.
    let all = Comparison::masking(&["key"]).differing("def.charset", r#""latin1""#, "null").differing(
        "def.charset",
        r#""utf8mb4""#,
        "null",
    );
    for (run, mut comparison) in [("all", all), ("newer", Comparison::masking(&["pushTs"]))] {
        let (theirs, ours, warnings) = current("mariadb", run);
        comparison.compare_all(&theirs, &ours);
        comparison.finish();
        assert!(warnings.contains("table mysql.rds_heartbeat2") && !warnings.contains("no column names"), "{warnings}");
    }
}

#[test]
fn a_saved_schema_still_knows_mariadbs_json() {
    let (folder, mut schema) = (testdata("interop/maxwell/mariadb"), binlogue::Schema::new());
    schema.read_sql(std::fs::File::open(folder.join("schema.sql")).unwrap(), None).unwrap();
    let saved: binlogue::Schema = postcard::from_bytes(&postcard::to_allocvec(&schema).unwrap()).unwrap();
    let reader =
        Reader::open(folder.join("mysql-bin.000001")).unwrap().with_options(binlogue::Options::new().schema(saved));
    let older = |message: &Value| message["table"] == "older" && message["type"] == "insert";
    let ours = values(&try_encode(reader.changes(), "", Output::new()).0).into_iter().find(older).unwrap();
    let theirs =
        theirs("maxwell/mariadb/all.jsonl").iter().map(|line| parsed(line)["value"].take()).find(older).unwrap();
    assert_eq!(ours["data"], theirs["data"]);
}

#[test]
fn text_that_is_no_document_cannot_forge_a_field() {
    let mut log = std::fs::read(testdata("interop/maxwell/mariadb/mysql-bin.000001")).unwrap();
    let (stored, forged) = (b"\x0b\0\0\0{\"x\":[1,2]}", r#"1,"admin":1"#);
    let at = log.windows(stored.len()).position(|bytes| bytes == stored).unwrap();
    let event = Reader::from_bytes(log.clone()).map(Result::unwrap).find(|it| it.end_offset() > at as u64).unwrap();
    log[at + 4..at + stored.len()].copy_from_slice(forged.as_bytes());
    let (start, end) = (event.offset() as usize, event.end_offset() as usize - 4);
    let crc = crc32fast::hash(&log[start..end]);
    log[end..end + 4].copy_from_slice(&crc.to_le_bytes());
    let (out, _) = try_encode(Reader::from_bytes(log).changes(), "", Output::new());
    assert_eq!(values(&out)[0]["data"], json!({"id": 1, "the_doc": forged, "plain": "[1]"}));
}
