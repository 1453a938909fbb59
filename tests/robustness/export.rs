//! What an export does with odd names, odd values and damage. `tools/export` has the real readers.

use std::fs::{self, File};
use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;
use binlogue::export::Export;
use binlogue::write::LogBuilder;
use binlogue::{ColumnType, ErrorKind, EventType, Reader};
use parquet::file::reader::SerializedFileReader;
use tempfile::{TempDir, tempdir};

use crate::common::selected;
use crate::robustness::build::{Table, blob, fixture, log, transaction};

struct Exported {
    /// The export is in its `out`.
    scratch: TempDir,
    code: i32,
    messages: String,
}

fn export(format: &str, options: &[&str], log: Vec<u8>) -> Exported {
    let scratch = tempdir().unwrap();
    let mut command = cargo_bin_cmd!("binlogue");
    command.args(["export", "--format", format, "--output"]).arg(scratch.path().join("out")).args(options);
    let output = command.arg("-").write_stdin(log).output().unwrap();
    Exported { scratch, code: output.status.code().unwrap(), messages: String::from_utf8(output.stderr).unwrap() }
}

/// The files under a folder, hidden ones too.
fn files(folder: &Path) -> Vec<String> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        match entry.path().is_dir() {
            true => found.extend(files(&entry.path()).iter().map(|inner| format!("{name}/{inner}"))),
            false => found.push(name),
        }
    }
    found.sort();
    found
}

impl Exported {
    fn files(&self) -> Vec<String> {
        files(&self.scratch.path().join("out"))
    }

    /// The lines of a CSV part, from `_absent` on.
    fn lines(&self, part: &str) -> Vec<String> {
        let text = fs::read_to_string(self.scratch.path().join("out").join(part)).unwrap();
        text.split_terminator('\n').map(|line| line.splitn(8, ',').last().unwrap().to_owned()).collect()
    }

    /// The rows of a Parquet part, with only the table's own columns.
    fn rows(&self, part: &str) -> Vec<String> {
        let file = SerializedFileReader::new(File::open(self.scratch.path().join("out").join(part)).unwrap()).unwrap();
        let own = |row: parquet::record::Row| {
            Vec::from_iter(row.get_column_iter().skip(8).map(|(name, value)| format!("{name}={value}"))).join(" ")
        };
        file.into_iter().map(|row| own(row.unwrap())).collect()
    }
}

fn builder(definition: &str) -> LogBuilder {
    let mut log = LogBuilder::new("d").unwrap();
    log.statement(&format!("CREATE TABLE t ({definition})")).unwrap();
    log
}

#[test]
fn any_name_has_a_folder_of_its_own_inside_the_export() {
    let long = "/".repeat(200);
    let names = ["..", "../..", "/x", "a\\b", "", ".", "a.b", "a%2Eb", "k=v", "*", "a\nb", "西湖", &long, &long[1..]];
    let int = Table::new(&[ColumnType::TINY.0], &[]);
    let inserts = names.map(|name| transaction(&[Table { name: name.into(), ..int.clone() }.insert(&[1])]));
    let exported = export("csv", &[], log("mysql84", &inserts));
    assert_eq!(exported.code, 0, "{}", exported.messages);
    let all = files(exported.scratch.path());
    assert_eq!(all.len(), names.len());
    for file in &all {
        let ["out", folder, "part-00001.csv"] = Vec::from_iter(file.split('/'))[..] else { panic!("{file}") };
        assert!(!folder.starts_with('.') && !folder.contains(['\\', '\n', '*', '=']), "{file}");
    }
    assert!(all.contains(&"out/西湖.西湖/part-00001.csv".into()));
    assert!(all.contains(&"out/a%2Eb.a%2Eb/part-00001.csv".into()));
}

#[test]
fn csv_tells_null_from_empty_and_keeps_formulas_text_unless_verbatim() {
    let log = || {
        let mut log = builder("`=n` INT, s TEXT, e ENUM('-x', 'y')");
        for text in [None, Some(""), Some("=1+1"), Some(" @a"), Some("\tb"), Some("a=b"), Some("+\"q\",")] {
            log.insert("t", &[&-1, &text, &"y"]).unwrap();
        }
        log.insert("t", &[&-1, &"", &"-x"]).unwrap().commit().unwrap();
        log.finish().unwrap()
    };
    let guarded = [
        "_absent,'=n,s,e",
        ",-1,,y",
        r#",-1,"",y"#,
        ",-1,'=1+1,y",
        ",-1,' @a,y",
        ",-1,'\tb,y",
        ",-1,a=b,y",
        r#",-1,"'+""q"",",y"#,
        r#",-1,"",'-x"#,
    ];
    let exported = export("csv", &[], log());
    assert_eq!(exported.lines("d.t/part-00001.csv"), guarded);
    assert!(exported.messages.contains("column s: 4 values") && exported.messages.contains("column e: 1 value"));
    let exported = export("csv", &["--verbatim"], log());
    assert_eq!(exported.lines("d.t/part-00001.csv"), guarded.map(|line| line.replace('\'', "")));
    assert_eq!(exported.messages, "");
}

