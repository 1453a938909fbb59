//! The ways, each against `Reader::changes`.

use std::collections::BTreeSet;
use std::fs;

use binlogue::{Change, ChangeDecoder, ChangeKind, Checkpoint, Decoder, ErrorKind, Event, GtidSet, Options, Position};
use binlogue::{Error, Schema, Seeker, Target, Transaction};
use proptest::prelude::*;
use proptest::sample::select;

use crate::ways::input::{Input, holding};
use crate::ways::run::{Run, assert_same_lines, content, line, place};

/// From a spill of every event, through reading the file again, to memory alone.
fn memory_limits() -> impl Strategy<Value = usize> {
    select(if cfg!(feature = "tempfile") { vec![0, 2_000, 8_000, 30_000, 200_000, 1 << 24] } else { vec![1 << 24] })
}

#[test]
fn polling_other_events_and_memory_change_no_committed_change() {
    for input in Input::all() {
        input.check((input.selections(), memory_limits()), |(selection, limit)| {
            let changes = |options| input.reader().with_options(options).changes().select(selection.clone());
            let expected = Run::of(changes(Options::new()));
            Run::polled(changes(holding(limit))).assert_same(&expected, "poll");
            let others = Run::of(changes(Options::new()).with_other_events());
            Run::of(changes(holding(limit)).with_other_events()).assert_same(&others, "other events in little memory");
            others.without_others().assert_same(&expected, "other events");
        });
    }
}

#[test]
fn a_file_pushed_in_chunks_gives_the_same() {
    for input in Input::all().into_iter().filter(Input::is_linked) {
        let bytes = Vec::from_iter(input.files.iter().flat_map(|file| fs::read(file).unwrap()));
        let sizes = prop::collection::vec(prop_oneof![1..40usize, 1..4000usize], 1..8);
        input.check((input.selections(), memory_limits(), sizes), |(selection, limit, sizes)| {
            let (mut decoder, mut rest) = (Decoder::for_file(holding(limit)), &bytes[..]);
            decoder.start_file(input.first_name());
            let chunks = sizes.iter().cycle().map_while(|&size| {
                rest.split_off(..size.min(rest.len())).filter(|chunk| !chunk.is_empty()).map(<[u8]>::to_vec)
            });
            let pushed = Run::pushed(ChangeDecoder::new(decoder).select(selection.clone()), chunks);
            pushed.assert_same(&Run::of(input.reader().changes().select(selection)), "chunks");
        });
    }
}

#[test]
fn a_stream_gives_what_its_followed_files_give() {
    for input in Input::all().into_iter().filter(Input::is_streamable) {
        input.check((input.selections(), memory_limits()), |(selection, limit)| {
            let decoder = ChangeDecoder::new(Decoder::for_stream(holding(limit))).select(selection.clone());
            let stream = Run::pushed(decoder, input.stream());
            // A stop time ends an endless input.
            let (mut followed, mut expected) =
                (input.reader().follow().changes().select(selection.clone()), Run::default());
            followed.by_ref().for_each(|item| expected.add(item));
            expected.warnings = followed.take_warnings();
            if !followed.is_done() {
                expected = Run::of(input.reader().changes().select(selection));
            }
            stream.assert_same(&expected, "stream");
        });
    }
}

#[test]
fn a_tracker_gives_the_uncommitted_changes() {
    for input in Input::all() {
        let mut runs = [Run::tracked(input.reader()), Run::of(input.reader().changes().uncommitted())];
        // A tracker has no schema, so it cannot tell why a change was logged as a statement.
        for warning in runs.iter_mut().flat_map(|run| &mut run.warnings) {
            if warning.kind() == ErrorKind::StatementLogged {
                *warning = Error::new(warning.kind(), format!("{:?} {:?}", warning.file(), warning.offset()));
            }
        }
        runs[0].assert_same(&runs[1], "tracker");
    }
}

#[test]
fn committed_changes_are_the_uncommitted_that_no_rollback_takes_back() {
    // The rows of an XA transaction are selected by its commit, which is another transaction.
    let is_plain = |change: &&Change| change.transaction().xa_id().is_none();
    let is_frame = |change: &Change| matches!(change.kind(), ChangeKind::Begin | ChangeKind::Commit);
    for input in Input::all() {
        let places = |run: Run| BTreeSet::from_iter(run.changes.iter().map(|change| place(change.event())));
        let undone = &places(Run::tracked(input.reader())) - &places(Run::whole(input.reader()));
        input.check(input.selections(), |selection| {
            let changes = || input.reader().changes().select(selection.clone());
            let (mut committed, mut logged) = (Run::of(changes()), Run::polled(changes().uncommitted()));
            Run::of(changes().uncommitted().with_other_events()).without_others().assert_same(&logged, "other events");
            let transactions = logged.changes.chunk_by(|_, next| next.kind() != ChangeKind::Begin);
            let ended = transactions.filter(|all| all.last().unwrap().kind() == ChangeKind::Commit).flatten();
            let left = ended.filter(is_plain).filter(|it| is_frame(it) || !undone.contains(&place(it.event())));
            assert_same_lines(left.map(line), committed.changes.iter().filter(is_plain).map(line), "uncommitted");
            // Whether any row matched depends on which rows are given.
            for run in [&mut committed, &mut logged] {
                run.warnings.retain(|warning| warning.kind() != ErrorKind::InvalidArgument);
            }
            logged.assert_same_messages(&committed.without_outcome_warnings(), "uncommitted");
        });
    }
}

