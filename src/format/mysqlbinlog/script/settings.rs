//! The flags, and the lines that they add at the two ends of a script.

use std::path::PathBuf;

use crate::error::{Error, ErrorKind, Result};
use crate::format::TimeZone;
use crate::format::mysqlbinlog::events::Renames;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Base64 {
    #[default]
    Auto,
    Never,
    DecodeRows,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Settings {
    pub(super) zone: TimeZone,
    pub(super) verbosity: u8,
    pub(super) base64: Base64,
    pub(super) database: Option<String>,
    pub(super) renames: Renames,
    pub(super) offset: u64,
    /// 0 is any.
    pub(super) server_id: u32,
    pub(super) skips_gtids: bool,
    pub(super) is_forced: bool,
    pub(super) is_idempotent: bool,
    pub(super) load_folder: Option<PathBuf>,
    disables_log: bool,
    charset: Option<String>,
}

impl Settings {
    pub(super) fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let invalid =
            |expected| Error::new(ErrorKind::InvalidArgument, format!("--{name}: {value:?} is not {expected}"));
        let switch = || match value.to_ascii_lowercase().as_str() {
            "true" | "on" | "1" => Ok(true),
            "false" | "off" | "0" => Ok(false),
            _ => Err(invalid("true or false")),
        };
        match name {
            "base64-output" => {
                // As in the original, the start of a word is enough.
                let modes = [("auto", Base64::Auto), ("never", Base64::Never), ("decode-rows", Base64::DecodeRows)];
                let start = value.to_ascii_lowercase();
                let mode = modes.into_iter().find(|(word, _)| !start.is_empty() && word.starts_with(&start));
                self.base64 = mode.ok_or_else(|| invalid("auto, never or decode-rows"))?.1;
            }
            "database" => self.database = Some(value.to_owned()),
            "disable-log-bin" => self.disables_log = switch()?,
            "force-read" => self.is_forced = switch()?,
            "idempotent" => self.is_idempotent = switch()?,
            "local-load" => self.load_folder = Some(value.into()),
            "offset" => self.offset = value.parse().map_err(|_| invalid("a number"))?,
            "rewrite-db" => {
                let is_name = |name: &str| (1..=64).contains(&name.chars().count()) && !name.contains('\0');
                let names = value.split_once("->").map(|(old, new)| (old.trim(), new.trim()));
                let names = names.filter(|(old, new)| is_name(old) && is_name(new));
                let (old, new) = names.ok_or_else(|| invalid("of the form 'OLD->NEW'"))?;
                self.renames.0.insert(old.to_owned(), new.to_owned());
            }
            "server-id" => self.server_id = value.parse().map_err(|_| invalid("a number"))?,
            "set-charset" if !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_alphanumeric()) => {
                self.charset = Some(value.to_owned());
            }
            "set-charset" => return Err(invalid("the name of a character set")),
            "skip-gtids" => self.skips_gtids = switch()?,
            "verbose" => self.verbosity = value.parse().map_err(|_| invalid("a count"))?,
            _ => return Err(Error::new(ErrorKind::InvalidArgument, format!("the script has no setting `{name}`"))),
        }
        Ok(())
    }

    pub(super) fn put_opening(&self, out: &mut Vec<u8>) {
        put!(out, "# The proper term is pseudo_replica_mode, but we use this compatibility alias\n");
        put!(out, "# to make the statement usable on server versions 8.0.24 and older.\n");
        put!(out, "/*!50530 SET @@SESSION.PSEUDO_SLAVE_MODE=1*/;\n");
        if self.disables_log {
            put!(out, "/*!32316 SET @OLD_SQL_LOG_BIN=@@SQL_LOG_BIN, SQL_LOG_BIN=0*/;\n");
        }
        put!(out, "/*!50003 SET @OLD_COMPLETION_TYPE=@@COMPLETION_TYPE,COMPLETION_TYPE=0*/;\n");
        if let Some(charset) = &self.charset {
            put!(out, "\n");
            CHARSET_VARIABLES.into_iter().for_each(|name| put!(out, "/*!40101 SET @OLD_", name, "=@@", name, " */;\n"));
            put!(out, "/*!40101 SET NAMES ", charset.as_str(), " */;\n");
        }
        if self.is_idempotent {
            put!(out, "/*!50700 SET @@SESSION.RBR_EXEC_MODE=IDEMPOTENT*/;\n\n");
        }
        put!(out, "DELIMITER /*!*/;\n");
    }

    pub(super) fn put_closing(&self, out: &mut Vec<u8>) {
        put!(out, "DELIMITER ;\n# End of log file\n/*!50003 SET COMPLETION_TYPE=@OLD_COMPLETION_TYPE*/;\n");
        if self.disables_log {
            put!(out, "/*!32316 SET SQL_LOG_BIN=@OLD_SQL_LOG_BIN*/;\n");
        }
        if self.charset.is_some() {
            CHARSET_VARIABLES.into_iter().for_each(|name| put!(out, "/*!40101 SET ", name, "=@OLD_", name, " */;\n"));
        }
        put!(out, "/*!50530 SET @@SESSION.PSEUDO_SLAVE_MODE=0*/;\n");
        if self.is_idempotent {
            put!(out, "/*!50700 SET @@SESSION.RBR_EXEC_MODE=STRICT*/;\n");
        }
    }
}

const CHARSET_VARIABLES: [&str; 3] = ["CHARACTER_SET_CLIENT", "CHARACTER_SET_RESULTS", "COLLATION_CONNECTION"];
