//! `--filter`, `--op`, `--thread-id`, `--server-id` and `--grep`. `tools/differential` compares the types.

use binlogue::{Options, Reader, Selection};
use serde_json::{Value, json};

use super::{AUDITS, SHOP, assert_selects, common, has, is_order, rows, run};

fn price(image: &Value) -> Option<f64> {
    image["price"].as_str()?.parse().ok()
}

fn in_either(change: &Value, holds: impl Fn(&Value) -> bool) -> bool {
    [&change["before"], &change["after"]].into_iter().any(|image| !image.is_null() && holds(image))
}

#[test]
fn a_filter_has_to_hold_in_one_image() {
    for case in [SHOP, "mysql57-shop", "mariadb-shop"] {
        let filter = "status IN ('new', 'shipped') AND price BETWEEN 10 AND 24.9";
        let run = assert_selects(case, &["--filter", filter], |change| {
            in_either(change, |it| it["status"] != "paid" && price(it).is_some_and(|it| (10.0..=24.9).contains(&it)))
        });
        assert_eq!((run.changes.len(), run.stderr.as_str()), (4, ""));
    }
    assert_selects(SHOP, &["--filter", "status = 'new' AND price = 12.5"], |_| false);
    // Each option has its own choice of image.
    assert_selects(SHOP, &["--filter", "status = 'new'", "--filter", "price = 12.5"], |change| {
        has(change, "status", &json!("new")) && has(change, "price", &json!("12.50"))
    });
}

#[test]
fn a_filter_is_read_however_it_is_typed() {
    for filter in
        ["WHERE id=42;", "42 = `ID`", "@1 = '42' -- the key", "(id\r\n<=> /* the key */ +42.0)", "-1<0 and id=0x2a"]
    {
        assert_selects(SHOP, &["--filter", filter], |change| has(change, "id", &json!(42)));
    }
}

#[test]
fn old_and_new_name_one_image() {
    assert_selects(SHOP, &["--filter", "new.price < OLD.price"], |change| {
        price(&change["after"]).zip(price(&change["before"])).is_some_and(|(new, old)| new < old)
    });
    // An image that a change lacks is not one of NULLs.
    assert_selects(SHOP, &["--filter", "old.city IS NULL"], |change| change["op"] == "delete");
    assert_selects(SHOP, &["--filter", "new.id = 3"], |change| change["after"]["id"] == 3);
}

#[test]
fn neither_null_nor_a_missing_column_is_true_or_false() {
    assert_selects(SHOP, &["--filter", "NOT city = 'Lyon'"], |change| has(change, "city", &json!("杭州")));
    assert_selects(SHOP, &["--filter", "id NOT IN (1, NULL)"], |_| false);
    // The orders get their `note` late.
    assert_selects(SHOP, &["--filter", "note IS NULL"], |change| has(change, "note", &Value::Null));
    assert_selects(SHOP, &["--filter", "note LIKE 'leave%' OR id = 43"], |change| {
        change["after"]["note"].is_string() || has(change, "id", &json!(43))
    });
}

#[test]
fn a_filter_reads_a_timestamp_in_the_zone_that_is_given() {
    for options in [
        &["--filter", "updated = '2026-03-14 15:52:30'"][..],
        &["--filter", "updated = '2026-03-14 23:52:30'", "--time-zone", "Asia/Shanghai"],
        &["--filter", "updated = '2026-03-14T23:52:30+08:00'", "--time-zone", "-03:30"],
    ] {
        assert_selects(AUDITS[0], options, |change| has(change, "id", &json!(41)));
    }
}

