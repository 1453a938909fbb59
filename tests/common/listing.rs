//! A case's transactions, as the server's `SHOW BINLOG EVENTS` lists them, and a way to run the command line.

use std::process::Output;

use serde_json::Value;

use super::{logs_of, testdata};

/// A line of `events.tsv`.
#[derive(Clone, Debug)]
pub struct Listed {
    pub file: String,
    pub pos: u64,
    pub kind: String,
    pub end: u64,
    pub info: String,
}

impl Listed {
    pub fn starts_transaction(&self) -> bool {
        matches!(&*self.kind, "Gtid" | "Anonymous_Gtid" | "Gtid_tagged_log_event")
    }

    pub fn gtid(&self) -> Option<&str> {
        let mariadb = self.info.rsplit_once("GTID ").map(|(_, gtid)| gtid.split(' ').next().unwrap());
        mariadb.or_else(|| self.info.split('\'').nth(1)).filter(|gtid| *gtid != "ANONYMOUS")
    }
}

/// The cases that can be read to their end.
pub fn listed_cases() -> Vec<String> {
    let names = std::fs::read_dir(testdata("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let is_whole = |name: &str| !name.ends_with("encrypted") && !name.ends_with("incident");
    let cases = Vec::from_iter(names.filter(|name| is_whole(name) && testdata(name).join("events.tsv").exists()));
    assert!(cases.len() > 50);
    cases
}

pub fn listed_events(case: &str) -> Vec<Listed> {
    let bytes = std::fs::read(testdata(case).join("events.tsv")).unwrap();
    let event = |line: &str| {
        let [file, pos, kind, _, end, info] = *Vec::from_iter(line.splitn(6, '\t')) else { panic!("{line}") };
        let (pos, end) = (pos.parse().unwrap(), end.parse().unwrap());
        Listed { file: file.into(), pos, kind: kind.into(), end, info: info.into() }
    };
    String::from_utf8_lossy(&bytes).split_terminator('\n').map(event).collect()
}

pub fn listed_transactions(case: &str) -> Vec<Vec<Listed>> {
    const OUTSIDE: [&str; 6] = ["Format_desc", "Previous_gtids", "Gtid_list", "Binlog_checkpoint", "Rotate", "Stop"];
    let events = Vec::from_iter(listed_events(case).into_iter().filter(|event| !OUTSIDE.contains(&&*event.kind)));
    events.chunk_by(|_, next| !next.starts_transaction()).map(<[_]>::to_vec).collect()
}

/// Runs `binlogue` on a case's logs.
pub fn run_on(case: &str, arguments: &[&str]) -> Output {
    assert_cmd::cargo::cargo_bin_cmd!("binlogue").args(arguments).args(logs_of(case)).output().unwrap()
}

/// The objects that a successful run prints with `--format json`.
pub fn json_of(case: &str, arguments: &[&str]) -> Vec<Value> {
    let output = run_on(case, &[arguments, &["--format", "json"]].concat());
    assert!(output.status.success(), "{case} {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

/// Counts by `database.table` and field, from the `tables` of some objects.
pub fn counted(objects: &[Value]) -> std::collections::BTreeMap<String, u64> {
    let mut counts = std::collections::BTreeMap::new();
    for table in objects.iter().flat_map(|object| object["tables"].as_array().unwrap()) {
        for op in ["insert", "update", "delete"] {
            let key = format!("{}.{} {op:?}", table["database"], table["table"]);
            *counts.entry(key).or_default() += table[format!("{op}s")].as_u64().unwrap();
        }
    }
    counts.retain(|_, count| *count > 0);
    counts
}

/// The same counts from what `SELECT` saw, if the case logs no row that it takes back, and none as a statement.
pub fn counted_by_select(case: &str) -> Option<std::collections::BTreeMap<String, u64>> {
    let mut counts = std::collections::BTreeMap::new();
    for change in super::selected(case) {
        *counts.entry(format!("{}.{} {}", change["database"], change["table"], change["op"])).or_default() += 1;
    }
    (!["-xa", "-transactions", "-early-savepoint", "-savepoint-accent"].iter().any(|name| case.ends_with(name)))
        .then_some(counts)
}

/// The binlog of a replica that ran behind its source.
pub const REPLICA: &str = "delayed-replica";

/// What its servers and `mysqlbinlog` said.
pub fn replica_answers() -> Value {
    serde_json::from_slice(&std::fs::read(testdata(REPLICA).join("answers.json")).unwrap()).unwrap()
}

/// What a command prints of a MariaDB log that has a group commit and ends in an incident, and its transactions.
pub fn before_the_incident(command: &str) -> (Vec<Value>, Vec<Vec<Listed>>) {
    let case = "answers/mariadb-info";
    let incident = listed_events(case).into_iter().find(|event| event.kind == "Incident").unwrap();
    (json_of(case, &[command, "--stop-position", &incident.pos.to_string()]), listed_transactions(case))
}
