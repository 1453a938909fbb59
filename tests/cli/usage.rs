//! Exit codes, and what reaches the output when something is wrong.

use std::fs;
use std::process::{Command, Stdio};

use crate::common::listing::{REPLICA, json_of, replica_answers, run_on};
use crate::common::{listed_events, logs_of, selected};
use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::{Value, json};

/// The exit code, the output and the messages.
fn run(arguments: &[&str], log: &[u8]) -> (i32, String, String) {
    let output = cargo_bin_cmd!("binlogue").args(arguments).arg("-").write_stdin(log).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn log(case: &str) -> Vec<u8> {
    fs::read(&logs_of(case)[0]).unwrap()
}

fn offset_of(case: &str, event_type: &str) -> usize {
    listed_events(case).iter().find(|event| event.2 == event_type).unwrap().1 as usize
}

fn row_count(json_lines: &str) -> usize {
    json_lines.lines().filter(|line| !line.starts_with(r#"{"op":"statement""#)).count()
}

#[test]
fn stale_crcs_are_read_only_on_request() {
    for case in ["mysql84-types", "mysql84-compressed", "mariadb118-types"] {
        let (sound, mut stale) = (log(case), log(case));
        let ends = listed_events(case).into_iter().map(|event| event.3 as usize);
        // The events inside a compressed transaction are listed with its end.
        std::collections::BTreeSet::from_iter(ends).into_iter().for_each(|end| stale[end - 1] ^= 1);
        for command in ["rows", "events", "check", "txns", "stats"] {
            assert_eq!(run(&[command], &stale).0, 1, "{case}: {command}");
            assert_eq!(run(&[command, "--no-verify-checksums"], &stale), run(&[command], &sound), "{case}: {command}");
        }
        let (exit, rows, _) = run(&["rows", "--format", "json", "--no-verify-checksums"], &stale);
        assert_eq!((exit, row_count(&rows)), (0, selected(case).len()), "{case}");
    }
}

#[test]
fn damage_and_cuts_have_their_exit_codes_after_the_rows_before_them() {
    let (whole, update) = (log("mysql84-shop"), offset_of("mysql84-shop", "Update_rows"));
    let rows_before = selected("mysql84-shop").iter().position(|change| change["op"] == "update").unwrap();
    let mut flipped = whole.clone();
    flipped[update + 40] ^= 1;
    for (input, code, cause) in [
        (&flipped[..], 1, format!("offset {update}, Update_rows event: the event does not match its CRC32")),
        (&whole[..update + 40], 3, format!("offset {update}, Update_rows event: the input ends after 40")),
        (&whole[..update], 3, "the input ends inside the transaction".to_owned()),
    ] {
        let (exit, rows, messages) = run(&["rows", "--format", "json"], input);
        assert_eq!((exit, row_count(&rows)), (code, rows_before));
        assert!(messages.contains(&cause), "{messages}");
        assert_eq!(run(&["events"], input).0, code);
        let (exit, summary, _) = run(&["check", "--format", "json"], input);
        assert_eq!(
            (exit, serde_json::from_str::<Value>(&summary).unwrap()["problems"].as_array().unwrap().len()),
            (code, 1)
        );
    }
    assert_eq!(run(&["rows"], b"\x89PNG\r\n\x1a\n\0\0\0\0").0, 1);
    assert_eq!(run(&["rows", "--format", "nothing"], b"").0, 2);
}

#[test]
fn in_use_file_that_ends_early_is_a_warning() {
    let cut = &log("mysql84-in-use")[..offset_of("mysql84-in-use", "Update_rows") + 30];
    for command in ["rows", "events", "check", "txns"] {
        let (exit, _, messages) = run(&[command], cut);
        assert!(exit == 0 && messages.starts_with("warning: "), "{command}: {exit} {messages}");
    }
}

#[test]
fn value_that_cannot_be_decoded_spoils_only_itself() {
    let (mut log, rows_event) = (log("mysql84-no-checksum"), offset_of("mysql84-no-checksum", "Write_rows"));
    let stock = 4_000_000_000u32.to_le_bytes();
    let size = rows_event + log[rows_event..].windows(4).position(|bytes| bytes == stock).unwrap() + 4;
    log[size] = 9;
    let (exit, rows, messages) = run(&["rows", "--format", "json"], &log);
    assert_eq!((exit, row_count(&rows)), (1, selected("mysql84-no-checksum").len()));
    assert!(rows.contains(
        r#""size":{"error":"the ENUM or SET has a member beyond its labels","base64":"CQ=="},"tags":"red,round""#
    ));
    assert!(messages.contains("table lab.items, column size"), "{messages}");
}

#[test]
fn table_with_no_definition_gets_one_warning_that_names_the_flag() {
    let (log, listed) = (log("mysql57-no-checksum"), listed_events("mysql57-no-checksum"));
    let after_ddl = listed.iter().rfind(|event| event.4.contains("CREATE")).unwrap().3 as usize;
    let (exit, rows, messages) =
        run(&["rows", "--format", "json"], &[&log[..listed[0].3 as usize], &log[after_ddl..]].concat());
    assert!(exit == 0 && rows.contains(r#""after":{"@1":1,"@2":"crème","@3":-294967296,"@4":2,"@5":3,"#), "{rows}");
    assert!(messages.lines().count() == 1 && messages.contains("--schema"), "{messages}");
}

#[test]
fn closed_pipe_ends_the_program_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_binlogue"));
    let output =
        command.arg("rows").args(logs_of("mysql84-types")).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_limit_can_be_changed_by_the_name_that_its_error_gives() {
    let log = log("mysql84-shop");
    let (exit, _, messages) = run(&["rows", "--limit", "columns=2"], &log);
    assert!(exit == 1 && messages.contains("`columns` of 2") && messages.contains("--limit"), "{messages}");
    assert_eq!(run(&["rows", "--limit", "columns=5"], &log).0, 0);
    for wrong in ["colums=5", "columns", "json_depth=256"] {
        assert_eq!(run(&["rows", "--limit", wrong], &log).0, 2);
    }
}

#[test]
fn only_text_is_coloured_and_no_color_wins() {
    let print = |format: &str, no_color: &str| {
        let mut command = cargo_bin_cmd!("binlogue");
        command.args(["rows", "--format", format]).args(logs_of("mysql84-shop"));
        String::from_utf8(command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).unwrap().stdout).unwrap()
    };
    assert!(print("text", "").contains("\x1b[32m insert \x1b[0mshop.orders"));
    assert!(!print("text", "1").contains('\x1b') && !print("json", "").contains('\x1b'));
}

#[test]
fn each_command_has_examples_and_is_completed() {
    let print = |arguments: &[&str]| String::from_utf8(cargo_bin_cmd!("binlogue").args(arguments).unwrap().stdout);
    let script = print(&["completions", "fish"]).unwrap();
    for command in ["rows", "events", "check", "txns", "stats", "locate"] {
        assert!(print(&[command, "--help"]).unwrap().contains(&format!("Examples:\n  binlogue {command} ")));
        assert!(script.contains(&format!("using_subcommand {command}\" -l format")), "{command}");
    }
}

fn text_of(case: &str, arguments: &[&str]) -> String {
    String::from_utf8(run_on(case, arguments).stdout).unwrap()
}

fn json_rows(case: &str, arguments: &[&str]) -> Vec<Value> {
    json_of(case, &[&["rows"], arguments].concat()).into_iter().filter(|line| line["op"] != "statement").collect()
}

#[test]
fn colour_marks_what_an_update_changed_and_adds_nothing_else() {
    for case in ["mysql84-shop", "mysql84-types", "mysql84-row-images"] {
        let mut command = cargo_bin_cmd!("binlogue");
        let output = command.arg("rows").args(logs_of(case)).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR").unwrap();
        let coloured = String::from_utf8(output.stdout).unwrap();
        let pieces = coloured.split('\x1b').enumerate();
        let plain = pieces.map(|(index, piece)| if index == 0 { piece } else { piece.split_once('m').unwrap().1 });
        assert_eq!(String::from_iter(plain), text_of(case, &["rows"]));
        let update =
            "id=42, customer_id=2, status='paid',\x1b[1m price=\x1b[1;31m12.50\x1b[0m -> \x1b[1;32m0.00\x1b[0m, pl";
        assert_eq!(coloured.contains(update), case == "mysql84-shop");
    }
}

#[test]
fn columns_leave_only_the_named_values() {
    for case in ["mysql84-shop", "mysql57-shop", "mariadb-row-images"] {
        let images = |change: &Value| [change["before"].clone(), change["after"].clone()];
        let mut expected = Vec::from_iter(selected(case).iter().map(images));
        let objects = expected.iter_mut().flatten().filter_map(Value::as_object_mut);
        objects.for_each(|image| image.retain(|name, _| name == "id" || name == "price"));
        assert_eq!(Vec::from_iter(json_rows(case, &["--columns", "`PRICE`, @1"]).iter().map(images)), expected);
    }
    let output = run_on("mysql84-shop", &["rows", "--columns", "price,status", "--columns", "custmer_id"]);
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains(" update shop.orders status='new' -> 'paid', price=10.00 -> 12.50\n"), "{text}");
    assert!(text.contains(" insert shop.customers\n"), "{text}");
    let warning = "warning: --columns: no selected table has a column `custmer_id`; did you mean `customer_id`?\n";
    assert_eq!(String::from_utf8(output.stderr).unwrap(), warning);
    for wrong in [["--columns", "id,"], ["--columns=id", "--format=sql"], ["--with-origin", "--format=maxwell"]] {
        assert_eq!(run_on("mysql84-shop", &[&["rows"], &wrong[..]].concat()).status.code(), Some(2));
    }
}

#[test]
fn origin_has_the_server_connection_commit_time_and_sql() {
    let (rows, answers) = (json_rows(REPLICA, &["--with-origin"]), replica_answers());
    let text = text_of(REPLICA, &["rows", "--with-origin"]);
    assert_eq!(rows.len(), 4);
    for (index, (row, line)) in rows.iter().zip(text.lines().skip(3)).enumerate() {
        let (id, time) = (&answers["threads"][index + 3], row["commit_time"].as_str().unwrap());
        assert_eq!(json!([row["server_id"], row["thread_id"]]), json!([1, id]));
        assert_eq!(time.parse::<jiff::Timestamp>().unwrap().as_microsecond(), answers["clocks"][index + 3][3]);
        assert!(line.contains(&format!(" d.t (server_id=1, thread_id={id}, commit_time={time}) id=")), "{line}");
        let (sql, shown) = (row["sql"].as_str().unwrap(), line.split_once(" -- ").unwrap().1);
        match answers["statements"][index].as_str() {
            Some(whole) => assert_eq!((sql, shown, row.get("sql_bytes")), (whole, whole, None)),
            // Both limits fall inside a character.
            None => {
                assert_eq!((sql.len(), &row["sql_bytes"]), (16_383, &answers["last_statement_bytes"]));
                assert_eq!(shown, format!("{}...", &sql[..999]));
            }
        }
    }

    // MariaDB logs the connection of a statement, but not that of rows.
    let lines = json_of("mariadb-shop", &["rows", "--with-origin"]);
    assert!(lines.iter().all(|line| line["thread_id"].is_null() == (line["op"] != "statement")));
    assert!(json_rows("mysql84-relay", &["--with-origin"]).iter().all(|row| row.get("sql") == Some(&Value::Null)));
}

#[test]
fn text_shows_a_timestamp_as_select_does_in_the_zone_and_marks_it() {
    for (zone, selected) in replica_answers()["timestamps"].as_object().unwrap() {
        let mark = if zone == "+00:00" { "Z" } else { zone };
        let text = text_of(REPLICA, &["rows", "--time-zone", zone, "--columns", "at"]);
        let in_json = json_rows(REPLICA, &["--time-zone", zone]);
        assert_eq!(in_json, json_rows(REPLICA, &[]));
        let inserts = Vec::from_iter(text.lines().filter_map(|line| line.split_once(" insert d.t at=")));
        assert_eq!(inserts.len(), 3);
        for (((head, value), selected), row) in inserts.iter().zip(selected.as_array().unwrap()).zip(in_json) {
            let (selected, time) = (selected.as_str().unwrap(), head.split_once(' ').unwrap().1);
            assert_eq!(*value, format!("'{selected}{}'", if selected.starts_with("0000") { "" } else { mark }));
            assert!(time.ends_with(mark));
            assert_eq!(time.parse::<jiff::Timestamp>().unwrap().to_string(), row["time"]);
        }
    }
}

#[test]
fn a_file_with_no_command_gets_the_advice_to_use_rows() {
    let tip = |words: &[&str]| {
        let output = cargo_bin_cmd!("binlogue").args(words).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr)
            .unwrap()
            .split_once("use `rows`: ")
            .map(|(_, tip)| tip.lines().next().unwrap().into())
    };
    assert_eq!(tip(&["mysql-bin.000001"]), Some("binlogue rows mysql-bin.000001".to_owned()));
    assert_eq!(tip(&["--table", "a.b", "testdata"]), Some("binlogue rows testdata".to_owned()));
    assert_eq!(tip(&["rwos"]).or(tip(&["rwos", "mysql-bin.000001"])).or(tip(&["txns", "--no", "testdata"])), None);
}

#[test]
fn check_shows_an_errant_gtid_that_lies_between_the_first_and_the_last() {
    let summary = text_of("mysql84-gtids", &["check"]);
    let line = summary.lines().find(|line| line.starts_with("gtids")).unwrap();
    assert!(line.contains("0a0b0c0d-1111-2222-3333-444455556666:1:5000000000:"), "{line}");
}
