//! A way to name a transaction: by time, GTID or position.

#[cfg(feature = "canal")]
use crate::position::CanalCursor;
use crate::position::{Gtid, GtidSet, Position};
use crate::value::Timestamp;

/// What [`Reader::locate`](crate::Reader::locate) and a [`Seeker`](crate::Seeker) look for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Target {
    /// The first transaction, in log order, whose commit time is at or after this.
    Time(Timestamp),
    /// The transaction with this GTID.
    Gtid(Gtid),
    /// The transaction that holds this byte, or the next one if the byte is between transactions.
    Position(Position),
    /// The first transaction that Canal sends when it restarts from this cursor. With GTIDs in the cursor, that is
    /// the first that is not among them.
    #[cfg(feature = "canal")]
    CanalCursor(Box<CanalCursor>),
}

impl Target {
    /// The position that it goes by, if it goes by one.
    pub fn position(&self) -> Option<&Position> {
        match self {
            Self::Position(position) => Some(position),
            #[cfg(feature = "canal")]
            Self::CanalCursor(cursor) if cursor.gtids().is_none() => Some(cursor.position()),
            _ => None,
        }
    }

    /// The transactions to pass over.
    pub(crate) fn sent(&self) -> Option<&GtidSet> {
        match self {
            #[cfg(feature = "canal")]
            Self::CanalCursor(cursor) => cursor.gtids(),
            _ => None,
        }
    }

    /// Whether the GTIDs show that the target is one of their transactions.
    pub(crate) fn is_among(&self, gtids: &GtidSet) -> bool {
        match self {
            Self::Gtid(gtid) => gtids.contains(gtid),
            _ => self.sent().is_some_and(|sent| !gtids.is_subset(sent)),
        }
    }

    pub(crate) fn is_cursor(&self) -> bool {
        !matches!(self, Self::Time(_) | Self::Gtid(_) | Self::Position(_))
    }
}
