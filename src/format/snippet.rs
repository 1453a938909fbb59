//! Text that is worked out once and written often.

use std::sync::Arc;

use crate::digits::Sink;
use crate::event::Event;

#[derive(Clone, Debug)]
pub(super) enum Snippet {
    /// Copied with one fixed-size move.
    Short([u8; 32], u8),
    Long(Vec<u8>),
}

impl Snippet {
    pub(super) fn new(text: Vec<u8>) -> Self {
        let mut short = [0; 32];
        let Some(room) = short.get_mut(..text.len()) else { return Self::Long(text) };
        room.copy_from_slice(&text);
        Self::Short(short, text.len() as u8)
    }

    #[inline(always)]
    pub(super) fn put(&self, out: &mut Vec<u8>) {
        match self {
            Self::Short(text, len) => out.put_first(*text, (*len).into()),
            Self::Long(text) => out.extend_from_slice(text),
        }
    }
}

/// The last event's file, escaped. A copy avoids false sharing with the reference count beside the event's own.
#[derive(Clone, Debug, Default)]
pub(super) struct FileName {
    name: Option<Arc<str>>,
    text: Vec<u8>,
}

impl FileName {
    #[inline]
    pub(super) fn of(&mut self, event: &Event, escape: impl FnOnce(&str, &mut Vec<u8>)) -> Option<&[u8]> {
        let name = event.origin().file.as_ref()?;
        if !self.name.as_ref().is_some_and(|known| Arc::ptr_eq(known, name)) {
            self.name = Some(Arc::clone(name));
            self.text.clear();
            escape(name, &mut self.text);
        }
        Some(&self.text)
    }
}
