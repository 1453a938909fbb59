//! Owned values and rows, values made from text, and how values compare, against what `SELECT` gave.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use crate::common::{after_images, changes_in, events_of};
use base64::prelude::{BASE64_STANDARD, Engine};
use bigdecimal::BigDecimal;
use binlogue::{Bit, ColumnDefinition, DataType, Date, DateTime, Decimal, ErrorKind, Int, Options, OwnedRowChange};
use binlogue::{OwnedValue, Reader, RowChange, Time, Timestamp, Value};
use proptest::proptest;
use serde_json::{Value as Json, json};

use crate::common;

#[test]
fn an_owned_copy_reads_as_its_original() {
    for case in common::readable_cases().iter().filter(|case| !case.ends_with("relay")) {
        let events = events_of(case);
        // As logged, so with JSON diffs.
        let changes = || events.iter().filter_map(|event| event.rows().unwrap()).flatten().map(Result::unwrap);
        for change in changes() {
            assert_eq!(format!("{:?}", change.into_owned()), format!("{change:?}"), "{case}");
            for cell in [change.before(), change.after()].into_iter().flatten().flatten() {
                let value = cell.value().unwrap();
                assert_eq!(format!("{:?}", value.into_owned()), format!("{value:?}"), "{case}");
                assert_eq!(value.into_owned().as_value(), value, "{case}");
            }
        }
    }
}

#[test]
fn owned_changes_let_go_of_the_buffer_and_keep_their_position() {
    let log: Arc<[u8]> = std::fs::read(&common::logs_of("mysql84-shop")[0]).unwrap().into();
    let events = Vec::from_iter(Reader::from_bytes(bytes::Bytes::from_owner(log.clone())).map(Result::unwrap));
    let error = |change: RowChange<'_>| change.after()?.get("name")?.convert::<u8>().err().map(|it| it.to_string());
    let message = error(changes_in(&events)[0]).unwrap();
    let owned: Vec<OwnedRowChange> = changes_in(&events).into_iter().map(RowChange::into_owned).collect();
    assert_eq!(Arc::strong_count(&log), 2);
    drop(events);
    assert_eq!(Arc::strong_count(&log), 1);

    let owned = std::thread::spawn(|| owned).join().unwrap();
    assert_eq!(json!(owned), json!(common::selected("mysql84-shop")[..owned.len()]));
    assert!(message.contains("offset") && error(owned[0].as_change()) == Some(message));
}

/// Every value of some tables that is not NULL, with its column and what `SELECT` gave.
fn values_of(case: &str, tables: &[&str]) -> Vec<(OwnedValue, ColumnDefinition, Json)> {
    let events = events_of(case);
    let rows = tables.iter().flat_map(|table| after_images(&events, case, table));
    let cells = rows.flat_map(|(row, selected)| {
        row.iter().map(move |cell| {
            let column = cell.column().definition().unwrap();
            (cell.value().unwrap().into_owned(), column.clone(), selected[&column.name].clone())
        })
    });
    cells.filter(|(_, _, selected)| !selected.is_null()).collect()
}

fn text(selected: &Json) -> String {
    selected.as_str().map_or_else(|| selected.to_string(), str::to_owned)
}

/// Any two values of one variant compare as the `meaning` of their text does, and equal ones hash alike.
fn assert_compare_as<T: Ord>(tables: &[&str], meaning: impl Fn(&str) -> T) {
    let (values, hasher, mut equal_across_columns) = (values_of("mysql84-types", tables), RandomState::new(), 0);
    let values = Vec::from_iter(values.iter().filter(|(_, column, _)| column.name != "id"));
    for (one, one_column, one_text) in &values {
        for (other, other_column, other_text) in &values {
            let expected = meaning(&text(one_text)).cmp(&meaning(&text(other_text)));
            assert_eq!((one.cmp(other), one == other), (expected, expected.is_eq()), "{one_text} and {other_text}");
            assert_eq!(hasher.hash_one(one) == hasher.hash_one(other), expected.is_eq());
            equal_across_columns += usize::from(expected.is_eq() && one_column != other_column);
        }
    }
    assert!(equal_across_columns > 0);
}

