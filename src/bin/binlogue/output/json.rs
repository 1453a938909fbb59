//! Writing JSON straight into the output.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Write;

/// A value that can be written as JSON.
pub trait Json: Sized {
    fn put(self, out: &mut Vec<u8>);

    fn is_null(&self) -> bool {
        false
    }

    fn into_bytes(self) -> Vec<u8> {
        let mut out = Vec::new();
        self.put(&mut out);
        out
    }
}

/// Appends `,"key":value` for each field. [`object`] puts the braces around them.
macro_rules! fields {
    ($out:expr, $($key:literal: $value:expr),+ $(,)?) => {{$(
        $out.extend_from_slice(concat!(",\"", $key, "\":").as_bytes());
        $crate::output::json::Json::put($value, $out);
    )+}};
}

/// The same without the nulls: a field that was not logged has no key.
macro_rules! logged_fields {
    ($out:expr, $($key:literal: $value:expr),+ $(,)?) => {{$(
        match $value {
            value if $crate::output::json::Json::is_null(&value) => {}
            value => $crate::output::json::fields!($out, $key: value),
        }
    )+}};
}

pub(crate) use {fields, logged_fields};

/// An object of the fields that `put` appends.
pub fn object(put: impl FnOnce(&mut Vec<u8>)) -> impl Json {
    Written(|out: &mut Vec<u8>| enclose(*b"{}", put, out))
}

pub fn array(items: impl IntoIterator<Item: Json>) -> impl Json {
    let put = |out: &mut Vec<u8>| {
        for item in items {
            out.push(b',');
            item.put(out);
        }
    };
    Written(|out: &mut Vec<u8>| enclose(*b"[]", put, out))
}

/// Each member starts with a comma, and the first of those becomes the opening bracket.
fn enclose([opening, closing]: [u8; 2], put: impl FnOnce(&mut Vec<u8>), out: &mut Vec<u8>) {
    let start = out.len();
    put(out);
    match out.get_mut(start) {
        Some(comma) => *comma = opening,
        None => out.push(opening),
    }
    out.push(closing);
}

/// A string that can need no escape, such as a time or a GTID.
pub fn plain(text: impl Display) -> impl Json {
    Written(move |out: &mut Vec<u8>| _ = write!(out, "\"{text}\""))
}

/// Whatever its function writes.
pub struct Written<F>(pub F);

impl<F: FnOnce(&mut Vec<u8>)> Json for Written<F> {
    fn put(self, out: &mut Vec<u8>) {
        self.0(out);
    }
}

impl<T: Json> Json for Option<T> {
    fn put(self, out: &mut Vec<u8>) {
        match self {
            Some(value) => value.put(out),
            None => out.extend_from_slice(b"null"),
        }
    }

    fn is_null(&self) -> bool {
        self.is_none()
    }
}

macro_rules! by_serde_json {
    ($($type:ty),+) => {$(
        impl Json for $type {
            #[inline]
            fn put(self, out: &mut Vec<u8>) {
                // Neither these types nor a `Vec` can fail.
                let _ = serde_json::to_writer(out, &self);
            }
        }
    )+};
}

by_serde_json!(bool, u8, u16, u32, u64, usize, i64, f64, &str, &String, String, Cow<'_, str>);
