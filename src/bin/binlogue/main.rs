//! The command line.

mod commands;
mod options;
mod output;
mod parallel;
mod summary;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{check, completions, events, export, extract, locate, mysqlbinlog, rows, stats, txns, undo};
use crate::output::report::Report;
use crate::output::{progress, stdout};

/// Reads MySQL and MariaDB binlogs, with no server
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  binlogue rows mysql-bin.000042
  binlogue rows --table shop.orders --where id=42 /var/lib/mysql/mysql-bin.index
  binlogue check mysql-bin.0*

Exit codes: 0 done, 1 damaged or unreadable input, 2 wrong usage, 3 the input ends inside an event or a transaction."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print row changes and statements
    Rows(rows::Arguments),
    /// List the events, as SHOW BINLOG EVENTS does
    Events(events::Arguments),
    /// Verify every CRC and decode every value
    Check(check::Arguments),
    /// List the transactions, with their sizes, rows and SQL text
    Txns(txns::Arguments),
    /// Show bytes and rows by table and over time, and the largest transactions, events and rows
    Stats(stats::Arguments),
    /// Find where a transaction starts, by time, GTID, position or Canal cursor
    Locate(locate::Arguments),
    /// Print a script that takes back the selected row changes
    Undo(undo::Arguments),
    /// Write the selected changes as a new binlog
    Extract(extract::Arguments),
    /// Write the row changes as Parquet or CSV, in a folder for each table
    Export(export::Arguments),
    /// Print a script that replays the logs, with mysqlbinlog's flags
    Mysqlbinlog(Box<mysqlbinlog::Arguments>),
    /// Print a script that completes these commands in a shell
    Completions(completions::Arguments),
}

/// Someone who gives a file and no command most likely wants `rows`.
fn parse(words: &[OsString]) -> Arguments {
    Arguments::try_parse_from(words).unwrap_or_else(|mut error| {
        let is_command = |word: &OsString| Arguments::command().find_subcommand(word).is_some();
        let is_input =
            |word: &OsString| word == "-" || Path::new(word).exists() || Path::new(word).extension().is_some();
        let given = words.get(1..).unwrap_or_default();
        // A mistyped command gets clap's own tip.
        let is_typo = error.get(ContextKind::SuggestedSubcommand).is_some() && !given.first().is_some_and(is_input);
        let input = given.iter().rfind(|word| is_input(word)).filter(|_| !is_typo && !given.iter().any(is_command));
        if let Some(input) = input.filter(|_| error.use_stderr()).map(|input| input.to_string_lossy()) {
            let tip =
                format!("to print a log's changes, use `rows`: binlogue rows {}", stdout::escape_controls(&input, &[]));
            error.remove(ContextKind::SuggestedSubcommand);
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        }
        error.exit()
    })
}

fn main() -> ExitCode {
    // A thread that is blocked on its input may outlive the command, so what it borrows must last.
    let (arguments, report) = &*Box::leak(Box::new((parse(&mysqlbinlog::command_line()), Report::default())));
    let outcome = match &arguments.command {
        Command::Rows(arguments) => rows::run(arguments, report),
        Command::Events(arguments) => events::run(arguments, report),
        Command::Check(arguments) => check::run(arguments, report),
        Command::Txns(arguments) => txns::run(arguments, report),
        Command::Stats(arguments) => stats::run(arguments, report),
        Command::Locate(arguments) => locate::run(arguments, report),
        Command::Undo(arguments) => undo::run(arguments, report),
        Command::Extract(arguments) => extract::run(arguments, report),
        Command::Export(arguments) => export::run(arguments, report),
        Command::Mysqlbinlog(arguments) => mysqlbinlog::run(arguments, report),
        Command::Completions(arguments) => completions::run(arguments, Arguments::command()),
    };
    progress::finish();
    report.finish(outcome, !matches!(arguments.command, Command::Undo(_) | Command::Mysqlbinlog(_)))
}
