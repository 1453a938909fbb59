//! Finding one transaction in a sequence of files, without decoding rows.

use std::path::Path;

use super::{Scan, Scanner, Search};
use crate::change::{Target, Transaction};
use crate::error::{ErrorKind, Result};
use crate::event::LogKind;
use crate::position::GtidSet;
#[cfg(feature = "canal")]
use crate::position::{CanalCursor, Position};
use crate::read::Reader;

#[cfg_attr(not(feature = "canal"), allow(dead_code, reason = "only Canal's cursor needs more than the transaction"))]
struct Found {
    transaction: Transaction,
    gtids_before: GtidSet,
    is_relay_log: bool,
}

impl Reader {
    /// Finds a transaction. Its [`file`](Transaction::file) and [`offset`](Transaction::offset) are a safe place to
    /// start reading. Call it before the first event is read.
    ///
    /// A GTID or a position goes straight to its file, except in relay logs and encrypted logs. A time reads from the start, since
    /// times can go backwards.
    ///
    /// ```
    /// use binlogue::{Reader, Target};
    ///
    /// let reader = Reader::open("testdata/mysql84-shop/mysql-bin.000002")?;
    /// let transaction = reader.locate(Target::Position("mysql-bin.000002:1100".parse()?))?;
    /// assert_eq!(transaction.offset(), 677);
    /// # Ok::<(), binlogue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::BadPosition`] if there is none; the message says what the input does hold. Also if the log is
    /// damaged before it.
    pub fn locate(self, target: Target) -> Result<Transaction> {
        Ok(self.find_target(&target, false)?.transaction)
    }

    /// As [`locate`](Self::locate), but gives a cursor from which Canal sends that transaction first. The cursor
    /// holds the GTIDs before it. [`CanalCursor::new`] explains `host` and `port`.
    ///
    /// # Errors
    ///
    /// As `locate`, and for a relay log or an input with no name, where a position would mean nothing to Canal.
    #[cfg(feature = "canal")]
    pub fn locate_for_canal(self, target: Target, host: &str, port: u16) -> Result<CanalCursor> {
        let Found { transaction, gtids_before, is_relay_log } = self.find_target(&target, true)?;
        let Some(file) = transaction.file().filter(|_| !is_relay_log) else {
            let message = "a Canal cursor needs the server's own binlog, as a file under its own name";
            return Err(crate::Error::new(ErrorKind::InvalidArgument, message));
        };
        let (position, millis) = (Position::new(file, transaction.offset()), transaction.commit_time().seconds());
        Ok(CanalCursor::new(host, port, position, transaction.server_id(), u64::from(millis) * 1000)
            .with_gtids(gtids_before))
    }

    fn find_target(mut self, target: &Target, keeps_gtids: bool) -> Result<Found> {
        if let Some(position) = target.position() {
            let named = self.unopened().find(|(name, _)| *name == position.file());
            if named.is_some_and(|(_, path)| gtids_before(path).is_some()) {
                self.skip_to_file(position.file());
            }
        } else if let Some((_, path)) = self.unopened().take_while(|(_, path)| is_at_or_after(target, path)).last()
            // On a miss everything is read, so that odd GTIDs cannot mislead and the error describes the whole input.
            && let Ok(found) = Self::open(path).and_then(|reader| reader.search(target, keeps_gtids))
        {
            return Ok(found);
        }
        self.search(target, keeps_gtids)
    }

    fn search(mut self, target: &Target, keeps_gtids: bool) -> Result<Found> {
        let mut scanner = Scanner::new(false).surviving_faults();
        let mut search = Search::new(target.clone(), &mut scanner);
        let mut gtids_before = GtidSet::new();
        loop {
            match scanner.scan(&mut self) {
                Ok(Scan::Step(step)) => {
                    // If the step also ends its transaction, that has no GTID, so the set is still the one before it.
                    if step.starts && keeps_gtids {
                        gtids_before.clone_from(scanner.gtids());
                    }
                    if search.is_found(step, &scanner)? {
                        let is_relay_log = scanner.event.origin().kind == LogKind::RelayLog;
                        return Ok(Found {
                            transaction: scanner.grammar.transaction().clone(),
                            gtids_before,
                            is_relay_log,
                        });
                    }
                }
                Ok(Scan::Paused) => {}
                Ok(Scan::Waiting | Scan::End) => return Err(search.not_found()),
                // GTIDs can jump, and the target may well come after that.
                Err(error) if error.kind() == ErrorKind::MissingFile && !scanner.is_done() => {}
                Err(error) => return Err(error),
            }
        }
    }
}

/// Whether the top of the file shows that the target is in no earlier one.
fn is_at_or_after(target: &Target, path: &Path) -> bool {
    !matches!(target, Target::Time(_)) && gtids_before(path).is_some_and(|gtids| !target.is_among(&gtids))
}

/// The GTIDs before a binlog. `None` for a relay log, which may start inside a transaction, and for a pipe.
fn gtids_before(path: &Path) -> Option<GtidSet> {
    if path.as_os_str() == "-" || !path.is_file() {
        return None;
    }
    let mut events = Reader::open(path).ok()?.map_while(Result::ok);
    events.next().filter(|format| format.origin().kind != LogKind::RelayLog)?;
    events.next()?.top_set().unwrap_or(Ok(GtidSet::new())).ok()
}
