//! What each statement does to a schema.

use std::borrow::Cow;
use std::sync::Arc;

use super::alter::{Defaults, alter};
use super::parse::parse;
use super::scope::{Definition, Scope, Table, warning};
use super::syntax::{Clauses, CreateMode, DatabaseAction, KeyKind, MovedRows, Statement, TableBody, TableName, Target};
use super::{Problem, effects, rewritten, same_name};
use crate::schema::{Effect, Generated, Outcome, Schema, SchemaChange, SchemaChangeKind, Session, TableDefinition};

impl Schema {
    /// Applies one statement of any kind. Only the first words are read of one that is not about tables or databases.
    pub(crate) fn execute(&mut self, sql: &[u8], session: &Session) -> Outcome {
        let (session, statement) = understand(sql, session);
        let mut scope = Scope { schema: self, session: &session, outcome: Outcome::default() };
        let result = match statement {
            Ok(None) => Ok(()),
            Ok(Some(statement)) => {
                scope.outcome.restates = restates(&statement, sql);
                scope.run(statement)
            }
            // The server ran it, and it may have changed any table.
            Err(Problem { cause, offset, .. }) if session.is_log() => {
                scope.schema.forget_definitions();
                Err(Problem::new(format!("{cause}, so no table's definition is known any more"), offset))
            }
            Err(problem) => Err(problem),
        };
        scope.outcome.warnings.extend(result.err().as_ref().map(warning));
        scope.outcome
    }
}

/// Parses a statement, and gives the session that it is meant in.
pub(super) fn understand<'a>(
    sql: &[u8],
    session: &'a Session,
) -> (Cow<'a, Session>, Result<Option<Statement>, Problem>) {
    let Some(own) = rewritten::session_for(sql, session) else { return (Cow::Borrowed(session), parse(sql, session)) };
    let mut statement = parse(sql, &own);
    if let Ok(Some(statement)) = &mut statement {
        rewritten::doubt_charset(statement, &own);
    }
    (Cow::Owned(own), statement)
}

/// Whether an ALTER redeclares a column. One that may change only what a definition does not keep, such as a default,
/// counts only if it moves the column or lists labels.
fn restates(statement: &Statement, sql: &[u8]) -> bool {
    const NOT_KEPT: [&str; 6] = ["DEFAULT", "COMMENT", "AUTO_INCREMENT", "COLLATE", "UPDATE", "AS"];
    let Statement::AlterTable { clauses, .. } = statement else { return false };
    let mut redeclared = clauses.columns.iter().filter(|it| it.replaces.as_ref().is_some_and(|old| !old.if_exists));
    let mut words = sql.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    let is_plain = !words.any(|word| NOT_KEPT.iter().any(|other| word.eq_ignore_ascii_case(other.as_bytes())));
    redeclared.any(|clause| is_plain || clause.place.is_some() || !clause.labels.is_empty())
}

