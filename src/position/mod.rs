//! Places in a log: GTIDs, sets of them, and file offsets.

#[cfg(feature = "canal")]
mod canal_cursor;
mod file_position;
mod gtid;
mod gtid_set;
mod hot_map;
mod intervals;
mod log_name;

#[cfg(feature = "canal")]
pub use canal_cursor::CanalCursor;
pub use file_position::Position;
pub use gtid::Gtid;
#[cfg(feature = "maxwell")]
pub(crate) use gtid::put_uuid;
pub(crate) use gtid::{MAX_NUMBER, Source, Tag};
pub use gtid_set::GtidSet;
pub(crate) use log_name::{log_order, next_log_name, split_log_name};

use crate::error::{Error, ErrorKind};

#[cold]
fn invalid(text: &str, expected: &str) -> Error {
    Error::new(ErrorKind::InvalidArgument, format!("{text:?} is not {expected}"))
}

/// Digits alone: `str::parse` would also take a sign.
fn number<T: std::str::FromStr>(text: &str) -> Option<T> {
    let text = text.trim();
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

macro_rules! serde_as_text {
    ($($type:ty),*) => {$(
        #[cfg(feature = "serde")]
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}

serde_as_text!(Gtid, GtidSet, Position);
