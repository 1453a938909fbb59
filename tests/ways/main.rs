//! Every public way to read a log agrees with every other, on each log in `testdata` and with random selections.
//!
//! Other tests compare `Reader::changes` with the servers. `PROPTEST_CASES` sets the tries for each log.

#[path = "../common/mod.rs"]
mod common;

mod agreement;
mod input;
mod reconnection;
mod run;
