//! Framing from the middle of a file.

use std::sync::Arc;

use super::{Buffer, Framer, State};
use crate::event::{FormatDescription, LogKind, Origin};
use crate::options::Options;

impl Framer {
    /// The offset and the bytes that wait, in a binlog that is stored as it is read.
    pub(in crate::decoder) fn place_in_file(&self) -> Option<(u64, u64)> {
        #[cfg(feature = "encryption")]
        self.cipher.is_none().then_some(())?;
        let is_plain = self.state == State::InFile && self.shift == 0 && !self.is_inflated && !self.at_end;
        (is_plain && self.buffer.origin().kind == LogKind::Binlog).then(|| (self.offset, self.buffer.len() as u64))
    }

    /// It shares no reference count with `self`.
    pub(in crate::decoder) fn fork(&self, options: &Options) -> Self {
        let origin = self.buffer.origin();
        let (file, format) = (origin.file.as_deref().map(Arc::from), FormatDescription::clone(&origin.format));
        let buffer = Buffer::new(Arc::new(Origin { file, format: Arc::new(format), ..Origin::clone(origin) }));
        Self { buffer, state: State::InFile, ..Self::new(false, options) }
    }

    pub(in crate::decoder) fn jump_to(&mut self, offset: u64) {
        self.buffer.clear();
        (self.offset, self.log_pos, self.intact_ahead) = (offset, offset as u32, 0);
    }

    pub(in crate::decoder) fn is_in_file_of(&self, fork: &Self) -> bool {
        let (ours, theirs) = (self.buffer.origin(), fork.buffer.origin());
        ours.file == theirs.file && ours.format == theirs.format
    }

    pub(in crate::decoder) fn take_log_pos_of(&mut self, fork: &Self) {
        self.log_pos = fork.log_pos;
    }
}
