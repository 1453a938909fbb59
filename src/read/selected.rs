//! The events in a selected part of the log.

use super::Reader;
use crate::change::{ChangeKind, Shortcut, Tracker, Window};
use crate::error::{Error, ErrorKind, Result};
use crate::event::Event;
use crate::select::Selection;

/// The selected events of a [`Reader`]'s input, checked to form whole transactions.
///
/// An error that ends the reader is the last item. One that a [`Tracker`] gives comes after its event, and reading goes on.
#[derive(Debug)]
pub struct SelectedEvents {
    reader: Reader,
    tracker: Tracker,
    /// Only if every transaction is wanted.
    shortcut: Option<Shortcut>,
    window: Window,
    lent: Option<Event>,
    /// Whether an event that the shortcut takes can be given as it is.
    is_plain: bool,
    fault: Option<Error>,
    is_done: bool,
}

impl Reader {
    /// The events that `selection` covers. Those that frame a transaction are kept even if none of its tables is.
    pub fn select(self, selection: Selection) -> SelectedEvents {
        let mut window = Window::default();
        window.select(selection);
        window.is_endless = self.is_following();
        let shortcut = window.is_unbounded().then(Shortcut::default);
        SelectedEvents {
            reader: self,
            tracker: Tracker::new(),
            shortcut,
            window,
            lent: None,
            is_plain: false,
            fault: None,
            is_done: false,
        }
    }
}

impl SelectedEvents {
    /// The warnings since the last call, such as that a definition became unknown. At most 1,000 wait.
    #[inline]
    pub fn take_warnings(&mut self) -> Vec<Error> {
        self.tracker.take_warnings()
    }

    /// Whether no more events will come. If not, `None` only means that a followed file has no more for now.
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// As `next`, but lends the event. That saves counting references, which shows in a log of small transactions.
    #[inline(always)]
    pub fn next_ref(&mut self) -> Option<Result<&Event>> {
        let mut is_read = false;
        if self.is_plain
            && let (Some(shortcut), Some(event)) = (&mut self.shortcut, &mut self.lent)
            && let Some(parts) = self.reader.next_fast()
        {
            event.overwrite(parts);
            if shortcut.takes_ordinary(event, &self.tracker) {
                return self.lent.as_ref().map(Ok);
            }
            is_read = true;
        }
        self.lend_with_care(is_read)
    }

    #[inline(never)]
    fn lend_with_care(&mut self, is_read: bool) -> Option<Result<&Event>> {
        let read = self.lent.take().filter(|_| is_read);
        let item = self.next_slow(read);
        self.is_plain = !self.window.selection.filters && self.fault.is_none() && !self.is_done;
        item.map(|item| item.map(|event| &*self.lent.insert(event)))
    }

    fn leave_shortcut(&mut self) {
        if let Some(shortcut) = &mut self.shortcut {
            shortcut.hand_over(&mut self.tracker);
        }
    }

    fn select(&mut self, event: Event) -> Result<Option<Event>> {
        if self.shortcut.as_mut().is_some_and(|shortcut| shortcut.takes(&event, &self.tracker)) {
            return self.select_rows(event);
        }
        self.leave_shortcut();
        if self.window.has_position_ahead() {
            self.window.enter(&event, self.tracker.current())?;
            if self.window.is_stopped() {
                return Ok(None);
            }
        }
        let was_wanted = self.window.wants_event(&event, self.tracker.current());
        let tracked = self.tracker.push(event.clone());
        let (mut is_selected, mut last) = (true, None);
        while let Some(change) = self.tracker.next_unchecked() {
            if change.kind == ChangeKind::Statement {
                is_selected =
                    change.query()?.is_some_and(|query| self.window.selection.admits_statement(&event, &query));
            }
            last = Some(change.transaction);
        }
        let is_wanted = match self.tracker.current().or(last.as_deref()) {
            Some(transaction) => self.window.wants_event(&event, Some(transaction)),
            None => was_wanted,
        };
        if self.tracker.current().is_none() {
            self.window.leave();
        }
        let is_salvaging = self.reader.options().salvage;
        self.fault = tracked.err().filter(|_| is_wanted);
        self.fault = self
            .fault
            .take()
            .map(|it| if is_salvaging && it.kind() == ErrorKind::Truncated { it.into_skipped() } else { it });
        if is_wanted && is_selected { self.select_rows(event) } else { Ok(None) }
    }

    fn select_rows(&mut self, event: Event) -> Result<Option<Event>> {
        if event.table().is_some_and(|table| !self.window.selection.admits_rows(table)) {
            return Ok(None);
        }
        if event.event_type().is_rows() { self.window.selection.filter_rows(event) } else { Ok(Some(event)) }
    }

    fn finish(&mut self) -> Result<Option<Event>> {
        self.is_done = true;
        self.leave_shortcut();
        self.window.finish()?;
        if self.window.is_stopped() { Ok(None) } else { self.tracker.finish().map(|()| None) }
    }

    fn next_slow(&mut self, mut read: Option<Event>) -> Option<Result<Event>> {
        while self.fault.is_none() && !self.is_done {
            let is_stopped = self.window.is_stopped();
            let selected = match read.take().map(Ok).or_else(|| if is_stopped { None } else { self.reader.next() }) {
                Some(Ok(event)) => self.select(event),
                Some(Err(error)) if error.kind() == ErrorKind::Unfinished => {
                    self.tracker.warnings.add(error);
                    continue;
                }
                Some(Err(error)) if error.kind() == ErrorKind::Skipped => {
                    self.leave_shortcut();
                    self.tracker.skip();
                    while self.tracker.next_unchecked().is_some() {}
                    return Some(Err(error));
                }
                Some(Err(error)) => Err(error),
                None if self.reader.is_following() && !self.window.is_stopped() => return None,
                None => self.finish(),
            };
            self.is_done |= selected.is_err();
            if let Some(item) = selected.transpose() {
                return Some(item);
            }
        }
        self.fault.take().map(Err)
    }
}

impl Iterator for SelectedEvents {
    type Item = Result<Event>;

    #[inline]
    fn next(&mut self) -> Option<Result<Event>> {
        self.next_ref().map(Result::<&Event>::cloned)
    }
}
