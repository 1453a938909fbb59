//! Streams that start in the wrong place, or whose client library unpacks transactions.

use crate::common::{describe, events_of, readable_cases, testdata};
use binlogue::{
    Change, ChangeDecoder, ChangeKind, Checkpoint, Decoder, Error, ErrorKind, Event, EventType, Options, Reader,
};

/// An event that a server makes up, with a CRC if the log has them.
fn made_up(like: &Event, event_type: EventType, flags: u16, data: &[u8]) -> Vec<u8> {
    let crc_len = if like.format().has_checksums() { 4 } else { 0 };
    let size = (19 + data.len() + crc_len) as u32;
    let head = [&[0; 4][..], &[event_type.0], &1u32.to_le_bytes(), &size.to_le_bytes(), &[0; 4], &flags.to_le_bytes()];
    let mut event = [&head.concat(), data].concat();
    event.extend_from_slice(&crc32fast::hash(&event).to_le_bytes()[..crc_len]);
    event
}

/// What a server sends from `events[from]` on.
fn stream(events: &[Event], from: usize) -> Vec<Vec<u8>> {
    let mut sent = Vec::new();
    for (index, event) in events.iter().enumerate().skip(from).filter(|(_, event)| !event.is_in_payload()) {
        if index == from || event.offset() == 4 {
            let place = [&event.offset().to_le_bytes(), event.file().unwrap().as_bytes()].concat();
            sent.push(made_up(event, EventType::ROTATE, 0x20, &place));
            let format = events[..=index].iter().rfind(|event| event.offset() == 4).filter(|_| event.offset() > 4);
            sent.extend(format.map(|format| format.as_bytes().to_vec()));
        }
        sent.push(event.as_bytes().to_vec());
    }
    sent
}

fn decoder() -> ChangeDecoder {
    ChangeDecoder::new(Decoder::for_stream(Options::new()))
}

fn feed(decoder: &mut ChangeDecoder, sent: &[Vec<u8>]) -> Result<Vec<String>, Error> {
    let mut changes = Vec::new();
    for bytes in sent {
        decoder.push(bytes.clone());
        while let Some(change) = decoder.next_change()? {
            changes.push(describe(&change));
        }
    }
    Ok(changes)
}

/// The changes of the files, and the checkpoint after each commit with the number of changes before it.
fn from_files(case: &str) -> (Vec<String>, Vec<(Checkpoint, usize)>) {
    let mut reader = Reader::open(testdata(case)).unwrap().changes();
    let (mut changes, mut checkpoints) = (Vec::new(), Vec::new());
    while let Some(change) = reader.next().transpose().unwrap() {
        changes.push(describe(&change));
        checkpoints.extend(reader.checkpoint().unwrap().map(|checkpoint| (checkpoint, changes.len())));
    }
    (changes, checkpoints)
}

fn index_at(events: &[Event], checkpoint: &Checkpoint) -> usize {
    let place = checkpoint.position();
    let is_there = |event: &Event| event.file() == Some(place.file()) && event.offset() == place.offset();
    events.iter().position(is_there).unwrap_or(events.len())
}

const CASES: [&str; 6] = ["mysql84-shop", "mysql57-shop", "mariadb-shop", "mysql84-xa", "mariadb-xa", "mysql84-stop"];

#[test]
fn what_a_checkpoint_has_is_neither_given_nor_applied_again() {
    for case in CASES {
        let (events, (changes, checkpoints)) = (events_of(case), from_files(case));
        let last = &checkpoints.last().unwrap().0;
        for (checkpoint, before) in &checkpoints {
            let mut decoder = decoder().resume(checkpoint.clone()).unwrap();
            assert_eq!(feed(&mut decoder, &stream(&events, 0)).unwrap(), changes[*before..], "{case} {before}");
            let kinds = Vec::from_iter(decoder.take_warnings().iter().map(Error::kind));
            assert_eq!(kinds, [ErrorKind::BadPosition], "{case} {before}");
            assert_eq!(decoder.schema(), last.schema(), "{case} {before}");
            assert_eq!(decoder.checkpoint().unwrap().unwrap().gtids(), last.gtids(), "{case} {before}");
        }
    }
}

#[test]
fn no_checkpoint_goes_back_while_a_stream_repeats_itself() {
    for case in CASES {
        let (events, (_, checkpoints)) = (events_of(case), from_files(case));
        let (last, _) = checkpoints.last().unwrap();
        let mut decoder = decoder().resume(last.clone()).unwrap();
        for event in stream(&events[..index_at(&events, last)], 0) {
            assert_eq!(feed(&mut decoder, &[event]).unwrap(), [""; 0], "{case}");
            let now = decoder.checkpoint().unwrap().unwrap();
            assert_eq!((now.position(), now.schema()), (last.position(), last.schema()), "{case}");
        }
    }
}

#[test]
fn a_reconnection_from_an_old_place_gives_each_change_once() {
    for case in CASES {
        let (events, (changes, checkpoints)) = (events_of(case), from_files(case));
        let (first, before) = &checkpoints[0];
        let sent = stream(&events, index_at(&events, first));
        for cut in 0..sent.len() {
            let mut decoder = decoder().resume(first.clone()).unwrap();
            let given = feed(&mut decoder, &[&sent[..cut], &sent].concat()).unwrap();
            assert_eq!(given, changes[*before..], "{case} {cut}");
        }
    }
}

