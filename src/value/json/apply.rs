//! Applying diffs. Only the containers on a diff's path are taken apart; everything else is copied as it is.

use std::borrow::Cow;
use std::fmt;

use super::Json;
use super::diff::{JsonDiffOperation, JsonDiffs};
use super::layout::{
    Bounds, Budget, Container, Flaw, LARGE_ARRAY, Read, SMALL_ARRAY, SMALL_OBJECT, Stored, header_size, is_inline,
    key_order, word_size,
};
use super::path::{Step, steps};
use super::walk::validate;
use crate::error::Result;

/// A binary JSON document that owns its bytes: the result of [`JsonDiffs::apply`], or a copy of a [`Json`].
#[derive(Clone)]
pub struct JsonBuf {
    bytes: Vec<u8>,
    bounds: Bounds,
}

impl JsonBuf {
    /// The document.
    pub fn as_json(&self) -> Json<'_> {
        Json { bytes: &self.bytes, bounds: self.bounds }
    }
}

impl From<Json<'_>> for JsonBuf {
    fn from(json: Json<'_>) -> Self {
        Self { bytes: json.bytes.to_vec(), bounds: json.bounds }
    }
}

impl fmt::Display for JsonBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.as_json(), f)
    }
}

impl fmt::Debug for JsonBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub(super) fn apply(diffs: JsonDiffs<'_>, before: Json<'_>, bounds: Bounds) -> Result<JsonBuf> {
    let explain = |flaw| bounds.explain(flaw);
    // Checking each input bounds the tree below, and makes the result valid.
    validate(before.stored(), 0, bounds)?;
    let mut root = Node::Closed(before.stored());
    for diff in diffs {
        let diff = diff?;
        let (parent, step, depth) = root.parent_of(diff.path(), bounds).map_err(explain)?;
        let value = diff.value().map_or(Stored::NULL, |value| value.stored());
        validate(value, depth, bounds)?;
        parent.change(diff.operation(), step, Node::Closed(value)).map_err(explain)?;
    }
    let mut budget = bounds.budget(before.as_bytes().len() + diffs.as_bytes().len() + 1);
    let (kind, body) = root.encode(&mut budget).map_err(explain)?;
    Ok(JsonBuf { bytes: [&[kind], &*body].concat(), bounds })
}

enum Node<'a> {
    Closed(Stored<'a>),
    Open(Open<'a>),
}

struct Open<'a> {
    /// `None` for an array.
    keys: Option<Vec<Cow<'a, str>>>,
    values: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    fn open(&mut self) -> Read<&mut Open<'a>> {
        if let Self::Closed(stored @ Stored { kind: ..=LARGE_ARRAY, .. }) = *self {
            let container = Container::new(stored)?;
            let keys = (0..container.count()).map(|index| container.key(index).map(Cow::Borrowed));
            let values = (0..container.count()).map(|index| container.value(index).map(Self::Closed));
            let keys = container.is_object().then(|| keys.collect()).transpose()?;
            *self = Self::Open(Open { keys, values: values.collect::<Read<_>>()? });
        }
        match self {
            Self::Open(open) => Ok(open),
            Self::Closed(_) => Err(Flaw::Mismatch),
        }
    }

    /// The container that the last step of `path` is in, that step, and the number of steps.
    fn parent_of(&mut self, path: &'a str, bounds: Bounds) -> Read<(&mut Open<'a>, Step<'a>, u8)> {
        let mut steps = steps(path);
        // A server logs the whole new value rather than a diff of `$`.
        let mut last = steps.next().flatten().ok_or(Flaw::Path)?;
        let (mut parent, mut depth) = (self.open()?, bounds.descend(0)?);
        for step in steps {
            let index = parent.find(&last)?.map_err(|_| Flaw::Mismatch)?;
            last = step.ok_or(Flaw::Path)?;
            parent = parent.values.get_mut(index).ok_or(Flaw::Mismatch)?.open()?;
            depth = bounds.descend(depth)?;
        }
        Ok((parent, last, depth))
    }

    /// The type byte and the bytes after it.
    fn encode(&self, budget: &mut Budget) -> Read<(u8, Cow<'a, [u8]>)> {
        match self {
            Self::Closed(stored) => {
                let bytes = stored.own_bytes()?;
                // A walk skips a document's unused bytes, but a copy must count them against the budget.
                budget.spend(bytes.len())?;
                Ok((stored.kind, bytes.into()))
            }
            Self::Open(open) => open.encode(budget).map(|(kind, bytes)| (kind, bytes.into())),
        }
    }
}

