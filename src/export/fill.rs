//! From the values of a rows event to the columns of a batch.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::batch::{Batch, Chunk};
use super::layout::{Kind, Settings, is_formula};
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Image, RowVisitor, Rows};
use crate::table::Column;
use crate::value::{Date, Value, put_hex};

/// A column that was not logged takes no room in an event, and 8 bytes in a batch, of which this counts half.
const MAX_ABSENT_BYTES: usize = 128 << 20;

/// Why a value is not written as it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    Damaged,
    NotInCalendar,
    JsonDiffs,
    NotText,
    Formula,
}

/// How often a cause came up in a column.
pub(super) struct Count {
    pub(super) values: u64,
    /// The position of the first, and what was wrong with it if it was damaged.
    pub(super) first: Error,
}

/// By the field's place and the cause.
pub(super) type Counts = BTreeMap<(u32, Cause), Count>;

impl Count {
    pub(super) fn warning(self, cause: Cause) -> Error {
        let what = match cause {
            Cause::Damaged => &format!("written as null, being damaged: {}", self.first.message()),
            Cause::NotInCalendar => "written as null, being a zero or impossible date; --dates-as-text keeps those",
            Cause::JsonDiffs => "written as absent, being a partial JSON update with no document to apply it to",
            Cause::NotText => "written in hexadecimal, not being valid text",
            Cause::Formula => "given a leading ', since a spreadsheet would read a formula; --verbatim leaves it out",
        };
        let message = match self.values {
            1 => format!("1 value was {what}"),
            values => format!("{values} values, the first here, were each {what}"),
        };
        let kind = if cause == Cause::Damaged { ErrorKind::InvalidValue } else { ErrorKind::Conversion };
        self.first.reworded(kind, message)
    }
}

/// Where a column of the table goes.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    pub(super) field: u32,
    pub(super) kind: Kind,
}

struct Filler<'a, 'b> {
    rows: Rows<'a>,
    places: &'b [Option<Destination>],
    chunks: &'b mut [Chunk],
    absent: &'b mut Chunk,
    /// Whether the format has only text.
    as_text: bool,
    guards_formulas: bool,
    is_in_image: bool,
    /// The fields of this image that have no value yet.
    unfilled: usize,
    filled: Filled,
}

/// What one event added to a batch.
#[derive(Default)]
pub(super) struct Filled {
    /// The whole row changes. After an error, the batch can also have a part of the next.
    pub(super) changes: usize,
    pub(super) counts: Counts,
}

pub(super) fn fill(
    rows: Rows<'_>,
    places: &[Option<Destination>],
    batch: &mut Batch,
    settings: &Settings,
) -> (Filled, Result<()>) {
    let as_text = settings.format.is_text();
    let mut filler = Filler {
        rows,
        places,
        chunks: &mut batch.chunks,
        absent: &mut batch.absent,
        as_text,
        guards_formulas: as_text && !settings.verbatim,
        is_in_image: false,
        unfilled: 0,
        filled: Filled::default(),
    };
    let outcome = rows.visit(&mut filler);
    (filler.filled, outcome)
}

impl Filler<'_, '_> {
    #[inline(always)]
    fn end_image(&mut self) {
        if self.unfilled == 0 { self.absent.push_null() } else { self.fill_absent() }
    }

    fn fill_absent(&mut self) {
        let row = self.absent.rows();
        for (chunk, field) in self.chunks.iter_mut().zip(0u32..).filter(|(chunk, _)| chunk.rows() == row) {
            chunk.push_null();
            self.absent.data.extend_from_slice(&field.to_le_bytes());
        }
        self.absent.end_bytes();
    }

    #[cold]
    #[inline(never)]
    fn count(&mut self, column: &Column, field: u32, cause: Cause, error: Option<Error>) {
        let first = || self.rows.pinpoint(column, error.unwrap_or_else(|| Error::new(ErrorKind::Conversion, "")));
        self.filled.counts.entry((field, cause)).or_insert_with(|| Count { values: 0, first: first() }).values += 1;
    }
}

