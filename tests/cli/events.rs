//! `binlogue events`, against `SHOW BINLOG EVENTS`.

use std::fs;
use std::path::PathBuf;

use binlogue::EventType;
use serde_json::{Value, json};

use crate::common::{log_without_crcs, logs_of, raw_event, sorted_entries, testdata};

fn run(options: &[&str], files: &[PathBuf]) -> assert_cmd::assert::Assert {
    assert_cmd::Command::new(env!("CARGO_BIN_EXE_binlogue")).arg("events").args(options).args(files).assert()
}

fn json_events(case: &str) -> Vec<Value> {
    let output = run(&["--format", "json"], &logs_of(case)).success();
    serde_json::Deserializer::from_slice(&output.get_output().stdout).into_iter().map(Result::unwrap).collect()
}

/// The cases that have the server's listing and can be read without a key.
fn listed_cases() -> Vec<PathBuf> {
    let cases: Vec<_> = sorted_entries(&testdata(""))
        .chain(sorted_entries(&testdata("answers")))
        .filter(|case| case.join("events.tsv").exists() && !case.to_string_lossy().ends_with("-encrypted"))
        .collect();
    assert!(cases.len() > 50);
    cases
}

fn escaped_lines(bytes: &[u8]) -> Vec<String> {
    bytes.split(|&byte| byte == b'\n').map(|line| line.escape_ascii().to_string()).collect()
}

#[test]
fn piped_output_equals_show_binlog_events() {
    for case in listed_cases() {
        let ours = escaped_lines(&run(&[], &logs_of(case.to_str().unwrap())).success().get_output().stdout);
        let servers = escaped_lines(&fs::read(case.join("events.tsv")).unwrap());
        for (ours, servers) in ours.iter().zip(&servers) {
            assert_eq!(ours, servers, "{}", case.display());
        }
        assert_eq!(ours.len(), servers.len(), "{}", case.display());
    }
}

#[test]
fn json_has_an_object_for_each_event_that_the_server_lists() {
    for case in listed_cases() {
        let listing = fs::read(case.join("events.tsv")).unwrap();
        let listing = String::from_utf8_lossy(&listing);
        let objects = json_events(case.to_str().unwrap());
        assert_eq!(objects.len(), listing.lines().count());
        for (object, line) in objects.iter().zip(listing.lines()) {
            // The server puts an unpacked event at its payload's end. JSON gives the start, which one can seek to.
            let pos = if object["in_payload"] == true { "end_pos" } else { "pos" };
            let columns = ["file", pos, "type", "server_id", "end_pos"].map(|key| object[key].to_string());
            assert!(line.starts_with(&(columns.join("\t").replace('"', "") + "\t")), "{object} against {line}");
            assert!(object["status_vars"]["undecoded"].is_null(), "{object}");
        }
    }
}

#[test]
fn json_shows_the_values_that_the_session_set() {
    for case in ["mysql57-statements", "mysql84-statements", "mariadb-statements"] {
        let objects = json_events(case);
        let variables: serde_json::Map<_, _> = objects
            .iter()
            .filter(|object| object["type"] == "User var")
            .map(|object| (object["name"].as_str().unwrap().to_owned(), object["value"].clone()))
            .collect();
        let expected = json!({
            "text": "é's", "latin": "é", "bytes": {"base64": "AP8="}, "empty": "", "signed": -5, "unsigned": u64::MAX,
            "real": 1.5e-7, "decimal": "-12.340", "nothing": null, "odd`name": 1,
        });
        assert_eq!(Value::from(variables), expected, "{case}");
        let latin1 = "CREATE TABLE menu (id INT PRIMARY KEY, café VARCHAR(10) COMMENT 'crème')";
        assert!(objects.iter().any(|object| object["sql"] == latin1), "{case}");
        let loads: Vec<_> = objects.iter().filter(|object| object["type"] == "Execute_load_query").collect();
        assert_eq!(loads.iter().map(|load| &load["replace_duplicates"]).collect::<Vec<_>>(), [false, true]);
        assert_eq!(loads[0]["file_clause"], " INFILE 'small.tsv' INTO", "{case}");
    }
}

#[test]
fn events_before_a_cut_are_printed_and_the_exit_code_is_3() {
    let case = testdata("mysql84-stop");
    let folder = tempfile::tempdir().unwrap();
    let (cut, log) = (folder.path().join("mysql-bin.000001"), fs::read(&logs_of(case.to_str().unwrap())[0]).unwrap());
    fs::write(&cut, &log[..log.len() - 1]).unwrap();
    let listing = fs::read_to_string(case.join("events.tsv")).unwrap();
    let before_stop: String = listing.split_inclusive('\n').take_while(|line| !line.contains("\tStop\t")).collect();
    run(&[], &[cut]).code(3).stdout(before_stop);
}

#[test]
fn an_event_that_cannot_be_decoded_is_listed_with_its_position_and_the_exit_code_is_1() {
    let folder = tempfile::tempdir().unwrap();
    let (path, log) =
        (folder.path().join("log"), [log_without_crcs("mysql84"), raw_event(EventType::XID, &[1])].concat());
    fs::write(&path, &log).unwrap();
    let run = run(&[], &[path]).code(1);
    let (offset, output) = (log.len() - 20, run.get_output());
    assert!(output.stdout.ends_with(format!("log\t{offset}\tXid\t1\t{}\t\n", log.len()).as_bytes()));
    assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("offset {offset}, Xid event")));
}
