//! The one error type.

use std::borrow::Cow;
use std::sync::Arc;
use std::{fmt, io};

use crate::codes::EventType;

/// A `Result` whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in terms that a program can act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Reading or writing failed; [`source`](std::error::Error::source) is the `io::Error`.
    Io,
    /// The input is not a binlog.
    NotBinlog,
    /// A file of a sequence is missing or out of order. The message names the expected and the found file.
    MissingFile,
    /// The log is encrypted.
    Encrypted,
    /// The log is valid, but uses something that this crate cannot decode.
    Unsupported,
    /// Decoding needs a cargo feature that is off. The message names it.
    MissingFeature,
    /// The input ends inside an event or a transaction, or a file that others follow has lost its end.
    Truncated,
    /// As `Truncated`, but the file has the in-use flag: its server is still writing it, or crashed.
    Unfinished,
    /// An event does not match its CRC32.
    Checksum,
    /// An event's bytes do not follow its layout.
    Malformed,
    /// A rows event has no `Table_map` before it.
    MissingTableMap,
    /// One value cannot be decoded. The rest of its row is sound.
    InvalidValue,
    /// Text is not valid in its character set.
    InvalidText,
    /// The input exceeds one of the [`Limits`](crate::Limits). The message names it.
    LimitExceeded,
    /// A value does not fit the Rust type that it was asked to become.
    Conversion,
    /// A table's definition has become unknown, because its DDL was not understood or it does not fit the log.
    UnknownDefinition,
    /// With [`Options::salvage`](crate::Options::salvage), something was left out, and reading goes on.
    Skipped,
    /// The server logged an Incident: it made changes that are not in the log.
    Incident,
    /// A position is not where it has to be: inside an event, say, or not in the input.
    BadPosition,
    /// A warning: DML was logged as a statement, so its rows are not in the log.
    StatementLogged,
    /// A warning: the input holds the changes of an XA transaction or its outcome, but not both.
    PreparedXa,
    /// An argument, such as a GTID set's text, is not valid.
    InvalidArgument,
    /// A warning: the log can be read in two ways, and the message says which was taken.
    Ambiguous,
}

/// An error, with as much of its position as is known. Its message never holds the contents of a cell.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: Cow<'static, str>,
    file: Option<String>,
    offset: Option<u64>,
    event_type: Option<EventType>,
    table: Option<String>,
    column: Option<String>,
    source: Option<Arc<io::Error>>,
}

impl Error {
    /// Makes an error with no position. [`Event::pinpoint`](crate::Event::pinpoint) adds one.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            file: None,
            offset: None,
            event_type: None,
            table: None,
            column: None,
            source: None,
        }))
    }

    /// The kind of error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause alone, without the position that `Display` puts before it.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The name of the file.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The offset in the file of the event at fault.
    pub fn offset(&self) -> Option<u64> {
        self.0.offset
    }

    /// The type of the event at fault.
    pub fn event_type(&self) -> Option<EventType> {
        self.0.event_type
    }

    /// The table, as `database.table`.
    pub fn table(&self) -> Option<&str> {
        self.0.table.as_deref()
    }

    /// The column's name, or `@1`, `@2`, ... if it has none.
    pub fn column(&self) -> Option<&str> {
        self.0.column.as_deref()
    }

    /// `limit` is the name of a field of `Limits`.
    #[cold]
    pub(crate) fn limit(what: impl fmt::Display, limit: &str, value: impl fmt::Display) -> Self {
        Self::new(ErrorKind::LimitExceeded, format!("{what} exceeds the limit `{limit}` of {value}"))
    }

    #[cold]
    #[allow(dead_code, reason = "unused when every feature is on")]
    pub(crate) fn missing_feature(what: impl fmt::Display, feature: &str) -> Self {
        Self::new(ErrorKind::MissingFeature, format!("{what} needs binlogue's cargo feature `{feature}`"))
    }

    /// The same error, as one that salvaging goes on past.
    pub(crate) fn into_skipped(mut self) -> Self {
        self.0.kind = ErrorKind::Skipped;
        self
    }

    /// Another error at the same position.
    pub(crate) fn reworded(mut self, kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        (self.0.kind, self.0.message) = (kind, message.into());
        self
    }

    // Context is added on the way out, so the innermost, most exact, value stays.

    pub(crate) fn in_file(mut self, file: Option<&str>) -> Self {
        self.0.file = self.0.file.take().or_else(|| file.map(str::to_owned));
        self
    }

    pub(crate) fn at(mut self, offset: u64) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    pub(crate) fn in_event(mut self, event_type: EventType) -> Self {
        self.0.event_type.get_or_insert(event_type);
        self
    }

    pub(crate) fn in_table(mut self, table: impl fmt::Display) -> Self {
        self.0.table.get_or_insert_with(|| table.to_string());
        self
    }

    pub(crate) fn in_column(mut self, column: impl fmt::Display) -> Self {
        self.0.column.get_or_insert_with(|| column.to_string());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { file, offset, event_type, table, column, message, .. } = &*self.0;
        let position: Vec<String> = [
            file.clone(),
            offset.map(|offset| format!("offset {offset}")),
            event_type.map(|event_type| format!("{event_type} event")),
            table.as_ref().map(|table| format!("table {table}")),
            column.as_ref().map(|column| format!("column {column}")),
        ]
        .into_iter()
        .flatten()
        .collect();
        if position.is_empty() { f.write_str(message) } else { write!(f, "{}: {message}", position.join(", ")) }
    }
}

// `main` prints a returned error with `Debug`, so that has to be readable too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}({:?})", self.0.kind, self.to_string())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_ref().map(|source| &**source as _)
    }
}

impl From<io::Error> for Error {
    fn from(source: io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, source.to_string());
        error.0.source = Some(Arc::new(source));
        error
    }
}

/// What a parser reports, so that the hot path carries no context.
///
/// It fills a word because it shares one with a slice's length in a `Result`, which a byte would split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[repr(usize)]
pub(crate) enum Fault {
    #[error("a field runs past the end of the event")]
    Short,
    #[error("the event does not follow its layout")]
    Layout,
    #[error("a length-encoded number has an invalid first byte")]
    PackedInt,
    #[error("a column's metadata is not valid for its type")]
    Metadata,
    #[error("a name is not valid UTF-8")]
    Name,
    #[error("the column's type is not supported")]
    ColumnType,
    #[error("the number is infinite or not a number, which no server stores")]
    Float,
    #[error("the ENUM or SET has a member beyond its labels")]
    Label,
    #[error("the DECIMAL has an invalid group of digits")]
    Decimal,
    #[error("the date or time has a field out of range")]
    Temporal,
    #[error("the GEOMETRY is too short to hold its SRID")]
    Geometry,
    #[error("the VECTOR's length is not a multiple of 4")]
    Vector,
}

impl From<Fault> for Error {
    #[cold]
    fn from(fault: Fault) -> Self {
        let kind = match fault {
            Fault::Short | Fault::Layout | Fault::PackedInt | Fault::Metadata | Fault::Name => ErrorKind::Malformed,
            Fault::ColumnType => ErrorKind::Unsupported,
            Fault::Float | Fault::Label => ErrorKind::InvalidValue,
            Fault::Decimal | Fault::Temporal | Fault::Geometry | Fault::Vector => ErrorKind::InvalidValue,
        };
        Self::new(kind, fault.to_string())
    }
}
