//! Chunks in, contiguous bytes out. Only what straddles two chunks is copied.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use bytes::{Buf, Bytes};

use crate::event::{Block, EventParts, Header, Origin};

/// A stream is pushed an event at a time, so blocks up to this size are kept to be used again.
const MAX_SPARE_SIZE: usize = 16 << 10;
const MAX_SPARES: usize = 256;

#[derive(Debug)]
pub(super) struct Buffer {
    block: Arc<Block>,
    cursor: usize,
    /// The start of something of `wanted` bytes. While it is not empty, `block` is.
    partial: Vec<u8>,
    wanted: usize,
    queue: VecDeque<Bytes>,
    /// The bytes in `queue`.
    queued: usize,
    /// Blocks that events still referred to when they were left, as a ring.
    spares: Vec<Arc<Block>>,
    oldest_spare: usize,
}

impl Buffer {
    pub(super) fn new(origin: Arc<Origin>) -> Self {
        let block = Arc::new(Block { bytes: Bytes::new(), origin, extras: None });
        let (queue, spares) = (VecDeque::new(), Vec::new());
        Self { block, cursor: 0, partial: Vec::new(), wanted: 0, queue, queued: 0, spares, oldest_spare: 0 }
    }

    #[inline]
    pub(super) fn push(&mut self, chunk: Bytes) {
        if self.is_empty() {
            self.set_block(chunk);
        } else if !chunk.is_empty() {
            self.queued += chunk.len();
            self.queue.push_back(chunk);
        }
    }

    #[inline]
    pub(super) fn origin(&self) -> &Arc<Origin> {
        &self.block.origin
    }

    /// Applies to the events that are taken from now on.
    pub(super) fn set_origin(&mut self, origin: Origin) {
        self.block = Arc::new(Block { bytes: self.block.bytes.clone(), origin: Arc::new(origin), extras: None });
    }

    /// The contiguous bytes at the front.
    #[inline(always)]
    pub(super) fn front(&self) -> &[u8] {
        self.block.bytes.get(self.cursor..).unwrap_or_default()
    }

    /// After a [`fill`](Self::fill) has failed, all the bytes that there are.
    #[inline]
    pub(super) fn leftover(&self) -> &[u8] {
        if self.partial.is_empty() { self.front() } else { &self.partial }
    }

