//! Uses all that an event offers, and checks that the different ways to the same value agree.

mod fields;
mod value;

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::hint::black_box;

use binlogue::{Body, Column, Error, Event, Json, JsonValue, Result, Row, RowChange, RowVisitor, Rows, Value};

pub use self::fields::{fields, status_vars};
use self::value::text;
pub use self::value::value;

/// A compressed transaction has no limit as a whole, so a small input can rightly hold very many events.
pub const MAX_EVENTS: usize = 2000;

pub fn event(event: &Event) -> Result<()> {
    debug(event);
    event.warnings().iter().for_each(print);
    report(binlogue::format::write_event_info(event, &mut Vec::new()));
    let body = event.body()?;
    fields(&body);
    match body {
        Body::Rows(rows) => {
            self::rows(&rows);
            if event.event_type() == binlogue::EventType::PARTIAL_UPDATE_ROWS {
                self::rows(&rows.apply_json_diffs()?);
            }
        }
        Body::TableMap(table) => {
            print(table);
            debug((table.assumptions(), table.flags(), table.column("id"), table.column_or_position("@2")));
            table.columns().iter().for_each(|column| debug((column.to_string(), column.length(), column.scale())));
        }
        Body::Query(query) => debug((query.status_vars(), query.sql_text()?)),
        Body::ExecuteLoadQuery(load) => debug((load.file_clause(), load.query().sql_text()?)),
        Body::Gtid(start) => debug((start.gtid().map(|gtid| gtid.to_string()), start)),
        Body::PreviousGtids(gtids) => print(gtids.to_set()?),
        Body::GtidList(gtids) => print(gtids.to_set()?),
        Body::XaPrepare(prepare) => print(prepare.xa_id()),
        Body::UserVar(variable) => debug(variable.value()),
        body => debug(body),
    }
    Ok(())
}

/// A column's index, and its value's text unless it is invalid.
type Seen = (usize, Option<Vec<u8>>);

#[derive(Default)]
struct Collector {
    whole_rows: Vec<Vec<Seen>>,
    row: Vec<Seen>,
}

impl<'a> RowVisitor<'a> for Collector {
    fn value(&mut self, column: &'a Column, value: Value<'a>) -> Result<()> {
        self.row.push((column.index(), text(value)));
        Ok(())
    }

    fn invalid(&mut self, column: &'a Column, _: &'a [u8], error: Error) -> Result<()> {
        print(error);
        self.row.push((column.index(), None));
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        self.whole_rows.push(std::mem::take(&mut self.row));
        Ok(())
    }
}

/// The `for` loop and the visitor must give the same rows, and fail alike.
pub fn rows(rows: &Rows<'_>) {
    let mut visitor = Collector::default();
    let visited = rows.visit(&mut visitor);
    let mut whole_rows = Vec::new();
    let looped = rows.iter().try_for_each(|change| {
        let change = change?;
        if whole_rows.is_empty() {
            row_change(change);
        }
        let cells = [change.before(), change.after()].into_iter().flatten().flatten();
        let seen = cells.map(|cell| (cell.column().index(), cell.value().ok().inspect(value).and_then(text)));
        whole_rows.push(seen.collect::<Vec<_>>());
        Ok::<_, Error>(())
    });
    assert_eq!(whole_rows, visitor.whole_rows);
    assert_eq!(looped.is_ok(), visited.is_ok(), "{looped:?} against {visited:?}");
}

#[derive(Debug, serde::Deserialize)]
struct Named {
    #[serde(rename = "id", alias = "@1")]
    _id: Option<i64>,
    #[serde(rename = "NAME", default)]
    _name: Option<String>,
}

/// An owned copy must be the same change.
fn row_change(change: RowChange<'_>) {
    let owned = change.into_owned();
    assert_eq!(serde_json::to_string(&change).ok(), serde_json::to_string(&owned).ok());
    debug((change, &owned, owned.as_change()));
    change.after().or(change.before()).into_iter().for_each(row);
}

fn row(row: Row<'_>) {
    debug((row.key(), row.get("id"), row.get_at(2), row.is_empty(), row.deserialize::<Named>()));
    debug((row.deserialize::<serde_json::Value>(), row.deserialize::<(i64, serde::de::IgnoredAny)>()));
    debug((row.deserialize::<Vec<serde::de::IgnoredAny>>(), row.iter().next().map(|cell| cell.convert::<u8>())));
    debug(row.deserialize::<Option<value::Wrapper<BTreeMap<value::Wrapper<String>, serde_json::Value>>>>());
    let owned = row.into_owned();
    assert_eq!(serde_json::to_string(&row).ok(), serde_json::to_string(&owned).ok());
    debug(owned);
}

/// A document that is valid must print as JSON, and be readable all through.
pub fn json(document: Json<'_>) {
    let mut text = Vec::new();
    let (validated, written) = (document.validate(), document.write_text(&mut text));
    assert_eq!(validated.is_ok(), written.is_ok(), "{validated:?} against {written:?}");
    debug((document, document.to_string(), serde_json::to_string(&document).is_ok()));
    debug(document.root().map(|root| (root, serde_json::to_string(&root).is_ok())));
    let navigated = document.root().and_then(|root| navigate(root, &mut 200));
    if validated.is_ok() {
        assert_json(&text);
        navigated.expect("a valid document can be navigated");
    }
}

/// Offsets can point at shared data, so the caller of `get` and `iter` has to bound its own walk.
fn navigate(value: JsonValue<'_>, steps: &mut usize) -> Result<()> {
    let Some(left) = steps.checked_sub(1) else { return Ok(()) };
    *steps = left;
    match value {
        JsonValue::Array(array) => array.iter().take(left).enumerate().try_for_each(|(index, element)| {
            assert_eq!(array.get(index).is_ok(), element.is_ok());
            navigate(element?, steps)
        }),
        JsonValue::Object(object) => object.iter().take(left).try_for_each(|member| {
            let (key, value) = member?;
            object.get(key)?;
            navigate(value, steps)
        }),
        _ => Ok(()),
    }
}

/// Checks the syntax alone, at any depth.
pub fn assert_json(bytes: &[u8]) {
    let text = str::from_utf8(bytes).expect("JSON is UTF-8");
    if let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text) {
        panic!("{error}: {text}");
    }
}

/// A checkpoint must survive saving.
pub fn checkpoint(checkpoint: &binlogue::Checkpoint) {
    let saved = serde_json::to_vec(checkpoint).expect("a checkpoint can be saved");
    assert_eq!(*checkpoint, serde_json::from_slice(&saved).expect("a saved checkpoint loads"));
}

/// What tells one event or error from another.
pub fn summary(item: Result<Event>) -> String {
    match item {
        Ok(event) => {
            let (place, crc) = ((event.offset(), event.end_offset()), crc32fast::hash(event.as_bytes()));
            format!("{:?} {place:?} {crc} {:?}", event.event_type().0, event.table().map(|table| table.name()))
        }
        Err(error) => error.to_string(),
    }
}

pub fn report(result: Result<()>) {
    result.unwrap_or_else(print);
}

pub fn print(item: impl Display) {
    black_box(item.to_string());
}

pub fn debug(item: impl Debug) {
    black_box(format!("{item:?}"));
}
