//! The grammar of a filter.
//!
//! ```text
//! any       = all {OR all}
//! all       = negation {AND negation}
//! negation  = NOT negation | "(" any ")" | predicate
//! predicate = operand (comparison operand | IS [NOT] NULL | [NOT] IN "(" operand {"," operand} ")"
//!                      | [NOT] BETWEEN operand AND operand | [NOT] LIKE literal [ESCAPE literal])
//! operand   = [OLD "." | NEW "."] (name | "@" number) | literal
//! ```

use std::sync::Arc;

use super::literal::{Form, Literal, from_digits};
use super::{Comparison, Expression, Operand, Reference, Test};
use crate::error::{Error, Result};
use crate::event::Image;
use crate::select::glob::Glob;
use crate::select::{index_of, invalid};
use crate::sql::{Kind, Tokens, tokens};

/// Of brackets and `NOT`s, each of which takes stack.
const MAX_DEPTH: usize = 128;
/// The longer come first. `None` is `<=>`.
const COMPARISONS: [(&str, Option<Comparison>); 8] = [
    ("<=>", None),
    ("<=", Some(Comparison::AT_MOST)),
    (">=", Some(Comparison::AT_LEAST)),
    ("<>", Some(Comparison::UNEQUAL)),
    ("!=", Some(Comparison::UNEQUAL)),
    ("<", Some(Comparison::LESS)),
    (">", Some(Comparison::GREATER)),
    ("=", Some(Comparison::EQUAL)),
];

/// `names` gets the columns that are not among them yet.
pub(in crate::select) fn parse(text: &str, names: &mut Vec<String>) -> Result<Expression> {
    let mut parser = Parser { input: tokens(text.as_bytes()).past("WHERE"), names };
    let expression = parser.any(0)?;
    if parser.input.at_end() { Ok(expression) } else { Err(parser.expected("AND, OR or the end")) }
}

struct Parser<'a> {
    input: Tokens<'a>,
    names: &'a mut Vec<String>,
}

