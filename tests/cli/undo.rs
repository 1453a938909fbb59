//! What `undo` and `rows --format sql` do that needs no server. `tools/recovery/undo.py` runs their scripts.

use std::fs;
use std::process::Output;

use assert_cmd::Command;
use binlogue::undo::{Form, Undo};
use binlogue::{Reader, Selection};

use crate::common;

fn binlogue(arguments: &[&str], input: Vec<u8>) -> Output {
    Command::new(env!("CARGO_BIN_EXE_binlogue")).args(arguments).arg("-").write_stdin(input).output().unwrap()
}

fn shop() -> Vec<u8> {
    fs::read(common::testdata("mysql84-shop/mysql-bin.000001")).unwrap()
}

#[test]
fn a_damaged_log_gives_no_line_of_a_script() {
    let mut log = shop();
    for command in [&["undo"][..], &["undo", "--format", "binlog"], &["rows", "--format", "sql"]] {
        assert!(binlogue(command, log.clone()).stdout.len() > 1000);
    }
    let late = log.len() - 100;
    log[late] ^= 1;
    for command in [&["undo"][..], &["undo", "--format", "binlog"], &["rows", "--format", "sql"]] {
        let output = binlogue(command, log.clone());
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{command:?}");
    }
}

#[test]
fn options_that_cannot_work_are_wrong_usage() {
    for options in [&["undo", "--follow"][..], &["undo", "--format", "binlog", "--on-conflict", "skip"]] {
        assert_eq!(binlogue(options, Vec::new()).status.code(), Some(2));
    }
}

#[test]
fn binlog_statements_hold_the_servers_changes_backwards() {
    let undo = Undo::new(Selection::new()).form(Form::Binlog);
    let folder = common::testdata("mysql84-transactions");
    let mut script = Vec::new();
    undo.prepare(|| Reader::open(&folder)).unwrap().write_to(&mut script).unwrap();

    let images = |lines: &str, names: [&str; 2]| {
        let lines = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        // The other table is MyISAM's, and comes first.
        let rows = lines.filter(|line| line["before"].get("fate").or(line["after"].get("fate")).is_some());
        Vec::from_iter(rows.map(|line| names.map(|name| line[name].clone())))
    };
    let mut expected = images(&fs::read_to_string(folder.join("expected.jsonl")).unwrap(), ["after", "before"]);
    expected.reverse();
    let printed = String::from_utf8(binlogue(&["rows", "--format", "json"], script).stdout).unwrap();
    assert!(expected.len() > 5);
    assert_eq!(images(&printed, ["before", "after"]), expected);
}

/// A log that deletes a row of `d.t` and then has `ddl`, with no definition of the table.
#[cfg(feature = "builder")]
fn undefined_table_then(columns: &str, ddl: &str) -> Vec<u8> {
    let mut log = binlogue::write::LogBuilder::new("d").unwrap();
    log.statement(&format!("CREATE TABLE t ({columns})")).unwrap().delete("t", &[&1, &7]).unwrap();
    log.statement(&format!("DO 0; {ddl}")).unwrap();
    // The builder needs the definition, and takes only DDL that it understands.
    crate::robustness::build::patched(&log.finish().unwrap(), |event| {
        for (hidden, shown) in [(&b"CREATE TABLE t "[..], &b"CREATE TABLE x "[..]), (b"DO 0;", b"     ")] {
            if let Some(at) = event.windows(hidden.len()).position(|window| window == hidden) {
                event[at..at + shown.len()].copy_from_slice(shown);
            }
        }
    })
}

#[cfg(feature = "builder")]
#[test]
fn later_ddl_of_a_name_in_another_case_is_not_passed_over() {
    for ddl in ["TRUNCATE T", "ALTER TABLE T CHANGE v w INT, ADD v INT", "RENAME TABLE T TO u"] {
        let log = undefined_table_then("id INT PRIMARY KEY, v INT", ddl);
        let output = binlogue(&["undo", "--op", "delete"], log.clone());
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{ddl}");
        assert!(String::from_utf8_lossy(&binlogue(&["rows", "--table", "d.t"], log).stdout).contains(ddl));
    }
}

#[cfg(feature = "builder")]
#[test]
fn ddl_past_the_stop_that_is_not_understood_is_a_warning() {
    let log = undefined_table_then("id INT PRIMARY KEY, v INT", "RENAME TABLE t TO u, 1");
    let mut events = Reader::from_bytes(log.clone()).map(Result::unwrap);
    let stop = events.find(|event| event.event_type() == binlogue::EventType::XID).unwrap().end_offset();
    let output = binlogue(&["undo", "--stop-position", &stop.to_string()], log);
    assert!(String::from_utf8_lossy(&output.stderr).contains("not understood"), "{output:?}");
}

#[cfg(feature = "builder")]
#[test]
fn a_column_that_is_named_like_mariadbs_hash_is_kept_on_mysql() {
    let log = undefined_table_then("id INT PRIMARY KEY, DB_ROW_HASH_1 BIGINT", "");
    assert!(String::from_utf8_lossy(&binlogue(&["undo"], log).stdout).contains("`DB_ROW_HASH_1`) VALUES (1, 7)"));
}

#[test]
fn sql_of_a_table_with_no_definition_warns_of_generated_columns() {
    let log = fs::read(common::testdata("mysql84-shop/mysql-bin.000002")).unwrap();
    let [without, with] = [log, shop()].map(|log| binlogue(&["rows", "--format", "sql"], log).stderr);
    assert_eq!((String::from_utf8_lossy(&without).matches("is generated").count(), with.len()), (1, 0));
}
