//! Colour for the text formats. It is added last, so that nothing in a log can pass for an escape sequence.

use std::fmt::Write;
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};

pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const BOLD: Style = Style::new().bold();

/// The words that stand out in a command's output. Only the first on a line does, as the rest may be data.
pub type Keywords = &'static [(&'static str, Style)];

static KEYWORDS: OnceLock<Keywords> = OnceLock::new();
static IS_LEFT_TO_ENCODER: AtomicBool = AtomicBool::new(false);

/// Whether standard output is a terminal and `NO_COLOR` is not set, or colour is forced.
fn is_wanted() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Colours standard output from now on, if that is wanted.
pub fn highlight(keywords: Keywords) {
    if is_wanted() {
        KEYWORDS.get_or_init(|| keywords);
    }
}

/// Says whether to colour, to an encoder that escapes the log's control characters itself. Its own are then let through.
pub fn leave_to_encoder() -> bool {
    IS_LEFT_TO_ENCODER.store(is_wanted(), Relaxed);
    is_left_to_encoder()
}

pub fn is_left_to_encoder() -> bool {
    IS_LEFT_TO_ENCODER.load(Relaxed)
}

pub fn is_on() -> bool {
    KEYWORDS.get().is_some()
}

pub fn paint(text: &str) -> String {
    let (keywords, mut painted) = (KEYWORDS.get().copied().unwrap_or_default(), String::new());
    for line in text.split_inclusive('\n') {
        let found = keywords.iter().filter_map(|(word, style)| Some((line.split_once(word)?, word, style)));
        match found.min_by_key(|((before, _), ..)| before.len()) {
            Some(((before, after), word, style)) => _ = write!(painted, "{before}{style}{word}{style:#}{after}"),
            None => painted.push_str(line),
        }
    }
    painted
}
