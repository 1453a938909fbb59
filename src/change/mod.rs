//! Sans-IO: events in, transactions and their changes out.

mod approach;
mod checkpoint;
mod control;
mod item;
mod progress;
mod saved_event;
mod savepoint_name;
mod search;
mod shortcut;
#[cfg(feature = "serde")]
mod stored;
mod tracker;
mod transaction;
mod warnings;
mod window;

pub(crate) use approach::Approach;
pub use checkpoint::Checkpoint;
pub(crate) use control::{Control, first_word};
pub use item::{Change, ChangeKind};
pub(crate) use progress::PreparedXa;
pub use progress::Progress;
pub(crate) use saved_event::{Role, SavedEvent};
pub use search::Target;
pub(crate) use search::{Found, Search};
pub(crate) use shortcut::Shortcut;
pub use tracker::Tracker;
pub use transaction::Transaction;
pub(crate) use warnings::Warnings;
pub(crate) use window::Window;
