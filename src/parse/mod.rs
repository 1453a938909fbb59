//! [nom](https://docs.rs/nom/8) parsers of single events.
//!
//! They are the parsers that a [`Decoder`](crate::Decoder) runs, with none of its state: what an event needs from
//! those before it is an argument. Each takes one whole event from the front of its input and verifies its CRC. Rows
//! and statements borrow from the input.
//!
//! | The input | The outcome |
//! |---|---|
//! | Is too short | [`Incomplete`](nom::Err::Incomplete), with the number of bytes that the header or the event lacks |
//! | Starts with another type of event | [`Error`](nom::Err::Error), so that `alt` tries the next parser |
//! | Starts with a damaged event | [`Failure`] |
//!
//! With no state, they know nothing of transactions, so they give rows that a later rollback takes back. Columns have
//! names only under `binlog_row_metadata=FULL`, and errors have no offset. Compressed content cannot be borrowed: a
//! `Transaction_payload` comes still packed, MariaDB's compressed events are a failure, and so is
//! [applying JSON diffs](Rows::apply_json_diffs). For all these, use a [`Reader`](crate::Reader) or a `Decoder`.
//!
//! They compose with any combinator. [`Error`] is a [`ParseError`](nom::error::ParseError), and `?` makes one of a
//! [`nom::Err`]. `examples/parse_events.rs` reads a whole file.
//!
//! ```
//! use binlogue::parse::{self, nom::Parser, nom::combinator::complete, nom::multi::many0};
//!
//! let log = std::fs::read("testdata/mysql84-shop/mysql-bin.000001")?;
//! let (rest, ((), format)) = (parse::magic, parse::format_description).parse(&log[..])?;
//!
//! let commit = parse::xid(&format).map(Some);
//! let other = parse::event_bytes.map(|_| None);
//! let (rest, commits) = many0(complete(commit.or(other))).parse(rest)?;
//! assert!(rest.is_empty() && commits.iter().flatten().count() > 1);
//! # Ok::<(), binlogue::Error>(())
//! ```

mod errors;
mod framing;

pub use nom;
use nom::Err::Failure;

pub use self::framing::{event_bytes, header, magic};
use self::framing::{frame, of_type};
use crate::codes::EventType;
use crate::decoder::check_format;
use crate::error::Error;
use crate::event::{Body, Event, FormatDescription, Frame, Header, Query, QueryContext, Rows, Xid};
use crate::options::Options;
use crate::table::{Table, id_and_flags};

/// What each parser returns.
pub type IResult<'a, T> = nom::IResult<&'a [u8], T, Error>;

/// What [`event`] gives. The first two are for the caller to keep, as later events need them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Parsed<'a> {
    /// A `Format_desc`.
    Format(Box<FormatDescription>),
    /// A `Table_map`.
    Table(Box<Table>),
    /// Any other event.
    Body(Body<'a>),
}

/// A `Format_desc`, the first event of a file. It says whether the later ones have CRCs.
///
/// ```
/// use binlogue::parse;
///
/// let log = std::fs::read("testdata/mysql84-shop/mysql-bin.000001")?;
/// let (_, format) = parse::format_description(&log[4..])?;
/// assert_eq!((format.server_version(), format.has_checksums()), ("8.4.2", true));
/// assert!(parse::format_description(&log[4..100]).unwrap_err().is_incomplete());
/// # Ok::<(), binlogue::Error>(())
/// ```
///
/// # Errors
///
/// See [the module](self).
pub fn format_description(input: &[u8]) -> IResult<'_, FormatDescription> {
    of_type(input, "Format_desc", |it| it == EventType::FORMAT_DESCRIPTION)?;
    let (rest, (header, bytes)) = event_bytes(input)?;
    let format = FormatDescription::parse(header, bytes.get(Header::LEN..).unwrap_or_default())
        .and_then(|format| check_format(bytes, &format).map(|()| format));
    Ok((rest, format.map_err(|error| Failure(error.in_event(header.event_type())))?))
}

