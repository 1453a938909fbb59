//! The progress bar, which only a long read shows, and only on a terminal.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use binlogue::Reader;
use indicatif::{ProgressBar, ProgressStyle};

const DELAY: Duration = Duration::from_millis(500);

enum State {
    Waiting,
    Shown(ProgressBar),
    /// A thread may still be reading, and must not bring the bar back.
    Over,
}

static STATE: Mutex<State> = Mutex::new(State::Waiting);

pub fn watch(reader: Reader) -> Reader {
    if !io::stderr().is_terminal() {
        return reader;
    }
    let start = Instant::now();
    reader.with_progress(move |read, total| match STATE.lock().as_deref_mut() {
        Ok(State::Shown(bar)) => bar.set_position(read),
        Ok(state @ State::Waiting) if start.elapsed() >= DELAY => *state = State::Shown(new_bar(read, total, start)),
        _ => {}
    })
}

fn new_bar(read: u64, total: Option<u64>, start: Instant) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "{wide_bar} {percent:>3}% of {total_bytes}, {elapsed}"),
        None => (ProgressBar::no_length(), "{bytes} read, {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_position(read).with_elapsed(start.elapsed())
}

/// Takes the bar off the screen while `print` writes to it.
pub fn hidden<T>(print: impl FnOnce() -> T) -> T {
    match STATE.lock().as_deref() {
        Ok(State::Shown(bar)) => bar.suspend(print),
        _ => print(),
    }
}

pub fn finish() {
    if let Ok(State::Shown(bar)) = STATE.lock().map(|mut state| std::mem::replace(&mut *state, State::Over)) {
        bar.finish_and_clear();
    }
}
