//! One pass over a log, which every way to read shares: events in, the steps of selected transactions out.

mod bounds;
mod cursor;
mod locate;
mod overlap;
mod position_watch;
mod reach;
mod resumption;
mod scanner;
mod search;
mod selected;
mod source;
mod top_set;

pub(crate) use scanner::{Scan, Scanner};
pub(crate) use search::Search;
pub use selected::SelectedEvents;
pub(crate) use source::{Fetch, Pushed, Source};
pub(crate) use top_set::missing_from;
