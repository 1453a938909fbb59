//! A file or a folder for each command.

pub mod check;
pub mod completions;
pub mod events;
pub mod export;
pub mod extract;
pub mod locate;
pub mod mysqlbinlog;
pub mod rows;
pub mod stats;
pub mod txns;
pub mod undo;