impl Scope<'_> {
    fn run(&mut self, statement: Statement) -> Result<(), Problem> {
        match statement {
            Statement::Database { name, action } => self.database(name, &action),
            Statement::CreateTable { name, mode, body } => self.create(&name, mode, body),
            Statement::AlterTable { name, clauses, .. } if clauses.if_exists && self.is_absent(&name)? => Ok(()),
            Statement::AlterTable { name, kind, clauses, problem } => self.alter(&name, kind, &clauses, problem),
            Statement::RenameTables { pairs, if_exists } => pairs.iter().try_for_each(|(old, new)| {
                if if_exists && self.is_absent(old)? { Ok(()) } else { self.rename(old, new) }
            }),
            Statement::DropTables { names, temporary, if_exists, sequences } => names.iter().try_for_each(|name| {
                // `DROP SEQUENCE IF EXISTS` is logged even if the name is that of a table, which stays.
                let table = Table { temporary, ..self.real(name, false)? };
                let stays = sequences && if_exists && self.get(&table).is_some_and(|table| !table.sequence);
                if self.session.failed && !temporary {
                    // Which of the tables went is not logged. One that did gets no more rows.
                    self.report(SchemaChangeKind::DropTable, &table, &table, self.get(&table), vec![Effect::Unknown]);
                    return Ok(());
                }
                if stays { Ok(()) } else { self.drop_table(name, temporary, if_exists) }
            }),
            Statement::Truncate(name) => {
                let table = self.opened(&name)?;
                self.report(SchemaChangeKind::TruncateTable, &table, &table, self.get(&table), vec![Effect::Truncated]);
                Ok(())
            }
        }
    }

    /// `IF EXISTS` is logged even if it finds no table, and must then leave the new name alone.
    fn is_absent(&mut self, name: &TableName) -> Result<bool, Problem> {
        let table = self.visible(name, false)?;
        if !table.temporary {
            self.schema.adopt(&table.database, &table.name);
        }
        let has_other_spelling = |database| self.schema.has_only_other_spelling(database, Some(&table.name));
        Ok(!self.exists(&table) && !has_other_spelling(&table.database) && !has_other_spelling(""))
    }

    fn database(&mut self, name: Option<String>, action: &DatabaseAction) -> Result<(), Problem> {
        let session = self.session;
        let name =
            name.or_else(|| session.database.clone()).ok_or_else(|| Problem::new("no database is selected", 0))?;
        if session.is_log() {
            match (action, &session.database) {
                (DatabaseAction::Alter(_), _) => self.schema.learn_case(&name, None),
                // The event's database is the one created or dropped, as the server spells it.
                (_, Some(logged)) if *logged != name && *logged == name.to_lowercase() => {
                    self.schema.learn_lower_case();
                }
                _ => {}
            }
        }
        let name = self.schema.stored_name(&name).into_owned();
        let (old, server) = (self.schema.database_charset(&name), session.server_charset);
        let content = self.schema.databases.get(&name).cloned();
        let tables = content.iter().flat_map(|content| content.tables.keys().chain(content.unknown.keys()));
        let dropped = tables.cloned().map(Effect::TableDropped).chain([Effect::DatabaseDropped]);
        let effects = match action {
            DatabaseAction::Create(mode, _) if mode.or_replace => dropped.chain([Effect::DatabaseCreated]).collect(),
            DatabaseAction::Create(mode, _) if mode.if_not_exists && content.is_some() => Vec::new(),
            DatabaseAction::Create(..) => vec![Effect::DatabaseCreated],
            DatabaseAction::Alter(_) => Vec::new(),
            DatabaseAction::Drop => dropped.collect(),
        };
        let kind = match *action {
            DatabaseAction::Create(mode, charset) => {
                let existed = old.is_some() || session.is_log() && self.schema.databases.contains_key(&name);
                let is_certain = !mode.if_not_exists || session.took_effect;
                if mode.or_replace || session.is_log() && is_certain {
                    self.schema.drop_database(&name);
                }
                self.outcome.is_idle = !is_certain && existed;
                self.outcome.is_unconfirmed = !is_certain && !existed;
                if !self.outcome.is_idle {
                    self.schema.database_mut(&name).charset = charset.resolve(server, server);
                }
                SchemaChangeKind::CreateDatabase
            }
            DatabaseAction::Alter(charset) => {
                self.schema.database_mut(&name).charset = charset.resolve(old, server);
                SchemaChangeKind::AlterDatabase
            }
            DatabaseAction::Drop => {
                self.schema.drop_database(&name);
                SchemaChangeKind::DropDatabase
            }
        };
        let database_charset = self.schema.database_charset(&name);
        let (table, renamed_to, before, after) = (None, None, None, None);
        let change = SchemaChange { kind, database: name, table, renamed_to, before, after, database_charset, effects };
        self.outcome.changes.push(change);
        Ok(())
    }

    fn create(&mut self, name: &TableName, mode: CreateMode, body: Result<TableBody, Problem>) -> Result<(), Problem> {
        // Looking up the original can show that names are in lower case, so it comes first.
        let original = match &body {
            Ok(TableBody::Like(original)) => Some(self.opened(original)?),
            _ => None,
        };
        let table = Table { temporary: mode.temporary, ..self.real(name, false)? };
        if mode.or_replace && self.session.failed {
            // MariaDB logs the failure because it had dropped the old table by then.
            return self.drop_table(name, mode.temporary, true);
        }
        let is_certain = self.session.has_created_table(mode.if_not_exists);
        if !is_certain && !table.temporary && self.session.is_log() {
            self.outcome.was_unheard_of = !self.exists(&table);
            self.schema.adopt(&table.database, &table.name);
        }
        let before = self.get(&table);
        let may_exist = self.exists(&table)
            || self.session.is_log()
                && !table.temporary
                && self.schema.has_only_other_spelling(&table.database, Some(&table.name));
        self.outcome.is_idle = !is_certain && may_exist;
        if !self.outcome.is_idle {
            let charset = self.schema.database_charset(&table.database);
            let defined = self.succeeded(name).and(body).and_then(|body| match body {
                TableBody::Clauses(clauses) => {
                    self.altered(Some(&TableDefinition { charset, ..TableDefinition::default() }), &table, &clauses)
                }
                TableBody::Like(_) => self.copy(original.and_then(|original| self.get(&original)), &table),
            });
            let definition = self.or_warn(&table, defined);
            self.outcome.is_unconfirmed = !is_certain && definition.is_some();
            self.set(&table, definition);
        }
        let replaced = mode.or_replace.then(|| Effect::TableDropped(table.name.clone()));
        let created = self.get(&table).map_or(Effect::Unknown, Effect::TableCreated);
        let effects = if self.outcome.is_idle { Vec::new() } else { replaced.into_iter().chain([created]).collect() };
        self.report(SchemaChangeKind::CreateTable, &table, &table, before, effects);
        Ok(())
    }

    fn altered(&self, old: Option<&TableDefinition>, table: &Table, clauses: &Clauses) -> Result<Definition, Problem> {
        let charset = self.schema.database_charset(&table.database);
        // MySQL converts to the character set of the session's database, and not of the table's.
        let conversion = match &self.session.database {
            _ if self.session.may_be_mariadb() => charset,
            Some(database) if !database.is_empty() => self.schema.database_charset(database),
            _ => self.session.server_charset,
        };
        let defaults = Defaults { table: charset, conversion };
        old.map(|old| alter(old, clauses, defaults, self.session).map(Arc::new)).transpose()
    }

    /// The server works a copy out anew, as it does for ALTER TABLE.
    fn copy(&self, original: Definition, table: &Table) -> Result<Definition, Problem> {
        let mut clauses = Clauses { redefines: true, ..Clauses::default() };
        // A temporary table cannot be versioned, so the copy loses that and its two columns.
        if table.temporary {
            let columns = original.iter().flat_map(|original| &original.columns);
            let row_times =
                columns.filter(|column| matches!(column.generated, Some(Generated::RowStart | Generated::RowEnd)));
            clauses.dropped_columns =
                row_times.map(|column| Target { name: column.name.clone(), if_exists: false, offset: 0 }).collect();
            clauses.system_versioned = Some(false);
        }
        self.altered(original.as_deref(), table, &clauses)
    }

    fn succeeded(&self, name: &TableName) -> Result<(), Problem> {
        match self.session.failed {
            true => Err(Problem::new("the server reports an error, and may have done part of the work", name.offset)),
            false => Ok(()),
        }
    }

    fn alter(
        &mut self,
        name: &TableName,
        kind: SchemaChangeKind,
        clauses: &Clauses,
        problem: Option<Problem>,
    ) -> Result<(), Problem> {
        let old = self.opened(name)?;
        let new = Table { temporary: old.temporary, ..self.real(clauses.rename_to.as_ref().unwrap_or(name), false)? };
        let before = self.get(&old);
        let altered = match problem {
            _ if before.is_none() => Ok(None),
            Some(problem) => Err(problem),
            None if self.session.thread_specific == Some(true)
                && !old.temporary
                && (clauses.redefines || old != new) =>
            {
                Err(Problem::new("the name may be that of a temporary table from earlier in the log", name.offset))
            }
            None => self.succeeded(name).and_then(|()| self.altered(before.as_deref(), &old, clauses)),
        };
        let after = self.or_warn(&old, altered);
        let is_taken = |name: &String| {
            let mut freed = [&clauses.dropped_keys, &clauses.dropped_constraints].into_iter().flatten();
            before.iter().flat_map(|table| &table.keys).any(|key| !key.implicit && same_name(&key.name, name))
                && !freed.any(|key| same_name(key, name))
                && clauses.renamed_keys.is_empty()
                && clauses.dropped_columns.is_empty()
        };
        let mut added = clauses.keys.iter().filter(|key| key.kind != KeyKind::Foreign && !key.if_not_exists);
        self.outcome.repeats_name =
            added.any(|key| key.name.as_ref().is_some_and(is_taken)) || old != new && self.get(&new).is_some();
        if old != new {
            self.take(&old);
        }
        if old != new || self.exists(&old) {
            self.set(&new, after.clone());
        }
        let mut effects = match before.as_ref().zip(after.as_ref()) {
            Some((before, after)) => effects::of_alter(before, after, clauses, self.session),
            None => Vec::from_iter((clauses.redefines || before.is_some()).then_some(Effect::Unknown)),
        };
        effects.extend(clauses.moved_rows.as_ref().map(|rows| self.effect_on(rows)));
        self.report(kind, &old, &new, before, effects);
        if let Some(name) = &clauses.partition_to_table {
            let table = self.real(name, false)?;
            self.set(&table, after);
            self.report(SchemaChangeKind::CreateTable, &table, &table, None, vec![Effect::Unknown]);
        }
        clauses.table_to_partition.iter().try_for_each(|name| self.drop_table(name, false, false))
    }

    fn effect_on(&mut self, rows: &MovedRows) -> Effect {
        match rows {
            MovedRows::All => Effect::Truncated,
            MovedRows::Partitions(names) => Effect::PartitionsEmptied(names.clone()),
            MovedRows::Exchanged(partition, other) => self.real(other, true).map_or(Effect::Unknown, |other| {
                Effect::PartitionExchanged { partition: partition.clone(), database: other.database, table: other.name }
            }),
            MovedRows::Unknown => Effect::Unknown,
        }
    }

    fn rename(&mut self, old_name: &TableName, new_name: &TableName) -> Result<(), Problem> {
        // MySQL's RENAME TABLE does not see temporary tables.
        let old = if self.session.may_be_mariadb() { self.visible(old_name, true) } else { self.real(old_name, true) }?;
        let new = Table { temporary: old.temporary, ..self.real(new_name, false)? };
        let before = self.take(&old);
        self.outcome.repeats_name |= self.get(&new).is_some() && !self.session.failed;
        let after = before.clone().and_then(|known| self.or_warn(&old, self.succeeded(old_name).map(|()| Some(known))));
        self.set(&new, after);
        self.report(SchemaChangeKind::RenameTable, &old, &new, before, Vec::new());
        Ok(())
    }

    fn drop_table(&mut self, name: &TableName, temporary: bool, if_exists: bool) -> Result<(), Problem> {
        // The servers log the dropping of a temporary table as such, however it was written.
        let table = if temporary || self.session.is_log() {
            Table { temporary, ..self.real(name, !temporary && !if_exists)? }
        } else {
            self.visible(name, !if_exists)?
        };
        if if_exists && !table.temporary && self.session.is_log() {
            self.outcome.warnings.extend(self.schema.doubt_other_spellings(&table.database, &table.name));
        }
        // Only a database that is known tells that a table was not in it.
        let is_absent = if_exists && !self.exists(&table) && self.schema.database_charset(&table.database).is_some();
        let effects = Vec::from_iter((!is_absent).then(|| Effect::TableDropped(table.name.clone())));
        let before = self.take(&table);
        self.report(SchemaChangeKind::DropTable, &table, &table, before, effects);
        Ok(())
    }
}
