//! An event as a checkpoint holds it: with all that it needs from the events before it.

use std::sync::Arc;

use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{CRC_LEN, Event, FormatDescription, Header, LogKind, Origin};
use crate::options::Options;
use crate::table::Table;

/// What an event that waits for its commit is to become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub(crate) enum Role {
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
    pub(crate) role: Role,
    /// The data of the `Format_desc`; empty if the input had none.
    format: Hex,
    /// The data of a rows event's `Table_map`.
    table_map: Option<Hex>,
    bytes: Hex,
}

impl SavedEvent {
    pub(crate) fn new(event: &Event, role: Role) -> Self {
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

    /// A prepared transaction locks its tables, so the schema in `options` is still the one that it was written under.
    pub(crate) fn restore(&self, options: &mut Options) -> Result<Event> {
        let damaged = || Error::new(ErrorKind::Malformed, "a prepared XA transaction in the checkpoint is damaged");
        let format = match self.format.0.as_slice() {
            [] => FormatDescription::assumed(self.has_crc),
            data => FormatDescription::parse(Header::new(&[0; Header::LEN]), data).map_err(|_| damaged())?,
        };
        let compile = |Hex(table_map): &Hex| {
            let mut table =
                Table::parse(table_map, format.post_header_len(EventType::TABLE_MAP), format.server, options)?;
            table.complete(options);
            Ok(Arc::new(table))
        };
        let table = self.table_map.as_ref().map(compile).transpose().map_err(|_: Error| damaged())?;
        let origin = Origin {
            file: self.file.as_deref().map(Into::into),
            format: Arc::new(format),
            crc_len: if self.has_crc { CRC_LEN } else { 0 },
            inflated_size: options.limits.inflated_size,
            span: Some(self.offset..self.end_offset),
            in_payload: self.in_payload,
            kind: LogKind::Binlog,
            in_use: false,
        };
        Event::from_parts(self.bytes.0.clone().into(), Arc::new(origin), table, self.offset).ok_or_else(damaged)
    }
}

/// Bytes that are saved as hexadecimal text, which any serde format can hold.
#[derive(Clone, Debug, PartialEq, Eq)]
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
