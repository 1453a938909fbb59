//! `binlogue mysqlbinlog`

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use binlogue::format::{MysqlbinlogScript, TimeZone};
use binlogue::{Error, ErrorKind, Reader, Result};
use clap::builder::UnknownArgumentValueParser;
use clap::{Arg, ArgAction};

use crate::options::input::Input;
use crate::options::selection::SelectionArguments;
use crate::output::report::Report;
use crate::output::stdout;

/// The original's flags for reading from a server. Each name ends in `=` if it takes a value.
const NETWORK_FLAGS: &str = "R:read-from-remote-server read-from-remote-master= read-from-remote-source= h:host= P:port= \
    u:user= p:password= S:socket= protocol= raw stop-never stop-never-slave-server-id= connection-server-id= \
    t:to-last-log bind-address= default-auth= plugin-dir= login-path= C:compress compression-algorithms= \
    get-server-public-key server-public-key-path= ssl ssl-mode= ssl-ca= ssl-capath= ssl-cert= ssl-key= tls-version=";

#[derive(clap::Args)]
#[command(
    version,
    args_override_self = true,
    disable_help_flag = true,
    args = network_flags(),
    mut_arg("start_datetime", |arg| arg.help("Start at the first event stamped at or after this time")),
    mut_arg("stop_datetime", |arg| arg.help("Stop before the first event stamped at or after this time")),
    mut_arg("time_zone", |arg| arg.help("A name such as Asia/Shanghai, +08:00 or UTC [default: local]")),
    mut_arg("server_id", |arg| arg.help("Only the events that began on this server")),
    mut_arg("database", |arg| arg.help("Only this database's rows, and the statements run while it was in use")),
    after_help = "Examples:
  binlogue mysqlbinlog --stop-position 4711 mysql-bin.000042 | mysql --binary-mode
  binlogue mysqlbinlog --skip-gtids --table shop.orders --rewrite-db 'shop->restored' mysql-bin.0*
  binlogue mysqlbinlog -vv --base64-output=decode-rows mysql-bin.000042"
)]
pub struct Arguments {
    /// Show rows as comments; twice, with their types and SQL
    #[arg(long, short, action = ArgAction::Count)]
    verbose: u8,
    /// auto; decode-rows, which leaves out the BINLOG statements and is only for reading; or never
    #[arg(long, value_name = "MODE")]
    base64_output: Option<String>,
    /// Leave out the GTIDs, so that a server that has executed them applies the changes again
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    skip_gtids: Option<String>,
    /// Replay into another database; repeat for more
    #[arg(long, value_name = "OLD->NEW")]
    rewrite_db: Vec<String>,
    /// Keep the replay out of the server's own binlog
    #[arg(long, short = 'D')]
    disable_log_bin: bool,
    /// Have MySQL ignore duplicate keys and missing rows
    #[arg(long, short)]
    idempotent: bool,
    /// Start the script with SET NAMES
    #[arg(long, value_name = "NAME")]
    set_charset: Option<String>,
    /// Write to this file
    #[arg(long, short, value_name = "FILE")]
    result_file: Option<PathBuf>,
    /// Where to write the data of LOAD DATA statements [default: the temporary folder]
    #[arg(long, short, value_name = "DIR")]
    local_load: Option<String>,
    /// Skip the first N events
    #[arg(long, short, value_name = "N")]
    offset: Option<String>,
    /// Go on past events of unknown types, and print statements that were killed
    #[arg(long, short)]
    force_read: bool,
    /// Has no effect, as checksums are always verified
    #[arg(long, short = 'c')]
    verify_binlog_checksum: bool,
    /// Has no effect, as a file that is in use is always read
    #[arg(long, short = 'F')]
    force_if_open: bool,
    /// Has no effect, as no option file is read
    #[arg(long)]
    no_defaults: bool,
    /// Print help
    #[arg(long, short = '?', action = ArgAction::Help)]
    help: Option<bool>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    selection: SelectionArguments,
}

