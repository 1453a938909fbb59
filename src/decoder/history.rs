//! Keeping the schema up to date with the DDL in the log, from wherever it was given to hold.
//!
//! A schema that holds later than the start is first taken back, by a [`Survey`] of the files. Without one, its
//! definitions are withheld until its position comes. Either way the rest is in the schema itself, for checkpoints.

use super::evidence::{Evidence, already_in};
use super::locator::{Locator, Verdict};
use super::survey::{Ending, Survey};
use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{AlterPhase, Body, Event, Extras, Query};
use crate::options::Options;
use crate::schema::{Outcome, Schema, SchemaAt, SchemaPosition, Session};

/// The header flag of a statement that uses a temporary table.
const THREAD_SPECIFIC: u16 = 0x04;
const ADVICE: &str = "say where it holds, as with --schema-at end";

#[derive(Debug, Default)]
pub(super) struct History {
    has_begun: bool,
    /// The schema as it was given, if it is taken to hold at the start for want of a position.
    unplaced: Option<Schema>,
    /// Looks for the schema's goal.
    locator: Option<Locator>,
    has_withheld: bool,
    evidence: Evidence,
    /// For the next event.
    pub(super) warnings: Vec<Error>,
}

/// Where the schema holds: `None` at the start, and `Some(None)` at the end.
fn target(options: &Options) -> Option<Option<SchemaPosition>> {
    options.schema.tables().next()?;
    match &options.schema_at {
        None => options.schema.position().cloned().map(Some),
        Some(SchemaAt::Start) => None,
        Some(SchemaAt::End) => Some(None),
        Some(SchemaAt::Position(position)) => Some(SchemaPosition::new(Some(position.clone()), None)),
    }
}

impl History {
    /// For a schema that holds where reading goes on.
    pub(super) fn resumed() -> Self {
        Self { has_begun: true, ..Self::default() }
    }

    /// The first pass that the schema needs, if any.
    pub(super) fn survey(&self, options: &Options) -> Option<Survey> {
        target(options).filter(|_| !self.has_begun).map(|position| Survey::new(position.as_ref()))
    }

    /// Takes the schema back to the start of the input.
    pub(super) fn rewind(&mut self, mut survey: Survey, options: &mut Options) -> Result<()> {
        let (position, ending) = (target(options).flatten(), survey.ending());
        let mut dump = options.schema.clone();
        dump.set_position(None);
        if survey.has_capitals && dump.lower_case_names().is_none() {
            dump.set_lower_case_names(false);
        }
        let place = position.as_ref().map_or_else(|| "the end".to_owned(), ToString::to_string);
        let rewound = match ending {
            Ending::Missed => return self.stray(Verdict::Missed, &place, options),
            Ending::Foreign(cause) => return self.stray(Verdict::Foreign(cause), &place, options),
            Ending::TooMuchDdl => None,
            _ => dump.rewind(&survey.statements),
        };
        let Some(mut rewound) = rewound else {
            let message = format!("there is too much DDL before {place} to undo it; give fewer files");
            let error = Error::new(ErrorKind::LimitExceeded, message);
            return position.map(|_| self.warnings.push(error.clone())).ok_or(error);
        };
        match (&ending, survey.damage) {
            (Ending::Beyond, None) if rewound.is_contradicted && options.schema_at.is_none() => {
                return self.stray(
                    Verdict::Foreign("it is after their end, and their DDL does not fit"),
                    &place,
                    options,
                );
            }
            (_, Some(error)) => self.warn(format!(
                "the schema holds at {place}, and DDL before that may be hidden by damage, so rows may get later \
                 names: {error}"
            )),
            (Ending::Beyond, None) => self.warn(format!(
                "the schema holds at {place}, which is after these logs, and is taken to hold at their end; if a \
                 table changed in between, its rows may get later names: give the logs up to there"
            )),
            _ => {}
        }
        if let (Ending::Found(found), false) = (ending, survey.has_outside_ddl) {
            rewound.schema.ahead.goal = SchemaPosition::new(Some(found), None).map(|at| dump.goal_at(at, true));
        }
        self.warnings.extend(rewound.schema.case_warning(dump.lower_case_names()));
        (options.schema, self.has_begun) = (rewound.schema, true);
        Ok(())
    }

