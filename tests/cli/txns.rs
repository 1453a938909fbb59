//! `binlogue txns` against `SHOW BINLOG EVENTS` and `SELECT`.

use crate::common::listing::{REPLICA, before_the_incident, replica_answers};
use crate::common::listing::{counted, counted_by_select, json_of, listed_cases, listed_transactions, run_on};
use serde_json::{Value, json};

#[test]
fn transactions_have_the_bounds_gtids_outcomes_and_rows_that_the_server_reports() {
    for case in listed_cases() {
        let (printed, listed) = (json_of(&case, &["txns"]), listed_transactions(&case));
        assert_eq!(printed.len(), listed.len(), "{case}");
        for (printed, events) in printed.iter().zip(listed) {
            let (first, last) = (&events[0], events.last().unwrap());
            let outcome = match &*last.info {
                info if info.starts_with("XA PREPARE") => "prepare",
                info if info.starts_with("XA ROLLBACK") || info == "ROLLBACK" => "rollback",
                _ => "commit",
            };
            let is_compressed = events.iter().any(|event| event.kind == "Transaction_payload");
            let fields = ["file", "pos", "end_pos", "bytes", "gtid", "outcome", "compressed"];
            assert_eq!(
                Value::from_iter(fields.map(|field| printed[field].clone())),
                json!([first.file, first.pos, last.end, last.end - first.pos, first.gtid(), outcome, is_compressed]),
                "{case}"
            );
        }
        if let Some(selected) = counted_by_select(&case) {
            assert_eq!(counted(&printed), selected, "{case}");
        }
    }
}

#[test]
fn each_logged_statement_is_listed_once() {
    for case in ["mysql84-shop", "mariadb-shop", "mysql84-trigger", "mariadb-trigger", "mysql84-compressed"] {
        for (printed, events) in json_of(case, &["txns"]).iter().zip(listed_transactions(case)) {
            let texts = events.iter().filter(|event| matches!(&*event.kind, "Rows_query" | "Annotate_rows"));
            let texts = Vec::from_iter(texts.map(|event| event.info.trim_start_matches("# ").replace(r"\n", "\n")));
            if printed["rows"] != 0 {
                assert_eq!(printed["sql"], json!(texts), "{case}");
            }
        }
    }
}

#[test]
fn a_table_selects_the_transactions_that_touch_it() {
    let printed = json_of("mysql84-shop", &["txns", "--table", "shop.customers"]);
    let listed = listed_transactions("mysql84-shop");
    let touching = listed.iter().filter(|events| events.iter().any(|event| event.info.contains("customers")));
    assert_eq!(
        Vec::from_iter(printed.iter().map(|printed| json!([printed["pos"], printed["end_pos"]]))),
        Vec::from_iter(touching.map(|events| json!([events[0].pos, events.last().unwrap().end])))
    );
}

#[test]
fn the_outcome_of_a_selected_xa_transaction_is_listed_though_it_names_no_table() {
    for case in ["mysql57-xa", "mariadb-xa"] {
        // All but CREATE DATABASE.
        let listed = Vec::from_iter(listed_transactions(case).iter().skip(1).map(|events| json!(events[0].pos)));
        let printed = json_of(case, &["txns", "--table", "lab.steps"]);
        assert_eq!(Vec::from_iter(printed.iter().map(|printed| printed["pos"].clone())), listed);
        assert!(json_of(case, &["txns", "--table", "lab.other"]).is_empty());
    }
}

#[test]
fn text_is_one_line_a_transaction() {
    for case in ["mysql84-shop", "mysql84-statements", "mariadb-statements"] {
        let text = String::from_utf8(run_on(case, &["txns"]).stdout).unwrap();
        let listed = listed_transactions(case);
        assert_eq!(text.lines().count(), listed.len());
        for (line, events) in text.lines().zip(listed) {
            assert!(line.starts_with(&format!("{}:{}-{} ", events[0].file, events[0].pos, events.last().unwrap().end)));
            assert!(!line.contains(char::is_control), "{line}");
        }
    }
}

#[test]
fn lag_and_dependencies_are_those_that_mysqlbinlog_prints() {
    let (printed, answers) = (json_of(REPLICA, &["txns"]), replica_answers());
    let clocks: Vec<[i64; 4]> = serde_json::from_value(answers["clocks"].clone()).unwrap();
    let text = String::from_utf8(run_on(REPLICA, &["txns"]).stdout).unwrap();
    assert_eq!((printed.len(), text.lines().count()), (clocks.len(), clocks.len()));
    for ((printed, line), [awaited, own, original, immediate]) in printed.iter().zip(text.lines()).zip(clocks) {
        let (lag, parallel) = ((immediate - original) as f64 / 1e6, own - awaited - 1);
        let fields = ["last_committed", "sequence_number", "parallel_with", "lag_seconds"];
        assert_eq!(Value::from_iter(fields.map(|field| printed[field].clone())), json!([awaited, own, parallel, lag]));
        let time: jiff::Timestamp = printed["original_time"].as_str().unwrap().parse().unwrap();
        assert_eq!(time.as_microsecond(), original);
        assert_eq!(line.contains(&format!("; lag {lag:.3} s")), printed["server_id"] == 1, "{line}");
        assert_eq!(line.contains(&format!("; parallel with {parallel} before")), parallel > 0, "{line}");
    }
}

#[test]
fn mariadb_has_no_lag_and_is_parallel_within_a_group_commit() {
    let (printed, listed) = before_the_incident("txns");
    let ids = Vec::from_iter(listed.iter().map(|events| events[0].info.split_once(" cid=").map(|(_, id)| id)));
    assert!(printed.len() == ids.len() && ids.iter().flatten().count() > 1);
    for (index, (printed, id)) in printed.iter().zip(&ids).enumerate() {
        let earlier = ids[..index].iter().filter(|other| id.is_some() && *other == id).count();
        assert_eq!(
            json!([printed["lag_seconds"], printed["commit_id"], printed["parallel_with"]]),
            json!([null, id.map(|id| id.parse::<u64>().unwrap()), earlier])
        );
    }
}
