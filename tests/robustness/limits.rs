//! Each limit refuses quickly and by name, in a process that has little memory.

use std::process::Command;
use std::{env, thread};

use binlogue::{ColumnType, ErrorKind, EventType, Limits, Options, Reader};

use crate::robustness::build::{Table, blob, event, header, log, query, transaction};
use crate::robustness::outcome::Outcome;

const MIB: usize = 1 << 20;
const CAP: usize = 192 * MIB;
const CPU_SECONDS: u32 = 20;
const IS_CAPPED: &str = "BINLOGUE_TEST_IS_CAPPED";

/// Runs the calling test again in a child with capped address space and CPU time, and there runs `test`.
fn capped(test: impl FnOnce()) {
    if env::var_os(IS_CAPPED).is_some() {
        let mut probe = Vec::<u8>::new();
        assert!(probe.try_reserve(CAP).is_err(), "the cap does not hold");
        std::hint::black_box(probe);
        return test();
    }
    let script = format!("ulimit -v {} && ulimit -t {CPU_SECONDS} && exec \"$0\" --exact \"$1\"", CAP / 1024);
    let mut child = Command::new("sh");
    child.args(["-c", &script]).arg(env::current_exe().unwrap()).arg(thread::current().name().unwrap());
    // glibc reserves 64 MiB of addresses for each further arena.
    let output = child.env(IS_CAPPED, "1").env("MALLOC_ARENA_MAX", "1").env("RUST_BACKTRACE", "0").output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && printed.contains(" 1 passed"), "{}: {printed}", output.status);
}

fn options(change: impl FnOnce(&mut Limits)) -> Options {
    let mut limits = Limits::default();
    change(&mut limits);
    Options::new().limits(limits)
}

#[track_caller]
fn assert_refused(log: &[u8], options: Options, limit: &str) {
    let errors = Outcome::with(log, options).errors;
    let error = errors.first().expect("the input was accepted");
    assert!(error.kind() == ErrorKind::LimitExceeded && error.message().contains(&format!("`{limit}`")), "{error}");
}

fn ints(id: usize, columns: usize) -> Table {
    Table { id: id as u64, ..Table::new(&vec![ColumnType::TINY.0; columns], &[]) }
}

#[test]
fn an_event_past_event_size_is_refused_at_its_header() {
    capped(|| {
        let log = log("mysql84", &[header(EventType::QUERY, 1 << 30)]);
        assert_refused(&log, options(|limits| limits.event_size = MIB), "event_size");
    });
}

#[test]
fn a_length_that_claims_4_gib_allocates_nothing() {
    capped(|| {
        let claim = u32::MAX.to_le_bytes();
        let inputs = [
            ([header(EventType::QUERY, u32::MAX), vec![1; MIB]].concat(), ErrorKind::Truncated),
            (transaction(&[Table::new(&[ColumnType::BLOB.0], &[4]).insert(&claim)]), ErrorKind::Malformed),
            (
                event(EventType::TABLE_MAP, &[&[1; 8][..], &[0; 4], &[254], &claim, &[0; 4]].concat()),
                ErrorKind::Malformed,
            ),
            (event(EventType::PREVIOUS_GTIDS, &[claim, [0; 4]].concat()), ErrorKind::Malformed),
        ];
        for (input, kind) in inputs {
            let log = log("mysql84", &[input]);
            assert_eq!(Outcome::of(&log).errors[0].kind(), kind);
            // In chunks, an event is gathered in a buffer of its own.
            Reader::from_read(std::io::Cursor::new(log)).changes().for_each(drop);
        }
    });
}

/// Arrays within arrays, each with `width` elements that all point at the next.
fn nested_json(depth: usize, width: u16) -> Vec<u8> {
    const SMALL_ARRAY: u8 = 2;
    let mut array = vec![0, 0, 4, 0];
    for _ in 1..depth {
        let head = 4 + 3 * width;
        let entries = [&[SMALL_ARRAY][..], &head.to_le_bytes()].concat().repeat(width.into());
        array = [&width.to_le_bytes()[..], &(head + array.len() as u16).to_le_bytes(), &entries, &array].concat();
    }
    let value = blob(&[vec![SMALL_ARRAY], array].concat());
    log("mysql84", &[transaction(&[Table::new(&[ColumnType::JSON.0], &[4]).insert(&value)])])
}

#[test]
fn json_past_json_depth_is_refused() {
    capped(|| {
        assert!(Outcome::of(&nested_json(100, 1)).is_clean());
        assert_refused(&nested_json(5000, 1), Options::new(), "json_depth");
    });
}

#[test]
fn json_that_shares_its_data_is_refused() {
    capped(|| assert_refused(&nested_json(60, 2), Options::new(), "json_expansion"));
}

#[test]
fn a_table_past_columns_is_refused() {
    capped(|| {
        assert!(Outcome::of(&log("mysql84", &[transaction(&[ints(1, 4096).insert(&[0; 4096])])])).is_clean());
        assert_refused(&log("mysql84", &[ints(1, 4 * MIB).map()]), Options::new(), "columns");
    });
}

