//! What the builder writes is read back, by us here and by a server in `tools/recovery/extract.py`.

use std::io::Cursor;

use crate::common::{changes_in, logs_of};
use binlogue::write::{LogBuilder, ToValue, extract};
use binlogue::{Body, ErrorKind, Event, EventType, Reader, Value};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::{Union, ValueTree};
use proptest::test_runner::TestRunner;

/// A value as `SELECT` gives it, or NULL.
type Row = Vec<Option<Vec<u8>>>;
/// A column's type, and its values.
type Column = (String, BoxedStrategy<Vec<u8>>);

fn column(data_type: impl Into<String>, values: impl Strategy<Value: ToString> + 'static) -> Column {
    (data_type.into(), values.prop_map(|value| value.to_string().into_bytes()).boxed())
}

fn digits(len: usize) -> impl Strategy<Value = String> {
    vec(prop_oneof![Just('0'), Just('9'), prop::char::range('0', '9')], len).prop_map(String::from_iter)
}

fn fraction(len: usize) -> impl Strategy<Value = String> {
    digits(len).prop_map(|digits| if digits.is_empty() { digits } else { format!(".{digits}") })
}

/// There is no negative zero.
fn signed(magnitude: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (magnitude, any::<bool>()).prop_map(|(text, is_negative)| {
        if is_negative && text.contains(|digit| ('1'..='9').contains(&digit)) { format!("-{text}") } else { text }
    })
}

fn clock(hours: u32, precision: usize) -> impl Strategy<Value = String> {
    (0..hours, 0..60, 0..60, fraction(precision)).prop_map(|(h, m, s, part)| format!("{h:02}:{m:02}:{s:02}{part}"))
}

fn date(years: std::ops::Range<u32>) -> impl Strategy<Value = String> {
    (years, 1..=12, 1..=28).prop_map(|(year, month, day)| format!("{year:04}-{month:02}-{day:02}"))
}

fn text(alphabet: &str, most: usize) -> impl Strategy<Value = String> + use<> {
    vec(prop::sample::select(Vec::from_iter(alphabet.chars())), 0..=most).prop_map(String::from_iter)
}

/// In the server's spelling: keys by length, and a space after each comma and colon.
fn json() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        prop::sample::select(&["null", "true", "false", "1.5", "-0.1", "18446744073709551615"][..])
            .prop_map(String::from),
        (any::<i64>(), 0..64u32).prop_map(|(number, shift)| (number >> shift).to_string()),
        text("aé😀 ", 200).prop_map(|text| format!("\"{text}\"")),
    ];
    let leaf = prop_oneof![50 => leaf, 1 => Just(format!("\"{}\"", "x".repeat(70_000)))];
    leaf.prop_recursive(3, 12, 4, |inner| {
        let member = |(key, value): (&&str, &String)| format!("\"{key}\": {value}");
        let members = move |values: Vec<String>| Vec::from_iter(["", "z", "aa"].iter().zip(&values).map(member));
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(|values| format!("[{}]", values.join(", "))),
            vec(inner, 0..4).prop_map(move |values| format!("{{{}}}", members(values).join(", "))),
        ]
    })
}

fn labels(count: usize) -> (Vec<String>, String) {
    let labels = Vec::from_iter((0..count).map(|index| format!("é{index}")));
    let list = format!("('{}')", labels.join("','"));
    (labels, list)
}

