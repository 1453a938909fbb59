//! Noticing that a selection's GTIDs lie outside the input.

use crate::codes::Flavor;
use crate::error::{Error, ErrorKind};
use crate::position::{Gtid, GtidSet};

/// The GTIDs that the input spans.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach<'a> {
    /// Those before its first file, if it says.
    pub(super) earlier: Option<&'a GtidSet>,
    /// Those, and the ones that have been read.
    pub(super) passed: &'a GtidSet,
}

impl Reach<'_> {
    /// `is_whole` is whether the input was read to its end.
    pub(crate) fn warnings(self, include: Option<&GtidSet>, exclude: Option<&GtidSet>, is_whole: bool) -> Vec<Error> {
        let none = GtidSet::new();
        let (earlier, included) = (self.earlier.unwrap_or(&none), include.unwrap_or(&none));
        let excluded = exclude.unwrap_or(&none);
        let wanted = included.difference(excluded);
        // Where the input has none of them, the warning of an empty selection says more.
        let is_partial = !wanted.intersection(&self.passed.difference(earlier)).is_empty();
        let mut messages = Vec::new();
        // A MariaDB GTID is a place, and an input may start anywhere before a stop.
        let before = wanted.intersection(earlier);
        if is_partial && ends(&before).any(|gtid| gtid.flavor() == Flavor::MySql) {
            messages.push(format!("the selected GTIDs {before} are before the input"));
        }
        let after = wanted.difference(self.passed);
        if is_partial && is_whole && !after.is_empty() {
            messages.push(format!("the input ends without the selected GTIDs {after}"));
        }
        for start in ends(excluded).filter(|gtid| gtid.flavor() == Flavor::MariaDb) {
            let first = ends(earlier).find(|last| last.is_of_source(&start) && last.number() > start.number());
            messages.extend(first.map(|it| format!("the input starts after {it}, so it lacks what follows {start}")));
        }
        if !excluded.is_empty() && !ends(excluded).any(|it| ends(self.passed).any(|own| own.is_of_source(&it))) {
            messages.push(format!("{excluded} leaves nothing out, as no transaction that was read is of its source"));
        }
        messages
            .into_iter()
            .map(|it| Error::new(ErrorKind::BadPosition, format!("{:.1000}", it.replace('\n', ""))))
            .collect()
    }
}

/// The last GTID of each run.
fn ends(gtids: &GtidSet) -> impl Iterator<Item = Gtid> {
    gtids.intervals().map(|run| *run.end())
}
