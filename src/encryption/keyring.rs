//! The keys that the caller has.

use std::fmt;
use std::sync::Arc;

use zeroize::Zeroizing;

use super::key_file;
use crate::error::Result;

/// The id of a key: a name in MySQL, and a number in MariaDB.
pub(super) type Entry = (String, Zeroizing<Vec<u8>>);

/// The keys of encrypted logs, for [`Options::keyring`](crate::Options::keyring).
///
/// Clones share the keys, which are wiped when the last is dropped.
///
/// ```
/// use binlogue::{Keyring, Options, Reader};
///
/// let mut keyring = Keyring::new();
/// keyring.add(&std::fs::read("testdata/encrypted/mysql84/keyring")?, None)?;
/// let reader = Reader::open("testdata/encrypted/mysql84")?.with_options(Options::new().keyring(keyring));
/// assert!(reader.changes().all(|change| change.is_ok()));
/// # Ok::<(), binlogue::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Keyring {
    files: Vec<Arc<[Entry]>>,
}

impl Keyring {
    /// A keyring with no keys.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the keys in a file's content: a MySQL keyring of the plugin or of the component, or a MariaDB key file.
    /// `password` is used only for an encrypted MariaDB key file; line ends after it do not count.
    ///
    /// Add older keyrings too, since MySQL deletes a key when it rotates it.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if it is none of these, is damaged, holds no key, or needs
    /// another password.
    pub fn add(&mut self, content: &[u8], password: Option<&[u8]>) -> Result<()> {
        self.files.push(key_file::parse(content, password)?.into());
        Ok(())
    }

    /// The key of each file that has this id. Within a file, the last counts.
    pub(super) fn keys<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a [u8]> {
        self.files.iter().filter_map(move |file| file.iter().rfind(|(own, _)| own == id).map(|(_, key)| key.as_slice()))
    }
}

impl fmt::Debug for Keyring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Keyring").finish_non_exhaustive()
    }
}
