//! The keys and ciphers of encrypted logs. Each wipes itself when dropped, and shows nothing in `Debug`.

mod key_file;
mod keyring;
mod mariadb;
mod mysql;

pub use keyring::Keyring;
pub(crate) use mariadb::EventCipher;
pub(crate) use mysql::FileCipher;

use crate::error::{Error, ErrorKind};

fn encrypted(message: String) -> Error {
    Error::new(ErrorKind::Encrypted, message)
}