fn network_flags() -> impl Iterator<Item = Arg> {
    NETWORK_FLAGS.split_whitespace().map(|flag| {
        let (short, long) = flag.split_once(':').map_or((None, flag), |(short, long)| (short.chars().next(), long));
        let name = long.trim_end_matches('=');
        let advice = "binlogue reads only local files; fetch them with the original: mysqlbinlog \
                      --read-from-remote-server --raw";
        let flag = Arg::new(name).long(name).short(short).hide(true).action(ArgAction::Set).default_missing_value("");
        flag.num_args(0..=usize::from(name != long)).value_parser(UnknownArgumentValueParser::suggest(advice))
    })
}

/// The program's arguments. Under the name of one of the originals, it is this command.
pub fn command_line() -> Vec<OsString> {
    let mut words: Vec<_> = wild::args_os().collect();
    let name = words.first().and_then(|program| Path::new(program).file_stem()).and_then(OsStr::to_str);
    if matches!(name, Some("mysqlbinlog" | "mariadb-binlog")) {
        words.splice(..1, ["binlogue".into(), "mysqlbinlog".into()]);
    }
    words
}

pub fn run(arguments: &Arguments, report: &Report) -> Result<()> {
    let (database, rest) = arguments.selection.split_database();
    let mut script = arguments.script(database)?;
    let zone = rest.zone()?;
    script.set_time_zone(TimeZone::new(move |seconds| zone.offset_seconds(seconds)));

    // Text for reading takes one pass, so a pipe need not be copied.
    let is_read_once = arguments.base64_output.as_ref().is_some_and(|mode| mode.starts_with(['d', 'D']));
    let mut open: Box<dyn FnMut() -> Result<Reader>> = match is_read_once {
        true => Box::new(|| arguments.input.events(false, report)),
        false => Box::new(arguments.input.reopenable(report)?),
    };
    let reader = open()?;
    let selection = rest.selection(&Vec::from_iter(reader.files()), report)?;
    rest.warn_of_whole_domains(report);
    let mut first = Some(reader);
    let open = || first.take().map_or_else(&mut open, Ok);

    // The file is made at the first line, so that a refusal leaves none.
    let mut file = None;
    let print = |part: &[u8]| {
        let Some(path) = &arguments.result_file else { return stdout::write(part) };
        let file = match &mut file {
            Some(file) => file,
            none => none.insert(create(path)?),
        };
        file.write_all(part).map_err(|error| cannot_write(path, &error))
    };
    script.write(open, selection, print, |warning| match warning.kind() {
        ErrorKind::Skipped | ErrorKind::InvalidValue | ErrorKind::InvalidText => report.fault(&warning),
        _ => report.warn(warning),
    })
}

impl Arguments {
    fn script(&self, database: Option<String>) -> Result<MysqlbinlogScript> {
        let mut script = MysqlbinlogScript::new();
        let settings = [
            ("base64-output", self.base64_output.clone()),
            ("database", database),
            ("disable-log-bin", Some(self.disable_log_bin.to_string())),
            ("force-read", Some(self.force_read.to_string())),
            ("idempotent", Some(self.idempotent.to_string())),
            ("local-load", self.local_load.clone()),
            ("offset", self.offset.clone()),
            ("set-charset", self.set_charset.clone()),
            ("skip-gtids", self.skip_gtids.clone()),
            ("verbose", Some(self.verbose.to_string())),
        ];
        for (name, value) in settings {
            value.map_or(Ok(()), |value| script.set(name, &value))?;
        }
        self.rewrite_db.iter().try_for_each(|rule| script.set("rewrite-db", rule))?;
        Ok(script)
    }
}

/// As in the original, a file is overwritten, unless it is a binlog, or is compressed and so may be one.
fn create(path: &Path) -> Result<File> {
    let mut magic = [0; 4];
    let is_read = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok();
    if is_read
        && matches!(&magic, b"\xfebin" | b"\xfdbin" | [0x1f, 0x8b, ..] | b"\x28\xb5\x2f\xfd" | b"\x50\x2a\x4d\x18")
    {
        return Err(Error::new(
            ErrorKind::InvalidArgument,
            format!("--result-file: {} is a binlog, or compressed", path.display()),
        ));
    }
    File::create(path).map_err(|error| cannot_write(path, &error))
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot write {}: {error}", path.display()))
}
