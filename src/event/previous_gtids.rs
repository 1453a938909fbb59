//! MySQL's `Previous_gtids` event, at the top of a file.

use nom::Parser;

use super::gtid_mysql::tag;
use crate::error::{Fault, Result};
use crate::position::{GtidSet, MAX_NUMBER, Source, Tag};
use crate::wire::{array, le_u64};

/// MySQL's `Previous_gtids` event.
#[derive(Clone, Copy, Debug)]
pub struct PreviousGtids<'a> {
    data: &'a [u8],
}

impl<'a> PreviousGtids<'a> {
    /// | Bytes | Field                                                    |
    /// |-------|----------------------------------------------------------|
    /// | 8     | the number of sources, and whether they have tags        |
    /// | 16    | for each source: its UUID                                |
    /// | 1 + n | its tag, if sources have tags                            |
    /// | 8     | the number of its intervals                              |
    /// | 8, 8  | for each interval: its first number, and its last plus 1 |
    pub(crate) fn new(data: &'a [u8]) -> Self {
        Self { data }
    }

    /// The transactions in all earlier files, purged or not.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Malformed`](crate::ErrorKind::Malformed) if the event does not hold a valid set.
    pub fn to_set(&self) -> Result<GtidSet> {
        // A count of sources. With tags it has only 6 bytes, between two bytes of 1.
        let (mut input, header) = le_u64(self.data)?;
        let (tagged, sources) = match header >> 56 {
            0 => (false, header),
            1 => (true, header << 8 >> 16),
            _ => return Err(Fault::Layout.into()),
        };
        let mut set = GtidSet::new();
        for _ in 0..sources {
            let optional_tag = |input| if tagged { tag(input) } else { Ok((input, &[][..])) };
            let (uuid, tag, intervals);
            (input, (uuid, tag, intervals)) = (array, optional_tag, le_u64).parse(input)?;
            let source = Source { uuid, tag: Tag::new(tag).ok_or(Fault::Layout)? };
            for _ in 0..intervals {
                let (first, end);
                (input, (first, end)) = (le_u64, le_u64).parse(input)?;
                if first == 0 || end <= first || end - 1 > MAX_NUMBER {
                    return Err(Fault::Layout.into());
                }
                set.insert_interval(source, first, end - 1);
            }
        }
        Ok(set)
    }
}