    fn warn(&mut self, message: String) {
        self.warnings.push(Error::new(ErrorKind::BadPosition, message));
    }

    /// Gives up a position that the input does not hold, so that the schema holds from here.
    fn stray(&mut self, verdict: Verdict, place: &str, options: &mut Options) -> Result<()> {
        match (verdict, &options.schema_at) {
            (Verdict::Foreign(cause), Some(_)) => {
                let message = format!("the schema cannot hold at {place} in these logs: {cause}");
                return Err(Error::new(ErrorKind::InvalidArgument, message));
            }
            (Verdict::Foreign(cause), None) => self.warn(format!(
                "the dump's position, {place}, is not found in these logs, and is ignored: {cause}; the dump is taken \
                 to hold at their start, unless --schema-at says otherwise"
            )),
            _ => self.warn(format!(
                "the schema holds at {place}, which is before these logs, and is taken to hold at their start; if a \
                 table changed in between, its rows may get earlier names: give the logs from there on"
            )),
        }
        options.schema.set_position(None);
        self.unplaced = Some(options.schema.clone());
        self.has_begun = true;
        Ok(())
    }

    fn begin(&mut self, options: &mut Options) -> Result<()> {
        let target = target(options);
        options.schema.set_position(None);
        self.has_begun = true;
        match target {
            None => self.unplaced = options.schema.tables().next().map(|_| options.schema.clone()),
            Some(Some(position)) => options.schema.withhold_until(position),
            Some(None) => {
                let message = "a schema that holds at the end needs a first pass to find the DDL, so the logs must be \
                               files, and not a pipe or a stream";
                return Err(Error::new(ErrorKind::InvalidArgument, message));
            }
        }
        Ok(())
    }

    /// Looks at an event before it is interpreted. True if the schema has changed.
    pub(super) fn see(&mut self, event: &Event, options: &mut Options) -> Result<bool> {
        let is_first = !self.has_begun;
        if is_first {
            self.begin(options)?;
        }
        let Some(goal) = options.schema.ahead.goal.clone() else { return Ok(false) };
        let verdict = self.locator.get_or_insert_with(|| Locator::new(&goal.position)).see(event);
        match verdict {
            Verdict::Neutral | Verdict::Contained | Verdict::Outside => {
                if event.event_type() == EventType::TABLE_MAP && !goal.is_found && !self.has_withheld {
                    self.has_withheld = true;
                    self.warn(format!(
                        "the schema holds at {}, and is not used before that: a first pass has to find the DDL in \
                         between, so the logs must be files, and not a pipe or a stream",
                        goal.position
                    ));
                }
                return Ok(is_first);
            }
            // It was found in other files, as on another server, so nothing here says where it is.
            Verdict::Foreign(_) if goal.is_found => options.schema.ahead.goal = None,
            _ => options.schema.reach_goal(),
        }
        self.locator = None;
        if verdict != Verdict::Reached && !goal.is_found {
            self.stray(verdict, &goal.position.to_string(), options)?;
        }
        Ok(true)
    }

    /// Gives an event the warnings that wait, and advice if it shows that a table is not as the dump has it.
    pub(super) fn pass_on(&mut self, event: &mut Event, options: &Options) {
        let is_misfit = |warning: &Error| warning.kind() == ErrorKind::UnknownDefinition && warning.table().is_some();
        let has_dumped = |dump: &Schema| {
            event.table().is_some_and(|it| dump.table(it.database(), it.name()).or(dump.table("", it.name())).is_some())
        };
        let advises = options.schema_at.is_none()
            && event.warnings().iter().any(is_misfit)
            && self.unplaced.as_ref().is_some_and(has_dumped);
        if advises || !self.warnings.is_empty() {
            let own = event.warnings().iter().map(|warning| match advises && is_misfit(warning) {
                true => {
                    let message = format!("{}; if the dump is newer than the log, {ADVICE}", warning.message());
                    event.pinpoint(Error::new(warning.kind(), message))
                }
                false => warning.clone(),
            });
            let warnings = self.warnings.drain(..).chain(own).collect();
            event.attach(Extras::with(event.schema_changes().to_vec(), warnings));
        }
    }

