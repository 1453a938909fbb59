//! Reading uncompressed UTF-8 data allocates nothing for each event, row or value.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use binlogue::{Body, Change, ChangeDecoder, Column, Decoder, Event, EventType, Options, Reader, Result};
use binlogue::{Row, RowVisitor, Rows, Value};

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

fn first_file(case: &str) -> Vec<Event> {
    Reader::open(format!("testdata/{case}/mysql-bin.000001")).unwrap().map(Result::unwrap).collect()
}

/// The allocations made in reading a log that has the shop's first transactions `copies` times.
fn allocations(copies: usize, read: impl Fn(Rows<'_>)) -> usize {
    let events = first_file("mysql84-shop");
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

#[derive(Clone, Copy, Debug)]
struct Shape {
    transactions: usize,
    statements: usize,
    /// In each statement, as the real one has three rows.
    row_triples: usize,
}

const SMALL: Shape = Shape { transactions: 200, statements: 1, row_triples: 1 };
const SHOPS: [&str; 3] = ["mysql57-shop", "mysql84-shop", "mariadb-shop"];

/// The events of a shop's log, with its first `INSERT` grown to `shape`.
fn grown(case: &str, shape: Shape) -> Vec<Vec<u8>> {
    let real = first_file(case);
    let is_gtid = |event: &Event| matches!(event.body().unwrap(), Body::Gtid(_));
    let rows = real.iter().position(|event| event.rows().unwrap().is_some()).unwrap();
    let (gtid, sql) = (real[..rows].iter().rposition(is_gtid).unwrap(), rows - 2);
    assert!(matches!(real[sql].body().unwrap(), Body::RowsQuery(_)));
    let without_crc = |event: &Event| event.as_bytes()[..event.as_bytes().len() - 4].to_vec();
    let mut real: Vec<_> = real.iter().map(without_crc).collect();
    let (first_row, number_at) = if case.starts_with("mariadb") { (29, 19) } else { (31, 36) };
    let more_rows = real[rows][first_row..].repeat(shape.row_triples - 1);
    real[rows].extend(more_rows);

    let mut events = real[..gtid].to_vec();
    for number in 4..4 + shape.transactions as u64 {
        real[gtid][number_at..][..8].copy_from_slice(&number.to_le_bytes());
        events.extend_from_slice(&real[gtid..sql]);
        (0..shape.statements).for_each(|_| events.extend_from_slice(&real[sql..=rows]));
        events.push(real[rows + 1].clone());
    }
    let mut end = 4;
    for event in &mut events {
        let size = event.len() as u32 + 4;
        end += size;
        event[9..17].copy_from_slice(&[size.to_le_bytes(), end.to_le_bytes()].concat());
        event.extend(crc32fast::hash(event).to_le_bytes());
        event.shrink_to_fit();
    }
    events
}

/// Reads all of a change, and counts its rows.
fn consume(change: Change) -> usize {
    let Some(rows) = change.rows().unwrap() else { return 0 };
    assert!(change.sql().unwrap().starts_with(b"INSERT"));
    images(rows).map(|row| row.into_iter().for_each(|cell| touch(cell.value().unwrap()))).count()
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Memory,
    File,
    Stream,
}

impl Way {
    fn allocations(self, case: &str, shape: Shape) -> usize {
        let events = grown(case, shape);
        let (log, file) = ([&b"\xfebin"[..], &events.concat()].concat(), tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&file, &log).unwrap();
        let before = ALLOCATIONS.get();
        let rows: usize = match self {
            Self::Memory => Reader::from_bytes(log).changes().map(Result::unwrap).map(consume).sum(),
            Self::File => Reader::open(&file).unwrap().changes().map(Result::unwrap).map(consume).sum(),
            Self::Stream => {
                let mut stream = ChangeDecoder::new(Decoder::for_stream(Options::new()));
                let push = |event| {
                    stream.push(event);
                    std::iter::from_fn(|| stream.next_change().unwrap()).map(consume).sum::<usize>()
                };
                events.into_iter().map(push).sum()
            }
        };
        let allocations = ALLOCATIONS.get() - before;
        assert_eq!(rows, shape.transactions * shape.statements * shape.row_triples * 3);
        allocations
    }

    fn growth(self, case: &str, from: Shape, to: Shape) -> usize {
        // The first run also pays for what a process sets up once.
        let few = self.allocations(case, from);
        let growth = self.allocations(case, to).saturating_sub(few);
        println!("{case} {self:?} {to:?}: {growth} more");
        growth
    }
}

#[test]
fn a_transaction_through_changes_allocates_at_most_once() {
    for case in SHOPS {
        for (statements, row_triples) in [(1, 1), (20, 1), (1, 100)] {
            let shape = Shape { statements, row_triples, ..SMALL };
            for way in [Way::Memory, Way::File] {
                assert!(way.growth(case, shape, Shape { transactions: 400, ..shape }) <= 200);
            }
        }
    }
}

#[test]
fn a_large_transaction_allocates_only_for_its_buffers() {
    // From a file, one of this size is read twice.
    let shape = Shape { transactions: 1, statements: 10_000, row_triples: 1 };
    for case in SHOPS {
        assert!(Way::Memory.growth(case, shape, Shape { transactions: 3, ..shape }) <= 2);
        assert!(Way::File.growth(case, shape, Shape { statements: 20_000, ..shape }) <= 10_000 / 25);
    }
}

#[test]
fn a_row_allocates_nothing_through_changes_or_a_stream() {
    for case in SHOPS {
        for way in [Way::Memory, Way::Stream] {
            assert_eq!(way.growth(case, SMALL, Shape { row_triples: 50, ..SMALL }), 0);
        }
    }
}

#[test]
fn a_push_allocates_nothing() {
    let more = Shape { transactions: 400, ..SMALL };
    for case in SHOPS {
        assert_eq!(Way::Stream.growth(case, SMALL, more), 0);
    }
}
