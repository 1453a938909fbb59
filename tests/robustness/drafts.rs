//! Encoders that count across changes give the same messages when others work ahead for them.

use std::fs;
use std::process::Command;

use binlogue::format::{CanalEncoder, Encoder, MaxwellEncoder, MysqlbinlogEncoder, Output};
use binlogue::format::{SqlEncoder, State, TidbEncoder};
use binlogue::{ChangeKind, ColumnType, EventType, Reader};
use regex::bytes::Regex;

use crate::common::{logs_of, readable_cases};
use crate::robustness::build::{Table, log, transaction};

/// A format and its settings.
const FORMATS: [&str; 9] = [
    "mysqlbinlog",
    "sql",
    "maxwell",
    "maxwell output_row_query=true partitions=5 producer_partition_by=primary_key kafka_key_format=array",
    "canal gtidon=true",
    r"canal partitionsNum=3 partitionHash=.*\..*:id^a",
    "canal flatMessage=false gtidon=true",
    r"canal flatMessage=false partitionsNum=3 partitionHash=.*\..*:id^a",
    "tidb",
];

fn encoder(format: &str) -> Box<dyn Encoder> {
    let mut words = format.split(' ');
    let mut encoder: Box<dyn Encoder> = match words.next() {
        Some("maxwell") => Box::new(MaxwellEncoder::new()),
        Some("canal") => Box::new(CanalEncoder::new()),
        Some("mysqlbinlog") => Box::new(MysqlbinlogEncoder::new()),
        Some("sql") => Box::new(SqlEncoder::new()),
        _ => Box::new(TidbEncoder::new()),
    };
    words.map(|word| word.split_once('=').unwrap()).for_each(|(name, value)| encoder.set(name, value).unwrap());
    encoder
}

fn without_clock(bytes: &[u8]) -> Vec<u8> {
    thread_local!(static CLOCK: Regex = Regex::new(r#""ts":[0-9]{13}"#).unwrap());
    CLOCK.with(|clock| clock.replace_all(bytes, b"").into_owned())
}

#[test]
fn a_fresh_encoder_can_draft_any_change() {
    let mut drafts = [0; FORMATS.len()];
    for case in readable_cases().iter().filter(|case| !case.ends_with("large")) {
        let changes = Reader::open_all(logs_of(case)).unwrap().changes().with_other_events();
        let changes = Vec::from_iter(changes.map(Result::unwrap));
        for (format, drafts) in FORMATS.into_iter().zip(&mut drafts) {
            let [mut alone, mut helped] = [(); 2].map(|()| (encoder(format), Output::new().max_message_bytes(3000)));
            for (index, change) in changes.iter().enumerate() {
                // Compiling the settings is slow, so only a few are drafted.
                let draft =
                    (index % 3 == 0 && change.kind() == ChangeKind::Rows).then(|| encoder(format).draft(change));
                *drafts += usize::from(matches!(draft, Some(Some(_))));
                let outcome = match draft.flatten() {
                    Some(draft) => helped.0.encode_draft(change, draft, &mut helped.1),
                    None => helped.0.encode(change, &mut helped.1),
                };
                let expected = alone.0.encode(change, &mut alone.1);
                assert_eq!(format!("{outcome:?}"), format!("{expected:?}"), "{case} {format}");
            }
            let [alone, helped] = [&alone.1, &helped.1].map(|out| {
                (without_clock(out.as_bytes()), Vec::from_iter(out.messages().map(|it| (it.topic(), it.partition()))))
            });
            assert!(alone == helped, "{case} {format}");
        }
    }
    assert!(drafts.iter().all(|&count| count > 100), "{drafts:?}");
}

#[test]
fn a_fresh_maxwell_encoder_can_take_any_transaction() {
    assert_eq!(MaxwellEncoder::new().state(), State::Transaction);
    for case in ["interop", "mariadb-transactions", "mysql84-xa"] {
        let [mut whole, mut fresh] = [(); 2].map(|()| (MaxwellEncoder::new(), Output::new()));
        for change in Reader::open_all(logs_of(case)).unwrap().changes().map(Result::unwrap) {
            if change.kind() == ChangeKind::Begin {
                fresh.0 = MaxwellEncoder::new();
            }
            [&mut whole, &mut fresh].into_iter().for_each(|(encoder, out)| encoder.encode(&change, out).unwrap());
        }
        assert!(whole.1.messages().len() > 0 && whole.1.as_bytes() == fresh.1.as_bytes(), "{case}");
    }
}

#[test]
fn transactions_of_many_batches_are_the_same_on_one_and_eight_threads() {
    let (column_name, primary_key, file) = (4, 8, tempfile::NamedTempFile::new().unwrap());
    let table = Table::new(&[ColumnType::TINY.0], &[]).with(column_name, b"\x01a").with(primary_key, &[0]);
    let event = |index: u8| {
        let rows = Vec::from_iter((0..=index % 20).flat_map(|row| [0, index.wrapping_add(row)]));
        [table.map(), table.rows(EventType::WRITE_ROWS_V1, &rows)].concat()
    };
    // Canal's `id` gains a digit on the way, which moves the places where messages are split.
    let transactions =
        [200, 1, 2, 50, 1, 1, 1, 1, 1, 200, 3].map(|events| transaction(&Vec::from_iter((0..events).map(event))));
    fs::write(&file, log("mysql84", &transactions)).unwrap();
    let for_kafka = FORMATS[2..].iter().flat_map(|&it| [(it, "--with-routing"), (it, "--max-message-bytes=350")]);
    for (format, options) in for_kafka.chain([(FORMATS[0], "--time-zone=UTC")]) {
        let [one, eight] = ["--threads=1", "--threads=8"].map(|threads| {
            let arguments =
                format!("rows --format={} {options} {threads} --batch-bytes=500", format.replace(' ', " --set="));
            let output = Command::new(env!("CARGO_BIN_EXE_binlogue"))
                .args(arguments.split(' '))
                .arg(file.path())
                .output()
                .unwrap();
            assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
            (without_clock(&output.stdout), output.stderr)
        });
        assert!(one.0.len() > 30_000 && one == eight, "{format} {options}");
    }
}
