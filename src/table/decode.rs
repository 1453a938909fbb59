//! Running one step of a decode plan.

use super::Column;
use super::codec::Codec;
use crate::error::Fault;
use crate::value::{Bit, Enum, Geometry, Int, Json, JsonDiffs, Set, Str, Value, Vector, temporal_layout as layout};
use crate::wire::{array, be_uint, byte, le_uint, prefixed};

/// Where the outcome of a step goes. Inlined into each arm of [`Column::decode`], its own `match` folds away.
pub(crate) trait Emit<'a> {
    type Output;

    fn value(self, value: Value<'a>, rest: &'a [u8]) -> Self::Output;

    fn fault(self, fault: Fault) -> Self::Output;
}

impl Column {
    /// Each integer width has an arm of its own, where a constant turns a shift and a mask into one load.
    #[inline(always)]
    pub(crate) fn decode<'a, E: Emit<'a>>(&'a self, input: &'a [u8], to: E) -> E::Output {
        macro_rules! emit {
            ($parsed:expr, $variant:path) => {
                emit!($parsed, value => $variant(value))
            };
            ($parsed:expr, $field:ident => $value:expr) => {
                match $parsed {
                    Ok((rest, $field)) => to.value($value, rest),
                    Err(fault) => to.fault(fault.into()),
                }
            };
            ($parsed:expr, $field:ident => $checked:expr, $variant:path, $fault:expr) => {
                match $parsed {
                    Ok((rest, $field)) => match $checked {
                        Some(value) => to.value($variant(value), rest),
                        None => to.fault($fault),
                    },
                    Err(fault) => to.fault(fault.into()),
                }
            };
        }
        macro_rules! int {
            ($width:literal) => {
                emit!(array::<$width>(input), bytes => Value::Int(Int::new(widen(bytes), $width, self.unsigned)))
            };
        }
        match self.metadata.codec {
            Codec::Int8 => int!(1),
            Codec::Int16 => int!(2),
            Codec::Int24 => int!(3),
            Codec::Int32 => int!(4),
            Codec::Int64 => int!(8),
            Codec::Float => {
                emit!(array(input), bytes => Some(f32::from_le_bytes(bytes)).filter(|x| x.is_finite()), Value::Float, Fault::Float)
            }
            Codec::Double => {
                emit!(array(input), bytes => Some(f64::from_le_bytes(bytes)).filter(|x| x.is_finite()), Value::Double, Fault::Float)
            }
            Codec::Decimal(ref layout) => emit!(layout.parse(input), Value::Decimal),
            Codec::Bit { bits } => emit!(be_uint(bits.div_ceil(8))(input), value => Value::Bit(Bit::new(value, bits))),
            Codec::Year => emit!(byte(input), year => Value::Year(if year == 0 { 0 } else { 1900 + u16::from(year) })),
            Codec::Date => emit!(layout::date(input), Value::Date),
            Codec::Time { precision } => emit!(layout::time2(input, precision), Value::Time),
            Codec::DateTime { precision } => emit!(layout::datetime2(input, precision), Value::DateTime),
            Codec::Timestamp { precision } => emit!(layout::timestamp2(input, precision), Value::Timestamp),
            Codec::OldTime { precision } => emit!(layout::old_time(input, precision), Value::Time),
            Codec::OldDateTime { precision } => emit!(layout::old_datetime(input, precision), Value::DateTime),
            Codec::OldTimestamp { precision } => emit!(layout::old_timestamp(input, precision), Value::Timestamp),
            Codec::Str { prefix } => emit!(prefixed(prefix)(input), bytes => Value::Str(Str::new(bytes, &self.style))),
            Codec::Enum(width) => {
                emit!(le_uint(width)(input), index => Enum::new(index as u16, &self.labels), Value::Enum, Fault::Label)
            }
            Codec::Set(width) => {
                emit!(le_uint(width)(input), bits => Set::new(bits, &self.labels), Value::Set, Fault::Label)
            }
            Codec::Json { prefix } => {
                emit!(prefixed(prefix)(input), bytes => Value::Json(Json::new(bytes, self.json_depth, self.json_expansion)))
            }
            Codec::Geometry { prefix } => {
                emit!(prefixed(prefix)(input), bytes => Geometry::new(bytes), Value::Geometry, Fault::Geometry)
            }
            Codec::Vector { prefix } => {
                emit!(prefixed(prefix)(input), bytes => Vector::new(bytes), Value::Vector, Fault::Vector)
            }
            Codec::Unknown => to.fault(Fault::ColumnType),
        }
    }

    #[inline(always)]
    pub(crate) fn json_diffs<'a>(&self, bytes: &'a [u8]) -> JsonDiffs<'a> {
        JsonDiffs::new(bytes, self.json_depth, self.json_expansion)
    }
}

#[inline(always)]
fn widen<const N: usize>(bytes: [u8; N]) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0)))
}
