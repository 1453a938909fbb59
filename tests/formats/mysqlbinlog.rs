//! The mysqlbinlog format and command. `tools/recovery` runs the command against servers and the real tool; here is
//! what it refuses, and the format against what MySQL 8.4's tool printed in a zone eight hours ahead of UTC.

use crate::common::{logs_of, readable_cases, selected, testdata};
use binlogue::format::{Encoder, MysqlbinlogEncoder, Output, TimeZone};
use binlogue::{Changes, Limits, Options, Reader};

use crate::common;

/// Bytes that are not ASCII become `<nn>`, so that no difference is lost.
fn lines(text: &[u8]) -> Vec<String> {
    let spell = |byte: &u8| if byte.is_ascii() { char::from(*byte).to_string() } else { format!("<{byte:02x}>") };
    text.iter().map(spell).collect::<String>().lines().map(Into::into).collect()
}

fn changes(case: &str) -> Changes {
    Reader::open_all(logs_of(case)).unwrap().changes().with_other_events()
}

fn print(changes: Changes) -> Vec<String> {
    let (mut encoder, mut out) = (MysqlbinlogEncoder::new(), Output::new());
    encoder.set_time_zone(TimeZone::new(|_| 8 * 3600));
    changes.for_each(|change| encoder.encode(&change.unwrap(), &mut out).unwrap());
    assert!(out.invalid_values().is_empty());
    after_guard(out.as_bytes())
}

fn after_guard(text: &[u8]) -> Vec<String> {
    let mut lines = lines(text);
    assert!(lines.remove(0).starts_with("NOT FOR REPLAY: use binlogue mysqlbinlog"));
    lines
}

fn real(case: &str) -> Vec<String> {
    lines(&std::fs::read(testdata("mysqlbinlog").join(format!("{case}.txt"))).unwrap())
}

fn ours(case: &str) -> Vec<String> {
    print(changes(case).uncommitted())
}

/// The `###` lines, and then the rest.
fn rows_first(mut lines: Vec<String>) -> Vec<String> {
    lines.sort_by_key(|line| !line.starts_with("###"));
    lines
}

fn differences(real: &[String], ours: &[String]) -> Vec<(String, String)> {
    let different: Vec<_> = real.iter().zip(ours).filter(|(a, b)| a != b).map(|(a, b)| (a.into(), b.into())).collect();
    assert_eq!(real.len(), ours.len(), "{:?}", different.first());
    different
}

#[test]
fn every_line_is_the_real_tools() {
    for case in ["json", "partial-json", "row-images", "shop", "xa"].map(|case| format!("mysql84-{case}")) {
        assert_eq!(differences(&real(&case), &ours(&case)), [], "{case}");
    }
    assert_eq!(differences(&real("mysql57-no-checksum"), &ours("mysql57-no-checksum")), []);
}

#[test]
fn rows_follow_their_own_event_and_not_the_last_of_their_statement() {
    let case = "mysql84-partitioned";
    let (real, ours) = (real(case), ours(case));
    let next_starts = |lines: &[String], start| {
        let not_last = |line: &String| line.contains("_rows: table id") && !line.contains("STMT_END_F");
        let next: Vec<_> = lines.windows(2).filter(|pair| not_last(&pair[0])).map(|pair| &pair[1]).collect();
        !next.is_empty() && next.iter().all(|line| line.starts_with(start))
    };
    assert!(next_starts(&real, "# at ") && next_starts(&ours, "### "));
    assert_eq!(differences(&rows_first(real), &rows_first(ours)), []);
}

#[test]
fn a_compressed_transaction_has_the_real_tools_offsets_and_checksums() {
    let case = "mysql84-compressed";
    assert_eq!(differences(&rows_first(real(case)), &rows_first(ours(case))), []);
}

#[test]
fn statements_differ_only_in_that_load_data_names_the_logged_file() {
    let case = "mysql84-statements";
    let different = differences(&real(case), &ours(case));
    assert_eq!(different.len(), 2, "{different:?}");
    for ((real, ours), file) in different.iter().zip(["small.tsv", "large.tsv"]) {
        let rest = real.strip_prefix("LOAD DATA LOCAL INFILE './SQL_LOAD_MB-").unwrap().split_once('\'').unwrap().1;
        assert_eq!(*ours, format!("LOAD DATA INFILE '{file}'{rest}"));
    }
}

