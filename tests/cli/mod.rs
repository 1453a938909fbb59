//! The command line.

mod checkpoint_file;
mod checkpoint_sidecar;
#[cfg(unix)]
mod docs;
mod events;
mod locate;
mod rows;
mod schema_history;
mod selection;
mod stats;
mod txns;
mod undo;
mod usage;
mod warnings;
