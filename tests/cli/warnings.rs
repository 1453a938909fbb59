//! An answer that is empty, or other than what was asked for, says so.

use std::fs;

use crate::common::listing::{listed_events, listed_transactions, run_on};
use crate::common::testdata;

const UUID: &str = "b1e0c0de-7e57-4da7-a000-5e2f00d1ce84";

fn messages(case: &str, arguments: &str) -> String {
    let output = run_on(case, &Vec::from_iter(arguments.split(' ')));
    assert!(output.status.success(), "{arguments}: {output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[track_caller]
fn assert_warns(case: &str, arguments: &str, warning: &str) {
    for command in ["rows", "undo", "mysqlbinlog"] {
        let said = messages(case, &format!("{command} {arguments}"));
        assert_eq!(said.matches(warning).count(), 1, "{command} {arguments}: {said}");
    }
}

/// What `rows` prints and says of a log on standard input.
fn rows_of(input: Vec<u8>) -> [String; 2] {
    let output = assert_cmd::cargo::cargo_bin_cmd!("binlogue").args(["rows", "-"]).write_stdin(input).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap())
}

#[test]
fn a_stop_in_a_misspelt_file_is_refused_before_the_first_line() {
    for command in ["rows", "undo", "mysqlbinlog"] {
        for stop in ["binlog.000002:677", "mysql-bin.00002:677"] {
            let output = run_on("mysql84-shop", &[command, "--stop-position", stop]);
            assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{command} {stop}");
        }
    }
}

#[test]
fn a_stop_that_is_never_reached_is_a_warning() {
    for stop in ["mysql-bin.000003:4", "mysql-bin.000000:4", "mysql-bin.000001:99999", "99999"] {
        assert_warns("mysql84-shop", &format!("--stop-position {stop}"), "the stop is not reached");
    }
    for last in listed_transactions("mysql84-shop").iter().map(|events| events.last().unwrap()) {
        let arguments = format!("rows --threads 3 --batch-bytes 1 --stop-position {}:{}", last.file, last.end);
        assert_eq!(messages("mysql84-shop", &arguments), "");
    }
}

#[test]
fn a_start_after_the_stop_is_a_warning() {
    let arguments = "-j mysql-bin.000002:1234 --stop-position mysql-bin.000002:677";
    assert_warns("mysql84-shop", arguments, "is not before the stop");
}

#[test]
fn gtids_that_the_input_lacks_are_a_warning() {
    let misspelt = UUID.replace("ce84", "ce85");
    assert_warns("mysql84-shop", &format!("--exclude-gtids {misspelt}:8"), "leaves nothing out");
    assert_warns("mysql84-shop", "--start-position 0-1-8", "leaves nothing out");
    assert_warns("mysql84-shop", &format!("--include-gtids {UUID}:8:90-99"), &format!("selected GTIDs {UUID}:90-99"));
    assert_warns("mariadb-shop", "--start-position 0-1-7 --stop-position 0-1-99", "selected GTIDs 0-1-99");
    assert_eq!(messages("mysql84-shop", &format!("rows --exclude-gtids {UUID}:8 --include-gtids {UUID}:5-9")), "");

    for (case, option, gtids, warning) in [
        ("mariadb-shop", "--start-position", "0-1-1".to_owned(), "starts after 0-1-6, so it lacks what follows 0-1-1"),
        ("mysql84-shop", "--include-gtids", format!("{UUID}:5-8"), ":5-6 are before the input"),
    ] {
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("binlogue");
        let output = command.args(["rows", option, &gtids]).arg(testdata(case).join("mysql-bin.000002")).unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains(warning), "{output:?}");
    }
}

#[test]
fn scripts_say_that_a_mariadb_gtid_is_more_than_one_transaction() {
    for arguments in ["undo --include-gtids 0-1-8", "mysqlbinlog --exclude-gtids 0-1-8"] {
        assert!(messages("mariadb-shop", arguments).contains("0-1-8 stands for every transaction of its domain"));
    }
    assert!(!messages("mariadb-shop", "undo -j 0-1-7 --stop-position 0-1-8").contains("domain"));
}

#[test]
fn an_incident_before_a_selected_gtid_is_an_error() {
    let events = listed_events("answers/mariadb-info");
    let before = events.iter().take_while(|event| event.kind != "Incident").filter_map(|event| event.gtid()).last();
    assert_eq!(run_on("answers/mariadb-info", &["rows", "--stop-position", before.unwrap()]).status.code(), Some(0));
    assert_eq!(run_on("answers/mariadb-info", &["rows", "--stop-position", "0-1-999"]).status.code(), Some(1));
}

#[test]
fn each_name_that_matches_nothing_is_a_warning() {
    assert_warns("mysql84-shop", "--table shop.orders --table shop.custmers", r#"to "shop.custmers""#);
    assert!(messages("mysql84-shop", "rows -d shop -d shp").contains(r#"to "shp""#));
    assert_eq!(messages("mysql84-shop", "rows --table shop.orders --table shop.cust*"), "");
    assert!(messages("mysql84-shop", "mysqlbinlog --rewrite-db shp->copy").contains("renamed nothing"));
    assert_eq!(messages("mysql84-shop", "mysqlbinlog --rewrite-db shop->copy"), "");
}

#[test]
fn selecting_only_the_prepare_of_an_xa_transaction_is_a_warning() {
    let said = messages("mysql84-xa", &format!("rows --include-gtids {UUID}:4"));
    assert!(said.contains("only its prepare is selected"), "{said}");
}

#[test]
fn a_count_of_events_that_cuts_a_transaction_is_a_warning() {
    assert!(messages("mysql84-shop", "mysqlbinlog --offset 19").contains("the start is inside the transaction"));
}

#[test]
fn a_rollback_in_pasted_text_is_a_warning() {
    let text = fs::read(testdata("pasted/mysql84-shop.txt")).unwrap();
    let [rows, said] = rows_of(text.clone());
    assert!(!said.contains("rolls back"), "{said}");
    // After a long comment, it comes with no event.
    for gap in [0, 1 << 17] {
        for statement in ["ROLLBACK TO `a`", "XA ROLLBACK X'61',X'',1", "ROLLBACK"] {
            let end = format!("#{}\n{statement}\n/*!*/;\n", " ".repeat(gap));
            let [all, said] = rows_of([&text, end.as_bytes()].concat());
            assert_eq!((&all, said.matches("rolls back").count()), (&rows, 1), "{statement}: {said}");
        }
    }
}

#[test]
fn scripts_from_pasted_text_say_what_they_lack() {
    for command in [&["undo"][..], &["mysqlbinlog"], &["rows", "--format", "sql"]] {
        let mut program = assert_cmd::cargo::cargo_bin_cmd!("binlogue");
        let output = program.args(command).arg(testdata("pasted/mysql84-shop.txt")).unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr).matches("only the BINLOG blocks").count(), 1, "{output:?}");
    }
}
