//! A draft as an INSERT, UPDATE or DELETE, and the session that it needs.

use super::draft::{Draft, LAX, MAY_CHANGE_NOTHING, NO_CHECK_CONSTRAINTS, NO_FOREIGN_KEY_CHECKS, Role};
use super::layout::{Comparison, Field, Layout};
use crate::event::Operation;
use crate::utf8::is_hidden;

/// `\C` tells the client, which splits the statements and would take a quote for half of a GBK character.
pub(crate) const SETTINGS: &str = "/*!\\C utf8mb4 */;
SET NAMES utf8mb4;
SET time_zone = '+00:00', timestamp = DEFAULT, sql_auto_is_null = 0, sql_safe_updates = 0, completion_type = 0;
SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES';
SET foreign_key_checks = 1, unique_checks = 1;
";

/// Starts a statement that fails, quoting the text that follows, unless the last one changed one row. It needs no
/// privilege. It has to stay on that statement's line, as a comment between them would reset the count.
pub(crate) const GUARD: &str = " SET sql_warnings = IF(ROW_COUNT() = 1, 'OFF', '";

/// The flags of the drafts that the session is set for. [`SETTINGS`] leaves none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Session(pub(super) u8);

impl Session {
    #[inline]
    pub(crate) fn suit(&mut self, flags: u8, out: &mut Vec<u8>) {
        if (self.0 ^ flags) & LAX != 0 {
            let strict = if flags & LAX == 0 { "STRICT_ALL_TABLES," } else { "" };
            put(["SET sql_mode = '", strict, "NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES';\n"], out);
        }
        if (self.0 ^ flags) & NO_FOREIGN_KEY_CHECKS != 0 {
            put(["SET foreign_key_checks = ", if flags & NO_FOREIGN_KEY_CHECKS == 0 { "1;\n" } else { "0;\n" }], out);
        }
        if (self.0 ^ flags) & NO_CHECK_CONSTRAINTS != 0 {
            put(
                ["SET check_constraint_checks = ", if flags & NO_CHECK_CONSTRAINTS == 0 { "1;\n" } else { "0;\n" }],
                out,
            );
        }
        self.0 = flags;
    }
}

#[inline(always)]
pub(crate) fn put<const N: usize>(texts: [&str; N], out: &mut Vec<u8>) {
    texts.into_iter().for_each(|text| out.extend_from_slice(text.as_bytes()));
}

/// Appends a short text for people, to stand inside a literal.
pub(crate) fn put_label(text: &[u8], out: &mut Vec<u8>) {
    const MAX_LEN: usize = 64;
    let text = text.get(..MAX_LEN).unwrap_or(text);
    if super::literal::is_plain(text) {
        return out.extend_from_slice(text);
    }
    let safe = |c| match c {
        '\'' => '"',
        c if c == '\\' || is_hidden(c) => '?',
        c => c,
    };
    out.extend_from_slice(String::from_utf8_lossy(text).chars().map(safe).collect::<String>().as_bytes());
}

impl<'a> Draft<'a> {
    /// The parts whose columns the table still has.
    #[inline]
    fn named(self, layout: &'a Layout) -> impl Iterator<Item = (Role, &'a Field, &'a [u8])> {
        self.parts().filter_map(|part| Some((part.role, layout.fields.get(part.column)?.as_ref()?, part.literal)))
    }

    #[inline]
    fn settings(self, layout: &'a Layout) -> impl Iterator<Item = (&'a Field, &'a [u8])> {
        self.named(layout).filter(|part| part.0 == Role::Set).map(|(_, field, literal)| (field, literal))
    }

    pub(crate) fn changes_nothing(self, layout: &'a Layout) -> bool {
        self.operation == Operation::Update && self.settings(layout).next().is_none()
    }

    /// Appends the statement and its semicolon. With `skips_duplicates`, a duplicate key leaves the row alone and is
    /// no error.
    pub(crate) fn put_statement(self, layout: &'a Layout, skips_duplicates: bool, out: &mut Vec<u8>) {
        match self.operation {
            Operation::Insert => self.put_insert(layout, skips_duplicates, out),
            Operation::Update => self.put_update(layout, skips_duplicates, out),
            Operation::Delete => put(["DELETE FROM ", &layout.name], out),
        }
        if self.operation != Operation::Insert {
            self.put_conditions(layout, out);
        }
        out.push(b';');
    }

