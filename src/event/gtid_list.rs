//! MariaDB's `Gtid_list` event, at the top of a file.

use nom::Parser;

use crate::error::{Fault, Result};
use crate::position::{Gtid, GtidSet};
use crate::wire::{le_u32, le_u64, saturate, take};

/// MariaDB's `Gtid_list` event.
#[derive(Clone, Copy, Debug)]
pub struct GtidList<'a> {
    entries: &'a [u8],
}

impl<'a> GtidList<'a> {
    const ENTRY_LEN: usize = 16;

    /// | Bytes   | Field                                           |
    /// |---------|-------------------------------------------------|
    /// | 4       | the number of entries; the top 4 bits are flags |
    /// | 4, 4, 8 | for each entry: domain, server id, number       |
    pub(crate) fn parse(data: &'a [u8]) -> Result<Self, Fault> {
        let (data, count) = le_u32(data)?;
        let len = saturate((count & 0x0fff_ffff).into()).saturating_mul(Self::ENTRY_LEN);
        Ok(Self { entries: take(len)(data)?.1 })
    }

    /// The last GTID of each server in each domain, as in `gtid_binlog_state`.
    pub fn gtids(&self) -> impl Iterator<Item = Gtid> + use<'a> {
        self.entries.chunks_exact(Self::ENTRY_LEN).filter_map(|entry| {
            let (_, (domain_id, server_id, number)) = (le_u32, le_u32, le_u64).parse(entry).ok()?;
            Some(Gtid::mariadb(domain_id, server_id, number))
        })
    }

    /// The transactions in all earlier files: the highest GTID of each domain.
    ///
    /// # Errors
    ///
    /// None at present. The signature is that of [`PreviousGtids::to_set`](crate::PreviousGtids::to_set).
    pub fn to_set(&self) -> Result<GtidSet> {
        Ok(self.gtids().collect())
    }
}
