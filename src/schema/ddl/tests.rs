use crate::error::ErrorKind;
use crate::schema::{DataType, Outcome, Schema, SchemaChangeKind, Session, TableDefinition};
use crate::server::Server;
use crate::value::Charset;

/// A server's version, statements with `;; ` between them, and what its `information_schema` then shows of `d`.`t`.
const RECORDED: &str = include_str!("tests.tsv");

fn session(version: &str) -> Session {
    Session { database: Some("d".into()), server: Server::from_version(version), ..Session::default() }
}

fn log_session() -> Session {
    Session { thread_specific: Some(false), ..session("8.4.0") }
}

/// Gives the outcome of the last statement.
fn run(schema: &mut Schema, statements: &str, session: &Session) -> Outcome {
    statements.split(";; ").fold(Outcome::default(), |_, sql| schema.execute(sql.as_bytes(), session))
}

fn describe(table: &TableDefinition) -> String {
    use DataType::*;
    let word = |present: bool, word: &'static str| if present { word } else { "" };
    let columns = table.columns.iter().map(|column| {
        let labels: Vec<_> = column.labels.iter().map(|label| format!("'{}'", label.replace('\'', "''"))).collect();
        let arguments = match column.data_type {
            Enum | Set => format!("({})", labels.join(",")),
            Char | VarChar | Binary | VarBinary | Bit => format!("({})", column.length.unwrap()),
            Decimal => format!("({},{})", column.length.unwrap(), column.scale.unwrap()),
            _ => String::new(),
        };
        let charset = column.charset.map(|charset| format!(" {charset}")).unwrap_or_default();
        let (sign, required) = (word(column.unsigned, " unsigned"), word(!column.nullable, " required"));
        let invisible = word(column.invisible, " invisible");
        format!("{} {}{arguments}{sign}{charset}{required}{invisible}", column.name, column.data_type)
    });
    let keys = table.keys.iter().map(|key| {
        format!("{}({}){}{}", key.name, key.columns.join(","), word(key.unique, " unique"), word(key.hashed, " hashed"))
    });
    let mut keys: Vec<_> = keys.collect();
    keys.sort();
    columns.chain(keys).collect::<Vec<_>>().join(", ")
}

fn names(schema: &Schema, table: &str) -> Option<Vec<String>> {
    Some(schema.table("d", table)?.columns.iter().map(|column| column.name.clone()).collect())
}

