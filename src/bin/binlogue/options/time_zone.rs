//! `--time-zone`

use binlogue::{Error, ErrorKind, Result};

use crate::options::time::Zone;

#[derive(Clone, clap::Args)]
pub struct ZoneOption {
    /// A name such as Asia/Shanghai, +08:00, UTC or local [default: local for times given with no offset, UTC for
    /// times printed]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    time_zone: Option<String>,
}

impl ZoneOption {
    pub fn is_given(&self) -> bool {
        self.time_zone.is_some()
    }

    /// Local by default, as in mysqlbinlog.
    pub fn for_arguments(&self) -> Result<Zone> {
        self.or("local")
    }

    pub fn for_output(&self) -> Result<Zone> {
        self.or("UTC")
    }

    fn or(&self, default: &str) -> Result<Zone> {
        Zone::new(self.time_zone.as_deref().unwrap_or(default))
            .map_err(|error| Error::new(ErrorKind::InvalidArgument, format!("--time-zone: {error}")))
    }
}