impl<'a> RowVisitor<'a> for Filler<'a, '_> {
    #[inline(always)]
    fn begin_image(&mut self, _: Image) -> Result<()> {
        if self.is_in_image {
            self.end_image();
        }
        (self.is_in_image, self.unfilled) = (true, self.chunks.len());
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, column: &'a Column, value: Value<'a>) -> Result<()> {
        let Some(&Some(Destination { field, kind })) = self.places.get(column.index()) else { return Ok(()) };
        let Some(chunk) = self.chunks.get_mut(field as usize) else { return Ok(()) };
        let pushed = match (value, kind) {
            (Value::Null, _) => {
                chunk.push_null();
                Ok(None)
            }
            (Value::JsonDiffs(_), _) => {
                self.count(column, field, Cause::JsonDiffs, None);
                return Ok(());
            }
            (Value::Str(string), Kind::Text) => match string.as_text() {
                Ok(Some(text)) => Ok(push_text(&text, self.guards_formulas, chunk)),
                Ok(None) => push_binary(value, true, chunk).map(|()| Some(Cause::NotText)),
                Err(error) => Err(error),
            },
            (Value::Enum(member), Kind::Label) => match member.label() {
                Some(label) => Ok(push_text(label, self.guards_formulas, chunk)),
                None => push_printed(value, chunk).map(|()| None),
            },
            (Value::Set(set), Kind::Label) => match set.to_text() {
                Some(labels) => Ok(push_text(&labels, self.guards_formulas, chunk)),
                None => push_printed(value, chunk).map(|()| None),
            },
            (_, Kind::Binary) => push_binary(value, self.as_text, chunk).map(|()| None),
            (_, kind) if self.as_text || kind == Kind::Printed => push_printed(value, chunk).map(|()| None),
            _ => Ok(push_typed(value, chunk)),
        };
        match pushed {
            Ok(None) => {}
            Ok(Some(cause)) => self.count(column, field, cause, None),
            Err(error) => return self.invalid(column, &[], error),
        }
        self.unfilled -= 1;
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn invalid(&mut self, column: &'a Column, _: &'a [u8], error: Error) -> Result<()> {
        let Some(&Some(Destination { field, .. })) = self.places.get(column.index()) else { return Ok(()) };
        self.chunks.get_mut(field as usize).into_iter().for_each(Chunk::push_null);
        self.unfilled -= 1;
        self.count(column, field, Cause::Damaged, Some(error));
        Ok(())
    }

    #[inline(always)]
    fn end_row(&mut self) -> Result<()> {
        self.end_image();
        if self.absent.data.len() > MAX_ABSENT_BYTES {
            return Err(Error::new(
                ErrorKind::LimitExceeded,
                "the event has too many rows that lack columns to export",
            ));
        }
        self.is_in_image = false;
        self.filled.changes += 1;
        Ok(())
    }
}

#[inline(always)]
fn push_typed(value: Value<'_>, chunk: &mut Chunk) -> Option<Cause> {
    const MICROS_A_DAY: i64 = 86_400_000_000;
    let word = match value {
        Value::Int(int) if int.is_unsigned() == Some(true) => Some(int.as_unsigned() as i64),
        Value::Int(int) => Some(int.as_signed()),
        Value::Bit(bit) => Some(bit.get() as i64),
        Value::Year(year) => Some(year.into()),
        Value::Enum(member) => Some(member.index().into()),
        Value::Set(set) => Some(set.bits() as i64),
        Value::Float(float) => Some(float.to_bits().into()),
        Value::Double(double) => Some(double.to_bits() as i64),
        Value::Decimal(decimal) => {
            // An `i128` holds the 38 digits of `Kind::Decimal`.
            let unscaled = decimal.unscaled().unwrap_or_default();
            if decimal.precision() > Kind::WORD_DIGITS {
                chunk.push_bytes(&unscaled.to_be_bytes());
                return None;
            }
            Some(unscaled as i64)
        }
        Value::Date(date) => Date::days_since_epoch(date),
        Value::Time(time) => Some(time.as_micros()),
        Value::DateTime(at) => at.date().days_since_epoch().map(|days| days * MICROS_A_DAY + at.time().as_micros()),
        Value::Timestamp(timestamp) => (!timestamp.is_zero()).then(|| timestamp.as_micros()),
        Value::Vector(vector) => {
            chunk.push_bytes(vector.as_bytes());
            return None;
        }
        Value::Null | Value::Str(_) | Value::Json(_) | Value::JsonDiffs(_) | Value::Geometry(_) => None,
    };
    match word {
        Some(word) => chunk.words.push(word),
        None => chunk.push_null(),
    }
    word.is_none().then_some(Cause::NotInCalendar)
}

#[inline(always)]
fn push_text(text: &str, guards_formulas: bool, chunk: &mut Chunk) -> Option<Cause> {
    let is_guarded = guards_formulas && is_formula(text);
    if is_guarded {
        chunk.data.push(b'\'');
    }
    chunk.push_bytes(text.as_bytes());
    is_guarded.then_some(Cause::Formula)
}

#[inline(never)]
fn push_printed(value: Value<'_>, chunk: &mut Chunk) -> Result<()> {
    value.write_text(&mut chunk.data).map(|()| chunk.end_bytes())
}

#[inline(never)]
fn push_binary(value: Value<'_>, as_hex: bool, chunk: &mut Chunk) -> Result<()> {
    let bytes = Cow::<[u8]>::try_from(value)?;
    if as_hex {
        put_hex(&bytes, &mut chunk.data);
    } else {
        chunk.data.extend_from_slice(&bytes);
    }
    chunk.end_bytes();
    Ok(())
}
