//! Inputs that are one event, with no CRC. Its size is put right, and its first byte picks the server.

use std::sync::LazyLock;

use binlogue::parse::nom::{Err, Needed};
use binlogue::parse::{self, IResult};
use binlogue::{EventType, FormatDescription};

use crate::log::{HEADER_LEN, MAGIC, SIZE, TYPE};

static FORMATS: LazyLock<[FormatDescription; 3]> = LazyLock::new(|| {
    let logs: [&[u8]; 3] = [
        include_bytes!("../../testdata/mysql84-no-checksum/mysql-bin.000001"),
        include_bytes!("../../testdata/mysql57-no-checksum/mysql-bin.000001"),
        include_bytes!("../../testdata/mariadb-no-checksum/mysql-bin.000001"),
    ];
    logs.map(|log| parse::format_description(&log[MAGIC.len()..]).expect("a server wrote it").1)
});

pub fn format(event: &[u8]) -> &'static FormatDescription {
    &FORMATS[usize::from(event[0]) % FORMATS.len()]
}

/// `None` if there is no whole header.
pub fn event(data: &[u8]) -> Option<Vec<u8>> {
    let mut event = (data.len() >= HEADER_LEN).then(|| data.to_vec())?;
    event[SIZE].copy_from_slice(&(data.len() as u32).to_le_bytes());
    Some(event)
}

pub fn event_of_type(data: &[u8], event_type: EventType) -> Option<Vec<u8>> {
    let mut event = event(data)?;
    event[TYPE] = event_type.0;
    Some(event)
}

/// A parser takes all of a whole event or fails, and asks for the last byte if that is missing.
pub fn parsed<'a, T>(event: &'a [u8], parser: impl Fn(&'a [u8]) -> IResult<'a, T>) -> Option<T> {
    match parser(event) {
        Ok((rest, parsed)) => {
            assert!(rest.is_empty());
            let cut = parser(&event[..event.len() - 1]);
            assert!(matches!(cut, Err(Err::Incomplete(needed)) if needed == Needed::new(1)));
            Some(parsed)
        }
        Err(error) => {
            assert!(!error.is_incomplete(), "a whole event is incomplete");
            None
        }
    }
}
