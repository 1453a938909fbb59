//! `binlogue events`

mod json;

use std::fmt::Display;
use std::io::{self, Write};

use binlogue::format::write_event_info;
use binlogue::{ErrorKind, Event, Result};

use self::json::EventsJson;
use crate::options::source::Source;
use crate::output::colour::{self, CYAN, GREEN, RED, YELLOW};
use crate::output::json::Json;
use crate::output::report::Report;
use crate::output::stdout;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  binlogue events mysql-bin.000042
  binlogue events --format json --start-position 677 mysql-bin.000042")]
pub struct Arguments {
    /// The output format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The columns of SHOW BINLOG EVENTS; tab-separated when piped
    Text,
    /// An object a line, with every decoded field
    Json,
}

pub fn run(arguments: &Arguments, report: &Report) -> Result<()> {
    if matches!(arguments.format, Format::Text) {
        colour::highlight(&[("Write_rows", GREEN), ("Update_rows", YELLOW), ("Delete_rows", RED), (" Query ", CYAN)]);
    }
    let mut out = Vec::new();
    let outcome = list(arguments, &mut out, report);
    stdout::write(&out).and(outcome)
}

fn list(arguments: &Arguments, out: &mut Vec<u8>, report: &Report) -> Result<()> {
    let mut table = stdout::is_terminal().then(Aligned::default);
    let (mut info, mut json) = (Vec::new(), EventsJson::default());
    let mut events = arguments.source.events(report)?;
    loop {
        let event = match events.next_ref() {
            Some(Ok(event)) => event,
            Some(Err(error)) if error.kind() == ErrorKind::Skipped => {
                report.fault(&error);
                continue;
            }
            Some(Err(error)) => {
                if events.is_done() || error.kind() == ErrorKind::Truncated {
                    events.take_warnings().into_iter().for_each(|warning| report.warn(warning));
                    return Err(error);
                }
                // The others are about what an event means, and it has been listed all the same.
                continue;
            }
            None => {
                stdout::drain(out)?;
                events.take_warnings().into_iter().for_each(|warning| report.warn(warning));
                if events.is_done() {
                    break;
                }
                arguments.source.wait();
                continue;
            }
        };
        let decoded = match arguments.format {
            Format::Text => {
                info.clear();
                let decoded = write_event_info(event, &mut info);
                match &mut table {
                    Some(table) => table.put_event(event, &info, out)?,
                    None => put_batch_line(event, &info, out),
                }
                decoded
            }
            Format::Json => json.put(event, out),
        };
        // The framing is sound, so the events after one that cannot be decoded are still worth listing.
        if let Err(error) = decoded {
            report.fault(&error);
        }
        if out.len() >= stdout::BATCH_SIZE {
            stdout::drain(out)?;
        }
    }
    Ok(())
}

fn log_name(event: &Event) -> &str {
    event.file().unwrap_or("-")
}

/// The server lists the events of a compressed transaction after it has read past it.
fn pos(event: &Event) -> u64 {
    if event.is_in_payload() { event.end_offset() } else { event.offset() }
}

fn put_batch_line(event: &Event, info: &[u8], out: &mut Vec<u8>) {
    let put_number = |number: u64, out: &mut Vec<u8>| {
        number.put(out);
        out.push(b'\t');
    };
    put_escaped(log_name(event).as_bytes(), out);
    out.push(b'\t');
    put_number(pos(event), out);
    match event.event_type().name() {
        Some(name) => out.extend_from_slice(name.as_bytes()),
        None => out.extend(event.event_type().to_string().bytes()),
    }
    out.push(b'\t');
    put_number(event.header().server_id().into(), out);
    put_number(event.end_offset(), out);
    put_escaped(info, out);
    out.push(b'\n');
}

/// Escapes as `mysql --batch` does.
fn put_escaped(bytes: &[u8], out: &mut Vec<u8>) {
    for piece in bytes.split_inclusive(|byte| matches!(byte, 0 | b'\t' | b'\n' | b'\\')) {
        let (plain, escape): (_, &[u8]) = match piece {
            [plain @ .., 0] => (plain, br"\0"),
            [plain @ .., b'\t'] => (plain, br"\t"),
            [plain @ .., b'\n'] => (plain, br"\n"),
            [plain @ .., b'\\'] => (plain, br"\\"),
            _ => return out.extend_from_slice(piece),
        };
        out.extend_from_slice(plain);
        out.extend_from_slice(escape);
    }
}

/// Columns for a terminal. Their widths are fixed by the first event, so that a log of any size can stream.
#[derive(Default)]
struct Aligned {
    name_width: Option<usize>,
}

impl Aligned {
    fn put_event(&mut self, event: &Event, info: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        let name = one_line(log_name(event));
        if self.name_width.is_none() {
            self.name_width = Some(name.chars().count().max("Log_name".len()));
            self.put_line([&"Log_name", &"Pos", &"Event_type", &"Server_id", &"End_log_pos", &"Info"], out)?;
        }
        let (server_id, info) = (event.header().server_id(), one_line(&String::from_utf8_lossy(info)));
        self.put_line([&name, &pos(event), &event.event_type(), &server_id, &event.end_offset(), &info], out)
    }

    fn put_line(&self, [name, pos, kind, server, end, info]: [&dyn Display; 6], out: &mut Vec<u8>) -> io::Result<()> {
        let width = self.name_width.unwrap_or_default();
        writeln!(out, "{name:width$}  {pos:>10}  {kind:25}  {server:>10}  {end:>11}  {info}")
    }
}

/// `stdout::write` escapes the other control characters.
fn one_line(text: &str) -> String {
    text.replace('\n', r"\n").replace('\t', r"\t")
}
