//! Conversions to other types, by `TryFrom` and by serde, against what `SELECT` printed.

use base64::prelude::{BASE64_STANDARD, Engine};
use binlogue::{Cell, Error, ErrorKind, Result, Timestamp, Value};
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};
use rust_decimal::Decimal;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::common;

/// Converts every value in a table that `convert` knows. `parse` gives what its `SELECT` text means, if it fits.
/// Returns how many fitted and how many were refused.
fn check<T: DeserializeOwned + for<'a> TryFrom<Value<'a>, Error = Error> + PartialEq + std::fmt::Debug>(
    table: &str,
    convert: impl Fn(Value<'_>) -> Option<Result<T>>,
    parse: impl Fn(&str) -> Option<T>,
) -> (usize, usize) {
    let events = common::events_of("mysql84-types");
    let (mut fitted, mut refused) = (0, 0);
    for (row, selected) in common::after_images(&events, "mysql84-types", table) {
        for cell in row {
            let value = cell.value().unwrap();
            let Some(converted) = convert(value) else { continue };
            let text = selected[cell.column().name().unwrap()].as_str().unwrap();
            let expected = parse(text).ok_or(ErrorKind::Conversion);
            assert_eq!(converted.map_err(|error| error.kind()), expected, "TryFrom of {text}");
            assert_eq!(T::try_from(value).map_err(|error| error.kind()), expected, "TryFrom of the value {text}");
            assert_eq!(T::deserialize(value).map_err(|error| error.kind()), expected, "serde of {text}");
            *if expected.is_ok() { &mut fitted } else { &mut refused } += 1;
        }
    }
    (fitted, refused)
}

macro_rules! try_from {
    ($variant:ident) => {
        |value| if let Value::$variant(inner) = value { Some(inner.try_into()) } else { None }
    };
}

#[test]
fn a_date_converts_unless_a_field_is_zero() {
    assert_eq!(check("dates", try_from!(Date), |text| text.parse::<NaiveDate>().ok()), (3, 3));
}

#[test]
fn a_datetime_converts_unless_a_field_is_zero() {
    let parse = |text: &str| NaiveDateTime::parse_from_str(text, "%F %T%.f").ok();
    assert_eq!(check("datetimes", try_from!(DateTime), parse), (28, 14));
}

#[test]
fn the_zero_timestamp_is_not_the_epoch() {
    assert_eq!(check("timestamps", try_from!(Timestamp), |text| text.parse::<DateTime<Utc>>().ok()), (29, 7));
}

#[test]
fn timestamps_compare_as_instants() {
    let from = |text: &str| Timestamp::try_from(text.parse::<DateTime<Utc>>().unwrap()).ok();
    let (coarse, fine) = (Timestamp::from_seconds(1_000_000_000), from("2001-09-09T01:46:40Z").unwrap());
    assert_ne!(coarse.precision(), fine.precision());
    assert!(coarse <= fine && fine <= coarse && Some(coarse) < from("2001-09-09T01:46:40.000001Z"));
    assert_eq!(std::collections::HashSet::from([coarse, fine]).len(), 1);
    assert_eq!(["1969-12-31T23:59:59Z", "2107-01-01T00:00:00Z", "2001-09-09T01:46:40.0000001Z"].map(from), [None; 3]);
}

#[test]
fn the_wrong_chrono_type_is_an_error_that_names_the_right_one() {
    let events = common::events_of("mysql84-shop");
    let order = common::changes_in(&events).into_iter().find_map(|change| change.after()?.get("placed_at")).unwrap();
    let error = DateTime::<Utc>::deserialize(order.value().unwrap()).unwrap_err();
    assert!(error.message().contains("a DATETIME needs chrono's `NaiveDateTime`"), "{error}");
}

#[test]
fn only_a_time_of_day_is_a_naive_time() {
    let (fitted, refused) = check("times", try_from!(Time), |text| text.parse::<NaiveTime>().ok());
    assert!(fitted >= 14 && refused >= 28 && fitted + refused == 63, "{fitted} and {refused}");
}

#[test]
fn every_time_is_a_time_delta() {
    let events = common::events_of("mysql84-types");
    let mut compared = 0;
    for (row, selected) in common::after_images(&events, "mysql84-types", "times") {
        let Value::Time(time) = row.get("t6").unwrap().value().unwrap() else { continue };
        let text = selected["t6"].as_str().unwrap();
        let fields = text.trim_start_matches('-').split([':', '.']).map(|field| field.parse::<i64>().unwrap());
        let micros: i64 = fields.zip([3_600_000_000, 60_000_000, 1_000_000, 1]).map(|(field, unit)| field * unit).sum();
        assert_eq!(
            TimeDelta::from(time).num_microseconds(),
            Some(if text.starts_with('-') { -micros } else { micros })
        );
        compared += 1;
    }
    assert_eq!(compared, 9);
}

#[test]
fn a_decimal_converts_only_if_no_digit_is_lost() {
    // The zero of DECIMAL(65,30) fits only without its trailing zeros.
    let parse = |text: &str| {
        let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text };
        Decimal::from_str_exact(text).ok()
    };
    assert_eq!(check("decimals", try_from!(Decimal), parse), (22, 5));
}

