//! An event as a checkpoint holds it: with all that it needs from the events before it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Block, CRC_LEN, Event, FormatDescription, Header, LogKind, Origin};
use crate::options::Options;
use crate::table::Table;

/// What an event that waits for its commit is to become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub(crate) enum HeldAs {
    Rows,
    /// Rows whose SQL is the last `Sql` before them.
    RowsWithSql,
    Sql,
    Statement,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SavedEvent {
    file: Option<String>,
    offset: u64,
    end_offset: u64,
    in_payload: bool,
    has_crc: bool,
    pub(crate) role: HeldAs,
    /// The data of the `Format_desc`; empty if the input had none.
    format: Hex,
    /// The data of a rows event's `Table_map`.
    table_map: Option<Hex>,
    bytes: Hex,
}

impl SavedEvent {
    pub(crate) fn new(event: &Event, role: HeldAs) -> Self {
        Self {
            file: event.file().map(Into::into),
            offset: event.offset(),
            end_offset: event.end_offset(),
            in_payload: event.is_in_payload(),
            has_crc: event.origin().crc_len > 0,
            role,
            format: Hex(event.format().data.to_vec()),
            table_map: event.table().map(|table| Hex(table.table_map.to_vec())),
            bytes: Hex(event.as_bytes().to_vec()),
        }
    }
}

/// Turns saved events back into events, which share their tables and origins as they did when they were read.
pub(crate) struct Restorer<'a> {
    /// A prepared transaction locks its tables, so this schema is still the one that it was written under.
    options: Options,
    tables: BTreeMap<(&'a Hex, &'a Hex), Arc<Table>>,
    last: Option<(&'a SavedEvent, Arc<Origin>)>,
}

impl<'a> Restorer<'a> {
    pub(crate) fn new(options: Options) -> Self {
        Self { options, tables: BTreeMap::new(), last: None }
    }

    pub(crate) fn restore(&mut self, saved: &'a SavedEvent) -> Result<Event> {
        let message = "a prepared XA transaction in the checkpoint is damaged";
        self.event(saved).ok_or_else(|| Error::new(ErrorKind::Malformed, message))
    }

    fn event(&mut self, saved: &'a SavedEvent) -> Option<Event> {
        let origin = self.origin(saved)?;
        let table = match &saved.table_map {
            Some(table_map) => Some(self.table(saved, table_map, &origin.format)?),
            None => None,
        };
        let block = Arc::new(Block { bytes: saved.bytes.0.clone().into(), origin, extras: None });
        Event::in_block(block, 0, table, saved.offset).filter(|event| event.size as usize == saved.bytes.0.len())
    }

    fn origin(&mut self, saved: &'a SavedEvent) -> Option<Arc<Origin>> {
        let has_own_bytes = saved.end_offset.wrapping_sub(saved.offset) == saved.bytes.0.len() as u64;
        let span = (!has_own_bytes || saved.in_payload).then_some(saved.offset..saved.end_offset);
        let source = |event: &'a SavedEvent| (&event.file, &event.format, event.has_crc, event.in_payload);
        if let Some((last, origin)) = &self.last
            && source(last) == source(saved)
            && origin.span == span
        {
            return Some(Arc::clone(origin));
        }
        let format = match saved.format.0.as_slice() {
            [] => FormatDescription::assumed(saved.has_crc),
            data => FormatDescription::parse(Header::new(&[0; Header::LEN]), data).ok()?,
        };
        let origin = Arc::new(Origin {
            file: saved.file.as_deref().map(Into::into),
            format: Arc::new(format),
            crc_len: if saved.has_crc { CRC_LEN } else { 0 },
            inflated_size: self.options.limits.inflated_size,
            span,
            in_payload: saved.in_payload,
            kind: LogKind::Binlog,
            in_use: false,
        });
        self.last = Some((saved, Arc::clone(&origin)));
        Some(origin)
    }

    fn table(&mut self, saved: &'a SavedEvent, table_map: &'a Hex, format: &FormatDescription) -> Option<Arc<Table>> {
        let key = (table_map, &saved.format);
        if !self.tables.contains_key(&key) {
            let post_header_len = format.post_header_len(EventType::TABLE_MAP);
            let mut table = Table::parse(&table_map.0, post_header_len, format.server, &self.options).ok()?;
            table.complete(&mut self.options, |_| ());
            self.tables.insert(key, Arc::new(table));
        }
        self.tables.get(&key).cloned()
    }
}

/// Bytes that are saved as hexadecimal text, which any serde format can hold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Hex(Vec<u8>);

#[cfg(feature = "serde")]
impl serde::Serialize for Hex {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let digits = self.0.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        serializer.serialize_str(&digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect::<String>())
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Hex {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let digit = |digit: u8| char::from(digit).to_digit(16);
        let byte = |pair: &[u8]| Some((digit(*pair.first()?)? << 4 | digit(*pair.get(1)?)?) as u8);
        let bytes = String::deserialize(deserializer)?.as_bytes().chunks(2).map(byte).collect::<Option<_>>();
        bytes.map(Self).ok_or_else(|| serde::de::Error::custom("the bytes of an event are not hexadecimal"))
    }
}
