//! Cutting one event from the front of the input.

use nom::Err::{Failure, Incomplete};
use nom::Needed;

use super::IResult;
use super::errors::mismatch;
use crate::codes::EventType;
use crate::decoder::{MAGIC, check_crc, check_magic, too_small};
use crate::error::Error;
use crate::event::{CRC_LEN, Event, FormatDescription, Frame, Header};

/// The four bytes that start a file.
///
/// # Errors
///
/// If the input is no binlog, or is encrypted by MySQL. MariaDB's encrypted logs start as plain ones do.
pub fn magic(input: &[u8]) -> IResult<'_, ()> {
    let (rest, _) = take(input, MAGIC.len())?;
    check_magic(input).map_err(nom::Err::Error)?;
    Ok((rest, ()))
}

/// The 19 bytes that start every event.
///
/// ```
/// use binlogue::parse::{self, nom::Err, nom::Needed};
///
/// let log = std::fs::read("testdata/mysql84-shop/mysql-bin.000001")?;
/// let (_, header) = parse::header(&log[4..])?;
/// assert_eq!((header.event_type(), header.log_pos()), (binlogue::EventType::FORMAT_DESCRIPTION, 127));
/// assert!(matches!(parse::header(&log[4..20]), Err(Err::Incomplete(needed)) if needed == Needed::new(3)));
/// # Ok::<(), binlogue::Error>(())
/// ```
///
/// # Errors
///
/// Only `Incomplete`.
pub fn header(input: &[u8]) -> IResult<'_, Header> {
    let (bytes, rest) = input.split_first_chunk().ok_or_else(|| lacking(input, Header::LEN))?;
    Ok((rest, Header::new(bytes)))
}

/// An event's header and all its bytes, unparsed and with no CRC verified: the way to skip one.
///
/// # Errors
///
/// If the header's size is too small for an event.
pub fn event_bytes(input: &[u8]) -> IResult<'_, (Header, &[u8])> {
    let (_, header) = header(input)?;
    if (header.size() as usize) < Header::LEN {
        return Err(Failure(too_small(header)));
    }
    take(input, header.size() as usize).map(|(rest, bytes)| (rest, (header, bytes)))
}

/// Succeeds if the next event has a wanted type. It needs only the header, so `alt` does not wait for the rest.
pub(super) fn of_type(input: &[u8], name: &str, is_wanted: fn(EventType) -> bool) -> Result<(), nom::Err<Error>> {
    let found = header(input)?.1.event_type();
    if is_wanted(found) { Ok(()) } else { Err(mismatch(format!("expected a {name} event, but found {found}"))) }
}

pub(super) fn frame<'a: 'c, 'c>(input: &'a [u8], format: &'c FormatDescription) -> IResult<'a, Frame<'c>> {
    let (rest, (header, bytes)) = event_bytes(input)?;
    let event = Event::stand_in(header.event_type());
    let crc_len = if format.has_checksums() { CRC_LEN } else { 0 };
    let data = bytes.get(Header::LEN..bytes.len().saturating_sub(crc_len)).ok_or_else(|| Failure(too_small(header)))?;
    if format.has_checksums() {
        check_crc(bytes).map_err(|error| Failure(event.pinpoint(error)))?;
    }
    Ok((rest, Frame { event, header, data, format, table: None }))
}

fn take(input: &[u8], len: usize) -> IResult<'_, &[u8]> {
    input.split_at_checked(len).map(|(taken, rest)| (rest, taken)).ok_or_else(|| lacking(input, len))
}

fn lacking(input: &[u8], len: usize) -> nom::Err<Error> {
    Incomplete(Needed::new(len.saturating_sub(input.len())))
}
