//! Putting plain bytes in place of encrypted ones, so that the rest of the framer sees an ordinary log.

use bytes::Bytes;

use super::recovery::MAX_AWAITED;
use super::{Framer, State, damaged_size};
use crate::decoder::magic::{self, ENCRYPTED_MAGIC, MAGIC};
use crate::encryption::{EventCipher, FileCipher};
use crate::error::Result;
use crate::event::{Event, Header, LogKind};
use crate::options::Options;

/// At most about this many bytes of small events are decrypted at once.
const RUN_LEN: usize = 128 << 10;

#[derive(Debug)]
pub(super) enum Cipher {
    /// It takes each chunk as it is pushed.
    MySql(Box<FileCipher>),
    /// It takes whole events, as far as [`Framer::plain_until`].
    MariaDb(EventCipher),
}

impl Framer {
    #[inline]
    pub(super) fn decrypt_chunk(&mut self, chunk: Bytes) -> Bytes {
        match self.cipher.as_deref_mut() {
            Some(Cipher::MySql(cipher)) => cipher.decrypt(&chunk).into(),
            _ => chunk,
        }
    }

    /// Takes MySQL's header, if the file starts with one. False if more bytes are needed.
    pub(super) fn open_encrypted_file(&mut self, options: &Options) -> Result<bool> {
        if self.buffer.leftover().starts_with(ENCRYPTED_MAGIC) {
            if !self.buffer.fill(FileCipher::HEADER_LEN + MAGIC.len()) {
                return Ok(false);
            }
            let mut cipher = FileCipher::open(self.buffer.front(), &options.keyring)?;
            self.buffer.advance(FileCipher::HEADER_LEN);
            self.buffer.replace_all(|chunk| cipher.decrypt(chunk).into());
            self.cipher = Some(Box::new(Cipher::MySql(Box::new(cipher))));
        }
        Ok(true)
    }

    /// Takes MariaDB's `Start_encryption`. What is wrong comes after that event, which is sound.
    pub(super) fn start_encryption(&mut self, event: &Event, options: &Options) {
        match EventCipher::open(event.data(), &options.keyring) {
            Ok(cipher) => (self.cipher, self.plain_until) = (Some(Box::new(Cipher::MariaDb(cipher))), self.offset),
            Err(error) => (self.state, self.lock) = (State::Encrypted, Some(error)),
        }
    }

    /// Decrypts the events at the front, if they are MariaDB's and not plain yet. False if more bytes are needed.
    pub(super) fn decrypt_events(&mut self, options: &Options) -> Result<bool> {
        let Some(Cipher::MariaDb(cipher)) = self.cipher.as_deref_mut().filter(|_| self.offset >= self.plain_until)
        else {
            return Ok(true);
        };
        // The framer says what is wrong with any other size.
        let size_at = |bytes: &[u8]| {
            let size = Header::new(bytes.first_chunk().filter(|_| !magic::starts_file(bytes))?).size() as usize;
            (Header::LEN..=options.limits.event_size).contains(&size).then_some(size)
        };
        let Some(size) = size_at(self.buffer.leftover()) else { return Ok(true) };
        if !self.buffer.fill(size) {
            let start = self.buffer.leftover().first_chunk::<{ Header::LEN + 1 }>().copied();
            if let Some(mut start) =
                start.filter(|_| size > MAX_AWAITED && self.buffer.origin().kind == LogKind::Binlog)
            {
                cipher.decrypt(&mut start, self.offset)?;
                let log_pos = start.first_chunk().map_or(0, |header| Header::new(header).log_pos());
                if log_pos != 0 && log_pos != (self.offset as u32).wrapping_add(size as u32) {
                    return Err(damaged_size());
                }
            }
            return Ok(false);
        }
        let (front, mut plain) = (self.buffer.front(), Vec::new());
        while let Some(rest) = front.get(plain.len()..).filter(|_| plain.len() < RUN_LEN)
            && let Some(event) = size_at(rest).and_then(|size| rest.get(..size))
        {
            let start = plain.len();
            plain.extend_from_slice(event);
            cipher.decrypt(plain.get_mut(start..).unwrap_or_default(), self.offset + start as u64)?;
        }
        self.plain_until = self.offset + plain.len() as u64;
        self.buffer.replace_front(plain.into());
        Ok(true)
    }
}
