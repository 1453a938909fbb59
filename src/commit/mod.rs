//! Committed changes: holding a transaction until its outcome is known, in memory or in a file.

mod buffer;
mod changes;
mod driver;
mod file_window;
mod queue;
mod reread;
mod savepoints;
mod seeker;
mod spill;
mod stream;
mod xa;

pub use changes::Changes;
pub use seeker::Seeker;
pub use stream::ChangeDecoder;
