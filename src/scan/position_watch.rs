//! The one place that compares the input's progress with a position.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::event::{Event, is_same_file};
use crate::position::{Position, log_order};

/// How an event lies to a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    /// It ends at the position or before.
    Before,
    /// The position is inside it.
    Inside,
    /// It starts at the position or after.
    Passed,
    /// It is in a later file, and the input never reached the position.
    Missed,
}

/// An empty file name stands for whichever file comes first.
#[derive(Debug)]
pub(super) struct PositionWatch {
    target: Position,
    /// How far the target's file has been read.
    read_to: Option<u64>,
    /// The file of the last event, and how it lies to the target's, if the names tell.
    file: Option<Arc<str>>,
    order: Option<Ordering>,
}

impl PositionWatch {
    pub(super) fn new(target: Position) -> Self {
        let order = target.file().is_empty().then_some(Ordering::Equal);
        Self { target, read_to: None, file: None, order }
    }

    pub(super) fn target(&self) -> &Position {
        &self.target
    }

    /// Every event must be shown to this in turn.
    #[inline]
    pub(super) fn see(&mut self, event: &Event) -> Side {
        if !is_same_file(&self.file, &event.origin().file) {
            self.enter_file(event);
        }
        if self.order == Some(Ordering::Equal) {
            self.read_to = Some(event.end_offset());
            return match self.target.offset() {
                offset if event.offset() >= offset => Side::Passed,
                offset if event.end_offset() > offset => Side::Inside,
                _ => Side::Before,
            };
        }
        match self.read_to {
            Some(_) if self.is_reached() => Side::Passed,
            None if self.order != Some(Ordering::Greater) => Side::Before,
            _ => Side::Missed,
        }
    }

    #[cold]
    fn enter_file(&mut self, event: &Event) {
        self.order = match (self.target.file(), event.file()) {
            ("", file) => (self.read_to.is_none() || file == self.file.as_deref()).then_some(Ordering::Equal),
            (target, Some(file)) if file == target => Some(Ordering::Equal),
            (target, file) => file.and_then(|file| log_order(file, target)).filter(|order| order.is_ne()),
        };
        self.file.clone_from(&event.origin().file);
    }

    /// Whether the events shown so far reach up to the position, or beyond.
    #[inline]
    pub(super) fn is_reached(&self) -> bool {
        self.read_to.is_some_and(|end| end >= self.target.offset())
    }

    /// How far the position's file has been shown, if at all.
    pub(super) fn read_to(&self) -> Option<u64> {
        self.read_to
    }

    /// Whether the input has so far been only files that come before the position's.
    pub(super) fn is_still_ahead(&self) -> bool {
        self.read_to.is_none() && self.order == Some(Ordering::Less)
    }
}