/// Takes out the `###` lines of the table that has geometries.
fn take_shapes(lines: &mut Vec<String>) -> Vec<String> {
    let mut is_inside = false;
    let is_of_shapes = |line: &mut String| {
        is_inside = line.starts_with("###") && (is_inside || line.ends_with("`shapes`"));
        is_inside
    };
    lines.extract_if(.., is_of_shapes).collect()
}

#[test]
fn types_differ_only_where_the_real_tool_loses_a_value() {
    let (mut real, mut ours) = (real("mysql84-types"), ours("mysql84-types"));
    let (real_shapes, our_shapes) = (take_shapes(&mut real), take_shapes(&mut ours));
    let value = |line: &str| line.split_once('=').unwrap().1.trim_end().to_owned();
    let different = differences(&rows_first(real), &rows_first(ours));
    let mut different: Vec<_> = different.iter().map(|(real, ours)| [value(real), value(ours)]).collect();
    different.sort();
    different.dedup();
    // The right values are those of `testdata/sql/types.sql`, as a FLOAT holds them.
    let listed = [
        ["-3.40282e+38", "-3.4028235e+38"],
        ["1.17549e-38", "1.1754944e-38"],
        ["1.67772e+07", "16777216"],
        ["123457", "123456.79"],
        ["1900", "0000"],
    ];
    assert_eq!(different, listed);

    assert!(real_shapes.last().unwrap().contains("!! Don't know how to handle column type=255"));
    let rows: Vec<_> = selected("mysql84-types").into_iter().filter(|row| row["table"] == "shapes").collect();
    let images = rows.iter().flat_map(|row| [&row["before"], &row["after"]]).filter_map(|image| image.as_object());
    let stored: Vec<_> = images.flat_map(|image| image.values()).collect();
    let printed: Vec<_> =
        our_shapes.iter().filter(|line| line.starts_with("###   @")).map(|line| value(line)).collect();
    assert_eq!(printed.len(), stored.len());
    assert!(printed.iter().zip(stored).all(|(printed, stored)| (printed == "NULL") == stored.is_null()));
    // SRID 0, little-endian, a point, -1.5.
    let point = r"'\x00\x00\x00\x00\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00<f8><bf>";
    assert!(printed.iter().any(|value| value.starts_with(point)));
}

#[test]
fn vectors_and_compressed_columns_are_printed_as_they_were_inserted() {
    assert!(ours("mysql96-vector").contains(&"###   @2='[1,-2.5,0.1]'".to_owned()));
    // As mariadb-binlog 11.8 prints a VECTOR of zeros.
    let vector = format!("###   @2='{}'", r"\x00".repeat(12));
    assert!(ours("mariadb118-new-types").contains(&vector));
    assert!(ours("mariadb-compressed-columns").contains(&format!("###   @6='{}'", "b".repeat(254))));
}

#[test]
fn the_committed_rows_are_those_that_select_saw() {
    for case in readable_cases().iter().filter(|case| !case.ends_with("statements") && !case.ends_with("cascade")) {
        let head = |row: &serde_json::Value| {
            let verb = match row["op"].as_str().unwrap() {
                "insert" => "INSERT INTO",
                "update" => "UPDATE",
                _ => "DELETE FROM",
            };
            format!("### {verb} `{}`.`{}`\n", row["database"].as_str().unwrap(), row["table"].as_str().unwrap())
        };
        let printed = print(changes(case));
        let heads = printed.iter().filter(|line| ["### I", "### U", "### D"].iter().any(|head| line.starts_with(head)));
        let heads: Vec<_> = heads.map(|line| line.trim_end_matches(" VALUES ()")).collect();
        assert_eq!(heads, lines(selected(case).iter().map(head).collect::<String>().as_bytes()), "{case}");
        let count = |wanted: &[&str]| printed.iter().filter(|line| wanted.contains(&line.as_str())).count();
        assert_eq!(count(&["BEGIN"]), count(&["COMMIT", "COMMIT/*!*/;"]), "{case}");
    }
}

#[test]
fn each_event_that_the_server_lists_is_printed_once_and_in_order() {
    let cases = readable_cases();
    for case in cases.iter().filter(|case| !case.ends_with("relay")) {
        let printed = ours(case);
        let offsets: Vec<u64> = printed.iter().filter_map(|line| line.strip_prefix("# at ")?.parse().ok()).collect();
        let listed: Vec<_> = common::listed_events(case).iter().map(|event| event.1).collect();
        assert_eq!(offsets, listed, "{case}");
    }
}