#[test]
fn a_decimal_keeps_its_declared_scale() {
    let events = common::events_of("mysql84-types");
    for (row, selected) in common::after_images(&events, "mysql84-types", "decimals") {
        let value @ Value::Decimal(money) = row.get("money").unwrap().value().unwrap() else { panic!("not a DECIMAL") };
        assert_eq!(Decimal::try_from(money).unwrap().to_string(), selected["money"]);
        assert_eq!(<Decimal as serde::Deserialize>::deserialize(value).unwrap().to_string(), selected["money"]);
    }
}

/// Calls `check` with each cell of some tables, and its text from `SELECT` unless it is NULL.
fn each_cell(case: &str, tables: &[&str], mut check: impl FnMut(Cell<'_>, Option<&str>)) {
    let events = common::events_of(case);
    for (row, selected) in tables.iter().flat_map(|table| common::after_images(&events, case, table)) {
        for cell in row {
            let text = match &selected[cell.column().name().unwrap()] {
                serde_json::Value::Null => None,
                serde_json::Value::String(text) => Some(text.clone()),
                other => Some(other.to_string()),
            };
            check(cell, text.as_deref());
        }
    }
}

#[test]
fn a_number_converts_to_each_type_that_keeps_its_digits() {
    each_cell("mysql84-types", &["integers", "bits", "decimals"], |cell, text| {
        let Some(text) = text else {
            assert_eq!(cell.convert::<Option<i8>>().unwrap(), None);
            let error = cell.convert::<i8>().unwrap_err();
            assert!(error.message().contains("Option<i8>") && error.column() == cell.column().name(), "{error}");
            return;
        };
        let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text };
        // A DECIMAL's float has to print the same, and an integer's has to be the same number.
        let is_decimal = matches!(cell.value().unwrap(), Value::Decimal(_));
        let printed =
            |number: &dyn std::fmt::Display| if is_decimal { number.to_string() } else { format!("{number:.0}") };
        macro_rules! check {
            ($($type:ty)*) => {$(
                let expected = text.parse::<$type>().ok().filter(|number| printed(number) == text);
                assert_eq!(cell.convert::<$type>().ok(), expected, "{text} as {}", stringify!($type));
                assert_eq!(cell.convert::<Option<$type>>().ok(), expected.map(Some));
            )*};
        }
        check!(i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64);
        assert_eq!(cell.convert::<Decimal>().ok(), Decimal::from_str_exact(text).ok(), "{text}");
        if !is_decimal {
            assert_eq!(cell.convert::<bool>().ok(), ["0", "1"].contains(&text).then_some(text == "1"));
        }
    });
    each_cell("mysql84-types", &["floats"], |cell, text| match cell.column().name().unwrap() {
        "f" => assert_eq!(cell.convert::<Option<f32>>().unwrap(), text.map(|text| text.parse().unwrap())),
        "d" => {
            let double: f64 = text.unwrap().parse().unwrap();
            assert_eq!(cell.convert::<f64>().unwrap(), double);
            assert_eq!(cell.convert::<f32>().is_ok(), [0.0, 9007199254740992.0].contains(&double));
            assert_eq!(cell.convert::<i64>().unwrap_err().message(), "a DOUBLE does not convert to `i64`");
        }
        _ => {}
    });
}

