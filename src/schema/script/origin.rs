//! Which database a dump's tables come from, where only its comments or its file's name say so.
//!
//! Most tools translate their comments, so those are known by their shape and place, not by their words.

use crate::sql::{Kind, tokens};

/// A comment that names a database and a table is shorter.
const MAX_CAPTION: usize = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Tool {
    #[default]
    Other,
    /// Until its header has named the database.
    PhpMyAdmin,
    /// Until its header has named the host. The database comes next.
    Sequel,
    SequelAfterHost,
    HeidiSql,
}

#[derive(Debug, Default)]
pub(super) struct Origin {
    tool: Tool,
    /// The last comment with a dot in it, since the last table.
    caption: String,
    /// The database that the file's name gives, and the table unless it has an alias there.
    pub(super) file: Option<(String, Option<String>)>,
}

impl Origin {
    /// Takes a comment without its marks, and gives the database that it names for all the tables after it.
    pub(super) fn comment(&mut self, text: &str) -> Option<String> {
        if text.starts_with("Navicat") {
            let mut fields = text.split(['\n', '\r']).filter_map(field);
            return fields
                .find(|(label, _)| matches!(*label, "Source Schema" | "Source Database"))
                .map(|(_, name)| name.to_owned());
        }
        if text.len() > MAX_CAPTION {
            return None;
        }
        if text.contains('.') {
            text.clone_into(&mut self.caption);
        }
        if text.starts_with("phpMyAdmin ") {
            self.tool = Tool::PhpMyAdmin;
        } else if text.starts_with("Sequel Ace") || text.starts_with("Sequel Pro") {
            self.tool = Tool::Sequel;
        } else if text.split([':', '：']).next().is_some_and(|label| label.contains("HeidiSQL")) {
            self.tool = Tool::HeidiSql;
        }
        let (label, value) = field(text)?;
        let name = tokens(value.as_bytes());
        let quoted = name.content().filter(|_| name.kind != Kind::Word && name.advance().kind == Kind::End);
        match self.tool {
            Tool::Sequel if value.contains(" (MySQL ") => {
                self.tool = Tool::SequelAfterHost;
                None
            }
            Tool::SequelAfterHost => {
                self.tool = Tool::Other;
                Some(value.to_owned())
            }
            Tool::PhpMyAdmin if quoted.is_some() && name.kind != Kind::Number => {
                self.tool = Tool::Other;
                quoted
            }
            // mysqldump, and MySQL Shell, which adds the table.
            _ if label == "Host" => {
                let (_, database) = text.split_once(" Database:")?;
                Some(database.split("    Table: ").next()?.trim().to_owned())
            }
            _ => quoted.filter(|_| label == "Database" && name.kind == Kind::QuotedName),
        }
    }

    /// The database of the table that is about to be created.
    pub(super) fn database_of(&self, table: &str) -> Option<String> {
        let file = self.file.as_ref().filter(|(_, named)| named.as_deref().is_none_or(|named| named == table));
        self.captioned(table).or_else(|| file.map(|(database, _)| database.clone()))
    }

    fn captioned(&self, table: &str) -> Option<String> {
        if self.tool == Tool::HeidiSql {
            // `shop.orders`, never quoted, somewhere in a sentence.
            let sentence = format!("{} ", self.caption);
            return sentence.split_once(&format!(".{table} "))?.0.rsplit(' ').next().map(str::to_owned);
        }
        // DBeaver's `shop.orders definition`.
        let start = tokens(self.caption.as_bytes());
        let (database, name) = start.qualified_name()?;
        database.filter(|_| name == table && start.onwards().count() == 4)
    }

    pub(super) fn table_created(&mut self) {
        self.caption.clear();
        if self.tool != Tool::HeidiSql {
            self.tool = Tool::Other;
        }
    }
}

fn field(line: &str) -> Option<(&str, &str)> {
    line.split_once([':', '：']).map(|(label, value)| (label.trim(), value.trim()))
}