    /// Applies a `Query` event's statement, and gives what it did, if anything.
    pub(super) fn apply(&mut self, event: &Event, options: &mut Options) -> Option<Extras> {
        let schema = &mut options.schema;
        let case = schema.lower_case_names();
        let (mut outcome, has_failed) = match event.body() {
            Ok(Body::Query(query)) => {
                let session = session(event, &query)?;
                let mut outcome = schema.execute(query.sql(), &session);
                if self.evidence.disproves(&outcome) {
                    outcome = schema.execute(query.sql(), &Session { took_effect: true, ..session });
                    outcome.changes.iter_mut().for_each(|change| change.before = None);
                }
                (outcome, query.error_code() != 0)
            }
            Ok(_) => return None,
            Err(error) => (forget_everything(schema, &error), true),
        };
        let has_step = schema.take_step(event.file().unwrap_or_default(), event.offset(), &mut outcome);
        self.evidence.weigh(&mut outcome, has_failed);
        self.doubt_the_dump(&mut outcome, options.schema_at.is_some());
        let Outcome { changes, warnings, .. } = outcome;
        let warnings = warnings.into_iter().chain(options.schema.case_warning(case));
        let warnings: Vec<_> = warnings.map(|warning| event.pinpoint(warning)).collect();
        (has_step || !changes.is_empty() || !warnings.is_empty()).then(|| Extras::with(changes, warnings))
    }

    /// Says so if the statement shows that a dump which is taken to hold at the start is from later.
    fn doubt_the_dump(&self, outcome: &mut Outcome, place_is_given: bool) {
        let Some(dump) = &self.unplaced else { return };
        let contradiction = outcome.is_contradicted.then(|| outcome.warnings.pop()).flatten();
        let (kind, cause, table) = match (&contradiction, already_in(dump, outcome)) {
            (Some(warning), _) => (warning.kind(), warning.message(), warning.table().map(str::to_owned)),
            (None, Some(table)) => (ErrorKind::Ambiguous, "the dump already has what this makes", Some(table)),
            (None, None) => return,
        };
        let advice = if place_is_given { String::new() } else { format!("; {ADVICE}") };
        let doubt = "the dump was probably taken after this statement, so rows may get wrong names or labels";
        let warning = Error::new(kind, format!("{cause}; {doubt}{advice}"));
        outcome.warnings.push(table.into_iter().fold(warning, Error::in_table));
    }
}

/// A statement that cannot be read may have changed any table.
fn forget_everything(schema: &mut Schema, error: &Error) -> Outcome {
    let lost = std::mem::take(schema);
    schema.ahead = lost.ahead.clone();
    let message = format!("every definition is now unknown, as a statement cannot be read: {}", error.message());
    let warnings = Vec::from_iter(lost.tables().next().map(|_| Error::new(ErrorKind::UnknownDefinition, message)));
    Outcome { warnings, ..Outcome::default() }
}

/// `None` if the statement takes no effect here: MariaDB logs a two-phase ALTER when it starts, and again when it
/// commits or fails.
pub(super) fn session(event: &Event, query: &Query<'_>) -> Option<Session> {
    let variables = query.status_vars();
    matches!(variables.alter_phase(), None | Some(AlterPhase::Commit(_))).then(|| Session {
        database: query.database().map(Into::into),
        server: event.format().server,
        sql_mode: variables.sql_mode().unwrap_or(0),
        client_charset: variables.client_collation().and_then(|collation| collation.charset()),
        server_charset: variables.server_collation().and_then(|collation| collation.charset()),
        explicit_defaults_for_timestamp: variables.explicit_defaults_for_timestamp(),
        connection: (event.header().server_id(), query.thread_id()),
        thread_specific: Some(event.header().flags() & THREAD_SPECIFIC != 0),
        failed: query.error_code() != 0,
        took_effect: variables.ddl_xid().is_some(),
        is_verbatim: variables.ddl_xid().is_some() || variables.updated_databases().is_some(),
        is_rewritten: false,
    })
}
