//! The two layouts of MySQL's GTID event.

use nom::Parser;

use crate::error::Fault;
use crate::position::{MAX_NUMBER, Tag};
use crate::wire::{Parsed, array, byte, le_u64, le_uint, packed, saturate, take};

/// Of the times, the length and the versions, one that was not logged is 0.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MySqlGtid<'a> {
    pub flags: u8,
    pub uuid: [u8; 16],
    pub tag: &'a [u8],
    /// 0 for an anonymous transaction.
    pub number: u64,
    pub has_clock: bool,
    pub last_committed: u64,
    pub sequence_number: u64,
    pub immediate_commit_micros: u64,
    pub original_commit_micros: u64,
    pub transaction_length: u64,
    pub immediate_server_version: u32,
    pub original_server_version: u32,
}

const LOGICAL_CLOCK: u8 = 2;

/// A number whose top bit says that the original server's follows. Otherwise the two are equal.
#[inline(always)]
fn immediate_and_original(input: &[u8], width: u8) -> Parsed<'_, (u64, u64)> {
    let top_bit = 1 << (width * 8 - 1);
    match le_uint(width)(input)? {
        (rest, both) if both & top_bit == 0 => Ok((rest, (both, both))),
        (rest, immediate) => le_uint(width).map(|original| (immediate ^ top_bit, original)).parse(rest),
    }
}

/// A number that has one more byte for each low bit that is set in its first; after `ff` come 8 whole bytes.
pub(crate) fn varint(input: &[u8]) -> Parsed<'_, u64> {
    match byte(input)? {
        (rest, 0xff) => le_u64(rest),
        (_, first) => {
            let width = first.trailing_ones() as u8 + 1;
            le_uint(width).map(|bits| bits >> width).parse(input)
        }
    }
}

fn narrow_varint<T: TryFrom<u64>>(input: &[u8]) -> Parsed<'_, T> {
    varint.map_opt(|number| number.try_into().ok()).parse(input)
}

/// A signed varint, whose low bit is the sign, in a field that is never negative.
fn signed_varint(input: &[u8]) -> Parsed<'_, u64> {
    varint.map_opt(|bits| (bits & 1 == 0).then_some(bits >> 1)).parse(input)
}

pub(super) fn tag(input: &[u8]) -> Parsed<'_, &[u8]> {
    let (input, len) = varint(input)?;
    take(saturate(len)).map_opt(|text| Tag::new(text).map(|_| text)).parse(input)
}

impl<'a> MySqlGtid<'a> {
    /// | Bytes   | Field                                   | Since  |
    /// |---------|-----------------------------------------|--------|
    /// | 1       | flags                                   | 5.6    |
    /// | 16, 8   | UUID and number                         | 5.6    |
    /// | 1, 8, 8 | 2, `last_committed`, `sequence_number`  | 5.7    |
    /// | 7 or 14 | commit times                            | 8.0.1  |
    /// | 1 to 9  | length of the transaction               | 8.0.2  |
    /// | 4 or 8  | server versions                         | 8.0.14 |
    #[inline(always)]
    pub(super) fn parse(data: &'a [u8], anonymous: bool) -> Result<Self, Fault> {
        let (mut input, (flags, uuid, number)) = (byte, array, le_u64).parse(data)?;
        let number = if anonymous { 0 } else { valid_number(number)? };
        let mut gtid = Self { flags, uuid, number, ..Self::default() };
        if input.first() != Some(&LOGICAL_CLOCK) {
            return Ok(gtid);
        }
        gtid.has_clock = true;
        (input, (_, gtid.last_committed, gtid.sequence_number)) = (byte, le_u64, le_u64).parse(input)?;
        // As for the server, a tail that is too short for the next field is not an error.
        if input.len() < 7 {
            return Ok(gtid);
        }
        (input, (gtid.immediate_commit_micros, gtid.original_commit_micros)) = immediate_and_original(input, 7)?;
        if !input.is_empty() {
            (input, gtid.transaction_length) = packed(input)?;
        }
        if input.len() >= 4 {
            let (_, (immediate, original)) = immediate_and_original(input, 4)?;
            (gtid.immediate_server_version, gtid.original_server_version) = (immediate as u32, original as u32);
        }
        Ok(gtid)
    }

    /// Varints throughout: the format's version, the size of the whole, the highest id of a field that a reader must
    /// know, then fields in order, each after its id.
    pub(super) fn parse_tagged(data: &'a [u8]) -> Result<Self, Fault> {
        const LAST_KNOWN_FIELD: u64 = 11;
        let (_, (_version, size)) = (varint, varint).parse(data)?;
        let (mut input, (_, _, last_required)) = (varint, varint, varint).parse(take(saturate(size))(data)?.1)?;
        if last_required > LAST_KNOWN_FIELD {
            return Err(Fault::Layout);
        }
        let mut gtid = Self { has_clock: true, ..Self::default() };
        let (mut original_micros, mut original_version) = (None, None);
        while !input.is_empty() {
            let (value, field) = varint(input)?;
            match field {
                0 => (input, gtid.flags) = narrow_varint(value)?,
                1 => (input, ()) = nom::multi::fill(narrow_varint, &mut gtid.uuid).parse(value)?,
                2 => (input, gtid.number) = signed_varint(value)?,
                3 => (input, gtid.tag) = tag(value)?,
                4 => (input, gtid.last_committed) = signed_varint(value)?,
                5 => (input, gtid.sequence_number) = signed_varint(value)?,
                6 => (input, gtid.immediate_commit_micros) = varint(value)?,
                7 => (input, original_micros) = varint.map(Some).parse(value)?,
                8 => (input, gtid.transaction_length) = varint(value)?,
                9 => (input, gtid.immediate_server_version) = narrow_varint(value)?,
                10 => (input, original_version) = narrow_varint.map(Some).parse(value)?,
                // Group Replication's commit ticket, and whatever a later server adds.
                _ => break,
            }
        }
        valid_number(gtid.number)?;
        gtid.original_commit_micros = original_micros.unwrap_or(gtid.immediate_commit_micros);
        gtid.original_server_version = original_version.unwrap_or(gtid.immediate_server_version);
        Ok(gtid)
    }
}

#[inline(always)]
fn valid_number(number: u64) -> Result<u64, Fault> {
    if (1..=MAX_NUMBER).contains(&number) { Ok(number) } else { Err(Fault::Layout) }
}
