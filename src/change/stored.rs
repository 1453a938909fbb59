//! The forms in which a checkpoint and its progress are saved. Some formats have no field names, so order matters.

use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Checkpoint, PreparedXa, Progress};
use crate::position::{GtidSet, Position};
use crate::schema::Schema;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Progress")]
struct StoredProgress {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    file: String,
    offset: u64,
    file_created: Option<u32>,
    gtids: GtidSet,
    prepared_xa: Vec<Arc<PreparedXa>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Checkpoint")]
struct StoredCheckpoint {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    file: String,
    offset: u64,
    file_created: Option<u32>,
    gtids: GtidSet,
    schema: Schema,
    prepared_xa: Vec<Arc<PreparedXa>>,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => {
            Err(D::Error::custom(format_args!("the checkpoint has version {other}, which needs a newer binlogue")))
        }
    }
}

impl From<&Progress> for StoredProgress {
    fn from(Progress { position, file_created, gtids, prepared }: &Progress) -> Self {
        Self {
            version: VERSION,
            file: position.file().to_owned(),
            offset: position.offset(),
            file_created: *file_created,
            gtids: gtids.clone(),
            prepared_xa: prepared.values().cloned().collect(),
        }
    }
}

impl StoredProgress {
    fn restore(self) -> Progress {
        let Self { version: _, file, offset, file_created, gtids, prepared_xa } = self;
        let prepared = prepared_xa.into_iter().map(|xa| (xa.id.clone(), xa)).collect();
        Progress { position: Position::new(file, offset), file_created, gtids, prepared }
    }
}

impl Serialize for Progress {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredProgress::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Progress {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredProgress::deserialize(deserializer).map(StoredProgress::restore)
    }
}

impl Serialize for Checkpoint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let StoredProgress { version, file, offset, file_created, gtids, prepared_xa } = (&self.progress).into();
        let schema = self.schema.clone();
        StoredCheckpoint { version, file, offset, file_created, gtids, schema, prepared_xa }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Checkpoint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredCheckpoint { version, file, offset, file_created, gtids, schema, prepared_xa } =
            StoredCheckpoint::deserialize(deserializer)?;
        let progress = StoredProgress { version, file, offset, file_created, gtids, prepared_xa };
        Ok(Self::from_parts(progress.restore(), schema))
    }
}
