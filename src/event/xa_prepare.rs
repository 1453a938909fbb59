//! The `XA_prepare` event, and the name of an XA transaction.

use std::fmt;

use nom::Parser;

use crate::error::Fault;
use crate::wire::{Parsed, byte, le_u32, le_uint, saturate, take};

/// The name of an XA transaction. It displays as the server logs it: `X'7831',X'',1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct XaId<'a> {
    format_id: i32,
    gtrid: &'a [u8],
    bqual: &'a [u8],
}

impl<'a> XaId<'a> {
    /// A format id of 4 bytes, two lengths of `width` bytes, then the two parts.
    pub(super) fn parse(input: &'a [u8], width: u8) -> Parsed<'a, Self> {
        let (input, (format_id, gtrid_len, bqual_len)) = (le_u32, le_uint(width), le_uint(width)).parse(input)?;
        (take(saturate(gtrid_len)), take(saturate(bqual_len)))
            .map(|(gtrid, bqual)| Self { format_id: format_id.cast_signed(), gtrid, bqual })
            .parse(input)
    }

    /// The number that names the format of the two parts; 1 unless the client chose another.
    pub fn format_id(&self) -> i32 {
        self.format_id
    }

    /// The global transaction identifier.
    pub fn gtrid(&self) -> &'a [u8] {
        self.gtrid
    }

    /// The branch qualifier.
    pub fn bqual(&self) -> &'a [u8] {
        self.bqual
    }
}

impl fmt::Display for XaId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in [self.gtrid, self.bqual] {
            f.write_str("X'")?;
            part.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
            f.write_str("',")?;
        }
        write!(f, "{}", self.format_id)
    }
}

/// The `XA_prepare` event: the end of an XA transaction's changes.
#[derive(Clone, Copy, Debug)]
pub struct XaPrepare<'a> {
    one_phase: bool,
    xa_id: XaId<'a>,
}

impl<'a> XaPrepare<'a> {
    /// | Bytes | Field                              |
    /// |-------|------------------------------------|
    /// | 1     | whether it commits in one phase    |
    /// | 4     | format id                          |
    /// | 4, 4  | lengths of the gtrid and the bqual |
    /// | n, m  | gtrid, bqual                       |
    pub(crate) fn parse(data: &'a [u8]) -> Result<Self, Fault> {
        let (_, (one_phase, xa_id)) = (byte, |input| XaId::parse(input, 4)).parse(data)?;
        Ok(Self { one_phase: one_phase != 0, xa_id })
    }

    /// Whether this event commits. If not, a later `XA COMMIT` or `XA ROLLBACK` statement decides.
    pub fn one_phase(&self) -> bool {
        self.one_phase
    }

    /// The transaction's name.
    pub fn xa_id(&self) -> XaId<'a> {
        self.xa_id
    }
}