fn any_column() -> impl Strategy<Value = Column> {
    let integers = [("TINYINT", 8), ("SMALLINT", 16), ("MEDIUMINT", 24), ("INT", 32), ("BIGINT", 64)];
    let charsets = [("utf8mb4", "a'\\ é€😀\0"), ("utf8mb3", "a é€"), ("latin1", "a é€ÿ"), ("ascii", "aZ ~")];
    let (integer, charset) = (prop::sample::select(integers.to_vec()), prop::sample::select(charsets.to_vec()));
    let kinds = [
        (integer, any::<bool>())
            .prop_map(|((name, bits), unsigned)| {
                let least = if unsigned { 0 } else { -(1i128 << (bits - 1)) };
                let most = least + (1 << bits) - 1;
                let name = format!("{name}{}", if unsigned { " UNSIGNED" } else { "" });
                column(name, prop_oneof![Just(least), Just(most), least..most])
            })
            .boxed(),
        (1..=65usize, 0..=30usize)
            .prop_map(|(precision, scale)| {
                let scale = scale.min(precision);
                let number = |(whole, part): (String, String)| format!("{:0>1}{part}", whole.trim_start_matches('0'));
                let values = signed((digits(precision - scale), fraction(scale)).prop_map(number));
                column(format!("DECIMAL({precision},{scale})"), values)
            })
            .boxed(),
        (1..=64u32).prop_map(|bits| column(format!("BIT({bits})"), 0..=u64::MAX >> (64 - bits))).boxed(),
        (0..=6usize).prop_map(|n| column(format!("TIME({n})"), signed(clock(838, n)))).boxed(),
        (0..=6usize, any::<bool>())
            .prop_map(|(n, is_timestamp)| {
                let (name, years) = if is_timestamp { ("TIMESTAMP", 1971..2038) } else { ("DATETIME", 1..10_000) };
                column(
                    format!("{name}({n})"),
                    (date(years), clock(24, n)).prop_map(|(date, time)| format!("{date} {time}")),
                )
            })
            .boxed(),
        (charset, 0..=255usize, 0..3)
            .prop_map(|((charset, alphabet), len, kind)| match kind {
                0 => column(format!("VARCHAR({len}) CHARSET {charset}"), text(alphabet, len)),
                1 => column(
                    format!("CHAR({len}) CHARSET {charset}"),
                    text(alphabet, len).prop_map(|s| s.trim_end().to_owned()),
                ),
                _ => column(format!("TEXT CHARSET {charset}"), text(alphabet, 300)),
            })
            .boxed(),
        (0..=255usize, 0..5usize)
            .prop_map(|(len, kind)| {
                let names =
                    [&format!("BINARY({len})"), &format!("VARBINARY({len})"), "TINYBLOB", "MEDIUMBLOB", "LONGBLOB"];
                let least = if kind == 0 { len } else { 0 };
                (names[kind].to_owned(), vec(prop_oneof![Just(0), any::<u8>()], least..=len).boxed())
            })
            .boxed(),
        (1..300usize)
            .prop_map(labels)
            .prop_map(|(all, list)| column(format!("ENUM{list}"), prop::sample::select(all)))
            .boxed(),
        (1..=64usize)
            .prop_map(labels)
            .prop_map(|(all, list)| {
                let some = prop::sample::subsequence(all.clone(), 0..=all.len());
                column(format!("SET{list} CHARSET latin1"), some.prop_map(|some| some.join(",")))
            })
            .boxed(),
        Just(column("JSON", json())).boxed(),
        prop::sample::select(vec![
            column("FLOAT", prop::num::f32::NORMAL),
            column("DOUBLE", prop::num::f64::NORMAL),
            column("YEAR", 1901..=2155),
            column("DATE", prop_oneof![date(1..10_000), Just("0000-00-00".to_owned())]),
            column("TIMESTAMP", prop::sample::select(&["0000-00-00 00:00:00", "2024-02-29 23:59:59"][..])),
        ])
        .boxed(),
    ];
    Union::new(kinds)
}

/// The types of a table's columns after its key, and three rows.
fn table() -> impl Strategy<Value = (Vec<String>, Vec<Row>)> {
    vec(any_column(), 1..16).prop_flat_map(|columns| {
        let (types, values): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        (Just(types), vec(Vec::from_iter(values.into_iter().map(|value| prop::option::weighted(0.85, value))), 3))
    })
}

/// Inserts the first two rows, deletes the first, and turns the second into the third.
fn write_table(log: &mut LogBuilder, name: &str, types: &[String], rows: &[Row]) {
    let columns = String::from_iter(types.iter().zip(0..).map(|(data_type, n)| format!(", c{n} {data_type}")));
    log.statement(&format!("CREATE TABLE {name} (id INT PRIMARY KEY{columns})")).unwrap();
    let row = |index: usize| -> Vec<&dyn ToValue> {
        let id: &dyn ToValue = [&0, &1, &2][index];
        [id].into_iter().chain(rows[index].iter().map(|value| value as _)).collect()
    };
    log.insert(name, &row(0)).unwrap().insert(name, &row(1)).unwrap().commit().unwrap();
    log.delete(name, &row(0)).unwrap().update(name, &row(1), &row(2)).unwrap();
}

