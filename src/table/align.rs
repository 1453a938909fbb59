//! Laying a sketch over a `Table_map`. A column gets a name only if every arrangement that fits gives it that one.

use std::collections::BTreeSet;

use super::fit::misfit;
use super::{Codec, Column, Table, same_name};
use crate::codes::ColumnType;
use crate::schema::{ColumnDefinition, Doubt, Sketch};

/// These bound the search.
const MAX_UNPLACED: usize = 64;
const MAX_OPTIONAL: usize = 8;

/// What a column of the log may be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The placed column of this index.
    Placed(usize),
    Unplaced,
    /// MariaDB's hidden column for a long unique key.
    Hash,
}

/// How many of the placed columns and hashes, and how many of the unplaced, are used up.
type State = (usize, usize);

struct Pattern<'a> {
    placed: Vec<(ColumnDefinition, Doubt)>,
    unplaced: Vec<(&'a ColumnDefinition, Doubt)>,
    hashes: usize,
}

impl Table {
    /// Takes from `sketch` what is certain. False, and nothing changes, if it does not fit. With too many doubts to
    /// search, it takes nothing and gives true.
    pub(super) fn align(&mut self, sketch: &Sketch) -> bool {
        let doubt_of = |name: &str| sketch.columns().find(|(it, _)| it.name == name).map(|(_, doubt)| doubt);
        let all = self.logged_columns(&sketch.table, 0).into_iter();
        let all = all.map(|column| (doubt_of(&column.name).unwrap_or_default(), column));
        let pattern = Pattern {
            placed: all.filter(|(doubt, _)| !doubt.unplaced).map(|(doubt, column)| (column, doubt)).collect(),
            unplaced: sketch.columns().filter(|(_, doubt)| doubt.unplaced).collect(),
            hashes: sketch.table.keys.iter().filter(|key| key.hashed).count(),
        };
        if pattern.unplaced.len() > MAX_UNPLACED
            || pattern.placed.iter().filter(|(_, doubt)| doubt.optional).count() > MAX_OPTIONAL
        {
            return true;
        }
        let Some(roles) = self.roles(&pattern) else { return false };
        // A dropped column may have been part of the primary key, unless it can be NULL.
        let mut has_whole_key = true;
        for (column, role) in self.columns.iter_mut().filter(|column| is_declared(column)).zip(roles) {
            let placed = if let Some(Role::Placed(index)) = role { pattern.placed.get(index) } else { None };
            has_whole_key &= placed.is_some() || column.nullable;
            match (placed, role, &pattern.unplaced[..]) {
                (Some((declared, doubt)), ..) if !doubt.untyped => column.define(declared.clone()),
                (Some((ColumnDefinition { name, .. }, _)), ..)
                | (_, Some(Role::Unplaced), [(ColumnDefinition { name, .. }, _)]) => {
                    column.name.get_or_insert_with(|| name.as_str().into());
                }
                _ => {}
            }
        }
        if self.primary_key.is_empty() && has_whole_key {
            self.primary_key = self.declared_key(&sketch.table).unwrap_or_default();
        }
        true
    }

    /// The role of each column, where it has only one. `None` if no arrangement fits.
    fn roles(&self, pattern: &Pattern<'_>) -> Option<Vec<Option<Role>>> {
        let mut states = BTreeSet::from([(0, 0)]);
        let mut moves: Vec<Vec<(State, Role, State)>> = Vec::new();
        for column in self.columns.iter().filter(|column| is_declared(column)) {
            let from = |&state: &State| self.moves(pattern, column, state).map(move |(role, to)| (state, role, to));
            let next: Vec<_> = states.iter().flat_map(from).collect();
            states = next.iter().map(|&(.., to)| to).collect();
            moves.push(next);
        }
        let needed = pattern.unplaced.iter().filter(|(_, doubt)| !doubt.optional).count();
        states.retain(|&(placed, unplaced)| {
            unplaced >= needed && pattern.placed.iter().skip(placed).all(|(_, doubt)| doubt.optional)
        });
        let mut roles = Vec::new();
        for mut moves in moves.into_iter().rev() {
            moves.retain(|(.., to)| states.contains(to));
            let &(_, first, _) = moves.first()?;
            roles.push(moves.iter().all(|&(_, role, _)| role == first).then_some(first));
            states = moves.iter().map(|&(from, ..)| from).collect();
        }
        roles.reverse();
        Some(roles)
    }

    fn moves(
        &self,
        pattern: &Pattern<'_>,
        column: &Column,
        state: State,
    ) -> impl Iterator<Item = (Role, State)> + use<> {
        let (mut index, unplaced) = state;
        let is_named = |declared: &ColumnDefinition| column.name().is_none_or(|name| same_name(name, &declared.name));
        let mut moves = Vec::new();
        if unplaced < pattern.unplaced.len()
            && index <= pattern.placed.len()
            && pattern.unplaced.iter().any(|(declared, _)| is_named(declared))
        {
            moves.push((Role::Unplaced, (index, unplaced + 1)));
        }
        while let Some((declared, doubt)) = pattern.placed.get(index) {
            if if doubt.untyped { is_named(declared) } else { misfit(column, declared, self.server).is_none() } {
                moves.push((Role::Placed(index), (index + 1, unplaced)));
            }
            if !doubt.optional {
                return moves.into_iter();
            }
            index += 1;
        }
        if index < pattern.placed.len() + pattern.hashes && column.metadata.codec == Codec::Int64 {
            moves.push((Role::Hash, (index + 1, unplaced)));
        }
        moves.into_iter()
    }
}

fn is_declared(column: &Column) -> bool {
    column.column_type() != ColumnType::TYPED_ARRAY
}
