//! The place in the logs that a dump records.

use super::settings::variable;
use crate::error::{Error, ErrorKind, Result};
use crate::position::{GtidSet, Position};
use crate::schema::{Schema, SchemaPosition};
use crate::sql::{Kind, Tokens, tokens};

#[derive(Debug, Default)]
pub(crate) struct Recorded {
    file: Option<Position>,
    gtids: Option<GtidSet>,
}

impl Recorded {
    /// Takes what a statement says, if it is one that would set up a replica.
    pub(super) fn statement(&mut self, start: Tokens<'_>) -> Result<()> {
        if let Some(options) = start.after("CHANGE MASTER|CHANGE REPLICATION SOURCE") {
            let value = |names| options.onwards().find_map(|next| next.after(names))?.past_symbol(b'=').content();
            let (file, offset) = (value("MASTER_LOG_FILE|SOURCE_LOG_FILE"), value("MASTER_LOG_POS|SOURCE_LOG_POS"));
            return self.file(file.as_deref(), offset.as_deref());
        }
        match start.after("SET").and_then(variable) {
            Some((name, rest)) if matches!(name.as_str(), "global.gtid_purged" | "global.gtid_slave_pos") => {
                // MySQL 8 puts `'+'` before the set, and strings join up.
                let strings = rest.past_symbol(b':').advance().onwards().take_while(|next| next.kind == Kind::String);
                self.gtids(strings.filter_map(Tokens::content).collect::<String>().trim_start_matches('+'))
            }
            _ => Ok(()),
        }
    }

    /// Reads mydumper's `metadata`, in which only the section on the server itself counts.
    pub(crate) fn mydumper(&mut self, text: &str) -> Result<()> {
        // An older one breaks a set of GTIDs after each comma.
        let text = text.replace('\r', "").replace(",\n", ",");
        let is_own =
            |line: &str| matches!(line, "[master]" | "[source]" | "SHOW MASTER STATUS:" | "SHOW BINARY LOG STATUS:");
        let section = text.lines().map(str::trim).skip_while(|line| !is_own(line)).skip(1);
        let section = section.take_while(|line| !line.starts_with('[') && !line.starts_with("SHOW "));
        let value = |keys| {
            let mut fields = section.clone().filter_map(|line| line.trim_start_matches('#').split_once([':', '=']));
            let (_, value) = fields.find(|(key, _)| tokens(key.as_bytes()).after(keys).is_some_and(Tokens::at_end))?;
            Some(value.trim().trim_matches(['"', '\''])).filter(|value| *value != "(null)")
        };
        let file = self.file(value("Log|File|SOURCE_LOG_FILE"), value("Pos|Position|SOURCE_LOG_POS"));
        file.and(self.gtids(value("GTID|Executed_Gtid_Set").unwrap_or_default()))
    }

    /// Reads MySQL Shell's `@.json`. The values that matter are spelt as in SQL.
    pub(crate) fn mysql_shell(&mut self, json: &str) -> Result<()> {
        let value = |key: &str| {
            let is_key = |next: &Tokens<'_>| next.text() == key.as_bytes() && next.advance().at_symbol(b':');
            tokens(json.as_bytes()).onwards().find(is_key)?.advance().advance().content()
        };
        let file = self.file(value("\"binlogFile\"").as_deref(), value("\"binlogPosition\"").as_deref());
        file.and(self.gtids(&value("\"gtidExecuted\"").unwrap_or_default()))?;
        match value("\"gtidExecutedInconsistent\"").as_deref() {
            Some("true") => Err(warning("the dump was taken without locks, so its position may be too early".into())),
            _ => Ok(()),
        }
    }

    fn file(&mut self, file: Option<&str>, offset: Option<&str>) -> Result<()> {
        match file.filter(|file| !file.is_empty()).zip(offset) {
            Some((file, offset)) => replace(&mut self.file, format!("{file}:{offset}").parse()),
            None => Ok(()),
        }
    }

    /// An empty set is what a server that keeps no GTIDs gives.
    fn gtids(&mut self, text: &str) -> Result<()> {
        if text.trim().is_empty() { Ok(()) } else { replace(&mut self.gtids, text.parse()) }
    }

    /// Makes it the position of `schema`, with a warning if that had another.
    pub(crate) fn give_to(self, schema: &mut Schema) -> Option<Error> {
        let new = SchemaPosition::new(self.file, self.gtids)?;
        let warning = schema.position().filter(|old| **old != new).map(|old| two_positions(old, &new));
        schema.set_position(Some(new));
        warning
    }
}

fn replace<T: PartialEq + std::fmt::Display>(slot: &mut Option<T>, new: Result<T>) -> Result<()> {
    let new = new.map_err(|error| warning(format!("the dump's position is ignored: {}", error.message())))?;
    let warning = slot.as_ref().filter(|old| **old != new).map(|old| two_positions(old, &new));
    *slot = Some(new);
    warning.map_or(Ok(()), Err)
}

fn two_positions(old: &impl std::fmt::Display, new: &impl std::fmt::Display) -> Error {
    warning(format!(
        "one dump was taken at {old} and another at {new}; all definitions are taken to hold at the second, which is \
         wrong for a table of the first that was altered in between"
    ))
}

fn warning(message: String) -> Error {
    Error::new(ErrorKind::UnknownDefinition, message)
}
