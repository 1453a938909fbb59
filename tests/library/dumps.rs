//! Other tools' dumps, the positions that dumps record, and vendors' DDL.

use crate::common::testdata;
use binlogue::{DataType, Error, Schema};
use serde_json::Value;

use crate::common;

fn extra(server: &str, file: &str) -> std::path::PathBuf {
    testdata(&format!("dumps/{server}/extras/{file}"))
}

fn answer(server: &str) -> Value {
    serde_json::from_slice(&std::fs::read(extra(server, "server.json")).unwrap()).unwrap()
}

fn names(schema: &Schema) -> Vec<String> {
    schema.tables().map(|(database, table, _)| format!("{database}.{table}")).collect()
}

fn read_all(files: &[impl AsRef<str>]) -> (Schema, Vec<Error>) {
    let mut schema = Schema::new();
    let warnings = files.iter().flat_map(|file| schema.read_sql(file.as_ref().as_bytes(), None).unwrap()).collect();
    (schema, warnings)
}

fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, content)| std::fs::write(folder.path().join(name), content).unwrap());
    folder
}

#[track_caller]
fn read_dump(path: impl AsRef<std::path::Path>) -> Schema {
    let mut schema = Schema::new();
    let warnings = schema.read_dump(path).unwrap();
    assert!(warnings.is_empty(), "{warnings:?}");
    schema
}

fn position(schema: &Schema) -> [String; 2] {
    let position = schema.position().unwrap();
    [position.file().unwrap().to_string(), position.gtids().unwrap().to_string()]
}

#[test]
fn dump_holds_where_the_server_stood() {
    for (server, file) in [
        ("mysql84", "position.sql"),
        ("mysql84", "commented.sql"),
        ("mariadb", "commented.sql"),
        ("mariadb", "mydumper"),
    ] {
        let expected = ["position", "gtids"].map(|key| answer(server)[key].as_str().unwrap().to_owned());
        assert_eq!(position(&read_dump(extra(server, file))), expected, "{server}/{file}");
    }
}

#[test]
fn mydumpers_folder_gives_its_tables_and_not_its_views() {
    let tables =
        answer("mariadb")["rows"].as_object().unwrap().keys().map(|name| format!("shop.{name}")).collect::<Vec<_>>();
    assert_eq!(names(&read_dump(extra("mariadb", "mydumper"))), tables);
    assert_eq!(names(&read_dump(extra("mariadb", "mydumper/shop.votes-schema.sql"))), ["shop.votes"]);
}

#[test]
fn newer_mydumper_has_aliases_and_a_section_for_each_source() {
    let metadata = "[replication]\nSOURCE_LOG_FILE = \"up.000009\"\nSOURCE_LOG_POS = 4\n\n[source]\n# Channel_Name = ''\n\
        # executed_gtid_set = \"0-1-7\"\n# SOURCE_LOG_FILE = \"own.000002\"\n# SOURCE_LOG_POS = 873\n";
    let dump = folder(&[
        ("metadata", metadata),
        ("mydumper_0-schema-create.sql", "CREATE DATABASE `a.b`;"),
        ("mydumper_0.mydumper_1-schema.sql", "CREATE TABLE `c.d` (x INT);"),
        ("mydumper_0.mydumper_1.00000.sql", "rows, which are not read"),
    ]);
    let schema = read_dump(&dump);
    assert!(schema.table("a.b", "c.d").is_some(), "{schema:?}");
    assert_eq!(position(&schema), ["own.000002:873", "0-1-7"]);
}

#[test]
fn mysql_shells_folder_has_its_position_in_json() {
    let gtids = "11111111-1111-1111-1111-111111111111:1-4,\n22222222-2222-2222-2222-222222222222:1";
    let json = serde_json::json!({"schemas": ["binlogFile"], "binlogFile": "b.000003", "binlogPosition": 157, "gtidExecuted": gtids});
    let dump = folder(&[
        ("@.json", &json.to_string()),
        ("@.post.sql", "-- MySQLShell dump 2.0.1\n"),
        ("shop@t.sql", "-- Host: localhost    Database: shop    Table: t\nCREATE TABLE IF NOT EXISTS `t` (x INT);"),
    ]);
    let schema = read_dump(&dump);
    assert_eq!(names(&schema), ["shop.t"]);
    assert_eq!(position(&schema), ["b.000003:157", gtids]);
    assert!(Schema::new().read_dump(folder(&[("notes.txt", "CREATE TABLE t (x INT)")])).is_err());
}

