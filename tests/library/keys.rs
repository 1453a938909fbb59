//! The key of a table and of a row, against the columns by which a server finds rows.

use std::collections::{BTreeSet, HashSet};

use binlogue::{Options, RowChange, Table};

use crate::common;

const CASES: [&str; 2] = ["mysql84-keys-minimal", "mariadb-keys-minimal"];

fn key_names(table: &Table) -> Vec<&str> {
    table.key().iter().map(|&index| table.columns()[index].name().unwrap()).collect()
}

#[test]
fn the_key_is_what_a_minimal_before_image_holds() {
    for case in CASES {
        let events = common::events_of(case);
        let mut tables = Vec::new();
        for before in common::changes_in(&events).iter().filter_map(RowChange::before) {
            let (table, mut key) = (before.table(), before.table().key().to_vec());
            key.sort();
            if before.len() < table.columns().len() {
                assert_eq!(key, Vec::from_iter(before.iter().map(|cell| cell.column().index())), "{case} {table}");
            }
            tables.push(format!("{}({})", table.name(), key_names(table).join(",")));
        }
        tables.dedup();
        assert_eq!(tables, ["paired(b,a)", "promoted(b,a)", "prefixed(body)", "nullable()", "widened(i,d,t,s,e,f)"]);
    }
}

#[test]
fn a_key_finds_its_row_again_after_its_columns_change_type() {
    for case in CASES {
        let events = common::events_of(case);
        let changes = common::changes_in(&events);
        let [.., RowChange::Insert { after }, RowChange::Delete { before }] = changes[..] else { panic!("{case}") };
        let (old, new) = (after.key().unwrap(), before.key().unwrap());
        assert_eq!((old[1].to_string().len(), new[1].to_string().len()), (4, 23));
        assert!(HashSet::from([old.clone()]).contains(&new), "{old:?} {new:?}");
        assert!(BTreeSet::from([old]).contains(&new));
    }
}

#[test]
fn a_row_that_does_not_show_its_whole_key_has_none() {
    let events = common::events_of("mysql84-keys-minimal");
    let changes = common::changes_in(&events);
    let RowChange::Update { before, after } = changes[2] else { panic!("not an update") };
    assert_eq!(Vec::from_iter(before.key().unwrap().iter().map(ToString::to_string)), ["x", "2"]);
    assert_eq!(after.key().unwrap_err().column(), Some("b"));
    let keyless = changes.iter().filter_map(RowChange::after).find(|row| row.table().name() == "nullable").unwrap();
    assert_eq!(keyless.key().unwrap_err().table(), Some("lab.nullable"));

    let bare = common::events_without_ddl("mysql57-shop", Options::new());
    assert!(common::changes_in(&bare)[0].after().unwrap().key().is_err());
}
