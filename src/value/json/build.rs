//! From JSON text to the stored form.

use std::borrow::Cow;

use serde_json::Value;

use super::apply::container;
use super::layout::{DOUBLE, INT16, INT32, INT64, LITERAL, STRING, UINT64, key_order};

/// As deep as a server goes.
const MAX_DEPTH: usize = 100;

/// `None` if a server would refuse the text.
pub(crate) fn json_from_text(text: &str) -> Option<Vec<u8>> {
    let (kind, bytes) = stored(&serde_json::from_str(text).ok()?, 1)?;
    Some([&[kind], &*bytes].concat())
}

fn stored(value: &Value, depth: usize) -> Option<(u8, Cow<'static, [u8]>)> {
    let inner = |value| stored(value, depth + 1).filter(|_| depth < MAX_DEPTH);
    let (kind, bytes) = match value {
        Value::Null => (LITERAL, vec![0]),
        Value::Bool(flag) => (LITERAL, vec![if *flag { 1 } else { 2 }]),
        Value::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(number @ -0x8000..0x8000), _) => (INT16, (number as i16).to_le_bytes().into()),
            (Some(number @ -0x8000_0000..0x8000_0000), _) => (INT32, (number as i32).to_le_bytes().into()),
            (Some(number), _) => (INT64, number.to_le_bytes().into()),
            (_, Some(number)) => (UINT64, number.to_le_bytes().into()),
            _ => (DOUBLE, number.as_f64()?.to_le_bytes().into()),
        },
        Value::String(text) => {
            let (mut bytes, mut len) = (Vec::new(), text.len());
            while len >= 0x80 {
                bytes.push(len as u8 | 0x80);
                len >>= 7;
            }
            (STRING, [&bytes, &[len as u8][..], text.as_bytes()].concat())
        }
        Value::Array(values) => container(None, &values.iter().map(inner).collect::<Option<Vec<_>>>()?).ok()?,
        Value::Object(members) => {
            let mut members = Vec::from_iter(members);
            members.sort_by(|(one, _), (other, _)| key_order(one.as_bytes(), other.as_bytes()));
            let keys = Vec::from_iter(members.iter().map(|(key, _)| Cow::from(*key)));
            container(Some(&keys), &members.iter().map(|(_, value)| inner(value)).collect::<Option<Vec<_>>>()?).ok()?
        }
    };
    Some((kind, bytes.into()))
}
