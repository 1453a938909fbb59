//! Reading the selected changes beside all the changes, in step.

use super::binlog::Format;
use super::later::LaterChanges;
use super::spool::Spool;
use super::tables::{Tables, Target};
use super::{Form, Script, Undo, Warnings, caution, ddl, refusal, sql};
use crate::change::{Change, ChangeKind, hides_rows, pasted_warning};
use crate::commit::Changes;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Event, Query, Rows};
use crate::format::sql::draft::flags_of;
use crate::format::sql::triggers::Triggers;

pub(super) struct Planner<'a> {
    undo: &'a Undo,
    pub(super) tables: Tables,
    /// Each record is the index of a table's version, and then a draft or a rows event.
    ///
    /// With GTIDs, MySQL refuses a write to a table without transactions after one to a table with them. So the former
    /// have the first spool.
    pub(super) spools: [Spool; 2],
    pub(super) format: Option<Format>,
    pub(super) later: LaterChanges,
    pub(super) triggers: Triggers,
    /// About what is not restored.
    pub(super) warnings: Warnings,
    /// About the input and its DDL. There can be many, which must not crowd out the others.
    pub(super) notes: Warnings,
    /// Whether the transaction is in the selected stretch of the log.
    is_in_range: bool,
    has_passed_statement: bool,
}

impl<'a> Planner<'a> {
    pub(super) fn new(undo: &'a Undo) -> Self {
        Self {
            undo,
            tables: Tables::default(),
            spools: Default::default(),
            format: None,
            later: LaterChanges::default(),
            triggers: Triggers::default(),
            warnings: Warnings::default(),
            notes: Warnings::default(),
            is_in_range: false,
            has_passed_statement: false,
        }
    }

    pub(super) fn run(mut self, mut selected: Changes, mut whole: Changes) -> Result<Script> {
        let mut next = self.next_selected(&mut selected)?;
        next.iter().filter_map(|first| pasted_warning(first.event())).for_each(|warning| self.notes.add(warning));
        loop {
            let item = whole.next();
            // Past the selection, only these show that DDL of a restored table may have gone unseen.
            for warning in whole.take_warnings().into_iter().filter(|_| !self.tables.subjects.is_empty()) {
                if matches!(
                    warning.kind(),
                    ErrorKind::UnknownDefinition | ErrorKind::MissingFile | ErrorKind::Truncated
                ) {
                    self.notes.add(warning);
                }
            }
            let change = match (item, &next) {
                (Some(Ok(change)), _) => change,
                (Some(Err(error)), Some(_)) => return Err(error),
                (None, Some(_)) => return Err(refusal("the input changed while it was read")),
                (Some(Err(error)), None) => {
                    self.warnings
                        .add(Error::new(error.kind(), format!("later changes are not known from here on: {error}")));
                    break;
                }
                (None, None) => break,
            };
            let own = next.as_ref().filter(|next| is_same(next, &change));
            let is_selected = own.is_some();
            self.take(own.unwrap_or(&change), is_selected).map_err(|error| change.event().pinpoint(error))?;
            if is_selected {
                next = self.next_selected(&mut selected)?;
            }
        }
        let form = self.undo.form;
        Script::new(self, form)
    }

    fn next_selected(&mut self, selected: &mut Changes) -> Result<Option<Change>> {
        let next = selected.next().transpose()?;
        for warning in selected.take_warnings() {
            match warning.kind() {
                // The commit of an XA transaction whose rows are not in the input.
                ErrorKind::PreparedXa if warning.event_type().is_some() => return Err(warning),
                _ => self.notes.add(warning),
            }
        }
        Ok(next)
    }

    fn take(&mut self, change: &Change, is_selected: bool) -> Result<()> {
        if change.kind() == ChangeKind::Begin {
            self.is_in_range = is_selected;
        } else if let Some(rows) = change.rows()? {
            if is_selected {
                return self.selected_rows(rows);
            }
            if let Some(subject) = self.tables.find(rows.table().database(), rows.table().name()) {
                rows.iter().flatten().for_each(|row| self.later.see(subject, row, rows.event()));
            }
        } else if let Some(query) = change.statement()? {
            if hides_rows(change.event(), &query) {
                return self.logged_dml(change.event(), &query, is_selected);
            }
            self.triggers.follow(change.event(), &query);
            ddl::follow(change.event(), is_selected, &mut self.tables, &mut self.warnings)?;
            if is_selected {
                self.notes.add_at(change.event(), "this statement is not undone; only row changes are");
            }
        }
        Ok(())
    }

    fn selected_rows(&mut self, rows: Rows<'_>) -> Result<()> {
        if rows.table().definition().is_some_and(|definition| definition.sequence) {
            self.warnings.add(caution(format!("the sequence {} is not wound back", rows.table())));
            return Ok(());
        }
        let index = self.tables.version_of(&rows, self.undo.form)?;
        let Some(version) = self.tables.versions.get(index) else { return Ok(()) };
        let Some(subject) = self.tables.subjects.get_mut(version.subject) else { return Ok(()) };
        let [first, second] = &mut self.spools;
        let spool = if subject.has_transactions { second } else { first };
        let (mut count, mut images) = (0, [Vec::new(), Vec::new()]);
        for change in rows.apply_json_diffs()? {
            let change = change?;
            count += 1;
            self.later.watch(version.subject, change);
            if let Target::Sql { layout, .. } = &version.target {
                spool.push(|out| {
                    out.extend_from_slice(&(index as u32).to_le_bytes());
                    sql::put_draft(layout, change, flags_of(&rows), &mut images, out)
                })?;
            }
        }
        if self.undo.form == Form::Binlog && count > 0 {
            let format = match &mut self.format {
                Some(format) => format,
                none => none.insert(Format::of(rows.event())?),
            };
            spool.push::<Error>(|out| {
                out.extend_from_slice(&(index as u32).to_le_bytes());
                format.put_reversed(rows, out)
            })?;
        }
        subject.counts.get_mut(rows.operation() as usize).into_iter().for_each(|sum| *sum += count);
        Ok(())
    }

    /// Refuses statement-logged DML in the selection. Any other gets a warning, as a trigger may have changed a
    /// selected table.
    fn logged_dml(&mut self, event: &Event, query: &Query<'_>, is_selected: bool) -> Result<()> {
        let may_be_selected = || event.schema_changes().is_empty() && self.undo.selection.may_cover_dml(event, query);
        if is_selected || self.is_in_range && may_be_selected() {
            return Err(refusal("this change was logged as a statement, so its rows are not in the log"));
        }
        if (self.is_in_range || !self.tables.subjects.is_empty())
            && !std::mem::replace(&mut self.has_passed_statement, true)
        {
            let message =
                "this change was logged as a statement, so it is not known which rows it and its like changed";
            self.warnings.add_at(event, message);
        }
        Ok(())
    }
}

/// The events of a compressed transaction share one offset.
fn is_same(one: &Change, other: &Change) -> bool {
    let (a, b) = (one.event(), other.event());
    one.kind() == other.kind() && a.offset() == b.offset() && a.file() == b.file() && a.as_bytes() == b.as_bytes()
}
