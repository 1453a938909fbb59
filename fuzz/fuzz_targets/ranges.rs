//! Reads a binlog by ranges wherever that can be done. The changes, warnings and checkpoint must be one reader's.

#![no_main]

use binlogue::{Change, Changes, Reader, Result, Split};
use binlogue_fuzz::inspect::{MAX_EVENTS, summary};
use tempfile::NamedTempFile;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    binlogue_fuzz::log::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if !data.starts_with(binlogue_fuzz::log::MAGIC) {
        return;
    }
    let file = NamedTempFile::new().expect("a temporary file can be made");
    std::fs::write(&file, data).expect("it can be written");
    let mut dice = binlogue_fuzz::dice(data);
    let (options, size) = (binlogue_fuzz::options(&mut dice).salvage(dice.bool()), dice.u64(1..600));
    let open = || Reader::open(&file).expect("it is there").with_options(options.clone()).changes().keep_checkpoints();
    if let Some(expected) = transcript(open(), None) {
        assert_eq!(Some(expected), transcript(open(), Some(size)));
    }
});

fn line(change: Result<Change>) -> String {
    let about = change.as_ref().ok().map(|change| (change.kind(), change.transaction().gtid()));
    format!("{about:?} {}", summary(change.map(|change| change.event().clone())))
}

/// `None` if it is too long.
fn transcript(mut changes: Changes, size: Option<u64>) -> Option<Vec<String>> {
    let mut lines = Vec::new();
    loop {
        let change = changes.next();
        lines.extend(changes.take_warnings().iter().map(ToString::to_string));
        let Some(change) = change else { break };
        lines.push(line(change));
        if let Some(ranges) = size.and_then(|size| changes.ranges(size)) {
            let mut fork = changes.fork();
            for range in ranges {
                fork.seek(range);
                let read = Vec::from_iter(fork.by_ref().take(MAX_EVENTS).map(line));
                if !changes.join(&mut fork) {
                    break;
                }
                lines.extend(read);
            }
        }
        if lines.len() > MAX_EVENTS {
            return None;
        }
    }
    let checkpoint = changes.checkpoint().map(|it| it.map(|it| serde_json::to_string(it.progress()).ok()));
    lines.push(format!("{checkpoint:?}"));
    Some(lines)
}