#[test]
fn transactions_held_in_a_file_are_printed_as_the_real_tool_does() {
    for case in ["mysql84-shop", "mysql84-compressed"] {
        let mut limits = Limits::default();
        limits.held_in_memory = 0;
        let reader = Reader::open_all(logs_of(case)).unwrap().with_options(Options::new().limits(limits));
        let ours = print(reader.changes().with_other_events());
        assert_eq!(differences(&rows_first(real(case)), &rows_first(ours)), [], "{case}");
    }
}

#[test]
fn a_rollback_to_a_savepoint_that_is_not_logged_keeps_the_begin() {
    let case = "mysql57-transactions";
    let mut log = std::fs::read(&logs_of(case)[0]).unwrap();
    for (_, start, _, end, _) in common::listed_events(case).iter().rev().filter(|e| e.4.starts_with("SAVEPOINT")) {
        log.drain(*start as usize..*end as usize);
    }
    let (whole, cut) = (print(changes(case)), print(Reader::from_bytes(log).changes().with_other_events()));
    let count = |lines: &[String], start| lines.iter().filter(|line| line.starts_with(start)).count();
    assert!(count(&cut, "### INSERT") < count(&whole, "### INSERT"));
    assert_eq!(count(&cut, "BEGIN"), count(&cut, "COMMIT"));
}

#[cfg(feature = "cli")]
#[test]
fn the_command_prints_local_times_unless_given_a_zone() {
    let run = |zone: &str, options: &[&str]| {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_binlogue"));
        command.env("TZ", zone).args(["rows", "--format", "mysqlbinlog"]).args(options).args(logs_of("mysql84-shop"));
        after_guard(&command.assert().success().get_output().stdout)
    };
    assert_eq!(differences(&real("mysql84-shop"), &run("Asia/Shanghai", &[])), []);
    assert_eq!(differences(&real("mysql84-shop"), &run("UTC", &["--time-zone", "+08:00"])), []);
}

#[cfg(feature = "cli")]
mod command {
    use std::process::Output;

    use super::common::listed_events;
    use super::*;

    fn run(flags: &[&str], log: impl Into<Vec<u8>>) -> Output {
        let (loads, mut command) =
            (tempfile::tempdir().unwrap(), assert_cmd::Command::new(env!("CARGO_BIN_EXE_binlogue")));
        command.args(["mysqlbinlog", "-l"]).arg(loads.path()).args(flags).arg("-").write_stdin(log).output().unwrap()
    }

    fn log(case: &str) -> Vec<u8> {
        std::fs::read(&logs_of(case)[0]).unwrap()
    }

    /// The offset of the first event of a type whose text starts with `info`.
    fn offset(case: &str, event_type: &str, info: &str) -> String {
        listed_events(case)
            .iter()
            .find(|event| event.2 == event_type && event.4.starts_with(info))
            .unwrap()
            .1
            .to_string()
    }

    /// A log with no checksums, in which some text is replaced by text of the same length.
    fn edited(old: &str, new: &str) -> Vec<u8> {
        let mut log = log("mysql84-no-checksum");
        let places: Vec<_> = (0..log.len()).filter(|&at| log[at..].starts_with(old.as_bytes())).collect();
        assert!(!places.is_empty());
        places.into_iter().for_each(|at| log[at..at + old.len()].copy_from_slice(new.as_bytes()));
        log
    }

