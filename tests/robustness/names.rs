//! Logs and schema files that could put a value under the wrong name. The row's second column is always `qty`.

use binlogue::{ColumnType, EventType, Options, Reader, Schema, SchemaAt};

use crate::robustness::build::{Table, event, log, query_of, transaction};

const OLD: &str = "CREATE TABLE t (id INT, price INT, qty INT);";
const NEW: &str = "CREATE TABLE t (id INT, qty INT, price INT);";
const MOVE: &str = "ALTER TABLE t MODIFY qty INT AFTER id";

fn ddl(sql: &str) -> Vec<u8> {
    query_of(EventType::QUERY, "t", sql.as_bytes())
}

fn row() -> Vec<u8> {
    transaction(&[Table::new(&[ColumnType::LONG.0; 3], &[]).insert(&[0; 12])])
}

fn gtid(source: u8, number: u64) -> Vec<u8> {
    event(EventType::GTID, &[&[0][..], &[source; 16], &number.to_le_bytes()].concat())
}

/// Each source has the numbers from 1 to `last`.
fn previous_gtids(sources: &[u8], last: u64) -> Vec<u8> {
    let set = |&source: &u8| [vec![source; 16], [1, 1, last + 1].map(u64::to_le_bytes).concat()].concat();
    let sets = Vec::from_iter(sources.iter().map(set)).concat();
    event(EventType::PREVIOUS_GTIDS, &[&(sources.len() as u64).to_le_bytes()[..], &sets].concat())
}

fn purged(gtids: &[(u8, &str)]) -> String {
    let uuid = |source: u8| [4, 2, 2, 2, 6].map(|bytes| format!("{source:02x}").repeat(bytes)).join("-");
    let set = Vec::from_iter(gtids.iter().map(|(source, numbers)| format!("{}:{numbers}", uuid(*source))));
    format!("SET @@GLOBAL.GTID_PURGED='{}'; USE t;", set.join(","))
}

/// The name of each row's second column, and all the warnings.
fn read(files: &[&str], options: Options, events: &[Vec<u8>]) -> (Vec<String>, String) {
    let mut schema = Schema::new();
    let mut warnings = Vec::from_iter(files.iter().flat_map(|sql| schema.read_sql(sql.as_bytes(), None).unwrap()));
    let mut changes = Reader::from_bytes(log("mysql84", events)).with_options(options.schema(schema)).changes();
    let tables = changes.by_ref().filter_map(|change| change.unwrap().event().table().cloned());
    let names = tables.map(|table| table.columns()[1].to_string()).collect();
    warnings.extend(changes.take_warnings());
    (names, format!("{warnings:?}"))
}

#[test]
fn a_table_that_the_log_has_dropped_is_not_taken_from_the_dump_again() {
    let create = ddl("CREATE TABLE IF NOT EXISTS t (id INT, qty INT, price INT)");
    for gone in [&["DROP TABLE t"][..], &["RENAME TABLE t TO u"], &["DROP DATABASE t", "CREATE DATABASE t"]] {
        let events = Vec::from_iter(gone.iter().map(|sql| ddl(sql)).chain([create.clone(), row()]));
        assert_eq!(read(&[OLD], Options::new(), &events).0, ["qty"], "{gone:?}");
    }
    let again = [ddl("CREATE DATABASE t"), ddl(NEW), ddl("CREATE TABLE IF NOT EXISTS t (a INT, b INT, c INT)"), row()];
    assert_eq!(read(&[], Options::new(), &again).0, ["qty"]);
}

