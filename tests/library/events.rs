//! The fields of events, against what `mysqlbinlog` prints.

use std::fs;

use binlogue::format::write_event_info;
use binlogue::{AlterPhase, Body, Event, EventType, Flavor, GtidEvent, GtidSet, Query, Reader};

use crate::common::{events_of, log_without_crcs, raw_event, sorted_entries, testdata};

/// Calls `check` with each event and the text that `mysqlbinlog` printed for it, which `tools/capture/answers.py` saved.
fn for_each_printed(mut check: impl FnMut(&Event, &str)) {
    for path in sorted_entries(&testdata("answers")).filter(|path| path.extension().is_some_and(|it| it == "txt")) {
        let printed = fs::read(&path).unwrap();
        let printed = String::from_utf8_lossy(&printed);
        let blocks: Vec<_> = printed.split(" end_log_pos ").skip(1).collect();
        let events = events_of(path.file_stem().unwrap().to_str().unwrap());
        assert_eq!(events.len(), blocks.len(), "{}", path.display());
        for (event, block) in events.iter().zip(blocks) {
            assert!(block.starts_with(&format!("{} ", event.end_offset())));
            check(event, block);
        }
    }
}

/// What follows `label` in `block`, up to the end of the word.
fn word<'a>(block: &'a str, label: &str) -> Option<&'a str> {
    block.split_once(label)?.1.split(['\t', '\n', ' ', ',', '/', '*', '\'']).next()
}

#[track_caller]
fn assert_printed(block: &str, label: &str, decoded: Option<impl ToString>) {
    assert_eq!(decoded.map(|value| value.to_string()).as_deref(), word(block, label), "{label} in {block}");
}

fn check_mysql_gtid(start: &GtidEvent<'_>, block: &str) {
    assert_printed(block, "GTID_NEXT= '", Some(start.gtid().map_or("ANONYMOUS".into(), |gtid| gtid.to_string())));
    assert_printed(block, "last_committed=", start.last_committed());
    assert_printed(block, "sequence_number=", start.sequence_number());
    assert_printed(block, "rbr_only=", Some(if start.rbr_only() { "yes" } else { "no" }));
    assert_printed(block, "original_commit_timestamp=", start.original_commit_time().map(|time| time.as_micros()));
    assert_printed(block, "immediate_commit_timestamp=", start.immediate_commit_time().map(|time| time.as_micros()));
    assert_printed(block, "transaction_length=", start.transaction_length());
    assert_printed(block, "original_server_version=", start.original_server_version());
    assert_printed(block, "immediate_server_version=", start.immediate_server_version());
}

fn check_mariadb_gtid(start: &GtidEvent<'_>, block: &str) {
    assert_printed(block, "\tGTID ", start.gtid());
    assert_printed(block, " cid=", start.commit_id());
    let line = block.lines().next().unwrap();
    assert_eq!((start.is_ddl(), start.is_transactional()), (line.contains(" ddl"), line.contains(" trans")), "{line}");
    let id = || word(line, "id= ").unwrap().parse().unwrap();
    let phase = match () {
        () if line.contains("START ALTER") => Some(AlterPhase::Start),
        () if line.contains("COMMIT ALTER") => Some(AlterPhase::Commit(id())),
        () => line.contains("ROLLBACK ALTER").then(|| AlterPhase::Rollback(id())),
    };
    assert_eq!(start.alter_phase(), phase, "{line}");
    assert_eq!(start.is_prepared_xa(), block.contains("XA START"), "{block}");
    assert_eq!(!start.is_standalone(), block.contains("XA START") || block.contains("START TRANSACTION"), "{block}");
    if start.is_prepared_xa() {
        assert!(block.contains(&format!("XA START {}/", start.xa_id().unwrap())), "{block}");
    }
}

#[test]
fn gtid_fields_equal_those_that_mysqlbinlog_prints() {
    let mut checked = 0;
    for_each_printed(|event, block| {
        let Body::Gtid(start) = event.body().unwrap() else { return };
        if event.format().flavor() == Flavor::MariaDb {
            check_mariadb_gtid(&start, block)
        } else {
            check_mysql_gtid(&start, block)
        }
        checked += 1;
    });
    assert!(checked > 100);
}

