//! All that the parser of an event's body may look at.

use super::{Event, FormatDescription, Header};
use crate::error::{Error, ErrorKind, Result};
use crate::table::Table;

/// The decoder makes one from an [`Event`], and [`parse`](crate::parse) from bytes that it borrows.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    /// Gives errors their position, and keeps what is inflated.
    pub(crate) event: &'a Event,
    pub(crate) header: Header,
    /// The bytes between the header and the CRC.
    pub(crate) data: &'a [u8],
    pub(crate) format: &'a FormatDescription,
    pub(crate) table: Option<&'a Table>,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub(crate) fn of(event: &'a Event) -> Self {
        let table = event.table().map(|table| &**table);
        Self { event, header: event.header(), data: event.data(), format: event.format(), table }
    }

    #[inline(always)]
    pub(crate) fn post_header_len(&self) -> u8 {
        self.format.post_header_len(self.event.event_type())
    }

    #[inline(always)]
    pub(crate) fn mapped_table(&self) -> Result<&'a Table> {
        self.table.ok_or_else(missing_table_map)
    }
}

#[cold]
pub(super) fn missing_table_map() -> Error {
    let message = "the statement's Table_map is not in the input; start at the beginning of the transaction";
    Error::new(ErrorKind::MissingTableMap, message)
}
