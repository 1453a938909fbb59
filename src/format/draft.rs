//! Work that one encoder does ahead of time for another.

use std::any::Any;

/// The rows of a change as a format spells them, without what depends on earlier changes.
///
/// [`Encoder::draft`](super::Encoder::draft) makes one, and [`Encoder::encode_draft`](super::Encoder::encode_draft)
/// completes it.
#[derive(Debug)]
pub struct Draft {
    #[cfg_attr(
        not(any(feature = "canal", feature = "maxwell", feature = "mysqlbinlog", feature = "sql", feature = "tidb")),
        expect(dead_code, reason = "no format drafts")
    )]
    content: Box<dyn Any + Send + Sync>,
    size: usize,
}

impl Draft {
    #[cfg(any(feature = "canal", feature = "maxwell", feature = "mysqlbinlog", feature = "sql", feature = "tidb"))]
    pub(super) fn new(content: impl Any + Send + Sync, size: usize) -> Self {
        Self { content: Box::new(content), size }
    }

    /// About how many bytes it holds.
    pub fn size(&self) -> usize {
        self.size
    }

    /// `None` if it is of another format.
    #[cfg(any(feature = "canal", feature = "maxwell", feature = "mysqlbinlog", feature = "sql", feature = "tidb"))]
    pub(super) fn content<T: Any>(&mut self) -> Option<&mut T> {
        self.content.downcast_mut()
    }
}
