//! A stream that breaks after any event, and goes on from the start of the transaction, loses and repeats nothing.

use binlogue::{ChangeDecoder, ChangeKind, Decoder, ErrorKind, Event, Options, Selection};

use crate::ways::input::{Input, announces_crc, artificial_rotate};
use crate::ways::run::{Run, assert_same_lines, line};

/// What a server sends for each break inside a transaction: the events before it, and those of the new connection.
fn broken_streams(input: &Input) -> Vec<[Vec<Vec<u8>>; 2]> {
    let (stream, mut events, mut breaks) = (input.stream(), input.reader().select(Selection::new()), Vec::new());
    let (mut index, mut start, mut format) = (0, 0, None::<Event>);
    while let Some(Ok(event)) = events.next() {
        if event.is_in_payload() {
            continue;
        }
        if event.offset() == 4 {
            (index, format) = (index + 1, Some(event.clone()));
        }
        match events.transaction().map(|transaction| transaction.offset()) {
            Some(offset) if offset == event.offset() => start = index,
            Some(offset) => {
                let format = format.as_ref().unwrap();
                let rotate = artificial_rotate(event.file().unwrap(), offset, announces_crc(format));
                let again = [&[rotate, resent(format)], &stream[start..]].concat();
                breaks.push([stream[..index].to_vec(), again]);
            }
            None => {}
        }
        index += 1;
    }
    breaks
}

/// A `Format_desc` that comes before the middle of its file has no `log_pos` and no time of creation.
fn resent(format: &Event) -> Vec<u8> {
    let mut event = format.as_bytes()[..format.as_bytes().len() - 4].to_vec();
    event[13..19].fill(0);
    event[71..75].fill(0);
    event.extend(crc32fast::hash(&event).to_le_bytes());
    event
}

fn inputs() -> impl Iterator<Item = Input> {
    let cases = ["-xa", "-shop", "-transactions", "-statements", "-no-checksum", "-two-phase-alter"];
    Input::all().into_iter().filter(move |input| {
        let case = input.files[0].parent().unwrap().to_str().unwrap();
        input.first_name().ends_with('1') && cases.iter().any(|name| case.ends_with(name))
    })
}

#[test]
fn a_change_decoder_survives_a_reconnection() {
    for input in inputs() {
        let mut whole = Run::whole(input.reader());
        whole.warnings.clear();
        for [before, after] in broken_streams(&input) {
            let way = format!("{:?}, broken after {} events", input.files[0], before.len());
            let mut run =
                Run::pushed(ChangeDecoder::new(Decoder::for_stream(Options::new())), [before, after].concat());
            assert_eq!(run.warnings.iter().filter(|it| it.kind() == ErrorKind::Unfinished).count(), 1, "{way}");
            run.warnings.clear();
            run.assert_same(&whole, &way);
        }
    }
}

#[test]
fn a_users_own_tracker_survives_a_reconnection() {
    let mut given_up = 0;
    for input in inputs() {
        let whole = Run::tracked(input.reader());
        for connections in broken_streams(&input) {
            let way = format!("{:?}, broken after {} events", input.files[0], connections[0].len());
            let (mut decoder, mut events) = (Decoder::for_stream(Options::new()), Vec::new());
            for connection in connections {
                decoder.start_file("");
                decoder.push(connection.concat());
                events.extend(std::iter::from_fn(|| decoder.next_event().unwrap()));
            }
            let run = Run::tracked(events.into_iter().map(Ok));
            assert!(run.error.is_none() && run.warnings.iter().any(|it| it.kind() == ErrorKind::Unfinished), "{way}");
            let transactions = run.changes.chunk_by(|_, next| next.kind() != ChangeKind::Begin);
            let (lost, kept): (Vec<_>, Vec<_>) = transactions.partition(|all| all.last().unwrap().is_given_up());
            given_up += lost.len();
            assert_same_lines(kept.into_iter().flatten().map(line), whole.changes.iter().map(line), &way);
        }
    }
    assert!(given_up > 100);
}
