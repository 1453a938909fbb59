//! Standard output.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};

use anstream::AutoStream;
use binlogue::{Error, ErrorKind, Result};

use crate::output::colour;
use crate::output::progress;

/// How much output to gather before a write.
pub const BATCH_SIZE: usize = 64 << 10;

pub fn is_terminal() -> bool {
    io::stdout().is_terminal()
}

/// Writes and flushes. On a terminal, control characters other than tab and newline are escaped as in JSON.
pub fn write(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = if colour::is_left_to_encoder() {
        progress::hidden(|| AutoStream::always(&mut stdout).write_all(bytes))
    } else if stdout.is_terminal() || colour::is_on() {
        let text = colour::paint(&escape_controls(&String::from_utf8_lossy(bytes), &['\t', '\n']));
        progress::hidden(|| AutoStream::always(&mut stdout).write_all(text.as_bytes()))
    } else {
        stdout.write_all(bytes)
    };
    written.and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => error.into(),
        _ => Error::new(ErrorKind::Io, format!("cannot write the output: {error}")),
    })
}

/// Writes `bytes`, and empties them even if that fails.
pub fn drain(bytes: &mut Vec<u8>) -> Result<()> {
    let written = write(bytes);
    bytes.clear();
    written
}

pub fn escape_controls<'a>(text: &'a str, except: &[char]) -> Cow<'a, str> {
    let is_escaped = |c: char| {
        (c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')) && !except.contains(&c)
    };
    // With no early exit, the first test takes many bytes at a time.
    if text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~')) || !text.contains(is_escaped) {
        return text.into();
    }
    text.chars().map(|c| if is_escaped(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

/// If the output is a file, waits until it is on disk. A pipe or a terminal cannot be synced, which is no fault.
pub fn sync() {
    #[cfg(unix)]
    if let Ok(descriptor) = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned() {
        let _ = std::fs::File::from(descriptor).sync_data();
    }
}
