//! Rows to and from serde, against what `SELECT` gave.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Debug;

use crate::common::{after_images, changes_in, events_of, events_without_ddl, selected};
use base64::prelude::{BASE64_STANDARD, Engine};
use binlogue::{Charset, ErrorKind, Options, Reader, Row};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::common;

fn base64_bytes(text: &Json) -> Vec<u8> {
    BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap()
}

/// serde_json writes bytes as an array of numbers, where `expected.jsonl` has base64.
fn with_byte_arrays(json: &mut Json) {
    if let Some(text) = json.get("base64") {
        *json = base64_bytes(text).into();
    } else if let Some(text) = json.get_mut("wkb") {
        *text = base64_bytes(text).into();
    } else if let Json::Object(members) = json {
        members.values_mut().for_each(with_byte_arrays);
    }
}

fn field<'a, T: Deserialize<'a>>(row: Row<'a>, column: &str) -> binlogue::Result<T> {
    T::deserialize(row.get(column).unwrap().value()?)
}

#[test]
fn a_serialized_change_equals_select() {
    let cases = ["mysql84-types", "mariadb-types", "mysql96-vector", "mysql84-row-images", "mysql84-json"];
    for case in cases.into_iter().chain(["mysql84-partial-json", "mariadb-compressed-columns"]) {
        let (events, selected) = (events_of(case), selected(case));
        let changes = changes_in(&events);
        assert_eq!(changes.len(), selected.len(), "{case}");
        for (change, mut expected) in changes.iter().zip(selected) {
            with_byte_arrays(&mut expected);
            // By way of text, so that a FLOAT is not widened.
            let serialized: Json = serde_json::from_str(&serde_json::to_string(change).unwrap()).unwrap();
            assert_eq!(serialized, expected, "{case}");
        }
    }
}

#[test]
fn json_diffs_serialize_as_a_list_and_do_not_pass_for_a_document() {
    let events = events_of("mysql84-partial-json-minimal");
    let row = changes_in(&events)[2].after().unwrap();
    assert_eq!(json!(row), json!({"j": {"json_diff": [{"op": "remove", "path": "$.list[0]"}]}}));
    assert!(field::<Json>(row, "j").unwrap_err().message().contains("apply_json_diffs"));
    assert!(field::<String>(row, "j").is_err());
}

#[test]
fn an_unknown_sign_or_character_set_is_an_error_that_names_the_remedy() {
    let first_row = |case, options| serde_json::to_value(changes_in(&events_without_ddl(case, options))[0].after());
    let error = first_row("mysql57-types", Options::new()).unwrap_err().to_string();
    assert!(error.contains("column @2") && error.contains("assume_signed"), "{error}");
    let error = first_row("mysql57-shop", Options::new()).unwrap_err().to_string();
    assert!(error.contains("column @2") && error.contains("assume_charset"), "{error}");

    let row = first_row("mysql57-shop", Options::new().assume_charset(Charset::UTF8MB4)).unwrap();
    let expected = &selected("mysql57-shop")[0]["after"];
    assert_eq!(row, json!({"@1": expected["id"], "@2": expected["name"], "@3": expected["city"]}));
}

#[test]
fn a_struct_takes_columns_in_any_case_and_borrows_text() {
    #[derive(Deserialize)]
    struct Customer<'a> {
        #[serde(rename = "NAME")]
        name: &'a str,
        city: Option<Cow<'a, str>>,
    }
    let events = events_of("mysql84-shop");
    for (row, expected) in after_images(&events, "mysql84-shop", "customers") {
        let customer: Customer = row.deserialize().unwrap();
        assert_eq!(json!([customer.name, customer.city]), json!([expected["name"], expected["city"]]));
        assert_eq!(customer.name.as_ptr(), row.get("name").unwrap().as_bytes().unwrap().as_ptr());
        assert_eq!(json!(row.deserialize::<BTreeMap<&str, Json>>().unwrap()), expected);
    }
}

