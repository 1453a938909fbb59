//! Every public way to read a log agrees with every other, on each log in `testdata` and with random selections.
//!
//! Other tests compare `Reader::changes` with the servers. `PROPTEST_CASES` sets the tries for each log, and
//! `BINLOGUE_CASE` keeps them to the logs whose path holds its text.

mod agreement;
mod input;
mod reconnection;
mod run;
mod split;