#[test]
fn values_compare_by_meaning_whatever_their_columns() {
    for table in ["integers", "decimals", "bits"] {
        assert_compare_as(&[table], |text| text.parse::<BigDecimal>().unwrap());
    }
    assert_compare_as(&["times"], |text| text.parse::<jiff::SignedDuration>().unwrap());
    for table in ["datetimes", "timestamps"] {
        assert_compare_as(&[table], |text| format!("{:0<20}", text.replace(|c: char| !c.is_ascii_digit(), "")));
    }
    assert_compare_as(&["strings"], str::to_owned);
}

#[test]
fn floats_have_one_zero_and_a_total_order() {
    let doubles = [f64::MIN, -5e-324, 0.0, 5e-324, 1.0, f64::INFINITY, -f64::NAN].map(Value::Double);
    assert!(doubles.is_sorted_by(|one, other| one < other) && Value::Null < doubles[0]);
    assert_eq!(std::collections::HashSet::from([0.0, -0.0, f64::NAN, -f64::NAN].map(Value::Double)).len(), 2);
}

#[test]
fn an_integer_of_unknown_sign_equals_neither_reading() {
    let events = common::events_without_ddl("mysql57-types", Options::new());
    let rows = after_images(&events, "mysql57-types", "integers");
    let value = |row: usize, at| rows[row].0.get_at(at).unwrap().value().unwrap();
    // A TINYINT of -1 and a TINYINT UNSIGNED of 255 are the same byte.
    assert_eq!(value(2, 1), value(1, 2));
    assert!(![Value::from(-1), Value::from(255), value(2, 3)].contains(&value(2, 1)));
    assert_eq!(value(1, 1), Value::from(127u64));
}

#[test]
fn a_patched_document_equals_the_same_one_in_other_bytes() {
    let (events, selected) = (events_of("mysql84-partial-json"), common::selected("mysql84-partial-json"));
    let mut documents = Vec::new();
    for (change, selected) in changes_in(&events).into_iter().zip(&selected) {
        for (row, image) in [(change.before(), "before"), (change.after(), "after")] {
            for cell in row.into_iter().flatten() {
                if let Value::Json(json) = cell.value().unwrap() {
                    documents.push((json, &selected[image][cell.column().name().unwrap()]));
                }
            }
        }
    }
    let pairs = || documents.iter().flat_map(|one| documents.iter().map(move |other| (one, other)));
    assert!(pairs().all(|(one, other)| (one.0 == other.0) == (one.1 == other.1)));
    assert!(pairs().any(|(one, other)| one.0 == other.0 && one.0.as_bytes() != other.0.as_bytes()));
}

/// The cell as the text protocol sent it, before `expected.jsonl` respelt it.
fn as_sent(column: &ColumnDefinition, selected: &Json) -> Vec<u8> {
    let bytes = |text: &Json| BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap();
    match (column.data_type, selected) {
        (DataType::Bit, _) => {
            selected.as_u64().unwrap().to_be_bytes()[8 - column.length.unwrap().div_ceil(8) as usize..].into()
        }
        (DataType::Year, _) => format!("{:0>4}", text(selected)).into(),
        (DataType::Timestamp, _) => text(selected).replace('T', " ").replace('Z', "").into(),
        (_, Json::Array(all)) => all.iter().flat_map(|it| (it.as_f64().unwrap() as f32).to_le_bytes()).collect(),
        (_, Json::Object(parts)) if parts.contains_key("base64") => bytes(&parts["base64"]),
        (_, Json::Object(parts)) => {
            [&(parts["srid"].as_u64().unwrap() as u32).to_le_bytes()[..], &bytes(&parts["wkb"])].concat()
        }
        _ => text(selected).into(),
    }
}

