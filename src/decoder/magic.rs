//! The four bytes that start a file.

use crate::codes::EventType;
use crate::error::{Error, ErrorKind, Result};
use crate::event::Header;

pub(crate) const MAGIC: [u8; 4] = *b"\xfebin";
pub(super) const ENCRYPTED_MAGIC: &[u8] = b"\xfdbin";

pub(crate) fn verify(start: &[u8]) -> Result<()> {
    match start {
        _ if start.starts_with(&MAGIC) => Ok(()),
        _ if start.starts_with(ENCRYPTED_MAGIC) => Err(encrypted()),
        [0xfe, 0xfe, 0x0d, 0x01, ..] => {
            Err(Error::new(ErrorKind::Unsupported, "this is MariaDB's InnoDB-based binlog, which is not supported"))
        }
        _ => {
            Err(Error::new(ErrorKind::NotBinlog, "this is not a binlog: it does not start with the bytes fe 62 69 6e"))
        }
    }
}

/// Whether these are the first bytes of a log, even of one that cannot be read.
pub(crate) fn is_log(start: &[u8]) -> bool {
    !verify(start).is_err_and(|error| error.kind() == ErrorKind::NotBinlog)
}

pub(super) fn encrypted() -> Error {
    let message =
        "the log is encrypted; reading it takes a Reader or a Decoder with binlogue's cargo feature `encryption`";
    Error::new(ErrorKind::Encrypted, message)
}

/// Whether what was read as an event's header is the start of another file, joined on by `cat`.
///
/// The magic bytes are also a second in 2028, so the `Format_desc` that follows them has to be there too.
#[inline(always)]
pub(super) fn starts_file(front: &[u8]) -> bool {
    match front.split_first_chunk() {
        Some((&MAGIC, [_, _, _, _, code, _, _, _, _, s0, s1, 0, 0, ..])) => {
            let size = usize::from(u16::from_le_bytes([*s0, *s1]));
            EventType(*code) == EventType::FORMAT_DESCRIPTION && (Header::LEN + 57..512).contains(&size)
        }
        _ => false,
    }
}