    /// The bytes that have arrived and not been taken.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.leftover().len() + self.queued
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.cursor >= self.block.bytes.len() && self.partial.is_empty() && self.queued == 0
    }

    /// Stops waiting for what a [`fill`](Self::fill) asked for.
    pub(super) fn cancel_fill(&mut self) {
        if !self.partial.is_empty() {
            let partial = mem::take(&mut self.partial);
            self.set_block(partial.into());
        }
    }

    /// Makes [`front`](Self::front) at least `len` long, if that many bytes have arrived.
    #[inline(always)]
    pub(super) fn fill(&mut self, len: usize) -> bool {
        self.front().len() >= len || self.gather(len)
    }

    #[inline(always)]
    pub(super) fn header(&mut self) -> Option<Header> {
        if self.fill(Header::LEN) { self.front().first_chunk().map(Header::new) } else { None }
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, len: usize) {
        self.cursor += len;
    }

    /// Takes the event at the front, which must be all there.
    #[inline(always)]
    pub(super) fn take_event(&mut self, header: Header, offset: u64) -> EventParts<'_> {
        let (start, size, event_type) = (self.cursor, header.size(), header.event_type());
        self.advance(size as usize);
        EventParts { block: &self.block, table: None, offset, start, size, event_type }
    }

    /// Puts `bytes` in place of as many at the front.
    #[cfg(feature = "encryption")]
    pub(super) fn replace_front(&mut self, bytes: Bytes) {
        let rest = self.block.bytes.slice_ref(self.front().get(bytes.len()..).unwrap_or_default());
        self.queued += rest.len();
        if !rest.is_empty() {
            self.queue.push_front(rest);
        }
        self.set_block(bytes);
    }

    /// Puts as many other bytes in place of each piece, in order. No [`fill`](Self::fill) may be waiting.
    #[cfg(feature = "encryption")]
    pub(super) fn replace_all(&mut self, mut replace: impl FnMut(&[u8]) -> Bytes) {
        self.set_block(replace(self.front()));
        self.queue.iter_mut().for_each(|chunk| *chunk = replace(chunk));
    }

    pub(super) fn clear(&mut self) {
        self.queue.clear();
        (self.spares, self.oldest_spare) = (Vec::new(), 0);
        self.queued = 0;
        self.partial = Vec::new();
        self.set_block(Bytes::new());
    }

    #[inline(never)]
    fn gather(&mut self, len: usize) -> bool {
        if self.partial.is_empty() {
            if self.front().is_empty() && self.queue.front().is_some_and(|chunk| chunk.len() >= len) {
                let chunk = self.queue.pop_front().unwrap_or_default();
                self.queued -= chunk.len();
                self.set_block(chunk);
                return true;
            }
            self.wanted = len;
            self.partial = self.front().to_vec();
            // Letting go of the chunk lets the reader use it again.
            self.set_block(Bytes::new());
        }
        while self.partial.len() < self.wanted {
            let Some(chunk) = self.queue.front_mut() else { return false };
            let (held, missing) = (self.partial.len(), self.wanted - self.partial.len());
            let piece = chunk.get(..missing).unwrap_or(chunk);
            if self.partial.capacity() - held < piece.len() {
                // A length field proves nothing, so room grows only with the bytes that have arrived.
                self.partial.reserve_exact(piece.len().max(held).min(missing));
            }
            self.partial.extend_from_slice(piece);
            self.queued -= piece.len();
            chunk.advance(piece.len());
            if chunk.is_empty() {
                self.queue.pop_front();
            }
        }
        let whole = mem::take(&mut self.partial);
        self.set_block(whole.into());
        self.fill(len)
    }

    #[inline]
    fn set_block(&mut self, bytes: Bytes) {
        self.cursor = 0;
        match unshared(&mut self.block) {
            Some(block) => block.bytes = bytes,
            None => self.replace_block(bytes),
        }
    }

    #[inline]
    fn replace_block(&mut self, bytes: Bytes) {
        // The oldest spare changes places with the block, and so becomes the newest.
        if self.block.bytes.len() <= MAX_SPARE_SIZE
            && let Some(spare) = self.spares.get_mut(self.oldest_spare)
            && let Some(block) = unshared(spare).filter(|block| Arc::ptr_eq(&block.origin, &self.block.origin))
        {
            block.bytes = bytes;
            mem::swap(spare, &mut self.block);
            self.oldest_spare = if self.oldest_spare + 1 < self.spares.len() { self.oldest_spare + 1 } else { 0 };
            return;
        }
        self.add_block(bytes);
    }

    #[inline(never)]
    fn add_block(&mut self, bytes: Bytes) {
        let new = Arc::new(Block { bytes, origin: Arc::clone(self.origin()), extras: None });
        let left = mem::replace(&mut self.block, new);
        if left.bytes.len() > MAX_SPARE_SIZE {
            return;
        }
        let is_full = self.spares.len() == MAX_SPARES;
        match self.spares.get_mut(self.oldest_spare) {
            Some(oldest) if is_full || !Arc::ptr_eq(&oldest.origin, &left.origin) => *oldest = left,
            _ => self.spares.insert(self.oldest_spare, left),
        }
        self.oldest_spare = (self.oldest_spare + 1) % self.spares.len().max(1);
    }
}

/// Looks at the count first, which spares a locked instruction when the answer is no.
#[inline]
fn unshared(block: &mut Arc<Block>) -> Option<&mut Block> {
    if Arc::strong_count(block) == 1 { Arc::get_mut(block) } else { None }
}
