//! Names from a dump that holds before, amid or after the logs, and what the logs prove. The rows are `SELECT`'s.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use binlogue::{ChangeKind, Changes, Checkpoint, Decoder, Options, Reader, Schema, SchemaAt};
use serde_json::{Map, Value, json};

use crate::common;

const SERVERS: [&str; 3] = ["mysql57", "mysql84", "mariadb"];

type Rows = Vec<(String, Map<String, Value>)>;

struct Case(String);

#[derive(Debug)]
struct Run {
    rows: Rows,
    stdout: String,
    stderr: String,
    code: i32,
}

impl Case {
    fn new(server: &str, name: &str) -> Self {
        println!("{server}-{name}");
        Self(format!("history/{server}-{name}"))
    }

    fn path(&self, file: &str) -> PathBuf {
        common::testdata(&self.0).join(file)
    }

    fn logs(&self) -> Vec<PathBuf> {
        common::logs_of(&self.0)
    }

    fn selected(&self) -> Rows {
        serde_json::from_slice(&fs::read(self.path("rows.json")).unwrap()).unwrap()
    }

    fn run(&self, options: &str, logs: &[PathBuf], stdin: Vec<u8>) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_binlogue"));
        command.current_dir(self.path("")).arg("rows").args(options.split_whitespace()).args(logs);
        let format = if options.contains("--format") { None } else { Some("--format=json") };
        let output = command.args(format).write_stdin(stdin).output().unwrap();
        let (stdout, stderr) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
        let changes = stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let row = |change: Value| Some((change["table"].as_str()?.to_owned(), change["after"].as_object()?.clone()));
        Run { rows: changes.filter_map(row).collect(), stdout, stderr, code: output.status.code().unwrap() }
    }

    fn rows(&self, options: &str) -> Run {
        self.run(options, &self.logs(), Vec::new())
    }

    fn piped(&self, options: &str) -> Run {
        self.run(options, &["-".into()], self.logs().iter().flat_map(|log| fs::read(log).unwrap()).collect())
    }

    fn schema(&self, file: &str) -> Schema {
        let mut schema = Schema::new();
        schema.read_sql(fs::File::open(self.path(file)).unwrap(), None).unwrap();
        schema
    }

    /// Where the first event that has `text` is.
    fn place_of(&self, text: &str) -> String {
        let has_text = |event: &binlogue::Event| String::from_utf8_lossy(event.as_bytes()).contains(text);
        let event = common::events_of(&self.0).into_iter().find(has_text).unwrap();
        format!("{}:{}", event.file().unwrap(), event.offset())
    }

    /// `SELECT`'s rows of `migrations`, less what no later dump can tell.
    fn knowable(&self) -> Rows {
        let mut rows = self.selected();
        // The index of `sent` then, and two columns of one type that changed places.
        rows[1].1["state"] = json!(2);
        let values = Vec::from_iter(rows[2].1.values().cloned());
        rows[2].1 = ["id", "@2", "@3"].map(String::from).into_iter().zip(values).collect();
        rows
    }

    /// A copy of a dump with a text replaced.
    fn edited(&self, file: &str, from: &str, to: &str) -> tempfile::NamedTempFile {
        let (text, copy) = (fs::read_to_string(self.path(file)).unwrap(), tempfile::NamedTempFile::new().unwrap());
        assert!(text.contains(from));
        fs::write(&copy, text.replace(from, to)).unwrap();
        copy
    }
}

impl Run {
    fn warnings_with(&self, text: &str) -> Vec<&str> {
        self.stderr.lines().filter(|line| line.contains(text)).collect()
    }
}

#[test]
fn dump_from_the_start_names_everything_with_no_warning() {
    for case in SERVERS.map(|server| Case::new(server, "migrations")) {
        let run = case.rows("--schema start.sql");
        assert_eq!((run.rows, run.stderr), (case.selected(), String::new()));
    }
}

#[test]
fn later_dump_names_what_is_certain_however_its_place_is_told() {
    for case in SERVERS.map(|server| Case::new(server, "migrations")) {
        let position = case.schema("middle-position.sql").position().unwrap().file().unwrap().clone();
        let by_hand = format!("middle.sql --schema-at {position}");
        for dump in ["middle-position.sql", "middle-gtids.sql", &by_hand, "end.sql --schema-at end"] {
            let run = case.rows(&format!("--schema {dump}"));
            assert_eq!(run.rows, case.knowable(), "{dump}: {}", run.stderr);
            for statement in ["MODIFY state", "MODIFY depth"] {
                assert_eq!(run.warnings_with(&case.place_of(statement)).len(), 1, "{}", run.stderr);
            }
            assert!(run.stderr.lines().all(|line| line.contains("depot.parcel") || line.contains("depot.box")));
            assert!(!run.stderr.contains("--schema"), "{}", run.stderr);
        }
    }
}

#[test]
fn start_position_does_not_apply_the_dumps_ddl_again() {
    let case = Case::new("mysql84", "migrations");
    let position = case.schema("middle-position.sql").position().unwrap().file().unwrap().clone();
    let run = case.rows(&format!("--schema middle-position.sql --start-position {position}"));
    assert_eq!(run.rows, case.selected()[7..]);
}

