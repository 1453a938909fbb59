//! Reads any text as a dump's folder, and names real logs from it, at whatever position it records. Each checkpoint on
//! the way must survive saving.
//!
//! The input is the text of an SQL file, a NUL, and that of mydumper's `metadata` or MySQL Shell's `@.json`.

#![no_main]

use std::fs;

use binlogue::{ChangeDecoder, Checkpoint, Decoder, Options, Reader, Schema, SchemaAt};
use binlogue_fuzz::inspect;

const LOGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/history");

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (sql, metadata) = text.split_once('\0').unwrap_or((text, ""));
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    for (name, text) in
        [("d.t-schema.sql", sql), (if metadata.starts_with('{') { "@.json" } else { "metadata" }, metadata)]
    {
        fs::write(folder.path().join(name), text).expect("it can be written");
    }
    let (mut schema, mut dumped) = (Schema::new(), Schema::new());
    schema.read_sql(&b"CREATE TABLE d.t (id INT)"[..], None).expect("the table is valid");
    inspect::debug(dumped.read_dump(&folder));
    schema.merge(dumped);
    schema.position().into_iter().for_each(inspect::print);
    let mut options = Options::new().schema(schema);
    if let Ok(place) = metadata.parse::<SchemaAt>() {
        options = options.schema_at(place);
    }

    let server = if sql.contains("Maria") { "mariadb" } else { "mysql84" };
    let open = || Reader::open(format!("{LOGS}/{server}-migrations")).expect("testdata is there");
    let mut changes = open().with_options(options.clone()).changes().keep_checkpoints();
    while let Some(Ok(_)) = changes.next() {
        assert_saved(changes.checkpoint());
    }
    changes.take_warnings().iter().for_each(inspect::print);

    // A stream cannot look ahead.
    let mut stream = ChangeDecoder::new(Decoder::for_stream(options)).keep_checkpoints();
    open().flatten().for_each(|event| stream.push(event.as_bytes().to_vec()));
    while let Ok(Some(_)) = stream.next_change() {
        assert_saved(stream.checkpoint());
    }
});

fn assert_saved(checkpoint: binlogue::Result<Option<Checkpoint>>) {
    if let Ok(Some(checkpoint)) = checkpoint {
        inspect::checkpoint(&checkpoint);
    }
}
