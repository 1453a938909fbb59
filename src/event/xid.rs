//! The `Xid` event.

use crate::error::Fault;
use crate::wire::le_u64;

/// The `Xid` event: the commit of a transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Xid(u64);

impl Xid {
    /// | Bytes | Field                    |
    /// |-------|--------------------------|
    /// | 8     | the transaction's number |
    #[inline]
    pub(crate) fn parse(data: &[u8]) -> Result<Self, Fault> {
        Ok(Self(le_u64(data)?.1))
    }

    /// The number that ties the transaction to the storage engine's log. It starts again when the server does.
    #[inline]
    pub fn id(&self) -> u64 {
        self.0
    }
}
