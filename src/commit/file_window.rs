//! Reading held events back from a file, through a buffer that they share.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use bytes::Bytes;

use crate::event::{Block, Origin};
use crate::read::{Buffers, PAGE_SIZE};

#[derive(Debug, Default)]
pub(super) struct FileWindow {
    buffers: Buffers,
    /// The part of the file that was read last, and its offset.
    bytes: Bytes,
    offset: u64,
    /// The same bytes, once an event has needed them.
    block: Option<Arc<Block>>,
}

impl FileWindow {
    /// Says that the file has been written to.
    pub(super) fn forget(&mut self) {
        (self.bytes, self.block) = (Bytes::new(), None);
    }

    pub(super) fn read(&mut self, file: &File, offset: u64, len: usize) -> io::Result<&[u8]> {
        let start = self.load(file, offset, len)?;
        Ok(self.bytes.get(start..start + len).unwrap_or_default())
    }

    /// A block that holds `len` bytes from `offset`, and where in it they start.
    pub(super) fn block(
        &mut self,
        file: &File,
        offset: u64,
        len: usize,
        origin: &Arc<Origin>,
    ) -> io::Result<(Arc<Block>, usize)> {
        let start = self.load(file, offset, len)?;
        self.block.take_if(|block| !Arc::ptr_eq(&block.origin, origin));
        let new = || Arc::new(Block { bytes: self.bytes.clone(), origin: Arc::clone(origin), extras: None });
        Ok((Arc::clone(self.block.get_or_insert_with(new)), start))
    }

    fn load(&mut self, mut file: &File, offset: u64, len: usize) -> io::Result<usize> {
        if let Some(start) = self.find(offset, len) {
            return Ok(start);
        }
        self.forget();
        self.offset = file.seek(SeekFrom::Start(offset - offset % PAGE_SIZE as u64))?;
        self.bytes = self.buffers.read(&mut file)?;
        if let Some(start) = self.find(offset, len) {
            return Ok(start);
        }
        let mut bytes = Vec::with_capacity(len);
        self.offset = file.seek(SeekFrom::Start(offset))?;
        self.forget();
        file.take(len as u64).read_to_end(&mut bytes)?;
        self.bytes = bytes.into();
        self.find(offset, len).ok_or_else(|| io::Error::other("the file has shrunk"))
    }

    fn find(&self, offset: u64, len: usize) -> Option<usize> {
        let start = usize::try_from(offset.checked_sub(self.offset)?).ok()?;
        (self.bytes.len().checked_sub(start)? >= len).then_some(start)
    }
}