fn values_of(row: binlogue::Row<'_>) -> Row {
    let value_of = |cell: binlogue::Cell<'_>| match cell.value().unwrap() {
        Value::Null => None,
        Value::Float(number) => Some(number.to_string().into()),
        Value::Double(number) => Some(number.to_string().into()),
        Value::Bit(_) => Some(cell.convert::<u64>().unwrap().to_string().into()),
        Value::Str(_) if cell.column().charset() == Some(binlogue::Charset::BINARY) => cell.convert().unwrap(),
        // Not the label `''`, but what stands for a bad one.
        Value::Enum(_) if cell.convert::<u64>().unwrap() == 0 => Some(b"no label".into()),
        Value::Geometry(_) => cell.convert().unwrap(),
        _ => Some(cell.convert::<String>().unwrap().into()),
    };
    row.iter().map(value_of).collect()
}

fn events(log: LogBuilder) -> Vec<Event> {
    let events = Vec::from_iter(Reader::from_bytes(log.finish().unwrap()).map(Result::unwrap));
    events.iter().for_each(|event| assert!(event.warnings().is_empty(), "{:?}", event.warnings()));
    events
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_tables_and_rows_read_back_the_same((types, rows) in table()) {
        let mut log = LogBuilder::new("d").unwrap();
        write_table(&mut log, "t", &types, &rows);
        let events = events(log);
        let after_key = |row| values_of(row).split_off(1);
        let changes = changes_in(&events);
        let read = Vec::from_iter(changes.iter().map(|row| [row.before().map(after_key), row.after().map(after_key)]));
        let [a, b, c] = [0, 1, 2].map(|index| Some(rows[index].clone()));
        prop_assert_eq!(read, [[None, a.clone()], [None, b.clone()], [a, None], [b, c]]);
    }
}

#[test]
fn rows_and_maps_are_byte_for_byte_the_servers() {
    let mut compared = 0;
    for case in ["mysql84-types", "mysql84-shop", "mysql84-year-sign", "mysql84-wide"] {
        let real = Vec::from_iter(Reader::open_all(logs_of(case)).unwrap().map(Result::unwrap));
        let mut database = None;
        let mut statements = Vec::new();
        for event in &real {
            match event.body().unwrap() {
                Body::Query(query) if !event.schema_changes().is_empty() => {
                    database = query.database().map(String::from);
                    statements.push(query.sql_text().unwrap().into_owned());
                }
                Body::Rows(rows) if rows.operation() == binlogue::Operation::Insert => {
                    let mut log = LogBuilder::new(database.as_deref().unwrap()).unwrap();
                    statements.iter().for_each(|sql| _ = log.statement(sql).unwrap());
                    let (table, mut images) = (rows.table().to_string(), Vec::new());
                    // A server also holds what no strict INSERT gives it, such as an ENUM with no label.
                    let is_taken = |change: binlogue::Result<binlogue::RowChange<'_>>| {
                        let values = values_of(change.unwrap().after().unwrap());
                        log.insert(&table, &Vec::from_iter(values.iter().map(|value| value as _))).is_ok()
                    };
                    if !rows.iter().all(is_taken) {
                        continue;
                    }
                    // After the header, the id, the flags, the extra data, the count and the presence bitmap.
                    let count = rows.table().columns().len();
                    let start = 19 + 10 + if count > 250 { 3 } else { 1 } + count.div_ceil(8);
                    let image = |event: &Event| event.as_bytes()[start..event.as_bytes().len() - 4].to_vec();
                    for ours in events(log).iter().filter(|ours| ours.event_type() == EventType::WRITE_ROWS) {
                        let layout = |event: &Event| {
                            let table = event.table().unwrap();
                            format!("{:?} {:?}", table.columns(), table.primary_key())
                        };
                        assert_eq!(layout(ours), layout(event), "{table}");
                        images.extend(image(ours));
                        compared += 1;
                    }
                    assert_eq!(images, image(event), "{table}");
                }
                _ => {}
            }
        }
    }
    assert!(compared >= 50, "only {compared} rows were compared");
}