#[test]
fn a_syntax_error_points_at_its_place() {
    let deep = format!("{}id = 1", "NOT (".repeat(20_000));
    for (filter, message) in [
        ("id == 42", "at character 5, near \"= 42\": expected a column or a value"),
        ("name = '西' AND", "at character 15, the end: expected a column or a value"),
        ("(id = 1", "at character 8, the end: expected AND, OR or )"),
        ("id = 1 id = 2", "at character 8, near \"id = 2\": expected AND, OR or the end"),
        ("id IN ()", "at character 8"),
        ("id", "at character 3, the end: expected =, "),
        ("", "at character 1"),
        ("name = 'Zoë", "at character 8, near \"'Zoë\": a quote or a comment is not closed"),
        ("name = ‘Zoë’", "straight quotes"),
        ("placed_at > 2026-03-14", "at character 13, near \"2026-03-14\": a date or a time goes in quotes"),
        ("LOWER(name) = 'a'", "functions are not supported"),
        ("orders.id = 1", "--table"),
        (&deep, "nested more than 128 deep"),
    ] {
        let run = rows(SHOP, &["--filter", filter]);
        assert!(run.code == 2 && run.stderr.contains("--filter: ") && run.stderr.contains(message), "{}", run.stderr);
    }
    let allowed = format!("{}id = 42{}", "(".repeat(128), ")".repeat(128));
    assert_selects(SHOP, &["--filter", &allowed], |change| has(change, "id", &json!(42)));
}

/// The ids of the selected rows of `mysql84-shop`'s first log, in which order 41's date is damaged, and the warnings.
fn with_a_damaged_date(filter: &str) -> (Vec<i64>, String) {
    let mut log = std::fs::read(&common::logs_of(SHOP)[0]).unwrap();
    let events = common::events_of(SHOP);
    let changes = common::changes_in(&events);
    let date = changes.iter().find_map(|change| change.after()?.get("placed_at")?.as_bytes()).unwrap();
    let at = log.windows(date.len()).position(|bytes| bytes == date).unwrap();
    log[at..at + date.len()].fill(0xff);
    let reader = Reader::from_bytes(log).with_options(Options::new().verify_checksums(false));
    let mut changes = reader.changes().select(Selection::new().filter(filter).unwrap());
    let mut ids = Vec::new();
    for change in changes.by_ref().map(Result::unwrap) {
        let rows = change.rows().unwrap().into_iter().flatten();
        ids.extend(rows.map(|row| row.unwrap().after().unwrap().get("id").unwrap().convert::<i64>().unwrap()));
    }
    (ids, changes.take_warnings().iter().map(ToString::to_string).collect())
}

#[test]
fn damage_counts_only_in_a_column_that_decides_and_then_hides_no_row() {
    assert_eq!(with_a_damaged_date("price < 20"), (vec![42, 42], String::new()));
    assert_eq!(with_a_damaged_date("placed_at > '2000-01-01' AND id = 42"), (vec![42, 42], String::new()));
    for filter in ["placed_at < '2000-01-01'", "NOT placed_at > '2000-01-01'"] {
        let (ids, warnings) = with_a_damaged_date(filter);
        assert!(ids == [41] && warnings.contains("\"placed_at\" is damaged"), "{ids:?} {warnings}");
    }
}

#[test]
fn op_selects_kinds_of_change() {
    for case in [SHOP, "mariadb-compressed", "mysql84-partial-json"] {
        let run = assert_selects(case, &["--op", "delete", "--op", "update"], |change| change["op"] != "insert");
        assert!(run.statements.is_empty() && !run.changes.is_empty());
        assert_eq!(assert_selects(case, &["--op", "statement"], |_| false).statements, rows(case, &[]).statements);
    }
}

/// The connection that ran the statement, from its `Query` event.
fn thread_of(case: &str, start: &str) -> String {
    let thread = |event: &binlogue::Event| match event.body().unwrap() {
        binlogue::Body::Query(query) if query.sql().starts_with(start.as_bytes()) => Some(query.thread_id()),
        _ => None,
    };
    common::events_of(case).iter().find_map(thread).unwrap().to_string()
}

#[test]
fn thread_id_selects_one_session() {
    // `audit.sql` makes its tables and its first four changes in one session, and runs its DML as text in the last.
    let [first, last] = ["CREATE DATABASE shop", "TRUNCATE"].map(|start| thread_of(AUDITS[0], start));
    let run = rows(AUDITS[0], &["--thread-id", &first]);
    assert_eq!((&run.changes[..], run.statements.len()), (&rows(AUDITS[0], &[]).changes[..4], 6));
    let run = assert_selects(AUDITS[0], &["--thread-id", &last], |_| false);
    assert_eq!(run.statements, rows(AUDITS[0], &[]).statements[6..]);

    let run = assert_selects(AUDITS[1], &["--thread-id", &thread_of(AUDITS[1], "TRUNCATE")], |_| false);
    assert_eq!(run.statements, rows(AUDITS[1], &[]).statements[6..]);
    assert!(run.stderr.contains("the log has no thread id for them"), "{}", run.stderr);
}

