//! Schema files from real dump programs and clients, against `information_schema`; and the stored form.

use std::io::Read;

use crate::common::testdata;
use binlogue::{DataType, ErrorKind, Schema};

use crate::common;

const SERVERS: [&str; 3] = ["mysql57", "mysql84", "mariadb"];

fn captured(server: &str, file: &str) -> Vec<u8> {
    std::fs::read(testdata(&format!("dumps/{server}/{file}"))).unwrap()
}

#[track_caller]
fn read(file: impl Read + Send) -> Schema {
    let mut schema = Schema::new();
    let warnings = schema.read_sql(file, None).unwrap();
    assert!(warnings.is_empty(), "{warnings:?}");
    schema
}

fn names(schema: &Schema) -> Vec<String> {
    schema.tables().map(|(database, table, _)| format!("{database}.{table}")).collect()
}

/// Asserts that `file` gives the tables of `columns.json` and no others, in `database`.
fn assert_matches_server(file: &str, database: &str) {
    type Row = (String, String, String, String, Option<String>, String, String);
    for server in SERVERS.into_iter().filter(|&server| (server, file) != ("mysql57", "terminal.txt")) {
        println!("{server}/{file}");
        let schema = read(captured(server, file).as_slice());
        assert_eq!(names(&schema), [format!("{database}.item"), format!("{database}.order line")]);
        let expected: Vec<Row> = serde_json::from_slice(&captured(server, "columns.json")).unwrap();
        let columns: Vec<_> = schema
            .tables()
            .flat_map(|(_, name, table)| table.columns.iter().map(move |column| (name, table, column)))
            .collect();
        assert_eq!(columns.len(), expected.len());
        for ((table_name, table, column), row) in columns.into_iter().zip(expected) {
            let (in_table, name, data_type, column_type, charset, nullable, key) = row;
            assert_eq!((table_name, &column.name, column.data_type.name()), (&*in_table, &name, &*data_type));
            assert_eq!((column.unsigned, column.nullable), (column_type.ends_with("unsigned"), nullable == "YES"));
            assert_eq!(table.primary_key().unwrap().columns.contains(&name), key == "PRI");
            if matches!(column.data_type, DataType::Enum | DataType::Set) {
                let labels = column.labels.iter().map(|label| label.replace('\\', "\\\\").replace('\'', "''"));
                assert_eq!(format!("{data_type}('{}')", labels.collect::<Vec<_>>().join("','")), column_type);
            }
            // An ANSI dump leaves out a table's own character set.
            if let Some(charset) = charset.filter(|_| file != "ansi.sql" || column.charset.is_some()) {
                assert_eq!(column.charset.unwrap().name(), charset);
            }
        }
    }
}

#[test]
fn rows_views_triggers_and_routines_in_a_dump_leave_only_its_tables() {
    assert_matches_server("full.sql", "shop");
}

#[test]
fn single_database_dump_names_its_database_in_the_header() {
    assert_matches_server("single.sql", "shop");
}

#[test]
fn gbk_trail_byte_is_not_a_backslash() {
    assert_matches_server("gbk.sql", "shop");
}

#[test]
fn ansi_dump_quotes_names_with_double_quotes() {
    assert_matches_server("ansi.sql", "shop");
}

#[test]
fn files_that_name_no_database_use_the_empty_name() {
    for file in ["compact.sql", "boxed.txt", "vertical.txt", "batch.txt", "raw.txt"] {
        assert_matches_server(file, "");
    }
}

#[test]
fn terminal_session_names_the_database_in_what_was_typed() {
    assert_matches_server("terminal.txt", "shop");
}

#[test]
fn given_database_outranks_the_header_but_not_use() {
    for (file, expected) in [("single.sql", "copy.item"), ("full.sql", "shop.item")] {
        let mut schema = Schema::new();
        schema.read_sql(captured("mysql84", file).as_slice(), Some("copy")).unwrap();
        assert_eq!(names(&schema)[0], expected);
    }
}

#[test]
fn line_ends_encodings_and_chunks_do_not_matter() {
    struct ByteByByte<'a>(&'a [u8]);
    impl Read for ByteByByte<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.by_ref().take(1).read(buffer)
        }
    }
    for file in ["single.sql", "boxed.txt", "batch.txt", "terminal.txt"] {
        let text = String::from_utf8(captured("mariadb", file)).unwrap();
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        // Long enough for a surrogate pair to straddle two chunks.
        let padded = format!("\u{feff}--  {}\n{text}", "😀".repeat(40_000));
        let variants: [Vec<u8>; 5] = [
            windows.clone().into(),
            text.replace('\n', "\r").into(),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            padded.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ];
        for variant in variants {
            assert_eq!(read(ByteByByte(&variant)), read(text.as_bytes()), "{file}");
        }
    }
}

