//! Stopping anywhere and resuming gives exactly the rest.

use std::fs;

use crate::common::{describe, listed_events, logs_of, readable_cases, testdata};
use binlogue::{
    ChangeDecoder, ChangeKind, Changes, Checkpoint, Decoder, ErrorKind, GtidSet, Limits, Options, Position, Reader,
    Schema, Selection,
};

use crate::common;

fn changes_of(case: &str, held_in_memory: usize) -> Changes {
    let mut limits = Limits::default();
    limits.held_in_memory = held_in_memory;
    Reader::open_all(logs_of(case)).unwrap().with_options(Options::new().limits(limits)).changes()
}

fn rest(changes: Changes) -> Vec<String> {
    changes.map(|change| describe(&change.unwrap())).collect()
}

/// A whole run, and each checkpoint as saved text with the number of changes before it.
fn run_with_checkpoints(mut changes: Changes) -> (Vec<String>, Vec<(usize, String)>) {
    let (mut whole, mut checkpoints) = (Vec::new(), Vec::new());
    loop {
        let change = changes.next().transpose().unwrap();
        whole.extend(change.as_ref().map(describe));
        let checkpoint = changes.checkpoint().unwrap();
        assert_eq!(checkpoint.is_some(), change.as_ref().is_none_or(|change| change.kind() == ChangeKind::Commit));
        checkpoints.extend(checkpoint.map(|checkpoint| (whole.len(), serde_json::to_string(&checkpoint).unwrap())));
        if change.is_none() {
            return (whole, checkpoints);
        }
    }
}

#[test]
fn resuming_at_every_checkpoint_of_every_file_gives_the_rest() {
    for case in readable_cases() {
        let (whole, checkpoints) = run_with_checkpoints(changes_of(&case, usize::MAX));
        assert!(checkpoints.len() >= 3, "{case}");
        for (before, saved) in checkpoints {
            let checkpoint: Checkpoint = serde_json::from_str(&saved).unwrap();
            // The files before the checkpoint's may have been purged.
            let mut logs = logs_of(&case);
            let kept = logs.iter().position(|log| log.ends_with(checkpoint.position().file()));
            let reader = Reader::open_all(logs.split_off(kept.unwrap_or(0))).unwrap();
            assert_eq!(rest(reader.changes().resume(checkpoint).unwrap()), whole[before..], "{case} after {before}");
        }
    }
}

#[test]
fn transactions_that_wait_in_a_file_come_back_the_same() {
    for case in readable_cases() {
        assert_eq!(
            run_with_checkpoints(changes_of(&case, 0)),
            run_with_checkpoints(changes_of(&case, usize::MAX)),
            "{case}"
        );
    }
}

#[test]
fn checkpoint_gtids_equal_the_next_files_previous_gtids() {
    for case in ["mysql57-gtids", "mysql84-gtids", "mysql84-xa"] {
        let lists = listed_events(case).into_iter().filter(|event| event.2 == "Previous_gtids");
        for (count, (file, .., gtids)) in lists.enumerate().skip(1) {
            let mut changes = Reader::open_all(&logs_of(case)[..count]).unwrap().changes();
            changes.by_ref().for_each(|change| drop(change.unwrap()));
            let checkpoint = changes.checkpoint().unwrap().unwrap();
            assert_eq!(checkpoint.position().to_string(), format!("{file}:4"));
            assert_eq!(checkpoint.gtids(), &gtids.replace("\\n", "").parse().unwrap(), "{case}");
        }
    }
}

#[test]
fn stream_resumes_with_a_prepared_xa_transaction() {
    let (whole, checkpoints) = run_with_checkpoints(changes_of("mysql84-xa", usize::MAX));
    let load = |(before, saved): &(usize, String)| (*before, serde_json::from_str::<Checkpoint>(saved).unwrap());
    let (before, checkpoint) = checkpoints.iter().map(load).find(|(_, it)| it.prepared_xa().count() == 1).unwrap();
    let offset = checkpoint.position().offset() as usize;
    let mut decoder = Decoder::for_stream(Options::new());
    decoder.start_file(checkpoint.position().file());
    let mut changes = ChangeDecoder::new(decoder).resume(checkpoint).unwrap();
    let [first, second] = [0, 1].map(|index| fs::read(&logs_of("mysql84-xa")[index]).unwrap());
    let format_end = listed_events("mysql84-xa")[0].3 as usize;
    changes.push([&first[4..format_end], &first[offset..], &second[4..]].concat());
    let resumed: Vec<_> = std::iter::from_fn(|| changes.next_change().unwrap()).map(|it| describe(&it)).collect();
    assert_eq!(resumed, whole[before..]);
}