#[test]
fn a_table_with_no_names_is_read_by_position() {
    #[derive(Debug, Deserialize)]
    struct Named {
        _id: Option<u32>,
    }
    #[derive(Deserialize)]
    struct Numbered {
        #[serde(rename = "@2")]
        name: String,
    }
    let events = events_without_ddl("mysql57-shop", Options::new().assume_charset(Charset::UTF8MB4));
    for (row, expected) in after_images(&events, "mysql57-shop", "customers") {
        assert!(row.deserialize::<Named>().unwrap_err().message().contains("binlog_row_metadata=FULL"));
        assert_eq!(row.deserialize::<Numbered>().unwrap().name, expected["name"]);
        let tuple: (u32, &str, Option<&str>) = row.deserialize().unwrap();
        assert_eq!(json!(tuple), json!([expected["id"], expected["name"], expected["city"]]));
        assert_eq!(row.deserialize::<(u32, &str)>().unwrap_err().message(), "the row has 3 columns, expected 2");
    }
    let (order, _) = after_images(&events, "mysql57-shop", "orders")[0];
    let status = order.get_at(2).unwrap().value().unwrap();
    assert!(String::deserialize(status).unwrap_err().message().contains("labels are not known"));
}

#[test]
fn a_column_that_was_not_logged_is_a_missing_field() {
    #[derive(Debug, Deserialize)]
    struct Needs {
        #[serde(rename = "name")]
        _name: String,
    }
    #[derive(Deserialize)]
    struct Takes {
        b: u32,
        name: Option<String>,
        #[serde(default)]
        a: i32,
    }
    #[derive(Debug, Deserialize)]
    struct NeedsNullable {
        #[serde(rename = "name", deserialize_with = "Option::deserialize")]
        _name: Option<String>,
    }
    let events = events_of("mysql84-row-images");
    let (row, expected) = after_images(&events, "mysql84-row-images", "parts").remove(0);
    assert_eq!(row.deserialize::<NeedsNullable>().unwrap_err().message(), "missing field `name`");
    assert_eq!(row.deserialize::<Needs>().unwrap_err().message(), "missing field `name`");
    let takes: Takes = row.deserialize().unwrap();
    assert_eq!(json!([takes.b, takes.name, takes.a]), json!([expected["b"], null, 0]));
    assert!(row.deserialize::<Vec<Json>>().unwrap_err().message().contains("only 2 of 10 columns"));
}

#[test]
fn a_column_with_no_field_is_not_decoded() {
    #[derive(Deserialize)]
    struct Id {
        id: u64,
    }
    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct OnlyId {
        #[serde(rename = "id")]
        _id: u64,
    }
    let events = events_of("mysql84-shop");
    let (row, expected) = after_images(&events, "mysql84-shop", "orders").remove(0);
    assert_eq!(row.deserialize::<OnlyId>().unwrap_err().column(), Some("customer_id"));

    let mut log = std::fs::read(&common::logs_of("mysql84-shop")[0]).unwrap();
    let price = row.get("price").unwrap().as_bytes().unwrap();
    let at = log.windows(price.len()).position(|bytes| bytes == price).unwrap();
    log[at..][..price.len()].fill(0xff);
    let reader = Reader::from_bytes(log).with_options(Options::new().verify_checksums(false));
    let damaged: Vec<_> = reader.map(Result::unwrap).collect();
    let row = changes_in(&damaged)[3].after().unwrap();
    assert_eq!(row.deserialize::<Json>().unwrap_err().kind(), ErrorKind::InvalidValue);
    assert_eq!(row.deserialize::<Id>().unwrap().id, expected["id"]);
}

#[test]
fn an_error_has_its_position_and_no_cell_contents() {
    let events = events_of("mysql84-shop");
    let event = events.iter().find(|event| event.event_type().to_string() == "Write_rows").unwrap();
    let error = changes_in(&events)[0].after().unwrap().deserialize::<(u32, u32, u32)>().unwrap_err();
    let position = format!("mysql-bin.000001, offset {}, Write_rows event", event.offset());
    assert_eq!(
        error.to_string(),
        format!("{position}, table shop.customers, column name: invalid type: string, expected u32")
    );
}