/// A `Table_map`, which the rows events of its statement need.
///
/// ```
/// use binlogue::parse;
///
/// let log = std::fs::read("testdata/mysql84-shop/mysql-bin.000001")?;
/// let (_, format) = parse::format_description(&log[4..])?;
/// let (_, table) = parse::table_map(&format)(&log[1278..])?;
/// assert_eq!((table.database(), table.name()), ("shop", "customers"));
/// # Ok::<(), binlogue::Error>(())
/// ```
pub fn table_map<'a>(format: &FormatDescription) -> impl Fn(&'a [u8]) -> IResult<'a, Table> {
    move |input| {
        of_type(input, "Table_map", |it| it == EventType::TABLE_MAP)?;
        body(input, format, |frame| {
            let mut options = Options::new();
            let mut table = Table::parse(frame.data, frame.post_header_len(), format.server, &options)?;
            table.complete(&mut options, |_| ()).map_or(Ok(table), Err)
        })
    }
}

/// A `Write_rows`, `Update_rows` or `Delete_rows` of any version. One of another table than `table` is an
/// [`Error`](nom::Err::Error), as one of another type is.
///
/// The rows are decoded as they are asked for. Their [`event`](Rows::event) has a type and nothing more.
///
/// An insert has an after image:
///
/// ```
/// use binlogue::{RowChange, parse};
///
/// let log = std::fs::read("testdata/mysql84-shop/mysql-bin.000001")?;
/// let (_, format) = parse::format_description(&log[4..])?;
/// let (rest, table) = parse::table_map(&format)(&log[1278..])?;
/// let (_, rows) = parse::rows(&format, &table)(rest)?;
/// let Some(Ok(RowChange::Insert { after })) = rows.iter().next() else { panic!("not an insert") };
/// assert_eq!(after.get_at(0).unwrap().value()?.to_string(), "1");
/// # Ok::<(), binlogue::Error>(())
/// ```
///
/// An update has both images:
///
/// ```
/// # use binlogue::{Row, RowChange, parse};
/// # let log = std::fs::read("testdata/mysql84-shop/mysql-bin.000001")?;
/// # let (_, format) = parse::format_description(&log[4..])?;
/// let (rest, table) = parse::table_map(&format)(&log[2507..])?;
/// let (_, rows) = parse::rows(&format, &table)(rest)?;
/// let Some(Ok(RowChange::Update { before, after })) = rows.iter().next() else { panic!("not an update") };
/// let price = |row: Row| row.get_at(3).unwrap().value().map(|price| price.to_string());
/// assert_eq!([price(before)?, price(after)?], ["10.00", "12.50"]);
/// # Ok::<(), binlogue::Error>(())
/// ```
///
/// A delete has a before image:
///
/// ```
/// # use binlogue::{RowChange, parse};
/// # let log = std::fs::read("testdata/mysql84-shop/mysql-bin.000002")?;
/// # let (_, format) = parse::format_description(&log[4..])?;
/// let (rest, table) = parse::table_map(&format)(&log[1446..])?;
/// let (_, rows) = parse::rows(&format, &table)(rest)?;
/// let Some(Ok(RowChange::Delete { before })) = rows.iter().next() else { panic!("not a delete") };
/// assert_eq!(before.get_at(0).unwrap().value()?.to_string(), "3");
/// # Ok::<(), binlogue::Error>(())
/// ```
pub fn rows<'a: 'c, 'c>(format: &'c FormatDescription, table: &'c Table) -> impl Fn(&'a [u8]) -> IResult<'a, Rows<'c>> {
    move |input| {
        of_type(input, "rows", EventType::is_rows)?;
        let (rest, rows) = body(input, format, |frame| {
            let is_ours = table_id(frame)? == table.id();
            is_ours.then(|| Rows::parse_frame(Frame { table: Some(table), ..frame })).transpose()
        })?;
        Ok((rest, rows.ok_or_else(|| errors::mismatch(format!("the rows are not those of {table}")))?))
    }
}

