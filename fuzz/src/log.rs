//! Writing binlogs, and mutating them an event at a time.

use std::ops::Range;

use binlogue::EventType;
use fastrand::Rng;

pub const MAGIC: &[u8] = b"\xfebin";
pub const FIRST_TIME: Range<usize> = 4..8;
pub const HEADER_LEN: usize = 19;
pub const TYPE: usize = 4;
pub const SIZE: Range<usize> = 9..13;
const END: Range<usize> = 13..17;
const TABLE_ID_AND_FLAGS: [u8; 8] = [1, 0, 0, 0, 0, 0, 1, 0];

/// A log without CRCs.
pub struct Log(Vec<u8>);

impl Log {
    /// Starts with a real server's `Format_desc`.
    pub fn new(is_mariadb: bool) -> Self {
        let real: &[u8] = if is_mariadb {
            include_bytes!("../../testdata/mariadb-no-checksum/mysql-bin.000001")
        } else {
            include_bytes!("../../testdata/mysql84-no-checksum/mysql-bin.000001")
        };
        Self([MAGIC, split(real).0[0]].concat())
    }

    pub fn query(&mut self, sql: &str) {
        let database_len = 1;
        self.event(
            EventType::QUERY,
            &[&[0, 0, 0, 0, 0, 0, 0, 0, database_len, 0, 0, 0, 0][..], b"d\0", sql.as_bytes()].concat(),
        );
    }

    /// Maps the table `d.t`. `rest` is the null bitmap and the optional fields.
    pub fn table_map(&mut self, types: &[u8], metadata: &[u8], rest: &[u8]) {
        let body = [&TABLE_ID_AND_FLAGS[..], b"\x01d\0\x01t\0", &packed(types), &packed(metadata), rest];
        self.event(EventType::TABLE_MAP, &body.concat());
    }

    /// `content` starts at the count of columns.
    pub fn rows(&mut self, event_type: EventType, content: &[u8]) {
        let no_extra_data: &[u8] = if event_type.0 >= EventType::WRITE_ROWS.0 { &[2, 0] } else { &[] };
        self.event(event_type, &[&TABLE_ID_AND_FLAGS, no_extra_data, content].concat());
    }

    pub fn event(&mut self, event_type: EventType, body: &[u8]) {
        let mut event = [&[0; HEADER_LEN], body].concat();
        event[TYPE] = event_type.0;
        append(&mut self.0, event, false);
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }
}

/// The bytes after their length-encoded length.
pub fn packed(bytes: &[u8]) -> Vec<u8> {
    match (bytes.len() as u32).to_le_bytes() {
        [len @ ..251, 0, 0, 0] => [&[len], bytes].concat(),
        [low, middle, high, _] => [&[253, low, middle, high], bytes].concat(),
    }
}

/// The whole events, and what is left.
fn split(log: &[u8]) -> (Vec<&[u8]>, &[u8]) {
    let (mut events, mut rest) = (Vec::new(), log.strip_prefix(MAGIC).unwrap_or_default());
    while let Some(size) = rest.get(SIZE).map(|size| u32::from_le_bytes(size.try_into().unwrap()) as usize)
        && (HEADER_LEN..=rest.len()).contains(&size)
    {
        events.push(rest.split_off(..size).unwrap());
    }
    (events, rest)
}

/// Appends an event with the size, position and CRC that suit it.
fn append(log: &mut Vec<u8>, mut event: Vec<u8>, with_crc: bool) {
    let size = event.len() + if with_crc { 4 } else { 0 };
    event[SIZE].copy_from_slice(&(size as u32).to_le_bytes());
    event[END].copy_from_slice(&((log.len() + size) as u32).to_le_bytes());
    log.extend(&event);
    if with_crc {
        log.extend(crc32fast::hash(&event).to_le_bytes());
    }
}

fn without_crc(event: &[u8]) -> (Vec<u8>, bool) {
    let (covered, crc) = event.split_last_chunk().unwrap();
    let has_crc = covered.len() >= HEADER_LEN && crc32fast::hash(covered) == u32::from_le_bytes(*crc);
    (if has_crc { covered } else { event }.to_vec(), has_crc)
}

/// Mostly keeps the framing whole, since libFuzzer's own insertions and removals would end the log where they are.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut dice = Rng::with_seed(seed.into());
    let (events, rest) = split(&data[..size]);
    if events.is_empty() || dice.u8(..5) == 0 {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    let mut events: Vec<_> = events.into_iter().map(without_crc).collect();
    let (one, other) = (dice.usize(..events.len()), dice.usize(..events.len()));
    match dice.u8(..16) {
        0 | 1 => dice.fill(&mut events[0].0[..TYPE]),
        2 => drop(events.drain(one.min(other) + 1..=one.max(other))),
        3 => events.insert(other + 1, events[one].clone()),
        4 => events.swap(one, other),
        5 => events[one].0[TYPE] = if dice.bool() { dice.u8(..44) } else { dice.u8(160..174) },
        _ => {
            let event = &mut events[one].0;
            let (len, room) = (event.len() - HEADER_LEN, event.len() + 32);
            event.resize(HEADER_LEN + room, 0);
            let len = libfuzzer_sys::fuzzer_mutate(&mut event[HEADER_LEN..], len, room);
            event.truncate(HEADER_LEN + len);
        }
    }
    let mut log = MAGIC.to_vec();
    events.into_iter().for_each(|(event, has_crc)| append(&mut log, event, has_crc));
    log.extend(rest);
    log.truncate(max_size.min(data.len()));
    data[..log.len()].copy_from_slice(&log);
    log.len()
}
