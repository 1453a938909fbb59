//! Threads and batches change nothing that a user can see.

use std::cell::RefCell;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use binlogue::{ChangeKind, ColumnType, EventType, Options, Reader, Split};
use proptest::prelude::{any, prop};
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, TestRunner};
use regex::bytes::Regex;

use crate::common::{logs_of, readable_cases, selected};
use crate::robustness::build::{LOG_POS_AT, Table, blob, event, fixture, log, put_u32, split, transaction};

const FORMATS: [&str; 7] = ["text", "json", "maxwell", "canal", "debezium", "tidb", "mysqlbinlog"];
const ONE: &str = "--threads 1";
/// Each change is a batch, and each transaction a range.
const MANY: &str = "--threads 8 --batch-bytes 1";

fn binlogue(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_binlogue"));
    command.args(arguments.split(' '));
    command
}

/// The exit code, the messages, and the output without the times at which it was made.
fn outcome(arguments: &str, inputs: &[impl AsRef<Path>]) -> (Option<i32>, String, Vec<u8>) {
    thread_local!(static CLOCK: Regex = Regex::new(r#""ts":[0-9]{13}|"op":".","ts_ms":[^}]*"#).unwrap());
    let output = binlogue(arguments).args(inputs.iter().map(AsRef::as_ref)).output().unwrap();
    let mut printed = output.stdout;
    if arguments.contains("canal") || arguments.contains("debezium") {
        printed = CLOCK.with(|clock| clock.replace_all(&printed, b"").into_owned());
    }
    (output.status.code(), String::from_utf8(output.stderr).unwrap(), printed)
}

/// Gives the exit code.
#[track_caller]
fn assert_same(command: &str, inputs: &[impl AsRef<Path>]) -> i32 {
    let [one, many] = [ONE, MANY].map(|threads| outcome(&format!("{command} {threads}"), inputs));
    assert!(one == many, "{command} {}: {:?}", inputs[0].as_ref().display(), [(one.0, one.1), (many.0, many.1)]);
    one.0.unwrap()
}

fn commands() -> impl Iterator<Item = String> {
    FORMATS.iter().map(|format| format!("rows --format {format}")).chain(["check --format json".to_owned()])
}

#[test]
fn every_case_and_format_is_the_same_on_eight_threads() {
    for case in readable_cases() {
        commands().for_each(|command| assert!(assert_same(&command, &logs_of(&case)) < 2));
    }
}

/// How many ranges of one transaction each are joined, after the first transaction.
fn joined_ranges(bodies: &[Vec<u8>], options: Options) -> usize {
    let numbered = |(number, body): (u64, &Vec<u8>)| {
        let gtid = event(EventType::GTID, &[&[0][..], &[1; 16], &number.to_le_bytes()].concat());
        [gtid, transaction(std::slice::from_ref(body))].concat()
    };
    let mut bytes = log("mysql84", &[]);
    // A range starts only at an event that has its position.
    for event in &split(&log("mysql84", &Vec::from_iter((1..).zip(bodies).map(numbered))))[1..] {
        let start = bytes.len();
        bytes.extend(*event);
        put_u32(&mut bytes[start..], LOG_POS_AT, (start + event.len()) as u32);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();

    let mut changes = Reader::open(&file).unwrap().with_options(options).changes();
    changes.find(|change| change.as_ref().unwrap().kind() == ChangeKind::Commit);
    let (ranges, mut fork) = (changes.ranges(1).unwrap(), changes.fork());
    let joined = ranges.take_while(|range| {
        fork.seek(range.clone());
        fork.by_ref().for_each(drop);
        changes.join(&mut fork)
    });
    joined.count()
}

/// Found by the fuzz target `ranges`, as is the next.
#[test]
fn a_range_with_rows_that_salvage_would_skip_is_refused() {
    let table = Table::new(&[ColumnType::LONG.0], &[]);
    let bodies = [4, 4, 2, 4, 4].map(|len| table.insert(&vec![1; len]));
    assert_eq!([false, true].map(|salvage| joined_ranges(&bodies, Options::new().salvage(salvage))), [3, 1]);
}

#[test]
fn a_range_after_a_table_map_that_still_waits_for_its_rows_is_refused() {
    let table = Table::new(&[ColumnType::LONG.0], &[]);
    let rows = table.insert(&[1; 4]);
    let bodies = [[rows.clone(), table.map()].concat(), rows.clone(), rows];
    assert_eq!(joined_ranges(&bodies, Options::new()), 0);
}

#[test]
fn damaged_files_are_the_same_on_eight_threads() {
    const COMMANDS: [&str; 5] = [
        "rows --salvage",
        "rows --format json --no-verify-checksums",
        "rows --format maxwell --uncommitted",
        "check --salvage",
        "check --no-verify-checksums",
    ];
    let (file, codes) = (tempfile::NamedTempFile::new().unwrap(), RefCell::new([0; 4]));
    let cases = std::env::var("PROPTEST_CASES").map_or(2, |cases| cases.parse().unwrap());
    let damage = (any::<Index>(), prop::option::of(1..=255u8), select(&COMMANDS[..]));
    for whole in readable_cases().iter().flat_map(|case| logs_of(case)).map(|log| fs::read(log).unwrap()) {
        let mut runner = TestRunner::new(Config { cases, failure_persistence: None, ..Config::default() });
        let outcome = runner.run(&damage, |(at, flip, command)| {
            let (mut damaged, at) = (whole.clone(), at.index(whole.len()));
            match flip {
                Some(flip) => damaged[at] ^= flip,
                None => damaged.truncate(at),
            }
            fs::write(&file, damaged).unwrap();
            codes.borrow_mut()[assert_same(command, &[&file]) as usize] += 1;
            Ok(())
        });
        outcome.unwrap();
    }
    let codes = codes.into_inner();
    assert!(codes[1] > 0 && codes[3] > 0, "{codes:?}");
}

#[test]
fn nothing_is_printed_said_or_saved_after_a_change_that_cannot_be_encoded() {
    let (column_name, text) = (4, Table::new(&[ColumnType::BLOB.0], &[4]));
    let named = text.clone().with(column_name, b"\x01a").with(3, &[45]);
    let insert = |table: &Table, len| transaction(&[table.insert(&blob(&vec![b'x'; len]))]);
    let (before, unnamed) = (vec![insert(&named, 1); 20], Table { name: "later".into(), ..text });
    let folder = tempfile::tempdir().unwrap();
    let (path, saved) = (folder.path().join("log"), folder.path().join("saved"));
    fs::write(&path, log("mysql84", &[before.concat(), insert(&named, 5000), insert(&unnamed, 1)])).unwrap();
    for (format, threads) in ["debezium", "canal"].into_iter().flat_map(|format| [(format, ONE), (format, MANY)]) {
        let command = format!("rows --format {format} --max-message-bytes 4000 {threads} --checkpoint");
        let (code, messages, printed) = outcome(&command, &[&saved, &path]);
        assert_eq!((code, printed.lines().count()), (Some(1), 20), "{messages}");
        assert!(messages.contains("max_message_bytes") && !messages.contains("later"), "{messages}");
        let checkpoint: binlogue::Checkpoint = serde_json::from_slice(&fs::read(&saved).unwrap()).unwrap();
        assert_eq!(checkpoint.position().offset(), log("mysql84", &before).len() as u64);
        fs::remove_file(&saved).unwrap();
    }
}

#[cfg(feature = "builder")]
#[test]
fn a_range_that_cannot_be_encoded_is_in_no_checkpoint() {
    use crate::robustness::build;

    let mut whole = binlogue::write::LogBuilder::new("d").unwrap();
    whole.statement("CREATE TABLE t (id INT)").unwrap();
    for id in 0..100 {
        whole.insert("t", &[&id]).unwrap().commit().unwrap();
    }
    let is_fiftieth =
        |event: &[u8]| binlogue::EventType(event[build::TYPE_AT]).is_rows() && event.ends_with(&[50, 0, 0, 0]);
    let damaged = build::patched(&whole.finish().unwrap(), |event| _ = is_fiftieth(event).then(|| event.pop()));
    let folder = tempfile::tempdir().unwrap();
    let (path, saved) = (folder.path().join("log"), folder.path().join("saved"));
    fs::write(&path, damaged).unwrap();
    let [one, many] = [ONE, MANY].map(|threads| {
        assert_eq!(outcome(&format!("rows --format json {threads} --checkpoint"), &[&saved, &path]).0, Some(1));
        let checkpoint = fs::read_to_string(&saved).unwrap();
        fs::remove_file(&saved).unwrap();
        checkpoint
    });
    assert_eq!(one, many);
}

#[test]
fn problems_past_those_listed_are_counted_the_same() {
    let (utf8mb4, file) = (45, tempfile::NamedTempFile::new().unwrap());
    let invalid = Table::new(&[ColumnType::BLOB.0], &[4]).with(3, &[utf8mb4]).insert(&blob(b"\xff"));
    fs::write(&file, log("mysql84", &[transaction(&vec![invalid; 2500])])).unwrap();
    let [one, three] = [1, 3].map(|threads| outcome(&format!("check --format json --threads {threads}"), &[&file]));
    assert!(one == three && String::from_utf8_lossy(&one.2).contains(r#""problem_count":2500"#));
}

#[test]
fn output_that_outgrows_a_batch_is_all_there() {
    let (column_name, file) = (4, tempfile::NamedTempFile::new().unwrap());
    let table = Table::new(&[ColumnType::TINY.0], &[]).with(column_name, &[&[250][..], &[b'a'; 250]].concat());
    let rows = table.rows(binlogue::EventType::WRITE_ROWS_V1, &[0, 7].repeat(1000));
    fs::write(&file, log("mysql84", &[transaction(&vec![[table.map(), rows].concat(); 30])])).unwrap();
    let printed = binlogue("rows --format json --threads 3").arg(file.path()).output().unwrap().stdout;
    assert!(printed.len() > 8 << 20 && printed.lines().count() == 30_000);
}

#[test]
fn a_followed_pipe_is_printed_while_it_stays_open() {
    let mut follow = binlogue("rows --format json --follow --threads 3 -");
    let mut child = follow.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(&fixture("mysql84-no-checksum")).unwrap();
    let lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    let count = selected("mysql84-no-checksum").len();
    assert_eq!(lines.filter(|line| !line.contains(r#""op":"statement""#)).take(count).count(), count);
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_the_program_while_its_input_stays_open() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut rows = binlogue(&format!("rows {MANY} -"));
    let mut child = rows.stdin(Stdio::piped()).stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(&fixture("mysql84-shop")).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn no_threads_is_wrong_usage() {
    assert_eq!(outcome("rows --threads 0", &logs_of("mysql84-shop")).0, Some(2));
}
