//! Sans-IO: events in, transactions and their changes out.

#[expect(clippy::module_inception, reason = "each file is named after the type that it holds")]
mod change;
mod checkpoint;
mod control;
mod diagnostics;
mod grammar;
mod progress;
mod queue;
mod saved_event;
mod savepoint_name;
mod statement;
mod step;
#[cfg(feature = "serde")]
mod stored;
mod target;
mod tracker;
mod transaction;

pub(crate) use self::diagnostics::Diagnostics;
#[cfg(any(feature = "mysqlbinlog", feature = "sql"))]
pub(crate) use self::diagnostics::pasted_warning;
pub use change::{Change, ChangeKind};
pub use checkpoint::Checkpoint;
pub(crate) use control::Control;
pub(crate) use grammar::{Grammar, incident_error};
pub(crate) use progress::PreparedXa;
pub use progress::Progress;
pub(crate) use queue::{ChangeQueue, Detail};
pub(crate) use saved_event::{HeldAs, Restorer, SavedEvent};
pub(crate) use statement::{hides_rows, is_dml, names_from, targets_of, tokens_of};
pub(crate) use step::{End, Role, Stage, Step};
pub use target::Target;
pub use tracker::Tracker;
pub use transaction::Transaction;