#[test]
fn alter_that_the_dump_already_has_names_the_option_unless_it_was_given() {
    for case in SERVERS.map(|server| Case::new(server, "migrations")) {
        let run = case.rows("--schema end.sql");
        for table in ["parcel", "box", "van"] {
            let warnings = run.warnings_with(&format!("table depot.{table}:"));
            assert!(warnings.iter().any(|line| line.contains("--schema-at")), "{table}: {}", run.stderr);
        }
        let run = case.rows("--schema end.sql --schema-at start");
        assert!(run.stderr.contains("probably taken after") && !run.stderr.contains("--schema"), "{}", run.stderr);
    }
}

#[test]
fn error_of_a_format_does_not_advise_the_option_that_was_given() {
    let case = Case::new("mysql84", "migrations");
    assert!(case.rows("--format maxwell").stderr.contains("--schema"));
    let run = case.rows("--format maxwell --schema end.sql --schema-at end");
    assert!(run.code == 1 && !run.stderr.contains("--schema"), "{run:?}");
}

#[test]
fn position_of_another_log_is_ignored_with_a_warning() {
    let case = Case::new("mysql84", "migrations");
    let change = |file: &str, offset| format!("CHANGE MASTER TO MASTER_LOG_FILE='{file}', MASTER_LOG_POS={offset};");
    let foreign = "SET @@GLOBAL.GTID_PURGED='11111111-1111-1111-1111-111111111111:1-5';".to_owned();
    let (inside, later) = (change("mysql-bin.000002", 300), change("mysql-bin.000044", 4));
    for line in [change("other-bin.000002", 4), inside, later, foreign] {
        let dump = case.edited("start.sql", "USE `depot`;", &format!("{line}\nUSE `depot`;"));
        let run = case.rows(&format!("--schema {}", dump.path().display()));
        assert_eq!(run.rows, case.selected(), "{line}");
        assert!(run.stderr.lines().count() == 1 && run.stderr.contains("ignored"), "{line}: {}", run.stderr);
    }
    assert_eq!(case.rows("--schema start.sql --schema-at other-bin.000002:4").code, 2);
}

#[test]
fn logs_that_stop_short_of_the_position_give_a_warning() {
    for dump in ["middle-position.sql", "middle-gtids.sql"] {
        let case = Case::new("mysql84", "migrations");
        let run = case.run(&format!("--schema {dump} -T depot.van"), &case.logs()[..1], Vec::new());
        assert_eq!(run.rows, case.selected()[3..4]);
        assert!(run.stderr.contains("after these logs"), "{}", run.stderr);
    }
}

#[test]
fn pipe_withholds_names_until_the_position_and_says_why() {
    for case in SERVERS.map(|server| Case::new(server, "migrations")) {
        let run = case.piped("--schema middle-gtids.sql");
        assert!(run.rows[..7].iter().flat_map(|(_, row)| row.keys()).all(|name| name.starts_with('@')));
        assert_eq!(run.rows[7..], case.selected()[7..]);
        assert_eq!(run.warnings_with("pipe").len(), 1, "{}", run.stderr);
        let run = case.piped("--schema end.sql --schema-at end");
        assert!(run.code == 2 && run.stdout.is_empty() && run.stderr.contains("pipe"), "{run:?}");
    }
}

#[test]
fn decoder_skips_the_ddl_that_its_schema_contains() {
    let case = Case::new("mysql57", "migrations");
    let mut decoder = Decoder::for_file(Options::new().schema(case.schema("middle-position.sql")));
    for log in case.logs() {
        decoder.start_file(log.file_name().unwrap().to_str().unwrap());
        decoder.push(fs::read(log).unwrap());
        while decoder.next_event().unwrap().is_some() {}
    }
    let names = |schema: &Schema| {
        let columns =
            |table: &binlogue::TableDefinition| Vec::from_iter(table.columns.iter().map(|it| it.name.clone()));
        Vec::from_iter(schema.tables().map(|(_, name, table)| (name.to_owned(), columns(table))))
    };
    assert_eq!(names(decoder.schema()), names(&case.schema("end.sql")));
}

#[test]
fn dump_holds_at_its_position_though_ddl_before_it_was_not_logged() {
    let case = Case::new("mysql84", "unlogged");
    let run = case.rows("--schema middle-position.sql");
    assert_eq!(run.rows[1], case.selected()[1]);
    assert!(run.rows[0].1.contains_key("@1") && run.stderr.contains("does not fit"), "{run:?}");
}

/// Each change, with a checkpoint after each commit.
fn described(mut changes: Changes) -> (Vec<String>, Vec<(usize, Checkpoint)>) {
    let (mut lines, mut checkpoints) = (Vec::new(), Vec::new());
    while let Some(change) = changes.next().transpose().unwrap() {
        let names = change.event().table().map(|table| Vec::from_iter(table.columns().iter().map(|it| it.to_string())));
        lines.push(format!("{names:?} {}", common::describe(&change)));
        if change.kind() == ChangeKind::Commit {
            checkpoints.push((lines.len(), changes.checkpoint().unwrap().unwrap()));
        }
    }
    (lines, checkpoints)
}

