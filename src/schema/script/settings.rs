//! Following `SET`, for the two variables that change how later statements are read.

use std::collections::BTreeMap;

use crate::schema::Session;
use crate::sql::{Kind, Tokens, mode};
use crate::value::Charset;

/// A dump uses about ten.
const MAX_VARIABLES: usize = 256;

#[derive(Clone, Copy, Debug)]
enum Setting {
    SqlMode(u64),
    ClientCharset(Option<Charset>),
}

/// The user variables in which a script has saved settings.
#[derive(Debug, Default)]
pub(super) struct Settings {
    saved: BTreeMap<String, Setting>,
}

impl Settings {
    /// Runs what follows `SET`. The error is the variable whose new value is not understood.
    pub(super) fn set(&mut self, input: Tokens<'_>, session: &mut Session) -> Result<(), &'static str> {
        let further = input.onwards().filter(|next| next.at_symbol(b',')).map(Tokens::advance);
        [input].into_iter().chain(further).map(|assignment| self.assign(assignment, session)).fold(Ok(()), Result::and)
    }

    fn assign(&mut self, input: Tokens<'_>, session: &mut Session) -> Result<(), &'static str> {
        let (name, value) = match (input.after("NAMES|CHARSET|CHARACTER SET"), variable(input)) {
            (Some(value), _) => ("character_set_client".to_owned(), value),
            (None, Some((name, rest))) if rest.past_symbol(b':').at_symbol(b'=') => {
                (name, rest.past_symbol(b':').advance())
            }
            _ => return Ok(()),
        };
        let is_last = |rest: Tokens<'_>| rest.at_end() || rest.at_symbol(b',') || rest.at("COLLATE");
        let source = variable(value).filter(|&(_, rest)| value.at_symbol(b'@') && is_last(rest));
        let held = source.and_then(|(source, _)| self.held_by(&source, session));
        let text = value.content().filter(|_| is_last(value.advance()));
        match (name.as_str(), held) {
            ("sql_mode", Some(Setting::SqlMode(mode))) => session.sql_mode = mode,
            ("sql_mode", _) => session.sql_mode = mode::from_text(&text.ok_or("sql_mode")?),
            ("character_set_client", Some(Setting::ClientCharset(charset))) => session.client_charset = charset,
            ("character_set_client", _) => {
                session.client_charset = text.and_then(|text| client_charset(&text)).ok_or("character_set_client")?;
            }
            _ => {
                self.saved.remove(&name);
                if self.saved.len() < MAX_VARIABLES && name.len() < MAX_VARIABLES {
                    self.saved.extend(held.map(|held| (name, held)));
                }
            }
        }
        Ok(())
    }

    fn held_by(&self, variable: &str, session: &Session) -> Option<Setting> {
        match variable {
            "sql_mode" => Some(Setting::SqlMode(session.sql_mode)),
            "character_set_client" => Some(Setting::ClientCharset(session.client_charset)),
            _ => self.saved.get(variable).copied(),
        }
    }
}

/// A variable's name in lower case, and the place after it. A user's keeps its `@`, and a global one gets `global.`.
pub(super) fn variable(input: Tokens<'_>) -> Option<(String, Tokens<'_>)> {
    let start = input.past_symbol(b'@').past_symbol(b'@');
    let (prefix, name) = match start.after("SESSION|LOCAL|GLOBAL") {
        _ if input.at_symbol(b'@') && !input.advance().at_symbol(b'@') => ("@", start),
        Some(rest) => (if start.at("GLOBAL") { "global." } else { "" }, rest.past_symbol(b'.')),
        None => ("", start),
    };
    let text = name.content().filter(|_| name.kind != Kind::Number)?;
    Some((format!("{prefix}{}", text.to_ascii_lowercase()), name.advance()))
}

/// The inner `None` is UTF-8, as in [`Session`].
fn client_charset(name: &str) -> Option<Option<Charset>> {
    let charset = if name.eq_ignore_ascii_case("DEFAULT") { Charset::UTF8MB4 } else { Charset::from_name(name)? };
    Some((!matches!(charset, Charset::UTF8MB4 | Charset::UTF8MB3 | Charset::BINARY)).then_some(charset))
}
