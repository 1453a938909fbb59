//! A place to resume from.

use std::cmp::Ordering;

use super::{Progress, Target};
use crate::position::{GtidSet, Position, log_order};
use crate::schema::Schema;
use crate::shared_map::SharedMap;

/// A place between two transactions, with all that is needed to go on from it.
///
/// Save it with serde, after the changes before it are safe. Every later release can load it. The schema is most
/// of its size, so to save one at every commit, see [`Progress`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    pub(crate) progress: Progress,
    pub(crate) schema: Schema,
}

impl Checkpoint {
    /// A checkpoint for a first start, such as at the position of a snapshot. `gtids` are those before it, or
    /// none if they are not known.
    pub fn new(position: Position, gtids: GtidSet, schema: Schema) -> Self {
        Self::from_parts(Progress { position, file_created: None, gtids, prepared: SharedMap::default() }, schema)
    }

    /// Joins what [`progress`](Self::progress) and [`schema`](Self::schema) gave. `schema` must be the one as of
    /// `progress`, which cannot be checked.
    pub fn from_parts(progress: Progress, schema: Schema) -> Self {
        Self { progress, schema }
    }

    /// Everything but the schema.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Where the next transaction starts. The file's name is empty if the input had none.
    pub fn position(&self) -> &Position {
        &self.progress.position
    }

    /// The transactions before it.
    pub fn gtids(&self) -> &GtidSet {
        &self.progress.gtids
    }

    /// The definitions as of then.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Whether it is known to be at or before `target`, so that a [`Seeker`](crate::Seeker) can start from it.
    /// That is never known of a time, as a checkpoint holds none.
    pub fn precedes(&self, target: &Target) -> bool {
        match target.position() {
            Some(position) if position.file() == self.position().file() => {
                self.position().offset() <= position.offset()
            }
            Some(position) => log_order(self.position().file(), position.file()) == Some(Ordering::Less),
            None => !matches!(target, Target::Time(_)) && !target.is_among(self.gtids()),
        }
    }

    /// The ids of the XA transactions that were prepared, and whose changes it holds.
    pub fn prepared_xa(&self) -> impl Iterator<Item = &str> {
        self.progress.prepared.keys().map(String::as_str)
    }
}
