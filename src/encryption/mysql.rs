//! MySQL encrypts a whole file as one stream, behind a header that offsets do not count.

use std::fmt;

use aes::Aes256;
use aes::cipher::block_padding::NoPadding;
use aes::cipher::{BlockDecryptMut, KeyIvInit, StreamCipher};
use ctr::Ctr64BE;
use nom::Parser;
use sha2::{Digest, Sha512};
use zeroize::Zeroizing;

use super::{Keyring, encrypted};
use crate::decoder::MAGIC;
use crate::error::{Error, ErrorKind, Result};
use crate::wire::{array, byte, prefixed};

#[derive(Clone)]
pub(crate) struct FileCipher(Ctr64BE<Aes256>);

impl FileCipher {
    pub(crate) const HEADER_LEN: usize = 512;

    /// `start` is the header and at least four more bytes, which show whether a key is the right one.
    ///
    /// | Bytes    | Field                                        |
    /// |----------|----------------------------------------------|
    /// | 4, 1     | `fd 62 69 6e`, and the version, 1            |
    /// | 1, 1 + n | tag 1, and the id of the master key          |
    /// | 1, 32    | tag 2, and the file's password, under that   |
    /// | 1, 16    | tag 3, and the IV for the password           |
    pub(crate) fn open(start: &[u8], keyring: &Keyring) -> Result<Self> {
        let fields = (array::<4>, byte, byte, prefixed(1), byte, array::<32>, byte, array::<16>).parse(start);
        let (id, password, iv) = match fields? {
            (_, (_, 1, 1, id, 2, password, 3, iv)) => (String::from_utf8_lossy(id), password, iv),
            _ => {
                return Err(Error::new(
                    ErrorKind::Malformed,
                    "the encryption header is damaged, or of a later version",
                ));
            }
        };
        let first = start.get(Self::HEADER_LEN..Self::HEADER_LEN + MAGIC.len()).unwrap_or_default();
        let mut ciphers = keyring.keys(&id).filter_map(|key| Self::new(key, password, &iv));
        ciphers.find(|cipher| cipher.clone().decrypt(first) == MAGIC).ok_or_else(|| {
            let name = id.escape_debug();
            encrypted(match keyring.keys(&id).next() {
                Some(_) => format!("the log is encrypted, and the key given as {name} is the wrong one"),
                None => format!("the log is encrypted with the key {name}, which no keyring given has"),
            })
        })
    }

    fn new(master_key: &[u8], password: [u8; 32], iv: &[u8]) -> Option<Self> {
        let mut password = Zeroizing::new(password);
        let unwrapping = cbc::Decryptor::<Aes256>::new_from_slices(master_key, iv).ok()?;
        let hash = Zeroizing::new(<[u8; 64]>::from(Sha512::digest(
            unwrapping.decrypt_padded_mut::<NoPadding>(&mut *password).ok()?,
        )));
        // The rest of the counter block is the number of the block.
        let counter = Zeroizing::new([hash.get(32..40)?, &[0; 8]].concat());
        Ctr64BE::new_from_slices(hash.get(..32)?, &counter).ok().map(Self)
    }

    /// Takes the bytes that follow those before.
    pub(crate) fn decrypt(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut plain = bytes.to_vec();
        // The counter has 64 bits, so it never runs out.
        _ = self.0.try_apply_keystream(&mut plain);
        plain
    }
}

impl fmt::Debug for FileCipher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("FileCipher")
    }
}