#[test]
fn any_value_converts_to_the_text_of_select() {
    let tables = ["integers", "decimals", "bits", "times", "datetimes", "strings", "choices"];
    for (case, tables) in
        [("mysql84-types", &tables[..]), ("mysql84-json", &["docs"]), ("mariadb-column-kinds", &["hosts"])]
    {
        each_cell(case, tables, |cell, text| assert_eq!(cell.convert::<Option<String>>().unwrap().as_deref(), text));
    }
    each_cell("mysql84-types", &["strings"], |cell, text| {
        let is_stored_so = !matches!(cell.column().name().unwrap(), "id" | "latin") || text.is_none_or(str::is_empty);
        assert_eq!(cell.convert::<Option<&str>>().ok(), is_stored_so.then_some(text));
    });
}

#[test]
fn binary_converts_to_bytes_with_its_padding() {
    let events = common::events_of("mysql84-types");
    for (row, selected) in common::after_images(&events, "mysql84-types", "bytes") {
        for cell in row.iter().skip(1) {
            let base64 = selected[cell.column().name().unwrap()]["base64"].as_str();
            let expected = base64.map(|text| BASE64_STANDARD.decode(text).unwrap());
            assert_eq!(cell.convert::<Option<Vec<u8>>>().unwrap(), expected);
            let is_padded = cell.as_bytes() != expected.as_deref();
            assert_eq!(cell.convert::<Option<&[u8]>>().ok(), (!is_padded).then_some(expected.as_deref()));
        }
    }
}

#[test]
fn a_conversion_does_not_guess_what_the_log_leaves_out() {
    let events = common::events_without_ddl("mysql57-types", binlogue::Options::new());
    let cell = |table, row: usize, at| common::after_images(&events, "mysql57-types", table)[row].0.get_at(at).unwrap();
    assert!(cell("integers", 1, 2).convert::<i64>().unwrap_err().message().contains("assume_signed"));
    assert!(cell("integers", 1, 2).convert::<String>().unwrap_err().message().contains("assume_signed"));
    assert!(cell("strings", 1, 7).convert::<String>().unwrap_err().message().contains("assume_charset"));
    assert!(cell("choices", 0, 2).convert::<String>().unwrap_err().message().contains("labels are not known"));
    assert!(cell("choices", 0, 3).convert::<Vec<u8>>().unwrap_err().message().contains("labels are not known"));
    assert_eq!(cell("choices", 0, 2).convert::<u16>().unwrap(), 300);
    assert_eq!(cell("strings", 0, 1).column().data_type(), None);
}

#[test]
fn the_log_alone_gives_the_type_that_the_ddl_declares() {
    for case in
        ["mysql84-types", "mariadb-types", "mysql96-vector", "mariadb-old-temporals", "mariadb-compressed-columns"]
    {
        let (defined, bare) = (common::events_of(case), common::events_without_ddl(case, binlogue::Options::new()));
        let columns = |events: &[binlogue::Event]| {
            Vec::from_iter(events.iter().filter_map(|event| event.table()).flat_map(|table| table.columns().to_vec()))
        };
        for (defined, bare) in columns(&defined).iter().zip(columns(&bare)) {
            assert!(bare.definition().is_none());
            let declared = Some(defined.definition().unwrap().data_type);
            assert_eq!([bare.data_type(), defined.data_type()], [declared; 2], "{case} {bare}");
        }
    }
}

#[test]
fn an_integer_is_a_float_only_if_that_is_the_same_number() {
    for number in [123_456_790_i64, 123_456_792, 100_000_000_000, 1 << 60, 1_152_921_504_606_847_000, -7] {
        let (single, double) = (number as f32, number as f64);
        let expected = ((single as i64 == number).then_some(single), (double as i64 == number).then_some(double));
        let value = Value::from(number);
        assert_eq!((f32::try_from(value).ok(), f64::try_from(value).ok()), expected);
        assert_eq!(
            (serde::Deserialize::deserialize(value).ok(), serde::Deserialize::deserialize(value).ok()),
            expected
        );
    }
}

#[test]
fn a_bit_converts_to_the_bytes_that_select_gives() {
    let mut column = binlogue::ColumnDefinition::new("b", binlogue::DataType::Bit);
    for (width, selected) in [(1, &b"\x01"[..]), (8, b"A"), (9, b"\x00A"), (64, b"ABCDEFGH")] {
        column.length = Some(width);
        let value = binlogue::OwnedValue::parse(&column, selected).unwrap();
        assert_eq!(Vec::<u8>::try_from(value.as_value()).unwrap(), selected);
    }
}
