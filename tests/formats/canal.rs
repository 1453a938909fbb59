//! Canal's messages, against those of the real Canal and the server's `SELECT`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::common::messages::Comparison;
use binlogue::format::{CanalEncoder, Encoder, Output, TimeZone};
use binlogue::{Changes, ErrorKind, Options, Reader, Result, Schema};
use serde_json::{Value, json};

use crate::common;

const BY_KEY: &str = r".*\..*:$pk$";
/// Canal sends what its SQL parser rejects, password hashes included.
const ONLY_THEIRS: &str = r#""sql":"CREATE USER"#;
/// Canal drops this DDL.
const ONLY_OURS: &str =
    r#""sql":"ALTER TABLE b ADD CONSTRAINT parent FOREIGN KEY (id) REFERENCES a (id)","sqlType":null,"table":"b""#;

fn encoder(settings: &[(&str, &str)]) -> CanalEncoder {
    let mut encoder = CanalEncoder::new();
    settings.iter().for_each(|(name, value)| encoder.set(name, value).unwrap());
    encoder
}

fn changes(case: &str) -> Changes {
    Reader::open_all(common::logs_of(case)).unwrap().changes()
}

fn encode(changes: Changes, mut encoder: CanalEncoder, mut out: Output) -> Result<Output> {
    for change in changes {
        encoder.encode(&change?, &mut out)?;
    }
    Ok(out)
}

fn output(case: &str, settings: &[(&str, &str)]) -> Output {
    encode(changes(case), encoder(settings), Output::new()).unwrap()
}

fn values(out: &Output) -> Vec<Value> {
    out.messages().map(|message| serde_json::from_slice(message.value().unwrap()).unwrap()).collect()
}

/// The messages in the form that the capture has them.
fn captured_form(out: &Output) -> Vec<String> {
    let line = |message: binlogue::format::Message<'_>| {
        assert_eq!(message.key(), None);
        let (partition, value) = (message.partition().unwrap(), str::from_utf8(message.value().unwrap()).unwrap());
        format!(r#"{{"partition":{partition},"key":null,"value":{value}}}"#)
    };
    out.messages().map(line).collect()
}

fn captured(name: &str) -> Vec<String> {
    fs::read_to_string(common::testdata("interop").join(name)).unwrap().lines().map(Into::into).collect()
}

/// Takes the line of one statement out of `lines`, which are parallel to `messages`.
fn without<T>(sql: &str, messages: &[String], lines: Vec<T>) -> Vec<T> {
    assert_eq!(messages.len(), lines.len());
    let kept =
        Vec::from_iter(lines.into_iter().zip(messages).filter(|(_, it)| !it.contains(sql)).map(|(line, _)| line));
    assert_eq!(kept.len() + 1, messages.len(), "{sql}");
    kept
}

/// The rows in some of Canal's own messages.
fn canals_rows(is_wanted: impl Fn(&Value) -> bool) -> Vec<Value> {
    let messages = captured("canal.jsonl").into_iter().map(|line| parsed(&line)["value"].take()).filter(is_wanted);
    messages.flat_map(|it| it["data"].as_array().cloned().unwrap_or_default()).collect()
}

fn parsed(line: &str) -> Value {
    serde_json::from_str(line).unwrap()
}

fn comparison() -> Comparison {
    Comparison::masking(&["value.ts", "value.id"])
}

#[test]
fn the_sample_gives_the_published_fields() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/samples");
    let Ok(published) = fs::read_to_string(samples.join("t2-delete.canal.json")) else {
        return eprintln!("skipped: ../shared/samples is absent");
    };
    let mut schema = Schema::new();
    schema.read_sql(fs::File::open(samples.join("schema.sql")).unwrap(), None).unwrap();
    let named = Reader::open(samples.join("t2-delete.txt")).unwrap().with_options(Options::new().schema(schema));
    let mut ours = values(&encode(named.changes(), CanalEncoder::new(), Output::new()).unwrap()).remove(0);
    ours.as_object_mut().unwrap().retain(|name, _| !["gtid", "id", "pkNames", "ts"].contains(&name.as_str()));
    assert_eq!(ours.to_string(), published.trim());
}

