//! Judging the GTID set at the top of a binlog, which should be exactly the transactions before that file.

use crate::change::Diagnostics;
use crate::codes::Flavor;
use crate::error::{Error, ErrorKind};
use crate::event::Event;
use crate::position::{Gtid, GtidSet};

/// How much a set holds of the transactions before some place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Coverage {
    /// No file's set has been read yet, or events have been lost since.
    #[default]
    Unknown,
    /// A checkpoint's, which the caller may have made with only some of them.
    Partial,
    Whole,
}

/// What shows that transactions may be missing.
pub(super) enum Finding {
    Loss(Error),
    /// There is a harmless explanation too.
    Doubt(Error),
}

impl Finding {
    /// A loss is a fault where checkpoints are kept, since the next would claim what was lost.
    pub(super) fn report(self, event: &Event, keeps_checkpoints: bool, diagnostics: &mut Diagnostics) {
        match self {
            Self::Loss(loss) if keeps_checkpoints => diagnostics.raise(event.pinpoint(loss)),
            Self::Loss(warning) | Self::Doubt(warning) => diagnostics.warn(event.pinpoint(warning)),
        }
    }
}

/// What is known of the log before a file.
pub(super) struct Before<'a> {
    pub(super) gtids: &'a GtidSet,
    pub(super) coverage: Coverage,
    /// The set at the top of the file before, and that file's last transaction.
    pub(super) top: Option<&'a GtidSet>,
    pub(super) last: Option<Gtid>,
    /// Whether the file before ends with `Rotate` or `Stop`.
    pub(super) is_closed: bool,
    /// Whether the input may start before its checkpoint, as a stream does.
    pub(super) may_repeat: bool,
}

impl Before<'_> {
    pub(super) fn judge(&self, top: &GtidSet) -> Option<Finding> {
        let loss = |kind, message| Some(Finding::Loss(Error::new(kind, message)));
        // MariaDB can drop a domain from its state, so there only the last transaction is certain to stay.
        let was_mysql = |before: &&GtidSet| before.intervals().all(|run| run.start().flavor() == Flavor::MySql);
        let last = GtidSet::from_iter(self.last);
        if let Some(gone) = self.top.filter(was_mysql).into_iter().chain([&last]).find_map(|it| missing_from(top, it)) {
            let message = format!("the GTIDs go back: this file is from before {gone}, so it may be from another log");
            return loss(ErrorKind::MissingFile, message);
        }
        let Some(unseen) = missing_from(self.gtids, top).filter(|_| self.coverage != Coverage::Unknown) else {
            return self.doubt_domains(top);
        };
        if self.coverage == Coverage::Partial && !continues(self.gtids, &unseen) {
            let message = format!("this file comes after {unseen}, which the checkpoint does not hold");
            Some(Finding::Doubt(Error::new(ErrorKind::MissingFile, message)))
        } else if self.is_closed {
            let message = format!(
                "the GTIDs jump: this file comes after {unseen}, which the files before it lack; it may be from \
                 another log, or gtid_purged was set"
            );
            loss(ErrorKind::MissingFile, message)
        } else {
            loss(ErrorKind::Truncated, format!("the file before this one is cut short: it lacks {unseen}"))
        }
    }

    /// A checkpoint does not say which transaction was the last, and MariaDB's numbers can be set out of order.
    fn doubt_domains(&self, top: &GtidSet) -> Option<Finding> {
        let ahead = missing_from(top, self.gtids).filter(|_| self.coverage == Coverage::Partial && !self.may_repeat)?;
        let has_domain = |gtid: &Gtid| gtid.domain_id().is_some_and(|id| top.contains(&Gtid::mariadb(id, 0, 0)));
        let gone = ahead.intervals().map(|run| *run.end()).find(has_domain)?;
        let message = format!("the GTIDs go back: this file is from before {gone}, which the checkpoint holds");
        Some(Finding::Doubt(Error::new(ErrorKind::MissingFile, message)))
    }
}

/// Why a checkpoint's GTIDs cannot be those of the log in which `top` comes after it.
pub(super) fn contradiction(checkpoint: &GtidSet, coverage: Coverage, top: &GtidSet) -> Option<String> {
    let lacking = missing_from(checkpoint, top)?;
    let fits = coverage != Coverage::Whole && !top.intersection(checkpoint).is_empty();
    (!fits).then(|| format!("it lacks {lacking}, from before this file"))
}

/// What `set` lacks of `part`, if anything.
pub(crate) fn missing_from(set: &GtidSet, part: &GtidSet) -> Option<GtidSet> {
    (!part.is_subset(set)).then(|| part.difference(set))
}

/// Whether any of `unseen` carries on a run of `known`.
fn continues(known: &GtidSet, unseen: &GtidSet) -> bool {
    // A MariaDB domain that is ahead comes whole.
    unseen.intervals().any(|run| known.contains(&run.start().previous().unwrap_or(*run.start())))
}
