//! Gives a log to one of the encoders, with some of its settings. What it writes must parse, and keep to
//! `max_message_bytes`. An input that is not a log is made into one, as in `table_rows`.

#![no_main]

use binlogue::Reader;
use binlogue::format::{CanalEncoder, DebeziumEncoder, JsonEncoder, MaxwellEncoder, MysqlbinlogEncoder, TidbEncoder};
use binlogue::format::{Encoder, Message, Output, SqlEncoder, TextEncoder, TimeZone};
use binlogue_fuzz::inspect::{MAX_EVENTS, assert_json, report};
use binlogue_fuzz::{generate, log, tidb};
use prost::Message as _;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    binlogue_fuzz::log::mutate(data, size, max_size, seed)
});

type Check = fn(&[u8]);

const CANAL: &str = "partitionsNum=3 partitionHash=.*\\..*:$pk$ partitionHash=.*\\..*:id^name dynamicTopic=.*\\..* \
    dynamicTopic=all:shop database.hash=false filter.query.dml=false filter.query.dcl=false gtidon=true";
const DEBEZIUM: &str = "decimal.handling.mode=string decimal.handling.mode=double binary.handling.mode=hex \
    binary.handling.mode=base64-url-safe bigint.unsigned.handling.mode=precise tombstones.on.delete=false \
    include.query=true skipped.operations=none schemas.enable=true include.schema.changes=true \
    provide.transaction.metadata=true time.precision.mode=connect time.precision.mode=isostring \
    time.precision.mode=nanoseconds column.exclude.list=.*[1e] message.key.columns=.*:.*[12e]";
const MAXWELL: &str = "output_binlog_position=true output_commit_info=false output_ddl=true output_gtid_position=true \
    output_naming_strategy=underscore_to_camelcase output_null_zerodates=true output_nulls=false output_xoffset=false \
    output_primary_key_columns=true output_primary_keys=true output_row_query=true row_query_max_length=9 \
    output_server_id=true output_thread_id=true exclude_columns=/.*e/ kafka_topic=%{database}.%{table} partitions=3 \
    kafka_key_format=array kafka_partition_hash=murmur3 producer_partition_by=primary_key";

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut dice = binlogue_fuzz::dice(data);
    let Ok(log) = (if data.starts_with(log::MAGIC) { Ok(data.to_vec()) } else { generate::log(data) }) else { return };
    let mut changes = Reader::from_bytes(log).with_options(binlogue_fuzz::options(&mut dice)).changes();
    let format = dice.u8(..8);
    let (mut encoder, settings, check): (Box<dyn Encoder>, _, Check) = match format {
        0 => (Box::new(CanalEncoder::new()), CANAL, assert_json_line),
        1 => (Box::new(DebeziumEncoder::new()), DEBEZIUM, assert_json_line),
        2 => (Box::new(MaxwellEncoder::new()), MAXWELL, assert_json_line),
        3 => (Box::new(TidbEncoder::new()), "initial-commit-ts=4611686018427387904", assert_protobuf),
        4 => (Box::new(JsonEncoder::new()), "", assert_json_line),
        5 => (Box::new(TextEncoder::new()), "", assert_printable),
        // These copy a statement's bytes as they are, so there is nothing to parse.
        6 => (Box::new(SqlEncoder::new()), "", |_| {}),
        _ => (Box::new(MysqlbinlogEncoder::new()), "", |_| {}),
    };
    for (name, value) in settings.split(' ').filter_map(|setting| setting.split_once('=')).filter(|_| dice.bool()) {
        encoder.set(name, value).expect("the setting is valid");
    }
    let offset = dice.i32(-14..=14) * 3600;
    encoder.set_time_zone(TimeZone::new(move |_| offset));
    if dice.u8(..4) == 0 {
        changes = changes.uncommitted();
    }
    if dice.bool() {
        changes = changes.with_other_events();
    }

    let is_for_kafka = format <= 3;
    let limit = (is_for_kafka && dice.bool()).then(|| dice.usize(..2000));
    let mut out = limit.map_or_else(Output::new, |limit| Output::new().max_message_bytes(limit));
    for change in changes.take(MAX_EVENTS).flatten() {
        report(encoder.encode(&change, &mut out));
    }
    report(encoder.finish(&mut out));
    for message in out.messages() {
        assert!(size(&message) <= limit.unwrap_or(usize::MAX), "{} bytes exceed {limit:?}", size(&message));
        message.value().into_iter().for_each(check);
        // Maxwell's key for DDL is a bare UUID.
        let is_uuid = |key: &[u8]| key.len() == 36 && key.iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b'-');
        message.key().into_iter().filter(|key| !is_uuid(key)).for_each(assert_json);
    }
});

fn size(message: &Message<'_>) -> usize {
    let headers = message.headers().map(|(name, value)| name.len() + value.len());
    [message.key(), message.value()].into_iter().flatten().map(<[u8]>::len).chain(headers).sum()
}

fn assert_json_line(message: &[u8]) {
    assert_json(message);
    assert!(!message.contains(&b'\n'));
}

fn assert_protobuf(message: &[u8]) {
    tidb::Binlog::decode(message).expect("the message is a Binlog");
}

fn assert_printable(message: &[u8]) {
    let text = str::from_utf8(message).expect("text is UTF-8");
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "a control character is in {text:?}");
}
