//! A result that is empty, or may lack changes, says why.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::json;

use super::{AUDITS, SHOP, assert_selects, common, has, rows, run};

#[track_caller]
fn assert_says(stderr: &str, words: &str) {
    assert!(stderr.contains(words), "{words:?} is not in {stderr:?}");
}

/// Checks that these statements are selected and no others, each given by a part of its text.
#[track_caller]
fn assert_statements(case: &str, options: &[&str], parts: &[&str]) -> String {
    let run = rows(case, options);
    let is_same = run.statements.len() == parts.len() && run.statements.iter().zip(parts).all(|(a, b)| a.contains(b));
    assert!(is_same, "{case} {options:?}: {:#?}", run.statements);
    run.stderr
}

#[test]
fn a_statement_that_writes_to_a_selected_table_is_shown_from_any_database() {
    let parts = ["TABLE orders", "SET price = 0", "DELETE FROM shop.orders", "UPDATE leads JOIN", "TRIGGER priced"];
    for case in AUDITS {
        for values in [&[][..], &["--where", "id=42"], &["--filter", "id = 42"]] {
            let stderr = assert_statements(case, &[&["--table", "shop.orders"], values].concat(), &parts);
            assert_says(&stderr, "its rows are not in the log");
            assert_says(&stderr, "a trigger, a view or a stored function may still have changed one");
        }
    }
}

#[test]
fn a_table_gets_its_own_exchanges_and_triggers_and_no_accounts() {
    for case in AUDITS {
        let parts = ["TABLE archive", "INTO archive", "EXCHANGE PARTITION", "TRIGGER shop.numbered", "ANALYZE"];
        assert_statements(case, &["--table", "shop.archive"], &parts);
        let stderr = assert_statements(case, &["--table", "shop.parts"], &["TABLE parts", "EXCHANGE", "TRUNCATE"]);
        assert!(!stderr.contains("check the names"), "{stderr}");
        assert_statements(case, &["--table", "mysql.user"], &["CREATE USER", "GRANT", "DROP USER"]);
        let parts = ["DATABASE crm", "crm.leads", "DELETE FROM", "UPDATE leads", "INTO leads", "GRANT"];
        assert_statements(case, &["--database", "crm"], &parts);
    }
}

#[test]
fn op_does_not_hide_that_a_statement_changed_rows() {
    for (table, statement) in [("shop.orders", "UPDATE orders SET price = 0"), ("shop.parts", "ALTER TABLE parts")] {
        let stderr = assert_statements(AUDITS[0], &["--op", "delete", "--table", table], &[]);
        let listed = common::listed_events(AUDITS[0]).into_iter().find(|event| event.4.contains(statement)).unwrap();
        assert_says(&stderr, &format!("offset {}, Query event: this statement changes rows without logging", listed.1));
    }
}

