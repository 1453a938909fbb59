//! What the command line prints for hostile names and values, and where it cannot print.

use std::fs::File;
use std::process::Command;

use assert_cmd::cargo::cargo_bin_cmd;
use binlogue::{ColumnType, EventType};
use serde_json::Value;

use crate::common::testdata;
use crate::robustness::build::{Table, blob, counted, event, log, query_of, transaction};

const HOSTILE: &str = "a\"'`\\\n\r\t\x1b[2J\u{9b}z";
const HARMLESS: &str = "az";

/// A log with `text` as every name, value and statement.
fn log_with(text: &str) -> Vec<u8> {
    let (column_charset, column_name, utf8mb4) = (3, 4, 45);
    let table = Table { name: text.into(), ..Table::new(&[ColumnType::BLOB.0], &[4]) }
        .with(column_charset, &[utf8mb4])
        .with(column_name, &counted(text.as_bytes()));
    let rows = [event(EventType::ROWS_QUERY, &counted(text.as_bytes())), table.insert(&blob(text.as_bytes()))];
    log("mysql84", &[transaction(&rows), query_of(EventType::QUERY, text, text.as_bytes())])
}

fn printed(command: &str, text: &str) -> String {
    let mut run = cargo_bin_cmd!("binlogue");
    let output =
        run.args(command.split(' ')).arg("-").write_stdin(log_with(text)).assert().success().get_output().clone();
    assert_no_control(&String::from_utf8(output.stderr).unwrap(), command);
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_no_control(text: &str, command: &str) {
    assert!(!text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{command}: {text:?}");
}

#[test]
fn json_strings_hold_names_and_values_exactly() {
    let row: Value = serde_json::from_str(printed("rows --format json", HOSTILE).lines().next().unwrap()).unwrap();
    assert_eq!([&row["database"], &row["table"], &row["after"][HOSTILE]], [HOSTILE; 3]);
}

#[test]
fn nothing_breaks_out_of_a_json_line() {
    let formats = ["json", "maxwell", "canal", "debezium"].map(|format| format!("rows --format {format}"));
    let others = ["events", "check", "txns", "stats"].map(|command| format!("{command} --format json"));
    for command in formats.iter().chain(&others) {
        let text = printed(command, HOSTILE);
        assert_eq!(text.lines().count(), printed(command, HARMLESS).lines().count(), "{command}");
        assert!(!text.is_empty() && text.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{text}");
    }
}

#[test]
fn nothing_breaks_out_of_a_text_line() {
    for command in ["rows", "check", "txns", "stats"] {
        let text = printed(command, HOSTILE);
        assert_no_control(&text, command);
        assert_eq!(text.lines().count(), printed(command, HARMLESS).lines().count(), "{text}");
    }
}

#[test]
fn nothing_breaks_out_of_an_events_row() {
    let cells = |text| printed("events", text).lines().map(|line| line.split('\t').count()).collect::<Vec<_>>();
    assert_eq!(cells(HOSTILE), [6; 7]);
}

/// `script` gives the program a terminal.
#[test]
#[cfg(target_os = "linux")]
fn no_control_character_reaches_a_terminal() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("log"), log_with(HOSTILE)).unwrap();
    for command in ["rows", "rows --format json", "rows --format mysqlbinlog", "events", "txns", "stats"] {
        let mut script = Command::new("script");
        script.args(["-qec", &format!("\"$PROGRAM\" {command} log 2>/dev/null"), "/dev/null"]);
        let output = script.env("PROGRAM", env!("CARGO_BIN_EXE_binlogue")).current_dir(&folder).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap().replace("\r\n", "\n");
        assert!(output.status.success() && text.contains("[2J"), "{command}: {text:?}");
        // The program's own colours, none of which is in the log.
        let text = [0, 1, 31, 32, 33, 36].iter().fold(text, |text, code| text.replace(&format!("\x1b[{code}m"), ""));
        assert_no_control(&text, command);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_for_every_command() {
    let rows =
        ["text", "json", "maxwell", "canal", "debezium", "tidb", "mysqlbinlog"].map(|it| format!("rows --format {it}"));
    let others = ["events", "check", "txns", "stats", "locate --time 2001-01-01T00:00:00Z"];
    for command in others.iter().flat_map(|it| [it.to_string(), format!("{it} --format json")]).chain(rows) {
        let mut run = Command::new(env!("CARGO_BIN_EXE_binlogue"));
        run.args(command.split(' ')).arg(testdata("mysql84-shop"));
        let output = run.stdout(File::options().write(true).open("/dev/full").unwrap()).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains("cannot write"), "{command}: {message}");
    }
}
