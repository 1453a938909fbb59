//! Logs any statements as DDL, reads the log forwards, and then again from the schema at its end. Each checkpoint on
//! the way must survive saving.

#![no_main]

use binlogue::{ColumnType, EventType, Options, Reader, Schema, SchemaAt};
use binlogue_fuzz::inspect;
use binlogue_fuzz::log::Log;

const TABLE: &str =
    "CREATE DATABASE d; CREATE TABLE d.t (id INT PRIMARY KEY, a INT UNSIGNED, b ENUM('x', 'y'), KEY k (a))";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut log = Log::new(text.len().is_multiple_of(2));
    log.query("BEGIN");
    log.table_map(&[ColumnType::LONG.0, ColumnType::LONG.0, ColumnType::STRING.0], &[ColumnType::ENUM.0, 1], &[6]);
    log.rows(EventType::WRITE_ROWS, &[3, 7, 0, 1, 0, 0, 0, 255, 255, 255, 255, 2]);
    log.event(EventType::XID, &[0; 8]);
    text.split(';').for_each(|statement| log.query(statement));
    let log = log.into_bytes();

    let mut schema = Schema::new();
    schema.read_sql(TABLE.as_bytes(), None).expect("the table is valid");
    let mut forwards = Reader::from_bytes(log.clone()).with_options(Options::new().schema(schema));
    forwards.by_ref().flatten().for_each(|event| inspect::debug((event.schema_changes(), event.warnings())));

    let options = Options::new().schema(forwards.schema().clone()).schema_at(SchemaAt::End);
    let mut backwards = Reader::from_bytes(log).with_options(options).changes().keep_checkpoints();
    while let Some(Ok(change)) = backwards.next() {
        inspect::report(inspect::event(change.event()));
        if let Ok(Some(checkpoint)) = backwards.checkpoint() {
            inspect::checkpoint(&checkpoint);
        }
    }
    backwards.take_warnings().iter().for_each(inspect::print);
});