#[test]
fn what_select_gave_parses_to_the_value_in_the_log() {
    let all = "integers decimals floats bits dates times datetimes timestamps strings bytes choices shapes";
    let cases = [
        ("mysql84-types", all),
        ("mariadb-types", all),
        ("mysql96-vector", "embeddings"),
        ("mariadb-column-kinds", "hosts"),
    ];
    for (case, tables) in cases {
        for (logged, column, selected) in values_of(case, &Vec::from_iter(tables.split(' '))) {
            let parsed = OwnedValue::parse(&column, &as_sent(&column, &selected)).unwrap();
            assert_eq!(json!(parsed), json!(logged), "{case} {}", column.name);
            // `SELECT` shows the invalid value and the empty label alike.
            if !matches!(logged.as_value(), Value::Enum(value) if value.index() == 0) {
                assert_eq!(parsed, logged, "{case} {}", column.name);
            }
            match (logged.as_value(), text(&selected)) {
                (Value::Int(int), text) => assert_eq!(text.parse::<Int>().unwrap(), int),
                (Value::Bit(bit), text) => assert_eq!(Bit::from(text.parse::<u64>().unwrap()), bit),
                (Value::Decimal(decimal), text) if decimal.precision() <= 19 => {
                    assert_eq!(text.parse::<Decimal>().unwrap().to_string(), text);
                }
                (Value::Date(date), text) => {
                    assert_eq!(Date::from_ymd(date.year(), date.month(), date.day()), text.parse().ok());
                }
                (Value::Time(time), text) => {
                    assert_eq!(Time::from_micros(time.as_micros()).unwrap(), text.parse().unwrap())
                }
                (Value::DateTime(datetime), text) => assert_eq!(text.parse::<DateTime>().unwrap(), datetime),
                (Value::Timestamp(timestamp), text) => assert_eq!(text.parse::<Timestamp>().unwrap(), timestamp),
                _ => {}
            }
        }
    }
}

#[test]
fn text_that_no_server_prints_is_refused() {
    use DataType as T;
    let long = "9".repeat(82);
    let cases: [(T, &[&str]); 11] = [
        (T::Int, &["", "1.0", "9223372036854775808"]),
        (T::Decimal, &["", "-", ".5", "1.", "+1", "1e3", "1.2.3", "--1", "é", &long]),
        (T::Double, &["NaN", "inf", "1e999"]),
        (T::Year, &["24", "1900"]),
        (T::Date, &["2020-13-01", "2020-1-1", "2020-01-+1", "2020-01-01 "]),
        (T::Time, &["839:00:00", "00:60:00", "00:00:00.", "00:00:00.1234567", "00:00"]),
        (T::DateTime, &["2020-01-01", "2020-01-01 24:00:00", "2020-01-01 -01:00:00"]),
        (T::Timestamp, &["1969-12-31 23:59:59", "1970-01-01 00:00:00", "2021-02-29 00:00:00", "0000-00-00 00:00:01"]),
        (T::Timestamp, &["2107-01-01 00:00:00", "2020-01-01T00:00:00+01:00"]),
        (T::Enum, &["unlisted"]),
        (T::Bit, &["", "123456789"]),
    ];
    for (data_type, text) in cases.iter().flat_map(|(data_type, texts)| texts.iter().map(move |text| (data_type, text)))
    {
        let error = OwnedValue::parse(&ColumnDefinition::new("c", *data_type), text.as_bytes()).expect_err(text);
        assert_eq!((error.kind(), error.column()), (ErrorKind::InvalidArgument, Some("c")));
    }
    assert!("12345678901234567890".parse::<Decimal>().unwrap_err().message().contains("OwnedValue::parse"));
}

proptest! {
    #[test]
    fn decimals_parse_and_sort_as_in_bigdecimal(
        one in r"-?[019]{1,35}(\.[019]{1,30})?",
        other in r"-?[019]{1,35}(\.[019]{1,30})?",
    ) {
        let ours = |text: &str| OwnedValue::parse(&ColumnDefinition::new("d", DataType::Decimal), text.as_bytes()).unwrap();
        let theirs = |text: &str| text.parse::<BigDecimal>().unwrap();
        assert_eq!(ours(&one).to_string(), theirs(&one).to_plain_string());
        assert_eq!(ours(&one).cmp(&ours(&other)), theirs(&one).cmp(&theirs(&other)));
    }

    #[test]
    fn a_timestamp_parses_to_the_instant_that_jiff_printed(micros in 1..(1i64 << 32) * 1_000_000) {
        let text = jiff::Timestamp::from_microsecond(micros).unwrap().to_string();
        assert_eq!(text.parse::<Timestamp>().unwrap().as_micros(), micros);
    }
}
