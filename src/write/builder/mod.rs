//! Making up a binlog, for a test.

mod column;
mod temporal;
mod value;

use std::io::Cursor;

use self::column::{Column, table_map};
pub use self::value::ToValue;
use super::Draft;
use super::draft::query_data;
use super::file::LogFile;
use super::rows::{plain_type, put_packed};
use crate::change::Control;
use crate::codes::EventType;
use crate::decoder::{Decoder, MAGIC};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Header, Operation, Rows};
use crate::options::Options;
use crate::wire::bitmap_size;

/// 2026-01-01 00:00:00 UTC.
const START: u32 = 1_767_225_600;
const UUID: u128 = 0x0000_0000_0000_0000_0000_0000_0000_0001;
const VERSION: (&[u8], u32) = (b"8.4.0-binlogue", 80_400);
/// By type code, from 1.
const POST_HEADER_LENS: [u8; 42] = [
    0, 13, 0, 8, 0, 0, 0, 0, 4, 0, 4, 0, 0, 0, 99, 0, 4, 26, 8, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 10, 10, 10, 42, 42, 0,
    18, 52, 0, 10, 40, 0, 0,
];
/// No options, no `sql_mode`, utf8mb4 throughout, and `explicit_defaults_for_timestamp`.
const STATUS_VARS: &[u8] = &[0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 4, 255, 0, 255, 0, 255, 0, 16, 1];

/// Makes the binlog that MySQL 8.4 would write, with GTIDs, CRCs and full row metadata, and needs no server.
///
/// A row is a [value](ToValue) for each column, generated ones too. Nothing is executed: the builder does not check
/// keys, or that a deleted row was ever inserted. After an error it is as it was before the call.
///
/// Transaction `n` has the GTID `00000000-0000-0000-0000-000000000001:n`, and commits `n` seconds into 2026, UTC.
///
/// ```
/// use binlogue::{Reader, write::LogBuilder};
///
/// let mut log = LogBuilder::new("shop")?;
/// log.statement("CREATE TABLE orders (id INT PRIMARY KEY, price DECIMAL(10,2), note TEXT)")?;
/// log.insert("orders", &[&1, &"24.90", &None::<&str>])?;
/// log.update("orders", &[&1, &"24.90", &None::<&str>], &[&1, &"19.90", &"on sale"])?.commit()?;
///
/// let mut prices = Vec::new();
/// for change in Reader::from_bytes(log.finish()?).changes() {
///     for row in change?.rows()?.into_iter().flatten() {
///         prices.extend(row?.after().and_then(|row| row.get("price")).map(|cell| cell.convert::<String>()).transpose()?);
///     }
/// }
/// assert_eq!(prices, ["24.90", "19.90"]);
/// # Ok::<(), binlogue::Error>(())
/// ```
#[derive(Debug)]
pub struct LogBuilder {
    file: LogFile<Cursor<Vec<u8>>>,
    /// Reads the statements, for the definitions that a reader of the log will have.
    decoder: Decoder,
    database: String,
    is_in_transaction: bool,
    /// The `Table_map`s so far, without their ids. An id is a place here, from 1.
    maps: Vec<Vec<u8>>,
}

impl LogBuilder {
    /// Starts a log whose default database is `database`. To replay it on a server, let it create that.
    ///
    /// # Errors
    ///
    /// If the name is empty, or has over 64 characters.
    pub fn new(database: &str) -> Result<Self> {
        check_name(database)?;
        let (file, decoder) = (LogFile::new(Cursor::default()), Decoder::for_file(Options::new()));
        let mut log = Self { file, decoder, database: database.into(), is_in_transaction: false, maps: Vec::new() };
        let mut data = [&4u16.to_le_bytes(), VERSION.0].concat();
        data.resize(2 + 50 + 4, 0);
        data.extend([Header::LEN as u8].iter().chain(&POST_HEADER_LENS).chain(&[1]));
        let format = log.draft(EventType::FORMAT_DESCRIPTION, data);
        log.decoder.push(MAGIC.to_vec());
        log.read(&format)?;
        log.file.format(&format, true)?;
        log.file.write(&Draft { flags: Header::IGNORABLE, ..log.draft(EventType::PREVIOUS_GTIDS, vec![0; 8]) })?;
        Ok(log)
    }