#[test]
fn two_positions_give_a_warning() {
    let dump = |at| {
        format!("-- CHANGE MASTER TO MASTER_LOG_FILE='b.000001', MASTER_LOG_POS={at};\nCREATE TABLE t{at} (x INT);\n")
    };
    for files in [vec![dump(4), dump(9)], vec![dump(4) + &dump(9)]] {
        let (_, warnings) = read_all(&files);
        assert!(warnings[0].message().contains("at b.000001:4 and another at b.000001:9"), "{warnings:?}");
    }
}

#[test]
fn each_tools_comments_give_the_database_in_any_language() {
    for head in [
        "/*\r\n Navicat Premium Dump SQL\r\n\r\n Source Server : local\r\n Source Schema         : DB\r\n*/",
        "/*\nNavicat MySQL Data Transfer\n\nSource Database       : DB\n*/",
        "-- DB.t definition",
        "-- `DB`.t определение",
        "# Sequel Ace SQL dump\n# https://sequel-ace.com/\n# 主机: db1 (MySQL 8.0.32)\n# 数据库: DB\n# 生成时间: 2024",
        "-- HeidiSQL Version: 12.6\n-- Exportiere Struktur von Tabelle DB.t",
        "-- HeidiSQL 版本: 12.6\n-- 导出  表 DB.t 结构",
        "-- phpMyAdmin SQL Dump\n-- Hôte : db1\n-- Base de données : `DB`\n-- Structure de la table `t`",
        "-- phpMyAdmin SQL Dump\n-- PHP 版本： 8.1\n-- 数据库： `DB`",
    ] {
        let file =
            |database| format!("{head}\nDROP TABLE IF EXISTS t;\nCREATE TABLE t (DB INT);").replace("DB", database);
        let (schema, warnings) = read_all(&[file("crm"), file("shop")]);
        assert_eq!((names(&schema), warnings.len()), (vec!["crm.t".into(), "shop.t".into()], 0), "{head}");
    }
    assert_eq!(names(&read_all(&["-- Database: MySQL\n-- see docs.t\nCREATE TABLE t (x INT)"]).0), [".t"]);
}

#[test]
fn different_definitions_of_one_name_are_never_merged_silently() {
    for create in ["CREATE TABLE", "CREATE TABLE IF NOT EXISTS", "DROP TABLE IF EXISTS t; CREATE TABLE"] {
        let file = |start, column| format!("{start}{create} t ({column} INT);");
        assert!(read_all(&[file("", "a"), file("", "a")]).1.is_empty());
        let (schema, warnings) = read_all(&[file("", "a"), file("", "b"), file("", "c")]);
        assert_eq!((names(&schema).len(), warnings.len()), (0, 2), "{create}");
        let (schema, warnings) = read_all(&[file("USE d; ", "a"), file("USE d; ", "b")]);
        assert_eq!((names(&schema).len(), warnings.len()), (1, 1), "{create}");
    }
}

