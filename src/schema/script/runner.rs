//! Running a script's statements against a schema.

use super::clash::{Clashes, reads_alike};
use super::origin::Origin;
use super::recorded::Recorded;
use super::settings::Settings;
use crate::error::{Error, ErrorKind};
use crate::schema::{Schema, SchemaChange, SchemaChangeKind, Session};
use crate::server::Server;
use crate::sql::mode::ANSI_QUOTES;
use crate::sql::{Dialect, Kind, Tokens, tokens};

/// In bytes. Servers allow 64 characters.
const MAX_NAME: usize = 256;
const MAX_WARNINGS: usize = 1000;

#[derive(Debug)]
pub(super) struct Runner {
    schema: Schema,
    pub(super) session: Session,
    settings: Settings,
    pub(super) origin: Origin,
    recorded: Recorded,
    clashes: Clashes,
    /// The caller's choice of database outranks a header's, as in `mysql shop < dump.sql`.
    database_is_given: bool,
    /// Whether the text is known to be UTF-8, whatever `SET NAMES` says.
    is_unicode: bool,
    /// The database and table of the last `SHOW CREATE TABLE`, whose answer leaves the database out.
    shown: Option<(String, String)>,
    found_definition: bool,
    created_database: Option<String>,
    warnings: Vec<Error>,
}

/// What a script gave.
pub(crate) struct Loaded {
    pub(crate) schema: Schema,
    pub(crate) warnings: Vec<Error>,
    /// The last database that it created.
    pub(crate) database: Option<String>,
    /// If it neither defined nor changed anything, why.
    pub(crate) emptiness: Option<Error>,
}

impl Runner {
    pub(super) fn new(schema: Schema, database: Option<&str>, is_unicode: bool) -> Self {
        Self {
            clashes: Clashes::new(&schema),
            schema,
            session: Session { database: Some(database.unwrap_or_default().to_owned()), ..Session::default() },
            settings: Settings::default(),
            origin: Origin::default(),
            recorded: Recorded::default(),
            database_is_given: database.is_some(),
            is_unicode,
            shown: None,
            found_definition: false,
            created_database: None,
            warnings: Vec::new(),
        }
    }

    /// Learns from a whole comment between statements.
    pub(super) fn comment(&mut self, comment: &[u8], line: u64) {
        let comment = String::from_utf8_lossy(comment);
        let text = comment.trim_start_matches(['-', '#', '/', '*']).trim_end_matches("*/").trim();
        // A dump that is not meant to set up a replica has its position commented out.
        self.record_position(self.tokens(text.as_bytes()), line);
        if let Some(version) = comment.strip_prefix("-- Server version") {
            self.session.server = Server::from_version(version.trim().trim_start_matches([':', ' ']));
        } else if let Some(database) = self.origin.comment(text).filter(|_| !self.database_is_given) {
            self.use_database(Some(database));
        }
    }

    pub(super) fn use_database(&mut self, name: Option<String>) {
        self.session.database = name.filter(|name| name.len() <= MAX_NAME);
    }