#[cfg(all(feature = "flate2", feature = "zstd"))]
#[test]
fn compressed_dump_reads_as_the_plain_one() {
    let plain = captured("mysql57", "full.sql");
    let expected = read(plain.as_slice());
    assert_eq!(read(flate2::read::GzEncoder::new(plain.as_slice(), flate2::Compression::fast())), expected);
    assert_eq!(read(zstd::encode_all(plain.as_slice(), 1).unwrap().as_slice()), expected);
}

#[test]
fn insert_may_be_longer_than_a_held_statement() {
    // The length is odd, so that pieces end at different places in it.
    let rows = "('\\';DROP TABLE a;\\\\',\"'\"),".repeat(700_000);
    let sql = format!("CREATE TABLE a (x INT); INSERT INTO a VALUES {rows}(1); CREATE TABLE b (x INT);");
    assert_eq!(names(&read(sql.as_bytes())), [".a", ".b"]);
    let error = Schema::new().read_sql(sql.replace("INSERT INTO", "CREATE TABLE").as_bytes(), None).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}

#[test]
fn typed_sql_needs_no_semicolons() {
    let sql = "use shop\ncreate table a (x int)\n\nCREATE TABLE b (x int) -- it's b\nrename table a to c";
    assert_eq!(names(&read(sql.as_bytes())), ["shop.b", "shop.c"]);
}

#[test]
fn no_break_space_is_a_space_except_in_quotes() {
    let schema = read("_CREATE_TABLE t_(\n__id INT,\n__size ENUM('x_l'))".replace('_', "\u{a0}").as_bytes());
    let columns = &schema.table("", "t").unwrap().columns;
    assert_eq!([&columns[0].name, &columns[1].name, &columns[1].labels[0]], ["id", "size", "x\u{a0}l"]);
}

#[test]
fn saved_sql_mode_is_restored() {
    let sql = r"SET @old = @@SESSION.sql_mode, sql_mode = 'NO_BACKSLASH_ESCAPES'; INSERT INTO t VALUES ('\');
        CREATE TABLE a (x INT); SET sql_mode = @OLD; INSERT INTO t VALUES ('\''); CREATE TABLE b (x INT);";
    assert_eq!(names(&read(sql.as_bytes())), [".a", ".b"]);
}

#[test]
fn stand_in_table_of_a_view_is_not_kept() {
    let sql = "CREATE TABLE t (x INT);\n/*!50001 CREATE TABLE `v` (\n `x` tinyint NOT NULL\n) ENGINE=MyISAM */;";
    assert_eq!(names(&read(sql.as_bytes())), [".t"]);
}

#[test]
fn warnings_name_their_lines() {
    let sql = "Ann's tables\nCREATE TABLE a (x INT);\n\nCREATE TABLE b (\nx NO_SUCH_TYPE);\nINSERT INTO a VALUES ('cut";
    let mut schema = Schema::new();
    let warnings = schema.read_sql(sql.as_bytes(), Some("shop")).unwrap();
    let lines: Vec<_> = warnings.iter().map(|warning| warning.message().split(':').next().unwrap()).collect();
    assert_eq!(lines, ["line 1", "line 4", "line 6"]);
    assert_eq!(warnings[1].table(), Some("shop.b"));
    assert_eq!(names(&schema), ["shop.a"]);
}

#[test]
fn file_with_no_definition_is_an_error_that_names_the_cause() {
    let binlog = std::fs::read(&common::logs_of("mysql84-shop")[0]).unwrap();
    for (file, cause) in [
        (&b""[..], "empty"),
        (&binlog, "a binlog"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary data"),
        (b"id,name\n1,Ann\n", "line 1: this is not an SQL statement"),
        (b"/*!40000 ALTER TABLE `t` DISABLE KEYS */;\nINSERT INTO t VALUES (1);", "has rows, but no CREATE TABLE"),
    ] {
        let error = Schema::new().read_sql(file, None).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.message().contains(cause), "{error}");
    }
}

#[cfg(feature = "serde")]
mod stored {
    use binlogue::{Charset, Generated};

    use super::*;

    fn version_1() -> String {
        std::fs::read_to_string(testdata("stored/schema-v1.json")).unwrap()
    }

    #[test]
    fn version_1_is_read_and_written_whole() {
        let schema: Schema = serde_json::from_str(&version_1()).unwrap();
        assert_eq!(schema.database_charset("shop"), Some(Charset::LATIN1));
        let item = schema.table("shop", "item").unwrap();
        let price = &item.columns[2];
        assert_eq!((price.data_type, price.length, price.scale), (DataType::Decimal, Some(7), Some(2)));
        assert_eq!((price.invisible, price.generated), (true, Some(Generated::Stored)));
        assert_eq!(item.columns[1].labels, ["s", "表"]);
        // As text, because the order of the fields is part of the form.
        let fixture: serde_json::Value = serde_json::from_str(&version_1()).unwrap();
        assert_eq!(serde_json::to_string(&schema).unwrap(), fixture.to_string());
    }

