//! `binlogue rows --checkpoint FILE`

use std::collections::BTreeSet;
use std::fs;

use crate::common::{listed_events, logs_of};
use assert_cmd::cargo::cargo_bin_cmd;
use binlogue::Reader;

fn rows_in(folder: &std::path::Path, case: &str, options: &[&str]) -> String {
    let mut command = cargo_bin_cmd!("binlogue");
    command.current_dir(folder).args(["rows", "--format", "json"]).args(options).args(logs_of(case));
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

#[test]
fn runs_that_share_a_checkpoint_file_print_each_line_once() {
    for case in ["mysql57-transactions", "mariadb-xa", "mysql84-compressed", "mysql84-shop"] {
        let folder = tempfile::tempdir().unwrap();
        let rows = |options: &[&str]| rows_in(folder.path(), case, options);
        let stops = listed_events(case).into_iter().step_by(3).map(|(file, start, ..)| format!("{file}:{start}"));
        let mut parts: String = stops.map(|stop| rows(&["--checkpoint", "saved", "--stop-position", &stop])).collect();
        parts += &rows(&["--checkpoint", "saved"]);
        assert_eq!(parts, rows(&[]), "{case}");
        assert_eq!(rows(&["--checkpoint", "saved"]), "");
    }
}

#[test]
fn runs_that_each_end_at_a_stop_time_print_each_line_once() {
    for case in ["mysql84-shop", "mariadb-shop", "mysql84-xa"] {
        let folder = tempfile::tempdir().unwrap();
        let changes = Reader::open_all(logs_of(case)).unwrap().changes();
        let stops = changes.map(|it| format!("{:#}", it.unwrap().transaction().commit_time()));
        let mut parts: String = BTreeSet::from_iter(stops)
            .iter()
            .map(|stop| rows_in(folder.path(), case, &["--checkpoint", "saved", "--stop-datetime", stop]))
            .collect();
        parts += &rows_in(folder.path(), case, &["--checkpoint", "saved"]);
        assert_eq!(parts, rows_in(folder.path(), case, &[]), "{case}");
    }
}

#[test]
fn checkpoint_with_a_stop_at_gtids_is_wrong_usage() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = cargo_bin_cmd!("binlogue");
    command.current_dir(&folder).args(["rows", "--checkpoint", "saved", "--stop-position", "0-1-3"]);
    command.args(logs_of("mariadb-shop")).assert().code(2).stdout("");
}

#[test]
fn canal_shows_the_same_executed_gtids_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let gtids = |options: &[&str]| {
        let mut command = cargo_bin_cmd!("binlogue");
        command.current_dir(&folder).args(["rows", "--format", "canal", "--set", "gtidon=true"]).args(options);
        let output = command.args(logs_of("mysql84-shop")).assert().success().get_output().stdout.clone();
        let messages = serde_json::Deserializer::from_slice(&output).into_iter::<serde_json::Value>();
        Vec::from_iter(messages.map(|message| message.unwrap()["gtid"].as_str().unwrap().to_owned()))
    };
    let first = gtids(&["--checkpoint", "saved", "--stop-position", "mysql-bin.000001:1495"]);
    let rest = gtids(&["--checkpoint", "saved"]);
    assert!(rest[0].ends_with(":1-5"), "{rest:?}");
    assert_eq!([first, rest].concat(), gtids(&[]));
}

#[test]
#[cfg(unix)]
fn signal_saves_the_checkpoint_and_is_no_success() {
    use std::io::{BufRead, BufReader, Write};
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_binlogue"));
    command.current_dir(&folder).args(["rows", "--checkpoint", "saved", "--threads", "1", "--batch-bytes", "1", "-"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(&fs::read(&logs_of("mysql84-shop")[0]).unwrap()).unwrap();
    // Output shows that the signal is being caught, and the open pipe keeps the program from ending first.
    let mut output = BufReader::new(child.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap().success());
    drop(input);
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    assert!(folder.path().join("saved").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn checkpoint_is_not_saved_when_the_output_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_binlogue"));
    command.current_dir(&folder).args(["rows", "--checkpoint", "saved"]).args(logs_of("mysql84-shop"));
    let output = command.stdout(fs::File::create("/dev/full").unwrap()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write the output"));
    assert!(!folder.path().join("saved").exists());
}
