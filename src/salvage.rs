//! Which errors [`Options::salvage`](crate::Options::salvage) goes on past, and what each of them costs.

use crate::error::ErrorKind::{self, *};

/// What is lost by going on past an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    /// The bytes up to the next valid event, since the event's own size cannot be trusted.
    Bytes,
    /// One event, whose frame is sound.
    Event,
    /// The transaction that the event is in.
    Transaction,
    /// Nothing that was read: the log itself lacks something.
    Gap,
}

impl Loss {
    /// Whether this much gets a reader past an error of that kind.
    pub(crate) fn covers(self, kind: ErrorKind) -> bool {
        match self {
            Self::Bytes => matches!(kind, Checksum | Malformed | LimitExceeded),
            Self::Event => kind != MissingFeature,
            Self::Transaction => matches!(kind, Malformed | MissingTableMap | Unsupported | Skipped),
            Self::Gap => matches!(kind, Truncated | Incident | MissingFile),
        }
    }
}
