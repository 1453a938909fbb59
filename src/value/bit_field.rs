//! Small fields packed into a word.
//!
//! Every field of a [`Value`](super::Value)'s payload is a whole word. The compiler splits an enum at each boundary
//! between fields of any variant, so one narrow field would have every value taken apart and rebuilt byte by byte.

/// Where a field lies in its word.
#[derive(Clone, Copy)]
pub(super) struct BitField {
    start: u32,
    bits: u32,
}

impl BitField {
    /// The field in the lowest `bits` bits.
    pub(super) const fn first(bits: u32) -> Self {
        Self { start: 0, bits }
    }

    /// The field of `bits` bits just above this one.
    pub(super) const fn then(self, bits: u32) -> Self {
        Self { start: self.start + self.bits, bits }
    }

    /// The word that holds only `value`, which has to fit the field.
    #[inline(always)]
    pub(super) fn pack(self, value: impl Into<u64>) -> u64 {
        value.into() << self.start
    }

    #[inline(always)]
    pub(super) fn get(self, word: u64) -> u64 {
        word >> self.start & ((1 << self.bits) - 1)
    }
}
