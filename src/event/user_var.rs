//! The `User var` event.

use nom::Parser;

use crate::error::Fault;
use crate::value::{Collation, Decimal, DecimalLayout, Int};
use crate::wire::{byte, le_u32, le_u64, prefixed};

/// The `User var` event: a variable that the next statement reads.
#[derive(Clone, Copy, Debug)]
pub struct UserVar<'a> {
    name: &'a [u8],
    value: UserValue<'a>,
}

/// The value of a user variable.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum UserValue<'a> {
    /// `NULL`, or never set.
    Null,
    /// An integer. Servers before 5.5 do not log whether it is unsigned.
    Int(Int),
    /// A floating-point number.
    Double(f64),
    /// A fixed-point number.
    Decimal(Decimal<'a>),
    /// Text or bytes, with their collation.
    Str(&'a [u8], Collation),
}

impl<'a> UserVar<'a> {
    /// | Bytes | Field                                                |
    /// |-------|------------------------------------------------------|
    /// | 4 + n | name                                                 |
    /// | 1     | 1 for NULL, and then nothing follows                 |
    /// | 1     | type: 0 string, 1 double, 2 integer, 4 decimal       |
    /// | 4     | collation                                            |
    /// | 4 + n | value; a decimal starts with its precision and scale |
    /// | 1     | optional flags: 1 is unsigned                        |
    pub(crate) fn parse(data: &'a [u8]) -> Result<Self, Fault> {
        let (data, (name, is_null)) = (prefixed(4), byte).parse(data)?;
        if is_null != 0 {
            return Ok(Self { name, value: UserValue::Null });
        }
        let (flags, (kind, collation, bytes)) = (byte, le_u32, prefixed(4)).parse(data)?;
        let value = match kind {
            0 => UserValue::Str(bytes, Collation::new(collation.try_into().map_err(|_| Fault::Layout)?)),
            1 => UserValue::Double(f64::from_bits(le_u64(bytes)?.1)),
            2 => UserValue::Int(Int::new(le_u64(bytes)?.1, 8, flags.first().map(|flags| flags & 1 != 0))),
            4 => {
                let (digits, (precision, scale)) = (byte, byte).parse(bytes)?;
                UserValue::Decimal(DecimalLayout::new(precision, scale).ok_or(Fault::Layout)?.parse(digits)?.1)
            }
            _ => return Err(Fault::Layout),
        };
        Ok(Self { name, value })
    }

    /// The name without its `@`. It is UTF-8 unless the client's character set was `binary`.
    pub fn name(&self) -> &'a [u8] {
        self.name
    }

    /// The value.
    pub fn value(&self) -> UserValue<'a> {
        self.value
    }
}
