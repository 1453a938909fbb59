//! Framing: every way in gives the same events, and bad input gives the right error in the right place.

use std::fs;
use std::io::Cursor;
use std::sync::LazyLock;

use crate::common::{logs_of, testdata};
use binlogue::{Decoder, ErrorKind, Event, EventType, Options, Reader, Result, Value};
use proptest::prelude::*;

use crate::common;

/// What an input gave: its events, and then perhaps an error.
#[derive(Debug, Default, PartialEq)]
struct Outcome {
    /// The start, end, bytes and table of each.
    events: Vec<(u64, u64, Vec<u8>, Option<String>)>,
    error: Option<(ErrorKind, Option<u64>)>,
}

fn outcome(events: impl IntoIterator<Item = Result<Event>>) -> Outcome {
    let mut outcome = Outcome::default();
    for event in events {
        assert_eq!(outcome.error, None, "an error is the last item");
        match event {
            Ok(event) => {
                let table = event.table().map(ToString::to_string);
                outcome.events.push((event.offset(), event.end_offset(), event.as_bytes().to_vec(), table));
            }
            Err(error) => outcome.error = Some((error.kind(), error.offset())),
        }
    }
    outcome
}

fn feed<'a>(mut decoder: Decoder, chunks: impl IntoIterator<Item = &'a [u8]>) -> Vec<Result<Event>> {
    let mut events = Vec::new();
    let fed = chunks.into_iter().try_for_each(|chunk| {
        decoder.push(chunk.to_vec());
        while let Some(event) = decoder.next_event()? {
            events.push(Ok(event));
        }
        Ok(())
    });
    events.extend(fed.and_then(|()| decoder.finish()).err().map(Err));
    events
}

fn read_whole(log: &[u8]) -> Outcome {
    outcome(feed(Decoder::for_file(Options::new()), [log]))
}

fn cases() -> Vec<String> {
    let folders = fs::read_dir(testdata("")).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
    folders.map(|folder| folder.file_name().into_string().unwrap()).collect()
}

/// Every log, with what one whole read of it gives.
static LOGS: LazyLock<Vec<(std::path::PathBuf, Vec<u8>, Outcome)>> = LazyLock::new(|| {
    let logs = cases().into_iter().flat_map(|case| logs_of(&case)).map(|path| {
        let log = fs::read(&path).unwrap();
        let whole = read_whole(&log);
        assert_eq!(whole.error.is_some(), path.parent().unwrap().to_str().unwrap().ends_with("-encrypted"), "{path:?}");
        (path, log, whole)
    });
    let logs: Vec<_> = logs.collect();
    assert!(logs.len() > 60);
    logs
});

/// The server's file, start and end for each event.
fn shown(case: &str) -> Vec<(String, u64, u64)> {
    let text = fs::read(testdata(case).join("events.tsv")).unwrap();
    let text = String::from_utf8_lossy(&text);
    let lines = text.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    lines.map(|fields| (fields[0].to_owned(), fields[1].parse().unwrap(), fields[4].parse().unwrap())).collect()
}

/// A case's first log, and where the server says that its events start and end.
fn first_log(case: &str) -> (Vec<u8>, Vec<(u64, u64)>) {
    let spans = shown(case).into_iter().filter(|(file, ..)| file == "mysql-bin.000001");
    (fs::read(&logs_of(case)[0]).unwrap(), spans.map(|(_, start, end)| (start, end)).collect())
}

#[track_caller]
fn assert_fails(log: &[u8], valid: &[(u64, u64)], kind: ErrorKind, offset: u64) {
    let outcome = outcome(Reader::from_bytes(log.to_vec()));
    assert_eq!(outcome.events.iter().map(|event| (event.0, event.1)).collect::<Vec<_>>(), valid);
    assert_eq!(outcome.error, Some((kind, Some(offset))));
    assert_eq!(outcome, read_whole(log));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_chunking_gives_the_same_events(
        sizes in prop::collection::vec(prop_oneof![0..4usize, 4..60usize, 60..3000usize], 0..12),
    ) {
        for (path, log, whole) in LOGS.iter() {
            let mut rest = &log[..];
            let chunks = sizes.iter().chain(&[1]).cycle().map_while(|&size| {
                (!rest.is_empty()).then(|| rest.split_off(..size.min(rest.len())).unwrap())
            });
            prop_assert!(outcome(feed(Decoder::for_file(Options::new()), chunks)) == *whole, "{path:?}");
        }
    }
}

