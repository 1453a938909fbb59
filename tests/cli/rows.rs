//! `binlogue rows` against what `SELECT` gave on the server that wrote each log.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use crate::common::{logs_of, readable_cases, testdata};
use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;

fn run(arguments: &[&str], logs: &[PathBuf]) -> Output {
    cargo_bin_cmd!("binlogue").args(arguments).args(logs).output().unwrap()
}

/// The fields that `SELECT` can vouch for, with columns in order and each number spelt one way.
fn changes(lines: &[u8]) -> Vec<String> {
    fn spell(value: &Value) -> String {
        match value {
            Value::Number(number) if number.is_f64() => format!("{}", number.as_f64().unwrap() + 0.0),
            Value::Array(items) => format!("{:?}", Vec::from_iter(items.iter().map(spell))),
            Value::Object(members) => {
                // No SELECT can read MariaDB's hash of a long unique key.
                String::from_iter(
                    members
                        .iter()
                        .filter(|(key, _)| *key != "DB_ROW_HASH_1")
                        .map(|(key, value)| format!("{key}={} ", spell(value))),
                )
            }
            other => other.to_string(),
        }
    }
    let records = serde_json::Deserializer::from_slice(lines).into_iter::<Value>().map(Result::unwrap);
    let fields =
        |record: Value| ["op", "database", "table", "before", "after"].map(|field| spell(&record[field])).join(" | ");
    records.filter(|record| record["op"] != "statement").map(fields).collect()
}

#[test]
fn rows_equal_what_select_gave() {
    // With no before image a partial JSON update stays a diff, which `library/json.rs` applies.
    for case in readable_cases().iter().filter(|case| !case.ends_with("partial-json-minimal")) {
        let output = run(&["rows", "--format", "json"], &logs_of(case));
        assert!(output.status.success(), "{case}: {}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(
            changes(&output.stdout),
            changes(&fs::read(testdata(case).join("expected.jsonl")).unwrap()),
            "{case}"
        );
    }
}

#[test]
fn text_shows_old_and_new_values_of_an_update() {
    let output = run(&["rows"], &logs_of("mysql84-shop"));
    let update = "update shop.orders id=42, customer_id=2, status='new' -> 'paid', price=10.00 -> 12.50, ";
    assert!(String::from_utf8(output.stdout).unwrap().contains(update));
}

#[test]
fn public_files_hold_the_rows_that_mysqlbinlog_counts() {
    let public = Path::new("../shared/public");
    let Ok(counts) = fs::read_to_string(public.join("rows.tsv")) else {
        return eprintln!("SKIPPED: ../shared is not there");
    };
    for (file, count) in counts.lines().map(|line| line.split_once('\t').unwrap()) {
        let log = [public.join(file)];
        let summary: Value = serde_json::from_slice(&run(&["check", "--format", "json"], &log).stdout).unwrap();
        assert_eq!(summary["rows"].to_string(), count, "{file}");
        assert_eq!(changes(&run(&["rows", "--format", "json"], &log).stdout).len().to_string(), count, "{file}");
    }
}

#[test]
#[cfg(feature = "builder")]
fn a_system_table_that_a_format_leaves_out_gets_one_warning() {
    for (format, table) in [("debezium", "user"), ("tidb", "user"), ("maxwell", "rds_heartbeat2"), ("canal", "slave_x")]
    {
        let mut log = binlogue::write::LogBuilder::new("mysql").unwrap();
        log.statement(&format!("CREATE TABLE {table} (id INT PRIMARY KEY)")).unwrap();
        log.insert(table, &[&1]).unwrap().commit().unwrap().insert(table, &[&2]).unwrap();
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("binlogue");
        command.args(["rows", "--op=insert", "--format", format, "-"]).write_stdin(log.finish().unwrap());
        let output = command.output().unwrap();
        let warnings = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success() && output.stdout.is_empty(), "{format}");
        assert_eq!(warnings.matches(&format!("mysql.{table}: the table's rows are left out")).count(), 1, "{warnings}");
    }
}
