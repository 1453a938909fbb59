//! When a batch is full.

use binlogue::Event;

/// Enough that passing turns costs little, and little enough to stay in a core's cache with its output.
pub const BATCH_BYTES: usize = 256 << 10;
/// A batch this large is the only one of its kind in memory.
const HUGE: usize = 8 << 20;
/// An event of a compressed transaction keeps a buffer alive whose size its position says nothing about.
const LEAST_IN_PAYLOAD: usize = 1 << 10;
/// A warning or a checkpoint.
const NOTE: usize = 4 << 10;

/// An estimate of the memory that the batch being read keeps alive.
pub struct BatchSize {
    bytes: usize,
    full_at: usize,
    last_end: u64,
}

impl BatchSize {
    pub fn new(full_at: usize) -> Self {
        Self { bytes: 0, full_at, last_end: 0 }
    }

    /// The log since the last event counts too, as an event keeps alive its read buffer, its table and its SQL text.
    #[inline]
    pub fn add_event(&mut self, event: &Event) {
        let distance = event.end_offset().abs_diff(self.last_end).try_into().unwrap_or(usize::MAX);
        let least = if event.is_in_payload() { LEAST_IN_PAYLOAD } else { 0 };
        self.add(event.as_bytes().len().max(distance).max(least));
        self.last_end = event.end_offset();
    }

    pub fn add_note(&mut self) {
        self.add(NOTE);
    }

    #[inline]
    pub fn add(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_add(bytes);
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.bytes >= self.full_at
    }

    /// Starts the next batch, and says whether this one was huge.
    pub fn end_batch(&mut self) -> bool {
        std::mem::take(&mut self.bytes) >= HUGE
    }
}
