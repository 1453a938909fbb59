//! What an event says, and the one dispatch from its type to its parser.

use super::query::QueryContext;
use super::{
    BinlogCheckpoint, DeleteFile, ExecuteLoadQuery, FileBlock, FormatDescription, Frame, GtidEvent, GtidList,
    Heartbeat, Incident, Intvar, PreviousGtids, Query, Rand, Rotate, Rows, RowsQuery, TransactionPayload, UserVar,
    XaPrepare, Xid,
};
use crate::codes::EventType;
use crate::error::{Error, Fault, Result};
use crate::table::Table;

/// The content of an event, as a view that borrows from it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Body<'a> {
    /// Inserts, updates or deletes, in any version, compressed or not.
    Rows(Rows<'a>),
    /// A table that the statement's rows events use.
    TableMap(&'a Table),
    /// The format of the events that follow.
    FormatDescription(&'a FormatDescription),
    /// A compressed transaction, whose events follow.
    TransactionPayload(TransactionPayload<'a>),
    /// The start of a transaction: `Gtid` of either flavour, `Anonymous_Gtid` or a tagged GTID.
    Gtid(GtidEvent<'a>),
    /// A statement, compressed or not.
    Query(Query<'a>),
    /// The SQL behind the rows events that follow: `Rows_query` or `Annotate_rows`.
    RowsQuery(RowsQuery<'a>),
    /// A commit.
    Xid(Xid),
    /// `XA PREPARE`, or MySQL's `XA COMMIT ... ONE PHASE`.
    XaPrepare(XaPrepare<'a>),
    /// Where the log continues.
    Rotate(Rotate<'a>),
    /// The server shut down.
    Stop,
    /// MySQL: the transactions in earlier files.
    PreviousGtids(PreviousGtids<'a>),
    /// MariaDB: the last transactions in earlier files.
    GtidList(GtidList<'a>),
    /// MariaDB: the oldest file that crash recovery needs.
    BinlogCheckpoint(BinlogCheckpoint<'a>),
    /// An auto-increment value for the next statement.
    Intvar(Intvar),
    /// The seeds of `RAND()` for the next statement.
    Rand(Rand),
    /// A user variable that the next statement reads.
    UserVar(UserVar<'a>),
    /// The first block of a `LOAD DATA` statement's file.
    BeginLoadQuery(FileBlock<'a>),
    /// A further block of that file.
    AppendBlock(FileBlock<'a>),
    /// The `LOAD DATA` statement failed, so its file is not needed.
    DeleteFile(DeleteFile),
    /// The `LOAD DATA` statement itself.
    ExecuteLoadQuery(ExecuteLoadQuery<'a>),
    /// A source with nothing to send is still there.
    Heartbeat(Heartbeat<'a>),
    /// The log may lack changes that the server made.
    Incident(Incident<'a>),
    /// An event that this crate does not decode, without its header and checksum.
    Unknown(&'a [u8]),
}

impl<'a> Body<'a> {
    /// The events of an ordinary transaction are parsed in the caller's loop. Each other arm only names a parser, and
    /// they all share one call, which keeps them out of that loop.
    #[inline(always)]
    pub(crate) fn parse(frame: Frame<'a>) -> Result<Self> {
        let Frame { event, data, .. } = frame;
        let pinpoint = |error: Error| event.pinpoint(error);
        let fault = |fault: Fault| event.pinpoint(fault.into());
        let parser: Parser<'a> = match event.event_type() {
            EventType::TABLE_MAP => return Ok(Self::TableMap(frame.mapped_table().map_err(pinpoint)?)),
            EventType::WRITE_ROWS
            | EventType::UPDATE_ROWS
            | EventType::DELETE_ROWS
            | EventType::PARTIAL_UPDATE_ROWS
            | EventType::WRITE_ROWS_V1
            | EventType::UPDATE_ROWS_V1
            | EventType::DELETE_ROWS_V1
            | EventType::WRITE_ROWS_COMPRESSED
            | EventType::UPDATE_ROWS_COMPRESSED
            | EventType::DELETE_ROWS_COMPRESSED
            | EventType::WRITE_ROWS_COMPRESSED_V1
            | EventType::UPDATE_ROWS_COMPRESSED_V1
            | EventType::DELETE_ROWS_COMPRESSED_V1 => {
                return Ok(Self::Rows(Rows::parse_frame(frame).map_err(pinpoint)?));
            }
            EventType::GTID => return Ok(Self::Gtid(GtidEvent::parse_mysql(data, false).map_err(fault)?)),
            EventType::QUERY => return Ok(Self::Query(Query::parse(data, QueryContext::of(frame)).map_err(fault)?)),
            EventType::XID => return Ok(Self::Xid(Xid::parse(data).map_err(fault)?)),

            EventType::FORMAT_DESCRIPTION => |frame, _| Ok(Self::FormatDescription(frame.format)),
            EventType::TRANSACTION_PAYLOAD => |_, data| Ok(Self::TransactionPayload(TransactionPayload::parse(data)?)),
            EventType::ANONYMOUS_GTID => |_, data| Ok(Self::Gtid(GtidEvent::parse_mysql(data, true)?)),
            EventType::GTID_TAGGED => |_, data| Ok(Self::Gtid(GtidEvent::parse_tagged(data)?)),
            EventType::MARIADB_GTID => {
                |frame, data| Ok(Self::Gtid(GtidEvent::parse_mariadb(data, frame.header.server_id())?))
            }
            EventType::QUERY_COMPRESSED => |frame, _| Ok(Self::Query(Query::parse_compressed(frame.event)?)),
            EventType::ROWS_QUERY => |_, data| Ok(Self::RowsQuery(RowsQuery::parse(data)?)),
            EventType::ANNOTATE_ROWS => |_, data| Ok(Self::RowsQuery(RowsQuery::annotation(data))),
            EventType::XA_PREPARE => |_, data| Ok(Self::XaPrepare(XaPrepare::parse(data)?)),
            EventType::ROTATE => |_, data| Ok(Self::Rotate(Rotate::parse(data)?)),
            EventType::STOP => |_, _| Ok(Self::Stop),
            EventType::PREVIOUS_GTIDS => |_, data| Ok(Self::PreviousGtids(PreviousGtids::new(data))),
            EventType::GTID_LIST => |_, data| Ok(Self::GtidList(GtidList::parse(data)?)),
            EventType::BINLOG_CHECKPOINT => |_, data| Ok(Self::BinlogCheckpoint(BinlogCheckpoint::parse(data)?)),
            EventType::INTVAR => |_, data| Ok(Self::Intvar(Intvar::parse(data)?)),
            EventType::RAND => |_, data| Ok(Self::Rand(Rand::parse(data)?)),
            EventType::USER_VAR => |_, data| Ok(Self::UserVar(UserVar::parse(data)?)),
            EventType::BEGIN_LOAD_QUERY => |_, data| Ok(Self::BeginLoadQuery(FileBlock::parse(data)?)),
            EventType::APPEND_BLOCK => |_, data| Ok(Self::AppendBlock(FileBlock::parse(data)?)),
            EventType::DELETE_FILE => |_, data| Ok(Self::DeleteFile(DeleteFile::parse(data)?)),
            EventType::EXECUTE_LOAD_QUERY => {
                |frame, data| Ok(Self::ExecuteLoadQuery(ExecuteLoadQuery::parse(data, QueryContext::of(frame))?))
            }
            EventType::HEARTBEAT => |_, data| Ok(Self::Heartbeat(Heartbeat::v1(data))),
            EventType::HEARTBEAT_V2 => |_, data| Ok(Self::Heartbeat(Heartbeat::parse_v2(data)?)),
            EventType::INCIDENT => |_, data| Ok(Self::Incident(Incident::parse(data)?)),
            _ => |_, data| Ok(Self::Unknown(data)),
        };
        parser(frame, data).map_err(pinpoint)
    }
}

/// Takes a frame, and its data, which is all that most need.
type Parser<'a> = fn(Frame<'a>, &'a [u8]) -> Result<Body<'a>>;
