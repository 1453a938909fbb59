//! The largest few of any number of things.

pub struct Largest<T> {
    limit: usize,
    /// Largest first; of equals, the earliest first.
    items: Vec<(u64, T)>,
}

impl<T> Largest<T> {
    pub fn new(limit: usize) -> Self {
        Self { limit, items: Vec::new() }
    }

    pub fn would_keep(&self, size: u64) -> bool {
        self.items.len() < self.limit || self.items.last().is_some_and(|(smallest, _)| size > *smallest)
    }

    /// `item` is called only if the thing is kept.
    pub fn offer(&mut self, size: u64, item: impl FnOnce() -> T) {
        if self.would_keep(size) {
            self.items.insert(self.items.partition_point(|(kept, _)| *kept >= size), (size, item()));
            self.items.truncate(self.limit);
        }
    }

    pub fn items(&self) -> &[(u64, T)] {
        &self.items
    }
}