#[test]
fn every_source_gives_the_same_events() {
    for (path, log, whole) in LOGS.iter() {
        assert!(outcome(feed(Decoder::for_file(Options::new()), log.chunks(1))) == *whole, "{path:?}");
        assert!(outcome(Reader::open(path).unwrap()) == *whole, "{path:?}");
        let mut forms = vec![log.clone(), zstd::encode_all(&log[..], 1).unwrap()];
        #[cfg(feature = "flate2")]
        forms.push({
            let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            std::io::Write::write_all(&mut encoder, log).unwrap();
            encoder.finish().unwrap()
        });
        for form in forms.drain(..) {
            assert!(outcome(Reader::from_read(Cursor::new(form.clone()))) == *whole, "{path:?}");
            assert!(outcome(Reader::from_bytes(form)) == *whole, "{path:?}");
        }
    }
}

#[test]
fn a_stream_has_the_servers_offsets_even_with_events_left_out() {
    for case in ["mysql57-shop", "mysql84-shop", "mariadb-shop", "mysql84-gtids", "mysql84-no-checksum"] {
        let (events, shown) = (common::events_of(case), shown(case));
        assert_eq!(events.len(), shown.len(), "{case}");
        for left_out in [&[][..], &[EventType::QUERY, EventType::XID]] {
            let sent = || events.iter().zip(&shown).filter(|(event, _)| !left_out.contains(&event.event_type()));
            let mut decoder = Decoder::for_stream(Options::new());
            decoder.start_file("mysql-bin.000001");
            let streamed = feed(decoder, sent().map(|(event, _)| event.as_bytes())).into_iter().map(Result::unwrap);
            let positions =
                streamed.map(|event| (event.file().unwrap().to_owned(), event.offset(), event.end_offset()));
            let expected: Vec<_> = sent().map(|(_, position)| position.clone()).collect();
            assert_eq!(positions.collect::<Vec<_>>(), expected, "{case}");
        }
    }
}

// Checked as this file compiles.
const _: () = {
    const fn shareable<T: Clone + Send + Sync + 'static>() {}
    const fn sendable<T: Send>() {}
    const fn copyable<T: Copy>() {}
    shareable::<Event>();
    sendable::<Reader>();
    sendable::<Decoder>();
    copyable::<Value<'_>>();
    assert!(size_of::<Value<'_>>() <= 32 && size_of::<Event>() <= 40 && size_of::<binlogue::Change>() <= 64);
    assert!(size_of::<Result<()>>() == size_of::<usize>());
};

#[test]
fn other_input_is_not_a_binlog() {
    for input in [&b""[..], b"x", b"SELECT 1;\n"] {
        assert_fails(input, &[], ErrorKind::NotBinlog, 0);
    }
}

#[test]
fn mysql_encrypts_the_whole_file() {
    assert_fails(&first_log("mysql80-encrypted").0, &[], ErrorKind::Encrypted, 0);
}

#[test]
fn mariadb_encrypts_what_follows_start_encryption() {
    let (log, spans) = first_log("mariadb-encrypted");
    assert_fails(&log, &spans[..2], ErrorKind::Encrypted, spans[2].0);
}

fn assert_every_cut_fails(case: &str, kind: ErrorKind) {
    let (log, spans) = first_log(case);
    for (index, &(start, end)) in spans.iter().enumerate().skip(1) {
        assert_eq!(read_whole(&log[..start as usize]).error, None);
        for cut in start + 1..end {
            assert_fails(&log[..cut as usize], &spans[..index], kind, start);
        }
    }
}

#[test]
fn a_closed_file_cut_inside_an_event_is_truncated() {
    assert_every_cut_fails("mysql84-shop", ErrorKind::Truncated);
    assert_every_cut_fails("mariadb-shop", ErrorKind::Truncated);
}

#[test]
fn a_file_in_use_cut_inside_an_event_is_unfinished() {
    assert_every_cut_fails("mysql84-in-use", ErrorKind::Unfinished);
    assert_every_cut_fails("mariadb-in-use", ErrorKind::Unfinished);
}

#[test]
fn a_changed_byte_fails_the_crc_of_its_event() {
    for case in ["mysql57-shop", "mysql84-shop", "mariadb-shop"] {
        let (log, spans) = first_log(case);
        for (index, &(start, end)) in spans.iter().enumerate() {
            // The event's time, and the CRC itself.
            for at in [start, end - 1] {
                let mut damaged = log.clone();
                damaged[at as usize] ^= 0x10;
                assert_fails(&damaged, &spans[..index], ErrorKind::Checksum, start);
            }
        }
    }
}
