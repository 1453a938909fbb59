//! A condition on a row change, with SQL's three truth values.

mod literal;
mod parse;
mod scalar;
mod trial;

use std::cmp::Ordering;
use std::sync::Arc;

use self::literal::Literal;
pub(super) use self::literal::{doubt_about_text, type_in_words};
pub(super) use self::parse::parse;
use self::scalar::Scalar;
pub(super) use self::trial::{Doubt, Trial};
use super::condition::Condition;
use super::glob::Glob;
use crate::event::Image;
use crate::table::Column;

#[derive(Clone, Debug)]
pub(super) enum Expression {
    All(Vec<Expression>),
    Any(Vec<Expression>),
    Not(Box<Expression>),
    /// `None` is unknown.
    Constant(Option<bool>),
    Test(Reference, Test),
}

/// A column of an image.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reference {
    /// An index into the selection's column names.
    pub(super) name: usize,
    /// `None` for the image that is being tried.
    pub(super) image: Option<Image>,
}

#[derive(Clone, Debug)]
pub(super) enum Test {
    IsNull,
    Compare(Comparison, Operand),
    /// Literals. With `are_integers`, they are in order.
    In {
        list: Vec<Arc<Literal>>,
        are_integers: bool,
    },
    /// The pattern by characters, unless it is binary, and by bytes.
    Like(Option<Glob>, Glob),
    Where(Condition),
}

#[derive(Clone, Debug)]
pub(super) enum Operand {
    Column(Reference),
    Literal(Arc<Literal>),
    Null,
}

/// Whether it holds when the left side is less, equal and greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Comparison([bool; 3]);

impl Comparison {
    const EQUAL: Self = Self([false, true, false]);
    const UNEQUAL: Self = Self([true, false, true]);
    const LESS: Self = Self([true, false, false]);
    const AT_MOST: Self = Self([true, true, false]);
    const GREATER: Self = Self([false, false, true]);
    const AT_LEAST: Self = Self([false, true, true]);

    fn holds(self, order: Ordering) -> bool {
        let Self([less, equal, greater]) = self;
        match order {
            Ordering::Less => less,
            Ordering::Equal => equal,
            Ordering::Greater => greater,
        }
    }

    fn mirrored(mut self) -> Self {
        self.0.reverse();
        self
    }
}

impl Expression {
    /// Whether this can be `wanted`, given whether each test can be true or false. Unknown is neither.
    fn can_be(&self, wanted: bool, test: &mut impl FnMut(Reference, &Test, bool) -> bool) -> bool {
        match (self, wanted) {
            (Self::All(parts), true) | (Self::Any(parts), false) => parts.iter().all(|it| it.can_be(wanted, test)),
            (Self::All(parts), false) | (Self::Any(parts), true) => parts.iter().any(|it| it.can_be(wanted, test)),
            (Self::Not(inner), _) => inner.can_be(!wanted, test),
            (Self::Constant(truth), _) => *truth == Some(wanted),
            (Self::Test(column, own), _) => test(*column, own, wanted),
        }
    }

    /// Whether any row could match, in a table that has these columns for the selection's names.
    pub(super) fn suits(&self, columns: &[Option<&Column>]) -> bool {
        self.can_be(true, &mut |column, _, _| matches!(columns.get(column.name), Some(Some(_))))
    }

    /// Gives `found` each name whose column does not suit what it is compared with, and why.
    pub(super) fn misfits(&self, columns: &[Option<&Column>], found: &mut impl FnMut(usize, String)) {
        let column_of = |reference: &Reference| *columns.get(reference.name)?;
        let (reference, test) = match self {
            Self::All(parts) | Self::Any(parts) => return parts.iter().for_each(|it| it.misfits(columns, found)),
            Self::Not(inner) => return inner.misfits(columns, found),
            Self::Constant(_) => return,
            Self::Test(reference, test) => (reference, test),
        };
        let misfit = column_of(reference).and_then(|column| match test {
            Test::Compare(how, Operand::Literal(literal)) => {
                literal.misfit(column, matches!(*how, Comparison::EQUAL | Comparison::UNEQUAL))
            }
            Test::Compare(_, Operand::Column(other)) => {
                let other = column_of(other)?;
                let is_misfit = Scalar::sample(column)?.compare(&Scalar::sample(other)?).is_none();
                is_misfit.then(|| {
                    format!("{} cannot be compared with {other}, so that is never true", type_in_words(column))
                })
            }
            Test::Compare(_, Operand::Null) => {
                Some("no comparison with NULL is true; write IS NULL or IS NOT NULL".into())
            }
            Test::In { list, .. } => list.iter().find_map(|literal| literal.misfit(column, true)),
            Test::Like(..) => matches!(Scalar::sample(column)?, Scalar::Member(None, _))
                .then(|| format!("{} has no text for LIKE; supply a schema", type_in_words(column))),
            Test::Where(condition) => condition.misfit(column),
            Test::IsNull => None,
        });
        misfit.into_iter().for_each(|misfit| found(reference.name, misfit));
    }
}
