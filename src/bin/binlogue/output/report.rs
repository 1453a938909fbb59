//! Warnings, errors and the exit code.

use std::error::Error as _;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use binlogue::{Error, ErrorKind, Result};
use clap::builder::styling::Style;

use crate::output::colour::{CYAN, RED, YELLOW};
use crate::output::progress;
use crate::output::stdout::escape_controls;

#[derive(Default)]
pub struct Report {
    code: AtomicU8,
}

impl Report {
    pub fn warn(&self, message: impl Display) {
        print("warning", YELLOW, message);
    }

    pub fn note(&self, label: &str, message: impl Display) {
        print(label, CYAN, message);
    }

    /// Reports a fault that the command goes on past.
    pub fn fault(&self, error: &Error) {
        self.warn(error);
        self.count(error);
    }

    /// Records a fault that the command goes on past.
    pub fn count(&self, error: &Error) {
        let code = match error.kind() {
            ErrorKind::InvalidArgument => 2,
            ErrorKind::Truncated => 3,
            _ => 1,
        };
        // Damage matters more than a cut.
        if self.code.load(Relaxed) != 1 {
            self.code.store(code, Relaxed);
        }
    }

    /// `can_salvage` is whether `--salvage` gets the command past damage.
    pub fn finish(&self, outcome: Result<()>, can_salvage: bool) -> ExitCode {
        match outcome {
            Err(error) if !is_closed_pipe(&error) => {
                self.count(&error);
                print("error", RED, &error);
                advice(&error, can_salvage).into_iter().for_each(|advice| print("hint", CYAN, advice));
            }
            _ => {}
        }
        self.code.load(Relaxed).into()
    }
}

fn is_closed_pipe(error: &Error) -> bool {
    let source = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    source.is_some_and(|source| source.kind() == io::ErrorKind::BrokenPipe)
}

fn advice(error: &Error, can_salvage: bool) -> Option<&'static str> {
    let says = |text| error.message().contains(text);
    match error.kind() {
        ErrorKind::NotBinlog => Some("give a file such as mysql-bin.000001; SHOW BINARY LOGS lists them"),
        ErrorKind::Truncated => Some("the file may have been copied while it was written; copy it again"),
        ErrorKind::Checksum | ErrorKind::Malformed if !can_salvage || is_given("--salvage") => {
            Some("look for another copy of the file, such as on a replica")
        }
        ErrorKind::Checksum | ErrorKind::Malformed => {
            Some("look for another copy of the file, such as on a replica, or use --salvage to read past the damage")
        }
        ErrorKind::Encrypted => {
            Some("--keyring needs the server's keyring or key file as it was when the log was copied")
        }
        ErrorKind::LimitExceeded if says("`max_message_bytes`") => Some("raise --max-message-bytes"),
        ErrorKind::LimitExceeded if says("exceeds the limit") => {
            Some("if you trust the input, raise the limit with --limit NAME=N")
        }
        _ => None,
    }
}

/// Whether the command line has this option, which no message should then advise.
pub fn is_given(option: &str) -> bool {
    std::env::args_os().any(|argument| argument.to_string_lossy().split('=').next() == Some(option))
}

fn print(label: &str, style: Style, message: impl Display) {
    // The encoders cannot know which options were given.
    const SCHEMA_ADVICE: &str = " (`--schema FILE` or `Options::schema`)";
    let mut message = message.to_string();
    if message.contains(SCHEMA_ADVICE) && is_given("--schema") {
        message = message.replace(SCHEMA_ADVICE, " as it was at this position");
    }
    let line = format!("{style}{label}:{style:#} {}\n", escape_controls(&message, &[]));
    // With standard error closed there is nowhere left to complain.
    let _ = progress::hidden(|| anstream::stderr().write_all(line.as_bytes()));
}