#[test]
fn checkpoint_of_version_1_opens_whole() {
    let saved = fs::read_to_string(testdata("stored/checkpoint-v1.json")).unwrap();
    let checkpoint: Checkpoint = serde_json::from_str(&saved).unwrap();
    assert_eq!(checkpoint.position().to_string(), "mysql-bin.000002:4");
    assert_eq!(checkpoint.gtids().to_string(), "b1e0c0de-7e57-4da7-a000-5e2f00d1ce84:1-9");
    assert_eq!(Vec::from_iter(checkpoint.prepared_xa()), ["X'6c617465',X'',1"]);
    assert_eq!(checkpoint.schema().table("lab", "steps").unwrap().columns[1].name, "fate");

    let changes = Reader::open(&logs_of("mysql84-xa")[1]).unwrap().changes().resume(checkpoint).unwrap();
    let events: Vec<_> =
        changes.map(Result::unwrap).filter(|it| it.kind() == ChangeKind::Rows).map(|it| it.event().clone()).collect();
    let rows = common::changes_in(&events).into_iter().map(|change| serde_json::to_value(change).unwrap());
    assert_eq!(Vec::from_iter(rows), common::selected("mysql84-xa")[3..]);

    let newer = saved.replacen("\"version\":1", "\"version\":2", 1);
    assert!(serde_json::from_str::<Checkpoint>(&newer).unwrap_err().to_string().contains("needs a newer binlogue"));
}

#[test]
fn progress_of_version_1_is_a_checkpoint_without_its_schema() {
    let [whole, part] = ["checkpoint", "progress"]
        .map(|name| fs::read_to_string(testdata(&format!("stored/{name}-v1.json"))).unwrap().trim_end().to_owned());
    let checkpoint: Checkpoint = serde_json::from_str(&whole).unwrap();
    let joined = Checkpoint::from_parts(serde_json::from_str(&part).unwrap(), checkpoint.schema().clone());
    assert_eq!(joined, checkpoint);
    assert_eq!(serde_json::to_string(joined.progress()).unwrap(), part);
    assert_eq!(serde_json::to_string(&joined).unwrap(), whole);

    let newer = part.replacen("\"version\":1", "\"version\":2", 1);
    let error = serde_json::from_str::<binlogue::Progress>(&newer).unwrap_err();
    assert!(error.to_string().contains("needs a newer binlogue"));
}

#[test]
fn checkpoint_of_another_log_is_refused() {
    let (_, checkpoints) = run_with_checkpoints(changes_of("mysql84-shop", usize::MAX));
    let checkpoint = serde_json::from_str(&checkpoints[3].1).unwrap();
    let error = changes_of("mariadb-shop", usize::MAX).resume(checkpoint).unwrap().next().unwrap().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadPosition, "{error}");
}

#[test]
fn checkpoint_whose_offset_fits_by_chance_is_refused_for_its_gtids() {
    const SHOP: &str = "b1e0c0de-7e57-4da7-a000-5e2f00d1ce84";
    let first_change = |position: &str, gtids: &str| {
        let checkpoint = Checkpoint::new(position.parse().unwrap(), gtids.parse().unwrap(), Schema::new());
        let first = changes_of("mysql84-shop", usize::MAX).resume(checkpoint).unwrap().next().unwrap();
        first.map(|change| change.transaction().gtid().unwrap().number()).map_err(|error| error.kind())
    };
    // The server lists transaction 5 at this offset, and 1-6 at the top of the second file.
    let (middle, top) = ("mysql-bin.000001:1495", "mysql-bin.000002:4");
    for (position, next) in [(middle, 5), (top, 7)] {
        for fitting in [String::new(), format!("{SHOP}:1-{}", next - 1), format!("{SHOP}:{}", next - 1)] {
            assert_eq!(first_change(position, &fitting), Ok(next), "{fitting}");
        }
        for foreign in ["aaaaaaaa-7e57-4da7-a000-5e2f00d1ce84:1-900", "0-1-5", &format!("{SHOP}:1-9")] {
            assert_eq!(first_change(position, foreign), Err(ErrorKind::BadPosition), "{position} {foreign}");
        }
    }
    assert_eq!(first_change(middle, &format!("{SHOP}:1-3")), Err(ErrorKind::BadPosition));
}

