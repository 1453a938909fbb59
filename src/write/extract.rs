//! Selected changes as a new binlog.

use std::io::{Seek, Write};
use std::mem;
use std::sync::Arc;

use super::Draft;
use super::draft::query_data;
use super::file::LogFile;
use super::gtid::{LARGE_TRANSACTION, make_ordinary};
use crate::change::{Change, ChangeKind, Control};
use crate::codes::{EventType, Flavor};
use crate::commit::Changes;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Body, Event, FormatDescription, Header};
use crate::table::Table;

/// More tables than this in one statement make it several.
const MAX_MAPS: usize = 256;
/// About what it costs to keep an event, besides its bytes.
const EVENT_OVERHEAD: usize = 256;

/// What [`extract`] wrote.
#[derive(Clone, Debug)]
pub struct Extracted {
    transactions: u64,
    loss: Option<Error>,
}

impl Extracted {
    /// The number of transactions.
    pub fn transactions(&self) -> u64 {
        self.transactions
    }

    /// The first fault that [`Options::salvage`](crate::Options::salvage) went past, or stopped at. If there is one,
    /// the new log lacks changes.
    pub fn loss(&self) -> Option<&Error> {
        self.loss.as_ref()
    }
}

/// Writes `changes` to `out` as one binlog, neither compressed nor encrypted. `warn` gets each warning and each loss.
///
/// A transaction keeps its GTID and its times, and is left out if nothing in it is selected. An XA transaction becomes
/// an ordinary one, under the GTID of its commit.
///
/// ```
/// use std::io::Cursor;
/// use binlogue::{Reader, Selection, write::extract};
///
/// let changes = Reader::open("testdata/mysql84-shop")?.changes().select(Selection::new().table("shop.orders")?);
/// let mut log = Cursor::new(Vec::new());
/// extract(changes, &mut log, |warning| eprintln!("{warning}"))?;
///
/// for event in Reader::from_bytes(log.into_inner()) {
///     assert!(event?.table().is_none_or(|table| table.name() == "orders"));
/// }
/// # Ok::<(), binlogue::Error>(())
/// ```
///
/// # Errors
///
/// Those of `changes` and of `out`, after which `out` holds no whole log. [`Unsupported`](ErrorKind::Unsupported) if
/// the input has no `Format_desc`, or mixes MySQL and MariaDB. [`InvalidArgument`](ErrorKind::InvalidArgument) for
/// [`uncommitted`](Changes::uncommitted) changes.
pub fn extract(changes: Changes, out: impl Write + Seek, mut warn: impl FnMut(Error)) -> Result<Extracted> {
    if changes.is_uncommitted() {
        return Err(Error::new(ErrorKind::InvalidArgument, "only committed changes can be extracted"));
    }
    let (mut changes, mut loss) = (changes.with_other_events(), None);
    let mut log = Log { file: LogFile::new(out), format: None, transaction: None };
    loop {
        let change = changes.next();
        changes.take_warnings().into_iter().for_each(&mut warn);
        match change {
            Some(Ok(change)) => log.push(&change).map_err(|error| change.event().pinpoint(error))?,
            Some(Err(error))
                if matches!(error.kind(), ErrorKind::Skipped | ErrorKind::Truncated)
                    && changes.salvages()
                    && log.transaction.is_none() =>
            {
                loss.get_or_insert_with(|| error.clone());
                warn(error);
            }
            Some(Err(error)) => return Err(error),
            None => break,
        }
    }
    let last = changes.last_event();
    if log.format.is_none() {
        log.describe(last)?;
    }
    log.file.write(&Draft::beside(last, EventType::STOP, &[][..]))?;
    let transactions = log.file.transactions();
    log.file.finish()?;
    Ok(Extracted { transactions, loss })
}

struct Log<W> {
    file: LogFile<W>,
    /// The last that was written.
    format: Option<Arc<FormatDescription>>,
    transaction: Option<Open>,
}

/// A transaction of the input. An event waits here until a later one shows whether it is needed, and with what flags.
#[derive(Default)]
struct Open {
    gtid: Option<Event>,
    begin: Option<Event>,
    is_started: bool,
    /// What the next statement needs: its variables and the file of a `LOAD DATA`. With their size.
    context: (Vec<Event>, usize),
    /// The `Table_map`s for the next rows.
    maps: Vec<Event>,
    /// The tables that the statement being written has mapped.
    mapped: Vec<Arc<Table>>,
    /// Rows, which may be their statement's last.
    rows: Option<Event>,
    /// A first statement with no `BEGIN` before it, which may be all of the transaction.
    statement: Option<Event>,
}

