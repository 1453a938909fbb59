//! Reading uncompressed UTF-8 data allocates nothing for each event, row or value.

mod common;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use binlogue::{Body, Column, EventType, Reader, Result, Row, RowVisitor, Rows, Value};

thread_local! {
    /// One for each thread, since tests run side by side.
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to `System` unchanged. The provided `realloc` and `alloc_zeroed` call `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The allocations made in reading a log that has the shop's first transactions `copies` times.
fn allocations(copies: usize, read: impl Fn(Rows<'_>)) -> usize {
    let events = Reader::open(&common::logs_of("mysql84-shop")[0]).unwrap().map(Result::unwrap).collect::<Vec<_>>();
    let first_map = events.iter().position(|event| event.event_type() == EventType::TABLE_MAP).unwrap();
    let last_commit = events.iter().rposition(|event| event.event_type() == EventType::XID).unwrap();
    let transactions: Vec<u8> = events[first_map..=last_commit].iter().flat_map(|e| e.as_bytes()).copied().collect();
    let reader = Reader::from_bytes([b"\xfebin", events[0].as_bytes(), &transactions.repeat(copies)].concat());

    let (before, mut rows_events) = (ALLOCATIONS.get(), 0);
    for event in reader {
        if let Body::Rows(rows) = event.unwrap().body().unwrap() {
            read(rows);
            rows_events += 1;
        }
    }
    assert_eq!(rows_events, 4 * copies);
    ALLOCATIONS.get() - before
}

/// The allocations that 1,000 more copies cost.
fn growth(read: impl Fn(Rows<'_>)) -> usize {
    let few = allocations(1, &read);
    allocations(1001, &read).saturating_sub(few)
}

fn images(rows: Rows<'_>) -> impl Iterator<Item = Row<'_>> {
    rows.iter().map(Result::unwrap).flat_map(|change| [change.before(), change.after()]).flatten()
}

fn touch(value: Value<'_>) {
    if let Value::Str(string) = black_box(value) {
        black_box(string.to_str().unwrap());
    }
}

#[test]
fn next_gtid_after_a_clone_allocates_nothing() {
    const UUID: &str = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
    let gaps: String = (1..=10_000).map(|number| format!(":{}", 2 * number)).collect();
    for (text, next) in [(format!("{UUID}{gaps}"), format!("{UUID}:20001")), ("0-1-7,1-1-5".into(), "1-1-6".into())] {
        let (mut gtids, next): (binlogue::GtidSet, _) = (text.parse().unwrap(), next.parse().unwrap());
        let before = ALLOCATIONS.get();
        let clone = gtids.clone();
        gtids.insert(next);
        assert_eq!(ALLOCATIONS.get(), before);
        assert!(gtids.contains(&next) && !clone.contains(&next));
    }
}

#[test]
fn new_table_after_a_clone_copies_one_path_of_the_schema() {
    let (mut schema, table) = (binlogue::Schema::new(), || binlogue::TableDefinition::new([]));
    schema.set_lower_case_names(false);
    (0..10_000).for_each(|number| schema.insert_table("d", &format!("t{number}"), table()));
    let before = ALLOCATIONS.get();
    let clone = schema.clone();
    assert!(clone == schema && ALLOCATIONS.get() == before);
    schema.insert_table("d", "t5000x", table());
    // A node and its name on each of at most 19 levels, and a few for the database.
    assert!(clone != schema && ALLOCATIONS.get() - before < 50);
}

#[test]
fn the_counter_sees_one_allocation_for_each_image() {
    assert_eq!(growth(|rows| images(rows).for_each(|row| drop(black_box(Box::new(row))))), 7 * 1000);
}

#[test]
fn the_loop_allocates_nothing() {
    assert_eq!(growth(|rows| images(rows).flatten().for_each(|cell| touch(cell.value().unwrap()))), 0);
}

#[test]
fn the_visitor_allocates_nothing() {
    struct Touch;
    impl<'a> RowVisitor<'a> for Touch {
        fn value(&mut self, _: &'a Column, value: Value<'a>) -> Result<()> {
            touch(value);
            Ok(())
        }
    }
    assert_eq!(growth(|rows| rows.visit(&mut Touch).unwrap()), 0);
}

#[cfg(all(feature = "serde", feature = "chrono", feature = "rust_decimal"))]
#[test]
fn deserializing_into_borrowed_fields_allocates_nothing() {
    #[derive(serde::Deserialize)]
    struct Customer<'a> {
        id: u32,
        name: &'a str,
        city: Option<&'a str>,
    }
    type Order<'a> = (u64, u32, &'a str, rust_decimal::Decimal, chrono::NaiveDateTime);
    let read = |row: Row<'_>| {
        if row.table().name() == "customers" {
            let Customer { id, name, city } = row.deserialize().unwrap();
            black_box((id, name, city));
        } else {
            black_box(row.deserialize::<Order>().unwrap());
        }
    };
    assert_eq!(growth(|rows| images(rows).for_each(read)), 0);
}
