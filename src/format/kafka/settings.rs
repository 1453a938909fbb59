//! Reading the value of a setting.

#[cfg(any(feature = "canal", feature = "maxwell", feature = "tidb"))]
use std::str::FromStr;

use crate::error::{Error, ErrorKind, Result};

pub(super) fn invalid(name: &str, value: &str, expected: &str) -> Error {
    Error::new(ErrorKind::InvalidArgument, format!("`{name}` takes {expected}, not `{value}`"))
}

#[cfg(any(feature = "canal", feature = "debezium", feature = "maxwell"))]
pub(super) fn flag(name: &str, value: &str) -> Result<bool> {
    choice(name, value, &[("true", true), ("false", false)])
}

#[cfg(any(feature = "canal", feature = "maxwell", feature = "tidb"))]
pub(super) fn number<T: FromStr>(name: &str, value: &str) -> Result<T> {
    value.trim().parse().map_err(|_| invalid(name, value, "a number in range"))
}

#[cfg(any(feature = "canal", feature = "debezium", feature = "maxwell"))]
pub(super) fn choice<T: Copy>(name: &str, value: &str, choices: &[(&str, T)]) -> Result<T> {
    let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(value.trim())).map(|&(_, chosen)| chosen);
    chosen.ok_or_else(|| invalid(name, value, &Vec::from_iter(choices.iter().map(|(word, _)| *word)).join(" or ")))
}
