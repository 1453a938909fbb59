//! A definition names columns only if it fits the `Table_map`.

use binlogue::{Body, Charset, ColumnDefinition, DataType, Error, ErrorKind, Reader, TableDefinition};

use crate::common;

/// `lab.items` of `testdata/sql/basic.sql`, built as a program would from `information_schema`.
fn items() -> TableDefinition {
    let column = |name, data_type, length, charset, labels: &[&str]| {
        let mut column = ColumnDefinition::new(name, data_type);
        (column.length, column.charset) = (length, charset);
        column.labels = labels.iter().map(|label| label.to_string()).collect();
        column.unsigned = name == "stock";
        column
    };
    TableDefinition::new([
        column("id", DataType::Int, None, None, &[]),
        column("name", DataType::VarChar, Some(20), Some(Charset::UTF8MB4), &[]),
        column("stock", DataType::Int, None, None, &[]),
        column("size", DataType::Enum, None, None, &["small", "large"]),
        column("tags", DataType::Set, None, None, &["red", "round"]),
        column("code", DataType::Binary, Some(3), None, &[]),
        column("origin", DataType::VarChar, Some(10), Some(Charset::LATIN1), &[]),
    ])
}

/// The first row and the warnings, when `definition` is supplied only once the `Table_map` has been seen.
fn first_row(case: &str, definition: TableDefinition) -> (String, Vec<Error>) {
    let mut reader = Reader::open_all(common::logs_of(case)).unwrap();
    reader.find(|event| event.as_ref().unwrap().table().is_some()).unwrap().unwrap();
    reader.schema_mut().insert_table("lab", "items", definition);
    let event = reader.next().unwrap().unwrap();
    let Body::Rows(rows) = event.body().unwrap() else { panic!("{event:?}") };
    let row = rows.iter().next().unwrap().unwrap().after().unwrap();
    let cells: Vec<_> = row.iter().map(|cell| format!("{}={}", cell.column(), cell.value().unwrap())).collect();
    assert_eq!(reader.schema().table("lab", "items").is_some(), event.warnings().is_empty());
    (cells.join(" "), event.warnings().to_vec())
}

#[test]
fn definition_supplied_at_a_table_map_applies_to_its_rows() {
    for case in ["mysql57-no-checksum", "mysql84-default-metadata", "mariadb-default-metadata"] {
        let (row, warnings) = first_row(case, items());
        assert_eq!(row, "id=1 name=crème stock=4000000000 size=large tags=red,round code=0xFF0100 origin=Genève");
        assert!(warnings.is_empty(), "{case}: {warnings:?}");
    }
}

#[test]
fn definition_that_does_not_fit_names_nothing_and_says_why() {
    type Edit = fn(&mut Vec<ColumnDefinition>);
    let edits: [(&str, Edit); 8] = [
        ("it has 6 columns, and the log has 7", |columns| _ = columns.pop()),
        ("its type is VARCHAR", |columns| columns.swap(1, 2)),
        ("its size differs", |columns| columns.swap(1, 6)),
        ("its size differs", |columns| columns[4].labels = vec![String::new(); 9]),
        ("its type is LONG", |columns| columns[0].data_type = DataType::BigInt),
        ("its signedness differs", |columns| columns.swap(0, 2)),
        ("its character set is latin1", |columns| columns[6].charset = Some(Charset::ASCII)),
        ("it can be NULL", |columns| columns[2].nullable = false),
    ];
    for (cause, edit) in edits {
        let mut definition = items();
        edit(&mut definition.columns);
        let (row, warnings) = first_row("mysql84-default-metadata", definition);
        assert!(row.starts_with("@1=1 @2=crème @3=4000000000 @4=2 "), "{row}");
        let [warning] = &warnings[..] else { panic!("{warnings:?}") };
        assert_eq!((warning.kind(), warning.table()), (ErrorKind::UnknownDefinition, Some("lab.items")));
        assert!(warning.message().ends_with(cause) && warning.offset().is_some(), "{warning}");
    }
}

#[test]
fn hash_column_that_the_server_dropped_costs_no_names() {
    let (mut definition, mut key) = (items(), binlogue::KeyDefinition::unique("name", ["name"]));
    key.hashed = true;
    definition.keys.push(key);
    let (row, warnings) = first_row("mariadb-default-metadata", definition);
    assert!(row.starts_with("id=1 name=crème ") && warnings.is_empty(), "{row} {warnings:?}");
}

#[test]
fn names_in_the_log_win_over_a_definition() {
    let mut definition = items();
    definition.columns[1].name = "title".into();
    let (row, warnings) = first_row("mysql84-no-checksum", definition);
    assert!(row.starts_with("id=1 name=crème "), "{row}");
    assert!(warnings[0].message().ends_with("it is named `name`"), "{warnings:?}");
}

#[test]
fn ignoring_the_case_of_a_name_is_never_silent() {
    let mut reader = Reader::open_all(common::logs_of("mysql84-default-metadata")).unwrap();
    reader.find(|event| event.as_ref().unwrap().table().is_some()).unwrap().unwrap();
    *reader.schema_mut() = binlogue::Schema::new();
    reader.schema_mut().insert_table("lab", "Items", items());
    let rows = reader.next().unwrap().unwrap();
    assert_eq!(rows.table().unwrap().columns()[1].name(), Some("name"));
    assert!(rows.warnings()[0].message().contains("lower_case_table_names=1"));
}

#[test]
fn sakila_has_every_name_and_label_from_its_ddl() {
    let Ok(reader) = Reader::open("../shared/public/mysql-binlog-connector-java/mysql-bin.sakila.gz") else {
        return eprintln!("SKIPPED: ../shared is not there");
    };
    let mut films = Vec::new();
    for event in reader.map(Result::unwrap) {
        assert!(event.warnings().is_empty(), "{:?}", event.warnings());
        let Body::Rows(rows) = event.body().unwrap() else { continue };
        assert_eq!(rows.table().assumptions(), [""; 0], "{}", rows.table());
        for film in rows.iter().filter(|_| rows.table().name() == "film") {
            let text = |name| film.as_ref().unwrap().after().unwrap().get(name).unwrap().value().unwrap().to_string();
            films.push(["title", "rating", "special_features"].map(text));
        }
    }
    assert_eq!(films.len(), 1000);
    assert_eq!(films[0], ["ACADEMY DINOSAUR", "PG", "Deleted Scenes,Behind the Scenes"]);
}