    #[track_caller]
    fn assert_refused(output: Output, code: i32, cause: &str) {
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(stderr.contains(cause), "{stderr}");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(code), 0), "{stderr}");
    }

    #[test]
    fn damage_anywhere_is_refused_before_the_first_line_unless_the_text_is_for_reading() {
        let (case, mut damaged) = ("mysql84-shop", log("mysql84-shop"));
        let at = damaged.len() - 60;
        damaged[at] ^= 1;
        assert_refused(run(&[], damaged.clone()), 1, "CRC");
        assert_refused(run(&["--salvage"], damaged.clone()), 1, "a damaged log is not replayed");
        let read = run(&["-v", "--base64-output=decode-rows"], damaged);
        assert!(read.status.code() == Some(1) && lines(&read.stdout).contains(&"###   @3='Lyon'".to_owned()));
        let before_commit = offset(case, "Xid", "").parse().unwrap();
        assert_refused(run(&[], &log(case)[..before_commit]), 3, "ends inside the transaction");
        assert_refused(run(&[], log("mysql57-incident")), 1, "the log lacks changes");
    }

    #[test]
    fn a_range_that_would_lose_rows_is_refused() {
        let (case, start) = ("mysql84-shop", offset("mysql84-shop", "Write_rows", ""));
        assert_refused(run(&["-j", &start], log(case)), 1, "cannot start inside a statement");
        assert_refused(run(&["-j", "159"], log(case)), 1, "is inside this event");
        assert_refused(run(&["--base64-output=never"], log(case)), 1, "would be left out");
        let (case, stop) = ("mysql84-xa", offset("mysql84-xa", "Query", "XA END"));
        assert_refused(run(&["--stop-position", &stop], log(case)), 1, "inside an XA transaction");
        let case = "mysql84-statements";
        assert_refused(run(&["-j", &offset(case, "Execute_load_query", "")], log(case)), 1, "inside a statement");
        assert_refused(run(&["--table", "lab.notes"], log(case)), 1, "logged as a statement");
    }

    #[test]
    fn a_start_between_two_statements_still_has_a_transaction() {
        let output = run(&["-j", &offset("mysql84-shop", "Table_map", "")], log("mysql84-shop"));
        assert!(String::from_utf8_lossy(&output.stderr).contains("inside the transaction"));
        let lines = lines(&output.stdout);
        let first = |start| lines.iter().position(|line| line.starts_with(start)).unwrap();
        assert!(first("START TRANSACTION") < first("COMMIT") && first("COMMIT") < first("BEGIN"));
    }

    #[test]
    fn sql_that_the_client_would_cut_is_refused() {
        for new in ["/*!*/;     ", "\\! true    ", "`a\\`       ", "/*+ ' */   "] {
            assert_refused(run(&[], edited("PRIMARY KEY", new)), 1, "would not send this statement");
        }
        assert!(run(&[], edited("PRIMARY KEY", "'/*!*/;\\!' ")).status.success());
    }

    #[test]
    fn a_renamed_database_is_not_guessed_from_its_namesake() {
        let flags = ["--rewrite-db", "lab->other"];
        assert_refused(run(&flags, edited("PRIMARY KEY", "lab.x lab  ")), 1, "cannot tell the database");
        let text = String::from_utf8(run(&flags, edited("PRIMARY KEY", "lab.x 'lab'")).stdout).unwrap();
        assert!(text.contains("`other`.x 'lab'") && !text.contains("`lab`"), "{text}");
    }

    #[test]
    fn a_newline_in_a_name_does_not_end_its_comment() {
        let output = run(&["-vv"], edited("items\0", "a\nDO \0"));
        let lines = lines(&output.stdout);
        assert!(lines.contains(&r"### INSERT INTO `lab`.`a\x0aDO `".to_owned()), "{lines:?}");
        assert!(!lines.iter().any(|line| line.starts_with("DO")));
    }

    #[test]
    fn network_flags_point_to_the_original_and_show_no_password() {
        for flag in ["-R", "--host=db", "-psecret", "--raw"] {
            let output = run(&[flag], []);
            assert!(!String::from_utf8_lossy(&output.stderr).contains("secret"));
            assert_refused(output, 2, "with the original");
        }
    }

    #[test]
    fn a_result_file_is_not_made_by_a_refusal_and_never_replaces_a_binlog() {
        let folder = tempfile::tempdir().unwrap();
        let (path, whole) = (folder.path().join("out"), log("mysql84-shop"));
        let flags = ["-r", path.to_str().unwrap()];
        assert_refused(run(&flags, &whole[..1000]), 3, "ends inside");
        assert!(!path.exists() && run(&flags, whole.clone()).status.success());
        assert_eq!(std::fs::read(&path).unwrap(), run(&[], whole.clone()).stdout);
        std::fs::write(&path, &whole).unwrap();
        assert_refused(run(&flags, whole), 2, "is a binlog");
    }

    #[cfg(unix)]
    #[test]
    fn the_program_is_the_command_under_the_originals_names() {
        for name in ["/usr/bin/mysqlbinlog", "mariadb-binlog"] {
            let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_binlogue"));
            let output =
                std::os::unix::process::CommandExt::arg0(&mut command, name).args(logs_of("mariadb-shop")).output();
            assert!(lines(&output.unwrap().stdout).contains(&"BINLOG '".to_owned()));
        }
    }
}
