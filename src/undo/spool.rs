//! A stack of records that overflows into a temporary file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

const BLOCK: usize = 1 << 20;

/// Each record is followed by its length. The newest bytes are in `top`, and the others in the file.
#[derive(Debug, Default)]
pub(super) struct Spool {
    top: Vec<u8>,
    /// How much of `top` is left, once records are being taken.
    len: usize,
    file: Option<File>,
    file_len: u64,
}

impl Spool {
    /// Adds the record that `write` appends.
    pub(super) fn push<E: From<io::Error>>(
        &mut self,
        write: impl FnOnce(&mut Vec<u8>) -> Result<(), E>,
    ) -> Result<(), E> {
        write(&mut self.top)?;
        let len = (self.top.len() - self.len) as u64;
        self.top.extend_from_slice(&len.to_le_bytes());
        if self.top.len() >= BLOCK {
            self.overflow().map_err(|error| io::Error::other(format!("cannot write a temporary file: {error}")))?;
        }
        self.len = self.top.len();
        Ok(())
    }

    fn overflow(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        file.write_all(&self.top)?;
        self.file_len += self.top.len() as u64;
        self.top.clear();
        self.top.shrink_to(2 * BLOCK);
        Ok(())
    }

    /// Takes the newest record. None may be added after this.
    pub(super) fn pop(&mut self) -> io::Result<Option<&[u8]>> {
        if self.len == 0 && self.file_len == 0 {
            return Ok(None);
        }
        let len = self.take(8)?.try_into().map_err(io::Error::other)?;
        self.take(u64::from_le_bytes(len) as usize).map(Some)
    }

    fn take(&mut self, count: usize) -> io::Result<&[u8]> {
        if let Some(file) = self.file.as_mut().filter(|_| self.len < count) {
            let more = self.file_len.min((count - self.len).max(BLOCK) as u64);
            self.file_len -= more;
            self.top.truncate(self.len);
            self.len += more as usize;
            let kept = self.top.len();
            self.top.resize(self.len, 0);
            self.top.copy_within(..kept, more as usize);
            file.seek(SeekFrom::Start(self.file_len))?;
            file.read_exact(self.top.get_mut(..more as usize).unwrap_or_default())?;
        }
        let start = self.len.checked_sub(count).ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.top.get(start..std::mem::replace(&mut self.len, start)).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_of_any_size_come_back_last_first() {
        let sizes = [0, 5, BLOCK - 30, 7, 3 * BLOCK, 0, BLOCK / 2, BLOCK / 2, 1];
        let record = |size: usize| Vec::from_iter((0..size).map(|at| (at % 251 + size) as u8));
        let mut spool = Spool::default();
        for size in sizes {
            spool.push(|out| out.write_all(&record(size))).unwrap();
        }
        for size in sizes.into_iter().rev() {
            assert!(spool.pop().unwrap() == Some(&record(size)), "{size}");
        }
        assert!(spool.pop().unwrap().is_none());
    }
}
