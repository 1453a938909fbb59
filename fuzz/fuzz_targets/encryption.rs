//! Reads a keyring, and an encrypted log with it. The result must not depend on how the bytes arrive.
//!
//! The input is the keyring's length in two bytes, the keyring, and the log.

#![no_main]

use binlogue::{Keyring, Reader};
use binlogue_fuzz::inspect::{self, MAX_EVENTS};
use binlogue_fuzz::{Trickle, dice, is_compressed, options};

const PASSWORD: &[u8] = include_bytes!("../../testdata/encrypted/mariadb-ctr-192-sealed/password");

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((len, rest)) = data.split_first_chunk() else { return };
    let (keys, log) = rest.split_at(rest.len().min(u16::from_le_bytes(*len).into()));
    let mut keyring = Keyring::new();
    inspect::report(keyring.add(keys, (!data.len().is_multiple_of(16)).then_some(PASSWORD)));
    if is_compressed(log) {
        return;
    }
    let options = options(&mut dice(log)).verify_checksums(data.len().is_multiple_of(2)).keyring(keyring);
    let read =
        |reader: Reader| Vec::from_iter(reader.with_options(options.clone()).take(MAX_EVENTS).map(inspect::summary));
    assert_eq!(read(Reader::from_bytes(log.to_vec())), read(Reader::from_read(Trickle::new(log, dice(log)))));
});
