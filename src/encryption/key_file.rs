//! The files in which servers keep their keys. No message quotes them.

use aes::Aes256;
use aes::cipher::block_padding::Pkcs7;
use aes::cipher::{BlockDecryptMut, KeyIvInit};
use nom::Parser;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::keyring::Entry;
use crate::error::{Error, ErrorKind, Result};
use crate::wire::{le_u64, saturate, take};

const PLUGIN_V1: &[u8] = b"Keyring file version:1.0";
const PLUGIN_V2: &[u8] = b"Keyring file version:2.0";
const PLUGIN_MASK: &[u8] = b"*305=Ljt0*!@$Hnm(*-9-w;:";
const SALTED: &[u8] = b"Salted__";
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// MariaDB reads no more of a password's file.
const MAX_PASSWORD: usize = 256;

pub(super) fn parse(content: &[u8], password: Option<&[u8]>) -> Result<Vec<Entry>> {
    let text = content.strip_prefix(BYTE_ORDER_MARK).unwrap_or(content).trim_ascii_start();
    let entries = if let Some(rest) = content.strip_prefix(PLUGIN_V2) {
        let signed = rest.split_last_chunk::<32>().and_then(|(rest, sum)| Some((rest.strip_suffix(b"EOF")?, sum)));
        signed.filter(|(records, sum)| Sha256::digest(records)[..] == sum[..]).and_then(|(records, _)| plugin(records))
    } else if let Some(rest) = content.strip_prefix(PLUGIN_V1) {
        rest.strip_suffix(b"EOF").and_then(plugin)
    } else if let Some(sealed) = content.strip_prefix(SALTED) {
        let password = password.ok_or_else(|| invalid("the key file is encrypted, and needs its password"))?;
        let wrong = "the password does not open the key file; only `openssl enc -aes-256-cbc -md sha1` is supported";
        Some(unseal(sealed, password).and_then(|text| lines(&text)).ok_or_else(|| invalid(wrong))?)
    } else if text.starts_with(b"{") {
        component(text)
    } else {
        Some(
            lines(text)
                .ok_or_else(|| invalid("this is no MySQL keyring, and no MariaDB key file of `id;hex` lines"))?,
        )
    };
    let entries = entries.ok_or_else(|| invalid("the keyring is damaged"))?;
    if entries.is_empty() { Err(invalid("the file holds no key")) } else { Ok(entries) }
}

/// The records of the plugin `keyring_file`.
///
/// | Bytes | Field                                                  |
/// |-------|--------------------------------------------------------|
/// | 8     | the record's size, padding included                    |
/// | 4 × 8 | the lengths of the id, the type, the user and the key  |
/// | rest  | those four, with the key masked                        |
fn plugin(mut records: &[u8]) -> Option<Vec<Entry>> {
    let mut entries = Vec::new();
    while !records.is_empty() {
        let (record, rest) = records.split_at_checked(saturate(le_u64(records).ok()?.1))?;
        let (fields, (_, id, kind, user, key)) = (le_u64, le_u64, le_u64, le_u64, le_u64).parse(record).ok()?;
        let [id, kind, user, key] = [id, kind, user, key].map(|len| take(saturate(len)));
        let (_, (id, _, _, masked)) = (id, kind, user, key).parse(fields).ok()?;
        let key = masked.iter().zip(PLUGIN_MASK.iter().cycle()).map(|(byte, mask)| byte ^ mask).collect();
        entries.push((String::from_utf8_lossy(id).into_owned(), Zeroizing::new(key)));
        records = rest;
    }
    Some(entries)
}

/// The JSON of `component_keyring_file`.
fn component(text: &[u8]) -> Option<Vec<Entry>> {
    #[derive(serde::Deserialize)]
    struct File<'a> {
        #[serde(borrow)]
        elements: Vec<Element<'a>>,
    }
    #[derive(serde::Deserialize)]
    struct Element<'a> {
        data_id: String,
        /// Borrowed, so that no copy is left unwiped.
        data: &'a str,
    }
    let file: File<'_> = serde_json::from_slice(text).ok()?;
    file.elements.into_iter().map(|element| Some((element.data_id, unhex(element.data.as_bytes())?))).collect()
}

/// MariaDB's lines of `id;hex`.
fn lines(text: &[u8]) -> Option<Vec<Entry>> {
    let entry = |line: &[u8]| {
        let (id, rest) = line.split_at(line.iter().position(|&byte| byte == b';')?);
        let id: u32 = str::from_utf8(id).ok()?.parse().ok()?;
        let digits = rest.get(1..)?.split(|byte| !byte.is_ascii_hexdigit()).next()?;
        Some((id.to_string(), unhex(digits).filter(|key| matches!(key.len(), 16 | 24 | 32))?))
    };
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty() && !line.starts_with(b"#")).map(entry).collect()
}

/// Undoes `openssl enc -aes-256-cbc -md sha1`.
fn unseal(sealed: &[u8], password: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
    let (salt, sealed) = sealed.split_first_chunk::<8>()?;
    let len = password.iter().rposition(|byte| !matches!(byte, b'\r' | b'\n')).map_or(0, |last| last + 1);
    let password = password.get(..len.min(MAX_PASSWORD))?;
    let mut derived = Zeroizing::new(Vec::with_capacity(3 * Sha1::output_size()));
    for _ in 0..3 {
        let last = derived.rchunks(Sha1::output_size()).next().unwrap_or_default();
        let next = Sha1::new().chain_update(last).chain_update(password).chain_update(salt).finalize();
        derived.extend_from_slice(&next);
    }
    let mut text = Zeroizing::new(sealed.to_vec());
    let cipher = cbc::Decryptor::<Aes256>::new_from_slices(derived.get(..32)?, derived.get(32..48)?).ok()?;
    let len = cipher.decrypt_padded_mut::<Pkcs7>(&mut text).ok()?.len();
    text.truncate(len);
    Some(text)
}

fn unhex(digits: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
    let mut key = Zeroizing::new(vec![0; digits.len() / 2]);
    hex::decode_to_slice(digits, &mut key).ok().map(|()| key)
}

fn invalid(message: &'static str) -> Error {
    Error::new(ErrorKind::InvalidArgument, message)
}