#[test]
fn a_gap_after_a_checkpoint_is_reported_and_the_right_place_is_not() {
    let (mut errors, mut warnings) = (0, 0);
    for case in CASES {
        let (events, (_, checkpoints)) = (events_of(case), from_files(case));
        for (index, (checkpoint, _)) in checkpoints.iter().enumerate() {
            for (later, _) in &checkpoints[index..checkpoints.len() - 1] {
                let mut decoder = decoder().resume(checkpoint.clone()).unwrap();
                let outcome = feed(&mut decoder, &stream(&events, index_at(&events, later)));
                let is_gap = |it: &Error| matches!(it.kind(), ErrorKind::BadPosition | ErrorKind::MissingFile);
                let is_warned = decoder.take_warnings().iter().any(is_gap);
                assert_eq!(outcome.is_err() || is_warned, later != checkpoint, "{case} {index} {}", later.position());
                if later.position().file() == checkpoint.position().file() && later != checkpoint {
                    assert!(is_gap(&outcome.unwrap_err()));
                    assert_eq!(decoder.checkpoint().unwrap().unwrap().position(), checkpoint.position());
                    errors += 1;
                }
                warnings += usize::from(is_warned);
            }
        }
    }
    assert!(errors > 50 && warnings > 20, "{errors}, {warnings}");
}

#[test]
fn the_events_of_a_compressed_transaction_count_once_if_the_client_gives_them_too() {
    let is_compressed = |case: &&String| events_of(case).iter().any(Event::is_in_payload) && !case.contains("relay");
    let cases = readable_cases();
    let cases = Vec::from_iter(cases.iter().filter(is_compressed));
    assert!(!cases.is_empty());
    for (case, adds_crc) in cases.into_iter().flat_map(|case| [(case, true), (case, false)]) {
        let events = events_of(case);
        let mut sent = Vec::new();
        for (index, event) in events.iter().enumerate() {
            if event.is_in_payload() {
                // So does mysql_common's `Event::write`, without counting it in the size.
                let crc = crc32fast::hash(event.as_bytes()).to_le_bytes();
                let crc_len = if adds_crc && event.format().has_checksums() { 4 } else { 0 };
                sent.push([event.as_bytes(), &crc[..crc_len]].concat());
            } else {
                let with_start = stream(&events[..=index], index);
                sent.extend(if event.offset() == 4 { with_start } else { vec![event.as_bytes().to_vec()] });
            }
        }
        let expected = from_files(case).0;
        for chunks in [sent.clone(), vec![sent.concat()], sent.concat().chunks(7).map(<[u8]>::to_vec).collect()] {
            let mut decoder = decoder();
            assert_eq!(feed(&mut decoder, &chunks).unwrap(), expected, "{case}");
            decoder.finish();
            assert!(decoder.next_change().unwrap().is_none() && decoder.is_done());
        }
    }
}

#[test]
fn a_stream_gives_uncommitted_changes_and_heartbeats() {
    let events = events_of("mysql84-shop");
    let last = events.iter().position(|event| event.event_type() == EventType::WRITE_ROWS).unwrap();
    let mut sent = stream(&events[..=last], 0);
    sent.insert(3, made_up(&events[0], EventType::HEARTBEAT, 0, b"mysql-bin.000001"));
    let all = |mut decoder: ChangeDecoder| {
        decoder.push(sent.concat());
        Vec::from_iter(std::iter::from_fn(|| decoder.next_change().unwrap()))
    };
    let has_rows = |changes: &[Change]| changes.iter().any(|change| change.kind() == ChangeKind::Rows);
    assert!(has_rows(&all(decoder().uncommitted())) && !has_rows(&all(decoder())));
    let is_heartbeat = |change: &&Change| change.event().event_type() == EventType::HEARTBEAT;
    let heartbeats = |changes: Vec<Change>| changes.iter().filter(is_heartbeat).count();
    assert_eq!((heartbeats(all(decoder().with_other_events())), heartbeats(all(decoder()))), (1, 0));
}

#[test]
fn a_reconnection_inside_a_transaction_commits_no_half_of_it() {
    let events = events_of("mysql84-shop");
    let (_, checkpoints) = from_files("mysql84-shop");
    let rows = events.iter().position(|event| event.event_type().is_rows() && event.offset() > 1500).unwrap();
    let again = events[rows..].iter().position(|event| event.event_type() == EventType::TABLE_MAP).unwrap() + rows;
    let broken = |from: usize| {
        [&stream(&events, from)[..again - from + 1 + usize::from(from > 0)], &stream(&events, again)].concat()
    };

    let first = &checkpoints[0].0;
    let error = feed(&mut decoder().resume(first.clone()).unwrap(), &broken(index_at(&events, first))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadPosition);

    let mut fresh = decoder();
    let changes = feed(&mut fresh, &broken(0)).unwrap();
    assert!(!changes.iter().any(|change| change.contains(&format!("{}, ", events[again + 1].offset()))), "{changes:?}");
    assert!(fresh.take_warnings().iter().any(|warning| warning.message().contains("start is not in the input")));
}

#[test]
fn a_reconnection_in_the_middle_of_a_later_file_is_a_warning() {
    let (events, (_, checkpoints)) = (events_of("mysql84-shop"), from_files("mysql84-shop"));
    let [first, second, late] = [0, 1, 7].map(|number| index_at(&events, &checkpoints[number].0));
    let mut resumed = decoder().resume(checkpoints[0].0.clone()).unwrap();
    feed(&mut resumed, &[&stream(&events, first)[..second - first + 2], &stream(&events, late)].concat()).unwrap();
    assert!(resumed.take_warnings().iter().any(|warning| warning.message().contains("may be missing")));
}

#[test]
fn a_stream_is_not_done_before_its_last_error_is_given() {
    let mut cut = decoder();
    feed(&mut cut, &stream(&events_of("mysql84-shop"), 0)[..4]).unwrap();
    cut.finish();
    assert!(!cut.is_done() && cut.next_change().is_err() && cut.is_done());
}