    fn put_insert(self, layout: &'a Layout, skips_duplicates: bool, out: &mut Vec<u8>) {
        put(["INSERT INTO ", &layout.name, " ("], out);
        self.settings(layout).for_each(|(field, _)| put([&field.name, ", "], out));
        drop_comma(out);
        put([") VALUES ("], out);
        for (_, literal) in self.settings(layout) {
            out.extend_from_slice(literal);
            put([", "], out);
        }
        drop_comma(out);
        out.push(b')');
        if skips_duplicates && let Some((field, _)) = self.settings(layout).next() {
            put([" ON DUPLICATE KEY UPDATE ", &field.name, " = ", &field.name], out);
        }
    }

    fn put_update(self, layout: &'a Layout, skips_duplicates: bool, out: &mut Vec<u8>) {
        let may_collide = skips_duplicates && self.settings(layout).any(|(field, _)| field.is_unique);
        put([if may_collide { "UPDATE IGNORE " } else { "UPDATE " }, &layout.name, " SET "], out);
        let mut settings = self.settings(layout).peekable();
        for field in layout.fields.iter().flatten() {
            if let Some((_, literal)) = settings.next_if(|(set, _)| std::ptr::eq(*set, field)) {
                put([&field.name, " = "], out);
                out.extend_from_slice(literal);
                put([", "], out);
            } else if field.may_update_itself && !field.is_generated {
                put([&field.name, " = ", &field.name, ", "], out);
            }
        }
        drop_comma(out);
    }

    /// Appends a statement that fails unless this one has found its row.
    pub(super) fn put_guard(self, layout: &'a Layout, out: &mut Vec<u8>) {
        if self.flags & MAY_CHANGE_NOTHING == 0 {
            put([GUARD], out);
        } else {
            // A row that has the new values already does not count as changed.
            put([" SET sql_warnings = IF(ROW_COUNT() = 1 OR EXISTS (SELECT 1 FROM ", &layout.name], out);
            self.put_conditions(layout, out);
            put(["), 'OFF', '"], out);
        }
        put(["no such row: "], out);
        self.put_row_name(layout, out);
        put(["');"], out);
    }

    fn put_conditions(self, layout: &'a Layout, out: &mut Vec<u8>) {
        let (mut word, mut has_key) = (" WHERE ", false);
        for (role, field, literal) in self.named(layout).filter(|part| part.0 != Role::Set) {
            put([std::mem::replace(&mut word, " AND ")], out);
            has_key |= role == Role::Key;
            let comparison = match field.comparison {
                Comparison::Bytes if role == Role::Key => Comparison::Plain,
                comparison => comparison,
            };
            match comparison {
                _ if literal == b"NULL" => put([&field.name, " IS "], out),
                Comparison::Plain => put([&field.name, " = "], out),
                Comparison::Bytes => put(["CAST(", &field.name, " AS BINARY) = "], out),
                Comparison::JsonText => put(["CAST(", &field.name, " AS BINARY) = CAST("], out),
                Comparison::Double => put([&field.name, " + 0e0 = "], out),
                Comparison::Unsigned => put(["CAST(", &field.name, " AS UNSIGNED) = "], out),
            }
            out.extend_from_slice(literal);
            if comparison == Comparison::JsonText && literal != b"NULL" {
                put([" AS BINARY)"], out);
            }
        }
        if !has_key {
            put([" LIMIT 1"], out);
        }
    }

    /// Appends the table and the row's key, to stand inside a literal.
    pub(crate) fn put_row_name(self, layout: &'a Layout, out: &mut Vec<u8>) {
        put_label(layout.name.as_bytes(), out);
        let role = if self.operation == Operation::Insert { Role::Set } else { Role::Key };
        let key = self.named(layout).filter(|part| part.0 == role && part.1.is_key).take(layout.key.len());
        for (_, field, literal) in key {
            out.push(b' ');
            put_label(field.name.trim_matches('`').as_bytes(), out);
            out.push(b'=');
            put_label(literal, out);
        }
    }
}

#[inline]
fn drop_comma(out: &mut Vec<u8>) {
    if out.ends_with(b", ") {
        out.truncate(out.len() - 2);
    }
}
