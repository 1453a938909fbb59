//! A second decoder that starts in the middle of the same file.

use super::history::History;
use super::{Decoder, Zstd};

impl Decoder {
    /// Where the next event starts and how many bytes from there on have been pushed, if a fork could start there.
    pub(crate) fn place_in_file(&mut self) -> Option<(u64, u64)> {
        self.unpacker.take_if(|unpacker| unpacker.has_ended(&mut self.zstd, &self.options.limits));
        let is_settled = self.unpacker.is_none() && self.failure.is_none() && self.options.schema.ahead.goal.is_none();
        self.framer.place_in_file().filter(|_| is_settled)
    }

    /// It compiles tables of its own, since threads that share reference counts slow each other down.
    pub(crate) fn fork(&self, max_payload: u64) -> Self {
        let options = self.options.clone().salvage(false);
        Self {
            framer: self.framer.fork(&options),
            options,
            is_stream: false,
            unpacker: None,
            max_payload,
            zstd: Zstd::default(),
            tables: self.tables.fork(),
            history: Box::new(History::resumed()),
            failure: None,
        }
    }

    /// Drops the bytes that wait. The next ones are those at `offset`.
    pub(crate) fn jump_to(&mut self, offset: u64) {
        self.framer.jump_to(offset);
        self.unpacker = None;
        self.tables.end_statement();
    }

    /// Whether the fork has read the same file with the same schema, and left no table mapped for later rows.
    pub(crate) fn agrees_with(&self, fork: &Self) -> bool {
        let is_in_statement = self.tables.is_in_statement() || fork.tables.is_in_statement();
        self.framer.is_in_file_of(&fork.framer) && self.schema() == fork.schema() && !is_in_statement
    }

    pub(crate) fn catch_up_with(&mut self, fork: &Self) {
        self.jump_to(fork.framer.offset());
        self.framer.take_log_pos_of(&fork.framer);
    }
}
