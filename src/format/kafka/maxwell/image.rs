//! A row as JSON text, to be picked from and compared.

use std::ops::Range;

use super::settings::Settings;
use super::template::Template;
use super::value::{hashed_text, put_json_text, put_value};
use crate::error::Result;
use crate::format::json_text::close;
use crate::value::Value;

const NULL: &[u8] = b"null";

/// The values of one row image.
#[derive(Debug, Default)]
pub(super) struct ImageText {
    /// `,"name":value` for each column that is logged and needed.
    text: Vec<u8>,
    /// By column.
    members: Vec<Option<Member>>,
    /// Whether `text` holds something that `data` leaves out.
    has_hidden: bool,
    /// The text that partitioning sees of some columns.
    hashed: Vec<(usize, String)>,
}

/// Places in the text.
#[derive(Clone, Debug)]
struct Member {
    start: usize,
    value: Range<usize>,
    /// False for the JSON document `null`, which has the same text.
    is_null: bool,
}

impl ImageText {
    #[inline]
    pub(super) fn clear(&mut self, columns: usize) {
        self.text.clear();
        self.members.clear();
        self.members.resize(columns, None);
        self.has_hidden = false;
        self.hashed.clear();
    }

    #[inline(always)]
    pub(super) fn push(&mut self, index: usize, value: Value<'_>, table: &Template, settings: &Settings) -> Result<()> {
        let (Some(role), Some(member)) = (table.columns.get(index), self.members.get_mut(index)) else { return Ok(()) };
        if !role.needed {
            return Ok(());
        }
        let start = self.text.len();
        table.keys.put(index, &mut self.text);
        let value_start = self.text.len();
        let is_document = match value {
            Value::Str(string) if role.is_json => put_json_text(&string.to_str()?, &mut self.text),
            _ => {
                put_value(value, settings.null_zerodates, &mut self.text)?;
                matches!(value, Value::Json(document) if !document.as_bytes().is_empty())
            }
        };
        let json = self.text.get(value_start..).unwrap_or_default();
        let is_null = json == NULL && !is_document;
        *member = Some(Member { start, value: value_start..self.text.len(), is_null });
        self.has_hidden |= !role.shown;
        if role.hashed && !is_null {
            self.hashed.push((index, hashed_text(value, json)?));
        }
        Ok(())
    }

    /// `None` if the column is absent, and `Some(None)` if it is null.
    #[inline]
    fn value(&self, index: usize) -> Option<Option<&[u8]>> {
        let member = self.members.get(index)?.as_ref()?;
        Some(self.text.get(member.value.clone()).filter(|_| !member.is_null))
    }

    fn put_member(&self, index: usize, settings: &Settings, out: &mut Vec<u8>) {
        if let Some(Some(Member { start, value, is_null })) = self.members.get(index)
            && (settings.nulls || !is_null)
        {
            out.extend_from_slice(self.text.get(*start..value.end).unwrap_or_default());
        }
    }
}

/// A row change. A column that only the before image has did not change, so it counts as data.
#[derive(Debug, Default)]
pub(super) struct RowText {
    /// The after image, or the row that was deleted.
    pub(super) newest: ImageText,
    /// The before image of an update.
    pub(super) old: ImageText,
}

impl RowText {
    /// A column's value in `data`, even if it is excluded.
    pub(super) fn value(&self, index: usize) -> &[u8] {
        self.newest.value(index).or_else(|| self.old.value(index)).flatten().unwrap_or(NULL)
    }

    /// Joins what partitioning sees of some columns.
    pub(super) fn hashed(&self, columns: &[usize]) -> String {
        let text = |&index: &usize| {
            let image = if self.newest.value(index).is_some() { &self.newest } else { &self.old };
            image.hashed.iter().find(|(column, _)| *column == index).map(|(_, text)| text.as_str())
        };
        columns.iter().filter_map(text).collect()
    }

    /// Appends `data`, and `old` if anything changed.
    pub(super) fn put(&self, table: &Template, settings: &Settings, out: &mut Vec<u8>) {
        let Self { newest, old } = self;
        let shown = || table.columns.iter().enumerate().filter(|(_, role)| role.shown).map(|(index, _)| index);
        out.extend_from_slice(b",\"data\":");
        let start = out.len();
        if settings.nulls && !newest.has_hidden {
            out.extend_from_slice(&newest.text);
        } else {
            shown().for_each(|index| newest.put_member(index, settings, out));
        }
        if old.text.is_empty() {
            return close(start, *b"{}", out);
        }
        shown().filter(|&index| newest.value(index).is_none()).for_each(|index| old.put_member(index, settings, out));
        close(start, *b"{}", out);

        let has_changed =
            |&index: &usize| old.value(index).zip(newest.value(index)).is_some_and(|(old, new)| old != new);
        let mut changed = shown().filter(has_changed).peekable();
        if changed.peek().is_some() {
            out.extend_from_slice(b",\"old\":");
            let start = out.len();
            changed.for_each(|index| old.put_member(index, settings, out));
            close(start, *b"{}", out);
        }
    }
}
