//! Helpers that the tests share.

#[cfg(feature = "cli")]
pub mod listing;
#[cfg(any(feature = "canal", feature = "debezium", feature = "maxwell"))]
pub mod messages;

/// The path of a file or folder in `testdata`.
pub fn testdata(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(path)
}

/// A case's binlogs or relay logs, in order.
pub fn logs_of(case: &str) -> Vec<std::path::PathBuf> {
    let files = std::fs::read_dir(testdata(case)).unwrap().map(|entry| entry.unwrap().path());
    let mut logs: Vec<_> = files.filter(|path| path.file_name().unwrap().to_str().unwrap().contains("-bin.")).collect();
    logs.sort();
    logs
}

/// Every event of a case.
pub fn events_of(case: &str) -> Vec<binlogue::Event> {
    logs_of(case).iter().flat_map(|log| binlogue::Reader::open(log).unwrap()).map(Result::unwrap).collect()
}

/// The same without the statements, so that no table has a definition.
pub fn events_without_ddl(case: &str, options: binlogue::Options) -> Vec<binlogue::Event> {
    let mut log = b"\xfebin".to_vec();
    for event in events_of(case).iter().filter(|event| event.event_type() != binlogue::EventType::QUERY) {
        log.extend(event.as_bytes());
    }
    binlogue::Reader::from_bytes(log).with_options(options).map(Result::unwrap).collect()
}

/// The changes that `SELECT` saw in a case.
pub fn selected(case: &str) -> Vec<serde_json::Value> {
    let lines = std::fs::read_to_string(testdata(case).join("expected.jsonl")).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The row changes in some events, with JSON diffs applied.
pub fn changes_in(events: &[binlogue::Event]) -> Vec<binlogue::RowChange<'_>> {
    let rows = events.iter().filter_map(|event| match event.body().unwrap() {
        binlogue::Body::Rows(rows) => Some(rows.apply_json_diffs().unwrap()),
        _ => None,
    });
    rows.flatten().map(Result::unwrap).collect()
}

/// A table's after images, each with what `SELECT` gave for it. `events` are those of `case`.
pub fn after_images<'a>(
    events: &'a [binlogue::Event],
    case: &str,
    table: &str,
) -> Vec<(binlogue::Row<'a>, serde_json::Value)> {
    let (changes, selected) = (changes_in(events), selected(case));
    assert_eq!(changes.len(), selected.len());
    let pairs = changes.iter().zip(selected).filter(|(_, selected)| selected["table"] == table);
    let images: Vec<_> = pairs.filter_map(|(change, all)| Some((change.after()?, all["after"].clone()))).collect();
    assert!(!images.is_empty(), "{case} has no rows of {table}");
    images
}

/// The cases that can be read to their end, by name.
pub fn readable_cases() -> Vec<String> {
    let folders = std::fs::read_dir(testdata("")).unwrap().map(|entry| entry.unwrap());
    let cases = folders.filter(|folder| folder.path().join("expected.jsonl").exists());
    let mut names: Vec<_> = cases.map(|case| case.file_name().into_string().unwrap()).collect();
    names.retain(|name| !name.ends_with("incident"));
    names.sort();
    assert!(names.len() >= 60, "only {} cases were found", names.len());
    names
}

/// All that a change says, as one line.
pub fn describe(change: &binlogue::Change) -> String {
    let (event, transaction) = (change.event(), change.transaction());
    let place = (event.file(), event.offset(), event.end_offset());
    let content = (change.rows().unwrap(), change.sql().map(String::from_utf8_lossy));
    format!("{:?} {place:?} {:?} {:?} {content:?}", change.kind(), transaction.gtid(), transaction.commit_time())
}

/// The columns of each line of a case's `SHOW BINLOG EVENTS`: file, start, type, end and info.
pub fn listed_events(case: &str) -> Vec<(String, u64, String, u64, String)> {
    let table = std::fs::read(testdata(case).join("events.tsv")).unwrap();
    let row = |line: &str| {
        let cells: Vec<_> = line.splitn(6, '\t').collect();
        (cells[0].into(), cells[1].parse().unwrap(), cells[2].into(), cells[4].parse().unwrap(), cells[5].into())
    };
    String::from_utf8_lossy(&table).lines().map(row).collect()
}

pub fn sorted_entries(folder: &std::path::Path) -> impl Iterator<Item = std::path::PathBuf> + use<> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter()
}

/// The start of a log of this server whose events have no CRCs.
pub fn log_without_crcs(server: &str) -> Vec<u8> {
    [b"\xfebin", events_of(&format!("{server}-no-checksum"))[0].as_bytes()].concat()
}

pub fn raw_event(event_type: binlogue::EventType, body: &[u8]) -> Vec<u8> {
    let size = 19 + u32::try_from(body.len()).unwrap();
    [&[0, 0, 0, 0, event_type.0, 1, 0, 0, 0][..], &size.to_le_bytes(), &[0; 6], body].concat()
}
