//! The selection options, through the command line, against what `SELECT` saw.

mod filters;
mod messages;

use serde_json::{Value, json};

use crate::common;

struct Run {
    changes: Vec<Value>,
    statements: Vec<String>,
    gtids: Vec<String>,
    stderr: String,
    code: i32,
}

fn rows(case: &str, options: &[&str]) -> Run {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_binlogue"));
    command.env("TZ", "Asia/Shanghai").args(["rows", "--format", "json"]).args(options).args(common::logs_of(case));
    let output = command.output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let lines: Vec<Value> = stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let texts = |key| lines.iter().filter_map(|line| Some(line[key].as_str()?.to_owned())).collect::<Vec<_>>();
    let (mut gtids, changes) = (texts("gtid"), lines.iter().filter(|line| line["op"] != "statement"));
    gtids.dedup();
    let statements = lines.iter().filter(|line| line["op"] == "statement");
    Run {
        changes: changes.map(essence).collect(),
        statements: statements.map(|line| line["sql"].as_str().unwrap().to_owned()).collect(),
        gtids,
        stderr: String::from_utf8(output.stderr).unwrap(),
        code: output.status.code().unwrap(),
    }
}

fn essence(change: &Value) -> Value {
    json!([change["op"], change["database"], change["table"], change["before"], change["after"]])
}

#[track_caller]
fn assert_selects(case: &str, options: &[&str], wanted: impl Fn(&Value) -> bool) -> Run {
    let expected: Vec<_> = common::selected(case).iter().filter(|change| wanted(change)).map(essence).collect();
    let run = rows(case, options);
    assert_eq!((run.code, &run.changes), (0, &expected), "{case} {options:?}: {}", run.stderr);
    run
}

fn has(change: &Value, column: &str, value: &Value) -> bool {
    ["before", "after"].iter().any(|image| change[image].get(column) == Some(value))
}

fn is_order(change: &Value) -> bool {
    change["table"] == "orders"
}

/// Any command, on a case's logs. Gives its exit code, and what it wrote to standard output and standard error.
fn run(case: &str, arguments: &[&str]) -> (i32, String, String) {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_binlogue"));
    let output = command.args(arguments).args(common::logs_of(case)).output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    (output.status.code().unwrap(), text(&output.stdout), text(&output.stderr))
}

const SHOP: &str = "mysql84-shop";
const AUDITS: [&str; 2] = ["ambiguous/mysql84-audit", "ambiguous/mariadb-audit"];

#[test]
fn a_table_glob_selects_its_rows_and_its_ddl() {
    for pattern in ["shop.orders", "*.ord*", "sh?p.*r*d*s", "`shop`.`orders`"] {
        let run = assert_selects(SHOP, &["--table", pattern], is_order);
        assert_eq!(run.statements.len(), 2, "{:?}", run.statements);
        assert!(run.statements.iter().all(|sql| sql.contains("TABLE orders")));
    }
    assert_selects(SHOP, &["-d", "shop", "-T", "orders"], is_order);
    assert_selects(SHOP, &["--table", "shop.orders", "--table", "shop.c*"], |_| true);
    assert_selects(SHOP, &["--database", "shop", "--database", "other"], |_| true);
}

#[test]
fn a_name_that_matches_nothing_gets_a_warning() {
    for options in [["--database", "Shop"], ["--table", "shop.`ord*`"], ["--table", "shop.order"]] {
        let run = assert_selects(SHOP, &options, |_| false);
        assert!(run.statements.is_empty() && run.stderr.contains("selected table"), "{}", run.stderr);
    }
    assert!(assert_selects(SHOP, &["--where", "idd=42"], |_| false).stderr.contains("has a column \"idd\""));
}

#[test]
fn where_shows_one_rows_history() {
    for case in [SHOP, "mysql57-shop", "mariadb-shop"] {
        for condition in ["id=42", "ID=42.0", "@1=4.2e1", "id = '42'"] {
            assert_selects(case, &["--where", condition], |change| has(change, "id", &json!(42)));
        }
    }
    assert_selects(SHOP, &["--where", "price=12.5"], |change| has(change, "price", &json!("12.50")));
}

#[test]
fn several_conditions_must_hold_in_one_image() {
    assert_selects(SHOP, &["--where", "status=new", "--where", "price=12.5"], |_| false);
    assert_selects(SHOP, &["--where", "status=new", "--where", "id=42"], |change| {
        has(change, "id", &json!(42)) && has(change, "status", &json!("new"))
    });
}

#[test]
fn where_cuts_rows_out_of_compressed_and_partial_events() {
    for case in ["mariadb-compressed", "mysql84-compressed", "mysql84-partial-json", "mysql84-row-images"] {
        for id in 1..=3 {
            assert_selects(case, &["--where", &format!("id={id}")], |change| has(change, "id", &json!(id)));
        }
    }
}

