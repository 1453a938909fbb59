//! An event on its way to bytes.

use std::borrow::Cow;

use crate::codes::EventType;
#[cfg(any(feature = "mysqlbinlog", feature = "undo"))]
use crate::error::Fault;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{CRC_LEN, Event, FormatDescription, Header};
#[cfg(any(feature = "mysqlbinlog", feature = "undo"))]
use crate::wire::{byte, le_u16};

/// An event that can still be edited: it has no length and no CRC yet.
#[derive(Clone, Debug)]
pub(crate) struct Draft<'a> {
    pub(crate) seconds: u32,
    pub(crate) event_type: EventType,
    pub(crate) server_id: u32,
    pub(crate) log_pos: u32,
    pub(crate) flags: u16,
    /// Whether it will end in a CRC. That starts as its `Format_desc` says, also inside a compressed transaction.
    pub(crate) has_crc: bool,
    pub(super) post_header_len: u8,
    /// The bytes between the header and the CRC.
    pub(super) data: Cow<'a, [u8]>,
}

impl<'a> Draft<'a> {
    /// The event as it was selected, in the form that a `BINLOG` statement takes: inflated, and with only the rows
    /// that the selection kept. It borrows the bytes unless they have to change.
    pub(crate) fn of(event: &'a Event) -> Result<Self> {
        if let Some(rows) = event.rows()? {
            return Self::of_rows(rows);
        }
        let logged = Self::as_logged(event);
        Ok(match event.event_type() {
            EventType::FORMAT_DESCRIPTION => Self::of_format(event)?,
            EventType::QUERY_COMPRESSED => {
                event.body()?; // This inflates it.
                let data = event.expanded(|| Err(Event::cannot_expand()))?.into();
                Self { event_type: EventType::QUERY, data, ..logged }
            }
            _ => logged,
        })
    }

    /// The `Format_desc` in force at any event, without the in-use flag.
    pub(crate) fn of_format(event: &'a Event) -> Result<Self> {
        let FormatDescription { data, algorithm, .. } = event.format();
        // It has a CRC even if the events after it have none.
        let has_crc = algorithm.is_some();
        let len = data.len().checked_sub(if has_crc { CRC_LEN } else { 0 }).filter(|&len| len > 0);
        let data = len.and_then(|len| data.get(..len)).ok_or_else(|| {
            event.pinpoint(Error::new(ErrorKind::Unsupported, "the input has no Format_desc to say what wrote it"))
        })?;
        let log_pos = (Event::FIRST_OFFSET as usize + Header::LEN + event.format().data.len()) as u32;
        let event_type = EventType::FORMAT_DESCRIPTION;
        Ok(Self { event_type, log_pos, flags: 0, has_crc, data: data.into(), ..Self::as_logged(event) })
    }

    pub(super) fn as_logged(event: &'a Event) -> Self {
        let header = event.header();
        Self {
            seconds: header.seconds,
            event_type: header.event_type(),
            server_id: header.server_id(),
            log_pos: header.log_pos(),
            flags: header.flags(),
            has_crc: event.format().has_checksums(),
            post_header_len: event.post_header_len(),
            data: event.data().into(),
        }
    }

    /// A new event with the time and the server of `event`.
    pub(crate) fn beside(event: &Event, event_type: EventType, data: impl Into<Cow<'a, [u8]>>) -> Self {
        let Draft { seconds, server_id, log_pos, has_crc, .. } = Draft::as_logged(event);
        let post_header_len = event.format().post_header_len(event_type);
        Self { seconds, event_type, server_id, log_pos, flags: 0, has_crc, post_header_len, data: data.into() }
    }