#[test]
fn checkpoint_is_refused_by_a_namesake_of_its_file() {
    // The same events in files from a later second, as a log that is reset and written again can have.
    let later = |path: &std::path::PathBuf| {
        let mut log = fs::read(path).unwrap();
        log[4] = log[4].wrapping_add(1);
        log
    };
    let (_, checkpoints) = run_with_checkpoints(changes_of("mysql84-shop", usize::MAX));
    let folder = tempfile::tempdir().unwrap();
    logs_of("mysql84-shop")
        .iter()
        .for_each(|log| fs::write(folder.path().join(log.file_name().unwrap()), later(log)).unwrap());
    for (_, saved) in &checkpoints[..checkpoints.len() - 1] {
        let reader = Reader::open(folder.path()).unwrap().with_options(Options::new().verify_checksums(false));
        let error = reader.changes().resume(serde_json::from_str(saved).unwrap()).unwrap().next().unwrap().unwrap_err();
        assert!(error.message().contains("created at another time"), "{error}");
    }
}

#[test]
fn checkpoint_at_the_top_of_a_file_is_refused_if_more_came_before_it() {
    let saved = fs::read_to_string(testdata("stored/checkpoint-v1.json")).unwrap().replacen(":1-9", ":1-8", 1);
    let mut changes = changes_of("mysql84-xa", usize::MAX).resume(serde_json::from_str(&saved).unwrap()).unwrap();
    let error = changes.next().unwrap().unwrap_err();
    assert!(error.message().ends_with(":9, from before this file"), "{error}");
}

#[test]
fn input_that_ends_before_the_checkpoints_file_is_refused_unless_it_rotates_there() {
    let first = &logs_of("mysql84-shop")[0];
    for follows in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let copy = folder.path().join(first.file_name().unwrap());
        fs::copy(first, &copy).unwrap();
        let outcome = |position: &str| {
            let checkpoint = Checkpoint::new(position.parse().unwrap(), GtidSet::new(), Schema::new());
            let reader = Reader::open(&copy).unwrap();
            let reader = if follows { reader.follow() } else { reader };
            reader.changes().resume(checkpoint).unwrap().next().map(|change| change.unwrap_err().kind())
        };
        assert_eq!(outcome("mysql-bin.000002:4"), None);
        assert_eq!(outcome("mysql-bin.000002:198"), Some(ErrorKind::BadPosition));
        assert_eq!(outcome("mysql-bin.000003:4"), Some(ErrorKind::BadPosition));
    }
}

#[test]
fn checkpoint_moves_to_the_file_that_a_restart_made() {
    let logs = logs_of("mysql84-stop");
    let header_end = listed_events("mysql84-stop").into_iter().find(|it| it.0.ends_with('2') && it.2.ends_with("Gtid"));
    let folder = tempfile::tempdir().unwrap();
    fs::copy(&logs[0], folder.path().join("mysql-bin.000001")).unwrap();
    let header = &fs::read(&logs[1]).unwrap()[..header_end.unwrap().1 as usize];
    fs::write(folder.path().join("mysql-bin.000002"), header).unwrap();
    let mut changes = Reader::open(folder.path()).unwrap().changes();
    let before = changes.by_ref().count();
    let checkpoint = changes.checkpoint().unwrap().unwrap();
    assert_eq!(checkpoint.position().to_string(), "mysql-bin.000002:4");
    let resumed = Reader::open(&logs[1]).unwrap().changes().resume(checkpoint).unwrap();
    assert_eq!(rest(resumed), rest(changes_of("mysql84-stop", usize::MAX))[before..]);
}