#[test]
fn a_string_takes_the_text_of_select() {
    let events = events_of("mysql84-types");
    for table in ["integers", "decimals", "bits", "times", "datetimes", "timestamps", "strings", "choices"] {
        for (row, expected) in after_images(&events, "mysql84-types", table) {
            for (name, text) in row.deserialize::<BTreeMap<&str, Option<String>>>().unwrap() {
                let expected = match &expected[name] {
                    Json::Null => None,
                    Json::String(text) if table == "timestamps" => Some(text.replace('T', " ").replace('Z', "")),
                    Json::String(text) => Some(text.clone()),
                    number => Some(number.to_string()),
                };
                assert_eq!(text, expected, "{table}.{name}");
            }
        }
    }
}

#[test]
fn binary_is_borrowed_or_copied_with_its_padding() {
    let events = events_of("mysql84-types");
    for (row, expected) in after_images(&events, "mysql84-types", "bytes") {
        let (fixed, loose) = (base64_bytes(&expected["fixed"]["base64"]), base64_bytes(&expected["loose"]["base64"]));
        assert_eq!(field::<Vec<u8>>(row, "fixed").unwrap(), fixed);
        assert_eq!(field::<[u8; 4]>(row, "fixed").unwrap()[..], fixed);
        assert_eq!(field::<&[u8]>(row, "loose").unwrap(), loose);
        assert!(field::<Vec<i32>>(row, "fixed").is_err());
    }
}

#[test]
fn a_number_is_never_rounded() {
    let events = events_of("mysql84-types");
    let rows = |table| after_images(&events, "mysql84-types", table);
    for (row, expected) in rows("floats") {
        assert_eq!(field::<f64>(row, "d").unwrap(), expected["d"]);
        assert_eq!(field::<Option<f32>>(row, "f").unwrap(), expected["f"].as_f64().map(|float| float as f32));
    }
    assert!(field::<f32>(rows("floats")[1].0, "d").is_err());
    assert!(field::<f64>(rows("integers")[1].0, "u64").is_err());
    assert!(field::<i8>(rows("integers")[1].0, "u8").is_err());
    let (row, expected) = rows("decimals").remove(2);
    assert_eq!(field::<f64>(row, "money").unwrap().to_string(), expected["money"]);
    assert_eq!(field::<i64>(row, "whole").unwrap().to_string(), expected["whole"]);
    assert!(field::<f64>(row, "mixed").is_err() && field::<i64>(row, "money").is_err());
}

#[test]
fn a_bool_takes_zero_and_one() {
    let events = events_of("mysql84-types");
    for (table, column) in [("bits", "b1"), ("bits", "b8"), ("integers", "u8")] {
        for (row, expected) in after_images(&events, "mysql84-types", table) {
            let expected = expected[column].as_u64().filter(|&number| number <= 1).map(|number| number == 1);
            assert_eq!(field::<bool>(row, column).ok(), expected);
        }
    }
}

#[test]
fn enums_and_sets_give_labels_or_numbers() {
    #[derive(Debug, Deserialize, PartialEq)]
    #[serde(rename_all = "lowercase")]
    enum Member {
        A,
        S1,
        S8,
        S9,
    }
    let events = events_of("mysql84-types");
    let rows = after_images(&events, "mysql84-types", "choices");
    for (row, expected) in &rows {
        assert_eq!(field::<Vec<String>>(*row, "s64").unwrap().join(","), expected["s64"]);
        // Each label of this column is its own index.
        assert_eq!(field::<u16>(*row, "e300").unwrap().to_string(), expected["e300"]);
    }
    assert_eq!(field::<Member>(rows[0].0, "e2").unwrap(), Member::A);
    assert_eq!(field::<Vec<Member>>(rows[2].0, "s9").unwrap(), [Member::S1, Member::S8, Member::S9]);
    assert_eq!(field::<u64>(rows[2].0, "s9").unwrap(), 0b1_1000_0001);
}