    pub(super) fn borrowed(&self) -> Draft<'_> {
        Draft { data: Cow::Borrowed(&self.data), ..*self }
    }

    /// The same draft, free of its event.
    pub(crate) fn into_owned(self) -> Draft<'static> {
        Draft { data: self.data.into_owned().into(), ..self }
    }

    /// The size of the table id that starts a `Table_map` and a rows event.
    pub(super) fn table_id_len(&self) -> usize {
        if self.post_header_len == 6 { 4 } else { 6 }
    }

    /// Renames the database of a `Table_map`, or the default database of a statement, whose SQL stays as it is.
    /// Other events have none.
    #[cfg(any(feature = "mysqlbinlog", feature = "undo"))]
    pub(crate) fn rename_database(&mut self, name: &str) -> Result<()> {
        let (len_at, name_at) = match self.event_type {
            EventType::TABLE_MAP => (self.table_id_len() + 2, self.table_id_len() + 3),
            EventType::QUERY | EventType::EXECUTE_LOAD_QUERY => {
                let (_, status_len) = le_u16(self.data.get(11..).unwrap_or_default())?;
                let least = if self.event_type == EventType::QUERY { 13 } else { 26 };
                (8, usize::from(self.post_header_len.max(least)) + usize::from(status_len))
            }
            _ => return Ok(()),
        };
        // From 251 on, the length in a `Table_map` would be the start of a longer number.
        let len = u8::try_from(name.len()).ok().filter(|&len| len < 251 && !name.contains('\0'));
        let len = len.ok_or_else(|| Error::new(ErrorKind::InvalidArgument, "a database cannot have that name"))?;
        let (_, old_len) = byte(self.data.get(len_at..).unwrap_or_default())?;
        let tail = self.data.get(name_at + usize::from(old_len)..).ok_or(Fault::Short)?;
        let mut data = [self.data.get(..name_at).unwrap_or_default(), name.as_bytes(), tail].concat();
        *data.get_mut(len_at).ok_or(Fault::Short)? = len;
        self.data = data.into();
        Ok(())
    }

    /// The bytes that it will take, with its header and CRC.
    pub(crate) fn size(&self) -> usize {
        Header::LEN + self.data.len() + if self.has_crc { CRC_LEN } else { 0 }
    }

    /// Appends the whole event, with its length and CRC.
    pub(crate) fn write_to(&self, out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        out.extend_from_slice(&self.header()?);
        out.extend_from_slice(&self.data);
        if self.has_crc {
            let crc = crc32fast::hash(out.get(start..).unwrap_or_default());
            out.extend_from_slice(&crc.to_le_bytes());
        }
        Ok(())
    }

    pub(super) fn header(&self) -> Result<[u8; Header::LEN]> {
        let size = u32::try_from(self.size())
            .map_err(|_| Error::new(ErrorKind::Unsupported, "an event of 4 GiB or more cannot be written"))?;
        let [[t0, t1, t2, t3], [i0, i1, i2, i3], [s0, s1, s2, s3], [p0, p1, p2, p3]] =
            [self.seconds, self.server_id, size, self.log_pos].map(u32::to_le_bytes);
        let [f0, f1] = self.flags.to_le_bytes();
        Ok([t0, t1, t2, t3, self.event_type.0, i0, i1, i2, i3, s0, s1, s2, s3, p0, p1, p2, p3, f0, f1])
    }
}

/// The data of a `Query`, whose post-header is padded to `post_header_len`. The database's name and the status
/// variables must be short enough for their lengths.
pub(super) fn query_data(
    post_header_len: u8,
    thread_id: u32,
    status_vars: &[u8],
    database: &str,
    sql: &str,
) -> Vec<u8> {
    let status_len = (status_vars.len() as u16).to_le_bytes();
    let mut data = [&thread_id.to_le_bytes()[..], &[0, 0, 0, 0, database.len() as u8, 0, 0], &status_len].concat();
    data.resize(data.len().max(post_header_len.into()), 0);
    data.extend([status_vars, database.as_bytes(), &[0], sql.as_bytes()].concat());
    data
}

#[cfg(test)]
mod tests {
    use super::Draft;
    use crate::Reader;

    #[test]
    fn unedited_events_come_out_as_the_server_wrote_them() {
        let path = "testdata/mysql84-shop/mysql-bin.000001";
        let mut out = b"\xfebin".to_vec();
        for event in Reader::open(path).unwrap() {
            Draft::of(&event.unwrap()).unwrap().write_to(&mut out).unwrap();
        }
        assert_eq!(out, std::fs::read(path).unwrap());
    }
}
