//! The files beside a checkpoint: `FILE.progress` and `FILE.tmp`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::common::{listed_events, logs_of};
use assert_cmd::assert::{Assert, OutputAssertExt};
use binlogue::Checkpoint;
use serde_json::{Value, json};

const CASE: &str = "mysql84-shop";
const LOG: &str = "mysql-bin.000001";

/// A folder with a copy of the first log, and a schema file.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with_tables(tables: usize) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let ddl = String::from_iter((0..tables).map(|n| format!("CREATE TABLE t{n} (a INT, b TEXT, c DATE);\n")));
        fs::write(folder.path("schema.sql"), format!("CREATE DATABASE other; USE other;\n{ddl}")).unwrap();
        fs::copy(&logs_of(CASE)[0], folder.path(LOG)).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, options: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_binlogue"));
        command.current_dir(&self.0).args(["rows", "--format", "json", "--schema", "schema.sql", LOG]).args(options);
        command
    }

    fn run(&self, options: &[&str]) -> Assert {
        self.command(options).assert()
    }

    fn rows(&self, options: &[&str]) -> String {
        String::from_utf8(self.run(options).success().get_output().stdout.clone()).unwrap()
    }

    fn checkpoint_files(&self) -> Vec<String> {
        let names = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names = Vec::from_iter(names.filter(|name| name != LOG && name != "schema.sql"));
        names.sort();
        names
    }

    fn json(&self, name: &str) -> Value {
        fs::read(self.path(name)).map_or(Value::Null, |json| serde_json::from_slice(&json).unwrap())
    }

    /// The offset in `FILE`, as a reader that knows of no sidecar finds it.
    fn offset_in_file(&self) -> u64 {
        serde_json::from_value::<Checkpoint>(self.json("saved")).unwrap().position().offset()
    }

    /// Follows the log while it grows to each of `ends`, and kills the program once the last is saved.
    fn follow_and_kill(&self, ends: &[u64]) {
        let whole = fs::read(&logs_of(CASE)[0]).unwrap();
        let mut log = fs::File::create(self.path(LOG)).unwrap();
        let mut written = ends[0] as usize;
        log.write_all(&whole[..written]).unwrap();
        let mut child = self.command(&["--follow", "--checkpoint", "saved"]).stdout(Stdio::null()).spawn().unwrap();
        let deadline = Instant::now() + Duration::from_secs(60);
        for &end in ends {
            log.write_all(&whole[written..end as usize]).unwrap();
            written = end as usize;
            let is_saved = || match self.json("saved.progress") {
                Value::Null => self.json("saved")["offset"] == end,
                sidecar => sidecar["progress"]["offset"] == end,
            };
            while !is_saved() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(10));
            }
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(Instant::now() < deadline, "the checkpoint was not saved");
        log.write_all(&whole[written..]).unwrap();
    }
}

/// Where the first three transactions with rows end. No DDL is between them.
fn commits() -> [u64; 3] {
    let mut ends = listed_events(CASE).into_iter().filter(|event| event.2 == "Xid").map(|event| event.3);
    [(); 3].map(|()| ends.next().unwrap())
}

/// Where the first of several `CREATE TABLE`s ends.
fn first_table() -> u64 {
    listed_events(CASE).into_iter().find(|event| event.4.contains("CREATE TABLE")).unwrap().3
}

/// As SIGKILL leaves it: `FILE` at the first commit, and a sidecar at the second.
fn killed() -> Folder {
    let folder = Folder::with_tables(500);
    folder.follow_and_kill(&commits()[..2]);
    assert_eq!(folder.checkpoint_files(), ["saved", "saved.progress"]);
    folder
}

fn rows_from(folder: &Folder, offset: u64) -> String {
    let before = folder.rows(&["--stop-position", &offset.to_string()]);
    let rest = folder.rows(&[]).strip_prefix(&before).unwrap().to_owned();
    assert!(!rest.is_empty());
    rest
}

#[test]
fn small_checkpoint_has_no_sidecar() {
    let folder = Folder::with_tables(1);
    folder.follow_and_kill(&commits());
    assert_eq!(folder.checkpoint_files(), ["saved"]);
    assert_eq!(folder.offset_in_file(), commits()[2]);
}

#[test]
fn large_checkpoint_is_not_rewritten_and_a_killed_run_resumes_from_the_sidecar() {
    let folder = killed();
    assert_eq!(folder.offset_in_file(), commits()[0]);
    assert!(fs::metadata(folder.path("saved.progress")).unwrap().len() < 500);
    assert_eq!(folder.rows(&["--checkpoint", "saved"]), rows_from(&folder, commits()[1]));
}

#[test]
fn file_alone_is_up_to_date_after_a_run() {
    for threads in ["1", "2"] {
        let folder = killed();
        // The first of these runs has nothing to add to the sidecar.
        for stop in &commits()[1..] {
            folder.rows(&["--checkpoint", "saved", "--threads", threads, "--stop-position", &stop.to_string()]);
            assert_eq!(folder.checkpoint_files(), ["saved"]);
            assert_eq!(folder.offset_in_file(), *stop);
        }
    }
}

#[test]
fn changed_schema_goes_to_the_file() {
    let folder = Folder::with_tables(500);
    folder.follow_and_kill(&[first_table(), commits()[0]]);
    assert_eq!(folder.checkpoint_files(), ["saved"]);
    assert_eq!(folder.offset_in_file(), commits()[0]);
}

#[test]
fn sidecar_of_a_replaced_file_does_not_count() {
    let folder = killed();
    folder.rows(&["--checkpoint", "other", "--stop-position", &first_table().to_string()]);
    fs::rename(folder.path("other"), folder.path("saved")).unwrap();
    assert_eq!(folder.rows(&["--checkpoint", "saved"]), rows_from(&folder, first_table()));
}

#[test]
fn sidecar_of_a_deleted_file_is_removed_before_the_first_save() {
    let folder = killed();
    fs::remove_file(folder.path("saved")).unwrap();
    fs::write(folder.path(LOG), "not a log").unwrap();
    folder.run(&["--checkpoint", "saved"]).failure();
    assert_eq!(folder.checkpoint_files(), [""; 0]);
}

#[test]
fn damaged_sidecar_is_an_error_that_names_it() {
    let folder = killed();
    fs::write(folder.path("saved.progress"), "{").unwrap();
    let run = folder.run(&["--checkpoint", "saved"]).code(1).stdout("");
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("cannot read the checkpoint saved.progress"));
}

#[test]
fn sidecar_keeps_its_stored_form() {
    let folder = killed();
    let (file, sidecar) = (fs::read(folder.path("saved")).unwrap(), folder.json("saved.progress"));
    let follows = json!({"bytes": file.len(), "crc32": crc32fast::hash(&file)});
    assert_eq!(sidecar, json!({"follows": follows, "progress": sidecar["progress"]}));
    assert_eq!(sidecar["progress"]["version"], 1);
}

#[test]
fn temporary_file_of_a_killed_run_is_gone_after_the_next() {
    let folder = Folder::with_tables(1);
    for _ in ["with something to save", "with nothing"] {
        fs::write(folder.path("saved.tmp"), "{\"vers").unwrap();
        folder.rows(&["--checkpoint", "saved"]);
        assert_eq!(folder.checkpoint_files(), ["saved"]);
    }
}
