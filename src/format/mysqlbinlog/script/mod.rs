//! The whole output of `mysqlbinlog`, which a server's client can run.

mod binlog;
mod client;
mod load;
mod pass;
mod range;
mod rename;
mod settings;
mod xa;

use self::pass::Pass;
use self::range::Range;
use self::settings::{Base64, Settings};
use crate::error::{Error, ErrorKind, Result};
use crate::format::TimeZone;
use crate::read::Reader;
use crate::select::Selection;

/// Writes what `mysqlbinlog` prints: a script that replays a log through `mysql --binary-mode`.
///
/// ```
/// use binlogue::format::MysqlbinlogScript;
/// use binlogue::{Reader, Selection};
///
/// let mut script = MysqlbinlogScript::new();
/// script.set("rewrite-db", "shop->restored")?;
/// let mut text = Vec::new();
/// let open = || Reader::open("testdata/mysql84-shop/mysql-bin.000001");
/// script.write(open, Selection::new(), |part| Ok(text.extend(part)), |warning| eprintln!("{warning}"))?;
/// assert!(String::from_utf8_lossy(&text).contains("use `restored`"));
/// # Ok::<(), binlogue::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MysqlbinlogScript {
    settings: Settings,
}

impl MysqlbinlogScript {
    /// A script as `mysqlbinlog` prints it with no flags.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one of `mysqlbinlog`'s flags, by its long name: `base64-output`, `database`, `disable-log-bin`,
    /// `force-read`, `idempotent`, `local-load`, `offset`, `rewrite-db`, `server-id`, `set-charset`, `skip-gtids` or
    /// `verbose`. A switch takes `true` or `false`, and `verbose` a count. Each `rewrite-db` adds a rule.
    ///
    /// # Errors
    ///
    /// If there is no such flag, or it cannot have that value.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        self.settings.set(name, value)
    }

    /// Sets the zone of the times in comments. The default is UTC.
    pub fn set_time_zone(&mut self, zone: TimeZone) {
        self.settings.zone = zone;
    }

    /// Gives the script to `print`, in parts. The data of each `LOAD DATA` goes to a file in `local-load`.
    ///
    /// `open` is called twice, as the input is checked before anything is printed. With `base64-output=decode-rows`
    /// the text is for reading, and it is called once. The times in `selection` have `mysqlbinlog`'s meaning: the script
    /// starts at the first event stamped at or after the start, and ends before the first at or after the stop.
    ///
    /// # Errors
    ///
    /// Those of reading and of `print`, and [`ErrorKind::Unsupported`] if a replay would not be exact.
    pub fn write(
        &self,
        mut open: impl FnMut() -> Result<Reader>,
        mut selection: Selection,
        mut print: impl FnMut(&[u8]) -> Result<()>,
        mut warn: impl FnMut(Error),
    ) -> Result<()> {
        let range = Range::take(&self.settings, &mut selection);
        let mut checked = None;
        if self.settings.base64 != Base64::DecodeRows {
            let events = open()?.select(selection.clone());
            checked = Some(Pass::check(&self.settings, range.clone(), &mut warn).run(events)?);
        }
        Pass::print(&self.settings, range, checked, &mut print, &mut warn).run(open()?.select(selection)).map(drop)
    }
}

fn refusal(message: impl Into<std::borrow::Cow<'static, str>>) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}
