//! What `mysqlbinlog` refuses before its first line, and what the summaries make of odd logs.

use std::fs;

use binlogue::{ColumnType, EventType};

use crate::common::{logs_of, testdata};
use crate::robustness::build::{HEADER_LEN, TYPE_AT, Table, event, fixture, log, query, query_of, split, transaction};

/// The exit code and the output.
fn run(arguments: &[&str], input: Vec<u8>) -> (i32, String) {
    let output =
        assert_cmd::cargo::cargo_bin_cmd!("binlogue").args(arguments).arg("-").write_stdin(input).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8_lossy(&output.stdout).into())
}

const REFUSED: (i32, String) = (1, String::new());

#[test]
fn no_statement_of_a_renamed_database_still_reaches_the_old_one() {
    let renamed = |rule, sql| run(&["mysqlbinlog", "--rewrite-db", rule], log("mariadb", &[query(sql)]));
    for sql in ["DROP DATABASE SHOP", "TRUNCATE Shop.orders"] {
        assert_eq!(renamed("shop->copy", sql), REFUSED, "{sql}");
    }
    assert!(
        renamed("shop->copy", "SET STATEMENT lock_wait_timeout=5 FOR DROP DATABASE shop").1.contains("DATABASE `copy`")
    );
    let view = log("mariadb", &[query("CREATE VIEW shop.v AS SELECT Shop.id FROM Shop")]);
    let (_, printed) = run(&["mysqlbinlog", "--rewrite-db", "shop->copy", "--rewrite-db", "Shop->Shop"], view);
    assert!(printed.contains("CREATE VIEW `copy`.v AS SELECT Shop.id FROM Shop"), "{printed}");
    assert_eq!(renamed("old->copy", "CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW SET new.a = old.a"), REFUSED);
}

#[test]
fn a_database_whose_name_would_escape_its_quote_is_refused() {
    assert_eq!(run(&["mysqlbinlog"], log("mysql84", &[query_of(EventType::QUERY, "d\\", b"DROP TABLE t")])), REFUSED);
}

#[test]
fn the_tail_that_starts_a_relay_log_is_not_replayed() {
    let whole = fs::read(&logs_of("mariadb-relay")[1]).unwrap();
    let events = split(&whole);
    let [first, map] = [EventType::MARIADB_GTID, EventType::TABLE_MAP]
        .map(|wanted| events.iter().position(|event| event[TYPE_AT] == wanted.0).unwrap());
    assert_eq!(run(&["mysqlbinlog"], [&[&whole[..4]], &events[..first], &events[map..]].concat().concat()), REFUSED);
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_for_load_data_that_cannot_be_written_is_refused() {
    assert_eq!(run(&["mysqlbinlog", "--local-load", "/proc"], fixture("mysql84-statements")), REFUSED);
}

#[test]
fn a_compressed_file_is_not_overwritten() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, b"\x1f\x8b\x08\x00").unwrap();
    assert_eq!(run(&["mysqlbinlog", "-r", file.path().to_str().unwrap()], fixture("mysql84-shop")).0, 2);
    assert_eq!(fs::read(&file).unwrap().len(), 4);
}

#[test]
fn a_statement_is_listed_even_if_its_last_rows_are_not_selected() {
    let selected = Table::new(&[ColumnType::TINY.0], &[]);
    let other = Table { id: 2, name: "u".into(), ..selected.clone() };
    let mut unended = selected.rows(EventType::WRITE_ROWS_V1, &[0, 1]);
    unended[HEADER_LEN + 6] = 0;
    let statement = |sql: &str| {
        let text = event(EventType::ROWS_QUERY, &[&[1], sql.as_bytes()].concat());
        [
            text,
            selected.map(),
            other.map(),
            unended.clone(),
            unended.clone(),
            other.rows(EventType::WRITE_ROWS_V1, &[0, 1]),
        ]
        .concat()
    };
    let input = log("mysql84", &[transaction(&[statement("first"), statement("second")])]);
    assert!(run(&["txns", "--format", "json", "--table", "t.t"], input).1.contains(r#"["first","second"]"#));
}

#[test]
fn tidb_gets_ddl_that_names_an_ignored_database_first() {
    let (_, printed) = run(&["rows", "--format", "tidb"], log("mysql84", &[query("DROP TABLE mysql.x, shop.y")]));
    assert!(printed.contains("DROP TABLE"));
}

#[test]
fn canals_gtid_set_is_one_line() {
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("binlogue");
    let output =
        command.args(["rows", "--format", "canal", "--set", "gtidon=true"]).arg(testdata("mysql84-gtids")).unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.contains(",b1e0c0de-") && !printed.contains(",\\nb1e0c0de-"));
}