#[test]
fn no_checkpoint_lies_beyond_a_stop_time() {
    let times: Vec<_> =
        changes_of("mysql84-shop", usize::MAX).map(|it| it.unwrap().transaction().commit_time()).collect();
    let mut changes = changes_of("mysql84-shop", usize::MAX).select(Selection::new().stop_time(times[times.len() / 2]));
    assert!(changes.by_ref().count() > 0);
    assert_eq!(changes.checkpoint().unwrap(), None);
}

#[test]
fn resumed_run_with_nothing_new_keeps_its_checkpoint() {
    let (_, checkpoints) = run_with_checkpoints(changes_of("mysql84-shop", usize::MAX));
    let last: Checkpoint = serde_json::from_str(&checkpoints.last().unwrap().1).unwrap();
    let mut changes = changes_of("mysql84-shop", usize::MAX).resume(last.clone()).unwrap();
    assert_eq!(changes.checkpoint().unwrap().as_ref(), Some(&last));
    assert!(changes.next().is_none());
    assert_eq!(changes.checkpoint().unwrap(), Some(last));
}

#[test]
fn starting_on_a_reader_that_has_begun_is_not_silent() {
    let (_, checkpoints) = run_with_checkpoints(changes_of("mysql84-shop", usize::MAX));
    let mut reader = Reader::open_all(logs_of("mysql84-shop")).unwrap();
    reader.nth(10).unwrap().unwrap();
    let mut changes = reader.changes();
    assert_eq!(Vec::from_iter(changes.take_warnings().iter().map(|it| it.kind())), [ErrorKind::BadPosition]);
    let refused = changes.resume(serde_json::from_str(&checkpoints[0].1).unwrap()).unwrap_err();
    assert_eq!(refused.kind(), ErrorKind::InvalidArgument);
}

#[test]
fn checkpoint_from_any_stop_in_a_salvaged_run_is_accepted() {
    let case = "mysql57-incident";
    let open = || Reader::open_all(logs_of(case)).unwrap().with_options(Options::new().salvage(true)).changes();
    let given = |changes: &mut Changes| Vec::from_iter(changes.flatten().map(|change| describe(&change)));
    for (file, start, ..) in listed_events(case).into_iter().filter(|event| event.0.ends_with('2')) {
        let mut first = open().select(Selection::new().stop_position(Position::new(file, start)));
        let before = given(&mut first);
        let Some(checkpoint) = first.checkpoint().unwrap() else { continue };
        let after = given(&mut open().resume(checkpoint).unwrap());
        assert_eq!([before, after].concat(), given(&mut open()), "{start}");
    }
}

#[test]
fn files_joined_across_a_restart_resume_from_every_checkpoint() {
    for case in ["mysql84-stop", "mariadb-stop"] {
        let joined = logs_of(case).iter().flat_map(|log| fs::read(log).unwrap()).collect::<Vec<_>>();
        let open = || Reader::from_bytes(joined.clone()).changes();
        let (whole, checkpoints) = run_with_checkpoints(open());
        for (before, saved) in checkpoints {
            assert_eq!(rest(open().resume(serde_json::from_str(&saved).unwrap()).unwrap()), whole[before..], "{saved}");
        }
    }
}

#[test]
fn only_a_late_transaction_ends_a_run_that_keeps_checkpoints() {
    // The replica wrote its own events after the source had committed everything.
    let open = || changes_of("mysql84-relay", usize::MAX).with_other_events();
    let stop = Reader::open_all(logs_of("mysql84-relay")).unwrap().next().unwrap().unwrap().header().time();
    let plain = open().select(Selection::new().stop_time(stop));
    let mut keeping = open().select(Selection::new().stop_time(stop));
    keeping.checkpoint().unwrap();
    let rows = |changes: Changes| changes.filter(|it| it.as_ref().unwrap().kind() == ChangeKind::Rows).count();
    let expected = rows(plain);
    assert!(expected > 0);
    assert_eq!(rows(keeping), expected);
}