    /// Commits, and logs one DDL statement as a transaction of its own.
    ///
    /// # Errors
    ///
    /// If it changes a table in a way that is not understood, or begins or ends a transaction.
    pub fn statement(&mut self, sql: &str) -> Result<&mut Self> {
        if Control::of(sql.as_bytes()) != Control::Statement {
            return Err(invalid("a row begins a transaction, and `commit` ends it"));
        }
        let (data, schema) = (self.query(sql), self.decoder.schema().clone());
        self.read(&self.draft(EventType::QUERY, data.clone())).inspect_err(|_| *self.decoder.schema_mut() = schema)?;
        self.commit()?.begin(true);
        // A server flags these, since the database need not exist.
        let words = crate::sql::tokens(sql.as_bytes());
        let names_database = words.after("CREATE|ALTER|DROP").is_some_and(|next| next.at("DATABASE|SCHEMA"));
        let flags = if names_database { Header::SUPPRESS_USE } else { 0 };
        self.file.write(&Draft { flags, ..self.draft(EventType::QUERY, data) })?;
        self.file.end()?;
        Ok(self)
    }

    /// Logs the insert of a row into `table` or `database.table`, and begins a transaction if none is open.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](ErrorKind::InvalidArgument) if no statement has created the table, or the values do not
    /// fit it exactly: none is cut, and only FLOAT and DOUBLE are rounded. [`Unsupported`](ErrorKind::Unsupported) for a type that MySQL 8.4
    /// lacks, or a character set other than utf8mb4, utf8mb3, latin1, ascii and binary.
    pub fn insert(&mut self, table: &str, row: &[&dyn ToValue]) -> Result<&mut Self> {
        self.change(table, Operation::Insert, &[row])
    }

    /// Likewise an update.
    ///
    /// # Errors
    ///
    /// As for [`insert`](Self::insert).
    pub fn update(&mut self, table: &str, before: &[&dyn ToValue], after: &[&dyn ToValue]) -> Result<&mut Self> {
        self.change(table, Operation::Update, &[before, after])
    }

    /// Likewise a delete.
    ///
    /// # Errors
    ///
    /// As for [`insert`](Self::insert).
    pub fn delete(&mut self, table: &str, row: &[&dyn ToValue]) -> Result<&mut Self> {
        self.change(table, Operation::Delete, &[row])
    }

    /// Commits the open transaction, if there is one.
    ///
    /// # Errors
    ///
    /// If its events cannot be written.
    pub fn commit(&mut self) -> Result<&mut Self> {
        if std::mem::take(&mut self.is_in_transaction) {
            self.file.write(&self.draft(EventType::XID, self.file.transactions().to_le_bytes().into()))?;
            self.file.end()?;
        }
        Ok(self)
    }