#[test]
fn json_gives_its_structure_or_its_text() {
    #[derive(Deserialize)]
    struct Document<'a> {
        b: &'a str,
        list: Vec<u8>,
    }
    let events = events_of("mysql84-json");
    for (row, expected) in after_images(&events, "mysql84-json", "docs") {
        assert_eq!(json!(field::<Option<String>>(row, "j").unwrap()), expected["j"]);
        // Later rows hold decimals, which are strings to serde.
        if let (Some(text), Some(..=14)) = (expected["j"].as_str(), expected["id"].as_u64()) {
            assert_eq!(field::<Json>(row, "j").unwrap(), serde_json::from_str::<Json>(text).unwrap());
        }
    }
    let events = events_of("mysql84-partial-json-minimal");
    let (row, expected) = after_images(&events, "mysql84-partial-json-minimal", "docs").remove(0);
    let expected: Json = serde_json::from_str(expected["j"].as_str().unwrap()).unwrap();
    let document: Document = field(row, "j").unwrap();
    assert_eq!(json!([document.b, document.list]), json!([expected["b"], expected["list"]]));
}

#[test]
fn a_vector_gives_its_floats_and_a_geometry_its_parts() {
    #[derive(Deserialize)]
    struct Shape {
        srid: u32,
        wkb: Vec<u8>,
    }
    let events = events_of("mysql96-vector");
    for (row, expected) in after_images(&events, "mysql96-vector", "embeddings") {
        assert_eq!(field::<Vec<f32>>(row, "v").unwrap(), Vec::<f32>::deserialize(&expected["v"]).unwrap());
    }
    let events = events_of("mysql84-types");
    for (row, expected) in after_images(&events, "mysql84-types", "shapes") {
        let shape: Shape = field(row, "p").unwrap();
        assert_eq!(shape.srid, expected["p"]["srid"]);
        assert_eq!(shape.wkb, base64_bytes(&expected["p"]["wkb"]));
    }
}

#[test]
fn any_row_becomes_a_json_value() {
    for (case, table) in [("mysql84-types", "bytes"), ("mysql84-types", "shapes"), ("mariadb-types", "bytes")] {
        for (row, mut expected) in after_images(&events_of(case), case, table) {
            with_byte_arrays(&mut expected);
            assert_eq!(row.deserialize::<Json>().unwrap(), expected);
        }
    }
    for case in
        common::readable_cases().iter().filter(|case| !case.ends_with("json-minimal") && !case.ends_with("relay"))
    {
        for change in changes_in(&events_of(case)) {
            for row in [change.before(), change.after()].into_iter().flatten() {
                assert_eq!(row.deserialize::<Json>().unwrap().as_object().unwrap().len(), row.len(), "{case}");
            }
        }
    }
}

/// Reads a table's columns after the first. `parse` gives what their text means, if it fits. Returns how many did.
fn read_as<T: DeserializeOwned + PartialEq + Debug>(table: &str, parse: impl Fn(&str) -> Option<T>) -> usize {
    let mut fitted = 0;
    for (row, selected) in after_images(&events_of("mysql84-types"), "mysql84-types", table) {
        for (name, text) in selected.as_object().unwrap().iter().filter_map(|(name, it)| Some((name, it.as_str()?))) {
            match field::<T>(row, name) {
                Ok(value) => assert_eq!(Some(value), parse(text), "{text}"),
                Err(error) => assert!(parse(text).is_none() && !error.message().contains(text), "{text}: {error}"),
            }
            fitted += usize::from(parse(text).is_some());
        }
    }
    fitted
}

fn micros_of(time: &str) -> i64 {
    let fields = time.trim_start_matches('-').split(':').map(|field| field.parse::<f64>().unwrap());
    let micros = (fields.fold(0.0, |sum, field| sum * 60.0 + field) * 1e6).round() as i64;
    if time.starts_with('-') { -micros } else { micros }
}