#[test]
fn only_a_single_statement_past_cached_tables_is_refused() {
    capped(|| {
        let statements: Vec<_> = (1..5000).map(|id| ints(id, 1).insert(&[0])).collect();
        assert!(Outcome::of(&log("mysql84", &[transaction(&statements)])).is_clean());
        let maps: Vec<_> = (1..5000).map(|id| ints(id, 1).map()).collect();
        assert_refused(&log("mysql84", &maps), Options::new(), "cached_tables");
    });
}

#[test]
fn a_statement_past_table_memory_is_refused() {
    capped(|| {
        let maps: Vec<_> = (1..600).map(|id| ints(id, 8000).map()).collect();
        assert_refused(&log("mysql84", &maps), options(|limits| limits.table_memory = 32 * MIB), "table_memory");
    });
}

#[test]
#[cfg(feature = "tempfile")]
fn a_transaction_past_table_memory_is_refused() {
    capped(|| {
        let statements: Vec<_> = (1..600).map(|id| ints(id, 8000).insert(&[0; 8000])).collect();
        let log = log("mysql84", &[transaction(&statements)]);
        assert_refused(&log, options(|limits| limits.table_memory = 32 * MIB), "table_memory");
    });
}

#[test]
fn transactions_past_prepared_xa_are_refused() {
    capped(|| {
        let prepared = |id: u32| {
            let prepare = [&[0][..], &1u32.to_le_bytes(), &4u32.to_le_bytes(), &[0; 4], &id.to_be_bytes()].concat();
            [query(&format!("XA START X'{id:08x}',X'',1")), event(EventType::XA_PREPARE, &prepare)].concat()
        };
        let log = log("mysql84", &(0..70_000).map(prepared).collect::<Vec<_>>());
        assert_refused(&log, Options::new(), "prepared_xa");
    });
}

#[test]
fn a_transaction_past_savepoints_is_refused() {
    capped(|| {
        let savepoints: Vec<_> = (0..1001).map(|number| query(&format!("SAVEPOINT `s{number}`"))).collect();
        let options = options(|limits| limits.savepoints = 1000);
        assert!(Outcome::with(&log("mysql84", &[transaction(&savepoints[1..])]), options.clone()).is_clean());
        assert_refused(&log("mysql84", &[transaction(&savepoints)]), options, "savepoints");
    });
}

#[test]
fn ddl_of_any_nesting_is_read_without_recursion() {
    capped(|| {
        let nest = |open: &str, close: &str| format!("{}1{}", open.repeat(50_000), close.repeat(50_000));
        let check = format!("CREATE TABLE t (a INT CHECK {}, b INT)", nest("(", ")"));
        let mut reader = Reader::from_bytes(log("mysql84", &[query(&check)]));
        assert!(reader.all(|event| event.is_ok()));
        assert_eq!(reader.schema().tables().count(), 1);
        for sql in [
            format!("CREATE TABLE t (a INT DEFAULT {})", nest("CASE WHEN 1 THEN ", " END")),
            format!("CREATE TABLE t (a INT DEFAULT {})", nest("- ", "")),
            format!("CREATE TABLE t {}", nest("(", ")")),
            format!("CREATE TABLE t {}", nest("/*!50000 /* ", " */ */")),
            format!("{} DROP TABLE t", nest("SET STATEMENT a=1 FOR ", "")),
        ] {
            assert!(Outcome::of(&log("mariadb", &[query(&sql)])).is_clean());
        }
    });
}

#[cfg(feature = "flate2")]
mod deflate {
    use std::io::Write;

    use super::*;
    use crate::robustness::build::query_of;

    /// MariaDB's framing of raw deflate that inflates to `mebibytes` of text, and says that it gives `claim` bytes.
    fn bomb(mebibytes: usize, claim: usize) -> Vec<u8> {
        let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(&b"INSERT t".repeat(MIB / 8)).and_then(|()| encoder.flush()).unwrap();
        let last_block = [3, 0];
        [&[0x8c][..], &(claim as u32).to_be_bytes(), &encoder.get_ref().repeat(mebibytes), &last_block].concat()
    }

    /// Logs with `bomb` as a statement, as rows and as a COMPRESSED column.
    fn places(bomb: &[u8]) -> [Vec<u8>; 3] {
        let table = ints(1, 1);
        [
            query_of(EventType::QUERY_COMPRESSED, "d", bomb),
            [table.map(), table.rows(EventType::WRITE_ROWS_COMPRESSED_V1, bomb)].concat(),
            Table::new(&[ColumnType::BLOB_COMPRESSED.0], &[4]).insert(&blob(bomb)),
        ]
        .map(|events| log("mariadb", &[transaction(&[events])]))
    }

