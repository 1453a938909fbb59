//! Sharing the reading of a file between threads.

use std::ops::Range;

use crate::read::Ranges;

/// Lets several threads read one file, each a range of whole transactions at a time.
///
/// A reader gives out [`ranges`](Self::ranges) that start where it stands. Its [`fork`](Self::fork)s read them at the
/// same time, and it [`join`](Self::join)s them in order. What a fork has given counts only once it is joined, and is
/// then exactly what the reader would have given. A range is refused if it holds anything that later events depend on
/// or that needs a word: DDL, XA, damage, a warning. The reader then reads on by itself, and can split again later.
///
/// ```
/// use binlogue::{ChangeKind, Reader, Split};
///
/// let mut changes = Reader::open("testdata/mysql84-shop")?.changes();
/// let mut all = Vec::new();
/// while let Some(change) = changes.next() {
///     all.push(change?);
///     let Some(ranges) = changes.ranges(100) else { continue };
///     let mut fork = changes.fork();
///     for range in ranges {
///         // This part can run on another thread, with a fork of its own.
///         fork.seek(range);
///         let read: Vec<_> = fork.by_ref().map_while(Result::ok).collect();
///
///         if !changes.join(&mut fork) {
///             break;
///         }
///         all.extend(read);
///     }
/// }
/// assert_eq!(all.len(), Reader::open("testdata/mysql84-shop")?.changes().count());
/// # Ok::<(), binlogue::Error>(())
/// ```
pub trait Split: Send + Sized + Sealed {
    /// The ranges of the current file from here on, each of at least `size` bytes. They end before the file's last
    /// transaction, and before one of more than 4 MiB.
    ///
    /// `None` if there is none. That is so inside a transaction, before a start position, and for any input other
    /// than a plain binlog file with GTID events, anonymous or not, that is not followed.
    fn ranges(&mut self, size: u64) -> Option<Ranges>;

    /// A reader with the same schema, options and selection, which gives nothing until [`seek`](Self::seek). It can
    /// read one range after another, until one is refused or `self` reads on.
    #[must_use]
    fn fork(&self) -> Self;

    /// Makes a fork give the items of `range`, and then `None`. Any other reader ignores it.
    fn seek(&mut self, range: Range<u64>);

    /// Moves past the range that `fork` has read to its end. False, and nothing changes, if that is refused or does
    /// not start where `self` stands.
    #[must_use = "what the fork gave counts only if this is true"]
    fn join(&mut self, fork: &mut Self) -> bool;
}

#[allow(unnameable_types, reason = "it keeps other crates from implementing `Split`")]
pub trait Sealed {}
