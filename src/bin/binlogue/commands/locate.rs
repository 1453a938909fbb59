//! `binlogue locate`

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use binlogue::{CanalCursor, Error, ErrorKind, Gtid, GtidSet, Position, Reader, Result, Target};
use serde_json::json;

use crate::options::input::Input;
use crate::options::selection::name_among;
use crate::options::time_zone::ZoneOption;
use crate::output::report::Report;
use crate::output::stdout;
use crate::summary::gtid_text;

/// Far more than any cursor, so that a binlog given by mistake is not read whole.
const LONGEST_CURSOR: u64 = 16 << 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  binlogue locate --time '2026-12-20 14:30:00' mysql-bin.0*
  binlogue locate --gtid 0-1-15 --format canal-zk --canal-source db1:3306 mysql-bin.0*")]
pub struct Arguments {
    #[command(flatten)]
    sought: Sought,
    /// The output format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    time_zone: ZoneOption,
    /// The name of the Canal instance [default: that of --canal-cursor]
    #[arg(long, value_name = "NAME")]
    canal_destination: Option<String>,
    /// Canal's canal.instance.master.address; with any other, Canal ignores the position [default: that of --canal-cursor]
    #[arg(long, value_name = "HOST:PORT", value_parser = address)]
    canal_source: Option<(String, u16)>,
    /// Write the earlier GTIDs into the cursor, for canal.instance.gtidon=true [default: as --canal-cursor does]
    #[arg(long)]
    canal_gtids: bool,
    #[command(flatten)]
    input: Input,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Sought {
    /// Find the first transaction that commits at or after this time
    #[arg(long)]
    time: Option<String>,
    /// Find the transaction with this GTID
    #[arg(long)]
    gtid: Option<Gtid>,
    /// Find the transaction that holds this byte, or else the next
    #[arg(long, value_name = "FILE:N")]
    position: Option<Position>,
    /// Find the first transaction that Canal sends from this meta.dat, or copy of its ZooKeeper node
    #[arg(long, value_name = "FILE")]
    canal_cursor: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// FILE:N, the commit time and the GTID
    Text,
    /// One object
    Json,
    /// The content of Canal's meta.dat
    CanalMeta,
    /// The content of Canal's ZooKeeper node
    CanalZk,
}

pub fn run(arguments: &Arguments, report: &Report) -> Result<()> {
    let zone = arguments.time_zone.for_output()?;
    let reader = arguments.input.events(false, report)?;
    let target = arguments.sought.target(&arguments.time_zone, &Vec::from_iter(reader.files()))?;
    if matches!(arguments.format, Format::CanalMeta | Format::CanalZk) {
        // Canal's own files end with no newline.
        let end = if stdout::is_terminal() { "\n" } else { "" };
        return stdout::write((canal_cursor(arguments, reader, target, report)? + end).as_bytes());
    }
    let found = reader.locate(target)?;
    let time = zone.format(found.commit_time());
    let line = if arguments.format == Format::Json {
        let (file, pos) = (found.file(), found.offset());
        json!({ "file": file, "pos": pos, "gtid": found.gtid(), "time": time, "server_id": found.server_id() })
            .to_string()
    } else {
        let file = stdout::escape_controls(found.file().unwrap_or("-"), &[]);
        format!("{file}:{} {time} {}", found.offset(), gtid_text(&found))
    };
    stdout::write((line + "\n").as_bytes())
}

impl Sought {
    fn target(&self, zone: &ZoneOption, files: &[&str]) -> Result<Target> {
        Ok(match self {
            Self { time: Some(time), .. } => Target::Time(zone.for_arguments()?.parse(time)?),
            Self { gtid: Some(gtid), .. } => Target::Gtid(*gtid),
            Self { position: Some(position), .. } => {
                Target::Position(Position::new(name_among(files, position.file()), position.offset()))
            }
            Self { canal_cursor: Some(path), .. } => Target::CanalCursor(Box::new(
                read_cursor(path).map_err(|error| usage(format_args!("--canal-cursor {}: {error}", path.display())))?,
            )),
            _ => return Err(usage("give --time, --gtid, --position or --canal-cursor")),
        })
    }
}

fn canal_cursor(arguments: &Arguments, reader: Reader, target: Target, report: &Report) -> Result<String> {
    let old = if let Target::CanalCursor(cursor) = &target { Some(cursor.clone()) } else { None };
    let source = arguments.canal_source.as_ref().map(|(host, port)| (host.as_str(), *port));
    let (host, port) = source.or_else(|| Some(old.as_ref()?.address())).ok_or_else(|| {
        usage("a Canal cursor needs --canal-source HOST:PORT, the value of canal.instance.master.address")
    })?;
    let destination = arguments.canal_destination.as_deref().or_else(|| old.as_ref()?.destination());
    if arguments.format == Format::CanalMeta && destination.is_none() {
        return Err(usage("a meta.dat needs --canal-destination NAME, the name of its folder in conf/"));
    }
    let mut cursor = reader.locate_for_canal(target, host, port)?;
    if !arguments.canal_gtids && old.as_ref().is_none_or(|old| old.gtids().is_none()) {
        cursor = cursor.with_gtids(GtidSet::new());
    } else if cursor.gtids().is_none() {
        report.warn("no GTID comes before this transaction, so the cursor has only a position");
    }
    Ok(match destination.filter(|_| arguments.format == Format::CanalMeta) {
        Some(destination) => cursor.to_meta_dat(destination),
        None => cursor.to_zookeeper(),
    })
}

fn read_cursor(path: &Path) -> Result<CanalCursor> {
    let mut text = String::new();
    File::open(path)?.take(LONGEST_CURSOR).read_to_string(&mut text)?;
    text.parse()
}

fn address(text: &str) -> Result<(String, u16), &'static str> {
    let (host, port) = text.rsplit_once(':').filter(|(host, _)| !host.is_empty()).ok_or("expected HOST:PORT")?;
    Ok((host.trim_matches(['[', ']']).to_owned(), port.parse().map_err(|_| "the port is not a number up to 65535")?))
}

fn usage(message: impl Display) -> Error {
    Error::new(ErrorKind::InvalidArgument, message.to_string())
}
