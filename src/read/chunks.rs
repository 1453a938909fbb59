//! Reading bytes into buffers that events can keep.

use std::collections::VecDeque;
use std::io::{self, Read};

use bytes::{Buf, Bytes, BytesMut};

/// Small enough to stay in the processor's cache between the read and the decoding.
const CHUNK_SIZE: usize = 128 << 10;
const SPARE_BUFFERS: usize = 8;
pub(crate) const PAGE_SIZE: usize = 4096;

/// Buffers that were handed out. One that no event refers to any more is used again.
#[derive(Debug, Default)]
pub(crate) struct Buffers(VecDeque<Bytes>);

impl Buffers {
    /// What one read gives: nothing at the end of the input.
    pub(crate) fn read(&mut self, source: &mut dyn Read) -> io::Result<Bytes> {
        let free = self.0.iter().position(Bytes::is_unique).and_then(|index| self.0.remove(index));
        let mut buffer = free.and_then(|bytes| bytes.try_into_mut().ok()).unwrap_or_else(aligned_buffer);
        let len = read_once(source, &mut buffer)?;
        let buffer = buffer.freeze();
        let chunk = buffer.slice(..len);
        self.0.truncate(SPARE_BUFFERS - 1);
        self.0.push_front(buffer);
        // A few bytes from a pipe are copied, so that an event that is kept does not keep a whole buffer.
        Ok(if len < CHUNK_SIZE / 4 { Bytes::copy_from_slice(&chunk) } else { chunk })
    }
}

/// On some AMD processors the kernel's copy is several times slower to an address just past a page boundary, which
/// is where `malloc` puts a large buffer.
fn aligned_buffer() -> BytesMut {
    let mut buffer = BytesMut::zeroed(CHUNK_SIZE + PAGE_SIZE);
    buffer.advance(buffer.as_ptr().addr().wrapping_neg() % PAGE_SIZE);
    buffer.truncate(CHUNK_SIZE);
    buffer
}

pub(super) fn read_once(source: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match source.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            outcome => return outcome.map(|len| len.min(buffer.len())),
        }
    }
}