#[test]
fn where_says_that_a_column_cannot_equal_a_value() {
    for condition in ["id=41,42", "id==42", "id=abc", "id=41 or id=42", "id=4.5"] {
        let stderr = assert_selects(SHOP, &["--where", condition], |_| false).stderr;
        assert_says(&stderr, "an integer cannot equal");
        assert_says(&stderr, "--filter");
    }
    for (condition, words) in [
        ("price=12,50", "DECIMAL cannot equal"),
        ("placed_at=2026-03-14", "DATETIME, which has no time zone, cannot equal"),
        ("status=payed", r#"the labels are ["new", "paid", "shipped"]"#),
        ("city=lyon", "text is compared exactly"),
    ] {
        assert_says(&assert_selects(SHOP, &["--where", condition], |_| false).stderr, words);
    }
}

#[test]
fn where_takes_a_timestamp_with_any_offset() {
    for time in ["2026-03-14T15:52:30Z", "2026-03-14T23:52:30+08:00", "2026-03-14 12:22:30.000-03:30"] {
        let run = assert_selects(AUDITS[0], &["--where", &format!("updated={time}")], |it| has(it, "id", &json!(41)));
        assert!(!run.stderr.contains("cannot equal"), "{}", run.stderr);
    }
}

#[test]
fn a_filter_that_cannot_match_says_why() {
    for (filter, words) in [
        ("staus = 'paid'", r#"no selected table has a column "staus"; did you mean "status"?"#),
        ("status = shipped", "text needs quotes"),
        ("@9 = 1", r#"no selected table has a column "@9""#),
        ("id = 'abc'", "an integer cannot be compared with \"abc\""),
        ("id != 'abc'", "an integer cannot be compared with \"abc\""),
        ("updated > '14/03/2026'", "TIMESTAMP cannot be compared"),
        ("id < updated", "an integer cannot be compared with updated"),
        ("price = NULL", "IS NULL"),
        ("status = 'Paid'", r#"the labels are ["new", "paid"]"#),
        ("weight = 1.1", "no FLOAT is exactly 1.1"),
        ("id > 100", "no row had the values"),
    ] {
        assert_says(&assert_selects(AUDITS[0], &["--filter", filter], |_| false).stderr, words);
    }
}

#[test]
fn a_value_that_was_not_logged_is_not_taken_for_a_mismatch() {
    let changes = common::selected("mysql84-row-images");
    let lacks = |column: &str| changes.iter().any(|it| it["op"] == "delete" && it["before"].get(column).is_none());
    let column = changes[0]["after"].as_object().unwrap().keys().find(|column| lacks(column)).unwrap();
    let stderr = rows("mysql84-row-images", &["--op", "delete", "--filter", &format!("{column} IS NULL")]).stderr;
    assert_says(&stderr, &format!("the value of \"{column}\" is not in the log"));
}

#[test]
fn a_mistake_is_told_while_following() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_binlogue"));
    command.args(["rows", "--follow", "--filter", "staus = 'paid'"]).arg(common::testdata(SHOP));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let (lines, (sender, receiver)) =
        (BufReader::new(child.stderr.take().unwrap()).lines(), std::sync::mpsc::channel());
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let line = receiver.recv_timeout(std::time::Duration::from_secs(60));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_says(&line.unwrap(), "did you mean \"status\"?");
}

#[test]
fn a_window_that_selects_nothing_says_what_the_input_spans() {
    // `audit.sql` gives one transaction the times of a source: it began at 22:13:20, and committed a second later.
    let window = ["--start-datetime", "2023-11-14T22:13:00Z", "--stop-datetime", "2023-11-14T22:14:00Z"];
    assert_says(&run(AUDITS[0], &["rows"]).1, "2023-11-14T22:13:20Z insert crm.leads");
    let times: Vec<_> = common::events_of(AUDITS[0]).iter().filter_map(commit_time).collect();
    let span = format!("committed from {:#} to {:#} on this replica", times[0], times[times.len() - 1]);
    for command in ["rows", "events", "txns", "stats", "check", "undo"] {
        let (code, _, stderr) = run(AUDITS[0], &[&[command][..], &window].concat());
        assert_eq!(code, 0, "{command}: {stderr}");
        assert_says(&stderr, &span);
        assert_says(&stderr, "on their source, from 2023-11-14T22:13:21");
    }
    assert_says(&run(SHOP, &["mysqlbinlog", "--start-datetime", "2100-01-01"]).2, "are stamped from 20");
    assert_eq!(rows(SHOP, &["--start-datetime", "2000-01-01"]).stderr, "");
}

fn commit_time(event: &binlogue::Event) -> Option<binlogue::Timestamp> {
    match event.body().unwrap() {
        binlogue::Body::Gtid(gtid) => gtid.immediate_commit_time(),
        _ => None,
    }
}

#[test]
fn a_gtid_set_that_selects_nothing_says_which_the_input_has() {
    const UUID: &str = "b1e0c0de-7e57-4da7-a000-5e2f00d1ce84";
    let count = common::listed_events(SHOP).iter().filter(|event| event.2 == "Gtid").count();
    for command in ["rows", "mysqlbinlog"] {
        let stderr = run(SHOP, &[command, "--include-gtids", &format!("{UUID}:99")]).2;
        assert_says(&stderr, &format!("have the GTIDs {UUID}:1-{count}"));
    }
    assert_says(&rows("mysql84-anonymous-gtids", &["--include-gtids", &format!("{UUID}:1")]).stderr, "have no GTIDs");
}

#[test]
fn versioning_by_transaction_id_is_named_as_the_cause_of_a_logged_statement() {
    let stderr = rows(AUDITS[1], &["--database", "ledger"]).stderr;
    assert_says(&stderr, "system versioning by transaction id");
    assert!(!stderr.contains("binlog_format"), "{stderr}");
    assert_says(&rows(AUDITS[1], &["--database", "shop"]).stderr, "set binlog_format=ROW");
}

#[test]
fn threads_that_read_ranges_say_the_same() {
    for options in [
        &["--filter", "nmae = 1 OR id = 'a'"][..],
        &["--filter", "id > 100"],
        &["--filter", "id = 43", "--op", "insert"],
        &["--server-id", "9", "--stop-datetime", "2100-01-01", "--exclude-gtids", "0-1-1"],
        &["--grep", "price = 0"],
    ] {
        for case in [SHOP, AUDITS[0], "mysql84-row-images"] {
            let with = |threads| run(case, &[&["rows", "--batch-bytes=1", threads], options].concat());
            assert_eq!(with("--threads=1"), with("--threads=4"), "{case} {options:?}");
        }
    }
}
