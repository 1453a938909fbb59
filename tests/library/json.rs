//! JSON columns in captured binlogs, against the server's `SELECT`.

use std::collections::HashMap;
use std::fs;

use binlogue::{Body, ColumnType, JsonBuf, Reader, Row, Value};

/// Compares a case's JSON cells with `expected.jsonl`.
#[derive(Default)]
struct Comparison {
    /// The latest document in each cell, by table, row id and column. Diffs apply to it.
    documents: HashMap<(String, String, usize), JsonBuf>,
    whole_documents: usize,
    diff_lists: usize,
}

impl Comparison {
    fn image(&mut self, id: &str, row: Row<'_>, expected: &serde_json::Value) {
        let expected = expected.as_object().unwrap();
        assert_eq!(row.len(), expected.len());
        for (cell, expected) in row.iter().zip(expected.values()) {
            if cell.column().column_type() != ColumnType::JSON {
                continue;
            }
            let key = (row.table().to_string(), id.to_owned(), cell.column().index());
            let text = match cell.value().unwrap() {
                Value::Null => None,
                Value::Json(json) => {
                    self.whole_documents += 1;
                    self.documents.insert(key, json.into());
                    Some(json.to_string())
                }
                Value::JsonDiffs(diffs) => {
                    self.diff_lists += 1;
                    let document = self.documents.get_mut(&key).unwrap();
                    *document = diffs.apply(document.as_json()).unwrap();
                    Some(document.to_string())
                }
                other => panic!("{other:?} in a JSON column"),
            };
            assert_eq!(text.as_deref(), expected.as_str(), "row {id}");
        }
    }
}

fn compare(case: &str) -> Comparison {
    let folder = format!("{}/testdata/{case}", env!("CARGO_MANIFEST_DIR"));
    let lines = fs::read_to_string(format!("{folder}/expected.jsonl")).unwrap();
    let mut lines = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let mut comparison = Comparison::default();
    for event in Reader::open(format!("{folder}/mysql-bin.000001")).unwrap() {
        let event = event.unwrap();
        let Body::Rows(rows) = event.body().unwrap() else { continue };
        for change in rows {
            let (change, line) = (change.unwrap(), lines.next().unwrap());
            let id = line["before"].get("id").unwrap_or(&line["after"]["id"]).to_string();
            for (row, expected) in [(change.before(), &line["before"]), (change.after(), &line["after"])] {
                if let Some(row) = row {
                    comparison.image(&id, row, expected);
                }
            }
        }
    }
    assert_eq!(lines.next(), None);
    assert!(comparison.whole_documents > 0);
    comparison
}

#[test]
fn documents_print_as_select_does() {
    for case in ["mysql57-json", "mysql84-json"] {
        assert!(compare(case).whole_documents > 20);
    }
}

#[cfg(feature = "zstd")]
#[test]
fn large_containers_print_as_select_does() {
    assert_eq!(compare("mysql84-json-large").whole_documents, 1);
}

#[test]
fn applied_diffs_print_as_select_does() {
    for case in ["mysql80-partial-json", "mysql84-partial-json", "mysql84-partial-json-minimal"] {
        assert!(compare(case).diff_lists >= 3);
    }
}
