//! What the commands write with: standard output, the terminal and messages.

pub mod assumptions;
pub mod colour;
pub mod json;
pub mod progress;
pub mod report;
pub mod stdout;
