//! `--keyring`

use std::path::{Path, PathBuf};

use binlogue::{Error, ErrorKind, Keyring, Result};
use zeroize::Zeroizing;

#[derive(clap::Args)]
pub struct KeyFiles {
    /// The keys of encrypted logs: a MySQL keyring or a MariaDB key file; repeatable
    #[arg(long, value_name = "FILE")]
    keyring: Vec<PathBuf>,
    /// The file that holds the password of an encrypted MariaDB key file
    #[arg(long, value_name = "FILE", requires = "keyring")]
    keyring_password_file: Option<PathBuf>,
}

impl KeyFiles {
    pub fn load(&self) -> Result<Keyring> {
        let password = self.keyring_password_file.as_deref().map(read).transpose()?;
        let mut keyring = Keyring::new();
        for path in &self.keyring {
            keyring.add(&read(path)?, password.as_deref().map(Vec::as_slice)).map_err(|error| about(path, &error))?;
        }
        Ok(keyring)
    }
}

fn read(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    std::fs::read(path).map(Zeroizing::new).map_err(|error| about(path, &error))
}

fn about(path: &Path, cause: &dyn std::error::Error) -> Error {
    Error::new(ErrorKind::InvalidArgument, format!("{}: {cause}", path.display()))
}