    /// A dump is written for any server, so every version comment counts.
    fn tokens<'a>(&self, sql: &'a [u8]) -> Tokens<'a> {
        Tokens::new(sql, Dialect { server: Server::default(), ..Dialect::from(&self.session) })
    }

    pub(super) fn run(&mut self, sql: &[u8], line: u64) {
        let start = self.tokens(sql);
        self.record_position(start, line);
        if start.at("SET|PREPARE") && start.onwards().any(holds_ddl) {
            let message = "DDL in a string is not followed, so a definition may lack it; write it as a statement";
            self.warn(line, &Error::new(ErrorKind::Unsupported, message));
        }
        if let Some(name) = start.after("USE") {
            // The client takes `use my-shop` without quotes.
            let bare = || name.charset().decode(name.rest().trim_ascii()).ok().map(Into::into);
            self.use_database(if name.advance().at_end() { name.content() } else { bare() });
        } else if start.at("SHOW") {
            let name = start.after("SHOW CREATE TABLE").and_then(Tokens::qualified_name);
            self.shown = name.and_then(|(database, table)| Some((database?, table)));
        } else if let Some(assignments) = start.after("SET").filter(|next| !next.at("STATEMENT")) {
            self.set(assignments, line);
        } else if let Some(name) = start.after("CREATE TABLE|CREATE OR REPLACE TABLE") {
            // Older dumps stand a table in for each view.
            if !sql.starts_with(b"/*!50001 CREATE") {
                self.create(sql, name.past("IF NOT EXISTS"), line);
            }
        } else if let Some(name) = start.after("DROP TABLE IF EXISTS") {
            let (session, table) = self.place(name);
            self.clashes.dropping(&self.schema, table);
            self.execute(sql, &session, line);
        } else {
            // Dumps put these around the data.
            let switch = start.after("ALTER TABLE").and_then(|name| name.advance().after("DISABLE KEYS|ENABLE KEYS"));
            if !switch.is_some_and(Tokens::at_end) {
                self.execute(sql, &self.session.clone(), line);
            }
        }
    }

    fn record_position(&mut self, statement: Tokens<'_>, line: u64) {
        if let Err(warning) = self.recorded.statement(statement) {
            self.warn(line, &warning);
        }
    }

    /// The session for a statement about the table at `name`, and that table's database and name.
    fn place(&self, name: Tokens<'_>) -> (Session, Option<(String, String)>) {
        let mut session = self.session.clone();
        // Pasted output and compact dumps do not say what mode they were made in.
        if name.text().starts_with(b"\"") {
            session.sql_mode |= ANSI_QUOTES;
        }
        let Some((database, table)) = name.qualified_name() else { return (session, None) };
        if let Some((shown, _)) = self.shown.as_ref().filter(|(_, shown)| *shown == table) {
            session.database = Some(shown.clone());
        } else if session.database.as_deref() == Some("") {
            session.database = self.origin.database_of(&table).or(session.database);
        }
        let database = database.or_else(|| session.database.clone());
        (session, database.map(|database| (database, table)))
    }

    fn create(&mut self, sql: &[u8], name: Tokens<'_>, line: u64) {
        let (session, table) = self.place(name);
        self.shown = None;
        self.origin.table_created();
        let clash = table.and_then(|table| self.clashes.find(&self.schema, table, sql, &session));
        self.execute(sql, &session, line);
        if let Some(clash) = clash {
            self.found_definition = true;
            let warning = clash.settle(&mut self.schema);
            self.warn(line, &warning);
        }
    }

    fn set(&mut self, assignments: Tokens<'_>, line: u64) {
        if let Err(variable) = self.settings.set(assignments, &mut self.session) {
            let message = format!("the new value of {variable} is not understood, so the old one is kept");
            self.warn(line, &Error::new(ErrorKind::Unsupported, message));
        }
        if self.is_unicode {
            self.session.client_charset = None;
        }
    }

    fn execute(&mut self, sql: &[u8], session: &Session, line: u64) {
        let outcome = self.schema.execute(sql, session);
        for change in outcome.changes {
            if let Some(doubt) = self.doubt_about(&change) {
                let table = format!("{}.{}", change.database, change.table.as_deref().unwrap_or_default());
                self.warn(line, &Error::new(ErrorKind::UnknownDefinition, doubt).in_table(table));
            }
            self.found_definition |= match change.kind {
                SchemaChangeKind::CreateDatabase => {
                    self.created_database = Some(change.database);
                    true
                }
                SchemaChangeKind::CreateTable => change.after.is_some(),
                _ => change.before.is_some(),
            };
        }
        outcome.warnings.iter().for_each(|warning| self.warn(line, warning));
    }

    /// Why a statement may miss the table that it is meant for.
    fn doubt_about(&self, change: &SchemaChange) -> Option<&'static str> {
        use SchemaChangeKind::*;
        let name = change.table.as_deref()?;
        match change.kind {
            AlterTable | RenameTable if change.before.is_none() && !self.schema.has_table(&change.database, name) => {
                Some(
                    "no definition of this table has been read, so the statement is passed over; does it lack `USE name;`?",
                )
            }
            CreateTable if change.database.is_empty() => {
                let new = change.after.as_deref()?;
                let mut others = self.schema.databases.keys().filter_map(|database| self.schema.table(database, name));
                others.any(|old| !reads_alike(old, new)).then_some(
                    "this definition names no database, so it does not replace an earlier one that does; put `USE name;` before it",
                )
            }
            _ => None,
        }
    }

    pub(super) fn warn(&mut self, line: u64, warning: &Error) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(on_line(line, warning));
        } else if self.warnings.len() == MAX_WARNINGS {
            self.warnings.push(on_line(line, &Error::new(ErrorKind::LimitExceeded, "further warnings are left out")));
        }
    }

    /// `has_data` is whether the script had an `INSERT`.
    pub(super) fn finish(mut self, has_data: bool) -> Loaded {
        let emptiness = (!self.found_definition).then(|| match self.warnings.first() {
            Some(warning) => no_definition(warning),
            None if has_data => no_definition("the file has rows, but no CREATE TABLE"),
            None => no_definition("the file has no CREATE TABLE"),
        });
        self.warnings.extend(self.recorded.give_to(&mut self.schema));
        Loaded { schema: self.schema, warnings: self.warnings, database: self.created_database, emptiness }
    }
}

/// Whether a token is a string for `PREPARE`, as in a migration that may run twice.
fn holds_ddl(token: Tokens<'_>) -> bool {
    let text = (token.kind == Kind::String).then(|| token.text().get(1..)).flatten().unwrap_or_default();
    tokens(text).at("ALTER TABLE|CREATE TABLE|RENAME TABLE")
}

pub(crate) fn no_definition(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::InvalidArgument, format!("no table definition was found: {cause}"))
}

pub(super) fn on_line(line: u64, error: &Error) -> Error {
    let mut located = Error::new(error.kind(), format!("line {line}: {}", error.message()));
    if let Some(table) = error.table() {
        // The database may be the empty name.
        located = located.in_table(table.strip_prefix('.').unwrap_or(table));
    }
    match error.column() {
        Some(column) => located.in_column(column),
        None => located,
    }
}