impl Parser<'_> {
    fn any(&mut self, depth: usize) -> Result<Expression> {
        let mut parts = vec![self.all(depth)?];
        while self.take("OR") {
            parts.push(self.all(depth)?);
        }
        Ok(joined(parts, Expression::Any))
    }

    fn all(&mut self, depth: usize) -> Result<Expression> {
        let mut parts = vec![self.negation(depth)?];
        while self.take("AND") {
            parts.push(self.negation(depth)?);
        }
        Ok(joined(parts, Expression::All))
    }

    fn negation(&mut self, depth: usize) -> Result<Expression> {
        if depth > MAX_DEPTH {
            Err(self.error(&format!("brackets and NOT are nested more than {MAX_DEPTH} deep")))
        } else if self.take("NOT") {
            self.negation(depth + 1).map(not)
        } else if self.take_symbol(b'(') {
            let inner = self.any(depth + 1)?;
            if self.take_symbol(b')') { Ok(inner) } else { Err(self.expected("AND, OR or )")) }
        } else {
            self.predicate()
        }
    }

    fn predicate(&mut self) -> Result<Expression> {
        let left = self.operand()?;
        if let Some((symbols, how)) = COMPARISONS.iter().find(|(it, _)| self.input.rest().starts_with(it.as_bytes())) {
            symbols.bytes().for_each(|_| self.skip());
            let right = self.operand()?;
            return Ok(match how {
                Some(how) => compare(left, *how, right),
                None => same(&left, &right),
            });
        }
        let is_is = self.take("IS");
        let is_negated = self.take("NOT");
        let predicate = if is_is {
            if self.take("NULL") { is_null(&left) } else { return Err(self.expected("NULL")) }
        } else if self.take("IN") {
            self.list(&left)?
        } else if self.take("BETWEEN") {
            let low = compare(left.clone(), Comparison::AT_LEAST, self.operand()?);
            if !self.take("AND") {
                return Err(self.expected("AND"));
            }
            Expression::All(vec![low, compare(left, Comparison::AT_MOST, self.operand()?)])
        } else if self.input.at("LIKE") {
            self.like(&left)?
        } else if is_negated {
            return Err(self.expected("IN, BETWEEN or LIKE"));
        } else {
            return Err(self.expected("=, !=, <, <=, >, >=, IN, BETWEEN, LIKE or IS"));
        };
        Ok(if is_negated { not(predicate) } else { predicate })
    }

    fn list(&mut self, left: &Operand) -> Result<Expression> {
        let (mut list, mut others) = (Vec::new(), Vec::new());
        if !self.take_symbol(b'(') {
            return Err(self.expected("("));
        }
        loop {
            match (left, self.operand()?) {
                (Operand::Column(_), Operand::Literal(literal)) => list.push(literal),
                (_, other) => others.push(compare(left.clone(), Comparison::EQUAL, other)),
            }
            if self.take_symbol(b')') {
                break;
            } else if !self.take_symbol(b',') {
                return Err(self.expected("a comma or )"));
            }
        }
        if let (Operand::Column(column), false) = (left, list.is_empty()) {
            list.sort_by_key(|literal| literal.integer());
            let are_integers = list.iter().all(|literal| literal.integer().is_some());
            others.push(Expression::Test(*column, Test::In { list, are_integers }));
        }
        Ok(joined(others, Expression::Any))
    }

    fn like(&mut self, left: &Operand) -> Result<Expression> {
        let Operand::Column(column) = left else { return Err(self.error("LIKE needs a column before it")) };
        self.skip();
        if self.take("NULL") {
            return Ok(Expression::Constant(None));
        }
        let pattern = self.literal()?.ok_or_else(|| self.expected("a pattern in quotes"))?;
        let mut escape = Some('\\');
        if self.take("ESCAPE") {
            let written = self.input.unquoted();
            if self.input.kind != Kind::String || written.len() > 1 {
                return Err(self.expected("one ASCII character in quotes"));
            }
            escape = written.first().map(|&byte| byte.into());
            self.skip();
        }
        let text = str::from_utf8(&pattern.bytes).ok().filter(|_| pattern.form != Form::Binary);
        let by_bytes = Glob::like(pattern.bytes.iter().map(|&byte| byte.into()), escape);
        Ok(Expression::Test(*column, Test::Like(text.map(|text| Glob::like(text.chars(), escape)), by_bytes)))
    }

    fn operand(&mut self) -> Result<Operand> {
        if self.take("NULL") {
            return Ok(Operand::Null);
        }
        if let Some(literal) = self.literal()? {
            return Ok(Operand::Literal(Arc::new(literal)));
        }
        let mut image = None;
        if self.is_at_name() && self.input.advance().at_symbol(b'.') {
            image = Some(match self.input.content().unwrap_or_default().to_ascii_lowercase().as_str() {
                "old" => Image::Before,
                "new" => Image::After,
                _ => return Err(self.error("only old or new can come before a dot; --table chooses the table")),
            });
            self.input = self.input.advance().advance();
        }
        let name = if self.take_symbol(b'@') {
            let position = self.input.content().filter(|text| text.parse::<usize>().is_ok_and(|number| number > 0));
            format!("@{}", position.ok_or_else(|| self.expected("a column's position, from 1"))?)
        } else {
            self.input.content().filter(|_| self.is_at_name()).ok_or_else(|| self.expected("a column or a value"))?
        };
        if self.input.advance().at_symbol(b'(') {
            return Err(self.error("functions are not supported"));
        }
        if self.input.kind == Kind::Word && name.contains(['‘', '’', '“', '”']) {
            return Err(self.error("text goes in straight quotes, not curly ones"));
        }
        self.skip();
        Ok(Operand::Column(Reference { name: index_of(name, self.names), image }))
    }

    fn is_at_name(&self) -> bool {
        self.input.kind == Kind::QuotedName
            || self.input.kind == Kind::Word && !self.input.at("AND|OR|NOT|IN|IS|BETWEEN|LIKE|SELECT")
    }

    fn literal(&mut self) -> Result<Option<Literal>> {
        let (first, second) = (self.input, self.input.advance());
        let binary = |digits: &[u8], bits| Some((Form::Binary, from_digits(str::from_utf8(digits).ok()?, bits)?));
        let (last, parsed) = match (first.kind, first.text(), second.kind) {
            (Kind::String, ..) => (first, Some((Form::String, first.unquoted()))),
            (Kind::Number, digits, _) => (first, Some((Form::Number, digits.to_vec()))),
            (Kind::Symbol(b'-' | b'+'), sign, Kind::Number) => {
                (second, Some((Form::Number, [sign, second.text()].concat())))
            }
            (Kind::Word, [b'0', b'x', digits @ ..], _) if !digits.is_empty() => (first, binary(digits, 4)),
            (Kind::Word, [b'0', b'b', digits @ ..], _) if !digits.is_empty() => (first, binary(digits, 1)),
            (Kind::Word, b"x" | b"X", Kind::String) => (second, binary(&second.unquoted(), 4)),
            (Kind::Word, b"b" | b"B", Kind::String) => (second, binary(&second.unquoted(), 1)),
            (_, _, Kind::String) if first.at("DATE|TIME|TIMESTAMP") => {
                (second, Some((Form::String, second.unquoted())))
            }
            _ if first.at("TRUE|FALSE") => (first, Some((Form::Number, vec![b'0' + u8::from(first.at("TRUE"))]))),
            _ => return Ok(None),
        };
        let (form, bytes) = parsed.ok_or_else(|| self.expected("hexadecimal or binary digits"))?;
        self.input = last.advance();
        if form == Form::Number && matches!(self.input.kind, Kind::Symbol(b'-' | b':' | b'/')) {
            self.input = first;
            return Err(self.error("a date or a time goes in quotes, and there is no arithmetic"));
        }
        Ok(Some(Literal::new(form, bytes)))
    }

    fn skip(&mut self) {
        self.input = self.input.advance();
    }

    fn take(&mut self, keyword: &str) -> bool {
        let is_there;
        (self.input, is_there) = self.input.flag(keyword);
        is_there
    }

    fn take_symbol(&mut self, symbol: u8) -> bool {
        let is_there = self.input.at_symbol(symbol);
        self.input = self.input.past_symbol(symbol);
        is_there
    }

    fn expected(&self, what: &str) -> Error {
        match self.input.kind {
            Kind::Unclosed => self.error("a quote or a comment is not closed"),
            _ => self.error(&format!("expected {what}")),
        }
    }

    fn error(&self, problem: &str) -> Error {
        let before = String::from_utf8_lossy(self.input.source().get(..self.input.offset).unwrap_or_default());
        let number = before.chars().count() + 1;
        invalid(match String::from_utf8_lossy(self.input.rest()).as_ref() {
            "" => format!("at character {number}, the end: {problem}"),
            rest => format!("at character {number}, near \"{rest:.30}\": {problem}"),
        })
    }
}