    #[test]
    fn a_bomb_past_inflated_size_is_refused() {
        capped(|| {
            places(&bomb(2000, 2000 * MIB)).iter().for_each(|log| assert_refused(log, Options::new(), "inflated_size"))
        });
    }

    #[test]
    fn a_bomb_that_lies_about_its_size_is_damaged() {
        capped(|| {
            for log in [bomb(2000, 100), bomb(1, 1000 * MIB)].iter().flat_map(|bomb| places(bomb)) {
                assert!(Outcome::of(&log).errors[0].message().contains("the compressed data is damaged"));
            }
        });
    }

    #[test]
    fn a_lack_of_memory_is_not_called_damage() {
        capped(|| assert_eq!(Outcome::of(&places(&bomb(1000, 1000 * MIB))[2]).errors[0].kind(), ErrorKind::Io));
    }

    #[test]
    fn statements_do_not_wait_for_their_commit_inflated() {
        capped(|| {
            let statement = query_of(EventType::QUERY_COMPRESSED, "d", &bomb(1, MIB));
            let log = log("mariadb", &[transaction(&vec![statement; 20])]);
            // Leaves 10 MiB under the cap, as inflating all of the cap is slow in a debug build.
            let reserve = || {
                let mut piece = Vec::<u8>::new();
                piece.try_reserve(MIB).ok().map(|()| piece)
            };
            let mut ballast = Vec::with_capacity(CAP / MIB);
            ballast.extend(std::iter::from_fn(reserve).take(CAP / MIB));
            ballast.truncate(ballast.len() - 10);
            let sizes = Reader::from_bytes(log).changes().filter_map(|change| change.unwrap().sql().map(<[u8]>::len));
            assert_eq!(sizes.sum::<usize>(), 20 * MIB);
            std::hint::black_box(ballast);
        });
    }
}

#[cfg(feature = "zstd")]
mod zstd {
    use super::*;
    use crate::robustness::build::{counted, packed};

    /// A zstd frame of `start` and then `mebibytes` of one byte, with a window of `2^window_log` bytes.
    fn frame(window_log: u8, start: &[u8], mebibytes: usize) -> Vec<u8> {
        let block = |size: usize, kind: u32| ((size as u32) << 3 | kind).to_le_bytes()[..3].to_vec();
        let (raw, last, run) = (0, 1, 2);
        let runs = [block(MIB / 8, run), vec![1]].concat().repeat(8 * mebibytes);
        let head = [0x28, 0xb5, 0x2f, 0xfd, 0, (window_log - 10) << 3];
        [&head[..], &block(start.len(), raw), start, &runs, &block(0, last)].concat()
    }

    fn payload(frame: &[u8], claim: usize) -> Vec<u8> {
        let field = |tag: u8, value: usize| [vec![tag], counted(&packed(value))].concat();
        let data = [&field(1, frame.len())[..], &field(2, 0), &field(3, claim), &[0], frame].concat();
        log("mysql84", &[event(EventType::TRANSACTION_PAYLOAD, &data)])
    }

    fn bomb(mebibytes: usize) -> Vec<u8> {
        frame(20, &header(EventType::ROWS_QUERY, (mebibytes * MIB) as u32), mebibytes)
    }

    #[test]
    fn a_bomb_past_inflated_size_is_refused() {
        capped(|| {
            assert_refused(&payload(&bomb(2000), 2000 * MIB), Options::new(), "inflated_size");
            let lower = options(|limits| limits.inflated_size = 64 * MIB);
            assert_refused(&payload(&bomb(1000), 1000 * MIB), lower, "inflated_size");
        });
    }

    #[test]
    fn a_bomb_that_lies_about_its_size_is_damaged() {
        capped(|| {
            let hollow = frame(20, &header(EventType::ROWS_QUERY, 1 << 30), 1);
            for log in [payload(&bomb(1000), 100), payload(&hollow, 1 << 40)] {
                assert_eq!(Outcome::of(&log).errors[0].kind(), ErrorKind::Malformed);
            }
        });
    }

    #[test]
    fn a_payload_past_zstd_window_is_refused() {
        let events = transaction(&[]);
        capped(|| {
            assert!(Outcome::of(&payload(&frame(20, &events, 0), events.len())).is_clean());
            assert_refused(&payload(&frame(30, &events, 0), events.len()), Options::new(), "zstd_window");
        });
    }

    #[test]
    fn a_file_with_an_event_past_inflated_size_is_refused() {
        let start = log("mysql84", &[header(EventType::ROWS_QUERY, 4000 * MIB as u32)]);
        capped(|| assert_refused(&frame(20, &start, 4000), Options::new(), "inflated_size"));
    }

    #[test]
    fn a_file_with_a_window_past_128_mib_is_refused() {
        capped(|| {
            assert!(Outcome::of(&frame(20, &log("mysql84", &[]), 0)).is_clean());
            assert_refused(&frame(28, &log("mysql84", &[]), 0), Options::new(), "zstd_window");
        });
    }
}