#[test]
fn definitions_match_information_schema() {
    let mut wrong = Vec::new();
    for line in RECORDED.lines() {
        let [version, statements, expected] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let mut schema = Schema::new();
        schema.set_database_charset("d", Charset::LATIN1);
        let outcome = run(&mut schema, statements, &session(version));
        let found = schema.table("d", "t").map_or_else(|| format!("{:?}", outcome.warnings), describe);
        if found != expected {
            wrong.push(format!("{version}: {statements}\n  server: {expected}\n  ours:   {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn cut_statements_do_not_panic() {
    for sql in RECORDED.split(['\t', '\n']).flat_map(|field| field.split(";; ")).filter(|sql| sql.contains("TABLE")) {
        for len in 0..sql.len() {
            let mut schema = Schema::new();
            run(&mut schema, "CREATE TABLE t (a INT, b INT)", &log_session());
            let outcome = schema.execute(&sql.as_bytes()[..len], &log_session());
            assert!(outcome.warnings.iter().all(|warning| warning.kind() == ErrorKind::UnknownDefinition));
        }
    }
}

#[test]
fn clause_that_is_not_understood_or_contradicts_loses_the_definition() {
    for (sql, message) in [
        ("ALTER TABLE t SHUFFLE COLUMNS", "at byte 22 "),
        ("ALTER TABLE t ADD b INT SIDEWAYS", "not understood"),
        ("ALTER TABLE t ADD b MONEY", "at byte 20 of the statement, the column's type is not known"),
        ("ALTER TABLE t ADD A INT", "already has a column"),
        ("ALTER TABLE t DROP b", "has no column `b`"),
        ("CREATE OR REPLACE TABLE t (b INT) SELECT 1", "from a query"),
    ] {
        let mut schema = Schema::new();
        let outcome = run(&mut schema, &format!("CREATE TABLE t (a INT);; {sql}"), &log_session());
        let [warning] = &outcome.warnings[..] else { panic!("{sql}: {outcome:?}") };
        assert!(warning.message().contains(message) && warning.table() == Some("d.t"), "{sql}: {warning}");
        let later = run(&mut schema, "CREATE TABLE IF NOT EXISTS t (a INT);; ALTER TABLE t DROP z", &log_session());
        assert_eq!((names(&schema, "t"), later.warnings.len(), later.changes.len()), (None, 0, 1), "{sql}");
    }
}

#[test]
fn renaming_an_unknown_table_onto_a_name_clears_it() {
    for sql in ["RENAME TABLE u TO t", "ALTER TABLE u RENAME t", "ALTER TABLE u SHUFFLE, RENAME TO t"] {
        let mut schema = Schema::new();
        let outcome = run(&mut schema, &format!("CREATE TABLE t (a INT);; {sql}"), &log_session());
        assert_eq!(names(&schema, "t"), None, "{sql}");
        assert_eq!(outcome.changes[0].renamed_to, Some(("d".into(), "t".into())));
    }
}

#[test]
fn ddl_words_in_other_statements_change_nothing() {
    for sql in
        ["INSERT INTO t VALUES ('DROP TABLE t", "CREATE PROCEDURE p() DROP TABLE t", "/*M!999999 DROP TABLE t */"]
    {
        let mut schema = Schema::new();
        let outcome = run(&mut schema, &format!("CREATE TABLE t (a INT);; {sql}"), &session(""));
        assert!(outcome.changes.is_empty() && outcome.warnings.is_empty() && names(&schema, "t").is_some(), "{sql}");
    }
}

#[test]
fn temporary_table_belongs_to_its_connection() {
    let mut schema = Schema::new();
    run(&mut schema, "CREATE TABLE t (a INT)", &log_session());
    let owner = Session { connection: (1, 7), thread_specific: Some(true), ..log_session() };
    for sql in ["DROP TEMPORARY TABLE IF EXISTS t", "CREATE TEMPORARY TABLE t (z INT)", "ALTER TABLE t ADD y INT"] {
        assert!(run(&mut schema, sql, &owner).changes.is_empty(), "{sql}");
    }
    assert_eq!(
        run(&mut schema, "ALTER TABLE t ADD KEY (a), ADD b INT", &log_session()).changes[0].kind,
        SchemaChangeKind::CreateIndex
    );
    assert_eq!(names(&schema, "t").unwrap(), ["a", "b"]);
    schema.forget_temporary_tables();
    assert!(schema.temporary.is_empty());
}

#[test]
fn quotes_follow_the_mode_and_the_client() {
    let sjis = Charset::from_name("sjis");
    let mut cases = vec![
        (4, None, &b"CREATE TABLE \"t\" (\"a\"\"\" INT)"[..], "a\""),
        (1 << 20, None, b"CREATE TABLE t (a INT COMMENT '\\')", "a"),
        (0, sjis, b"CREATE TABLE t (a INT COMMENT '\x95\\')", "a"),
        (0, Some(Charset::LATIN1), b"CREATE TABLE t (\xe9 INT)", "é"),
    ];
    cases.extend(cfg!(feature = "encoding_rs").then_some((0, sjis, &b"CREATE TABLE t (`\x83`` INT)"[..], "チ")));
    for (sql_mode, client_charset, sql, name) in cases {
        let mut schema = Schema::new();
        schema.execute(sql, &Session { sql_mode, client_charset, ..log_session() });
        assert_eq!(names(&schema, "t").unwrap(), [name]);
    }
}

#[test]
fn rewritten_create_select_is_utf8_whatever_the_client() {
    let session = Session { client_charset: Some(Charset::LATIN1), ..log_session() };
    let mut schema = Schema::new();
    // As MySQL 8.4 logs them.
    run(&mut schema, "CREATE TABLE `é` (\n  `è` int NOT NULL DEFAULT '0'\n) START TRANSACTION", &session);
    assert_eq!(names(&schema, "é").unwrap(), ["è"]);
    schema.execute(b"DROP TABLE `\xe9` /* generated by server */", &session);
    assert_eq!(names(&schema, "é"), None);
}

#[test]
fn case_is_ignored_only_until_two_spellings_are_known() {
    let mut schema = Schema::new();
    run(&mut schema, "CREATE TABLE Users (a INT);; ALTER TABLE USERS ADD b INT", &log_session());
    assert_eq!(schema.mapped_table("d", "users").unwrap().columns.len(), 2);

    let mut schema = Schema::new();
    run(&mut schema, "CREATE TABLE T (a INT);; CREATE TABLE t (b INT);; ALTER TABLE t SHUFFLE", &log_session());
    assert_eq!(schema.mapped_table("d", "t"), None);
    assert_eq!(schema.mapped_table("d", "T").unwrap().columns[0].name, "a");
}

#[test]
fn deep_parentheses_need_no_stack() {
    let mut schema = Schema::new();
    let sql = format!("CREATE TABLE t (a INT CHECK {}1{})", "(".repeat(200_000), ")".repeat(200_000));
    run(&mut schema, &sql, &log_session());
    assert_eq!(names(&schema, "t").unwrap(), ["a"]);
}

fn mariadb_log_session() -> Session {
    Session { thread_specific: Some(false), ..session("10.11.19-MariaDB") }
}

#[test]
fn rewritten_create_is_utf8_with_escapes_and_may_be_unquoted() {
    let no_backslash_escapes = 1 << 20;
    let session = Session { client_charset: Some(Charset::LATIN1), sql_mode: no_backslash_escapes, ..log_session() };
    let mut schema = Schema::new();
    run(&mut schema, "CREATE TABLE t (\n  2e0 double NOT NULL,\n  `é` enum('a\\\\') DEFAULT NULL\n)", &session);
    assert_eq!(describe(schema.table("d", "t").unwrap()), "2e0 double required, é enum('a\\')");
}

#[test]
fn rewritten_create_may_be_temporary_and_hold_a_string_in_the_clients_charset() {
    let session = Session { client_charset: Charset::from_name("sjis"), ..log_session() };
    let mut schema = Schema::new();
    for start in ["CREATE TEMPORARY TABLE", "CREATE TABLE"] {
        let name = " `チ` (\n  `a` int GENERATED ALWAYS AS (length(_sjis'".as_bytes();
        let outcome = schema.execute(&[start.as_bytes(), name, b"\x95\\\\')) STORED\n)"].concat(), &session);
        assert!(outcome.warnings.is_empty(), "{outcome:?}");
    }
    assert_eq!(names(&schema, "チ").unwrap(), ["a"]);
}

#[test]
fn rewritten_copy_of_a_temporary_table_does_not_get_the_databases_charset() {
    let mut schema = Schema::new();
    schema.set_database_charset("d", Charset::LATIN1);
    let session = Session { thread_specific: Some(true), ..log_session() };
    run(&mut schema, "CREATE TABLE `t` (\n  `a` char(1) DEFAULT NULL\n) ENGINE=InnoDB", &session);
    assert_eq!(describe(schema.table("d", "t").unwrap()), "a char(1)");

    // As MySQL 5.7 logs one whose expression came from a client in another character set.
    let sql =
        b"CREATE TABLE `u` (\n  a char(1),\n  v int(11) GENERATED ALWAYS AS (length('\x83O')) STORED\n) ENGINE=InnoDB";
    schema.execute(sql, &session);
    assert_eq!(describe(schema.table("d", "u").unwrap()), "a char(1), v int");
}

#[test]
fn labels_that_conversion_garbles_become_unknown() {
    let mut schema = Schema::new();
    let sql = "CREATE TABLE t (a ENUM('ソ'), b ENUM('x')) CHARSET utf8mb3;; ALTER TABLE t CONVERT TO CHARSET latin1";
    run(&mut schema, sql, &log_session());
    assert_eq!(describe(schema.table("d", "t").unwrap()), "a enum() latin1, b enum('x') latin1");
}

#[test]
fn mariadbs_own_drop_repeats_what_its_comment_says() {
    let mut schema = Schema::new();
    let sql = "CREATE TABLE t (a INT);; DROP TABLE /*!40101 `d` . */ `d`.`t` /* generated by server */";
    run(&mut schema, sql, &mariadb_log_session());
    assert_eq!(names(&schema, "t"), None);
}

#[test]
fn mariadbs_own_drop_has_unquoted_names_in_utf8() {
    let mut schema = Schema::new();
    run(&mut schema, "CREATE TABLE é (a INT)", &mariadb_log_session());
    let latin1 = Session { client_charset: Some(Charset::LATIN1), ..mariadb_log_session() };
    run(&mut schema, "DROP TABLE é /* generated by server */", &latin1);
    assert_eq!(names(&schema, "é"), None);
}

#[test]
fn drop_at_the_end_of_a_connection_is_utf8() {
    let mut schema = Schema::new();
    let session = Session { client_charset: Charset::from_name("sjis"), ..log_session() };
    run(&mut schema, "CREATE TABLE t (a INT);; DROP /*!40005 TEMPORARY */ TABLE IF EXISTS `乗`", &session);
    assert_eq!(names(&schema, "t").unwrap(), ["a"]);
}

#[test]
fn failed_create_or_replace_has_dropped_the_table() {
    let mut schema = Schema::new();
    run(&mut schema, "CREATE TABLE t (a INT)", &mariadb_log_session());
    run(&mut schema, "CREATE OR REPLACE TABLE t (b INT, b INT)", &Session { failed: true, ..mariadb_log_session() });
    run(&mut schema, "CREATE TABLE IF NOT EXISTS t (c INT)", &mariadb_log_session());
    assert_eq!(names(&schema, "t").unwrap(), ["c"]);
}