impl<'a> Open<'a> {
    /// As in a binary search: where `step` is, or else where it would be inserted.
    fn find(&self, step: &Step<'_>) -> Read<Result<usize, usize>> {
        let len = self.values.len();
        match (&self.keys, step) {
            (Some(keys), Step::Key(wanted)) => {
                Ok(keys.binary_search_by(|key| key_order(key.as_bytes(), wanted.as_bytes())))
            }
            (None, &Step::Index(index)) => Ok(if index < len { Ok(index) } else { Err(len) }),
            (None, &Step::FromEnd(index)) => Ok(if index < len { Ok(len - 1 - index) } else { Err(0) }),
            _ => Err(Flaw::Mismatch),
        }
    }

    fn change(&mut self, operation: JsonDiffOperation, step: Step<'a>, value: Node<'a>) -> Read<()> {
        match (operation, self.find(&step)?, &mut self.keys, step) {
            (JsonDiffOperation::Replace, Ok(index), ..) => *self.values.get_mut(index).ok_or(Flaw::Mismatch)? = value,
            (JsonDiffOperation::Insert, Ok(index) | Err(index), None, _) => self.values.insert(index, value),
            (JsonDiffOperation::Insert, Err(index), Some(keys), Step::Key(key)) => {
                keys.insert(index, key);
                self.values.insert(index, value);
            }
            (JsonDiffOperation::Remove, Ok(index), keys, _) => {
                if let Some(keys) = keys {
                    keys.remove(index);
                }
                self.values.remove(index);
            }
            _ => return Err(Flaw::Mismatch),
        }
        Ok(())
    }

    fn encode(&self, budget: &mut Budget) -> Read<(u8, Vec<u8>)> {
        let values = self.values.iter().map(|value| value.encode(budget)).collect::<Read<Vec<_>>>()?;
        container(self.keys.as_deref(), &values)
    }
}

/// The type byte and the bytes of an object, or with no keys an array, from those of its values.
pub(super) fn container(keys: Option<&[Cow<'_, str>]>, values: &[(u8, Cow<'_, [u8]>)]) -> Read<(u8, Vec<u8>)> {
    let (object, keys) = (keys.is_some(), keys.unwrap_or_default());
    let apart = |large| values.iter().filter(move |(kind, _)| !is_inline(*kind, large)).map(|(_, bytes)| bytes);
    let size = |large| {
        let lengths = keys.iter().map(|key| key.len()).chain(apart(large).map(|bytes| bytes.len()));
        lengths.fold(header_size(values.len(), object, large), usize::saturating_add)
    };
    let large = size(false) > u16::MAX.into();
    let size = size(large);
    u32::try_from(size).map_err(|_| Flaw::TooLong)?;

    let mut out = Vec::with_capacity(size);
    let word = |number: usize| (number as u32).to_le_bytes().into_iter().take(word_size(large));
    out.extend(word(values.len()).chain(word(size)));
    let mut offset = header_size(values.len(), object, large);
    for key in keys {
        out.extend(word(offset).chain(u16::try_from(key.len()).map_err(|_| Flaw::TooLong)?.to_le_bytes()));
        offset += key.len();
    }
    for (kind, bytes) in values {
        out.push(*kind);
        if is_inline(*kind, large) {
            out.extend(bytes.iter().copied().chain([0; 3]).take(word_size(large)));
        } else {
            out.extend(word(offset));
            offset += bytes.len();
        }
    }
    keys.iter().for_each(|key| out.extend_from_slice(key.as_bytes()));
    apart(large).for_each(|bytes| out.extend_from_slice(bytes));
    Ok((if object { SMALL_OBJECT } else { SMALL_ARRAY } | u8::from(large), out))
}