    #[test]
    fn format_without_field_names_keeps_everything() {
        let schema: Schema = serde_json::from_str(&version_1()).unwrap();
        let bytes = postcard::to_allocvec(&schema).unwrap();
        assert_eq!(postcard::from_bytes::<Schema>(&bytes).unwrap(), schema);
    }

    #[test]
    fn position_is_kept_with_and_without_field_names() {
        let mut schema: Schema = serde_json::from_str(&version_1()).unwrap();
        schema.set_position(binlogue::SchemaPosition::new("log.000002:917".parse().ok(), "0-1-7".parse().ok()));
        assert_eq!(serde_json::from_str::<Schema>(&serde_json::to_string(&schema).unwrap()).unwrap(), schema);
        let followed = postcard::to_allocvec(&(&schema, Schema::new(), 7_u8)).unwrap();
        assert_eq!(postcard::from_bytes::<(Schema, Schema, u8)>(&followed).unwrap(), (schema, Schema::new(), 7));
    }

    #[test]
    fn newer_version_and_unknown_names_are_refused() {
        for (json, cause) in [
            (r#"{"version": 99, "databases": 7}"#.to_owned(), "saved in format version 99"),
            (version_1().replace("gbk", "klingon"), "unknown character set `klingon`"),
        ] {
            let error = serde_json::from_str::<Schema>(&json).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}

#[cfg(feature = "cli")]
mod command_line {
    use super::*;

    /// The tables of the `shop` case at the start of its second log, which has no `CREATE TABLE`.
    const ORDERS: &str = "CREATE TABLE orders (id BIGINT UNSIGNED PRIMARY KEY, customer_id INT UNSIGNED NOT NULL,
        status ENUM('new', 'paid', 'shipped') NOT NULL, price DECIMAL(10,2) NOT NULL, placed_at DATETIME NOT NULL)
        CHARSET utf8mb4";
    const CUSTOMERS: &str =
        "CREATE TABLE shop.customers (id INT UNSIGNED PRIMARY KEY, name VARCHAR(40), city VARCHAR(40)) CHARSET utf8mb4";

    /// The exit code, the row changes as `[before, after]`, and standard error.
    fn rows(files: &[&[u8]]) -> (Option<i32>, Vec<serde_json::Value>, String) {
        let folder = tempfile::tempdir().unwrap();
        let mut command = assert_cmd::cargo::cargo_bin_cmd!("binlogue");
        command.current_dir(&folder).args(["rows", "--format=json"]).arg(testdata("mysql57-shop/mysql-bin.000002"));
        for (index, content) in files.iter().enumerate() {
            std::fs::write(folder.path().join(format!("file{index}")), content).unwrap();
            command.arg(format!("--schema=file{index}"));
        }
        let output = command.output().unwrap();
        let records = serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap);
        (output.status.code(), images(records), String::from_utf8(output.stderr).unwrap())
    }

    fn images(records: impl Iterator<Item = serde_json::Value>) -> Vec<serde_json::Value> {
        let images = records.map(|record| serde_json::json!([record["before"], record["after"]]));
        images.filter(|images| *images != serde_json::json!([null, null])).collect()
    }

    #[test]
    fn pasted_table_and_saved_schema_name_the_rows() {
        let saved = format!("\u{feff}{}", serde_json::to_string(&read(CUSTOMERS.as_bytes())).unwrap());
        let saved: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        // The first log has six row changes.
        let expected = images(common::selected("mysql57-shop").into_iter().skip(6));
        assert_eq!(rows(&[ORDERS.as_bytes(), &saved]), (Some(0), expected, String::new()));
    }

    #[test]
    fn table_with_no_database_is_checked_against_the_log() {
        let (code, rows, warnings) = rows(&[ORDERS.replace("DATETIME", "DATE").as_bytes()]);
        assert_eq!((code, &rows[0][1]["@1"]), (Some(0), &43.into()));
        assert!(warnings.contains("`placed_at` DATE"), "{warnings}");
    }

    #[test]
    fn errors_and_warnings_name_the_file() {
        let (code, _, messages) = rows(&[format!("{ORDERS};\nhello").as_bytes(), br#"{"version": 99}"#]);
        assert_eq!(code, Some(2));
        assert!(messages.contains("warning: --schema file0: line 4: "), "{messages}");
        assert!(messages.contains("error: --schema file1: ") && messages.contains("version 99"), "{messages}");
    }
}
