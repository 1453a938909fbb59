//! Matching keywords, symbols and names.

use super::{Dialect, Kind, Tokens};

impl<S: Copy + Into<Dialect>> Tokens<'_, S> {
    /// The place after `phrases`, which is keywords with spaces between them, or several such with `|` between them.
    pub(crate) fn after(self, phrases: &str) -> Option<Self> {
        if self.kind != Kind::Word {
            return None;
        }
        phrases.split('|').find_map(|phrase| {
            phrase.split(' ').try_fold(self, |input, word| {
                (input.kind == Kind::Word && input.text().eq_ignore_ascii_case(word.as_bytes()))
                    .then(|| input.advance())
            })
        })
    }

    pub(crate) fn at(self, phrases: &str) -> bool {
        self.after(phrases).is_some()
    }

    /// Passes optional keywords, and tells whether they were there.
    pub(crate) fn flag(self, phrases: &str) -> (Self, bool) {
        self.after(phrases).map_or((self, false), |rest| (rest, true))
    }

    /// Passes optional keywords.
    pub(crate) fn past(self, phrases: &str) -> Self {
        self.after(phrases).unwrap_or(self)
    }

    pub(crate) fn at_symbol(self, symbol: u8) -> bool {
        self.kind == Kind::Symbol(symbol)
    }

    pub(crate) fn past_symbol(self, symbol: u8) -> Self {
        if self.at_symbol(symbol) { self.advance() } else { self }
    }

    pub(crate) fn at_end(self) -> bool {
        self.past_symbol(b';').kind == Kind::End
    }

    /// This place and each one after it.
    pub(crate) fn onwards(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |input| Some(input.advance())).take_while(|input| input.kind != Kind::End)
    }

    /// The text of a name, a number or a string, if it can be decoded.
    pub(crate) fn content(self) -> Option<String> {
        match self.kind {
            Kind::Word | Kind::Number => self.word_charset().decode(self.text()).ok().map(Into::into),
            Kind::QuotedName | Kind::String => self.charset().decode(&self.unquoted()).ok().map(Into::into),
            _ => None,
        }
    }

    /// Reads `table` or `database.table`.
    pub(crate) fn qualified_name(self) -> Option<(Option<String>, String)> {
        let (first, next) = (self.content()?, self.advance());
        Some(if next.at_symbol(b'.') { (Some(first), next.advance().content()?) } else { (None, first) })
    }
}