/// A `Query`: DDL, `BEGIN`, or a statement that was not logged as rows.
///
/// ```
/// use binlogue::parse;
///
/// let log = std::fs::read("testdata/mysql84-shop/mysql-bin.000001")?;
/// let (_, format) = parse::format_description(&log[4..])?;
/// let (_, query) = parse::query(&format)(&log[1067..])?;
/// assert_eq!(query.sql(), b"BEGIN");
/// # Ok::<(), binlogue::Error>(())
/// ```
pub fn query<'a>(format: &FormatDescription) -> impl Fn(&'a [u8]) -> IResult<'a, Query<'a>> {
    move |input| {
        of_type(input, "Query", |it| matches!(it, EventType::QUERY | EventType::QUERY_COMPRESSED))?;
        body(input, format, |frame| {
            // The frame's own view of these bytes lives only as long as the format.
            let data = input.get(Header::LEN..Header::LEN + frame.data.len()).unwrap_or_default();
            Ok(Query::parse(data, QueryContext::of(frame))?)
        })
    }
}

/// An `Xid`: a commit.
///
/// ```
/// use binlogue::parse;
///
/// let log = std::fs::read("testdata/mysql84-shop/mysql-bin.000001")?;
/// let (_, format) = parse::format_description(&log[4..])?;
/// let (_, xid) = parse::xid(&format)(&log[1464..])?;
/// assert_eq!(xid.id(), 22);
/// # Ok::<(), binlogue::Error>(())
/// ```
pub fn xid<'a>(format: &FormatDescription) -> impl Fn(&'a [u8]) -> IResult<'a, Xid> {
    move |input| {
        of_type(input, "Xid", |it| it == EventType::XID)?;
        body(input, format, |frame| Ok(Xid::parse(frame.data)?))
    }
}

/// An event of any type. `table` gives the table that the statement's `Table_map` has mapped to an id.
///
/// Forget the tables at the [end of each statement](Rows::is_statement_end), since a server uses ids again.
///
/// ```
/// use binlogue::parse::{self, Parsed};
/// use binlogue::{Body, EventType};
///
/// let log = std::fs::read("testdata/mysql84-shop/mysql-bin.000001")?;
/// let (rest, format) = parse::format_description(&log[4..])?;
/// let (_, (header, parsed)) = parse::event(&format, |_| None)(rest)?;
/// assert_eq!(header.event_type(), EventType::PREVIOUS_GTIDS);
/// assert!(matches!(parsed, Parsed::Body(Body::PreviousGtids(_))));
/// # Ok::<(), binlogue::Error>(())
/// ```
pub fn event<'a: 'c, 'c>(
    format: &'c FormatDescription,
    table: impl Fn(u64) -> Option<&'c Table>,
) -> impl Fn(&'a [u8]) -> IResult<'a, (Header, Parsed<'c>)> {
    move |input| {
        let (_, header) = header(input)?;
        let (rest, parsed) = match header.event_type() {
            EventType::FORMAT_DESCRIPTION => {
                format_description(input).map(|(rest, format)| (rest, Parsed::Format(format.into())))?
            }
            EventType::TABLE_MAP => {
                table_map(format)(input).map(|(rest, table)| (rest, Parsed::Table(table.into())))?
            }
            event_type => body(input, format, |frame| {
                let table = if event_type.is_rows() { table(table_id(frame)?) } else { None };
                Body::parse(Frame { table, ..frame }).map(Parsed::Body)
            })?,
        };
        Ok((rest, (header, parsed)))
    }
}

/// Once an event is whole and has the right type, whatever is wrong with it is a failure.
fn body<'a: 'c, 'c, T>(
    input: &'a [u8],
    format: &'c FormatDescription,
    parser: impl FnOnce(Frame<'c>) -> Result<T, Error>,
) -> IResult<'a, T> {
    let (rest, frame) = frame(input, format)?;
    let parsed = if frame.header.event_type().is_deflated() { Err(Event::cannot_expand()) } else { parser(frame) };
    Ok((rest, parsed.map_err(|error| Failure(frame.event.pinpoint(error)))?))
}

fn table_id(frame: Frame<'_>) -> Result<u64, Error> {
    let (_, (id, _)) = id_and_flags(frame.data, frame.post_header_len())?;
    Ok(id)
}
