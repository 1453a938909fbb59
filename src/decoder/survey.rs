//! The first pass over a log, which finds the DDL that a schema already contains.

use super::history::session;
use super::locator::{Locator, Verdict};
use crate::codes::EventType;
use crate::error::Error;
use crate::event::{Body, Event};
use crate::position::Position;
use crate::schema::{LoggedDdl, Schema, SchemaPosition};

/// Each statement counts as its text and this much, against the total that is kept.
const STATEMENT_BYTES: usize = 1 << 10;
const MAX_BYTES: usize = 128 << 20;

/// How the first pass ended.
#[derive(Debug)]
pub(super) enum Ending {
    /// At the first event that the schema does not contain.
    Found(Position),
    /// The position is the end of the input.
    AtEnd,
    /// The position is later than that.
    Beyond,
    Missed,
    Foreign(&'static str),
    TooMuchDdl,
}

pub(crate) struct Survey {
    /// `None` if the schema holds at the end.
    locator: Option<Locator>,
    pub(super) statements: Vec<LoggedDdl>,
    bytes: usize,
    ending: Option<Ending>,
    /// Whether the schema lacks DDL that comes before its position.
    pub(super) has_outside_ddl: bool,
    /// Whether rows have shown that the server heeds the case of names.
    pub(super) has_capitals: bool,
    /// What hid a part of the log.
    pub(super) damage: Option<Error>,
}

impl Survey {
    pub(super) fn new(position: Option<&SchemaPosition>) -> Self {
        Self {
            locator: position.map(Locator::new),
            statements: Vec::new(),
            bytes: 0,
            ending: None,
            has_outside_ddl: false,
            has_capitals: false,
            damage: None,
        }
    }

    /// Takes the next event, from a decoder that started with no schema. False once no more are needed.
    pub(crate) fn see(&mut self, event: &Event) -> bool {
        let place = || Position::new(event.file().unwrap_or_default(), event.offset());
        match self.locator.as_mut().map_or(Verdict::Contained, |locator| locator.see(event)) {
            Verdict::Neutral => {}
            Verdict::Contained if matches!(event.event_type(), EventType::QUERY | EventType::QUERY_COMPRESSED) => {
                self.keep(event, place);
            }
            Verdict::Contained => {}
            Verdict::Outside => self.has_outside_ddl |= !event.schema_changes().is_empty(),
            Verdict::Reached => self.ending = Some(Ending::Found(place())),
            Verdict::Missed => self.ending = Some(Ending::Missed),
            Verdict::Foreign(cause) => self.ending = Some(Ending::Foreign(cause)),
        }
        self.ending.is_none()
    }

    fn keep(&mut self, event: &Event, place: impl Fn() -> Position) {
        let statement = match event.body() {
            Ok(Body::Query(query)) if query.sql() == b"BEGIN" => None,
            Ok(Body::Query(query)) => session(event, &query)
                .and_then(|session| LoggedDdl::new(query.sql(), &session, event.schema_changes(), place())),
            Ok(_) => None,
            Err(_) => Some(LoggedDdl::unreadable(place())),
        };
        if let Some(statement) = statement {
            self.bytes += STATEMENT_BYTES + event.as_bytes().len();
            self.statements.push(statement);
        }
        if self.bytes > MAX_BYTES {
            self.ending = Some(Ending::TooMuchDdl);
        }
    }

    /// Takes an error that came in place of an event.
    pub(crate) fn see_error(&mut self, error: Error) {
        self.damage.get_or_insert(error);
    }

    /// Takes the schema that the pass ended with.
    pub(crate) fn see_schema(&mut self, schema: &Schema) {
        self.has_capitals = schema.lower_case_names() == Some(false);
    }

    pub(super) fn ending(&mut self) -> Ending {
        let is_at_end = self.locator.as_ref().is_none_or(Locator::is_at_end);
        self.ending.take().unwrap_or(if is_at_end { Ending::AtEnd } else { Ending::Beyond })
    }
}