fn joined(parts: Vec<Expression>, join: fn(Vec<Expression>) -> Expression) -> Expression {
    <[Expression; 1]>::try_from(parts).map_or_else(join, |[only]| only)
}

fn not(expression: Expression) -> Expression {
    Expression::Not(Box::new(expression))
}

fn compare(left: Operand, how: Comparison, right: Operand) -> Expression {
    match (left, right) {
        (Operand::Column(column), other) => Expression::Test(column, Test::Compare(how, other)),
        (other, Operand::Column(column)) => Expression::Test(column, Test::Compare(how.mirrored(), other)),
        (Operand::Literal(left), Operand::Literal(right)) => {
            Expression::Constant(left.alone().compare(&right.alone()).map(|order| how.holds(order)))
        }
        _ => Expression::Constant(None),
    }
}

fn is_null(operand: &Operand) -> Expression {
    match operand {
        Operand::Column(column) => Expression::Test(*column, Test::IsNull),
        other => Expression::Constant(Some(matches!(other, Operand::Null))),
    }
}

/// `<=>`, which takes NULL for a value like any other.
fn same(left: &Operand, right: &Operand) -> Expression {
    if let (Operand::Null, other) | (other, Operand::Null) = (left, right) {
        return is_null(other);
    }
    let equal = compare(left.clone(), Comparison::EQUAL, right.clone());
    Expression::Any(vec![
        Expression::All(vec![not(is_null(left)), not(is_null(right)), equal]),
        Expression::All(vec![is_null(left), is_null(right)]),
    ])
}
