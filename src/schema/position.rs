//! Where in the logs a schema holds.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, ErrorKind};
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

/// Where in the input a schema holds, for [`Options::schema_at`](crate::Options::schema_at). It parses from `start`,
/// `end` or `FILE:N`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SchemaAt {
    /// Before the first event.
    Start,
    /// After the last event that is there when reading begins.
    End,
    /// Before the event that starts here.
    Position(Position),
}

impl FromStr for SchemaAt {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid = |_| Error::new(ErrorKind::InvalidArgument, "expected start, end or FILE:OFFSET");
        match text {
            "start" => Ok(Self::Start),
            "end" => Ok(Self::End),
            _ => text.parse().map(Self::Position).map_err(invalid),
        }
    }
}