#[test]
fn what_does_not_fit_is_refused_and_leaves_no_trace() {
    for (data_type, values) in [
        ("TINYINT", &["128", "-129", "1.5", ""][..]),
        ("MEDIUMINT UNSIGNED", &["16777216", "-1"]),
        ("DECIMAL(4,2)", &["100", "0.001", "1e1", "-", "é"]),
        ("DECIMAL(4,2) UNSIGNED", &["-1"]),
        ("FLOAT", &["1e39", "NaN"]),
        ("BIT(3)", &["8"]),
        ("YEAR", &["1900", "2156"]),
        ("DATE", &["2026-13-01", "2026-01-32", "2026-01", "10000-01-01"]),
        ("TIME(1)", &["839:00:00", "838:59:59.1", "00:60:00", "00:00:00.01"]),
        ("DATETIME", &["2026-01-01 24:00:00", "2026-01-01"]),
        ("TIMESTAMP", &["1970-01-01 00:00:00", "2038-01-19 03:14:08", "2026-02-29 00:00:00", "2026-01-00 00:00:00"]),
        ("CHAR(1)", &["ab"]),
        ("VARBINARY(1)", &["é"]),
        ("TINYTEXT", &[&"é".repeat(128)]),
        ("TEXT CHARSET latin1", &["Ā"]),
        ("TEXT CHARSET utf8mb3", &["😀"]),
        ("ENUM('a')", &["b", ""]),
        ("SET('a')", &["a,b"]),
        ("JSON", &["{", &("[".repeat(101) + &"]".repeat(101))]),
        ("POINT", &["1 2"]),
    ] {
        let mut log = LogBuilder::new("d").unwrap();
        log.statement(&format!("CREATE TABLE t (c {data_type} NOT NULL)")).unwrap();
        for value in values.iter().map(Some).chain([None]) {
            let error = log.insert("d.t", &[&value]).unwrap_err();
            assert_eq!(
                (error.kind(), error.column()),
                (ErrorKind::InvalidArgument, Some("c")),
                "{data_type} {value:?}"
            );
        }
        assert_eq!(events(log).len(), 5);
    }
    let mut log = LogBuilder::new("d").unwrap();
    log.statement("CREATE TABLE t (c INT)").unwrap().statement("CREATE TABLE u (c TEXT CHARSET gbk)").unwrap();
    assert!(log.statement("ALTER TABLE t FROBNICATE").is_err() && log.statement("BEGIN").is_err());
    assert!(log.insert("t", &[&1, &2]).is_err() && log.insert("v", &[&1]).is_err());
    assert_eq!(log.insert("u", &[&"a"]).unwrap_err().kind(), ErrorKind::Unsupported);
    log.insert("t", &[&1]).unwrap();
    assert_eq!(changes_in(&events(log)).len(), 1);
}

#[test]
fn a_transaction_too_large_to_hold_gets_its_length_afterwards() {
    let mut log = LogBuilder::new("d").unwrap();
    log.statement("CREATE TABLE t (b LONGBLOB)").unwrap();
    for size in [9 << 20, 1] {
        log.insert("t", &[&vec![7; size]]).unwrap().insert("t", &[&vec![8; size]]).unwrap().commit().unwrap();
    }
    let built = log.finish().unwrap();
    let events = Vec::from_iter(Reader::from_bytes(built.clone()).map(Result::unwrap));
    assert!(events.iter().all(|event| u64::from(event.header().log_pos()) == event.end_offset()));
    let starts = Vec::from_iter(events.iter().filter(|e| matches!(e.event_type(), EventType::GTID | EventType::STOP)));
    for pair in starts.windows(2) {
        let Body::Gtid(gtid) = pair[0].body().unwrap() else { panic!() };
        assert_eq!(gtid.transaction_length(), Some(pair[1].offset() - pair[0].offset()));
    }
    let mut copy = Cursor::new(Vec::new());
    extract(Reader::from_bytes(built.clone()).changes(), &mut copy, |warning| panic!("{warning}")).unwrap();
    let first = starts[0].offset() as usize;
    assert!(copy.get_ref()[first..] == built[first..]);
}

/// Writes a log, and the types and the last row of each of its tables, to the folder in `BINLOGUE_SAMPLE`.
#[test]
#[ignore = "tools/recovery/extract.py runs it, and has a server replay the log"]
fn sample() {
    let folder = std::path::PathBuf::from(std::env::var_os("BINLOGUE_SAMPLE").unwrap());
    let (mut log, mut runner, mut expected) = (LogBuilder::new("d").unwrap(), TestRunner::deterministic(), Vec::new());
    log.statement("CREATE DATABASE d").unwrap();
    for index in 0..100 {
        let (types, rows) = table().new_tree(&mut runner).unwrap().current();
        write_table(&mut log, &format!("t{index}"), &types, &rows);
        expected.push((types, rows[2].clone()));
    }
    std::fs::write(folder.join("built.bin"), log.finish().unwrap()).unwrap();
    std::fs::write(folder.join("expected.json"), serde_json::to_vec(&expected).unwrap()).unwrap();
}
