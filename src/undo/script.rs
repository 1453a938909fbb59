//! A prepared undo: what to tell its user, and its text.

use std::io::Write;

use super::binlog::{self, Format};
use super::planner::Planner;
use super::spool::Spool;
use super::tables::{Subject, Tables, Target, Version};
use super::{Form, caution, refusal, sql};
use crate::error::{Error, Fault, Result};
use crate::format::sql::draft::Draft;
use crate::format::sql::layout::Layout;
use crate::format::sql::row::{SETTINGS, Session, put};
use crate::format::sql::triggers::Triggers;

const WRITE_SIZE: usize = 64 << 10;
/// MariaDB's flag on the `Table_map` of a table that has triggers.
const HAS_TRIGGERS: u16 = 1 << 14;

/// A script for `mysql --binary-mode`. All that could refuse it has been checked.
#[derive(Debug)]
pub struct Script {
    form: Form,
    versions: Vec<Version>,
    /// The `Table_map` of each version, for `BINLOG` statements.
    table_maps: Vec<Vec<u8>>,
    format: Option<Format>,
    spools: [Spool; 2],
    rows: u64,
    summary: Vec<String>,
    warnings: Vec<Error>,
}

impl Script {
    pub(super) fn new(planner: Planner<'_>, form: Form) -> Result<Self> {
        let Planner {
            tables: Tables { subjects, mut versions, .. },
            spools,
            format,
            later,
            triggers,
            warnings,
            notes,
            ..
        } = planner;
        let (mut table_maps, mut cautions) = (Vec::new(), Vec::new());
        for version in &mut versions {
            let Subject { database, name, .. } = subjects.get(version.subject).ok_or(Fault::Layout)?;
            match &mut version.target {
                Target::Sql { layout, .. } => layout.name = Layout::qualified(database, name),
                Target::Binlog(map) => {
                    let mut bytes = Vec::new();
                    map.has_crc = format.as_ref().is_some_and(|format| format.has_crc);
                    let renamed = map.rename_database(database).and_then(|()| map.rename_table(name));
                    renamed.map_err(|error| refusal(format_args!("{database}.{name}: {}", error.message())))?;
                    map.write_to(&mut bytes)?;
                    table_maps.push(bytes);
                }
            }
        }
        let mut summary = Vec::new();
        for subject in &subjects {
            let own = || subject.versions.iter().filter_map(|&index| versions.get(index));
            summary.push(summarise(subject, own().next()));
            cautions.extend(own().next_back().into_iter().flat_map(|last| doubts(subject, last, &triggers)));
        }
        cautions.extend(later.warnings(match form {
            Form::Sql => "one that is not as the log left it makes the script fail",
            Form::SqlSkippingConflicts => "one that is not as the log left it is skipped",
            Form::Binlog => "BINLOG statements overwrite later edits",
        }));
        let total = |operation: usize| subjects.iter().filter_map(|subject| subject.counts.get(operation)).sum::<u64>();
        let (inserted, updated, deleted) = (total(0), total(1), total(2));
        let rows = inserted + updated + deleted;
        let blind_spots = [
            (rows == 0, "no row change is selected, so the script is empty"),
            (
                updated + deleted > 0,
                "what a foreign key's cascade deleted or set to NULL is not restored, unless MySQL 9.6 or later logged it",
            ),
            (
                inserted > 0,
                "inserted rows are deleted with no foreign key checks, so rows that refer to them by now stay",
            ),
            (
                rows > 0 && form != Form::Binlog,
                "a trigger that the log does not show fires again; BINLOG statements fire none",
            ),
        ];
        cautions.extend(blind_spots.into_iter().filter(|spot| spot.0).map(|spot| spot.1.to_owned()));
        let warnings = notes.list.into_iter().chain(warnings.list).chain(cautions.into_iter().map(caution)).collect();
        Ok(Self { form, versions, table_maps, format, spools, rows, summary, warnings })
    }

    /// How many row changes it takes back.
    pub fn row_changes(&self) -> u64 {
        self.rows
    }