#[test]
fn messages_equal_canals_apart_from_the_listed_differences() {
    let mut comparison = comparison()
        .differing("data.0.l", "\"caf\u{fffd} \u{fffd}\"", r#""café €""#)
        .differing("data.0.g", "\"\u{fffd}\u{fffd}\u{fffd}\u{fffd}\"", r#""杭州""#)
        .differing("data.0.lt", "\"\u{fffd}\"", r#""ÿ""#)
        .differing("data.0.b", r#""a""#, r#""a\u0000\u0000\u0000""#)
        .differing("data.1.b", r#""""#, r#""\u0000\u0000\u0000\u0000""#)
        .differing("data.0.j", "\"[\\\"\u{fffd}\u{fffd}\\\"]\"", "\"[\\\"\u{ca}\u{fe}\\\"]\"");
    let (theirs, ours) = (captured("canal.jsonl"), captured_form(&output("interop", &[])));
    comparison.compare_all(&without(ONLY_THEIRS, &theirs, theirs.clone()), &without(ONLY_OURS, &ours, ours.clone()));
    comparison.finish();
}

#[test]
fn rows_land_on_canals_partitions() {
    let by_rules = r"shop.orders:customer^id,shop\.it.*:Region,shop.tally";
    for (file, rules, database_hash) in
        [("canal-hash-pk.jsonl", BY_KEY, "true"), ("canal-hash-rules.jsonl", by_rules, "false")]
    {
        let settings = [("canal.mq.partitionsNum", "3"), ("partitionHash", rules), ("database.hash", database_hash)];
        let mut ours = captured_form(&output("interop", &settings));
        ours.retain(|line| parsed(line)["value"]["database"] == "shop");
        let mut comparison = comparison();
        comparison.compare_all(&captured(file), &ours);
        comparison.finish();
    }
}

#[test]
fn messages_land_on_canals_topics() {
    let rules = r"shop.orders,numeric:kinds\.(ints|numbers),odd,rest.of.shop:shop,ddl\..*";
    let out = output("interop", &[("dynamicTopic", rules)]);
    let routes = out.messages().zip(values(&out));
    let ours =
        routes.map(|(message, it)| json!({"topic": message.topic(), "database": it["database"], "table": it["table"]}));
    let theirs = captured("canal-topics.jsonl").iter().map(|line| parsed(line)).collect();
    assert_eq!(
        without(ONLY_OURS, &captured_form(&out), ours.collect()),
        without(ONLY_THEIRS, &captured("canal.jsonl"), theirs)
    );
}

#[test]
fn a_key_is_hashed_as_canal_reads_it_even_where_that_is_wrong() {
    let java_hash =
        |text: &str| text.encode_utf16().fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let keys = [("charsets", "l"), ("charsets", "g"), ("padded", "b"), ("bytes", "v"), ("numbers", "d"), ("docs", "j")];
    for (table, column) in keys {
        let rule = format!(r".*\.{table}:{column}");
        let out = output("interop", &[("partitionHash", &rule), ("partitionsNum", "1009"), ("database.hash", "false")]);
        let ours =
            rows(&out).into_iter().filter(|row| row[0] == table).map(|row| (row[1]["id"].to_string(), row[3].as_u64()));
        let theirs = canals_rows(|it| it["table"] == table).into_iter().map(|row| {
            let hash = java_hash(row[column].as_str().unwrap_or_default());
            (row["id"].to_string(), Some(u64::from(hash.unsigned_abs() % 1009)))
        });
        let (ours, theirs) = (BTreeSet::from_iter(ours), BTreeSet::from_iter(theirs));
        assert!(!ours.is_empty());
        assert_eq!(ours, theirs, "{rule}");
    }
}

#[test]
fn a_topics_own_partition_count_overrides_the_general_one() {
    let partitions = |settings: &[_]| {
        let out =
            output("interop", &[&[("partitionHash", BY_KEY), ("dynamicTopic", "shop.orders")], settings].concat());
        Vec::from_iter(out.messages().filter(|it| it.topic() == Some("shop_orders")).map(|it| it.partition()))
    };
    let overridden = partitions(&[("partitionsNum", "2"), ("dynamicTopicPartitionNum", "other:5,shop_.*:3")]);
    assert_eq!(overridden, partitions(&[("partitionsNum", "3")]));
    assert!(overridden.contains(&Some(2)));
    assert!(output("interop", &[("partition", "7")]).messages().all(|message| message.partition() == Some(7)));
}

/// Each row, with its table, its `old` and its partition.
fn rows(out: &Output) -> Vec<Value> {
    let messages = out.messages().zip(values(out));
    let rows = messages.flat_map(|(message, it)| {
        let count = it["data"].as_array().map_or(0, Vec::len);
        assert_eq!(it["old"].as_array().map(Vec::len), (count > 0 && it["type"] == "UPDATE").then_some(count));
        (0..count).map(move |index| json!([it["table"], it["data"][index], it["old"][index], message.partition()]))
    });
    rows.collect()
}

#[test]
fn splitting_keeps_every_row_once_and_in_order() {
    for settings in [&[][..], &[("partitionHash", BY_KEY), ("partitionsNum", "2")]] {
        let shop = || changes("interop").select(binlogue::Selection::new().canal_filter(r"shop\..*").unwrap());
        let within = |limit| encode(shop(), encoder(settings), Output::new().max_message_bytes(limit));
        let whole = within(usize::MAX).unwrap();
        assert_eq!(rows(&whole).len(), canals_rows(|it| it["database"] == "shop").len());
        let mut limit = usize::MAX;
        let mut most_messages = 0;
        // Each round allows one byte less than the longest message of the last.
        let error = loop {
            let out = match within(limit) {
                Ok(out) => out,
                Err(error) => break error,
            };
            assert_eq!(rows(&out), rows(&whole));
            let longest = out.messages().map(|message| message.value().unwrap().len()).max().unwrap();
            assert!(longest <= limit);
            (limit, most_messages) = (longest - 1, out.messages().len());
        };
        assert!(most_messages > whole.messages().len());
        assert_eq!((error.kind(), error.table()), (ErrorKind::LimitExceeded, Some("shop.orders")));
        assert!(error.offset().is_some() && error.message().contains("a single row"), "{error}");
    }
}

#[test]
fn the_sql_of_rows_is_cut_to_fit() {
    let is_rows = |change: &binlogue::Change| change.rows().unwrap().is_some();
    let change = changes("mysql84-shop").map(Result::unwrap).find(is_rows).unwrap();
    let sql = str::from_utf8(change.sql().unwrap()).unwrap();
    let first = |limit| {
        let mut out = Output::new().max_message_bytes(limit);
        // Its rows are larger than some of these limits.
        _ = CanalEncoder::new().encode(&change, &mut out);
        let len = out.messages().next().unwrap().value().unwrap().len();
        (len, values(&out)[0]["sql"].as_str().unwrap().to_owned())
    };
    let (whole_len, whole) = first(usize::MAX);
    assert_eq!(whole, sql);
    for limit in whole_len - sql.len()..whole_len {
        let (len, cut) = first(limit);
        assert!(sql.starts_with(&cut) && (limit - 2..=limit).contains(&len), "{limit}: {len} {cut}");
    }
}

#[test]
fn each_query_filter_drops_its_own_messages() {
    let theirs = Vec::from_iter(captured("canal.jsonl").iter().map(|line| parsed(line)["value"].clone()));
    let ours = |name| values(&output("interop", &[(name, "true")]));
    let count = |messages: &[Value], is_ddl: bool, is_query: bool| {
        messages.iter().filter(|it| it["isDdl"] == is_ddl && (it["type"] == "QUERY") == is_query).count()
    };
    let has = |messages: &[Value]| [(false, true), (true, true), (true, false)].map(|(a, b)| count(messages, a, b) > 0);
    assert_eq!(has(&ours("canal.instance.filter.query.dml")), [false, true, true]);
    assert_eq!(has(&ours("filter.query.dcl")), [true, false, true]);
    assert_eq!(has(&ours("filter.query.ddl")), [true, false, false]);
    assert_eq!(count(&ours("filter.query.ddl"), false, false), count(&theirs, false, false));
}

#[test]
fn gtid_is_the_executed_set_from_before_the_first_file() {
    let second_file = Reader::open(&common::logs_of("mysql84-shop")[1]).unwrap().changes().with_other_events();
    let out = encode(second_file, encoder(&[("gtidon", "true")]), Output::new()).unwrap();
    let (.., info) = common::listed_events("mysql84-shop").into_iter().rfind(|event| event.2 == "Gtid").unwrap();
    let last = info.split('\'').nth(1).unwrap();
    assert_eq!(values(&out).last().unwrap()["gtid"], last.replace(':', ":1-"));
}

#[test]
fn timestamps_are_in_the_zone_given_even_before_the_epoch() {
    // The first row of `times` has 1970-01-01 00:00:01 UTC.
    for (offset, local) in [(8 * 3600, "1970-01-01 08:00:01"), (-5 * 3600, "1969-12-31 19:00:01")] {
        let mut encoder = CanalEncoder::new();
        encoder.set_time_zone(TimeZone::new(move |_| offset));
        let rows = rows(&encode(changes("interop"), encoder, Output::new()).unwrap());
        let first = |table: &str| rows.iter().find(|row| row[0] == table).unwrap()[1]["ts"].clone();
        assert_eq!([first("times"), first("zero_dates")], [local, "0000-00-00 00:00:00.00"]);
    }
}

#[test]
fn a_partial_json_update_gives_the_new_document_or_an_error() {
    let (ours, selected) = (rows(&output("mysql84-partial-json", &[])), common::selected("mysql84-partial-json"));
    assert_eq!(ours.len(), selected.len());
    let document = |text: &Value| text.as_str().map(parsed);
    for (row, selected) in ours.iter().zip(selected).filter(|(_, selected)| selected["op"] == "update") {
        assert_eq!(document(&row[1]["k"]), document(&selected["after"]["k"]));
    }
    let error = encode(changes("mysql84-partial-json-minimal"), CanalEncoder::new(), Output::new()).unwrap_err();
    assert_eq!((error.kind(), error.table(), error.column()), (ErrorKind::Unsupported, Some("lab.docs"), Some("k")));
}

#[test]
fn statements_and_xa_outcomes_have_their_own_types() {
    let has = |case, kind: &str, start: &str| {
        let is_it = |it: &Value| it["type"] == kind && it["sql"].as_str().unwrap().starts_with(start);
        values(&output(case, &[])).iter().any(|it| is_it(it) && it["isDdl"] == false && it["data"].is_null())
    };
    assert!(has("mysql84-statements", "INSERT", "INSERT"));
    assert!(has("mariadb-statements", "QUERY", "INSERT"));
    assert!(has("mysql84-xa", "XACOMMIT", "XA COMMIT"));
}

#[test]
fn rows_without_names_say_how_to_supply_them() {
    let second_file = Reader::open(&common::logs_of("mysql57-shop")[1]).unwrap().changes();
    let error = encode(second_file, CanalEncoder::new(), Output::new()).unwrap_err();
    assert!(error.message().contains("--schema") && error.table().is_some(), "{error}");
}

#[test]
fn a_bad_setting_is_refused() {
    let settings =
        [("topics", "a"), ("topic", ""), ("partitionsNum", "0"), ("partitionHash", "a(:id"), ("gtidon", "1")];
    for (name, value) in settings.into_iter().chain([("dynamicTopicPartitionNum", "a"), ("master.gtid", "a")]) {
        assert_eq!(CanalEncoder::new().set(name, value).unwrap_err().kind(), ErrorKind::InvalidArgument, "{name}");
    }
}

/// The runs of the real Canal with its other settings.
mod settings {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;
    use binlogue::format::Medium;
    use prost::Message;

    use super::*;

    /// Canal reads this table's definition from the server. The log has none.
    const ONLY_THEIRS: &str = "rds_heartbeat2";

    #[derive(Message)]
    struct Packet {
        #[prost(int32, optional, tag = "2")]
        version: Option<i32>,
        #[prost(int32, tag = "3")]
        kind: i32,
        #[prost(message, required, tag = "5")]
        body: Messages,
    }

    #[derive(Message)]
    struct Messages {
        #[prost(int64, optional, tag = "1")]
        batch_id: Option<i64>,
        #[prost(bytes = "vec", repeated, tag = "2")]
        entries: Vec<Vec<u8>>,
    }

    #[derive(Message)]
    struct Entry {
        #[prost(message, required, tag = "3")]
        value: RowChange,
    }

    #[derive(Message)]
    struct RowChange {
        #[prost(bytes = "vec", repeated, tag = "12")]
        rows: Vec<Vec<u8>>,
    }

    fn runs(form: &str) -> Vec<String> {
        let runs = parsed(&captured("canal/runs.json").concat());
        let names = Vec::from_iter(runs.as_object().unwrap().keys().filter(|name| name.starts_with(form)).cloned());
        assert_eq!(names.len(), 5);
        names
    }

    fn try_run(run: &str, more: &[(&str, &str)], mut out: Output) -> Result<Output> {
        let (runs, mut encoder) =
            (parsed(&captured("canal/runs.json").concat()), encoder(&[("filter.table.error", "true")]));
        let settings = runs[run].as_object().unwrap().iter().map(|(name, value)| (&**name, value.as_str().unwrap()));
        settings.chain(more.iter().copied()).for_each(|(name, value)| encoder.set(name, value).unwrap());
        assert_eq!(encoder.medium() == Medium::KafkaBinary, run.starts_with("protobuf"));
        let changes = changes("interop/canal");
        for change in if encoder.needs_other_events() { changes.with_other_events() } else { changes } {
            encoder.encode(&change?, &mut out)?;
        }
        Ok(out)
    }

    fn ours(run: &str) -> Output {
        try_run(run, &[], Output::new()).unwrap()
    }

    #[test]
    fn flat_messages_equal_canals_under_each_filter() {
        for run in runs("flat") {
            let mut theirs = captured(&format!("canal/{run}.jsonl"));
            theirs.retain(|line| !line.contains(ONLY_THEIRS));
            let theirs = Vec::from_iter(theirs.iter().map(|line| line.replace(r#""topic":"example","#, "")));
            let mut comparison = comparison();
            comparison.compare_all(&theirs, &captured_form(&ours(&run)));
            comparison.finish();
        }
    }

    /// Each entry, after its destination and the form of its packet. Canal's batches end where time has them end.
    fn entries(records: impl Iterator<Item = (String, u64, Vec<u8>)>) -> Vec<(String, String)> {
        let mut all = Vec::new();
        for (topic, partition, value) in records {
            let packet = Packet::decode(&*value).unwrap();
            assert_eq!(packet.encode_to_vec(), value);
            let place =
                format!("{topic} {partition} {:?}", (packet.version, packet.kind, packet.body.batch_id.is_some()));
            all.extend(packet.body.entries.iter().map(|entry| (place.clone(), entry.escape_ascii().to_string())));
        }
        all.retain(|(_, entry)| !entry.contains(ONLY_THEIRS));
        all.sort_by(|one, other| one.0.cmp(&other.0));
        all
    }

    #[test]
    fn protobuf_entries_equal_canals_byte_for_byte() {
        for run in runs("protobuf") {
            let mut theirs =
                entries(captured(&format!("canal/{run}.jsonl")).iter().map(|line| parsed(line)).map(|it| {
                    let value = STANDARD.decode(it["value"]["base64"].as_str().unwrap()).unwrap();
                    (it["topic"].as_str().unwrap().to_owned(), it["partition"].as_u64().unwrap(), value)
                }));
            let out = ours(&run);
            let mut file = out.as_bytes();
            let mut ours = entries(out.messages().map(|it| {
                let value = it.value().unwrap().to_vec();
                assert_eq!(Packet::decode_length_delimited(&mut file).unwrap().encode_to_vec(), value);
                (it.topic().unwrap().to_owned(), it.partition().unwrap().into(), value)
            }));
            if run == "protobuf-gtids" {
                // The rows of an XA transaction come with its commit, and the encoder never sees the GTID of its prepare.
                for entries in [&mut theirs, &mut ours] {
                    let start = entries.iter().position(|(_, entry)| entry.contains("XA START")).unwrap();
                    entries.truncate(start);
                }
            }
            theirs.iter().zip(&ours).for_each(|(theirs, ours)| assert_eq!(theirs, ours, "{run}"));
            assert!(theirs.len() == ours.len() && ours.len() > 20 && file.is_empty(), "{run}");
        }
    }

    #[test]
    fn packets_are_split_between_rows_at_any_limit() {
        let no_boundaries = [("filter.transaction.entry", "true")];
        for run in ["protobuf", "protobuf-routed"] {
            let within = |limit| try_run(run, &no_boundaries, Output::new().max_message_bytes(limit));
            let rows = |out: &Output| {
                let entries = out.messages().flat_map(|it| Packet::decode(it.value().unwrap()).unwrap().body.entries);
                Vec::from_iter(entries.flat_map(|entry| Entry::decode(&*entry).unwrap().value.rows))
            };
            let (whole, mut limit) = (rows(&ours(run)), usize::MAX);
            // Each round allows one byte less than the longest message of the last.
            let error = loop {
                match within(limit) {
                    Ok(out) => {
                        assert_eq!(rows(&out), whole);
                        let longest = out.messages().map(|message| message.value().unwrap().len()).max().unwrap();
                        assert!(longest <= limit);
                        limit = longest - 1;
                    }
                    Err(error) => break error,
                }
            };
            assert_eq!((error.kind(), error.table()), (ErrorKind::LimitExceeded, Some("shop.orders")));
            assert!(error.message().contains(&format!("{} bytes with a single row", limit + 1)), "{error}");
        }
    }

    #[test]
    fn the_sql_of_rows_is_cut_to_fit_a_packet() {
        let change =
            changes("interop").map(Result::unwrap).find(|it| it.sql().is_some() && it.rows().unwrap().is_some());
        let (change, mut out) = (change.unwrap(), Output::new().max_message_bytes(100));
        // Its rows do not fit.
        let mut encoder = encoder(&[("flatMessage", "false")]);
        encoder.encode(&change, &mut out).unwrap_err();
        encoder.finish(&mut out).unwrap();
        let packet = out.messages().next().unwrap().value().unwrap().escape_ascii().to_string();
        assert!(packet.contains("INS") && !packet.contains("'di'"), "{packet}");
    }

    #[test]
    fn a_table_without_names_is_an_error_unless_it_is_filtered_or_the_servers_own() {
        let tables = |out: &Output| Vec::from_iter(out.warnings().iter().map(|it| it.table().unwrap().to_owned()));
        assert_eq!(
            tables(&ours("flat")),
            ["mysql.slave_notes", "mysql.rds_heartbeat2", "shop.gone", "shop.gone", "shop.wider"]
        );
        let error = try_run("flat", &[("filter.table.error", "false")], Output::new()).unwrap_err();
        assert_eq!((error.kind(), error.table()), (ErrorKind::UnknownDefinition, Some("shop.gone")));
    }

    #[cfg(feature = "cli")]
    #[test]
    fn the_command_says_once_of_each_table_that_it_is_left_out() {
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("binlogue");
        command
            .args(["rows", "--format=canal", "--set=filter.table.error=true"])
            .args(common::logs_of("interop/canal"));
        let warnings = String::from_utf8(command.assert().success().get_output().stderr.clone()).unwrap();
        assert_eq!(warnings.matches("rows are left out").count(), 4, "{warnings}");
    }

    #[test]
    fn a_list_of_fields_that_would_hide_nothing_is_refused() {
        for list in ["shop.orders", "orders:card", "shop.orders:", "shop.orders:id,card", "a.b:c;a.d:e"] {
            let error = CanalEncoder::new().set("filter.black.field", list).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidArgument, "{list}");
        }
    }
}
