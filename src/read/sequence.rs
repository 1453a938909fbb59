//! Noticing that a file is missing, out of order or cut short.

use std::sync::Arc;

use super::index::base_name;
use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Body, Event, Extras, LogKind, Origin};
use crate::position::{GtidSet, log_order, next_log_name, split_log_name};
use crate::scan::missing_from;

/// What one file has shown of its place in the log.
#[derive(Debug, Default)]
struct FileSummary {
    name: Option<String>,
    /// From its own `Format_desc`.
    origin: Option<Arc<Origin>>,
    server_id: Option<u32>,
    earlier_gtids: Option<GtidSet>,
    /// The file that its own `Rotate` names.
    rotates_to: Option<String>,
    has_stop: bool,
}

impl FileSummary {
    /// A server ends each binlog with `Rotate` or `Stop`, unless it crashes.
    fn lacks_its_end(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.kind != LogKind::RelayLog)
            && self.rotates_to.is_none()
            && !self.has_stop
    }
}

#[derive(Debug, Default)]
pub(super) struct Sequence {
    current: FileSummary,
    previous: FileSummary,
    /// Whether the names have shown that the current file follows the previous one.
    is_confirmed: bool,
}

impl Sequence {
    /// The name of the file that should come next.
    pub(super) fn expected(&self) -> Option<String> {
        self.current.rotates_to.clone().or_else(|| next_log_name(self.current.name.as_deref()?))
    }

    /// Goes on to another input.
    pub(super) fn enter(&mut self, found: &str) -> Result<()> {
        let confirmed = self.confirm(found);
        self.advance(found);
        match confirmed {
            Ok(is_confirmed) => self.is_confirmed = is_confirmed,
            Err(_) => self.previous = FileSummary::default(),
        }
        confirmed.map(drop)
    }

    fn advance(&mut self, name: &str) {
        let name = (!name.is_empty()).then(|| name.to_owned());
        self.previous = std::mem::replace(&mut self.current, FileSummary { name, ..FileSummary::default() });
        self.is_confirmed = false;
    }

    /// Whether the names show that `found` comes next. False if they show nothing.
    fn confirm(&self, found: &str) -> Result<bool> {
        let Some((_, number)) = split_log_name(found) else { return Ok(false) };
        let by_number = self.current.name.as_deref().and_then(next_log_name);
        let same_stem = |name: &&String| log_order(name, found).is_some();
        let expected = match self.current.rotates_to.iter().chain(&by_number).find(same_stem) {
            Some(expected) => expected,
            // Only the stem has been changed, or nothing can be told.
            None => match &self.current.rotates_to {
                Some(next) if split_log_name(next).is_some_and(|(_, next)| next != number) => next,
                _ => return Ok(false),
            },
        };
        if log_order(expected, found).is_some_and(|order| order.is_eq()) {
            return Ok(true);
        }
        let after = self.current.name.as_deref().unwrap_or("the input before");
        Err(missing(format!("expected {expected} after {after}, but found {found}")).in_file(Some(found)))
    }

    /// Takes note of an event. Those that matter here never take the decoder's fast path.
    ///
    /// With `keeps_checkpoints`, a copy that was taken while its file was in use is an error, once a later file shows
    /// it to be stale.
    pub(super) fn observe(&mut self, event: &mut Event, keeps_checkpoints: bool) -> Result<()> {
        let own = self.current.server_id;
        let is_relay_log = event.origin().kind == LogKind::RelayLog;
        match event.event_type() {
            _ if event.origin().kind == LogKind::Pasted => {}
            _ if event.starts_file() => {
                // Another file in the same input, joined on by `cat`.
                if own.is_some() {
                    self.advance(event.file().unwrap_or_default());
                }
                self.current.origin = Some(Arc::clone(&event.block.origin));
                self.current.server_id = Some(event.header().server_id());
                if self.previous.lacks_its_end() {
                    self.judge_missing_end(event, keeps_checkpoints)?;
                }
            }
            EventType::STOP => self.current.has_stop = true,
            // A relay log holds its source's `Rotate` events too.
            EventType::ROTATE if !is_relay_log || own == Some(event.header().server_id()) => {
                if let Ok(Body::Rotate(rotate)) = event.body() {
                    self.rotate(base_name(&rotate.file()))?;
                }
            }
            EventType::PREVIOUS_GTIDS | EventType::GTID_LIST if !is_relay_log => {
                self.start_after(event.top_set().and_then(Result::ok))?
            }
            _ => {}
        }
        Ok(())
    }

    /// A cut between two transactions shows nowhere else. `format` is the next file's `Format_desc`.
    fn judge_missing_end(&self, format: &mut Event, keeps_checkpoints: bool) -> Result<()> {
        let previous = self.previous.name.as_deref().unwrap_or("the file before");
        let is_cut = self.is_confirmed && format.format().startup_time().is_none();
        let message = if is_cut {
            format!("{previous} is cut short: the server rotated to this file, but that one ends with no Rotate")
        } else {
            format!("{previous} ends with no Rotate or Stop: its server crashed, or it is cut short and lacks changes")
        };
        let was_in_use = self.previous.origin.as_ref().is_some_and(|origin| origin.in_use);
        if is_cut && (keeps_checkpoints || !was_in_use) {
            return Err(Error::new(ErrorKind::Truncated, message));
        }
        let warning = format.pinpoint(Error::new(ErrorKind::Unfinished, message));
        format.attach(Extras::with(Vec::new(), vec![warning]));
        Ok(())
    }

    /// A file with no telling name gives its number away at its end.
    fn rotate(&mut self, next: &str) -> Result<()> {
        if !self.is_confirmed
            && let Some(expected) = self.previous.rotates_to.take()
            && next_log_name(&expected).and_then(|after| log_order(&after, next)).is_some_and(|order| order.is_ne())
        {
            return Err(missing(format!("expected {expected}, but found the file that comes before {next}")));
        }
        self.current.rotates_to = Some(next.to_owned());
        Ok(())
    }

    fn start_after(&mut self, gtids: Option<GtidSet>) -> Result<()> {
        if !self.is_confirmed
            && let (Some(before), Some(now)) = (self.previous.earlier_gtids.take(), &gtids)
            && let Some(lacking) = missing_from(now, &before)
        {
            let previous = self.previous.name.as_deref().unwrap_or("the file before");
            let expected = self.previous.rotates_to.as_deref().unwrap_or("a later file");
            return Err(missing(format!("expected {expected} after {previous}, but found one from before {lacking}")));
        }
        self.current.earlier_gtids = gtids;
        Ok(())
    }
}

fn missing(what: String) -> Error {
    Error::new(ErrorKind::MissingFile, format!("{what}; a file is missing or out of order"))
}
