//! The `Table_map` event.
//!
//! Rows events cannot be read without it, so the decoder parses it at once, with [`Table::parse`], and gives the result
//! to the `Table_map` and to each rows event of its statement.

use std::sync::Arc;

use super::Event;
use super::frame::missing_table_map;
use crate::error::Result;
use crate::table::Table;

impl Event {
    #[inline]
    pub(crate) fn mapped_table(&self) -> Result<&Arc<Table>> {
        self.table.as_ref().ok_or_else(missing_table_map)
    }
}
