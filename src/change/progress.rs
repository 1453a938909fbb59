//! The part of a checkpoint that changes at every commit.

use std::sync::Arc;

use super::SavedEvent;
use crate::position::{GtidSet, Position};
use crate::shared_map::SharedMap;

/// A [`Checkpoint`](crate::Checkpoint) without its schema: the position, the GTIDs and the prepared XA transactions.
///
/// Save it with serde at each commit, and the schema only when that has changed. Every later release can load it.
///
/// ```
/// # #[cfg(feature = "serde")] {
/// use binlogue::{Checkpoint, Reader};
///
/// let mut changes = Reader::open("testdata/mysql84-shop/mysql-bin.000001")?.changes();
/// let (mut stored_progress, mut stored_schema, mut last_schema) = (String::new(), String::new(), None);
/// while let Some(_change) = changes.next().transpose()? {
///     let Some(checkpoint) = changes.checkpoint()? else { continue };
///     // Both writes belong in one transaction of the store.
///     if last_schema.as_ref() != Some(checkpoint.schema()) {
///         stored_schema = serde_json::to_string(checkpoint.schema())?;
///         last_schema = Some(checkpoint.schema().clone());
///     }
///     stored_progress = serde_json::to_string(checkpoint.progress())?;
/// }
///
/// let restored = Checkpoint::from_parts(serde_json::from_str(&stored_progress)?, serde_json::from_str(&stored_schema)?);
/// assert!(restored.schema().table("shop", "orders").is_some());
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    pub(crate) position: Position,
    /// The time on the file's first event. It tells the file from a namesake, as after `RESET MASTER`.
    pub(crate) file_created: Option<u32>,
    pub(crate) gtids: GtidSet,
    /// By id.
    pub(crate) prepared: SharedMap<String, Arc<PreparedXa>>,
}

/// An XA transaction that waits for its outcome. It holds its events, as their file may be purged before that comes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PreparedXa {
    pub(crate) id: String,
    pub(crate) position: (Option<String>, u64),
    pub(crate) events: Vec<SavedEvent>,
}