#[test]
fn vendors_clauses_leave_the_columns_alone() {
    for sql in [
        "(a INT, b TEXT COLUMN_FORMAT COMPRESSED WITH COMPRESSION_DICTIONARY d)",
        "(a INT CLUSTERING KEY, b INT, CLUSTERING KEY k (b), UNIQUE CLUSTERING KEY (a))",
        "(a BIGINT AUTO_INCREMENT BY GROUP UNIT COUNT 2 INDEX 1, b INT) DBPARTITION BY HASH(a) TBPARTITIONS 2",
        "(a INT, b INT, GLOBAL INDEX g (a) COVERING (b) PARTITION BY KEY(a), CLUSTERED COLUMNAR INDEX c (b))",
        "(a INT, b VECTOR(3) NOT NULL, VECTOR v (b) M=4)",
        "(a XMLTYPE, b CHAR(3) MASKING POLICY p); ALTER TABLE t ALTER b DROP MASKING POLICY",
        "(a INT, b INT); ALTER TABLE t ADD FUTURE INDEX f (a); CREATE GLOBAL INDEX g ON t (b)",
        "(a INT SORT KEY, b INT FUTURE (1) 'x')",
    ] {
        let header = if sql.contains("SORT") { "-- Server version 9.9.0\n" } else { "" };
        let (schema, warnings) = read_all(&[format!("{header}CREATE TABLE t {sql}")]);
        let table = schema.table("", "t").unwrap();
        assert_eq!(table.columns.iter().map(|column| &column.name).collect::<Vec<_>>(), ["a", "b"], "{sql}");
        assert!(warnings.is_empty() && table.primary_key().is_none(), "{sql}: {warnings:?}");
    }
    let (schema, warnings) = read_all(&["CREATE TABLE typo (a INT UNSINGED); CREATE SEQUENCE s AS TINYINT UNSIGNED;
        CREATE TABLE t (vector VARCHAR(3), local INT KEY, global INT);
        SET sql_mode = 'INTERPRET_UTF8_AS_UTF8MB4'; CREATE TABLE u (a TEXT CHARSET utf8, b TEXT CHARSET utf8mb3)"]);
    assert_eq!((names(&schema), warnings.len()), (vec![".s".into(), ".t".into(), ".u".into()], 1));
    let columns = |table| &schema.table("", table).unwrap().columns;
    assert_eq!((columns("s")[0].data_type, columns("s")[0].unsigned, columns("t").len()), (DataType::TinyInt, true, 3));
    assert_eq!([0, 1].map(|index| columns("u")[index].charset.unwrap().name()), ["utf8mb4", "utf8mb3"]);
}

#[cfg(feature = "cli")]
mod command_line {
    use super::*;

    /// The records, and standard error.
    fn rows(server: &str, options: &[&str]) -> (Vec<Value>, String) {
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("binlogue");
        let output = command.arg("rows").args(options).arg(extra(server, "mysql-bin.000001")).output().unwrap();
        let records = serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap);
        (records.collect(), String::from_utf8(output.stderr).unwrap())
    }

    #[test]
    fn tables_that_their_ddl_does_not_quite_describe_read_as_select_gives_them() {
        for (server, warning) in [("mysql84", "Alibaba RDS's hidden row id"), ("mariadb", "no text for its label")] {
            let (records, warnings) = rows(server, &["--format=json"]);
            for (table, expected) in answer(server)["rows"].as_object().unwrap() {
                let own = records.iter().filter(|record| record["table"] == **table && record["op"] == "insert");
                assert_eq!(own.map(|record| record["after"].clone()).collect::<Value>(), *expected);
            }
            assert!(warnings.contains(warning) && warnings.lines().count() == 1, "{warnings}");
        }
    }

    #[test]
    fn canal_takes_the_hidden_row_id_for_the_key() {
        let (messages, _) = rows("mysql84", &["--format=canal"]);
        assert_eq!(messages.last().unwrap()["pkNames"], serde_json::json!(["__#alibaba_rds_row_id#__"]));
    }
}

#[cfg(feature = "serde")]
#[test]
fn label_that_a_dump_garbles_is_a_number_and_the_others_are_text() {
    for server in ["mysql84", "mariadb"] {
        let dump = read_dump(extra(server, "commented.sql"));
        let mut reader = binlogue::Reader::open(extra(server, "mysql-bin.000001")).unwrap();
        reader.find(|event| event.as_ref().unwrap().table().is_some()).unwrap().unwrap();
        reader.schema_mut().insert_table("shop", "votes", dump.table("shop", "votes").unwrap().clone());
        let events = [reader.next().unwrap().unwrap()];
        let rows: Vec<_> = common::changes_in(&events).iter().map(|change| change.after().unwrap()).collect();
        let expected = serde_json::json!([{"id": 1, "e": 2, "s": "x"}, {"id": 2, "e": "好", "s": 3}]);
        assert_eq!(serde_json::to_value(rows).unwrap(), expected);
        assert!(events[0].table().unwrap().assumptions().concat().contains("`?`"));
    }
}