#[test]
fn where_sees_the_document_that_a_json_diff_makes() {
    let changes = common::selected("mysql84-partial-json");
    let document = &changes.iter().find(|change| change["op"] == "update").unwrap()["after"]["j"];
    let condition = format!("j={}", document.as_str().unwrap());
    assert_selects("mysql84-partial-json", &["--where", &condition], |change| has(change, "j", document));
}

#[test]
fn where_finds_a_value_of_every_type_as_select_gave_it() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let mut tried = std::collections::HashSet::new();
    for change in common::selected("mysql84-types").iter().rev().filter(|change| change["op"] == "insert") {
        for (column, value) in change["after"].as_object().unwrap() {
            let text = match value {
                Value::Null => "NULL".to_owned(),
                Value::String(text) => text.clone(),
                Value::Object(binary) if binary.contains_key("srid") => continue,
                Value::Object(binary) => {
                    let bytes = BASE64_STANDARD.decode(binary["base64"].as_str().unwrap()).unwrap();
                    bytes.iter().fold("0x".to_owned(), |hex, byte| hex + &format!("{byte:02x}"))
                }
                number => number.to_string(),
            };
            let table = format!("lab.{}", change["table"].as_str().unwrap());
            if text.len() < 200 && !text.contains('\0') && tried.insert(format!("{table}.{column} {}", value.is_null()))
            {
                let options = ["--table", &table, "--where", &format!("{column}={text}")];
                assert_selects("mysql84-types", &options, |c| c["table"] == change["table"] && has(c, column, value));
            }
        }
    }
    assert!(tried.len() > 50);
}

#[test]
fn canals_patterns_match_the_whole_name_in_any_case() {
    for filter in [r"shop\.orders", r"x\.y,SHOP\.Ord.*", r"shop\.[a-r]{1,5}s", r"shop\.(order|orders)"] {
        assert!(assert_selects(SHOP, &["--canal-filter", filter], is_order).stderr.is_empty());
    }
    assert_selects(SHOP, &["--canal-filter", ""], |_| true);
    assert_selects(SHOP, &["--canal-filter", r".*\..*", "--canal-black-filter", r"shop\.c.*"], is_order);
    // Canal's matcher settles for the first branch, which is not the whole name.
    assert_selects(SHOP, &["--canal-filter", r"shop\.order|shop\.orders"], |_| false);
}

#[test]
fn a_canal_pattern_that_can_match_no_table_gets_the_intended_one() {
    for filter in ["shop", r"shop\.*", r"x\.y, shop\..*", r"shop\\..*"] {
        let run = assert_selects(SHOP, &["--canal-filter", filter], |_| false);
        assert!(run.stderr.contains(r"did you mean 'shop\..*'?"), "{filter}: {}", run.stderr);
        assert_eq!(run.statements, ["CREATE DATABASE shop"]);
    }
}

#[test]
fn the_last_of_maxwells_rules_decides_but_cannot_undo_a_blacklist() {
    for filter in [
        "exclude: *.*, include: shop.orders",
        "EXCLUDE: 'shop'./tom/",
        "exclude: *.* include: `shop`.\"o.*\",",
        "blacklist: shop.customers, include: *.*",
        "exclude: shop.customers, exclude: shop.Orders, exclude: my-db.*",
    ] {
        assert_selects(SHOP, &["--maxwell-filter", filter], is_order);
    }
    assert!(
        assert_selects(SHOP, &["--maxwell-filter", "include: shop.orders"], |_| true).stderr.contains("exclude: *.*")
    );
}

#[test]
fn maxwells_column_rules_see_the_new_row_or_the_deleted_one() {
    let data = |change: &Value| change[if change["op"] == "delete" { "before" } else { "after" }].clone();
    let select = |filter, wanted: &dyn Fn(Value) -> bool| {
        assert_selects(SHOP, &["--maxwell-filter", filter], |change| wanted(data(change)));
    };
    select("exclude: *.*, include: shop.orders.status = paid", &|row| row["status"] == "paid");
    select("exclude: *.*.price = '12.50'", &|row| row["price"] != "12.50");
    select("exclude: *.*.city = null", &|row| row.get("city") != Some(&Value::Null));
    select("exclude: *.*.city = *, include: *.*.city = /yo/", &|row| row.get("city").is_none_or(|city| city == "Lyon"));
    select("exclude: *.*.status = paid, include: shop.*", &|_| true);
}

