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