    /// What it restores: a line for each table.
    pub fn summary(&self) -> &[String] {
        &self.summary
    }

    /// What to know before running it: the rows that the input changes again later, and what the log cannot show.
    /// Names and keys are quoted as they are, control characters too.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// Writes the script, in whole lines. One that is cut short commits nothing.
    ///
    /// # Errors
    ///
    /// If writing fails, or reading the temporary file does.
    pub fn write_to(mut self, mut writer: impl Write) -> Result<()> {
        if self.rows == 0 {
            return Ok(());
        }
        let (mut out, mut session, mut steps) = (Vec::new(), Session::default(), 0u64);
        put(["-- Run this with: mysql --binary-mode < FILE\n", SETTINGS], &mut out);
        self.format.iter().for_each(|format| format.put_start(&mut out));
        // With autocommit off, what follows a deadlock's rollback is not committed either.
        put(["SET @done = 0, autocommit = 0;\nBEGIN;\n"], &mut out);
        let [first, second] = &mut self.spools;
        while let Some(record) = first.pop().transpose().or_else(|| second.pop().transpose()).transpose()? {
            let (index, step) = record.split_first_chunk().ok_or(Fault::Short)?;
            let index = u32::from_le_bytes(*index) as usize;
            steps += match &self.versions.get(index).ok_or(Fault::Layout)?.target {
                Target::Sql { layout, lacks_default } => {
                    let (draft, skips) = (Draft::read(step).ok_or(Fault::Layout)?, self.form != Form::Sql);
                    sql::put_step(draft, (layout, *lacks_default), skips, &mut session, &mut out).into()
                }
                Target::Binlog(_) => {
                    binlog::put_step(self.table_maps.get(index).ok_or(Fault::Layout)?, step, &mut out);
                    1
                }
            };
            if out.len() >= WRITE_SIZE {
                writer.write_all(&out)?;
                out.clear();
            }
        }
        session.suit(0, &mut out);
        // `mysql --force` goes on after an error, so the server has to decide.
        let end = format!(
            "SET @end = IF(@done = {steps}, 'COMMIT', 'ROLLBACK'); PREPARE undo_end FROM @end; EXECUTE undo_end;\n\
             SET autocommit = 1, sql_warnings = IF(@end = 'COMMIT', 'OFF', 'the undo was rolled back');\n"
        );
        put([&end], &mut out);
        writer.write_all(&out)?;
        Ok(writer.flush()?)
    }
}

fn summarise(subject: &Subject, first: Option<&Version>) -> String {
    let [inserted, updated, deleted] = subject.counts;
    let name = subject.to_string();
    let old_name = first.map(|first| first.logged.to_string()).filter(|old| *old != name);
    let steps = [(deleted, "put back", "deleted"), (updated, "restore", "updated"), (inserted, "remove", "inserted")];
    let steps = steps.into_iter().filter(|step| step.0 > 0);
    let steps =
        steps.map(|(count, verb, what)| format!("{verb} {count} {what} row{}", if count == 1 { "" } else { "s" }));
    let renamed = old_name.map(|old| format!(" (was {old})")).unwrap_or_default();
    format!("{name}{renamed}: {}", Vec::from_iter(steps).join(", "))
}

fn doubts(subject: &Subject, last: &Version, triggers: &Triggers) -> impl Iterator<Item = String> + use<> {
    let (is_sql, definition) = (matches!(last.target, Target::Sql { .. }), last.logged.definition());
    let has_triggers = triggers.are_on(&subject.database, &subject.name) || last.logged.flags() & HAS_TRIGGERS != 0;
    let doubts = [
        (
            is_sql && has_triggers,
            "has a trigger, which the script fires again; drop it first, or undo with BINLOG statements",
        ),
        (
            is_sql && definition.is_none(),
            "has no definition, so the script fails if a column is generated; supply a schema",
        ),
        (!subject.has_transactions, "has no transactions, so a script that fails leaves it half restored"),
    ];
    let name = subject.to_string();
    doubts.into_iter().filter(|doubt| doubt.0).map(move |doubt| format!("{name} {}", doubt.1))
}
