//! A logged statement, as far as undoing it goes.

use std::sync::Arc;

use crate::position::Position;
use crate::schema::ddl::syntax::{Clauses, DatabaseAction, Statement, TableBody, TableName};
use crate::schema::ddl::understand;
use crate::schema::{SchemaChange, Session};

/// A database and a table.
pub(super) type Name = (String, String);

pub(super) enum Act {
    /// `is_certain` is whether the table was not there before. `original` is what it is `LIKE`.
    Create {
        table: Name,
        is_certain: bool,
        original: Option<Name>,
    },
    /// With no clauses, only the name changes.
    Alter {
        old: Name,
        new: Name,
        clauses: Option<Box<Clauses>>,
    },
    Drop(Name),
    /// The table may have changed in any way, for this reason.
    Obscure(Name, &'static str),
    /// `changes` is whether its character set may have been another.
    Database {
        name: String,
        changes: bool,
    },
    DropDatabase(String),
    /// Any table may have changed.
    Anything,
}

pub(crate) struct LoggedDdl {
    pub(super) position: Position,
    pub(super) may_hash_keys: bool,
    pub(super) acts: Vec<Act>,
}

const FAILED: &str = "failed, and may have done part of its work";
const CONDITIONAL: &str = "does not show whether it found its table";

impl LoggedDdl {
    /// `None` if the statement changes no definition. `changes` are what it did to a schema that has followed the log,
    /// which tell a temporary table from a real one.
    pub(crate) fn new(sql: &[u8], session: &Session, changes: &[SchemaChange], position: Position) -> Option<Self> {
        let acts = match understand(sql, session) {
            (session, Ok(statement)) => acts(statement?, &session, changes),
            (_, Err(_)) => vec![Act::Anything],
        };
        (!acts.is_empty()).then(|| Self { position, may_hash_keys: session.may_be_mariadb(), acts })
    }

    /// A statement that cannot be read.
    pub(crate) fn unreadable(position: Position) -> Self {
        Self { position, may_hash_keys: false, acts: vec![Act::Anything] }
    }

    pub(super) fn cause(&self, why: &str) -> Arc<str> {
        format!("the dump is from after the statement at {}, which {why}", self.position).into()
    }
}

fn acts(statement: Statement, session: &Session, changes: &[SchemaChange]) -> Vec<Act> {
    let full = |name: &TableName| {
        (name.database.as_ref().or(session.database.as_ref()).cloned().unwrap_or_default(), name.name.clone())
    };
    let changed = |change: &SchemaChange| (change.database.clone(), change.table.clone().unwrap_or_default());
    let may_be_temporary = session.thread_specific == Some(true);
    match statement {
        Statement::Database { action, .. } => {
            let Some(name) = changes.first().map(|change| change.database.clone()) else { return Vec::new() };
            match action {
                DatabaseAction::Create(mode, _) if mode.or_replace => {
                    vec![Act::DropDatabase(name.clone()), Act::Database { name, changes: true }]
                }
                DatabaseAction::Create(mode, _) => {
                    vec![Act::Database { name, changes: !mode.if_not_exists || session.took_effect }]
                }
                DatabaseAction::Alter(_) => vec![Act::Database { name, changes: true }],
                DatabaseAction::Drop => vec![Act::DropDatabase(name)],
            }
        }
        Statement::CreateTable { mode, .. } if mode.temporary => Vec::new(),
        Statement::CreateTable { name, .. } if session.failed => vec![Act::Obscure(full(&name), FAILED)],
        Statement::CreateTable { name, mode, body } => {
            let original = match body {
                Ok(TableBody::Like(original)) if !may_be_temporary => Some(full(&original)),
                _ => None,
            };
            let is_certain = session.has_created_table(mode.if_not_exists);
            let dropped = mode.or_replace.then(|| Act::Drop(full(&name)));
            dropped.into_iter().chain([Act::Create { table: full(&name), is_certain, original }]).collect()
        }
        Statement::AlterTable { clauses, .. } if changes.is_empty() && !clauses.if_exists => Vec::new(),
        Statement::AlterTable { name, clauses, problem, .. } => {
            let (old, new) = (full(&name), full(clauses.rename_to.as_ref().unwrap_or(&name)));
            let made = clauses.partition_to_table.iter();
            let mut acts: Vec<_> =
                made.map(|name| Act::Create { table: full(name), is_certain: true, original: None }).collect();
            acts.extend(clauses.table_to_partition.iter().map(full).map(Act::Drop));
            let obstacle = match problem {
                Some(_) => Some("is not understood"),
                None if session.failed => Some(FAILED),
                None if clauses.if_exists && old != new => Some(CONDITIONAL),
                None if may_be_temporary && (clauses.redefines || old != new) => Some("may be about a temporary table"),
                None => None,
            };
            match obstacle {
                Some(why) if old == new => acts.push(Act::Obscure(new, why)),
                Some(why) => acts.extend([Act::Obscure(old, why), Act::Obscure(new, why)]),
                None => acts.push(Act::Alter { old, new, clauses: Some(clauses) }),
            }
            acts
        }
        Statement::RenameTables { pairs, if_exists } if if_exists || session.failed => {
            let why = if session.failed { FAILED } else { CONDITIONAL };
            pairs.iter().flat_map(|(old, new)| [old, new]).map(|name| Act::Obscure(full(name), why)).collect()
        }
        Statement::RenameTables { .. } => {
            let rename =
                |it: &SchemaChange| Some(Act::Alter { old: changed(it), new: it.renamed_to.clone()?, clauses: None });
            changes.iter().filter_map(rename).collect()
        }
        Statement::DropTables { temporary: true, .. } | Statement::Truncate(_) => Vec::new(),
        // These can leave a table standing.
        Statement::DropTables { names, sequences, if_exists, .. } if session.failed || sequences && if_exists => {
            names.iter().map(|name| Act::Obscure(full(name), "may drop the table")).collect()
        }
        Statement::DropTables { names, .. } => names.iter().map(full).map(Act::Drop).collect(),
    }
}
