//! Replays a binlog, and prints a line of JSON with the decoder's schema at each of the given positions.
//!
//! The argument is the binlog. The standard input is `{"positions": [...], "databases": [...]}`.

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::{env, fs};

use binlogue::{Body, Charset, Column, ColumnDefinition, Decoder, Options, TableDefinition};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Request {
    positions: Vec<usize>,
    databases: Vec<String>,
}

fn column_json(column: &ColumnDefinition) -> Value {
    json!({
        "name": column.name,
        "type": column.data_type.name(),
        "length": column.length,
        "scale": column.scale,
        "unsigned": column.unsigned,
        "charset": column.charset.map(Charset::name),
        "labels": column.labels,
        "nullable": column.nullable,
        "invisible": column.invisible,
        "generated": column.generated.map(|how| format!("{how:?}")),
    })
}

fn table_json(table: &TableDefinition) -> Value {
    let keys = table
        .keys
        .iter()
        .map(|key| (&key.name, json!({ "unique": key.unique, "hashed": key.hashed, "columns": key.columns })));
    json!({
        "charset": table.charset.map(Charset::name),
        "system_versioned": table.system_versioned,
        "columns": Value::from_iter(table.columns.iter().map(column_json)),
        "keys": Value::from_iter(keys),
    })
}

/// Decodes all that was pushed, and describes it and the schema after it.
fn replay(decoder: &mut Decoder, databases: &[String]) -> binlogue::Result<Value> {
    let (mut warnings, mut table_maps, mut logged) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(event) = decoder.next_event()? {
        warnings.extend(event.warnings().iter().map(ToString::to_string));
        match event.body()? {
            Body::TableMap(table) => {
                let names = Value::from_iter(table.columns().iter().map(Column::name));
                table_maps.push(json!([table.database(), table.name(), names]));
            }
            Body::Rows(rows) => warnings.extend(rows.into_iter().filter_map(Result::err).map(|e| e.to_string())),
            Body::Query(query) => logged.push(String::from_utf8_lossy(query.sql()).into_owned()),
            _ => {}
        }
    }
    logged.retain(|sql| !matches!(sql.as_str(), "BEGIN" | "COMMIT"));
    let schema = decoder.schema();
    let tables = schema.tables().map(|(database, name, table)| json!([database, name, table_json(table)]));
    let charsets = databases.iter().map(|name| (name, schema.database_charset(name).map(Charset::name)));
    Ok(json!({
        "tables": Value::from_iter(tables),
        "databases": Value::from_iter(charsets),
        "table_maps": table_maps,
        "warnings": warnings,
        "logged": logged,
    }))
}

fn main() -> Result<(), Box<dyn Error>> {
    let log = Bytes::from(fs::read(env::args_os().nth(1).ok_or("name a binlog")?)?);
    let request: Request = serde_json::from_reader(io::stdin().lock())?;
    let mut decoder = Decoder::for_file(Options::new());
    let mut out = BufWriter::new(io::stdout().lock());
    let mut start = 0;
    for end in request.positions {
        decoder.push(log.slice(start..end));
        writeln!(out, "{}", replay(&mut decoder, &request.databases)?)?;
        start = end;
    }
    Ok(out.flush()?)
}
