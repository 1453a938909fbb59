//! [`Error`] as the error of nom's combinators.

use std::any::Any;
use std::fmt::Display;

use nom::Needed;
use nom::error::{ContextError, FromExternalError, ParseError};

use crate::error::{Error, ErrorKind};

/// The input may be sound, but is not for this parser.
pub(super) fn mismatch(message: String) -> nom::Err<Error> {
    nom::Err::Error(Error::new(ErrorKind::InvalidArgument, message))
}

impl ParseError<&[u8]> for Error {
    fn from_error_kind(_: &[u8], kind: nom::error::ErrorKind) -> Self {
        match kind {
            nom::error::ErrorKind::Complete => Self::new(ErrorKind::Truncated, "the input ends early"),
            _ => Self::new(ErrorKind::Malformed, format!("the input does not fit the parser {}", kind.description())),
        }
    }

    fn append(_: &[u8], _: nom::error::ErrorKind, cause: Self) -> Self {
        cause
    }
}

impl ContextError<&[u8]> for Error {}

/// An `Error` stays as it is, and any other becomes [`ErrorKind::Conversion`].
impl<E: Display + 'static> FromExternalError<&[u8], E> for Error {
    fn from_external_error(_: &[u8], _: nom::error::ErrorKind, error: E) -> Self {
        let own = (&error as &dyn Any).downcast_ref::<Self>().cloned();
        own.unwrap_or_else(|| Self::new(ErrorKind::Conversion, error.to_string()))
    }
}

/// `Incomplete` becomes [`ErrorKind::Truncated`].
impl From<nom::Err<Self>> for Error {
    fn from(error: nom::Err<Self>) -> Self {
        match error {
            nom::Err::Error(error) | nom::Err::Failure(error) => error,
            nom::Err::Incomplete(Needed::Size(len)) => {
                Self::new(ErrorKind::Truncated, format!("the input ends at least {len} bytes early"))
            }
            nom::Err::Incomplete(Needed::Unknown) => Self::new(ErrorKind::Truncated, "the input ends early"),
        }
    }
}