#[test]
fn selected_events_are_those_of_the_uncommitted_changes() {
    let describe = |event: &Event, transaction: &Transaction| {
        format!("{} {:?}", content(event), (transaction.file(), transaction.offset(), transaction.gtid()))
    };
    for input in Input::all() {
        input.check(input.selections(), |selection| {
            let logged = Run::of(input.reader().changes().select(selection.clone()).uncommitted());
            let (mut events, mut run) = (input.reader().select(selection.clone()), Run::default());
            let (mut lent, mut in_transactions) = (Vec::new(), Vec::new());
            while let Some(item) = events.next_ref().map(|item| item.cloned()) {
                let Ok(event) = item.map_err(|error| run.error = Some(error)) else { break };
                in_transactions.extend(events.transaction().map(|transaction| (event.clone(), transaction.clone())));
                lent.push(event);
            }
            run.warnings = events.take_warnings();
            run.assert_same_messages(&logged, "select");
            let owned = input.reader().select(selection).map_while(Result::ok);
            assert_same_lines(owned.map(|event| content(&event)), lent.iter().map(content), "next");

            let steps = logged.changes.iter().filter(|it| it.kind() == ChangeKind::Rows || it.sql().is_some());
            let places = BTreeSet::from_iter(steps.clone().map(|change| place(change.event())));
            let selected = in_transactions
                .iter()
                .filter(|(event, _)| event.rows().unwrap().is_some() || places.contains(&place(event)));
            let steps = steps.map(|change| describe(change.event(), change.transaction()));
            assert_same_lines(selected.map(|(event, transaction)| describe(event, transaction)), steps, "select");
        });
    }
}

#[cfg(feature = "serde")]
#[test]
fn runs_that_stop_and_resume_give_each_change_once() {
    for input in Input::all() {
        input.check((input.selections(), memory_limits(), 1..6usize), |(selection, limit, commits)| {
            let changes = || input.reader().with_options(holding(limit)).changes().select(selection.clone());
            let (mut all, mut run, mut given) = (Run::default(), changes().keep_checkpoints(), 0);
            while let Some(item) = run.next() {
                let is_commit = item.as_ref().is_ok_and(|change| change.kind() == ChangeKind::Commit);
                given += usize::from(is_commit);
                all.add(item);
                if is_commit && given % commits == 0 {
                    let saved = serde_json::to_string(&run.checkpoint().unwrap().unwrap()).unwrap();
                    all.warnings.extend(run.take_warnings());
                    run = changes().resume(serde_json::from_str(&saved).unwrap()).unwrap();
                }
            }
            all.warnings.extend(run.take_warnings());
            let mut expected = Run::of(changes().keep_checkpoints());
            // Each run says for itself that its filter matched nothing, and that statements are logged.
            let first_words = BTreeSet::from_iter(expected.warnings.iter().map(ToString::to_string));
            all.warnings.retain(|it| it.kind() != ErrorKind::StatementLogged || first_words.contains(&it.to_string()));
            for run in [&mut all, &mut expected] {
                run.warnings.retain(|warning| warning.kind() != ErrorKind::InvalidArgument);
            }
            all.assert_same(&expected, "resumed");
        });
    }
}

#[test]
fn a_seeker_stops_before_the_transaction_that_locate_finds() {
    let start = |transaction: &Transaction| (transaction.file().map(str::to_owned), transaction.offset());
    for input in Input::all().into_iter().filter(Input::is_streamable) {
        let bytes = input.positions().into_iter().flat_map(|it| [Position::new(it.file(), it.offset() + 7), it]);
        let times = input.times().into_iter().map(Target::Time);
        let targets = bytes.map(Target::Position).chain(times).chain(input.gtids().into_iter().map(Target::Gtid));
        input.check(select(Vec::from_iter(targets)), |target| {
            let top = Checkpoint::new(Position::new(input.first_name(), 4), GtidSet::new(), Schema::new());
            let mut seeker = Seeker::new(Decoder::for_stream(Options::new()), top, target.clone()).unwrap();
            let found = input.stream().into_iter().find_map(|event| seeker.push(event).transpose());
            match (input.reader().locate(target), found) {
                (Ok(located), Some(Ok(checkpoint))) => {
                    let next = input.reader().changes().uncommitted().resume(checkpoint).unwrap().next();
                    assert_eq!(start(next.unwrap().unwrap().transaction()), start(&located));
                }
                (Err(error), Some(Err(other))) => assert_eq!(error.to_string(), other.to_string()),
                // Only for a stream is the end of the log a place to go on from.
                (Err(error), None) => match seeker.finish() {
                    Ok(_) => assert!(error.message().starts_with("no transaction follows"), "{error}"),
                    Err(other) => assert_eq!(error.to_string(), other.to_string()),
                },
                outcomes => panic!("{outcomes:?}"),
            }
        });
    }
}
