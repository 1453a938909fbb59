//! Where in the logs a schema holds.

use std::fmt;

use crate::position::{GtidSet, Position};

/// The place in a server's logs at which a [`Schema`](crate::Schema) holds: it has all the DDL before that place, and
/// none after it. A dump may record a file position, a set of GTIDs, or both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaPosition {
    file: Option<Position>,
    gtids: Option<GtidSet>,
}

impl SchemaPosition {
    /// `None` if neither is given.
    pub fn new(file: Option<Position>, gtids: Option<GtidSet>) -> Option<Self> {
        (file.is_some() || gtids.is_some()).then_some(Self { file, gtids })
    }

    /// The start of the first event that the schema does not reflect.
    pub fn file(&self) -> Option<&Position> {
        self.file.as_ref()
    }

    /// The transactions that the schema reflects.
    pub fn gtids(&self) -> Option<&GtidSet> {
        self.gtids.as_ref()
    }
}

impl fmt::Display for SchemaPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, &self.gtids) {
            (Some(file), _) => file.fmt(f),
            (None, gtids) => gtids.iter().try_for_each(|gtids| f.write_str(&gtids.to_string().replace('\n', ""))),
        }
    }
}
