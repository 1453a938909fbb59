//! `binlogue stats` against `SHOW BINLOG EVENTS` and `SELECT`.

use std::cmp::Reverse;

use crate::common::listing::{REPLICA, before_the_incident, replica_answers};
use crate::common::listing::{
    counted, counted_by_select, json_of, listed_cases, listed_events, listed_transactions, run_on,
};
use serde_json::{Value, json};

use crate::common;

fn sum(list: &Value, field: &str) -> u64 {
    list.as_array().unwrap().iter().map(|item| item[field].as_u64().unwrap()).sum()
}

fn places(list: &Value) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| json!([item["file"], item["pos"], item["bytes"]])).collect()
}

#[test]
fn totals_and_the_largest_transactions_are_those_that_the_server_lists() {
    for case in listed_cases() {
        let printed = json_of(&case, &["stats", "--top", "3"]);
        if let Some(selected) = counted_by_select(&case) {
            assert_eq!(counted(&printed), selected, "{case}");
        }
        let (stats, listed) = (&printed[0], listed_transactions(&case));
        let mut sizes = Vec::from_iter(listed.iter().map(|all| (&all[0], all.last().unwrap().end - all[0].pos)));
        let bytes: u64 = sizes.iter().map(|(_, bytes)| bytes).sum();
        assert_eq!(json!([stats["transactions"], stats["bytes"]]), json!([listed.len(), bytes]), "{case}");
        assert_eq!(sum(&stats["periods"], "bytes"), bytes, "{case}");
        sizes.sort_by_key(|(_, bytes)| Reverse(*bytes));
        let largest = sizes.iter().take(3).map(|(first, bytes)| json!([first.file, first.pos, bytes]));
        assert_eq!(places(&stats["largest_transactions"]), Vec::from_iter(largest), "{case}");
    }
}

#[test]
fn a_tables_bytes_are_those_of_its_rows_events() {
    for (case, table) in [("mysql84-shop", "orders"), ("mariadb-shop", "customers")] {
        let (events, stats) = (listed_events(case), &json_of(case, &["stats", "--table", &format!("shop.{table}")])[0]);
        let rows = events.windows(2).filter(|pair| pair[0].info.ends_with(&format!("(shop.{table})")));
        assert_eq!(sum(&stats["tables"], "bytes"), rows.map(|pair| pair[1].end - pair[1].pos).sum::<u64>());
    }
}

#[test]
fn the_largest_event_and_row_are_found() {
    let (stats, events) = (&json_of("mysql84-types", &["stats"])[0], listed_events("mysql84-types"));
    let event = events.iter().min_by_key(|event| Reverse(event.end - event.pos)).unwrap();
    assert_eq!(places(&stats["largest_events"])[0], json!([event.file, event.pos, event.end - event.pos]));

    // An INT, and two strings.
    let row = &json_of("mysql84-shop", &["stats", "--table", "shop.customers"])[0]["largest_rows"][0];
    let selected = &common::selected("mysql84-shop")[1]["after"];
    let bytes = 4 + selected["name"].as_str().unwrap().len() + selected["city"].as_str().unwrap().len();
    assert_eq!(json!([row["row"], row["bytes"]]), json!([2, bytes]));
}

#[test]
fn text_says_how_compressed_transactions_count_and_has_no_bars_in_a_pipe() {
    let text = String::from_utf8(run_on("mysql84-compressed", &["stats"]).stdout).unwrap();
    let payloads =
        listed_events("mysql84-compressed").iter().filter(|event| event.kind == "Transaction_payload").count();
    assert!(text.contains(&format!("Compressed transactions: {payloads}.")), "{text}");
    assert!(!text.contains('█'));
}

#[test]
fn lag_and_parallelism_follow_from_what_mysqlbinlog_prints() {
    let (stats, answers) = (&json_of(REPLICA, &["stats"])[0], replica_answers());
    let clocks: Vec<[i64; 4]> = serde_json::from_value(answers["clocks"].clone()).unwrap();
    // The first transaction is the replica's own.
    let lags = Vec::from_iter(clocks[1..].iter().map(|[.., original, immediate]| immediate - original));
    let [mean, max] = [lags.iter().sum::<i64>() / 6, *lags.iter().max().unwrap()].map(|micros| micros as f64 / 1e6);
    let lag = &stats["lag"];
    assert_eq!(json!([lag["transactions"], lag["mean_seconds"], lag["max_seconds"]]), json!([6, mean, max]));
    let slowest = json_of(REPLICA, &["txns"]).into_iter().find(|transaction| transaction["lag_seconds"] == max);
    assert_eq!(lag["max_pos"], slowest.unwrap()["pos"]);
    assert!(stats["periods"].as_array().unwrap().iter().any(|period| period["max_lag_seconds"] == max));

    // The three inserts can run at once. The update waits for the first of them.
    assert_eq!(Vec::from_iter(clocks.iter().map(|clock| clock[0])), [0, 1, 2, 3, 3, 3, 4]);
    assert_eq!(stats["parallelism"], json!({"mean": 7.0 / 5.0, "max": 3}));
    let text = String::from_utf8(run_on(REPLICA, &["stats"]).stdout).unwrap();
    assert!(text.contains(&format!("{mean:.3} s on average, and {max:.3} s at ")), "{text}");
    assert!(text.contains("1.4 on average, 3 at most") && text.contains("max lag"), "{text}");
}

#[test]
fn parallelism_stops_at_the_end_of_a_file_and_of_a_group_commit() {
    // By mysqlbinlog, the fifth of the first file's six and the third of the second's five need not wait.
    let stats = &json_of("mysql84-shop", &["stats"])[0];
    assert_eq!(json!([stats["lag"], stats["parallelism"]]), json!([null, {"mean": 11.0 / 9.0, "max": 2}]));

    let (printed, listed) = before_the_incident("stats");
    assert_eq!(listed.iter().filter(|events| events[0].info.contains(" cid=")).count(), 2);
    let mean = listed.len() as f64 / (listed.len() - 1) as f64;
    assert_eq!(printed[0]["parallelism"], json!({"mean": mean, "max": 2}));
}

#[test]
fn top_bounds_the_tables_in_text_and_one_line_has_the_others() {
    let text = String::from_utf8(run_on("mysql84-types", &["stats", "--top", "2"]).stdout).unwrap();
    let lines = Vec::from_iter(text.split_once("  Tables\n").unwrap().1.lines().take_while(|line| !line.is_empty()));
    assert!(lines.len() == 3 && lines[2].ends_with("(other tables)"), "{text}");
    let inserts = lines.iter().map(|line| line.split_whitespace().nth(2).unwrap().parse::<usize>().unwrap());
    let selected = common::selected("mysql84-types");
    assert_eq!(inserts.sum::<usize>(), selected.iter().filter(|change| change["op"] == "insert").count());
}