#[test]
fn run_resumed_from_any_checkpoint_gives_the_same_with_or_without_the_dump() {
    for case in SERVERS.map(|server| Case::new(server, "migrations")) {
        let end = Options::new().schema(case.schema("end.sql")).schema_at(SchemaAt::End);
        for options in [end, Options::new().schema(case.schema("middle-gtids.sql"))] {
            let open =
                |options: &Options| Reader::open_all(case.logs()).unwrap().with_options(options.clone()).changes();
            let (whole, checkpoints) = described(open(&options));
            for (done, checkpoint) in checkpoints {
                let from_json: Checkpoint = serde_json::from_str(&serde_json::to_string(&checkpoint).unwrap()).unwrap();
                let from_bytes: Checkpoint =
                    postcard::from_bytes(&postcard::to_allocvec(&checkpoint).unwrap()).unwrap();
                assert!(from_json == checkpoint && from_bytes == checkpoint);
                assert_eq!(described(open(&options).resume(from_json).unwrap()).0, whole[done..]);
                assert_eq!(described(open(&Options::new()).resume(from_bytes).unwrap()).0, whole[done..]);
            }
        }
    }
}

#[test]
fn stored_schema_of_version_2_goes_on_to_its_dump() {
    let case = Case::new("mysql84", "migrations");
    let stored = common::testdata("stored/schema-v2-rewound.json");
    assert_eq!(case.rows(&format!("--schema {}", stored.display())).rows, case.knowable());
}

#[test]
fn if_not_exists_is_unconfirmed_unless_the_log_proves_it() {
    let unconfirmed = [
        &["database depot", "depot.older", "depot.fresh"][..],
        &["database depot", "depot.older"],
        &["database depot"],
    ];
    for (server, unconfirmed) in SERVERS.into_iter().zip(unconfirmed) {
        let case = Case::new(server, "if-not-exists");
        let run = case.rows("");
        let warnings = run.warnings_with("unconfirmed");
        assert_eq!(warnings.len(), unconfirmed.len(), "{}", run.stderr);
        assert!(warnings.iter().zip(unconfirmed).all(|(warning, name)| warning.contains(name)), "{}", run.stderr);
        assert_eq!(run.rows[1..], case.selected()[1..]);
    }
}

#[test]
fn if_not_exists_never_replaces_a_known_definition() {
    for case in SERVERS.map(|server| Case::new(server, "if-not-exists")) {
        assert_eq!(case.rows("--schema start.sql").rows, case.selected());
        let typed = tempfile::NamedTempFile::new().unwrap();
        fs::write(&typed, "CREATE TABLE older (id INT PRIMARY KEY, low INT, high INT)").unwrap();
        assert_eq!(case.rows(&format!("--schema {}", typed.path().display())).rows, case.selected());
    }
}

#[test]
fn indented_create_is_read_in_the_clients_session_and_the_servers_own_is_not() {
    for case in SERVERS.map(|server| Case::new(server, "indented")) {
        assert_eq!(case.rows("").rows, case.selected());
    }
}

#[test]
fn label_that_a_dump_lost_is_its_number() {
    let case = Case::new("mysql84", "wide-labels");
    let run = case.rows("--schema start.sql");
    assert_eq!(Value::from(run.rows[0].1.clone()), json!({"id": 1, "e": 3, "s": 3}));
    assert_eq!(run.rows[1], case.selected()[1]);
    assert!(run.stderr.contains("is a number where"), "{}", run.stderr);
}

#[test]
fn label_that_the_logged_ddl_misstates_is_its_number() {
    for case in SERVERS.map(|server| Case::new(server, "lost-labels")) {
        let (run, selected) = (case.rows(""), case.selected());
        assert_eq!(run.rows[..2], selected[..2]);
        assert_eq!(Vec::from_iter(run.rows[2..].iter().map(|(_, row)| &row["e"])), [2; 3]);
        assert_eq!(run.stderr.matches("is not fully described").count(), 3, "{}", run.stderr);
    }
}

#[test]
fn one_bad_label_leaves_the_others() {
    let case = Case::new("mariadb", "bad-label");
    assert_eq!(case.rows("").rows, case.selected());
}

#[test]
fn utf8_can_be_utf8mb4() {
    for case in [Case::new("mariadb", "old-mode"), Case::new("mysql96", "utf8-mode")] {
        let run = case.rows("");
        assert_eq!((run.rows, run.stderr), (case.selected(), String::new()));
    }
}

#[test]
fn failed_statement_shows_its_error_and_a_failed_drop_keeps_the_names() {
    let case = Case::new("mysql57", "failures");
    let (json, text) = (case.rows(""), case.rows("--format text"));
    assert_eq!(json.rows, case.selected());
    let codes = fs::read_to_string(case.path("errors.txt")).unwrap();
    assert_eq!(json.stdout.matches("error_code").count(), 2);
    for code in codes.lines() {
        assert!(
            json.stdout.contains(&format!("\"error_code\":{code}")) && text.stdout.contains(&format!("error {code}"))
        );
    }
}
