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

/// What a batch means for those after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    Ordinary,
    /// Nothing more may be read until it is delivered, because it is huge or the input has run dry.
    Barrier,
    /// The same, because of a single event.
    HugeValue,
}

/// An estimate of the memory that the batch being read keeps alive.
pub struct BatchSize {
    bytes: usize,
    full_at: usize,
    last_end: u64,
    largest_event: usize,
}

impl BatchSize {
    pub fn new(full_at: usize) -> Self {
        Self { bytes: 0, full_at, last_end: 0, largest_event: 0 }
    }

    /// The log since the last event counts too, as an event keeps alive its read buffer, its table and its SQL text.
    #[inline]
    pub fn add_event(&mut self, event: &Event) {
        let distance = event.end_offset().abs_diff(self.last_end).try_into().unwrap_or(usize::MAX);
        let least = if event.is_in_payload() { LEAST_IN_PAYLOAD } else { 0 };
        self.add(event.as_bytes().len().max(distance).max(least));
        (self.last_end, self.largest_event) = (event.end_offset(), self.largest_event.max(event.as_bytes().len()));
    }

    /// Starts a batch at this offset.
    pub fn start_at(&mut self, offset: u64) {
        *self = Self { last_end: offset, ..Self::new(self.full_at) };
    }

    /// The bytes in a batch.
    pub fn full_at(&self) -> u64 {
        self.full_at as u64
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

    #[inline]
    pub fn is_huge(&self) -> bool {
        self.bytes >= HUGE
    }

    /// Starts the next batch.
    pub fn end_batch(&mut self) -> Weight {
        let weight = match self.is_huge() {
            true if self.largest_event >= HUGE => Weight::HugeValue,
            true => Weight::Barrier,
            false => Weight::Ordinary,
        };
        self.start_at(self.last_end);
        weight
    }
}