/// The settings that `mysqlbinlog` prints when they change, each as it would print it for `query`.
fn settings(query: &Query<'_>) -> Vec<(&'static str, Option<u64>)> {
    let vars = query.status_vars();
    let id = |collation: Option<binlogue::Collation>| collation.map(|collation| collation.id().into());
    let is_clear = |bit: u32| vars.flags2().map(|flags| (flags & 1 << bit == 0).into());
    let (increment, offset) = vars.auto_increment().unwrap_or((1, 1));
    vec![
        ("sql_mode", vars.sql_mode()),
        ("foreign_key_checks", is_clear(26)),
        ("unique_checks", is_clear(27)),
        ("auto_increment_increment", Some(increment.into())),
        ("auto_increment_offset", Some(offset.into())),
        ("character_set_client", id(vars.client_collation())),
        ("collation_connection", id(vars.connection_collation())),
        ("collation_server", id(vars.server_collation())),
        ("default_collation_for_utf8mb4", id(vars.default_collation_for_utf8mb4())),
        ("lc_time_names", Some(vars.lc_time_names().unwrap_or(0).into())),
        ("explicit_defaults_for_timestamp", vars.explicit_defaults_for_timestamp().map(u64::from)),
        ("sql_require_primary_key", vars.sql_require_primary_key().map(u64::from)),
        ("default_table_encryption", vars.default_table_encryption().map(u64::from)),
    ]
}

#[test]
fn query_fields_equal_those_that_mysqlbinlog_prints() {
    let mut seen = std::collections::HashSet::new();
    for_each_printed(|event, block| {
        let query = match event.body().unwrap() {
            Body::Query(query) => query,
            Body::ExecuteLoadQuery(load) => load.query(),
            _ => return,
        };
        let vars = query.status_vars();
        assert_printed(block, "\tthread_id=", Some(query.thread_id()));
        assert_printed(block, "exec_time=", Some(query.exec_time()));
        assert_printed(block, "error_code=", Some(query.error_code()));
        match event.format().flavor() {
            Flavor::MariaDb => assert_printed(block, "\txid=", vars.ddl_xid().or(Some(0))),
            _ => assert_printed(block, "\tXid = ", vars.ddl_xid()),
        }
        let fraction = vars.microseconds().map(|micros| format!(".{micros:06}")).unwrap_or_default();
        assert_printed(block, "SET TIMESTAMP=", Some(format!("{}{fraction}", event.header().time().seconds())));
        if let Some(zone) = word(block, "time_zone='") {
            assert_eq!(vars.time_zone(), Some(zone.as_bytes()));
            seen.insert("time_zone");
        }
        for (name, decoded) in settings(&query) {
            if let Some(printed) = word(block, &format!("@@session.{name}=")).and_then(|word| word.parse().ok()) {
                assert_eq!(decoded, Some(printed), "{name} in {block}");
                seen.insert(name);
            }
        }
    });
    assert_eq!(seen.len(), 14, "{seen:?}");
}

#[test]
fn each_file_starts_with_the_gtids_of_the_files_before_it() {
    for case in ["mysql57-gtids", "mysql84-gtids", "mariadb-gtids"] {
        let (mut executed, mut files) = (GtidSet::new(), 0);
        for event in events_of(case) {
            let before = match event.body().unwrap() {
                Body::PreviousGtids(previous) => previous.to_set(),
                Body::GtidList(list) => list.to_set(),
                Body::Gtid(start) => {
                    executed.extend(start.gtid());
                    continue;
                }
                _ => continue,
            };
            assert_eq!(before.unwrap(), executed, "{case}");
            files += 1;
        }
        assert_eq!(files, 3, "{case}");
    }
}

#[test]
fn a_body_is_small_enough_to_return_by_value() {
    assert!(size_of::<Body<'_>>() <= 104, "{}", size_of::<Body<'_>>());
}

#[test]
fn a_cut_or_changed_body_gives_an_error_or_a_value_but_no_panic() {
    let mut refused = 0;
    for case in ["mysql84-statements", "mysql84-gtids", "mysql84-xa", "mariadb-statements", "mariadb-xa"] {
        let mut log = log_without_crcs(case.split('-').next().unwrap());
        for event in events_of(case) {
            // The decoder reads these itself, and would stop at the first damage.
            if event.table().is_some()
                || [EventType::FORMAT_DESCRIPTION, EventType::ROTATE].contains(&event.event_type())
            {
                continue;
            }
            let body = &event.as_bytes()[19..event.as_bytes().len() - 4];
            for at in 0..body.len().min(100) {
                let changed = |byte| [&body[..at], &[byte], &body[at + 1..]].concat();
                for damaged in [body[..at].to_vec(), changed(0), changed(0xff)] {
                    log.extend(raw_event(event.event_type(), &damaged));
                }
            }
        }
        for event in Reader::from_bytes(log) {
            refused += usize::from(write_event_info(&event.unwrap(), &mut Vec::new()).is_err());
        }
    }
    assert!(refused > 1000);
}