#[test]
fn jiff_takes_each_date_and_time_that_it_can_hold() {
    use jiff::{SignedDuration, Timestamp, civil, tz::TimeZone};

    assert_eq!(read_as("dates", |text| text.parse::<civil::Date>().ok()), 3);
    assert_eq!(read_as("datetimes", |text| text.parse::<civil::DateTime>().ok()), 28);
    assert_eq!(read_as("timestamps", |text| text.parse::<Timestamp>().ok()), 29);
    assert_eq!(read_as("timestamps", |text| Some(jiff::ZonedDateTime::new(text.parse().ok()?, TimeZone::UTC))), 29);
    assert_eq!(read_as("times", |text| Some(SignedDuration::from_micros(micros_of(text)))), 63);
    assert!(read_as("times", |text| text.parse::<civil::Time>().ok()) >= 14);
    // Neither is a part dropped, nor a time zone made up.
    read_as::<civil::Date>("datetimes", |_| None);
    read_as::<civil::Time>("timestamps", |_| None);
    read_as::<Timestamp>("datetimes", |_| None);
}

#[test]
fn time_takes_each_date_and_time_that_it_can_hold() {
    use time::format_description::well_known::{Iso8601, Rfc3339};
    use time::{Date, Duration, OffsetDateTime, PrimitiveDateTime, Time, UtcDateTime};

    #[derive(Debug, Deserialize, PartialEq)]
    struct AsRfc3339(#[serde(with = "time::serde::rfc3339")] OffsetDateTime);
    #[derive(Debug, Deserialize, PartialEq)]
    struct Optional(#[serde(with = "time::serde::rfc3339::option")] Option<OffsetDateTime>);

    let exact =
        time::macros::format_description!("[year]-[month]-[day] [hour]:[minute]:[second][optional [.[subsecond]]]");
    assert_eq!(read_as("dates", |text| Date::parse(text, &Iso8601::DATE).ok()), 3);
    assert_eq!(read_as("datetimes", |text| PrimitiveDateTime::parse(text, exact).ok()), 28);
    assert_eq!(read_as("timestamps", |text| OffsetDateTime::parse(text, &Rfc3339).ok()), 29);
    assert_eq!(read_as("timestamps", |text| OffsetDateTime::parse(text, &Rfc3339).ok().map(AsRfc3339)), 29);
    assert_eq!(read_as("timestamps", |text| Some(Optional(Some(OffsetDateTime::parse(text, &Rfc3339).ok()?)))), 29);
    assert_eq!(read_as("timestamps", |text| UtcDateTime::parse(text, &Rfc3339).ok()), 29);
    assert_eq!(read_as("times", |text| Some(Duration::microseconds(micros_of(text)))), 63);
    let of_day = |text: &str| Some(micros_of(text)).filter(|micros| (0..86_400_000_000).contains(micros));
    assert!(read_as("times", |text| Some(Time::MIDNIGHT + Duration::microseconds(of_day(text)?))) >= 14);
    read_as::<OffsetDateTime>("datetimes", |_| None);
    read_as::<Date>("datetimes", |_| None);
}

#[test]
fn a_big_decimal_takes_every_decimal() {
    assert_eq!(read_as("decimals", |text| text.parse::<bigdecimal::BigDecimal>().ok()), 27);
}

#[test]
fn a_uuid_is_read_from_its_own_type_from_binary_and_from_text() {
    // Without the DDL, the column is a BINARY(16) whose trailing zeros are not logged.
    let case = "mariadb-column-kinds";
    for events in [events_of(case), events_without_ddl(case, Options::new())] {
        for (row, selected) in after_images(&events, case, "hosts") {
            assert_eq!(json!(field::<Option<uuid::Uuid>>(row, "u").unwrap()), selected["u"]);
            if let Some(text) = selected["u"].as_str() {
                assert_eq!(uuid::Uuid::deserialize(binlogue::Value::from(text)).unwrap().to_string(), text);
            }
        }
    }
}
