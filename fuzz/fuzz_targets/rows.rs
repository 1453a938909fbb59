//! `parse::rows`, on a `Table_map` and the rest of the input. The `for` loop and the visitor must find the same values
//! valid.

#![no_main]

use binlogue::{Column, Error, EventType, Result, RowVisitor, Value, parse};
use binlogue_fuzz::single;

/// Whether each value is valid, and how many of them are in whole rows.
#[derive(Default)]
struct Verdicts(Vec<bool>, usize);

impl<'a> RowVisitor<'a> for Verdicts {
    fn value(&mut self, _: &'a Column, value: Value<'a>) -> Result<()> {
        self.0.push(value.validate().is_ok());
        Ok(())
    }

    fn invalid(&mut self, _: &'a Column, _: &'a [u8], _: Error) -> Result<()> {
        self.0.push(false);
        Ok(())
    }

    fn end_row(&mut self) -> Result<()> {
        self.1 = self.0.len();
        Ok(())
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok((rest, (_, map))) = parse::event_bytes(data) else { return };
    let (Some(map), Some(event)) = (single::event_of_type(map, EventType::TABLE_MAP), single::event(rest)) else {
        return;
    };
    let format = single::format(data);
    let Ok((_, table)) = parse::table_map(format)(&map) else { return };
    let Some(rows) = single::parsed(&event, parse::rows(format, &table)) else { return };
    let (mut visited, mut looped) = (Verdicts::default(), Vec::new());
    let outcome = rows.iter().try_for_each(|change| {
        let change = change?;
        let cells = [change.before(), change.after()].into_iter().flatten().flatten();
        looped.extend(cells.map(|cell| cell.value().is_ok_and(|value| value.validate().is_ok())));
        Ok::<_, Error>(())
    });
    assert_eq!(outcome.is_ok(), rows.visit(&mut visited).is_ok());
    assert_eq!(looped, visited.0[..visited.1]);
});
