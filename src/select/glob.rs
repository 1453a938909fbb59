//! `DATABASE.TABLE` patterns with `*` and `?`, and those of `LIKE`.

use super::invalid;
use crate::error::Result;

#[derive(Clone, Debug)]
pub(super) struct TableGlob {
    pub(super) text: String,
    database: Glob,
    table: Glob,
}

impl TableGlob {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let parts =
            Glob::take(text).and_then(|(database, rest)| Some((database, Glob::take(rest.strip_prefix('.')?)?)));
        if let Some((database, (table, ""))) = parts {
            return Ok(Self { text: text.to_owned(), database, table });
        }
        let advice = match text.is_empty() || text.contains(['.', '`']) {
            _ if text.contains(',') => "give each pattern on its own".to_owned(),
            true => "put a name that holds a dot in backquotes".to_owned(),
            false => format!("for that table in any database, write *.{text}"),
        };
        Err(invalid(format!("{text:?} is not of the form DATABASE.TABLE; {advice}")))
    }

    /// With no table, whether any table of the database could match.
    pub(super) fn matches(&self, database: &str, table: Option<&str>) -> bool {
        self.database.matches(database) && table.is_none_or(|table| self.table.matches(table))
    }

    pub(super) fn covers_database(&self, database: &str) -> bool {
        self.database.matches(database) && self.table.0.iter().all(|&piece| piece == Piece::Any)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Piece {
    Any,
    One,
    Literal(char),
}

#[derive(Clone, Debug)]
pub(super) struct Glob(Vec<Piece>);

impl Glob {
    /// Takes one name, up to a dot. In backquotes every character is literal, and a backquote is doubled.
    fn take(text: &str) -> Option<(Self, &str)> {
        let (mut pieces, mut chars, mut quoted) = (Vec::new(), text.chars(), false);
        while quoted || !(chars.as_str().is_empty() || chars.as_str().starts_with('.')) {
            match chars.next()? {
                '`' if quoted && chars.as_str().starts_with('`') => pieces.push(Piece::Literal(chars.next()?)),
                '`' => quoted = !quoted,
                '*' if !quoted => pieces.push(Piece::Any),
                '?' if !quoted => pieces.push(Piece::One),
                other => pieces.push(Piece::Literal(other)),
            }
        }
        (!pieces.is_empty()).then_some((Self(pieces), chars.as_str()))
    }

    /// SQL's spelling, with `%` and `_`. An escape character that ends the pattern stands for itself.
    pub(super) fn like(mut pattern: impl Iterator<Item = char>, escape: Option<char>) -> Self {
        let pieces = std::iter::from_fn(|| {
            Some(match pattern.next()? {
                first if Some(first) == escape => Piece::Literal(pattern.next().unwrap_or(first)),
                '%' => Piece::Any,
                '_' => Piece::One,
                other => Piece::Literal(other),
            })
        });
        Self(pieces.collect())
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        self.matches_all(name.chars())
    }

    pub(super) fn matches_all(&self, mut chars: impl Iterator<Item = char> + Clone) -> bool {
        let mut pieces = self.0.iter();
        // Only the latest `*` ever needs to take more, so the time is at most quadratic.
        let mut latest_star = None;
        loop {
            let piece = pieces.next();
            if piece == Some(&Piece::Any) {
                latest_star = Some((pieces.clone(), chars.clone()));
                continue;
            }
            match (piece, chars.next()) {
                (None, None) => return true,
                (Some(Piece::One), Some(_)) => {}
                (Some(&Piece::Literal(wanted)), Some(found)) if wanted == found => {}
                _ => {
                    let Some((after_star, rest)) = &mut latest_star else { return false };
                    if rest.next().is_none() {
                        return false;
                    }
                    (pieces, chars) = (after_star.clone(), rest.clone());
                }
            }
        }
    }
}