#[test]
fn maxwells_column_rules_see_a_tiny_decimal_with_javas_exponent() {
    let options = ["--maxwell-filter", "exclude: *.*, include: lab.decimals.fraction = 1E-9"];
    let run = assert_selects("mysql84-types", &options, |change| change["after"]["fraction"] == "0.000000001");
    assert!(!run.changes.is_empty());
}

/// The expected lists are what mariadb-binlog 10.11 prints.
#[test]
fn mariadb_gtid_positions_start_exclusive_and_stop_inclusive() {
    assert_eq!(rows("mariadb-gtids", &["--stop-position=0-1-4"]).gtids, ["0-1-1", "0-1-2", "0-1-3", "0-9-4"]);
    let later = ["7-1-5000000000", "4000000000-9-1", "0-9-5", "0-9-6", "0-9-7"];
    assert_eq!(rows("mariadb-gtids", &["--start-position=0-1-4"]).gtids, later);
}

#[test]
fn a_bare_position_is_in_the_first_file_for_start_and_the_last_for_stop() {
    let (first, second) =
        (rows(SHOP, &["--stop-position=4"]), rows(SHOP, &["--start-position=/logs/mysql-bin.000002:4"]));
    assert_eq!(first.changes.len(), 6, "the shop's script changes six rows before it rotates");
    assert_eq!(
        [first.changes, second.changes].concat(),
        assert_selects(SHOP, &["--start-position=4"], |_| true).changes
    );
}

/// The warning about an empty range says how the start was read.
#[track_caller]
fn assert_time(zone: &str, text: &str, expected: &str) {
    let stderr = rows(SHOP, &["--time-zone", zone, "--start-datetime", text, "--stop-datetime", "@1"]).stderr;
    assert!(stderr.contains(&format!("the start, {expected},")), "{text}: {stderr}");
}

#[test]
fn every_spelling_of_a_time_gives_the_same_instant() {
    let by_mysqlbinlog = "2026-12-20 14:30:00|2026-12-20T14:30|26-12-20 14:30:0|2026/12/20 14.30.00|2026-12-20 14-30-00|\
                          20261220143000|261220143000|2612201430|20261220T143000";
    let others = "261220 14:30:00|2026-12-20T06:30:00Z|2026-12-20 06:30:00 UTC|2026-12-20T01:30-05:00|20261220T013000-0500|\
                  2026-12-20 15:30:00 +09|2026-12-20T01:30-05|1797748200|1797748200000|1797748200000000|@1797748200";
    for text in by_mysqlbinlog.split('|').chain(others.split('|')) {
        assert_time("local", text, "2026-12-20T14:30:00+08:00");
    }
    assert_time("UTC", "261220  4:30:00", "2026-12-20T04:30:00Z");
    assert_time("-03:30", "2026-12-20", "2026-12-20T00:00:00-03:30");
    assert_time("Europe/Paris", "20260720", "2026-07-20T00:00:00+02:00");
    for text in ["2026-12-20 06:30:00.25", "20261220063000.25", "1797748200.25", "1797748200250"] {
        assert_time("UTC", text, "2026-12-20T06:30:00.250000Z");
    }
}

#[test]
fn a_time_beyond_the_range_of_a_binlog_selects_everything() {
    assert_selects(SHOP, &["--start-datetime", "1970-01-01", "--stop-datetime", "9999-12-31 23:59:59"], |_| true);
}

#[test]
fn a_bad_value_exits_with_2_and_names_its_option() {
    for (option, value, advice) in [
        ("--table", "orders", "*.orders"),
        ("--table", "a.b.c", "backquotes"),
        ("--where", "id>=4", "COLUMN=VALUE"),
        ("--grep", "(", "unclosed"),
        ("--op", "truncate", "statement"),
        ("--start-position", "soon", "FILE:OFFSET"),
        ("--stop-position", "3e11fa47-71ca-11e1-9e33-c80aa9429562:15", "--include-gtids"),
        ("--include-gtids", "3e11fa47:1", "3e11fa47"),
        ("--start-datetime", "2026-02-30 00:00:00", "not a valid time"),
        ("--start-datetime", "2026-12", "not a valid time"),
        ("--stop-datetime", "1991-09-15 01:30:00", "occurs twice"),
        ("--stop-datetime", "1991-04-14 02:30:00", "never occurs"),
        ("--time-zone", "Mars/Olympus", "not a time zone"),
        ("--canal-filter", r"(?!test).*\..*", "look-around"),
        ("--maxwell-filter", "include: shop", "'.*'"),
        ("--maxwell-filter", "exclude: /sh", "closing"),
    ] {
        let run = rows(SHOP, &[option, value]);
        assert_eq!(run.code, 2, "{value}");
        assert!(run.stderr.contains(option) && run.stderr.contains(advice), "{}", run.stderr);
    }
}