impl<W: Write + Seek> Log<W> {
    fn push(&mut self, change: &Change) -> Result<()> {
        let Some(mut open) = self.transaction.take().or_else(|| (change.kind == ChangeKind::Begin).then(Open::default))
        else {
            return Ok(());
        };
        match change.kind {
            ChangeKind::Commit => return self.commit(open, change),
            ChangeKind::Rows => self.rows(&mut open, change)?,
            ChangeKind::Statement => self.statement(&mut open, change)?,
            _ => self.other(&mut open, change)?,
        }
        self.transaction = Some(open);
        Ok(())
    }

    fn other(&mut self, open: &mut Open, change: &Change) -> Result<()> {
        let event = &change.event;
        match event.body()? {
            Body::Gtid(_) => open.gtid = Some(event.clone()),
            Body::Query(query) if Control::of(query.sql()) == Control::Begin => open.begin = Some(event.clone()),
            Body::TableMap(table) => {
                self.end_rows(open)?;
                // The selection can drop all of a statement's rows, and leave its maps.
                open.maps.retain(|map| map.table().is_some_and(|old| old.id() != table.id()));
                open.maps.truncate(MAX_MAPS);
                open.maps.push(event.clone());
            }
            Body::Intvar(_)
            | Body::Rand(_)
            | Body::UserVar(_)
            | Body::BeginLoadQuery(_)
            | Body::AppendBlock(_)
            | Body::DeleteFile(_) => {
                self.enter_statement(open, change)?;
                open.context.0.push(event.clone());
                open.context.1 += event.as_bytes().len() + EVENT_OVERHEAD;
                // To write a large file for a `LOAD DATA` that may not be selected is better than to hold it.
                if open.context.1 >= LARGE_TRANSACTION {
                    let has_commit = change.transaction.xid().is_some() || change.transaction.xa_id().is_some();
                    self.start(open, change, has_commit)?;
                    self.write_context(open)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn statement(&mut self, open: &mut Open, change: &Change) -> Result<()> {
        self.enter_statement(open, change)?;
        if !open.is_started && open.begin.is_none() {
            open.statement = Some(change.event.clone());
            return Ok(());
        }
        self.start(open, change, true)?;
        self.write_context(open)?;
        self.write(&change.event)
    }

    /// Takes note of a statement, or of a part of its context.
    fn enter_statement(&mut self, open: &mut Open, change: &Change) -> Result<()> {
        self.end_rows(open)?;
        if open.statement.is_some() {
            self.start(open, change, true)?;
        }
        // A gap after the last event of the context is a statement that is not selected, and whose context it was.
        let event = &change.event;
        if open.context.0.last().is_some_and(|last| last.file() == event.file() && last.end_offset() < event.offset()) {
            open.context = Default::default();
        }
        Ok(())
    }

    fn rows(&mut self, open: &mut Open, change: &Change) -> Result<()> {
        self.start(open, change, true)?;
        open.context = Default::default();
        let (event, table) = (&change.event, change.event.mapped_table()?);
        let is_this = |other: &Arc<Table>| Arc::ptr_eq(other, table) || other.table_map == table.table_map;
        let was_end = open.rows.as_ref().map(Event::rows).transpose()?.flatten().is_some_and(|r| r.is_statement_end());
        if was_end || !open.mapped.iter().any(is_this) {
            self.end_rows(open)?;
        }
        match open.rows.replace(event.clone()) {
            Some(earlier) => self.write_rows(&earlier, false),
            None => {
                change.sql.iter().try_for_each(|sql| self.write(sql))?;
                for map in mem::take(&mut open.maps) {
                    self.write(&map)?;
                    open.mapped.extend(map.table().cloned());
                }
                // The map was before the start position.
                if !open.mapped.iter().any(is_this) {
                    self.file.write(&Draft::beside(event, EventType::TABLE_MAP, &*table.table_map))?;
                    open.mapped.push(Arc::clone(table));
                }
                Ok(())
            }
        }
    }

    fn end_rows(&mut self, open: &mut Open) -> Result<()> {
        open.mapped.clear();
        open.rows.take().map_or(Ok(()), |last| self.write_rows(&last, true))
    }

    fn commit(&mut self, mut open: Open, change: &Change) -> Result<()> {
        let event = &change.event;
        let control = event.query()?.map(|query| Control::of(query.sql()));
        // The GTID of an XA transaction has been made one that needs a `COMMIT`.
        let is_alone = control == Some(Control::Statement) && change.transaction.xa_id().is_none();
        if open.statement.is_some() {
            self.start(&mut open, change, !is_alone)?;
        }
        if !open.is_started {
            return Ok(());
        }
        self.end_rows(&mut open)?;
        match control {
            _ if is_alone => {}
            Some(Control::Commit) if change.transaction.xa_id().is_none() => self.write(event)?,
            None if event.event_type() == EventType::XID => self.write(event)?,
            _ => self.file.write(&control_query(change, "COMMIT"))?,
        }
        self.file.end()
    }

    /// Writes what comes before the transaction's first change, unless that is done, and a statement that waits.
    fn start(&mut self, open: &mut Open, change: &Change, needs_begin: bool) -> Result<()> {
        if mem::replace(&mut open.is_started, true) {
            return Ok(());
        }
        self.describe(open.gtid.as_ref().unwrap_or(&change.event))?;
        let mut gtid = open.gtid.as_ref().map(copy).transpose()?;
        if change.transaction.xa_id().is_some() {
            gtid.iter_mut().for_each(make_ordinary);
        }
        let gtid_begins = gtid.as_ref().is_some_and(|gtid| gtid.event_type == EventType::MARIADB_GTID);
        self.file.begin(gtid);
        let statement = open.statement.take();
        let first = statement.as_ref().map(Event::query).transpose()?.flatten().map(|query| Control::of(query.sql()));
        match &open.begin {
            // The GTID of an XA transaction now stands for it.
            Some(_) if gtid_begins && change.transaction.xa_id().is_some() => {}
            Some(begin) => self.write(begin)?,
            None if !needs_begin || gtid_begins || first == Some(Control::StatementThatBegins) => {}
            None => self.file.write(&control_query(change, "BEGIN"))?,
        }
        if let Some(statement) = statement {
            self.write_context(open)?;
            self.write(&statement)?;
        }
        Ok(())
    }

    /// Writes a `Format_desc` at the top, and again after an upgrade: what events mean depends on the version.
    fn describe(&mut self, event: &Event) -> Result<()> {
        let format = &event.origin().format;
        match &self.format {
            Some(old) if old.flavor() != format.flavor() => {
                return Err(Error::new(ErrorKind::Unsupported, "one binlog cannot hold both MySQL's and MariaDB's"));
            }
            Some(old) if old.server_version() == format.server_version() => return Ok(()),
            _ => self.file.format(&Draft::of_format(event)?, format.has_checksums())?,
        }
        let has_gtids = format.flavor() == Flavor::MySql && format.server.version >= [5, 6, 0];
        if self.format.replace(Arc::clone(format)).is_none() && has_gtids {
            let none = Draft::beside(event, EventType::PREVIOUS_GTIDS, &[0; 8][..]);
            self.file.write(&Draft { flags: Header::IGNORABLE, ..none })?;
        }
        Ok(())
    }

    fn write_context(&mut self, open: &mut Open) -> Result<()> {
        mem::take(&mut open.context).0.iter().try_for_each(|event| self.write(event))
    }

    fn write_rows(&mut self, event: &Event, is_last: bool) -> Result<()> {
        let mut draft = copy(event)?;
        draft.set_statement_end(is_last);
        self.file.write(&draft)
    }

    fn write(&mut self, event: &Event) -> Result<()> {
        self.file.write(&copy(event)?)
    }
}

fn copy(event: &Event) -> Result<Draft<'_>> {
    Draft::of(event).map_err(|error| event.pinpoint(error))
}

/// A `BEGIN` or `COMMIT` that the input lacks.
fn control_query(change: &Change, sql: &str) -> Draft<'static> {
    let post_header_len = change.event.format().post_header_len(EventType::QUERY);
    let data = query_data(post_header_len, change.transaction.thread_id().unwrap_or(0), &[], "", sql);
    Draft { flags: Header::SUPPRESS_USE, ..Draft::beside(&change.event, EventType::QUERY, data) }
}
