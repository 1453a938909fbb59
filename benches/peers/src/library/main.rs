//! Reads a binlog through binlogue's public API, with the default options, and prints its number of row changes.

mod order;
#[path = "../../../decode/work.rs"]
mod work;

use std::fs::File;
use std::hint::black_box;
use std::io::{BufRead, BufReader, Read};

use anyhow::{Result, bail};
use binlogue::{Change, ChangeDecoder, Decoder, Options, Reader, Row};

use order::Order;

const USAGE: &str = "usage: library loop|stream|serde|try-from|visit FILE";
const MAGIC_SIZE: usize = 4;
const HEADER_SIZE: usize = 19;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [mode, file] = arguments.as_slice() else { bail!(USAGE) };
    let count = match mode.as_str() {
        "loop" => read_file(file, read_values)?,
        "stream" => read_stream(file)?,
        "serde" => read_file(file, |change| read_orders(change, |row| row.deserialize()))?,
        "try-from" => read_file(file, |change| read_orders(change, Order::from_row))?,
        "visit" => work::visit_rows(Reader::open(file)?)?,
        _ => bail!(USAGE),
    };
    println!("{count}");
    Ok(())
}

/// The README's loop.
fn read_file(file: &str, read: impl Fn(&Change) -> binlogue::Result<u64>) -> Result<u64> {
    let mut count = 0;
    for change in Reader::open(file)?.changes() {
        count += read(&change?)?;
    }
    Ok(count)
}

/// Pushes one event at a time, each in a `Vec` of its own, as a replication client would.
fn read_stream(file: &str) -> Result<u64> {
    let mut input = BufReader::with_capacity(128 << 10, File::open(file)?);
    // As the peers do. A seek would leave every later read out of line with the pages, which slows the kernel's copy.
    input.read_exact(&mut [0; MAGIC_SIZE])?;
    let mut changes = ChangeDecoder::new(Decoder::for_stream(Options::new()));
    let (mut count, mut is_finished) = (0, false);
    while !is_finished {
        is_finished = input.fill_buf()?.is_empty();
        if is_finished {
            changes.finish();
        } else {
            changes.push(read_event(&mut input)?);
        }
        while let Some(change) = changes.next_change()? {
            count += read_values(&change)?;
        }
    }
    Ok(count)
}

fn read_event(input: &mut BufReader<File>) -> Result<Vec<u8>> {
    let size = input.buffer().get(9..).and_then(<[u8]>::first_chunk).map(|size| u32::from_le_bytes(*size) as usize);
    if let Some(event) = size.and_then(|size| input.buffer().get(..size.max(HEADER_SIZE))).map(<[u8]>::to_vec) {
        input.consume(event.len());
        return Ok(event);
    }
    let mut header = [0; HEADER_SIZE];
    input.read_exact(&mut header)?;
    let size = u32::from_le_bytes(header[9..13].try_into()?) as usize;
    let mut event = Vec::with_capacity(size);
    event.extend_from_slice(&header);
    event.resize(size.max(HEADER_SIZE), 0);
    input.read_exact(&mut event[HEADER_SIZE..])?;
    Ok(event)
}

fn read_values(change: &Change) -> binlogue::Result<u64> {
    let Some(rows) = change.rows()? else { return Ok(0) };
    let mut count = 0;
    for row in rows {
        let row = row?;
        for image in [row.before(), row.after()].iter().flatten() {
            for cell in image {
                work::consume(cell.value()?)?;
            }
        }
        count += 1;
    }
    Ok(count)
}

/// The rows of other tables are only counted.
fn read_orders<'a>(
    change: &'a Change,
    read: impl Fn(&Row<'a>) -> binlogue::Result<Order<'a>>,
) -> binlogue::Result<u64> {
    let Some(rows) = change.rows()? else { return Ok(0) };
    let is_orders = rows.table().name() == "orders";
    let mut count = 0;
    for row in rows {
        let row = row?;
        if is_orders {
            for image in [row.before(), row.after()].iter().flatten() {
                black_box(&read(image)?);
            }
        }
        count += 1;
    }
    Ok(count)
}
