//! The key of a table and of a row, against the columns by which a server finds rows.

mod common;

use binlogue::{RowChange, Table};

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
