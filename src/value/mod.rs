//! Column values, one file per family.

mod bit_field;
mod charset;
mod compare;
mod construct;
mod convert;
mod decimal;
mod float;
mod geometry;
mod int;
#[cfg(feature = "regex")]
pub(crate) mod java;
mod json;
mod labels;
pub(crate) mod number_text;
mod owned;
#[cfg(feature = "serde")]
pub(crate) mod serde;
mod string;
mod temporal;
pub(crate) mod temporal_layout;
#[cfg(feature = "chrono")]
mod to_chrono;
#[cfg(feature = "rust_decimal")]
mod to_rust_decimal;
#[allow(clippy::module_inception, reason = "each file is named after its type")]
mod value;
mod vector;

#[cfg(feature = "builder")]
pub(crate) use self::json::build::json_from_text;
pub use charset::{Charset, Collation};
pub use decimal::Decimal;
pub(crate) use decimal::DecimalLayout;
#[cfg(any(feature = "regex", feature = "sql"))]
pub(crate) use float::Shortest;
#[cfg(feature = "json")]
pub(crate) use float::{put_double, put_float};
pub use geometry::Geometry;
pub use int::{Bit, Int};
#[cfg(feature = "json")]
pub(crate) use json::put_escaped;
pub(crate) use json::short_word;
pub use json::{
    Json, JsonArray, JsonBuf, JsonDiff, JsonDiffIter, JsonDiffOperation, JsonDiffs, JsonObject, JsonValue, JsonVisitor,
};
pub(crate) use labels::Labels;
pub use labels::{Enum, Label, Set};
pub use owned::OwnedValue;
pub use string::Str;
pub(crate) use string::{Storage, StrStyle, put_hex};
pub use temporal::{Date, DateTime, Time, Timestamp};
pub use value::Value;
#[cfg(feature = "json")]
pub(crate) use value::diff_verb;
pub use vector::Vector;
