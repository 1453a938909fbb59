//! MariaDB encrypts each event after a `Start_encryption` by itself, and leaves its size plain.

use std::fmt;

use aes::cipher::consts::U16;
use aes::cipher::inout::InOutBuf;
use aes::cipher::{BlockCipher, BlockDecrypt, BlockDecryptMut, BlockEncrypt, InnerIvInit, KeyInit, StreamCipherCore};
use aes::{Aes128, Aes192, Aes256};
use nom::Parser;

use super::{Keyring, encrypted};
use crate::decoder::check_crc;
use crate::error::{Error, ErrorKind, Result};
use crate::event::Header;
use crate::wire::{array, byte, le_u32};

/// The server encrypts its binlog with no other key.
const KEY_ID: &str = "1";
const NONCE_LEN: usize = 12;
const SIZE_AT: usize = 9;

#[derive(Clone)]
enum Aes {
    Bits128(Aes128),
    Bits192(Aes192),
    Bits256(Aes256),
}

#[derive(Clone, Copy)]
enum Mode {
    Cbc,
    Ctr,
}

pub(crate) struct EventCipher {
    nonce: [u8; NONCE_LEN],
    /// The file does not record the mode, and several files of keys can have the id. Decrypting the first event
    /// picks the right one.
    candidates: Vec<(Aes, Mode)>,
    is_confirmed: bool,
}

impl EventCipher {
    /// `data` is that of the `Start_encryption`.
    ///
    /// | Bytes | Field                  |
    /// |-------|------------------------|
    /// | 1     | the scheme, 1          |
    /// | 4     | the version of the key |
    /// | 12    | the nonce              |
    pub(crate) fn open(data: &[u8], keyring: &Keyring) -> Result<Self> {
        let (_, (1, 1, nonce)) = (byte, le_u32, array).parse(data)? else {
            let message = "the log is encrypted with another scheme or a rotated key, which a key file cannot give";
            return Err(Error::new(ErrorKind::Unsupported, message));
        };
        let aes = |key: &[u8]| {
            let short = Aes128::new_from_slice(key).map(Aes::Bits128);
            short
                .or(Aes192::new_from_slice(key).map(Aes::Bits192))
                .or(Aes256::new_from_slice(key).map(Aes::Bits256))
                .ok()
        };
        let keys = keyring.keys(KEY_ID).filter_map(aes);
        let candidates = Vec::from_iter(keys.flat_map(|aes| [(aes.clone(), Mode::Cbc), (aes, Mode::Ctr)]));
        if candidates.is_empty() {
            return Err(encrypted(format!(
                "the log is encrypted with MariaDB's key {KEY_ID}, which no key file given has"
            )));
        }
        Ok(Self { nonce, candidates, is_confirmed: false })
    }

    /// Decrypts the event that is at `offset` in its file. Of its first 20 bytes alone, this gives the header.
    pub(crate) fn decrypt(&mut self, event: &mut [u8], offset: u64) -> Result<()> {
        let mut iv = aes::Block::default();
        iv.iter_mut()
            .zip(self.nonce.into_iter().chain((offset as u32).to_le_bytes()))
            .for_each(|(to, from)| *to = from);
        if !self.is_confirmed {
            self.candidates.retain(|(aes, mode)| {
                let mut trial = event.to_vec();
                decrypt_event(aes, *mode, &iv, &mut trial);
                is_sound(&trial, offset)
            });
            self.is_confirmed = true;
        }
        let wrong =
            || encrypted(format!("the log is encrypted, and the key given as MariaDB's key {KEY_ID} is the wrong one"));
        let (aes, mode) = self.candidates.first().ok_or_else(wrong)?;
        decrypt_event(aes, *mode, &iv, event);
        Ok(())
    }
}

/// In a relay log, a `log_pos` is the source's, or 0 in the `Rotate` that comes first.
fn is_sound(event: &[u8], offset: u64) -> bool {
    let is_in_place = |header: Header| [0, (offset as u32).wrapping_add(header.size())].contains(&header.log_pos());
    event.first_chunk().map(Header::new).is_some_and(is_in_place) || check_crc(event).is_ok()
}

/// The server swaps the time with the size, and encrypts all that then follows the size.
fn decrypt_event(aes: &Aes, mode: Mode, iv: &aes::Block, event: &mut [u8]) {
    let Some((time, rest)) = event.split_first_chunk_mut::<4>() else { return };
    let swap = |time: &mut [u8; 4], rest: &mut [u8]| {
        rest.get_mut(SIZE_AT - 4..SIZE_AT).into_iter().for_each(|size| size.swap_with_slice(time));
    };
    swap(time, rest);
    match aes {
        Aes::Bits128(aes) => decrypt_bytes(aes, mode, iv, rest),
        Aes::Bits192(aes) => decrypt_bytes(aes, mode, iv, rest),
        Aes::Bits256(aes) => decrypt_bytes(aes, mode, iv, rest),
    }
    swap(time, rest);
}

fn decrypt_bytes<C>(aes: &C, mode: Mode, iv: &aes::Block, bytes: &mut [u8])
where
    C: BlockCipher<BlockSize = U16> + BlockEncrypt + BlockDecrypt,
{
    match mode {
        Mode::Ctr => {
            _ = ctr::CtrCore::<_, ctr::flavors::Ctr128BE>::inner_iv_init(aes, iv)
                .try_apply_keystream_partial(bytes.into());
        }
        Mode::Cbc => {
            let (blocks, tail) = InOutBuf::from(bytes).into_chunks();
            cbc::Decryptor::inner_iv_init(aes, iv).decrypt_blocks_inout_mut(blocks);
            // There is no padding: what is left over is masked with the encrypted IV.
            let mut mask = *iv;
            aes.encrypt_block(&mut mask);
            tail.into_out().iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
        }
    }
}

impl fmt::Debug for EventCipher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("EventCipher")
    }
}
