//! Trying expressions on one row change. Only the columns that decide the outcome are decoded.

use std::mem;

use super::scalar::Scalar;
use super::{Expression, Operand, Reference, Test};
use crate::event::{Image, RowChange};
use crate::select::condition::text_of;
use crate::select::glob::Glob;
use crate::select::{Zone, newest_cell};
use crate::table::Column;
use crate::value::Value;

/// Why the log does not tell how a test comes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::select) enum Doubt {
    /// The value is damaged, or depends on a signedness that is not known.
    Unreadable,
    /// The image leaves the column out, or has only a JSON diff.
    NotLogged,
}

/// `Ok(None)` is SQL's unknown.
type Outcome<T> = Result<Option<T>, Doubt>;

pub(in crate::select) struct Trial<'a> {
    change: RowChange<'a>,
    /// The table's column for each of the selection's names.
    columns: &'a [Option<usize>],
    zone: &'a Zone,
    buffer: &'a mut Vec<u8>,
    /// Whether a name with no `old.` or `new.` means the image that the change left, or that a delete found.
    is_newest: bool,
    /// Whether the test has met an integer with two readings, and which of them it takes.
    has_met_sign: bool,
    reads_unsigned: bool,
    /// The name of the last test that was in doubt.
    pub(in crate::select) doubted: Option<usize>,
}

impl<'a> Trial<'a> {
    pub(in crate::select) fn new(
        change: RowChange<'a>,
        columns: &'a [Option<usize>],
        zone: &'a Zone,
        buffer: &'a mut Vec<u8>,
    ) -> Self {
        Self {
            change,
            columns,
            zone,
            buffer,
            is_newest: true,
            has_met_sign: false,
            reads_unsigned: false,
            doubted: None,
        }
    }

    /// Whether the expression holds for either image. A test that is in doubt passes if its doubt is at most `benefit`.
    pub(in crate::select) fn passes(&mut self, expression: &Expression, benefit: Option<Doubt>) -> bool {
        let is_update = matches!(self.change, RowChange::Update { .. });
        let mut holds = |is_newest| {
            self.is_newest = is_newest;
            expression.can_be(true, &mut |column, test, wanted| match self.with_each_sign(column, test) {
                Ok(truth) => truth == Some(wanted),
                Err(doubt) => {
                    self.doubted = Some(column.name);
                    Some(doubt) <= benefit
                }
            })
        };
        holds(true) || is_update && holds(false)
    }

    fn with_each_sign(&mut self, column: Reference, test: &Test) -> Outcome<bool> {
        (self.has_met_sign, self.reads_unsigned) = (false, false);
        let signed = self.test(column, test)?;
        self.reads_unsigned = mem::take(&mut self.has_met_sign);
        if self.reads_unsigned && self.test(column, test)? != signed { Err(Doubt::Unreadable) } else { Ok(signed) }
    }

    fn test(&mut self, reference: Reference, test: &Test) -> Outcome<bool> {
        let Some((value, column)) = self.value(reference)? else { return Ok(None) };
        Ok(match (test, value) {
            (Test::IsNull, _) => Some(matches!(value, Value::Null)),
            (Test::Where(condition), _) => Some(condition.equals(value, self.buffer).map_err(unreadable)?),
            (_, Value::Null) | (Test::Compare(_, Operand::Null), _) => None,
            (_, Value::JsonDiffs(_)) => return Err(Doubt::NotLogged),
            (Test::Compare(how, Operand::Literal(literal)), _) => {
                literal.place_of(&self.scalar(value, column)?).map(|order| how.holds(order))
            }
            (Test::Compare(how, Operand::Column(other)), _) => match self.value(*other)? {
                None | Some((Value::Null, _)) => None,
                Some((Value::JsonDiffs(_), _)) => return Err(Doubt::NotLogged),
                Some((other, of)) => {
                    self.scalar(value, column)?.compare(&self.scalar(other, of)?).map(|order| how.holds(order))
                }
            },
            (Test::In { list, are_integers }, _) => match self.scalar(value, column)? {
                Scalar::Integer(own) if *are_integers => {
                    Some(list.binary_search_by_key(&Some(own), |literal| literal.integer()).is_ok())
                }
                own => {
                    let mut is_known = true;
                    let mut orders = list.iter().map(|it| it.place_of(&own)).inspect(|it| is_known &= it.is_some());
                    if orders.any(|order| order.is_some_and(|it| it.is_eq())) {
                        Some(true)
                    } else {
                        is_known.then_some(false)
                    }
                }
            },
            (Test::Like(characters, bytes), _) => self.like(value, column, characters.as_ref(), bytes)?,
        })
    }

    fn like(&mut self, value: Value<'a>, column: &Column, characters: Option<&Glob>, bytes: &Glob) -> Outcome<bool> {
        let by_bytes = |own: &[u8]| bytes.matches_all(own.iter().map(|&byte| char::from(byte)));
        let by_text = |own: &str| characters.map_or_else(|| by_bytes(own.as_bytes()), |glob| glob.matches(own));
        let shown = match value {
            Value::Str(string) => {
                return Ok(Some(match string.as_text().map_err(unreadable)?.filter(|_| characters.is_some()) {
                    Some(text) => by_text(&text),
                    None => by_bytes(&string.to_bytes().map_err(unreadable)?),
                }));
            }
            Value::Geometry(geometry) => return Ok(Some(by_bytes(geometry.as_bytes()))),
            Value::Enum(_) | Value::Set(_) if column.labels().is_none() => return Ok(None),
            Value::Timestamp(timestamp) => Value::DateTime(self.zone.local(timestamp)),
            value => self.with_sign(value),
        };
        Ok(Some(by_text(text_of(shown, self.buffer).map_err(unreadable)?)))
    }

    /// `None` if the table has no such column, or the change no such image.
    fn value(&self, reference: Reference) -> Outcome<(Value<'a>, &'a Column)> {
        let Some(&Some(index)) = self.columns.get(reference.name) else { return Ok(None) };
        let cell = match (reference.image, self.change.before()) {
            (Some(Image::After), _) if self.change.after().is_none() => return Ok(None),
            (Some(Image::After), _) => newest_cell(self.change, index),
            (None, _) if self.is_newest => newest_cell(self.change, index),
            (_, Some(before)) => before.get_at(index),
            (_, None) => return Ok(None),
        };
        let cell = cell.ok_or(Doubt::NotLogged)?;
        Ok(Some((cell.value().map_err(unreadable)?, cell.column())))
    }

    #[inline]
    fn scalar(&mut self, value: Value<'a>, column: &Column) -> Result<Scalar<'a>, Doubt> {
        Scalar::of(self.with_sign(value), column, self.zone).map_err(unreadable)
    }

    #[inline]
    fn with_sign(&mut self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::Int(int) if int.get().is_none() => {
                self.has_met_sign = true;
                if self.reads_unsigned { int.as_unsigned().into() } else { int.as_signed().into() }
            }
            _ => value,
        }
    }
}

fn unreadable(_: crate::Error) -> Doubt {
    Doubt::Unreadable
}
