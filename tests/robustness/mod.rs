//! Damaged, hostile and unusual input.

pub mod build;
mod crc_runs;
mod damage;
#[cfg(feature = "cli")]
mod drafts;
#[cfg(feature = "cli")]
mod export;
mod images;
mod large;
#[cfg(target_os = "linux")]
mod limits;
mod names;
mod outcome;
#[cfg(feature = "cli")]
mod output;
mod round_trips;
#[cfg(feature = "cli")]
mod scripts;
#[cfg(feature = "cli")]
mod threads;
mod transactions;
mod unusual;
mod vendors;