#[test]
fn server_id_selects_by_origin() {
    for case in AUDITS {
        assert!(assert_selects(case, &["--server-id", "7"], |change| change["table"] == "leads").statements.is_empty());
        assert_selects(case, &["--server-id", "1", "--server-id", "7"], |_| true);
        assert!(assert_selects(case, &["--server-id", "2"], |_| false).stderr.contains("the server ids [1, 7]"));
    }
}

#[test]
fn grep_selects_statements_and_the_rows_that_they_made() {
    for case in AUDITS {
        let run = assert_selects(case, &["--grep", "(?i)^update orders.*id = 4[23]"], |change| {
            change["op"] == "update" && has(change, "id", &json!(43))
        });
        assert_eq!(run.statements, ["UPDATE orders SET price = 0 WHERE id = 42"]);
        assert!(run.stderr.contains("their SQL is not in the log"), "{}", run.stderr);
    }
    let run = assert_selects("mysql84-statements", &["--grep", "crème", "--grep", "nothing like it"], |_| false);
    assert!(matches!(&run.statements[..], [sql] if sql.starts_with("CREATE TABLE menu")));
    for options in [&["--grep", "price = 0$"][..], &["--grep", "price = 0$", "--uncommitted"]] {
        assert_selects(SHOP, options, |change| {
            is_order(change) && change["after"]["price"] == "0.00" && change["before"]["price"] != "0.00"
        });
    }
}

#[test]
fn every_command_takes_a_filter() {
    let options = ["--filter", "new.price = 0 AND old.price > 20", "--op", "update"];
    let output = |command: &[&str]| {
        let (code, stdout, stderr) = run(SHOP, &[command, &options].concat());
        assert_eq!(code, 0, "{command:?}: {stderr}");
        stdout
    };
    let undo = output(&["undo"]);
    assert!(undo.contains("= 24.90") && undo.contains("= 149.99") && undo.matches("\nUPDATE ").count() == 2, "{undo}");
    assert_eq!(output(&["mysqlbinlog", "-v"]).matches("### UPDATE").count(), 2);
    assert_eq!(output(&["txns", "--format", "json"]).lines().count(), 1);
    assert_eq!(output(&["events"]).matches("_rows\t").count(), 1);
    for command in ["check", "stats"] {
        assert_ne!(output(&[command]), run(SHOP, &[command]).1);
    }

    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("extract.bin");
    output(&["extract", "--output", log.to_str().unwrap()]);
    let events: Vec<_> = Reader::open(&log).unwrap().map(Result::unwrap).collect();
    let id = |change: &binlogue::RowChange<'_>| change.after().unwrap().get("id").unwrap().convert::<i64>().unwrap();
    assert_eq!(Vec::from_iter(common::changes_in(&events).iter().map(id)), [41, 43]);
}

#[test]
fn undo_minds_only_the_statements_of_the_selected_session() {
    let [first, last] = ["CREATE DATABASE shop", "TRUNCATE"].map(|start| thread_of(AUDITS[0], start));
    let (code, stdout, stderr) = run(AUDITS[0], &["undo", "--table", "shop.orders", "--thread-id", &first]);
    assert_eq!((code, stdout.matches("\nDELETE ").count()), (0, 3), "{stderr}");
    for options in [["--thread-id", &last], ["--op", "update"], ["--filter", "id = 41"]] {
        let (code, stdout, stderr) = run(AUDITS[0], &[&["undo", "--table", "shop.orders"][..], &options].concat());
        assert!(code == 1 && stdout.is_empty() && stderr.contains("logged as a statement"), "{options:?}: {stderr}");
    }
}
