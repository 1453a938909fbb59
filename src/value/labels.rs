//! ENUM and SET.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::charset::Charset;
use super::string::put_hex;
use crate::digits::Sink;

/// One member of an ENUM or SET.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    bytes: Box<[u8]>,
    text: Option<Box<str>>,
}

impl Label {
    pub(crate) fn from_bytes(bytes: &[u8], charset: Option<Charset>) -> Self {
        let text = charset.unwrap_or(Charset::UTF8MB4).decode(bytes).ok();
        Self { bytes: bytes.into(), text: text.map(Into::into) }
    }

    /// Holds the place of a label that a definition lacks.
    pub(crate) fn unknown() -> Self {
        Self { bytes: Box::default(), text: None }
    }

    #[inline]
    pub(crate) fn is_known(&self) -> bool {
        self.text.is_some() || !self.bytes.is_empty()
    }

    /// The label in UTF-8, unless it is not valid in its character set, or is not known.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// The label as its source has it: in the column's character set if that is the log, else in UTF-8. Empty if
    /// it is not known.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn put_text(&self, out: &mut Vec<u8>) {
        match self.as_str() {
            Some(text) => out.extend_from_slice(text.as_bytes()),
            None => put_hex(&self.bytes, out),
        }
    }
}

/// A column's labels, if they are known. Values point at this, which keeps them two words long.
/// Owned values share them.
pub(crate) type Labels = Option<Arc<[Label]>>;

/// An ENUM. It displays as its label, or as its index if that is not known.
///
/// It compares by its label too, not by its place among the labels. One with no label compares by its index, and
/// comes first.
#[derive(Clone, Copy)]
pub struct Enum<'a> {
    index: usize,
    pub(super) labels: &'a Labels,
}

impl<'a> Enum<'a> {
    /// `None` if the index has no label among known ones.
    #[inline(always)]
    pub(crate) fn new(index: u16, labels: &'a Labels) -> Option<Self> {
        let index = usize::from(index);
        labels.as_ref().is_none_or(|labels| index <= labels.len()).then_some(Self { index, labels })
    }

    /// The position among the labels, from 1. The server stores 0 for an invalid value.
    #[inline]
    pub fn index(self) -> u16 {
        self.index as u16
    }

    /// The label, if it is known and is text. For index 0 it is empty, as in `SELECT`.
    #[inline]
    pub fn label(self) -> Option<&'a str> {
        let labels = self.labels.as_ref()?;
        self.index.checked_sub(1).map_or(Some(""), |index| labels.get(index)?.as_str())
    }

    #[inline]
    pub(crate) fn member(self) -> Option<&'a Label> {
        self.labels.as_ref()?.get(self.index.checked_sub(1)?).filter(|label| label.is_known())
    }

    pub(crate) fn put_text(self, out: &mut Vec<u8>) {
        match self.member() {
            Some(member) => member.put_text(out),
            None if self.label().is_none() => out.put_number(self.index().into()),
            None => {}
        }
    }
}

/// A SET. It displays as its labels joined by commas, or as its bits if one of them is not known.
///
/// It compares by its labels too, whatever their declared order, or else by its bits.
#[derive(Clone, Copy)]
pub struct Set<'a> {
    bits: u64,
    pub(super) labels: &'a Labels,
}

impl<'a> Set<'a> {
    /// `None` if a bit has no label among known ones.
    #[inline(always)]
    pub(crate) fn new(bits: u64, labels: &'a Labels) -> Option<Self> {
        let used = (u64::BITS - bits.leading_zeros()) as usize;
        labels.as_ref().is_none_or(|labels| used <= labels.len()).then_some(Self { bits, labels })
    }

    /// The members as bits: the first label is 1, the second 2, the third 4.
    #[inline]
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// The members in declared order, if their labels are known.
    #[inline]
    pub fn labels(self) -> Option<impl Iterator<Item = &'a Label> + Clone + use<'a>> {
        self.members().filter(|members| members.clone().all(Label::is_known))
    }

    #[inline]
    fn members(self) -> Option<impl Iterator<Item = &'a Label> + Clone + use<'a>> {
        let labels = self.labels.as_ref()?.iter().zip(0..u64::BITS);
        Some(labels.filter(move |(_, bit)| self.bits >> bit & 1 == 1).map(|(label, _)| label))
    }

    /// The labels joined as `SELECT` joins them, if they are known and are text.
    pub(crate) fn to_text(self) -> Option<Cow<'a, str>> {
        self.members()?.try_fold(Cow::Borrowed(""), |text, label| match label.as_str()? {
            // As in the server, an empty first label is followed by no comma.
            label if text.is_empty() => Some(label.into()),
            label => Some(text + "," + label),
        })
    }

    /// The labels' own bytes joined by commas, if they are known.
    pub(super) fn to_bytes(self) -> Option<Vec<u8>> {
        Some(Vec::from_iter(self.labels()?.map(Label::as_bytes)).join(&b','))
    }

    pub(crate) fn put_text(self, out: &mut Vec<u8>) {
        match self.to_text() {
            Some(text) => out.extend_from_slice(text.as_bytes()),
            None => out.put_number(self.bits),
        }
    }
}

impl fmt::Debug for Enum<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Set<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{self}}}")
    }
}
