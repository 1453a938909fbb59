//! What a statement's meaning depends on besides its text, and what running it gives.

use super::SchemaChange;
use crate::error::Error;
use crate::server::Server;
use crate::sql::{Dialect, mode};
use crate::value::Charset;

#[derive(Clone, Debug, Default)]
pub(crate) struct Session {
    pub(crate) database: Option<String>,
    /// With a version of zeros, the server is not known, and the syntax of any is accepted.
    pub(crate) server: Server,
    /// As the log has it.
    pub(crate) sql_mode: u64,
    /// The encoding of the statement; `None` is UTF-8.
    pub(crate) client_charset: Option<Charset>,
    pub(crate) server_charset: Option<Charset>,
    pub(crate) explicit_defaults_for_timestamp: Option<bool>,
    /// The server id and thread id, which own temporary tables.
    pub(crate) connection: (u32, u32),
    /// The header flag that marks a statement as using a temporary table; `None` outside a log.
    pub(crate) thread_specific: Option<bool>,
    /// Whether the statement was logged with an error, so that it may have done only part of its work.
    pub(crate) failed: bool,
    /// Whether it was logged as a transaction, which DDL that did nothing is not.
    pub(crate) took_effect: bool,
    /// Whether its event has a status variable that a `CREATE TABLE ... SELECT` in the server's own words never has.
    pub(crate) is_verbatim: bool,
    /// Whether the server logged it in its own words.
    pub(crate) is_rewritten: bool,
}

impl Session {
    pub(super) fn is_log(&self) -> bool {
        self.thread_specific.is_some()
    }

    fn server_is_known(&self) -> bool {
        self.server.version != [0; 3]
    }

    /// Whether a server ran the statement, or printed it in a dump that says so.
    pub(super) fn is_from_a_server(&self) -> bool {
        self.is_log() || self.server_is_known()
    }

    /// MariaDB does not log the `old_mode` that decides this there, so only a `Table_map` can show it.
    pub(super) fn utf8_is_utf8mb4(&self) -> bool {
        !self.server.is_mariadb() && self.sql_mode & mode::INTERPRET_UTF8_AS_UTF8MB4 != 0
    }

    pub(super) fn may_be_mariadb(&self) -> bool {
        self.server.is_mariadb() || !self.server_is_known()
    }

    /// Whether a `CREATE TABLE` is proved to have made its table. MariaDB logs no other, and nor does MySQL in its
    /// own words.
    pub(super) fn has_created_table(&self, if_not_exists: bool) -> bool {
        !if_not_exists || self.took_effect || self.is_log() && (self.server.is_mariadb() || self.is_rewritten)
    }

    /// Whether a TIMESTAMP that says neither NULL nor NOT NULL can be NULL.
    pub(super) fn timestamps_are_nullable(&self) -> bool {
        self.explicit_defaults_for_timestamp.unwrap_or_else(|| self.is_at_least([8, 0, 2], [10, 10, 0]))
    }

    /// Whether `REFERENCES` in a column's definition makes a foreign key.
    pub(super) fn heeds_inline_references(&self) -> bool {
        self.is_at_least([9, 0, 0], [10, 5, 0])
    }

    /// Whether TEXT(0) is TINYTEXT rather than TEXT, and BLOB(0) likewise.
    pub(super) fn zero_length_text_is_tiny(&self) -> bool {
        !self.server.is_mariadb() && self.server.version >= [8, 0, 0]
    }

    /// Whether `CONVERT TO` cancels a `DEFAULT CHARACTER SET` that stands before it.
    pub(super) fn conversion_overrides_charset(&self) -> bool {
        !self.is_at_least([8, 0, 0], [0; 3])
    }

    pub(super) fn generated_timestamps_ignore_null(&self) -> bool {
        !self.timestamps_are_nullable() && !self.is_at_least([8, 0, 0], [0; 3])
    }

    pub(super) fn conversion_resizes_text(&self) -> bool {
        !self.server.is_mariadb() && self.is_at_least([8, 0, 0], [0; 3])
    }

    pub(super) fn generates_primary_keys(&self) -> bool {
        !self.server.is_mariadb() && self.is_at_least([8, 0, 30], [0; 3])
    }

    /// A server that is not known counts as recent.
    fn is_at_least(&self, mysql: [u16; 3], mariadb: [u16; 3]) -> bool {
        !self.server_is_known() || self.server.version >= if self.server.is_mariadb() { mariadb } else { mysql }
    }
}

impl From<&Session> for Dialect {
    fn from(session: &Session) -> Self {
        Self { server: session.server, sql_mode: session.sql_mode, charset: session.client_charset }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub(crate) changes: Vec<SchemaChange>,
    /// Of the definitions that were lost, or are in doubt.
    pub(crate) warnings: Vec<Error>,
    /// Whether the last warning is that the statement cannot have run on the table as it was defined.
    pub(crate) is_contradicted: bool,
    /// Whether `IF NOT EXISTS` was believed, with no proof that it took effect.
    pub(crate) is_unconfirmed: bool,
    /// Whether `IF NOT EXISTS` was taken to do nothing.
    pub(crate) is_idle: bool,
    /// Whether the table of a `CREATE TABLE IF NOT EXISTS` was at most among those whose database is not named.
    pub(crate) was_unheard_of: bool,
    /// Whether an ALTER redeclares columns in a way that would be pointless if they were like that already.
    pub(crate) restates: bool,
    /// Whether it gives a key or a table a name that the schema already had.
    pub(crate) repeats_name: bool,
}