#[test]
fn a_dropped_table_stays_absent() {
    let shouted = ddl(&NEW.replace(" t ", " T "));
    assert_eq!(read(&[OLD], Options::new(), &[ddl("DROP TABLE t"), shouted.clone(), row()]).0, ["qty"]);

    let idle = [ddl("DROP TABLE u"), ddl("RENAME TABLE IF EXISTS u TO t"), row()];
    assert_eq!(read(&[&format!("{NEW} CREATE TABLE u (a INT)")], Options::new(), &idle).0, ["qty"]);

    let again = ddl("CREATE TABLE IF NOT EXISTS T (a INT, b INT, c INT)");
    let events = [ddl("DROP TABLE IF EXISTS t"), shouted, row(), again, row()];
    assert_eq!(read(&[], Options::new(), &events).0, ["qty", "qty"]);
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_schema_remembers_a_dropped_table() {
    let mut schema = Schema::new();
    schema.read_sql(OLD.as_bytes(), None).unwrap();
    let mut reader =
        Reader::from_bytes(log("mysql84", &[ddl("DROP TABLE t")])).with_options(Options::new().schema(schema));
    assert!(reader.by_ref().all(|event| event.is_ok()));
    let saved: Schema = serde_json::from_str(&serde_json::to_string(reader.schema()).unwrap()).unwrap();
    assert_eq!(&saved, reader.schema());

    let rest = log("mysql84", &[ddl(&NEW.replace("TABLE", "TABLE IF NOT EXISTS")), row()]);
    let events = Reader::from_bytes(rest).with_options(Options::new().schema(saved));
    let table = events.filter_map(|event| event.unwrap().table().cloned()).last().unwrap();
    assert_eq!(table.columns()[1].to_string(), "qty");
}

#[test]
fn a_dump_with_capitals_and_no_database_is_not_for_rows_in_lower_case() {
    assert_eq!(read(&[&OLD.replace(" t ", " T ")], Options::new(), &[row()]).0, ["@2"]);
}

#[test]
fn a_drop_if_exists_in_another_case_is_a_warning() {
    let (names, warnings) = read(&[&format!("USE t; {NEW}")], Options::new(), &[ddl("DROP TABLE IF EXISTS T"), row()]);
    assert!(names == ["@2"] && warnings.contains("in another case"), "{warnings}");
}

#[test]
fn a_table_that_is_not_understood_does_not_seem_to_lack_its_database() {
    let file = format!("USE t; {NEW} CREATE TABLE u (a MYSTERY); ALTER TABLE u ADD PRIMARY KEY (a)");
    assert!(!read(&[&file], Options::new(), &[row()]).1.contains("USE name"));
}

#[test]
fn alter_if_exists_finds_a_table_whose_database_is_not_named() {
    for name in ["IF EXISTS t ", "IF EXISTS T "] {
        let alter = ddl(&MOVE.replace("t MODIFY", &format!("{name} MODIFY")));
        assert_eq!(read(&[OLD], Options::new(), &[alter.clone(), row()]).0, ["qty"]);
        assert_eq!(read(&[NEW], Options::new().schema_at(SchemaAt::End), &[row(), alter]).0, ["@2"]);
    }
}

#[test]
fn a_drop_is_remembered_while_a_pipe_has_yet_to_reach_the_dump() {
    let mut schema = Schema::new();
    schema.read_sql((purged(&[(1, "1-6")]).replace("USE t;", "") + OLD).as_bytes(), None).unwrap();
    let create = ddl(&NEW.replace("TABLE", "TABLE IF NOT EXISTS"));
    let events = [previous_gtids(&[1], 5), gtid(1, 6), ddl("DROP TABLE t"), gtid(1, 7), create, gtid(1, 8), row()];
    let pipe =
        Reader::from_read(std::io::Cursor::new(log("mysql84", &events))).with_options(Options::new().schema(schema));
    let table = pipe.filter_map(|event| event.unwrap().table().cloned()).last().unwrap();
    assert_eq!(table.columns()[1].to_string(), "qty");
}

#[test]
fn ddl_in_another_case_finds_a_table_whose_database_is_not_named() {
    let shouted = ddl(&MOVE.replace(" t ", " T "));
    assert_eq!(read(&[OLD], Options::new(), &[shouted.clone(), row()]).0, ["qty"]);
    assert_eq!(read(&[&OLD.replace(" t ", " T ")], Options::new(), &[ddl(MOVE), row()]).0, ["qty"]);
    assert_eq!(read(&[NEW], Options::new().schema_at(SchemaAt::End), &[row(), shouted]).0, ["@2"]);
}

#[test]
fn a_drop_if_exists_in_another_case_does_not_prove_that_case_matters() {
    let statements =
        ["CREATE TABLE X (a INT)", "DROP TABLE IF EXISTS x", "CREATE TABLE x (a INT)", &MOVE.replace(" t ", " T ")];
    let events = Vec::from_iter(statements.map(ddl).into_iter().chain([row()]));
    assert_eq!(read(&[&format!("USE t; {OLD}")], Options::new(), &events).0, ["qty"]);
}

#[test]
fn a_later_file_that_misses_its_table_is_a_warning() {
    for (later, warning) in [
        (NEW.to_owned(), "names no database"),
        (format!("CREATE TABLE u (a INT); {MOVE}"), "no definition of this table"),
        (format!("CREATE TABLE u (a INT); SET @s = IF(1, '{MOVE}', 'DO 0'); PREPARE s FROM @s"), "DDL in a string"),
        (format!("CREATE TABLE u (a INT); PREPARE s FROM '{MOVE}'; EXECUTE s"), "DDL in a string"),
    ] {
        let (_, warnings) = read(&[&format!("USE t; {OLD}"), &later], Options::new(), &[row()]);
        assert!(warnings.contains(warning), "{later}: {warnings}");
    }
}

#[test]
fn a_dump_from_before_the_log_is_a_warning_even_with_an_errant_gtid() {
    let dump = purged(&[(1, "1-5"), (2, "1")]) + NEW;
    let (_, warnings) = read(&[&dump], Options::new(), &[previous_gtids(&[1], 100), gtid(1, 101), row()]);
    assert!(warnings.contains("before these logs"), "{warnings}");
}

#[test]
fn a_dump_holds_only_after_the_ddl_of_every_source_that_it_has() {
    let events = [previous_gtids(&[1, 2], 5), gtid(1, 6), row(), gtid(2, 6), ddl(MOVE), gtid(2, 7), row()];
    assert_eq!(read(&[&(purged(&[(1, "1-5"), (2, "1-6")]) + NEW)], Options::new(), &events).0, ["@2", "qty"]);
}
