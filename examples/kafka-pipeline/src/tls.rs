//! TLS for the connections to MySQL.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use mysql::{ClientIdentity, SslOpts};

#[derive(clap::Args)]
pub struct Tls {
    /// As the mysql client's --ssl-mode [default: verify-identity if a file is given, else disabled]
    #[arg(long, value_name = "MODE", ignore_case = true)]
    mysql_ssl_mode: Option<Mode>,
    /// Certificates to trust beside the system's, as PEM
    #[arg(long, value_name = "FILE")]
    mysql_ssl_ca: Option<PathBuf>,
    /// The client's certificate and key, as PKCS #12
    #[arg(long, value_name = "FILE")]
    mysql_ssl_identity: Option<PathBuf>,
    /// The password of that file
    #[arg(long, value_name = "PASSWORD", env = "PIPELINE_MYSQL_SSL_PASSWORD", hide_env_values = true)]
    mysql_ssl_password: Option<String>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, clap::ValueEnum)]
enum Mode {
    Disabled,
    Required,
    #[value(alias = "verify_ca")]
    VerifyCa,
    #[value(alias = "verify_identity")]
    VerifyIdentity,
}

impl Tls {
    pub fn options(&self) -> Result<Option<SslOpts>> {
        let files = Vec::from_iter(self.mysql_ssl_ca.iter().chain(&self.mysql_ssl_identity));
        let mode = self.mysql_ssl_mode.unwrap_or(if files.is_empty() { Mode::Disabled } else { Mode::VerifyIdentity });
        ensure!(files.is_empty() || mode != Mode::Disabled, "--mysql-ssl-mode disabled takes no certificates");
        // The crate would report a missing file as it does a lost connection, and without its name.
        for path in files {
            fs::read(path).with_context(|| format!("reading {}", path.display()))?;
        }
        let password = self.mysql_ssl_password.clone().unwrap_or_default();
        let identity = self.mysql_ssl_identity.clone().map(|path| ClientIdentity::new(path).with_password(password));
        let options = SslOpts::default()
            .with_root_cert_path(self.mysql_ssl_ca.clone())
            .with_client_identity(identity)
            .with_danger_accept_invalid_certs(mode < Mode::VerifyCa)
            .with_danger_skip_domain_validation(mode < Mode::VerifyIdentity);
        Ok((mode != Mode::Disabled).then_some(options))
    }
}