#[test]
fn a_part_ends_when_the_exported_columns_change() {
    let log = || {
        let mut log = builder("id INT, note VARCHAR(5)");
        log.insert("t", &[&1, &"a"]).unwrap();
        log.statement("ALTER TABLE t MODIFY note VARCHAR(50)").unwrap().insert("t", &[&2, &"b"]).unwrap();
        for id in 3..9 {
            log.statement("ALTER TABLE t ADD n INT FIRST").unwrap().insert("t", &[&0, &id, &"c"]).unwrap();
            log.statement("ALTER TABLE t DROP n").unwrap().insert("t", &[&id, &"d"]).unwrap();
        }
        log.statement("TRUNCATE t").unwrap();
        log.finish().unwrap()
    };
    let exported = export("parquet", &[], log());
    assert_eq!(exported.files(), Vec::from_iter((1..=13).map(|part| format!("d.t/part-{part:05}.parquet"))));
    assert_eq!(exported.rows("d.t/part-00001.parquet"), [r#"id=1 note="a""#, r#"id=2 note="b""#]);
    assert_eq!(exported.rows("d.t/part-00012.parquet"), [r#"n=0 id=8 note="c""#]);
    assert!(exported.messages.contains("DDL removes any rows of d.t"), "{}", exported.messages);

    let exported = export("csv", &["--columns", "ID, nope"], log());
    assert_eq!(exported.files(), ["d.t/part-00001.csv"]);
    assert_eq!(exported.lines("d.t/part-00001.csv")[..5], ["_absent,id", ",1", ",2", ",3", ",3"]);
    assert!(exported.messages.contains("no selected table has a column `nope`"), "{}", exported.messages);
}

#[test]
fn a_column_named_like_a_change_column_gets_another_name() {
    let mut log = builder("_OP INT, _op_ INT, _seq INT");
    log.insert("t", &[&1, &2, &3]).unwrap().commit().unwrap();
    let exported = export("parquet", &[], log.finish().unwrap());
    assert_eq!(exported.rows("d.t/part-00001.parquet"), ["_OP_1=1 _op_=2 _seq_=3"]);
    assert!(exported.messages.contains("column _seq: its name is taken, so it is written as `_seq_`"));
}

#[test]
fn bytes_that_are_not_text_are_kept_and_never_written_as_text() {
    let table = Table::new(&[ColumnType::BLOB.0], &[4]);
    let inserts = [&b"a"[..], b"\xff", b"b"].map(|bytes| transaction(&[table.insert(&blob(bytes))]));
    let exported = export("parquet", &[], log("mysql84", &inserts));
    assert_eq!(exported.rows("t.t/part-00001.parquet"), [r#"@1="a""#]);
    assert_eq!(exported.rows("t.t/part-00002.parquet"), ["@1=[255]", "@1=[98]"]);
    assert!(exported.messages.contains("written as binary"), "{}", exported.messages);
    let exported = export("csv", &[], log("mysql84", &inserts));
    assert_eq!(exported.lines("t.t/part-00001.csv"), ["_absent,'@1", ",a", ",0xFF", ",b"]);
    assert!(exported.messages.contains("1 value was written in hexadecimal"), "{}", exported.messages);
}

#[test]
fn a_damaged_value_is_null_and_a_damaged_row_keeps_those_before_it() {
    let table = Table::new(&[ColumnType::TINY.0, ColumnType::FLOAT.0], &[4]);
    let row = |id: u8, float: f32| [&[0, id][..], &float.to_le_bytes()].concat();
    let images = [row(1, 0.5), row(2, f32::NAN), row(3, 1.5), row(4, 1.5)[..4].to_vec()].concat();
    let log = log("mysql84", &[transaction(&[table.map(), table.rows(EventType::WRITE_ROWS_V1, &images)])]);
    let exported = export("parquet", &[], log);
    assert_eq!(exported.rows("t.t/part-00001.parquet"), ["@1=1 @2=0.5", "@1=2 @2=null", "@1=3 @2=1.5"]);
    assert_eq!(exported.code, 1);
    assert!(
        exported.messages.contains("column @2: 1 value was written as null, being damaged"),
        "{}",
        exported.messages
    );
}

#[test]
fn a_cut_log_keeps_its_whole_transactions() {
    let mut log = builder("id INT");
    log.insert("t", &[&1]).unwrap().commit().unwrap().insert("t", &[&2]).unwrap().commit().unwrap();
    let mut log = log.finish().unwrap();
    log.truncate(log.len() - 60);
    let exported = export("parquet", &[], log);
    assert_eq!((exported.code, exported.rows("d.t/part-00001.parquet")), (3, vec!["id=1".to_owned()]));
}

#[test]
fn absent_names_the_columns_that_were_not_logged() {
    let exported = export("csv", &[], fixture("mysql84-row-images"));
    let images =
        selected("mysql84-row-images").into_iter().flat_map(|all| [all["before"].clone(), all["after"].clone()]);
    let mut logged =
        Vec::from_iter(images.filter_map(|image| Some(Vec::from_iter(image.as_object()?.keys().cloned()))));
    let mut present = Vec::new();
    for part in exported.files() {
        let mut file = csv::Reader::from_path(exported.scratch.path().join("out").join(part)).unwrap();
        let header = file.headers().unwrap().clone();
        for row in file.records().map(Result::unwrap) {
            let names = header.iter().skip(8).filter(|name| !row[7].split(',').any(|absent| absent == *name));
            present.push(Vec::from_iter(names.map(str::to_owned)));
        }
    }
    logged.sort();
    present.sort();
    assert_eq!(present, logged);
}

#[test]
fn a_folder_that_is_not_empty_is_refused_and_an_empty_export_says_so() {
    let exported = export("csv", &["--table", "no.such"], fixture("mysql84-shop"));
    assert!(exported.code == 0 && exported.messages.contains("no row change was selected"), "{}", exported.messages);
    assert_eq!(Export::csv(exported.scratch.path()).unwrap_err().kind(), ErrorKind::InvalidArgument);
}

/// Rows of 1 MiB, for each of some tables in turn.
fn large_rows(tables: u8, rows: u8) -> Vec<u8> {
    let insert = |row: u8| {
        let table = Table { name: format!("t{}", row % tables), ..Table::new(&[ColumnType::BLOB.0], &[4]) };
        transaction(&[table.insert(&blob(&vec![b'0' + row % 64; 1 << 20]))])
    };
    log("mysql84", &Vec::from_iter((0..rows).map(insert)))
}

#[test]
fn a_part_has_its_name_only_once_it_is_complete() {
    let folder = tempdir().unwrap();
    let mut export = Export::parquet(&folder).unwrap();
    Reader::from_bytes(large_rows(1, 17)).changes().for_each(|change| export.write(&change.unwrap()).unwrap());
    assert_eq!(files(folder.path()), ["t0.t0/.incomplete"]);
    drop(export);
    assert_eq!(files(folder.path()), [""; 0]);
}

#[test]
fn a_failed_write_is_an_error_and_leaves_other_tables_whole() {
    for in_background in [false, true] {
        let folder = tempdir().unwrap();
        let mut export = Export::parquet(&folder).unwrap().write_in_background(in_background);
        fs::write(folder.path().join("t0.t0"), "in the way").unwrap();
        let written = Reader::from_bytes(large_rows(2, 32)).changes().try_for_each(|change| export.write(&change?));
        assert!(written.unwrap_err().to_string().contains("t0.t0"));
        assert_eq!(export.finish().unwrap_err().kind(), ErrorKind::Io);
        assert_eq!(files(folder.path()), ["t0.t0", "t1.t1/part-00001.parquet"]);
    }
}

#[test]
fn a_second_thread_writes_the_same_file() {
    let [one, two] = ["1", "2"].map(|threads| export("parquet", &["--threads", threads], large_rows(1, 33)));
    let [bytes, other] =
        [&one, &two].map(|all| fs::read(all.scratch.path().join("out/t0.t0/part-00001.parquet")).unwrap());
    assert!(bytes == other);
    let firsts = Vec::from_iter(two.rows("t0.t0/part-00001.parquet").iter().map(|row| row.as_bytes()[4]));
    assert_eq!(firsts, Vec::from_iter(b'0'..b'0' + 33));
}

#[test]
fn uncommitted_changes_are_refused_where_they_are_taken_back() {
    let folder = tempdir().unwrap();
    let mut export = Export::csv(&folder).unwrap();
    let mut changes = Reader::from_bytes(fixture("mysql84-xa")).changes().uncommitted();
    let error = changes.try_for_each(|change| export.write(&change?)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
}

#[test]
fn each_table_whose_rows_ddl_changes_unseen_gets_a_warning() {
    let ddl =
        ["CREATE TABLE c (a INT)", "DROP TABLE a, b", "ALTER TABLE c DISCARD TABLESPACE", "CREATE TABLE e SELECT 1"];
    let messages = export("csv", &[], log("mysql84", &ddl.map(crate::robustness::build::query))).messages;
    for part in ["any rows of d.a ", "any rows of d.b ", "may change the rows of d.c ", "logged as a statement"] {
        assert!(messages.contains(part), "{messages}");
    }
}
