//! Table maps and rows events, as `BINLOG` statements.

use super::Pass;
use crate::change::{Role, Step};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Event, Rows};
use crate::format::mysqlbinlog::script::binlog::Binlog;
use crate::format::mysqlbinlog::script::refusal;
use crate::format::mysqlbinlog::script::settings::Base64;
use crate::format::mysqlbinlog::{comment, rows};
use crate::table::id_and_flags;
use crate::write::Draft;

impl Pass<'_> {
    fn admits_table(&mut self, step: Step, event: &Event) -> bool {
        let Some(table) = event.table() else { return false };
        let is_admitted = self.admits_database(table.database()) && step.role != Role::Unselected;
        if !is_admitted {
            self.warn_of_gtids(event);
        }
        is_admitted
    }

    pub(super) fn table_map(&mut self, step: Step, event: &Event) -> Result<()> {
        if !self.admits_table(step, event) {
            return Ok(());
        }
        if !self.is_for_reading() {
            if self.settings.base64 == Base64::Never {
                return Err(refusal(
                    "with --base64-output=never these rows would be left out; use decode-rows to read",
                ));
            }
            if !self.has_format {
                return Err(refusal("the input has no Format_desc, without which no server takes its rows"));
            }
            self.maps_size += event.as_bytes().len();
            Binlog::check_size_of_maps(self.maps_size)?;
        }
        if self.writes_base64() {
            let mut draft = Draft::of(event)?;
            if let Some(name) = event.table().and_then(|table| self.settings.renames.0.get(table.database())) {
                draft.rename_database(name)?;
            }
            self.binlog.add_context(&draft, true)?;
        }
        self.put_if_printing(event)
    }

    pub(super) fn rows(&mut self, step: Step, event: &Event) -> Result<()> {
        let is_last = ends_statement(event)?;
        let is_admitted = self.admits_table(step, event);
        self.has_change |= is_admitted;
        if is_admitted
            && let Some(rows) = event.rows()?
            && self.print.is_some()
        {
            self.binlog.make_room(&mut self.out)?;
            self.put_if_printing(event)?;
            if self.writes_base64() {
                self.binlog.add_rows(Draft::of(event)?, is_last)?;
            }
            if self.settings.verbosity > 0 {
                self.describe(rows);
            }
        }
        if is_last { self.end_statement() } else { Ok(()) }
    }

    /// The `###` lines. What is wrong with them does not touch the `BINLOG`, so it must not end the script.
    fn describe(&mut self, rows: Rows<'_>) {
        let (comments, database) = (&mut self.binlog.comments, self.settings.renames.apply(rows.table().database()));
        if let Err(error) = rows::put_rows(rows, database, self.settings.verbosity > 1, comments) {
            comment::put_lines("### ", [error.message().as_bytes()].into_iter(), &mut comments.bytes);
            let error = Error::new(ErrorKind::InvalidValue, error.message().to_owned());
            comments.invalid_values.push(rows.event().pinpoint(error));
        }
        comments.invalid_values.drain(..).for_each(&mut *self.warn);
    }

    pub(super) fn end_statement(&mut self) -> Result<()> {
        self.maps_size = 0;
        self.binlog.end(&mut self.out)
    }
}

pub(super) fn ends_statement(rows: &Event) -> Result<bool> {
    let (_, (_, flags)) = id_and_flags(rows.data(), rows.post_header_len())?;
    Ok(flags & Rows::STATEMENT_END != 0)
}
