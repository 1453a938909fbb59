//! Reads a whole file with the nom parsers alone: `cargo run --example parse_events [FILE]`.

use std::collections::HashMap;

use binlogue::parse::{self, Parsed};
use binlogue::{Body, Error, ErrorKind, Result, Table};

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or("testdata/mysql84-shop/mysql-bin.000001".into());
    let log = std::fs::read(path)?;
    let (mut input, ()) = parse::magic(&log)?;
    let (_, mut format) = parse::format_description(input)?;
    let mut tables = HashMap::<u64, Table>::new();
    while !input.is_empty() {
        let offset = log.len() - input.len();
        let at_offset = |error: Error| Error::new(error.kind(), format!("offset {offset}: {error}"));
        let parsed = parse::event(&format, |id| tables.get(&id))(input);
        let (rest, (header, parsed)) = parsed.map_err(|error| at_offset(error.into()))?;
        input = rest;
        println!("{offset} {}", header.event_type());
        match parsed {
            Parsed::Format(next) => format = *next,
            Parsed::Table(table) => _ = tables.insert(table.id(), *table),
            Parsed::Body(Body::Query(query)) => println!("  {:?}", query.sql_text()?),
            Parsed::Body(Body::Rows(rows)) => {
                for change in rows {
                    println!("  {}: {:?}", rows.table(), change.map_err(at_offset)?);
                }
                if rows.is_statement_end() {
                    tables.clear();
                }
            }
            Parsed::Body(Body::TransactionPayload(_)) => {
                return Err(at_offset(Error::new(ErrorKind::Unsupported, "a compressed transaction needs a Reader")));
            }
            _ => {}
        }
    }
    Ok(())
}
