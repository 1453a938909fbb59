//! The `Format_desc` event, which says how the events after it are laid out.

use std::array;

use nom::Parser;

use super::Header;
use crate::codes::{EventType, Flavor};
use crate::error::{Error, ErrorKind, Fault, Result};
use crate::server::Server;
use crate::value::Timestamp;
use crate::wire::{array, byte, le_u16, le_u32};

/// The bytes of the body that come before the table of post-header lengths.
const FIXED_LEN: usize = 57;
/// The checksum algorithm and the CRC.
const FOOTER_LEN: usize = 5;

/// The `Format_desc` event: which server wrote the log, and whether its events have CRCs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatDescription {
    server_version: Box<str>,
    pub(crate) server: Server,
    created: u32,
    /// By type code.
    post_header_lens: [u8; 256],
    /// `None` if the server is too old to have written the footer.
    pub(crate) algorithm: Option<u8>,
    in_use: bool,
    /// What it was parsed from, for a checkpoint to save.
    pub(crate) data: Box<[u8]>,
}

impl FormatDescription {
    pub(crate) const CRC32: u8 = 1;

    /// `data` is all that follows the header.
    ///
    /// | Bytes | Field                                              |
    /// |-------|----------------------------------------------------|
    /// | 2     | binlog version                                     |
    /// | 50    | server version, padded with NULs                   |
    /// | 4     | the time, if the server has just started           |
    /// | 1     | header length                                      |
    /// | n     | post-header length for each event type, from 1     |
    /// | 1, 4  | checksum algorithm and CRC, even if that is "none" |
    pub(crate) fn parse(header: Header, data: &[u8]) -> Result<Self> {
        let (rest, (binlog_version, version, created, header_len)) = (le_u16, array::<50>, le_u32, byte).parse(data)?;
        if (binlog_version, usize::from(header_len)) != (4, Header::LEN) {
            let message = format!("binlog version {binlog_version} with {header_len}-byte headers is not supported");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let version = String::from_utf8_lossy(version.split(|&byte| byte == 0).next().unwrap_or_default());
        let mut server = Server::from_version(&version);
        // A version string can be set at will, but only MariaDB has event types from 160.
        if rest.len() >= usize::from(EventType::ANNOTATE_ROWS.0) {
            server.flavor = Flavor::MariaDb;
        }
        // The event's entry for itself also shows the footer, so damage to the version cannot turn CRCs off.
        let own_len = rest.get(usize::from(EventType::FORMAT_DESCRIPTION.0) - 1).copied().map(usize::from);
        let has_footer = server.version >= if server.is_mariadb() { [5, 3, 0] } else { [5, 6, 1] }
            || own_len.is_some_and(|len| len + FOOTER_LEN == FIXED_LEN + rest.len());
        let (post_header_lens, algorithm) = match rest.split_last_chunk::<FOOTER_LEN>() {
            _ if !has_footer => (rest, None),
            Some((lens, [algorithm, ..])) => (lens, Some(*algorithm)),
            None => return Err(Fault::Short.into()),
        };
        Ok(Self {
            server_version: version.into(),
            server,
            created,
            post_header_lens: array::from_fn(|code| post_header_lens.get(code.wrapping_sub(1)).copied().unwrap_or(0)),
            algorithm,
            in_use: header.flags() & Header::IN_USE != 0,
            data: data.into(),
        })
    }

    /// What to go by before a `Format_desc` has come: at the start of a stream, or in pasted text.
    pub(crate) fn assumed(has_checksums: bool) -> Self {
        let usual_len = |code| match EventType(code) {
            EventType::QUERY | EventType::QUERY_COMPRESSED => 13,
            EventType::EXECUTE_LOAD_QUERY => 26,
            EventType::ROTATE => 8,
            EventType::INCIDENT => 2,
            EventType::APPEND_BLOCK | EventType::DELETE_FILE | EventType::BEGIN_LOAD_QUERY => 4,
            _ => 0,
        };
        Self {
            server_version: "".into(),
            server: Server::default(),
            created: 0,
            post_header_lens: array::from_fn(|code| usual_len(code as u8)),
            algorithm: Some(has_checksums.into()),
            in_use: false,
            data: Box::default(),
        }
    }

    /// The server's version string, such as `8.4.2`. Empty if the input has had no `Format_desc`.
    pub fn server_version(&self) -> &str {
        &self.server_version
    }

    /// MySQL or MariaDB.
    #[inline]
    pub fn flavor(&self) -> Flavor {
        self.server.flavor
    }

    /// When the server started, if this is the first file since.
    pub fn startup_time(&self) -> Option<Timestamp> {
        (self.created != 0).then(|| Timestamp::from_seconds(self.created))
    }

    /// Whether events end in a CRC32.
    #[inline]
    pub fn has_checksums(&self) -> bool {
        matches!(self.algorithm, Some(Self::CRC32))
    }

    /// Whether the file was not closed: its server is still writing it, or crashed.
    pub fn is_in_use(&self) -> bool {
        self.in_use
    }

    #[inline]
    pub(crate) fn post_header_len(&self, event_type: EventType) -> u8 {
        self.post_header_lens.get(usize::from(event_type.0)).copied().unwrap_or(0)
    }
}
