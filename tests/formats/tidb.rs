//! TiDB drainer's protobuf, read back and compared with what the servers stored.

use crate::common::{logs_of, readable_cases, selected};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use binlogue::format::{Encoder, Output, TidbEncoder, TimeZone};
use binlogue::{Change, ChangeKind, ErrorKind, Reader, Result};
use prost::Message;
use serde_json::{Value, json};

use crate::common;

macro_rules! messages {
    ($($name:ident { $($field:ident: $type:ty = $wire:tt;)* })*) => {$(
        #[derive(Clone, PartialEq, prost::Message)]
        struct $name { $(#[prost $wire] $field: $type,)* }
    )*};
}

// Fields are numbered from 1, in this order.
messages! {
    Binlog {
        kind: Option<i32> = (int32, optional);
        commit_ts: i64 = (int64);
        dml: Option<Dml> = (message, optional);
        ddl: Option<Ddl> = (message, optional);
    }
    Dml { tables: Vec<Table> = (message, repeated); }
    Ddl { database: String = (string); table: String = (string); sql: Vec<u8> = (bytes = "vec"); }
    Table {
        database: String = (string);
        name: String = (string);
        columns: Vec<Info> = (message, repeated);
        mutations: Vec<Mutation> = (message, repeated);
        keys: Vec<Key> = (message, repeated);
    }
    Info {
        name: String = (string);
        mysql_type: String = (string);
        is_primary_key: bool = (bool);
        flen: i32 = (int32);
        decimal: i32 = (int32);
    }
    Key { name: String = (string); columns: Vec<String> = (string, repeated); }
    Mutation {
        kind: Option<i32> = (int32, optional);
        row: Option<Row> = (message, optional);
        change_row: Option<Row> = (message, optional);
    }
    Row { columns: Vec<Column> = (message, repeated); }
    Column { field: Option<Field> = (oneof = "Field", tags = "1, 2, 3, 4, 5, 6"); }
}

#[derive(Clone, PartialEq, prost::Oneof)]
enum Field {
    #[prost(bool, tag = "1")]
    IsNull(bool),
    #[prost(int64, tag = "2")]
    Int(i64),
    #[prost(uint64, tag = "3")]
    Unsigned(u64),
    #[prost(double, tag = "4")]
    Double(f64),
    #[prost(bytes, tag = "5")]
    Bytes(Vec<u8>),
    #[prost(string, tag = "6")]
    Text(String),
}

fn changes_of(case: &str) -> Vec<Change> {
    Reader::open_all(logs_of(case)).unwrap().changes().map(Result::unwrap).collect()
}

fn encode_with(encoder: &mut TidbEncoder, changes: &[Change], mut out: Output) -> Result<Vec<Binlog>> {
    let mut last_ts = encoder.last_commit_ts();
    changes.iter().try_for_each(|change| encoder.encode(change, &mut out))?;
    let mut file = out.as_bytes();
    let read = out.messages().map(|message| {
        let binlog = Binlog::decode(message.value().unwrap()).unwrap();
        assert_eq!(Binlog::decode_length_delimited(&mut file).unwrap(), binlog);
        assert_eq!((binlog.kind, binlog.dml.is_none()), (Some(binlog.ddl.is_some().into()), binlog.ddl.is_some()));
        assert!(std::mem::replace(&mut last_ts, binlog.commit_ts) < binlog.commit_ts);
        binlog
    });
    let messages = read.collect();
    assert_eq!((file.len(), encoder.last_commit_ts()), (0, last_ts));
    Ok(messages)
}

fn encode(changes: &[Change]) -> Vec<Binlog> {
    encode_with(&mut TidbEncoder::new(), changes, Output::new()).unwrap()
}

fn tables(messages: &[Binlog]) -> impl Iterator<Item = &Table> {
    messages.iter().flat_map(|message| &message.dml).flat_map(|dml| &dml.tables)
}

/// A value as `expected.jsonl` spells it.
fn as_selected(field: &Field, mysql_type: &str, column: &binlogue::Column) -> Value {
    let binary = |bytes: &[u8]| json!({ "base64": STANDARD.encode(bytes) });
    let labelled = |members: Vec<&binlogue::Label>| match members.iter().map(|it| it.as_str()).collect() {
        Some::<Vec<_>>(texts) => json!(texts.join(",")),
        None => binary(&Vec::from_iter(members.iter().map(|it| it.as_bytes())).join(&b',')),
    };
    let labels = column.labels().unwrap_or_default().iter().enumerate();
    let float = |float: f32| json!(float.to_string().parse::<f64>().unwrap());
    match (mysql_type, field) {
        (_, Field::IsNull(true)) => Value::Null,
        ("enum", &Field::Unsigned(n)) => labelled(labels.filter(|it| it.0 as u64 + 1 == n).map(|it| it.1).collect()),
        ("set", Field::Unsigned(bits)) => labelled(labels.filter(|it| bits >> it.0 & 1 == 1).map(|it| it.1).collect()),
        (_, Field::Int(int)) if column.is_unsigned() == Some(false) => json!(int),
        (_, Field::Unsigned(int)) if column.is_unsigned() == Some(true) => json!(int),
        ("float", &Field::Double(double)) if f64::from(double as f32) == double => float(double as f32),
        ("double", Field::Double(double)) => json!(double),
        ("year", Field::Text(year)) if year.len() == 4 => json!(year.parse::<u16>().unwrap()),
        ("timestamp", Field::Text(text)) => json!(text.replace(' ', "T") + "Z"),
        ("json", Field::Bytes(text)) => json!(str::from_utf8(text).unwrap()),
        ("bit", Field::Bytes(bytes)) if bytes.len() as u32 == column.length().unwrap().div_ceil(8) => {
            json!(bytes.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
        }
        ("vector", Field::Bytes(bytes)) => {
            bytes.as_chunks().0.iter().map(|&it| float(f32::from_le_bytes(it))).collect()
        }
        (_, Field::Bytes(bytes)) if mysql_type.ends_with("binary") || mysql_type.ends_with("blob") => binary(bytes),
        (_, Field::Bytes(shape)) => {
            json!({ "srid": u32::from_le_bytes(shape[..4].try_into().unwrap()), "wkb": STANDARD.encode(&shape[4..]) })
        }
        (_, Field::Text(text)) => json!(text),
        _ => panic!("{field:?} does not suit {mysql_type}"),
    }
}

/// Grouping keeps the order of rows only within a table.
fn assert_rows_are_those_selected(case: &str, changes: &[Change], messages: &[Binlog]) {
    let mut logged = Vec::new();
    for rows in changes.iter().filter_map(|change| change.rows().unwrap()) {
        logged.extend(rows.iter().map(|_| rows.table()));
    }
    let mut ours = Vec::from_iter(tables(messages).flat_map(|table| table.mutations.iter().map(move |it| (table, it))));
    let mut expected = selected(case);
    logged.sort_by_key(|table| table.name());
    ours.sort_by_key(|(table, _)| &table.name);
    expected.sort_by_key(|row| row["table"].as_str().unwrap().to_owned());
    assert_eq!(ours.len(), expected.len(), "{case}");
    for (((table, mutation), logged), expected) in ours.into_iter().zip(logged).zip(expected) {
        let image = |row: &Option<Row>| {
            let columns = &row.as_ref()?.columns;
            assert_eq!(columns.len(), table.columns.len());
            let cells = table.columns.iter().zip(columns).filter(|(info, _)| info.name != "DB_ROW_HASH_1");
            Some(Value::from_iter(cells.map(|(info, column)| {
                let field = column.field.as_ref().unwrap();
                (&info.name, as_selected(field, &info.mysql_type, logged.column(&info.name).unwrap()))
            })))
        };
        let (row, old) = (image(&mutation.row), image(&mutation.change_row));
        let (op, before, after) = match mutation.kind.unwrap() {
            0 => ("insert", old, row),
            1 => ("update", old, row),
            _ => ("delete", row, old),
        };
        let ours = json!({"op": op, "database": table.database, "table": table.name, "before": before, "after": after});
        assert_eq!(ours, expected, "{case}");
    }
}

fn has_partial_images(case: &str) -> bool {
    case.ends_with("row-images") || case.ends_with("minimal")
}

#[test]
fn rows_are_those_that_the_servers_stored() {
    for case in readable_cases().iter().filter(|case| !has_partial_images(case)) {
        let changes = changes_of(case);
        assert_rows_are_those_selected(case, &changes, &encode(&changes));
    }
}

#[test]
fn a_partial_image_is_an_error_with_its_table_and_position() {
    let cases = Vec::from_iter(readable_cases().into_iter().filter(|case| has_partial_images(case)));
    assert!(!cases.is_empty());
    for case in cases {
        let error = encode_with(&mut TidbEncoder::new(), &changes_of(&case), Output::new()).unwrap_err();
        assert!(error.message().contains("binlog_row_image=FULL"), "{error}");
        assert!(error.table().is_some() && error.offset().is_some(), "{error}");
    }
}

#[test]
fn each_transaction_and_ddl_statement_is_one_message() {
    let messages = encode(&changes_of("mysql84-shop"));
    let summary = messages.iter().map(|message| match (&message.ddl, message.dml.as_ref().map(|it| &it.tables[..])) {
        (Some(ddl), _) => format!("{}.{} {}", ddl.database, ddl.table, String::from_utf8_lossy(&ddl.sql[..5])),
        (_, Some([table])) => format!("{} {}", table.name, table.mutations.len()),
        _ => panic!("{message:?}"),
    });
    let expected = "shop. CREAT, shop.customers CREAT, shop.orders CREAT, customers 3, orders 2, orders 1, orders 1, \
                    orders 3, customers 1, shop.orders ALTER, orders 1";
    assert_eq!(Vec::from_iter(summary).join(", "), expected);

    let orders = tables(&messages).last().unwrap();
    let info =
        orders.columns.iter().map(|it| format!("{} {} {} {}", it.mysql_type, it.is_primary_key, it.flen, it.decimal));
    let info = Vec::from_iter(info);
    assert_eq!([&info[0], &info[3], &info[4]], ["bigint true -1 -1", "varchar false 100 -1", "decimal false 10 2"]);
    assert_eq!(orders.keys, [Key { name: "PRIMARY".into(), columns: vec!["id".into()] }]);
}

#[test]
fn unique_keys_come_from_the_ddl() {
    let messages = encode(&changes_of("mariadb-column-kinds"));
    let hashed = tables(&messages).find(|table| table.name == "hashed").unwrap();
    assert!(hashed.keys.iter().any(|key| key.name != "PRIMARY" && key.columns.len() == 1), "{:?}", hashed.keys);
}

#[test]
fn any_limit_splits_between_rows_or_names_the_row_that_is_too_large() {
    let mut changes = changes_of("mysql84-shop");
    changes.retain(|change| change.kind() != ChangeKind::Statement);
    let (whole, mut splits) = (encode(&changes), 0);
    let is_one_row = |message: &&Binlog| message.dml.as_ref().unwrap().tables[0].mutations.len() == 1;
    let largest_row = whole.iter().filter(is_one_row).map(Message::encoded_len).max().unwrap();
    for limit in 0..700 {
        match encode_with(&mut TidbEncoder::new(), &changes, Output::new().max_message_bytes(limit)) {
            Ok(messages) => {
                assert!(messages.iter().all(|message| message.encoded_len() <= limit));
                assert_rows_are_those_selected("mysql84-shop", &changes, &messages);
                splits += usize::from(messages.len() > whole.len());
            }
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::LimitExceeded);
                assert!(error.table().is_some() && error.offset().is_some(), "{error}");
                // `encoded_len` leaves out each `is_primary_key` that is false.
                assert!(limit < largest_row + 12, "{limit}: {error}");
            }
        }
    }
    assert!(splits > 0);
}

#[test]
fn with_no_limit_a_transaction_is_split_at_32_mib() {
    let changes = changes_of("mysql84-types");
    let rows = changes.iter().enumerate().filter(|(_, change)| change.kind() == ChangeKind::Rows);
    let (index, largest) = rows.max_by_key(|(_, change)| change.event().as_bytes().len()).unwrap();
    let (mut encoder, mut out) = (TidbEncoder::new(), Output::new());
    encoder.encode(&changes[index - 1], &mut out).unwrap();
    for _ in 0..(48 << 20) / largest.event().as_bytes().len() {
        encoder.encode(largest, &mut out).unwrap();
    }
    assert!((31 << 20..=32 << 20).contains(&out.messages().next().unwrap().value().unwrap().len()));
}

#[test]
fn commit_ts_has_the_commit_time_and_rises_across_a_restart() {
    for (case, resolution) in [("mysql84-shop", 1), ("mariadb-shop", 1000)] {
        let changes = changes_of(case);
        let mut restarted = Vec::new();
        for transaction in changes.split_inclusive(|change| change.kind() == ChangeKind::Commit) {
            for message in encode(transaction) {
                let committed = transaction[0].transaction().commit_time().as_micros() / 1000;
                assert_eq!((message.commit_ts >> 18) / resolution, committed / resolution);
                restarted.push(message);
            }
        }
        assert_eq!(restarted, encode(&changes));
    }
}

#[test]
fn commit_ts_rises_when_time_goes_back_and_from_the_initial_one() {
    let changes = changes_of("mysql84-shop");
    let twice = encode(&[changes.clone(), changes.clone()].concat());
    let (first, second) = twice.split_at(twice.len() / 2);
    let mut encoder = TidbEncoder::new();
    encoder.set("initial-commit-ts", &first.last().unwrap().commit_ts.to_string()).unwrap();
    assert_eq!(encode_with(&mut encoder, &changes, Output::new()).unwrap(), second);
    assert_eq!(encoder.set("initial-commit-ts", &i64::MAX.to_string()).unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
fn timestamps_are_in_the_time_zone() {
    let mut encoder = TidbEncoder::new();
    encoder.set_time_zone(TimeZone::new(|_| -5 * 3600));
    let messages = encode_with(&mut encoder, &changes_of("mysql84-types"), Output::new()).unwrap();
    let table = tables(&messages).find(|table| table.name == "timestamps").unwrap();
    let ours = table.mutations[..3].iter().map(|it| it.row.as_ref().unwrap().columns[2].field.clone().unwrap());
    let expected = ["1969-12-31 19:00:01.0", "2038-01-18 22:14:07.4", "0000-00-00 00:00:00.0"];
    assert_eq!(Vec::from_iter(ours), expected.map(|text| Field::Text(text.into())));
}

#[test]
fn work_that_was_taken_back_is_refused() {
    let changes = Reader::open_all(logs_of("mysql84-xa")).unwrap().changes().uncommitted();
    let changes: Vec<_> = changes.map(Result::unwrap).collect();
    let error = encode_with(&mut TidbEncoder::new(), &changes, Output::new()).unwrap_err();
    assert!(error.message().contains("only committed"), "{error}");
}

#[cfg(feature = "cli")]
#[test]
fn the_command_routes_base64_to_partition_0_of_the_topic() {
    let expected = encode(&changes_of("mysql84-shop"));
    for (settings, topic) in
        [(["cluster-id=7", "cluster-id=68"], "68_obinlog"), (["topic-name=t", "cluster-id=7"], "t")]
    {
        let arguments = ["rows", "--format", "tidb", "--with-routing", "--set", settings[0], "--set", settings[1]];
        let printed = common::listing::run_on("mysql84-shop", &arguments).stdout;
        let messages = serde_json::Deserializer::from_slice(&printed).into_iter::<Value>().map(|line| {
            let line = line.unwrap();
            assert_eq!([&line["topic"], &line["partition"], &line["key"]], [&json!(topic), &json!(0), &Value::Null]);
            Binlog::decode(&STANDARD.decode(line["value"]["base64"].as_str().unwrap()).unwrap()[..]).unwrap()
        });
        assert_eq!(Vec::from_iter(messages), expected);
    }
}

#[test]
fn the_servers_own_database_is_left_out_unless_the_list_is_changed() {
    let mut changes = changes_of("interop/canal");
    changes.retain(|change| {
        change.event().table().is_none_or(|table| !["gone", "wider", "items"].contains(&table.name()))
    });
    let messages = encode(&changes);
    assert!(tables(&messages).count() > 5 && tables(&messages).all(|table| table.database == "shop"));
    let ignoring = |list| {
        let mut encoder = TidbEncoder::new();
        encoder.set("ignore-schemas", list).unwrap();
        encode_with(&mut encoder, &changes, Output::new())
    };
    assert_eq!(ignoring("MySQL, shop,the_end").unwrap().len(), 0);
    assert_eq!(ignoring("").err().unwrap().table(), Some("mysql.slave_notes"));
}