    /// Commits, and gives the bytes of the file.
    ///
    /// # Errors
    ///
    /// As for [`commit`](Self::commit).
    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.commit()?;
        self.file.write(&self.draft(EventType::STOP, Vec::new()))?;
        Ok(self.file.finish()?.into_inner())
    }

    fn change(&mut self, table: &str, operation: Operation, images: &[&[&dyn ToValue]]) -> Result<&mut Self> {
        let (map, rows) = self.encode(table, images).map_err(|error| error.in_table(table))?;
        if !std::mem::replace(&mut self.is_in_transaction, true) {
            self.begin(false);
            let begin = self.draft(EventType::QUERY, self.query("BEGIN"));
            self.file.write(&Draft { flags: Header::SUPPRESS_USE, ..begin })?;
        }
        let id = self.maps.iter().position(|known| *known == map).unwrap_or(self.maps.len()) as u64 + 1;
        let with_id = |flags: u16, rest: &[u8]| [&(id | u64::from(flags) << 48).to_le_bytes(), rest].concat();
        // The flag says that the lengths of BIT columns are exact.
        self.file.write(&self.draft(EventType::TABLE_MAP, with_id(1, &map)))?;
        self.file.write(&self.draft(plain_type(operation, false), with_id(Rows::STATEMENT_END, &rows)))?;
        self.maps.extend((id > self.maps.len() as u64).then_some(map));
        Ok(self)
    }

    /// The data of the `Table_map` and of the rows event, each after its id and flags.
    fn encode(&self, table: &str, images: &[&[&dyn ToValue]]) -> Result<(Vec<u8>, Vec<u8>)> {
        let (database, name, definition) = [(self.database.as_str(), table)]
            .into_iter()
            .chain(table.split_once('.'))
            .find_map(|(database, name)| Some((database, name, self.decoder.schema().table(database, name)?)))
            .ok_or_else(|| invalid("no statement has defined the table"))?;
        [database, name].into_iter().try_for_each(check_name)?;
        let columns = definition.columns.iter().map(|own| Column::new(own).map_err(|error| error.in_column(&own.name)));
        let columns = columns.collect::<Result<Vec<_>>>()?;

        let mut rows = 2u16.to_le_bytes().to_vec();
        put_packed(&mut rows, columns.len() as u64);
        rows.resize(rows.len() + images.len() * bitmap_size(columns.len()), 0xff);
        for image in images {
            if image.len() != columns.len() {
                return Err(invalid(format!("the row has {} values for {} columns", image.len(), columns.len())));
            }
            let values = Vec::from_iter(image.iter().map(|value| value.to_value()));
            rows.extend(column::bitmap(values.iter().map(Option::is_none)));
            for (column, value) in columns.iter().zip(&values) {
                column.put(value.as_deref(), &mut rows).map_err(|error| error.in_column(&column.definition.name))?;
            }
        }
        if rows.len() > 1 << 30 {
            return Err(invalid("a server logs no row of over 1 GiB"));
        }
        Ok((table_map(database, name, definition, &columns)?, rows))
    }

    fn begin(&mut self, has_statements: bool) {
        let number = self.file.transactions() + 1;
        let micros = (u64::from(START) + number) * 1_000_000;
        // The file fills in the clock, and the length that follows the commit time.
        let id = [&[has_statements.into()][..], &UUID.to_be_bytes(), &number.to_le_bytes()].concat();
        let data = [&id[..], &[2], &[0; 16], &micros.to_le_bytes(), &VERSION.1.to_le_bytes()].concat();
        let gtid = self.draft(EventType::GTID, data);
        self.file.begin(Some(Draft { seconds: gtid.seconds.saturating_add(1), ..gtid }));
    }

    fn query(&self, sql: &str) -> Vec<u8> {
        let [_, post_header_len, ..] = POST_HEADER_LENS;
        query_data(post_header_len, 1, STATUS_VARS, &self.database, sql)
    }

    fn draft(&self, event_type: EventType, data: Vec<u8>) -> Draft<'static> {
        let seconds = START.saturating_add(self.file.transactions() as u32);
        let (log_pos, flags, post_header_len) = (0, 0, 0);
        Draft { seconds, event_type, server_id: 1, log_pos, flags, has_crc: true, post_header_len, data: data.into() }
    }

    /// Shows an event to the decoder, and fails at a warning.
    fn read(&mut self, draft: &Draft<'_>) -> Result<()> {
        let mut bytes = Vec::new();
        draft.write_to(&mut bytes)?;
        self.decoder.push(bytes);
        let warning = self.decoder.next_event()?.and_then(|event| event.warnings().first().cloned());
        warning.map_or(Ok(()), |warning| Err(invalid(warning.message().to_owned())))
    }
}

fn check_name(name: &str) -> Result<()> {
    let is_valid = (1..=64).contains(&name.chars().count()) && name.len() <= 192 && !name.contains('\0');
    if is_valid { Ok(()) } else { Err(invalid(format!("{name:?} cannot be a name"))) }
}

fn invalid(message: impl Into<std::borrow::Cow<'static, str>>) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}
