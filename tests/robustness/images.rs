//! Row images with any mixture of absent, NULL, fixed-size and variable-size columns.

use binlogue::{ColumnType, Event, EventType, Reader, Value};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::common::changes_in;
use crate::robustness::build::{Table, event, log, packed};

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Absent,
    Null,
    Set,
}

fn bitmap(bits: &[bool]) -> Vec<u8> {
    bits.chunks(8).map(|bits| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit))).collect()
}

/// Runs of like columns, long enough to fill a word of a bitmap and to cross into the next.
fn columns() -> impl Strategy<Value = Vec<(bool, State)>> {
    let state = prop_oneof![Just(State::Absent), Just(State::Null), Just(State::Set)];
    let run = (any::<bool>(), state, prop_oneof![4 => 1..4usize, 1 => 60..70usize]);
    vec(run, 1..12).prop_map(|runs| runs.into_iter().flat_map(|(text, state, len)| vec![(text, state); len]).collect())
}

/// Two equal rows, in which each column that is set holds its own index, as a SMALLINT or a VARCHAR.
fn insert(columns: &[(bool, State)]) -> Vec<Event> {
    let (mut table, mut nulls, mut values) = (Table::new(&[], &[]), Vec::new(), Vec::new());
    for (index, &(is_text, state)) in columns.iter().enumerate() {
        table.types.push(if is_text { ColumnType::VARCHAR.0 } else { ColumnType::SHORT.0 });
        table.metadata.extend(is_text.then_some(10u16.to_le_bytes()).iter().flatten());
        nulls.extend((state != State::Absent).then_some(state == State::Null));
        let text = index.to_string();
        match state {
            State::Set if is_text => values.extend([text.len() as u8].into_iter().chain(text.bytes())),
            State::Set => values.extend((index as u16).to_le_bytes()),
            _ => {}
        }
    }
    let present: Vec<_> = columns.iter().map(|&(_, state)| state != State::Absent).collect();
    let images = [bitmap(&nulls), values].concat().repeat(2);
    let data = [table.id.to_le_bytes().into(), packed(columns.len()), bitmap(&present), images].concat();
    let log = log("mysql84", &[table.map(), event(EventType::WRITE_ROWS_V1, &data)]);
    Reader::from_bytes(log).map(Result::unwrap).collect()
}

proptest! {
    #[test]
    fn an_image_has_a_cell_for_each_present_column(columns in columns()) {
        let present = columns.iter().enumerate().filter(|(_, (_, state))| *state != State::Absent);
        let expected: Vec<_> =
            present.map(|(index, (_, state))| (index, (*state == State::Set).then(|| index.to_string()))).collect();
        let events = insert(&columns);
        let changes = changes_in(&events);
        prop_assert_eq!(changes.len(), if expected.is_empty() { 1 } else { 2 });
        for change in changes {
            let text = |value: Value<'_>| (value != Value::Null).then(|| value.to_string());
            let cells = change.after().unwrap().iter().map(|cell| (cell.column().index(), text(cell.value().unwrap())));
            prop_assert_eq!(&cells.collect::<Vec<_>>(), &expected);
        }
    }
}
