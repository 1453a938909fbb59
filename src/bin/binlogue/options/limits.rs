//! `--limit`

use binlogue::{Error, ErrorKind, Limits, Result};

#[derive(clap::Args)]
pub struct LimitOptions {
    /// Change a limit that an error names, such as inflated_size=3000000000; repeat for more
    #[arg(long = "limit", value_name = "NAME=N")]
    limits: Vec<String>,
}

impl LimitOptions {
    pub fn limits(&self) -> Result<Limits> {
        let mut limits = Limits::default();
        for setting in &self.limits {
            set(&mut limits, setting).ok_or_else(|| {
                Error::new(
                    ErrorKind::InvalidArgument,
                    format!("--limit: {setting:?} is not a limit and a number for it"),
                )
            })?;
        }
        Ok(limits)
    }
}

fn set(limits: &mut Limits, setting: &str) -> Option<()> {
    let (name, number) = setting.split_once('=')?;
    let number: usize = number.parse().ok()?;
    match name {
        "event_size" => limits.event_size = number,
        "inflated_size" => limits.inflated_size = number,
        "zstd_window" => limits.zstd_window = number,
        "json_depth" => limits.json_depth = number.try_into().ok()?,
        "json_expansion" => limits.json_expansion = number.try_into().ok()?,
        "columns" => limits.columns = number,
        "cached_tables" => limits.cached_tables = number,
        "table_memory" => limits.table_memory = number,
        "prepared_xa" => limits.prepared_xa = number,
        "savepoints" => limits.savepoints = number,
        "held_in_memory" => limits.held_in_memory = number,
        _ => return None,
    }
    Some(())
}
